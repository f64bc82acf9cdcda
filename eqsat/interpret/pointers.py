"""Memory as Triton sees it: one address space, in which each array has a range of its own."""

import numpy as np

from eqsat.ir import Form, ops
from eqsat.ir.elements import Array, to_bits
from eqsat.ir.errors import Undefined
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.scalars import apply

_RANGE_BITS = 44  # so far apart that a stray pointer does not land in another array


class AddressSpace:
    """A pointer is its address in bytes, as an int64."""

    def __init__(self) -> None:
        self._bytes: list[Lanes] = []

    def map(self, memory: Lanes) -> Lanes:
        """A pointer to the first element of a contiguous array. Its poison has one entry for each byte."""
        self._bytes.append(Lanes(memory.data.reshape(-1).view(np.uint8), memory.poison))
        return Lanes.of(np.array(len(self._bytes) << _RANGE_BITS, np.int64))

    def _ranges(self, addresses: Array, size: int) -> list[tuple[Lanes, Array, Array]]:
        """For each array touched: its bytes, which of the addresses are in it, and the positions of their bytes."""
        numbers, offsets = np.divmod(addresses, 1 << _RANGE_BITS)
        found = []
        for number in np.unique(numbers):
            chosen = numbers == number
            if not 0 < number <= len(self._bytes) or offsets[chosen].max() + size > self._bytes[number - 1].data.size:
                raise Undefined("a load or store is out of bounds")
            found.append((self._bytes[number - 1], chosen, offsets[chosen][:, None] + np.arange(size)))
        return found

    def read(self, addresses: Array, dtype: np.dtype[np.generic]) -> Lanes:
        data, poison = np.zeros((len(addresses), dtype.itemsize), np.uint8), np.zeros(len(addresses), bool)
        for memory, chosen, where in self._ranges(addresses, dtype.itemsize):
            data[chosen], poison[chosen] = memory.data[where], memory.poison[where].any(-1)
        return Lanes(data.view(dtype)[:, 0], poison)

    def write(self, addresses: Array, values: Lanes) -> None:
        data = np.ascontiguousarray(values.data)[:, None].view(np.uint8)
        for memory, chosen, where in self._ranges(addresses, values.data.itemsize):
            memory.data[where], memory.poison[where] = data[chosen], values.poison[chosen][:, None]

    def access(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        """A load, store or atomic. By default a lane that is off reads 0, as in Triton's own interpreter."""
        kind, pointers = form.kind, operands[0]
        dtype = ops.pointee_dtype(form.operands[0].element)
        mask = operands[kind.arity] if operands[kind.arity :] else Lanes.of(np.ones(pointers.data.shape, bool))
        if mask.poison.any() or pointers.poison[mask.data].any():
            raise Undefined("an address or a mask is poison")
        addresses = pointers.data[mask.data]
        values = [moved(lambda x: x[mask.data], each) for each in operands[1 : kind.arity]]
        if isinstance(kind, ops.PointerStore):
            self.write(addresses, values[0])
            return []
        is_load = isinstance(kind, ops.PointerLoad)
        found = self.read(addresses, dtype) if is_load else self._update(form, addresses, values)
        other = operands[2] if is_load and operands[2:] else Lanes.of(np.zeros(mask.data.shape, dtype))
        result = moved(np.array, other)
        result.data[mask.data], result.poison[mask.data] = found
        return [result]

    def _update(self, form: Form, addresses: Array, values: list[Lanes]) -> Lanes:
        """Lanes with the same address take turns, in row-major order."""
        kind, element, dtype = form.kind, form.result.element, values[0].data.dtype
        before = Lanes(np.zeros(len(addresses), dtype), np.zeros(len(addresses), bool))
        waiting = np.arange(len(addresses))
        while waiting.size:
            first = np.unique(addresses[waiting], return_index=True)[1]
            turn, waiting = waiting[first], np.delete(waiting, first)
            old = self.read(addresses[turn], dtype)
            *expected, new = (Lanes(each.data[turn], each.poison[turn]) for each in values)
            if expected:
                same = to_bits(old.data, element) == to_bits(expected[0].data, element)
                new = apply("select", [Lanes(same, old.poison | expected[0].poison), new, old], element, element)
            elif isinstance(kind, ops.AtomicUpdate) and kind.operation != "exchange":
                new = apply(kind.operation, [old, new], element, element)
            self.write(addresses[turn], new)
            before.data[turn], before.poison[turn] = old
        return before
