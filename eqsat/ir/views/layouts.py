"""Each layout op as an index map, and which one op an index map is."""

import functools
from collections.abc import Iterator

from eqsat.ir import ops
from eqsat.ir.errors import IllTyped
from eqsat.ir.kind import Kind, Layout
from eqsat.ir.types import Shape, Type
from eqsat.ir.views.maps import IndexMap, Located, Step
from eqsat.ir.views.numbers import numbers_of, shape_of


def result_shape(kind: Kind, source: Shape) -> Shape | None:
    for container in ("vector", "tensor"):  # some kinds take only one
        try:
            [result] = kind.infer((Type(container, "i32", source),))
        except IllTyped:
            continue
        return result.shape if result.is_shaped else None
    return None


@functools.lru_cache(maxsize=2**14)
def map_of(kind: Kind, source: Shape) -> IndexMap | None:
    """None for an op that is no view of such a source, or has no elements."""
    shape = result_shape(kind, source)
    if not isinstance(kind, Layout) or shape is None or 0 in shape + source:
        return None
    return kind.as_view(source, shape)


def axis_order(located: Located, rank: int) -> Shape | None:
    """The permutation that puts each axis of the source where the view has it, if that is one place for each."""
    own = [{step.axis for step in axis if step.step} for axis in located.axes]
    taken = [axis for axes in own for axis in axes]
    if len(own) != rank or len(set(taken)) != len(taken) or any(len(axes) > 1 for axes in own):
        return None
    spare = iter(sorted(set(range(rank)) - set(taken)))
    return tuple([min(axes) if axes else next(spare) for axes in own])


def _guesses(view: IndexMap, source: Shape) -> Iterator[Kind]:
    shape, rank = view.shape, len(source)
    if view.is_reshape(source):
        yield ops.ShapeCast(shape)
    if view.repeats:
        yield ops.Broadcast(shape)
        places = {axis: at for at, axis in enumerate(view.regular.axes)}
        spare = iter(
            [at for at, axis in enumerate(view.regular.axes) if not any(stride for _, stride in axis)] + [-1] * rank
        )
        yield ops.BroadcastInDim(
            shape, tuple([places.get(axis, -1) if axis else next(spare) for axis in IndexMap.whole(source).axes])
        )
        if len(shape) == rank and any(old not in (1, new) for old, new in zip(source, shape, strict=True)):
            yield ops.Tile(tuple([new // old for old, new in zip(source, shape, strict=True)]))
        return
    located = view.regular.along(numbers_of(source))
    if located is None:
        return
    if view.selects(source):
        if all(isinstance(index, int) for index in located.corner):
            sizes = [located.span(axis) for axis in range(rank)]
            if all(
                len(located.steps(axis)) < 2 and abs(each.step) == 1
                for axis in range(rank)
                for each in located.steps(axis)
            ):
                yield ops.Slice(located.corner, shape_of(sizes))
                yield ops.SliceAway(located.corner, shape_of(sizes), shape)
            steps = [located.steps(axis) or [Step(1, axis, 1)] for axis in range(rank)]
            if min(source) > 0 and any(each[0].step > 1 for each in steps):
                yield ops.StridedSlice(located.corner, *(tuple([each[0][at] for each in steps]) for at in (0, 2)))
            if min(source) > 0 and len(shape) < rank:
                yield ops.Extract(located.corner[: rank - len(shape)])
        return
    if order := axis_order(located, rank):
        yield ops.Transpose(order)
    if backward := sorted({step.axis for axis in located.axes for step in axis if step.step < 0}):
        yield ops.ReverseAxes(tuple(backward)) if backward[1:] else ops.Reverse(backward[0])
    if view.reorders:
        yield from [ops.JoinLanes(), *map(ops.SplitLanes, shape[-3:-2])]


@functools.lru_cache(maxsize=2**14)
def single_ops(view: IndexMap, source: Shape) -> dict[str, Kind]:
    """By name, the ops that are this view by themselves. There is none for a view that does nothing."""
    if view.is_identity(source):
        return {}
    found = {kind.name: kind for kind in _guesses(view, source) if map_of(kind, source) == view}
    if ops.Broadcast.name in found:  # which StableHLO spells in the same way
        found.pop(ops.BroadcastInDim.name, None)
    return found


def has_smaller_box(view: IndexMap, source: Shape) -> bool:
    """Whether a slice of the source holds all that the view takes."""
    located = view.flat.along(numbers_of(source))
    return located is not None and tuple(map(located.span, range(len(source)))) != numbers_of(source)
