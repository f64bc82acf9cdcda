"""The parts of a rewrite, and the operations and element types with which it can match."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from eqsat.egraph import arithmetic
from eqsat.egraph.expressions import Expr, subexpressions
from eqsat.egraph.premises import Premise
from eqsat.egraph.primitives import Table
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.screening import conjuncts
from eqsat.egraph.values import Value
from eqsat.ir import ops
from eqsat.ir.operations import OPERATIONS, POISON_FLAGS, accepts

type Names = dict[int, str]  # by the key of a variable, or of a variable's element
type Test = Callable[[Names], Any]

_WITH_NUMBERS = ("clamp", "mul_shift")


def operands_of(term: Expr) -> list[Value]:
    return [each for each in term.arguments if isinstance(each, Value)]


def _values_in(roots: Iterable[Value]) -> dict[int, Value]:
    found: dict[int, Value] = {}
    for root in roots:
        found |= _values_in(operands_of(root)) | {root.key: root}
    return found


def is_elementwise(term: Value) -> bool:
    return term.kind is not None and issubclass(term.kind, ops.Elementwise)


def spellings(arity: int) -> list[str]:
    """The operations that have no numbers in them, with each of the flags that make poison."""
    return [
        f"{name} {flags}".strip()
        for name, each in OPERATIONS.items()
        if each.arity == arity and name not in _WITH_NUMBERS
        for flags in ("", *POISON_FLAGS.get(name, ()))
        + (("nnan", "ninf") if each.takes == "float" and each.gives in ("same", "i1") else ())
    ]


class Sides:
    """Terms come after their operands. A guard named `useful_…` is left out, as the rule is true without it."""

    def __init__(self, rewrite: Rewrite, is_mosaic: bool = False) -> None:
        self.is_mosaic = is_mosaic
        assert rewrite.rhs is not None
        self.rewrite, self.lhs, self.rhs = rewrite, rewrite.lhs, rewrite.rhs
        self.premise = Premise.of(rewrite.assumption) if rewrite.assumption and rewrite.one_way else None
        self.matched = _values_in([rewrite.lhs, *rewrite.given])
        self.run_before = _values_in([rewrite.lhs])
        self.made = {key: term for key, term in _values_in([rewrite.rhs]).items() if key not in self.matched}
        self.run_after = {key: term for key, term in _values_in([rewrite.rhs]).items() if key not in self.run_before}
        guards = (guard for name, guard in rewrite.guards.items() if not name.startswith("useful_"))
        self.guards = [part for guard in guards for part in conjuncts(guard)]
        self.terms = [term for term in (self.matched | self.made).values() if term.kind]

    def namings(self, elements: Sequence[str], fixed: Mapping[int, str]) -> Iterator[Names]:
        """Each way to name the operations and elements that the left side's types and the guards do not rule out."""
        operations: dict[int, Sequence[str]] = {}
        types: dict[int, Sequence[str]] = {}
        tests: list[Test] = []
        for term in self.matched.values():
            if term.kind is None:
                types[term.element.key] = elements
                continue
            columns = dict(zip(reversed(term.kind.__dataclass_fields__), reversed(term.arguments), strict=False))
            if is_elementwise(term):
                tests += _typing(term)
                columns = {"element": term.arguments[-1]}
                if term.arguments[-2].role == "variable":
                    operations[term.arguments[-2].key] = spellings(term.kind.arity)
            elif issubclass(term.kind, ops.Source):
                columns = {"element": term.arguments[1]}
            if "element" in columns and columns["element"].role == "variable":
                types[columns["element"].key] = elements
        facts = [each for each in subexpressions([*self.guards, self.rhs]) if isinstance(each.source, Table)]
        tests += map(_holding, self.guards)
        tests += map(_defined, facts)
        domains = {key: [fixed[key]] if key in fixed else options for key, options in (operations | types).items()}
        return _solutions({}, list(domains.items()), tests)


def _holding(guard: Expr) -> Test:
    return lambda names: arithmetic.evaluate(guard, names, {})


def _defined(expr: Expr) -> Test:
    return lambda names: arithmetic.evaluate(expr, names, {}) is not None


def _typing(term: Value) -> list[Test]:
    exprs = [*term.arguments[-2:], *(each.element for each in operands_of(term))]

    def is_accepted(names: Names) -> bool:
        operation, result, *operands = (arithmetic.evaluate(each, names, {}) for each in exprs)
        return accepts(operation, tuple(operands), result)

    last = operands_of(term)[-2:]
    return [is_accepted, _holding(last[0].element == last[-1].element)]


def _solutions(names: Names, domains: list[tuple[int, Sequence[str]]], tests: list[Test]) -> Iterator[Names]:
    waiting = []
    for test in tests:
        try:
            if not test(names):
                return
        except arithmetic.UNDEFINED:
            return
        except (arithmetic.Unbound, arithmetic.TooLong, KeyError):
            waiting.append(test)
    if not domains:
        yield names
        return
    (key, options), *rest = domains
    for option in options:
        yield from _solutions(names | {key: option}, rest, waiting)
