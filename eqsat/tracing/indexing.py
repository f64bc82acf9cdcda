"""What stands between square brackets."""

from typing import Any, NamedTuple

import numpy as np

from eqsat.ir import EqsatError, Shape, ops
from eqsat.ir.elements import from_bits
from eqsat.tracing import layout
from eqsat.tracing.tape import Taped


class Pick(NamedTuple):
    """The positions along one axis: those of `span`, moved on by `base` if there is one."""

    span: range
    base: Taped | None = None


def _parts(index: Any) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def _by_axis(parts: tuple[Any, ...], rank: int) -> list[Any]:
    taken = [each for each in parts if each is not None]
    at = next((at for at, each in enumerate(taken) if each is ...), None)
    if at is None:
        return taken + [slice(None)] * (rank - len(taken))
    return taken[:at] + [slice(None)] * (rank - len(taken) + 1) + taken[at + 1 :]


def _length(start: Taped, stop: Any) -> int:
    """Of a slice that starts at a traced index, and stops a number after it."""
    tape = start._tape
    sum = tape.makers.get(stop._value) if isinstance(stop, Taped) else None
    if sum and getattr(sum.kind, "operation", "") == "addi" and start._value in sum.operands:
        number = tape.makers.get(sum.operands[sum.operands[0] is start._value])
        if number and isinstance(number.kind, ops.Constant):
            tape.incidental |= {sum, number}
            return int(from_bits(number.kind.bits, number.kind.element))
    raise EqsatError("a slice from a traced index i ends at i + n for a number n, where i is the same variable")


def picks_of(index: Any, shape: Shape) -> tuple[list[Pick], Shape]:
    """For each axis what a basic index picks, and the shape that NumPy gives that."""
    parts = _parts(index)
    if any(isinstance(each, bool | np.bool_ | list | tuple | np.ndarray) for each in parts):
        raise EqsatError("this index takes integers, slices, None and ... only")
    plain = tuple([0 if isinstance(x, Taped) else slice(None) if isinstance(x, slice) else x for x in parts])
    layout.dummy(shape)[plain]  # NumPy refuses what does not fit the axes
    picks = []
    for extent, each in zip(shape, _by_axis(parts, len(shape)), strict=True):
        if isinstance(each, Taped):
            picks.append(Pick(range(1), each))
        elif not isinstance(each, slice):
            picks.append(Pick(range(extent)[each:][:1]))
        elif isinstance(each.start, Taped):
            picks.append(Pick(range(_length(each.start, each.stop))[:: each.step], each.start))
            if picks[-1].span.step < 0 or max(picks[-1].span, default=0) >= extent:
                raise EqsatError(f"a slice from a traced index goes upward, and fits its axis of {extent}")
        else:
            picks.append(Pick(range(extent)[each]))
    sizes = tuple([len(pick.span) for pick in picks])
    if 0 in sizes:
        raise EqsatError(f"this index picks nothing along axis {sizes.index(0)} of {shape}, but a value has elements")
    return picks, layout.dummy(sizes)[tuple([0 if isinstance(x, int | np.integer) else x for x in plain])].shape


def getitem(x: Taped, index: Any) -> Taped:
    parts = _parts(index)
    if any(isinstance(each.start if isinstance(each, slice) else each, Taped) for each in parts):
        raise EqsatError("only a buffer takes a traced index; to choose by a traced condition, use numpy.where")
    if any(isinstance(each, list | tuple | np.ndarray) for each in parts):
        return _gathered(x, parts)
    picks, shape = picks_of(index, x.shape)
    if x._type.container == "vector" and 0 < len(parts) < x.ndim and all(type(each) is int for each in parts):
        return x._tape.emit(ops.Extract(tuple([pick.span.start for pick in picks[: len(parts)]])), x)
    spans = [
        (span, span if span.step == 1 or len(span) == 1 else range(extent))
        for (span, _), extent in zip(picks, x.shape, strict=True)
    ]
    x = layout.box(x, tuple([unit.start for _, unit in spans]), tuple([len(unit) for _, unit in spans]))
    for axis, (span, unit) in enumerate(spans):
        x = x if span is unit else layout.part(x, axis, span)
    return layout.reshaped(x, shape)


def _gathered(x: Taped, parts: tuple[Any, ...]) -> Taped:
    """By one array of positions, or one list of truths, among slices."""
    [listed, *others] = [each for each in parts if each is not ... and not isinstance(each, slice)]
    if others or (np.asarray(listed).dtype == bool and np.ndim(listed) != 1):
        raise EqsatError("an array in an index stands for one axis, and has only slices and ... beside it")
    axis = next(at for at, each in enumerate(_by_axis(parts, x.ndim)) if each is listed)
    x = getitem(x, tuple([slice(None) if each is listed else each for each in parts]))
    return layout.take(x, np.arange(x.shape[axis])[np.asarray(listed)], axis)
