"""Padding and reversal."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, tabulate, where
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import Value, broadcast, gather, pad, plus, reverse, shape_cast, slice_, transpose
from eqsat.rulesets.shapes import beyond, inverse, minus, repeated, shared_sizes

edges = RuleSet("edges", dialects=["tosa", "stablehlo"])


@edges.rule
def pad_by_nothing(x: Value, filler: Value, before: Ints, after: Ints) -> Rewrite:
    """No padding is the operand."""
    return rewrite(pad(x, filler, before, after), to=x).when(all_zero=(before + after).all(lambda count: count == 0))


@edges.rule
def pads_compose(x: Value, filler: Value, before: Ints, after: Ints, more_before: Ints, more_after: Ints) -> Rewrite:
    """With one filler, the amounts add up."""
    lhs = pad(pad(x, filler, before, after), filler, more_before, more_after)
    return rewrite(lhs, to=pad(x, filler, plus(before, more_before), plus(after, more_after)))


@edges.rule
def slice_into_pad(x: Value, filler: Value, before: Ints, after: Ints, starts: Ints, sizes: Ints) -> Iterator[Rewrite]:
    """A box holds a box of the operand with less padding, or only filler. It takes an unknown extent whole."""
    lhs = slice_(pad(x, filler, before, after), starts, sizes)
    known = shared_sizes(starts, sizes, before, x.shape)
    shared = tabulate(x.rank, lambda i: where(sizes[i] < 0, sizes[i], known[i]))
    low = beyond(before, starts)
    rhs = pad(slice_(x, beyond(starts, before), shared), filler, low, minus(minus(sizes, shared), low))
    yield rewrite(lhs, to=rhs).when(overlaps=shared.all(lambda size: size != 0)).even_if_dynamic()
    yield rewrite(lhs, to=broadcast(shape_cast(filler, repeated(1, x.rank)), sizes)).when(apart=known.product == 0)


@edges.rule
def transpose_across_pad(x: Value, filler: Value, before: Ints, after: Ints, p: Ints) -> Iterator[Rewrite]:
    """The amounts move with their axes."""
    rhs = pad(transpose(x, p), filler, gather(before, p), gather(after, p))
    yield rewrite(transpose(pad(x, filler, before, after), p), to=rhs).even_if_dynamic()
    rhs = transpose(pad(x, filler, gather(before, inverse(p)), gather(after, inverse(p))), p)
    yield rewrite(pad(transpose(x, p), filler, before, after), to=rhs).even_if_dynamic()


@edges.rule
def reverse_of_unit_axis(x: Value, axis: Int) -> Rewrite:
    """One element has no order."""
    return rewrite(reverse(x, axis), to=x).when(is_unit=x.shape[axis] == 1).even_if_dynamic()


@edges.rule
def reverses_cancel(x: Value, axis: Int, other: Int) -> Iterator[Rewrite]:
    """Twice along one axis is not at all, and two axes can be reversed in either order."""
    yield rewrite(reverse(reverse(x, axis), axis), to=x)
    yield rewrite(reverse(reverse(x, axis), other), to=reverse(reverse(x, other), axis)).even_if_dynamic()


@edges.rule
def reverse_into_broadcast(x: Value, shape: Ints, axis: Int) -> Rewrite:
    """Reverses the small operand."""
    return rewrite(reverse(broadcast(x, shape), axis), to=broadcast(reverse(x, axis), shape)).when(
        same_rank=x.rank == shape.length
    )


@edges.rule
def transpose_across_reverse(x: Value, axis: Int, p: Ints) -> Iterator[Rewrite]:
    """The reversal moves with its axis."""
    yield rewrite(transpose(reverse(x, axis), p), to=reverse(transpose(x, p), p.index(axis))).even_if_dynamic()
    yield rewrite(reverse(transpose(x, p), axis), to=transpose(reverse(x, p[axis]), p)).even_if_dynamic()


@edges.rule
def slice_into_reverse(x: Value, axis: Int, starts: Ints, sizes: Ints) -> Rewrite:
    """The same box, counted from the other end."""
    mirrored = starts.replace(axis, x.shape[axis] - starts[axis] - sizes[axis])
    return rewrite(
        slice_(reverse(x, axis), starts, sizes), to=reverse(slice_(x, mirrored, sizes), axis)
    ).even_if_dynamic()
