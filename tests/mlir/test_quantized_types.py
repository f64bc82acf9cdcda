"""Layout ops pass over quantized elements, and leave the axis of a per-axis type where it is."""

import pytest
from shorthand import assert_becomes

PER_TENSOR = ["!quant.uniform<i8:f32, 0.5:-3>", "!quant.uniform<i8<-127:127>:f32, 0.5>"]
PER_AXIS = "!quant.uniform<i8<-127:127>:f32:{}, {{0.5, 0.25}}>"


def transposes(*steps):
    """Of a 2x2x2 tensor: its element, and then each permutation with the element that it gives."""
    types = [f"tensor<2x2x2x{element}>" for element in steps[::2]]
    lines = (
        f"%v{at + 1} = tosa.transpose %v{at} {{perms = array<i32: {order}>}} : ({types[at]}) -> {types[at + 1]}\n"
        for at, order in enumerate(steps[1::2])
    )
    return f"func.func @f(%v0: {types[0]}) -> {types[-1]} {{\n{''.join(lines)}return %v{len(types) - 1} : {types[-1]}}}"


@pytest.mark.parametrize("element", PER_TENSOR)
def test_transposes_compose_with_one_scale(element):
    assert_becomes(transposes(element, "1, 0, 2", element, "0, 2, 1", element), "transpose")


def test_transposes_cancel_beside_the_scaled_axis():
    element = PER_AXIS.format(0)
    assert_becomes(transposes(element, "0, 2, 1", element, "0, 2, 1", element), "")


def test_transposes_that_move_the_scaled_axis_stay():
    element = PER_AXIS.format(0)
    assert_becomes(transposes(element, "1, 0, 2", element, "0, 2, 1", element), "transpose transpose", runs=False)
