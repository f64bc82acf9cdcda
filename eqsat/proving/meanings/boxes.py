"""Ops that cut a box out of a value, or put boxes together."""

import functools
import itertools
import operator
from collections.abc import Callable

from eqsat.ir import ops
from eqsat.proving.logic import Term, all_of, any_of, either, same
from eqsat.proving.meanings.table import means, per_axis
from eqsat.proving.tensors import (
    POISON,
    Index,
    Tensor,
    Typing,
    inside,
    with_axis,
)


def _box(t: Typing, whole: Tensor, starts: Index, sizes: Index) -> None:
    t.shaped(whole)
    t.need(len(starts) == len(sizes) == whole.rank)
    for start, size, extent in zip(starts, sizes, whole.shape, strict=True):
        fits = all_of([start >= 0, size >= 0, start + size <= extent])
        t.need(any_of([fits, not t.is_static and same((start, size), (0, extent))]))


@means(ops.Slice)
def _slice(t: Typing, x: Tensor, starts: Index, sizes: Index) -> Tensor:
    _box(t, x, starts, sizes)
    return x.like(sizes, lambda i: x.at(tuple(map(operator.add, i, starts))))


def overlaid(part: Tensor, starts: Index, other: Callable[[Index], Term]) -> Callable[[Index], Term]:
    def at(index: Index) -> Term:
        within, extra = tuple(map(operator.sub, index, starts)), len(index) - part.rank
        return either(inside(within, (1,) * extra + part.shape), part.at(within[extra:]), other(index))

    return at


@means(ops.Pad)
def _pad(t: Typing, x: Tensor, filler: Tensor, before: Index, after: Index) -> Tensor:
    t.shaped(x)
    t.need(same((x.container, x.element), (filler.container, filler.element)), len(before) == len(after) == x.rank)
    t.need(filler.rank == 0 or same(filler.shape, (1,)))
    axes = list(zip(x.shape, before, after, strict=True))
    t.need(*(any_of([all_of(n >= 0 for n in axis), same(axis[1:], (0, 0))]) for axis in axes))
    return x.like(list(map(sum, axes)), overlaid(x, before, lambda _: filler.at((0,) * filler.rank)))


@means(ops.InsertSlice)
def _insert_slice(t: Typing, part: Tensor, whole: Tensor, starts: Index) -> Tensor:
    t.need(same((part.container, part.element), (whole.container, whole.element)))
    _box(t, whole, starts, (1,) * (whole.rank - part.rank) + part.shape)
    return whole.like(whole.shape, overlaid(part, starts, whole.at))


@means(ops.Concat)
def concat(t: Typing, x: Tensor, y: Tensor, axis: Term) -> Tensor:
    t.shaped(x)
    t.alike(x, y)
    along = t.axis(axis, x.rank)
    t.need(same(with_axis(x.shape, along, 0), with_axis(y.shape, along, 0)), x.shape[along] >= 0, y.shape[along] >= 0)
    cut = x.shape[along]
    shape = with_axis(x.shape, along, cut + y.shape[along])
    return x.like(shape, lambda i: either(i[along] < cut, x.at(i), y.at(with_axis(i, along, i[along] - cut))))


@means(ops.ConcatAll)
def _concat_all(t: Typing, parts: list[Tensor], axis: Term) -> Tensor:
    t.need(bool(parts))
    t.shaped(parts[0])
    along = t.axis(axis, parts[0].rank)
    t.need(parts[0].shape[along] >= 0)
    return functools.reduce(lambda x, y: concat(t, x, y, along), parts)


@means(ops.SliceAway, starts=per_axis(), sizes=per_axis())
def _slice_away(t: Typing, x: Tensor, starts: Index, sizes: Index, shape: Index) -> Tensor:
    box = _slice(t, x, starts, sizes)
    t.need(len(shape) < len(sizes))
    ways = []
    for kept in itertools.combinations(range(len(sizes)), len(shape)):
        drops_ones = all_of(same(size, 1) for axis, size in enumerate(sizes) if axis not in kept)
        is_empty = any_of(same(extent, 0) for extent in shape)
        ways.append((kept, all_of([same(shape, tuple(sizes[axis] for axis in kept)), any_of([drops_ones, is_empty])])))
    t.need(any_of(fits for _, fits in ways))

    def at(index: Index) -> Term:
        lane: Term = POISON
        for kept, fits in ways:
            places = dict(zip(kept, index, strict=True))
            lane = either(fits, box.at(tuple(places.get(axis, 0) for axis in range(len(sizes)))), lane)
        return lane

    return x.like(shape, at)
