"""Evaluates an op on constants, for the saturation loop."""

from dataclasses import replace

from eqsat.interpret.semantics import compute
from eqsat.interpret.values import CannotRun, Undefined
from eqsat.ir import Form, Kind, ops

MAX_FOLDED = 4096  # elements of any operand or result that is not one value throughout


def fold(kind: Kind, operands: list[ops.Source]) -> ops.Source | None:
    """The constant that the op equals, if there is one and it is small."""
    result, *others = kind.infer(tuple(operand.type for operand in operands))
    if isinstance(kind, ops.Elementwise) and not any(isinstance(operand, ops.Dense) for operand in operands):
        operands = [replace(operand, shape=(1,) * result.rank) for operand in operands]
    types = tuple(operand.type for operand in operands)
    form = Form(kind, types, kind.infer(types))
    if others or not all(0 < type.size <= MAX_FOLDED for type in (*types, form.result)):
        return None
    try:
        [lanes] = compute(form, [compute(Form(operand, (), (operand.type,)), [])[0] for operand in operands])
    except (CannotRun, Undefined):
        return None
    if lanes.poison.all():
        return ops.Poison(result.container, result.element, result.shape)
    return None if lanes.poison.any() else ops.constant_of(lanes.data, result)
