"""[tokens, heads, lanes] keeps a token's heads in one vreg, so a reshape to or from it moves every row.

[heads, tokens, lanes] has the very vregs of [tokens, heads * lanes]. These rules start a transpose into that order,
which the other families then carry through the computation, whatever the number of heads.
"""

from collections.abc import Iterator

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import reduce_into, shape_cast, store, transpose
from eqsat.egraph.values import State, Value, Window
from eqsat.egraph.view_terms import View, view
from eqsat.ir import ops
from eqsat.ir.views import IndexMap, layouts
from eqsat.rulesets.mosaic import join_lanes, reduce_from, split_lanes, swap
from eqsat.rulesets.reductions import across_reduction
from eqsat.rulesets.views import as_one_op

heads = RuleSet("heads", dialects=["tpu"])


def _heads_first(x: Value) -> Value:
    return transpose(x, swap(x.rank))


@heads.rule
def merge_joins_lanes(x: Value, shape: Ints) -> Rewrite:
    """Merging the heads into the lanes lays one matrix for each head side by side."""
    return rewrite(shape_cast(x, shape), to=shape_cast(join_lanes(_heads_first(x)), shape))


@heads.rule
def store_joins_lanes(state: State, x: Value, buffer: Value, window: Window) -> Rewrite:
    """A store can do the reshape back."""
    joined = store(state, join_lanes(_heads_first(x)), buffer, window)
    return rewrite(store(state, x, buffer, window), to=joined)


@heads.rule
def view_is_lanes(x: Value, v: View) -> Iterator[Rewrite]:
    """Stacking slices of lanes is a view, and so is laying matrices side by side."""
    return as_one_op(x, v, [ops.SplitLanes, ops.JoinLanes])


@computed(View)
def _side_by_side(stack: IndexMap) -> IndexMap | None:
    joined = layouts.map_of(ops.JoinLanes(), stack.shape)
    return joined and joined.after(stack)


@computed(View)
def _as_stack(map: IndexMap) -> IndexMap:
    """Without the axes of extent 1 that stand between the matrices and their count."""
    leading = list(map.shape[:-2])
    while leading[1:] and leading[-1] == 1:
        leading.pop()
    return map.reshaped((*leading, *map.shape[-2:]))


@heads.rule
def view_splits_lanes(x: Value, v: View) -> Rewrite:
    """A stack of matrices is slices of the lanes that hold them side by side."""
    stack = _as_stack(v)
    return rewrite(view(x, v), to=shape_cast(split_lanes(view(x, _side_by_side(stack)), stack.shape[-3]), v.shape))


@heads.rule
def view_across_reduce_from(x: Value, operation: Text, axes: Ints, start: Int, v: View) -> Iterator[Rewrite]:
    """A reduction commutes with a view that keeps its axes whole."""
    for each in across_reduction(lambda operand, along: reduce_from(operand, operation, along, start), x, axes, v):
        assert each.rhs is not None
        moved = each.rhs if each.rhs.kind is ops.ReduceFrom else each.rhs.arguments[0]
        assert isinstance(moved, Value)
        yield each.when(an_axis_remains=moved.rank > axes.length)


@heads.rule
def reduction_puts_heads_first(x: Value, total: Value, operation: Text, axes: Ints) -> Rewrite:
    """Reducing over the heads gives the same wherever that axis stands."""
    lhs = reduce_into(x, total, operation, axes)
    return rewrite(lhs, to=reduce_into(_heads_first(x), total, operation, [x.rank - 3])).when(
        over_heads=axes == [x.rank - 2]
    )
