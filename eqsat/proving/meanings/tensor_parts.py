"""Elements, boxes and padding of tensors, at places that may be known only at run time."""

import math
import operator
from collections.abc import Sequence

from eqsat.ir import ops
from eqsat.proving.logic import Term, all_of, any_of, either, negated, picked, same
from eqsat.proving.meanings.boxes import overlaid
from eqsat.proving.meanings.dynamic import a_tensor, declared, fills, may_agree, numbers_of, sizes_of
from eqsat.proving.meanings.table import Lists, as_long_as, ascending_axes, means, per_axis, twin_of
from eqsat.proving.tensors import Index, Tensor, Typing, flat, inside, quotient, times


@twin_of(ops.is_inside)
def is_inside(whole: Index, offsets: Index, sizes: Index, strides: Index) -> tuple[Term, Term]:
    def fits(extent: Term, offset: Term, size: Term, stride: Term) -> Term:
        ends_inside = any_of([size < 0, stride < 0, inside((offset + times(size - 1, stride),), (extent,))])
        return any_of([extent < 0, offset < 0, all_of([offset < extent, ends_inside])])

    is_complete = len(whole) == len(offsets) == len(sizes) == len(strides)
    return True, is_complete and all_of(map(fits, whole, offsets, sizes, strides))


@twin_of(ops.padded_shape)
def padded_shape(source: Index, before: Index, after: Index) -> tuple[Term, Index]:
    axes = zip(source, before, after, strict=True)
    return True, tuple(either(all_of(each >= 0 for each in axis), sum(axis), ops.UNKNOWN) for axis in axes)


@means(ops.TensorOf, ranks={0: 0})
def _tensor_of(t: Typing, items: list[Tensor], shape: Index) -> Tensor:
    t.need(bool(items), *(extent > 0 for extent in shape), *(extent <= len(items) for extent in shape))
    t.need(same(math.prod(shape), len(items)), *(same(x[:3], ("scalar", items[0].element, ())) for x in items))
    return Tensor("tensor", items[0].element, shape, lambda i: picked([x.at(()) for x in items], flat(i, shape)))


def _place(t: Typing, whole: Tensor, indices: list[Tensor], position: Index) -> Index:
    a_tensor(t, whole)
    t.need(len(position) == whole.rank)
    place = numbers_of(t, indices, position)
    t.demands.append(inside(place, whole.extents))
    return place


@means(ops.ElementAt, ranks={1: 0}, position=per_axis())
def _element_at(t: Typing, x: Tensor, indices: list[Tensor], position: Index) -> Tensor:
    place = _place(t, x, indices, position)
    return Tensor("scalar", x.element, (), lambda _: x.at(place))


@means(ops.WithElement, ranks={0: 0, 2: 0}, position=per_axis(1))
def _with_element(t: Typing, part: Tensor, whole: Tensor, indices: list[Tensor], position: Index) -> Tensor:
    t.need(same(part[:3], ("scalar", whole.element, ())))
    place = _place(t, whole, indices, position)
    return whole.like(whole.shape, lambda i: either(same(i, place), part.at(()), whole.at(i)))


def _box(
    t: Typing, part: Index, whole: Tensor, indices: list[Tensor], box: Sequence[Index]
) -> tuple[Index, Index, Index, list[int]]:
    """Its starts, sizes and steps at run time, and the axes that the part has."""
    a_tensor(t, whole)
    offsets, sizes, strides, axes = box
    t.need(is_inside(whole.shape, offsets, sizes, strides)[1])
    kept = [t.axis(each, whole.rank) for each in axes]
    t.need(fills(part, sizes, kept))
    found = numbers_of(t, indices, offsets), sizes_of(t, indices, sizes), numbers_of(t, indices, strides)
    for start, size, step, extent in zip(*found, whole.extents, strict=True):
        t.demands.append(any_of([same(size, 0), inside((start, start + times(size - 1, step)), (extent, extent))]))
    return *found, kept


def _box_lists(whole: int) -> dict[str, Lists]:
    return dict.fromkeys(("offsets", "sizes", "strides"), per_axis(whole)) | {"kept": ascending_axes(whole)}


@means(ops.BoxOf, ranks={1: 0}, **_box_lists(0), shape=as_long_as("kept"))
def _box_of(t: Typing, x: Tensor, indices: list[Tensor], *attributes: Index) -> Tensor:
    *box, shape = attributes
    starts, sizes, steps, kept = _box(t, shape, x, indices, box)

    def at(index: Index) -> Term:
        source = list(starts)
        for axis, count in zip(kept, index, strict=True):
            distance = times(count, steps[axis])
            t.definitions.append(any_of([same(steps[axis], 0), same(quotient(distance, steps[axis]), count)]))
            source[axis] = source[axis] + distance
        return x.at(tuple(source))

    return declared(t, x.element, shape, tuple(sizes[axis] for axis in kept), at)


@means(ops.WithBox, ranks={2: 0}, **_box_lists(1))
def _with_box(t: Typing, part: Tensor, whole: Tensor, indices: list[Tensor], *box: Index) -> Tensor:
    a_tensor(t, part)
    starts, sizes, steps, kept = _box(t, part.shape, whole, indices, box)
    t.acceptances.append(same(part.element, whole.element))
    t.demands.append(same(part.extents, tuple(sizes[axis] for axis in kept)))
    t.demands += [any_of([size < 2, negated(same(step, 0))]) for size, step in zip(sizes, steps, strict=True)]

    def at(index: Index) -> Term:
        distances = tuple(map(operator.sub, index, starts))
        pairs = zip(distances, steps, strict=True)
        counts = tuple(either(same(step, 0), 0, quotient(far, step)) for far, step in pairs)
        is_hit = all_of([inside(counts, sizes), same(tuple(map(times, counts, steps)), distances)])
        return either(is_hit, part.at(tuple(counts[axis] for axis in kept)), whole.at(index))

    return whole.like(whole.shape, at)


@means(ops.PadWith, ranks={1: 0, 2: 0}, before=per_axis(), after=per_axis(), shape=per_axis())
def _pad_with(
    t: Typing, x: Tensor, filler: Tensor, indices: list[Tensor], before: Index, after: Index, shape: Index
) -> Tensor:
    a_tensor(t, x)
    t.need(same(filler[:3], ("scalar", x.element, ())), len(before) == len(after) == x.rank > 0)
    t.need(may_agree(padded_shape(x.shape, before, after)[1], shape))
    low, high = sizes_of(t, indices, before), sizes_of(t, indices, after)
    extents = tuple(map(sum, zip(low, x.extents, high, strict=True)))
    return declared(t, x.element, shape, extents, overlaid(x.like(x.extents, x.at), low, lambda _: filler.at(())))
