"""What the TPU targets make of small kernels."""

import pytest
from mosaic import buffer, kernel, module, optimized, reshape, select_head

from eqsat.extract.tpu import CHIPS, Tpu

UNFUSED = Tpu(CHIPS[1], fuses_reshapes=False)


def test_a_reshape_into_a_packed_store_becomes_strided_stores_of_words():
    output = optimized(reshape("64x1024xbf16", "64x8x128xbf16"), UNFUSED)
    assert output.count("tpu.strided_store") == output.count("strides = [4, 1]") == 4
    assert "memref<256x128xi32" in output and "tpu.vector_store" not in output


def test_the_inverse_becomes_strided_loads():
    assert optimized(reshape("64x8x128xi8", "64x1024xi8"), UNFUSED).count("tpu.strided_load") == 2


def test_a_reshape_that_the_compiler_fuses_is_left_to_it():
    assert "strided" not in optimized(reshape("64x1024xbf16", "64x8x128xbf16"))


def test_packing_decides_what_is_extracted():
    f32, bf16, i8 = (
        optimized(reshape(f"64x256x{each}", f"64x2x128x{each}"), UNFUSED) for each in ("f32", "bf16", "i8")
    )
    assert f32.count("tpu.strided_store") == 2
    assert "arith.ori" in bf16 and "strided_store" not in bf16  # two rows are one word, so the words are dense
    assert "tpu.memref_bitcast" not in i8  # two rows are half a word


@pytest.mark.parametrize(
    ("heads", "element", "head", "stride"),
    [(8, "f32", 3, 8), (4, "i32", 0, 4), (8, "bf16", 4, 4), (4, "bf16", 3, 2), (8, "i8", 6, 2), (8, "f8E5M2", 3, 2)],
)
def test_one_head_is_one_strided_load(heads, element, head, stride):
    output = optimized(select_head(heads, element, head, tokens=96))
    assert output.count("tpu.strided_load") == output.count(f"strides = [{stride}, 1]") == 1
    assert "vector.load" not in output


@pytest.mark.parametrize(("heads", "element", "lanes"), [(3, "f32", 128), (12, "bf16", 128), (8, "f32", 256)])
def test_padded_and_wide_buffers_get_no_strided_view(heads, element, lanes):
    assert "tpu.memref_reshape" not in optimized(select_head(heads, element, lanes=lanes))


def test_a_dynamic_token_starts_a_view():
    source, result = buffer("128x8x128xbf16"), buffer("128x128xbf16")
    body = f"""%c64 = arith.constant 64 : index
      %c128 = arith.constant 128 : index
      %c5 = arith.constant 5 : index
      scf.for %t = %c0 to %c128 step %c64 {{
        %one = vector.load %b0[%t, %c5, %c0] : {source}, vector<64x1x128xbf16>
        %y = vector.shape_cast %one : vector<64x1x128xbf16> to vector<64x128xbf16>
        tpu.vector_store %b1[%t, %c0], %y <strides = []> : {result}, vector<64x128xbf16>,
      }}"""
    output = optimized(module(["128x8x128xbf16", "128x128xbf16"], body))
    assert "tpu.memref_slice" in output and "tpu.strided_load" in output


def test_a_reduction_of_each_head_works_on_slices_of_lanes():
    body = """%h = vector.shape_cast %x0 : vector<32x768xf32> to vector<32x6x128xf32>
      %low = arith.constant dense<0xFF800000> : vector<32x6xf32>
      %top = vector.multi_reduction <maximumf>, %h, %low [2] : vector<32x6x128xf32> to vector<32x6xf32>
      %kept = vector.shape_cast %top : vector<32x6xf32> to vector<32x6x1xf32>
      %wide = vector.broadcast %kept : vector<32x6x1xf32> to vector<32x6x128xf32>
      %d = arith.subf %h, %wide : vector<32x6x128xf32>
      %y = vector.shape_cast %d : vector<32x6x128xf32> to vector<32x768xf32>"""
    output = optimized(kernel(["32x768xf32"], "32x768xf32", body))
    assert "vector<6x32x128xf32>" in output and "vector<32x6x128xf32>" not in output


def test_heads_come_first_without_a_transpose():
    body = "%y = tpu.transpose %x0, [1, 0, 2] : vector<128x8x128xbf16> -> vector<8x128x128xbf16>"
    output = optimized(kernel(["128x8x128xbf16"], "8x128x128xbf16", body))
    assert output.count("tpu.strided_load") == 4 and "transpose" not in output


def lanes(name, source, start, count, element="f32"):
    box = f"offsets = [0, {start}], sizes = [256, {count}], strides = [1, 1]"
    return f"{name} = vector.extract_strided_slice %x0 {box} : vector<{source}> to vector<256x{count}x{element}>\n"


def test_swapped_halves_are_one_rotation():
    half = "vector<256x64xf32>"
    body = lanes("%low", "256x128xf32", 0, 64) + lanes("%high", "256x128xf32", 64, 64)
    body += f"""%minus = arith.negf %high : {half}
      %y = tpu.concatenate %minus, %low in 1 : {half}, {half} -> vector<256x128xf32>"""
    output = optimized(kernel(["256x128xf32"], "256x128xf32", body))
    assert output.count("tpu.dynamic_rotate") == 1 and "tpu.concatenate" not in output


def test_a_slice_across_two_vregs_selects_before_it_rotates():
    output = optimized(kernel(["256x256xf32"], "256x64xf32", lanes("%y", "256x256xf32", 96, 64)))
    assert "arith.select" in output and output.count("tpu.dynamic_rotate") == 1


def test_stacked_rows_are_stored_as_words():
    flat, one = "vector<64x128xbf16>", "vector<64x1x128xbf16>"
    body = f"""%k = vector.shape_cast %x0 : {flat} to {one}
      %v = vector.shape_cast %x1 : {flat} to {one}
      %y = tpu.concatenate %k, %v in 1 : {one}, {one} -> vector<64x2x128xbf16>"""
    assert one not in optimized(kernel(["64x128xbf16"] * 2, "64x2x128xbf16", body))
