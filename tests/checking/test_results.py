import re
import tracemalloc

import pytest
from checking.false_rules import false

import eqsat
from eqsat import dsl
from eqsat.dsl import Ints, Premise, RuleSet, Value, apply, refine, rewrite
from eqsat.pipeline import pieces

ADD_ZERO = """func.func @f(%x: vector<4x8xf32>) -> vector<4x8xf32> {
  %zero = arith.constant dense<0.0> : vector<4x8xf32>
  %0 = vector.transpose %x, [1, 0] : vector<4x8xf32> to vector<8x4xf32>
  %1 = vector.transpose %0, [1, 0] : vector<8x4xf32> to vector<4x8xf32>
  %2 = arith.addf %1, %zero : vector<4x8xf32>
  return %2 : vector<4x8xf32>
}"""
AROUND_UNKNOWN_OPS = """func.func @f(%x: vector<2x2xf32>, %m: memref<4xf32>) -> vector<2x2xf32> {
  %0 = vector.transpose %x, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %1 = vector.transpose %0, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  "other.effect"(%0, %m) : (vector<2x2xf32>, memref<4xf32>) -> ()
  %2 = math.tan %1 : vector<2x2xf32>
  return %2 : vector<2x2xf32>
}"""
KERNEL = """tt.func @f(%p: !tt.ptr<f32>, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64xf32>
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %start = tt.addptr %p, %n : !tt.ptr<f32>, i32
  %base = tt.splat %start : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %at = tt.addptr %base, %range : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %x = tt.load %at : tensor<64x!tt.ptr<f32>>
  %y = arith.addf %x, %zero : tensor<64xf32>
  %z = arith.negf %y : tensor<64xf32>
  tt.store %at, %z : tensor<64x!tt.ptr<f32>>
  tt.return
}"""

TRUE = ("transposes_compose", "transpose_by_identity")

mine = RuleSet()


@mine.rule
def transpose_does_nothing(x: Value, p: Ints):
    return rewrite(dsl.transpose(x, p), to=x).when(square=dsl.gather(x.shape, p) == x.shape)


@mine.rule
def add_zero_to_nonzero(x: Value):
    premise = Premise("nothing is zero", lambda numbers, element: numbers != 0)
    return refine(apply("addf", x, dsl.constant_like(x, 0)), to=x, numerics="standard", assuming=premise)


def checked(source, *extra):
    return eqsat.optimize(source, rules=[eqsat.default_rules()[name] for name in TRUE] + [*extra]).check()


def test_a_right_result_passes():
    report = checked(ADD_ZERO)
    assert report
    assert re.fullmatch(r"@f: the same results on \d\d inputs", str(report))


def test_the_rule_at_fault_is_named():
    report = checked(ADD_ZERO, false["add_positive_zero"])
    assert not report
    assert "is 0.0 before and -0.0 after; the first rule at fault is add_positive_zero" in str(report)


def test_the_rule_at_fault_is_named_in_a_function_that_was_cut(monkeypatch):
    monkeypatch.setattr(pieces, "MAX_WHOLE", 2)
    monkeypatch.setattr(pieces, "_PIECE", 2)
    assert "the first rule at fault is add_positive_zero" in str(checked(ADD_ZERO, false["add_positive_zero"]))


def test_inputs_meet_the_reported_assumptions():
    assert str(checked(ADD_ZERO, add_zero_to_nonzero)).endswith("inputs that meet its assumptions")


def test_an_assumption_that_no_input_meets_is_said_not_passed():
    source = ADD_ZERO.replace(
        "%2 = arith.addf %1,",
        "%s = arith.cmpf ogt, %1, %1 : vector<4x8xf32>\n%u = arith.uitofp %s : vector<4x8xi1> to vector<4x8xf32>\n"
        "%n = arith.negf %u : vector<4x8xf32>\n%2 = arith.addf %n,",
    )
    report = eqsat.optimize(source, rules=[add_zero_to_nonzero]).check()
    assert not report.agreed
    assert "not checked" in str(report)
    assert "the assumption of add_zero_to_nonzero is not met" in str(report)


def test_unknown_ops_are_named_and_their_operands_still_compared():
    assert "replaced by stand-ins on both sides: math.tan, other.effect" in str(checked(AROUND_UNKNOWN_OPS))
    report = checked(AROUND_UNKNOWN_OPS, transpose_does_nothing)
    assert "operand 0 of other.effect at" in str(report)
    assert "at fault is transpose_does_nothing" in str(report)


def test_a_triton_kernel_runs_on_any_offset():
    pytest.importorskip("jaxlib")
    report = checked(KERNEL, false["add_positive_zero"])
    assert "%arg0 afterwards" in str(report)
    assert "at fault is add_positive_zero" in str(report)


def test_what_is_too_large_is_said():
    report = checked(ADD_ZERO.replace("4x8", "40000x8000").replace("8x4x", "8000x40000x"))
    assert report.not_run
    assert "too many for the interpreter" in str(report)


def test_an_op_that_prints_with_fewer_operands_is_no_mismatch():
    loop = """%c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      scf.forall (%i) = (%c0) to (%c4) step (%c1) { "other.effect"(%1) : (vector<4x8xf32>) -> () }
      return"""
    report = checked(ADD_ZERO.replace("return", loop))
    assert report
    assert report.agreed


def test_an_op_that_is_modelled_only_once_its_operands_are_shared_is_no_mismatch():
    data, scales, one = "tensor<1x?x32xf8E4M3FN>", "tensor<1x?x1xf8E8M0FNU>", "tensor<1x?x32xf32>"
    cast = f"tosa.cast_from_block_scaled %x, %s {{block_size = BLOCK_SIZE_32}} : ({data}, {scales}) -> {one}"
    result = eqsat.optimize(f"""func.func @f(%x: {data}, %s: {scales}) -> tensor<2x?x32xf32> {{
      %a = {cast}
      %b = {cast}
      %c = tosa.concat %a, %b {{axis = 0 : i32}} : ({one}, {one}) -> tensor<2x?x32xf32>
      return %c : tensor<2x?x32xf32>
    }}""")
    report = result.check()
    assert result.mlir.count("cast_from_block_scaled") == 1
    assert report and report.agreed


def test_an_index_that_folds_to_a_constant_past_its_axis_is_no_mismatch():
    source = """func.func @f(%x: vector<1xf32>, %buffer: memref<4x2xf32>) {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %two = arith.addi %one, %one : index
      vector.store %x, %buffer[%zero, %two] : memref<4x2xf32>, vector<1xf32>
      return
    }"""
    result = eqsat.optimize(source)
    assert "addi" not in result.mlir
    assert result.check().agreed


def test_copies_into_slices_of_a_buffer_do_not_each_keep_the_whole_of_it():
    whole, part = "memref<2048x128xf32, #tpu.memory_space<vmem>>", "memref<8x128xf32, #tpu.memory_space<vmem>>"
    copies = '"other.copy"(%part) : (' + part + ") -> ()\n"
    result = eqsat.optimize(f"""func.func @f(%m: {whole}, %x: vector<8x128xf32>) -> vector<8x128xf32> {{
      %zero = arith.constant 0 : i32
      %part = tpu.memref_slice %m[%zero, %zero] : {whole} -> {part}
      {copies * 100}
      %0 = arith.negf %x : vector<8x128xf32>
      %1 = arith.negf %0 : vector<8x128xf32>
      return %1 : vector<8x128xf32>
    }}""")
    tracemalloc.start()
    try:
        assert result.check().agreed
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 50 * (2048 * 128 * 4)
