"""Model-written kernels whose refs are aliased or distinct, optimized and run beside Pallas's interpreter."""

import dataclasses
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu

import eqsat
from eqsat.egraph.rules import Rule
from eqsat.pallas import jax_internals

f32, bf16, i32 = jnp.float32, jnp.bfloat16, jnp.int32
SQUARE, CACHE, HEAD = ((128, 128), f32), ((32, 4, 128), bf16), ((32, 128), bf16)


def call(body, *outputs, **options):
    return pl.pallas_call(body, out_shape=[jax.ShapeDtypeStruct(*each) for each in outputs], **options)


def arrays(*types):
    generator = np.random.default_rng(0)
    return [jnp.asarray(generator.uniform(-4, 4, shape), dtype) for shape, dtype in types]


def reread(x_ref, first_ref, second_ref):
    first_ref[...] = jnp.exp(x_ref[...].T)
    second_ref[...] = jnp.exp(x_ref[...].T) + 1


def reread_second(x_ref, y_ref, first_ref, second_ref):
    first_ref[...] = x_ref[...] + jnp.tanh(y_ref[...].T).T
    second_ref[...] = jnp.tanh(y_ref[...].T).T


def through_scratch(x_ref, first_ref, second_ref, scratch_ref):
    scratch_ref[...] = x_ref[...].T
    first_ref[...] = x_ref[...] * 2
    second_ref[...] = scratch_ref[...].T


def overwritten(x_ref, first_ref, second_ref):
    x = x_ref[...]
    first_ref[...] = jnp.exp(x.T)
    second_ref[...] = x
    first_ref[...] = x + 1


def interleaved_heads(k_ref, v_ref, keys_ref, values_ref):
    for head in range(4):
        keys_ref[:, head, :] = k_ref[head]
        values_ref[:, head, :] = v_ref[head]


def through_a_view(x_ref, out_ref, head_ref):
    out_ref[...] = x_ref[...]
    out_ref.bitcast(i32)[...] = x_ref.bitcast(i32)[...] & 0x7FFF7FFF
    head_ref[...] = out_ref[...][:, 1, :] + x_ref[...][:, 2, :]


def accumulated(x_ref, out_ref, total_ref):
    @pl.when(pl.program_id(0) == 0)
    def _():
        total_ref[...] = jnp.zeros_like(total_ref)

    total_ref[...] += x_ref[...]
    out_ref[...] = jnp.abs(total_ref[...].T).T
    total_ref[...] += x_ref[...]


def gathered(order_ref, x_ref, cache_ref, out_ref):
    out_ref[...] = jnp.abs(x_ref[...].T).T + order_ref[0].astype(f32) + cache_ref[...]


BLOCK = pl.BlockSpec(SQUARE[0], lambda step, *_: (step, 0))
TALL, STACK = ((256, 128), f32), ((4, 32, 128), bf16)


def prefetching(x, cache):
    chosen = pl.BlockSpec(SQUARE[0], lambda step, order_ref: (order_ref[step], 0))
    grid = pltpu.PrefetchScalarGridSpec(1, (x[0, 0].astype(i32) * 0 + 2,), [chosen, BLOCK], [BLOCK])
    return call(gathered, TALL, grid_spec=grid, input_output_aliases={2: 0})(jnp.array([1, 0]), x, cache)


SCRATCH = [pltpu.VMEM(*SQUARE)]
# The function, its inputs, and the arguments of its Mosaic that may be one memory.
KERNELS = {
    "reread": (call(reread, SQUARE, SQUARE), [SQUARE], [0]),
    "reread in place": (call(reread, SQUARE, SQUARE, input_output_aliases={0: 1}), [SQUARE], [0, 2]),
    "one array twice": (lambda x: call(reread_second, SQUARE, SQUARE)(x, x), [SQUARE], [0, 1]),
    "beside an alias": (call(reread_second, SQUARE, SQUARE, input_output_aliases={0: 0}), [SQUARE] * 2, [0, 1, 2]),
    "scratch": (call(through_scratch, SQUARE, SQUARE, scratch_shapes=SCRATCH), [SQUARE], [0]),
    "overwritten": (call(overwritten, SQUARE, SQUARE), [SQUARE], [0]),
    "interleaved heads": (call(interleaved_heads, CACHE, CACHE), [STACK] * 2, [0, 1]),
    "a view": (call(through_a_view, CACHE, HEAD), [CACHE], [0]),
    "a grid": (
        call(accumulated, TALL, grid=2, in_specs=[BLOCK], out_specs=[BLOCK], scratch_shapes=SCRATCH),
        [TALL],
        [1],
    ),
    "a dynamic grid in place": (prefetching, [TALL] * 2, [1, 2, 3, 4]),
    "vmap": (jax.vmap(call(reread, SQUARE, SQUARE)), [((2, 128, 128), f32)], [1]),
}


@pytest.mark.parametrize("name", KERNELS)
def test_an_optimized_kernel_agrees_with_pallas(name, tmp_path, monkeypatch):
    if name == "a view" and jax.__version_info__ < (0, 12):
        pytest.skip("this interpreter of Pallas cannot store through a view")
    monkeypatch.setenv("EQSAT_CACHE", str(tmp_path))
    function, types, group = KERNELS[name]
    optimized, given = eqsat.pallas.optimize(function, target="tpu-v5e"), arrays(*types)
    [kernel] = jax_internals.kernels_of(function, given, "v5e")
    assert kernel.may_alias == [group]
    with jax_internals.as_if_on("v5e"):
        optimized.trace(*given).lower(lowering_platforms=("tpu",))
    result = optimized.reports[-1].result
    assert result.cost_after < result.cost_before
    assert result.check().agreed  # Pallas's interpreter copies each block, while this lays the aliases over each other
    report = optimized.check(*given)
    assert (len(report.agreed), report.mismatches, report.not_run) == (1, [], [])


@pytest.mark.parametrize(("aliases", "count"), [({}, 1), ({0: 1}, 1), ({0: 0}, 2)])
def test_a_load_is_repeated_after_a_store_to_its_alias(aliases, count):
    optimized = eqsat.pallas.optimize(call(reread, SQUARE, SQUARE, input_output_aliases=aliases), target="tpu-v5e")
    with jax_internals.as_if_on("v5e"):
        optimized.trace(*arrays(SQUARE)).lower(lowering_platforms=("tpu",))
    assert len(re.findall(r"math\.exp ", optimized.reports[0].result.mlir)) == count


def test_the_check_finds_a_false_rule():
    true = eqsat.default_rules()["load_past_other_buffer"].rewrites[0]

    def stale(x_ref, out_ref):
        out_ref[...] = x_ref[...]
        out_ref[...] = jnp.exp(out_ref[...].T)
        out_ref[...] += jnp.exp(out_ref[...].T)

    rules = [Rule(lambda: dataclasses.replace(true, guards={}))]
    report = eqsat.pallas.optimize(call(stale, SQUARE), target="tpu-v5e", rules=rules).check(*arrays(SQUARE))
    assert not report
    assert "where Pallas's interpreter gives" in str(report)


def test_the_check_says_what_it_cannot_run():
    def copied(x_ref, out_ref):
        pltpu.sync_copy(x_ref, out_ref)

    report = eqsat.pallas.optimize(call(copied, SQUARE), target="tpu-v5e").check(*arrays(SQUARE))
    assert not report.agreed
    assert "copied: not checked" in str(report)
