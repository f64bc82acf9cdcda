"""An elementwise op, a cast included, does the same wherever an element lies, so layout ops pass through it."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Condition, Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import (
    Operands,
    Operation,
    Value,
    broadcast,
    concat,
    elementwise,
    pad,
    reverse,
    shape_cast,
    shuffle,
    slice_,
    splat,
    tile,
    transpose,
)
from eqsat.rulesets.shapes import (
    all_of,
    either_order,
    every_axis,
    inverse,
    may_trap,
    same_shapes,
    unstretched_slice,
    with_operand,
)

across = RuleSet("elementwise")
# Where reshapes are free, moving them through everything only makes the e-graph larger.
registers = RuleSet("elementwise", dialects=["vector"])


@across.rule
def transpose_into_elementwise(op: Operation, xs: Operands, p: Ints) -> Rewrite:
    """Transposes the operands instead of the result."""
    return rewrite(
        transpose(elementwise(op, *xs), p), to=elementwise(op, *(transpose(x, p) for x in xs))
    ).even_if_dynamic()


@across.rule
def transpose_out_of_elementwise(op: Operation, xs: Operands, p: Ints) -> Iterator[Rewrite]:
    """Works in one operand's own layout, bringing the others to it."""
    for position, x in enumerate(xs):
        inner = elementwise(op, *(each if each is x else transpose(each, inverse(p)) for each in xs))
        yield rewrite(
            elementwise(op, *with_operand(xs, position, transpose(x, p))), to=transpose(inner, p)
        ).even_if_dynamic()


@across.rule
def shape_cast_into_elementwise(op: Operation, xs: Operands, shape: Ints) -> Rewrite:
    """Reshapes the operands instead of the result."""
    lhs = shape_cast(elementwise(op, *xs), shape)
    return (
        rewrite(lhs, to=elementwise(op, *(shape_cast(x, shape) for x in xs)))
        .when(**_unstretched(*xs))
        .even_if_dynamic()
    )


@across.rule
def shape_cast_out_of_elementwise(op: Operation, xs: Operands, shape: Ints) -> Rewrite:
    """Reshapes the result instead of the operands."""
    lhs = elementwise(op, *(shape_cast(x, shape) for x in xs))
    return rewrite(lhs, to=shape_cast(elementwise(op, *xs), shape)).when(**_unstretched(*xs)).even_if_dynamic()


@registers.rule
def shape_cast_out_of_one_operand(op: Operation, xs: Operands, shape: Ints) -> Iterator[Rewrite]:
    """Works in one operand's own shape, bringing the others to it."""
    for position, x in enumerate(xs if xs[1:] else ()):
        operands = with_operand(xs, position, shape_cast(x, shape))
        inner = elementwise(op, *(each if each is x else shape_cast(each, x.shape) for each in xs))
        yield rewrite(elementwise(op, *operands), to=shape_cast(inner, shape)).when(**_unstretched(*operands))


@across.rule
def shape_cast_out_beside_splat(
    op: Operation, x: Value, scalar: Value, shape: Ints, container: Text, any_shape: Ints
) -> Iterator[Rewrite]:
    """A splat comes in any shape, so it follows the other operand's."""
    outer = either_order(shape_cast(x, shape), splat(scalar, container, any_shape))
    for before, after in zip(outer, either_order(x, splat(scalar, container, x.shape)), strict=True):
        lhs = elementwise(op, *before)
        yield rewrite(lhs, to=shape_cast(elementwise(op, *after), shape)).when(result_has_its_shape=lhs.shape == shape)


def _unstretched(*operands: Value) -> dict[str, Condition]:
    return {"no_operand_is_stretched": same_shapes(*operands)} if operands[1:] else {}


@across.rule
def slice_into_elementwise(op: Operation, xs: Operands, starts: Ints, sizes: Ints) -> Rewrite:
    """Computes only the part that is used. An operand's axis of extent 1 is stretched, so it stays whole."""

    def stays_whole(x: Value) -> Condition:
        return every_axis(sizes.length, lambda i: (x.shape[i] >= 0) | (x.shape[i] == sizes[i]))

    parts = (unstretched_slice(x, starts, sizes) for x in xs)
    return (
        rewrite(slice_(elementwise(op, *xs), starts, sizes), to=elementwise(op, *parts))
        .when(not_empty=sizes.all(lambda size: size != 0), unknown_extents_stay_whole=all_of(map(stays_whole, xs)))
        .even_if_dynamic()
    )


@across.rule
def slice_out_of_binary(op: Operation, x: Value, y: Value, starts: Ints, sizes: Ints) -> Rewrite:
    """Computes on the whole operands and slices once."""
    lhs = elementwise(op, slice_(x, starts, sizes), slice_(y, starts, sizes))
    return rewrite(lhs, to=slice_(elementwise(op, x, y), starts, sizes)).when(
        same_shape=x.shape == y.shape, cannot_trap=may_trap(op.name) == 0
    )


@across.rule
def tile_out_of_elementwise(op: Operation, xs: Operands, multiples: Ints) -> Rewrite:
    """Computes one copy, then repeats it."""
    lhs = elementwise(op, *(tile(x, multiples) for x in xs))
    return rewrite(lhs, to=tile(elementwise(op, *xs), multiples))


@across.rule
def broadcast_out_of_elementwise(op: Operation, xs: Operands, shape: Ints) -> Rewrite:
    """Computes on the small operands, then stretches the result."""
    lhs = elementwise(op, *(broadcast(x, shape) for x in xs))
    return rewrite(lhs, to=broadcast(elementwise(op, *xs), shape)).when(
        **_unstretched(*xs), **_traps_alike(op, xs, shape)
    )


def _traps_alike(op: Operation, xs: Operands, shape: Ints) -> dict[str, Condition]:
    """An op on no elements at all cannot trap, though the same op on a scalar can."""
    return {"traps_alike": (may_trap(op.name) == 0) | (shape.product > 0)} if len(xs) == 2 else {}


@across.rule
def broadcast_out_beside_splat(
    op: Operation, x: Value, scalar: Value, shape: Ints, container: Text
) -> Iterator[Rewrite]:
    """A splat comes in any shape, so it follows the other operand's."""
    wide, narrow = splat(scalar, container, shape), splat(scalar, container, x.shape)
    for before, after in zip(either_order(broadcast(x, shape), wide), either_order(x, narrow), strict=True):
        yield rewrite(elementwise(op, *before), to=broadcast(elementwise(op, *after), shape)).when(
            not_empty=shape.product > 0
        )


@registers.rule
def broadcast_into_unary(op: Operation, x: Value, shape: Ints) -> Rewrite:
    """Stretches first, and computes on the stretched operand."""
    return rewrite(broadcast(elementwise(op, x), shape), to=elementwise(op, broadcast(x, shape)))


@across.rule
def splat_out_of_elementwise(op: Operation, xs: Operands, container: Text, shape: Ints) -> Rewrite:
    """Computes on the scalars."""
    lhs = elementwise(op, *(splat(x, container, shape) for x in xs))
    return rewrite(lhs, to=splat(elementwise(op, *xs), container, shape)).when(**_traps_alike(op, xs, shape))


@across.rule
def unary_into_concat(op: Operation, x: Value, y: Value, axis: Int) -> Iterator[Rewrite]:
    """Computes on each part, or on the whole."""
    whole, parts = elementwise(op, concat(x, y, axis)), concat(elementwise(op, x), elementwise(op, y), axis)
    yield rewrite(whole, to=parts).even_if_dynamic()
    yield rewrite(parts, to=whole).when(same_element=x.element == y.element).even_if_dynamic()


@across.rule
def concat_out_of_binary(op: Operation, a: Value, b: Value, c: Value, d: Value, axis: Int) -> Rewrite:
    """Two operands joined at one seam can be joined once, afterwards."""
    lhs = elementwise(op, concat(a, b, axis), concat(c, d, axis))
    return rewrite(lhs, to=concat(elementwise(op, a, c), elementwise(op, b, d), axis)).when(
        same_shapes=(a.shape == c.shape) & (b.shape == d.shape)
    )


@across.rule
def reverse_across_elementwise(op: Operation, xs: Operands, axis: Int) -> Iterator[Rewrite]:
    """Reverses the result, or every operand."""
    after, before = reverse(elementwise(op, *xs), axis), elementwise(op, *(reverse(x, axis) for x in xs))
    yield rewrite(after, to=before).even_if_dynamic()
    yield rewrite(before, to=after).even_if_dynamic()


@across.rule
def pad_out_of_unary(op: Operation, x: Value, filler: Value, before: Ints, after: Ints) -> Rewrite:
    """Computes on the filler once."""
    lhs = elementwise(op, pad(x, filler, before, after))
    return rewrite(lhs, to=pad(elementwise(op, x), elementwise(op, filler), before, after)).even_if_dynamic()


@across.rule
def unary_into_shuffle(op: Operation, x: Value, y: Value, mask: Ints) -> Iterator[Rewrite]:
    """Computes before or after the lanes are picked. A poison lane stays poison."""
    after, before = elementwise(op, shuffle(x, y, mask)), shuffle(elementwise(op, x), elementwise(op, y), mask)
    yield rewrite(after, to=before)
    yield rewrite(before, to=after).when(same_element=x.element == y.element)


@across.rule
def shuffle_out_of_binary(op: Operation, a: Value, b: Value, c: Value, d: Value, mask: Ints) -> Rewrite:
    """Two operands picked by one mask can be picked once, afterwards."""
    lhs = elementwise(op, shuffle(a, b, mask), shuffle(c, d, mask))
    return rewrite(lhs, to=shuffle(elementwise(op, a, c), elementwise(op, b, d), mask)).when(
        same_shapes=all_of([a.shape == c.shape, b.shape == d.shape]), cannot_trap=may_trap(op.name) == 0
    )
