"""The vector dialect's register ops, and arith on scalars."""

import re

import pytest
from shorthand import assert_becomes, function


def case(name, expected, *program):
    return pytest.param(function(*program), expected, id=name)


def scalars(count):
    return ", ".join(f"%s{number}: i32" for number in range(count))


def listed(count, name="%s"):
    return ", ".join(f"{name}{number}" for number in range(count))


SHUFFLES = [
    case(
        "row of a shuffle of unequal operands",
        "extract",
        "%a: <2x3xf32>, %b: <4x3xf32>",
        "%s = vector.shuffle %a, %b [5, 0, 2] : <2x3xf32>, <4x3xf32>",
        "%e = vector.extract %s[0, 1] : f32 from <3x3xf32>",
        "%e : f32",
    ),
    case(
        "poison lane",
        "poison",
        "%a: <2xf32>",
        "%s = vector.shuffle %a, %a [-1, 1] : <2xf32>, <2xf32>",
        "%e = vector.extract %s[0] : f32 from <2xf32>",
        "%e : f32",
    ),
    case(
        "dynamic lane",
        "shuffle extract",
        "%a: <2xf32>, %b: <2xf32>, %i: index",
        "%s = vector.shuffle %a, %b [3, 0] : <2xf32>, <2xf32>",
        "%e = vector.extract %s[%i] : f32 from <2xf32>",
        "%e : f32",
    ),
    case(
        "constant dynamic lane",
        "extract",
        "%a: <2xf32>, %b: <2xf32>",
        "%i = arith.constant 1 : index",
        "%s = vector.shuffle %a, %b [3, 0] : <2xf32>, <2xf32>",
        "%e = vector.extract %s[%i] : f32 from <2xf32>",
        "%e : f32",
    ),
    case(
        "shuffles cancel",
        "",
        "%a: <3xf32>, %b: <3xf32>",
        "%s = vector.shuffle %a, %b [4, 5, 0, 3] : <3xf32>, <3xf32>",
        "%t = vector.shuffle %s, %a [3, 0, 1] : <4xf32>, <3xf32>",
        "%t : <3xf32>",
    ),
    case(
        "a shuffle of a shuffle and its source",
        "shuffle",
        "%a: <3xf32>, %b: <3xf32>",
        "%s = vector.shuffle %a, %b [4, 5, 0] : <3xf32>, <3xf32>",
        "%t = vector.shuffle %s, %b [0, 3, 2] : <3xf32>, <3xf32>",
        "%t : <3xf32>",
    ),
    case(
        "two one-source shuffles",
        "shuffle",
        "%a: <3xf32>, %b: <3xf32>",
        "%s = vector.shuffle %a, %a [2, 1, 0] : <3xf32>, <3xf32>",
        "%t = vector.shuffle %b, %b [1, 1] : <3xf32>, <3xf32>",
        "%u = vector.shuffle %s, %t [0, 3, 2] : <3xf32>, <2xf32>",
        "%u : <3xf32>",
    ),
    case(
        "constants with a poison lane",
        "",
        "",
        "%a = arith.constant dense<[7, 8]> : <2xi32>",
        "%s = vector.shuffle %a, %a [1, -1, 2] : <2xi32>, <2xi32>",
        "%s : <3xi32>",
    ),
    case(
        "interleave round trip",
        "",
        "%a: <2x4xf32>",
        "%e, %o = vector.deinterleave %a : <2x4xf32> -> <2x2xf32>",
        "%b = vector.interleave %e, %o : <2x2xf32> -> <2x4xf32>",
        "%b : <2x4xf32>",
    ),
    case(
        "deinterleave round trip",
        "",
        "%a: <2xf32>, %b: <2xf32>",
        "%c = vector.interleave %a, %b : <2xf32> -> <4xf32>",
        "%e, %o = vector.deinterleave %c : <4xf32> -> <2xf32>",
        "%o, %e : <2xf32>, <2xf32>",
    ),
]
POSITIONS = [
    case(
        "through a transpose and a reshape",
        "extract",
        "%a: <4x6xf32>",
        "%t = vector.transpose %a, [1, 0] : <4x6xf32> to <6x4xf32>",
        "%r = vector.shape_cast %t : <6x4xf32> to <3x8xf32>",
        "%e = vector.extract %r[2, 5] : f32 from <3x8xf32>",
        "%e : f32",
    ),
    case(
        "past inserts",
        "",
        "%a: <2x3xi32>, " + scalars(2),
        "%b = vector.insert %s0, %a[1, 2] : i32 into <2x3xi32>",
        "%c = vector.insert %s1, %b[0, 2] : i32 into <2x3xi32>",
        "%e = vector.extract %c[1, 2] : i32 from <2x3xi32>",
        "%e : i32",
    ),
    case(
        "an overwritten insert",
        "insert",
        "%a: <2x3xi32>, %r: <3xi32>, %s: i32",
        "%b = vector.insert %s, %a[1, 2] : i32 into <2x3xi32>",
        "%c = vector.insert %r, %b[1] : <3xi32> into <2x3xi32>",
        "%c : <2x3xi32>",
    ),
    case(
        "dynamic index into a broadcast",
        "extract",
        "%a: <3x1xf32>, %i: index, %j: index",
        "%b = vector.broadcast %a : <3x1xf32> to <2x3x5xf32>",
        "%e = vector.extract %b[%i, %j, %i] : f32 from <2x3x5xf32>",
        "%e : f32",
    ),
    case(
        "slice of an inserted slice",
        "extract_strided_slice",
        "%a: <8xf32>, %p: <4xf32>",
        "%b = vector.insert_strided_slice %p, %a {offsets = [3], strides = [1]} : <4xf32> into <8xf32>",
        "%s = vector.extract_strided_slice %b {offsets = [4], sizes = [2], strides = [1]} : <8xf32> to <2xf32>",
        "%s : <2xf32>",
    ),
    case(
        "reshape of a broadcast",
        "broadcast",
        "%a: <3xf32>",
        "%b = vector.broadcast %a : <3xf32> to <6x3xf32>",
        "%r = vector.shape_cast %b : <6x3xf32> to <2x3x3xf32>",
        "%r : <2x3x3xf32>",
    ),
    case(
        "a reshape that mixes copies with elements",
        "broadcast shape_cast",
        "%a: <2x1xf32>",
        "%b = vector.broadcast %a : <2x1xf32> to <2x3xf32>",
        "%r = vector.shape_cast %b : <2x3xf32> to <3x2xf32>",
        "%r : <3x2xf32>",
    ),
    case(
        "step",
        "",
        "",
        "%s = vector.step : <8xindex>",
        "%n = arith.constant dense<8> : <8xindex>",
        "%c = arith.cmpi ult, %s, %n : <8xindex>",
        "%c : <8xi1>",
    ),
    case(
        "a large bitcast splat",
        "",
        "",
        "%c = arith.constant dense<3> : <128x128xi8>",
        "%b = vector.bitcast %c : <128x128xi8> to <128x64xi16>",
        "%b : <128x64xi16>",
    ),
    case(
        "reduction of one lane",
        "",
        "%x: f32",
        "%a = vector.broadcast %x : f32 to <1xf32>",
        "%r = vector.reduction <mul>, %a : <1xf32> into f32",
        "%r : f32",
    ),
]
ELEMENTS = [
    case(
        "apart and together",
        "shape_cast",
        "%a: <3x4xi32>",
        "%e:12 = vector.to_elements %a : <3x4xi32>",
        f"%b = vector.from_elements {listed(12, '%e#')} : <12xi32>",
        "%b : <12xi32>",
    ),
    case(
        "one element of many",
        "",
        scalars(24),
        f"%a = vector.from_elements {listed(24)} : <4x6xi32>",
        "%e = vector.extract %a[3, 4] : i32 from <4x6xi32>",
        "%e : i32",
    ),
    case(
        "transposed list",
        "from_elements",
        scalars(6),
        f"%a = vector.from_elements {listed(6)} : <2x3xi32>",
        "%t = vector.transpose %a, [1, 0] : <2x3xi32> to <3x2xi32>",
        "%t : <3x2xi32>",
    ),
    case(
        "inserts that set every lane",
        "from_elements",
        "%v0: <3xi32>, " + scalars(3),
        *(f"%v{i + 1} = vector.insert %s{i}, %v{i}[{2 - i}] : i32 into <3xi32>" for i in range(3)),
        "%v3 : <3xi32>",
    ),
    case(
        "elements of a broadcast",
        "to_elements",
        "%a: <2xi32>",
        "%b = vector.broadcast %a : <2xi32> to <2x2xi32>",
        "%e:4 = vector.to_elements %b : <2x2xi32>",
        f"{listed(4, '%e#')} : i32, i32, i32, i32",
    ),
]
ARITH = [
    case(
        "casts",
        "extui",
        "%x: i8",
        "%a = arith.extui %x : i8 to i16",
        "%b = arith.extsi %a : i16 to i64",
        "%c = arith.trunci %b : i64 to i32",
        "%c : i32",
    ),
    case(
        "sign then zero extension",
        "extsi extui",
        "%x: i8",
        "%a = arith.extsi %x : i8 to i16",
        "%b = arith.extui %a : i16 to i32",
        "%b : i32",
    ),
    case(
        "index round trip",
        "",
        "%x: i32",
        "%a = arith.index_cast %x : i32 to index",
        "%b = arith.index_cast %a : index to i32",
        "%b : i32",
    ),
    case(
        "a lossy index round trip",
        "index_cast index_cast",
        "%x: index",
        "%a = arith.index_cast %x : index to i8",
        "%b = arith.index_cast %a : i8 to index",
        "%b : index",
    ),
    case(
        "operands cancel",
        "",
        "%x: i32, %y: i32",
        "%a = arith.addi %y, %x : i32",
        "%b = arith.subi %a, %y : i32",
        "%b : i32",
    ),
    case(
        "negated comparison",
        "cmpi",
        "%x: i32, %y: i32",
        "%t = arith.constant true",
        "%c = arith.cmpi ult, %x, %y : i32",
        "%n = arith.xori %c, %t : i1",
        "%n : i1",
    ),
    case(
        "a division by zero does not fold",
        "divsi",
        "",
        "%a = arith.constant 1 : i32",
        "%z = arith.constant 0 : i32",
        "%q = arith.divsi %a, %z : i32",
        "%q : i32",
    ),
]


@pytest.mark.parametrize(("source", "expected"), SHUFFLES + POSITIONS + ELEMENTS + ARITH)
def test_what_is_left(source, expected):
    assert_becomes(source, expected, "exact")


def test_each_extract_goes_to_its_own_source():
    shuffle = "%s = vector.shuffle %a, %b [6, 1, 3] : <3xf32>, <5xf32>"
    extracts = [f"%e{lane} = vector.extract %s[{lane}] : f32 from <3xf32>" for lane in range(3)]
    source = function("%a: <3xf32>, %b: <5xf32>", shuffle, *extracts, "%e0, %e1, %e2 : f32, f32, f32")
    text = assert_becomes(source, "extract " * 3).mlir
    assert re.findall(r"extract (\S+)", text) == ["%arg1[3]", "%arg0[1]", "%arg1[0]"]


def test_a_reduction_over_no_axis_keeps_its_accumulator():
    line = "%r = vector.multi_reduction <add>, %a, %b [] : <2xi32> to <2xi32>"
    assert_becomes(function("%a: <2xi32>, %b: <2xi32>", line, "%r : <2xi32>"), "multi_reduction")


def test_scalable_vectors_are_left_alone():
    lines = "%b = vector.broadcast %x : f32 to <[4]xf32>", "%e = vector.extract %b[2] : f32 from <[4]xf32>", "%e : f32"
    assert_becomes(function("%x: f32", *lines), "broadcast extract", runs=False)


@pytest.mark.parametrize(("lanes", "expected"), [(4, "load store"), (0, ""), (3, "maskedload maskedstore")])
def test_constant_masks(lanes, expected):
    source = function(
        "%from: memref<8xf32>, %to: memref<8xf32>, %other: <4xf32>",
        "%at = arith.constant 2 : index",
        f"%mask = vector.constant_mask [{lanes}] : <4xi1>",
        "%x = vector.maskedload %from[%at], %mask, %other : memref<8xf32>, <4xi1>, <4xf32> into <4xf32>",
        "vector.maskedstore %to[%at], %mask, %x : memref<8xf32>, <4xi1>, <4xf32>",
        "%x : <4xf32>",
    )
    assert_becomes(source, expected)


def test_a_product_by_true_that_wraps_is_not_its_operand():
    lines = "%t = arith.constant true", "%y = arith.muli %x, %t overflow<nsw> : i1", "%y : i1"
    assert_becomes(function("%x: i1", *lines), "muli")
