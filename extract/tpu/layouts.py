"""Where a value's elements lie in its vregs. The compiler gives each value a layout, and moves data to change one."""

import math
from typing import NamedTuple

from eqsat.extract.tpu.tiles import VREG, WORD, bits, ceiling, extents, tile_rows
from eqsat.ir import Shape, Type


class Layout(NamedTuple):
    """A vreg holds `tile` rows. If that leaves room, it holds the next lanes of those rows too."""

    tile: int
    row: int | None = 0  # where the value starts in its first vreg; None if every row there is the same
    lane: int | None = 0


def native(width: int) -> Layout:
    return Layout(VREG.sublanes * WORD // width)


def span(width: int, tile: int) -> int:
    """The lanes of a value that one vreg holds."""
    return VREG.lanes * max(VREG.sublanes * WORD // width // tile, 1)


def blocks(extent: int, offset: int | None, size: int) -> int:
    return 1 if offset is None else ceiling(offset + extent, size)


def count(shape: Shape, width: int, layout: Layout) -> int:
    rows, lanes = blocks(shape[-2], layout.row, layout.tile), blocks(shape[-1], layout.lane, span(width, layout.tile))
    return math.prod(shape[:-2]) * rows * lanes


def is_flat(buffer: Type) -> bool:
    """Whether its rows follow one another in memory, so that an access may start at any of them."""
    return bits(buffer) == WORD and extents(buffer)[-1] <= VREG.lanes and buffer.rank > 1


def memory_tile(buffer: Type) -> int:
    """The rows of a buffer's tile, which a load gives and a store takes."""
    rows, width = extents(buffer)[-2], bits(buffer)
    if is_flat(buffer) or (width < 16 and rows % tile_rows(buffer) == 0):
        return native(width).tile
    return min(max(1 << (rows - 1).bit_length(), WORD // width), VREG.sublanes)
