"""Turns the pushed term back into blocks of ops."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from eqsat.egraph.snapshot import Node
from eqsat.ir import Block, Kind, Op, Type, Value, new_op, ops
from eqsat.ir.operations import properties
from eqsat.ir.ops import lifting
from eqsat.lifting.loading import Kernel
from eqsat.lifting.pushing import Pushed
from eqsat.lifting.uniformity import inputs_of
from eqsat.mlir.dialect import array
from eqsat.mlir.signatures import Spelled
from eqsat.mlir.triton_hints import HINTS, stand_apart

_I32 = Type("scalar", "i32")

type Regions = tuple[tuple[Block, ...], ...]


@dataclass
class _Open:
    """A block that is being filled."""

    ops: list[Op] = field(default_factory=list)
    terms: dict[int, Value] = field(default_factory=dict)  # by class


def rebuild(kernel: Kernel, pushed: Pushed, lanes: int, spelled: Sequence[Spelled]) -> Block:
    rebuilder = _Rebuilder(kernel, pushed, lanes, spelled)
    for step in pushed.items(pushed.root):
        rebuilder.step(step)
    return Block(kernel.body.arguments, (*rebuilder.blocks[0].ops, kernel.body.ops[-1]))


class _Rebuilder:
    def __init__(self, kernel: Kernel, pushed: Pushed, lanes: int, spelled: Sequence[Spelled]) -> None:
        self.kernel, self.pushed, self.lanes, self.spelled = kernel, pushed, lanes, spelled
        self.blocks = [_Open()]
        self.single = {argument: argument for argument in kernel.body.arguments}  # a source value, at its own type
        self.batches: dict[Value, Value] = {}  # a source value, for all lanes
        self.depths: dict[Value, int] = {}  # into `blocks`
        self.current_lane = Value(_I32)
        self.location: int | None = None

    def step(self, node: Node) -> None:
        kind = node.kind
        assert isinstance(kind, lifting.Item | lifting.Step)
        span = self.kernel.sites[kind.index if isinstance(kind, lifting.Item) else kind.site]
        source = span[0]
        self.location = source.location
        match kind:
            case lifting.Item():
                self.value(node.operands[0], source)
            case lifting.Once():
                self.emit(self.copy(source))
            case lifting.LaneLoop():
                self.lane_loop(span, *node.operands)
            case lifting.UniformControl():
                self.control(source, *node.operands)
            case _:
                axis = {"axis": f"{kind.axis} : i32"} if isinstance(kind, lifting.Along) else {}
                self.batched(source, self.operands(source, node.operands[0]), self.copy_regions(source), **axis)

    def emit(self, op: Op, depth: int | None = None) -> Op:
        depth = len(self.blocks) - 1 if depth is None else depth
        self.blocks[depth].ops.append(op)
        self.depths.update(dict.fromkeys(op.results, depth))
        return op

    def new(self, kind: Kind, *operands: Value) -> Value:
        return self.emit(new_op(kind, *operands)).results[0]

    def block(self, arguments: Sequence[Value], fill: Callable[[], None]) -> Block:
        self.depths.update(dict.fromkeys(arguments, len(self.blocks)))
        self.blocks.append(_Open())
        fill()
        return Block(tuple(arguments), tuple(self.blocks.pop().ops))

    def value(self, eclass: int, source: Op | None = None) -> Value:
        """The term for `source` stays in its block. A mask or a broadcast that a rule added moves out of loops."""
        node = self.pushed.node(eclass)
        match node.kind:
            case lifting.Named(number):
                return (self.batches if isinstance(node.kind, lifting.Batch) else self.single)[
                    self.kernel.values[number]
                ]
            case lifting.GridExtent(axis):
                return self.kernel.body.arguments[axis - 3]
            case lifting.CurrentLane():
                return self.current_lane
        for block in self.blocks:
            if eclass in block.terms:
                return block.terms[eclass]
        operands = [self.value(each) for each in node.operands]
        op = replace(new_op(node.kind, *operands), replaces=self.location if operands else None)
        written = source if source and source.kind == node.kind else self.kernel.written.get(node.kind)
        if written and isinstance(node.kind, ops.Elementwise | ops.Matmul | ops.TakeAlong):  # we spell only some
            op = replace(op, kind=self.verbatim(written, self.attributes(written)))
        may_trap = isinstance(node.kind, ops.Binary) and properties(node.kind.operation).may_trap
        stays = source or may_trap or isinstance(node.kind, ops.Hint)
        depth = len(self.blocks) - 1 if stays else max((self.depths.get(each, 0) for each in operands), default=0)
        [self.blocks[depth].terms[eclass]] = self.emit(op, depth).results
        return op.results[0]

    def values(self, items: int) -> dict[int, Value]:
        nodes = self.pushed.items(items)
        return {node.kind.index: self.value(node.operands[0]) for node in nodes if isinstance(node.kind, lifting.Item)}

    def operands(self, source: Op, items: int) -> list[Value]:
        """An operand that the list leaves out is uniform, and stays as it is."""
        listed = self.values(items)
        slots = sorted({*listed, *range(len(source.operands))})
        return [listed.get(slot) or self.single[source.operands[slot]] for slot in slots]

    def define(self, values: Iterable[Value]) -> tuple[Value, ...]:
        """A new value for each of the source's: a batch for one that varies."""
        made = []
        for value in values:
            varies = value in self.kernel.varying
            made.append(
                Value(Type("tensor", value.type.element, (self.lanes, *value.type.shape)) if varies else value.type)
            )
            (self.batches if varies else self.single)[value] = made[-1]
        return tuple(made)

    def batched(self, source: Op, operands: Sequence[Value], regions: Regions, **changed: str) -> None:
        attributes = self.attributes(source, is_lifted=True) | changed
        if isinstance(source.kind, ops.PointerLoad) and "operandSegmentSizes" in attributes:
            attributes["operandSegmentSizes"] = array([1, 1, len(operands) - 2], "i32")
        kind = self.verbatim(source, attributes)
        self.emit(Op(kind, tuple(operands), self.define(source.results), regions, replaces=source.location))

    def control(self, source: Op, carried: int, steps: int) -> None:
        operands, remaining = self.operands(source, carried), self.pushed.items(steps)

        def body(block: Block) -> Block:
            return self.block(self.define(block.arguments), lambda: self.steps_up_to(block.ops[-1], remaining))

        self.batched(source, operands, tuple(tuple(map(body, region)) for region in source.regions))

    def steps_up_to(self, terminator: Op, steps: Iterator[Node]) -> None:
        for step in steps:
            self.step(step)
            if isinstance(step.kind, lifting.Pointwise) and self.kernel.sites[step.kind.site][0] is terminator:
                return

    def lane_loop(self, span: Sequence[Op], count: int, inputs: int, outputs: int) -> None:
        results = span[0].results if next(self.pushed.items(outputs), None) else ()
        zero, one = (self.new(ops.Constant("scalar", "i32", (), bits)) for bits in (0, 1))
        carried = self.define(results)
        operands = (zero, self.value(count), one, *(self.zeros(each.type) for each in carried))
        self.current_lane = Value(_I32)

        def fill() -> None:
            taken = inputs_of(span)
            self.single.update({taken[slot]: value for slot, value in self.values(inputs).items()})
            for op in span:
                self.emit(self.copy(op))
            self.emit(Op(ops.Yield(), tuple(self.values(outputs).values()), ()))

        body = self.block((self.current_lane, *carried), fill)
        self.emit(Op(ops.For(), operands, self.define(results), ((body,),)))

    def zeros(self, type: Type) -> Value:
        if ops.pointee(type.element):
            return self.new(ops.Intrinsic("tt.int_to_ptr", "{}", type.element), self.zeros(type.with_element("i64")))
        return self.new(ops.Constant(type.container, type.element, type.shape, 0))

    def copy(self, op: Op) -> Op:
        """The op for one program, with its attributes and its location."""
        operands, regions = tuple([self.single[each] for each in op.operands]), self.copy_regions(op)
        # The body of a plain reduction is in its kind.
        kind = op.kind if isinstance(op.kind, ops.ReduceAway | ops.Hint) else self.verbatim(op, self.attributes(op))
        return Op(kind, operands, self.copy_values(op.results), regions, replaces=op.location)

    def copy_regions(self, op: Op) -> Regions:
        def copied(block: Block) -> Block:
            return Block(self.copy_values(block.arguments), tuple(map(self.copy, block.ops)))

        return tuple(tuple(map(copied, region)) for region in op.regions)

    def copy_values(self, values: Sequence[Value]) -> tuple[Value, ...]:
        self.single.update({value: Value(value.type) for value in values})
        return tuple([self.single[value] for value in values])

    def spelling(self, source: Op) -> Spelled:
        assert source.origin
        return self.spelled[source.origin.number]

    def verbatim(self, source: Op, attributes: dict[str, str]) -> Kind:
        return ops.Verbatim(self.spelling(source).name, tuple(attributes.items()))

    def attributes(self, source: Op, is_lifted: bool = False) -> dict[str, str]:
        """Without the hints that a `Hint` stands for, or that would lack the lanes' axis."""
        is_dropped = is_lifted or stand_apart(source.kind, len(source.results))
        attributes = self.spelling(source).attributes
        return {name: text for name, text in attributes.items() if not (is_dropped and name in HINTS)}
