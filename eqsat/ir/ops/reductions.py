"""Ops that combine the elements along some axes."""

import math

import numpy as np

from eqsat.ir.bounds import IEEE
from eqsat.ir.elements import Array, bits_of, family, from_bits
from eqsat.ir.errors import require
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.operations import REDUCTIONS, accepts, modifiers_of, name_of, neutral_bits
from eqsat.ir.scalars import apply
from eqsat.ir.signatures import signatures, with_modifiers
from eqsat.ir.sites import Site, Want
from eqsat.ir.types import Shape, Type


class Reduction(Kind, abstract=True):
    operation: str
    axes: Shape  # ascending

    def check(self, source: Type) -> None:
        require(source.is_shaped and list(self.axes) == sorted(set(self.axes)), "axes are distinct and ascending")
        require(all(0 <= axis < source.rank for axis in self.axes), "an axis is out of range")
        fits = name_of(self.operation) in REDUCTIONS and accepts(self.operation, (source.element,) * 2, source.element)
        require(fits, "the operation does not reduce this element")

    def without_axes(self, source: Type) -> Type:
        self.check(source)
        shape = tuple(extent for axis, extent in enumerate(source.shape) if axis not in self.axes)
        return source.with_shape(shape) if shape else Type("scalar", source.element)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        """Combines in row-major order, after any accumulator. A back end may choose another order."""
        shape, element = operands[0].data.shape, form.result.element
        kept = tuple(extent for axis, extent in enumerate(shape) if axis not in self.axes)
        count = math.prod(shape[axis] for axis in self.axes)
        rows = moved(lambda x: np.moveaxis(x, self.axes, range(len(self.axes))).reshape(count, *kept), operands[0])
        terms = operands[1:] + [Lanes(np.asarray(data), np.asarray(poison)) for data, poison in zip(*rows, strict=True)]
        if isinstance(self, Reduce) and name_of(self.operation) == "addf":
            terms.insert(0, Lanes.of(from_bits(np.zeros(kept, np.int64), element)))
        total = terms[0] if terms else Lanes.of(np.broadcast_to(_neutral(self.operation, element), kept))
        if (
            len(terms) == 1 and family(element) == "float" and (flags := modifiers_of(self.operation))
        ):  # they hold of a lone element too
            total = apply(" ".join(["maximumf", *flags]), [total, total], element, element)
        for term in terms[1:]:
            total = apply(self.operation, [total, term], element, element)
        return [moved(lambda x: np.expand_dims(x, self.axes), total) if isinstance(self, Reduce) else total]

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, keeps = site.choices, not issubclass(cls, ReduceAway | ReduceInto | ReduceWith)
        containers = ("tensor", "vector") if keeps else ("vector", "scalar", "tensor")
        result = site.result(("tensor",) if cls is ReduceWith else containers, least_rank=keeps)
        shape, axes = list(result.shape), list[int]()
        for _ in range(choices.pick((1, 1, 1, 2))):
            ones = [axis for axis, extent in enumerate(result.shape) if extent == 1 or site.want.shape is None]
            ones = list(range(result.rank)) if choices.chance(0.3) else ones
            axis = choices.pick(ones or [0]) if keeps else choices.between(axes[-1] + 1 if axes else 0, len(shape))
            shape[axis : axis + keeps] = [
                0 if result.container == "tensor" and choices.chance(0.1) else choices.between(1, 4)
            ]
            axes.append(axis)
        operation = site.fixed("operation")
        element = site.want.element or (operation and choices.pick(signatures(2, operation, None, None))[1])
        source = site.operand(
            0, Want("vector" if result.container == "scalar" else result.container, element, (*shape,))
        )
        axes = site.attribute("axes", tuple(sorted({axis for axis in axes if axis < source.rank})))
        fitting = [name for name in REDUCTIONS if signatures(2, name, source.element, source.element)]
        name = choices.pick(["addf"] if "addf" in fitting and choices.chance(0.3) else fitting)
        site.attribute("operation", with_modifiers(choices, name, source.element) if name.endswith("f") else name)
        if cls is ReduceInto:
            kept = tuple([extent for axis, extent in enumerate(source.shape) if axis not in axes])
            site.operand(1, source.with_shape(kept) if kept else Type("scalar", source.element))
        elif cls is ReduceWith:
            site.operand(1, source.with_shape(()))


class Reduce(Reduction):
    """Reduces `axes` to extents of 1. As in TOSA, a sum of floats starts from +0.0, so it is never -0.0."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        self.check(source)
        return (source.with_shape(tuple(1 if axis in self.axes else n for axis, n in enumerate(source.shape))),)


class ReduceAway(Reduction):
    """Reduces `axes` and drops them. With none left, the result is a scalar."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (self.without_axes(operands[0]),)


class ReduceInto(Reduction):
    """ReduceAway, combined with an accumulator."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, accumulator = operands
        require(self.without_axes(source) == accumulator, "the accumulator has the result's type")
        return (accumulator,)


class ReduceWith(Reduction):
    """Reduces `axes` of a tensor and drops them, starting from the second operand, which has rank 0."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, start = operands
        require(source.container == "tensor" and start == source.with_shape(()), "it starts from one element")
        return (source.with_shape(self.without_axes(source).shape),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        kept = [extent for axis, extent in enumerate(operands[0].data.shape) if axis not in self.axes]
        return super().run(form, [operands[0], moved(lambda start: np.broadcast_to(start, kept), operands[1])])


def neutral_start(operation: str, element: str) -> int | None:
    """The bits from which a reduction gives what `Reduce` does."""
    has_one = operation in REDUCTIONS and (element in IEEE or family(element) == "integer")
    return neutral_bits(operation, element) if has_one else None


def _neutral(operation: str, element: str) -> Array:
    bits = bits_of(-0.0, element) if name_of(operation) == "addf" else neutral_bits(operation, element)
    return from_bits(np.int64(bits), element)
