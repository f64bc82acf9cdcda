"""What Triton needs to see to make good code stays in sight. benchmarks/triton/ptx.py looks at that code itself."""

import re
from pathlib import Path

import numpy as np
import pytest

import eqsat
from eqsat.cli import main
from eqsat.ir import ops

KERNELS = Path(__file__).with_name("kernels")
LEAST = -(2**31)
ROW, POINTERS = "tensor<8xi32>", "tensor<8x!tt.ptr<i32>>"
BY_16 = "{tt.divisibility = dense<16> : tensor<1xi32>}"


def kernel_of(body):
    """The body makes %value, a row, which each program stores."""
    return f"""tt.func @k(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %a: i32, %b: i32) {{
        %id = tt.get_program_id x : i32
        %range = tt.make_range {{start = 0 : i32, end = 8 : i32}} : {ROW}
        %c8 = arith.constant 8 : i32
        %first = arith.muli %id, %c8 : i32
        %firsts = tt.splat %first : i32 -> {ROW}
        %at = arith.addi %firsts, %range : {ROW}
        %as = tt.splat %a : i32 -> {ROW}
        %bs = tt.splat %b : i32 -> {ROW}
        %ps = tt.splat %p : !tt.ptr<i32> -> {POINTERS}
        %qs = tt.splat %q : !tt.ptr<i32> -> {POINTERS}
        %from = tt.addptr %qs, %at : {POINTERS}, {ROW}
        {body}
        %to = tt.addptr %ps, %at : {POINTERS}, {ROW}
        tt.store %to, %value : {POINTERS}
        tt.return
    }}"""


def launched(result, given, a=0, b=0):
    """Three programs, so that one of four lanes is dead."""
    stored, launch = np.zeros(24, np.int32), result.launch
    eqsat.evaluate(result.mlir, stored, np.int32(given), a, b, *launch.arguments((3,)), grid=launch.grid((3,)))
    return stored


def found(result, kind):
    return [op for op in eqsat.parse(result.mlir).body.walk() if isinstance(op.kind, kind)]


def hints(result):
    return [(op.kind.divisibility, op.kind.contiguity, op.results[0].type.shape) for op in found(result, ops.Hint)]


@pytest.mark.parametrize(
    "body",
    [
        f"%s = arith.addi %as, %bs {BY_16} : {ROW}\n%value = arith.muli %s, %bs : {ROW}",
        f"%x = arith.ori %as, %bs : {ROW}\n%y = arith.ori %as, %bs {BY_16} : {ROW}\n%value = arith.muli %x, %y : {ROW}",
        f"%x = tt.load %from : {POINTERS}\n%y = tt.load %from {BY_16} : {POINTERS}\n%value = arith.ori %x, %y : {ROW}",
    ],
    ids=["on splats", "after its twin", "on a repeated load"],
)
def test_opt_keeps_a_hint(body):
    result = eqsat.optimize(kernel_of(body))
    assert hints(result) == [((16,), (), (8,))]
    assert result.check() and result.explain()


def test_a_hint_stays_in_its_branch():
    result = eqsat.optimize(
        kernel_of(f"""%plain = arith.muli %as, %at : {ROW}
        %is_aligned = arith.cmpi eq, %a, %b : i32
        %value = scf.if %is_aligned -> {ROW} {{
          %promised = arith.muli %as, %at {BY_16} : {ROW}
          scf.yield %promised : {ROW}
        }} else {{
          scf.yield %plain : {ROW}
        }}""")
    )
    [branch], [_] = found(result, ops.If), hints(result)
    assert [type(op.kind) for op in branch.blocks[0].ops] == [ops.Binary, ops.Hint, ops.Yield]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"%s = arith.muli %id, %a {BY_16} : i32\n%value = tt.splat %s : i32 -> {ROW}", ((16,), (), (4,))),
        (f"%value = tt.load %from {BY_16} : {POINTERS}", ((16, 16), (), (4, 8))),
        (
            f"%value = arith.addi %at, %as {{tt.contiguity = dense<8> : tensor<1xi32>, {BY_16[1:]} : {ROW}",
            ((1, 16), (1, 8), (4, 8)),
        ),
        (f"%value = arith.addi %as, %bs {BY_16} : {ROW}", ((16,), (), (8,))),
    ],
    ids=["scalar", "load", "contiguous", "uniform"],
)
def test_blockifying_keeps_a_hint(body, expected):
    assert hints(eqsat.blockify(kernel_of(body), 4)) == [expected]


def test_a_lane_computes_its_own_addresses():
    result = eqsat.blockify(KERNELS / "ragged_sums.ttir", 4)
    assert "tt.int_to_ptr" not in result.mlir
    assert [op.results[0].type.shape for op in found(result, ops.ReduceAway)].count(()) == 2  # the loaded bounds


@pytest.mark.parametrize("operation", ["divsi", "remsi", "divui", "remui"])
def test_a_uniform_divisor_has_no_guard(operation):
    text = kernel_of(f"%x = tt.load %from : {POINTERS}\n%value = arith.{operation} %x, %as : {ROW}")
    result, plain = eqsat.blockify(text, 4), eqsat.blockify(text, 1)
    assert "arith.select" not in result.mlir
    for divisor in (1, 7, -1, -7, LEAST, -LEAST - 1):
        given = [LEAST + (divisor == -1), -LEAST - 1, *range(-11, 11)]
        np.testing.assert_array_equal(launched(result, given, divisor), launched(plain, given, divisor))


@pytest.mark.parametrize("operation", ["divsi", "remsi"])
def test_a_dead_lane_does_not_overflow_a_division(operation):
    text = kernel_of(f"%x = arith.addi %at, %bs : {ROW}\n%value = arith.{operation} %x, %as : {ROW}")
    start = 2**31 - 24  # the dead lane starts at the least integer
    expected = -(start + np.arange(24)) * (operation == "divsi")
    np.testing.assert_array_equal(launched(eqsat.blockify(text, 4), [0], -1, start), expected)


def test_a_guard_that_hides_a_multiple_is_warned_of():
    def dividing_by(width):
        return kernel_of(f"""%own = tt.addptr %q, %id : !tt.ptr<i32>, i32
            %loaded = tt.load %own : !tt.ptr<i32>
            %multiple = arith.muli %loaded, %c8 : i32
            %widths = tt.splat {width} : i32 -> {ROW}
            %value = arith.remsi %at, %widths : {ROW}""")

    [warning] = eqsat.blockify(dividing_by("%multiple"), 2).launch.warnings
    assert "guards a divisor" in warning
    assert eqsat.blockify(dividing_by("%loaded"), 2).launch.warnings == ()


def test_rows_are_gathered_from_as_one():
    result = eqsat.blockify(KERNELS / "gather_and_swap_pairs.ttir", 4)
    assert [op.operands[0].type.shape for op in found(result, ops.TakeAlong)] == [(32,)]


@pytest.mark.parametrize("lanes", [1, 4])
@pytest.mark.parametrize(
    "cat",
    [
        "tt.cat %x, %y : tensor<4xi32> -> tensor<8xi32>",
        'tt.cat %x, %y : tensor<4xi32> -> tensor<8xi32> loc("k.py":1:2)\r',
        '"tt.cat"(%x, %y) : (tensor<4xi32>, tensor<4xi32>) -> tensor<8xi32>',
    ],
)
def test_cat(cat, lanes):
    text = kernel_of(f"""%x = tt.splat %id : i32 -> tensor<4xi32>
        %y = tt.make_range {{start = 4 : i32, end = 8 : i32}} : tensor<4xi32>
        %value = {cat}""")
    expected = [each for id in range(3) for each in (id, id, id, id, 4, 5, 6, 7)]
    assert list(launched(eqsat.blockify(text, lanes), [0])) == expected


def product(rows, right="%own", element="f16", precision="tf32"):
    """In a loop, of a rows x 64 and a 64 x 64 matrix. The right one is the program's %own, or the shared %p."""
    left, square, total = (f"tensor<{n}x64x{each}>" for n, each in ((rows, element), (64, element), (rows, "f32")))
    pointer = f"!tt.ptr<{element}>"
    return f"""tt.func @k(%p: {pointer}, %q: !tt.ptr<f32>, %n: i32) {{
        %id = tt.get_program_id x : i32
        %own = tt.addptr %p, %id : {pointer}, i32
        %zero = arith.constant dense<0.0> : {total}
        %sum = scf.for %i = %n to %n step %n iter_args(%so_far = %zero) -> {total} : i32 {{
          %xs = tt.splat %own : {pointer} -> tensor<{rows}x64x{pointer}>
          %ys = tt.splat {right} : {pointer} -> tensor<64x64x{pointer}>
          %x = tt.load %xs : tensor<{rows}x64x{pointer}>
          %y = tt.load %ys : tensor<64x64x{pointer}>
          %next = tt.dot %x, %y, %so_far, inputPrecision = {precision} : {left} * {square} -> {total}
          scf.yield %next : {total}
        }}
        %to = tt.splat %q : !tt.ptr<f32> -> tensor<{rows}x64x!tt.ptr<f32>>
        tt.store %to, %sum : tensor<{rows}x64x!tt.ptr<f32>>
        tt.return
    }}"""


@pytest.mark.parametrize(
    ("text", "shape", "goes_by_lane"),
    [
        (product(64), (64, 64), True),
        (product(64, element="f32"), (64, 64), True),
        (product(64, element="f32", precision="ieee"), (2, 64, 64), False),
        (product(32), (2, 32, 64), False),
        (product(64, "%p"), (128, 64), False),
    ],
    ids=["f16", "tf32", "ieee", "short", "shared"],
)
def test_a_product_that_can_be_a_wgmma_stays_a_matrix(text, shape, goes_by_lane):
    result = eqsat.blockify(text, 2)
    assert [op.results[0].type.shape for op in found(result, ops.Matmul)] == [shape]
    assert any("wgmma" in each for each in result.launch.warnings) == goes_by_lane


def test_auto_stops_short_of_the_shared_memory():
    lanes = eqsat.blockify(product(16, "%p"), "auto", "tpu-v5e").launch.lanes
    assert lanes == 4
    [warning] = eqsat.blockify(product(16, "%p"), 2 * lanes).launch.warnings
    assert re.match(r"by 8, @k may need \d+ KiB of shared memory", warning)


def test_a_loop_that_asks_for_stages_holds_its_loads_in_shared_memory():
    def summing(attributes):
        return kernel_of(f"""%value = scf.for %i = %a to %b step %c8 iter_args(%sum = %at) -> {ROW} : i32 {{
              %x = tt.load %from : {POINTERS}
              %next = arith.addi %sum, %x : {ROW}
              scf.yield %next : {ROW}
            }} {attributes}""")

    assert eqsat.blockify(summing(""), 1024).launch.warnings == ()
    [warning] = eqsat.blockify(summing("{tt.num_stages = 5 : i32}"), 1024).launch.warnings
    assert "128 KiB of shared memory" in warning


def test_a_tensor_too_large_for_the_registers_is_warned_of():
    assert eqsat.blockify(KERNELS / "vector_add.ttir", 1024).launch.warnings == ()
    [warning] = eqsat.blockify(KERNELS / "vector_add.ttir", 2048).launch.warnings
    assert "128 KiB" in warning and "num_warps" in warning


def test_the_command_line_warns_and_names_the_options(tmp_path, capsys):
    path = tmp_path / "product.ttir"
    path.write_text(f'module attributes {{"ttg.num-warps" = 8 : i32}} {{ {product(64)} }}')
    assert main(["opt", "--blockify", "2", str(path)]) == 0
    out, err = capsys.readouterr()
    assert '"ttg.num-warps" = 8' in out
    assert "num_warps" in err and "warning: by 2, @k runs its lanes one after another" in err
