"""Limits on regrouping and rewriting arithmetic."""

from eqsat.egraph.expressions import Condition
from eqsat.egraph.terms import stretched
from eqsat.egraph.values import Value
from eqsat.rulesets.schedule.turns import only

_GATHERING = ("constants_gather", "constants_gather_across_subtraction", "overflow_flags_drop")


@only(*_GATHERING)
def c_is_constant(c: Value) -> Condition:
    """Regrouping any three operands would make every order of a long sum."""
    return c.is_constant


@only(*_GATHERING)
def d_is_constant(d: Value) -> Condition:
    return d.is_constant


@only("small_factors_first")
def both_stretched(x: Value, a: Value, b: Value) -> Condition:
    return stretched(a.shape, b.shape).product < x.shape.product


@only("factor_into_products")
def scales_by_a_constant(factor: Value) -> Condition:
    return factor.is_constant
