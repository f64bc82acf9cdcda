"""Tiles, reshapes, transposes, slices, concats, pads and reversals of tensors."""

import pytest
from shorthand import assert_becomes, tosa

SWAP = "{perms = array<i32: 1, 0>}"
ROWS, COLUMNS = "{axis = 0 : i32}", "{axis = 1 : i32}"


def case(name, expected, *program):
    return pytest.param(tosa(*program), expected, id=name)


def tiled_into(op, element, result=None, rest=""):
    arguments = f"%x: 3x5x{element}, %b: 1x5x{element}"
    tile = f"%t = tosa.tile %b, [3, 1] -> 3x5x{element}"
    return case(f"tile into {op}", op, arguments, tile, f"%y = tosa.{op} %x, %t{rest} -> 3x5x{result or element}", "%y")


TILES = [
    *(tiled_into(op, "f32") for op in ("add", "sub", "pow", "maximum", "minimum")),
    *(tiled_into(op, "i32") for op in ("intdiv", "bitwise_and", "bitwise_xor", "logical_left_shift")),
    tiled_into("greater", "f32", "i1"),
    tiled_into("logical_or", "i1"),
    tiled_into("mul", "f32", rest=", 0:1xi8"),
    tiled_into("mul", "i8", "i32", rest=", 0:1xi8"),
    tiled_into("arithmetic_right_shift", "i32", rest=" {round = true}"),
    case(
        "tile into select",
        "select",
        "%c: 3x1xi1, %x: 3x5xf32, %y: 3x5xf32",
        "%t = tosa.tile %c, [1, 5] -> 3x5xi1",
        "%z = tosa.select %t, %x, %y -> 3x5xf32",
        "%z",
    ),
    case(
        "a tile with two users goes",
        "add sub",
        "%x: 3x5xf32, %b: 3x1xf32",
        "%t = tosa.tile %b, [1, 5] -> 3x5xf32",
        "%y = tosa.add %x, %t -> 3x5xf32",
        "%z = tosa.sub %t, %x -> 3x5xf32",
        "%y, %z",
    ),
    case(
        "a result that would shrink is tiled afterwards",
        "sub tile",
        "%x: 3x1xf32, %b: 3x1xf32",
        "%t = tosa.tile %b, [1, 5] -> 3x5xf32",
        "%y = tosa.sub %t, %x -> 3x5xf32",
        "%y",
    ),
    case(
        "a tile of a longer axis is no broadcast",
        "tile add",
        "%x: 3x6xf32, %b: 3x2xf32",
        "%t = tosa.tile %b, [1, 3] -> 3x6xf32",
        "%y = tosa.add %x, %t -> 3x6xf32",
        "%y",
    ),
    case(
        "an unknown extent may be 1",
        "tile add",
        "%x: 3x?xf32, %b: 3x1xf32",
        "%t = tosa.tile %b, [1, 5] -> 3x5xf32",
        "%y = tosa.add %x, %t -> 3x5xf32",
        "%y",
    ),
    case(
        "tile beside two unknown batch sizes",
        "add",
        "%x: ?x5xf32, %b: ?x1xf32",
        "%t = tosa.tile %b, [1, 5] -> ?x5xf32",
        "%y = tosa.add %x, %t -> ?x5xf32",
        "%y",
    ),
    case(
        "tiles compose",
        "tile",
        "%x: 2x3xf32",
        "%t = tosa.tile %x, [2, 1] -> 4x3xf32",
        "%y = tosa.tile %t, [2, 2] -> 8x6xf32",
        "%y",
    ),
    case("one copy of an unknown extent", "", "%x: ?x3xf32", "%y = tosa.tile %x, [1, 1] -> ?x3xf32", "%y"),
]
RESHAPES = [
    case(
        "reshapes of an unknown extent compose",
        "reshape",
        "%x: ?x6xf32",
        "%r = tosa.reshape %x, [3, -1] -> 3x?xf32",
        "%y = tosa.reshape %r, [-1, 2] -> ?x2xf32",
        "%y",
    ),
    case(
        "reshapes of an unknown extent cancel",
        "",
        "%x: ?x6xf32",
        "%r = tosa.reshape %x, [-1] -> ?xf32",
        "%y = tosa.reshape %r, [-1, 6] -> ?x6xf32",
        "%y",
    ),
    case(
        "transposes of unknown extents cancel across an op",
        "exp",
        "%x: ?x?xf32",
        f"%t = tosa.transpose %x {SWAP} -> ?x?xf32",
        "%e = tosa.exp %t -> ?x?xf32",
        f"%y = tosa.transpose %e {SWAP} -> ?x?xf32",
        "%y",
    ),
    case(
        "transposes cancel across a unit axis",
        "reshape",
        "%x: 2x3xf32",
        f"%t = tosa.transpose %x {SWAP} -> 3x2xf32",
        "%r = tosa.reshape %t, [1, 3, 2] -> 1x3x2xf32",
        "%y = tosa.transpose %r {perms = array<i32: 0, 2, 1>} -> 1x2x3xf32",
        "%y",
    ),
    case(
        "transposes cancel across a reduction",
        "reduce_max",
        "%x: 4x6xf32",
        f"%t = tosa.transpose %x {SWAP} -> 6x4xf32",
        f"%m = tosa.reduce_max %t {ROWS} -> 1x4xf32",
        f"%y = tosa.transpose %m {SWAP} -> 4x1xf32",
        "%y",
    ),
    case(
        "a worse first step: one transpose for two",
        "add transpose",
        "%x: 4x6xf32, %y: 4x6xf32",
        f"%s = tosa.transpose %x {SWAP} -> 6x4xf32",
        f"%t = tosa.transpose %y {SWAP} -> 6x4xf32",
        "%z = tosa.add %s, %t -> 6x4xf32",
        "%z",
    ),
    case("identity", "", "%x: ?x3xf32", "%y = tosa.identity %x -> ?x3xf32", "%y"),
]
SLICES = [
    case(
        "slice of one part",
        "",
        "%x: 2x3xf32, %y: 2x4xf32, %z: 2x1xf32",
        f"%c = tosa.concat %x, %y, %z {COLUMNS} -> 2x8xf32",
        "%s = tosa.slice %c, [0, 3], [2, 4] -> 2x4xf32",
        "%s",
    ),
    case(
        "slice of one part, in an unknown batch",
        "",
        "%x: ?x3xf32",
        "%e = tosa.exp %x -> ?x3xf32",
        f"%c = tosa.concat %e, %x {COLUMNS} -> ?x6xf32",
        "%s = tosa.slice %c, [0, 3], [-1, 3] -> ?x3xf32",
        "%s",
    ),
    case(
        "nested concats",
        "concat",
        "%x: 1x3xf32, %y: 2x3xf32, %z: 3x3xf32",
        f"%c = tosa.concat %x, %y {ROWS} -> 3x3xf32",
        f"%d = tosa.concat %z, %c, %y {ROWS} -> 8x3xf32",
        "%d",
    ),
    case(
        "many parts, then one more",
        "concat",
        "%x: 1x3xf32, %y: 2x3xf32, %z: 3x3xf32",
        f"%c = tosa.concat %x, %y, %z {ROWS} -> 6x3xf32",
        f"%d = tosa.concat %c, %y {ROWS} -> 8x3xf32",
        "%d",
    ),
    case("concat of one", "", "%x: ?x3xf32", f"%c = tosa.concat %x {ROWS} -> ?x3xf32", "%c"),
    case(
        "halves rejoin",
        "",
        "%x: 2x6xf32",
        "%a = tosa.slice %x, [0, 0], [2, 2] -> 2x2xf32",
        "%b = tosa.slice %x, [0, 2], [2, -1] -> 2x4xf32",
        f"%c = tosa.concat %a, %b {COLUMNS} -> 2x6xf32",
        "%c",
    ),
    case(
        "slice through a reshape",
        "slice exp reshape",
        "%x: 4x6xf32",
        "%e = tosa.exp %x -> 4x6xf32",
        "%r = tosa.reshape %e, [4, 3, 2] -> 4x3x2xf32",
        "%s = tosa.slice %r, [1, 1, 0], [2, 1, 2] -> 2x1x2xf32",
        "%s",
    ),
    case(
        "two inserts fill a tensor",
        "concat",
        "%x: 2x3xf32, %y: 2x3xf32",
        "%e = tensor.empty() : tensor<2x6xf32>",
        "%a = tensor.insert_slice %x into %e[0, 0] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<2x6xf32>",
        "%b = tensor.insert_slice %y into %a[0, 3] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<2x6xf32>",
        "%b",
    ),
    case(
        "a slice that drops an axis",
        "extract_slice",
        "%x: 4x6xf32",
        "%a = tensor.extract_slice %x[1, 0] [3, 6] [1, 1] : tensor<4x6xf32> to tensor<3x6xf32>",
        "%b = tensor.extract_slice %a[1, 2] [1, 3] [1, 1] : tensor<3x6xf32> to tensor<3xf32>",
        "%b",
    ),
    case(
        "tensor's reshapes compose",
        "collapse_shape",
        "%x: 2x3x4xf32",
        "%a = tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>",
        "%b = tensor.collapse_shape %a [[0, 1]] : tensor<6x4xf32> into tensor<24xf32>",
        "%b",
    ),
]
EDGES = [
    case("pad by nothing", "", "%x: ?x?xf32", "%p = tosa.pad %x, [0, 0, 0, 0], 1.0:1xf32 -> ?x?xf32", "%p"),
    case(
        "pads compose",
        "pad",
        "%x: 2x3xf32",
        "%p = tosa.pad %x, [1, 0, 0, 2], 1.0:1xf32 -> 3x5xf32",
        "%q = tosa.pad %p, [0, 1, 1, 1], 1.0:1xf32 -> 4x7xf32",
        "%q",
    ),
    case(
        "pads of different fillers",
        "pad pad",
        "%x: 2x3xf32",
        "%p = tosa.pad %x, [1, 0, 0, 2], 0.0:1xf32 -> 3x5xf32",
        "%q = tosa.pad %p, [0, 1, 1, 1], -0.0:1xf32 -> 4x7xf32",
        "%q",
    ),
    case(
        "slice undoes pad",
        "",
        "%x: 2x3xf32",
        "%p = tosa.pad %x, [1, 1, 2, 0], 1.0:1xf32 -> 4x5xf32",
        "%s = tosa.slice %p, [1, 2], [2, 3] -> 2x3xf32",
        "%s",
    ),
    case(
        "slice trims pad",
        "pad",
        "%x: ?x3xf32",
        "%p = tosa.pad %x, [0, 0, 2, 2], 1.0:1xf32 -> ?x7xf32",
        "%s = tosa.slice %p, [0, 1], [-1, 5] -> ?x5xf32",
        "%s",
    ),
    case(
        "slice of filler",
        "",
        "%x: 2x3xf32",
        "%p = tosa.pad %x, [0, 0, 2, 0], 1.0:1xf32 -> 2x5xf32",
        "%s = tosa.slice %p, [0, 0], [2, 2] -> 2x2xf32",
        "%s",
    ),
    case(
        "reverse twice",
        "abs",
        "%x: ?x3xf32",
        f"%r = tosa.reverse %x {ROWS} -> ?x3xf32",
        "%a = tosa.abs %r -> ?x3xf32",
        f"%s = tosa.reverse %a {ROWS} -> ?x3xf32",
        "%s",
    ),
    case("reverse of one element", "", "%x: ?x1xf32", f"%r = tosa.reverse %x {COLUMNS} -> ?x1xf32", "%r"),
    case("reverse of a splat", "", "", f"%r = tosa.reverse 2.0:300x300xf32 {COLUMNS} -> 300x300xf32", "%r"),
]


@pytest.mark.parametrize(("source", "expected"), TILES + RESHAPES + SLICES + EDGES)
def test_what_is_left(source, expected):
    assert_becomes(source, expected)


def test_a_tile_stays_beside_an_unranked_operand():
    lines = "%t = tosa.tile %b, [1, 5] -> 3x5xf32", "%y = tosa.add %x, %t -> 3x5xf32", "%y"
    assert_becomes(tosa("%x: *xf32, %b: 3x1xf32", *lines), "tile add", runs=False)


def test_pure_ops_that_are_not_modelled_are_shared_and_dropped():
    lines = [f"%{name} = tosa.argmax %x {axis} -> 3xi32" for name, axis in (("a", ROWS), ("b", ROWS), ("c", COLUMNS))]
    assert_becomes(tosa("%x: 3x3xf32", *lines, "%a, %b"), "argmax", runs=False)


def test_grouped_query_attention_does_not_copy_its_keys():
    source = tosa(
        "%q: 6x2x4xi8, %k: 2x1x5x4xi8",
        "%t = tosa.tile %k, [1, 3, 1, 1] -> 2x3x5x4xi8",
        "%r = tosa.reshape %t, [6, 5, 4] -> 6x5x4xi8",
        "%s = tosa.transpose %r {perms = array<i32: 0, 2, 1>} -> 6x4x5xi8",
        "%y = tosa.matmul %q, %s, 0:1xi8, 0:1xi8 -> 6x2x5xi32",
        "%y",
    )
    assert "tosa.tile" not in assert_becomes(source, "reshape transpose reshape matmul reshape", "exact").mlir
