"""Recipes for arithmetic with a second result."""

from eqsat.checking.growing import Site, recipe
from eqsat.ir import ops


@recipe(ops.Extended)
def _extended(site: Site) -> None:
    site.attribute("operation", site.choices.pick(list(ops.LOW_HALVES)))
    element = site.choices.pick(("i8", "i32", "i1", "i64", "i4"))
    site.operand(1, site.operand(0, site.want._replace(element=element)))
