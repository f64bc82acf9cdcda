"""TOSA's block-scaled casts, as Arm's reference model computes them. The OCP MX rule for the scale is another one."""

import numpy as np

from eqsat.ir.elements import BLOCK_SCALED, MXINT8, Array, from_bits, to_bits, width
from eqsat.ir.lanes import Lanes
from eqsat.ir.scalars import round_to

BLOCK = 32  # elements of the last axis that share a scale
SCALE = "f8E8M0FNU"

_BIAS = 127
_NAN_SCALE = 255
_MXINT8_UNIT = 64
# Halfway from each format's largest value to the next: a block is scaled so that it stays below.
CEILING = {"f4E2M1FN": 7, "f6E2M3FN": 7.75, "f6E3M2FN": 30, "f8E4M3FN": 464, "f8E5M2": 61440, MXINT8: 255 / 128}


def _blocks(array: Array) -> Array:
    return array.reshape(*array.shape[:-1], array.shape[-1] // BLOCK, BLOCK)


def dequantize(data: Lanes, scales: Lanes, narrow: str, wide: str) -> Lanes:
    numbers = data.data.astype(np.float32) / np.float32(_MXINT8_UNIT if narrow == MXINT8 else 1)
    exponents = to_bits(scales.data, SCALE).astype(np.int64)
    factors = np.where(exponents == _NAN_SCALE, np.nan, 2.0 ** (exponents - _BIAS)).astype(np.float32)
    product = (_blocks(numbers) * factors[..., None]).reshape(numbers.shape)
    return Lanes.of(round_to(product, wide), data.poison | np.repeat(scales.poison, BLOCK, -1))


def quantize(source: Lanes, narrow: str) -> tuple[Lanes, Lanes]:
    blocks = _blocks(source.data.astype(np.float64))
    finite = np.isfinite(blocks).all(-1)
    blocks = np.where(finite[..., None], blocks, 0)
    largest = np.abs(blocks).max(-1, initial=0)
    fraction, exponent = np.frexp(largest / CEILING[narrow])
    if narrow == "f8E4M3FN":  # its ceiling itself rounds down to a finite value
        exponent = exponent - (fraction == 0.5)
    exponent = np.where(largest == 0, -_BIAS, np.clip(exponent, -_BIAS, _BIAS))
    scaled = np.ldexp(blocks, -exponent[..., None]).reshape(source.data.shape)
    if narrow == MXINT8:
        data = np.clip(np.rint(scaled * _MXINT8_UNIT), -128, 127).astype(np.int8)
    else:
        data = round_to(scaled, narrow)
    poison = _blocks(source.poison).any(-1)
    scales = from_bits(np.where(finite, exponent + _BIAS, _NAN_SCALE), SCALE)
    # The data of a block whose scale is NaN has no meaning; we make it zeros.
    return Lanes.of(data, np.repeat(poison, BLOCK, -1)), Lanes.of(scales, poison)


def joined(data: Lanes, scales: Lanes, element: str) -> Lanes:
    """As one value of a block-scaled type."""
    narrow = BLOCK_SCALED[element]
    high = np.repeat(to_bits(scales.data, SCALE), BLOCK, -1) << np.uint64(width(narrow))
    poison = data.poison | np.repeat(scales.poison, BLOCK, -1)
    return Lanes.of(from_bits(high | to_bits(data.data, narrow), element), poison)


def parted(both: Lanes, element: str) -> tuple[Lanes, Lanes]:
    """The data and the scales. All lanes of a block hold its scale, and the first is asked."""
    narrow = BLOCK_SCALED[element]
    scales = from_bits(both.data[..., ::BLOCK] >> width(narrow), SCALE)
    return Lanes.of(from_bits(both.data, narrow), both.poison), Lanes.of(scales, both.poison[..., ::BLOCK])
