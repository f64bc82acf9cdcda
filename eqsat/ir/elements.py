"""Element types, by their MLIR names, and their bit patterns."""

import functools
import math
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


class Element(NamedTuple):
    family: str  # "float", "integer" (signless, stored signed) or "unsigned" (only moved, never computed on)
    bits: int
    dtype: np.dtype[Any]


ELEMENTS = {
    name: Element(family, bits, np.dtype(dtype))
    for name, family, bits, dtype in [
        ("i1", "integer", 1, np.bool_),
        ("i2", "integer", 2, ml_dtypes.int2),
        ("i4", "integer", 4, ml_dtypes.int4),
        ("i8", "integer", 8, np.int8),
        ("i16", "integer", 16, np.int16),
        ("i32", "integer", 32, np.int32),
        ("i64", "integer", 64, np.int64),
        ("index", "integer", 64, np.int64),
        ("ui8", "unsigned", 8, np.uint8),
        ("ui16", "unsigned", 16, np.uint16),
        ("ui32", "unsigned", 32, np.uint32),
        ("f4E2M1FN", "float", 4, ml_dtypes.float4_e2m1fn),
        ("f6E2M3FN", "float", 6, ml_dtypes.float6_e2m3fn),
        ("f6E3M2FN", "float", 6, ml_dtypes.float6_e3m2fn),
        ("f8E4M3FN", "float", 8, ml_dtypes.float8_e4m3fn),
        ("f8E4M3FNUZ", "float", 8, ml_dtypes.float8_e4m3fnuz),
        ("f8E4M3B11FNUZ", "float", 8, ml_dtypes.float8_e4m3b11fnuz),
        ("f8E5M2", "float", 8, ml_dtypes.float8_e5m2),
        ("f8E5M2FNUZ", "float", 8, ml_dtypes.float8_e5m2fnuz),
        ("f8E8M0FNU", "float", 8, ml_dtypes.float8_e8m0fnu),
        ("bf16", "float", 16, ml_dtypes.bfloat16),
        ("f16", "float", 16, np.float16),
        ("f32", "float", 32, np.float32),
        ("f64", "float", 64, np.float64),
    ]
}
MXINT8 = "!tosa.mxint8"  # fixed point with six fraction bits, held as its raw byte
ELEMENTS[MXINT8] = Element("fixed", 8, np.dtype(np.int8))
# With the element of their data. A lane is held as its data's bits, and above those the byte of its block's scale.
BLOCK_SCALED = {
    f"!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:{narrow}>": narrow
    for narrow in ("f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E4M3FN", "f8E5M2", MXINT8)
}
ELEMENTS |= {name: Element("scaled", 8 + ELEMENTS[x].bits, np.dtype(np.uint16)) for name, x in BLOCK_SCALED.items()}


def family(element: str) -> str:
    return ELEMENTS[element].family if element in ELEMENTS else "unknown"


def width(element: str) -> int:
    """The number of bits, or 0 for an element type that we do not know."""
    return ELEMENTS[element].bits if element in ELEMENTS else 0


def to_bits(array: Array, element: str) -> Array:
    """Each element's bit pattern, zero-extended to uint64."""
    raw = np.asarray(array).view(f"u{array.dtype.itemsize}").astype(np.uint64)
    return np.asarray(raw & np.uint64(2 ** width(element) - 1))


def from_bits(bits: Any, element: str) -> Array:
    """The elements with these low bits."""
    dtype = ELEMENTS[element].dtype
    low = np.asarray(bits).astype(np.uint64) & np.uint64(2 ** width(element) - 1)
    return np.asarray(low).astype(f"u{dtype.itemsize}").view(dtype)


def bits_of(number: float, element: str) -> int:
    """The bit pattern of `number`, as the signed 64-bit integer that a `Constant` holds."""
    if family(element) == "float":
        with np.errstate(all="ignore"):
            pattern = int(to_bits(np.asarray(number, np.float64).astype(ELEMENTS[element].dtype), element))
    else:
        pattern = int(number) % 2 ** width(element)
    return pattern - 2**64 if pattern >= 2**63 else pattern


def numbers_of(data: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(data).astype(np.float64)


@functools.cache
def special_bits(element: str) -> tuple[int, ...]:
    """The values that break rules, plainest first, as a `Constant` holds them."""
    bits, top = width(element), 1 << width(element) - 1
    if family(element) != "float":
        numbers = [0, 1, 2, -1, 3, 4, 8, -2, 7, bits - 1, bits, bits // 2, top - 1, -top, 1 - top, top // 2, 255, 16]
        return tuple(dict.fromkeys(bits_of(number, element) for number in numbers))
    values = [0.0, 1.0, -0.0, 2.0, -1.0, 0.5, 3.0, math.inf, -math.inf, math.nan, 4.0, -2.5, 1.5, 0.1, 128.0, -129.0]
    patterns = [bits_of(value, element) % 2**bits for value in values]
    largest = next(each for each in (bits_of(math.inf, element) - 1, top - 1, top - 2) if _is_finite(each, element))
    patterns += [1, top | 1, largest % top, top | largest % top, patterns[1] + 1, patterns[1] - 1]
    return tuple(dict.fromkeys(each - 2**64 if each >= 2**63 else each for each in patterns))


def _is_finite(bits: int, element: str) -> bool:
    return bool(np.isfinite(numbers_of(from_bits(np.int64(bits), element))))
