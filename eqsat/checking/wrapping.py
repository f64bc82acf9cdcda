"""An address space for running Triton kernels on random arguments."""

import math
from collections.abc import Iterator

import numpy as np

from eqsat.interpret import Buffer, Lanes, Undefined
from eqsat.interpret.pointers import AddressSpace
from eqsat.ir import Shape
from eqsat.ir.elements import Array
from eqsat.ir.lanes import moved

_HALF_RANGE_BITS = 44


class WrappingSpace(AddressSpace):
    """Random sizes and strides would leave any array, so each pointer wraps around in its own."""

    def __init__(self) -> None:
        super().__init__()
        self.buffers: list[Buffer] = []

    def pointers(self, buffer: Buffer, shape: Shape) -> Lanes:
        if buffer not in self.buffers:
            self.buffers.append(buffer)
        offsets = np.arange(math.prod(shape)).reshape(shape) * buffer.read().data.itemsize
        return Lanes.of(offsets + (2 * self.buffers.index(buffer) + 1 << _HALF_RANGE_BITS))

    def _places(self, addresses: Array, size: int) -> Iterator[tuple[Buffer, Array, Array]]:
        numbers, offsets = np.divmod(addresses, 2 << _HALF_RANGE_BITS)
        for number in np.unique(numbers):
            if not 0 <= number < len(self.buffers):
                raise Undefined("a load or store is out of bounds")
            starts = offsets[numbers == number][:, None] - (1 << _HALF_RANGE_BITS)
            yield (
                self.buffers[number],
                numbers == number,
                (starts + np.arange(size)) % self.buffers[number].read().data.nbytes,
            )

    def bytes_at(self, addresses: Array, size: int) -> Array:
        """A number for each byte touched, which is the same however its address wrapped."""
        places = self._places(addresses, size)
        numbers = [where.reshape(-1) + (self.buffers.index(each) << _HALF_RANGE_BITS) for each, _, where in places]
        return np.concatenate([np.zeros(0, np.int64), *numbers])

    def read(self, addresses: Array, dtype: np.dtype[np.generic]) -> Lanes:
        data, poison = np.zeros((len(addresses), dtype.itemsize), np.uint8), np.zeros(len(addresses), bool)
        for buffer, chosen, where in self._places(addresses, dtype.itemsize):
            held = buffer.read()
            data[chosen], poison[chosen] = (
                held.data.view(np.uint8)[where],
                held.poison[where // held.data.itemsize].any(-1),
            )
        return Lanes(data.view(dtype)[:, 0], poison)

    def write(self, addresses: Array, values: Lanes) -> None:
        data = np.ascontiguousarray(values.data)[:, None].view(np.uint8)
        for buffer, chosen, where in self._places(addresses, values.data.itemsize):
            held = moved(np.array, buffer.read())
            held.data.view(np.uint8)[where] = data[chosen]
            held.poison[where // held.data.itemsize] = values.poison[chosen][:, None]
            buffer.write(held)
