"""Positions with dynamic indices. Out of range they give poison, so a rule that forgets an index is a refinement."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, count_up, where
from eqsat.egraph.rules import Rewrite, RuleSet, Size, refine, rewrite
from eqsat.egraph.terms import broadcast, constant, extract, extract_at, insert, insert_at, link, shape_cast, splat
from eqsat.egraph.values import Value, Values
from eqsat.ir import ops
from eqsat.rulesets.shapes import every_axis, padded, position_before_broadcast, repeated

indices = RuleSet("indices", dialects=["vector"])


def _places(index: Value, rest: Values, position: Ints, searched: int) -> Iterator[tuple[Values, Values, Int]]:
    """For each of the first places that `index` may have: the list with it and without it, and its axis."""
    dynamic_axes = count_up(position.length).filter(lambda axis: position[axis] == ops.DYNAMIC)
    for count in range(searched):
        earlier = [Value.variable(f"index{number}") for number in range(count)]
        yield link(*earlier, index, rest=rest), link(*earlier, rest=rest), dynamic_axes[count]


@indices.rule
def no_dynamic_index(part: Value, x: Value, position: Ints) -> Iterator[Rewrite]:
    """Where a list of indices ends."""
    yield rewrite(extract_at(x, link(), position), to=extract(x, position))
    yield rewrite(insert_at(part, x, link(), position), to=insert(part, x, position))


@indices.rule
def constant_index(
    part: Value, x: Value, index: Int, rest: Values, position: Ints, searched: Size
) -> Iterator[Rewrite]:
    """A dynamic index that is a constant is a static one, or poison if it is out of range."""
    for listed, others, axis in _places(constant("scalar", "index", [], index), rest, position, searched):
        static = position.replace(axis, where((index >= 0) & (index < x.shape[axis]), index, ops.POISON_LANE))
        yield rewrite(extract_at(x, listed, position), to=extract_at(x, others, static))
        yield rewrite(insert_at(part, x, listed, position), to=insert_at(part, x, others, static))


@indices.rule
def index_that_does_not_matter(
    x: Value, index: Value, rest: Values, shape: Ints, position: Ints, searched: Size
) -> Iterator[Rewrite]:
    """Along an axis of extent 1, stretched or not, every index in range gives the same as 0."""
    for listed, others, axis in _places(index, rest, position, searched):
        for source, extents in ((x, x.shape), (broadcast(x, shape), padded(x.shape, shape.length))):
            rhs = extract_at(source, others, position.replace(axis, 0))
            yield refine(extract_at(source, listed, position), to=rhs).when(
                is_unit=extents[axis] == 1, not_empty=source.shape[axis] > 0
            )


@indices.rule
def extract_anywhere_in_splat(x: Value, shape: Ints, listed: Values, position: Ints) -> Rewrite:
    """Every position holds the same."""
    source = splat(x, "vector", shape)
    return refine(extract_at(source, listed, position), to=extract(source, repeated(0, position.length))).when(
        not_empty=shape.all(lambda extent: extent > 0)
    )


@indices.rule
def extract_at_of_broadcast(x: Value, shape: Ints, listed: Values, position: Ints) -> Iterator[Rewrite]:
    """Once no dynamic index is along a new or stretched axis, the operand has the part too."""
    full = padded(x.shape, shape.length)
    direct = every_axis(position.length, lambda i: (full[i] != 1) | (position[i] >= 0))
    rhs = extract_at(x, listed, position_before_broadcast(x.shape, shape, position))
    guards = {"direct": direct, "reaches_operand": position.length > shape.length - x.rank}
    guards["same_part"] = full.drop(position.length) == shape.drop(position.length)
    yield rewrite(extract_at(broadcast(x, shape), listed, position), to=rhs).when(**guards)
    yield rewrite(extract_at(shape_cast(x, shape), listed, position), to=rhs).when(
        **guards, only_adds_ones=full == shape
    )


@indices.rule
def dynamic_extracts_compose(x: Value, index: Value, listed: Values, inner: Ints, outer: Ints) -> Iterator[Rewrite]:
    """The positions follow each other."""
    whole = extract_at(x, listed, inner + outer)
    yield rewrite(extract(extract_at(x, listed, inner), outer), to=whole)
    yield rewrite(extract_at(extract(x, inner), listed, outer), to=whole)
    lhs = extract_at(extract_at(x, link(index), inner), listed, outer)
    yield rewrite(lhs, to=extract_at(x, link(index, rest=listed), inner + outer))


@indices.rule
def same_dynamic_position(new: Value, old: Value, x: Value, listed: Values, position: Ints) -> Iterator[Rewrite]:
    """What was inserted is there to be extracted, until it is overwritten."""
    first = insert_at(old, x, listed, position)
    yield refine(extract_at(first, listed, position), to=old)
    yield rewrite(insert_at(new, first, listed, position), to=insert_at(new, x, listed, position))
    yield refine(insert_at(extract_at(x, listed, position), x, listed, position), to=x)
