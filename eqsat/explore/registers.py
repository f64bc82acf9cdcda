"""How a shape and an element type fill a TPU's vector registers."""

import html
import math
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import NamedTuple

from eqsat.explore.pictures import Picture
from eqsat.explore.view import Line, Rows, counted, note, title
from eqsat.extract.tpu import tiles
from eqsat.extract.tpu.tiles import LANES, SUBLANES, WORD, ceiling
from eqsat.ir import EqsatError, Type
from eqsat.ir.elements import ELEMENTS

_MAX_DRAWN = 4  # tiles along each axis
_TILE_WIDTH, _TILE_HEIGHT, _GAP = 104, 48, 6
_DATA, _PADDING = "#6aa5f0", "#e4e4e4"


class Tiling(NamedTuple):
    vregs: int
    packing: int  # rows in one sublane
    filled: float  # the share of the registers' bits that hold elements


def vregs(shape: Sequence[int], element: str = "f32") -> Rows[Tiling]:
    """The last two axes in whole tiles, as the cost model counts them, and one register's rows."""
    fitting = [name for name, each in ELEMENTS.items() if each.bits in (4, 8, 16, 32) and each.family != "scaled"]
    if element not in fitting:
        raise EqsatError(f"a vreg holds no element type {element!r}; choose from {', '.join(fitting)}")
    given, shape = shape, tuple(shape) if isinstance(shape, Iterable) else ()
    if not shape or not all(isinstance(extent, Integral) and extent >= 1 for extent in shape):
        raise EqsatError(f"a shape has one or more extents of at least 1, like (8, 128), not {given!r}")
    type = Type("vector", element, tuple(map(int, shape)))
    *leading, rows, columns = tiles.extents(type)
    count, packing, height = tiles.vregs(type), tiles.packing(type), tiles.tile_rows(type)
    down, across = ceiling(rows, height), ceiling(columns, LANES)
    filled = math.prod(shape) / (count * height * LANES)
    copies = f", {math.prod(leading):,} times over for the leading axes" if math.prod(leading) > 1 else ""
    words = (
        f"A tile is {height}x{LANES}: {SUBLANES} sublanes of {counted(packing, 'row')} each. {rows}x{columns} pads to "
        f"{down * height}x{across * LANES}, which is {down}x{across} tiles{copies}."
    )
    shapes = _tiles(rows, columns, height) + _register(rows, packing, element)
    width, tall = 900, max(min(down, _MAX_DRAWN) * (_TILE_HEIGHT + _GAP) + 34, SUBLANES * 20 + 50)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {tall}" font-family="monospace" font-size="12">'
        f'<rect width="{width}" height="{tall}" fill="white"/>{"".join(shapes)}</svg>'
    )
    return Rows(
        [Tiling(count, packing, filled)],
        title(f"{'x'.join(map(str, shape))}x{element}: {counted(count, 'vreg')}, {filled:.1%} full"),
        Line(words),
        Picture(svg, width, ""),
        note("Only the first and last tiles are drawn; ⋯ stands for the rest." * (max(down, across) > _MAX_DRAWN)),
    )


def _box(x: float, y: float, width: float, height: float, fill: str, stroke: str = "none") -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{fill}" stroke="{stroke}"/>'


def _words(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{html.escape(text)}</text>'


def _drawn(count: int) -> list[int | None]:
    return [*range(count)] if count <= _MAX_DRAWN else [*range(_MAX_DRAWN - 2), None, count - 1]


def _tiles(rows: int, columns: int, height: int) -> list[str]:
    shapes = [_words(4, 16, "each box is a vreg: elements in blue, padding in grey")]
    for down, row in enumerate(_drawn(ceiling(rows, height))):
        for across, column in enumerate(_drawn(ceiling(columns, LANES))):
            x, y = 4 + across * (_TILE_WIDTH + _GAP), 28 + down * (_TILE_HEIGHT + _GAP)
            middle = x + _TILE_WIDTH / 2, y + _TILE_HEIGHT / 2 + 4
            if row is None or column is None:
                shapes.append(_words(*middle, "⋯", "middle"))
                continue
            tall, wide = min(rows - row * height, height), min(columns - column * LANES, LANES)
            shapes.append(_box(x, y, _TILE_WIDTH, _TILE_HEIGHT, _PADDING, "#444"))
            shapes.append(_box(x, y, max(_TILE_WIDTH * wide / LANES, 2), _TILE_HEIGHT * tall / height, _DATA))
            shapes.append(_words(*middle, f"{tall}x{wide}", "middle"))
    return shapes


def _register(rows: int, packing: int, element: str) -> list[str]:
    """One lane of the last tile, which is where padding shows."""
    left, width = 560, 330
    first = (rows - 1) // (SUBLANES * packing) * SUBLANES * packing
    shapes = [_words(left - 80, 16, f"one lane of the last vreg: the row of each {element}")]
    for sublane in range(SUBLANES):
        y = 28 + sublane * 20
        shapes.append(_words(left - 8, y + 14, f"sublane {sublane}", "end"))
        for slot in range(packing):
            row, x = first + sublane * packing + slot, left + slot * width / packing
            shapes.append(_box(x, y, width / packing, 20, _DATA if row < rows else _PADDING, "#444"))
            shapes += [_words(x + width / packing / 2, y + 14, str(row), "middle")] * (row < rows)
    bottom = 28 + SUBLANES * 20 + 14
    return [*shapes, _words(left, bottom, "bit 0"), _words(left + width, bottom, f"bit {WORD - 1}", "end")]
