"""Triton's ops are our terms, and only what real Triton takes is written back."""

import numpy as np
import pytest

import eqsat
from eqsat import mlir
from eqsat.ir import Form, ops

TRITON = mlir.usable_dialects({"tt"})


def function(arguments, body, result):
    return f"tt.func @f({arguments}) -> {result} {{\n{body}\ntt.return %r : {result}\n}}"


def reduction(combiner, source="%x", shape="4x8", axis=0, result="tensor<8xf32>"):
    return f"""%r = "tt.reduce"({source}) <{{axis = {axis} : i32}}> ({{
    ^bb0(%a: f32, %b: f32):
      %c = {combiner} : f32
      tt.reduce.return %c : f32
    }}) : (tensor<{shape}xf32>) -> {result}"""


@pytest.mark.parametrize(
    ("combiner", "kind"),
    [
        ("arith.addf %a, %b", ops.ReduceAway("addf", (0,))),
        ("arith.addf %b, %a", ops.ReduceAway("addf", (0,))),
        ("arith.maxnumf %a, %b", ops.ReduceAway("maxnumf", (0,))),
        ("arith.addf %a, %a", ops.CombineAll(0)),
        ("arith.subf %a, %b", ops.CombineAll(0)),
        ("arith.addf %a, %b fastmath<nnan>", ops.CombineAll(0)),
    ],
)
def test_only_a_plain_combiner_is_our_reduction(combiner, kind):
    program = eqsat.parse(function("%x: tensor<4x8xf32>", reduction(combiner), "tensor<8xf32>"))
    assert program.functions["f"].blocks[0].ops[0].kind == kind


def test_a_reduction_keeps_its_body_when_its_operand_is_rewritten():
    body = """%t = tt.trans %x {order = array<i32: 1, 0>} : tensor<4x8xf32> -> tensor<8x4xf32>
    %u = tt.trans %t {order = array<i32: 1, 0>} : tensor<8x4xf32> -> tensor<4x8xf32>
    """
    text = function("%x: tensor<4x8xf32>", body + reduction("arith.maximumf %a, %b", "%u"), "tensor<8xf32>")
    optimized = eqsat.optimize(text).mlir
    assert "tt.trans" not in optimized
    x = np.random.default_rng(0).standard_normal((4, 8), np.float32)
    np.testing.assert_array_equal(eqsat.evaluate(optimized, x)[0], x.max(0))


def test_plain_opt_computes_addresses_before_it_broadcasts():
    text = function(
        "%p: !tt.ptr<f32>, %i: tensor<8xi32>",
        """%row = tt.expand_dims %i {axis = 0 : i32} : tensor<8xi32> -> tensor<1x8xi32>
        %wide = tt.broadcast %row : tensor<1x8xi32> -> tensor<4x8xi32>
        %twice = arith.addi %wide, %wide : tensor<4x8xi32>
        %ps = tt.splat %p : !tt.ptr<f32> -> tensor<4x8x!tt.ptr<f32>>
        %at = tt.addptr %ps, %twice : tensor<4x8x!tt.ptr<f32>>, tensor<4x8xi32>
        %r = tt.load %at : tensor<4x8x!tt.ptr<f32>>""",
        "tensor<4x8xf32>",
    )
    optimized = eqsat.optimize(text).mlir
    assert "tensor<4x8xi32>" not in optimized
    table, indices = np.arange(16, dtype=np.float32), np.arange(8, dtype=np.int32)
    np.testing.assert_array_equal(eqsat.evaluate(optimized, table, indices)[0], np.tile(table[::2], (4, 1)))


@pytest.mark.parametrize(("flag", "loads"), [("", 1), ("{isVolatile = true}", 2)])
def test_two_loads_become_one_unless_they_are_volatile(flag, loads):
    load = f"tt.load %p {flag} : !tt.ptr<i32>"
    text = function("%p: !tt.ptr<i32>", f"%a = {load}\n%b = {load}\n%r = arith.muli %a, %b : i32", "i32")
    assert eqsat.optimize(text).mlir.count("tt.load") == loads


@pytest.mark.parametrize(
    "between",
    ["tt.store %q, %a : !tt.ptr<i32>", "%o = tt.atomic_rmw add, relaxed, gpu, %q, %a : (!tt.ptr<i32>, i32) -> i32"],
)
def test_a_write_through_another_pointer_keeps_two_loads_apart(between):
    load = "tt.load %p : !tt.ptr<i32>"
    body = f"%a = {load}\n{between}\n%b = {load}\n%r = arith.muli %a, %b : i32"
    assert eqsat.optimize(function("%p: !tt.ptr<i32>, %q: !tt.ptr<i32>", body, "i32")).mlir.count("tt.load") == 2


@pytest.mark.parametrize(
    ("kind", "operand", "is_spelled"),
    [
        (ops.Broadcast((4, 8)), "tensor<8xf32>", True),
        (ops.Broadcast((3, 8)), "tensor<8xf32>", False),
        (ops.Broadcast((2**18, 8)), "tensor<8xf32>", False),
        (ops.ShapeCast(()), "tensor<1xf32>", False),
        (ops.Slice((0,), (4,)), "tensor<8xf32>", False),
        (ops.Unary("exp", "f32"), "tensor<8xf32>", True),
        (ops.Unary("negf", "f32"), "tensor<8xf32>", False),
        (ops.Unary("extf", "f32"), "tensor<8xf8E5M2>", False),
        (ops.constant_of(np.arange(2, dtype=np.int32), mlir.read_type("tensor<2xi32>")), None, False),
    ],
)
def test_what_triton_cannot_compile_has_no_spelling(kind, operand, is_spelled):
    operands = (mlir.read_type(operand),) if operand else ()
    assert (mlir.spelling(Form(kind, operands, kind.infer(operands)), TRITON) is not None) == is_spelled


def test_a_reshape_that_may_reorder_is_read_as_the_one_that_does_not():
    body = "%r = tt.reshape %x allow_reorder : tensor<2x2xi32> -> tensor<4xi32>"
    [flat] = eqsat.evaluate(function("%x: tensor<2x2xi32>", body, "tensor<4xi32>"), [[1, 2], [3, 4]])
    assert list(flat) == [1, 2, 3, 4]
