"""Listings and derivations call a value what its file calls it."""

import pytest

import eqsat
from eqsat import explore, mlir
from eqsat.mlir.names import listing, names_in

TEXT = """// %ghost = loc("in a comment"
#there = loc("model.py":7:1)
func.func @f(%x: vector<2x3xf32> loc("é"), %n: index) -> (vector<2x3xf32>, index) {
  %7 = vector.transpose %x, [1, 0] : vector<2x3xf32> to vector<3x2xf32> loc(#there)
  %0 = vector.transpose %7, [1, 0] : vector<3x2xf32> to vector<2x3xf32> loc(callsite("a(" at #there))
  %sum, %last = // two results
    scf.for %i = %n to %n step %n iter_args(%so.far = %0, %j = %n) -> (vector<2x3xf32>, index) {
    %more = arith.addf %so.far, %0 : vector<2x3xf32>
    scf.yield %more, %i : vector<2x3xf32>, index
  }
  %pair:2 = "odd.op"(%sum, %last) {at = loc("é %x")} : (vector<2x3xf32>, index) -> (vector<2x3xf32>, index)
  return %pair#0, %pair#1 : vector<2x3xf32>, index
}
"""
CALLS = """func.func @main(%x: tensor<4x8xf32>) -> tensor<8xf32> {
  %once = call @flip(%x) : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %twice = call @flip(%once) : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%twice init: %zero) applies stablehlo.add across dimensions = [0]
      : (tensor<4x8xf32>, tensor<f32>) -> tensor<8xf32>
  return %total : tensor<8xf32>
}
func.func private @flip(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %t = stablehlo.transpose %x, dims = [1, 0] : (tensor<4x8xf32>) -> tensor<8x4xf32>
  %back = stablehlo.transpose %t, dims = [1, 0] : (tensor<8x4xf32>) -> tensor<4x8xf32>
  return %back : tensor<4x8xf32>
}
"""


def results(program):
    names = names_in(program)
    ops = [op for op in program.body.walk() if op.results]
    return [(names.lines[op.location], *(names.values[value] for value in op.results)) for op in ops]


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n")], ids=["plain", "crlf"])
def test_each_value_has_its_name_and_line(text):
    program = eqsat.parse(text)
    assert results(program) == [(4, "%7"), (5, "%0"), (6, "%sum", "%last"), (8, "%more"), (11, "%pair#0", "%pair#1")]
    assert {"%x", "%n", "%i", "%so.far", "%j"} < {*names_in(program).values.values()}


def test_a_listing_is_the_same_program_with_those_names():
    program = eqsat.parse(TEXT)
    text = listing(program)
    for part in ("%0 = vector.transpose %7,", "%sum, %last = scf.for %i = %n", "%pair:2 =", "return %pair#0, %pair#1"):
        assert part in text
    assert listing(eqsat.parse(text), renumbered=True) == listing(program, renumbered=True)


def test_a_result_keeps_the_names_of_what_it_keeps():
    result = eqsat.optimize(TEXT)
    assert "%more = arith.addf %so.far, %x" in str(result.program)
    assert "  %0 : 2x3xf32\n      transpose(transpose(%x, [1, 0]), [1, 0])\n    → %x " in result.explain()


def test_a_new_value_takes_no_name_of_the_file():
    result = eqsat.optimize("""func.func @f(%new0: vector<2x3x4xf32>) -> vector<3x4x2xf32> {
      %a = vector.transpose %new0, [1, 0, 2] : vector<2x3x4xf32> to vector<3x2x4xf32>
      %b = vector.transpose %a, [0, 2, 1] : vector<3x2x4xf32> to vector<3x4x2xf32>
      return %b : vector<3x4x2xf32>
    }""")
    assert "%new1 = vector.transpose %new0, [1, 2, 0]" in str(result.program)


def test_names_outlive_inlining():
    assert results(mlir.with_calls_inlined(eqsat.parse(CALLS)))[:6] == [
        (10, "%flip.t"),
        (11, "%once"),
        (10, "%flip-2.t"),
        (11, "%twice"),
        (4, "%zero"),
        (5, "%total"),
    ]
    assert "%total = stablehlo.reduce(%x init: %zero)" in str(eqsat.optimize(CALLS).program)


def test_an_inlined_op_costs_at_the_line_of_its_call():
    text = CALLS.replace("-> tensor<4x8xf32>\n  %twice", '-> tensor<4x8xf32> loc("model.py":7:1)\n  %twice')
    costs = {row.place: round(row.before) for row in explore.costs(eqsat.optimize(text))}
    assert (costs["model.py:7"], costs["<input>:10"], costs["<input>:11"]) == (64, 32, 32)


def test_a_printed_program_is_whole():
    many = ", ".join(f"%argument{at}: f32" for at in range(60))
    body = "\n".join(f"%v{at + 1} = math.exp %v{at} : f32" for at in range(100))
    program = eqsat.parse(f"func.func @f(%v0: f32, {many}) -> f32 {{\n{body}\nreturn %v100 : f32\n}}")
    assert "%argument59" in str(program) and "return %v100" in str(program)
    assert repr(program).endswith("… and 45 more lines\nprint(program) shows all of it.")
