"""One failure stays one failure, and none gives a traceback."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from eqsat.cli import check_rules, main, opt

ROOT = Path(__file__).parents[2]
GOOD, OTHER = str(ROOT / "examples/bias_add.mlir"), str(ROOT / "examples/transposes.mlir")
COMMAND = [sys.executable, "-m", "eqsat"]
forks = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
_optimize = opt._optimize


def run(command, **options):
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120, **options)


def die_on_doomed(options, limits, job):
    if "doomed" in job.filename:
        os.kill(os.getpid(), signal.SIGKILL)
    return _optimize(options, limits, job)


def die_on_first(options, place):
    if place == 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return 1, "holds", ""


@forks
def test_a_killed_worker_fails_only_its_file(tmp_path, monkeypatch, capsys):
    names = ["a", "doomed1", "doomed2", "doomed3", "b", "c"]
    inputs = [str(shutil.copy(GOOD, tmp_path / name)) for name in names]
    (tmp_path / "out").mkdir()
    monkeypatch.setattr(opt, "_optimize", die_on_doomed)
    assert main(["opt", *inputs, "-j2", "-o", str(tmp_path / "out")]) == 1
    assert sorted(os.listdir(tmp_path / "out")) == ["a", "b", "c"]
    assert [line.partition(" (")[0] for line in capsys.readouterr().err.splitlines()] == [
        f"eqsat: error: {name}: its worker was ended by signal 9" for name in inputs[1:4]
    ]


@forks
def test_a_killed_worker_fails_only_its_rule(monkeypatch, capsys):
    monkeypatch.setattr(check_rules, "_checked", die_on_first)
    assert main(["check-rules", "-j2"]) == 1
    printed = capsys.readouterr().out
    assert (printed.count("NOT SHOWN"), printed.count("ended by signal 9")) == (1, 1)
    assert printed.count("holds") > 100


def test_an_unwritable_output_fails_only_its_file(tmp_path, capsys):
    (tmp_path / "bias_add.mlir").mkdir()
    assert main(["opt", GOOD, OTHER, "-o", str(tmp_path)]) == 1
    assert capsys.readouterr().err == f"eqsat: error: {tmp_path}/bias_add.mlir: Is a directory\n"
    assert "func.func" in (tmp_path / "transposes.mlir").read_text()


def test_an_output_may_have_the_longest_name(tmp_path):
    assert main(["opt", GOOD, "-o", str(tmp_path / ("a" * 255))]) == 0


def little_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.fixture
def inert(tmp_path_factory):
    """Its output is long, and it needs no temporary file."""
    path = tmp_path_factory.mktemp("input") / "in.mlir"
    path.write_text(f"func.func @{'f' * 200}() {{ return }}")
    return path


def run_with_little_room(flags, *arguments, **options):
    environment = os.environ | {"PYTHONUNBUFFERED": ""}
    return run([sys.executable, flags, *COMMAND[1:], *arguments], preexec_fn=little_room, env=environment, **options)


def test_a_full_disk_leaves_the_outputs_alone(inert, tmp_path):
    output = tmp_path / inert.name
    output.write_text("precious")
    done = run_with_little_room("-B", "opt", inert, GOOD, "-o", tmp_path)
    assert done.stderr.splitlines() == [
        f"eqsat: error: {output}: File too large",
        f"eqsat: error: {GOOD}: cannot write to the temporary folder (TMPDIR): File too large",
    ]
    assert (done.returncode, list(tmp_path.iterdir()), output.read_text()) == (1, [output], "precious")


@pytest.mark.parametrize(("flags", "arguments"), [("-Bu", ["opt"]), ("-B", ["cost", GOOD]), ("-B", ["--help"])])
def test_a_full_standard_output_is_one_line(flags, arguments, inert, tmp_path):
    with open(tmp_path / "out", "w") as output:
        done = run_with_little_room(flags, *arguments, stdout=output, input=inert.read_text())
    assert (done.returncode, done.stderr) == (1, "eqsat: error: <stdout>: File too large\n")


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_a_closed_pipe_is_silent(closed_pipe):
    done = run([*COMMAND, "opt", GOOD], stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (1, "")


def test_files_are_written_though_nobody_reads_the_reports(closed_pipe, tmp_path):
    done = subprocess.run([*COMMAND, "opt", GOOD, OTHER, "--explain", "-o", tmp_path], stderr=closed_pipe)
    assert (done.returncode, len(os.listdir(tmp_path))) == (0, 2)


def test_closed_streams_are_errors():
    done = run([*COMMAND, "opt", "-", GOOD], preexec_fn=lambda: os.closerange(0, 2))
    assert done.returncode == 1
    assert done.stderr.splitlines() == [f"eqsat: error: <{name}>: Bad file descriptor" for name in ("stdin", "stdout")]


@pytest.mark.parametrize("module", ["argparse", "numpy", "datetime", "iree"])
def test_ctrl_c_during_an_import(module, tmp_path):
    script = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(
    lambda event, about: event == "import" and about[0].startswith({module!r}) and signal.raise_signal(signal.SIGINT)
)
from eqsat.cli import main
sys.exit(main())"""
    done = run([sys.executable, "-c", script, "opt", GOOD, "-o", tmp_path / "out.mlir"])
    assert (done.returncode, done.stderr, os.listdir(tmp_path)) == (130, "", [])


@pytest.mark.parametrize("command", ["opt", "check-rules"])
@pytest.mark.parametrize("count", ["0", "-1", "two"])
def test_a_wrong_number_of_workers(command, count, capsys):
    with pytest.raises(SystemExit, match=r"^2$"):
        main([command, "-j", count])
    assert f"-j: takes a number from 1 up, not {count}" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["opt", "cost"])
@pytest.mark.parametrize(
    ("body", "dialects"),
    [
        ("%0 = complex.create %x, %x : complex<f32>  %1 = llvm.fneg %x : f32", "complex, llvm"),
        ("%0 = arith.constant 1.0 : f32  %1 = llvm.fadd %x, %0 : f32", "llvm"),
        ("%0 = arith.negf %x : f32  %1 = llvm.fneg %0 : f32", None),
        ("", None),
    ],
)
def test_a_note_when_nothing_was_modelled(command, body, dialects, tmp_path, capsys):
    path = tmp_path / "in.mlir"
    path.write_text(f"func.func @f(%x: f32) {{ {body} return }}")
    assert main([command, str(path)]) == 0
    note = f"{path}: note: nothing was modelled, so no rule applies; its ops are from: {dialects}\n"
    assert capsys.readouterr().err == (note if dialects else "")


def test_the_clone_is_importable_without_an_editable_install():
    """After `pip install .`, the clone's own folder still comes first on the path."""
    script = f"""
import sys
sys.meta_path[:] = [each for each in sys.meta_path if "editable" not in each.__module__]
import eqsat.extract.tpu, eqsat.rulesets.blockify
sys.exit(not len(eqsat.default_rules()) or not eqsat.__file__.startswith({str(ROOT)!r}))"""
    done = run([sys.executable, "-c", script], cwd=ROOT)
    assert (done.returncode, done.stderr) == (0, "")
