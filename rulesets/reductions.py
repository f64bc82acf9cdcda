"""Reductions. No rule changes the order in which elements are combined, where that could change the result."""

from collections.abc import Callable, Iterator

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Condition, Int, Ints, Text, count_up
from eqsat.egraph.rules import Rewrite, RuleSet, fold, rewrite
from eqsat.egraph.terms import (
    apply,
    broadcast,
    concat,
    extract,
    gather,
    other_axes,
    reduce,
    reduce_away,
    reduce_into,
    shape_cast,
)
from eqsat.egraph.values import Value
from eqsat.egraph.view_terms import View, view
from eqsat.ir import Shape
from eqsat.ir.operations import ASSOCIATIVE, IDEMPOTENT, REDUCTIONS
from eqsat.ir.views import crossings
from eqsat.rulesets.axes import origins_of, places_of, resized
from eqsat.rulesets.shapes import repeated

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


type Reducing = Callable[[Value, Ints], Value]  # makes a reduction to extents of 1, from its operand and axes


@computed(Condition)
def _ascends(axes: Shape) -> bool:
    return list(axes) == sorted(axes)


def across_reduction(reducing: Reducing, x: Value, axes: Ints, v: View) -> Iterator[Rewrite]:
    """Each rewrite keeps the reduced axes in their order, and so the order in which elements are combined."""
    own = origins_of(v, x.shape, axes)
    total = reducing(x, own)
    rhs = view(total, resized(v, x.shape, own, axes, total.shape))
    yield rewrite(reducing(view(x, v), axes), to=rhs).when(in_order=_ascends(own)).even_if_dynamic()
    total = reducing(x, axes)
    places = places_of(v, total.shape, axes)
    rhs = reducing(view(x, resized(v, total.shape, axes, places, x.shape)), places)
    yield rewrite(view(total, v), to=rhs).when(in_order=_ascends(places)).even_if_dynamic()
    # The reduced axes have the extent 1, so a view of the result does not say where it puts them. One of `x` does.
    wide = View.variable("wide")
    places = places_of(wide, x.shape, axes)
    back = resized(wide, x.shape, axes, places, total.shape).inverse(total.shape)
    moved = rewrite(total, to=view(reducing(view(x, wide), places), back)).beside(view(x, wide))
    yield moved.when(in_order=_ascends(places)).even_if_dynamic()


@reductions.rule
def view_across_reduce(x: Value, operation: Text, axes: Ints, v: View) -> Iterator[Rewrite]:
    """A reduction commutes with a view that keeps its axes whole."""
    return across_reduction(lambda operand, along: reduce(operand, operation, along), x, axes, v)


@reductions.rule
def broadcast_out_of_reduce(x: Value, shape: Ints, operation: Text, axes: Ints) -> Rewrite:
    """Equal rows have equal results. To a maximum and its like, copies within a row do not matter."""
    lhs = reduce(broadcast(x, shape), operation, axes)
    return rewrite(lhs, to=broadcast(reduce(x, operation, axes), lhs.shape)).when(
        same_rank=x.rank == shape.length,
        copies_do_not_count=axes.all(lambda axis: x.shape[axis] == shape[axis]) | operation.is_one_of(*IDEMPOTENT),
        not_empty=shape.product > 0,
    )


_in_source_order = computed(View)(crossings.in_source_order)


@reductions.rule
def reduce_in_any_order(x: Value, operation: Text, axes: Ints, v: View) -> Rewrite:
    """Integers, maxima and minima can be taken as they lie in the source."""
    rhs = reduce(view(x, _in_source_order(v, axes)), operation, axes)
    return rewrite(reduce(view(x, v), operation, axes), to=rhs).when(is_associative=operation.is_one_of(*ASSOCIATIVE))


@reductions.rule
def reduce_into_concat(x: Value, y: Value, axis: Int, operation: Text, axes: Ints) -> Iterator[Rewrite]:
    """Each part is reduced by itself. The results are combined if the seam was reduced, and else joined."""
    lhs, parts = reduce(concat(x, y, axis), operation, axes), [reduce(each, operation, axes) for each in (x, y)]
    yield rewrite(lhs, to=concat(parts[0], parts[1], axis)).when(keeps_seam=axes.all(lambda each: each != axis))
    yield rewrite(lhs, to=apply(operation, *parts)).when(
        crosses_seam=axes.any(lambda each: each == axis),
        is_associative=operation.is_one_of(*ASSOCIATIVE),
        not_empty=x.shape[axis] * y.shape[axis] > 0,  # a narrow float may have no infinity to stand for no elements
    )


@reductions.rule
def reductions_compose(x: Value, operation: Text, axes: Ints, more: Ints) -> Iterator[Rewrite]:
    """Two reductions are one along all their axes. A sum is never -0.0, so summing it alone changes nothing."""
    once = reduce(x, operation, axes)
    twice, both = (
        reduce(once, operation, more),
        count_up(x.rank).filter(lambda at: (axes + more).any(lambda n: n == at)),
    )
    yield rewrite(twice, to=reduce(x, operation, both)).when(is_associative=operation.is_one_of(*ASSOCIATIVE))
    yield rewrite(twice, to=once).when(**_only_unit_axes(once, operation, more))


@reductions.rule
def fold_reduction(x: Value, accumulator: Value, operation: Text, axes: Ints) -> Iterator[Rewrite]:
    """A reduced constant is a constant."""
    yield fold(reduce(x, operation, axes))
    yield fold(reduce_away(x, operation, axes))
    yield fold(reduce_into(x, accumulator, operation, axes))
