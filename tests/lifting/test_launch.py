"""The launch contract, and the choice of N."""

from pathlib import Path

import pytest

import eqsat

ADD = Path(__file__).with_name("kernels") / "vector_add.ttir"


def test_the_result_and_the_mlir_both_state_the_contract():
    result = eqsat.blockify(ADD, 4)
    assert result.launch == eqsat.Launch(4)
    assert (result.launch.grid((7,)), result.launch.arguments((7,))) == ((2, 1, 1), (7, 1, 1))
    assert (result.launch.grid((3, 5, 2)), result.launch.arguments((3, 5, 2))) == ((8, 1, 1), (3, 5, 2))
    assert result.launch.grid((0, 3)) == (0, 1, 1)
    assert f'eqsat.lanes = 4 : i32, eqsat.launch = "{result.launch}"' in result.mlir
    assert '%arg4: i32 {eqsat.grid = "x"}, %arg5: i32 {eqsat.grid = "y"}, %arg6: i32 {eqsat.grid = "z"})' in result.mlir


def test_one_lane_changes_nothing():
    result = eqsat.blockify(ADD, 1)
    assert result.mlir == eqsat.optimize(ADD).mlir
    assert (result.launch.grid((7, 2)), result.launch.arguments((7, 2))) == ((7, 2, 1), ())


@pytest.mark.parametrize("n", [0, -4, 3, 5, 2**21, 4.0, True, "four", None])
def test_n_is_a_power_of_two(n):
    with pytest.raises(eqsat.EqsatError, match="power of two"):
        eqsat.blockify(ADD, n)


def test_a_tensor_that_triton_cannot_hold():
    assert "tensor<65536x16xf32>" in eqsat.blockify(ADD, 2**16).mlir
    with pytest.raises(eqsat.EqsatError, match=r"@vector_add by 131072.*tensor<16x.*at most 65536"):
        eqsat.blockify(ADD, 2**17)


@pytest.mark.parametrize("grid", [(), (1, 2, 3, 4), (-1,), (1.5,), 7, (2**16, 2**15)])
def test_a_bad_grid(grid):
    with pytest.raises(eqsat.EqsatError, match="grid"):
        eqsat.Launch(4).grid(grid)


@pytest.mark.parametrize("n", [1, 4, "auto"])
@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("func.func @f() { return }", "only Triton kernels"),
        ("tt.func private @f() { tt.return }", "no kernel"),
        ("tt.func @f(%x: i32) -> i32 { tt.return %x : i32 }", "@f returns values"),
        ("tt.func @f() attributes {eqsat.lanes = 2} { tt.return }", "@f is already blockified"),
    ],
)
def test_what_is_no_kernel(text, complaint, n):
    with pytest.raises(eqsat.EqsatError, match=complaint):
        eqsat.blockify(text, n)


def test_auto_fills_a_wide_machine():
    chosen = eqsat.blockify(ADD, "auto", "tpu-v5e")
    lanes = chosen.launch.lanes
    assert lanes >= 8 and f"tensor<{lanes}x16xf32>" in chosen.mlir
    for fewer in (1, lanes // 2):
        assert chosen.cost_after / lanes < eqsat.blockify(ADD, fewer, "tpu-v5e").cost_after / fewer


def test_auto_leaves_alone_a_kernel_that_would_go_lane_by_lane():
    assert eqsat.blockify(ADD.with_name("locked_sum.ttir"), "auto").launch.lanes == 1


def test_auto_stays_within_what_triton_holds():
    text = ADD.read_text().replace("16", str(2**20)).replace(f"divisibility = {2**20}", "divisibility = 16")
    assert eqsat.blockify(text, "auto", "tpu-v5e").launch.lanes == 1


def test_auto_stops_searching_at_the_time_limit():
    result = eqsat.blockify(ADD, "auto", "tpu-v5e", limits=eqsat.Limits(seconds=0))
    assert (result.launch.lanes, result.stop_reason) == (1, "time-limit")


def test_a_piece_of_a_file_with_only_comments_passes_through():
    result = eqsat.blockify("// RUN: a test's header", 4)
    assert (result.launch, result.mlir.split()) == (None, ["module", "{", "}"])
