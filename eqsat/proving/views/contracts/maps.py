"""Contracts about maps by themselves."""

import itertools

from eqsat.proving.logic import Term, any_of, implies, same
from eqsat.proving.views.calls import Call, Index, Map
from eqsat.proving.views.contracts.phrases import fits, located, map_of_any_rank, map_of_rank, stretched
from eqsat.proving.views.contracts.registry import VIEWS, contract_of


@contract_of("eqsat.egraph.view_terms._whole", 12)
def whole(c: Call, shape: Index) -> Map:
    result = c.map(shape)
    c.holds(same(result.reach, c.size(shape)))
    c.each(result, lambda i: same(result.at(i), c.offset(i, shape)))
    return result


@contract_of(f"{VIEWS}.maps.IndexMap.after")
def after(c: Call, outer: Map, inner: Map) -> Map:
    c.given(fits(c, outer, inner.shape))
    both = c.map(outer.shape)
    c.holds(both.reach <= inner.reach)
    c.each(both, lambda i: same(both.at(i), inner.at(located(c, outer, inner.shape, i))))
    return both


@contract_of(f"{VIEWS}.maps.IndexMap.inverse", 6)
def inverse(c: Call, view: Map, source: Index) -> Map:
    c.given(fits(c, view, source))
    back = c.map(source)
    c.holds(fits(c, back, view.shape))
    c.each(back, lambda i: same(located(c, view, source, located(c, back, view.shape, i)), i))
    c.each(view, lambda i: same(located(c, back, view.shape, located(c, view, source, i)), i))
    return back


@contract_of(f"{VIEWS}.maps.IndexMap.is_identity", 6)
def is_identity(c: Call, view: Map, source: Index) -> Term:
    c.given(fits(c, view, source))
    answer = c.truth()
    c.holds(implies(answer, same(view.shape, source)))
    c.each(view, lambda i: implies(answer, same(view.at(i), c.offset(i, view.shape))))
    return answer


@contract_of(f"{VIEWS}.maps.IndexMap.selects", 6)
def selects(c: Call, view: Map, source: Index) -> Term:
    """If not, each element of the source is somewhere in the view."""
    c.given(fits(c, view, source))

    def somewhere(_: bool) -> Map:
        places = {view.at(i): at for at, i in enumerate(itertools.product(*map(range, view.shape)))}
        return Map(source, lambda i: places.get(c.offset(i, source), 0), c.size(view.shape))

    answer, back = c.truth(), c.map(source, somewhere)
    c.holds(fits(c, back, view.shape))
    c.each(back, lambda i: any_of([answer, same(located(c, view, source, located(c, back, view.shape, i)), i)]))
    return answer


@contract_of(f"{VIEWS}.crossings.narrowed", 6)
def narrowed(c: Call, view: Map) -> Map:
    small = map_of_rank(c, len(view.shape))
    c.holds(small.reach <= view.reach)
    c.holds(*(any_of([same(new, 1), same(new, old)]) for new, old in zip(small.shape, view.shape, strict=True)))
    c.each(view, lambda i: same(view.at(i), small.at(stretched(i, small.shape))))
    return small


@contract_of(f"{VIEWS}.crossings.spread", 6)
def spread(c: Call, view: Map) -> Map:
    wide = map_of_any_rank(c)
    c.holds(wide.reach <= view.reach, same(c.size(wide.shape), c.size(view.shape)))
    c.each(view, lambda i: same(view.at(i), wide.at((c.offset(i, view.shape),))))
    return wide
