"""A matrix product as two views of one shape, and those as a matrix product again."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from eqsat.ir.types import Shape
from eqsat.ir.views.maps import Axis, IndexMap, extent_of, strides_of
from eqsat.ir.views.numbers import Number, exactly, numbers_of


class Indices(NamedTuple):
    """A product as einsum says it: a number for each axis of the operands and the result, and the summed in order."""

    lhs: Shape
    rhs: Shape
    result: Shape
    summed: Shape

    @staticmethod
    def of_matrices(rank: int, lhs_transposed: int = 0, rhs_transposed: int = 0) -> "Indices":
        *batch, row, column, depth = range(rank + 1)
        lhs = (depth, row) if lhs_transposed else (row, depth)
        rhs = (column, depth) if rhs_transposed else (depth, column)
        return Indices((*batch, *lhs), (*batch, *rhs), (*batch, row, column), (depth,))


def of_product(lhs: Shape, rhs: Shape, indices: Indices) -> tuple[IndexMap, IndexMap]:
    """Each operand in the result's shape, with one more axis for all that is summed."""
    extents = dict(zip(indices.lhs + indices.rhs, numbers_of(lhs + rhs), strict=True))

    def spread(shape: Shape, own: Shape) -> IndexMap:
        axes: dict[int, Axis] = {index: ((extent, 0),) for index, extent in extents.items()}
        axes |= zip(own, IndexMap.whole(shape).axes, strict=True)
        return IndexMap.of([*map(axes.__getitem__, indices.result), [d for each in indices.summed for d in axes[each]]])

    return spread(lhs, indices.lhs), spread(rhs, indices.rhs)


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


def _loops_of(lhs: IndexMap, rhs: IndexMap) -> list[list[Loop]] | None:
    """For each axis of the result, and lastly for the sum."""
    axes, count = [], 0
    for shared in map(_shared_digits, lhs.axes, rhs.axes):
        if shared is None:
            return None
        axes.append([Loop(*digit, count + at) for at, digit in enumerate(shared)])
        count += len(shared)
    return axes


def _of_result(axes: list[list[Loop]], order: Iterable[Loop]) -> IndexMap:
    """The contraction as a view of a product that has these loops, in this order. The others repeat."""
    loops = list(order)
    strides = dict(zip(loops, strides_of([loop.extent for loop in loops]), strict=True))
    return IndexMap.of([(loop.extent, strides.get(loop, 0)) for loop in axis] for axis in axes)


class Product(NamedTuple):
    """A contraction as a view of the product of two views."""

    lhs: IndexMap
    rhs: IndexMap
    result: IndexMap
    indices: Indices

    @property
    def shape(self) -> Shape:
        """Of the product itself."""
        extents = dict(zip(self.indices.lhs + self.indices.rhs, self.lhs.shape + self.rhs.shape, strict=True))
        return tuple([extents[index] for index in self.indices.result])


def _grouped(axes: list[list[Loop]], as_stored: bool) -> tuple[list[Loop], list[Loop], list[Loop]]:
    """The batches, the rows and the columns: in the result's order, or in that of the operands' elements."""
    loops = [loop for axis in axes for loop in axis]
    if as_stored:
        loops.sort(key=lambda loop: abs(loop.lhs or loop.rhs), reverse=True)
    batches = [loop for loop in loops if loop.lhs and loop.rhs]
    return (
        batches,
        [each for each in loops if each.lhs and not each.rhs],
        [each for each in loops if each.rhs and not each.lhs],
    )


@functools.lru_cache(maxsize=2**12)
def as_matrices(lhs: IndexMap, rhs: IndexMap, as_stored: bool, least_rank: int = 3) -> Product | None:
    """Of [batches, rows, depth] and [batches, depth, columns]. With a least rank of 2, one batch has no axis."""
    loops = _loops_of(lhs, rhs)
    if loops is None:
        return None
    batches, rows, columns = _grouped(loops[:-1], as_stored)
    left = [[(loop.extent, loop.lhs) for loop in each] for each in (batches, rows, loops[-1])]
    right = [[(loop.extent, loop.rhs) for loop in each] for each in (batches, loops[-1], columns)]
    rank = 3 if batches else least_rank
    result = _of_result(loops[:-1], batches + rows + columns)
    return Product(
        IndexMap.of(left[-rank:], lhs.offset), IndexMap.of(right[-rank:], rhs.offset), result, Indices.of_matrices(rank)
    )


@functools.lru_cache(maxsize=2**12)
def as_stored(lhs: IndexMap, rhs: IndexMap, keeps_result: bool = False) -> Product | None:
    """With an axis for each loop, in each operand's own order, so that neither is transposed.

    The product has the batches, the rows and then the columns, unless it keeps the result's order.
    """
    loops = _loops_of(lhs, rhs)
    if loops is None:
        return None
    result, summed = [loop for group in _grouped(loops[:-1], True) for loop in group], loops[-1]
    result = sorted(result, key=lambda loop: loop.place) if keeps_result else result
    left = sorted([each for each in result if each.lhs] + summed, key=lambda loop: abs(loop.lhs), reverse=True)
    right = sorted([each for each in result if each.rhs] + summed, key=lambda loop: abs(loop.rhs), reverse=True)
    return Product(
        IndexMap.of(([(loop.extent, loop.lhs)] for loop in left), lhs.offset),
        IndexMap.of(([(loop.extent, loop.rhs)] for loop in right), rhs.offset),
        _of_result(loops[:-1], result),
        Indices(*(tuple([loop.place for loop in each]) for each in (left, right, result, summed))),
    )


@functools.lru_cache(maxsize=2**12)
def around_larger(lhs: IndexMap, rhs: IndexMap) -> Product | None:
    """As batches of matrices, with the larger operand as it is stored, which so sets the order of the sum too.

    Where its rows lie on both sides of its depth, the outer ones are batches, along which the other operand repeats.
    """
    loops = _loops_of(lhs, rhs)
    if loops is None or min(lhs.shape) < 0:
        return None
    large = 1 + (extent_of(rhs.moving) > extent_of(lhs.moving))  # its field in a loop

    def stored(some: Iterable[Loop], side: int) -> list[Loop]:
        return sorted(some, key=lambda loop: abs(loop[side]), reverse=True)

    batches, *free = _grouped(loops[:-1], False)
    depth, own = stored(loops[-1], large), free[large - 1]
    if depth and any(abs(loop[large]) < abs(depth[-1][large]) for loop in own):
        batches += [loop for loop in own if abs(loop[large]) > abs(depth[0][large])]
    order, maps, indices = stored(batches, large), [], []
    batch, summed = [(0, list(order))] * bool(order), (3, depth)
    for side, view in ((1, lhs), (2, rhs)):
        rows = stored((loop for loop in free[side - 1] if loop not in batches), side)
        is_depth_last = not (rows and depth) or min(abs(loop[side]) for loop in depth) < abs(rows[-1][side])
        groups = [*batch, *([(side, rows), summed] if is_depth_last else [summed, (side, rows)])]
        maps.append(IndexMap.of(([(loop.extent, loop[side]) for loop in group] for _, group in groups), view.offset))
        indices.append(tuple([index for index, _ in groups]))
        order += rows
    result = (0,) * bool(batch) + (1, 2)
    return Product(maps[0], maps[1], _of_result(loops[:-1], order), Indices(indices[0], indices[1], result, (3,)))
