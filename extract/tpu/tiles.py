"""How values lie in vregs, and buffers in memory."""

import math

from eqsat.ir import Shape, Type
from eqsat.ir.elements import width
from eqsat.ir.vregs import LANES as LANES
from eqsat.ir.vregs import WORD as WORD

SUBLANES = 8
_UNKNOWN_EXTENT = 128


def bits(type: Type) -> int:
    """Masks, indices and pointers take a word."""
    return width(type.element) if width(type.element) in (4, 8, 16) else WORD


def packing(type: Type) -> int:
    """How many rows share a sublane."""
    return WORD // bits(type)


def tile_rows(type: Type) -> int:
    return SUBLANES * packing(type)


def extents(type: Type) -> Shape:
    """At least a row and a lane axis, all known."""
    return (1,) * (2 - type.rank) + tuple(_UNKNOWN_EXTENT if extent < 0 else extent for extent in type.shape)


def ceiling(amount: int, unit: int) -> int:
    return -(-amount // unit)


def vregs(type: Type) -> int:
    """The last two axes pad to whole tiles. Where a tile is short, several lie side by side in one vreg."""
    if not type.is_shaped or 0 in type.shape:
        return 0
    *leading, rows, lanes = extents(type)
    side_by_side = max(tile_rows(type) // max(1 << (rows - 1).bit_length(), packing(type)), 1) if rows > 1 else 1
    return math.prod(leading) * ceiling(rows, tile_rows(type)) * ceiling(lanes, LANES * side_by_side)


def has_whole_tiles(buffer: Type) -> bool:
    """Whether no padding lies between the matrices of a buffer. A tile has a power of two rows, at least a word's."""
    rows = extents(buffer)[-2]
    return rows >= packing(buffer) and (rows % SUBLANES == 0 or rows.bit_count() == 1)
