"""Pads fold into convolutions and pools where that is true, and nowhere else."""

from pathlib import Path

import numpy as np
import pytest
from shorthand import assert_becomes, tosa

import eqsat

LOWEST, MINUS_INFINITY = "0xFF7FFFFF", "0xFF800000"


def padded(element, filler, op, amounts=(0, 0, 1, 0, 0, 1, 0, 0), batch=1):
    shape = [n + low + high for n, low, high in zip((1, 4, 4, 2), amounts[::2], amounts[1::2], strict=True)]
    shape[0] = shape[0] if batch == 1 else batch
    pad = f"%p = tosa.pad %x, {list(amounts)}, {filler}:1x{element} -> {'x'.join(map(str, shape))}x{element}"
    arguments, line = op(element, shape)
    return tosa(f"%x: {batch}x4x4x2x{element}{arguments}", pad, line, "%y")


def convolution(name="conv2d", zero="0.0"):
    def op(element, shape):
        total, (batch, height, width, channels) = "i32" if element == "i8" else element, shape
        weights = f"{channels}x2x2x{channels}" if name == "conv2d" else f"2x2x{channels}x1"
        window = "dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>"
        operands = f"%p, %w, %b, {zero}:1x{element}, {zero}:1x{element} {{acc_type = {total}, {window}}}"
        line = f"%y = tosa.{name} {operands} -> {batch}x{height}x{width - 1}x{channels}x{total}"
        return f", %w: {weights}x{element}, %b: 1x{total}", line

    return op


def pool(kernel=2, mode="PROPAGATE"):
    def op(element, shape):
        window = f"kernel = array<i64: {kernel}, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
        result = f"1x{shape[1] - kernel + 1}x{shape[2] - 1}x2x{element}"
        return "", f"%y = tosa.max_pool2d %p {{{window}, nan_mode = {mode}}} -> {result}"

    return op


# Each program, and the first level at which its pad goes.
CASES = {
    "zero point": (padded("i8", -3, convolution(zero=-3)), "exact"),
    "zero point, depthwise": (padded("i8", -3, convolution("depthwise_conv2d", -3)), "exact"),
    "0 beside another zero point": (padded("i8", 0, convolution(zero=-3)), None),
    "0.0": (padded("f32", "0.0", convolution()), "standard"),
    "-0.0, depthwise": (padded("f16", "-0.0", convolution("depthwise_conv2d")), "standard"),
    "an unknown batch": (padded("f32", "0.0", convolution(), batch="?"), "standard"),
    "1.0": (padded("f32", "1.0", convolution()), None),
    "channels": (padded("f32", "0.0", convolution(), (0, 0, 0, 0, 0, 0, 1, 0)), None),
    "past level 8K": (padded("i8", 0, convolution(zero=0), (0, 0, 0, 8192, 0, 0, 0, 0)), None),
    "least integer": (padded("i8", -128, pool()), "exact"),
    "another integer": (padded("i8", -127, pool()), None),
    "-inf": (padded("f32", MINUS_INFINITY, pool()), "exact"),
    "-inf beside NaNs that are ignored": (padded("f32", MINUS_INFINITY, pool(mode="IGNORE")), "standard"),
    "least finite": (padded("f32", LOWEST, pool()), "standard"),
    "0.0 in a pool": (padded("f32", "0.0", pool()), None),
    "a window of padding alone": (padded("i8", -128, pool(kernel=1)), None),
}


@pytest.mark.parametrize("name", CASES)
def test_a_pad_folds_from_its_level(name):
    source, level = CASES[name]
    op = next(each for each in ("depthwise_conv2d", "conv2d", "max_pool2d") if each in source)
    assert_becomes(source, op if level == "exact" else f"pad {op}", "exact", runs=level == "exact")
    result = assert_becomes(source, op if level else f"pad {op}", runs=bool(level))
    assert bool(result.assumptions) == (level == "standard")


def test_a_pad_folds_into_conv3d():
    window = "dilation = array<i64: 1, 1, 2>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 2, 1, 1>"
    source = tosa(
        "%x: 1x3x3x3x2xf32, %w: 4x2x2x2x2xf32, %b: 4xf32",
        "%p = tosa.pad %x, [0, 0, 1, 0, 0, 2, 3, 0, 0, 0], 0.0:1xf32 -> 1x4x5x6x2xf32",
        f"%y = tosa.conv3d %p, %w, %b, 0.0:1xf32, 0.0:1xf32 {{acc_type = f32, {window}}} -> 1x2x4x4x4xf32",
        "%y",
    )
    assert "pad = array<i64: 1, 0, 0, 2, 3, 0>" in assert_becomes(source, "conv3d").mlir


def test_a_pad_folds_across_transposes():
    source = (Path(__file__).parents[1] / "missed/pad_into_convolution.mlir").read_text()
    [assumption] = assert_becomes(source, "conv2d").assumptions
    assert "the weights are finite" in str(assumption)


def test_an_infinite_weight_tells_a_pad_from_padding():
    source = padded("f32", "0.0", convolution())
    arrays = np.ones((1, 4, 4, 2), "f4"), np.full((2, 2, 2, 2), np.inf, "f4"), np.zeros(1, "f4")
    assert np.isnan(eqsat.evaluate(source, *arrays)[0]).any()
    assert np.isinf(eqsat.evaluate(eqsat.optimize(source).mlir, *arrays)[0]).all()


def test_the_check_sees_a_fault_before_convolutions_that_overflow():
    rules = eqsat.dsl.RuleSet("false")

    @rules.rule
    def order_is_nothing(x: eqsat.dsl.Value, axis: eqsat.dsl.Int):
        return eqsat.dsl.rewrite(eqsat.dsl.reverse(x, axis), to=x)

    window = "acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
    operands = "0x7FC00000:2x1x1x2xf32, 0.0:2xf32, 0.0:1xf32, 0.0:1xf32"
    reversal = "%r = tosa.reverse %x {axis = 1 : i32} -> 1x4x4x2xf32"
    source = tosa("%x: 1x4x4x2xf32", reversal, f"%y = tosa.conv2d %r, {operands} {{{window}}} -> 1x4x4x2xf32", "%y")
    assert "order_is_nothing" in eqsat.optimize(source, rules=rules).check().mismatches[0]
