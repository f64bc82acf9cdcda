"""What a view becomes on the other side of an op: of a stretched operand, a resized axis, blocks, or a seam."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from eqsat.ir import ops
from eqsat.ir.types import Shape
from eqsat.ir.views.maps import Axis, IndexMap, Located, Step, extent_of, merged, size_of, strided, strides_of
from eqsat.ir.views.numbers import Number, exactly, numbers_of, surely_at_most


def of_operand(view: IndexMap, result: Shape, operand: Shape) -> IndexMap | None:
    """The view of an elementwise op's operand that stretches to this view of its result."""
    if operand == result:
        return view
    # Neighbours that are both stretched or both whole count as one axis. An unknown extent may be either.
    pairs = [
        (at, *pair) for at, pair in enumerate(zip(numbers_of(result), numbers_of(operand), strict=True)) if pair[0] != 1
    ]
    runs = [
        list(run) for _, run in itertools.groupby(pairs, lambda p: -1 if p[1] == p[2] else -2 if p[2] == 1 else p[0])
    ]
    full, own = ([math.prod([each[side] for each in run]) for run in runs] for side in (1, 2))
    located = view.along(full)
    if located is None:
        return None
    axes, corner = [], [index if old == new else 0 for index, old, new in zip(located.corner, full, own, strict=True)]
    for steps in located.axes:
        if all(not step or own[axis] == full[axis] for _, axis, step in steps):
            axes.append(steps)
        elif all(step and own[axis] == 1 for _, axis, step in steps):
            axes.append(())
        elif len(steps) == 1 and steps[0].extent == full[steps[0].axis]:
            axes.append((steps[0]._replace(extent=own[steps[0].axis]),))
        else:
            return None
    if any(
        new not in (1, old) and extent_of(located.steps(at)) != old
        for at, (old, new) in enumerate(zip(full, own, strict=True))
    ):
        return None
    return Located(tuple(axes), tuple(corner)).onto(strides_of(own))


def _around(view: IndexMap, source: Shape, axis: int) -> tuple[Located | None, list[Number]]:
    """The view along three axes: all before this one, this one, and all after it."""
    extents = numbers_of(source)
    three = [math.prod(extents[:axis]), extents[axis], math.prod(extents[axis + 1 :])]
    return view.along(three), three


def places_of(view: IndexMap, source: Shape, axes: Shape) -> Shape | None:
    """For each of these axes of the source, the view's axis that is just that one. Of extent 1, it keeps its place."""
    whole, shift = IndexMap.whole(source).axes, len(view.axes) - len(source)
    return _matching([whole[axis] for axis in axes], view.axes, [axis + shift for axis in axes])


def origins_of(view: IndexMap, source: Shape, places: Shape) -> Shape | None:
    """For each of these axes of the view, the source's axis that it is."""
    shift = len(source) - len(view.axes)
    return _matching([view.axes[at] for at in places], IndexMap.whole(source).axes, [at + shift for at in places])


def _matching(wanted: list[Axis], axes: tuple[Axis, ...], nearest: list[int]) -> Shape | None:
    found: list[int] = []
    for axis, near in zip(wanted, nearest, strict=True):
        places = [at for at, each in enumerate(axes) if each == axis and at not in found]
        if not places:
            return None
        found.append(near if near in places else places[0])
    return tuple(found)


def resized(view: IndexMap, source: Shape, axes: Shape, places: Shape, other: Shape) -> IndexMap | None:
    """The same view of a source that differs along `axes`, each of which the view has whole and alone at its place."""
    for axis, place in zip(axes, places, strict=True):
        located, (before, extent, after) = _around(view, source, axis)
        own = [Step(extent, 1, 1)] * (extent != 1)
        if located is None or list(located.axes[place]) != own or located.steps(1) != own or other[axis] == 0:
            return None
        source = (*source[:axis], other[axis], *source[axis + 1 :])
        [extent] = numbers_of((other[axis],))
        changed = (*located.axes[:place], (Step(extent, 1, 1),), *located.axes[place + 1 :])
        view = located._replace(axes=changed).onto(strides_of([before, extent, after]))
    return view if source == other else None


def of_blocks(view: IndexMap, block: int) -> IndexMap | None:
    """Which block each block of the view is, if its last axis is made of whole blocks of the source."""
    if not view.axes or not view.axes[-1] or view.axes[-1][-1][1] != 1:
        return None
    *others, (*outer, (run, _)) = view.axes
    axes = [[(extent, exactly(stride, block)) for extent, stride in axis] for axis in (*others, outer)]
    axes[-1].append((exactly(run, block), 1))
    offset = exactly(view.offset, block)
    return (
        None if offset is None or any(None in digit for axis in axes for digit in axis) else IndexMap.of(axes, offset)
    )


def joined(first: IndexMap, second: IndexMap, axis: int) -> IndexMap | None:
    """Two views of one source end to end along an axis, if the second goes on where the first stops."""
    one, other = first.axes[axis], second.axes[axis]
    if first.axes[:axis] != second.axes[:axis] or first.axes[axis + 1 :] != second.axes[axis + 1 :]:
        return None
    for low in (one, other, one[1:]):
        count, more = (exactly(extent_of(each), extent_of(low)) for each in (one, other))
        if not count or not more:
            continue
        stride = exactly(second.offset - first.offset, count)
        if stride is not None and (merged([(count, stride), *low]), merged([(more, stride), *low])) == (one, other):
            axes = [*first.axes[:axis], [(count + more, stride), *low], *first.axes[axis + 1 :]]
            both = IndexMap.of(axes, first.offset)
            return both if _takes_each_once(both) else None
    return None


def _takes_each_once(view: IndexMap) -> bool:
    """Whether each digit steps over all that the smaller ones reach. Two windows that overlap do not."""
    span: Number = 1
    for stride, extent in sorted((abs(stride), extent) for extent, stride in view.moving):
        if not surely_at_most(span, stride):
            return False
        span += (extent - 1) * stride
    return True


def of_part(view: IndexMap, source: Shape, axis: int, start: int, count: int) -> IndexMap | None:
    """The same view of just these indices of one axis, if it takes no others."""
    located, (before, _, after) = _around(view.flat, source, axis)
    if located is None or not start <= located.corner[1] <= start + count - located.span(1):
        return None
    return located.within([0, start, 0], [before, count, after]).reshaped(view.shape)


class Cut(NamedTuple):
    """A view of two parts end to end, as views of each that lie end to end along `axis`, up to a reshape."""

    first: IndexMap
    second: IndexMap
    axis: int
    is_backward: bool  # whether the second part comes first


def cut_at_seam(view: IndexMap, source: Shape, axis: int, seam: int) -> Cut | None:
    located, (before, total, after) = _around(view.regular, source, axis)
    if located is None or not located.steps(1):
        return None
    top = max(located.steps(1), key=lambda each: abs(each.step))
    stride, start = abs(top.step), located.corner[1]
    count, row = -((start - seam) // stride), located.span(1) - (top.extent - 1) * stride
    if not 0 < count < top.extent or start + (count - 1) * stride + row > seam:
        return None
    place = next(at for at, steps in enumerate(located.axes) if top in steps)
    depth = located.axes[place].index(top)
    outer, inner = located.axes[place][:depth], located.axes[place][depth + 1 :]

    def part(extent: int, first: int, length: int) -> IndexMap:
        own: Sequence[tuple[Step, ...]] = [*[outer] * bool(outer), (top._replace(extent=extent), *inner)]
        axes = (*located.axes[:place], *own, *located.axes[place + 1 :])
        return Located(axes, (located.corner[0], first, located.corner[2])).onto(strides_of([before, length, after]))

    second = part(top.extent - count, start + count * stride - seam, total - seam)
    return Cut(part(count, start, seam), second, place + bool(outer), top.step < 0)


def narrowed(view: IndexMap) -> IndexMap:
    """With the extent 1 along each axis that only repeats."""
    return IndexMap.of([axis if any(stride for _, stride in axis) else () for axis in view.axes], view.offset)


def spread(view: IndexMap) -> IndexMap | None:
    """With an axis for each digit that repeats, if some shares one."""
    runs = (itertools.groupby(axis, lambda digit: digit[1] == 0) for axis in view.regular.axes)
    axes = [digits for each in runs for digits in [tuple(run) for _, run in each] or [()]]
    return IndexMap.of(axes, view.offset) if len(axes) > len(view.regular.axes) else None


class Widened(NamedTuple):
    """A view that takes all of its source, and the slice of it that the narrower one is, up to a reshape."""

    view: IndexMap
    op: ops.Slice


def widened(view: IndexMap, source: Shape) -> Widened | None:
    """With the first digit of each axis carried on as far as the source goes, if nothing is then left out."""
    if min(source + view.shape, default=0) < 0 or any(stride <= 0 for _, stride in view.digits):
        return None
    if view.shape[-1:] == (1,):  # so that a part that waits to be interleaved shares with one that does not
        return widened(view.reshaped(view.shape[:-1]), source)
    bounds = sorted([size_of(source), *(stride for axis in view.axes for _, stride in axis)])
    axes, starts = [], []
    for axis in view.axes:
        stride = axis[0][1] if axis else 0
        extent = bounds[bounds.index(stride) + 1] // stride if axis else 1
        axes.append([(extent, stride), *axis[1:]])
        starts.append(view.offset // stride % extent * extent_of(axis[1:]) if axis else 0)
    whole = IndexMap.of(axes)
    fits = all(start + size <= room for start, size, room in zip(starts, view.shape, whole.shape, strict=True))
    is_box = fits and whole.inverse(source) and strided(whole.shape, tuple(starts), view.shape).after(whole) == view
    return Widened(whole, ops.Slice(tuple(starts), view.shape)) if is_box and whole != view else None


def position_in(view: IndexMap, source: Shape, position: Shape) -> Shape | None:
    """Where in the source one element of the view lies."""
    if min(position, default=0) < 0 or len(position) != len(view.extents):
        return None
    index, flat = sum(map(int.__mul__, position, strides_of(view.extents))), view.offset
    for extent, stride in reversed(view.digits):
        index, digit = divmod(index, extent)
        flat += digit * stride
    return tuple([flat // stride % extent for extent, stride in zip(source, strides_of(source), strict=True)])


def in_source_order(view: IndexMap, axes: Shape) -> IndexMap | None:
    """The view that has the same elements along each of these axes, as they lie in the source, unless it is this."""
    own, offset = list(view.axes), view.offset
    for axis in axes:
        offset += sum([(extent - 1) * stride for extent, stride in own[axis] if stride < 0])
        forward = [(extent, abs(stride)) for extent, stride in own[axis]]
        own[axis] = tuple(sorted(forward, key=lambda digit: (digit[1] == 0, digit[1]), reverse=True))
    ordered = IndexMap.of(own, offset)
    return None if ordered == view else ordered
