"""The ops that NumPy has no name for."""

from collections.abc import Sequence
from typing import Any

from eqsat.ir import EqsatError, ops
from eqsat.tracing.layout import shape_of
from eqsat.tracing.tape import ACTIVE, Taped, element_named, lifted, refusing


@refusing("shuffle")
def shuffle(first: Any, second: Any, rows: Sequence[int]) -> Any:
    """These rows of two vectors laid end to end. A row of -1 is poison."""
    operands = lifted(first, second)
    return operands[0]._tape.emit(ops.Shuffle(shape_of(rows)), *operands)


@refusing("to_block_scaled")
def to_block_scaled(x: Any, dtype: Any) -> tuple[Any, Any]:
    """The narrow data of a tensor, and a scale for each 32 elements of its last axis."""
    [wide] = lifted(x)
    data, scales = wide._tape.emit_all(ops.ToBlockScaled(element_named(dtype)), wide)
    return data, scales


@refusing("from_block_scaled")
def from_block_scaled(data: Any, scales: Any, dtype: Any = "f32") -> Any:
    """The data times their blocks' scales, as f32 or bf16."""
    tape = lifted(next((each for each in (data, scales) if isinstance(each, Taped)), None))[0]._tape
    data = data if isinstance(data, Taped) else tape.constant(data, element_named(getattr(data, "dtype", None)))
    scales = scales if isinstance(scales, Taped) else tape.constant(scales, ops.SCALE)
    return tape.emit(ops.FromBlockScaled(element_named(dtype)), data, scales)


def program_id(axis: int = 0) -> Any:
    """Which program of a Triton launch this is, along an axis of the grid."""
    tape = ACTIVE.get(None)
    if tape is None or not tape.is_triton or axis not in (0, 1, 2):
        raise EqsatError("program_id takes an axis of 0, 1 or 2, in a function that is being traced over pointers")
    return tape.emit(ops.ProgramId(axis))
