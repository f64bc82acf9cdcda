"""Shape arithmetic and facts that several families of rules use."""

import functools
from collections.abc import Callable, Iterable

from eqsat.egraph.expressions import Condition, Int, IntLike, Ints, count_up, fact, integer, primitive, tabulate, where
from eqsat.egraph.terms import Operands, Value
from eqsat.ir.elements import family
from eqsat.ir.operations import OPERATIONS, name_of


@fact
def may_trap(operation: str) -> int | None:
    return OPERATIONS[name_of(operation)].may_trap if name_of(operation) in OPERATIONS else None


@fact
def is_float(element: str) -> int:
    return family(element) == "float"


def repeated(value: IntLike, count: IntLike) -> Ints:
    return tabulate(count, lambda _: value)


@primitive
def plus(one: Ints, other: Ints) -> Ints:
    return tabulate(one.length, lambda i: one[i] + other[i])


@primitive
def inverse(permutation: Ints) -> Ints:
    return tabulate(permutation.length, permutation.index)


@primitive
def padded(shape: Ints, rank: Int) -> Ints:
    """With leading 1s up to `rank`."""
    return repeated(1, rank - shape.length) + shape


@primitive
def unless_one(shape: Ints, values: Ints, instead: Int) -> Ints:
    """`values`, with `instead` along each axis where `shape` is 1."""
    return tabulate(shape.length, lambda i: where(shape[i] == 1, instead, values[i]))


def every_axis(rank: Int, test: Callable[[Int], Condition]) -> Condition:
    return count_up(rank).all(test)


def all_of(conditions: Iterable[Condition]) -> Condition:
    return functools.reduce(Condition.__and__, conditions, integer(0) == 0)


def same_shapes(*values: Value) -> Condition:
    return all_of(value.shape == values[0].shape for value in values[1:])


def with_operand(operands: Operands, position: int, value: Value) -> list[Value]:
    return [*operands[:position], value, *operands[position + 1 :]]
