"""Slices and updates at a place that is known only at run time."""

from collections.abc import Iterator

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Int, Ints, Text, minimum, where
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import constant, insert_slice, link, slice_
from eqsat.egraph.values import Value, Values, term
from eqsat.egraph.view_terms import View, view
from eqsat.ir import Shape, ops
from eqsat.rulesets.axes import origins_of, places_of, resized
from eqsat.rulesets.numbers import Special, special_bits
from eqsat.rulesets.shapes import repeated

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


def _starts(bits: Int, element: Text, axes: Ints, whole: Ints, sizes: Ints) -> Ints:
    is_negative = (bits < 0) | (bits > special_bits(Special.HIGHEST, element))
    start = minimum(where(is_negative, 0, bits), whole[axes[0]] - sizes[axes[0]])
    return repeated(0, whole.length).replace(axes[0], start)


@boxes.rule
def box_at_a_constant(x: Value, part: Value, element: Text, bits: Int, axes: Ints, sizes: Ints) -> Iterator[Rewrite]:
    """Its place is known after all."""
    index = link(constant("tensor", element, [], bits))
    yield rewrite(
        dynamic_slice(x, index, axes, sizes), to=slice_(x, _starts(bits, element, axes, x.shape, sizes), sizes)
    )
    rhs = insert_slice(part, x, _starts(bits, element, axes, x.shape, part.shape))
    yield rewrite(dynamic_update(x, part, index, axes), to=rhs)


@computed(Ints)
def _cut_axes(axes: Shape, whole: Shape, sizes: Shape) -> Shape:
    """Those that have an index, and then the others along which the box is smaller."""
    return axes + tuple([axis for axis, size in enumerate(sizes) if size != whole[axis] and axis not in axes])


@computed(Ints)
def _with_extents(shape: Shape, places: Shape, other: Shape, axes: Shape) -> Shape:
    """`shape`, with the other's extent along each of `axes` at its place."""
    moved = dict(zip(places, axes, strict=True))
    return tuple([other[moved[at]] if at in moved else extent for at, extent in enumerate(shape)])


@boxes.rule
def view_across_dynamic_slice(x: Value, indices: Values, axes: Ints, sizes: Ints, v: View) -> Iterator[Rewrite]:
    """Each index moves with its axis, where the view keeps the axes that are cut whole."""
    cut = _cut_axes(axes, x.shape, sizes)
    places = places_of(v, sizes, cut)
    rhs = dynamic_slice(view(x, resized(v, sizes, cut, places, x.shape)), indices, places.take(axes.length), v.shape)
    yield rewrite(view(dynamic_slice(x, indices, axes, sizes), v), to=rhs)
    cut = _cut_axes(axes, v.shape, sizes)
    origins = origins_of(v, x.shape, cut)
    part = dynamic_slice(x, indices, origins.take(axes.length), _with_extents(x.shape, origins, sizes, cut))
    rhs = view(part, resized(v, x.shape, origins, cut, part.shape))
    yield rewrite(dynamic_slice(view(x, v), indices, axes, sizes), to=rhs)


@boxes.rule
def view_across_dynamic_update(x: Value, part: Value, indices: Values, axes: Ints, v: View) -> Iterator[Rewrite]:
    """The part is viewed as the whole is. To update the view's source, it is brought to that layout."""
    cut = _cut_axes(axes, x.shape, part.shape)
    places = places_of(v, x.shape, cut)
    viewed = view(part, resized(v, x.shape, cut, places, part.shape))
    rhs = dynamic_update(view(x, v), viewed, indices, places.take(axes.length))
    yield rewrite(view(dynamic_update(x, part, indices, axes), v), to=rhs)
    cut, back = _cut_axes(axes, v.shape, part.shape), v.inverse(x.shape)
    origins = places_of(back, v.shape, cut)
    brought = view(part, resized(back, v.shape, cut, origins, part.shape))
    rhs = view(dynamic_update(x, brought, indices, origins.take(axes.length)), v)
    yield rewrite(dynamic_update(view(x, v), part, indices, axes), to=rhs)
