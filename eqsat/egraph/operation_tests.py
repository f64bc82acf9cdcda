"""Which operations a pattern's node can have, as far as its rewrite says so without looking at anything else."""

import functools
from collections.abc import Callable, Iterator

from eqsat.egraph import arithmetic
from eqsat.egraph.expressions import Expr
from eqsat.egraph.primitives import Table
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.screening import conjuncts
from eqsat.egraph.values import Value
from eqsat.ir import ops

type Test = Callable[[str], bool]

_TESTS: dict[tuple[int, ...], Test] = {}  # equal ones are made once, and share their answers


def operation_test(term: Value, rewrite: Rewrite) -> Test | None:
    """None unless the term is elementwise, its operation is a variable, and the rewrite is particular about it."""
    if term.kind is None or not issubclass(term.kind, ops.Elementwise) or term.arguments[-2].role != "variable":
        return None
    name = term.arguments[-2]
    parts = [part for guard in rewrite.guards.values() for part in conjuncts(guard)]
    guards = [part for part in parts if _is_about(part, name)]
    facts = list(_facts_about(name, [*parts, *([] if rewrite.rhs is None else [rewrite.rhs])]))

    def passes(operation: str) -> bool:
        try:
            for each in facts:
                arithmetic.evaluate(each, {name.key: operation}, {})
            return all(arithmetic.evaluate(each, {name.key: operation}, {}) for each in guards)
        except arithmetic.UNDEFINED:
            return False

    key = (*[each.key for each in guards], -1, *[each.key for each in facts])
    return _TESTS.setdefault(key, functools.cache(passes)) if guards or facts else None


def _is_about(expr: Expr, name: Expr) -> bool:
    if expr.role == "variable" or isinstance(expr, Value):
        return expr.key == name.key
    return all(_is_about(each, name) for each in expr.arguments)


def _facts_about(name: Expr, waiting: list[Expr]) -> Iterator[Expr]:
    """A fact that is missing drops the match, wherever it stands."""
    seen: set[int] = set()
    while waiting:
        expr = waiting.pop()
        if expr.key not in seen:
            seen.add(expr.key)
            if isinstance(expr.source, Table) and [each.key for each in expr.arguments] == [name.key]:
                yield expr
            waiting += expr.arguments
