"""Ops that move elements without changing them."""

import math
from collections import Counter

from eqsat.ir.errors import require
from eqsat.ir.kind import Kind
from eqsat.ir.types import INDEX, Shape, Type

POISON_LANE = -1  # in a shuffle's mask or a position
DYNAMIC = -2  # in a position: the next index operand supplies it


def _shaped(operand: Type) -> Type:
    require(operand.is_shaped, "the operand is a vector or a tensor")
    return operand


class Splat(Kind):
    """Repeats a scalar."""

    container: str
    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        result = Type(self.container, operands[0].element, self.shape)
        require(operands[0].container == "scalar" and result.is_shaped and result.is_static, "a splat takes a scalar")
        return (result,)


class Broadcast(Kind):
    """Stretches extents of 1 and adds leading axes, as NumPy does."""

    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = _shaped(operands[0])
        pairs = zip(reversed(source.shape), reversed(self.shape), strict=False)
        fits = source.rank <= len(self.shape) and all(old == new or (old == 1 and new >= 0) for old, new in pairs)
        require(fits, "the operand does not broadcast to this shape")
        return (source.with_shape(self.shape),)


class Tile(Kind):
    """Repeats the whole operand along each axis."""

    multiples: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = _shaped(operands[0])
        require(len(self.multiples) == source.rank, "there is one multiple for each axis")
        pairs = list(zip(source.shape, self.multiples, strict=True))
        require(all(times == 1 or (times > 1 and extent >= 0) for extent, times in pairs), "a tiled extent is known")
        return (source.with_shape(tuple(extent * times for extent, times in pairs)),)


class ShapeCast(Kind):
    """The same elements in the same row-major order."""

    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = _shaped(operands[0])
        require(_volume(source.shape) == _volume(self.shape), "a reshape keeps the number of elements")
        return (source.with_shape(self.shape),)


def _volume(shape: Shape) -> tuple[int, Counter[int]]:
    return math.prod(extent for extent in shape if extent >= 0), Counter(extent for extent in shape if extent < 0)


class Transpose(Kind):
    """Axis i of the result is axis permutation[i] of the operand."""

    permutation: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = _shaped(operands[0])
        require(sorted(self.permutation) == list(range(source.rank)), "not a permutation of the axes")
        return (source.with_shape(tuple(source.shape[axis] for axis in self.permutation)),)


class Slice(Kind):
    """A box of the same rank."""

    starts: Shape
    sizes: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        _check_box(_shaped(operands[0]), self.starts, self.sizes)
        return (operands[0].with_shape(self.sizes),)


class InsertSlice(Kind):
    """The second operand, with a box replaced by the first. A first operand of lower rank gains leading 1s."""

    starts: Shape

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        part, whole = map(_shaped, operands)
        require(part.with_shape(whole.shape) == whole, "the operands differ in element")
        _check_box(whole, self.starts, (1,) * (whole.rank - part.rank) + part.shape)
        return (whole,)


def _check_box(whole: Type, starts: Shape, sizes: Shape) -> None:
    require(len(starts) == len(sizes) == whole.rank, "there is one start and size for each axis")
    for start, size, extent in zip(starts, sizes, whole.shape, strict=True):
        inside = start >= 0 and size >= 0 and start + size <= extent
        require(inside or (start, size) == (0, extent), "the slice is out of bounds")


class Concatenation(Kind, abstract=True):
    axis: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        first = _shaped(operands[0])
        require(0 <= self.axis < first.rank, "the axis is out of range")
        before, after = first.shape[: self.axis], first.shape[self.axis + 1 :]
        for part in operands:
            fits = part.rank == first.rank and part == first.with_shape((*before, part.shape[self.axis], *after))
            require(fits and part.shape[self.axis] >= 0, "the parts differ off the axis")
        return (first.with_shape((*before, sum(part.shape[self.axis] for part in operands), *after)),)


class Concat(Concatenation):
    """Joins two parts: the form that rules work on."""

    arity = 2


class ConcatAll(Concatenation):
    """Joins any number of parts at once."""

    arity = 0
    variadic = True


def concatenation(axis: int, count: int) -> Concatenation:
    return Concat(axis) if count == 2 else ConcatAll(axis)


class Roll(Kind):
    """Moves element i of `axis` to (i + shift) mod the extent."""

    shift: int
    axis: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = _shaped(operands[0])
        require(0 <= self.axis < source.rank and 0 <= self.shift < source.shape[self.axis], "the roll is out of range")
        return (source,)


class Shuffle(Kind):
    """Picks rows of two operands laid end to end. A 0-D operand is one row."""

    mask: Shape

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        first, second = map(_shaped, operands)
        row = first.shape[1:]
        fits = first.rank == second.rank and first.with_shape(row) == second.with_shape(second.shape[1:])
        require(fits and first.is_static and second.is_static, "the operands' rows differ")
        rows = first.shape[0] + second.shape[0] if first.rank else 2
        require(bool(self.mask) and all(POISON_LANE <= lane < rows for lane in self.mask), "the mask is out of range")
        return (first.with_shape((len(self.mask), *row)),)


class Positioned(Kind, abstract=True):
    position: Shape

    def part_of(self, whole: Type, indices: tuple[Type, ...]) -> Type:
        require(_shaped(whole).is_static and len(self.position) <= whole.rank, "the position is too long")
        require(indices == (INDEX,) * self.position.count(DYNAMIC), "each dynamic position takes an index")
        pairs = zip(self.position, whole.shape, strict=False)
        require(all(DYNAMIC <= index < extent for index, extent in pairs), "the position is out of range")
        rest = whole.shape[len(self.position) :]
        return whole.with_shape(rest) if rest else Type("scalar", whole.element)


class Extract(Positioned):
    """What lies at a position of the leading axes: a scalar if that is all of them."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (self.part_of(operands[0], operands[1:]),)


class ExtractAt(Extract):
    """Extract, with DYNAMIC positions. Out of range, the result is poison."""

    variadic = True


class Insert(Positioned):
    """The second operand, with the first at a position."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0] == self.part_of(operands[1], operands[2:]), "the inserted value does not fit")
        return (operands[1],)


class InsertAt(Insert):
    """Insert, with DYNAMIC positions. Out of range, the result is poison."""

    variadic = True
