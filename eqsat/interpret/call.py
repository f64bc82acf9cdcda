"""Calls a function on NumPy arrays."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from eqsat.interpret.machine import Machine, check_runnable
from eqsat.interpret.values import Buffer, Runtime
from eqsat.ir import EqsatError, Op, Type, ops
from eqsat.ir.addresses import strides_of
from eqsat.ir.elements import ELEMENTS, Array
from eqsat.ir.errors import CannotRun
from eqsat.ir.grids import extents_of
from eqsat.ir.lanes import Lanes
from eqsat.ir.ops import pointee_dtype


def call(
    function: Op,
    arguments: Sequence[Any],
    grid: Sequence[int] = (1,),
    functions: Mapping[str, Op] | None = None,
    is_mosaic: bool = False,
) -> list[Array]:
    """The function's results. One with poison lanes is a masked array; buffers are updated in place.

    It runs once for each program of `grid`, one after another, the last axis fastest.
    """
    check_runnable(function, functions)
    machine = Machine(functions)
    machine.grid = extents_of(grid)
    body = function.blocks[0]
    if len(arguments) != len(body.arguments):
        raise EqsatError(f"the function takes {len(body.arguments)} arguments, not {len(arguments)}")
    poison: dict[int, Array] = {}  # by array, so that one passed twice has one record
    inputs: list[Runtime] = []
    for position, (parameter, argument) in enumerate(zip(body.arguments, arguments, strict=True)):
        if parameter.type.container == "scalar" and ops.pointee(parameter.type.element):
            memory = _pointed_to(argument, parameter.type, position)
            inputs.append(machine.addresses.map(Lanes(memory.data, poison.setdefault(id(argument), memory.poison))))
            continue
        lanes = _lanes(argument, parameter.type, position)
        if parameter.type.container == "memref":
            buffer = Buffer.over(Lanes(lanes.data, poison.setdefault(id(argument), np.array(lanes.poison))))
            actual = tuple(stride // lanes.data.itemsize for stride in lanes.data.strides)
            inputs.append(
                buffer
                if is_mosaic
                else buffer._replace(strides=strides_of(parameter.type.layout, lanes.data.shape, actual))
            )
        else:
            inputs.append(lanes)
    results: list[Runtime] = []
    for program_id in itertools.product(*map(range, machine.grid)):
        machine.program_id = program_id
        results = machine.call(function, inputs)
    for argument in arguments:
        if id(argument) in poison and np.ma.isMaskedArray(argument):
            argument.mask = poison[id(argument)].reshape(*argument.shape, -1).any(-1) if argument.size else False
    return [_array(result.read() if isinstance(result, Buffer) else result) for result in results]


def _pointed_to(argument: Any, type: Type, position: int) -> Lanes:
    """The array, with the poison of each of its bytes."""
    dtype = pointee_dtype(type.element)
    if not (isinstance(argument, np.ndarray) and argument.flags.writeable and argument.flags.c_contiguous):
        raise EqsatError(f"argument {position} is {type}, so it must be a writable, contiguous NumPy array")
    is_unsigned_twin = argument.dtype.kind == "u" and np.dtype(f"i{argument.itemsize}") == dtype
    if argument.dtype != dtype and not is_unsigned_twin:
        raise EqsatError(f"argument {position} is {type}, but the array is {argument.dtype}")
    return Lanes(np.asarray(argument), np.repeat(np.ma.getmaskarray(argument), argument.itemsize))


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
