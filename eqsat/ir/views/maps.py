"""An index map in normal form, and how two compose."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eqsat.ir.elements import Array
from eqsat.ir.types import Shape
from eqsat.ir.views.numbers import Number, exactly, numbers_of, shape_of, surely_at_most

type Digit = tuple[Number, Number]  # an extent, and a stride in the source's row-major order
type Axis = tuple[Digit, ...]  # the most significant digit first

_MAX_FITTED = 4096  # elements


def merged(digits: Iterable[Digit]) -> Axis:
    """The normal form: no digit of extent 1, and none that just carries on from the next."""
    kept: list[Digit] = []
    for extent, stride in digits:
        if kept and kept[-1][1] == extent * stride and extent != 1:
            kept[-1] = kept[-1][0] * extent, stride
        elif extent != 1:
            kept.append((extent, stride))
    return tuple(kept)


def extent_of(digits: Iterable[Sequence[Number]]) -> Number:
    return math.prod([digit[0] for digit in digits])


def strides_of(extents: Sequence[Number]) -> list[Number]:
    """In row-major order."""
    strides: list[Number] = [1] * len(extents)
    for axis in reversed(range(1, len(extents))):
        strides[axis - 1] = strides[axis] * extents[axis]
    return strides


def size_of(shape: Shape) -> Number:
    return math.prod(numbers_of(shape))


class Irregular(ArithmeticError):
    """A view's axes cut across its digits. As with any arithmetic that fails, a rule then drops its match."""


@dataclass(frozen=True)
class IndexMap:
    """Element i of a view, in row-major order, is element `offset + Σ digit of i × stride` of its source.

    Equal maps are equal objects. No map takes an element twice, but along a digit of stride 0.
    """

    extents: tuple[Number, ...]
    digits: Axis
    offset: Number = 0

    @staticmethod
    def of(axes: Iterable[Iterable[Digit]], offset: Number = 0) -> "IndexMap":
        listed = [tuple(axis) for axis in axes]
        return IndexMap(tuple(map(extent_of, listed)), merged(itertools.chain(*listed)), offset)

    @staticmethod
    @functools.lru_cache(maxsize=2**12)
    def whole(shape: Shape) -> "IndexMap":
        """The source's elements in their own order, in this shape."""
        return IndexMap(numbers_of(shape), merged([(size_of(shape), 1)]))

    @functools.cached_property
    def shape(self) -> Shape:
        return shape_of(self.extents)

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The digits of each axis. Raises Irregular."""
        if self._axes is None:
            raise Irregular
        return self._axes

    @functools.cached_property
    def _axes(self) -> tuple[Axis, ...] | None:
        digits, axes = list(self.digits), list[Axis]()
        for at, wanted in reversed(list(enumerate(self.extents))):
            own: list[Digit] = []
            while wanted != 1:
                if not digits:
                    return None
                extent, stride = digits.pop()
                if rest := exactly(wanted, extent):
                    own.append((extent, stride))
                    wanted = rest
                    continue
                # An unknown extent that a reshape has split does divide, though its factor does not show it.
                rest = exactly(extent, wanted) if digits or own else math.prod(self.extents[:at])
                if not rest:
                    return None
                own.append((wanted, stride))
                digits.append((rest, stride * wanted))
                break
            axes.append(tuple(reversed(own)))
        return tuple(reversed(axes))

    @property
    def flat(self) -> "IndexMap":
        return IndexMap((math.prod(self.extents),), self.digits, self.offset)

    @property
    def regular(self) -> "IndexMap":
        """Itself if its axes are made of whole digits, or else flattened."""
        return self.flat if self._axes is None else self

    @functools.cached_property
    def moving(self) -> Axis:
        """The digits that do not just repeat."""
        return merged(digit for digit in self.digits if digit[1])

    @property
    def least(self) -> Number:
        """The first element of the source that it takes."""
        return self.offset + sum([(extent - 1) * stride for extent, stride in self.moving if stride < 0])

    @property
    def most(self) -> Number:
        return self.offset + sum([(extent - 1) * stride for extent, stride in self.moving if stride > 0])

    @property
    def repeats(self) -> bool:
        return not all(stride for _, stride in self.digits)

    @property
    def reorders(self) -> bool:
        strides = [stride for _, stride in self.moving]
        return strides != sorted(map(abs, strides), reverse=True)

    def selects(self, source: Shape) -> bool:
        return bool(extent_of(self.moving) != size_of(source))

    def is_reshape(self, source: Shape) -> bool:
        return self.offset == 0 and self.digits == merged([(size_of(source), 1)])

    def is_identity(self, source: Shape) -> bool:
        return self.shape == source and self.is_reshape(source)

    def after(self, inner: "IndexMap") -> "IndexMap | None":
        """This view of that one, if their digits divide."""
        if inner.offset == 0 and len(inner.digits) == 1 and inner.digits[0][1] == 1:
            return self
        located = self.flat.along([extent for extent, _ in inner.digits])
        if located is None:
            return _fitted(self, inner)
        return located.onto([stride for _, stride in inner.digits], inner.offset).reshaped(self.shape)

    def reshaped(self, shape: Shape) -> "IndexMap":
        return IndexMap(numbers_of(shape), self.digits, self.offset)

    def indices(self, value: Callable[[Number], int] = int) -> Array:
        """Those of the source's elements that it takes, in one row."""
        indices = np.asarray(value(self.offset))
        for extent, stride in self.digits:
            indices = np.add.outer(indices, np.arange(value(extent)) * value(stride))
        return indices.reshape(-1)

    def with_inner_axis(self, extent: Number) -> "IndexMap":
        """The same view of a source that has a run of so many elements in the place of each."""
        digits = merged([*((count, stride * extent) for count, stride in self.digits), (extent, 1)])
        return IndexMap((*self.extents, extent), digits, self.offset * extent)

    def inverse(self, source: Shape) -> "IndexMap | None":
        """The source as a view of this one, which must take each element once."""
        places = strides_of([extent for extent, _ in self.digits])
        ordered = sorted(zip(self.digits, places, strict=True), key=lambda each: abs(each[0][1]), reverse=True)
        if merged((extent, abs(stride)) for (extent, stride), _ in ordered) != merged([(size_of(source), 1)]):
            return None
        back = [(extent, place if stride > 0 else -place) for (extent, stride), place in ordered]
        return IndexMap.of([back], sum([(1 - extent) * place for extent, place in back if place < 0])).reshaped(source)

    def along(self, extents: Sequence[Number]) -> "Located | None":
        """With the source cut into axes of these extents, if each digit can then be kept within one of them."""
        strides = strides_of(extents)
        levels = [axis for axis, extent in enumerate(extents) if extent != 1]
        axes = [_steps(axis, extents, strides, levels) for axis in self.axes]
        if None in axes:
            return None
        rest, corner = self.least, []
        for extent, stride in zip(extents, strides, strict=True):
            index, rest = divmod(rest, stride) if extent != 1 else (0, rest)
            corner.append(index)
        located = Located(tuple(axis or () for axis in axes), tuple(corner))
        # Nothing carries out of the first axis, since the map stays within its source.
        fits = (surely_at_most(corner[at] + located.span(at), extents[at]) for at in levels[1:])
        return located if all(fits) and all(surely_at_most(0, index) for index in corner) else None

    def __str__(self) -> str:
        axes = (f"[{' '.join(f'({extent},{stride})' for extent, stride in axis)}]" for axis in self.regular.axes)
        regrouped = f" as {'x'.join(map(str, self.extents))}" * (self._axes is None)
        return ("".join(axes) or "()") + (f"+{self.offset}" if self.offset != 0 else "") + regrouped


def _fitted(outer: IndexMap, inner: IndexMap) -> IndexMap | None:
    """A small view may wrap around a digit and still be regular, as two neighbours across a tile's seam are."""
    if min(outer.shape + inner.shape, default=0) < 0 or math.prod(outer.shape) > _MAX_FITTED:
        return None
    rest = outer.indices()
    taken = np.full_like(rest, inner.offset)
    for extent, stride in reversed(inner.digits):
        rest, digit = np.divmod(rest, extent)
        taken = taken + digit * stride
    digits: list[Digit] = []
    while taken.size > 1:
        steps = np.diff(taken)
        extent = int(np.argmax(steps != steps[0])) + 1 if (steps != steps[0]).any() else taken.size
        if taken.size % extent or (np.diff(taken.reshape(-1, extent)) != steps[0]).any():
            return None
        digits.insert(0, (extent, int(steps[0])))
        taken = taken[::extent]
    nested = sorted((abs(stride), extent) for extent, stride in digits if stride)
    overlaps = any(stride * extent > wider for (stride, extent), (wider, _) in itertools.pairwise(nested))
    return None if overlaps else IndexMap(outer.extents, merged(digits), int(taken[0]))


class Step(NamedTuple):
    """A digit that moves along one axis of the source, by `step` at a time. One that repeats has the axis -1."""

    extent: Number
    axis: int
    step: Number


def _steps(axis: Axis, extents: Sequence[Number], strides: list[Number], levels: list[int]) -> tuple[Step, ...] | None:
    steps = []
    for extent, stride in reversed(axis):
        while stride:
            level = next((each for each in levels if exactly(abs(stride), strides[each])), None)
            if level is None:
                return None
            step: Number = exactly(abs(stride), strides[level])
            count = None if level == levels[0] else exactly(extents[level], step)
            rest = count and count != 1 and exactly(extent, count)
            steps.append(Step(count if rest else extent, level, step if stride > 0 else -step))
            if not rest or rest == 1:
                break
            extent, stride = rest, stride * count
        else:
            steps.append(Step(extent, -1, 0))
    return tuple(reversed(steps))


class Located(NamedTuple):
    """An index map whose digits each lie within one axis of its source."""

    axes: tuple[tuple[Step, ...], ...]
    corner: tuple[Number, ...]  # along each axis of the source, the least index that it takes

    def steps(self, axis: int) -> list[Step]:
        return [step for steps in self.axes for step in steps if step.axis == axis]

    def span(self, axis: int) -> Number:
        """From the least index along this axis of the source to the greatest."""
        return 1 + sum([(extent - 1) * abs(step) for extent, _, step in self.steps(axis)])

    def onto(self, strides: Sequence[Number], base: Number = 0) -> IndexMap:
        """The map into another source, where the element at an index lies at `base + Σ index × stride`."""
        backward = [(1 - extent) * step * strides[at] for axis in self.axes for extent, at, step in axis if step < 0]
        offset = base + sum([index * stride for index, stride in zip(self.corner, strides, strict=True)] + backward)
        return IndexMap.of(
            ([(extent, step and step * strides[at]) for extent, at, step in axis] for axis in self.axes), offset
        )

    def within(self, starts: Sequence[Number], sizes: Sequence[Number]) -> IndexMap:
        """The map into this box of the source."""
        strides = strides_of(sizes)
        return self.onto(strides, -sum([start * stride for start, stride in zip(starts, strides, strict=True)]))


def strided(source: Shape, starts: Shape, sizes: Shape, steps: Sequence[int] | None = None) -> IndexMap:
    strides = strides_of(numbers_of(source))
    digits = zip(numbers_of(sizes), steps or [1] * len(sizes), strides, strict=True)
    offset = sum([start * stride for start, stride in zip(starts, strides, strict=True)])
    return IndexMap.of(([(size, step * stride)] for size, step, stride in digits), offset)


def permuted(source: Shape, permutation: Shape) -> IndexMap:
    whole = IndexMap.whole(source).axes
    return IndexMap.of([whole[axis] for axis in permutation])


def reversed_along(source: Shape, axes: Sequence[int]) -> IndexMap:
    whole = IndexMap.whole(source).axes
    flipped = ([(n, -stride if at in axes else stride) for n, stride in axis] for at, axis in enumerate(whole))
    return IndexMap.of(flipped, sum([(extent - 1) * stride for at in axes for extent, stride in whole[at]]))


def stretched_to(source: Shape, shape: Shape, places: Sequence[int]) -> IndexMap:
    """Axis i of the source becomes axis places[i], and all that has no element of its own repeats."""
    own = dict(zip(places, IndexMap.whole(source).axes, strict=True))
    return IndexMap.of(own.get(at) or [(extent, 0)] for at, extent in enumerate(numbers_of(shape)))


def tiled(source: Shape, multiples: Shape) -> IndexMap:
    return IndexMap.of([(times, 0), *axis] for times, axis in zip(multiples, IndexMap.whole(source).axes, strict=True))
