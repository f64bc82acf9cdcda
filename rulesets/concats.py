"""Concatenations. Rules work on two parts; one of many parts is peeled into those, and gathered up again."""

from collections.abc import Iterator
from itertools import product

from eqsat.egraph.computed import Interned, computed
from eqsat.egraph.expressions import Condition, Int
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import concat, concat_all, link
from eqsat.egraph.values import Value, Values
from eqsat.egraph.view_terms import View, field, view
from eqsat.ir.views import crossings
from eqsat.rulesets.axes import origins_of, resized
from eqsat.rulesets.shapes import either_order

concats = RuleSet("concats")
# Elsewhere no op joins many parts.
flattening = RuleSet("concats", dialects=["tosa", "tensor", "tpu"])

_joined, _of_part = computed(View)(crossings.joined), computed(View)(crossings.of_part)
_cut_at_seam = computed(Interned)(crossings.cut_at_seam)


@concats.rule
def concat_of_one_or_two(x: Value, y: Value, axis: Int) -> Iterator[Rewrite]:
    """Where a list of parts ends."""
    yield rewrite(concat_all(link(x), axis), to=x)
    yield rewrite(concat_all(link(x, y), axis), to=concat(x, y, axis))


@concats.rule
def concat_peels_first_part(x: Value, y: Value, z: Value, rest: Values, axis: Int) -> Rewrite:
    """Many parts are the first, then the others."""
    lhs = concat_all(link(x, y, z, rest=rest), axis)
    others = concat_all(link(y, z, rest=rest), axis, x, lhs.shape.replace(axis, lhs.shape[axis] - x.shape[axis]))
    return rewrite(lhs, to=concat(x, others, axis)).even_if_dynamic()


@flattening.rule
def concats_flatten(x: Value, y: Value, z: Value, rest: Values, axis: Int) -> Iterator[Rewrite]:
    """Nested concatenations along one axis are one."""
    for nested in (concat(x, concat(y, z, axis), axis), concat(concat(x, y, axis), z, axis)):
        yield rewrite(nested, to=concat_all(link(x, y, z), axis))
    yield rewrite(concat(concat(x, y, axis), z, axis), to=concat(x, concat(y, z, axis), axis)).even_if_dynamic()
    yield rewrite(concat(x, concat_all(rest, axis), axis), to=concat_all(link(x, rest=rest), axis))


def _neighbours(x: Value, first: View, second: View, axis: Int) -> Iterator[tuple[Value, Value, Value]]:
    """Two parts, each `x` or a view of it, and the one view that they make together."""
    whole = (x, View.whole(x.shape))
    for (one, one_map), (other, other_map) in product(
        ((view(x, first), first), whole), ((view(x, second), second), whole)
    ):
        yield one, other, view(x, _joined(one_map, other_map, axis))


@concats.rule
def neighbouring_views_join(x: Value, first: View, second: View, axis: Int) -> Iterator[Rewrite]:
    """Two views of one source are one, if the second goes on where the first stops."""
    for one, other, both in _neighbours(x, first, second, axis):
        yield rewrite(concat(one, other, axis), to=both).even_if_dynamic()


@concats.rule
def leading_views_join(x: Value, first: View, second: View, rest: Values, axis: Int) -> Iterator[Rewrite]:
    """So are the first two of many parts."""
    for one, other, both in _neighbours(x, first, second, axis):
        lhs = concat_all(link(one, other, rest=rest), axis)
        yield rewrite(lhs, to=concat_all(link(both, rest=rest), axis)).even_if_dynamic()


@concats.rule
def view_into_concat(x: Value, y: Value, axis: Int, v: View) -> Iterator[Rewrite]:
    """A view sees one part alone, or is a view of each, joined along the digit that crosses the seam."""
    whole, seam = concat(x, y, axis), x.shape[axis]
    for part, start in ((x, 0), (y, seam)):
        rhs = view(part, _of_part(v, whole.shape, axis, start, part.shape[axis]))
        yield rewrite(view(whole, v), to=rhs).even_if_dynamic()
    cut = _cut_at_seam(v, whole.shape, axis, seam)
    is_backward = field(Condition, cut, "is_backward")
    parts = either_order(view(x, field(View, cut, "first")), view(y, field(View, cut, "second")))
    for (one, other), in_this_order in zip(parts, (~is_backward, is_backward), strict=True):
        rhs = view(concat(one, other, field(Int, cut, "axis")), View.whole(v.shape))
        yield rewrite(view(whole, v), to=rhs).when(in_this_order=in_this_order).even_if_dynamic()


@concats.rule
def view_out_of_concat(x: Value, y: Value, axis: Int, v: View) -> Iterator[Rewrite]:
    """Joins in one part's own layout, bringing the other to it."""
    own = origins_of(v, x.shape, [axis])
    other = view(y, resized(v.inverse(x.shape), v.shape, [axis], own, y.shape))
    for before, after in zip(either_order(view(x, v), y), either_order(x, other), strict=True):
        joined = concat(*after, own[0])
        rhs = view(joined, resized(v, x.shape, own, [axis], joined.shape))
        yield rewrite(concat(*before, axis), to=rhs).even_if_dynamic()
