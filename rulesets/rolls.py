"""Moving lanes is slow, and costs the same for a whole vreg as for a part. So select first, and move once."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, IntLike, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, Size, rewrite
from eqsat.egraph.terms import (
    apply,
    bitcast,
    broadcast,
    concat,
    constant,
    elementwise,
    iota,
    roll,
    shape_cast,
    slice_,
    splat,
    tile,
    transpose,
    width,
)
from eqsat.egraph.values import Operation, Value
from eqsat.rulesets.mosaic import along, is_vector, packing
from eqsat.rulesets.shapes import may_trap

rolls = RuleSet("rolls", dialects=["tpu"])


def _turned(tail: Value, head: Value, cut: Int, axis: IntLike) -> Value:
    """`tail` from the cut on, and then `head` up to it."""
    position = iota("vector", "i32", tail.shape, axis)
    is_tail = apply("cmpi_sge", position, constant("vector", "i32", tail.shape, cut), element="i1")
    return roll(apply("select", is_tail, tail, head), tail.shape[axis] - cut, axis)


def _turnings(tail: Value, head: Value, cut: Int, lhs: Value, size: Int | None = None) -> Iterator[Rewrite]:
    """Along the lanes, where narrow rows can move as the words that hold them."""
    lanes, rows = tail.rank - 1, tail.rank - 2
    words = _turned(bitcast(tail, "i32", rows), bitcast(head, "i32", rows), cut, lanes)
    fills_words = (width(tail.element) >= 8) & (packing(tail) > 1) & (tail.shape[-2] % packing(tail) == 0)
    for turned, guards in [
        (_turned(tail, head, cut, lanes), {}),
        (bitcast(words, tail.element, rows), {"fills_words": fills_words}),
    ]:
        rhs = turned if size is None else along(turned, -1, 0, size)
        yield rewrite(lhs, to=rhs).when(**guards, is_vector=is_vector(tail))


@rolls.rule
def swapped_parts_are_roll(x: Value, axis: Int, starts: Ints, sizes: Ints, corner: Ints, rest: Ints) -> Rewrite:
    """The end of an axis, followed by its beginning."""
    lhs = concat(slice_(x, starts, sizes), slice_(x, corner, rest), axis)
    return rewrite(lhs, to=roll(x, sizes[axis] % x.shape[axis], axis)).when(
        is_all=lhs.shape == x.shape,
        end_comes_first=(corner[axis] == 0) & (starts[axis] == rest[axis]),
    )


@rolls.rule
def swapped_parts_of_two(
    x: Value, y: Value, axis: Int, starts: Ints, sizes: Ints, corner: Ints, rest: Ints
) -> Iterator[Rewrite]:
    """The last lanes of one value, followed by the first of another, are a roll of a selection."""
    lhs = concat(slice_(x, starts, sizes), slice_(y, corner, rest), axis)
    for each in _turnings(x, y, rest[-1], lhs):
        yield each.when(
            is_all=(lhs.shape == x.shape) & (x.shape == y.shape),
            end_comes_first=(corner[-1] == 0) & (starts[-1] == rest[-1]),
            not_empty=rest[-1] > 0,
        )


@rolls.rule
def slice_across_vregs(x: Value, starts: Ints, sizes: Ints, lanes: Size) -> Iterator[Rewrite]:
    """Lanes from the end of one vreg and the beginning of the next."""
    cut = starts[-1] % lanes
    first, second = (
        slice_(x, starts.replace(-1, starts[-1] - cut + offset), sizes.replace(-1, lanes)) for offset in (0, lanes)
    )
    for each in _turnings(first, second, cut, slice_(x, starts, sizes), sizes[-1]):
        yield each.when(
            straddles=(cut + sizes[-1] > lanes) & (sizes[-1] <= lanes),
            has_both=starts[-1] - cut + 2 * lanes <= x.shape[-1],
        )


@rolls.rule
def part_of_concat_computes_whole(
    op: Operation, x: Value, scalar: Value, other: Value, starts: Ints, sizes: Ints, axis: Int, container: Text
) -> Iterator[Rewrite]:
    """Computes on all of a value and slices afterwards, which lays the slice bare for the rules above."""
    part, narrow, wide = slice_(x, starts, sizes), splat(scalar, container, sizes), splat(scalar, container, x.shape)
    for few, all_ in [([part], [x]), ([part, narrow], [x, wide]), ([narrow, part], [wide, x])]:
        for order in (1, -1):
            before, after = elementwise(op, *few), slice_(elementwise(op, *all_), starts, sizes)
            lhs, rhs = (concat(*[each, other][::order], axis) for each in (before, after))  # type: ignore[call-arg, arg-type]
            yield rewrite(lhs, to=rhs).when(cannot_trap=may_trap(op.name) == 0)


@rolls.rule
def column_broadcast_is_transposed_row(x: Value, column: Ints, shape: Ints, lanes: Size) -> Rewrite:
    """A row that is turned into a column and stretched can be stretched first, to one vreg's width."""
    rows = broadcast(shape_cast(x, [1, shape[0]]), [lanes, shape[0]])
    lhs = broadcast(shape_cast(x, column), shape)
    return rewrite(lhs, to=tile(transpose(rows, [1, 0]), [1, shape[1] // lanes])).when(
        is_column=(shape.length == 2) & (column == [shape[0], 1]),
        whole_vregs=(shape[1] % lanes == 0) & (shape[1] > 0),
    )
