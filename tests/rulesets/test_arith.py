"""Scalar programs, the ops that are left of them, and that both give the same results."""

import pytest
from shorthand import assert_becomes, function

import eqsat


def scalar(arguments, text):
    """Lines are parted by `;`, an op is arith's, and the last part names the results."""
    *lines, results = text.split("; ")
    return function(arguments, *(line.replace(" = ", " = arith.", 1) for line in lines), results)


def constants(element, **numbers):
    return "".join(f"%{name} = constant {number} : {element}; " for name, number in numbers.items())


C = constants("i8", c=3, d=5, zero=0, one=1, ones=-1)
WIDE = "%p = extsi %x : i8 to i32; %q = extsi %y : i8 to i32; "
UNSIGNED = WIDE.replace("extsi", "extui")
CASES = [
    (C + "%a = addi %d, %x : i8; %r = addi %c, %a : i8; %r : i8", "addi"),
    (C + "%a = muli %d, %x overflow<nuw> : i8; %r = muli %c, %a overflow<nsw> : i8; %r : i8", "muli"),
    (C + "%a = addi %d, %x : i8; %r = subi %c, %a overflow<nsw> : i8; %r : i8", "subi"),
    (C + "%a = muli %ones, %y overflow<nsw> : i8; %r = subi %x, %a : i8; %r : i8", "addi"),
    ("%a = addi %y, %x overflow<nuw> : i8; %r = subi %a, %y : i8; %r : i8", ""),
    ("%a = muli %x, %y overflow<nsw> : i8; %r = divsi %a, %y : i8; %r : i8", ""),
    ("%a = muli %x, %y overflow<nsw> : i8; %r = divui %a, %y : i8; %r : i8", "muli divui"),
    ("%a = minui %y, %x : i8; %r = maxui %a, %x : i8; %r : i8", ""),
    (C + "%a = xori %ones, %x : i8; %r = andi %a, %x : i8; %r : i8", ""),
    (C + "%a = shrui %x, %d : i8; %m = constant 7 : i8; %r = andi %m, %a : i8; %r : i8", "shrui"),
    (C + "%a = shrsi %x, %d : i8; %m = constant 7 : i8; %r = andi %m, %a : i8; %r : i8", "shrsi andi"),
    (C + "%r = remsi %x, %one : i8; %s = shrsi %ones, %y : i8; %r, %s : i8, i8", ""),
    (C + "%a = remui %x, %c : i8; %n = trunci %a : i8 to i4; %r = extsi %n : i4 to i8; %r : i8", "remui"),
    (UNSIGNED + "%r = cmpi slt, %p, %q : i32; %r : i1", "cmpi"),
    (WIDE + "%k = constant -7 : i32; %r = cmpi ugt, %k, %p : i32; %r : i1", "cmpi"),
    (WIDE + "%k = constant 128 : i32; %r = cmpi eq, %k, %p : i32; %r : i1", ""),
    (UNSIGNED.replace("%y", "%y nneg") + "%r = xori %p, %q : i32; %r : i32", "xori extui"),
    (
        UNSIGNED + "%m = muli %p, %q : i32; %k = constant 8 : i32; %s = shrui %m, %k : i32; "
        "%r = trunci %s : i32 to i8; %r : i8",
        "mului_extended",
    ),
    (C + "%l, %h = mulsi_extended %one, %x : i8; %l, %h : i8, i8", "shrsi"),
    (C + "%l, %h = addui_extended %ones, %c : i8, i1; %l, %h : i8, i1", ""),
    ("%l, %h = addui_extended %x, %y : i8, i1; %l : i8", "addi"),
    ("%l, %h = mulsi_extended %x, %y : i8; %l, %h : i8, i8", "mulsi_extended"),
    ("%a = sitofp %x : i8 to f32; %r = truncf %a : f32 to bf16; %r : bf16", "sitofp"),
    ("%a = sitofp %x : i8 to f32; %k = constant -2.5 : f32; %r = cmpf ult, %k, %a : f32; %r : i1", "cmpi"),
    ("%a = uitofp %x : i8 to f32; %k = constant 200.0 : f32; %r = cmpf one, %a, %k : f32; %r : i1", "cmpi"),
]


@pytest.mark.parametrize(("text", "left"), CASES)
def test_what_is_left(text, left):
    assert_becomes(scalar("%x: i8, %y: i8", text), left)


@pytest.mark.parametrize(
    ("element", "text", "given", "expected"),
    [
        ("index", "%a = index_cast %x : index to i8; %r = index_cast %a : i8 to index; %r : index", 300, 44),
        # Rounding to f32 first makes a tie of it, which then goes down to the even 2^24.
        ("i32", "%a = sitofp %x : i32 to f32; %r = truncf %a : f32 to bf16; %r : bf16", 2**24 + 2**16 + 1, 2**24),
    ],
)
def test_a_cast_that_loses_something_stays(element, text, given, expected):
    result = eqsat.optimize(scalar(f"%x: {element}", text))
    assert float(eqsat.evaluate(result.program, given)[0]) == expected


def test_a_retired_name_stands_for_its_successor():
    source = scalar("%x: i8", C + "%r = remui %x, %one : i8; %r : i8")
    assert "remui" in eqsat.optimize(source, rules=eqsat.default_rules() - "remainder_by_one").mlir
