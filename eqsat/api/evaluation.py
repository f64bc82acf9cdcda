"""Runs a program in the interpreter."""

import math
from collections.abc import Sequence
from typing import Any

from eqsat import interpret, mlir
from eqsat.ir import EqsatError, Op, Program, ops
from eqsat.ir.elements import Array
from eqsat.pipeline.sources import Source, parse


def evaluate(source: Source, *arrays: Any, function: str | None = None, grid: Sequence[int] = (1,)) -> list[Array]:
    """The results of the program's function on these arrays. Buffer arguments are updated in place.

    A result with poison lanes is a masked array, and a masked array's masked lanes are poison. A Triton kernel
    runs once for each point of `grid`, and takes an array for each pointer.
    """
    program, chosen = chosen_function(source, function)
    return interpret.call(chosen, arrays, grid, program.functions, is_mosaic="tpu" in program.dialects)


def chosen_function(source: Source, function: str | None) -> tuple[Program, Op]:
    """The program with all its constants read, and the function of that name, or else the one that none calls."""
    program = parse(source)
    if any(
        isinstance(op.kind, ops.Opaque) and op.kind.op_name.endswith((".const", ".constant"))
        for op in program.body.walk()
    ):
        program = mlir.read(mlir.write(program), max_constant=math.inf)  # large constants were left unread
    functions = program.functions
    uncalled = functions.keys() - {op.kind.callee for op in program.body.walk() if isinstance(op.kind, ops.Call)}
    if function is None and len(uncalled) == 1:
        [function] = uncalled
    if function not in functions:
        raise EqsatError(f"say which function to run with function=; the program has: {', '.join(functions) or 'none'}")
    return program, functions[function]
