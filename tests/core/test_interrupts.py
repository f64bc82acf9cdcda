"""Ctrl-C ends the command cleanly, whatever it is doing."""

import os
import signal
import subprocess
import sys
from concurrent.futures import Executor, Future
from pathlib import Path

import pytest

import eqsat
from eqsat.cli import main
from eqsat.extract import solver
from eqsat.mlir import builds

EXAMPLES = Path(__file__).parents[2] / "examples"
GOOD = EXAMPLES / "transposes.mlir"


def interrupt_on(stage):
    """A profiler that sends the signal just as a function of this name is entered."""

    def profiler(frame, event, callee):
        name = callee.__name__ if event == "c_call" else frame.f_code.co_name if event == "call" else None
        if name == stage:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    return profiler


@pytest.fixture
def ctrl_c_raises():
    """A test run in the background starts with the signal ignored."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    sys.setprofile(None)
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.usefixtures("ctrl_c_raises")
@pytest.mark.parametrize("stage", ["by_block", "parse_and_run_program", "add_structure", "writelines"])
def test_an_interrupt_leaves_the_output_alone(stage, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(solver, "MAX_CHOICES", 0)
    monkeypatch.setattr(solver, "_NEGLIGIBLE", -1)
    output = tmp_path / "out.mlir"
    output.write_text("precious")
    sys.setprofile(interrupt_on(stage))
    options = ["--target", "tpu-v5e", "--numerics", "exact", "-o", str(output)]
    assert main(["opt", str(EXAMPLES / "select_a_head.mlir"), *options]) == 130
    assert (list(tmp_path.iterdir()), output.read_text(), capsys.readouterr().err) == ([output], "precious", "")


def test_mlir_never_calls_back_into_python_while_it_walks():
    parsed, entered = builds.parse(GOOD.read_text()), []
    sys.setprofile(lambda frame, event, _: entered.append(frame.f_code.co_name) if event == "call" else None)
    try:
        operations = builds.walk(parsed.ir, parsed.module.operation, parsed.ir.WalkOrder.PRE_ORDER)
    finally:
        sys.setprofile(None)
    assert len(operations) > 3
    assert len(entered) < len(operations)


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -signal.SIGKILL)],
    ids=["terminal", "command-only", "killed"],
)
def test_no_worker_outlives_the_command(send, number, status, tmp_path):
    steps = "\n".join(f"%v{index + 1} = arith.muli %v{index}, %v0 : i32" for index in range(50_000))
    (tmp_path / "long.mlir").write_text(f"func.func @f(%v0: i32) -> i32 {{ {steps} return %v50000 : i32 }}")
    (tmp_path / "bad.mlir").write_text("oops")
    (tmp_path / "out").mkdir()
    with subprocess.Popen(
        [
            sys.executable,
            "-m",
            "eqsat",
            "opt",
            tmp_path / "bad.mlir",
            tmp_path / "long.mlir",
            "-j2",
            "-o",
            tmp_path / "out",
        ],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        assert "bad.mlir:1:" in command.stderr.readline()  # so the workers have started
        send(command.pid, number)
        _, rest = command.communicate(timeout=60)  # they hold the pipe open for as long as they live
    assert (command.returncode, rest, list((tmp_path / "out").iterdir())) == (status, "", [])


def test_an_interrupted_batch_cancels_its_jobs():
    class Interrupted(Future):
        def result(self):
            raise KeyboardInterrupt

    futures = [Interrupted(), Future()]

    class Idle(Executor):
        remaining = iter(futures)

        def submit(self, *_):
            return next(self.remaining)

    with pytest.raises(KeyboardInterrupt):
        eqsat.optimize_many([GOOD, GOOD], executor=Idle())
    assert futures[1].cancelled()
