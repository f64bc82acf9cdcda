"""Concatenations. Rules work on two parts; one of many parts is peeled into those, and gathered up again."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import Value, Values, concat, concat_all, link, slice_, tile, transpose
from eqsat.rulesets.shapes import repeated

concats = RuleSet("concats")
# Elsewhere no op joins many parts.
flattening = RuleSet("concats", dialects=["tosa", "tensor", "tpu"])


@concats.rule
def concat_of_one_or_two(x: Value, y: Value, axis: Int) -> Iterator[Rewrite]:
    """Where a list of parts ends."""
    yield rewrite(concat_all(link(x), axis), to=x)
    yield rewrite(concat_all(link(x, y), axis), to=concat(x, y, axis))


@concats.rule
def concat_peels_first_part(x: Value, y: Value, z: Value, rest: Values, axis: Int) -> Rewrite:
    """Many parts are the first, then the others."""
    lhs = concat_all(link(x, y, z, rest=rest), axis)
    others = concat_all(link(y, z, rest=rest), axis, x, lhs.shape.replace(axis, lhs.shape[axis] - x.shape[axis]))
    return rewrite(lhs, to=concat(x, others, axis)).even_if_dynamic()


@flattening.rule
def concats_flatten(x: Value, y: Value, z: Value, rest: Values, axis: Int) -> Iterator[Rewrite]:
    """Nested concatenations along one axis are one."""
    yield rewrite(concat(x, concat(y, z, axis), axis), to=concat_all(link(x, y, z), axis))
    yield rewrite(concat(concat(x, y, axis), z, axis), to=concat(x, concat(y, z, axis), axis)).even_if_dynamic()
    yield rewrite(concat(x, concat_all(rest, axis), axis), to=concat_all(link(x, rest=rest), axis))


@concats.rule
def slice_of_one_part(x: Value, y: Value, axis: Int, starts: Ints, sizes: Ints) -> Iterator[Rewrite]:
    """A box that lies within one part is a box of that part."""
    lhs, seam = slice_(concat(x, y, axis), starts, sizes), x.shape[axis]
    yield (
        rewrite(lhs, to=slice_(x, starts, sizes))
        .when(ends_by_the_seam=starts[axis] + sizes[axis] <= seam)
        .even_if_dynamic()
    )
    yield (
        rewrite(lhs, to=slice_(y, starts.replace(axis, starts[axis] - seam), sizes))
        .when(starts_past_the_seam=starts[axis] >= seam)
        .even_if_dynamic()
    )


@concats.rule
def slice_across_seam(x: Value, y: Value, axis: Int, starts: Ints, sizes: Ints) -> Rewrite:
    """A box that covers some of each part joins a box of each."""
    before = x.shape[axis] - starts[axis]
    first = slice_(x, starts, sizes.replace(axis, before))
    second = slice_(y, starts.replace(axis, 0), sizes.replace(axis, sizes[axis] - before))
    return (
        rewrite(slice_(concat(x, y, axis), starts, sizes), to=concat(first, second, axis))
        .when(covers_first=before > 0, covers_second=before < sizes[axis])
        .even_if_dynamic()
    )


@concats.rule
def adjacent_slices_join(
    x: Value, axis: Int, starts: Ints, sizes: Ints, next_starts: Ints, next_sizes: Ints
) -> Rewrite:
    """Two boxes that touch are one box."""
    lhs = concat(slice_(x, starts, sizes), slice_(x, next_starts, next_sizes), axis)
    return rewrite(lhs, to=slice_(x, starts, lhs.shape)).when(
        they_touch=next_starts == starts.replace(axis, starts[axis] + sizes[axis])
    )


@concats.rule
def concat_of_copies(x: Value, axis: Int) -> Rewrite:
    """One part twice is a tile."""
    return rewrite(concat(x, x, axis), to=tile(x, repeated(1, x.rank).replace(axis, 2)))


@concats.rule
def transpose_across_concat(x: Value, y: Value, axis: Int, p: Ints) -> Iterator[Rewrite]:
    """The seam moves with its axis."""
    yield rewrite(
        transpose(concat(x, y, axis), p), to=concat(transpose(x, p), transpose(y, p), p.index(axis))
    ).even_if_dynamic()
    yield rewrite(
        concat(transpose(x, p), transpose(y, p), axis), to=transpose(concat(x, y, p[axis]), p)
    ).even_if_dynamic()
