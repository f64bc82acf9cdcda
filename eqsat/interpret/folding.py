"""Evaluates an op on constants, for the saturation loop."""

from dataclasses import replace

from eqsat.interpret.machine import compute
from eqsat.ir import Form, Kind, Type, ops
from eqsat.ir.elements import width
from eqsat.ir.errors import CannotRun, Undefined

MAX_FOLDED = 4096  # elements of any operand or result that is not one value throughout
MAX_REARRANGED = 2**16  # the same, where the op only reorders or drops elements, so that no constant grows


def fold(kind: Kind, operands: list[ops.Source]) -> ops.Source | None:
    """The constant that the op equals, if there is one and it is small."""
    result, *others = kind.infer(tuple(operand.type for operand in operands))
    if isinstance(kind, ops.Elementwise) and not any(isinstance(operand, ops.Dense) for operand in operands):
        operands = [replace(operand, shape=(1,) * result.rank) for operand in operands]
    if isinstance(kind, ops.Bitcast) and not isinstance(operands[0], ops.Dense) and result.size > MAX_FOLDED:
        return _regrouped_splat(kind, operands[0], result)
    limit = MAX_REARRANGED if isinstance(kind, ops.View) and not kind.map.repeats else MAX_FOLDED
    types = tuple(operand.type for operand in operands)
    form = Form(kind, types, kind.infer(types))
    if others or not all(0 < type.size <= limit for type in (*types, form.result)):
        return None
    try:
        [lanes] = compute(form, [compute(Form(operand, (), (operand.type,)), [])[0] for operand in operands])
    except (CannotRun, Undefined):
        return None
    if lanes.poison.all():
        return ops.Poison(result.container, result.element, result.shape)
    return None if lanes.poison.any() else ops.constant_of(lanes.data, result)


def _regrouped_splat(kind: ops.Bitcast, operand: ops.Source, result: Type) -> ops.Source | None:
    """A short run shows whether the new elements are all equal too."""
    run = fold(replace(kind, axis=0), [replace(operand, shape=(2 * width(kind.element),))])
    return None if run is None or isinstance(run, ops.Dense) else replace(run, shape=result.shape)
