"""Elements, boxes and padding of tensors, at places that may be known only at run time."""

from collections.abc import Iterator
from dataclasses import replace

from eqsat.egraph.expressions import Condition, Int, Ints, Text, count_up
from eqsat.egraph.rules import Rewrite, RuleSet, Size, fold, refine, rewrite
from eqsat.egraph.tensor_terms import (
    Box,
    box_of,
    element_at,
    empty,
    pad_with,
    tensor_cast,
    tensor_of,
    with_box,
    with_element,
)
from eqsat.egraph.terms import constant, insert_slice, link, plus, shape_cast, slice_, slice_away, splat
from eqsat.egraph.values import Value, Values
from eqsat.rulesets.shapes import flat_index, spans
from eqsat.rulesets.tensor_types import declared, is_known, may_agree, padded, refine_any

tensor_parts = RuleSet("tensor_parts", dialects=["tensor"])


@tensor_parts.rule
def fold_tensor_elements(x: Value, y: Value, rest: Values, position: Ints) -> Iterator[Rewrite]:
    """A tensor of constants is a constant, and so is an element of one."""
    one = {"x_is_constant": x.is_constant}
    yield replace(fold(tensor_of(link(x, rest=rest), x.element, position)), guards=one)
    yield replace(fold(element_at(x, link(), position)), guards=one)
    yield replace(fold(with_element(x, y, link(), position)), guards=one | {"y_is_constant": y.is_constant})


@tensor_parts.rule
def part_of_splat(
    x: Value, indices: Values, position: Ints, box: Box, element: Text, whole: Ints, bits: Int, shape: Ints
) -> Iterator[Rewrite]:
    """Every place holds the same."""
    uniform, repeated = constant("tensor", element, whole, bits), splat(x, "tensor", whole)
    yield refine(element_at(uniform, indices, position), to=constant("scalar", element, [], bits))
    yield refine(with_element(constant("scalar", element, [], bits), uniform, indices, position), to=uniform)
    yield refine(element_at(repeated, indices, position), to=x)
    yield refine(box_of(repeated, box, shape), to=splat(x, "tensor", shape)).when(is_known=is_known(shape))


@tensor_parts.rule
def element_of_listed(
    rest: Values, indices: Values, element: Text, shape: Ints, position: Ints, run: Size
) -> Iterator[Rewrite]:
    """It is one of the first few scalars, or an element of the others."""
    firsts, place = [Value.variable(f"x{at}") for at in range(run)], flat_index(position, spans(shape))
    inside = {"is_inside": count_up(shape.length).all(lambda at: (position[at] >= 0) & (position[at] < shape[at]))}
    for at, scalar in enumerate(firsts):
        lhs = element_at(tensor_of(link(*firsts[: at + 1], rest=rest), element, shape), indices, position)
        yield refine(lhs, to=scalar).when(**inside, is_that_one=place == at)
    lhs = element_at(tensor_of(link(*firsts, rest=rest), element, shape), indices, position)
    others = tensor_of(rest, lhs.element, [shape.product - run])
    yield refine(lhs, to=element_at(others, link(), [place - run])).when(**inside, is_later=place >= run)


@tensor_parts.rule
def listed_in_any_shape(scalars: Values, element: Text, shape: Ints, other: Ints) -> Rewrite:
    """The list is in row-major order whatever the shape."""
    lhs = shape_cast(tensor_of(scalars, element, shape), other)
    return rewrite(lhs, to=tensor_of(scalars, lhs.element, other))


@tensor_parts.rule
def reads_what_was_written(
    x: Value, whole: Value, indices: Values, others: Values, position: Ints, at: Ints, box: Box, shape: Ints
) -> Iterator[Rewrite]:
    """The same place gives the part back, and an element elsewhere is the old one."""
    yield refine_any(element_at(with_element(x, whole, indices, position), indices, position), x)
    differs = count_up(at.length).any(
        lambda axis: (at[axis] >= 0) & (position[axis] >= 0) & (at[axis] != position[axis])
    )
    lhs = element_at(with_element(x, whole, others, at), indices, position)
    yield refine_any(lhs, element_at(whole, indices, position), differs=differs)
    lhs = box_of(with_box(x, whole, box), box, shape)
    yield refine_any(lhs, tensor_cast(x, "tensor", shape, lhs))


@tensor_parts.rule
def write_changes_nothing(
    x: Value, y: Value, whole: Value, indices: Values, position: Ints, box: Box, shape: Ints
) -> Iterator[Rewrite]:
    """It is overwritten, or puts back what was there, or has no elements."""
    yield refine_any(with_box(x, with_box(y, whole, box), box), with_box(x, whole, box))
    lhs = with_element(x, with_element(y, whole, indices, position), indices, position)
    yield refine_any(lhs, with_element(x, whole, indices, position))
    yield refine_any(with_box(box_of(whole, box, shape), whole, box), whole)
    part = slice_away(whole, box.offsets, box.sizes, shape)
    yield refine(with_box(part, whole, box), to=whole).when(has_no_gaps=box.strides.all(lambda step: step == 1))
    yield rewrite(insert_slice(part, whole, box.offsets), to=whole).when(
        drops_leading_axes=box.sizes.drop(box.sizes.length - shape.length) == shape
    )
    yield refine_any(with_element(element_at(whole, indices, position), whole, indices, position), whole)
    yield refine_any(with_box(x, whole, box), whole, is_empty=box.sizes.any(lambda size: size == 0))
    yield rewrite(insert_slice(x, whole, position), to=whole).when(is_empty=x.shape.product == 0)


@tensor_parts.rule
def box_is_known(x: Value, whole: Value, box: Box, shape: Ints) -> Iterator[Rewrite]:
    """A box without gaps at a known place is a plain slice."""
    plain = {"is_known": is_known(box.offsets + box.sizes), "has_no_gaps": box.strides.all(lambda step: step == 1)}
    lhs, static = box_of(x, box, shape), {"is_static": is_known(x.shape + shape)}
    yield refine(lhs, to=slice_(x, box.offsets, shape)).when(**plain, **static, keeps_axes=shape == box.sizes)
    away = slice_away(x, box.offsets, box.sizes, shape)
    yield refine(lhs, to=away).when(**plain, **static, drops_axes=shape.length < x.rank)
    yield refine(with_box(x, whole, box), to=insert_slice(x, whole, box.offsets)).when(
        **plain,
        drops_leading_axes=box.sizes.drop(whole.rank - x.rank) == x.shape,
        is_whole=box.sizes.product == x.shape.product,
    )


@tensor_parts.rule
def box_of_empty(indices: Values, element: Text, sizes: Ints, whole: Ints, box: Box, shape: Ints) -> Rewrite:
    """A part of nothing in particular is nothing in particular."""
    lhs = box_of(empty(indices, element, sizes, whole), box, shape)
    return refine_any(lhs, empty(box.indices, element, box.kept.map(lambda axis: box.sizes[axis]), shape, lhs))


@tensor_parts.rule
def padding_adds_nothing(x: Value, filler: Value, indices: Values, before: Ints, after: Ints, shape: Ints) -> Rewrite:
    """Along each axis, the amounts are 0 or the extent stays."""
    lhs = pad_with(x, filler, indices, before, after, shape)
    adds_nothing = count_up(x.rank).all(
        lambda at: ((before[at] == 0) & (after[at] == 0)) | ((shape[at] >= 0) & (shape[at] == x.shape[at]))
    )
    return refine_any(lhs, tensor_cast(x, "tensor", shape, lhs), adds_nothing=adds_nothing)


@tensor_parts.rule
def paddings_add_up(
    x: Value,
    filler: Value,
    indices: Values,
    low: Ints,
    high: Ints,
    between: Ints,
    before: Ints,
    after: Ints,
    shape: Ints,
) -> Iterator[Rewrite]:
    """With one filler, the amounts add, if of each two one is 0 or both are known."""

    def can_add(one: Ints, other: Ints) -> Condition:
        return count_up(one.length).all(lambda at: (one[at] * other[at] == 0) | ((one[at] > 0) & (other[at] > 0)))

    sums = plus(low, before), plus(high, after)
    for inner, outer in ((link(), indices), (indices, link())):
        lhs = pad_with(pad_with(x, filler, inner, low, high, between), filler, outer, before, after, shape)
        yield refine_any(
            lhs,
            pad_with(x, filler, indices, *sums, shape, lhs),
            can_add=can_add(low + high, before + after),
            can_be=may_agree(padded(declared(x), *sums), shape),
        )
