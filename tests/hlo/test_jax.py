"""eqsat.jax.optimize, as a JAX user meets it."""

from typing import NamedTuple

import numpy as np
import pytest

import eqsat.jax
from eqsat.api import optimizing

jax = pytest.importorskip("jax")
jnp = jax.numpy

pytestmark = pytest.mark.filterwarnings("error")
X = np.arange(12, dtype=np.float32).reshape(3, 4) / 8


def roundabout(x):
    return jnp.sin(jax.jit(lambda x: -x)(x.T).T)


def optimized(function, **options):
    return eqsat.jax.optimize(function, target="generic", **options)


def gained(function):
    return [each.result.cost_after < each.result.cost_before for each in function.reports]


def test_xla_gets_the_optimized_function():
    fast = optimized(roundabout)
    assert "stablehlo.transpose" in jax.jit(roundabout).lower(X).as_text()
    assert "stablehlo.transpose" not in jax.jit(fast).lower(X).as_text()
    assert str(fast.reports[0]).startswith("roundabout on generic: predicted cost")
    assert fast.reports[0].result.check()


def test_wrapping_again_gives_the_same_module_for_jax_to_cache():
    first, second = (jax.jit(optimized(roundabout)).lower(X).as_text() for _ in range(2))
    assert first == second


def test_it_is_optimized_once_for_each_shape():
    fast = optimized(roundabout)
    for x in (X, X + 1, X[:2]):
        np.testing.assert_array_equal(fast(x), jax.jit(roundabout)(x))
    assert gained(fast) == [True, True]


@pytest.mark.parametrize(
    ("transform", "passes"),
    [
        (jax.jit, 1),
        (lambda f: jax.value_and_grad(lambda x: f(x).sum()), 2),
        (lambda f: jax.jit(jax.value_and_grad(lambda x: f(x).sum())), 2),
        (lambda f: lambda x: jax.vmap(f)(jnp.stack([x, -x])), 1),
        (lambda f: lambda x: jax.jvp(f, [x], [x]), 1),
        (lambda f: lambda x: jax.lax.scan(lambda x, _: (f(x), x), x, length=3), 1),
    ],
    ids=["jit", "grad", "jit-grad", "vmap", "jvp", "scan"],
)
def test_transformations(transform, passes):
    fast = optimized(roundabout)
    jax.tree.map(np.testing.assert_allclose, transform(fast)(X), transform(jax.jit(roundabout))(X))
    assert gained(fast) == [True] * passes


def test_pytrees_keywords_and_static_arguments():
    def layer(parameters, x, *, times, activation="relu"):
        for _ in range(times):
            x = getattr(jax.nn, activation)(x.T * parameters["scale"][0].T).T
        return {"x": x, "nothing": None}

    fast, parameters = optimized(layer), {"scale": [jnp.asarray(X)]}
    for call in (fast, jax.jit(fast, static_argnames=("times", "activation"))):
        for keywords in ({"times": 1}, {"times": 2, "activation": "tanh"}):
            jax.tree.map(np.testing.assert_allclose, call(parameters, X, **keywords), layer(parameters, X, **keywords))
    assert gained(fast) == [True] * 4


def test_static_arguments_that_python_takes_as_equal():
    fast, ones = optimized(lambda x, factor: x * factor), np.ones(2, np.int32)
    assert [fast(ones, factor).dtype for factor in (1, 1.0)] == [np.int32, np.float32]
    assert [bool(np.signbit(fast(ones, zero))[0]) for zero in (0.0, -0.0)] == [False, True]


def test_a_method():
    class Model(NamedTuple):
        scale: np.ndarray

        @optimized
        def __call__(self, x):
            return roundabout(x * self.scale)

    np.testing.assert_array_equal(Model(X)(X), jax.jit(roundabout)(X * X))


def test_weights_in_a_closure_stay_out_of_the_text():
    weights = jnp.arange(2.0**14).reshape(128, 128)
    fast = optimized(lambda x: roundabout(x * weights))
    np.testing.assert_array_equal(fast(weights), jax.jit(lambda x: roundabout(x * weights))(weights))
    assert "%arg1: tensor<128x128xf32>" in fast.reports[0].result.mlir


def test_effects_random_keys_and_custom_derivatives():
    seen = []

    @jax.custom_vjp
    def doubled_gradient(x):
        return x

    doubled_gradient.defvjp(lambda x: (x, None), lambda _, gradient: (2 * gradient,))

    def noisy(x, key):
        jax.debug.callback(seen.append, x, ordered=True)
        return (roundabout(doubled_gradient(x)) * jax.random.normal(key, x.shape)).sum()

    fast, key = optimized(noisy), jax.random.key(0)
    np.testing.assert_allclose(jax.grad(fast)(X, key), jax.grad(noisy)(X, key), rtol=1e-6)
    jax.effects_barrier()
    assert len(seen) == 2 and all(gained(fast))


def test_donation_and_shardings_are_kept():
    mesh = jax.sharding.Mesh(np.array(jax.devices()[:1]), ["rows"])
    sharding = jax.NamedSharding(mesh, jax.P("rows"))

    def sharded(x):
        x = jax.lax.with_sharding_constraint(roundabout(x), sharding)
        return jax.shard_map(roundabout, mesh=mesh, in_specs=jax.P("rows"), out_specs=jax.P("rows"))(x)

    fast = jax.jit(optimized(sharded), donate_argnums=0)
    text = fast.lower(X).as_text()
    assert "sharding_constraint" in text and "stablehlo.transpose" not in text
    given = jax.device_put(jnp.array(X), sharding)
    np.testing.assert_array_equal(fast(given), jax.jit(sharded)(X))
    assert given.is_deleted()


def test_what_cannot_be_traced_warns_and_runs():
    fast = optimized(lambda x: x if x.sum() > 0 else -x)
    for _ in range(2):
        with pytest.warns(UserWarning, match="kept as written"):
            np.testing.assert_array_equal(fast(-X), X)
    assert len(fast.reports) == 1


@pytest.mark.parametrize("transform", [jax.jit, lambda f: f])
def test_a_failure_of_ours_warns_and_runs_the_original(transform, monkeypatch):
    def broken(*arguments, **options):
        raise RuntimeError("out of order")

    monkeypatch.setattr(optimizing, "optimize", broken)
    with pytest.warns(UserWarning, match="roundabout: kept as written: out of order"):
        np.testing.assert_array_equal(transform(optimized(roundabout))(X), jax.jit(roundabout)(X))


def test_an_error_in_the_function_is_its_own():
    with pytest.raises(TypeError, match="reshape"):
        optimized(lambda x: x.reshape(5))(jnp.asarray(X))


def test_pallas_kernels_go_through_the_hook():
    from jax.experimental import pallas

    def kernel(source, result):
        result[...] = (source[...].T * 2).T

    def launch(x):
        return pallas.pallas_call(kernel, out_shape=x)(x)

    from eqsat.pallas.jax_internals import as_if_on

    fast = eqsat.jax.optimize(launch, target="tpu-v5e")
    with as_if_on("v5e"):
        text = jax.jit(fast).trace(jnp.zeros((128, 256))).lower(lowering_platforms=("tpu",)).as_text()
    assert "tpu_custom_call" in text
    [report] = fast.kernel_reports
    assert report.result.cost_after < report.result.cost_before


def test_other_platforms_have_no_default_target():
    fast = eqsat.jax.optimize(roundabout)
    assert "stablehlo.transpose" in jax.jit(fast).trace(X).lower(lowering_platforms=("cuda",)).as_text()
    assert "no measured target for cuda" in fast.reports[0].error


def test_the_default_target_on_the_cpu():
    fast = eqsat.jax.optimize(roundabout)
    np.testing.assert_array_equal(fast(X), jax.jit(roundabout)(X))
    assert [(each.target, each.error) for each in fast.reports] == [("xla-cpu", None)]
