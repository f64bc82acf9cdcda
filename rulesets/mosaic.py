"""The terms and shape arithmetic that the families of TPU rules share."""

from eqsat.egraph.expressions import (
    Condition,
    Int,
    IntLike,
    Ints,
    IntsLike,
    TextLike,
    count_up,
    integer,
    ints,
    primitive,
    text,
)
from eqsat.egraph.terms import reduced, slice_, width
from eqsat.egraph.values import Value, Window, term
from eqsat.ir import ops
from eqsat.ir.vregs import WORD
from eqsat.rulesets.shapes import repeated


def packing(x: Value) -> Int:
    """How many rows share a word."""
    return WORD // width(x.element)


@primitive
def swap(rank: Int) -> Ints:
    """The permutation that exchanges the two axes before the lanes."""
    return count_up(rank).take(rank - 3) + [rank - 2, rank - 3, rank - 1]


@primitive
def flat(shape: Ints) -> Ints:
    """With the last two axes as one."""
    return shape.take(-2) + [shape[-2] * shape[-1]]


def is_vector(x: Value) -> Condition:
    return x.container == "vector"


def split_lanes(x: Value, count: IntLike) -> Value:
    def shape() -> Ints:
        return x.shape.take(-2) + [count, x.shape[-2], x.shape[-1] // count]

    return term(Value, ops.SplitLanes, x, integer(count), type_of=lambda: (x.container, x.element, shape()))


def join_lanes(x: Value) -> Value:
    def shape() -> Ints:
        return x.shape.take(-3) + [x.shape[-2], x.shape[-3] * x.shape[-1]]

    return term(Value, ops.JoinLanes, x, type_of=lambda: (x.container, x.element, shape()))


def split_halves(x: Value) -> Value:
    return term(
        Value, ops.SplitHalves, x, type_of=lambda: (x.container, text("f32"), x.shape.replace(-3, 2 * x.shape[-3]))
    )


def reduce_from(x: Value, operation: TextLike, axes: IntsLike, start: IntLike) -> Value:
    columns = x, text(operation), ints(axes), integer(start)
    return term(Value, ops.ReduceFrom, *columns, type_of=lambda: (x.container, x.element, reduced(x.shape, ints(axes))))


def along(x: Value, axis: IntLike, start: IntLike, count: IntLike) -> Value:
    """A slice of one axis."""
    return slice_(x, repeated(0, x.rank).replace(axis, start), x.shape.replace(axis, count))


def part_of(window: Window, axis: IntLike, start: IntLike, count: IntLike) -> Window:
    offsets = window.offsets.replace(axis, window.offsets[axis] + start * window.strides[axis])
    return window._replace(offsets=offsets, sizes=window.sizes.replace(axis, count))
