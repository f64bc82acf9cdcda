"""Lowering for a TPU needs no libtpu, only a mesh that names the chip."""

import base64
import os
import re
import subprocess
import sys

import jax
import jax.numpy as jnp
import pytest
from jax.experimental import pallas as pl

import eqsat
from eqsat.pallas import cache, jax_internals

SHAPE = jax.ShapeDtypeStruct((256, 256), jnp.float32)
TRANSPOSE = b"permutation"  # only the op has this, while a location may say "transpose" too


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
    platform = {"platform": "tpu"} if "platform" in jax.sharding.AbstractDevice.__annotations__ else {}
    device = jax.sharding.AbstractDevice(device_kind=kind, num_cores=1, **platform)
    with jax.sharding.use_abstract_mesh(jax.sharding.AbstractMesh((1,), ("chip",), abstract_device=device)):
        text = jax.jit(function).trace(shape).lower(lowering_platforms=("tpu",)).as_text()
    return b"".join(map(base64.b64decode, re.findall(r"body\\22: \\22([^\\]+)", text)))


def test_caches_give_neither_a_stale_nor_a_stray_result():
    optimized = eqsat.pallas.optimize(kernel)
    assert TRANSPOSE in lowered(kernel)
    assert TRANSPOSE not in lowered(optimized)
    assert TRANSPOSE in lowered(lambda x: kernel(x))
    [report] = optimized.reports
    assert (report.name, report.target) == ("forward", "tpu-v5e")
    assert report.result.cost_after < report.result.cost_before


def test_only_the_kernels_inside_are_touched():
    optimized = eqsat.pallas.optimize(kernel)
    assert TRANSPOSE in lowered(lambda x: kernel(optimized(x)))
    assert len(optimized.reports) == 1


def test_the_target_follows_the_chip_under_vmap():
    optimized = eqsat.pallas.optimize(kernel)
    for kind in ("TPU v4", "TPU7x"):
        assert TRANSPOSE not in lowered(jax.vmap(optimized), jax.ShapeDtypeStruct((2, 256, 256), jnp.float32), kind)
    assert [report.target for report in optimized.reports] == ["tpu-v4", "tpu-v7x"]


def test_a_backward_kernel_is_reached():
    optimized = eqsat.pallas.optimize(differentiable)
    lowered(jax.value_and_grad(lambda x: optimized(x).sum()))
    assert {report.name for report in optimized.reports} == {"forward", "backward"}


def test_a_failure_warns_and_keeps_the_original(monkeypatch):
    monkeypatch.setattr(eqsat.pallas, "saturate", lambda *_, **__: 1 / 0)
    optimized = eqsat.pallas.optimize(kernel)
    with pytest.warns(UserWarning, match="forward: kept as written: division by zero"):
        assert TRANSPOSE in lowered(optimized)


def test_an_unknown_chip_warns_and_keeps_the_original():
    with pytest.warns(UserWarning, match=r"no target for this device \(v3\)"):
        assert TRANSPOSE in lowered(eqsat.pallas.optimize(kernel), kind="TPU v3")


def for_tpu(optimized, *arguments):
    with jax_internals.as_if_on("v5e"):
        return optimized.trace(*arguments or [SHAPE]).lower(lowering_platforms=("tpu",)).as_text()


def test_it_decorates_methods_and_keeps_static_arguments():
    class Layer:
        @eqsat.pallas.optimize(target="tpu-v4")
        def apply(self, x):
            return kernel(x)

    assert TRANSPOSE not in lowered(Layer().apply)
    for_tpu(Layer().apply)
    assert [report.target for report in Layer.apply.reports] == ["tpu-v4"] * 2
    static = eqsat.pallas.optimize(jax.jit(lambda x, twice: kernel(x) * 2 if twice else x, static_argnums=1))
    assert "tpu_custom_call" in for_tpu(static, SHAPE, True)
    assert "tpu_custom_call" not in static.lower(SHAPE, False).as_text()
    assert len(static.reports) == 1


def test_defvjp_follows_the_decorator():
    function = eqsat.pallas.optimize(jax.custom_vjp(lambda x: x))
    function.defvjp(lambda x: (x, None), lambda _, g: (kernel(g),))
    assert TRANSPOSE not in lowered(jax.grad(lambda x: function(x).sum()))
    assert len(function.reports) == 1


def test_it_takes_rules():
    assert TRANSPOSE in lowered(eqsat.pallas.optimize(kernel, rules=[]))


def test_wrapping_again_keeps_jaxs_caches():
    traced = []

    @jax.jit
    def double(x):
        traced.append(x)
        return x * 2

    for _ in range(2):
        eqsat.pallas.optimize(double)(jnp.ones(3))
    eqsat.pallas.optimize(eqsat.pallas.optimize(double))(jnp.ones(3))
    assert len(traced) == 1
    texts = {eqsat.pallas.optimize(lambda x: x * 2).lower(SHAPE).as_text() for _ in range(2)}
    assert len(texts) == 1  # which keys the persistent cache


def test_the_interpreter_is_said_to_bypass_it():
    optimized = eqsat.pallas.optimize(pl.pallas_call(there_and_back, out_shape=SHAPE, interpret=True), target="tpu-v4")
    with pytest.warns(UserWarning, match="there_and_back: kept as written: under interpret=True"):
        optimized(jnp.ones(SHAPE.shape))
    assert optimized.check(jnp.ones(SHAPE.shape)).agreed


def test_a_budget_of_ops_leaves_the_rest():
    optimized = eqsat.pallas.optimize(kernel, limits=eqsat.Limits(ops=3))
    assert TRANSPOSE in lowered(optimized)
    assert optimized.reports[0].result.stop_reason == "node-limit"


@pytest.fixture
def saturations(tmp_path, monkeypatch):
    """With an empty cache. It lists each time that a kernel is really optimized."""
    monkeypatch.setenv("EQSAT_CACHE", str(tmp_path))
    calls, saturate = [], eqsat.pallas.saturate
    monkeypatch.setattr(eqsat.pallas, "saturate", lambda *a, **k: calls.append(a) or saturate(*a, **k))
    return calls


def cached(aliases=None, **options):
    call = pl.pallas_call(there_and_back, out_shape=SHAPE, input_output_aliases=aliases or {})
    for_tpu(optimized := eqsat.pallas.optimize(call, **options))
    return optimized.reports[0].result


def test_the_cache_is_keyed_by_what_affects_the_result(saturations):
    first, second = [cached() for _ in range(2)]
    assert len(saturations) == 1
    assert (first.mlir, first.cost_after) == (second.mlir, second.cost_after)
    assert second.check().agreed
    fewer = eqsat.default_rules() - "memory"
    others = [{"target": "tpu-v4"}, {"numerics": "exact"}, {"limits": eqsat.Limits(iterations=1)}, {"rules": fewer}]
    for count, options in enumerate([*others, {"aliases": {0: 0}}], 2):
        cached(**options)
        assert len(saturations) == count


def test_the_cache_serves_another_process(saturations):
    subprocess.run([sys.executable, "-c", f"import runpy; runpy.run_path({__file__!r})['cached']()"], check=True)
    assert "<string>" not in cached().mlir  # its locations are this caller's
    assert not saturations


def test_the_cache_survives_damage_and_can_be_turned_off(saturations, tmp_path, monkeypatch):
    cost = cached().cost_after
    [entry] = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert cached().cost_after == cached().cost_after == cost
    assert len(saturations) == 2
    for count, setting in enumerate(("off", os.path.join(entry, "not a folder")), 3):
        monkeypatch.setenv("EQSAT_CACHE", setting)
        assert (cached().cost_after, len(saturations)) == (cost, count)


def test_the_cache_is_bounded(saturations, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_ENTRIES", 2)
    for number in range(4):
        cache.store(cache.key_of(number), number)
    assert len(list(tmp_path.iterdir())) == 2


def test_an_older_jax_gets_one_sentence(monkeypatch):
    monkeypatch.setattr(jax, "__version__", "0.8.3")
    with pytest.raises(eqsat.EqsatError, match=r"works with jax 0\.9 to 0\.\d+, and not with the jax 0\.8\.3"):
        eqsat.pallas.optimize(kernel)


@pytest.mark.libtpu
def test_candidates_are_judged_by_the_compiler():
    optimized = eqsat.pallas.optimize(kernel, candidates=2)
    assert TRANSPOSE not in lowered(optimized)
    [report] = optimized.reports
    assert report.bundles_after < report.bundles_before
