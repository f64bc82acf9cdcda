"""Extracting and inserting at a position. An index of -1 is poison, and so is a dynamic one that is out of range."""

from collections.abc import Iterator

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Int, Ints, Text, integer, minimum
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import (
    broadcast,
    concat,
    constant_like,
    elementwise,
    extract,
    extract_at,
    gather,
    insert,
    insert_at,
    insert_slice,
    iota,
    poison_like,
    shape_cast,
    splat,
    transpose,
    width,
)
from eqsat.egraph.values import Operands, Operation, Value, Values
from eqsat.egraph.view_terms import View, view
from eqsat.ir import ops
from eqsat.ir.views import crossings
from eqsat.rulesets.shapes import (
    is_fixed,
    is_within,
    minus,
    padded,
    repeated,
    zero_extended,
)
from eqsat.rulesets.views import as_one_op, unfolded

positions = RuleSet("positions", dialects=["vector"])

_position_in = computed(Ints)(crossings.position_in)


@positions.rule
def position_is_poison(part: Value, x: Value, indices: Values, position: Ints) -> Iterator[Rewrite]:
    """An index of -1 is poison, not the last lane."""
    is_poison = position.any(lambda index: index == ops.POISON_LANE)
    dynamic = extract_at(x, indices, position), insert_at(part, x, indices, position)
    for lhs in (extract(x, position), insert(part, x, position), *dynamic):
        yield rewrite(lhs, to=poison_like(lhs)).when(is_poison=is_poison)


@positions.rule
def view_is_extract(x: Value, v: View) -> Iterator[Rewrite]:
    """One index along the leading axes, and all of the others, is what lies at that position."""
    return as_one_op(x, v, [ops.Extract])


@positions.rule
def view_unfolds_with_extracts(x: Value, v: View) -> Iterator[Rewrite]:
    """An extract selects and drops axes at once."""
    return unfolded(x, v, (ops.ShapeCast, ops.Transpose, ops.Slice, ops.Broadcast, ops.Extract))


@positions.rule
def extract_of_view(x: Value, v: View, position: Ints) -> Rewrite:
    """One element of a view is one of its source."""
    return rewrite(extract(view(x, v), position), to=extract(x, _position_in(v, x.shape, position)))


@positions.rule
def extracts_compose(x: Value, inner: Ints, outer: Ints) -> Rewrite:
    """The positions follow each other."""
    return rewrite(extract(extract(x, inner), outer), to=extract(x, inner + outer))


@positions.rule
def extract_of_splat(x: Value, shape: Ints, position: Ints) -> Iterator[Rewrite]:
    """Every position holds the same."""
    lhs = extract(splat(x, "vector", shape), position)
    yield rewrite(lhs, to=x).when(is_fixed=is_fixed(position), is_scalar=position.length == shape.length)
    yield rewrite(lhs, to=splat(x, "vector", shape.drop(position.length))).when(
        is_fixed=is_fixed(position), is_shaped=position.length < shape.length
    )


@positions.rule
def extract_of_concat(x: Value, y: Value, position: Ints) -> Iterator[Rewrite]:
    """The first index says which part it is in."""
    lhs, index = extract(concat(x, y, 0), position), position[0]
    yield rewrite(lhs, to=extract(x, position)).when(in_first=index < x.shape[0])
    yield rewrite(lhs, to=extract(y, position.replace(0, index - x.shape[0]))).when(in_second=index >= x.shape[0])


@positions.rule
def extract_into_elementwise(op: Operation, xs: Operands, position: Ints) -> Rewrite:
    """Computes only the part that is used."""
    lhs = extract(elementwise(op, *xs), position)
    return rewrite(lhs, to=elementwise(op, *(extract(x, position) for x in xs))).when(
        is_vector=xs[0].container == "vector", is_fixed=is_fixed(position)
    )


@positions.rule
def extract_of_iota(element: Text, shape: Ints, axis: Int, position: Ints) -> Rewrite:
    """Each element is its own index, as far as it has the bits."""
    lhs = extract(iota("vector", element, shape, axis), position)
    bits = position[axis] % (integer(1) << minimum(width(element), 62))
    return rewrite(lhs, to=constant_like(lhs, bits)).when(is_fixed=is_fixed(position))


@positions.rule
def splat_of_only_element(x: Value, position: Ints, shape: Ints) -> Rewrite:
    """A vector of one element can be stretched as it is."""
    lhs = splat(extract(x, position), "vector", shape)
    return rewrite(lhs, to=broadcast(shape_cast(x, repeated(1, shape.length)), shape)).when(
        is_vector=x.container == "vector", is_fixed=is_fixed(position), one_element=x.shape.product == 1
    )


@positions.rule
def insert_is_insert_slice(part: Value, whole: Value, position: Ints) -> Iterator[Rewrite]:
    """What lies at a position is a box, so the rules about boxes hold for it."""
    lhs, at = insert(part, whole, position), zero_extended(position, whole.rank)
    fixed = {"is_vector": whole.container == "vector", "is_fixed": is_fixed(position)}
    yield rewrite(lhs, to=insert_slice(part, whole, at)).when(**fixed, is_shaped=position.length < whole.rank)
    lane = splat(part, "vector", repeated(1, minimum(whole.rank, 1)))
    yield rewrite(lhs, to=insert_slice(lane, whole, at)).when(**fixed, is_scalar=position.length == whole.rank)


@positions.rule
def insert_slice_is_insert(part: Value, whole: Value, at: Ints, shape: Ints) -> Iterator[Rewrite]:
    """A box that is whole along all its own axes lies at a position, and so does a single element."""
    depth = at.length - part.rank
    yield rewrite(insert_slice(part, whole, at), to=insert(part, whole, at.take(depth))).when(
        has_axes=part.rank > 0, is_whole=part.shape == whole.shape.drop(depth)
    )
    lhs = insert_slice(splat(part, "vector", shape), whole, at)
    yield rewrite(lhs, to=insert(part, whole, at)).when(one_element=shape.product == 1)


@positions.rule
def extract_of_inserted(part: Value, whole: Value, at: Ints, position: Ints) -> Iterator[Rewrite]:
    """A position misses the inserted part, or sees what the part has there."""
    lhs, depth = extract(insert_slice(part, whole, at), position), position.length
    extent = padded(part.shape, at.length)
    hits = is_within(position, repeated(1, depth), at, extent)
    yield rewrite(lhs, to=extract(whole, position)).when(misses=~hits)
    row = extract(shape_cast(part, extent), minus(position, at))
    yield rewrite(lhs, to=row).when(hits=hits, fills_it=extent.drop(depth) == lhs.shape)
    yield rewrite(lhs, to=insert_slice(row, extract(whole, position), at.drop(depth))).when(
        hits=hits, leaves_some=extent.drop(depth) != lhs.shape
    )


@positions.rule
def insert_of_own_extract(x: Value, position: Ints) -> Rewrite:
    """Putting a part back where it was changes nothing."""
    return rewrite(insert(extract(x, position), x, position), to=x).when(is_fixed=is_fixed(position))


@positions.rule
def transpose_into_insert(part: Value, whole: Value, at: Ints, p: Ints) -> Rewrite:
    """The part moves with its axes."""
    moved = transpose(shape_cast(part, padded(part.shape, at.length)), p)
    return rewrite(
        transpose(insert_slice(part, whole, at), p), to=insert_slice(moved, transpose(whole, p), gather(at, p))
    )
