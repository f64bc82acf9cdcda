"""Slips in how a rule names an operation, which would otherwise only keep it from ever firing."""

import difflib

from eqsat.egraph.expressions import subexpressions
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.terms import Value
from eqsat.ir import ops
from eqsat.ir.operations import OPERATIONS, name_of


def slip_in(rewrite: Rewrite) -> str:
    """The first, in words, or nothing."""
    sides = [rewrite.lhs, *rewrite.given, *([] if rewrite.rhs is None else [rewrite.rhs])]
    terms = (each for each in subexpressions(sides) if isinstance(each, Value))
    return next(
        filter(None, (_slip(each) for each in terms if each.kind and issubclass(each.kind, ops.Elementwise))), ""
    )


def _slip(term: Value) -> str:
    *operands, operation, element = term.arguments
    if operation.role != "literal":
        return ""
    name = name_of(operation.head[1:-1])
    if name not in OPERATIONS:
        close = difflib.get_close_matches(name.rpartition(".")[2], OPERATIONS)
        return f"there is no operation {name!r}" + (f"; the nearest are {', '.join(close)}" if close else "")
    known = OPERATIONS[name]
    if known.arity != len(operands):
        return f"{name} takes {known.arity} operand{'s' * (known.arity > 1)}, not {len(operands)}"
    cannot_keep = known.resizes in ("wider", "narrower") or (
        known.takes == "float" and known.gives in ("i1", "integer")
    )
    if cannot_keep and isinstance(operands[-1], Value) and element.key == operands[-1].element.key:
        return f"{name} changes the element type, so give `apply` the result's as `element=`"
    return ""
