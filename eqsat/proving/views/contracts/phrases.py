"""What contracts of every kind say about maps and indices."""

from eqsat.proving.logic import Term, Unsupported, all_of, either, is_known, same
from eqsat.proving.views.calls import Call, Index, Map, Real, itself


def fits(c: Call, map: Map, source: Index) -> Term:
    return all_of([map.reach <= c.size(source), *(extent > 0 for extent in source)])


def located(c: Call, map: Map, source: Index, index: Index) -> Index:
    return c.position(map.at(index), source)


def put(index: Index, axes: Index, values: Index) -> Index:
    new = dict(zip(axes, values, strict=True))
    return tuple(new.get(axis, old) for axis, old in enumerate(index))


def taken(index: Index, axes: Index) -> Index:
    return tuple(index[axis] for axis in axes)


def stretched(index: Index, shape: Index) -> Index:
    return tuple(either(same(extent, 1), 0, at) for at, extent in zip(index, shape, strict=True))


def given_axes(c: Call, axes: Index, rank: int) -> None:
    if not all(map(is_known, axes)):
        raise Unsupported("it computes which axes a view keeps whole")
    c.given(len(set(axes)) == len(axes), *(0 <= axis < rank for axis in axes))


def map_of_rank(c: Call, rank: int, real: Real = itself) -> Map:
    return c.map(c.numbers(rank, lambda result: real(result).shape), real)


def map_of_any_rank(c: Call, real: Real = itself) -> Map:
    return c.map(c.unranked(lambda result: real(result).shape), real)


def is_same_map(c: Call, map: Map, other: Map) -> None:
    c.holds(map.reach <= other.reach)
    c.each(map, lambda i: same(map.at(i), other.at(i)))
