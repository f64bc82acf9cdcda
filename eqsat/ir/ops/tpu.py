"""Pairs of ops that Mosaic compiles as one, and its promise about an index."""

import numpy as np

from eqsat.ir.elements import Array, from_bits, special_bits
from eqsat.ir.errors import Undefined, require
from eqsat.ir.kind import Form, Kind, Layout
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.ops.reductions import Reduction
from eqsat.ir.sites import (
    Site,
    Want,
    source_for,
)
from eqsat.ir.types import Shape, Type
from eqsat.ir.views.maps import IndexMap


class SplitLanes(Layout):
    """[..., rows, count * lanes] as [..., count, rows, lanes]: a reshape, then a transpose."""

    count: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(source.is_shaped and source.is_static and source.rank >= 2, "the operand has rows and lanes")
        *leading, rows, lanes = source.shape
        require(self.count > 0 and lanes % self.count == 0, "the lanes split evenly")
        return (source.with_shape((*leading, self.count, rows, lanes // self.count)),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        *leading, rows, groups, lanes = IndexMap.whole((*source[:-1], self.count, result[-1])).axes
        return IndexMap.of((*leading, groups, rows, lanes))

    def move(self, form: Form, *arrays: Array) -> Array:
        *leading, count, rows, lanes = form.result.shape
        return arrays[0].reshape(*leading, rows, count, lanes).swapaxes(-3, -2)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("vector",), least_rank=3)
        *leading, count, rows, lanes = result.shape
        source = source_for(site, result, (*leading, rows, count * lanes))
        site.attribute("count", count if source.shape[-1] == count * lanes else site.choices.divisor(source.shape[-1]))


class JoinLanes(Layout):
    """The inverse of SplitLanes."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(source.is_shaped and source.is_static and source.rank >= 3, "the operand is a stack of matrices")
        *leading, count, rows, lanes = source.shape
        return (source.with_shape((*leading, rows, count * lanes)),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        *leading, groups, rows, lanes = IndexMap.whole(source).axes
        return IndexMap.of([*leading, rows, groups + lanes])

    def move(self, form: Form, *arrays: Array) -> Array:
        return arrays[0].swapaxes(-3, -2).reshape(form.result.shape)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("vector",), least_rank=2)
        *leading, rows, lanes = result.shape
        count = site.choices.divisor(lanes)
        source_for(site, result, (*leading, count, rows, lanes // count))


class ReduceFrom(Reduction):
    """Reduces `axes` to extents of 1, starting from the constant with these bits."""

    start: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(self.without_axes(source).is_shaped and source.is_static, "an axis remains, and all are known")
        return (source.with_shape(tuple(1 if axis in self.axes else n for axis, n in enumerate(source.shape))),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        kept = self.without_axes(form.operands[0])
        start = Lanes.of(np.broadcast_to(from_bits(np.int64(self.start), kept.element), kept.shape))
        [total] = super().run(form, [*operands, start])
        return [moved(lambda x: x.reshape(form.result.shape), total)]

    @classmethod
    def propose(cls, site: Site) -> None:
        super().propose(site)
        site.attribute("start", site.choices.pick(special_bits(site.operand(0, Want()).element)))


class AssumeMultiple(Kind):
    """Its operand, which the program promises to be a multiple of this. No rule looks through it."""

    multiple: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0].container == "scalar" and self.multiple > 0, "a scalar is a multiple of a positive number")
        return operands

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        if operands[0].as_index() % self.multiple:
            raise Undefined("tpu.assume_multiple is given no such multiple")
        return operands
