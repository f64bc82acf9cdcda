"""Tensors of partly unknown shape: the ops that are left, and that both programs give the same on one input."""

import re

import numpy as np
import pytest
from shorthand import assert_becomes, function

import eqsat


def tensor(arguments, text):
    """Lines are parted by `;`, an op is the tensor dialect's, and `<2x?>` is a tensor of f32."""
    *lines, results = text.split("; ")
    lines = [re.sub(r" = (?!arith)", " = tensor.", line, count=1) for line in lines]
    lines = [f"%c{number} = arith.constant {number} : index" for number in range(4)] + lines
    spelled = [re.sub(r"(?<= )<([\dx?*]+)>", r"tensor<\1xf32>", each) for each in (arguments, *lines, results)]
    return function(*spelled)


def pad(result, source, amounts, types, filler="%f"):
    return f"{result} = pad {source} {amounts} {{ ^bb0(%i: index): tensor.yield {filler} : f32 }} : {types}; "


LOOSE = "%t = cast %x : <4x?> to <?x?>; "
MERGED = "%m = collapse_shape %x [[0, 1]] : <4x?> into <?>; "
PUT = "%w = insert_slice %v into %x[%n, 0] [1, 2] [1, %n] : <2> into <4x?>; "
CASES = [
    (
        "%k = arith.constant dense<4.0> : <3>; %s = arith.constant 4.0 : f32; "
        "%r = insert %s into %k[%n] : <3>; %r : <3>",
        "",
    ),
    (LOOSE + "%u = cast %t : <?x?> to <*>; %r = cast %u : <*> to <4x?>; %r : <4x?>", ""),
    (LOOSE + "%a = dim %t, %c0 : <?x?>; %b = rank %t : <?x?>; %a, %b : index, index", ""),
    (LOOSE + "%r = extract %t[%c1, %n] : <?x?>; %r : f32", "extract"),
    (
        LOOSE + "%s = extract_slice %t[%n, 0] [%n, 3] [1, 1] : <?x?> to <?x3>; "
        "%r = cast %s : <?x3> to <2x3>; %r : <2x3>",
        "extract_slice",
    ),
    (LOOSE + "%r = extract_slice %t[3, 0] [1, %c2] [1, 2] : <?x?> to <?>; %r : <?>", "extract_slice"),
    ("%s = extract_slice %x[0, 1] [4, %n] [1, 1] : <4x?> to <4x?>; %r = dim %s, %c1 : <4x?>; %r : index", ""),
    (MERGED + "%r = expand_shape %m [[0, 1]] output_shape [4, %six] : <?> into <4x?>; %r : <4x?>", ""),
    (
        MERGED + "%r = expand_shape %m [[0, 1, 2]] output_shape [2, 2, %six] : <?> into <2x2x?>; %r : <2x2x?>",
        "expand_shape",
    ),
    (
        MERGED + "%r = expand_shape %m [[0, 1]] output_shape [%six, 4] : <?> into <?x4>; %r : <?x4>",
        "collapse_shape expand_shape",
    ),
    (
        "%d = dim %x, %c1 : <4x?>; %c4 = arith.constant 4 : index; %s = from_elements %c4, %d : tensor<2xindex>; "
        "%r = reshape %x(%s) : ( <4x?>, tensor<2xindex>) -> <4x?>; %r : <4x?>",
        "",
    ),
    (PUT + "%r = extract_slice %w[%n, %c0] [1, 2] [1, %n] : <4x?> to <2>; %r : <2>", ""),
    (PUT + "%r = extract_slice %w[%n, 0] [1, 2] [1, 1] : <4x?> to <2>; %r : <2>", "insert_slice extract_slice"),
    ("%w = insert %f into %x[%n, %c1] : <4x?>; %r = extract %w[%n, %c2] : <4x?>; %r : f32", "extract"),
    ("%w = insert %f into %x[%c2, %c1] : <4x?>; %r = extract %w[%n, %c1] : <4x?>; %r : f32", "insert extract"),
    ("%l = from_elements %f, %f, %f, %f, %g, %f : <2x3>; %r = extract %l[%c1, %c1] : <2x3>; %r : f32", ""),
    (
        pad("%p", "%v", "low[1] high[0]", "<2> to <3>")
        + pad("%r", "%p", "low[%c2] high[%n]", "<3> to <?>")
        + "%r : <?>",
        "pad",
    ),
    (
        pad("%p", "%v", "low[1] high[0]", "<2> to <3>", "%g")
        + pad("%r", "%p", "low[2] high[1]", "<3> to <6>")
        + "%r : <6>",
        "pad pad",
    ),
    (pad("%r", "%v", "low[%c0] high[0]", "<2> to <2>") + "%r : <2>", ""),
    (
        "%h = arith.negf %f : f32; %k = arith.negf %h : f32; "
        + pad("%r", "%v", "low[%c1] high[0]", "<2> to <3>", "%k")
        + "%r : <3>",
        "pad",
    ),
    ("%b = bitcast %v : <2> to tensor<2xui32>; %r = bitcast %b : tensor<2xui32> to <2>; %r : <2>", ""),
    ("%r = concat dim(0) %x : ( <4x?>) -> <4x?>; %r : <4x?>", ""),
    (
        "%e = extract_slice %v[0] [0] [1] : <2> to <0>; "
        "%r = insert_slice %e into %v[1] [0] [1] : <0> into <2>; %r : <2>",
        "",
    ),
]
ARGUMENTS = "%x: <4x?>, %v: <2>, %f: f32, %g: f32, %n: index, %six: index"
INPUTS = (np.arange(24, dtype=np.float32).reshape(4, 6), np.array([-1, -2], np.float32), 0.5, 0.25, 2, 6)


@pytest.mark.parametrize(("text", "left"), CASES)
def test_what_is_left(text, left):
    source = tensor(ARGUMENTS, text)
    result = assert_becomes(source, left, runs=False)
    np.testing.assert_equal(eqsat.evaluate(result.mlir, *INPUTS), eqsat.evaluate(source, *INPUTS))


def test_two_unknown_extents_may_be_split_differently():
    text = "%m = collapse_shape %x [[0, 1]] : <?x?> into <?>; "
    text += "%r = expand_shape %m [[0, 1]] output_shape [%a, %b] : <?> into <?x?>; %r : <?x?>"
    result = eqsat.optimize(tensor("%x: <?x?>, %a: index, %b: index", text))
    assert eqsat.evaluate(result.mlir, INPUTS[0], 8, 3)[0].shape == (8, 3)


def test_an_element_is_not_read_outside_the_branch_that_guards_it():
    source = """func.func @f(%x: tensor<4xf32>, %i: index, %inside: i1, %other: f32) -> f32 {
      %t = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
      %r = scf.if %inside -> f32 {
        %e = tensor.extract %t[%i] : tensor<?xf32>
        scf.yield %e : f32
      } else {
        scf.yield %other : f32
      }
      return %r : f32
    }"""
    optimized = eqsat.optimize(source).mlir
    assert "tensor.cast" not in optimized
    assert eqsat.evaluate(optimized, np.zeros(4, np.float32), 9, False, 1.5) == [1.5]
