"""Short chains of layout ops that are a given view: select, put in order, then repeat, with reshapes where needed."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eqsat.ir import ops
from eqsat.ir.kind import Kind
from eqsat.ir.types import MAX_RANK, Shape
from eqsat.ir.views.layouts import axis_order, map_of, result_shape, single_ops
from eqsat.ir.views.maps import Digit, IndexMap, Located, size_of, strides_of
from eqsat.ir.views.numbers import Number, exactly, numbers_of, shape_of

type Words = frozenset[str]  # the kinds of op that a chain may have

_MAX_OPS = 12


class Move(NamedTuple):
    op: Kind
    rest: IndexMap  # the same view, of the op's result


class Plan(NamedTuple):
    length: int
    moved: int  # how many of its ops are more than a reshape
    first: Move | None = None


@functools.lru_cache(maxsize=2**14)
def best_plan(view: IndexMap, source: Shape, words: Words, may_reshape: bool = True) -> Plan | None:
    if view.is_identity(source):
        return Plan(0, 0)
    for name, op in single_ops(view, source).items():
        if name in words:
            return Plan(1, name != ops.ShapeCast.name, Move(op, IndexMap.whole(view.shape)))
    plans = []
    for op, left in _moves(view.regular, source, may_reshape):
        move = Move(op, left.reshaped(view.shape))
        shape, is_reshape = result_shape(move.op, source), isinstance(move.op, ops.ShapeCast)
        if move.op.name in words and shape is not None and len(shape) <= MAX_RANK:
            rest = best_plan(move.rest, shape, words, not is_reshape)
            if rest and rest.length < _MAX_OPS:
                plans.append(Plan(rest.length + 1, rest.moved + (not is_reshape), move))
    return min(plans, key=lambda plan: plan[:2], default=None)


def _moves(view: IndexMap, source: Shape, may_reshape: bool) -> Iterator[Move]:
    """Each but a reshape leaves less to do, so a chain of them ends."""
    located = view.along(numbers_of(source)) or view.flat.along(numbers_of(source))  # a last reshape may cut anywhere
    if located and view.selects(source):
        yield from selections(located, source)
    elif located and view.reorders:
        yield from _reorderings(located, source)
    elif located:
        yield from _repetitions(view, source)
    if may_reshape:
        yield from (Move(ops.ShapeCast(shape), view) for shape in _helpful_shapes(view, source) if shape != source)


def selections(located: Located, source: Shape) -> Iterator[Move]:
    """The box around what the view takes, if that is not everything. Where it skips, the box holds whole strides."""
    starts, sizes = [], []
    for axis, extent in enumerate(numbers_of(source)):
        start, size = located.corner[axis], located.span(axis)
        strides = max((count * abs(step) for count, _, step in located.steps(axis)), default=1)
        if not isinstance(extent, int):
            start, size = 0, extent
        elif size < strides <= extent:
            start, size = min(start, extent - strides), strides
        starts.append(start)
        sizes.append(size)
    box, rest = shape_of(sizes), located.within(starts, sizes)
    if box != source:
        yield Move(ops.Slice(tuple(starts), box), rest)
        depth = next((at for at in range(len(box)) if box[at:] == source[at:]), 0)
        if depth and math.prod(box[:depth]) == 1:
            yield Move(ops.Extract(tuple(starts[:depth])), rest)


def _reorderings(located: Located, source: Shape) -> Iterator[Move]:
    extents = numbers_of(source)
    strides, rank = strides_of(extents), len(source)
    for axis in range(rank):
        if located.steps(axis) and all(step < 0 for _, _, step in located.steps(axis)):
            mirrored = [-stride if at == axis else stride for at, stride in enumerate(strides)]
            yield Move(ops.Reverse(axis), located.onto(mirrored, (extents[axis] - 1) * strides[axis]))
            break
    met = iter(dict.fromkeys(step.axis for axis in located.axes for step in axis if step.step))
    in_place = tuple([axis if extent == 1 else next(met) for axis, extent in enumerate(extents)])
    if in_place != tuple(range(rank)):
        for order in dict.fromkeys(filter(None, [axis_order(located, rank), in_place])):
            moved = dict(zip(order, strides_of([extents[axis] for axis in order]), strict=True))
            rest = located.onto([moved[axis] for axis in range(rank)])
            sizes = [abs(stride) for _, stride in rest.moving]
            if sizes == sorted(sizes, reverse=True):
                yield Move(ops.Transpose(order), rest)


def _repetitions(view: IndexMap, source: Shape) -> Iterator[Move]:
    """One op that repeats all that is to be repeated, if the source has an axis at each place but the first."""
    extents = numbers_of(source)
    spans = [extent * stride for extent, stride in zip(extents, strides_of(extents), strict=True)]
    multiples, inner = [1] * len(source), 1
    for extent, stride in reversed(view.digits):
        if stride:
            inner *= extent
        elif inner in spans and isinstance(extent, int):
            multiples[spans.index(inner)] = extent
    stretched = tuple([extent * times for extent, times in zip(source, multiples, strict=True)])
    stacked = [ops.Broadcast((multiples[0], source[0], *stretched[1:]))] if source else []
    for op in (ops.Broadcast(stretched), ops.Tile(tuple(multiples)), *stacked):
        if (made := map_of(op, source)) and made.digits == view.digits and view.repeats:
            yield Move(op, IndexMap.whole(view.shape))


def _helpful_shapes(view: IndexMap, source: Shape) -> list[Shape]:
    """Shapes of the source in which the view's digits, or its axes, are axes."""
    unrepeated = [axis[1:] if axis and not axis[0][1] else axis for axis in view.axes]
    slots: list[Sequence[Digit]] = [
        [digit for axis in unrepeated for digit in axis or [(1, 0)]],
        [digit for axis in view.axes for digit in axis or [(1, 0)]],
        view.digits,
        view.moving,
    ]
    shapes = [_cut_at(each, size_of(source)) for each in slots]
    return list(dict.fromkeys(shape_of(each) for each in [*shapes, [size_of(source)]] if each is not None))


def _cut_at(digits: Sequence[Digit], size: Number) -> list[Number] | None:
    """The source cut at each digit's stride, with an axis of extent 1 in the place of each digit that repeats."""
    strides = sorted((abs(stride) for _, stride in digits if stride), reverse=True)
    cuts = list(map(exactly, [size, *strides], [*strides, 1]))
    if None in cuts:
        return None
    *outer, skipped = cuts
    extents = [outer.pop(0) if stride else 1 for _, stride in digits]
    if skipped != 1:
        extents = [*(extents[:-1] if extents[-1:] == [1] else extents), skipped]
    return extents
