"""What a kernel's author is told."""

import inspect
import re
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental import pallas as pl

import eqsat
from eqsat.mlir.places import Places
from eqsat.pallas.jax_internals import kernels_of

CACHE, SQUARE = jax.ShapeDtypeStruct((256, 4, 128), jnp.float32), jax.ShapeDtypeStruct((256, 256), jnp.float32)


def one_head(cache_ref, out_ref):
    cache = cache_ref[...]
    head = cache[:, 1, :]  # <b>
    out_ref[...] = head * 2


def mostly_products(cache_ref, out_ref):
    y = cache_ref[...][:, 1, :]
    for _ in range(24):
        y = y @ y[:128]
    out_ref[...] = y


def times_zero(x_ref, out_ref):
    out_ref[...] = x_ref[...] * 0.0 * jnp.exp(x_ref[...])


def report(kernel, given, shape):
    call = pl.pallas_call(kernel, out_shape=jax.ShapeDtypeStruct(shape, jnp.float32), interpret=True)
    return eqsat.pallas.optimize(call, target="tpu-v6e").report(given)


def line_of(kernel, words):
    lines, first = inspect.getsourcelines(kernel)
    return f"test_report.py:{first + next(at for at, line in enumerate(lines) if words in line)}"


def test_costs_padding_and_rewrites_are_given_by_line():
    view, line = report(one_head, CACHE, (256, 128)), line_of(one_head, "head =")
    text = view.text()
    assert "one_head on tpu-v6e: predicted" in text
    assert re.search(rf"{line} +head = cache\[:, 1, :\].* moves data across sublanes", text)
    assert re.search(r"f32\[256,4,128\] +256 +128", text)
    assert "# &lt;b&gt;" in view.html()
    assert "<b>" not in view.html()


def test_both_sides_of_a_rewrite_are_pallas_that_gives_the_same():
    text = report(one_head, CACHE, (256, 128)).text()
    x = np.random.default_rng(0).random(CACHE.shape, np.float32)
    for sign in "-+":
        *steps, last = re.findall(rf"(?m)^    \{sign} (.*)", text)
        scope = {"pl": pl, "jnp": jnp}
        exec("\n    ".join(["def kernel(cache_ref, out_ref):", *steps, f"out_ref[...] = {last}"]), scope)
        found = pl.pallas_call(scope["kernel"], out_shape=jax.ShapeDtypeStruct((256, 128), x.dtype), interpret=True)(x)
        assert np.array_equal(found, x[:, 1])
    assert "stride=4" in last


def test_an_op_that_gives_way_to_another_of_its_kind_is_shown_unless_it_only_repeats_it():
    def clamped(x_ref, out_ref):
        x = x_ref[...]
        y = jnp.where(x > 0, jnp.clip(x, -9, 9), 0)
        finite = jnp.where(y == jnp.inf, 9, y)
        out_ref[...] = finite * jnp.exp(x + 1) - jnp.exp(x + 1)

    rewrites = report(clamped, SQUARE, SQUARE.shape).text().partition("What eqsat rewrites")[2]
    assert "- jnp.where(a == inf, jnp.float32(9), a)\n    + a\n" in rewrites
    assert rewrites.count("\n    - ") == 1


def test_a_gain_below_the_margin_is_shown():
    text = report(mostly_products, CACHE, (256, 128)).text()
    assert "kept as written" in text
    assert "bound by the matrix unit" in text
    assert line_of(mostly_products, ", 1, :") in text.partition("Found, but held back")[2]


def test_fast_says_what_it_gains_and_assumes():
    assert "This assumes that" in report(times_zero, SQUARE, SQUARE.shape).text().partition('With numerics="fast"')[2]


def test_a_new_load_is_located_at_what_it_replaces_and_not_at_the_next_store():
    def early_store(cache_ref, out_ref):
        cache = cache_ref[...]
        cache_ref[0] = jnp.zeros((4, 128))
        out_ref[...] = cache[:, 1, :]

    call = pl.pallas_call(early_store, out_shape=jax.ShapeDtypeStruct((256, 128), jnp.float32))
    optimized = eqsat.pallas.optimize(call, target="tpu-v5e")
    optimized.trace(CACHE).lower(lowering_platforms=("tpu",))
    program = eqsat.parse(optimized.reports[0].result.mlir)
    [load] = [op for op in program.body.walk() if op.kind.memory == "read" and max(op.kind.strides) > 1]
    assert f"test_report.py:{Places(program).of(load.location).line}" == line_of(early_store, ", 1, :")


@pytest.mark.parametrize(("target", "status", "words"), [("tpu-v5e", 0, "head.mlir:"), ("generic", 1, "TPU")])
def test_the_command(target, status, words, tmp_path):
    call = pl.pallas_call(one_head, out_shape=jax.ShapeDtypeStruct((256, 128), jnp.float32))
    (path := tmp_path / "head.mlir").write_text(kernels_of(call, [CACHE], "v5e")[0].bare_text)
    command = [sys.executable, "-m", "eqsat", "report", path, "--target", target]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status
    assert words in done.stdout + done.stderr


def test_equal_ops_each_have_their_own_line():
    def looped(cache_ref, out_ref):
        first = cache_ref[...][:, 1, :]

        @pl.when(first[0, 0] > 0)
        def _():
            out_ref[...] = jnp.where(first > 0, 0, cache_ref[...][:, 1, :])

        out_ref[...] += jnp.where(first > 0, 0, first)

    def lines(text, kind):
        program = eqsat.parse(text)
        places = Places(program)
        found = [op for op in program.body.walk() if type(op.kind).__name__ == kind and op.results[0].type.size > 1]
        return [f"test_report.py:{places.of(op.location).line}" for op in found]

    call = pl.pallas_call(looped, out_shape=jax.ShapeDtypeStruct((256, 128), jnp.float32))
    [kernel] = kernels_of(call, [CACHE], "v5e")
    assert lines(kernel.text, "Slice") == [line_of(looped, "first = "), line_of(looped, "] = jnp.where")]
    if jax.__version_info__ >= (0, 12):  # an older one keeps the first caller's line in a jitted function's trace
        assert lines(kernel.text, "Ternary") == [line_of(looped, "] = jnp.where"), line_of(looped, "+=")]
