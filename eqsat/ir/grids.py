"""Launch grids."""

from collections.abc import Sequence
from numbers import Integral

from eqsat.ir.errors import EqsatError
from eqsat.ir.ops import Function
from eqsat.ir.program import Op, Value


def program_ids(op: Op) -> dict[Value, int]:
    """The parameters of a function that count through its grid, each with its extent if that is known."""
    if not isinstance(op.kind, Function) or not op.blocks:
        return {}
    pairs = zip(op.blocks[0].arguments, op.kind.grid, strict=False)
    return {value: extent for value, extent in pairs if extent and value.type[:2] == ("scalar", "i32")}


def extents_of(grid: Sequence[int]) -> tuple[int, int, int]:
    """The grid's extents along x, y and z."""
    is_sized = isinstance(grid, Sequence) and 1 <= len(grid) <= 3
    if not is_sized or not all(isinstance(extent, Integral) and 0 <= extent < 2**31 for extent in grid):
        raise EqsatError(f"a grid is a tuple of one to three extents, each from 0 to 2**31 - 1, not {grid!r}")
    x, y, z = (*map(int, grid), 1, 1)[:3]
    return x, y, z
