import pytest
from shorthand import assert_becomes, tosa

BLOCKS = "{block_size = BLOCK_SIZE_32}"
CASTS = "cast_from_block_scaled cast_to_block_scaled"


def dequantized(*lines, narrow="f8E4M3FN"):
    first = f"%w = tosa.cast_from_block_scaled %d, %s {BLOCKS} -> 2x4x128xf32"
    return tosa(f"%d: 2x4x128x{narrow}, %s: 2x4x4xf8E8M0FNU", first, *lines)


def with_moves_of(move, narrow, source):
    """TOSA cannot move scales, so only an input that does shows that its back end can."""
    name, _, rest = move.partition(" %w")
    lines = [f"%{x}2 = tosa.{name} %{x}{rest}x{element}" for x, element in (("d", narrow), ("s", "f8E8M0FNU"))]
    return source + tosa(f"%d: 2x4x128x{narrow}, %s: 2x4x128xf8E8M0FNU", *lines, "%d2, %s2").replace("@f", "@moves")


def quantize(operand, *shape, narrow="f8E4M3FN"):
    rows = "".join(f"{extent}x" for extent in shape[:-1])
    types = f"{rows}{shape[-1]}x{narrow}, {rows}{shape[-1] // 32}xf8E8M0FNU"
    return f"%e, %t = tosa.cast_to_block_scaled {operand} {BLOCKS} -> {types}"


@pytest.mark.parametrize("narrow", ["f4E2M1FN", "f6E3M2FN", "f8E5M2", "!tosa.mxint8"])
def test_a_round_trip_cancels_under_an_assumption(narrow):
    source = dequantized(quantize("%w", 2, 4, 128, narrow=narrow), "%e, %t", narrow=narrow)
    assert [each.rule for each in assert_becomes(source, "").assumptions] == ["block_scaled_round_trip"]
    assert_becomes(source, CASTS, "exact")


def test_a_change_of_format_stays():
    assert_becomes(dequantized(quantize("%w", 2, 4, 128, narrow="f8E5M2"), "%e, %t"), CASTS)


@pytest.mark.parametrize("narrow", ["f4E2M1FN", "f8E4M3FN", "!tosa.mxint8"])
@pytest.mark.parametrize(
    ("move", "shape"),
    [
        ("transpose %w {perms = array<i32: 1, 0, 2>}", (4, 2, 128)),
        ("reshape %w, [16, 64]", (16, 64)),
        ("slice %w, [0, 1, 32], [2, 2, 64]", (2, 2, 64)),
        ("tile %w, [2, 1, 1]", (4, 4, 128)),
        ("reverse %w {axis = 1 : i32}", (2, 4, 128)),
    ],
)
def test_a_round_trip_cancels_across_whole_blocks(move, shape, narrow):
    move = f"{move} -> {'x'.join(map(str, shape))}"
    source = dequantized(f"%m = tosa.{move}xf32", quantize("%m", *shape, narrow=narrow), "%e, %t", narrow=narrow)
    assert_becomes(with_moves_of(move, narrow, source), f"{move.split()[0]} " * 4)
    assert_becomes(source, f"{CASTS} {move.split()[0]}")


@pytest.mark.parametrize(
    ("move", "shape"), [("slice %w, [0, 0, 16], [2, 4, 96]", (2, 4, 96)), ("reverse %w {axis = 2 : i32}", (2, 4, 128))]
)
def test_a_round_trip_stays_across_a_change_of_blocks(move, shape):
    move = f"{move} -> {'x'.join(map(str, shape))}"
    source = dequantized(f"%m = tosa.{move}xf32", quantize("%m", *shape), "%e, %t")
    result = assert_becomes(with_moves_of(move, "f8E4M3FN", source), CASTS + f" {move.split()[0]}" * 3)
    assert not result.assumptions


@pytest.mark.parametrize(("start", "size", "slices"), [(32, 32, 2), (40, 8, 3)])
def test_only_the_used_blocks_are_dequantized(start, size, slices):
    source = dequantized(f"%y = tosa.slice %w, [0, 0, {start}], [1, 4, {size}] -> 1x4x{size}xf32", "%y")
    source = with_moves_of("slice %w, [0, 0, 0], [1, 1, 1] -> 1x1x1", "f8E4M3FN", source)
    expected = "cast_from_block_scaled" + " slice" * (slices + 2)
    assert "-> tensor<1x4x32xf32>" in assert_becomes(source, expected, "exact").mlir


def test_only_the_used_blocks_are_quantized():
    data = "%a = tosa.slice %e, [1, 32], [1, 32] -> 1x32xf8E4M3FN"
    scales = "%b = tosa.slice %t, [1, 1], [1, 1] -> 1x1xf8E8M0FNU"
    assert_becomes(tosa("%x: 4x128xf32", quantize("%x", 4, 128), data, scales, "%a, %b"), "slice cast_to_block_scaled")
