import random

import ml_dtypes
import numpy as np
import pytest
from programs import op_names

import eqsat
from eqsat.tracing import from_block_scaled, program_id, shuffle, to_block_scaled

VMEM = ", #tpu.memory_space<vmem>"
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
        (lambda x: x[3], "index 3 is out of bounds for axis 0"),
        (lambda x: x[2:1], "picks nothing along axis 0"),
        (lambda x: x[x > 0], "use numpy.where"),
        (lambda x: x[[0, 1], [1, 2]], "stands for one axis"),
        (lambda x: x.__setitem__(0, 1), "cannot be changed"),
        (lambda x: np.array([x, x]), "cannot be a number or a NumPy array"),
        (lambda x: np.add(x, 1, out=x + 1), "numpy.add cannot be traced with out="),
        (lambda x: np.flip(x, 2), "numpy.flip: axis 2 is out of bounds"),
        (lambda x: x.sum(dtype=np.int64), "sum: .* keyword argument 'dtype'"),
        (lambda x: (x > 0).sum(), "cast with astype first"),
        (lambda x: x.mean(), "cast with astype first"),
        (lambda x: np.pad(x, 1, "median"), "and not 'median'"),
        (lambda x: np.pad(x, -1), "no negative width"),
        (lambda x: np.stack([x, x.T]), "the parts differ"),
        (lambda x: np.einsum("ij,jk", x, x), "'j' is both 4 and 3 long"),
        (lambda x: np.einsum("ijk", x), "an operand of rank 2"),
        (lambda x: np.einsum("ij->ik", x), "distinct axes of its operands"),
        (lambda x: np.einsum("ij,jk", x), "a term for each operand"),
        (lambda x: x @ x, "do not fit together"),
        (lambda x: shuffle(x, x, [0]), "no op of .* says shuffle"),
        (lambda x: to_block_scaled(x.astype("f32"), "f8E4M3FN"), "the last axis holds whole blocks"),
        (lambda x: x + program_id(), "traced over pointers"),
        (lambda x, y: x, "over 1 types"),
        (np.sort, "numpy.sort cannot be traced"),
        (lambda x: 3, "expected a value of this trace"),
    ],
)
def test_what_cannot_be_traced_says_why(function, message):
    with pytest.raises(eqsat.EqsatError, match=message):
        eqsat.trace(function, "tensor<3x4xi32>")


def test_an_error_names_the_users_line():
    def faulty(x):
        return np.roll(x, 1, axis=5)

    with pytest.raises(eqsat.EqsatError, match=rf"test_tracing.py:{faulty.__code__.co_firstlineno + 1}: numpy.roll"):
        eqsat.trace(faulty, "tensor<3x4xi32>")


def as_written(program):
    """The writer has MLIR verify its text."""
    return eqsat.parse(eqsat.optimize(program, rules=[], limits=eqsat.Limits(ops=0)).mlir)


def spelled(container, array, layout=""):
    element = {"float32": "f32", "float16": "f16", "int32": "i32", "bool": "i1"}[array.dtype.name]
    return f"{container}<{''.join(f'{extent}x' for extent in array.shape)}{element}{layout}>"


def assert_as_numpy(function, flavour, *arrays):
    """A Mosaic kernel is one that has a buffer in a TPU's memory."""
    extra = [np.zeros((1, 1), np.float32)] * (flavour == "mosaic")
    types = [spelled("tensor" if flavour == "tensor" else "vector", each) for each in arrays]
    types += [spelled("memref", each, VMEM) for each in extra]
    program = as_written(eqsat.trace(lambda *given: function(*given[: len(arrays)]), *types))
    for found, expected in zip(eqsat.evaluate(program, *arrays, *extra), function(*arrays), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)


FLAVOURS = ["tensor", "vector", "mosaic"]
X = np.arange(-20, 40, dtype=np.float32).reshape(3, 4, 5)
FUNCTIONS = {
    "pad": lambda x: [
        *(np.pad(x, widths) for widths in (0, 1, (0, 2), [(1, 0), (0, 0), (2, 3)])),
        np.pad(x, (1, 2), constant_values=-0.5),
        np.pad(x, 1, constant_values=[(1, 2), (3, 4), (5, 6)]),
        *(np.pad(x[0], (2, 6), mode) for mode in ("edge", "reflect", "symmetric", "wrap")),
    ],
    "repeat": lambda x: [np.repeat(x, 2), x.repeat(3, axis=1), np.repeat(x, [2, 0, 1], 0), np.repeat(x[:1], 2, -3)],
    "tile": lambda x: [np.tile(x, 2), np.tile(x, (2, 1, 1, 3)), np.tile(x[0, 0, 0], 3), np.tile(x, 1)],
    "roll": lambda x: [np.roll(x, 7), np.roll(x, -1, 2), np.roll(x, 4, 1), np.roll(x, (1, 2, 3), (0, -1, 0))],
    "flip": lambda x: [np.flip(x), np.flip(x, 1), np.flip(x, (0, -1)), np.flip(x[:1], 0)],
    "stack": lambda x: [
        *(np.stack([x, -x, x], axis) for axis in (0, 2, -1)),
        np.stack([x[0, 0, 0], 1], 0).astype(np.float32),
        np.concatenate([x, x[:1]]),
        np.concatenate([x, x[0]], None),
        *np.split(x, 2, 1),
        *np.split(x, [1, 3], axis=-1),
    ],
    "take": lambda x: [x[[2, 0, -1]], x[1:, ..., np.array([[0, 1], [4, 4]])], x[[True, False, True]], np.take(x, 7)],
    "moveaxis": lambda x: [np.moveaxis(x, 0, -1), np.moveaxis(x, (0, 1), (2, 0)), x.ravel(), *x],
    "mean": lambda x: [x.mean(), np.mean(x, 1), x.mean((0, 2), keepdims=True), (x * 99).astype(np.float16).mean(1)],
    "truths": lambda x: [(x > 0) + (x > 9), (x > 0) * (x > 9), (x > 0).max(1), (x > 0).min(2), (x > 0) > (x > 9)],
    "matmul": lambda x: [x @ x[0].T, x[0, 0] @ x[0, 1], x @ x[0, 0], x[0, :, 0] @ x],
    "einsum": lambda x: [
        *(np.einsum(each, x) for each in ("ijk->kij", "ijk->j", "kji", "i...->...", "ijk->")),
        *(np.einsum(each, x[:, :3, :3]) for each in ("iij->ji", "iji", "iii->i")),
        *(np.einsum(each, x, x) for each in ("bij,bkj->bik", "ijk,ijk", "ijk,ijk->kj", "...ij,...kj", "abc,dbe->ea")),
        np.einsum("i,j->ij", x[0, 0], x[0, :, 0]),
        np.einsum("...i,...i->...", x, x[:1, :1]),
        np.einsum("ij, kj, kl -> li", x[0], x[1], x[2]),
    ],
}


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_numpys_functions(name, flavour):
    assert_as_numpy(FUNCTIONS[name], flavour, X)


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_a_product_of_integers(flavour):
    assert_as_numpy(lambda x: [x @ x.T, np.einsum("ij,ik", x, x)], flavour, X[0].astype(np.int32))


def some_indices(shape, count):
    chance, found = random.Random(0), []
    while len(found) < count:
        ends = [[None, *range(-extent - 1, extent + 2)] for extent in shape]
        steps = [None, 1, 2, 3, 4, -1, -2, -3]
        index = [
            chance.randrange(-extent, extent)
            if chance.random() < 0.25
            else slice(*chance.choices(own, k=2), chance.choice(steps))
            for extent, own in zip(shape, ends, strict=True)
        ]
        start = chance.randrange(len(shape))
        index[start : start + chance.randrange(2)] = chance.choice([[...], [..., None], [None, ...]])
        found += [tuple(index)] * bool(np.empty(shape)[tuple(index)].size)
    return found


Y = np.arange(5 * 8 * 7, dtype=np.int32).reshape(5, 8, 7)


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_any_basic_index(flavour):
    assert_as_numpy(lambda x: [x[index] for index in [*some_indices(Y.shape, 40), (1, 2, 3), (1, -2)]], flavour, Y)


@pytest.mark.parametrize("layout", ["", VMEM])
def test_loads_and_stores_at_any_basic_index(layout):
    def kernel(source, out):
        for number, index in enumerate([*some_indices(Y.shape, 30), (1, 2, 3)]):
            out[index] += source[index] * number
        out[::2, 1] = 7
        out[0, 0, 0] = 8
        out[4, ::-3] = source[:1, 0, :]
        out[3, 2] = np.arange(7)

    program = as_written(eqsat.trace(kernel, *[spelled("memref", Y, layout)] * 2))
    assert ("tpu.strided_store" in program.source) == ("tpu.strided_load" in program.source) == bool(layout)
    found, expected = -Y, -Y
    assert eqsat.evaluate(program, Y, found) == []
    kernel(Y, expected)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("layout", ["", VMEM])
@pytest.mark.parametrize("integer", ["index", "i32"])
def test_a_buffer_takes_a_traced_index(layout, integer):
    def kernel(source, out, i, factor):
        j = 2 * i
        out[i, j : j + 5 : 2] = source[i + 1, i : i + 3] * factor

    program = as_written(eqsat.trace(kernel, *[spelled("memref", Y, layout)] * 2, integer, "i32"))
    assert op_names(program.source).count("arith.addi") == 1  # the ends of the slices need none
    found, expected = -Y, -Y
    eqsat.evaluate(program, Y, found, 1, 3)
    kernel(Y, expected, 1, 3)
    np.testing.assert_array_equal(found, expected)


def test_views_of_a_mosaic_buffer():
    x = np.arange(4 * 2 * 8, dtype=np.float16).reshape(4, 2, 8)
    program = eqsat.trace(lambda x: (x.reshape(-1, 8)[1::2], x.bitcast("i32")[:, 0]), spelled("memref", x, VMEM))
    rows, words = eqsat.evaluate(as_written(program), x)
    np.testing.assert_array_equal(rows, x[:, 1])
    np.testing.assert_array_equal(words, x.swapaxes(1, 2).copy().view(np.int32)[..., 0])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, i: x + 1, "index it to load a value"),
        (lambda x, i: x[...] + x, "index it to load a value"),
        (lambda x, i: np.flip(x), "index it to load a value"),
        (lambda x, i: x[i:], r"ends at i \+ n"),
        (lambda x, i: x[i : i + 4], "fits its axis of 3"),
        (lambda x, i: x[i.astype("f32")], "a traced index is one integer"),
        (lambda x, i: x[[0, 1]], "integers, slices, None and ... only"),
        (lambda x, i: x.__setitem__(0, x[0].astype("f32")), "cannot be stored in memref<3x4xi32>"),
        (lambda x, i: x.__setitem__(0, x[:, 0]), "does not broadcast"),
        (lambda x, i: x.reshape(6, 2), "no op of .* says view_reshape"),
        (lambda x, i: None, "expected a value of this trace"),
    ],
)
def test_what_a_buffer_cannot_do_says_why(function, message):
    with pytest.raises(eqsat.EqsatError, match=message):
        eqsat.trace(function, "memref<3x4xi32>", "index")


@pytest.mark.parametrize(
    ("types", "message"),
    [
        (["tensor<?xf32>"], "give a static type"),
        ([(3, 4)], "give a static type"),
        (["tensor<4xf32>", "memref<4xf32>"], "one or more types"),
        (["memref<4xf32, #nowhere>"], "undefined symbol alias"),
    ],
)
def test_types_that_cannot_be_traced_over(types, message):
    with pytest.raises(eqsat.EqsatError, match=message):
        eqsat.trace(lambda *given: given, *types)


def test_a_shuffle_picks_rows_of_two_vectors():
    program = as_written(eqsat.trace(lambda a, b: shuffle(a, b, [4, -1, 0]), "vector<3x5xf32>", "vector<2x5xf32>"))
    [found] = eqsat.evaluate(program, X[0, :3], X[1, :2])
    assert found.tolist() == [X[1, 1].tolist(), [None] * 5, X[0, 0].tolist()]


def test_block_scaled_casts():
    def there_and_back(x):
        data, scales = to_block_scaled(x, ml_dtypes.float8_e4m3fn)
        return data, scales, from_block_scaled(data, scales, "f32")

    x = np.random.default_rng(0).normal(size=(2, 64)).astype(np.float32) * np.float32([[1], [1000]])
    data, scales, back = eqsat.evaluate(as_written(eqsat.trace(there_and_back, "tensor<2x64xf32>")), x)
    factors = np.repeat(scales.astype(np.float32), 32, -1)
    np.testing.assert_array_equal(data, (x / factors).astype(ml_dtypes.float8_e4m3fn), strict=True)
    np.testing.assert_array_equal(back, data.astype(np.float32) * factors)
    np.testing.assert_allclose(back, x, rtol=2**-4, atol=1e-3)


def test_a_triton_kernel():
    def centre(x, out, count):
        at = program_id(0) * 8 + np.arange(8)
        block = x[at, at < count]
        out[at, at < count] = block - block.max()

    program = eqsat.trace(centre, "!tt.ptr<f32>", "!tt.ptr<f32>", "i32")
    assert "tt.func public @centre" in program.source
    x, out = np.arange(1, 14, dtype=np.float32), np.ones(16, np.float32)
    eqsat.evaluate(program, x, out, 13, grid=(2,))
    assert out.tolist() == [*range(-7, 1), *range(-4, 1), 1, 1, 1]
