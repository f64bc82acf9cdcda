"""A matrix product as two views of one shape, and those as a matrix product again."""

import functools
from collections.abc import Callable, Iterable
from typing import NamedTuple

from eqsat.ir.types import Shape
from eqsat.ir.views.maps import Axis, IndexMap, strides_of
from eqsat.ir.views.numbers import Number, exactly, numbers_of


def of_dot(lhs: Shape, rhs: Shape) -> tuple[IndexMap, IndexMap]:
    """The operands of a product over the last two axes, each in the shape [..., rows, columns, depth]."""
    (*batch, rows, depth), (*other_batch, other_depth, columns) = IndexMap.whole(lhs).axes, IndexMap.whole(rhs).axes
    row_count, column_count = numbers_of((lhs[-2], rhs[-1]))
    return (
        IndexMap.of([*batch, rows, [(column_count, 0)], depth]),
        IndexMap.of([*other_batch, [(row_count, 0)], columns, other_depth]),
    )


class Loop(NamedTuple):
    """A digit of the result that is one digit of each operand too, with its stride in each."""

    extent: Number
    lhs: Number
    rhs: Number
    place: int  # among all the result's loops


def _shared_digits(one: Axis, other: Axis) -> list[tuple[Number, Number, Number]] | None:
    first, second, shared = list(one), list(other), []
    while first:
        (extent, stride), (other_extent, other_stride) = first.pop(), second.pop()
        least = extent if exactly(other_extent, extent) else other_extent
        for digits, whole, step in ((first, extent, stride), (second, other_extent, other_stride)):
            rest = exactly(whole, least)
            if rest is None:
                return None
            digits += [(rest, step * least)] * (rest != 1)
        shared.append((least, stride, other_stride))
    return shared[::-1]


def loops_of(lhs: IndexMap, rhs: IndexMap) -> list[list[Loop]] | None:
    """For each axis of the result."""
    axes, count = [], 0
    for shared in map(_shared_digits, lhs.axes[:-1], rhs.axes[:-1]):
        if shared is None:
            return None
        axes.append([Loop(*digit, count + at) for at, digit in enumerate(shared)])
        count += len(shared)
    return axes


def of_result(axes: list[list[Loop]], order: Iterable[Loop]) -> IndexMap:
    """The contraction as a view of a product that has these loops, in this order. The others repeat."""
    loops = list(order)
    strides = dict(zip(loops, strides_of([loop.extent for loop in loops]), strict=True))
    return IndexMap.of([(loop.extent, strides.get(loop, 0)) for loop in axis] for axis in axes)


class Product(NamedTuple):
    """A contraction as a view of the product of two views."""

    lhs: IndexMap
    rhs: IndexMap
    result: IndexMap


def grouped(axes: list[list[Loop]], as_stored: bool) -> tuple[list[Loop], list[Loop], list[Loop]]:
    """The batches, the rows and the columns: in the result's order, or in that of the operands' elements."""

    def group(on_lhs: bool, on_rhs: bool, stride: Callable[[Loop], Number]) -> list[Loop]:
        own = [loop for axis in axes for loop in axis if (bool(loop.lhs), bool(loop.rhs)) == (on_lhs, on_rhs)]
        return sorted(own, key=lambda loop: abs(stride(loop)), reverse=True) if as_stored else own

    return (
        group(True, True, lambda loop: loop.lhs),
        group(True, False, lambda loop: loop.lhs),
        group(False, True, lambda loop: loop.rhs),
    )


@functools.lru_cache(maxsize=2**12)
def as_batched_product(lhs: IndexMap, rhs: IndexMap, as_stored: bool) -> Product | None:
    """Of [batches, rows, depth] and [batches, depth, columns]."""
    axes = loops_of(lhs, rhs)
    if axes is None:
        return None
    batches, rows, columns = grouped(axes, as_stored)
    left = [[(loop.extent, loop.lhs) for loop in loops] for loops in (batches, rows)]
    right = [[(loop.extent, loop.rhs) for loop in loops] for loops in (batches, columns)]
    return Product(
        IndexMap.of([*left, lhs.axes[-1]], lhs.offset),
        IndexMap.of([right[0], rhs.axes[-1], right[1]], rhs.offset),
        of_result(axes, batches + rows + columns),
    )
