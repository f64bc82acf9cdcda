"""Buffers: their views, loads and stores."""

import math

from eqsat.ir.errors import require
from eqsat.ir.kind import Kind
from eqsat.ir.ops.packing import propose_bitcast, regrouped
from eqsat.ir.sites import (
    Site,
    Want,
    box_within,
    larger,
    propose_reshape,
)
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

    @classmethod
    def propose(cls, site: Site) -> None:
        propose_reshape(site, site.result(("memref",)))


class ViewBitcast(Kind):
    """The same memory as elements of another width. As on a TPU, rows pack together, the first in the low bits."""

    element: str

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (regrouped(_buffer(operands[0]), self.element, operands[0].rank - 2),)

    @classmethod
    def propose(cls, site: Site) -> None:
        propose_bitcast(site, is_view=True)


class ViewSlice(Kind):
    """A box of the same memory, with one start operand for each axis."""

    sizes: Shape

    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(len(operands) - 1 == len(self.sizes) == _buffer(operands[0]).rank, "there is one start for each axis")
        require(all(size >= 0 for size in self.sizes), "a sliced view is static")
        return (operands[0].with_shape(self.sizes),)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("memref",), least_rank=1)
        whole = site.operand(0, result.with_shape(larger(site.choices, result.shape)))
        site.rest(lambda earlier: Type("scalar", "i32"), whole.rank)
        site.attribute("sizes", box_within(site, whole.shape, result.shape)[1])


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

    @classmethod
    def propose(cls, site: Site) -> None:
        is_write = cls.memory == "write"
        buffer = site.operand(int(is_write), _buffer_for(site))
        sizes = _window(cls, site, buffer.with_shape(tuple([n if n >= 0 else 4 for n in buffer.shape])))
        is_scalar = math.prod(sizes) == 1 and site.want.container != "vector" and site.choices.chance(0.5)
        value = (
            Type("scalar", buffer.element)
            if is_scalar
            else Type("vector", buffer.element, _accessed_shape(site, sizes))
        )
        if cls is Load:
            is_scalar = site.attribute("container", value.container) == "scalar"
            site.attribute("shape", () if is_scalar else value.shape)
        elif cls is Store:
            site.operand(0, value)
        elif cls.arity == 3:
            value = site.operand(0 if is_write else 2, Type("vector", buffer.element, sizes))
            site.operand(2 if is_write else 1, value.with_element("i1"))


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


def _buffer_for(site: Site) -> Want:
    """Often of rank 3 or more with an even number of rows, as packed accesses need."""
    choices, want = site.choices, site.want
    element = want.element or choices.pick(("f32", "bf16", "i8", "i32", "i16", "f8E5M2", "i4", "i64"))
    if want.shape and not choices.chance(0.5):
        return Want("memref", element, larger(choices, want.shape))
    shape = [choices.between(1, 4) for _ in range(choices.pick((1, 2, 3, 3, 3, 4, 4)))]
    shape[-2:] = [choices.pick((2, 4, 1, 3, 4, 8, 8, 5)), choices.between(1, 3)][-len(shape) :]
    return Want("memref", element, site.widened(tuple(shape)))


def _window(kind: type[Access], site: Site, buffer: Type) -> Shape:
    choices, hoped = site.choices, site.want.shape
    count = len(site.rest(lambda _: INDEX, choices.pick((0, 0, 1, 1, 2))))
    # The last axis is mostly taken whole, and so has no index.
    dynamic = sorted(choices.shuffled(range(buffer.rank)), key=lambda n: n == buffer.rank - 1 and choices.chance(0.5))
    dynamic = dynamic[:count]
    scales = site.attribute(
        "scales", tuple([choices.pick((1, 1, 2)) * (axis in dynamic) for axis in range(buffer.rank)])
    )
    sizes = tuple(
        [
            min(choices.pick((n, 1, 2, n, 4, 3, n, n - n % 2 or 1) if n < 64 else (n, n // 2, n // 4)), n)
            for n in buffer.shape
        ]
    )
    sizes = tuple([max(size // 2, 1) if scale else size for size, scale in zip(sizes, scales, strict=True)])
    if hoped and len(hoped) == buffer.rank and all(0 < a <= b for a, b in zip(hoped, buffer.shape, strict=True)):
        sizes = hoped
    sizes = tuple(site.attribute("sizes", sizes))
    room = [(n - 1) // max(size - 1, 1) for size, n in zip(sizes, buffer.shape, strict=True)]
    strides = site.attribute("strides", tuple([max(min(choices.pick((1, 1, 1, 2, 3)), most), 1) for most in room]))
    spare = [n - 1 - (size - 1) * stride for n, size, stride in zip(buffer.shape, sizes, strides, strict=True)]
    offsets = [choices.between(0, n // (1 + scale)) for n, scale in zip(spare, scales, strict=True)]
    aligned = [offset - offset % size for offset, size in zip(offsets, sizes, strict=True)]
    offsets = choices.pick((aligned, offsets))
    if kind in (MaskedLoad, MaskedStore) and choices.chance(0.15):  # lanes that are off may lie outside
        offsets[-1] = choices.pick((spare[-1] + 1, -1))
    site.attribute("offsets", tuple(offsets))
    return sizes


def _accessed_shape(site: Site, sizes: Shape) -> Shape:
    if site.want.shape is not None and math.prod(site.want.shape) == math.prod(sizes):
        return site.want.shape
    merged = [(*sizes[:-count], math.prod(sizes[-count:])) for count in (2, 2, 3)]
    rows = math.prod(sizes[:-1])
    height = rows // site.choices.divisor(rows)
    same_lanes = site.choices.pick(((rows, *sizes[-1:]), (rows // height, height, *sizes[-1:])))
    return site.choices.pick((sizes, sizes, site.choices.reshaped(sizes), *merged, same_lanes, same_lanes))
