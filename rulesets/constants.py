"""Constants and splats: one value throughout is the same in any layout, and the interpreter folds the rest."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, fold, rewrite
from eqsat.egraph.terms import (
    Operands,
    Operation,
    Value,
    broadcast,
    constant,
    elementwise,
    roll,
    shape_cast,
    slice_,
    splat,
    tile,
    transpose,
)

constants = RuleSet("constants")


def _rearrangements(x: Value, numbers: Ints, sizes: Ints, shift: Int, axis: Int) -> list[Value]:
    by_numbers = [op(x, numbers) for op in (shape_cast, transpose, broadcast, tile)]
    return [*by_numbers, slice_(x, numbers, sizes), roll(x, shift, axis)]


@constants.rule
def constant_is_splat(container: Text, element: Text, shape: Ints, bits: Int) -> Iterator[Rewrite]:
    """A constant with one value throughout repeats a scalar."""
    whole, repeated = (
        constant(container, element, shape, bits),
        splat(constant("scalar", element, [], bits), container, shape),
    )
    yield rewrite(whole, to=repeated).when(is_shaped=container != "scalar")
    yield rewrite(repeated, to=whole)


@constants.rule
def splat_in_any_layout(
    x: Value, container: Text, shape: Ints, numbers: Ints, sizes: Ints, shift: Int, axis: Int
) -> Iterator[Rewrite]:
    """Rearranging equal elements gives equal elements."""
    for lhs in _rearrangements(splat(x, container, shape), numbers, sizes, shift, axis):
        yield rewrite(lhs, to=splat(x, container, lhs.shape))


@constants.rule
def fold_elementwise(op: Operation, xs: Operands) -> Rewrite:
    """An operation on constants is a constant."""
    return fold(elementwise(op, *xs))


@constants.rule
def fold_layout(x: Value, numbers: Ints, sizes: Ints, shift: Int, axis: Int) -> Iterator[Rewrite]:
    """A rearranged constant is a constant."""
    return map(fold, _rearrangements(x, numbers, sizes, shift, axis))
