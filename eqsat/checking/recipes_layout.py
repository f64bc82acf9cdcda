"""Recipes for padding, rank-reducing slices, and vectors listed by their elements."""

import math

from eqsat.checking.growing import Site, Want, recipe
from eqsat.ir import ops


@recipe(ops.Pad)
def _pad(site: Site) -> None:
    choices, result = site.choices, site.result(("tensor",), least_rank=1)
    inner = tuple([n if n < 2 or choices.chance(0.5) else choices.between(1, n) for n in result.shape])
    source = site.operand(0, Want("tensor", site.want.element, inner))
    site.operand(1, source.with_shape((1,)))
    spare = [n - m if source.shape == inner else 0 for n, m in zip(result.shape, source.shape, strict=False)]
    before = site.attribute("before", tuple([choices.between(0, room) for room in spare]))
    site.attribute("after", tuple([max(room - count, 0) for room, count in zip(spare, before, strict=True)]))


@recipe(ops.SliceAway)
def _slice_away(site: Site) -> None:
    choices, result = site.choices, site.result(("tensor",))
    axis = choices.between(0, result.rank)
    sizes = site.attribute("sizes", (*result.shape[:axis], 1, *result.shape[axis:]))
    starts = site.attribute("starts", tuple([choices.between(0, 2) for _ in sizes]))
    whole = tuple([start + size + choices.between(0, 1) for start, size in zip(starts, sizes, strict=True)])
    site.operand(0, Want("tensor", site.want.element, whole))
    site.attribute("shape", result.shape)


@recipe(ops.FromElements)
def _from_elements(site: Site) -> None:
    result = site.result(("vector",))
    wanted = site.fixed("shape") or result.shape
    scalars = site.rest(lambda _: Want("scalar", result.element, ()), min(math.prod(wanted), 32))
    site.attribute("shape", wanted if math.prod(wanted) == len(scalars) else (len(scalars),))
