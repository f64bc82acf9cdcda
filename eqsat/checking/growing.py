"""Grows a well-typed instance of a pattern from its root down, leaving the particulars to each kind's `propose`."""

import dataclasses
import functools
import math
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from eqsat.checking import inputs
from eqsat.checking.bounded import bounded
from eqsat.checking.trees import Tree
from eqsat.egraph import arithmetic, schema
from eqsat.egraph.analysis import analysed_values, reads_memories
from eqsat.egraph.expressions import Expr, subexpressions
from eqsat.egraph.primitives import Definition, Table
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.screening import conjuncts
from eqsat.egraph.values import State, Value
from eqsat.ir import IllTyped, Kind, Shape, Type, ops
from eqsat.ir.choices import Choices
from eqsat.ir.elements import BLOCK_SCALED, ELEMENTS, MXINT8, from_bits
from eqsat.ir.signatures import COMMON_ELEMENTS, favoured
from eqsat.ir.sites import Want

MAX_SIZE = 1024  # elements of any one value
_RARE_ELEMENTS = ("f32", "f16", "i8", *(each for each in ELEMENTS if each not in (*COMMON_ELEMENTS, *BLOCK_SCALED)))
_TRIES = 3  # of each op, before the op above it starts again
_MAX_TRIES = 24
_STRIDED = ", strided<[{}], offset: ?>"


def _numbers_in(definition: Definition) -> list[str]:
    return re.findall(r"(?<= )\d+\b", definition.text) + [n for used in definition.uses for n in _numbers_in(used)]


class Pattern:
    """A rewrite's left side, with what its guards give away about the variables."""

    def __init__(self, rewrite: Rewrite, has_rare_elements: bool = True) -> None:
        self.rewrite, self.has_rare_elements = rewrite, has_rare_elements
        self.guards = [part for guard in rewrite.guards.values() for part in conjuncts(guard)]
        everything = subexpressions([rewrite.lhs, *rewrite.given, *self.guards])
        self.owners = {expr.key: number for number, expr in enumerate(everything)}
        self.constants = {guard.arguments[0].key for guard in self.guards if guard.head == "known"}
        self.bounded = {each.key for each in subexpressions(analysed_values(rewrite))}
        self.equals: defaultdict[int, list[Expr]] = defaultdict(list)
        for guard in self.guards:
            if guard.head in ("same", "same_ints", "same_text", "same_value"):
                one, other = guard.arguments
                self.equals[one.key].append(other)
                self.equals[other.key].append(one)
        listings = (guard.arguments for guard in self.guards if guard.head == "one_of")
        self.among = {name.key: listed.head[2:-2].split("|") for name, listed in listings}
        literals = [expr.head for expr in everything if expr.role == "literal"]
        self.texts = [text for head in literals if head[0] == '"' for text in head[1:-1].split("|") if text]
        self.numbers = [int(head) for head in literals if head[0] != '"']
        # A rule that speaks of 128 lanes is about values that wide.
        inner = [int(n) for each in everything if isinstance(each.source, Definition) for n in _numbers_in(each.source)]
        wide = sorted({number for number in self.numbers + inner if number in (64, 128, 256)})
        self.widths = [number * times // 2 for number in wide for times in (2, 4, 1, 6, 4)]
        self.extents: list[int] = []  # for any axis; see `widen`
        self.max_size = MAX_SIZE * (max(wide, default=4) // 4)
        self.facts = {each.source.lookup for each in everything if isinstance(each.source, Table)}
        self.elements = [text for text in self.texts if text in ELEMENTS]
        leaves = (expr for expr in everything if isinstance(expr, Value) and expr.kind is None)
        self.type_fields = {leaf.key: (leaf.container, leaf.element, leaf.shape) for leaf in leaves}

    @functools.cached_property
    def favoured(self) -> set[str]:
        return favoured(self.texts, self.facts)

    def widen(self) -> None:
        """For guards that no small shape meets: from now on, an axis may be as long as any number that they name."""
        named = [number for number in self.numbers if 4 < number <= MAX_SIZE * 4]
        self.extents = [extent for number in named for extent in (number, number + 1, 2 * number)]
        self.max_size = max(self.max_size, 8 * max(self.extents, default=0))


class Grower:
    """One attempt. `chooser` gives the choices of each part of the pattern, by its number."""

    def __init__(self, pattern: Pattern, chooser: Callable[[int], Choices]) -> None:
        self.pattern = pattern
        self.bound: dict[int, Any] = {}
        self._chooser = chooser
        self._choices: dict[int, Choices] = {}
        is_rare = pattern.has_rare_elements and self.choices(pattern.rewrite.lhs.key).chance(0.2)
        self.elements = _RARE_ELEMENTS if is_rare else COMMON_ELEMENTS
        self._start = Tree(None, ())
        self._growing: set[int] = set()
        self._failures = 0

    def choices(self, key: int) -> Choices:
        if key not in self._choices:
            self._choices[key] = self._chooser(self.pattern.owners[key])
        return self._choices[key]

    def grow(self, term: Any, want: Want) -> Tree:
        """Raises IllTyped."""
        if term.key not in self.bound:
            self.bound[term.key] = self._leaf(term, want) if term.kind is None else self._op(term, want)
            leaf = self.bound[term.key]
            if leaf.kind is None and leaf.type.container == "memref" and reads_memories(self.pattern.rewrite):
                self.bound[term.key] = dataclasses.replace(leaf, group=self.choices(term.key).between(0, 2))
        tree: Tree = self.bound[term.key]
        return tree

    def _op(self, term: Value, want: Want) -> Tree:
        before = dict(self.bound)
        self._growing.add(term.key)
        try:
            for _ in range(_TRIES):
                try:
                    return self.choices(term.key).together(lambda: Site(self, term, want).tree())
                except (IllTyped, ValueError, *arithmetic.FAILURES):  # a proposal may trip over an operand that it got
                    self.bound = dict(before)
                    self._failures += 1
                    if self._failures > _MAX_TRIES:
                        break
        finally:
            self._growing.remove(term.key)
        raise IllTyped(f"found no well-typed {term.head}")

    def solved(self, expr: Expr, choices: Choices) -> Any:
        """What a guard says that `expr` equals, if that is known by now."""
        for other in self.pattern.equals.get(expr.key, ()):
            try:
                return None if choices.chance(0.05) else arithmetic.evaluate(other, self.bound, {})
            except (arithmetic.Unbound, *arithmetic.FAILURES):
                continue
        return None

    def column(self, expr: Expr, propose: Callable[[], Any], want: Want, choices: Choices) -> Any:
        """The value of an attribute's column, binding whatever it needs."""
        while True:
            try:
                return arithmetic.evaluate(expr, self.bound, {})
            except arithmetic.Unbound as unbound:
                needed = unbound.variable
            if needed.key in self._growing or needed.key not in self.pattern.owners:
                return propose()
            if isinstance(needed, Value):
                self.grow(needed, want)
            elif (solution := self.solved(needed, choices)) is not None:
                self.bound[needed.key] = solution
            else:
                self.bound[needed.key] = propose() if needed.sort == expr.sort else self.guess(needed.sort, choices)

    def guess(self, sort: str, choices: Choices) -> Any:
        """A value for an attribute of which nothing is known but its sort."""
        if sort == "String":
            return choices.pick([*self.pattern.texts, *COMMON_ELEMENTS])
        if sort != "Ints":
            return choices.pick([0, 1, 2, 3, 0, 1, 4, -1, *self.pattern.numbers])
        shape = choices.pick([tree.type.shape for tree in self._trees()] or [self.shape(choices, "vector")])
        small = tuple([choices.between(0, 2) for _ in shape])
        return choices.pick([shape, choices.shuffled(range(len(shape))), small, choices.reshaped(shape)])

    def _trees(self) -> list[Tree]:
        return [each for each in self.bound.values() if isinstance(each, Tree) and len(each.results) == 1]

    def argument_shapes(self) -> list[Shape]:
        """Guards often ask for a shape that is already there."""
        return [tree.type.shape for tree in self._trees() if tree.kind is None and tree.type.is_shaped]

    def shape(self, choices: Choices, container: str, least_rank: int = 0) -> Shape:
        if container == "scalar":
            return ()
        rank = max(choices.pick((1, 1, 2, 2, 2, 0, 3, 3, 3, 4, 5)), least_rank)
        extents: Shape = (1, 2, 2, 1, 3, 4, 4, 5, 6, 8) if rank < 3 else (1, 2, 2, 1, 3, 4) if rank < 5 else (1, 2)
        if choices.chance(0.15):  # a rule that takes one axis for another passes its guards only if they are equal
            extents = (2, 2, 1)
        shape = tuple([choices.pick(extents) for _ in range(rank)])
        if container == "tensor" and shape and choices.chance(0.08):
            at = choices.between(0, rank - 1)
            shape = (*shape[:at], 0, *shape[at + 1 :])
        if self.pattern.extents:
            shape = tuple([choices.pick(self.pattern.extents) if choices.chance(0.3) else n for n in shape])
        return self.widened(shape, choices)

    def widened(self, shape: Shape, choices: Choices) -> Shape:
        widths = self.pattern.widths
        return (*shape[:-1], choices.pick(widths)) if shape and widths and choices.chance(0.6) else shape

    def complete(self, want: Want, choices: Choices) -> Type:
        open_containers = ("vector", "tensor") if want.shape or want.rank else ("vector", "tensor") * 3 + ("scalar",)
        container = want.container or choices.pick(open_containers)
        named = self.pattern.elements
        element = want.element or choices.pick(named if named and not choices.chance(0.5) else self.elements)
        element = "i8" if element == MXINT8 and container != "tensor" else element
        shape = self.shape(choices, container, want.rank) if want.shape is None else want.shape
        return Type(container, element, () if container == "scalar" else shape)

    def _leaf(self, leaf: Value, want: Want) -> Tree:
        if isinstance(leaf, State):
            return self._start
        choices = self.choices(leaf.key)
        same: Tree | None = self.solved(leaf, choices)
        if same:
            return same
        solved = [self.solved(field, choices) for field in self.pattern.type_fields[leaf.key]]
        parts: list[Any] = [hoped if sure is None else sure for sure, hoped in zip(solved, want, strict=False)]
        type = self.complete(Want(parts[0], parts[1], parts[2], want.rank), choices)
        type = self.varied(type, choices) if solved[2] is None else type
        buffers = [tree.type for tree in self._trees() if tree.kind is None and tree.type.container == "memref"]
        if type.container == "memref" and buffers and choices.chance(0.6):
            type = choices.pick(buffers)  # so that one window fits both
        if math.prod(map(abs, type.shape)) > self.pattern.max_size or (
            type.container == "vector" and min((1, *type.shape)) < 1
        ):
            raise IllTyped(f"{type} is too large, or no type at all")
        if leaf.key in self.pattern.constants:
            return Tree.of(self._constant(type, choices), ())
        if leaf.key in self.pattern.bounded:
            return bounded(type, choices)
        twins = [tree for tree in self._trees() if tree.kind is None and tree.type == type]
        return choices.pick(twins) if twins and choices.chance(0.1) else Tree(None, (type,))

    def varied(self, type: Type, choices: Choices) -> Type:
        if type.container == "tensor" and type.shape and self.pattern.rewrite.unknown_extents and choices.chance(0.3):
            at = choices.between(0, type.rank - 1)
            return type.with_shape((*type.shape[:at], -choices.between(2, 4), *type.shape[at + 1 :]))
        return self.laid_out(type, choices) if type.container == "memref" and type.shape else type

    def laid_out(self, buffer: Type, choices: Choices) -> Type:
        """Now and then with an unknown extent, or with rows that have gaps or lie over each other."""
        if self.pattern.rewrite.unknown_extents and choices.chance(0.2):
            at = choices.between(0, buffer.rank - 1)
            buffer = buffer.with_shape((*buffer.shape[:at], -choices.between(1, 3), *buffer.shape[at + 1 :]))
        if not choices.chance(0.3 if self.pattern.rewrite.unknown_extents else 0.1):
            return buffer
        strides = [choices.pick(("?", "1", "?", "0", "2", "4", "16", "-2")) for _ in buffer.shape[1:]]
        return buffer._replace(layout=_STRIDED.format(", ".join([*strides, "1"])))

    def _constant(self, type: Type, choices: Choices) -> Kind:
        if not type.is_static or type.element not in ELEMENTS:
            raise IllTyped(f"there is no constant of {type}")
        if choices.chance(0.05):
            return ops.Poison(type.container, type.element, type.shape)
        generator = np.random.default_rng(choices.between(0, 2**32))
        mood, shape = choices.pick(("distinct", "biting")), choices.pick(((), type.shape))
        return ops.constant_of(np.broadcast_to(inputs.draw(generator, type.element, shape, mood), type.shape), type)


@functools.cache
def _columns_of(kind: type[Kind]) -> tuple[int, list[str]]:
    """How many hold values, and the names of the rest."""
    return schema.value_columns(kind), [field.name for field in dataclasses.fields(kind)]


def _links(link: Any) -> tuple[list[Expr], Value]:
    """The items that a list's pattern names, and what follows them."""
    items = []
    while link.kind is schema.Link:
        item, link = link.arguments
        items.append(item)
    return items, link


class Site:
    """One op of a pattern, as its kind's `propose` sees it: see `eqsat.ir.sites.Site`."""

    def __init__(self, grower: Grower, term: Value, want: Want) -> None:
        assert term.kind
        self.grower, self.kind, self.want = grower, term.kind, want
        self.choices, self.elements = grower.choices(term.key), grower.elements
        count, names = _columns_of(cast(Any, self.kind))
        columns = list(term.arguments[:count])
        self._state = None if self.kind.memory == "none" else grower.grow(columns.pop(0), Want(None, want.element))
        self._list = columns.pop() if self.kind.variadic else None
        self._operands = columns
        self._columns = dict(zip(names, term.arguments[count:], strict=True))
        self._attributes: dict[str, Any] = {}

    def result(self, containers: tuple[str, ...] = ("vector", "tensor"), least_rank: int = 0) -> Type:
        container = self.want.container or self.choices.pick(containers)
        want = self.want._replace(container=container, rank=max(least_rank, self.want.rank))
        return self.grower.complete(want, self.choices)

    def operand(self, slot: int, want: Want | Type) -> Type:
        return self.grower.grow(self._operands[slot], want if isinstance(want, Want) else Want.like(want)).type

    @property
    def favoured(self) -> set[str]:
        return self.grower.pattern.favoured

    def argument_shapes(self) -> list[Shape]:
        return self.grower.argument_shapes()

    def widened(self, shape: Shape) -> Shape:
        return self.grower.widened(shape, self.choices)

    def order(self) -> list[int]:
        """The operands, the hardest to steer first: bound ones, then terms, then variables and constants."""

        def ease(slot: int) -> int:
            term: Any = self._operands[slot]
            is_free = term.kind is None or issubclass(term.kind, ops.Source)
            return 0 if term.key in self.grower.bound else 1 + is_free + (is_free and term.kind is not None)

        return sorted(range(len(self._operands)), key=ease)

    def rest(self, want: Callable[[list[Type]], Want | Type], count: int) -> list[Type]:
        return [tree.type for tree in self._listed(want, count)]

    def _listed(self, want: Callable[[list[Type]], Want | Type], count: int) -> list[Tree]:
        def next_want() -> Want:
            wanted = want([tree.type for tree in trees])
            return wanted if isinstance(wanted, Want) else Want.like(wanted)

        trees: list[Tree] = []
        link: Any = self._list
        while link is not None and link.kind is schema.Link:
            trees.append(self.grower.grow(link.arguments[0], next_want()))
            link = link.arguments[1]
        if link is None or link.kind is schema.End:
            return trees
        if link.key not in self.grower.bound:
            fixed = len(trees)
            for _ in range(count):
                trees.append(Tree(None, (self.grower.complete(next_want(), self.choices),)))
            self.grower.bound[link.key] = trees[fixed:]
            return trees
        return trees + list(self.grower.bound[link.key])

    def offer(self, slot: int, type: Type, numbers: Shape) -> None:
        term: Any = self._operands[slot]
        if term.kind is None and numbers:
            array = from_bits(np.array(numbers), type.element).reshape(type.shape)
            self.grower.bound.setdefault(term.key, Tree.of(ops.constant_of(array, type), ()))
        elif term.kind is ops.Constant and term.arguments[-1].role == "variable":
            self.grower.bound.setdefault(term.arguments[-1].key, numbers[0])

    def offer_indices(self, numbers: list[int]) -> None:
        trees = [Tree.of(ops.Constant("scalar", "index", (), number), ()) for number in numbers]
        named, rest = _links(self._list)
        for item, tree in zip(named, trees, strict=False):
            self.grower.bound.setdefault(item.key, tree)
        if rest.kind is None:
            self.grower.bound.setdefault(rest.key, trees[len(named) :])

    @property
    def takes_more_operands(self) -> bool:
        return cast(Value, self._list).kind is not schema.End

    def listed_count(self, slot: int | None = None) -> int | None:
        term: Any = None if slot is None else self._operands[slot]
        if term is not None and not (term.kind and term.kind.variadic):
            return None
        return len(_links(self._list if term is None else term.arguments[term.kind.arity])[0])

    def fixed(self, name: str) -> Any:
        try:
            return arithmetic.evaluate(self._columns[name], self.grower.bound, {})
        except arithmetic.Unbound:
            return self.grower.solved(self._columns[name], self.choices)

    def listed_by_guard(self, name: str) -> list[str]:
        return self.grower.pattern.among.get(self._columns[name].key, [])

    def attribute(self, name: str, proposal: Any) -> Any:
        if name not in self._attributes:
            self._attributes[name] = self.grower.column(self._columns[name], lambda: proposal, self.want, self.choices)
        return self._attributes[name]

    def tree(self) -> Tree:
        """Follows what the kind proposes, and guesses whatever that leaves open."""
        self.kind.propose(self)
        want, grown = self.want, {}
        for slot in self.order():
            grown[slot] = self.grower.grow(self._operands[slot], want)
            want = Want.like(grown[slot].type)
        operands = [grown[slot] for slot in sorted(grown)]
        operands += self._listed(lambda _: want, self.choices.between(0, 2)) if self._list is not None else []
        for name, column in self._columns.items():
            if name not in self._attributes:
                by_name = getattr(want, name, None) if name in Want._fields[:3] and self.choices.chance(0.7) else None
                self.attribute(name, self.grower.guess(column.sort, self.choices) if by_name is None else by_name)
        tree = Tree.of(self.kind(**self._attributes), operands, self._state)
        for type in tree.results:
            if abs(math.prod(type.shape)) > self.grower.pattern.max_size or (
                type.container == "vector" and 0 in type.shape
            ):
                raise IllTyped(f"{type} is too large, or no type at all")
        return tree
