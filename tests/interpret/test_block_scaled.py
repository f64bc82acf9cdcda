"""What a round trip through the wide type does to a block. The values agree with Arm's reference model."""

import numpy as np
import pytest

from eqsat.interpret import Lanes
from eqsat.ir import ops
from eqsat.ir.block_scaled import dequantize, quantize
from eqsat.ir.elements import ELEMENTS, MXINT8, from_bits, to_bits


@pytest.mark.parametrize(
    ("narrow", "wide", "before", "after"),
    [
        ("f4E2M1FN", "f32", ([6, 0.5], 130), ([6, 0.5], 130)),
        ("f4E2M1FN", "f32", ([1, 0], 127), ([4, 0], 125)),
        ("f6E2M3FN", "f32", ([0, 0], 127), ([0, 0], 0)),
        ("f8E4M3FN", "bf16", ([256, 2**-9], 0), ([256, 0], 0)),
        ("f4E2M1FN", "f32", ([4, 1], 253), (None, 255)),
        ("f8E5M2", "f32", ([np.inf, 1], 127), (None, 255)),
        (MXINT8, "f32", ([-128, 1], 127), ([-64, 0], 128)),
    ],
)
def test_round_trip(narrow, wide, before, after):
    data = Lanes.of(np.array(before[0] + [0] * 30).astype(ELEMENTS[narrow].dtype))
    with np.errstate(all="ignore"):
        values = dequantize(data, Lanes.of(from_bits(np.array([before[1]]), ops.SCALE)), narrow, wide)
        data, scales = quantize(values, narrow)
    assert to_bits(scales.data, ops.SCALE).tolist() == [after[1]]
    assert after[0] is None or data.data[:2].tolist() == after[0]
