"""linalg's transpose and broadcast are layout ops."""

from pathlib import Path

import numpy as np
from shorthand import assert_becomes, function

import eqsat


def moved(name, result, source, attribute):
    """The lines that make `result` of `source`, each a name and a shape."""
    (y, new), (x, old) = result.split(), source.split()
    ins, outs = f"{x} : tensor<{old}xf32>", f"{y}_empty : tensor<{new}xf32>"
    return f"{y}_empty = tensor.empty() : tensor<{new}xf32>", f"{y} = linalg.{name} ins({ins}) outs({outs}) {attribute}"


def test_a_transpose_cancels_one_of_tosa():
    assert_becomes((Path(__file__).parents[1] / "missed/transposes_around_linalg.mlir").read_text(), "exp")


def test_two_transposes_are_written_as_one():
    first = moved("transpose", "%t 3x2x4", "%x 2x3x4", "permutation = [1, 0, 2]")
    second = moved("transpose", "%y 3x4x2", "%t 3x2x4", "permutation = [0, 2, 1]")
    source = function("%x: tensor<2x3x4xf32>", *first, *second, "%y : tensor<3x4x2xf32>")
    assert "permutation = [1, 2, 0]" in assert_becomes(source, "empty transpose").mlir


def test_two_broadcasts_are_written_as_one():
    first = moved("broadcast", "%t 3x4", "%x 4", "dimensions = [0]")
    second = moved("broadcast", "%y 2x3x4", "%t 3x4", "dimensions = [0]")
    source = function("%x: tensor<4xf32>", *first, *second, "%y : tensor<2x3x4xf32>")
    assert "dimensions = [0, 1]" in assert_becomes(source, "empty broadcast").mlir


def test_a_transpose_of_a_broadcast_is_a_broadcast():
    first = moved("broadcast", "%t 4x3", "%x 4", "dimensions = [1]")
    second = moved("transpose", "%y 3x4", "%t 4x3", "permutation = [1, 0]")
    source = function("%x: tensor<4xf32>", *first, *second, "%y : tensor<3x4xf32>")
    assert "dimensions = [0]" in assert_becomes(source, "empty broadcast").mlir


def test_a_broadcast_adds_the_axes_that_it_names():
    lines = moved("broadcast", "%y 2x2x2", "%x 2x2", "dimensions = [1]")
    source, x = function("%x: tensor<2x2xf32>", *lines, "%y : tensor<2x2x2xf32>"), np.float32([[1, 2], [3, 4]])
    assert eqsat.evaluate(source, x)[0].tolist() == [[[1, 2], [1, 2]], [[3, 4], [3, 4]]]


def test_a_destination_that_is_an_argument_or_a_buffer_is_left_alone():
    source = """func.func @f(%x: tensor<2x2xf32>, %d: tensor<2x2xf32>, %a: memref<2x2xf32>, %b: memref<2x2xf32>)
        -> tensor<2x2xf32> {
      %t = linalg.transpose ins(%x : tensor<2x2xf32>) outs(%d : tensor<2x2xf32>) permutation = [1, 0]
      linalg.transpose ins(%a : memref<2x2xf32>) outs(%b : memref<2x2xf32>) permutation = [1, 0]
      return %t : tensor<2x2xf32>
    }"""
    assert_becomes(source, "transpose transpose", runs=False)
