"""Elements, boxes and padding of tensors, at places that may be known only at run time."""

import math

import numpy as np

from eqsat.ir.errors import require
from eqsat.ir.lanes import Lanes, box, moved, replaced
from eqsat.ir.ops.dynamic import (
    UNKNOWN,
    Partial,
    Tensorial,
    a_tensor,
    check_indices,
    demand,
    fills,
    hidden,
    may_agree,
    planned_type,
    propose_entries,
)
from eqsat.ir.sites import Site
from eqsat.ir.types import Shape, Type


def is_inside(whole: Shape, offsets: Shape, sizes: Shape, strides: Shape) -> bool:
    """As far as MLIR's verifier can tell."""
    return len(whole) == len(offsets) == len(sizes) == len(strides) and all(
        min(extent, offset) < 0
        or (offset < extent and (min(size, stride) < 0 or 0 <= offset + (size - 1) * stride < extent))
        for extent, offset, size, stride in zip(whole, offsets, sizes, strides, strict=True)
    )


def padded_shape(source: Shape, before: Shape, after: Shape) -> Shape:
    return tuple([sum(axis) if min(axis) >= 0 else UNKNOWN for axis in zip(source, before, after, strict=True)])


class TensorOf(Tensorial):
    """A tensor of these scalars, in row-major order."""

    shape: Shape

    arity = 0
    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(min((1, *self.shape)) > 0 and len(operands) == math.prod(self.shape), "each element takes a scalar")
        require(set(operands) == {Type("scalar", operands[0].element)}, "the scalars differ in type")
        return (Type("tensor", operands[0].element, self.shape),)

    def value(self, operands: list[Lanes]) -> Lanes:
        return moved(lambda *scalars: np.stack(scalars).reshape(self.shape), *operands)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = planned_type(site)
        scalar = Type("scalar", result.element)
        count = len(site.rest(lambda _: scalar, max(result.size - (site.listed_count() or 0), 0)))
        site.attribute("shape", result.shape if count == result.size else (count,))


class Indexed(Partial, abstract=True):
    position: Shape

    variadic = True

    def element_of(self, whole: Type, indices: tuple[Type, ...]) -> Type:
        check_indices(indices, self.position)
        require(len(self.position) == a_tensor(whole).rank, "there is one index for each axis")
        return Type("scalar", whole.element)

    def value(self, operands: list[Lanes]) -> Lanes:
        whole, position = operands[self.arity - 1], self.numbers_of(operands, self.position)
        demand(all(0 <= index < extent for index, extent in zip(position, whole.data.shape, strict=True)))
        if isinstance(self, ElementAt):
            return moved(lambda x: x[position], whole)
        return moved(lambda part, x: replaced(x, position, part), operands[0], whole)

    @classmethod
    def propose(cls, site: Site) -> None:
        is_read = cls is ElementAt
        whole = planned_type(site)
        if is_read:
            whole = whole.with_shape(tuple([site.choices.between(1, 4) for _ in range(site.choices.between(0, 2))]))
        whole = site.operand(cls.arity - 1, whole)
        if not is_read:
            site.operand(0, Type("scalar", whole.element))
        propose_entries(site, position=tuple([site.choices.between(0, extent - 1) for extent in whole.shape]))


class ElementAt(Indexed):
    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (self.element_of(operands[0], operands[1:]),)


class WithElement(Indexed):
    """The second operand, with the first at a position."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0] == self.element_of(operands[1], operands[2:]), "the scalar is not the tensor's element")
        return (operands[1],)


class Boxed(Partial, abstract=True):
    offsets: Shape
    sizes: Shape
    strides: Shape
    kept: Shape  # the box's axes that the part has

    variadic = True

    def check(self, part: Shape, whole: Type, indices: tuple[Type, ...]) -> None:
        check_indices(indices, self.offsets, self.sizes, self.strides)
        require(is_inside(a_tensor(whole).shape, self.offsets, self.sizes, self.strides), "the box is out of bounds")
        require(fills(part, self.sizes, self.kept), "the sizes are not the part's")

    def value(self, operands: list[Lanes]) -> Lanes:
        whole, sizes = operands[self.arity - 1], self.sizes_of(operands, self.sizes)
        axes = []
        starts, steps = self.numbers_of(operands, self.offsets), self.numbers_of(operands, self.strides)
        for start, size, step, extent in zip(starts, sizes, steps, whole.data.shape, strict=True):
            demand(size == 0 or (0 <= start < extent and 0 <= start + (size - 1) * step < extent))
            axes.append(start + np.arange(size) * step)
        lanes, shape = np.ix_(*axes), tuple([sizes[axis] for axis in self.kept])
        if isinstance(self, BoxOf):
            return moved(lambda x: np.reshape(x[lanes], shape), whole)
        demand(operands[0].data.shape == shape and all(len(set(axis)) == len(axis) for axis in axes))
        return moved(lambda part, x: replaced(x, lanes, part.reshape(sizes)), operands[0], whole)

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, planned = site.choices, planned_type(site, 1)
        steps = tuple([choices.pick((1, 1, 1, 1, 2)) for _ in planned.shape])
        if cls is BoxOf:
            sizes, kept = planned.shape, tuple(range(planned.rank))
            if choices.chance(0.2):
                sizes, steps, kept = (1, *sizes), (1, *steps), tuple([axis + 1 for axis in kept])
            whole = tuple([size * step + choices.between(0, 2) for size, step in zip(sizes, steps, strict=True)])
        else:
            whole = planned.shape
            sizes = tuple(
                [choices.between(1, max(extent // step, 1)) for extent, step in zip(whole, steps, strict=True)]
            )
            sizes = (0, *sizes[1:]) if choices.chance(0.05) else sizes
            kept = tuple([axis for axis, size in enumerate(sizes) if size != 1 or choices.chance(0.7)])
        offsets = tuple(
            [choices.between(0, n - size * step) for n, size, step in zip(whole, sizes, steps, strict=True)]
        )
        part = tuple([sizes[axis] for axis in kept])
        site.attribute("kept", kept)
        if cls is BoxOf:
            site.attribute("shape", hidden(site, part, choices.pick((0, 0.7))))
        propose_entries(site, site.fixed("shape") if cls is BoxOf else (), sizes=sizes, offsets=offsets, strides=steps)
        element = site.operand(cls.arity - 1, planned.with_shape(whole)).element
        if cls is WithBox:
            sizes, kept = site.fixed("sizes"), site.fixed("kept")
            site.operand(0, Type("tensor", element, tuple([sizes[axis] for axis in kept])))


class BoxOf(Boxed):
    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        self.check(self.shape, operands[0], operands[1:])
        return (operands[0].with_shape(self.shape),)


class WithBox(Boxed):
    """The second operand, with a box replaced by the first."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        part, whole = operands[:2]
        self.check(a_tensor(part).shape, whole, operands[2:])
        require(part.element == whole.element, "the operands differ in element")
        return (whole,)


class PadWith(Partial):
    """Puts a scalar before and after the first operand, so many times along each axis."""

    before: Shape
    after: Shape
    shape: Shape

    arity = 2
    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, filler = operands[:2]
        check_indices(operands[2:], self.before, self.after)
        require(filler == Type("scalar", a_tensor(source).element), "the filler is the tensor's element")
        require(len(self.before) == len(self.after) == source.rank > 0, "there are two amounts for each axis")
        require(may_agree(padded_shape(source.shape, self.before, self.after), self.shape), "the shapes differ")
        return (source.with_shape(self.shape),)

    def value(self, operands: list[Lanes]) -> Lanes:
        before, after, inner = (
            self.sizes_of(operands, self.before),
            self.sizes_of(operands, self.after),
            operands[0].data.shape,
        )
        shape = self.sizes_of(operands, padded_shape(inner, before, after))
        return moved(lambda x, filler: replaced(np.broadcast_to(filler, shape), box(before, inner), x), *operands[:2])

    @classmethod
    def propose(cls, site: Site) -> None:
        result, most = planned_type(site, 1), site.choices.pick((0, 1, 1, 2))
        before = tuple([site.choices.between(0, min(most, extent - 1)) for extent in result.shape])
        after = tuple(
            [site.choices.between(0, min(most, n - low - 1)) for n, low in zip(result.shape, before, strict=True)]
        )
        inner = tuple([n - low - high for n, low, high in zip(result.shape, before, after, strict=True)])
        site.operand(1, Type("scalar", site.operand(0, result.with_shape(inner)).element))
        site.attribute("shape", hidden(site, result.shape))
        propose_entries(site, before=before, after=after)
