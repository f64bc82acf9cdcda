"""What the interpreter computes with: arrays whose lanes may be poison, and buffers."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eqsat.ir import EqsatError, Shape
from eqsat.ir.elements import ELEMENTS, Array, from_bits, to_bits, width


class CannotRun(EqsatError):
    """The program has an op whose meaning we do not know."""


class Undefined(EqsatError):
    """The program's behaviour on these inputs is undefined, as for a division by zero."""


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
        return Lanes.of(np.zeros(shape, ELEMENTS[element].dtype), True)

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


class Buffer(NamedTuple):
    """Memory, or a view of it. A packed view is no NumPy view, so each reads and writes its parent whole."""

    read: Callable[[], Lanes]
    write: Callable[[Lanes], None]
    strides: Shape | None = None  # in elements; Mosaic's buffers have indices, and no addresses

    @staticmethod
    def over(memory: Lanes) -> "Buffer":
        def write(contents: Lanes) -> None:
            memory.data[...], memory.poison[...] = contents

        return Buffer(lambda: moved(np.copy, memory), write)

    def viewed(self, forward: Callable[[Lanes], Lanes], backward: Callable[[Lanes, Lanes], Lanes]) -> "Buffer":
        """`backward` takes the view's new contents and the parent's old ones to the parent's new ones."""
        return Buffer(lambda: forward(self.read()), lambda contents: self.write(backward(contents, self.read())))


type Runtime = Lanes | Buffer
