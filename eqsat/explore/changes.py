"""What changed in a function, read from its ops before and after, as statements of Pallas."""

import itertools
import string
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from eqsat.explore.pallas_terms import bare, term, typed
from eqsat.ir import Block, Op, Value, ops

_MAX_OPS = 24  # on one side of a change
_MAX_WIDTH = 72  # a longer expression gets a name
_TRIVIAL = (ops.Constant, ops.Iota, ops.Splat)


class Change(NamedTuple):
    location: int | None
    before: list[str]
    after: list[str]
    given: list[tuple[str, str, int | None]]  # each name that they use, with its type and where it was computed


class _Side:
    def __init__(self, unit: Block) -> None:
        self.ops = list(unit.walk())
        self.makers = {value: op for op in self.ops for value in op.results}
        self.originals = {op.origin.number: op for op in self.ops if op.origin}

    @cached_property
    def first(self) -> dict[Value, Value]:
        """For each result of arithmetic, the first that is computed the same way."""
        first: dict[Value, Value] = {}
        seen: dict[object, Value] = {}
        for op in filter(_is_arithmetic, self.ops):
            operands = tuple(first.get(each, each) for each in op.operands)
            for at, value in enumerate(op.results):
                first[value] = seen.setdefault((op.kind, operands, at, value.type), value)
        return first

    @cached_property
    def constants(self) -> set[Value]:
        found: set[Value] = set()
        for op in filter(_is_arithmetic, self.ops):
            if isinstance(op.kind, ops.Constant) or (op.operands and found.issuperset(op.operands)):
                found.update(op.results)
        return found

    def identity(self, value: Value) -> object:
        """The same on both sides for a value that both have."""
        op = self.makers.get(value)
        return (op.origin.number, op.results.index(value)) if op and op.origin else value


def changes(old: Block, new: Block, names: dict[Value, str]) -> Iterator[Change]:
    """One for each value that a remaining op takes in the place of another, and each group of stores that changed."""
    before, after = _Side(old), _Side(new)
    pairs: dict[Value, Value] = {}
    for number, op in after.originals.items():
        for was, now in zip(before.originals[number].operands, op.operands, strict=True):
            if before.identity(was) != after.identity(now):
                pairs.setdefault(was, now)
    for was, now in pairs.items():
        maker, other = before.makers.get(was), after.makers.get(now)
        if maker and not _is_the_compilers(maker, other, before) and not _only_keeps_axes(maker, other, before):
            writer = _Writer(before, after, names)
            yield writer.change(maker.location, writer.value(before, was, True), writer.value(after, now))
    gone = [op for op in before.ops if isinstance(op.kind, ops.Write) and op.location not in after.originals]
    made = [op for op in after.ops if isinstance(op.kind, ops.Write) and not op.origin]
    # Stores merge into the last of them.
    ends = sorted({op.location or 0 for op in made})
    for end, group in itertools.groupby(gone, lambda op: next((at for at in ends if at >= (op.location or 0)), None)):
        stores, writer = list(group), _Writer(before, after, names)
        old_lines = [line for op in stores for line in writer.store(before, op)]
        new_lines = [line for op in made if op.location == end for line in writer.store(after, op)]
        yield writer.change(stores[-1].location, old_lines, new_lines or ["pass"])


def _is_arithmetic(op: Op) -> bool:
    return op.kind.memory == "none" and not op.regions


def _is_the_compilers(op: Op, other: Op | None, side: _Side) -> bool:
    """By itself, the compiler tidies what is not a vector, folds constants and shares repeated arithmetic."""
    if all(value.type.container != "vector" or value in side.constants for value in op.results):
        return True
    kept = side.originals[other.origin.number].results if other and other.origin else []
    return side.first.get(op.results[0], op.results[0]) in map(side.first.get, kept)


def _only_keeps_axes(op: Op, other: Op | None, side: _Side) -> bool:
    """Pallas itself lowers `keepdims=True` as a reduction and a reshape."""
    if not (isinstance(op.kind, ops.ShapeCast) and other and isinstance(other.kind, ops.ReduceFrom)):
        return False
    inner = side.makers.get(op.operands[0])
    return inner is not None and isinstance(inner.kind, ops.Reduction) and inner.operands[0] == other.operands[0]


class _Writer:
    """Writes out the ops that only one side has, and names the values that they start from."""

    def __init__(self, before: _Side, after: _Side, names: dict[Value, str]) -> None:
        self.before, self.after, self.names = before, after, names
        self.given: dict[object, tuple[str, str, int | None]] = {}
        self.temporaries = (f"t{number}" for number in itertools.count())

    def change(self, location: int | None, before: list[str], after: list[str]) -> Change:
        return Change(location, before, after, list(self.given.values()))

    def value(self, side: _Side, value: Value, is_old: bool = False) -> list[str]:
        op = side.makers.get(value)
        if op and not op.regions and (is_old or self._is_own(op)):
            return self.store(side, op)
        return [self._name(side, value)]

    def store(self, side: _Side, root: Op) -> list[str]:
        """The statements that end in this op."""
        chosen = [root]
        for op in chosen:
            for maker in filter(None, map(side.makers.get, op.operands)):
                is_room = len(chosen) < _MAX_OPS or isinstance(maker.kind, _TRIVIAL)
                if maker not in chosen and self._is_own(maker) and is_room:
                    chosen.append(maker)
        uses, lines = Counter(value for op in chosen for value in op.operands), []
        terms: dict[Op, str] = {}

        def write(op: Op, operand: Callable[[Value], str]) -> str:
            if op not in terms:
                text = term(op, list(map(operand, op.operands)))
                is_shared = op.results and uses[op.results[0]] > 1 and not isinstance(op.kind, ops.Constant | ops.Splat)
                if op is not root and (is_shared or len(text) > _MAX_WIDTH):
                    lines.append(f"{(name := next(self.temporaries))} = {bare(text)}")
                    text = name
                terms[op] = text
            return terms[op]

        def operand(value: Value) -> str:
            maker = side.makers.get(value)
            return write(maker, operand) if maker and maker in chosen else self._name(side, value)

        last = bare(write(root, operand))
        return [*lines, last]

    def _is_own(self, op: Op) -> bool:
        is_shared = op.origin is not None and op.origin.number in self.after.originals
        return not op.regions and (not is_shared or isinstance(op.kind, _TRIVIAL))

    def _name(self, side: _Side, value: Value) -> str:
        if value in self.names:
            return self.names[value]
        count, maker = len(self.given), side.makers.get(value)
        name = string.ascii_lowercase[count % 26] + str(count // 26 or "")
        return self.given.setdefault(
            side.identity(value), (name, typed(value.type), maker.location if maker else None)
        )[0]
