"""Today's TOSA, whose `!tosa.block_scaled` our build of MLIR does not have."""

import re

import numpy as np
import pytest
from programs import op_names

import eqsat
from eqsat.ir.elements import BLOCK_SCALED, to_bits, width
from eqsat.tracing import from_block_scaled, to_block_scaled

FP4 = "!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>"
FP8 = "!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f8E4M3FN>"
GENERIC = '"tosa.cast"({})'


def casts(*elements, cast=GENERIC, shape="2x64"):
    types = [f"tensor<{shape}x{element}>" for element in elements]
    steps = (
        f"  %v{at} = {cast.format(f'%v{at - 1}')} : ({types[at - 1]}) -> {types[at]}\n" for at in range(1, len(types))
    )
    last = f"%v{len(types) - 1} : {types[-1]}"
    return f"func.func @f(%v0: {types[0]}) -> {types[-1]} {{\n{''.join(steps)}  return {last}\n}}\n"


def tosa_ops(result):
    return [name for name in op_names(result.mlir) if name.startswith("tosa.")]


@pytest.mark.parametrize(("scaled", "wide"), list(zip(BLOCK_SCALED, ["f32", "bf16"] * 3, strict=True)))
def test_a_round_trip_cancels_under_its_assumption(scaled, wide):
    result = eqsat.optimize(casts(scaled, wide, scaled))
    assert tosa_ops(result) == []
    assert f"(tensor<2x64x{scaled}>) -> tensor<2x64x{scaled}>" in result.mlir
    assert [each.rule for each in result.assumptions] == ["block_scaled_type_round_trip"]
    assert result.check().agreed


@pytest.mark.parametrize(
    "text",
    [
        casts(FP4, "f32", FP4, cast="tosa.cast {} "),
        casts(FP4, "f32", FP4, cast="tosa.cast {} input_unsigned(false)"),
        casts(FP4, "f32", FP4, cast=GENERIC + " <{{input_unsigned = false}}> {{my.note = 1}}"),
        casts(FP4, "f32", FP4, shape="?x64"),
        casts(FP4.replace(":", " : "), "f32", FP4),
        f"!mx = {FP4}\n!t = tensor<2x64x!mx>\n" + casts("!mx", "f32", "!mx").replace("tensor<2x64x!mx>", "!t"),
        "\ufeff// a tosa.cast %x : (!tosa.block_scaled<\r\n" + casts(FP4, "f32", FP4).replace("\n", "\r\n"),
        casts(FP4, "f32", FP4).replace(" : (", "\n      : (").replace(") -> ", ")\n      -> "),
    ],
)
def test_it_is_read_however_it_is_spelled(text):
    assert tosa_ops(eqsat.optimize(text)) == []


@pytest.mark.parametrize(
    ("elements", "numerics"),
    [
        ((FP4, "f32", FP4), "exact"),
        ((FP4, "f32", FP8), "fast"),
        ((FP8, "f16", FP8), "fast"),
        (("f32", FP8, "f32"), "fast"),
        ((FP4.replace("32", "16"), "f32", FP4.replace("32", "16")), "fast"),
    ],
)
def test_other_casts_stay(elements, numerics):
    assert tosa_ops(eqsat.optimize(casts(*elements), numerics=numerics)) == ["tosa.cast"] * 2


@pytest.mark.parametrize("scaled", BLOCK_SCALED)
def test_the_casts_compute_what_the_older_ones_do(scaled):
    def older(x):
        data, scales = to_block_scaled(x, narrow)
        return data, scales, from_block_scaled(data, scales)

    narrow = BLOCK_SCALED[scaled]
    x = np.random.default_rng(0).normal(size=(2, 64)).astype(np.float32) * np.float32([[1e-3], [1e5]])
    data, scales, back = eqsat.evaluate(eqsat.trace(older, "tensor<2x64xf32>"), x)
    [lanes] = eqsat.evaluate(casts("f32", scaled), x)
    assert (lanes >> width(narrow) == np.repeat(scales.view(np.uint8), 32, -1)).all()
    assert (lanes % 2 ** width(narrow) == to_bits(data, narrow)).all()
    np.testing.assert_array_equal(eqsat.evaluate(casts(scaled, "f32"), lanes)[0], back)


def test_no_layout_op_crosses_a_cast():
    """It would cut the blocks apart."""
    result = eqsat.optimize(f"""
        func.func @f(%x: tensor<32x32xf32>) -> tensor<32x32xf32> {{
          %0 = tosa.transpose %x {{perms = array<i32: 1, 0>}} : (tensor<32x32xf32>) -> tensor<32x32xf32>
          %1 = tosa.cast %0 : (tensor<32x32xf32>) -> tensor<32x32x{FP8}>
          %2 = tosa.cast %1 : (tensor<32x32x{FP8}>) -> tensor<32x32xf32>
          %3 = tosa.transpose %2 {{perms = array<i32: 1, 0>}} : (tensor<32x32xf32>) -> tensor<32x32xf32>
          return %3 : tensor<32x32xf32>
        }}""")
    assert tosa_ops(result) == ["tosa.transpose", "tosa.cast", "tosa.cast", "tosa.transpose"]


WITH_SCALES = f"tensor<1x2x32x{FP8[:-1]}, {{5.000000e-01, 4.000000e+00}}>>"
NOTE = '"!TOSA.block_scaled<a:b:c> !tosa.block_scaled<a : b : c>"'
BLOB = f'w: "0x01000000{"38" * 64}"'
MODEL = f"""
!t = tensor<1x2x32x{FP8}>
func.func @f(%x: !t, %c: tensor<i1>) -> (tensor<1x2x2xf32>, tensor<1x64x{FP8}>) attributes {{note = {NOTE}}} {{
  %ones = "tosa.const"() <{{values = dense<{WITH_SCALES} : 1.000000e+00 : f8E4M3FN>}}> : () -> !t
  %kept = "tosa.const"() <{{values = dense_resource<w> : {WITH_SCALES}}}> : () -> !t
  %zero = "tosa.const"() <{{values = dense<0.0> : tensor<1xf32>}}> : () -> tensor<1xf32>
  %wide = "tosa.cast"(%ones) : (!t) -> tensor<1x2x32xf32>
  %same = "tosa.cast"(%wide) : (tensor<1x2x32xf32>) -> !t
  %pick = "tosa.cond_if"(%c, %same, %kept) ({{
    ^bb0(%a: !t, %b: !t):
      "tosa.yield"(%a) : (!t) -> ()
  }}, {{
    ^bb0(%a: !t, %b: !t):
      "tosa.yield"(%b) : (!t) -> ()
  }}) : (tensor<i1>, !t, !t) -> !t
  %y = "tosa.matmul_t"(%x, %pick, %zero, %zero) : (!t, !t, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  %shape = "tosa.const_shape"() <{{values = dense<[1, 64]> : tensor<2xindex>}}> : () -> !tosa.shape<2>
  %flat = tosa.reshape %x, %shape : (!t, !tosa.shape<2>) -> tensor<1x64x{FP8}>
  return %y, %flat : tensor<1x2x2xf32>, tensor<1x64x{FP8}>
}}
{{-# dialect_resources: {{builtin: {{{BLOB}}}}} #-}}
"""


def test_other_ops_on_the_type_pass_through():
    result = eqsat.optimize(MODEL)
    assert tosa_ops(result) == ["tosa.cond_if", "tosa.matmul_t", "tosa.reshape"]
    for kept in (NOTE, BLOB, *re.findall(r"<\{values = .*?\}> :", MODEL)[:2]):
        assert kept in result.mlir
    assert "TOSA" not in result.mlir.replace(NOTE, "") + result.explain() + str(eqsat.parse(casts(FP4, "f32")))
    assert eqsat.optimize(result.mlir).mlir == result.mlir


def test_an_unsigned_cast_is_not_taken_for_a_signed_one():
    text = casts("i8", "i16", "i32", cast=GENERIC + " <{{input_unsigned = FLAG}}>")
    assert tosa_ops(eqsat.optimize(text.replace("FLAG", "false"))) == ["tosa.cast"]
    assert eqsat.optimize(text.replace("FLAG", "true")).mlir.count("input_unsigned = true") == 2


def test_an_error_keeps_its_place_and_the_real_names():
    text = casts(FP4, "f32", FP4).replace(f"(tensor<2x64x{FP4}>)", f"(tensor<2x64x{FP8}>)")
    with pytest.raises(eqsat.EqsatError, match=r"<input>:2:21: use of value '%v0' .*'tensor<2x64x!tosa\.block_scaled"):
        eqsat.parse(text)


def test_a_newer_custom_spelling_is_sent_to_the_generic_form():
    with pytest.raises(eqsat.EqsatError, match="--mlir-print-op-generic"):
        eqsat.parse(casts(FP4, FP4, cast="tosa.concat {} axis(0)"))
