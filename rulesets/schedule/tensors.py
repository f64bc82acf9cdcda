"""Limits on the rules about tensors' parts, stretching operands, blocks and convolutions."""

from eqsat.egraph.expressions import Condition, Ints, count_up
from eqsat.egraph.scheduling import operand
from eqsat.egraph.values import Value
from eqsat.ir import ops
from eqsat.rulesets.schedule.turns import only, schedule

schedule.bind("extent_is_operand", to=[4])  # unknown sizes among an op's operands


@only("insert_at_an_end")
def is_tensor(whole: Value) -> Condition:
    """A vector that is filled lane by lane would get a concat for each run of lanes."""
    return whole.container == "tensor"


@only("broadcast_after_broadcasting_op")
def shrinks(lhs: Value, rhs: Value) -> Condition:
    return operand(rhs, 0).shape != lhs.shape


@only("splat_into_broadcasting_op")
def is_larger(shape: Ints) -> Condition:
    return shape.product > 1


@only("dequantize_only_used_blocks")
def cuts_blocks(sizes: Ints, lhs: Value, rhs: Value) -> Condition:
    """The blocks around the slice are neither the slice nor the whole."""
    blocks = operand(rhs, 0)
    return (blocks.shape != sizes) & (blocks.shape != operand(lhs, 0).shape)


@only("convolution_with_features_last")
def is_in_another_order(rhs: Value) -> Condition:
    moved = rhs if rhs.kind is ops.Transpose else operand(rhs, 0)
    permutation = moved.arguments[1]
    assert isinstance(permutation, Ints)
    return permutation != count_up(permutation.length)
