"""Lowering for a TPU needs no libtpu, only a mesh that names the chip."""

import base64
import re

import jax
import jax.numpy as jnp
import pytest
from jax.experimental import pallas as pl

import eqsat

SHAPE = jax.ShapeDtypeStruct((256, 256), jnp.float32)


def there_and_back(x_ref, out_ref):
    out_ref[...] = jnp.tanh(x_ref[...].T).T


@jax.jit
def kernel(x):
    return pl.pallas_call(there_and_back, out_shape=SHAPE, name="forward")(x)


@jax.custom_vjp
def differentiable(x):
    return kernel(x)


differentiable.defvjp(
    lambda x: (kernel(x), None), lambda _, g: (pl.pallas_call(there_and_back, out_shape=SHAPE, name="backward")(g),)
)


def lowered(function, shape=SHAPE, kind="TPU v5e"):
    """The kernels' serialized bodies, which name the ops in them."""
    device = jax.sharding.AbstractDevice(device_kind=kind, num_cores=1, platform="tpu")
    with jax.sharding.use_abstract_mesh(jax.sharding.AbstractMesh((1,), ("chip",), abstract_device=device)):
        text = jax.jit(function).trace(shape).lower(lowering_platforms=("tpu",)).as_text()
    return b"".join(map(base64.b64decode, re.findall(r"body\\22: \\22([^\\]+)", text)))


def test_caches_give_neither_a_stale_nor_a_stray_result():
    optimized = eqsat.pallas.optimize(kernel)
    assert b"transpose" in lowered(kernel)
    assert b"transpose" not in lowered(optimized)
    assert b"transpose" in lowered(lambda x: kernel(x))
    [report] = optimized.reports
    assert (report.name, report.target) == ("forward", "tpu-v5e")
    assert report.result.cost_after < report.result.cost_before


def test_only_the_kernels_inside_are_touched():
    optimized = eqsat.pallas.optimize(kernel)
    assert b"transpose" in lowered(lambda x: kernel(optimized(x)))
    assert len(optimized.reports) == 1


def test_the_target_follows_the_chip_under_vmap():
    optimized = eqsat.pallas.optimize(kernel)
    for kind in ("TPU v4", "TPU7x"):
        assert b"transpose" not in lowered(jax.vmap(optimized), jax.ShapeDtypeStruct((2, 256, 256), jnp.float32), kind)
    assert [report.target for report in optimized.reports] == ["tpu-v4", "tpu-v7x"]


def test_a_backward_kernel_is_reached():
    optimized = eqsat.pallas.optimize(differentiable)
    lowered(jax.value_and_grad(lambda x: optimized(x).sum()))
    assert {report.name for report in optimized.reports} == {"forward", "backward"}


def test_a_failure_warns_and_keeps_the_original(monkeypatch):
    monkeypatch.setattr(eqsat.pallas, "saturate", lambda *_, **__: 1 / 0)
    optimized = eqsat.pallas.optimize(kernel)
    with pytest.warns(UserWarning, match="forward: kept as written: division by zero"):
        assert b"transpose" in lowered(optimized)


def test_an_unknown_chip_warns_and_keeps_the_original():
    with pytest.warns(UserWarning, match=r"no target for this device \(v3\)"):
        assert b"transpose" in lowered(eqsat.pallas.optimize(kernel), kind="TPU v3")


@pytest.mark.libtpu
def test_candidates_are_judged_by_the_compiler():
    optimized = eqsat.pallas.optimize(kernel, candidates=2)
    assert b"transpose" not in lowered(optimized)
    [report] = optimized.reports
    assert report.bundles_after < report.bundles_before
