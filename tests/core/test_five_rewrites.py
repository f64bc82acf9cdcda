"""examples/five_rewrites.py"""

import runpy
from pathlib import Path

import numpy as np
import pytest
from programs import op_names

import eqsat

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/five_rewrites.py"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tile_into_a_broadcasting_op", ["tosa.add", "tosa.maximum"]),
        ("extract_from_a_shuffle", ["vector.extract"]),
        ("block_scaled_round_trip", []),
    ],
)
def test_what_is_left(name, expected):
    result = EXAMPLE[name]()
    assert op_names(result.mlir) == expected
    assert result.check().agreed


def test_the_stores_are_strided():
    result = EXAMPLE["shape_cast_into_strided_stores"]()
    assert "tpu.strided_store" in op_names(result.mlir)
    assert result.check().agreed


def test_blockify():
    result, x = EXAMPLE["blockify"](), np.arange(12, dtype=np.float32)
    assert result.launch.grid((11,)) == (2, 1, 1)
    eqsat.evaluate(result.mlir, x, 2, *result.launch.arguments((11,)), grid=(2, 1, 1))
    assert x.tolist() == [*range(0, 22, 2), 11]
