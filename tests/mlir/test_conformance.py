"""A new TOSA op needs nothing that the input did not. tests/oracles/test_llvm_tosa.py asks the validator."""

import re
from pathlib import Path

import pytest
from programs import op_names
from shorthand import assert_becomes, tosa

import eqsat
from eqsat import mlir
from eqsat.ir import Form, Type, ops

FAULTS = Path(__file__).parents[1] / "faults"


@pytest.mark.parametrize("name", ["bool_to_float", "fp4_slice", "i32_clamp", "i8_to_i64"])
def test_an_op_outside_the_type_table_is_not_made(name):
    text = (FAULTS / f"tosa_has_no_{name}.mlir").read_text()
    assert eqsat.optimize(text).mlir == mlir.write(eqsat.parse(text))


def clamps(element, *more):
    lines = [
        f"%a = tosa.maximum %x, -3:1x{element} -> 8x{element}",
        f"%b = tosa.minimum %a, 9:1x{element} -> 8x{element}",
    ]
    return tosa(f"%x: 8x{element}", *lines, *more, "%b, %c" if more else "%b")


def test_an_input_outside_the_specification_may_have_more_of_its_own_ops():
    assert_becomes(clamps("i32", "%c = tosa.clamp %x {min_val = 0 : i32, max_val = 1 : i32} -> 8xi32"), "clamp clamp")
    assert_becomes(clamps("i32", "%c = tosa.cast %x -> 8xf64"), "maximum minimum cast")


def test_an_extension_is_used_only_if_the_input_needs_it():
    assert_becomes(clamps("i16"), "maximum minimum")
    assert_becomes(
        clamps("i16", "%c = tosa.concat %x, %x {axis = 0 : i32} -> 16xi16").replace("%x, %x", "%x, %b"), "clamp concat"
    )


@pytest.mark.parametrize("element", ["f64", "i64", "ui8", "f4E2M1FN"])
def test_transposes_merge_whatever_the_element(element):
    first = f"%a = tosa.transpose %x {{perms = array<i32: 1, 0, 2>}} -> 3x2x4x{element}"
    second = f"%b = tosa.transpose %a {{perms = array<i32: 0, 2, 1>}} -> 3x4x2x{element}"
    assert_becomes(tosa(f"%x: 2x3x4x{element}", first, second, "%b"), "transpose")


def can_spell(source, kind, *operands):
    return mlir.speller(eqsat.parse(source))(Form(kind, operands, kind.infer(operands)))


def tensor(*shape, element="f32"):
    return Type("tensor", element, shape)


@pytest.mark.parametrize(
    ("kind", "operands"),
    [
        (ops.ShapeCast((2,) * 7), [tensor(128)]),
        (ops.Transpose((6, 5, 4, 3, 2, 1, 0)), [tensor(*[2] * 7)]),
        (ops.Constant("tensor", "f32", (1,) * 7, 0), []),
        (ops.Tile((2**28,)), [tensor(2)]),
        (ops.ConcatAll(0), [tensor(2)] * 65),
    ],
)
def test_the_level_is_the_inputs(kind, operands):
    small, large = (tosa(f"%x: {shape}f32", f"%y = tosa.exp %x -> {shape}f32", "%y") for shape in ("2x" * 6, "2x" * 7))
    assert (can_spell(small, kind, *operands), can_spell(large, kind, *operands)) == (False, True)


def test_the_profile_is_the_inputs():
    either, integer = (tosa("%x: 2xi32", f"%y = tosa.{op} %x, %x -> 2xi32", "%y") for op in ("add", "maximum"))
    operand = tensor(2, element="i32")
    assert [can_spell(each, ops.Reverse(0), operand) for each in (either, integer)] == [False, True]
    assert not can_spell(integer, ops.Constant("tensor", "f32", (1,), 0))


def test_another_dialect_stands_in_only_if_the_input_computes_with_it():
    casts = "%a = tosa.cast %x -> 8xi32", "%b = tosa.cast %a -> 8xi64"
    mixed = tosa("%x: 8xi8", *casts, "%c = arith.muli %b, %b : tensor<8xi64>", "%c")
    assert op_names(eqsat.optimize(mixed).mlir) == ["arith.extsi", "arith.muli"]
    assert_becomes(tosa("%x: 8xi8", *casts, "%c = tensor.cast %b : tensor<8xi64> to tensor<?xi64>", "%c"), "cast " * 3)


@pytest.mark.parametrize(
    ("filler", "expected"),
    [("dense<2.0>", "8xf32"), ("dense<0x7FC00000>", "88xf32"), ("dense_resource<unread>", "88xf32")],
)
def test_a_pads_filler_stays_a_constant(filler, expected):
    constant = f'%c = "tosa.const"() <{{values = {filler} : tensor<1xf32>}}> : () -> tensor<1xf32>'
    lines = "%p = tosa.pad %x, [40, 40], %c -> 88xf32", "%y = tosa.cast %p -> 88xi32", "%z = tosa.abs %i -> 1xi32"
    output = eqsat.optimize(tosa("%x: 8xf32, %i: 1xi32", constant, *lines, "%y, %z")).mlir
    assert re.findall(r"tosa.cast .*\(tensor<(\w+)>", output) == [expected]
