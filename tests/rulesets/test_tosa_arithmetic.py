"""Identities, casts, clamps, selects, reductions and constants, on tensors."""

import pytest
from shorthand import assert_becomes, tosa


def case(name, expected, *program):
    return pytest.param(tosa(*program), expected, id=name)


def casts(expected, *elements, shape="4"):
    lines = [f"%v{i + 1} = tosa.cast %v{i} -> {shape}x{element}" for i, element in enumerate(elements[1:])]
    return case(
        " to ".join(elements) + f" of {shape}", expected, f"%v0: {shape}x{elements[0]}", *lines, f"%v{len(lines)}"
    )


def clamps(expected, element, *ranges, shape="?"):
    lines = [
        f"%v{i + 1} = tosa.clamp %v{i} {{min_val = {low} : {element}, max_val = {high} : {element},"
        f" nan_mode = {mode[0] if mode else 'PROPAGATE'}}} -> {shape}x{element}"
        for i, (low, high, *mode) in enumerate(ranges)
    ]
    return case(f"clamp {element} {ranges}", expected, f"%v0: {shape}x{element}", *lines, f"%v{len(lines)}")


IDENTITIES = [
    case("add zero", "", "%x: ?x3xi32", "%y = tosa.add 0:1x1xi32, %x -> ?x3xi32", "%y"),
    case("a larger zero stretches", "add", "%x: 1x3xi32", "%y = tosa.add %x, 0:4x3xi32 -> 4x3xi32", "%y"),
    case(
        "add a larger zero, then use it",
        "sub",
        "%x: 1x3xi32, %w: 4x3xi32",
        "%y = tosa.add %x, 0:4x3xi32 -> 4x3xi32",
        "%z = tosa.sub %w, %y -> 4x3xi32",
        "%z",
    ),
    case("add minus zero", "", "%x: 3xf32", "%y = tosa.add %x, -0.0:3xf32 -> 3xf32", "%y"),
    case("subtract zero", "", "%x: 3xf32", "%y = tosa.sub %x, 0.0:1xf32 -> 3xf32", "%y"),
    case("times one", "", "%x: ?x3xbf16", "%y = tosa.mul 1.0:1x1xbf16, %x, 0:1xi8 -> ?x3xbf16", "%y"),
    case("times one in fixed point", "", "%x: 3xi32", "%y = tosa.mul %x, 16:1xi32, 4:1xi8 -> 3xi32", "%y"),
    case("times 1 with a shift", "mul", "%x: 3xi32", "%y = tosa.mul %x, 1:1xi32, 4:1xi8 -> 3xi32", "%y"),
    case("times zero", "", "%x: 2x3xi32", "%y = tosa.mul %x, 0:1x1xi32, 0:1xi8 -> 2x3xi32", "%y"),
    case("times zero with a shift", "", "%x: 2x3xi32", "%y = tosa.mul %x, 0:1x1xi32, 3:1xi8 -> 2x3xi32", "%y"),
    case("divide by one", "", "%x: 3xi32", "%y = tosa.intdiv %x, 1:1xi32 -> 3xi32", "%y"),
    case("divide zero", "", "%x: 3xi32", "%y = tosa.intdiv 0:1xi32, %x -> 3xi32", "%y"),
    case("equal integers", "", "%x: 3xi32", "%y = tosa.equal %x, %x -> 3xi1", "%y"),
    case("equal floats may be NaN", "equal", "%x: 3xf32", "%y = tosa.equal %x, %x -> 3xi1", "%y"),
    case("abs twice", "abs", "%x: ?xf32", "%a = tosa.abs %x -> ?xf32", "%b = tosa.abs %a -> ?xf32", "%b"),
    case(
        "negate twice",
        "",
        "%x: ?xf32",
        "%a = tosa.negate %x, 0.0:1xf32, 0.0:1xf32 -> ?xf32",
        "%b = tosa.negate %a, 0.0:1xf32, 0.0:1xf32 -> ?xf32",
        "%b",
    ),
    case(
        "integer negation saturates",
        "negate negate",
        "%x: ?xi8",
        "%a = tosa.negate %x, 0:1xi8, 0:1xi8 -> ?xi8",
        "%b = tosa.negate %a, 0:1xi8, 0:1xi8 -> ?xi8",
        "%b",
    ),
    case(
        "both orders",
        "add",
        "%x: 3xf32, %y: 3xf32",
        "%a = tosa.add %x, %y -> 3xf32",
        "%b = tosa.add %y, %x -> 3xf32",
        "%a, %b",
    ),
    case(
        "constants gather",
        "add",
        "%x: 3xi32",
        "%a = tosa.add %x, 5:1xi32 -> 3xi32",
        "%b = tosa.sub %a, [1, 2, 3]:3xi32 -> 3xi32",
        "%b",
    ),
    case(
        "constants fold",
        "",
        "",
        "%a = tosa.reciprocal [2.0, 3.0]:2xf32 -> 2xf32",
        "%b = tosa.cast %a -> 2xi8",
        "%c = tosa.reduce_sum %b {axis = 0 : i32} -> 1xi8",
        "%c",
    ),
    case("large splats fold", "", "", "%a = tosa.greater 2.0:999x1xf32, 1.0:1x999xf32 -> 999x999xi1", "%a"),
    *(
        case(
            f"{op} of one element",
            "",
            f"%x: ?x1x{element}",
            f"%y = tosa.{op} %x {{axis = 1 : i32}} -> ?x1x{element}",
            "%y",
        )
        for op, element in (
            ("reduce_min", "f32"),
            ("reduce_product", "f32"),
            ("reduce_sum", "i32"),
            ("reduce_any", "i1"),
        )
    ),
]
SELECTS = [
    case("equal arms", "", "%c: 1x3xi1, %x: ?x3xf32", "%y = tosa.select %c, %x, %x -> ?x3xf32", "%y"),
    case(
        "equal arms that are stretched",
        "select",
        "%c: 2x3xi1, %x: 1x3xf32",
        "%y = tosa.select %c, %x, %x -> 2x3xf32",
        "%y",
    ),
    case(
        "constant condition", "", "%x: 2x3xf32, %y: 1x3xf32", "%z = tosa.select false:1x1xi1, %y, %x -> 2x3xf32", "%z"
    ),
    case(
        "negated condition",
        "select",
        "%c: ?xi1, %x: ?xf32, %y: ?xf32",
        "%n = tosa.logical_not %c -> ?xi1",
        "%z = tosa.select %n, %x, %y -> ?xf32",
        "%z",
    ),
    case(
        "two selects of i32, which clamp does not take, are a maximum and a minimum",
        "maximum minimum",
        "%x: 8xi32",
        "%a = tosa.greater_equal %x, -3:1xi32 -> 8xi1",
        "%b = tosa.select %a, %x, -3:1xi32 -> 8xi32",
        "%c = tosa.greater_equal %b, 9:1xi32 -> 8xi1",
        "%d = tosa.select %c, 9:1xi32, %b -> 8xi32",
        "%d",
    ),
]
CASTS = [
    casts("", "f32", "f32"),
    casts("", "i8", "i32", "i8"),
    casts("cast", "i8", "i16", "i32", shape="?"),
    casts("cast", "i8", "i32", "i16"),
    casts("cast", "i32", "i16", "i8"),
    casts("cast", "i8", "i32", "f32", shape="?"),
    casts("", "i1", "i32", "i1"),
    casts("", "f16", "f32", "f16", shape="?"),
    casts("cast", "f8E5M2", "f16", "f32"),
    casts("cast", "f16", "f32", "f8E4M3FN"),
    casts("cast", "f16", "f32", "i8"),
    casts("cast cast", "i32", "i8", "i32"),
    casts("cast cast", "f32", "f16", "f32"),
    casts("cast cast", "f32", "f16", "f8E5M2"),  # it rounds twice
    casts("cast cast", "f8E5M2", "f32", "i8"),  # TOSA has no such cast
]
CLAMPS = [
    clamps("", "i8", (-128, 127)),
    clamps("", "ui8", (0, 255)),
    clamps("", "f32", ("0xFF800000", "0x7F800000")),
    clamps("clamp", "f32", ("0xFF800000", "0x7F800000", "IGNORE")),
    clamps("clamp", "f16", (-65504.0, 65504.0)),
    clamps("clamp", "i8", (-5, 20), (-9, 7), (-2, 100)),
    clamps("clamp", "ui8", (10, 200), (100, 250)),
    clamps("clamp", "f32", (-5.0, 3.0, "IGNORE"), (-2.0, 7.0)),
    clamps("clamp", "f32", (-5.0, 3.0), (-2.0, 7.0, "IGNORE")),
    clamps("clamp clamp", "f32", (-2.0, 3.0), (-5.0, 7.0, "IGNORE")),  # NaN becomes -5, which nothing else does
]


@pytest.mark.parametrize(("source", "expected"), IDENTITIES + SELECTS + CASTS + CLAMPS)
def test_what_is_left(source, expected):
    assert_becomes(source, expected, "exact")


@pytest.mark.parametrize(
    ("source", "expected"),
    [casts("", "i8", "i32", "i8", shape="*"), clamps("clamp", "i8", (-5, 20), (-9, 7), shape="*")],
)
def test_unranked_tensors(source, expected):
    assert_becomes(source, expected, "exact", runs=False)


@pytest.mark.parametrize(
    ("lines", "ops", "rule"),
    [
        (["%y = tosa.add %x, 0.0:1xf32 -> 3xf32"], "add", "add_zero"),
        (["%y = tosa.mul %x, 0.0:1xf32, 0:1xi8 -> 3xf32"], "mul", "multiply_by_zero"),
        (
            [
                "%r = tosa.reshape %x, [3, 1] -> 3x1xf32",
                "%s = tosa.reduce_sum %r {axis = 1 : i32} -> 3x1xf32",
                "%y = tosa.reshape %s, [3] -> 3xf32",
            ],
            "reshape reduce_sum reshape",
            "sum_of_one_float",
        ),
        (["%y = tosa.sub %x, %x -> 3xf32"], "sub", "float_cancels_itself"),
        (["%e = tosa.exp %x -> 3xf32", "%y = tosa.log %e -> 3xf32"], "exp log", "inverse_functions_cancel"),
    ],
)
def test_only_fast_numerics_remove_it_and_say_so(lines, ops, rule):
    source = tosa("%x: 3xf32", *lines, "%y")
    assert_becomes(source, ops, "standard")
    assert [each.rule for each in assert_becomes(source, "", "fast").assumptions] == [rule]
