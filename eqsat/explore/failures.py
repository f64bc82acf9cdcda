"""A rule's expressions at one match, with their values. egglog says what failed; this only puts it in words."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from eqsat.egraph import arithmetic
from eqsat.egraph.expressions import Condition, Expr, subexpressions
from eqsat.egraph.values import Value
from eqsat.explore.view import clipped
from eqsat.ir import Type

_MAX_TEXT = 120
_UNKNOWN = (*arithmetic.FAILURES, arithmetic.Unbound, AttributeError, KeyError)  # also facts that only egglog has


class Class(NamedTuple):
    """What a term stands for."""

    name: str
    type: Type


def text_of(value: object) -> str:
    if isinstance(value, Class):
        return value.name
    return clipped(str(list(value) if isinstance(value, tuple) else value), _MAX_TEXT)


def said(expr: Expr, length: int = _MAX_TEXT) -> str:
    """With an index from the end as the rule's author wrote it."""
    return clipped(re.sub(r"\[\(len\([\w.]+\) \+ (-\d+)\)\]", r"[\1]", repr(expr)), length)


class Match:
    def __init__(self, bound: Mapping[int, object]) -> None:
        self._bound, self._memo = bound, dict[int, Any]()

    def value(self, expr: Expr) -> object:
        """None if it has none."""
        try:
            return arithmetic.evaluate(expr, self._bound, self._memo)
        except _UNKNOWN:
            return None

    def why_false(self, guard: Expr) -> str:
        """The values that decide it, as a clause, or else nothing."""
        if undefined := self.undefined([guard]):
            return undefined
        return self._values(self._deciding(guard))

    def undefined(self, roots: list[Expr]) -> str:
        """The innermost expression that fails, as a clause, or else nothing."""
        # A term's type fails with any of its attributes, so those come first.
        for expr in sorted(subexpressions(roots), key=lambda each: each.head in arithmetic.TYPE_FIELDS):
            if self._fails(expr) and not any(map(self._fails, expr.arguments)):
                values = self._values(iter(expr.arguments))
                return f"{said(expr)} has no value" + f", as {values}" * bool(values)
        return ""

    def _fails(self, expr: Expr) -> bool:
        try:
            arithmetic.evaluate(expr, self._bound, self._memo)
        except _UNKNOWN as error:
            return isinstance(error, arithmetic.UNDEFINED)
        return False

    def _deciding(self, expr: Expr) -> Iterator[Expr]:
        """Of `a and b` only the false sides, and of a comparison its operands."""
        if expr.head == "both" and not self.value(expr):
            for side in expr.arguments:
                yield from () if self.value(side) else self._deciding(side)
        elif isinstance(expr, Condition) or "…" in repr(expr):  # a lambda cannot be printed, but what it takes can
            for argument in expr.arguments:
                yield from self._deciding(argument)
        else:
            yield expr

    def _values(self, exprs: Iterator[Expr]) -> str:
        values = {said(each): self.value(each) for each in exprs if each.role != "literal"}
        return ", ".join(
            f"{name} is {text_of(value)}"
            for name, value in values.items()
            if value is not None and name != text_of(value)
        )


def stated_types(term: Value) -> list[Expr]:
    """The arithmetic by which the new terms of a right side get their shapes."""
    return [each.shape for each in subexpressions([term]) if isinstance(each, Value) and each.type_of]
