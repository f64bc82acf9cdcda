"""What is left to gain in kernels that have no bad layout: masks, packed words and precise matmuls."""

import numpy as np
import pytest
from mosaic import kernel, optimized

import eqsat
from eqsat.extract.tpu import CHIPS, Tpu
from eqsat.ir import Type, ops
from eqsat.mlir.dialect import SourceOp
from eqsat.mlir.tpu import TPU
from eqsat.pipeline import pieces

F, I, MASK = "vector<128x128xf32>", "vector<128x128xi32>", "vector<128x128xi1>"  # noqa: E741
NUMBERS = "dimension_numbers = <[1], [0], [0], [1], [0, 0, 1, 1], [], []>, transpose_lhs_hint = false"


def product(precision="", result="%y"):
    return f"""%zero = arith.constant dense<0.0> : {F}
      {result} = tpu.matmul %x0, %x1, %zero <{precision}{NUMBERS}> : {F}, {F}, {F} -> {F}"""


def masked_product(steps, columns):
    """Step k of the grid has columns 128 k and up, and masks those past the last."""
    body = f"""{product(result="%p")}
      %lanes = arith.constant 128 : i32
      %first = arith.muli %step, %lanes : i32
      %firsts = vector.broadcast %first : i32 to {I}
      %iota = tpu.iota <dimensions = [1]> : {I}
      %column = arith.addi %firsts, %iota : {I}
      %end = arith.constant dense<{columns}> : {I}
      %inside = arith.cmpi slt, %column, %end : {I}
      %y = arith.select %inside, %p, %zero : {MASK}, {F}"""
    text = kernel(["128x128xf32"] * 2, "128x128xf32", body).replace("@kernel(", "@kernel(%step: i32, ")
    return text.replace("attributes {", f"attributes {{iteration_bounds = array<i64: {steps}>, ")


@pytest.mark.parametrize(("steps", "columns", "stays"), [(4, 512, False), (4, 511, True), (-(2**63), 512, True)])
@pytest.mark.parametrize("is_cut", [False, True])
def test_a_mask_goes_if_no_step_of_the_grid_needs_it(steps, columns, stays, is_cut, monkeypatch):
    if is_cut:
        monkeypatch.setattr(pieces, "MAX_WHOLE", 1)
    result = eqsat.optimize(masked_product(steps, columns), "tpu-v5e")
    assert ("arith.select" in result.mlir) == stays
    assert result.check()


def test_a_gain_under_the_margin_is_taken_if_it_moves_no_data():
    result = eqsat.optimize(masked_product(4, 512), "tpu-v5e")
    assert 0.9 * result.cost_before < result.cost_after < result.cost_before


def test_a_gain_under_the_margin_is_left_if_it_moves_data():
    class Wary(Tpu):
        def margin_for(self, unit):
            return 0.99

    body = """%a = tpu.transpose %x0, [1, 0] : vector<256x128xf32> -> vector<128x256xf32>
      %b = tpu.transpose %x1, [1, 0] : vector<256x128xf32> -> vector<128x256xf32>
      %y = arith.addf %a, %b : vector<128x256xf32>"""
    text = kernel(["256x128xf32"] * 2, "128x256xf32", body)
    assert optimized(text).count("tpu.transpose") == 1
    assert optimized(text, Wary(CHIPS[1])).count("tpu.transpose") == 2


def test_a_triangle_of_ones_is_made_in_place():
    body = f"""%row = tpu.iota <dimensions = [1]> : vector<1x128xi32>
      %column = vector.shape_cast %row : vector<1x128xi32> to vector<128x1xi32>
      %i = vector.broadcast %column : vector<128x1xi32> to {I}
      %j = vector.broadcast %row : vector<1x128xi32> to {I}
      %below = arith.cmpi sge, %i, %j : {I}
      %ones = arith.extui %below : {MASK} to {I}
      %y = arith.sitofp %ones : {I} to {F}"""
    output = optimized(kernel([], "128x128xf32", body))
    assert "dimensions = [0]" in output and "shape_cast" not in output and "sitofp" not in output


def test_a_precise_matmul_takes_more_passes():
    def cost(precision):
        return eqsat.optimize(kernel(["128x128xf32"] * 2, "128x128xf32", product(precision)), "tpu-v5e").cost_before

    assert cost("") == cost("precision = bf16, ") < cost("precision = bf16x3, ") < cost("precision = fp32, ")


def unpack(source, packed, index):
    result = F if packed == "bf16" else I
    settings = f"source_type = {packed}, index = {index} : i32"
    return f'%y = "tpu.unpack_elementwise"({source}) <{{{settings}}}> : ({I}) -> {result}'


def pack(result, packed, count, source):
    operands, types = ", ".join(f"%x{at}" for at in range(count)), ", ".join([source] * count)
    return f'{result} = "tpu.pack_elementwise"({operands}) <{{target_type = {packed}}}> : ({types}) -> {I}'


def stored(text, inputs, dtype):
    output = np.zeros((128, 128), dtype)
    eqsat.evaluate(eqsat.parse(text), *(np.full((128, 128), each) for each in inputs), output)
    return output[0, 0]


@pytest.mark.parametrize(
    ("packed", "index", "expected"), [("i4", 0, -7), ("i4", 1, 3), ("i8", 2, -64), ("i16", 1, 0x3FC0), ("bf16", 1, 1.5)]
)
def test_unpack_counts_from_the_low_bits_and_keeps_the_sign(packed, index, expected):
    element, dtype = ("f32", np.float32) if packed == "bf16" else ("i32", np.int32)
    text = kernel(["128x128xi32"], f"128x128x{element}", unpack("%x0", packed, index))
    assert stored(text, [np.int32(0x3FC00039)], dtype) == expected


def test_pack_fills_a_word_from_its_low_bits():
    text = kernel(["128x128xi32"] * 4, "128x128xi32", pack("%y", "i8", 4, I))
    assert stored(text, np.int32([0x101, -1, 3, 4]), np.int32) == 0x0403FF01
    text = kernel(["128x128xf32"] * 2, "128x128xi32", pack("%y", "bf16", 2, F))
    assert stored(text, np.float32([-2, 1.5]), np.int32) == 0x3FC0C000


def test_a_word_that_is_packed_only_to_be_unpacked_is_not_made():
    body = f"{pack('%word', 'i16', 2, I)}\n{unpack('%word', 'i16', 1)}"
    assert "tpu.pack_elementwise" not in optimized(kernel(["128x128xi32"] * 2, "128x128xi32", body))


def test_the_repeat_of_older_versions_is_a_tile():
    source, result = (Type("vector", "f32", (8, lanes)) for lanes in (128, 384))
    op = SourceOp("tpu.repeat", {"dimension": "1 : i32", "times": "3 : i32"}, (source,), (result,), [None], 0)
    assert TPU.readers["tpu.repeat"](op) == ops.Tile((1, 3))
