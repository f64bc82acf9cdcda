"""Limits on shuffles and on vectors that are built lane by lane."""

from eqsat.egraph.expressions import Condition, Ints
from eqsat.egraph.scheduling import operand
from eqsat.egraph.values import Value
from eqsat.ir import ops
from eqsat.rulesets.schedule.turns import only, schedule
from eqsat.rulesets.shapes import all_of

_SHORT = 32  # lanes of a mask; egglog takes time for one by the square of its length
_RUN = 4  # scalars that one step takes off a long list

# A pattern names each place in a list of operands, so each length is a rewrite of its own.
schedule.bind("from_elements_is_concat", "element_of_listed", to=[_RUN])
schedule.bind("constant_index", "index_that_does_not_matter", to=[3])
schedule.bind("inserted_elements_are_listed", to=[1, 2, 3, 4, 5, 6, 8])
schedule.bind("transposed_elements_are_listed", to=[4, 6, 8, 9, 12, 16])


@only("from_elements_is_concat")
def takes_runs_first(shape: Ints, rhs: Value) -> Condition | None:
    """Only a short list is taken apart one by one."""
    return (operand(rhs, 0).shape[0] > 1) | (shape[0] <= _RUN) if rhs.kind is ops.Concat else None


@only("from_elements_in_any_shape")
def is_not_flat(shape: Ints, rhs: Value) -> Condition | None:
    return shape.length != 1 if rhs.kind is ops.ShapeCast else None


@only("interleaving_is_shuffle")
def mask_is_short(x: Value) -> Condition:
    return x.shape.product <= _SHORT


@only("interleaving_is_shuffle")
def is_no_view(x: Value, y: Value) -> Condition:
    """Each lane twice is a view, and views compose in fewer nodes than masks."""
    return x != y


@only("shuffle_of_shuffle_and_source")
def outer_is_short(outer: Ints) -> Condition:
    """The rule makes many masks for one value."""
    return outer.length <= _SHORT


@only("shuffle_forgets_unused_operand")
def wraps_a_short_mask(mask: Ints, lhs: Value) -> Condition | None:
    return mask.length <= _SHORT if operand(lhs, 0).key == operand(lhs, 1).key else None


def _changes(lhs: Value, inner: Ints, *sources: Value) -> Condition:
    picked = next(
        each for each in (operand(lhs, 0), operand(lhs, 1)) if each.kind and each.arguments[2].key == inner.key
    )
    return all_of(picked != source for source in sources)


@only("shuffles_compose")
def changes_both(a: Value, b: Value, inner: Ints, lhs: Value) -> Condition:
    """A value that is a shuffle of itself, as a splat is, would compose with itself into every mask there is."""
    return _changes(lhs, inner, a, b)


@only("shuffle_of_shuffle_and_source")
def changes_the_first(a: Value, inner: Ints, lhs: Value) -> Condition:
    """A value that is a shuffle of itself would give every mask there is."""
    return _changes(lhs, inner, a)
