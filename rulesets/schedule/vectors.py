"""Limits on shuffles and on vectors that are built lane by lane."""

from eqsat.egraph.expressions import Condition
from eqsat.egraph.terms import Value
from eqsat.rulesets.schedule.turns import only

_SHORT = 32  # lanes of a mask


@only("interleaving_is_shuffle")
def mask_is_short(x: Value) -> Condition:
    return x.shape.product <= _SHORT
