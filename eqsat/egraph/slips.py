"""Slips in how a rule names an operation, which would otherwise only keep it from ever firing."""

import difflib
import warnings
from collections.abc import Iterable, Iterator

from eqsat.egraph.expressions import Expr, subexpressions
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.values import Value
from eqsat.ir import EqsatError, ops
from eqsat.ir.operations import OPERATIONS, REDUCTIONS, name_of

_HOW_TO_NAME = (
    "Operations are named as in arith and math, without the dialect; layout ops and products have terms of their own;"
    " and any other op has to be declared, with eqsat.dsl.declare"
)


def check_names(rules: Iterable[Rule], warns: bool = True) -> None:
    """Raises for a user's rule that names an op that we do not model, and warns of any other slip."""
    for rule in rules:
        for rewrite in () if rule.is_built_in else rule.rewrites:
            code = rule.function.__code__
            if unknown := next(_unknown_names(rewrite), ""):
                raise EqsatError(f"{code.co_filename}:{code.co_firstlineno}: rule {rule.name}: {unknown}")
            if warns and (slip := slip_in(rewrite)):
                message = f"eqsat: rule {rule.name} can never fire: {slip}"
                warnings.warn_explicit(message, UserWarning, code.co_filename, code.co_firstlineno)


def slip_in(rewrite: Rewrite) -> str:
    """The first, in words, or nothing."""
    misuses = (_misuse(each) for each in _terms(rewrite) if each.kind and issubclass(each.kind, ops.Elementwise))
    return next(_unknown_names(rewrite), "") or next(filter(None, misuses), "")


def _terms(rewrite: Rewrite) -> list[Value]:
    sides = [rewrite.lhs, *rewrite.given, *([] if rewrite.rhs is None else [rewrite.rhs])]
    return [each for each in subexpressions(sides) if isinstance(each, Value)]


def _unknown_names(rewrite: Rewrite) -> Iterator[str]:
    for term in _terms(rewrite):
        kind = term.kind or ops.Opaque
        if issubclass(kind, ops.Declared) and ops.DECLARED[kind.op_name] is not kind:
            yield f"{kind.op_name} has since been declared with other parameters, so define the rule again"
        elif issubclass(kind, ops.Elementwise):
            yield from (_unknown(name) for name in _names(term.arguments[-2], rewrite) if name not in OPERATIONS)
        elif issubclass(kind, ops.Reduction):
            for name in _names(term.arguments[kind.arity], rewrite):
                if name not in OPERATIONS:
                    yield f"there is no reduction {name!r}; choose from {', '.join(REDUCTIONS)}"


def _names(operation: Expr, rewrite: Rewrite) -> Iterator[str]:
    """The operation's own name, or those that guards compare it with."""
    if operation.role == "literal":
        yield name_of(operation.head[1:-1])
        return
    for test in subexpressions(rewrite.guards.values()):
        if test.head in ("same_text", "one_of") and any(each.key == operation.key for each in test.arguments):
            literals = (each.head[1:-1] for each in test.arguments if each.role == "literal")
            yield from (name_of(name) for each in literals for name in each.split("|") if name)


def _unknown(name: str) -> str:
    if name in ops.DECLARED:
        return f"{name} is a declared op, so its term is the function that `declare` gave, and not `apply`"
    last = name.rpartition(".")[2]
    close = [last] if last in OPERATIONS else difflib.get_close_matches(last, OPERATIONS, cutoff=0.7)
    nearest = f"; the nearest are {', '.join(close)}" * bool(close)
    return f"there is no operation {name!r}{nearest}" + f". {_HOW_TO_NAME}" * ("." in name or not close)


def _misuse(term: Value) -> str:
    *operands, operation, element = term.arguments
    if operation.role != "literal":
        return ""
    name = name_of(operation.head[1:-1])
    known = OPERATIONS[name]
    if known.arity != len(operands):
        return f"{name} takes {known.arity} operand{'s' * (known.arity > 1)}, not {len(operands)}"
    cannot_keep = known.resizes in ("wider", "narrower") or (
        known.takes == "float" and known.gives in ("i1", "integer")
    )
    if cannot_keep and isinstance(operands[-1], Value) and element.key == operands[-1].element.key:
        return f"{name} changes the element type, so give `apply` the result's as `element=`"
    return ""
