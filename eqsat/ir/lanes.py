"""What ops compute with: arrays whose lanes may be poison."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eqsat.ir.elements import ELEMENTS, Array, from_bits, to_bits, width
from eqsat.ir.errors import Undefined
from eqsat.ir.types import Shape


@functools.lru_cache(maxsize=4096)
def _no_poison(shape: tuple[int, ...]) -> Array:
    return np.broadcast_to(False, shape)


class Lanes(NamedTuple):
    data: Array
    poison: Array  # of bools, in the shape of `data`

    @staticmethod
    def of(data: Array, poison: Array | bool = False) -> "Lanes":
        data = np.asarray(data)
        if poison is False:
            return Lanes(data, _no_poison(data.shape))
        poison = np.asarray(poison)
        return Lanes(data, poison if poison.shape == data.shape else np.broadcast_to(poison, data.shape))

    @staticmethod
    def all_poison(shape: tuple[int, ...], element: str) -> "Lanes":
        """A pointer is held as an i64."""
        return Lanes.of(np.zeros(shape, ELEMENTS.get(element, ELEMENTS["i64"]).dtype), True)

    def as_index(self) -> int:
        if self.poison.any():
            raise Undefined("an address or a branch depends on poison")
        return int(self.data)

    def regrouped(self, source: str, element: str, axis: int) -> "Lanes":
        """The same bits along `axis` as other elements, low bits first."""
        bits, poison = (np.moveaxis(each, axis, -1) for each in (to_bits(self.data, source), self.poison))
        unit = math.gcd(width(source), width(element))
        old, new = (np.arange(0, width(each), unit, dtype=np.uint64) for each in (source, element))
        grouped = (*bits.shape[:-1], bits.shape[-1] * len(old) // len(new), len(new))
        digits = ((bits[..., None] >> old) & np.uint64(2**unit - 1)).reshape(grouped)
        poison = np.repeat(poison, len(old), -1).reshape(grouped).any(-1)
        data = from_bits((digits << new).sum(-1, dtype=np.uint64), element)
        return Lanes(np.moveaxis(data, -1, axis), np.moveaxis(poison, -1, axis))


def moved(move: Callable[..., Array], *operands: Lanes) -> Lanes:
    """Applies a rearrangement to the data and to the poison alike."""
    data = move(*(operand.data for operand in operands))
    return Lanes(np.asarray(data), np.asarray(move(*(operand.poison for operand in operands))))


def box(starts: Shape, sizes: Shape) -> tuple[slice, ...]:
    return tuple(slice(start, start + size) for start, size in zip(starts, sizes, strict=True))


def replaced(whole: Array, where: object, part: Array) -> Array:
    result = np.array(whole)
    result[where] = part  # type: ignore[call-overload]
    return result


def resolved(shape: Shape, declared: Shape, operand: Array) -> Shape:
    """`shape`, each unknown extent taken from the operand that has it, or else whatever remains."""
    actual = dict(zip(declared, operand.shape, strict=True))
    resolved = tuple(extent if extent >= 0 else actual.get(extent, -1) for extent in shape)
    if -1 in resolved and operand.size % max(-math.prod(resolved), 1):
        raise Undefined("a reshape changes the number of elements")
    return resolved


def aligned(shape: Shape, operand: Array) -> Shape:
    """`shape`, each unknown extent taken from the same axis of the operand, counted from the last."""
    return tuple(extent if extent >= 0 else operand.shape[axis - len(shape)] for axis, extent in enumerate(shape))
