"""What can be proved of the addresses that windows touch.

A vector may run past the end of a row, and strides may lay rows over each other, so different indices prove nothing.
"""

import functools
from collections.abc import Callable

from eqsat.egraph.analysis import memory_number
from eqsat.egraph.expressions import (
    Condition,
    Int,
    Ints,
    Text,
    count_up,
    fact,
    ints,
    maximum,
    primitive,
    tabulate,
    where,
)
from eqsat.egraph.terms import plus, times
from eqsat.egraph.values import Value, Window
from eqsat.ir import addresses
from eqsat.ir.types import MAX_RANK

_UNKNOWN = 0  # as good as a stride of zero: no step along that axis is sure to move


@fact
def is_mosaic(container: str) -> int:
    return addresses.is_mosaic(container)


@fact
def fills_its_bytes(element: str) -> int:
    return addresses.fills_its_bytes(element)


@fact
def is_row_major(container: str) -> int:
    return addresses.stated_strides(container) is None


@functools.cache
def stride_along(axis: int) -> Callable[[Text], Int]:
    def stride(container: str) -> int:
        stated = addresses.stated_strides(container) or ()
        return (stated[axis] if axis < len(stated) else None) or _UNKNOWN

    return fact(stride)


@primitive
def _row_major(shape: Ints) -> Ints:
    return tabulate(shape.length, lambda axis: shape.map(lambda n: maximum(n, _UNKNOWN)).drop(axis + 1).product)


@primitive
def _chosen_strides(is_plain: Int, shape: Ints, stated: Ints) -> Ints:
    plain = _row_major(shape)
    return tabulate(shape.length, lambda i: where(is_plain == 1, plain[i], maximum(stated[i], -stated[i])))


def _strides(buffer: Value) -> Ints:
    """How far a step along each axis moves, in either direction."""
    stated = ints(stride_along(axis)(buffer.container) for axis in range(MAX_RANK))
    return _chosen_strides(is_row_major(buffer.container), buffer.shape, stated)


@primitive
def _padded_sum(padded: Ints) -> Int:
    return functools.reduce(Int.__add__, [padded[at] for at in range(MAX_RANK)])


@primitive
def _moved_by_the_rest(strides: Ints, moves: Ints, axis: Int) -> Int:
    """How far the other axes, of no greater stride, can move together."""
    rest = tabulate(strides.length, lambda i: where((i != axis) & (strides[i] <= strides[axis]), moves[i], 0))
    return _padded_sum(rest + [0] * MAX_RANK)


@primitive
def _never_cancel(strides: Ints, reach: Ints) -> Condition:
    """Whether indices that differ, by at most `reach` along each axis, always have different addresses."""
    moves = times(strides, reach)
    return count_up(strides.length).all(
        lambda i: (reach[i] == 0) | (strides[i] > _moved_by_the_rest(strides, moves, i))
    )


@primitive
def _spans(strides: Ints, sizes: Ints) -> Ints:
    return tabulate(sizes.length, lambda i: (sizes[i] - 1) * strides[i])


@primitive
def _ends_before(last: Ints, first: Ints) -> Condition:
    return count_up(last.length).any(lambda i: last[i] < first[i])


@primitive
def _farthest(first: Ints, last: Ints, other_first: Ints, other_last: Ints) -> Ints:
    return tabulate(first.length, lambda i: maximum(last[i] - other_first[i], other_last[i] - first[i]))


def _last(window: Window) -> Ints:
    return plus(window.offsets, _spans(window.strides, window.sizes))


def apart(one: Window, other: Window) -> Condition:
    """Whether two windows with the same dynamic part are disjoint along some axis. Their addresses may still meet."""
    return _ends_before(_last(one), other.offsets) | _ends_before(_last(other), one.offsets)


def distinct(buffer: Value, other: Value) -> Condition:
    """Whether two buffers, or views of them, are known to lie in different memories."""
    return memory_number(buffer) != memory_number(other)


def addresses_follow_indices(buffer: Value, one: Window, other: Window) -> Condition:
    """Whether two windows meet only where their indices do. Their dynamic part is the same, and moves both alike."""
    return _never_cancel(_strides(buffer), _farthest(one.offsets, _last(one), other.offsets, _last(other)))


def each_once(buffer: Value, window: Window) -> Condition:
    """Whether no two lanes of a store have one address."""
    return _never_cancel(_strides(buffer), _spans(window.strides, window.sizes))


def lanes_are_elements(buffer: Value) -> Condition:
    """Otherwise a vector packs its lanes, from its first element's address on, closer than the elements lie."""
    return (fills_its_bytes(buffer.element) == 1) | (is_mosaic(buffer.container) == 1)
