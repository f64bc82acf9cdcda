import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from eqsat.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
GOOD, OTHER = str(EXAMPLES / "bias_add.mlir"), str(EXAMPLES / "transposes.mlir")


@pytest.fixture
def bad(tmp_path):
    path = tmp_path / "bad.mlir"
    path.write_text("func.func @f() {\n  oops\n}\n")
    return str(path)


def test_standard_output_holds_only_mlir(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((EXAMPLES / "requantize.mlir").read_bytes())))
    assert main(["opt", "--explain"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("module {")
    assert "cast_" not in out
    assert "<stdin>: note: @requantize: block_scaled_round_trip assumes" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{bad}"], "bad.mlir:2:3: "),
        ([GOOD, "--target", "tpu-v9"], "unknown target 'tpu-v9'; choose from generic, tpu-v4"),
        (["missing.mlir"], "missing.mlir: No such file"),
        ([GOOD, "--node-limit", "-1"], "must be zero or more"),
        ([GOOD, OTHER], "-o names an existing folder"),
    ],
)
def test_an_error_is_one_line_and_leaves_the_output_alone(arguments, message, bad, tmp_path, capsys):
    output = tmp_path / "out.mlir"
    output.write_text("precious")
    assert main(["opt", *(each.replace("{bad}", bad) for each in arguments), "-o", str(output)]) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), output.read_text()) == ("", 1, "precious")
    assert message in err


def test_bytes_that_are_not_text(tmp_path, capsys):
    (tmp_path / "in.mlir").write_bytes(b"// fine\n// caf\xe9\n")
    assert main(["opt", str(tmp_path / "in.mlir")]) == 1
    assert "in.mlir:2:7: not UTF-8 text" in capsys.readouterr().err


def test_a_file_can_be_optimized_in_place(tmp_path):
    path = tmp_path / "in.mlir"
    path.write_text(Path(GOOD).read_text())
    assert main(["opt", str(path), "-o", str(path)]) == 0
    assert "tosa.tile" not in path.read_text()
    assert list(tmp_path.iterdir()) == [path]


def test_chunks_keep_their_line_numbers_and_survive_a_bad_neighbour(bad, tmp_path, capsys):
    good = Path(GOOD).read_text()
    (tmp_path / "all.mlir").write_bytes(
        "// -----\n".join([good, Path(bad).read_text(), good]).replace("\n", "\r\n").encode()
    )
    assert main(["opt", str(tmp_path / "all.mlir"), "--split-input-file"]) == 1
    out, err = capsys.readouterr()
    assert [chunk.count("tosa.add") for chunk in out.split("// -----\n")] == [1, 0, 1]
    assert f"all.mlir:{good.count(chr(10)) + 3}:3: " in err


def test_a_result_cut_short_says_so(capsys):
    assert main(["opt", GOOD, "--time-limit", "0"]) == 0
    assert "cut short by the time limit" in capsys.readouterr().err


def test_cost_as_json(capsys):
    assert main(["cost", GOOD, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["units"] == {"elements": 3 * 64 * 256, "ops": 3}


def test_rules_are_listed(capsys):
    assert main(["rules"]) == 0
    assert "views_compose" in capsys.readouterr().out


def run(*arguments, **environment):
    return subprocess.run([sys.executable, *arguments], env=os.environ | environment, capture_output=True, text=True)


def test_several_files_in_parallel(bad, tmp_path):
    (tmp_path / "out").mkdir()
    done = run("-m", "eqsat", "opt", GOOD, bad, OTHER, "-j", "2", "-o", tmp_path / "out")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["bias_add.mlir", "transposes.mlir"]


def test_the_output_does_not_depend_on_the_hash_seed():
    files = sorted(EXAMPLES.glob("*.mlir"))
    first, second = (run("-m", "eqsat", "opt", *files, "--target", "tpu-v5e", PYTHONHASHSEED=seed) for seed in "12")
    assert first.returncode == 0
    assert first.stdout == second.stdout


def test_jax_and_highs_load_only_when_needed():
    done = run("-X", "importtime", "-m", "eqsat", "opt", GOOD)
    assert done.returncode == 0
    assert "jax" not in done.stderr
    assert "highspy" not in done.stderr
