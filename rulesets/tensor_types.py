"""Casts, extents and reshapes of tensors whose shape is partly unknown.

Most of these ops are undefined unless the extents fit at run time, so to drop one is a refinement.
"""

import itertools
from collections.abc import Iterator

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Condition, Int, Ints, Text, count_up, maximum, tabulate, where
from eqsat.egraph.rules import Rewrite, RuleSet, Size, refine, rewrite
from eqsat.egraph.tensor_terms import (
    Box,
    box_of,
    collapse,
    element_at,
    empty,
    expand,
    extent,
    pad_with,
    rank_of,
    reshape_to,
    tensor_cast,
    tensor_of,
    with_box,
)
from eqsat.egraph.terms import cast, constant, link, shape_cast
from eqsat.egraph.values import Value, Values
from eqsat.ir import ops, regrouping

tensor_types = RuleSet("tensor_types", dialects=["tensor"])

fits = computed(Condition)(ops.is_inside)
_regrouped = computed(Ints)(regrouping.counts_between)
_merged_sizes = computed(Ints)(regrouping.merged_sizes)
padded = computed(Ints)(ops.padded_shape)


def refine_any(lhs: Value, to: Value, **guards: Condition) -> Rewrite:
    return refine(lhs, to=to).when(**guards).even_if_dynamic()


def declared(x: Value) -> Ints:
    return x.shape.map(lambda each: maximum(each, ops.UNKNOWN))


def is_known(entries: Ints) -> Condition:
    return entries.all(lambda each: each >= 0)


def is_ranked(x: Value) -> Condition:
    return x.container == "tensor"


def may_agree(one: Ints, other: Ints) -> Condition:
    """Fails if the second is shorter."""
    return count_up(one.length).all(lambda at: (one[at] == other[at]) | (one[at] < 0) | (other[at] < 0))


def _has_type(x: Value, container: Text, shape: Ints) -> Condition:
    return (x.container == container) & (declared(x) == shape)


def _sized(sizes: Ints, kept: Ints, shape: Ints) -> Ints:
    """The sizes, with those that `shape` knows of the kept axes."""

    def size(axis: Int) -> Int:
        known = (shape + [ops.UNKNOWN])[(kept + [axis]).index(axis)]
        return where(known >= 0, known, sizes[axis])

    return tabulate(sizes.length, size)


@tensor_types.rule
def tensor_casts_compose(x: Value, middle: Text, between: Ints, container: Text, shape: Ints) -> Iterator[Rewrite]:
    """Only the last type matters."""
    yield refine_any(tensor_cast(x, container, shape), x, same_type=_has_type(x, container, shape))
    lhs = tensor_cast(tensor_cast(x, middle, between), container, shape)
    can_cast = ~is_ranked(x) | (container != "tensor") | ((x.rank == shape.length) & may_agree(x.shape, shape))
    yield refine_any(lhs, tensor_cast(x, container, shape, lhs), can_cast=can_cast)


@tensor_types.rule
def cast_into_its_source(
    x: Value, filler: Value, box: Box, indices: Values, element: Text, one: Ints, other: Ints, old: Ints, shape: Ints
) -> Iterator[Rewrite]:
    """A slice, a pad or an empty tensor can have the cast's type at once."""
    lhs = tensor_cast(box_of(x, box, old), "tensor", shape)
    sized = box._replace(sizes=_sized(box.sizes, box.kept, shape))
    yield refine_any(lhs, box_of(x, sized, shape, lhs), is_inside=fits(declared(x), *sized[1:4]))
    lhs = tensor_cast(pad_with(x, filler, indices, one, other, old), "tensor", shape)
    can_be = may_agree(padded(declared(x), one, other), shape)
    yield refine_any(lhs, pad_with(x, filler, indices, one, other, shape, lhs), can_be=can_be)
    lhs = tensor_cast(empty(indices, element, one, old), "tensor", shape)
    yield refine_any(lhs, empty(indices, element, _sized(one, count_up(one.length), shape), shape, lhs))


@tensor_types.rule
def cast_into_its_user(
    x: Value, y: Value, container: Text, between: Ints, box: Box, indices: Values, one: Ints, other: Ints, shape: Ints
) -> Iterator[Rewrite]:
    """An op that states its own result can take the tensor as it was before a cast."""
    seen, ranked = tensor_cast(x, container, between), {"is_ranked": is_ranked(x)}
    yield refine_any(extent(seen, y), extent(x, y), has_axes=~is_ranked(x) | (x.rank > 0))
    yield refine_any(rank_of(seen), rank_of(x))
    yield refine_any(element_at(seen, indices, one), element_at(x, indices, one), **ranked)
    lhs = box_of(seen, box, shape)
    yield refine_any(lhs, box_of(x, box, shape, lhs), **ranked, is_inside=fits(declared(x), *box[1:4]))
    sized = box._replace(sizes=_sized(box.sizes, box.kept, x.shape))
    is_inside = fits(declared(y), *sized[1:4])
    yield refine_any(with_box(seen, y, box), with_box(x, y, sized), **ranked, is_inside=is_inside)
    lhs = pad_with(seen, y, indices, one, other, shape)
    can_be = may_agree(padded(declared(x), one, other), shape)
    yield refine_any(lhs, pad_with(x, y, indices, one, other, shape, lhs), **ranked, can_be=can_be)


def _index(number: Int | int) -> Value:
    return constant("scalar", "index", [], number)


@tensor_types.rule
def extent_is_in_type(x: Value, axis: Int) -> Iterator[Rewrite]:
    """A known extent is a constant, and so is a known rank."""
    yield refine_any(extent(x, _index(axis)), _index(x.shape[axis]), is_known=x.shape[axis] >= 0)
    yield refine_any(rank_of(x), _index(x.rank), is_ranked=is_ranked(x))


@tensor_types.rule
def extent_is_operand(
    x: Value,
    y: Value,
    at: Value,
    box: Box,
    axis: Int,
    element: Text,
    container: Text,
    counts: Ints,
    shape: Ints,
    unknowns: Size,
) -> Iterator[Rewrite]:
    """An op that is told its sizes has them."""
    firsts = [Value.variable(f"size{place}") for place in range(unknowns)]
    for count in range(unknowns + 1):
        indices = link(*firsts[:count], rest=box.indices)
        for source, size in (
            (box_of(x, box._replace(indices=indices), shape), box.sizes[box.kept[axis]]),
            (empty(indices, element, box.sizes, shape), box.sizes[axis]),
            (expand(x, indices, counts, box.sizes, shape), box.sizes[axis]),
        ):
            if count > 2 and source.kind is ops.Expand:  # it seldom has more unknown sizes
                continue
            given, is_given = (firsts[count - 1], size == -count) if count else (_index(size), size >= 0)
            yield refine_any(extent(source, _index(axis)), given, is_given=is_given)
    yield refine_any(extent(with_box(x, y, box), at), extent(y, at))
    lhs, listed = extent(reshape_to(x, y, container, shape), at), element_at(y, link(at), [-1])
    yield refine_any(lhs, listed, lists_indices=y.element == "index")
    yield refine_any(lhs, cast("index_cast", listed, "index"), lists_integers=y.element != "index")


@tensor_types.rule
def reshape_to_listed_shape(
    x: Value, extents: Value, earlier: Value, middle: Text, between: Ints, container: Text, shape: Ints
) -> Iterator[Rewrite]:
    """Only the last shape matters. One that the types state needs no list, and nor does the tensor's own."""
    lhs = reshape_to(reshape_to(x, earlier, middle, between), extents, container, shape)
    both_known = is_ranked(x) & (container == "tensor") & is_known(x.shape + shape)
    can_be = ~both_known | (x.shape.product == shape.product)
    yield refine_any(lhs, reshape_to(x, extents, container, shape, lhs), can_be=can_be)
    lhs = reshape_to(x, extents, "tensor", shape)
    is_same = is_ranked(x) & (declared(x) == shape)
    yield refine_any(lhs, x, is_same=is_same, has_one_shape=(x.rank <= 1) | is_known(shape))
    yield refine(lhs, to=shape_cast(x, shape)).when(
        is_ranked=is_ranked(x), is_known=is_known(shape), differs=x.shape != shape
    )
    for are_known in (each for rank in (2, 3) for each in itertools.product((False, True), repeat=rank)):
        own = [_index(x.shape[axis]) if known else extent(x, _index(axis)) for axis, known in enumerate(are_known)]
        if not all(are_known):
            lhs = reshape_to(x, tensor_of(link(*own), "index", [len(own)]), "tensor", shape)
            yield refine_any(lhs, x, is_same=is_same)


@tensor_types.rule
def regroupings_compose(
    x: Value,
    indices: Values,
    others: Values,
    inner: Ints,
    outer: Ints,
    sizes: Ints,
    finer: Ints,
    between: Ints,
    shape: Ints,
) -> Iterator[Rewrite]:
    """Two merges or splits of axes are one, or none, if the unknown extents are sure to line up."""
    merged, split = collapse(x, inner, between), expand(x, others, inner, finer, between)
    counts = _regrouped(declared(x), inner, between, outer, shape)
    for first, listed in itertools.product((merged, split), (False, True)):
        lhs = expand(first, indices, outer, sizes, shape) if listed else collapse(first, outer, shape)
        if (first is merged) == listed:
            yield refine_any(lhs, x, same_rank=x.rank == shape.length, lines_up=counts.length == x.rank)
        if first is merged or not listed:
            yield refine_any(lhs, collapse(x, counts, shape, lhs), has_fewer_axes=shape.length < x.rank)
        if first is split or listed:
            given = (indices, sizes) if listed else (others, _merged_sizes(finer, outer))
            yield refine_any(
                lhs, expand(x, given[0], counts, given[1], shape, lhs), has_more_axes=shape.length > x.rank
            )


@tensor_types.rule
def regrouping_of_known_shapes(
    x: Value, indices: Values, counts: Ints, sizes: Ints, between: Ints, middle: Ints, shape: Ints
) -> Iterator[Rewrite]:
    """Merging or splitting no axes does nothing. Between two casts from and to known shapes, it is a plain reshape."""
    yield rewrite(collapse(x, counts, shape), to=x).when(same_rank=x.rank == shape.length).even_if_dynamic()
    yield refine_any(expand(x, indices, counts, sizes, shape), x, same_rank=x.rank == shape.length)
    seen = tensor_cast(x, "tensor", between)
    for regrouped in (collapse(seen, counts, middle), expand(seen, indices, counts, sizes, middle)):
        yield refine(tensor_cast(regrouped, "tensor", shape), to=shape_cast(x, shape)).when(
            is_ranked=is_ranked(x), is_known=is_known(shape), same_size=x.shape.product == shape.product
        )
