"""Shuffles. A mask entry of -1 is poison, and a 0-D operand is one lane."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, IntLike, Ints, Text, count_up, integer, maximum, tabulate, where
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import broadcast, extract, poison, poison_like, shuffle, slice_, splat
from eqsat.egraph.values import Value
from eqsat.ir import ops
from eqsat.rulesets.shapes import is_fixed

shuffles = RuleSet("shuffles", dialects=["vector"])


def lanes(x: Value) -> Int:
    return (x.shape + [1])[0]


def _through(table: Ints, mask: Ints) -> Ints:
    """What `mask` picks from lanes that were themselves picked by `table`."""
    return mask.map(lambda lane: ([ops.POISON_LANE] + table)[maximum(lane, -1) + 1])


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
    picked = shuffle(a, b, inner)
    shifted = outer.map(lambda lane: where(lane < 0, lane, lane - lanes(other)))
    yield rewrite(shuffle(picked, shuffle(a, b, second), outer), to=shuffle(a, b, _through(inner + second, outer)))
    yield rewrite(shuffle(picked, other, outer), to=shuffle(a, b, _through(inner, outer)))
    yield rewrite(shuffle(other, picked, outer), to=shuffle(a, b, _through(inner, shifted))).when(
        only_from_second=outer.all(lambda lane: (lane < 0) | (lane >= lanes(other)))
    )


@shuffles.rule
def shuffle_of_shuffle_and_source(a: Value, b: Value, c: Value, inner: Ints, outer: Ints) -> Iterator[Rewrite]:
    """One operand may be a shuffle and the other a plain value, as long as all lanes come from two values."""

    def of(x: Value, first: IntLike) -> Ints:
        return count_up(lanes(x)).map(lambda lane: lane + first)

    wrapped = inner.map(lambda lane: where(lane < lanes(a), lane, lane - lanes(a)))
    for picked, table, plain, start, second in (
        (shuffle(a, b, inner), inner, a, integer(0), b),
        (shuffle(a, b, inner), inner, b, lanes(a), b),
        (shuffle(a, a, inner), wrapped, c, lanes(a), c),
    ):
        for operands, rows in (
            ((picked, plain), table + of(plain, start)),
            ((plain, picked), of(plain, start) + table),
        ):
            yield rewrite(shuffle(*operands, outer), to=shuffle(a, second, _through(rows, outer))).when(
                has_rows=a.rank > 0
            )


@shuffles.rule
def shuffle_of_poison(a: Value, b: Value, element: Text, shape: Ints, mask: Ints) -> Iterator[Rewrite]:
    """A lane of a poison operand is a poison lane."""
    nothing = poison("vector", element, shape)
    yield rewrite(shuffle(a, nothing, mask), to=shuffle(a, a, mask.map(lambda i: where(i < lanes(a), i, -1))))
    yield rewrite(shuffle(nothing, b, mask), to=shuffle(b, b, mask.map(lambda i: maximum(i - lanes(nothing), -1))))
    lhs = shuffle(a, b, mask)
    yield rewrite(lhs, to=poison_like(lhs)).when(all_poison=mask.all(lambda lane: lane == ops.POISON_LANE))


@shuffles.rule
def shuffle_forgets_unused_operand(a: Value, b: Value, mask: Ints) -> Iterator[Rewrite]:
    """An operand that no lane comes from can be the other one."""
    lhs, count = shuffle(a, b, mask), lanes(a)
    yield rewrite(lhs, to=shuffle(a, a, mask)).when(only_first=mask.all(lambda lane: lane < count))
    yield rewrite(lhs, to=shuffle(b, b, mask.map(lambda lane: maximum(lane - count, -1)))).when(
        only_second=mask.all(lambda lane: (lane < 0) | (lane >= count))
    )
    wrapped = mask.map(lambda lane: where(lane < count, lane, lane - count))
    yield rewrite(shuffle(a, a, mask), to=shuffle(a, a, wrapped))


@shuffles.rule
def shuffle_of_constants(a: Value, b: Value, mask: Ints) -> Rewrite:
    """Poison lanes may become copies of the first lane. A shuffle of constants folds only once it has none."""
    filled = mask.map(lambda lane: maximum(lane, 0))
    return refine(shuffle(a, b, mask), to=shuffle(a, b, filled)).when(not_empty=a.shape.all(lambda extent: extent > 0))


@shuffles.rule
def shuffle_of_splats(x: Value, shape: Ints, other: Ints, mask: Ints) -> Iterator[Rewrite]:
    """Whichever lanes are picked, they hold the same."""
    lhs = shuffle(splat(x, "vector", shape), splat(x, "vector", other), mask)
    yield rewrite(lhs, to=splat(x, "vector", lhs.shape)).when(no_poison=is_fixed(mask))
    yield refine(lhs, to=splat(x, "vector", lhs.shape))


@shuffles.rule
def shuffle_of_one_lane(a: Value, mask: Ints) -> Rewrite:
    """Every pick of a single lane is that lane."""
    lhs = shuffle(a, a, mask)
    return rewrite(lhs, to=broadcast(a, lhs.shape)).when(one_lane=lanes(a) == 1, no_poison=is_fixed(mask))


@shuffles.rule
def slice_into_shuffle(a: Value, b: Value, mask: Ints, starts: Ints, sizes: Ints) -> Rewrite:
    """Some of the picked lanes are picked by some of the mask."""
    shuffled = shuffle(a, b, mask)
    return rewrite(slice_(shuffled, starts, sizes), to=shuffle(a, b, mask.drop(starts[0]).take(sizes[0]))).when(
        rows_stay_whole=sizes.drop(1) == shuffled.shape.drop(1), not_empty=sizes[0] > 0
    )


@shuffles.rule
def shuffle_of_slice(x: Value, starts: Ints, sizes: Ints, b: Value, mask: Ints) -> Iterator[Rewrite]:
    """Lanes of a slice can be picked from the whole."""
    part, start, cut = slice_(x, starts, sizes), starts[0], x.shape[0] - sizes[0]
    whole_rows = sizes.drop(1) == x.shape.drop(1)
    first = mask.map(lambda lane: lane + where(lane < 0, 0, where(lane < sizes[0], start, cut)))
    yield rewrite(shuffle(part, b, mask), to=shuffle(x, b, first)).when(rows_stay_whole=whole_rows)
    second = mask.map(lambda lane: lane + where(lane < lanes(b), 0, start))
    yield rewrite(shuffle(b, part, mask), to=shuffle(b, x, second)).when(rows_stay_whole=whole_rows)
