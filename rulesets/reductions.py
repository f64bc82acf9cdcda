"""Reductions. No rule changes the order in which elements are combined."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Condition, Ints, Text, tabulate, where
from eqsat.egraph.rules import Rewrite, RuleSet, fold, rewrite
from eqsat.egraph.terms import (
    Value,
    apply,
    broadcast,
    extract,
    gather,
    other_axes,
    reduce,
    reduce_away,
    reduce_into,
    shape_cast,
    slice_,
    transpose,
)
from eqsat.ir.operations import IDEMPOTENT, REDUCTIONS
from eqsat.rulesets.shapes import inverse, repeated

reductions = RuleSet("reductions")


def _only_unit_axes(x: Value, operation: Text, axes: Ints) -> dict[str, Condition]:
    return {"only_unit_axes": axes.all(lambda axis: x.shape[axis] == 1), "no_flags": operation.is_one_of(*REDUCTIONS)}


@reductions.rule
def reduce_of_one_element(x: Value, operation: Text, axes: Ints) -> Rewrite:
    """There is nothing to combine it with, except that a sum of floats starts from +0.0."""
    return (
        rewrite(reduce(x, operation, axes), to=x)
        .when(**_only_unit_axes(x, operation, axes), not_a_float_sum=operation != "addf")
        .even_if_dynamic()
    )


@reductions.rule
def reduce_away_one_element(x: Value, accumulator: Value, operation: Text, axes: Ints) -> Iterator[Rewrite]:
    """There is nothing to combine it with but the accumulator, if there is one."""
    guards, kept = _only_unit_axes(x, operation, axes), other_axes(x.rank, axes)
    for element, rank in (
        (extract(x, repeated(0, x.rank)), {"gives_scalar": kept.length == 0}),
        (shape_cast(x, gather(x.shape, kept)), {"gives_shaped": kept.length > 0}),
    ):
        yield rewrite(reduce_away(x, operation, axes), to=element).when(**guards, **rank)
        lhs = reduce_into(x, accumulator, operation, axes)
        yield rewrite(lhs, to=apply(operation, accumulator, element)).when(**guards, **rank)


@reductions.rule
def transpose_across_reduce(x: Value, operation: Text, axes: Ints, p: Ints) -> Iterator[Rewrite]:
    """The reduction moves with its axis."""
    rhs = transpose(reduce(x, operation, gather(p, axes)), p)
    yield rewrite(reduce(transpose(x, p), operation, axes), to=rhs).when(one_axis=axes.length == 1).even_if_dynamic()
    rhs = reduce(transpose(x, p), operation, gather(inverse(p), axes))
    lhs = transpose(reduce(x, operation, axes), p)
    yield rewrite(lhs, to=rhs).beside(transpose(x, p)).when(one_axis=axes.length == 1).even_if_dynamic()


@reductions.rule
def slice_into_reduce(x: Value, operation: Text, axes: Ints, starts: Ints, sizes: Ints) -> Rewrite:
    """Reduces only the rows that are used."""
    rows = tabulate(x.rank, lambda i: where(axes.any(lambda axis: axis == i), x.shape[i], sizes[i]))
    lhs = slice_(reduce(x, operation, axes), starts, sizes)
    return rewrite(lhs, to=reduce(slice_(x, starts, rows), operation, axes)).when(not_empty=sizes.product > 0)


@reductions.rule
def broadcast_out_of_reduce(x: Value, shape: Ints, operation: Text, axes: Ints) -> Rewrite:
    """Equal rows have equal results. To a maximum and its like, copies within a row do not matter."""
    lhs = reduce(broadcast(x, shape), operation, axes)
    return rewrite(lhs, to=broadcast(reduce(x, operation, axes), lhs.shape)).when(
        same_rank=x.rank == shape.length,
        copies_do_not_count=axes.all(lambda axis: x.shape[axis] == shape[axis]) | operation.is_one_of(*IDEMPOTENT),
        not_empty=shape.product > 0,
    )


@reductions.rule
def fold_reduction(x: Value, accumulator: Value, operation: Text, axes: Ints) -> Iterator[Rewrite]:
    """A reduced constant is a constant."""
    yield fold(reduce(x, operation, axes))
    yield fold(reduce_away(x, operation, axes))
    yield fold(reduce_into(x, accumulator, operation, axes))
