"""Ops that pick or place the lanes of a vector."""

import math
from operator import itemgetter

import numpy as np

from eqsat.ir.elements import Array
from eqsat.ir.errors import require
from eqsat.ir.kind import Form, Kind, Layout, Rearrangement
from eqsat.ir.lanes import Lanes, moved, replaced
from eqsat.ir.ops.layout import shaped
from eqsat.ir.sites import (
    Site,
    Want,
)
from eqsat.ir.types import INDEX, Shape, Type
from eqsat.ir.views.maps import IndexMap, strides_of

POISON_LANE = -1  # in a shuffle's mask or a position
DYNAMIC = -2  # in a position: the next index operand supplies it


class Shuffle(Kind):
    """Picks rows of two operands laid end to end. A 0-D operand is one row."""

    mask: Shape

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        first, second = map(shaped, operands)
        row = first.shape[1:]
        fits = first.rank == second.rank and first.with_shape(row) == second.with_shape(second.shape[1:])
        require(fits and first.is_static and second.is_static, "the operands' rows differ")
        rows = first.shape[0] + second.shape[0] if first.rank else 2
        require(bool(self.mask) and all(POISON_LANE <= lane < rows for lane in self.mask), "the mask is out of range")
        return (first.with_shape((len(self.mask), *row)),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        rows = moved(lambda *both: np.concatenate([np.atleast_1d(x) for x in both])[list(self.mask)], *operands)
        off = (np.array(self.mask) == POISON_LANE).reshape(-1, *[1] * (form.result.rank - 1))
        return [Lanes.of(rows.data, rows.poison | off)]

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result(("vector",), least_rank=1)
        count, row = result.shape[0], result.shape[1:]
        first, second = site.order()
        shape = () if not row and choices.chance(0.15) else (choices.pick((count, 1, 2, 3, 4)), *row)
        one = site.operand(first, Want("vector", site.want.element, shape))
        other = site.operand(
            second, one.with_shape(one.shape and (choices.pick((one.shape[0], count, 2)), *one.shape[1:]))
        )
        sizes = [(each.shape or (1,))[0] for each in ((one, other) if first == 0 else (other, one))]
        low, high = choices.pick(((0, sum(sizes)), (0, sizes[0]), (sizes[0], sum(sizes))))
        mask = range(low, high) if choices.chance(0.25) else [choices.between(low, high - 1) for _ in range(count)]
        poison = choices.pick((0, 0, 0.3))
        site.attribute("mask", tuple([POISON_LANE if choices.chance(poison) else lane for lane in mask]))


class Positioned(Kind, abstract=True):
    position: Shape

    def part_of(self, whole: Type, indices: tuple[Type, ...]) -> Type:
        require(shaped(whole).is_static and len(self.position) <= whole.rank, "the position is too long")
        require(indices == (INDEX,) * self.position.count(DYNAMIC), "each dynamic position takes an index")
        pairs = zip(self.position, whole.shape, strict=False)
        require(all(DYNAMIC <= index < extent for index, extent in pairs), "the position is out of range")
        rest = whole.shape[len(self.position) :]
        return whole.with_shape(rest) if rest else Type("scalar", whole.element)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        indices = (-1 if index.poison else int(index.data) for index in operands[self.arity :])
        position = tuple(next(indices) if index == DYNAMIC else index for index in self.position)
        whole = operands[self.arity - 1]
        if not all(0 <= index < extent for index, extent in zip(position, whole.data.shape, strict=False)):
            return [Lanes.all_poison(form.result.shape, form.result.element)]
        if isinstance(self, Extract):
            return [moved(lambda x: x[position], whole)]
        return [moved(lambda part, x: replaced(x, position, part), operands[0], whole)]

    @classmethod
    def propose_position(cls, site: Site, whole: Type, depth: int) -> Shape:
        choices = site.choices
        count = len(site.rest(lambda _: INDEX, choices.between(0, depth))) if cls.variadic else 0
        position = [POISON_LANE if choices.chance(0.08) else choices.between(0, n - 1) for n in whole.shape]
        position = position[: max(depth, count)]
        for axis in choices.shuffled(range(len(position)))[:count]:
            position[axis] = DYNAMIC
        chosen: Shape = site.attribute("position", tuple(position))
        return chosen


class Extract(Positioned, Layout):
    """What lies at a position of the leading axes: a scalar if that is all of them."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (self.part_of(operands[0], operands[1:]),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        offset = sum(index * stride for index, stride in zip(self.position, strides_of(source), strict=False))
        return IndexMap.of(IndexMap.whole(result).axes, offset) if min(self.position, default=0) >= 0 else None

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result(("scalar", "vector"))
        fixed = site.fixed("position")
        depth = choices.pick((1, 1, 2, 2, 3, 0)) if fixed is None else len(fixed)
        shape = tuple([choices.between(1, 4) for _ in range(depth)]) + result.shape
        is_tensor = not cls.variadic and (result.container == "tensor" or choices.chance(0.2))
        container = "tensor" if is_tensor else "vector"
        whole = site.operand(0, Want(container, site.want.element, shape))
        cls.propose_position(
            site, whole, whole.rank - result.rank if whole.rank >= result.rank else min(depth, whole.rank)
        )


class ExtractAt(Extract):
    """Extract, with DYNAMIC positions. Out of range, the result is poison."""

    variadic = True


class Insert(Positioned):
    """The second operand, with the first at a position."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0] == self.part_of(operands[1], operands[2:]), "the inserted value does not fit")
        return (operands[1],)

    @classmethod
    def propose(cls, site: Site) -> None:
        whole = site.operand(1, site.result(("vector",) if cls.variadic else ("vector", "vector", "tensor")))
        rest = whole.shape[len(cls.propose_position(site, whole, whole.rank - site.choices.between(0, whole.rank))) :]
        site.operand(0, whole.with_shape(rest) if rest else Type("scalar", whole.element))


class InsertAt(Insert):
    """Insert, with DYNAMIC positions. Out of range, the result is poison."""

    variadic = True


class FromElements(Rearrangement):
    """A vector of these scalars, in row-major order."""

    shape: Shape

    arity = 0
    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(min((1, *self.shape)) > 0 and len(operands) == math.prod(self.shape), "each element takes a scalar")
        require(set(operands) == {Type("scalar", operands[0].element)}, "the scalars differ in type")
        return (Type("vector", operands[0].element, self.shape),)

    def move(self, form: Form, *arrays: Array) -> Array:
        return np.stack(arrays).reshape(self.shape)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("vector",))
        wanted = site.fixed("shape") or result.shape
        scalars = site.rest(lambda _: Want("scalar", result.element, ()), min(math.prod(wanted), 32))
        site.attribute("shape", wanted if math.prod(wanted) == len(scalars) else (len(scalars),))


class ToElements(Kind):
    """Each element of a vector, in row-major order, as a result of its own."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0].container == "vector" and operands[0].size > 1, "the operand is a vector of several lanes")
        return (Type("scalar", operands[0].element),) * operands[0].size

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [moved(itemgetter(position), *operands) for position in np.ndindex(form.operands[0].shape)]


class Interleave(Rearrangement):
    """Takes from each operand in turn along the last axis. A 0-D operand is one lane."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        even, odd = operands
        require(even.container == "vector" and even == odd, "the operands are vectors of one type")
        *rows, lanes = even.shape or (1,)
        return (even.with_shape((*rows, 2 * lanes)),)

    def move(self, form: Form, *arrays: Array) -> Array:
        return np.stack(arrays, -1).reshape(form.result.shape)


class Deinterleave(Kind):
    """The even and the odd positions of the last axis."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        *rows, lanes = operands[0].shape or (1,)
        require(operands[0].container == "vector" and lanes % 2 == 0, "the last axis of a vector holds pairs")
        return (operands[0].with_shape((*rows, lanes // 2)),) * 2

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [moved(itemgetter(np.s_[..., first::2]), *operands) for first in (0, 1)]
