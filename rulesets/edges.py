"""Padding."""

from collections.abc import Callable, Iterator, Sequence

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Ints, tabulate, where
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import broadcast, pad, plus, shape_cast, slice_
from eqsat.egraph.values import Value
from eqsat.egraph.view_terms import View, view
from eqsat.ir import Shape
from eqsat.rulesets.axes import origins_of, places_of, resized
from eqsat.rulesets.shapes import beyond, minus, repeated, shared_sizes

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


@computed(Ints)
def _padded_axes(*amounts: Shape) -> Shape:
    return tuple([axis for axis, own in enumerate(zip(*amounts, strict=True)) if any(own)])


@computed(Ints)
def _moved(amounts: Shape, axes: Shape, places: Shape, shape: Shape) -> Shape:
    moved = dict(zip(places, axes, strict=True))
    return tuple([amounts[moved[at]] if at in moved else 0 for at in range(len(shape))])


def across_padding(
    padding: Callable[..., Value], x: Value, filler: Value, amounts: Sequence[Ints], v: View
) -> Iterator[Rewrite]:
    padded, axes = padding(x, filler, *amounts), _padded_axes(*amounts)
    places = places_of(v, padded.shape, axes)
    inner = view(x, resized(v, padded.shape, axes, places, x.shape))
    rhs = padding(inner, filler, *(_moved(each, axes, places, v.shape) for each in amounts))
    yield rewrite(view(padded, v), to=rhs)
    origins = origins_of(v, x.shape, axes)
    padded = padding(x, filler, *(_moved(each, axes, origins, x.shape) for each in amounts))
    rhs = view(padded, resized(v, x.shape, origins, axes, padded.shape))
    yield rewrite(padding(view(x, v), filler, *amounts), to=rhs)


@edges.rule
def view_across_pad(x: Value, filler: Value, before: Ints, after: Ints, v: View) -> Iterator[Rewrite]:
    """The amounts move with their axes, where the view keeps those whole."""
    return (each.even_if_dynamic() for each in across_padding(pad, x, filler, (before, after), v))
