"""Launches over NumPy buffers."""

import numpy as np
import pytest

import eqsat
from eqsat.interpret import CannotRun, Undefined


def kernel(body, arguments="%p: !tt.ptr<i32>, %n: i32"):
    return f"tt.func @k({arguments}) {{\n{body}\ntt.return\n}}"


STORE_AT = kernel("%at = tt.addptr %p, %n : !tt.ptr<i32>, i32\ntt.store %at, %n : !tt.ptr<i32>")


@pytest.mark.parametrize("offset", [-1, 4, 2**31 - 1])
def test_an_access_outside_its_array_is_undefined(offset):
    with pytest.raises(Undefined, match="out of bounds"):
        eqsat.evaluate(STORE_AT, np.zeros(4, np.int32), offset)


def test_a_pointer_into_part_of_an_array():
    whole = np.zeros(6, np.uint32)
    eqsat.evaluate(STORE_AT, whole[2:], 3)
    assert list(whole) == [0, 0, 0, 0, 0, 3]


@pytest.mark.parametrize(
    ("argument", "complaint"),
    [([0], "NumPy array"), (np.zeros(8, np.int32)[::2], "contiguous"), (np.zeros(4), "float64")],
)
def test_a_bad_pointer_argument(argument, complaint):
    with pytest.raises(eqsat.EqsatError, match=f"argument 0.*{complaint}"):
        eqsat.evaluate(STORE_AT, argument, 0)


@pytest.mark.parametrize(
    ("operation", "seen", "final"),
    [
        ("add", [5, 3, 2, 2], 3),
        ("max", [5, 5, 5, 5], 5),
        ("min", [5, -2, -2, -2], -2),
        ("umax", [5, -2, -1, -1], -1),
        ("umin", [5, 5, 5, 0], 0),
        ("and", [5, 4, 4, 0], 0),
        ("or", [5, -1, -1, -1], -1),
        ("xor", [5, -5, 4, 4], 5),
        ("exch", [5, -2, -1, 0], 1),
    ],
)
def test_lanes_of_an_atomic_take_turns(operation, seen, final):
    text = f"""tt.func @k(%p: !tt.ptr<i32>, %xs: tensor<4xi32>) -> tensor<4xi32> {{
      %ps = tt.splat %p : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>>
      %o = tt.atomic_rmw {operation}, relaxed, gpu, %ps, %xs : (tensor<4x!tt.ptr<i32>>, tensor<4xi32>) -> tensor<4xi32>
      tt.return %o : tensor<4xi32>
    }}"""
    cell = np.array([5], np.int32)
    [old] = eqsat.evaluate(text, cell, np.arange(-2, 2, dtype=np.int32))
    assert (list(old), cell[0]) == (seen, final)


def test_a_lane_that_is_off_touches_nothing():
    text = """tt.func @k(%p: !tt.ptr<i32>, %at: tensor<2xi32>, %on: tensor<2xi1>) -> tensor<2xi32> {
      %ps = tt.splat %p : !tt.ptr<i32> -> tensor<2x!tt.ptr<i32>>
      %where = tt.addptr %ps, %at : tensor<2x!tt.ptr<i32>>, tensor<2xi32>
      %x = tt.load %where, %on, %at : tensor<2x!tt.ptr<i32>>
      tt.store %where, %at, %on : tensor<2x!tt.ptr<i32>>
      tt.return %x : tensor<2xi32>
    }"""
    memory = np.array([7, 8], np.int32)
    [loaded] = eqsat.evaluate(text, memory, np.array([99, 1], np.int32), np.array([False, True]))
    assert (list(loaded), list(memory)) == ([99, 8], [7, 1])


def test_an_external_function_is_refused_before_anything_is_written():
    call = 'tt.extern_elementwise %n {libname = "", libpath = "", pure = true, symbol = "f"} : (i32) -> i32'
    memory = np.zeros(1, np.int32)
    with pytest.raises(CannotRun, match=r"tt\.extern_elementwise"):
        eqsat.evaluate(kernel(f"tt.store %p, %n : !tt.ptr<i32>\n%r = {call}"), memory, 3)
    assert memory == 0
