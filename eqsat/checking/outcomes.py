"""Runs a function on drawn inputs, and compares what two functions give."""

from collections.abc import Sequence
from typing import NamedTuple

import ml_dtypes
import numpy as np

from eqsat.checking.inputs import numbers_of
from eqsat.interpret import Buffer, Lanes, Machine
from eqsat.interpret.values import Runtime, moved
from eqsat.ir import Op, Type
from eqsat.ir.elements import ELEMENTS, Array, family, to_bits

_ROUNDING_STEPS = 16  # how many units in the last place, of the largest value in sight, rounding may account for


class Output(NamedTuple):
    name: str
    type: Type
    lanes: Lanes


class Standard(NamedTuple):
    """How alike two values must be. Any NaN stands for any other."""

    one_way: bool = False  # poison may become a value
    rounds: bool = False


def bind(types: Sequence[Type], inputs: Sequence[Lanes]) -> list[Runtime]:
    """Each buffer gets memory of its own to write, except that buffers given the same Lanes share it."""
    buffers: dict[int, Buffer] = {}
    return [
        buffers.setdefault(id(lanes), Buffer.over(moved(np.array, lanes))) if type.container == "memref" else lanes
        for type, lanes in zip(types, inputs, strict=True)
    ]


def contents(value: Runtime) -> Lanes:
    return value.read() if isinstance(value, Buffer) else value


def run(function: Op, inputs: Sequence[Lanes], with_memory: bool = True) -> list[Output]:
    """The results, then what each buffer holds afterwards. Raises Undefined or CannotRun."""
    body = function.blocks[0]
    types = [argument.type for argument in body.arguments]
    arguments = bind(types, inputs)
    results = zip(body.ops[-1].operands, Machine().run(body, arguments), strict=True)
    outputs = [Output(f"result {at}", value.type, contents(result)) for at, (value, result) in enumerate(results)]
    for at, (type, argument) in enumerate(zip(types, arguments, strict=True)):
        if with_memory and isinstance(argument, Buffer):
            outputs.append(Output(f"%arg{at} afterwards", type, argument.read()))
    return outputs


def wrong_lanes(old: Lanes, new: Lanes, element: str, standard: Standard, scale: float = 0) -> Array:
    """Where `new` cannot stand for `old`. Rounding is relative to the largest value of `old`, or to `scale`."""
    wrong = to_bits(old.data, element) != to_bits(new.data, element)
    if family(element) == "float" and wrong.any():
        one, other = numbers_of(old.data), numbers_of(new.data)
        wrong &= ~(np.isnan(one) & np.isnan(other))
        if standard.rounds:
            largest = np.abs(one[np.isfinite(one)]).max(initial=scale)
            slack = min(_ROUNDING_STEPS * float(ml_dtypes.finfo(ELEMENTS[element].dtype).eps), 0.5) * largest
            with np.errstate(invalid="ignore", over="ignore"):
                wrong &= ~(np.abs(one - other) <= slack)
    return np.asarray(np.where(old.poison, ~new.poison & (not standard.one_way), wrong | new.poison))


def difference(old: Lanes, new: Lanes, element: str, standard: Standard, scale: float = 0) -> str:
    """The first lane in which they differ, in words, or nothing."""
    if old.data.shape != new.data.shape or old.data.dtype != new.data.dtype:
        return f"is {old.data.dtype}{list(old.data.shape)} before and {new.data.dtype}{list(new.data.shape)} after"
    wrong = wrong_lanes(old, new, element, standard, scale)
    if not wrong.any():
        return ""
    at = tuple(np.argwhere(wrong)[0].tolist())
    before, after = ("poison" if each.poison[at] else str(each.data[at]) for each in (old, new))
    return f"{f'at {list(at)} ' if at else ''}is {before} before and {after} after"


def first_difference(old: Sequence[Output], new: Sequence[Output], standard: Standard, scale: float = 0) -> str:
    for one, other in zip(old, new, strict=True):
        if found := difference(one.lanes, other.lanes, one.type.element, standard, scale):
            return f"{one.name} {found}"
    return ""


def shown(lanes: Lanes) -> str:
    if lanes.data.size > 256:
        return np.array2string(lanes.data, threshold=16, separator=", ").replace("\n", "")
    texts = np.where(lanes.poison, "poison", np.vectorize(str, otypes=[object])(np.array(lanes.data.tolist(), object)))
    return str(texts.tolist()).replace("'", "")
