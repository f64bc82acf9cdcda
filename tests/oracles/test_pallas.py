"""The interpreter against Pallas's, on the Mosaic that JAX lowers these kernels to and on what we make of it."""

import numpy as np
import pytest

import eqsat
from eqsat.checking import inputs

jax = pytest.importorskip("jax")
jnp, pl = jax.numpy, pytest.importorskip("jax.experimental.pallas")
pltpu = pytest.importorskip("jax.experimental.pallas.tpu")


def reshaping_store(x, out):
    out[...] = x[...].reshape(out.shape)


def one_head(x, out):
    out[...] = x[:, 3, :]


def heads_first(x, out):
    out[...] = x[...].reshape(8, 4, 128).transpose(1, 0, 2)


def strided(x, out):
    out[pl.ds(0, 8, 2), :] = x[pl.ds(1, 8, 2), :]
    out[pl.ds(1, 8, 2), :] = x[pl.ds(8, 8), :]


def packed_view(x, out):
    out[...] = x.reshape(32, 128).bitcast(jnp.int32)[pl.ds(1, 8, 2), :]


def packed_value(x, out):
    out[...] = pltpu.bitcast(x[...], out.dtype)


def rolled(x, out):
    out[...] = pltpu.roll(x[...], 3, 1) + pltpu.roll(x[...], 5, 0)


def rotated_halves(x, out):
    value = x[...]
    out[...] = jnp.concatenate([-value[:, 64:], value[:, :64]], axis=1)


def causal(x, out):
    rows, columns = (jax.lax.broadcasted_iota(jnp.int32, x.shape, axis) for axis in (0, 1))
    masked = jnp.where(columns <= rows * 9, x[...], -100)
    out[...] = masked - masked.max(axis=1, keepdims=True)


def product(x, out):
    out[...] = jnp.dot(x[...], x[...].T, preferred_element_type=jnp.int32)


def row_by_row(x, out):
    def step(row, total):
        total += x[pl.ds(row, 1), :]
        out[pl.ds(7 - row, 1), :] = total
        return total

    jax.lax.fori_loop(0, 8, step, jnp.zeros((1, 128), x.dtype))


def sliced_view(x, out):
    out[...] = x[...]
    out.at[pl.ds(8, 8), pl.ds(128, 128)][...] = x.at[pl.ds(0, 8), pl.ds(0, 128)][...] >> 3


CASES = [
    (reshaping_store, "bf16", (8, 1024), "bf16", (8, 8, 128)),
    (reshaping_store, "i8", (8, 8, 128), "i8", (8, 1024)),
    (one_head, "bf16", (16, 8, 128), "bf16", (16, 128)),
    (heads_first, "f32", (8, 512), "f32", (4, 8, 128)),
    (strided, "f32", (16, 128), "f32", (16, 128)),
    (packed_view, "bf16", (8, 4, 128), "i32", (8, 128)),
    (packed_value, "i32", (8, 128), "i8", (32, 128)),
    (rolled, "i32", (8, 128), "i32", (8, 128)),
    (rotated_halves, "f32", (8, 128), "f32", (8, 128)),
    (causal, "f32", (8, 128), "f32", (8, 128)),
    (product, "i8", (128, 128), "i32", (128, 128)),
    (row_by_row, "i32", (8, 128), "i32", (8, 128)),
    (sliced_view, "i32", (16, 256), "i32", (16, 256)),
]


@pytest.mark.parametrize(("kernel", "element", "shape", "out_element", "out_shape"), CASES)
def test_kernel(kernel, element, shape, out_element, out_shape):
    generator = np.random.default_rng(0)
    # XLA flushes subnormals, so floats are tame.
    x = inputs.draw(generator, element, shape, "biting" if element.startswith("i") else "tame")
    blank = inputs.draw(generator, out_element, out_shape, "tame")
    declared = jax.ShapeDtypeStruct(out_shape, blank.dtype)
    expected = np.asarray(pl.pallas_call(kernel, out_shape=declared, interpret=True)(x))

    optimized = eqsat.pallas.optimize(pl.pallas_call(kernel, out_shape=declared))
    device = jax.sharding.AbstractDevice(device_kind="TPU v5e", num_cores=1, platform="tpu")
    with jax.sharding.use_abstract_mesh(jax.sharding.AbstractMesh((1,), ("chip",), abstract_device=device)):
        jax.jit(optimized).trace(jax.ShapeDtypeStruct(shape, x.dtype)).lower(lowering_platforms=("tpu",))
    [report] = optimized.reports
    for program in (report.result.program.source, report.result.mlir):
        out = blank.copy()
        eqsat.evaluate(program, x.copy(), out)
        assert out.tobytes() == expected.tobytes()
