"""Layout moves through ops of which rules know only that they work lane by lane."""

from pathlib import Path

import pytest
from shorthand import assert_becomes, function, tosa

from eqsat.checking.rules import check_rule
from eqsat.egraph.rules import RuleSet
from eqsat.egraph.values import Value
from eqsat.egraph.view_terms import View
from eqsat.rulesets import lanewise

RESCALE = "scale32 = true, rounding_mode = SINGLE_ROUND, input_unsigned = false, output_unsigned = false"


def between_transposes(order, line, element="i8"):
    """`line` takes %t to %u, in 2x2x2."""
    swap = f"{{perms = array<i32: {order}>}} -> 2x2x2x"
    first, last = f"%t = tosa.transpose %x {swap}{element}", f"%y = tosa.transpose %u {swap}{element}"
    return tosa(f"%x: 2x2x2x{element}", first, f"%u = {line} -> 2x2x2x{element}", last, "%y")


def test_transposes_cancel_around_a_rescale_and_a_table():
    source = (Path(__file__).parents[1] / "missed/transposes_around_rescale.mlir").read_text()
    assert "stand-in" not in str(assert_becomes(source, "rescale table").check())


@pytest.mark.parametrize(("order", "left"), [("1, 0, 2", "rescale"), ("0, 2, 1", "transpose rescale transpose")])
def test_a_rescale_for_each_channel_keeps_its_last_axis(order, left):
    operands = "%t, [1073741824, 1500000000]:2xi32, [30, 31]:2xi8, 1:1xi8, -2:1xi8"
    source = between_transposes(order, f"tosa.rescale {operands} {{{RESCALE}, per_channel = true}}")
    assert_becomes(source, left)


def test_an_op_that_its_own_reader_does_not_take():
    assert_becomes(between_transposes("0, 2, 1", "tosa.negate %t, 3:1xi8, -1:1xi8"), "negate")


def test_an_unknown_attribute_stops_layout():
    source = between_transposes("0, 2, 1", "tosa.negate %t, 3:1xi8, -1:1xi8 {along = 1}")
    assert_becomes(source, "transpose negate transpose")


def test_a_slice_moves_into_an_op_without_a_meaning():
    source = function(
        "%x: tensor<8xf32>, %n: tensor<8xi32>",
        "%p = math.fpowi %x, %n fastmath<afn> : tensor<8xf32>, tensor<8xi32>",
        "%y = tensor.extract_slice %p[1] [2] [1] : tensor<8xf32> to tensor<2xf32>",
        "%y : tensor<2xf32>",
    )
    result = assert_becomes(source, "extract_slice extract_slice fpowi")
    assert "fastmath<afn> : tensor<2xf32>" in result.mlir


def test_the_checker_notices_a_channel_that_moves():
    @RuleSet("false").rule
    def channels_do_not_matter(op: lanewise.Declared, x: Value, v: View):
        moved = lanewise.moved_in(lambda x: lanewise.applied(op, x), [x], v)
        return moved.when(well_typed=v.shape[-1] == x.shape[-1])

    assert check_rule(channels_do_not_matter).counter_example
