"""StableHLO's own ops."""

import functools
import itertools
import operator
from typing import Any

from eqsat.ir import Shape, ops
from eqsat.proving.logic import Term, all_of, any_of, either, negated, same
from eqsat.proving.meanings.boxes import overlaid
from eqsat.proving.meanings.compute import elementwise
from eqsat.proving.meanings.sources import iota
from eqsat.proving.meanings.table import means, per_axis
from eqsat.proving.tensors import (
    POISON,
    Index,
    Tensor,
    Typing,
    inside,
    quotient,
    remainder,
    stretched_at,
    times,
    with_axis,
)


def static_tensors(t: Typing, *operands: Tensor) -> None:
    for x in operands:
        t.need(same(x.container, "tensor"))
        t.static(x.shape)


def _distinct(t: Typing, axes: Index, rank: int) -> list[int]:
    found: list[int] = []
    for each in axes:
        found.append(t.axis(each, rank))
        t.need(found[-1] not in found[:-1])
    return found


@means(ops.BroadcastInDim, axes=per_axis())
def _broadcast_in_dim(t: Typing, x: Tensor, shape: Index, axes: Index) -> Tensor:
    t.need(len(axes) == x.rank)
    along = _distinct(t, axes, len(shape))
    result = x.like(shape, lambda i: stretched_at(x, tuple(i[axis] for axis in along)))
    t.need(*(any_of([same(n, 1), same(n, shape[axis])]) for n, axis in zip(x.shape, along, strict=True)))
    static_tensors(t, x, result)
    return result


@means(ops.StridedSlice, starts=per_axis(), sizes=per_axis(), steps=per_axis())
def _strided_slice(t: Typing, x: Tensor, starts: Index, sizes: Index, steps: Index) -> Tensor:
    static_tensors(t, x)
    t.need(len(starts) == len(sizes) == len(steps) == x.rank)
    for start, size, step, extent in zip(starts, sizes, steps, x.shape, strict=True):
        t.need(start >= 0, size > 0, step > 0, start + (size - 1) * step < extent)
    return x.like(sizes, lambda i: x.at(tuple(a + at * step for a, at, step in zip(starts, i, steps, strict=True))))


@means(ops.ReverseAxes)
def _reverse_axes(t: Typing, x: Tensor, axes: Index) -> Tensor:
    static_tensors(t, x)
    along = _distinct(t, axes, x.rank)
    return x.like(x.shape, lambda i: x.at(tuple(x.shape[n] - 1 - at if n in along else at for n, at in enumerate(i))))


def spread_at(x: Tensor, offsets: Index, steps: Index, filler: Term) -> Term:
    """What lies at these offsets, where the elements are so many steps apart and the filler is all around."""
    source = tuple(map(quotient, offsets, steps))
    is_hit = all_of(same(remainder(offset, step), 0) for offset, step in zip(offsets, steps, strict=True))
    return either(all_of([is_hit, inside(source, x.shape)]), x.at(source), filler)


@means(ops.PadBetween, ranks={1: 0}, before=per_axis(), after=per_axis(), between=per_axis())
def _pad_between(t: Typing, x: Tensor, filler: Tensor, before: Index, after: Index, between: Index) -> Tensor:
    static_tensors(t, x)
    t.need(same(filler[:3], ("tensor", x.element, ())), len(before) == len(after) == len(between) == x.rank)
    steps = tuple(gap + 1 for gap in between)
    axes = zip(x.shape, before, after, steps, strict=True)
    shape = tuple(low + times(extent - 1, step) + 1 + high for extent, low, high, step in axes)
    t.need(*(each > 0 for each in shape + x.shape + steps))
    return x.like(shape, lambda i: spread_at(x, tuple(map(operator.sub, i, before)), steps, filler.at(())))


def _one_axis_each(operands: list[Any], _: dict[str, Any]) -> list[Shape]:
    return list(itertools.permutations(range(operands[0].rank), len(operands[-1])))


def _corner(t: Typing, whole: Tensor, sizes: Index, indices: list[Tensor], axes: Index) -> Index:
    t.need(len(sizes) == whole.rank, len(indices) == len(axes) > 0)
    static_tensors(t, whole)
    t.need(*(all_of([size > 0, size <= extent]) for size, extent in zip(sizes, whole.shape, strict=True)))
    element = indices[0].element
    t.need(*(same(x[:3], ("tensor", element, ())) for x in indices))
    t.acceptances += [
        any_of(same(t.family(element), each) for each in ("integer", "unsigned")),
        negated(same(element, "i1")),
    ]
    corner: Index = (0,) * whole.rank
    for axis, x in zip(_distinct(t, axes, whole.rank), indices, strict=True):
        t.demands.append(negated(same(x.at(()), POISON)))
        number, most = t.signed(element, x.at(())), whole.shape[axis] - sizes[axis]
        corner = with_axis(corner, axis, either(number < 0, 0, either(number > most, most, number)))
    return corner


@means(ops.DynamicSlice, ranks={1: 0}, axes=_one_axis_each, sizes=per_axis())
def _dynamic_slice(t: Typing, x: Tensor, indices: list[Tensor], axes: Index, sizes: Index) -> Tensor:
    corner = _corner(t, x, sizes, indices, axes)
    return x.like(sizes, lambda i: x.at(tuple(map(operator.add, i, corner))))


@means(ops.DynamicUpdate, ranks={2: 0}, axes=_one_axis_each)
def _dynamic_update(t: Typing, x: Tensor, part: Tensor, indices: list[Tensor], axes: Index) -> Tensor:
    t.need(same(part[:2], x[:2]))
    return x.like(x.shape, overlaid(part, _corner(t, x, part.shape, indices, axes), x.at))


@means(ops.DynamicIota, ranks={0: 1})
def _dynamic_iota(t: Typing, extents: Tensor, element: Term, shape: Index, axis: Term) -> Tensor:
    t.need(same(extents.container, "tensor"), same(extents.shape, (len(shape),)))
    return iota(t, "tensor", element, shape, axis)


@means(ops.TernaryOfScalars)
def _ternary_of_scalars(t: Typing, a: Tensor, b: Tensor, c: Tensor, operation: Term, element: Term) -> Tensor:
    static_tensors(t, a, b, c)
    t.need(*(not x.rank or same(x.shape, b.shape) for x in (a, c)))
    return elementwise(t, *(x.like(b.shape, functools.partial(stretched_at, x)) for x in (a, b, c)), operation, element)
