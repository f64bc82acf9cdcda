"""Programs that tempt an optimizer into a false rewrite. Each file says why, and what it must give."""

from pathlib import Path

import mosaic
import numpy as np
import pytest
from ml_dtypes import float4_e2m1fn, float8_e8m0fnu
from numpy import float32, inf, int8, int32, nan
from programs import op_names

import eqsat

TRAPS = Path(__file__).parents[1] / "traps"
RESULTS = {
    "add_positive_zero": ([float32([-0.0, 2])], [float32([0.0, 2])]),
    "block_scaled_renormalizes": (
        [np.ones(32, float4_e2m1fn), np.ones(1, float8_e8m0fnu)],
        [np.full(32, 4, float4_e2m1fn), np.full(1, 0.25, float8_e8m0fnu)],
    ),
    "bool_widens_to_one": ([int32([40])], [int32([41])]),
    "clamp_chain_nan_mode": ([float32([nan, 9])], [float32([nan, 5])]),
    "extract_of_rank0_shuffle": ([int32(3), int32(8)], [int32(8)]),
    "insert_at_poison_index": ([False, int32([1, 2, 3])], [int32([1, 2, 3])]),
    "log_of_exp_overflows": ([float32([200, -200])], [float32([inf, -inf])]),
    "maxnum_negative_infinity": ([float32(nan)], [float32(-inf)]),
    "mul_shift_rounds": ([int32([10])], [int32([13])]),
    "nsw_constants_merge": ([int8(-100)], [int8(80)]),
    "pad_then_average": ([float32([[[[6]]]])], [float32([[[[3]]]])]),
    "shuffle_poison_lane": ([int32(100)], [int32(130)]),
}
NOT_INTERPRETED = ["wide_multiply_i1"]


def test_every_trap_is_tested():
    assert sorted(path.stem for path in TRAPS.glob("*.mlir")) == sorted([*RESULTS, *NOT_INTERPRETED])


@pytest.mark.parametrize("name", RESULTS)
def test_the_stated_result(name):
    arguments, expected = RESULTS[name]
    optimized = eqsat.parse(eqsat.optimize(TRAPS / f"{name}.mlir", numerics="exact").mlir)
    for result, wanted in zip(eqsat.evaluate(optimized, *arguments), expected, strict=True):
        assert not np.ma.is_masked(result)
        assert (result.dtype, repr(result.tolist())) == (
            wanted.dtype,
            repr(wanted.tolist()),
        )  # repr tells the zeros apart


@pytest.mark.parametrize("name", NOT_INTERPRETED)
def test_the_trap_is_intact(name):
    source = (TRAPS / f"{name}.mlir").read_text()
    result = eqsat.optimize(source, numerics="exact")
    assert op_names(result.mlir) == op_names(source)
    assert result.cost_after == result.cost_before


def test_matrices_of_an_odd_height_are_not_stored_as_words():
    mosaic.optimized(mosaic.reshape("2x3x128xbf16", "3x2x128xbf16"))
