"""Pairs of ops that Mosaic compiles as one, and its promise about an index."""

from eqsat.ir.errors import require
from eqsat.ir.kind import Kind
from eqsat.ir.ops.compute import Reduction
from eqsat.ir.types import Type


class SplitLanes(Kind):
    """[..., rows, count * lanes] as [..., count, rows, lanes]: a reshape, then a transpose."""

    count: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(source.is_shaped and source.is_static and source.rank >= 2, "the operand has rows and lanes")
        *leading, rows, lanes = source.shape
        require(self.count > 0 and lanes % self.count == 0, "the lanes split evenly")
        return (source.with_shape((*leading, self.count, rows, lanes // self.count)),)


class JoinLanes(Kind):
    """The inverse of SplitLanes."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(source.is_shaped and source.is_static and source.rank >= 3, "the operand is a stack of matrices")
        *leading, count, rows, lanes = source.shape
        return (source.with_shape((*leading, rows, count * lanes)),)


class ReduceFrom(Reduction):
    """Reduces `axes` to extents of 1, starting from the constant with these bits."""

    start: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(self.without_axes(source).is_shaped, "an axis remains")
        return (source.with_shape(tuple(1 if axis in self.axes else n for axis, n in enumerate(source.shape))),)


class AssumeMultiple(Kind):
    """Its operand, which the program promises to be a multiple of this. No rule looks through it."""

    multiple: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0].container == "scalar" and self.multiple > 0, "a scalar is a multiple of a positive number")
        return operands
