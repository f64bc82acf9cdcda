"""How values lie in vregs, and buffers in memory."""

import contextlib
import math
import threading
from collections.abc import Iterator
from typing import NamedTuple

from eqsat.ir import Shape, Type
from eqsat.ir.elements import width
from eqsat.ir.vregs import LANES as LANES
from eqsat.ir.vregs import WORD as WORD

SUBLANES = 8
_UNKNOWN_EXTENT = 128


class Geometry(NamedTuple):
    """Of a vreg. Every real chip has these."""

    lanes: int = LANES
    sublanes: int = SUBLANES
    packing: int = 8  # the most elements that one word holds


class _InForce(threading.local):
    lanes, sublanes, packing = Geometry()


VREG = _InForce()  # nearly every function of the model needs it, so it is set where the model is entered


@contextlib.contextmanager
def in_force(geometry: Geometry) -> Iterator[None]:
    before = VREG.lanes, VREG.sublanes, VREG.packing
    VREG.lanes, VREG.sublanes, VREG.packing = geometry
    try:
        yield
    finally:
        VREG.lanes, VREG.sublanes, VREG.packing = before


def bits(type: Type) -> int:
    """What an element takes of a word. Masks, indices and pointers take all of it."""
    own = width(type.element)
    return max(own, WORD // VREG.packing) if own in (4, 8, 16) else WORD


def packing(type: Type) -> int:
    """How many rows share a sublane."""
    return WORD // bits(type)


def tile_rows(type: Type) -> int:
    return VREG.sublanes * packing(type)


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
    return math.prod(leading) * ceiling(rows, tile_rows(type)) * ceiling(lanes, VREG.lanes * side_by_side)


def has_whole_tiles(buffer: Type) -> bool:
    """Whether no padding lies between the matrices of a buffer. A tile has a power of two rows, at least a word's."""
    rows = extents(buffer)[-2]
    return rows >= packing(buffer) and (rows % VREG.sublanes == 0 or rows.bit_count() == 1)
