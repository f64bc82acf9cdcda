"""Where a buffer's elements lie, as far as its type says. `layout` is the text after the element."""

import math
import re

from eqsat.ir.elements import width
from eqsat.ir.types import Shape

_STRIDED = re.compile(r", strided<\[([^\]]*)\]")
_MEMORY_SPACE = r', (\d+( : \w+)?|"[^"]*"|#\w+[.<]\w*(space|storage_class|descriptor_type)\b.*)'
_UNDERSTOOD = re.compile(rf"(, strided<[^>]*>|, #tpu\.tiled<[^>]*>)?({_MEMORY_SPACE})?")


def is_understood(layout: str) -> bool:
    """An affine map, or another dialect's layout, may put any two elements in one place."""
    return bool(_UNDERSTOOD.fullmatch(layout))


def is_mosaic(layout: str) -> bool:
    """There an access stays inside each axis, and a vector's lanes are the buffer's elements at any width."""
    return "#tpu." in layout


def stated_strides(layout: str) -> tuple[int | None, ...] | None:
    """In elements, with None for a `?`. A row-major layout states none."""
    found = _STRIDED.search(layout)
    return found and tuple(None if each == "?" else int(each) for each in re.findall(r"\?|-?\d+", found[1]))


def row_major(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def strides_of(layout: str, shape: Shape, actual: Shape) -> Shape:
    """The strides of a buffer of this shape. `actual` gives those that the layout leaves open."""
    stated = stated_strides(layout)
    if stated is None:
        return row_major(shape)
    return tuple(other if own is None else own for own, other in zip(stated, actual, strict=True))


def fills_its_bytes(element: str) -> bool:
    """A buffer pads any other element, such as i1, i4 or i24, while a vector packs them without gaps."""
    number = re.match(r"(?:[su]?i|f)(\d+)", element)
    bits = width(element) or (int(number[1]) if number else 0)
    return bits >= 8 and bits.bit_count() == 1
