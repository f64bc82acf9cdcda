"""Ops that cut a box out of a value, or put boxes together."""

import numpy as np

from eqsat.ir.elements import Array
from eqsat.ir.errors import require
from eqsat.ir.extents import volume
from eqsat.ir.kind import Form, Layout, Rearrangement
from eqsat.ir.lanes import aligned, box, replaced, resolved
from eqsat.ir.ops.layout import shaped
from eqsat.ir.sites import (
    Site,
    Want,
    box_within,
    larger,
    some_axis,
    source_for,
    with_extent,
)
from eqsat.ir.types import Shape, Type
from eqsat.ir.views.maps import IndexMap, strided


class Slice(Layout):
    """A box of the same rank."""

    starts: Shape
    sizes: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        _check_box(shaped(operands[0]), self.starts, self.sizes)
        return (operands[0].with_shape(self.sizes),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        return strided(source, self.starts, self.sizes)

    def move(self, form: Form, *arrays: Array) -> Array:
        return arrays[0][box(self.starts, aligned(self.sizes, arrays[0]))]

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result()
        sizes = site.fixed("sizes") or result.shape
        earlier = [each for each in site.argument_shapes() if len(each) == len(sizes)]
        source = source_for(
            site, result, earlier[-1] if earlier and not site.choices.chance(0.3) else larger(site.choices, sizes)
        )
        starts, sizes = box_within(site, source.shape, sizes)
        site.attribute("starts", starts)
        site.attribute("sizes", sizes)


class SliceAway(Layout):
    """A box without some of its axes of extent 1."""

    starts: Shape
    sizes: Shape
    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        _check_box(shaped(operands[0]), self.starts, self.sizes)
        remaining = iter(self.sizes)
        drops_ones = all(extent in remaining for extent in self.shape) and volume(self.shape) == volume(self.sizes)
        require(drops_ones and len(self.shape) < len(self.sizes), "only axes of extent 1 are dropped")
        return (operands[0].with_shape(self.shape),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        return strided(source, self.starts, self.sizes).reshaped(result)

    def move(self, form: Form, *arrays: Array) -> Array:
        (whole,) = arrays
        part = whole[box(self.starts, aligned(self.sizes, whole))]
        return part.reshape(resolved(self.shape, form.operands[0].shape, whole))

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result(("tensor",))
        axis = choices.between(0, result.rank)
        sizes = site.attribute("sizes", (*result.shape[:axis], 1, *result.shape[axis:]))
        starts = site.attribute("starts", tuple([choices.between(0, 2) for _ in sizes]))
        whole = tuple([start + size + choices.between(0, 1) for start, size in zip(starts, sizes, strict=True)])
        site.operand(0, Want("tensor", site.want.element, whole))
        site.attribute("shape", result.shape)


class Pad(Rearrangement):
    """Puts the second operand's one element before and after the first, so many times along each axis."""

    before: Shape
    after: Shape

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, filler = map(shaped, operands)
        require(filler in (source.with_shape((1,)), source.with_shape(())), "the filler is one element")
        require(len(self.before) == len(self.after) == source.rank, "there are two amounts for each axis")
        axes = list(zip(source.shape, self.before, self.after, strict=True))
        require(all(min(axis) >= 0 or axis[1:] == (0, 0) for axis in axes), "a padded extent is known")
        return (source.with_shape(tuple(map(sum, axes))),)

    def move(self, form: Form, *arrays: Array) -> Array:
        source, filler = arrays
        shape = tuple(map(sum, zip(self.before, source.shape, self.after, strict=True)))
        return replaced(np.broadcast_to(filler.reshape(()), shape), box(self.before, source.shape), source)

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result(("tensor",), least_rank=1)
        inner = tuple([n if n < 2 or choices.chance(0.5) else choices.between(1, n) for n in result.shape])
        source = site.operand(0, Want("tensor", site.want.element, inner))
        site.operand(1, source.with_shape(choices.pick(((1,), (1,), ()))))
        spare = [n - m if source.shape == inner else 0 for n, m in zip(result.shape, source.shape, strict=False)]
        before = site.attribute("before", tuple([choices.between(0, room) for room in spare]))
        site.attribute("after", tuple([max(room - count, 0) for room, count in zip(spare, before, strict=True)]))


class InsertSlice(Rearrangement):
    """The second operand, with a box replaced by the first. A first operand of lower rank gains leading 1s."""

    starts: Shape

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        part, whole = map(shaped, operands)
        require(part.with_shape(whole.shape) == whole, "the operands differ in element")
        _check_box(whole, self.starts, (1,) * (whole.rank - part.rank) + part.shape)
        return (whole,)

    def move(self, form: Form, *arrays: Array) -> Array:
        part, whole = arrays
        return replaced(whole, box(self.starts, (1,) * (whole.ndim - part.ndim) + part.shape), part)

    @classmethod
    def propose(cls, site: Site) -> None:
        whole = site.operand(1, site.result())
        _, sizes = box_within(site, whole.shape, (-9,))
        part = site.operand(0, whole.with_shape(sizes[1:] if sizes[1:] and site.choices.chance(0.15) else sizes))
        site.attribute("starts", box_within(site, whole.shape, (1,) * (whole.rank - part.rank) + part.shape)[0])


def _check_box(whole: Type, starts: Shape, sizes: Shape) -> None:
    require(len(starts) == len(sizes) == whole.rank, "there is one start and size for each axis")
    for start, size, extent in zip(starts, sizes, whole.shape, strict=True):
        inside = start >= 0 and size >= 0 and start + size <= extent
        require(inside or (start, size) == (0, extent), "the slice is out of bounds")


class Concatenation(Rearrangement, abstract=True):
    axis: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        first = shaped(operands[0])
        require(0 <= self.axis < first.rank, "the axis is out of range")
        before, after = first.shape[: self.axis], first.shape[self.axis + 1 :]
        for part in operands:
            fits = part.rank == first.rank and part == first.with_shape((*before, part.shape[self.axis], *after))
            require(fits and part.shape[self.axis] >= 0, "the parts differ off the axis")
        return (first.with_shape((*before, sum(part.shape[self.axis] for part in operands), *after)),)

    def move(self, form: Form, *arrays: Array) -> Array:
        return np.concatenate(arrays, self.axis)

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result(least_rank=1)
        axis = some_axis(site, result.rank)
        total = result.shape[axis]

        def part(earlier: list[Type]) -> Want:
            if not earlier:
                return Want(
                    result.container, site.want.element, with_extent(result.shape, axis, choices.between(1, total - 1))
                )
            left = total - sum(each.shape[axis] for each in earlier)
            extent = left if left > 0 else choices.between(1, 2)
            return Want.like(earlier[0].with_shape(with_extent(earlier[0].shape, axis, extent)))

        if cls.variadic:
            site.rest(part, choices.between(0, 3))
        else:
            first, second = site.order()
            site.operand(second, part([site.operand(first, part([]))]))


class Concat(Concatenation):
    """Joins two parts: the form that rules work on."""

    arity = 2


class ConcatAll(Concatenation):
    """Joins any number of parts at once."""

    arity = 0
    variadic = True


def concatenation(axis: int, count: int) -> Concatenation:
    return Concat(axis) if count == 2 else ConcatAll(axis)
