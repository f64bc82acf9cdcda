"""Files as people save them, and what must pass through untouched."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from iree.compiler import ir
from programs import op_names

import eqsat
from eqsat.ir import Type, ops
from eqsat.ir.elements import ELEMENTS, family, from_bits, width
from eqsat.mlir import write
from eqsat.mlir.literals import read_constant, spell_constant

CLEAN = """func.func @f(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = tosa.exp %0 : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}
"""


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        f"module {{\n{CLEAN}}}",
        '// Not for tpu.matmul or tt.dot, nor at loc("here") ((( – ünïcode\n' + CLEAN,
        CLEAN.replace("  ", "\t").rstrip(),
    ],
)
def test_a_file_as_saved_gives_the_same_result(saved, tmp_path):
    path = tmp_path / "input.mlir"
    path.write_bytes(saved.encode())
    assert eqsat.optimize(path).mlir == eqsat.optimize(saved).mlir == eqsat.optimize(CLEAN).mlir


def test_generic_input_gives_generic_output():
    generic = ir.Module.parse(CLEAN, ir.Context()).operation.get_asm(print_generic_op_form=True)
    output = eqsat.optimize(generic).mlir
    assert '"tosa.exp"(' in output
    assert "transpose" not in output


def test_a_new_op_takes_the_location_and_attributes_of_the_one_that_it_replaces():
    output = eqsat.optimize("""
      func.func @f(%x: tensor<4x2xf32> {my.argument}, %y: tensor<1x2xf32>) -> tensor<4x2xf32> attributes {entry} {
        %s = tosa.const_shape {values = dense<[4, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
        %0 = tosa.tile %y, %s : (tensor<1x2xf32>, !tosa.shape<2>) -> tensor<4x2xf32> loc("model.py":1:1)
        %1 = tosa.add %x, %0 {my.tag = 7} : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32> loc("model.py":2:5)
        %2 = "my.op"(%1) {note = "a \\"quoted\\" ) (rule"} : (tensor<4x2xf32>) -> tensor<4x2xf32> loc("model.py":3:9)
        return %2 : tensor<4x2xf32>
      }""").mlir
    assert op_names(output) == ["tosa.add", "my.op"]
    for kept in ("my.argument", "{entry}", "my.tag = 7", '"model.py":2:5', '"model.py":3:9', r"a \22quoted\22 ) (rule"):
        assert kept in output
    assert '"model.py":1:1' not in output


def test_an_attribute_that_we_do_not_know_keeps_an_op_opaque():
    output = eqsat.optimize(CLEAN.replace("tosa.exp %0", "tosa.exp %0 {approximate = 3}")).mlir
    assert op_names(output) == ["tosa.transpose", "tosa.exp", "tosa.transpose"]


def test_resources_and_odd_types_pass_through():
    odd = 'tensor<2x!my.type<"a\\22) (panic">>'
    output = eqsat.optimize(f"""
      func.func @f(%x: {odd}) -> ({odd}, tensor<2xi32>) {{
        %unused = arith.constant dense<1> : vector<2xi32>
        %sum = arith.addi %unused, %unused : vector<2xi32>
        %complex = arith.constant dense<(1.0, 2.0)> : tensor<complex<f32>>
        %w = arith.constant dense_resource<weights> : tensor<2xi32>
        return %x, %w : {odd}, tensor<2xi32>
      }}
      {{-# dialect_resources: {{ builtin: {{ weights: "0x040000000100000002000000" }} }} #-}}""").mlir
    assert op_names(output) == []
    assert odd in output
    assert "complex<f32>" in output
    assert "0x040000000100000002000000" in output


def test_what_is_not_improved_is_left_as_it_was():
    source = CLEAN.replace("%2 = tosa.transpose %1", "%2 = tosa.transpose %0").replace("return %2", "return %x")
    source = "\n".join(line for line in source.splitlines() if "tosa" not in line)
    source = source.replace("  return", "  %unused = arith.constant 3 : i32\n  return")
    assert eqsat.optimize(source).mlir == str(ir.Module.parse(source, ir.Context()))


@pytest.mark.parametrize("element", [each for each in ELEMENTS if family(each) in ("float", "integer")])
@pytest.mark.parametrize("count", [1, 7, 300])  # MLIR prints a long constant in hex
def test_constants_keep_their_bits(element, count):
    bits = np.random.default_rng(count).integers(0, 2 ** width(element), count, dtype=np.uint64)
    type = Type("tensor", element, (count,))
    constant = ops.constant_of(from_bits(bits, element), type)
    assert read_constant(str(ir.Attribute.parse(spell_constant(constant), ir.Context())), type) == constant


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("%1 = tosa.exp %0", "%1 = tosa.exp %9"), r"^in.mlir:3:17: use of undeclared SSA value"),
        (CLEAN.replace("1, 0", "1, 1", 1), r"^in.mlir:2:8: 'tosa.transpose' op [^;]*permutation[^;]*$"),
        (CLEAN.replace("1, 0", "1, 1", 1).replace("32>\n", '32> loc("m.py":9:9)\n'), r"^in.mlir:2:8: 'tosa.transpose'"),
        (CLEAN[:-3], r"^in.mlir:\d+:\d+: "),
        (CLEAN.replace("{perms = array<i32: 1, 0>}", "perms([1, 0])"), r"^in.mlir:2:.*--mlir-print-op-generic"),
    ],
)
def test_bad_input_names_the_place_and_the_cause(text, message):
    with pytest.raises(eqsat.EqsatError, match=message):
        eqsat.parse(text, filename="in.mlir")


def test_mosaic_without_jax_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "jaxlib.mlir", None)
    with pytest.raises(eqsat.EqsatError, match=r"need the extra `jax`"):
        eqsat.parse("func.func private @f(memref<8xf32, #tpu.memory_space<vmem>>)")


def test_ops_that_move_take_their_index_constants_along():
    program = eqsat.parse("""
      func.func @f(%m: memref<4xi32>, %p: i1, %x: i32) -> (i32, i32, i32, index) {
        %sum = arith.addi %x, %x : i32
        %c1 = arith.constant 1 : index
        %c2 = arith.constant 2 : index
        %first = memref.load %m[%c1] : memref<4xi32>
        %second = scf.if %p -> i32 {
          %inner = memref.load %m[%c2] : memref<4xi32>
          scf.yield %inner : i32
        } else { scf.yield %x : i32 }
        return %sum, %first, %second, %c1 : i32, i32, i32, index
      }""")
    function = program.functions["f"]
    total, one, _, first, second, end = function.blocks[0].ops
    body = replace(function.blocks[0], ops=(first, second, total, one, end))
    moved = replace(program, body=replace(program.body, ops=(replace(function, regions=((body,),)),)))
    results = eqsat.evaluate(write(moved), np.int32([5, 6, 7, 8]), True, 10)
    assert [int(each) for each in results] == [20, 6, 7, 1]
