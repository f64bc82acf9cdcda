"""Shuffles. A mask entry of -1 is poison, and a 0-D operand is one lane."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, count_up, integer, maximum, tabulate, where
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import Value, Values, constant, extract, extract_at, link, poison_like, shuffle
from eqsat.ir import ops

shuffles = RuleSet("shuffles", dialects=["vector"])


def lanes(x: Value) -> Int:
    return (x.shape + [1])[0]


@shuffles.rule
def extract_of_shuffle(a: Value, b: Value, mask: Ints, position: Ints) -> Iterator[Rewrite]:
    """The mask says which operand holds the lane, and where."""
    lhs, lane = extract(shuffle(a, b, mask), position), mask[position[0]]

    def within(source: Value, at: Int) -> Value:
        return extract(source, position.replace(0, at).drop(where(source.rank == 0, 1, 0)))

    yield rewrite(lhs, to=within(a, lane)).when(is_not_poison=lane >= 0, is_in_first=lane < lanes(a))
    yield rewrite(lhs, to=within(b, lane - lanes(a))).when(is_in_second=lane >= lanes(a))
    yield rewrite(lhs, to=poison_like(lhs)).when(is_poison=lane == ops.POISON_LANE)


@shuffles.rule
def extract_at_poison(x: Value, position: Ints) -> Rewrite:
    """A position of -1 is poison, not the last lane."""
    lhs = extract(x, position)
    return rewrite(lhs, to=poison_like(lhs)).when(is_poison=position.any(lambda index: index == ops.POISON_LANE))


@shuffles.rule
def extract_at_constant(x: Value, index: Int, rest: Values, position: Ints) -> Iterator[Rewrite]:
    """A dynamic position that is a constant in range is a static one."""
    axis = position.index(ops.DYNAMIC)
    lhs = extract_at(x, link(constant("scalar", "index", [], index), rest=rest), position)
    yield rewrite(lhs, to=extract_at(x, rest, position.replace(axis, index))).when(
        in_range=(index >= ops.POISON_LANE) & (index < x.shape[axis])
    )
    yield rewrite(extract_at(x, link(), position), to=extract(x, position))


@shuffles.rule
def shuffle_of_one_operand(a: Value, b: Value, mask: Ints) -> Iterator[Rewrite]:
    """A mask that picks one operand's lanes in order is that operand. It may fill in lanes that were poison."""
    for source, first in ((a, integer(0)), (b, lanes(a))):
        in_order = count_up(lanes(source)).map(lambda lane: lane + first)  # noqa: B023
        yield rewrite(shuffle(a, b, mask), to=source).when(has_lanes=a.rank > 0, in_order=mask == in_order)
        filled = tabulate(mask.length, lambda i: where(mask[i] < 0, i + first, mask[i]))  # noqa: B023
        yield refine(shuffle(a, b, mask), to=source).when(has_lanes=a.rank > 0, in_order=filled == in_order)


@shuffles.rule
def shuffles_compose(a: Value, b: Value, other: Value, inner: Ints, outer: Ints, second: Ints) -> Iterator[Rewrite]:
    """Picking from picks of `a` and `b` is picking from `a` and `b`."""

    def through(table: Ints, mask: Ints) -> Ints:
        return mask.map(lambda lane: ([ops.POISON_LANE] + table)[maximum(lane, -1) + 1])

    picked = shuffle(a, b, inner)
    yield rewrite(shuffle(picked, shuffle(a, b, second), outer), to=shuffle(a, b, through(inner + second, outer)))
    yield rewrite(shuffle(picked, other, outer), to=shuffle(a, b, through(inner, outer)))
    shifted = outer.map(lambda lane: where(lane < 0, lane, lane - lanes(other)))
    yield rewrite(shuffle(other, picked, outer), to=shuffle(a, b, through(inner, shifted))).when(
        only_from_second=outer.all(lambda lane: (lane < 0) | (lane >= lanes(other)))
    )
