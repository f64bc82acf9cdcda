"""Ranges and known bits, as a fact about each class. Where two classes merge, egglog keeps what is known of either.

The facts are derived once, from the input's ops. Only those that some rule can use there go into the e-graph, and a
rule that can use none is left out, so that a program without such a place pays for one pass over its ops.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from eqsat.egraph import arithmetic
from eqsat.egraph.codec import Codec, literal
from eqsat.egraph.expressions import Condition, Expr, Int, Ints, subexpressions
from eqsat.egraph.numbering import Numbering
from eqsat.egraph.operation_tests import operation_test
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.snapshot import Node
from eqsat.egraph.values import Value
from eqsat.ir import Type, ops
from eqsat.ir.bounds import Bounds, integers
from eqsat.ir.transfer import as_columns, counting, transfer

_MERGES = ("max", "min", "|", "|", "min")
_MERGED = " ".join(f"({merge} (vec-get old {at}) (vec-get new {at}))" for at, merge in enumerate(_MERGES))
_DECLARATION = f"(function {arithmetic.BOUNDS} (Value) Ints :merge (vec-of {_MERGED}))"


class Known(NamedTuple):
    """`ir.bounds.Bounds`, in a rule. A float's range is in integers that are ordered as the floats are."""

    least: Int
    most: Int
    zeros: Int
    ones: Int
    may_be_nan: Condition


def known(x: Value) -> Known:
    """What holds of every lane of `x` that is not poison. If that is nothing, the match is dropped."""
    row = Ints(arithmetic.BOUNDS, x)
    return Known(row[0], row[1], row[2], row[3], row[4] == 1)


@functools.lru_cache(maxsize=4096)
def analysed_values(rewrite: Rewrite) -> list[Expr]:
    """Those whose bounds the guards or the right side read."""
    found, seen, waiting = list[Expr](), set[int](), list[Expr](rewrite.guards.values())
    made = subexpressions([] if rewrite.rhs is None else [rewrite.rhs])
    waiting += [each for each in made if each.head == arithmetic.BOUNDS]
    while waiting:
        expr = waiting.pop()
        if expr.key not in seen and not isinstance(expr, Value):
            seen.add(expr.key)
            found += expr.arguments if expr.head == arithmetic.BOUNDS else ()
            waiting += expr.arguments
    return found


class _Memory(Expr):
    sort = "Memory"


def memory_number(buffer: Value) -> Int:
    """As in `ir.memories`. If the buffer's memory is not known, the match is dropped."""
    return Int("memory-number", _Memory("memory-of", buffer))


@functools.lru_cache(maxsize=4096)
def reads_memories(rewrite: Rewrite) -> bool:
    return any(isinstance(each, _Memory) for each in subexpressions(list(rewrite.guards.values())))


class _Seen(NamedTuple):
    """All that a guard sees of a value."""

    type: Type
    bounds: Bounds | None


class Analysis:
    def __init__(self, numbering: Numbering, codec: Codec) -> None:
        self._numbering, self._codec = numbering, codec
        self._loaded: set[int] = set()

    def usable(self, rewrites: Iterable[tuple[Rule, Rewrite]]) -> list[tuple[Rule, Rewrite]]:
        """Leaves out the rewrites that the facts are of no use to, and loads the facts for the rest."""
        kept, wanted = [], set[int]()
        for rule, rewrite in rewrites:
            if not self._numbering.has_distinct_buffers and reads_memories(rewrite):
                continue
            if analysed_values(rewrite):
                numbers = set(self._read_by(rewrite))
                if not numbers:
                    continue
                wanted |= numbers
            kept.append((rule, rewrite))
        if wanted - self._loaded:
            rows = ((number, as_columns(self._bounds[number])) for number in sorted(wanted))
            sets = " ".join(f"(set ({arithmetic.BOUNDS} (Numbered {at})) {literal(row)})" for at, row in rows)
            self._codec.run(f"{'' if self._loaded else _DECLARATION} {sets}")
            self._loaded |= wanted
        return kept

    @functools.cached_property
    def _nodes(self) -> dict[int, Node]:
        return {number: node.renumbered(self._numbering.leaders) for number, node in self._numbering.nodes}

    @functools.cached_property
    def _bounds(self) -> dict[int, Bounds]:
        types, leaders, scopes = self._numbering.types, self._numbering.leaders, self._numbering.scopes
        counters = {
            scopes[placed.bodies[0]].arguments[0]: placed.node.operands[:2]
            for scope in scopes
            for placed in scope.placed
            if isinstance(placed.node.kind, ops.For)
        }
        found = {number: integers("i32", 0, extent - 1) for number, extent in self._numbering.extents.items()}

        def of(number: int) -> Bounds | None:
            if ends := counters.pop(number, None):
                start, stop = (of(leaders[each]) for each in ends)
                if counted := counting(start, stop, types[number].element):
                    found[number] = counted
            return found.get(number)

        for number, (kind, operands, _) in self._nodes.items():
            source = types[operands[0]] if operands else None
            if bounds := transfer(kind, tuple(map(of, operands)), source, types[number]):
                found[number] = bounds
        return found

    @functools.cached_property
    def _places(self) -> dict[tuple[type, str], list[int]]:
        """By kind and operation, the ops of which something is known, and which do not just fold."""
        constants, places = set[int](), dict[tuple[type, str], list[int]]()
        for number, (kind, operands, _) in self._nodes.items():
            if isinstance(kind, ops.Constant | ops.Dense) or (operands and constants.issuperset(operands)):
                constants.add(number)
            elif isinstance(kind, ops.Elementwise) and not self._bounds.keys().isdisjoint((number, *operands)):
                places.setdefault((type(kind), kind.operation), []).append(number)
        return places

    def _read_by(self, rewrite: Rewrite) -> Iterator[int]:
        """The values whose bounds the rewrite reads, wherever they let it fire."""
        read, admits = analysed_values(rewrite), _root_test(rewrite)
        for (kind, operation), numbers in self._places.items():
            for number in numbers if kind is rewrite.lhs.kind and admits(operation) else ():
                bound: dict[int, Any] = {}
                values: dict[int, int] = {}
                if self._match(rewrite.lhs, number, bound, values):
                    needed = [values[each.key] for each in read]
                    if all(each in self._bounds for each in needed) and _passes(rewrite, tuple(bound.items())):
                        yield from needed

    def _match(self, term: Value, number: int, bound: dict[int, Any], values: dict[int, int]) -> bool:
        if values.setdefault(term.key, number) != number:
            return False
        bound[term.key] = _Seen(self._numbering.types[number], self._bounds.get(number))
        if term.kind is None:
            return True
        node = self._nodes.get(number)
        if node is None or type(node.kind) is not term.kind:
            return False
        for column, cell in zip(term.arguments, (*node.operands, *node.kind.attributes.values()), strict=True):
            if isinstance(column, Value):
                if not self._match(column, cell, bound, values):  # type: ignore[arg-type]
                    return False
            elif column.role == "variable":
                bound[column.key] = cell
            elif column.role == "literal" and arithmetic.evaluate(column, {}, {}) != cell:
                return False
        return True


@functools.lru_cache(maxsize=4096)
def _root_test(rewrite: Rewrite) -> Callable[[str], bool]:
    name = rewrite.lhs.arguments[-2]
    if name.role == "literal":
        return name.head[1:-1].__eq__
    return operation_test(rewrite.lhs, rewrite) or (lambda _: True)


@functools.lru_cache(maxsize=2**13)
def _passes(rewrite: Rewrite, bound: tuple[tuple[int, Any], ...]) -> bool:
    variables, memo = dict(bound), dict[int, Any]()
    try:
        return all(arithmetic.evaluate(guard, variables, memo) for guard in rewrite.guards.values())
    except arithmetic.UNDEFINED:
        return False
