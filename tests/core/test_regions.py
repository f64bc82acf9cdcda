"""Bodies are optimized, and nothing leaves the block where it may run."""

import numpy as np
import pytest
from programs import assert_same_behaviour, op_names, optimized

import eqsat


def test_a_loop_body_sees_the_values_around_it():
    output = optimized("""
      func.func @f(%x: vector<2x3xi32>, %start: vector<2x3xi32>) -> vector<2x3xi32> {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c3 = arith.constant 3 : index
        %t = vector.transpose %x, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
        %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %start) -> vector<2x3xi32> {
          %back = vector.transpose %t, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
          %next = arith.addi %sum, %back : vector<2x3xi32>
          scf.yield %next : vector<2x3xi32>
        }
        return %r : vector<2x3xi32>
      }""")
    assert op_names(output) == ["scf.for", "arith.addi"]


GUARDED_DIVISION = """
  func.func @f(%p: i1, %q: i1, %a: i32, %b: i32) -> (i32, i32) {
    %one = scf.if %p -> i32 {
      %d = arith.divsi %a, %b : i32
      %unused = arith.addi %d, %d : i32
      scf.yield %d : i32
    } else { scf.yield %a : i32 }
    %two = scf.if %q -> i32 {
      %d = arith.divsi %a, %b : i32
      scf.yield %d : i32
    } else { scf.yield %b : i32 }
    return %one, %two : i32, i32
  }"""


def test_a_division_shared_by_two_branches_stays_in_each():
    output = optimized(GUARDED_DIVISION)
    assert op_names(output) == ["scf.if", "arith.divsi", "scf.if", "arith.divsi"]
    assert_same_behaviour(GUARDED_DIVISION, output, [np.False_, np.False_, np.int32(7), np.int32(0)])


def test_a_load_in_a_loop_is_not_the_load_before_it():
    output = optimized("""
      func.func @f(%m: memref<1xi32>) -> i32 {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c3 = arith.constant 3 : index
        %first = memref.load %m[%c0] : memref<1xi32>
        %repeated = memref.load %m[%c0] : memref<1xi32>
        scf.for %i = %c0 to %c3 step %c1 {
          %v = memref.load %m[%c0] : memref<1xi32>
          %w = arith.addi %v, %repeated : i32
          memref.store %w, %m[%c0] : memref<1xi32>
        }
        %last = memref.load %m[%c0] : memref<1xi32>
        %sum = arith.addi %first, %last : i32
        return %sum : i32
      }""")
    assert op_names(output).count("memref.load") == 3


def test_a_later_op_is_not_pulled_ahead_of_a_branch():
    output = optimized("""
      func.func @f(%p: i1, %a: i32, %b: i32) -> (i32, i32) {
        %unused = arith.addi %a, %b : i32
        %one = scf.if %p -> i32 {
          %d = arith.divsi %a, %b : i32
          scf.yield %d : i32
        } else { scf.yield %a : i32 }
        %two = arith.divsi %a, %b : i32
        return %one, %two : i32, i32
      }""")
    assert op_names(output) == ["scf.if", "arith.divsi", "arith.divsi"]


def test_an_unknown_region_is_optimized_but_takes_no_new_value_from_outside():
    output = eqsat.optimize("""
      func.func @f(%x: vector<2x3xi32>) {
        %t = vector.transpose %x, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
        "my.launch"() ({
          %back = vector.transpose %t, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
          %same = vector.shape_cast %back : vector<2x3xi32> to vector<2x3xi32>
          "my.use"(%same) : (vector<2x3xi32>) -> ()
        }) : () -> ()
        return
      }""").mlir
    assert op_names(output) == ["vector.transpose", "my.launch", "vector.transpose", "my.use"]


def test_blocks_of_one_region_keep_what_they_pass_each_other():
    output = eqsat.optimize("""
      func.func @f(%x: vector<2x3xi32>) -> vector<2x3xi32> {
        cf.br ^define
      ^use:
        %sum = arith.addi %back, %back : vector<2x3xi32>
        return %sum : vector<2x3xi32>
      ^define:
        %y = arith.muli %x, %x : vector<2x3xi32>
        %t = vector.transpose %y, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
        %back = vector.transpose %t, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
        cf.br ^use
      }""").mlir
    assert op_names(output) == ["cf.br", "arith.addi", "arith.muli", "cf.br"]


def test_a_masked_op_is_left_alone():
    output = eqsat.optimize("""
      func.func @f(%x: vector<1xi32>, %mask: vector<1xi1>) -> i32 {
        %unused = arith.addi %x, %x : vector<1xi32>
        %r = vector.mask %mask { vector.reduction <add>, %x : vector<1xi32> into i32 } : vector<1xi1> -> i32
        return %r : i32
      }""").mlir
    assert op_names(output) == ["vector.mask"]
    assert "vector.reduction" in output


def test_every_function_of_nested_modules_is_optimized():
    function = """func.func @{}(%x: vector<2xi32>) -> vector<2xi32> {{
        %0 = vector.shuffle %x, %x [0, 1] : vector<2xi32>, vector<2xi32>
        return %0 : vector<2xi32> }}"""
    output = eqsat.optimize(f"module {{ {function.format('f')} module {{ {function.format('g')} }} }}").mlir
    assert output.count("func.func") == 2
    assert op_names(output) == []


@pytest.mark.parametrize(("second", "count"), [("%in", 1), ("%out", 2), ("%around", 2)])
def test_pure_ops_are_shared_only_if_their_bodies_are_the_same(second, count):
    generic = """linalg.generic {{indexing_maps = [#same, #same], iterator_types = ["parallel"]}}
        ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) {{
      ^bb0(%in: f32, %out: f32):
        %unused = arith.subf %in, %in : f32
        %product = arith.mulf %in, {} : f32
        linalg.yield %product : f32
      }} -> tensor<4xf32>"""
    output = eqsat.optimize(f"""#same = affine_map<(i) -> (i)>
      func.func @f(%x: tensor<4xf32>, %around: f32) -> (tensor<4xf32>, tensor<4xf32>) {{
        %a = {generic.format("%in")}
        %b = {generic.format(second)}
        return %a, %b : tensor<4xf32>, tensor<4xf32>
      }}""").mlir
    assert op_names(output) == ["linalg.generic", "arith.mulf"] * count


def test_a_division_stays_behind_the_assertion_that_guards_it():
    part = "{offsets = [0], sizes = [4], strides = [1]} : vector<8xi32> to vector<4xi32>"
    output = eqsat.optimize(f"""
      func.func @f(%a: vector<8xi32>, %b: vector<8xi32>, %rest_is_safe: i1) -> vector<8xi32> {{
        %a4 = vector.extract_strided_slice %a {part}
        %b4 = vector.extract_strided_slice %b {part}
        %early = arith.divsi %a4, %b4 : vector<4xi32>
        vector.print %early : vector<4xi32>
        cf.assert %rest_is_safe, "a divisor is zero"
        %whole = arith.divsi %a, %b : vector<8xi32>
        %late = vector.extract_strided_slice %whole {part}
        vector.print %late : vector<4xi32>
        return %whole : vector<8xi32>
      }}""").mlir
    assert op_names(output)[2:] == ["arith.divsi", "vector.print", "cf.assert", "arith.divsi", "vector.print"]
