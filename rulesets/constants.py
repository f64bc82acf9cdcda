"""Constants, poison and splats: one value throughout is the same in any layout, and the interpreter folds the rest."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, fold, rewrite
from eqsat.egraph.terms import (
    bitcast,
    concat,
    constant,
    elementwise,
    extract,
    from_block_scaled,
    insert_slice,
    interleave,
    iota,
    pad,
    poison,
    poison_like,
    roll,
    shifted_product,
    shuffle,
    splat,
)
from eqsat.egraph.values import Operands, Operation, Value
from eqsat.egraph.view_terms import View, view
from eqsat.rulesets.shapes import either_order

constants = RuleSet("constants")


def _combinations(x: Value, y: Value, numbers: Ints, axis: Int) -> list[Value]:
    return [concat(x, y, axis), insert_slice(x, y, numbers), interleave(x, y)]


@constants.rule
def constant_is_splat(container: Text, element: Text, shape: Ints, bits: Int) -> Iterator[Rewrite]:
    """A constant with one value throughout repeats a scalar."""
    whole, scalar = constant(container, element, shape, bits), constant("scalar", element, [], bits)
    yield rewrite(whole, to=splat(scalar, container, shape)).when(is_shaped=container != "scalar")
    yield rewrite(splat(scalar, container, shape), to=whole)


@constants.rule
def poison_is_splat(container: Text, element: Text, shape: Ints) -> Iterator[Rewrite]:
    """So does poison."""
    whole, scalar = poison(container, element, shape), poison("scalar", element, [])
    yield rewrite(whole, to=splat(scalar, container, shape)).when(is_shaped=container != "scalar")
    yield rewrite(splat(scalar, container, shape), to=whole)


@constants.rule
def splat_in_any_layout(x: Value, container: Text, shape: Ints, v: View, shift: Int, axis: Int) -> Iterator[Rewrite]:
    """Rearranging equal elements gives equal elements."""
    source = splat(x, container, shape)
    for lhs in (view(source, v), roll(source, shift, axis)):
        yield rewrite(lhs, to=splat(x, container, lhs.shape))


@constants.rule
def splats_combine(
    x: Value, container: Text, shape: Ints, other: Ints, numbers: Ints, after: Ints, axis: Int
) -> Iterator[Rewrite]:
    """So does putting two splats of one scalar together."""
    first, second = splat(x, container, shape), splat(x, container, other)
    for lhs in [*_combinations(first, second, numbers, axis), pad(first, second, numbers, after)]:
        yield rewrite(lhs, to=splat(x, container, lhs.shape))


@constants.rule
def poison_spreads(op: Operation, x: Value, container: Text, element: Text, shape: Ints) -> Iterator[Rewrite]:
    """An operation on poison gives poison, unless it is undefined."""
    for operands in either_order(x, poison(container, element, shape)):
        lhs = elementwise(op, *operands)
        yield rewrite(lhs, to=poison_like(lhs))


@constants.rule
def fold_elementwise(op: Operation, xs: Operands) -> Rewrite:
    """An operation on constants is a constant."""
    return fold(elementwise(op, *xs))


@constants.rule
def fold_layout(x: Value, y: Value, v: View, numbers: Ints, sizes: Ints, shift: Int, axis: Int) -> Iterator[Rewrite]:
    """A rearranged constant is a constant."""
    yield from map(fold, (view(x, v), roll(x, shift, axis)))
    yield from map(fold, _combinations(x, y, numbers, axis))
    yield from map(fold, (pad(x, y, numbers, sizes), extract(x, numbers), shuffle(x, y, numbers)))


@constants.rule
def fold_other_ops(x: Value, y: Value, z: Value, element: Text, axis: Int, shape: Ints) -> Iterator[Rewrite]:
    """So are a bitcast, a widening product, a dequantized constant, and a vector's own indices."""
    yield from map(
        fold, (bitcast(x, element, axis), shifted_product(x, y, z, element), from_block_scaled(x, y, element))
    )
    yield fold(iota("vector", "index", shape, axis))
