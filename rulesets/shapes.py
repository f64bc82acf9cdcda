"""Shape arithmetic and facts that several families of rules use."""

import functools
from collections.abc import Callable, Iterable

from eqsat.egraph.expressions import (
    Condition,
    Int,
    IntLike,
    Ints,
    count_up,
    fact,
    integer,
    maximum,
    minimum,
    primitive,
    tabulate,
    where,
)
from eqsat.egraph.terms import plus as plus
from eqsat.egraph.values import Operands, Value
from eqsat.ir.elements import family
from eqsat.ir.operations import OPERATIONS, name_of
from eqsat.ir.types import MAX_RANK


@fact
def may_trap(operation: str) -> int | None:
    return OPERATIONS[name_of(operation)].may_trap if name_of(operation) in OPERATIONS else None


@fact
def is_float(element: str) -> int:
    return family(element) == "float"


def repeated(value: IntLike, count: IntLike) -> Ints:
    return tabulate(count, lambda _: value)


@primitive
def minus(one: Ints, other: Ints) -> Ints:
    return tabulate(one.length, lambda i: one[i] - other[i])


@primitive
def inverse(permutation: Ints) -> Ints:
    return tabulate(permutation.length, permutation.index)


@primitive
def padded(shape: Ints, rank: Int) -> Ints:
    """With leading 1s up to `rank`."""
    return repeated(1, rank - shape.length) + shape


def every_axis(rank: Int, test: Callable[[Int], Condition]) -> Condition:
    return count_up(rank).all(test)


def all_of(conditions: Iterable[Condition]) -> Condition:
    return functools.reduce(Condition.__and__, conditions, integer(0) == 0)


def same_shapes(*values: Value) -> Condition:
    return all_of(value.shape == values[0].shape for value in values[1:])


def with_operand(operands: Operands, position: int, value: Value) -> list[Value]:
    return [*operands[:position], value, *operands[position + 1 :]]


def either_order(x: Value, y: Value) -> tuple[tuple[Value, Value], ...]:
    return (x, y), (y, x)


@primitive
def zero_extended(position: Ints, rank: Int) -> Ints:
    return position + repeated(0, rank - position.length)


@primitive
def is_fixed(position: Ints) -> Condition:
    """Whether no index is poison or dynamic."""
    return position.all(lambda index: index >= 0)


@primitive
def spans(shape: Ints) -> Ints:
    """The number of elements from each axis on, and then 1. So the stride of axis i is entry i + 1."""
    return tabulate(shape.length + 1, lambda i: shape.drop(i).product)


@primitive
def flat_index(position: Ints, span: Ints) -> Int:
    """The row-major index of a position of the leading axes, in a shape with these `spans`."""
    terms = tabulate(position.length, lambda i: position[i] * span[i + 1]) + [0] * MAX_RANK
    return _sum_of_first(terms)


@primitive
def _sum_of_first(terms: Ints) -> Int:
    return functools.reduce(Int.__add__, (terms[at] for at in range(MAX_RANK)))


@primitive
def position_of(index: Int, span: Ints) -> Ints:
    """The inverse of `flat_index`."""
    return tabulate(span.length - 1, lambda i: index % span[i] // span[i + 1])


@primitive
def is_within(starts: Ints, sizes: Ints, outer_starts: Ints, outer_sizes: Ints) -> Condition:
    return every_axis(
        starts.length,
        lambda i: (outer_starts[i] <= starts[i]) & (starts[i] + sizes[i] <= outer_starts[i] + outer_sizes[i]),
    )


@primitive
def shared_sizes(starts: Ints, sizes: Ints, other_starts: Ints, other_sizes: Ints) -> Ints:
    """The sizes of the intersection of two boxes. One is 0 if they are apart."""

    def shared(i: Int) -> Int:
        return minimum(starts[i] + sizes[i], other_starts[i] + other_sizes[i]) - maximum(starts[i], other_starts[i])

    return tabulate(starts.length, lambda i: maximum(shared(i), 0))


@primitive
def beyond(one: Ints, other: Ints) -> Ints:
    """How far each of `one` lies past each of `other`, or 0."""
    return tabulate(one.length, lambda i: maximum(one[i] - other[i], 0))


@primitive
def position_before_broadcast(source: Ints, shape: Ints, position: Ints) -> Ints:
    """The position in the operand: without the added axes, and 0 along those of extent 1."""
    added = shape.length - source.length
    return tabulate(maximum(position.length - added, 0), lambda i: where(source[i] == 1, 0, position[i + added]))
