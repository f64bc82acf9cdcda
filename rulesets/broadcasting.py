"""TOSA's elementwise ops stretch axes of extent 1 by themselves, so they need no broadcast before them."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import broadcast, elementwise, shifted_product, splat, stretched
from eqsat.egraph.values import Operands, Operation, Value
from eqsat.rulesets.shapes import either_order, every_axis, repeated, with_operand

broadcasting = RuleSet("broadcasting", dialects=["tosa"])


def _absorptions(op: Operation, xs: Operands, shape: Ints) -> Iterator[tuple[Value, Value, Value, Ints]]:
    """For each operand: itself, the op with and without a broadcast of it, and the shape of the other operands."""
    for position, x in enumerate(xs if len(xs) > 1 else ()):
        others = [each.shape for each in xs if each is not x]
        lhs = elementwise(op, *with_operand(xs, position, broadcast(x, shape)))
        yield x, lhs, elementwise(op, *xs), stretched(others[0], others[-1]) if others[1:] else others[0]


@broadcasting.rule
def broadcast_into_broadcasting_op(op: Operation, xs: Operands, shape: Ints) -> Iterator[Rewrite]:
    """The broadcast can go where another operand is known to have the full extent. An unknown one may be 1."""
    for x, lhs, absorbed, others in _absorptions(op, xs, shape):
        covered = every_axis(x.rank, lambda i: (x.shape[i] == shape[i]) | (others[i] == shape[i]))  # noqa: B023
        yield (
            rewrite(lhs, to=absorbed)
            .when(is_tensor=x.container == "tensor", same_rank=x.rank == shape.length, result_keeps_its_shape=covered)
            .even_if_dynamic()
        )


@broadcasting.rule
def broadcast_after_broadcasting_op(op: Operation, xs: Operands, shape: Ints) -> Iterator[Rewrite]:
    """The result can be stretched instead of an operand."""
    for x, lhs, absorbed, _ in _absorptions(op, xs, shape):
        yield rewrite(lhs, to=broadcast(absorbed, lhs.shape)).when(
            is_tensor=x.container == "tensor",
            same_rank=x.rank == shape.length,
            not_empty=lhs.shape.product > 0,
        )


@broadcasting.rule
def broadcast_into_shifted_product(x: Value, y: Value, shift: Value, shape: Ints, element: Text) -> Iterator[Rewrite]:
    """The two factors stretch each other. The shift takes no part in that."""
    covered = every_axis(x.rank, lambda i: (x.shape[i] == shape[i]) | (y.shape[i] == shape[i]))
    for before, after in zip(either_order(broadcast(x, shape), y), either_order(x, y), strict=True):
        yield rewrite(shifted_product(*before, shift, element), to=shifted_product(*after, shift, element)).when(
            same_rank=x.rank == shape.length, result_keeps_its_shape=covered
        )


@broadcasting.rule
def splat_into_broadcasting_op(op: Operation, x: Value, scalar: Value, shape: Ints) -> Iterator[Rewrite]:
    """A splat operand needs only one element. What it stretched is stretched afterwards. An empty one cannot trap."""
    large, small = (splat(scalar, "tensor", each) for each in (shape, repeated(1, shape.length)))
    for before, after in zip(either_order(x, large), either_order(x, small), strict=True):
        lhs, rhs = elementwise(op, *before), elementwise(op, *after)
        yield rewrite(lhs, to=broadcast(rhs, lhs.shape)).when(not_empty=shape.product > 0)
