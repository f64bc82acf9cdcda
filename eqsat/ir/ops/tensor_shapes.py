"""Casts, reshapes and extents of tensors whose shape may be partly unknown."""

import math

import numpy as np

from eqsat.ir.elements import ELEMENTS
from eqsat.ir.errors import require
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.ops.dynamic import (
    MAX_MADE,
    UNKNOWN,
    Partial,
    Tensorial,
    a_tensor,
    as_declared,
    check_indices,
    demand,
    fills,
    hidden,
    may_agree,
    planned_type,
    propose_entries,
)
from eqsat.ir.sites import Site, Want
from eqsat.ir.types import INDEX, Shape, Type


def grouped(fine: Shape, counts: Shape) -> list[Shape]:
    return [fine[sum(counts[:at]) : sum(counts[: at + 1])] for at in range(len(counts))]


def merges_to(fine: Shape, counts: Shape, coarse: Shape) -> bool:
    """Whether so many axes of `fine` in turn make up each axis of `coarse`."""
    if not coarse:
        return not counts and set(fine) <= {1}
    merged = tuple([math.prod(group) if min((0, *group)) == 0 else UNKNOWN for group in grouped(fine, counts)])
    return min((1, *counts)) > 0 and sum(counts) == len(fine) and merged == as_declared(coarse)


def _index(number: int) -> Lanes:
    return Lanes.of(np.array(number, np.int64))


def _reshaped(x: Lanes, shape: Shape) -> Lanes:
    demand(min((0, *shape)) == 0 and math.prod(shape) == x.data.size and max((0, *shape)) <= MAX_MADE)
    return moved(lambda array: array.reshape(shape), x)


def _merged(shape: Shape, counts: Shape) -> Shape:
    return tuple(map(math.prod, grouped(shape, counts)))


def _counts(site: Site, fine: int, coarse: int) -> Shape:
    ends = [*sorted(site.choices.shuffled(range(1, fine))[: coarse - 1]), fine]
    return tuple([end - start for start, end in zip([0, *ends], ends, strict=False)])


class Retyping(Partial, abstract=True):
    container: str
    shape: Shape

    def declared(self, source: Type) -> Type:
        result = a_tensor(Type(self.container, a_tensor(source, True).element, self.shape), True)
        require(self.container == "tensor" or not self.shape, "an unranked tensor has no shape")
        return result


class TensorCast(Retyping):
    """The same tensor, with more or less of its shape in its type."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        is_unranked = "unranked" in (self.container, operands[0].container)
        require(is_unranked or may_agree(operands[0].shape, self.shape), "the shapes differ")
        return (self.declared(operands[0]),)

    def value(self, operands: list[Lanes]) -> Lanes:
        return operands[0]

    @classmethod
    def propose(cls, site: Site) -> None:
        result = planned_type(site)
        site.operand(0, result)
        container = site.attribute("container", "unranked" if site.choices.chance(0.1) else "tensor")
        site.attribute("shape", hidden(site, result.shape) if container == "tensor" else ())


class ReshapeTo(Retyping):
    """The same elements, in the shape that the second operand lists."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, extents = operands
        require(a_tensor(extents).rank == 1 and extents.element in ("index", "i32", "i64"), "a shape is a list")
        result = self.declared(source)
        require(self.container == "unranked" or extents.shape == (result.rank,), "the list has the result's rank")
        is_known = source.container == self.container == "tensor" and source.is_static and result.is_static
        require(not is_known or source.size == result.size, "the number of elements differs")
        return (result,)

    def value(self, operands: list[Lanes]) -> Lanes:
        demand(not operands[1].poison.any())
        return _reshaped(operands[0], tuple(operands[1].data.tolist()))

    @classmethod
    def propose(cls, site: Site) -> None:
        result = planned_type(site)
        if (rank := site.listed_count(1)) is not None:
            result = result.with_shape((*result.shape, 2, 1, 3)[:rank])
        site.operand(
            0, result if rank or site.choices.chance(0.4) else result.with_shape(site.choices.reshaped(result.shape))
        )
        extents = Type("tensor", site.choices.pick(("index", "index", "i32")), (result.rank,))
        site.offer(1, extents, result.shape)
        site.operand(1, extents)
        site.attribute("container", "tensor")
        site.attribute("shape", hidden(site, result.shape, site.choices.pick((0, 0.4))))


class Collapse(Tensorial):
    """Merges so many axes in turn."""

    counts: Shape
    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(merges_to(a_tensor(operands[0]).shape, self.counts, self.shape), "the axes do not merge so")
        return (operands[0].with_shape(self.shape),)

    def value(self, operands: list[Lanes]) -> Lanes:
        return _reshaped(operands[0], _merged(operands[0].data.shape, self.counts))

    @classmethod
    def propose(cls, site: Site) -> None:
        result, groups = planned_type(site, 1), []
        for extent in result.shape:
            outer = site.choices.divisor(extent)
            groups.append((outer, extent // outer) if site.choices.chance(0.4) else (extent,))
        source = site.operand(0, result.with_shape(sum(groups, ())))
        counts = site.attribute("counts", tuple(map(len, groups)))
        site.attribute(
            "shape", tuple(math.prod(each) if min(each) >= 0 else -1 for each in grouped(source.shape, counts))
        )


class Expand(Partial):
    """Splits each axis into so many, which have these sizes."""

    counts: Shape
    sizes: Shape
    shape: Shape

    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        check_indices(operands[1:], self.sizes)
        require(fills(self.shape, self.sizes, tuple(range(len(self.sizes)))), "the sizes are not the result's")
        require(merges_to(self.shape, self.counts, a_tensor(operands[0]).shape), "the axes do not split so")
        return (operands[0].with_shape(self.shape),)

    def value(self, operands: list[Lanes]) -> Lanes:
        sizes = self.sizes_of(operands, self.sizes)
        demand(_merged(sizes, self.counts) == operands[0].data.shape)
        return _reshaped(operands[0], sizes)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = planned_type(site, 1)
        counts = _counts(site, result.rank, site.choices.between(1, result.rank))
        groups = grouped(result.shape, counts)
        source = site.operand(0, result.with_shape(tuple(map(math.prod, groups))))
        shape: list[int] = []
        for extent, group in zip(source.shape, groups, strict=True):
            sure = site.choices.between(0, len(group) - 1)
            shape += [
                -1 if extent < 0 and (at == sure or site.choices.chance(0.3)) else n for at, n in enumerate(group)
            ]
        site.attribute("counts", counts)
        site.attribute("shape", tuple(shape))
        propose_entries(site, site.fixed("shape"), sizes=result.shape)


class Extent(Partial):
    """Of the axis that the second operand names."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        has_axes = a_tensor(operands[0], True).container == "unranked" or operands[0].rank > 0
        require(has_axes and operands[1] == INDEX, "an index names an axis")
        return (INDEX,)

    def value(self, operands: list[Lanes]) -> Lanes:
        demand(operands[1].as_index() in range(operands[0].data.ndim))
        return _index(operands[0].data.shape[operands[1].as_index()])

    @classmethod
    def propose(cls, site: Site) -> None:
        rank = site.choices.between(1, 4)
        source = site.operand(0, Want("tensor", "f32", site.choices.shuffled(range(2, 6))[:rank]))
        site.offer(1, INDEX, (site.choices.between(0, source.rank - 1),))
        site.operand(1, INDEX)


class Rank(Tensorial):
    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        a_tensor(operands[0], True)
        return (INDEX,)

    def value(self, operands: list[Lanes]) -> Lanes:
        return _index(operands[0].data.ndim)

    @classmethod
    def propose(cls, site: Site) -> None:
        site.operand(0, Want("tensor"))


class Empty(Partial):
    """A tensor of these sizes, whose elements may be anything."""

    element: str
    sizes: Shape
    shape: Shape

    arity = 0
    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        check_indices(operands, self.sizes)
        require(fills(self.shape, self.sizes, tuple(range(len(self.sizes)))), "the sizes are not the result's")
        return (Type("tensor", self.element, self.shape),)

    def value(self, operands: list[Lanes]) -> Lanes:
        return Lanes.all_poison(self.sizes_of(operands, self.sizes), self.element if self.element in ELEMENTS else "i8")

    @classmethod
    def propose(cls, site: Site) -> None:
        result = planned_type(site, 1)
        site.attribute("element", result.element)
        site.attribute("shape", hidden(site, result.shape, 0.7))
        propose_entries(site, site.fixed("shape"), sizes=result.shape)
