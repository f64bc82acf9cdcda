import ml_dtypes
import numpy as np
import pytest

import eqsat


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (2, 1), (1, 2), (5, 3)])
def test_a_small_product_sums_in_one_order_whatever_its_shape(rows, columns):
    lhs = np.tile(np.array([3e38, -3e38, 1, 1], ml_dtypes.bfloat16), (1, rows, 1))
    program = eqsat.trace(lambda a, b: a @ b, f"tensor<1x{rows}x4xbf16>", f"tensor<1x4x{columns}xbf16>")
    [product] = eqsat.evaluate(program, lhs, np.ones((1, 4, columns), ml_dtypes.bfloat16))
    assert (product == 2).all()


def test_a_small_product_of_f64_sums_in_order_too():
    random = np.random.default_rng(0)
    lhs, rhs = random.normal(size=(1, 8, 9)), random.normal(size=(1, 9, 4))
    program = eqsat.trace(lambda a, b: a @ b, "tensor<1x8x9xf64>", "tensor<1x9x4xf64>")
    [product] = eqsat.evaluate(program, lhs, rhs)
    np.testing.assert_array_equal(product, sum(lhs[..., at, None] * rhs[:, None, at] for at in range(9)))
