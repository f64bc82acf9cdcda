import numpy as np
import pytest
from programs import op_names

import eqsat

EITHER = [
    lambda x, y: (x.T * 2 - y[:, None]).T,
    lambda x, y: -x + ~y,
    lambda x, y: np.where(x < y, x, 7) << 1,
    lambda x, y: np.tile(y, (2, 2))[:, 1:-1],
    lambda x, y: np.broadcast_to(y, (2, 3, 4)).swapaxes(0, -1).reshape(-1, 6),
    lambda x, y: x.sum(axis=0, keepdims=True) + np.max(x) + x.min(-1)[..., None],
    lambda x, y: (np.maximum(x, y)[1], abs(x)[..., 2], x != y),
    lambda x, y: (x.astype(np.float32) / 4).astype(np.float16),
    lambda x, y: x + np.arange(4),
]
TENSORS_ONLY = [
    lambda x, y: np.concatenate([x, np.expand_dims(y, 0), x], axis=-2),
    lambda x, y: x.astype(np.float32) @ x.T.astype(np.float32),
]


@pytest.mark.parametrize(
    ("container", "function"),
    [("vector", each) for each in EITHER] + [("tensor", each) for each in EITHER + TENSORS_ONLY],
)
def test_a_traced_function_computes_what_numpy_does(container, function):
    x, y = np.arange(-5, 7, dtype=np.int32).reshape(3, 4), np.int32([3, -1, 4, 0])
    program = eqsat.trace(function, f"{container}<3x4xi32>", f"{container}<4xi32>")
    expected = function(x, y)
    expected = [each.tolist() for each in (expected if isinstance(expected, tuple) else [expected])]
    for each in (program, eqsat.optimize(program).mlir):
        assert [result.tolist() for result in eqsat.evaluate(each, x, y)] == expected


def test_a_traced_program_is_optimized():
    def scaled(x):
        return np.exp(x.T).T

    output = eqsat.optimize(eqsat.trace(scaled, "tensor<4x8xf32>")).mlir
    assert "func.func @scaled" in output
    assert op_names(output) == ["tosa.exp"]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x + x.T, r"shapes do not broadcast: \(3, 4\), \(4, 3\)"),
        (lambda x: x + x.astype("f32"), "addi does not take i32, f32"),
        (lambda x: x * 0.5, "0.5 does not fit"),
        (lambda x: x.reshape(5), "a reshape keeps the number of elements"),
        (lambda x: x if x > 0 else -x, "use numpy.where"),
        (lambda x: x[::2], "step of 1"),
        (np.sort, "numpy.sort cannot be traced"),
        (lambda x: 3, "expected a value of this trace"),
    ],
)
def test_what_cannot_be_traced_says_why(function, message):
    with pytest.raises(eqsat.EqsatError, match=message):
        eqsat.trace(function, "tensor<3x4xi32>")
