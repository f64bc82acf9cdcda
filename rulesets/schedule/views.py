"""Where a view or a contraction is worth following."""

import functools

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Condition, subexpressions
from eqsat.egraph.roles import is_input, is_source, is_used, is_view
from eqsat.egraph.values import Value
from eqsat.egraph.view_terms import View, view
from eqsat.ir import Shape, ops
from eqsat.ir.views import IndexMap, layouts
from eqsat.ir.views.maps import extent_of, size_of
from eqsat.ir.views.numbers import surely_at_most
from eqsat.ir.vregs import LANES
from eqsat.rulesets.schedule.tpu import MAX_HEADS
from eqsat.rulesets.schedule.turns import only, schedule
from eqsat.rulesets.views import MAY_DO_NOTHING

_PARTS = 4
_REDUCTIONS = ("view_across_reduce", "view_across_reduce_from")
_RESIZING = ("view_across_pad", "view_across_pad_between", "view_across_dynamic_slice", "view_across_dynamic_update")


def map_of(term: Value) -> View:
    assert term.kind is ops.View and isinstance(term.arguments[1], View)
    return term.arguments[1]


def operand(term: Value, slot: int = 0) -> Value:
    operand = term.arguments[slot]
    assert isinstance(operand, Value)
    return operand


def viewed(lhs: Value) -> Value:
    """The source of the left side's first view."""
    return operand(next(each for each in subexpressions([lhs]) if isinstance(each, Value) and each.kind is ops.View))


@only("layout_is_view", "views_compose")
def does_something(x: Value, lhs: Value, rhs: Value) -> Condition | None:
    is_retired = lhs.kind in (ops.View, *MAY_DO_NOTHING) and rhs.kind is ops.View
    return ~map_of(rhs).is_identity(x.shape) if is_retired else None


@only("views_compose")
def is_no_loop(x: Value, lhs: Value) -> Condition:
    """A value that is a view of itself, as a broadcast may be, would compose into every such view there is."""
    return (lhs != x) & (operand(lhs) != x) & (operand(lhs) != lhs)


@only("view_selects_first", "view_repeats_last")
def leaves_more_to_do(x: Value, rhs: Value) -> Condition:
    step = rhs if rhs.kind is ops.View else operand(rhs)
    return ~map_of(step).is_identity(operand(step).shape)


@only(
    "view_selects_first", "view_repeats_last", "view_out_of_one_operand", "view_out_of_concat", "view_into_contraction"
)
def starts_at_a_source(x: Value) -> Condition:
    """Every step of a chain is a view of its source too, and only that one can lead anywhere."""
    return is_source(x)


only("views_compose")(starts_at_a_source)


@computed(Condition)
def _is_stuck(outer: IndexMap, inner: IndexMap) -> bool:
    return outer.after(inner) is None


_x, _inner, _outer = Value.variable("x"), View.variable("inner"), View.variable("outer")
schedule.count_as_source(
    "views_compose",
    view(_x, _inner),
    view(view(_x, _inner), _outer),
    stuck=_is_stuck(_outer, _inner),
    chain=is_source(_x),
)
schedule.skip("view_unfolds", dialects=["tosa"])
schedule.skip("view_unfolds_with_extracts", dialects=["tpu"])
schedule.skip("view_is_extract", dialects=["tpu"])


@only("view_out_of_elementwise", "view_out_of_lanewise")
def ends_at_a_source(x0: Value) -> Condition:
    return is_source(x0)


@computed(Condition)
def _does_one_thing(view: IndexMap, source: Shape) -> bool:
    return not view.repeats and not (view.reorders and layouts.has_smaller_box(view, source))


@only("view_into_elementwise", "view_into_lanewise", "view_into_concat", *_RESIZING, *_REDUCTIONS)
def selects_or_reorders(lhs: Value, v: View) -> Condition | None:
    """Any other view is taken apart first, and repeating pays only as the last step."""
    return _does_one_thing(v, operand(lhs).shape) if lhs.kind is ops.View else None


@computed(Condition)
def _changes_tiles(view: IndexMap, source: Shape) -> bool:
    return not view.is_reshape(source) or (1, 1, *view.shape)[-2:] != (1, 1, *source)[-2:]


@only(
    "view_into_elementwise",
    "view_into_lanewise",
    "view_out_of_elementwise",
    "view_out_of_lanewise",
    "view_out_of_one_operand",
    dialects=["tpu"],
)
def changes_tiles(lhs: Value, v: View) -> Condition:
    """A reshape of the leading axes is free wherever it stands."""
    return _changes_tiles(v, viewed(lhs).shape)


@only("view_out_of_one_operand", unless=["tpu"])
@only("view_out_of_concat")
def reorders(v: View) -> Condition:
    """A reshape that has to bring other operands along saves nothing."""
    return v.reorders


@only("view_into_concat", *_RESIZING)
def is_more_than_a_reshape(lhs: Value, v: View) -> Condition:
    return ~v.is_reshape(viewed(lhs).shape)


@only("view_out_of_elementwise", *_RESIZING, *_REDUCTIONS)
def computes_no_more(lhs: Value, v: View) -> Condition | None:
    """To compute what a slice leaves out can pay only where it saves a second slice."""
    views = [each for each in lhs.arguments if isinstance(each, Value) and each.kind is ops.View]
    return ~v.selects(viewed(lhs).shape) if len(views) == 1 else None


@only(
    "view_into_elementwise",
    "view_into_lanewise",
    "view_into_concat",
    *_RESIZING,
    *_REDUCTIONS,
    "view_into_contraction",
)
@only(
    "view_selects_first", "view_repeats_last", "view_unfolds", "view_unfolds_with_tiles", "view_unfolds_with_extracts"
)
def is_wanted(lhs: Value) -> Condition | None:
    """The middle of a chain is no place to compute: its end is a view of the same source."""
    return is_used(lhs) if lhs.kind is ops.View else None


schedule.count_as_used("view_selects_first", operand)
schedule.count_as_used("view_repeats_last", operand)
schedule.count_as_used("view_splits_lanes", lambda rhs: operand(operand(rhs)))
schedule.count_as_used("merge_joins_lanes", lambda rhs: operand(operand(rhs)))
schedule.count_as_used("store_joins_lanes", lambda rhs: operand(operand(rhs, 1)))


@only("view_is_one_op", unless=["tpu"])
def transposes_something(v: View, rhs: Value) -> Condition | None:
    """Only a TPU may take a transpose of axes of extent 1 where it refuses the reshape."""
    return v.reorders if rhs.kind is ops.Transpose else None


@only("view_splits_lanes")
def puts_heads_first(x: Value, v: View, lhs: Value, rhs: Value) -> Condition:
    stack = operand(rhs)
    rows = map_of(operand(stack))
    leaves_a_reshape = ~rows.reorders & ~rows.is_identity(x.shape)
    lanes = stack.shape[-1]  # a head's, or the one that a reduction leaves of them
    has_heads = (stack.shape[-3] <= MAX_HEADS) & ((lanes % (LANES // 2) == 0) | (lanes == 1))
    return v.reorders & leaves_a_reshape & has_heads & is_source(x) & is_used(lhs)


@only(*_REDUCTIONS)
def is_computed_so_anyway(x: Value, wide: View) -> Condition:
    return wide.reorders & is_source(view(x, wide))


@only("view_across_reduce")
def follows_a_move(lhs: Value, v: View) -> Condition:
    return ~v.is_reshape(viewed(lhs).shape) & (is_source(viewed(lhs)) | is_input(viewed(lhs)))


@only("view_into_elementwise", "view_into_lanewise", unless=["tpu"])
def reshape_meets_a_view(lhs: Value, v: View) -> Condition:
    result = operand(lhs)
    operands = [is_view(each) for each in result.arguments if type(each) is Value]  # a list plays no part
    return functools.reduce(Condition.__or__, operands, ~v.is_reshape(result.shape))


@only("view_into_elementwise", "view_out_of_elementwise", dialects=["stablehlo"])
def is_no_reshape(lhs: Value, v: View) -> Condition:
    """XLA takes no time for a reshape, and JAX writes one before most broadcasts."""
    return ~v.is_reshape(viewed(lhs).shape)


@computed(Condition)
def _is_a_split(view: IndexMap, source: Shape) -> bool:
    return view.selects(source) and surely_at_most(size_of(source), _PARTS * extent_of(view.moving))


@only("view_into_elementwise", "view_out_of_elementwise", dialects=["stablehlo"])
def is_no_split(lhs: Value, v: View) -> Condition:
    """The rest of a value that is cut in a few parts is used as well, and XLA fuses the slices by itself."""
    return ~_is_a_split(v, viewed(lhs).shape)


@only("view_selects_last")
def is_a_reordered_part(x: Value, v: View, lhs: Value) -> Condition:
    return v.reorders & _is_a_split(v, x.shape) & is_source(x) & is_used(lhs)


schedule.skip("view_selects_last", dialects=["stablehlo", "tpu"])
schedule.count_as_used("view_selects_last", lambda rhs: operand(operand(rhs)))


@only("view_out_of_one_operand", dialects=["stablehlo", "tosa", "tpu"])
@only("view_into_elementwise", "view_out_of_elementwise", dialects=["stablehlo"])
def moves_a_written_op(lhs: Value) -> Condition:
    """From a copy in another layout, a whole model would go on to every product of its transposes."""
    return is_input(operand(lhs) if lhs.kind is ops.View else lhs)


@only(*_REDUCTIONS, dialects=["stablehlo", "tpu"])
def reduces_a_written_value(lhs: Value) -> Condition:
    """The same for a reduction, which StableHLO writes without the axes that ours keeps."""
    return is_input(operand(operand(lhs) if lhs.kind is ops.View else lhs))
