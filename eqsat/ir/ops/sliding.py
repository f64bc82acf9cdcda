"""TOSA's convolutions and pools: a window slides over the axes between the batch and the channels."""

import functools
from collections.abc import Iterator

import numpy as np

from eqsat.ir.elements import Array, family, from_bits, numbers_of, width
from eqsat.ir.errors import require
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes
from eqsat.ir.scalars import apply, round_to, wrapped
from eqsat.ir.sites import Site
from eqsat.ir.types import Shape, Type


class Sliding(Kind, abstract=True):
    """Each of these has one number for each axis that the window slides along. The padding holds no elements."""

    before: Shape
    after: Shape
    strides: Shape

    def positions(self, source: Type, spans: Shape) -> Shape:
        """How many places a window of these extents has along each axis."""
        require(source.container == "tensor" and min(source.shape[1:], default=0) > 0, "only the batch may be unknown")
        require(family(source.element) in ("float", "integer") and source.element != "i1", "the elements are numbers")
        settings = (self.before, self.after, self.strides, spans)
        require(all(len(each) == source.rank - 2 > 0 for each in settings), "there is one number for each axis")
        require(min(self.before + self.after) >= 0 and min(self.strides + spans) > 0, "a number is out of range")
        axes = zip(source.shape[1:-1], *settings, strict=True)
        steps = [divmod(extent + before + after - span, stride) for extent, before, after, stride, span in axes]
        require(all(count >= 0 and spare == 0 for count, spare in steps), "the last window ends at the edge")
        return tuple(count + 1 for count, _ in steps)

    def padded(self, source: Array) -> Array:
        return np.pad(source, [(0, 0), *zip(self.before, self.after, strict=True), (0, 0)])

    def taps(self, source: Array, kernel: Shape, dilations: Shape) -> Iterator[Array]:
        """For each element of the kernel, in row-major order, what it meets in every window. The padding is 0."""
        padded = self.padded(source)
        for tap in np.ndindex(kernel):
            axes = zip(tap, kernel, dilations, self.strides, padded.shape[1:-1], strict=True)
            yield padded[:, *(slice(at * gap, end - (n - 1 - at) * gap, step) for at, n, gap, step, end in axes)]

    def windows(self, source: Lanes, kernel: Shape, dilations: Shape) -> Iterator[tuple[Lanes, Array]]:
        """Each tap, and where it is not in the padding."""
        inside = np.ones((1, *source.data.shape[1:-1], 1), bool)
        data, poison, present = (self.taps(each, kernel, dilations) for each in (*source, inside))
        return zip(map(Lanes, data, poison), present, strict=True)

    @staticmethod
    def propose_source(site: Site, rank: int) -> Type:
        shape = tuple([site.choices.between(1, 5 if 0 < axis < rank - 1 else 2) for axis in range(rank)])
        return site.operand(0, Type("tensor", site.choices.pick(("f32", "i8", "f16")), shape))

    @staticmethod
    def propose_window(site: Site, source: Type, dilations: Shape) -> Shape:
        """Proposes padding and strides, and gives a kernel that they suit."""
        choices, extents = site.choices, source.shape[1:-1]
        before, after = (site.attribute(side, tuple([choices.between(0, 1) for _ in extents])) for side in _SIDES)
        padded = list(map(sum, zip(before, extents, after, strict=True)))
        most = [(extent - 1) // gap + 1 for extent, gap in zip(padded, dilations, strict=True)]
        kernel = tuple([min(choices.pick((2, 3, 4, 3, 1)), each) for each in most])
        rooms = [extent - (n - 1) * gap - 1 for extent, n, gap in zip(padded, kernel, dilations, strict=True)]
        site.attribute("strides", tuple([choices.divisor(room) for room in rooms]))
        return kernel


_SIDES = ("before", "after")


def _less_zero_point(data: Array, element: str, bits: int) -> Array:
    wide = np.float64 if family(element) == "float" else np.int64
    return data.astype(wide) - from_bits(np.int64(bits), element).astype(wide)


def _check_zero_point(bits: int, element: str) -> None:
    require(bits == 0 or (element == "i8" and 0 < bits < 256), "only an i8 has a zero point")


def _propose_zero_point(site: Site, name: str, element: str) -> None:
    site.attribute(name, site.choices.pick((0, 3, 128, 251)) if element == "i8" else 0)


class Filter(Sliding, abstract=True):
    """Operands: the input, the weights and the bias. Zero points are bits."""

    dilations: Shape
    input_zero: int
    weight_zero: int
    accumulator: str
    local_bound: int  # 1 asks for a tighter bound on the rounding error

    arity = 3

    def parts(self, weights: Shape) -> tuple[Shape, int, int]:
        """The kernel, the channels that it takes, and those that it gives."""
        raise NotImplementedError

    def weighted(self, tap: Array, weights: Array, at: Shape) -> Array:
        """What one element of the kernel adds to each result."""
        raise NotImplementedError

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, weights, bias = operands
        require(all(each.container == "tensor" for each in operands), "the operands are tensors")
        require(weights.rank == source.rank == len(self.dilations) + 2 > 2, "there is one dilation for each axis")
        require(min(weights.shape + self.dilations) > 0, "the weights have a known shape")
        require(len({family(each.element) for each in operands}) == 1, "elements are all floats or all integers")
        kernel, taken, given = self.parts(weights.shape)
        require(source.shape[-1] == taken and bias.shape in ((given,), (1,)), "the channels differ")
        _check_zero_point(self.input_zero, source.element)
        _check_zero_point(self.weight_zero, weights.element)
        spans = tuple((extent - 1) * gap + 1 for extent, gap in zip(kernel, self.dilations, strict=True))
        return (bias.with_shape((source.shape[0], *self.positions(source, spans), given)),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        """Sums exactly, or in f64, and rounds once. A back end may round as its accumulator does."""
        (source, weights, bias), element = operands, form.result.element
        numbers = Lanes(_less_zero_point(source.data, form.operands[0].element, self.input_zero), source.poison)
        factors = _less_zero_point(weights.data, form.operands[1].element, self.weight_zero)
        kernel, ones = self.parts(factors.shape)[0], np.ones(factors.shape, bool)
        total, poison = np.zeros((), factors.dtype), bias.poison
        for at, (tap, present) in zip(np.ndindex(kernel), self.windows(numbers, kernel, self.dilations), strict=True):
            total = total + np.where(present, self.weighted(tap.data, factors, at), 0)
            if source.poison.any() or weights.poison.any():
                poison = poison | self.weighted(tap.poison, ones, at)
                poison = poison | self.weighted(np.ones_like(tap.poison), weights.poison, at)
        total = total + bias.data.astype(factors.dtype)
        return [Lanes.of(round_to(total, element) if family(element) == "float" else wrapped(total, element), poison)]

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, is_depthwise = site.choices, cls is DepthwiseConv
        source = cls.propose_source(site, 4 if is_depthwise else choices.pick((4, 4, 5)))
        dilations = site.attribute("dilations", tuple([choices.pick((1, 1, 2)) for _ in source.shape[1:-1]]))
        kernel, taken, count = cls.propose_window(site, source, dilations), source.shape[-1], choices.between(1, 2)
        site.operand(1, source.with_shape((*kernel, taken, count) if is_depthwise else (count, *kernel, taken)))
        element = site.attribute("accumulator", "i32" if source.element == "i8" else source.element)
        site.operand(2, Type("tensor", element, (choices.pick((count * taken if is_depthwise else count, 1)),)))
        _propose_zero_point(site, "input_zero", source.element)
        _propose_zero_point(site, "weight_zero", source.element)
        site.attribute("local_bound", choices.between(0, 1))


class Conv(Filter):
    """The weights are [outputs, kernel..., inputs]."""

    def parts(self, weights: Shape) -> tuple[Shape, int, int]:
        return weights[1:-1], weights[-1], weights[0]

    def weighted(self, tap: Array, weights: Array, at: Shape) -> Array:
        return np.tensordot(tap, np.moveaxis(weights, 0, -2)[at], (-1, -1))


class DepthwiseConv(Filter):
    """The weights are [kernel..., inputs, outputs of each input]."""

    def parts(self, weights: Shape) -> tuple[Shape, int, int]:
        return weights[:-2], weights[-2], weights[-2] * weights[-1]

    def weighted(self, tap: Array, weights: Array, at: Shape) -> Array:
        return np.asarray(tap[..., None] * weights[at]).reshape(*tap.shape[:-1], weights[at].size)


class Pool(Sliding, abstract=True):
    kernel: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        positions = self.positions(source, self.kernel)
        fits = all(max(low, high) < n for low, high, n in zip(self.before, self.after, self.kernel, strict=True))
        require(fits, "no window lies in the padding alone")
        return (source.with_shape((source.shape[0], *positions, source.shape[-1])),)

    @classmethod
    def propose(cls, site: Site) -> None:
        source = cls.propose_source(site, 4)
        site.attribute("kernel", cls.propose_window(site, source, (1, 1)))
        if cls is MaxPool:
            site.attribute("operation", "maxsi" if source.element == "i8" else site.choices.pick(_FLOAT_MAXIMA))
        else:
            site.attribute("accumulator", "i32" if source.element == "i8" else source.element)
            _propose_zero_point(site, "input_zero", source.element)
            _propose_zero_point(site, "output_zero", source.element)


_FLOAT_MAXIMA = ("maximumf", "maxnumf")


class MaxPool(Pool):
    operation: str

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        fitting = _FLOAT_MAXIMA if family(operands[0].element) == "float" else ("maxsi",)
        require(self.operation in fitting, "the operation is a maximum of this element")
        return super().infer(operands)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        def larger(one: tuple[Lanes, Array], other: tuple[Lanes, Array]) -> tuple[Lanes, Array]:
            both = apply(self.operation, [one[0], other[0]], form.result.element, form.result.element)
            data = np.where(one[1], np.where(other[1], both.data, one[0].data), other[0].data)
            return Lanes(data, both.poison), one[1] | other[1]

        return [functools.reduce(larger, self.windows(operands[0], self.kernel, (1,) * len(self.kernel)))[0]]


class AveragePool(Pool):
    """Divides by the number of elements in the window, which leaves out the padding. Zero points are bits."""

    input_zero: int
    output_zero: int
    accumulator: str

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        element = operands[0].element
        require(family(element) == "float" or element in ("i8", "i16"), "the sum of integers fits an i32")
        _check_zero_point(self.input_zero, element)
        _check_zero_point(self.output_zero, element)
        return super().infer(operands)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        element, (source,) = form.result.element, operands
        numbers = Lanes(_less_zero_point(source.data, element, self.input_zero), source.poison)
        total, count, poison = np.array(0), np.array(0), np.array(False)
        for tap, present in self.windows(numbers, self.kernel, (1,) * len(self.kernel)):
            total, count, poison = total + tap.data, count + present, poison | tap.poison
        if family(element) == "float":
            return [Lanes.of(round_to(total / count, element), poison)]
        # The specification multiplies by a reciprocal of 31 bits.
        bits = np.frexp(count - 1)[1].astype(np.int64)
        mean = (total * ((2**30 + 1 << bits) // count) + (1 << 29 + bits)) >> 30 + bits
        top, zero = 2 ** (width(element) - 1), int(numbers_of(from_bits(np.int64(self.output_zero), element)))
        return [Lanes.of(wrapped(np.clip(mean + zero, -top, top - 1), element), poison)]
