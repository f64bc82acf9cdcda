"""bf16 passes through f32 only under a reported assumption."""

import pytest
from mosaic import kernel, reshape, select_head

import eqsat

HEADS_FIRST = "%y = tpu.transpose %x0, [1, 0, 2] : vector<128x8x128xbf16> -> vector<8x128x128xbf16>"


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        (select_head(8, "bf16", 3), "narrow_row_is_part_of_word"),
        (kernel(["128x8x128xbf16"], "8x128x128xbf16", HEADS_FIRST), "load_as_words"),
    ],
    ids=["one head", "heads first"],
)
def test_unpacking_is_standard_and_reported(source, rule):
    standard, exact = (eqsat.optimize(source, "tpu-v5e", numerics) for numerics in ("standard", "exact"))
    assert "arith.truncf" in standard.mlir
    assert [each.rule for each in standard.assumptions] == [rule]
    assert "keeps subnormals" in standard.assumptions[0].text
    assert "f32" not in exact.mlir and not exact.assumptions


@pytest.mark.parametrize(
    "source", [select_head(8, "i16", 3), reshape("64x1024xbf16", "64x8x128xbf16")], ids=["i16", "packing"]
)
def test_moving_bits_assumes_nothing(source):
    result = eqsat.optimize(source, "tpu-v4")
    assert "strided" in result.mlir and not result.assumptions
    assert result.mlir == eqsat.optimize(source, "tpu-v4", "exact").mlir


def test_a_head_that_is_widened_is_exact():
    box = "offsets = [0, 3, 0], sizes = [64, 1, 128], strides = [1, 1, 1]"
    body = f"""%one = vector.extract_strided_slice %x0 {box} : vector<64x8x128xbf16> to vector<64x1x128xbf16>
      %flat = vector.shape_cast %one : vector<64x1x128xbf16> to vector<64x128xbf16>
      %y = arith.extf %flat : vector<64x128xbf16> to vector<64x128xf32>"""
    result = eqsat.optimize(kernel(["64x8x128xbf16"], "64x128xf32", body), "tpu-v5e", "exact")
    assert "tpu.strided_load" in result.mlir and "truncf" not in result.mlir and result.check().agreed
