"""Limits on making iotas anew."""

from eqsat.egraph.expressions import Condition, Int, Ints
from eqsat.egraph.roles import is_used
from eqsat.egraph.terms import Value
from eqsat.rulesets.schedule.turns import only


@only("view_of_iota")
def turns_the_iota(shape: Ints, axis: Int, lhs: Value, rhs: Value) -> Condition:
    """One that is only stretched or cut costs nothing as it is."""
    new_axis = rhs.arguments[-1]
    assert isinstance(new_axis, Int)
    return (new_axis - rhs.rank != axis - shape.length) & is_used(lhs)
