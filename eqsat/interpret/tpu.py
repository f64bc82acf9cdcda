"""What Mosaic's own kinds mean."""

from typing import cast

from eqsat.interpret.semantics import MEANINGS, compute
from eqsat.interpret.values import Lanes, Undefined, moved
from eqsat.ir import Form, ops


def _split_lanes(form: Form, operands: list[Lanes]) -> list[Lanes]:
    *leading, count, rows, lanes = form.result.shape
    return [moved(lambda x: x.reshape(*leading, rows, count, lanes).swapaxes(-3, -2), *operands)]


def _join_lanes(form: Form, operands: list[Lanes]) -> list[Lanes]:
    return [moved(lambda x: x.swapaxes(-3, -2).reshape(form.result.shape), *operands)]


def _reduce_from(form: Form, operands: list[Lanes]) -> list[Lanes]:
    kind, source = cast(ops.ReduceFrom, form.kind), form.operands[0]
    kept = kind.without_axes(source)
    start = compute(Form(ops.Constant(kept.container, kept.element, kept.shape, kind.start), (), (kept,)), [])
    total = compute(Form(ops.ReduceInto(kind.operation, kind.axes), (source, kept), (kept,)), operands + start)
    return [moved(lambda x: x.reshape(form.result.shape), *total)]


def _assume_multiple(form: Form, operands: list[Lanes]) -> list[Lanes]:
    if operands[0].as_index() % cast(ops.AssumeMultiple, form.kind).multiple:
        raise Undefined("tpu.assume_multiple is given no such multiple")
    return operands


MEANINGS[ops.SplitLanes] = _split_lanes
MEANINGS[ops.JoinLanes] = _join_lanes
MEANINGS[ops.ReduceFrom] = _reduce_from
MEANINGS[ops.AssumeMultiple] = _assume_multiple
