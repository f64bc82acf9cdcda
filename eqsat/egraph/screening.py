"""Tries a rule's guards on single nodes, so that a long rule is not declared for nodes that it would all turn down."""

import functools
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from egglog import bindings

from eqsat.egraph import arithmetic, schema
from eqsat.egraph.codec import Codec
from eqsat.egraph.expressions import Expr
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.values import Value
from eqsat.ir import ops

_MAX_ROWS = 200  # of a table; screening more takes longer than declaring the rule
_RELATIONS = ("known", "contiguous", "roles", "same_value", "memory-of")
_PLENTIFUL = (ops.Elementwise, ops.Constant)  # their rules are short, and their tables change in each iteration


class _Typed(NamedTuple):
    """All that a screen sees of a value."""

    type: tuple[Any, ...]


class Screen:
    """What a rewrite asks of one term on its left side alone: of its attributes, its type and its operands' types."""

    def __init__(self, term: Value, rewrite: Rewrite) -> None:
        assert term.kind
        self.table = schema.table(term.kind)
        self._columns = (*term.arguments, term)
        self._variables = {each.key for each in self._columns if each.role == "variable" or isinstance(each, Value)}
        self.guards = [part for guard in rewrite.guards.values() for part in conjuncts(guard) if self._can_see(part)]

    def _can_see(self, expr: Expr) -> bool:
        if expr.role == "variable" or isinstance(expr, Value):
            return expr.key in self._variables
        return expr.head not in _RELATIONS and all(map(self._can_see, expr.arguments))

    def passes(self, row: tuple[Any, ...]) -> bool:
        bound = {each.key: cell for each, cell in zip(self._columns, row, strict=True) if each.key in self._variables}
        memo: dict[int, Any] = {}
        try:
            return all(arithmetic.evaluate(guard, bound, memo) for guard in self.guards)
        except arithmetic.UNDEFINED:
            return False
        except arithmetic.TooLong:
            return True


_passes = functools.lru_cache(maxsize=2**13)(Screen.passes)


@functools.lru_cache(maxsize=4096)
def screens(rewrite: Rewrite) -> list[Screen]:
    terms = [rewrite.lhs, *rewrite.given]
    for term in terms:
        terms += [each for each in term.arguments if isinstance(each, Value) and each.kind]
    candidates = (Screen(term, rewrite) for term in terms if term.kind and not issubclass(term.kind, _PLENTIFUL))
    return [screen for screen in candidates if screen.guards]


def conjuncts(guard: Expr) -> Iterator[Expr]:
    if guard.head == "both":
        for each in guard.arguments:
            yield from conjuncts(each)
    else:
        yield guard


class Screening:
    """Remembers what each screen has turned down, so that it sees only the nodes that have come since."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._seen: set[tuple[object, ...]] = set()
        self._rows: dict[str, dict[tuple[Any, ...], None]] = {}  # by table, with types in place of values
        self._turned_down: dict[Screen, int] = {}
        self._types: dict[bindings.Value, list[bindings.Value]] = {}
        self._typed: bindings.FrozenFunction | None = None  # the reading that they are from

    def admits(self, screen: Screen) -> bool:
        rows = self._rows[screen.table]
        start, self._turned_down[screen] = self._turned_down.get(screen, 0), len(rows)
        return start < len(rows) and any(_passes(screen, row) for row in islice(rows, start, None))

    def catch_up(self, table: str) -> bool:
        """Reads the table's new rows. False if there are too many."""
        if self._codec.sizes[table] > _MAX_ROWS:
            return False
        frozen, rows = self._codec.tables[table], self._rows.setdefault(table, {})
        kind = schema.kind_of(table)
        sorts = [*["Value"] * schema.value_columns(kind), *schema.attribute_sorts(kind).values(), "Value"]
        for cells in ((*row.inputs, row.output) for row in frozen.rows):
            if (table, cells) not in self._seen:
                self._seen.add((table, cells))
                rows[tuple(map(self._decode, sorts, cells))] = None
        return True

    def _decode(self, sort: str, cell: bindings.Value) -> Any:
        if sort != "Value":
            return self._codec.decode(sort, cell)
        typed = self._codec.tables["typed"]
        if cell not in self._types and typed is not self._typed:
            self._typed = typed
            self._types = {columns[0]: columns for columns in [row.inputs for row in typed.rows]}
        columns = self._types.get(cell, [])[1:]  # a list has no type, nor has a state that a rule made
        return _Typed(tuple(map(self._codec.decode, ("String", "String", "Ints"), columns)))
