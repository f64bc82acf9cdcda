import random

import numpy as np
import pytest

import eqsat
from eqsat.derivation import ONLY_CLEANED, derive


def chains_of(result):
    return [chain for _, chains in derive(result._outcome) for chain in chains]


def rules_of(result):
    return [step.rule for chain in chains_of(result) for step in chain.steps]


def only(*names):
    return [eqsat.default_rules()[name] for name in names]


def test_shows_the_whole_term_at_each_step():
    program = eqsat.trace(lambda x, y: x + np.exp(np.tile(y, (4, 1))), "tensor<4x8xf32>", "tensor<1x8xf32>")
    rules = only("view_out_of_elementwise", "broadcast_into_broadcasting_op")
    assert eqsat.optimize(program, rules=rules).explain().splitlines()[2:] == [
        "      addf(%arg0, exp(tile(%arg1, [4, 1])))",
        "    → addf(%arg0, exp(broadcast(%arg1, [4, 8])))    by layout_is_view",
        "    → addf(%arg0, broadcast(exp(%arg1), [4, 8]))    by view_out_of_elementwise",
        "    → addf(%arg0, exp(%arg1))    by broadcast_into_broadcasting_op",
    ]


def test_leaves_out_rules_that_fired_to_no_purpose():
    result = eqsat.optimize(eqsat.trace(lambda x, y: (x.T.T, np.exp(y.T)), *["tensor<4x8xf32>"] * 2))
    assert "view_out_of_elementwise" in result._histories[0][0].saturated.iterations[0].work
    assert "view_out_of_elementwise" not in rules_of(result)
    assert chains_of(result)[0].steps[-1].after == "%arg0"


def test_names_the_fold_that_made_a_constant():
    result = eqsat.optimize("""
        func.func @six() -> f32 {
          %two = arith.constant 2.0 : f32
          %three = arith.constant 3.0 : f32
          %product = arith.mulf %two, %three : f32
          return %product : f32
        }""")
    assert result.explain() == "@six:\n  %0 : f32\n      mulf(2.0, 3.0)\n    → 6.0    by fold_elementwise"


def test_follows_loads_and_stores():
    result = eqsat.optimize("""
        func.func @forward(%x: vector<8xf32>, %buffer: memref<8xf32>) -> vector<8xf32> {
          %zero = arith.constant 0 : index
          vector.store %x, %buffer[%zero] : memref<8xf32>, vector<8xf32>
          %y = vector.load %buffer[%zero] : memref<8xf32>, vector<8xf32>
          return %y : vector<8xf32>
        }""")
    [[step]] = [chain.steps for chain in chains_of(result)]
    assert step[:3] == ("load_of_stored", "{store(%arg0, %arg1[0:8]); load(%arg1[0:8])}", "%arg0")


def test_states_the_assumption_of_a_step():
    result = eqsat.optimize("""
        func.func @again(%d: tensor<32xf8E5M2>, %s: tensor<1xf8E8M0FNU>) -> (tensor<32xf8E5M2>, tensor<1xf8E8M0FNU>) {
          %wide = tosa.cast_from_block_scaled %d, %s {block_size = #tosa.block_size<BLOCK_SIZE_32>}
              : (tensor<32xf8E5M2>, tensor<1xf8E8M0FNU>) -> tensor<32xf32>
          %r:2 = tosa.cast_to_block_scaled %wide {block_size = #tosa.block_size<BLOCK_SIZE_32>}
              : (tensor<32xf32>) -> (tensor<32xf8E5M2>, tensor<1xf8E8M0FNU>)
          return %r#0, %r#1 : tensor<32xf8E5M2>, tensor<1xf8E8M0FNU>
        }""")
    assert f"by block_scaled_round_trip, assuming that {result.assumptions[0].text}" in result.explain()


def test_says_when_no_rule_was_used():
    assert eqsat.optimize(eqsat.trace(np.exp, "tensor<4xf32>")).explain() == "nothing to improve"
    repeated = eqsat.trace(lambda x: (np.exp(x), np.exp(x)), "tensor<4xf32>")
    assert ONLY_CLEANED in eqsat.optimize(repeated).explain()


@pytest.mark.parametrize("seed", range(4))
def test_the_rules_of_a_derivation_reach_the_result_by_themselves(seed):
    choose = random.Random(seed)
    moves = [lambda x: x.T, np.abs, lambda x: x.reshape(-1).reshape(x.shape), lambda x: (x.T * x.T).T, lambda x: x[1:]]

    def wander(x):
        for move in choose.choices(moves, k=5):
            x = move(x)
        return x.T.T

    program = eqsat.trace(wander, "tensor<8x7xf32>")
    result = eqsat.optimize(program)
    assert all(chain.is_complete for chain in chains_of(result))
    assert eqsat.optimize(program, rules=only(*set(rules_of(result)))).cost_after == result.cost_after


def test_a_deep_shared_program_neither_recurses_nor_blows_up():
    def ladder(x):
        for _ in range(400):
            x = x.T.T
            x = x * x
        return x

    rules = only("transposes_compose", "transpose_by_identity")
    chains = chains_of(eqsat.optimize(eqsat.trace(ladder, "tensor<4x8xf32>"), rules=rules))
    assert [len(chain.shown) for chain in chains] == [1] * 400
