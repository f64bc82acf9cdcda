"""A one-way replacement must never become an equality."""

import numpy as np
from programs import op_names

import eqsat
from eqsat.dsl import RuleSet, Text, Value, apply, refine

ROUND_TRIP = """
func.func @f(%d: tensor<32xf4E2M1FN>, %s: tensor<1xf8E8M0FNU>) -> ({types}) {{
  %wide = tosa.cast_from_block_scaled %d, %s {{block_size = BLOCK_SIZE_32}}
      : (tensor<32xf4E2M1FN>, tensor<1xf8E8M0FNU>) -> tensor<32xf32>
  %d2, %s2 = tosa.cast_to_block_scaled %wide {{block_size = BLOCK_SIZE_32}}
      : (tensor<32xf32>) -> (tensor<32xf4E2M1FN>, tensor<1xf8E8M0FNU>)
  {tail}
}}"""
PAIR = "tensor<32xf4E2M1FN>, tensor<1xf8E8M0FNU>"


def test_both_results_move_together_and_the_use_is_reported():
    result = eqsat.optimize(ROUND_TRIP.format(types=PAIR, tail=f"return %d2, %s2 : {PAIR}"))
    assert "return %arg0, %arg1" in result.mlir
    assert [(each.rule, each.function) for each in result.assumptions] == [("block_scaled_round_trip", "f")]


def test_exact_numerics_make_no_assumption():
    result = eqsat.optimize(ROUND_TRIP.format(types=PAIR, tail=f"return %d2, %s2 : {PAIR}"), numerics="exact")
    assert op_names(result.mlir) == ["tosa.cast_from_block_scaled", "tosa.cast_to_block_scaled"]
    assert result.assumptions == []


def test_a_refined_program_is_saturated_again():
    tail = """%again = tosa.cast_from_block_scaled %d2, %s2 {block_size = BLOCK_SIZE_32}
        : (tensor<32xf4E2M1FN>, tensor<1xf8E8M0FNU>) -> tensor<32xf32>
      return %wide, %again : tensor<32xf32>, tensor<32xf32>"""
    result = eqsat.optimize(ROUND_TRIP.format(types="tensor<32xf32>, tensor<32xf32>", tail=tail))
    assert op_names(result.mlir) == ["tosa.cast_from_block_scaled"]


def test_two_values_that_refine_to_one_stay_apart():
    rules = RuleSet()

    @rules.rule
    def drop_rounding(x: Value, name: Text):
        return refine(apply(name, x), to=x, numerics="fast", assuming="x is whole").when(
            rounds=name.is_one_of("floor", "ceil")
        )

    saturation = eqsat.saturate(
        """func.func @f(%x: f32) -> (f32, f32) {
          %low = math.floor %x : f32
          %high = math.ceil %x : f32
          return %low, %high : f32, f32
        }""",
        rules=rules,
        numerics="fast",
    )
    [unit] = saturation._egraphs.units
    body = unit.snapshot.scopes[1]
    assert len({*body.arguments, *body.placed[-1].node.operands}) == 3
    assert len(saturation.extract().assumptions) == 2


def test_a_defined_value_is_not_replaced_by_one_with_poison_lanes():
    result = eqsat.optimize("""
      func.func @f(%a: vector<2xi32>, %b: vector<2xi32>) -> (vector<2xi32>, vector<2xi32>) {
        %sum = arith.addi %a, %b : vector<2xi32>
        %holed = vector.shuffle %sum, %b [0, -1] : vector<2xi32>, vector<2xi32>
        return %holed, %sum : vector<2xi32>, vector<2xi32>
      }""")
    holed, whole = eqsat.evaluate(result.program, np.int32([1, 2]), np.int32([10, 20]))
    assert op_names(result.mlir) == ["arith.addi"]
    assert holed[0] == 11
    assert not np.ma.is_masked(whole)
    assert whole.tolist() == [11, 22]
