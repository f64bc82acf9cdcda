"""Contracts about a view on the other side of an op."""

import itertools
from types import SimpleNamespace
from typing import Any

from eqsat.proving.logic import Term, all_of, any_of, either, implies, is_known, negated, same
from eqsat.proving.views.calls import Call, Index, Map
from eqsat.proving.views.contracts.phrases import fits, given_axes, located, map_of_rank, put, stretched, taken
from eqsat.proving.views.contracts.registry import RULES, VIEWS, contract_of


@contract_of(f"{VIEWS}.crossings.of_operand")
def of_operand(c: Call, view: Map, result: Index, operand: Index) -> Map:
    """An axis is left to be stretched only if it moves, and along no axis that the operand has."""
    c.given(fits(c, view, result), len(result) == len(operand))
    c.given(*(any_of([same(own, 1), same(own, full)]) for own, full in zip(operand, result, strict=True)))
    part, origin = map_of_rank(c, len(view.shape)), (0,) * len(view.shape)

    def own(i: Index) -> Index:
        return stretched(located(c, view, result, i), operand)

    c.holds(fits(c, part, operand))
    for axis, (new, old) in enumerate(zip(part.shape, view.shape, strict=True)):
        if (is_kept := same(new, old)) is not True:
            step = put(origin, (axis,), (1,))
            moves = negated(same(located(c, view, result, step), located(c, view, result, origin)))
            c.holds(any_of([is_kept, all_of([same(new, 1), moves, same(own(step), own(origin))])]))
    c.each(view, lambda i: same(own(i), located(c, part, operand, stretched(i, part.shape))))
    return part


@contract_of(f"{VIEWS}.crossings.places_of")
def places_of(c: Call, view: Map, source: Index, axes: Index) -> Index:
    """But for their extents they are only guesses, which `resized` holds to account."""
    given_axes(c, axes, len(source))
    places = c.pick(list(itertools.permutations(range(len(view.shape)), len(axes))))
    c.holds(same(taken(view.shape, places), taken(source, axes)))
    return places


@contract_of(f"{VIEWS}.crossings.origins_of")
def origins_of(c: Call, view: Map, source: Index, places: Index) -> Index:
    given_axes(c, places, len(view.shape))
    axes = c.pick(list(itertools.permutations(range(len(source)), len(places))))
    c.holds(same(taken(view.shape, places), taken(source, axes)))
    return axes


@contract_of(f"{VIEWS}.crossings.resized")
def resized(c: Call, view: Map, source: Index, axes: Index, places: Index, other: Index) -> Map:
    """In both maps, these axes follow those places and nothing else. The other axes are alike in both."""
    c.given(fits(c, view, source), len(other) == len(source), *(extent >= 0 for extent in other))
    given_axes(c, axes, len(source))
    given_axes(c, places, len(view.shape))
    c.given(len(axes) == len(places), same(taken(view.shape, places), taken(source, axes)))
    c.given(same(other, put(source, axes, taken(other, axes))))
    new = c.map(put(view.shape, places, taken(other, axes)))
    c.holds(fits(c, new, other))

    def expected(i: Index) -> Index:
        return put(located(c, view, source, put(i, places, (0,) * len(places))), axes, taken(i, places))

    c.each(view, lambda i: same(located(c, view, source, i), expected(i)))
    c.each(new, lambda i: same(located(c, new, other, i), expected(i)))
    return new


@contract_of(f"{RULES}.lanewise.keeps_channels")
def keeps_channels(c: Call, kept: Term, view: Map, source: Index) -> Term:
    c.given(fits(c, view, source))
    answer = c.truth()
    minds = all_of([answer, negated(same(kept, 0))])
    c.holds(implies(minds, bool(source) and same(view.shape[-1:], source[-1:])))
    c.each(view, lambda i: implies(minds, same(located(c, view, source, i)[-1:], i[-1:])))
    return answer


@contract_of(f"{VIEWS}.crossings.of_blocks", 6, "of_blocks is checked on blocks of 2 and 3")
def of_blocks(c: Call, view: Map, block: int) -> Map:
    c.holds(bool(view.shape))
    blocks = map_of_rank(c, len(view.shape))
    c.holds(same(view.shape, (*blocks.shape[:-1], blocks.shape[-1] * block)))

    def over(number: Term) -> Term:
        return number // block if is_known(number) else number / block

    def of_source(source: Index) -> None:
        if not source:
            return
        counts = (*source[:-1], over(source[-1]))
        is_blocks = all_of([same(source[-1] % block, 0), fits(c, view, source)])

        def fact(i: Index) -> Term:
            *rows, count = located(c, blocks, counts, (*i[:-1], over(i[-1])))
            return implies(is_blocks, same(located(c, view, source, i), (*rows, count * block + i[-1] % block)))

        if is_blocks is not False:
            c.holds(implies(is_blocks, fits(c, blocks, counts)))
            c.each(view, fact)

    c.each_source(view, of_source)
    return blocks


@contract_of(f"{VIEWS}.crossings.joined")
def joined(c: Call, first: Map, second: Map, axis: int) -> Map:
    given_axes(c, (axis,), len(first.shape))
    c.given(same(put(first.shape, (axis,), (0,)), put(second.shape, (axis,), (0,))))
    seam = first.shape[axis]
    both = c.map(put(first.shape, (axis,), (seam + second.shape[axis],)))
    c.holds(any_of([both.reach <= first.reach, both.reach <= second.reach]))

    def fact(i: Index) -> Term:
        parts = (first, i, i[axis] < seam), (second, put(i, (axis,), (i[axis] - seam,)), i[axis] >= seam)
        return all_of(implies(is_here, same(both.at(i), x.at(at))) for x, at, is_here in parts if is_here is not False)

    c.each(both, fact)
    return both


@contract_of(f"{VIEWS}.crossings.of_part")
def of_part(c: Call, view: Map, source: Index, axis: int, start: Term, count: Term) -> Map:
    given_axes(c, (axis,), len(source))
    c.given(fits(c, view, source), start >= 0, count >= 0, start + count <= source[axis])
    new, part = c.map(view.shape), put(source, (axis,), (count,))
    c.holds(fits(c, new, part))

    def fact(i: Index) -> Term:
        within = located(c, new, part, i)
        return same(located(c, view, source, i), put(within, (axis,), (within[axis] + start,)))

    c.each(view, fact)
    return new


@contract_of(f"{VIEWS}.crossings.cut_at_seam")
def cut_at_seam(c: Call, view: Map, source: Index, axis: int, seam: Term) -> Any:
    given_axes(c, (axis,), len(source))
    c.given(fits(c, view, source), seam >= 0, seam <= source[axis])
    ranks = sorted({1, 2, len(view.shape), len(view.shape) + 1})
    first = map_of_rank(c, c.pick(ranks, lambda cut: len(cut.first.shape)), lambda cut: cut.first)
    along, is_backward = c.pick(range(len(first.shape)), lambda cut: cut.axis), c.truth(lambda cut: cut.is_backward)
    more = c.numbers(1, lambda cut: (cut.second.shape[along],))
    second = c.map(put(first.shape, (along,), more), lambda cut: cut.second)
    both = put(first.shape, (along,), (first.shape[along] + more[0],))
    low, high = (put(source, (axis,), (extent,)) for extent in (seam, source[axis] - seam))
    c.holds(fits(c, first, low), fits(c, second, high), same(c.size(both), c.size(view.shape)))

    def fact(i: Index) -> Term:
        place, wanted = c.position(c.offset(i, view.shape), both), located(c, view, source, i)
        parts = (
            (first, low, 0, either(is_backward, more[0], 0)),
            (second, high, seam, either(is_backward, 0, first.shape[along])),
        )
        found = []
        for part, own, start, before in parts:
            at = place[along] - before
            if (is_here := all_of([at >= 0, at < part.shape[along]])) is not False:
                within = located(c, part, own, put(place, (along,), (at,)))
                found.append(implies(is_here, same(wanted, put(within, (axis,), (within[axis] + start,)))))
        return all_of(found)

    c.each(view, fact)
    return SimpleNamespace(first=first, second=second, axis=along, is_backward=is_backward)


@contract_of(f"{VIEWS}.crossings.position_in")
def position_in(c: Call, view: Map, source: Index, position: Index) -> Index:
    c.given(fits(c, view, source), *(at < extent for at, extent in zip(position, view.shape, strict=False)))
    c.holds(len(position) == len(view.shape), *(at >= 0 for at in position))
    found = c.numbers(len(source))
    c.holds(same(found, located(c, view, source, position)))
    return found


@contract_of(f"{RULES}.iotas._counting_axis")
def counting_axis(c: Call, view: Map, source: Index, axis: int) -> int:
    given_axes(c, (axis,), len(source))
    c.given(fits(c, view, source))
    place = c.pick(range(len(view.shape)))
    c.each(view, lambda i: same(located(c, view, source, i)[axis], i[place]))
    return place
