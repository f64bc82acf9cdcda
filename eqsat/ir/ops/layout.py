"""Ops that move elements without changing them."""

import numpy as np

from eqsat.ir.elements import Array
from eqsat.ir.errors import require
from eqsat.ir.extents import volume
from eqsat.ir.kind import Form, Layout, Rearrangement
from eqsat.ir.lanes import aligned, resolved
from eqsat.ir.sites import (
    Site,
    Want,
    propose_reshape,
    some_axis,
    some_ones,
    source_for,
)
from eqsat.ir.types import Shape, Type
from eqsat.ir.views.maps import IndexMap, permuted, reversed_along, stretched_to, tiled


def shaped(operand: Type) -> Type:
    require(operand.is_shaped, "the operand is a vector or a tensor")
    return operand


class Identity(Rearrangement):
    """Gives back its operand, of any type."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return operands

    def move(self, form: Form, *arrays: Array) -> Array:
        return arrays[0]


class Splat(Rearrangement):
    """Repeats a scalar."""

    container: str
    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        result = Type(self.container, operands[0].element, self.shape)
        require(operands[0].container == "scalar" and result.is_shaped and result.is_static, "a splat takes a scalar")
        return (result,)

    def move(self, form: Form, *arrays: Array) -> Array:
        return np.broadcast_to(arrays[0], self.shape)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result()
        site.operand(0, Want("scalar", site.want.element, ()))
        site.attribute("container", result.container)
        site.attribute("shape", result.shape)


class Broadcast(Layout):
    """Stretches extents of 1 and adds leading axes, as NumPy does."""

    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = shaped(operands[0])
        pairs = zip(reversed(source.shape), reversed(self.shape), strict=False)
        fits = source.rank <= len(self.shape) and all(old == new or (old == 1 and new >= 0) for old, new in pairs)
        require(fits, "the operand does not broadcast to this shape")
        return (source.with_shape(self.shape),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        return stretched_to(source, result, range(len(result) - len(source), len(result)))

    def move(self, form: Form, *arrays: Array) -> Array:
        return np.broadcast_to(arrays[0], aligned(self.shape, arrays[0]))

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result()
        shape = site.fixed("shape") or result.shape
        small = some_ones(choices, shape, choices.pick((0.5, 0.5, 0)))[choices.pick((0, 0, 0, 1, 1, 2, len(shape))) :]
        earlier = [each for each in site.argument_shapes() if len(each) <= len(shape)]
        source = source_for(site, result, earlier[-1] if earlier and not choices.chance(0.3) else small)
        lead = shape[: max(len(shape) - source.rank, 0)]
        tail = ((1,) * source.rank + shape)[len(shape) :]
        site.attribute(
            "shape", lead + tuple([new if old == 1 else old for old, new in zip(source.shape, tail, strict=True)])
        )


class Tile(Layout):
    """Repeats the whole operand along each axis."""

    multiples: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = shaped(operands[0])
        require(len(self.multiples) == source.rank, "there is one multiple for each axis")
        pairs = list(zip(source.shape, self.multiples, strict=True))
        require(all(times == 1 or (times > 1 and extent >= 0) for extent, times in pairs), "a tiled extent is known")
        return (source.with_shape(tuple(extent * times for extent, times in pairs)),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        return tiled(source, self.multiples)

    def move(self, form: Form, *arrays: Array) -> Array:
        return np.tile(arrays[0], self.multiples)

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result()
        multiples = site.fixed("multiples") or tuple([choices.divisor(extent) for extent in result.shape])
        planned = tuple([extent // max(times, 1) for extent, times in zip(result.shape, multiples, strict=False)])
        source = source_for(site, result, planned)
        if source.shape != planned:
            multiples = tuple([choices.between(1, 3) if extent >= 0 else 1 for extent in source.shape])
        site.attribute("multiples", multiples)


class ShapeCast(Layout):
    """The same elements in the same row-major order."""

    shape: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = shaped(operands[0])
        require(volume(source.shape) == volume(self.shape), "a reshape keeps the number of elements")
        return (source.with_shape(self.shape),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        return IndexMap.whole(result)

    def move(self, form: Form, *arrays: Array) -> Array:
        return arrays[0].reshape(resolved(self.shape, form.operands[0].shape, arrays[0]))

    @classmethod
    def propose(cls, site: Site) -> None:
        propose_reshape(site, site.result())


class Transpose(Layout):
    """Axis i of the result is axis permutation[i] of the operand."""

    permutation: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = shaped(operands[0])
        require(sorted(self.permutation) == list(range(source.rank)), "not a permutation of the axes")
        return (source.with_shape(tuple(source.shape[axis] for axis in self.permutation)),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        return permuted(source, self.permutation)

    def move(self, form: Form, *arrays: Array) -> Array:
        return arrays[0].transpose(self.permutation)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result()
        permutation = site.fixed("permutation") or site.choices.shuffled(range(result.rank))
        shape = (result.shape + (2, 3, 1, 2, 2))[: len(permutation)]
        source = source_for(site, result, tuple([shape[permutation.index(axis)] for axis in range(len(shape))]))
        site.attribute(
            "permutation", permutation if source.rank == len(shape) else site.choices.shuffled(range(source.rank))
        )


class Reverse(Layout):
    axis: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(0 <= self.axis < shaped(operands[0]).rank, "the axis is out of range")
        return operands

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        return reversed_along(source, [self.axis])

    def move(self, form: Form, *arrays: Array) -> Array:
        return np.flip(arrays[0], self.axis)


class Roll(Rearrangement):
    """Moves element i of `axis` to (i + shift) mod the extent."""

    shift: int
    axis: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = shaped(operands[0])
        require(0 <= self.axis < source.rank and 0 <= self.shift < source.shape[self.axis], "the roll is out of range")
        return (source,)

    def move(self, form: Form, *arrays: Array) -> Array:
        return np.roll(arrays[0], self.shift, self.axis)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(least_rank=1)
        source = source_for(site, result, result.shape)
        site.attribute("shift", site.choices.between(0, source.shape[some_axis(site, source.rank)] - 1))
