"""The TPU cost model and what it accepts. Expected counts are the compiler's, from benchmarks/tpu/lab.py."""

import pytest
from mosaic import CHIPS, buffer, kernel, module, reshape, select_head

import eqsat
from eqsat.extract.targets import target_named
from eqsat.extract.tpu import CHIPS as ENTRIES
from eqsat.extract.tpu import constants
from eqsat.extract.tpu.accesses import passes
from eqsat.extract.tpu.tiles import vregs
from eqsat.ir import Form, Type, ops
from eqsat.pipeline.costs import breakdown


def vector(element, *shape):
    return Type("vector", element, shape)


def form(kind, *operands):
    return Form(kind, operands, kind.infer(operands))


def cost(text, target="tpu-v5e"):
    return breakdown(eqsat.parse(text), target_named(target)).cost


@pytest.mark.parametrize(
    ("type", "count"),
    [
        (vector("f32", 256, 128), 32),
        (vector("f32", 256, 1), 32),
        (vector("bf16", 256, 128), 16),
        (vector("i8", 33, 129), 4),
        (vector("f32", 64, 3, 128), 64),
        (vector("f32", 64, 4, 256), 64),
        (vector("i1", 16, 128), 2),
    ],
)
def test_values_pad_to_whole_vregs(type, count):
    assert vregs(type) == count


def test_strides_that_are_powers_of_two_collide():
    v4, v5e = ENTRIES[:2]
    assert [passes(stride, v4) for stride in (1, 3, 4, 8, 9, 16, 32)] == [1, 1, 2, 4, 1, 8, 8]
    assert [passes(stride, v5e) for stride in (1, 3, 4, 8, 9, 16, 32)] == [1, 1, 1, 2, 1, 4, 8]


def test_the_table_has_a_column_for_each_chip():
    assert tuple(chip.name for chip in ENTRIES) == constants.CHIPS
    assert {len(row) for row in [*constants.USES.values(), *constants.TIMING.values()]} == {len(ENTRIES)}


@pytest.mark.parametrize(
    ("text", "bundles"),
    [
        (reshape("64x1024xbf16", "64x8x128xbf16"), 48),
        (reshape("64x1024xf32", "64x8x128xf32"), 140),
        (reshape("64x768xf32", "64x6x128xf32"), 134),
        (select_head(2, "bf16"), 99),
    ],
    ids=["fused", "fused with conflicts", "padded", "half a word"],
)
def test_the_cost_is_near_the_bundle_count(text, bundles):
    assert cost(text) == pytest.approx(bundles, rel=0.35)


def test_vregs_that_nobody_reads_cost_nothing():
    box = "offsets = [0, 0], sizes = [256, 128], strides = [1, 1]"
    body = f"""%e = math.exp %x0 : vector<256x1024xf32>
      %y = vector.extract_strided_slice %e {box} : vector<256x1024xf32> to vector<256x128xf32>"""
    narrow = kernel(["256x128xf32"], "256x128xf32", "%y = math.exp %x0 : vector<256x128xf32>")
    assert cost(kernel(["256x1024xf32"], "256x128xf32", body)) == pytest.approx(cost(narrow))


def test_arithmetic_on_a_gathered_head_still_takes_a_vreg_for_each_row():
    def added(text):
        longer = text.replace("%y =", "%r =").replace(
            "tpu.vector_store", "%y = math.tanh %r : vector<64x128xf32>\ntpu.vector_store"
        )
        return breakdown(eqsat.parse(longer), target_named("tpu-v5e")).units["eup"]

    assert added(select_head(4, "f32")) == pytest.approx(8 * added(reshape("1x64x128xf32", "64x128xf32")))


def test_folding_a_loop_bound_gains_nothing():
    def loop(bound):
        body = f"""%c1 = arith.constant 1 : index
          %c2 = arith.constant 2 : index
          %sum = arith.addi %c1, %c1 : index
          scf.for %i = %c0 to {bound} step %c1 {{
            %x = vector.load %b0[%c0, %c0] : {buffer("64x128xf32")}, vector<64x128xf32>
            tpu.vector_store %b1[%c0, %c0], %x <strides = []> : {buffer("64x128xf32")}, vector<64x128xf32>,
          }}"""
        return module(["64x128xf32"] * 2, body)

    assert cost(loop("%sum")) == cost(loop("%c2")) > cost(loop("%c1"))


def test_bf16_arithmetic_widens_before_v6e():
    def valu(target, element):
        values = vector(element, 128, 256)
        return target_named(target).usage(form(ops.Binary("mulf", element), values, values))["valu"]

    assert valu("tpu-v5e", "bf16") > valu("tpu-v5e", "f32")
    assert valu("tpu-v6e", "bf16") < valu("tpu-v6e", "f32")


def strided_load(element, lanes):
    access = ops.Load((0, 0), (0, 0), (4, 1), (64, lanes), "vector", (64, lanes))
    return form(access, Type("memref", element, (256, lanes)))


def flattened(rows):
    return form(ops.ViewReshape((64 * rows, 128)), Type("memref", "f32", (64, rows, 128)))


def addition(element):
    return form(ops.Binary("addi", element), vector(element, 32, 128), vector(element, 32, 128))


@pytest.mark.parametrize("chip", CHIPS)
def test_what_the_compiler_refuses_is_not_accepted(chip):
    accepts = target_named(chip).accepts
    assert all(map(accepts, [strided_load("f32", 128), flattened(4), flattened(24), addition("i32")]))
    refused = [strided_load("f32", 256), strided_load("bf16", 128), flattened(3), flattened(12), addition("i8")]
    assert not any(map(accepts, refused))
