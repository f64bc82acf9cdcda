"""Extracts from Triton's tensors, at positions that may be out of range."""

import numpy as np
import pytest

from eqsat.interpret import Lanes
from eqsat.ir import Form, Type, ops
from eqsat.ir.ops.positions import DYNAMIC, POISON_LANE
from eqsat.mlir import triton


def extract(element, position):
    indices = [Type("scalar", "index")] * (position == DYNAMIC)
    operands = (Type("tensor", element, (1,)), *indices)
    return Form(ops.ExtractAt((position,)), operands, (Type("scalar", element),))


@pytest.mark.parametrize(("position", "is_unsplat"), [(0, True), (POISON_LANE, False), (DYNAMIC, False)])
def test_only_the_first_element_is_an_unsplat(position, is_unsplat):
    assert (triton._spell(extract("f32", position)) is not None) == is_unsplat


def test_a_pointer_from_out_of_range_is_poison():
    form = extract("!tt.ptr<f16>", POISON_LANE)
    [pointer] = form.kind.run(form, [Lanes.of(np.zeros(1, np.int64))])
    assert pointer.poison
    assert pointer.data.dtype == np.int64
