"""StableHLO's own ops, as the terms that the other families know."""

from collections.abc import Iterator

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import apply, broadcast, constant, gather, iota, other_axes, pad, reduce, shape_cast, slice_
from eqsat.egraph.values import Value, term, term_of
from eqsat.egraph.view_terms import View
from eqsat.ir import ops
from eqsat.rulesets.edges import across_padding
from eqsat.rulesets.shapes import beyond, repeated
from eqsat.rulesets.views import as_one_op

hlo = RuleSet("stablehlo", dialects=["stablehlo"])

_ternary_of_scalars, _dynamic_iota, pad_between = map(term_of, (ops.TernaryOfScalars, ops.DynamicIota, ops.PadBetween))


def _reduce_with(x: Value, start: Value, operation: Text, axes: Ints) -> Value:
    def type_of() -> tuple[str, Text, Ints]:
        return "tensor", x.element, gather(x.shape, other_axes(x.rank, axes))

    return term(Value, ops.ReduceWith, x, start, operation, axes, type_of=type_of)


_neutral = computed(Int)(ops.neutral_start)


@hlo.rule
def view_is_one_hlo_op(x: Value, v: View) -> Iterator[Rewrite]:
    """StableHLO can put a broadcast's axes anywhere, skip elements, and reverse several axes at once."""
    return as_one_op(x, v, [ops.BroadcastInDim, ops.StridedSlice, ops.ReverseAxes])


@hlo.rule
def reduce_from_neutral(x: Value, operation: Text, axes: Ints, element: Text, bits: Int) -> Iterator[Rewrite]:
    """A start that changes nothing is no start. XLA may use any other twice or not at all, so such an op stays."""
    lhs = _reduce_with(x, constant("tensor", element, [], bits), operation, axes)
    yield rewrite(lhs, to=shape_cast(reduce(x, operation, axes), lhs.shape)).when(
        is_neutral=bits == _neutral(operation, element)
    )
    lhs, start = reduce(x, operation, axes), constant("tensor", x.element, [], _neutral(operation, x.element))
    rhs = shape_cast(_reduce_with(x, start, operation, axes), lhs.shape)
    yield rewrite(lhs, to=rhs).when(is_tensor=x.container == "tensor")


@hlo.rule
def scalar_operands_stretch(operation: Text, a: Value, b: Value, c: Value, element: Text) -> Rewrite:
    """A condition or a bound of rank 0 holds for every lane."""
    rhs = apply(operation, broadcast(a, b.shape), b, broadcast(c, b.shape), element=element)
    return rewrite(_ternary_of_scalars(a, b, c, operation, element), to=rhs)


@hlo.rule
def iota_of_known_shape(extents: Value, element: Text, shape: Ints, axis: Int) -> Rewrite:
    """Its operand can only say what its type does."""
    return rewrite(_dynamic_iota(extents, element, shape, axis), to=iota("tensor", element, shape, axis))


@hlo.rule
def negative_pad_is_slice(x: Value, filler: Value, before: Ints, after: Ints, between: Ints) -> Rewrite:
    """What a negative amount takes away can be cut off afterwards."""
    lhs, zeros = pad_between(x, filler, before, after, between), repeated(0, x.rank)
    padded = pad(x, filler, beyond(before, zeros), beyond(after, zeros))
    return rewrite(lhs, to=slice_(padded, beyond(zeros, before), lhs.shape)).when(nothing_between=between == zeros)


@hlo.rule
def view_across_pad_between(
    x: Value, filler: Value, before: Ints, after: Ints, between: Ints, v: View
) -> Iterator[Rewrite]:
    """The amounts move with their axes, where the view keeps those whole."""
    return across_padding(pad_between, x, filler, (before, after, between), v)
