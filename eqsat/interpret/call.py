"""Calls a function on NumPy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eqsat.interpret.machine import Machine, check_runnable
from eqsat.interpret.values import Buffer, CannotRun, Lanes, Runtime
from eqsat.ir import EqsatError, Op, Type
from eqsat.ir.elements import ELEMENTS, Array


def call(function: Op, arguments: Sequence[Any]) -> list[Array]:
    """The function's results. One with poison lanes is a masked array; buffers are updated in place."""
    check_runnable(function)
    body = function.blocks[0]
    if len(arguments) != len(body.arguments):
        raise EqsatError(f"the function takes {len(body.arguments)} arguments, not {len(arguments)}")
    poison: dict[int, Array] = {}  # by array, so that one passed twice has one record
    inputs: list[Runtime] = []
    for position, (parameter, argument) in enumerate(zip(body.arguments, arguments, strict=True)):
        lanes = _lanes(argument, parameter.type, position)
        if parameter.type.container == "memref":
            inputs.append(Buffer.over(Lanes(lanes.data, poison.setdefault(id(argument), np.array(lanes.poison)))))
        else:
            inputs.append(lanes)
    results = Machine().run(body, inputs)
    for argument in arguments:
        if id(argument) in poison and np.ma.isMaskedArray(argument):
            argument.mask = poison[id(argument)]
    return [_array(result.read() if isinstance(result, Buffer) else result) for result in results]


def _lanes(argument: Any, type: Type, position: int) -> Lanes:
    if type.element not in ELEMENTS:
        raise CannotRun(f"cannot run on argument {position}, of type {type}")
    dtype = ELEMENTS[type.element].dtype
    is_array = isinstance(argument, np.ndarray)
    if type.container == "memref" and not (is_array and argument.flags.writeable):
        raise EqsatError(f"argument {position} is a buffer, {type}, so it must be a writable NumPy array")
    data = np.asarray(argument) if hasattr(argument, "dtype") else np.asarray(argument, dtype)
    fits = data.ndim == type.rank and all(n < 0 or n == m for n, m in zip(type.shape, data.shape, strict=True))
    if data.dtype != dtype or not fits:
        raise EqsatError(f"argument {position} is {type}, but the array is {data.dtype} of shape {data.shape}")
    return Lanes.of(data, np.ma.getmask(argument) if is_array else False)


def _array(lanes: Lanes) -> Array:
    data = np.array(lanes.data)
    return np.ma.MaskedArray(data, np.array(lanes.poison)) if lanes.poison.any() else data
