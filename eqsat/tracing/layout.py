"""NumPy's ways to move elements, in the ops that the trace's dialects have."""

import itertools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from eqsat.ir import EqsatError, IllTyped, Shape, ops
from eqsat.ir.elements import Array
from eqsat.ir.sites import with_extent
from eqsat.tracing.tape import Taped, lifted

_BY_POSITION = ("edge", "reflect", "symmetric", "wrap")  # the modes of `pad` that copy elements


def shape_of(extents: Any) -> Shape:
    return tuple(map(operator.index, np.ravel(extents)))


def dummy(shape: Shape) -> Array:
    """An array that takes no memory, on which NumPy works out a shape."""
    return np.broadcast_to(0, shape)


def reshape(x: Taped, shape: Any) -> Taped:
    tape, extents = x._tape, shape_of(shape)
    if extents.count(-1) == 1:
        rest = max(-int(np.prod(extents)), 1)
        extents = tuple(x.size // rest if each == -1 else each for each in extents)
    if min(extents, default=0) < 0 or int(np.prod(extents)) != x.size:
        raise IllTyped(f"{x._type} to {shape_of(shape)}: a reshape keeps the number of elements")
    if x._type.container == "scalar":
        return broadcast_to(x, extents)
    if not extents and not tape.has_rank_zero:
        return tape.emit(ops.Extract((0,) * x.ndim), x)
    return tape.emit(ops.ShapeCast(extents), x)


def reshaped(x: Taped, shape: Any) -> Taped:
    """With no op where the shape stays."""
    return x if shape_of(shape) == x.shape else reshape(x, shape)


def ravel(x: Taped) -> Taped:
    return reshaped(x, x.size)


def squeeze(x: Taped, axis: Any = None) -> Taped:
    return reshaped(x, dummy(x.shape).squeeze(axis).shape)


def expand_dims(x: Taped, axis: Any) -> Taped:
    return reshaped(x, np.expand_dims(dummy(x.shape), axis).shape)


def transpose(x: Taped, axes: Any = None) -> Taped:
    order = tuple(range(x.ndim))[::-1] if axes is None else normalize_axis_tuple(shape_of(axes), x.ndim)
    return x._tape.emit(ops.Transpose(order), x) if x.ndim else x


def transposed(x: Taped, order: Sequence[int]) -> Taped:
    """With no op where the order stays."""
    return x if list(order) == list(range(x.ndim)) else transpose(x, order)


def swapaxes(x: Taped, axis1: int, axis2: int) -> Taped:
    order, (one, other) = list(range(x.ndim)), (normalize_axis_index(each, x.ndim) for each in (axis1, axis2))
    order[one], order[other] = other, one
    return transpose(x, order)


def moveaxis(x: Taped, source: Any, destination: Any) -> Taped:
    return transposed(x, np.moveaxis(dummy(tuple(range(x.ndim))), source, destination).shape)


def broadcast_to(x: Taped, shape: Any) -> Taped:
    tape, extents = x._tape, shape_of(shape)
    if x._type.container == "scalar":
        return tape.emit(ops.Splat(tape.container, extents), x) if extents else x
    if x._type.container == "tensor" and x.ndim < len(extents):
        x = reshape(x, (1,) * (len(extents) - x.ndim) + x.shape)
    return x if x.shape == extents else tape.emit(ops.Broadcast(extents), x)


def _repeated(x: Taped, outer: Shape, inner: Shape) -> Taped:
    """Each axis `outer` times as a whole, and each of its elements `inner` times."""
    digits = [
        (1 if is_new else extent, extent)
        for axis in zip(outer, x.shape, inner, strict=True)
        for is_new, extent in zip((True, False, True), axis, strict=True)
        if extent != 1
    ]
    copies = broadcast_to(reshaped(x, [old for old, _ in digits] or x.shape), [new for _, new in digits] or x.shape)
    return reshaped(copies, np.multiply(outer, x.shape) * inner)


def tile(x: Taped, reps: Any) -> Taped:
    counts = shape_of(reps)
    counts = (1,) * (x.ndim - len(counts)) + counts
    x = reshaped(x, (1,) * (len(counts) - x.ndim) + x.shape)
    if x._type.container == "tensor" and not x._tape.is_triton and x.ndim:
        return x._tape.emit(ops.Tile(counts), x)
    return _repeated(x, counts, (1,) * x.ndim)


def _along(x: Taped, axis: int | None) -> tuple[Taped, int]:
    return (ravel(x), 0) if axis is None else (x, normalize_axis_index(axis, x.ndim))


def repeat(x: Taped, repeats: Any, axis: int | None = None) -> Taped:
    x, axis = _along(x, axis)
    if np.ndim(repeats) or repeats < 1:
        return take(x, np.repeat(np.arange(x.shape[axis]), repeats), axis)
    return _repeated(x, (1,) * x.ndim, with_extent((1,) * x.ndim, axis, operator.index(repeats)))


def box(x: Taped, starts: Shape, sizes: Shape) -> Taped:
    return x if sizes == x.shape else x._tape.emit(ops.Slice(starts, sizes), x)


def part(x: Taped, axis: int, span: range) -> Taped:
    """The positions of `span` along one axis."""
    extent, count, step = x.shape[axis], len(span), span.step
    if count < 2 or step == 1:
        return box(x, with_extent((0,) * x.ndim, axis, span.start), with_extent(x.shape, axis, count))
    if step < 0:
        return flip(part(x, axis, span[::-1]), axis)
    if count * step > extent:  # the last group of `step` is cut short
        return concatenate([part(x, axis, span[:-1]), part(x, axis, span[-1:])], axis)
    start = min(span.start - span.start % step, extent - count * step)
    groups = reshape(
        part(x, axis, range(start, start + count * step)), (*x.shape[:axis], count, step, *x.shape[axis + 1 :])
    )
    offset = span.start - start
    return reshape(part(groups, axis + 1, range(offset, offset + 1)), with_extent(x.shape, axis, count))


def flip(x: Taped, axis: Any = None) -> Taped:
    for each in normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim):
        if x.shape[each] > 1:
            is_tensor = x._type.container == "tensor"
            x = x._tape.emit(ops.Reverse(each), x) if is_tensor else take(x, np.arange(x.shape[each])[::-1], each)
    return x


def _shuffles(x: Taped) -> bool:
    return x._type.container == "vector" and not x._tape.is_mosaic


def take(x: Taped, indices: Any, axis: int | None = None) -> Taped:
    x, axis = _along(x, axis)
    picked = np.take(np.arange(x.shape[axis]), indices)
    flat, shape = picked.ravel().tolist(), (*x.shape[:axis], *picked.shape, *x.shape[axis + 1 :])
    cuts = [0, *(at for at in range(1, len(flat)) if flat[at] != flat[at - 1] + 1), len(flat)]
    if not flat:
        raise EqsatError(f"nothing is taken of {x._type}, but a value has elements")
    if _shuffles(x) and len(cuts) > 2:
        rows = moveaxis(x, axis, 0)
        return reshaped(moveaxis(x._tape.emit(ops.Shuffle(tuple(flat)), rows, rows), 0, axis), shape)
    runs = [range(flat[start], flat[end - 1] + 1) for start, end in itertools.pairwise(cuts)]
    parts = {run: part(x, axis, run) for run in dict.fromkeys(runs)}
    return reshaped(concatenate([parts[run] for run in runs], axis), shape)


def concatenate(arrays: Sequence[Any], axis: int | None = 0) -> Taped:
    parts = [each if axis is not None else ravel(each) for each in lifted(*arrays)]
    first, tape = parts[0], parts[0]._tape
    axis = normalize_axis_index(axis or 0, first.ndim)
    kind = ops.concatenation(axis, len(parts))
    if len(parts) == 1 or not _shuffles(first):
        return tape.emit(kind, *parts) if parts[1:] else first
    [type] = kind.infer(tuple([each._type for each in parts]))
    if axis == 0 and len(parts) == 2:
        return tape.emit(ops.Shuffle(tuple(range(type.shape[0]))), *parts)
    whole, start = tape.emit(ops.Constant("vector", type.element, type.shape, 0)), 0
    for each in parts:
        whole = tape.emit(ops.InsertSlice(with_extent((0,) * type.rank, axis, start)), each, whole)
        start += each.shape[axis]
    return whole


def stack(arrays: Sequence[Any], axis: int = 0) -> Taped:
    return concatenate([expand_dims(each, axis) for each in lifted(*arrays)], axis)


def split(x: Taped, indices_or_sections: Any, axis: int = 0) -> list[Taped]:
    x, axis = _along(x, axis)
    return [take(x, each, axis) for each in np.split(np.arange(x.shape[axis]), indices_or_sections)]


def roll(x: Taped, shift: Any, axis: Any = None) -> Taped:
    if axis is None:
        return reshaped(roll(ravel(x), shift, 0), x.shape)
    for amount, each in np.broadcast(shift, normalize_axis_tuple(axis, x.ndim, allow_duplicate=True)):
        if amount := operator.index(amount) % x.shape[each]:
            order = np.roll(np.arange(x.shape[each]), amount)
            x = x._tape.emit(ops.Roll(amount, int(each)), x) if x._tape.is_mosaic else take(x, order, int(each))
    return x


def pad(x: Taped, pad_width: Any, mode: str = "constant", constant_values: Any = 0) -> Taped:
    widths = [shape_of(each) for each in np.broadcast_to(pad_width, (x.ndim, 2))]
    if mode not in ("constant", *_BY_POSITION):
        raise EqsatError(f"numpy.pad is traced in the modes constant, {', '.join(_BY_POSITION)}, and not {mode!r}")
    if np.min(widths, initial=0) < 0:
        raise EqsatError(f"numpy.pad takes no negative width, as in {pad_width!r}")
    if mode != "constant":
        for axis, amounts in enumerate(widths):
            x = take(x, np.pad(np.arange(x.shape[axis]), amounts, mode), axis)  # type: ignore[call-overload]
        return x
    if x._type.container == "tensor" and np.size(constant_values) == 1 and np.any(widths):
        before, after = zip(*widths, strict=True)
        return x._tape.emit(ops.Pad(before, after), *lifted(x, np.ravel(constant_values)))
    for axis, fillers in enumerate(np.broadcast_to(constant_values, (x.ndim, 2)).tolist()):
        head, tail = (
            [np.broadcast_to(filler, with_extent(x.shape, axis, width))] if width else []
            for filler, width in zip(fillers, widths[axis], strict=True)
        )
        x = concatenate([*head, x, *tail], axis)
    return x
