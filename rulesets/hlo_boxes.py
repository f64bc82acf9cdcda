"""Slices and updates at a place that is known only at run time."""

from collections.abc import Iterator

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import Value, Values, constant, insert_slice, link, slice_, term
from eqsat.ir import Shape, ops
from eqsat.ir.elements import from_bits

boxes = RuleSet("stablehlo", dialects=["stablehlo"])


def dynamic_slice(x: Value, indices: Values, axes: Ints, sizes: Ints) -> Value:
    return term(Value, ops.DynamicSlice, x, indices, axes, sizes, type_of=lambda: ("tensor", x.element, sizes))


def dynamic_update(x: Value, part: Value, indices: Values, axes: Ints) -> Value:
    return term(Value, ops.DynamicUpdate, x, part, indices, axes, type_of=lambda: ("tensor", x.element, x.shape))


@boxes.rule
def box_is_everything(x: Value, part: Value, indices: Values, axes: Ints, sizes: Ints) -> Iterator[Rewrite]:
    """Wherever it starts, it is moved back to the corner."""
    yield rewrite(dynamic_slice(x, indices, axes, sizes), to=x).when(is_whole=sizes == x.shape)
    yield rewrite(dynamic_update(x, part, indices, axes), to=part).when(is_whole=part.shape == x.shape)


@boxes.rule
def same_box_twice(x: Value, part: Value, new: Value, indices: Values, axes: Ints, sizes: Ints) -> Iterator[Rewrite]:
    """A box holds what was last put there."""
    updated = dynamic_update(x, part, indices, axes)
    yield rewrite(dynamic_slice(updated, indices, axes, sizes), to=part).when(same_box=sizes == part.shape)
    yield rewrite(dynamic_update(updated, new, indices, axes), to=dynamic_update(x, new, indices, axes)).when(
        same_box=new.shape == part.shape
    )
    yield rewrite(dynamic_update(x, dynamic_slice(x, indices, axes, sizes), indices, axes), to=x)


@computed(Ints)
def _starts(bits: int, element: str, axes: Shape, whole: Shape, sizes: Shape) -> Shape:
    start = min(max(int(from_bits(bits, element)), 0), whole[axes[0]] - sizes[axes[0]])
    return tuple([start * (axis == axes[0]) for axis in range(len(whole))])


@boxes.rule
def box_at_a_constant(x: Value, part: Value, element: Text, bits: Int, axes: Ints, sizes: Ints) -> Iterator[Rewrite]:
    """Its place is known after all."""
    index = link(constant("tensor", element, [], bits))
    yield rewrite(
        dynamic_slice(x, index, axes, sizes), to=slice_(x, _starts(bits, element, axes, x.shape, sizes), sizes)
    )
    rhs = insert_slice(part, x, _starts(bits, element, axes, x.shape, part.shape))
    yield rewrite(dynamic_update(x, part, index, axes), to=rhs)
