"""What a compiler fuses is a node of its own, so that no node's cost depends on its neighbour."""

from eqsat.egraph.expressions import Int, Ints, Text, count_up
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import constant, load, matmul, reduce_into, reduced, shape_cast, store, transpose
from eqsat.egraph.values import State, Value, Window
from eqsat.rulesets.mosaic import flat, join_lanes, reduce_from, split_lanes, swap

fusions = RuleSet("fusions", dialects=["tpu"], fusions=True)


@fusions.rule
def shape_cast_fuses_into_store(state: State, x: Value, shape: Ints, buffer: Value, window: Window) -> Rewrite:
    """A store takes its elements in row-major order, whatever their shape."""
    return rewrite(store(state, shape_cast(x, shape), buffer, window), to=store(state, x, buffer, window))


@fusions.rule
def shape_cast_fuses_into_load(state: State, buffer: Value, window: Window, loaded: Ints, shape: Ints) -> Rewrite:
    """A load gives its elements in row-major order, in any shape."""
    return rewrite(shape_cast(load(state, buffer, window, loaded), shape), to=load(state, buffer, window, shape))


@fusions.rule
def transpose_fuses_into_matmul(x: Value, y: Value, total: Value, p: Ints, flipped: Int, precision: Text) -> Rewrite:
    """The matrix unit takes its weights either way round."""
    lhs = matmul(x, transpose(y, p), total, flipped, 0, precision)
    return rewrite(lhs, to=matmul(x, y, total, flipped, 1, precision)).when(
        swaps_last_two=p == count_up(p.length - 2) + [p.length - 1, p.length - 2]
    )


@fusions.rule
def shape_cast_fuses_into_reduction(
    x: Value, operation: Text, axes: Ints, element: Text, kept: Ints, start: Int, shape: Ints
) -> Rewrite:
    """Putting the reduced axes back is never having dropped them."""
    lhs = shape_cast(reduce_into(x, constant("vector", element, kept, start), operation, axes), shape)
    return rewrite(lhs, to=reduce_from(x, operation, axes, start)).when(keeps_axes=shape == reduced(x.shape, axes))


@fusions.rule
def transpose_fuses_with_split(x: Value, shape: Ints, p: Ints) -> Rewrite:
    """Cutting rows into groups of lanes, and putting the groups first, stacks slices of lanes."""
    return rewrite(transpose(shape_cast(x, shape), p), to=split_lanes(x, shape[-2])).when(
        splits_lanes=x.shape == flat(shape), puts_groups_first=p == swap(p.length), has_a_group=shape[-2] > 0
    )


@fusions.rule
def transpose_fuses_with_merge(x: Value, p: Ints, shape: Ints) -> Rewrite:
    """The inverse lays matrices side by side."""
    moved = transpose(x, p)
    return rewrite(shape_cast(moved, shape), to=join_lanes(x)).when(
        merges_lanes=shape == flat(moved.shape), puts_rows_first=p == swap(p.length)
    )
