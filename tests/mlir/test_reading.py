"""What MLIR's parser would drop, names that its bindings cannot hold, uses before definitions, and bytecode."""

import io
import sys
from pathlib import Path

import pytest
from programs import op_names

import eqsat
from eqsat.cli import main
from eqsat.mlir import builds

FAULTS = Path(__file__).parents[1] / "faults"
IN_JAXLIB = "func.func private @g(memref<8xf32, #tpu.memory_space<vmem>>)\n"
BUILDS = pytest.mark.parametrize("tail", ["", IN_JAXLIB], ids=["iree", "jaxlib"])


def function(body):
    return f"func.func @f(%x: f32) {{\n{body}\nreturn\n}}\n"


def test_a_rounding_mode_is_not_lost():
    with pytest.raises(eqsat.EqsatError, match=r"unknown_property.mlir:5:67: .*`roundingmode` of 'arith.addf'"):
        eqsat.optimize(FAULTS / "unknown_property.mlir")


@BUILDS
@pytest.mark.parametrize(
    "op",
    [
        '%0 = "arith.addf"(%x, %x) <{novel}> : (f32, f32) -> f32',
        '%0 = "arith.addf" (%x, // a) <{\n %x)\n < { "nov\\65l" = 1 } > : (f32, f32) -> f32',
        '%0 = "arith.addf"(%x, %x) <{novel = 1}> {novel = 2} : (f32, f32) -> f32',
        '%0 = "arith.addf"(%x, %x) <#alias> : (f32, f32) -> f32',
        '%0 = "arith.constant"() <{value = dense<[1, 2]> : vector<2xi8>, novel = (i1) -> i1}> : () -> vector<2xi8>',
        '"func.call"(%x) <{arg_attrs = [{a.b = affine_set<(i) : (i >= 0)>}], callee = @f, novel}> : (f32) -> ()',
        '"builtin.module"() <{novel = "}>"}> ({ ^bb0: }) : () -> ()',
    ],
)
def test_an_unknown_property_is_named(op, tail):
    with pytest.raises(eqsat.EqsatError, match=r"^<input>:\d+:\d+: .*property `novel`"):
        eqsat.parse("#alias = {novel = 1}\n" + function(op) + tail)


@BUILDS
def test_what_only_looks_like_an_unknown_property_is_kept(tail):
    body = """// "arith.addf"(%x, %x) <{novel}>
      %0 = "arith.addf"(%x, %x) <{fastmath = #arith.fastmath<nnan,ninf>}> {novel = 1} : (f32, f32) -> f32
      "my.op"(%0) <{own = 2}> : (f32) -> ()"""
    output = eqsat.optimize(function(body) + tail).mlir
    assert all(kept in output for kept in ("nnan,ninf", "novel = 1", "<{own = 2"))


def test_ops_that_differ_in_properties_that_the_build_does_not_show_stay_apart():
    body = """%0 = "linalg.novel"(%x) <{k = 1}> : (f32) -> f32
      %1 = "linalg.novel"(%x) <{k = 2}> : (f32) -> f32
      "my.use"(%0, %1) : (f32, f32) -> ()"""
    assert eqsat.optimize(function(body) + IN_JAXLIB).mlir.count("linalg.novel") == 2


def test_an_op_name_that_is_not_utf8_is_refused():
    with pytest.raises(eqsat.EqsatError, match=r"name_is_not_utf8.mlir:2:1: .* not UTF-8"):
        eqsat.optimize(FAULTS / "name_is_not_utf8.mlir")


@BUILDS
@pytest.mark.parametrize(
    "text",
    [
        r'"arith.\FF" () : () -> ()',
        r'"a.b"() {"\FF" = 1} : () -> ()',
        r'"a.b"() {a, "\C3"} : () -> ()',
        r'"a.b"() <{"\FF" = 1}> : () -> ()',
        r'func.func @"\FF"() { return }',
        r'"func.func"() <{function_type = () -> (), sym_name = "\FF"}> ({ func.return }) : () -> ()',
        '"a.\udcff"() : () -> ()',
    ],
)
def test_no_name_may_be_other_than_utf8(text, tail):
    with pytest.raises(eqsat.EqsatError, match=r"^<input>:1:\d+: .*not UTF-8"):
        eqsat.optimize(f"{text}\n{tail}")


@BUILDS
def test_other_strings_may_hold_any_bytes(tail):
    body = r"""%0 = "caf\C3\A9.b"() {a = "\F1", b = ["", "\F2"], c = #a<"\F3">} : () -> !a<"\F4"> loc("\F5":1:1)
      %1 = arith.addf %x, %x {a.b = "\F6"} : f32 loc("\F7"("\F8"))
      "a.use"(%0, %1) : (!a<"\F4">, f32) -> ()"""
    result = eqsat.optimize(function(body) + tail)
    assert all(rf"\F{number}" in result.mlir for number in range(1, 9))


@BUILDS
@pytest.mark.parametrize(
    "text",
    [
        r'"func.func"() <{function_type = () -> (), sym_name = "f", sym_visibility = "\FF"}> ({}) : () -> ()',
        r'%0 = "arith.constant"() <{value = "\FF"}> : () -> i32 loc("\FF":1:1)',
        r'%0 = arith.cmpi "\FF", %0, %0 : i32',
    ],
)
def test_an_error_may_quote_any_bytes(text, tail):
    with pytest.raises(eqsat.EqsatError, match=r"^<input>:1:\d+: "):
        eqsat.parse(f"{text}\n{tail}")


def test_a_cycle_in_an_unreachable_block_passes_through():
    path = FAULTS / "unreachable_cycle.mlir"
    assert eqsat.optimize(path).mlir == builds.parse(path.read_text()).text()


@pytest.mark.parametrize(
    "cycle",
    [
        "return %y : i32\n^a: %a = arith.addi %a, %y : i32\nreturn %a : i32",
        "return %y : i32\n^a: %a = arith.addi %b, %y : i32\ncf.br ^b\n^b: %b = arith.addi %a, %y : i32\ncf.br ^a",
        "return %y : i32\n^a: %a = arith.addi %b, %y : i32\ncf.br ^b(%a : i32)\n^b(%b: i32): cf.br ^a",
        "cf.br ^b\n^a: %a = arith.addi %b, %y : i32\ncf.br ^a\n^b: %b = arith.addi %y, %y : i32\nreturn %y : i32",
        '"my.graph"() ({ %a = "my.op"() ({ %b = arith.addi %a, %y : i32 }) : () -> i32 }) : () -> ()\nreturn %y : i32',
        '"my.graph"() ({ %a = arith.addi %b, %y : i32\n%b = arith.addi %a, %y : i32\n"my.use"(%b) : (i32) -> () })'
        " : () -> ()\nreturn %y : i32",
        '"my.graph"() ({ "my.use"(%b) : (i32) -> ()\n%b = arith.addi %y, %y : i32 }) : () -> ()\nreturn %y : i32',
    ],
)
def test_what_is_around_a_use_before_its_definition_is_optimized(cycle):
    head = "func.func @f(%x: i32) -> i32 {\n%one = arith.constant 1 : i32\n%y = arith.muli %x, %one : i32\n"
    output = eqsat.optimize(f"{head}{cycle}\n}}").mlir
    assert (output.count("arith.muli"), output.count("arith.addi")) == (0, cycle.count("arith.addi"))


def test_a_cycle_at_the_top_level_passes_through():
    text = "%a = arith.addi %b, %b : i32\n%b = arith.addi %a, %a : i32"
    assert eqsat.optimize(text).mlir == builds.parse(text).text()


TWICE = """func.func @tt(%x: vector<2x3xf32>) -> vector<2x3xf32> {
  %0 = vector.transpose %x, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %1 = vector.transpose %0, [1, 0] : vector<3x2xf32> to vector<2x3xf32>
  %2 = arith.mulf %1, %1 : vector<2x3xf32>
  return %2 : vector<2x3xf32>
}
"""


def bytecode_of(text):
    stream = io.BytesIO()
    builds.parse(text).module.operation.write_bytecode(stream)
    return stream.getvalue()


@BUILDS
def test_bytecode_gives_what_its_text_does(tail, tmp_path, monkeypatch, capsys):
    data, expected = bytecode_of(TWICE + tail), eqsat.optimize(TWICE + tail).mlir
    path = tmp_path / "in.mlirbc"
    path.write_bytes(data)
    assert op_names(expected) == ["arith.mulf"]
    assert [each.mlir for each in (eqsat.optimize(path), *eqsat.optimize_many([data, path]))] == [expected] * 3
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    for name in (str(path), "-"):
        assert (main(["opt", name]), capsys.readouterr().out) == (0, expected)


def test_bytecode_keeps_its_own_locations():
    located = TWICE.replace("%1 : vector<2x3xf32>", '%1 : vector<2x3xf32> loc("model.py":7:1)')
    assert '"model.py":7:1' in eqsat.optimize(bytecode_of(located)).mlir


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:4], "cannot read this MLIR bytecode"),
        (lambda data: data[:-20], "cannot read this MLIR bytecode"),
        (lambda data: data.replace(b"arith\0", b"arit\xff\0"), "cannot read this MLIR bytecode"),
        (lambda data: data.replace(b"MLIR2", b"MLIR9"), "newer than our MLIR"),
    ],
)
def test_bytecode_that_cannot_be_read_is_refused(damage, message):
    with pytest.raises(eqsat.EqsatError, match=f"^in.mlirbc: .*{message}"):
        eqsat.parse(damage(bytecode_of(TWICE)), filename="in.mlirbc")
