"""The model of XLA's CPU back end, against the text that XLA compiles."""

import importlib
from pathlib import Path

import numpy as np
import pytest

import eqsat
from eqsat.extract.xla.constants import NANOSECONDS
from eqsat.extract.xla.lowering import lowered

jax = pytest.importorskip("jax")
lax, jnp = jax.lax, jax.numpy
ROOT = Path(__file__).parents[2]


@pytest.fixture
def structure(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks" / "xla")
    return importlib.import_module("structure")


def text_of(function, *shapes):
    return jax.jit(function).lower(*[jax.ShapeDtypeStruct(shape, "float32") for shape in shapes]).as_text()


def steps_of(text):
    steps = lowered(eqsat.parse(text).functions["main"].blocks[0]).steps
    return {step for own in steps.values() for step in own}


def test_generated_programs_write_the_buffers_that_are_predicted(structure):
    texts = [structure.generated(seed)[1].as_text() for seed in range(42)]
    assert [text for text in texts if not structure.agrees(text)] == []
    assert set().union(*map(steps_of, texts)) <= NANOSECONDS.keys()


def twice_used(x, y):
    shared = lax.exp(x)
    return shared @ y, shared + 1


def updated(x, at):
    return lax.dynamic_update_slice(x, jnp.zeros((1, 64)), (at.astype("int32"), 0), allow_negative_indices=False)


SQUARE = (64, 64)
BUFFERS = {
    "layout fuses into arithmetic": (lambda x, y: (x.T.reshape(32, 128) + y).T, [SQUARE, (32, 128)], 1),
    "a transposed matrix folds": (lambda x, y: x @ y.T, [SQUARE, SQUARE], 1),
    "a transposed result folds": (lambda x, y: (x @ y).T, [SQUARE, SQUARE], 1),
    "two free axes do not": (lambda x, y: lax.dot_general(x, y, (([1], [2]), ([], []))), [SQUARE, (8, 8, 64)], 2),
    "an operand is stored": (lambda x, y: (x + 1) @ y, [SQUARE, SQUARE], 2),
    "a value of two loops is stored": (twice_used, [SQUARE, SQUARE], 3),
    "a value of one loop is not": (lambda x: (y := lax.exp(x)) * (y + 1), [SQUARE], 1),
    "a repeated op runs once": (lambda x: x @ x + x @ x, [SQUARE], 2),
    "an argument is copied for an update": (updated, [SQUARE, ()], 1),
}


@pytest.mark.parametrize("name", BUFFERS)
def test_what_is_stored(structure, name):
    function, shapes, count = BUFFERS[name]
    text = text_of(function, *shapes)
    assert structure.predicted(text) // 64**2 == structure.compiled(text) // 64**2 == count


@pytest.mark.parametrize(
    ("shape", "order", "step"),
    [((64, 8, 128), (1, 0, 2), "run"), ((50, 30), (1, 0), "stride_near"), ((4096, 1024), (1, 0), "stride_far")],
)
def test_a_copy_is_priced_by_whether_the_last_axis_moves(shape, order, step):
    steps = steps_of(text_of(lambda x: x.transpose(order), shape))
    assert {each for each in steps if each.startswith(("run", "stride"))} == {step}


def test_what_xla_does_by_itself_is_left_alone():
    text = text_of(lambda x, y: (x.T.T + 1) @ y.T, (256, 256), (256, 256))
    assert eqsat.optimize(text, "generic").mlir.count("transpose") < 3
    assert eqsat.optimize(text, "xla-cpu").mlir.count("transpose") == 3


def test_a_tpu_prices_padded_tiles():
    shapes = (1024, 128), (1024, 1), (1, 1024)
    whole, column, row = (eqsat.optimize(text_of(lax.neg, shape), "tpu-v5e").cost_before for shape in shapes)
    assert whole == column > row


def test_the_demo_repeats_no_heads(structure, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    demo = importlib.import_module("decode_step")
    arguments, fast = demo.some_arguments(), eqsat.jax.optimize(demo.decode_step)
    np.testing.assert_allclose(fast(*arguments)[0], jax.jit(demo.decode_step)(*arguments)[0], atol=1e-3)
    written = jax.jit(demo.decode_step).lower(*arguments).as_text()
    assert structure.compiled(fast.reports[0].result.mlir) < 0.6 * structure.compiled(written)
