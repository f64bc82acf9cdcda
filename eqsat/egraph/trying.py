"""Tries a pattern of plain arithmetic on the e-graph's rows. Such rules are many, and any program has their parts."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

from egglog import bindings

from eqsat.egraph import arithmetic
from eqsat.egraph.codec import Codec
from eqsat.egraph.expressions import Expr
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.screening import conjuncts
from eqsat.egraph.values import Value
from eqsat.ir import ops

type Row = list[bindings.Value]
type Bound = dict[int, bindings.Value]

_PLAIN = (ops.Elementwise, ops.Constant, ops.Poison, ops.Choose)


class Attempt:
    """A left side's terms, each after its user, and the guards that need nothing but its attributes."""

    def __init__(self, rewrite: Rewrite, terms: list[Value]) -> None:
        self.rewrite, self.terms = rewrite, terms
        parts = [part for guard in rewrite.guards.values() for part in conjuncts(guard)]
        self.constants = {part.arguments[0].key for part in parts if part.head == "known"}
        columns = (each for term in terms for each in term.arguments)
        self.attributes = {each.key: each for each in columns if each.role == "variable" and each.sort != "Value"}
        self.guards = [part for part in parts if self._can_see(part)]
        read = {each.key for guard in self.guards for each in _variables(guard)}
        self.read = [each for key, each in self.attributes.items() if key in read]
        self.columns = [
            [
                (at, each.key)
                for at, each in enumerate(term.arguments)
                if each.role == "variable" or each.sort == "Value"
            ]
            for term in terms
        ]
        self.passes = functools.lru_cache(maxsize=256)(self._passes)

    def _can_see(self, expr: Expr) -> bool:
        if expr.role == "variable" or isinstance(expr, Value):
            return expr.key in self.attributes
        return all(map(self._can_see, expr.arguments))

    def _passes(self, *cells: Any) -> bool:
        bound = {each.key: cell for each, cell in zip(self.read, cells, strict=True)}
        try:
            return all(arithmetic.evaluate(guard, bound, {}) for guard in self.guards)
        except arithmetic.UNDEFINED:
            return False
        except arithmetic.TooLong:
            return True

    def finds_a_match(
        self,
        roots: list[Row],
        by_class: list[dict[bindings.Value, list[Row]]],
        known: Callable[[], set[bindings.Value]],
        codec: Codec,
    ) -> bool:
        """`by_class` has the rows that each term but the first can be."""

        def extend(place: int, bound: Bound) -> bool:
            if place == len(self.terms):
                return self.passes(*[codec.decode(each.sort, bound[each.key]) for each in self.read])
            for row in by_class[place - 1].get(bound[self.terms[place].key], ()) if place else roots:
                more = dict(bound)
                for at, key in self.columns[place]:
                    if more.setdefault(key, row[at]) != row[at] or (key in self.constants and row[at] not in known()):
                        break
                else:
                    if extend(place + 1, more):
                        return True
            return False

        return extend(0, {})


def _variables(expr: Expr) -> Iterator[Expr]:
    if expr.role == "variable":
        yield expr
    for each in expr.arguments:
        yield from _variables(each)


@functools.lru_cache(maxsize=4096)
def attempts(rewrite: Rewrite) -> list[Attempt]:
    """One, if the left side is plain arithmetic."""
    terms = [rewrite.lhs]
    for term in terms:
        terms += [each for each in term.arguments if isinstance(each, Value) and each.kind]
    return [Attempt(rewrite, terms)] if all(term.kind and issubclass(term.kind, _PLAIN) for term in terms) else []
