"""What Triton's own ops on values mean."""

import json
from collections.abc import Callable, Sequence

import numpy as np

from eqsat.interpret.pointers import pointee_dtype
from eqsat.interpret.scalars import apply, round_to, signed, wrapped
from eqsat.interpret.semantics import MEANINGS
from eqsat.interpret.values import CannotRun, Lanes, Undefined, moved
from eqsat.ir import Form, ops
from eqsat.ir.elements import to_bits, width

_AS_OPERATION = {"tt.precise_divf": "divf", "tt.approx_divf": "divf", "tt.precise_sqrt": "sqrt"}
_KEEP_THE_ADDRESS = ("tt.int_to_ptr", "tt.ptr_to_int", "tt.bitcast")


def can_run(kind: ops.Intrinsic) -> bool:
    """External functions and assembly are known only by name, and we round to nearest only."""
    truncates = json.loads(kind.settings).get("rounding", "").startswith("0")
    return (
        kind.op_name in (*_AS_OPERATION, *_KEEP_THE_ADDRESS, "tt.clampf", "tt.mulhiui", "tt.fp_to_fp") and not truncates
    )


def _intrinsic(form: Form, operands: list[Lanes]) -> list[Lanes]:
    kind = form.kind
    assert isinstance(kind, ops.Intrinsic)
    element, first = kind.element, operands[0]
    if not can_run(kind):
        raise CannotRun(f"cannot run {kind.op_name}")
    if kind.op_name in _KEEP_THE_ADDRESS:
        return [first]
    if kind.op_name == "tt.fp_to_fp":
        return [Lanes.of(round_to(first.data.astype(np.float64), element), first.poison)]
    if kind.op_name == "tt.mulhiui":
        lhs, rhs = (to_bits(each.data, element).astype(object) for each in operands)
        return [Lanes.of(wrapped(lhs * rhs >> width(element), element), first.poison | operands[1].poison)]
    if kind.op_name == "tt.clampf":
        ignores_nan = json.loads(kind.settings)["propagateNan"].startswith("0")
        above, below = ("maxnumf", "minnumf") if ignores_nan else ("maximumf", "minimumf")
        return [apply(below, [apply(above, operands[:2], element, element), operands[2]], element, element)]
    return [apply(_AS_OPERATION[kind.op_name], operands, element, element)]


def _add_pointer(form: Form, operands: list[Lanes]) -> list[Lanes]:
    pointers, offsets = operands
    steps = signed(offsets.data, form.operands[1].element).astype(np.int64)
    moved_on = pointers.data + steps * pointee_dtype(form.result.element).itemsize
    return [Lanes.of(moved_on, pointers.poison | offsets.poison)]


def _offset_range(form: Form, _: list[Lanes]) -> list[Lanes]:
    assert isinstance(form.kind, ops.OffsetRange)
    return [Lanes.of(np.arange(form.kind.start, form.kind.end, dtype=np.int32))]


def _take_along(form: Form, operands: list[Lanes]) -> list[Lanes]:
    assert isinstance(form.kind, ops.TakeAlong)
    (source, indices), axis = operands, form.kind.axis
    stray = indices.poison | (indices.data < 0) | (indices.data >= source.data.shape[axis])
    taken = moved(lambda x: np.take_along_axis(x, np.where(stray, 0, indices.data), axis), source)
    return [Lanes.of(taken.data, taken.poison | stray)]


MEANINGS[ops.Intrinsic] = _intrinsic
MEANINGS[ops.Hint] = lambda _, operands: operands
MEANINGS[ops.AddPointer] = _add_pointer
MEANINGS[ops.OffsetRange] = _offset_range
MEANINGS[ops.TakeAlong] = _take_along
MEANINGS[ops.JoinPair] = lambda _, operands: [moved(lambda *both: np.stack(both, -1), *operands)]
MEANINGS[ops.SplitPair] = lambda _, operands: [_at(operands[0], (..., half)) for half in (0, 1)]


def _at(lanes: Lanes, where: object) -> Lanes:
    return moved(lambda x: x[where], lanes)


type Combiner = Callable[[list[Lanes]], Sequence[Lanes]]


def combine(kind: ops.Combining, operands: list[Lanes], combiner: Combiner) -> list[Lanes]:
    """Combines in order along the axis. `combiner` takes whole slices."""
    order = -1 if isinstance(kind, ops.RunningCombine) and kind.reverse else 1
    rows = [moved(lambda x: np.moveaxis(x, kind.axis, 0)[::order], each) for each in operands]
    shape = rows[0].data.shape[1:]
    totals = [[_at(each, 0) for each in rows]]
    for position in range(1, len(rows[0].data)):
        combined = combiner(totals[-1] + [_at(each, position) for each in rows])
        totals.append([moved(lambda x: np.broadcast_to(x, shape), each) for each in combined])
    if isinstance(kind, ops.CombineAll):
        return totals[-1]
    return [moved(lambda *xs: np.stack(xs[::order], kind.axis), *each) for each in zip(*totals, strict=True)]


def one_at_a_time(combiner: Combiner) -> Combiner:
    """For a combiner that branches on its elements."""

    def on_slices(slices: list[Lanes]) -> list[Lanes]:
        shape = slices[0].data.shape
        results = [combiner([_at(each, where) for each in slices]) for where in np.ndindex(shape)]
        return [moved(lambda *xs: np.stack(xs).reshape(shape), *each) for each in zip(*results, strict=True)]

    return on_slices


def check(kind: ops.Assertion | ops.Assumed, condition: Lanes) -> None:
    if condition.poison.any() or not condition.data.all():
        raise Undefined(
            f"assertion {kind.message} fails" if isinstance(kind, ops.Assertion) else "an assumption is false"
        )
