"""Random programs with sharing, memory and regions, stitched together from the left sides of rules."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from eqsat import mlir
from eqsat.checking.growing import Grower, Pattern
from eqsat.checking.trees import Tree, arguments_of, function_of
from eqsat.egraph import schema, values
from eqsat.egraph.expressions import Expr, Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet
from eqsat.ir import INDEX, KINDS, Block, Form, IllTyped, Kind, Op, Program, Type, Value, ops
from eqsat.ir.choices import Choices
from eqsat.ir.elements import MXINT8
from eqsat.ir.kind import Layout
from eqsat.ir.program import new_op
from eqsat.ir.sites import Want
from eqsat.ir.types import MAX_RANK
from eqsat.mlir.dialect import array
from eqsat.mlir.triton import fits_triton

# The dialects of each sort of program, and the container that it computes on.
FLAVOURS = {
    "tosa": (frozenset({"func", "scf", "tosa", "tensor", "arith"}), "tensor"),
    "vector": (frozenset({"func", "scf", "vector", "arith", "math", "memref", "ub"}), "vector"),
    "tpu": (frozenset({"func", "scf", "tpu", "vector", "arith", "math", "memref"}), "vector"),
    "triton": (frozenset({"func", "scf", "tt", "arith", "math"}), "tensor"),
    "stablehlo": (frozenset({"func", "stablehlo", "chlo"}), "tensor"),
}
VMEM = ", #tpu.memory_space<vmem>"
_TRIES = 4
_MAX_CHAIN = 8
_HLO_CONTROL: dict[type[Kind], str] = {ops.WhileTrue: "while", ops.If: "if", ops.Case: "case", ops.Yield: "return"}


def lone_op(kind: type[Kind]) -> Rewrite:
    sorts: dict[str, type[Expr]] = {"Value": values.Value, "i64": Int, "String": Text, "Ints": Ints}
    columns = [sorts[sort].variable(f"column{at}") for at, sort in enumerate(schema.column_sorts(kind))]
    if kind.memory != "none":
        columns[0] = values.State.variable("state")
    return Rewrite(values.term(values.Value, kind, *columns), None, unknown_extents=True)


class Generator:
    """Makes programs of one flavour. It knows every rule's left side, and every kind that proposes its instances."""

    def __init__(self, flavour: str, rules: RuleSet) -> None:
        self.dialects, self.container = FLAVOURS[flavour]
        self.layout = VMEM if flavour == "tpu" else ""
        self.counter = Type("scalar", "i32") if flavour == "triton" else INDEX
        self.builder = _HloBuilder if flavour == "stablehlo" else _Builder
        self.spells = functools.lru_cache(maxsize=2**16)(self._spells)
        kinds = [kind for kind in KINDS.values() if any("propose" in vars(each) for each in kind.__mro__[:-2])]
        kinds = [kind for kind in kinds if not issubclass(kind, ops.Declared)]
        # One entry for each rule, so that a rule with many rewrites does not crowd out the others.
        groups = [rule.rewrites for rule in rules if not rule.dialects or rule.dialects & self.dialects]
        groups += [(lone_op(kind),) for kind in kinds if kind not in (ops.Dense, ops.VolatileLoad, schema.Result)]
        if flavour == "triton":  # no rule has these on its left side, and no kernel does without them
            groups += [(lone_op(ops.PointerLoad),)] * 8
        self._groups = [[Pattern(each, flavour not in ("tpu", "triton")) for each in group] for group in groups]
        self.patterns: defaultdict[str, list[list[Pattern]]] = defaultdict(list)  # by what they can give
        choices = Choices(Random(0))
        for group in self._groups:
            for wanted, tries in ((self.container, 6), ("scalar", 2)):
                grown = (_Builder(self, choices).grow(choices.pick(group), Want(wanted)) for _ in range(tries))
                root = next(
                    (each for each in grown if each and (each.is_state or each.type[0] in (wanted, "tuple"))), None
                )
                if root and not any(group is each for each in self.patterns[root.type.container]):
                    self.patterns[root.type.container].append(group)

    def _spells(self, form: Form) -> bool:
        types = form.operands + form.results
        if any(each.rank > MAX_RANK or (each.element == MXINT8 and each.container != "tensor") for each in types):
            return False
        if "stablehlo" in self.dialects and any(each.container != "tensor" for each in types):
            return False
        if "tt" not in self.dialects:
            return mlir.spelling(form, self.dialects) is not None
        return all(map(fits_triton, types)) and bool(mlir.spelling(form._replace(kind=_spelled(form)), self.dialects))

    def text(self, function: Op) -> str:
        return mlir.write(Program(Block((), (_as_spelled(function, "stablehlo" in self.dialects),)), self.dialects))

    def function(self, name: str, choices: Choices) -> Op:
        builder = self.builder(self, choices)
        results = list(choices.together(builder.statement))
        for probability in (0.6, 0.3):
            if not choices.chance(probability):
                break
            results += choices.together(builder.statement)
        # An inner value with a second use cannot simply be dropped.
        inner = [value for op in builder.ops for value in op.results if value.type.container != "memref"]
        results += [choices.pick(inner)] if inner and choices.chance(0.4) else []
        body = Block(tuple(builder.arguments), (*builder.ops, Op(ops.Return(), tuple(results), ())))
        return Op(ops.Function(name), (), (), ((body,),))

    @functools.cached_property
    def _layouts(self) -> list[Pattern]:
        kinds = (kind for kind in KINDS.values() if issubclass(kind, Layout) and not kind.variadic)
        patterns = (Pattern(lone_op(kind), has_rare_elements=False) for kind in kinds)
        builder, want = _Builder(self, Choices(Random(0))), Want(self.container)
        return [each for each in patterns if any(builder.grow(each, want) for _ in range(20))]

    def chain(self, name: str, choices: Choices) -> Op:
        """Layout ops on one argument. They are chosen from the last to the first."""
        builder, steps = _Builder(self, choices), list[Tree]()

        def add_step() -> None:
            wanted = steps[-1].operands[0].type if steps else None
            step = builder.grow(choices.pick(self._layouts), Want.like(wanted) if wanted else Want(self.container))
            source = step.operands[0].type if step else None
            if step and source and source.is_shaped and source.is_static and wanted in (None, step.type):
                steps.append(step)

        for _ in range(_MAX_CHAIN):
            if steps and not choices.chance(0.85):
                break
            choices.together(add_step)
        root = argument = steps[-1].operands[0] if steps else Tree(None, (Type(self.container, "f32", (2,)),))
        for step in reversed(steps):
            root = replace(step, operands=(root,))
        return function_of(name, [argument], root)


def _spelled(form: Form) -> Kind:
    """Rules make no new accesses through pointers, so the writer has no spelling of its own for them."""
    if isinstance(form.kind, ops.PointerLoad):
        present = [int(slot < len(form.operands)) for slot in range(3)]
        return ops.Verbatim("tt.load", (("operandSegmentSizes", array(present, "i32")),))
    return ops.Verbatim("tt.store", ()) if isinstance(form.kind, ops.PointerStore) else form.kind


def _as_spelled(op: Op, is_hlo: bool) -> Op:
    def spelled(block: Block) -> Block:
        return replace(block, ops=tuple([_as_spelled(each, is_hlo) for each in block.ops]))

    name = _HLO_CONTROL.get(type(op.kind)) if is_hlo else None
    kind = ops.Verbatim(f"stablehlo.{name}", ()) if name else _spelled(op.form)
    return Op(kind, op.operands, op.results, tuple([tuple(map(spelled, region)) for region in op.regions]))


class _Grower(Grower):
    """Keeps to one container, and mostly to the buffers that the program already has."""

    def __init__(self, pattern: Pattern, builder: "_Builder") -> None:
        super().__init__(pattern, lambda _: builder.choices)
        self.builder = builder

    def complete(self, want: Want, choices: Choices) -> Type:
        generator = self.builder.generator
        if want.container != "memref":
            container = want.container if want.container == "scalar" else generator.container
            type = super().complete(want._replace(container=container), choices)
            if "tt" in generator.dialects:  # its extents are powers of two
                return type.with_shape(tuple([1 << max(extent.bit_length() - 1, 0) for extent in type.shape]))
            return type.with_shape(tuple([extent or 1 for extent in type.shape]))
        buffers = [each.type for each in self.builder.arguments if each.type.container == "memref"]
        if buffers and choices.chance(0.7):
            return choices.pick(buffers)
        buffer = super().complete(want, choices)._replace(layout=generator.layout)
        return buffer if generator.layout or not buffer.shape else self.laid_out(buffer, choices)

    def varied(self, type: Type, choices: Choices) -> Type:
        is_static = type.container == "memref" or "stablehlo" in self.builder.generator.dialects
        return super().varied(type, choices) if not is_static and choices.chance(0.3) else type


class _Builder:
    def __init__(self, generator: Generator, choices: Choices) -> None:
        self.generator, self.choices = generator, choices
        self.arguments: list[Value] = []
        self.ops: list[Op] = []
        self.visible: list[Value] = []
        self.nesting = 0

    def grow(self, pattern: Pattern, want: Want) -> Tree | None:
        try:
            root = _Grower(pattern, self).grow(pattern.rewrite.lhs, want)
            body = function_of("", arguments_of([root]), root).blocks[0]
        except IllTyped:
            return None
        return root if all(self.generator.spells(op.form) for op in body.ops[:-1]) else None

    def fragment(self, gives: str, want: Want, depth: int, exactly: Type | None = None) -> Sequence[Value] | None:
        groups = self.generator.patterns[gives]
        for _ in range(_TRIES if groups else 0):
            root = self.choices.together(lambda: self.grow(self.choices.pick(self.choices.pick(groups)), want))
            if root and exactly in (None, root.type):
                body = function_of("", arguments_of([root]), root).blocks[0]
                fed = {
                    each: self.choices.together(functools.partial(self.value, each.type, depth - 1))
                    for each in body.arguments
                }
                for op in body.ops[:-1]:
                    self.add(Op(op.kind, tuple([fed.get(each, each) for each in op.operands]), op.results))
                return body.ops[-1].operands
        return None

    def add(self, op: Op) -> tuple[Value, ...]:
        self.ops.append(op)
        self.visible += op.results
        return op.results

    def statement(self, depth: int = 2) -> Sequence[Value]:
        gives = self.choices.pick([self.generator.container] * 12 + ["state"] * 6 + ["scalar", "tuple"])
        gives = gives if self.generator.patterns[gives] else self.generator.container
        alike = [value.type for value in self.visible if value.type.container == gives and value.type.is_static]
        want = Want.like(self.choices.pick(alike)) if alike and self.choices.chance(0.6) else Want()
        return (
            self.fragment(gives, want._replace(container=None if gives in ("state", "tuple") else gives), depth) or ()
        )

    def value(self, type: Type, depth: int) -> Value:
        chance = self.choices.chance
        alike = [value for value in (*self.arguments, *self.visible) if value.type == type]
        if alike and chance(0.85 if type.container == "memref" else 0.6 if ops.pointee(type.element) else 0.35):
            return self.choices.pick(alike)
        if depth > 0 and type.is_static and type.container != "memref" and type != INDEX and chance(0.6):
            if self.nesting < 2 and chance(0.15):
                return self.choices.pick((self.loop, self.branch))(type, depth)
            if made := self.fragment(type.container, Want.like(type), depth, exactly=type):
                return made[0]
        self.arguments.append(Value(type))
        return self.arguments[-1]

    def block(self, arguments: tuple[Value, ...], result: Callable[[], Value]) -> tuple[Block]:
        outer = self.ops, self.visible
        self.ops, self.visible = [], [*self.visible, *arguments * 3]
        self.nesting += 1
        stores = self.generator.patterns["state"] and self.choices.chance(0.5)
        _ = stores and self.fragment("state", Want(), 1)
        yielded = result()
        block = Block(arguments, (*self.ops, Op(ops.Yield(), (yielded,), ())))
        self.ops, self.visible = outer
        self.nesting -= 1
        return (block,)

    def computed(self, type: Type, depth: int) -> Value:
        made = self.fragment(type.container, Want.like(type), depth, exactly=type)
        return made[0] if made else self.value(type, 0)

    def loop(self, type: Type, depth: int) -> Value:
        numbers = (0, self.choices.pick((2, 2, 1, 0, 3)), 1)
        counter = self.generator.counter
        bounds = [self.add(new_op(ops.Constant("scalar", counter.element, (), each)))[0] for each in numbers]
        initial = self.value(type, 0)
        body = self.block((Value(counter), Value(type)), lambda: self.computed(type, depth))
        return self.add(Op(ops.For(), (*bounds, initial), (Value(type),), (body,)))[0]

    def branch(self, type: Type, depth: int) -> Value:
        condition = self.value(Type("scalar", "i1"), 0)
        arms = self.block((), lambda: self.computed(type, depth)), self.block((), lambda: self.value(type, 0))
        return self.add(Op(ops.If(), (condition,), (Value(type),), arms))[0]


class _HloBuilder(_Builder):
    """StableHLO has control flow of its own, and no scalars."""

    def loop(self, type: Type, depth: int) -> Value:
        def number(bits: int) -> Value:
            return self.add(new_op(ops.Constant("tensor", "i32", (), bits)))[0]

        initial, types = (number(0), self.value(type, 0)), (Type("tensor", "i32"), type)
        trips = number(self.choices.pick((2, 2, 1, 0, 3)))
        tested, carried = tuple(map(Value, types)), tuple(map(Value, types))
        goes_on = new_op(ops.Binary("cmpi_slt", "i1"), tested[0], trips)
        test = Block(tested, (goes_on, Op(ops.Yield(), goes_on.results, ())))
        counted = new_op(ops.Binary("addi", "i32"), carried[0], number(1))
        *steps, end = self.block(carried, lambda: self.computed(type, depth))[0].ops
        body = Block(carried, (*steps, counted, Op(ops.Yield(), counted.results + end.operands, ())))
        return self.add(Op(ops.WhileTrue(), initial, tuple(map(Value, types)), ((test,), (body,))))[1]

    def branch(self, type: Type, depth: int) -> Value:
        kind, element = self.choices.pick(((ops.If(), "i1"), (ops.Case(), "i32")))
        condition = self.value(Type("tensor", element), 0)
        arms = self.block((), lambda: self.computed(type, depth)), self.block((), lambda: self.value(type, 0))
        return self.add(Op(kind, (condition,), (Value(type),), arms))[0]
