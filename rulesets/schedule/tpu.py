"""Limits on the rules for TPUs: where heads, rows and lanes meet vregs and words."""

from eqsat.egraph.expressions import Condition, Int, Ints
from eqsat.egraph.roles import is_used
from eqsat.egraph.scheduling import operand
from eqsat.egraph.terms import width
from eqsat.egraph.values import Value, Window
from eqsat.ir import ops
from eqsat.ir.vregs import LANES, WORD
from eqsat.rulesets.schedule.turns import only, schedule

MAX_HEADS = 32  # each is one op in the output

schedule.bind("slice_across_vregs", "column_broadcast_is_transposed_row", to=[LANES])


def _buffer_of(access: Value) -> Value:
    return operand(access, 1 if access.kind is ops.Load else 2)


@only("merge_joins_lanes", "store_joins_lanes")
def has_heads(x: Value) -> Condition:
    """Several tokens, each with a few heads of whole or half vregs."""
    shape = x.shape
    return (shape[-3] > 1) & (shape[-2] > 1) & (shape[-2] <= MAX_HEADS) & (shape[-1] % (LANES // 2) == 0)


@only("view_is_lanes")
def moves_heads(x: Value, lhs: Value) -> Condition:
    return (x.shape[-1] % (LANES // 2) == 0) & (lhs.shape[-1] % (LANES // 2) == 0) & (x.shape[-1] != lhs.shape[-1])


@only("merge_joins_lanes")
def merges_heads(x: Value, shape: Ints) -> Condition:
    return shape[-1] == x.shape[-2] * x.shape[-1]


@only("store_joins_lanes")
def stores_heads(x: Value, window: Window) -> Condition:
    return (x.shape[-3] >= x.shape[-2]) & (window.sizes[-2] == x.shape[-2])


@only("store_merges_row_axes", "load_merges_row_axes")
def merges_axes(buffer: Value, rhs: Value) -> Condition:
    return _buffer_of(rhs).rank < buffer.rank


@only("store_as_words", "load_as_words", "load_stacks_matrices", "store_stacks_matrices")
def is_not_words(buffer: Value) -> Condition:
    return buffer.element != "i32"


@only("store_of_words_splits", "load_of_words_splits")
def splits_words(buffer: Value, window: Window) -> Condition:
    """Other elements come here as words, behind a bitcast, so that the halves do not spread through the program."""
    return (buffer.element == "i32") & (window.sizes[-2] <= MAX_HEADS) & (window.sizes[-3] > 1)


@only("load_groups_rows", "store_groups_rows")
def regroups(window: Window, rhs: Value) -> Condition:
    """A group is more than one row, and less than all."""
    count = _buffer_of(rhs).shape[-2]
    return (count > 1) & (count < window.sizes[-2])


@only("load_stacks_matrices", "store_stacks_matrices")
def joins_matrices(window: Window, lhs: Value) -> Condition:
    """The value is taller than one of the window's matrices."""
    value = lhs if lhs.kind is ops.Load else operand(lhs, 1)
    return value.shape[-2] > window.sizes[-2]


@only("store_past_other_buffer")
def meets_in_a_word(buffer: Value, window: Window, offsets: Ints) -> Condition:
    """Stores to different places are brought together only where they may share a word."""
    return (window.sizes[-2] * width(buffer.element) < WORD) & (offsets[-2] != window.offsets[-2])


@only("row_stores_merge")
def is_part_of_word(x: Value, window: Window, sizes: Ints) -> Condition:
    """Rows merge in aligned pairs, until they fill a word."""
    return (sizes[-2] * width(x.element) < WORD) & (window.offsets[-2] % (2 * sizes[-2]) == 0)


@only("halves_of_vreg_load_together")
def is_half_a_vreg(window: Window) -> Condition:
    return window.sizes[-1] * 2 == LANES


@only("part_of_concat_computes_whole")
def is_unaligned(x: Value, sizes: Ints, axis: Int, lhs: Value) -> Condition:
    """Only lanes that are cut within a vreg, and joined to the same width, can become a roll."""
    return (sizes[-1] % LANES != 0) & (axis == x.rank - 1) & (lhs.shape == x.shape)


@only("column_broadcast_is_transposed_row")
def is_row(x: Value) -> Condition:
    return (x.rank == 2) & (x.shape[0] == 1)


@only("view_of_iota")
def turns_the_iota(shape: Ints, axis: Int, lhs: Value, rhs: Value) -> Condition:
    """One that is only stretched or cut costs nothing as it is."""
    new_axis = rhs.arguments[-1]
    assert isinstance(new_axis, Int)
    return (new_axis - rhs.rank != axis - shape.length) & is_used(lhs)
