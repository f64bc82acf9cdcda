"""Ops that move elements without changing them."""

import math

from eqsat.ir.errors import require
from eqsat.ir.extents import volume
from eqsat.ir.kind import Kind
from eqsat.ir.types import INDEX, Shape, Type

POISON_LANE = -1  # in a shuffle's mask or a position
DYNAMIC = -2  # in a position: the next index operand supplies it


def _shaped(operand: Type) -> Type:
    require(operand.is_shaped, "the operand is a vector or a tensor")
    return operand


class Identity(Kind):
    """Gives back its operand, of any type."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return operands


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
        require(volume(source.shape) == volume(self.shape), "a reshape keeps the number of elements")
        return (source.with_shape(self.shape),)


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


class SliceAway(Kind):
    """A box without some of its axes of extent 1."""

    starts: Shape
    sizes: Shape
    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        _check_box(_shaped(operands[0]), self.starts, self.sizes)
        remaining = iter(self.sizes)
        drops_ones = all(extent in remaining for extent in self.shape) and volume(self.shape) == volume(self.sizes)
        require(drops_ones and len(self.shape) < len(self.sizes), "only axes of extent 1 are dropped")
        return (operands[0].with_shape(self.shape),)


class Pad(Kind):
    """Puts the second operand's one element before and after the first, so many times along each axis."""

    before: Shape
    after: Shape

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, filler = map(_shaped, operands)
        require(filler == source.with_shape((1,)), "the filler is one element")
        require(len(self.before) == len(self.after) == source.rank, "there are two amounts for each axis")
        axes = list(zip(source.shape, self.before, self.after, strict=True))
        require(all(min(axis) >= 0 or axis[1:] == (0, 0) for axis in axes), "a padded extent is known")
        return (source.with_shape(tuple(map(sum, axes))),)


class Reverse(Kind):
    axis: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(0 <= self.axis < _shaped(operands[0]).rank, "the axis is out of range")
        return operands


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


class FromElements(Kind):
    """A vector of these scalars, in row-major order."""

    shape: Shape

    arity = 0
    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(min((1, *self.shape)) > 0 and len(operands) == math.prod(self.shape), "each element takes a scalar")
        require(set(operands) == {Type("scalar", operands[0].element)}, "the scalars differ in type")
        return (Type("vector", operands[0].element, self.shape),)


class ToElements(Kind):
    """Each element of a vector, in row-major order, as a result of its own."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0].container == "vector" and operands[0].size > 1, "the operand is a vector of several lanes")
        return (Type("scalar", operands[0].element),) * operands[0].size


class Interleave(Kind):
    """Takes from each operand in turn along the last axis. A 0-D operand is one lane."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        even, odd = operands
        require(even.container == "vector" and even == odd, "the operands are vectors of one type")
        *rows, lanes = even.shape or (1,)
        return (even.with_shape((*rows, 2 * lanes)),)


class Deinterleave(Kind):
    """The even and the odd positions of the last axis."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        *rows, lanes = operands[0].shape or (1,)
        require(operands[0].container == "vector" and lanes % 2 == 0, "the last axis of a vector holds pairs")
        return (operands[0].with_shape((*rows, lanes // 2)),) * 2
