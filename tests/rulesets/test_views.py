"""Chains of layout ops, and the products that take them in."""

from pathlib import Path

import numpy as np
import pytest
from shorthand import assert_becomes, function, tosa

import eqsat

TESTS = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("name", "left"),
    [
        ("channel_shuffle", "reshape transpose reshape"),
        ("patch_embedding", "reshape"),
        ("split_and_rejoin", ""),
        ("constants_on_the_left", "addi"),
    ],
)
def test_a_file_comes_out_as_its_comment_says(name, left):
    assert_becomes((TESTS / "missed" / f"{name}.mlir").read_text(), left)


def test_a_value_doubled_again_and_again_stays_small():
    source = (TESTS / "faults/interleave_doubles.mlir").read_text()
    assert eqsat.saturate(source, limits=eqsat.Limits(nodes=1000)).stop_reason == "saturated"
    assert_becomes(source, "broadcast", runs=False)


def test_unknown_extents_take_part():
    source = tosa(
        "%x: 1x?x4x8xf32",
        "%a = tosa.transpose %x {perms = array<i32: 0, 3, 1, 2>} -> 1x8x?x4xf32",
        "%b = tosa.reshape %a, [1, 8, -1] -> 1x8x?xf32",
        "%c = tosa.transpose %b {perms = array<i32: 0, 2, 1>} -> 1x?x8xf32",
        "%c",
    )
    assert_becomes(source, "reshape")


@pytest.mark.parametrize("length", ["64", "?"])
def test_repeated_heads_become_rows_of_the_other_operand(length):
    source = tosa(
        f"%q: 8x1x16xf32, %k: 2x1x16x{length}xf32",
        f"%t = tosa.tile %k, [1, 4, 1, 1] -> 2x4x16x{length}xf32",
        f"%r = tosa.reshape %t, [8, 16, {length.replace('?', '-1')}] -> 8x16x{length}xf32",
        f"%s = tosa.matmul %q, %r, 0.0:1xf32, 0.0:1xf32 -> 8x1x{length}xf32",
        "%s",
    )
    assert_becomes(source, "reshape reshape matmul reshape")


@pytest.mark.parametrize(("rows", "ops"), [(4, "transpose matmul"), (1, "reshape matmul reshape")])
def test_a_weight_keeps_its_transpose_unless_the_swapped_product_needs_none(rows, ops):
    source = tosa(
        f"%x: 1x{rows}x32xf32, %w: 1x48x32xf32",
        "%t = tosa.transpose %w {perms = array<i32: 0, 2, 1>} -> 1x32x48xf32",
        f"%y = tosa.matmul %x, %t, 0.0:1xf32, 0.0:1xf32 -> 1x{rows}x48xf32",
        "%y",
    )
    assert_becomes(source, ops)


def test_a_contract_takes_in_a_transpose():
    maps = ", ".join(f"affine_map<(i, j, k) -> ({each})>" for each in ("i, k", "k, j", "i, j"))
    source = function(
        "%a: <4x8xi32>, %b: <6x8xi32>, %c: <4x6xi32>",
        "%t = vector.transpose %b, [1, 0] : <6x8xi32> to <8x6xi32>",
        f'%r = vector.contract {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel", "reduction"]}}'
        " %a, %t, %c : <4x8xi32>, <8x6xi32> into <4x6xi32>",
        "%r : <4x6xi32>",
    )
    assert_becomes(source, "contract")


def test_two_halves_in_one_order_share_a_transpose():
    def halves(x):
        shuffled = x.reshape(4, 2, 6, 5).transpose(0, 2, 1, 3).reshape(4, 12, 5)
        return np.exp(shuffled[:, :6].transpose(0, 2, 1)), shuffled[:, 6:].transpose(0, 2, 1)

    result = eqsat.optimize(eqsat.trace(halves, "tensor<4x12x5xf32>"))
    assert result.mlir.count("tosa.transpose") == 1
    assert result.check()


def test_a_repeat_in_front_needs_no_reshape_before_it():
    program = eqsat.trace(lambda x: np.broadcast_to(x.reshape(2, 2), (2, 2, 2)).reshape(4, 2), "vector<4xf32>")
    assert_becomes(eqsat.optimize(program, rules=[]).mlir, "broadcast shape_cast")
