"""What blockified kernels compute, and what they look like."""

import re
from pathlib import Path

import numpy as np
import pytest

import eqsat
from eqsat.ir import ops

KERNELS = Path(__file__).with_name("kernels")
RANDOM = np.random.default_rng(0)


def kernel(name):
    return KERNELS / f"{name}.ttir"


def kernel_of(body, arguments="%p: !tt.ptr<i32>, %n: i32"):
    return f"tt.func @k({arguments}) {{\n%id = tt.get_program_id x : i32\n{body}\ntt.return\n}}"


def launch(source, lanes, grid, *arguments):
    result = eqsat.blockify(source, lanes)
    eqsat.evaluate(result.mlir, *arguments, *result.launch.arguments(grid), grid=result.launch.grid(grid))
    return result


def found(result, kind):
    return [op for op in eqsat.parse(result.mlir).body.walk() if isinstance(op.kind, kind)]


def floats(*shape, dtype=np.float32):
    return RANDOM.standard_normal(shape).astype(dtype)


def assert_batched(result, loops=0):
    accesses = found(result, ops.PointerLoad | ops.PointerWrite)
    varying = [op for op in accesses if not isinstance(op.kind, ops.PointerLoad) or op.results[0].type.rank > 1]
    assert varying and all(op.operands[0].type.shape[0] == result.launch.lanes for op in varying)
    assert len(found(result, ops.For)) == loops


@pytest.mark.parametrize("lanes", [2, 4, 16])
def test_vector_add(lanes):
    xs, ys, sums = floats(100), floats(100), floats(100)
    assert_batched(launch(kernel("vector_add"), lanes, (7,), xs, ys, sums, 100))
    np.testing.assert_array_equal(sums, xs + ys)


def test_softmax():
    logits, shares = floats(5, 13), floats(5, 13)
    assert_batched(launch(kernel("softmax"), 4, (5,), logits, shares, 13))
    np.testing.assert_allclose(shares, np.exp(logits) / np.exp(logits).sum(1, keepdims=True), rtol=1e-5)


def test_layer_norm_keeps_its_three_loops_and_loads_its_weights_once():
    xs, gains, biases, ys, means = floats(6, 20), floats(20), floats(20), floats(6, 20), floats(6)
    result = launch(kernel("layer_norm"), 4, (6,), xs, gains, biases, ys, means, 20)
    normal = (xs - xs.mean(1, keepdims=True)) / np.sqrt(xs.var(1, keepdims=True) + 1e-5)
    np.testing.assert_allclose(ys, normal * gains + biases, atol=1e-5)
    np.testing.assert_allclose(means, xs.mean(1), atol=1e-6)
    assert_batched(result, loops=3)
    assert sorted(op.results[0].type.shape for op in found(result, ops.PointerLoad)) == [(4, 8)] * 3 + [(8,)] * 2


def test_the_lane_mask_is_expanded_once_and_outside_the_loops():
    program = eqsat.parse(eqsat.blockify(kernel("layer_norm"), 4).mlir)
    [function] = program.functions.values()
    expansions = [
        op
        for op in program.body.walk()
        if isinstance(op.kind, ops.Broadcast) and str(op.form.operands[0]) == "tensor<4x1xi1>"
    ]
    assert len(expansions) == 1 and expansions[0] in function.blocks[0].ops


@pytest.mark.parametrize("grid", [(7,), (1,), (8,)])
def test_an_atomic_counter_counts_each_program_once(grid):
    bins, counts, programs = (
        RANDOM.integers(0, 5, 8 * grid[0] - 3, np.int32),
        np.zeros(5, np.int32),
        np.zeros(1, np.int32),
    )
    assert_batched(launch(kernel("atomic_histogram"), 4, grid, bins, counts, programs, len(bins)))
    assert programs == grid[0]
    np.testing.assert_array_equal(counts, np.bincount(bins, minlength=5))


def test_a_float_maximum_through_cast_pointers():
    xs, largest = floats(40), np.full(1, -np.inf, np.float32)
    assert_batched(launch(kernel("atomic_float_maximum"), 4, (5,), xs, largest))
    assert largest == xs.max()


def test_a_scan_and_a_reduction_of_pairs():
    xs, sums, winners = floats(5, 8), floats(5, 8), np.zeros(5, np.int32)
    assert_batched(launch(kernel("scan_and_argmax"), 4, (5,), xs, sums, winners))
    np.testing.assert_allclose(sums, xs[:, ::-1].cumsum(1)[:, ::-1], atol=1e-5)
    np.testing.assert_array_equal(winners, xs.argmax(1))


def test_gather_split_join_and_clamp_keep_their_hint():
    xs, picks, ys = floats(5, 8), RANDOM.integers(0, 8, (5, 8), np.int32), floats(5, 8)
    result = launch(kernel("gather_and_swap_pairs"), 4, (5,), xs, picks, ys)
    swapped = np.take_along_axis(xs, picks, 1).reshape(5, 4, 2)[..., ::-1].reshape(5, 8)
    np.testing.assert_array_equal(ys, swapped.clip(-1, 1))
    assert_batched(result)
    assert "tt.contiguity = dense<[1, 8]>" in result.mlir


def test_lanes_that_share_a_matrix_make_one_tall_product():
    xs, weights, ys = floats(48, 16, dtype=np.float16), floats(16, 16, dtype=np.float16), floats(48, 16)
    result = launch(kernel("shared_weights"), 4, (3,), xs, weights, ys)
    np.testing.assert_allclose(ys, xs.astype(float) @ weights.T.astype(float), atol=1e-5)
    [product] = found(result, ops.Matmul)
    assert [operand.type.shape for operand in product.operands[:2]] == [(64, 16), (16, 16)]


def test_only_the_loop_whose_bounds_vary_goes_lane_by_lane():
    starts, xs, sums = np.array([0, 3, 3, 10, 11, 19, 30], np.int32), floats(30), floats(6)
    result = launch(kernel("ragged_sums"), 4, (6,), starts, xs, sums)
    np.testing.assert_allclose(sums, [part.sum() for part in np.split(xs, starts[1:-1])], atol=1e-5)
    assert len(found(result, ops.For)) == 2
    assert [op.operands[0].type.shape for op in found(result, ops.PointerStore)] == [(4,)]


def test_a_lock_is_released_before_the_next_lane_asks_for_it():
    result = eqsat.blockify(kernel("locked_sum"), 4)
    [loop] = found(result, ops.For)
    inside = [type(op.kind) for op in loop.blocks[0].ops]
    assert inside.index(ops.While) < inside.index(ops.PointerStore) < inside.index(ops.AtomicUpdate)
    assert "ttg.barrier all" in result.mlir
    xs, totals, lock = RANDOM.integers(0, 9, (7, 8), np.int32), np.zeros(8, np.int32), np.zeros(1, np.int32)
    launch(kernel("locked_sum"), 4, (7,), xs, totals, lock)
    np.testing.assert_array_equal(totals, xs.sum(0))


def test_an_early_return():
    divisors, quotients = np.array([2, 0, 1, 0, 0, 7, 3], np.int32), np.full(7, -1, np.int32)
    launch(kernel("early_return"), 4, (7,), divisors, quotients)
    assert list(quotients) == [57, -1, 107, -1, -1, 21, 40]


def test_a_callee_sees_the_original_grid():
    marks = np.zeros((3, 5), np.int32)
    launch(kernel("id_from_callee"), 4, (3, 1, 5), marks)
    np.testing.assert_array_equal(marks, np.arange(3)[:, None] * 100 + np.arange(5))


def test_descriptors_are_not_refused():
    text = eqsat.blockify(kernel("descriptors"), 4).mlir
    order = re.findall(r"scf\.for|tt\.make_tensor_descriptor|tt\.descriptor_\w+", text)
    made, loop = "tt.make_tensor_descriptor", "scf.for"
    assert order == [made, loop, "tt.descriptor_load", loop, made, "tt.descriptor_store"]


def test_a_print_happens_for_each_live_lane_with_its_attributes():
    result = eqsat.blockify(kernel_of('tt.print "n: " {hex = true, isSigned = array<i32: 1>} : %n : i32'), 4)
    [loop] = found(result, ops.For)
    assert [op.kind.op_name for op in loop.blocks[0].ops if isinstance(op.kind, ops.Effect)] == ["tt.print"]
    assert 'tt.print "n: " {hex = true' in result.mlir


def test_a_lane_keeps_every_bit_through_a_loop_over_lanes():
    text = kernel_of(
        """%at = tt.addptr %p, %id : !tt.ptr<f32>, i32
        %x = tt.load %at : !tt.ptr<f32>
        %to = tt.addptr %q, %id : !tt.ptr<f32>, i32
        %old = tt.load %to : !tt.ptr<f32>
        %seen = tt.atomic_cas acq_rel, gpu, %to, %old, %x : (!tt.ptr<f32>, f32, f32) -> f32
        tt.store %at, %seen : !tt.ptr<f32>""",
        "%p: !tt.ptr<f32>, %q: !tt.ptr<f32>",
    )
    bits = np.array([0x80000000, 0x7FC01234, 0xFF800000, 1, 0], np.uint32)
    xs, ys = bits.copy(), bits[::-1].copy()
    assert len(found(launch(text, 4, (5,), xs.view(np.float32), ys.view(np.float32)), ops.For)) == 1
    assert (list(xs), list(ys)) == (list(bits[::-1]), list(bits))


def test_a_live_lane_still_fails_its_assertion():
    text = kernel_of('%ok = arith.cmpi slt, %id, %n : i32\ntt.assert %ok, "too far" : i1')
    launch(text, 4, (5,), np.zeros(1, np.int32), 5)
    with pytest.raises(eqsat.EqsatError, match="too far"):
        launch(text, 4, (6,), np.zeros(1, np.int32), 5)


def test_locations_and_argument_attributes_survive():
    body = 'tt.store %p, %id : !tt.ptr<i32> loc("kernel.py":7:4)'
    text = eqsat.blockify(kernel_of(body, "%p: !tt.ptr<i32> {tt.divisibility = 16 : i32}"), 4).mlir
    [label] = re.findall(r"tt\.store.*loc\((#\w+)\)", text)
    assert f'{label} = loc("kernel.py":7:4)' in text
    assert "{tt.divisibility = 16 : i32}" in text


def test_every_kernel_of_a_module_is_blockified():
    one = kernel_of("tt.store %p, %id : !tt.ptr<i32>")
    text = eqsat.blockify(f"module {{ {one} {one.replace('@k', '@other')} }} module {{ {one} }}", 2).mlir
    assert text.count("tt.store") == text.count("eqsat.lanes = 2") == 3
    assert len(re.findall(r"tt\.store.*tensor<2x!tt.ptr<i32>>", text)) == 3


def test_a_body_that_branches_between_blocks_is_not_refused():
    text = kernel_of(
        """%xs = tt.splat %id : i32 -> tensor<2xi32>
        %ys = "tt.map_elementwise"(%xs) <{pack = 1 : i32}> ({
        ^bb0(%x: i32):
          cf.br ^bb1
        ^bb1:
          tt.map_elementwise.return %x : i32
        }) : (tensor<2xi32>) -> tensor<2xi32>
        tt.print "ys" {hex = false, isSigned = array<i32: 1>} : %ys : tensor<2xi32>"""
    )
    result = eqsat.blockify(text, 4)
    [loop] = found(result, ops.For)
    assert ops.Call("k_program") in [op.kind for op in loop.blocks[0].ops]
    assert "tt.map_elementwise" in result.mlir
