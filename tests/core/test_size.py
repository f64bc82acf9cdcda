"""Depth, width and budgets."""

import numpy as np
import pytest
from programs import op_names, optimized

import eqsat
from eqsat.pipeline import pieces

V = "vector<2x3xi32>"
FLIPS = f"""  %t{{0}} = vector.transpose %v{{0}}, [1, 0] : {V} to vector<3x2xi32>
  %u{{0}} = vector.transpose %t{{0}}, [1, 0] : vector<3x2xi32> to {V}
  %v{{1}} = arith.muli %u{{0}}, %k : {V}"""


def chain(step, depth, head=""):
    body = "\n".join(step.format(index, index + 1) for index in range(depth))
    return f"func.func @f(%v0: {V}, %k: {V}) -> {V} {{\n{head}\n{body}\n  return %v{depth} : {V}\n}}"


def test_a_chain_deeper_than_pythons_stack():
    source = chain(f"%v{{1}} = arith.muli %v{{0}}, %k : {V}", 1400, head=f"%unused = arith.addi %k, %k : {V}")
    assert op_names(eqsat.optimize(source).mlir) == ["arith.muli"] * 1400


def test_a_diamond_is_paid_for_once():
    step = f"""%l{{0}} = arith.muli %v{{0}}, %k : {V}
      %r{{0}} = arith.xori %v{{0}}, %k : {V}
      %v{{1}} = arith.maxsi %l{{0}}, %r{{0}} : {V}"""
    result = eqsat.optimize(chain(step, 80, head=f"%unused = arith.addi %k, %k : {V}"))
    assert int(result.cost_after) == 80 * 3 * 6


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "MAX_WHOLE", 20)
    monkeypatch.setattr(pieces, "_PIECE", 16)


@pytest.mark.usefixtures("small_pieces")
def test_pieces_join_to_an_equal_function():
    head = f"%c = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : {V}"
    step = (
        FLIPS.replace("%v{1} =", "%w{0} =")
        + f"""
      %same{{0}} = arith.xori %k, %c : {V}
      %v{{1}} = arith.maxsi %w{{0}}, %same{{0}} : {V}"""
    )
    source = chain(step, 12, head)
    assert len(eqsat.saturate(source)._egraphs.units) > 2
    names = op_names(optimized(source))
    assert "vector.transpose" not in names
    assert names.count("arith.xori") == 1


@pytest.mark.parametrize(
    ("limits", "reason"),
    [
        (eqsat.Limits(), "saturated"),
        (eqsat.Limits(iterations=0), "iteration-limit"),
        (eqsat.Limits(nodes=12), "node-limit"),
        (eqsat.Limits(seconds=0), "time-limit"),
    ],
)
def test_the_limit_that_stopped_it_is_named_and_the_result_is_right(limits, reason):
    assert eqsat.optimize(chain(FLIPS, 3), limits=limits).stop_reason == reason
    optimized(chain(FLIPS, 3), limits=limits)


def test_a_huge_splat_is_never_expanded():
    huge = "tensor<1000000x1000000xf32>"
    output = eqsat.optimize(f"""func.func @f() -> {huge} {{
        %c = "tosa.const"() <{{values = dense<-2.0> : {huge}}}> : () -> {huge}
        %t = tosa.transpose %c {{perms = array<i32: 1, 0>}} : ({huge}) -> {huge}
        %a = tosa.abs %t : ({huge}) -> {huge}
        return %a : {huge} }}""").mlir
    assert op_names(output) == []
    assert "dense<2.000000e+00>" in output


def test_large_weights_pass_through_and_can_still_be_evaluated():
    weights = np.arange(70_000, dtype=np.int32)
    blob, type = f'"0x{weights.tobytes().hex().upper()}"', "tensor<70000xi32>"
    result = eqsat.optimize(f"""func.func @f(%x: {type}) -> {type} {{
        %w = "tosa.const"() <{{values = dense<{blob}> : {type}}}> : () -> {type}
        %y = tosa.identity %x : ({type}) -> {type}
        %sum = tosa.add %y, %w : ({type}, {type}) -> {type}
        return %sum : {type} }}""")
    assert op_names(result.mlir) == ["tosa.add"]
    assert blob in result.mlir
    assert np.array_equal(eqsat.evaluate(result.program, weights)[0], 2 * weights)


def nested(depth):
    store = "%d = arith.addi %x, %x : i32\n memref.store %x, %m[] : memref<i32>\n"
    return (
        "func.func @f(%p: i1, %x: i32, %m: memref<i32>) {\n"
        + "scf.if %p {\n" * depth
        + store
        + "}\n" * depth
        + "return }"
    )


def test_nesting_up_to_the_limit_works():
    assert op_names(optimized(nested(97))) == ["scf.if"] * 97 + ["memref.store"]


def test_nesting_past_the_limit_is_refused():
    with pytest.raises(eqsat.EqsatError, match=r"<input>:101:\d+: nested more than 100 deep"):
        eqsat.parse(nested(50_000))


def test_wide_shuffles_compose_without_making_many_masks():
    type, draw = "vector<256xi32>", np.random.default_rng(0)
    steps = (
        f"%v{i + 1} = vector.shuffle %v{i}, %v{i} {draw.integers(0, 512, 256).tolist()} : {type}, {type}"
        for i in range(4)
    )
    source = f"func.func @f(%v0: {type}) -> {type} {{ {' '.join(steps)} return %v4 : {type} }}"
    assert eqsat.saturate(source, limits=eqsat.Limits(nodes=50)).stop_reason == "saturated"
    assert op_names(optimized(source)) == ["vector.shuffle"]
