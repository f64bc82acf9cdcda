"""Vectors taken apart into their elements or their even and odd lanes, and put together again."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, integer, tabulate
from eqsat.egraph.rules import Rewrite, RuleSet, Size, rewrite
from eqsat.egraph.terms import (
    broadcast,
    concat,
    deinterleaved,
    element_of,
    extract,
    from_elements,
    insert,
    interleave,
    link,
    shape_cast,
    shuffle,
    slice_,
    splat,
    transpose,
)
from eqsat.egraph.values import Value, Values
from eqsat.rulesets.shapes import flat_index, is_fixed, position_before_broadcast, position_of, spans

lanes = RuleSet("lanes", dialects=["vector"])


@lanes.rule
def to_elements_extracts(x: Value, index: Int) -> Rewrite:
    """Each result is the element at its own position."""
    return rewrite(element_of(x, index), to=extract(x, position_of(index, spans(x.shape))))


@lanes.rule
def to_elements_of_broadcast(x: Value, shape: Ints, index: Int) -> Rewrite:
    """The small operand has every element."""
    position = position_before_broadcast(x.shape, shape, position_of(index, spans(shape)))
    return rewrite(element_of(broadcast(x, shape), index), to=element_of(x, flat_index(position, spans(x.shape)))).when(
        has_several=x.shape.product > 1
    )


@lanes.rule
def from_elements_in_any_shape(scalars: Values, shape: Ints, other: Ints) -> Iterator[Rewrite]:
    """The list is in row-major order whatever the shape."""
    lhs = from_elements(scalars, shape)
    yield rewrite(shape_cast(lhs, other), to=from_elements(scalars, other))
    flat = from_elements(scalars, [shape.product], lhs.element)
    yield rewrite(lhs, to=shape_cast(flat, shape))


@lanes.rule
def from_elements_is_concat(x: Value, rest: Values, shape: Ints, run: Size) -> Iterator[Rewrite]:
    """A list is its first few scalars, then the others. So the rules about concatenations and splats hold for it."""
    yield rewrite(from_elements(link(x), shape), to=splat(x, "vector", shape))
    count = shape[0]
    for taken in (1, run):
        first = [x, *(Value.variable(f"x{number}") for number in range(1, taken))]
        parts = from_elements(link(*first), [taken], x.element), from_elements(rest, [count - taken], x.element)
        lhs = from_elements(link(*first, rest=rest), shape)
        yield rewrite(lhs, to=concat(*parts, 0)).when(is_flat=shape.length == 1, has_more=count > taken)


@lanes.rule
def listed_element_is_slice(x: Value, position: Ints, shape: Ints) -> Rewrite:
    """One extracted element is a slice of the flattened vector, which then joins its neighbours."""
    lane = slice_(shape_cast(x, [x.shape.product]), [flat_index(position, spans(x.shape))], [1])
    return rewrite(from_elements(link(extract(x, position)), shape), to=shape_cast(lane, shape)).when(
        is_vector=x.container == "vector", is_fixed=is_fixed(position)
    )


def _listed(lhs: Value, count: int) -> Rewrite:
    scalars = link(*(extract(lhs, position_of(integer(index), spans(lhs.shape))) for index in range(count)))
    return rewrite(lhs, to=from_elements(scalars, lhs.shape)).when(size=lhs.shape.product == count)


@lanes.rule
def transposed_elements_are_listed(scalars: Values, shape: Ints, p: Ints, count: Size) -> Rewrite:
    """A small vector is the list of its elements, which here are the same scalars in another order."""
    return _listed(transpose(from_elements(scalars, shape), p), count)


@lanes.rule
def inserted_elements_are_listed(whole: Value, count: Size) -> Rewrite:
    """A small vector is the list of its elements, which as many inserts may have set one by one."""
    chain = whole
    for at in range(1, count + 1):
        chain = insert(Value.variable(f"x{at}"), chain, Ints.variable(f"position{at}"))
    return _listed(chain, count).when(is_vector=whole.container == "vector")


@lanes.rule
def interleave_undoes_deinterleave(x: Value) -> Rewrite:
    """The even and the odd lanes go back to their places."""
    return rewrite(interleave(deinterleaved(x, 0), deinterleaved(x, 1)), to=x)


@lanes.rule
def deinterleave_undoes_interleave(even: Value, odd: Value) -> Iterator[Rewrite]:
    """Each operand comes back."""
    for parity, operand in enumerate((even, odd)):
        lhs = deinterleaved(interleave(even, odd), parity)
        yield rewrite(lhs, to=shape_cast(operand, lhs.shape))


@lanes.rule
def deinterleave_of_splat(x: Value, shape: Ints, parity: Int) -> Rewrite:
    """The even and the odd lanes hold the same."""
    lhs = deinterleaved(splat(x, "vector", shape), parity)
    return rewrite(lhs, to=splat(x, "vector", lhs.shape))


@lanes.rule
def interleaving_is_shuffle(x: Value, y: Value, parity: Int) -> Iterator[Rewrite]:
    """With one axis, both ops are shuffles, and compose with other shuffles."""
    count = (x.shape + [1])[0]
    alternating = tabulate(2 * count, lambda lane: lane // 2 + lane % 2 * count)
    yield rewrite(interleave(x, y), to=shuffle(x, y, alternating)).when(one_axis=x.rank <= 1)
    every_other = tabulate(count // 2, lambda lane: 2 * lane + parity)
    yield rewrite(deinterleaved(x, parity), to=shuffle(x, x, every_other)).when(one_axis=x.rank == 1)
