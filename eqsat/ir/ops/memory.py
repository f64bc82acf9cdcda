"""Buffers: their views, loads and stores."""

import math

from eqsat.ir.errors import require
from eqsat.ir.kind import Kind
from eqsat.ir.ops.compute import regrouped
from eqsat.ir.types import INDEX, Shape, Type


def _buffer(operand: Type) -> Type:
    require(operand.container == "memref", "the operand is a buffer")
    return operand


class ViewReshape(Kind):
    """The same memory in the same row-major order."""

    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        result = _buffer(operands[0]).with_shape(self.shape)
        require(result.is_static and operands[0].is_static, "a reshaped view is static")
        require(result.size == operands[0].size, "a reshape keeps the number of elements")
        return (result,)


class ViewBitcast(Kind):
    """The same memory as elements of another width. As on a TPU, rows pack together, the first in the low bits."""

    element: str

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (regrouped(_buffer(operands[0]), self.element, operands[0].rank - 2),)


class ViewSlice(Kind):
    """A box of the same memory, with one start operand for each axis."""

    sizes: Shape

    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(len(operands) - 1 == len(self.sizes) == _buffer(operands[0]).rank, "there is one start for each axis")
        require(all(size >= 0 for size in self.sizes), "a sliced view is static")
        return (operands[0].with_shape(self.sizes),)


class Access(Kind, abstract=True):
    """Touches, along each axis of a buffer, `sizes` elements `strides` apart from `offsets + scales * index`.

    There is one index operand for each nonzero scale. The elements, in row-major order, are the value's. A value
    whose shape is not `sizes` is an access fused with a reshape.
    """

    scales: Shape
    offsets: Shape
    strides: Shape
    sizes: Shape

    variadic = True

    def check(self, buffer: Type, indices: tuple[Type, ...], value: Type) -> None:
        window = (self.scales, self.offsets, self.strides, self.sizes)
        require(all(len(each) == _buffer(buffer).rank for each in window), "the window has the buffer's rank")
        require(indices == (INDEX,) * sum(map(bool, self.scales)), "each nonzero scale takes an index")
        require(value.container in ("scalar", "vector") and value.element == buffer.element, "elements differ")
        require(value.size == math.prod(self.sizes), "the value fills the window")
        for scale, offset, stride, size, extent in zip(*window, buffer.shape, strict=True):
            inside = scale != 0 or (offset >= 0 and (extent < 0 or offset + (size - 1) * stride < extent))
            inside |= isinstance(self, MaskedLoad | MaskedStore)  # lanes that are off may lie anywhere
            require(inside and stride >= 0 and size > 0, "the window is out of bounds")


class Load(Access):
    """Operands: the buffer, then the indices."""

    container: str
    shape: Shape

    memory = "read"

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        result = Type(self.container, operands[0].element, self.shape)
        self.check(operands[0], operands[1:], result)
        return (result,)


class MaskedLoad(Access):
    """Operands: the buffer, the mask, the value of the lanes that are off, then the indices."""

    arity = 3
    memory = "read"

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        buffer, mask, other = operands[:3]
        require(mask == other.with_element("i1"), "the mask has the value's shape")
        self.check(buffer, operands[3:], other)
        return (other,)


class Write(Access, abstract=True):
    memory = "write"

    def check(self, buffer: Type, indices: tuple[Type, ...], value: Type) -> None:
        super().check(buffer, indices, value)
        pairs = zip(self.strides, self.sizes, strict=True)
        require(all(stride > 0 or size == 1 for stride, size in pairs), "a store writes each element once")


class Store(Write):
    """Operands: the value, the buffer, then the indices."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        self.check(operands[1], operands[2:], operands[0])
        return ()


class MaskedStore(Write):
    """Operands: the value, the buffer, the mask, then the indices."""

    arity = 3

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[2] == operands[0].with_element("i1"), "the mask has the value's shape")
        self.check(operands[1], operands[3:], operands[0])
        return ()
