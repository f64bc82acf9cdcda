"""The guard of the stored kernels fails when it should. It runs as a script, since its `mosaic` is not the tests'."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks" / "tpu"
NO_RULES = "eqsat.saturate = functools.partial(eqsat.saturate, rules=[])"
CHEAPER_MODEL = "Tpu.cost = lambda self, unit, cost=Tpu.cost: cost(self, unit) / 1000"
DEARER_MODEL = "Tpu.cost = lambda self, unit, cost=Tpu.cost: cost(self, unit) * 2"
NOTHING_LEGAL = "Tpu.accepts = lambda *_: False; Scoped._is_accepted = lambda *_: True"


def guard(*arguments, changes=()):
    imports = [
        "import functools, sys, eqsat, guard",
        "from eqsat.extract.scoping import Scoped",
        "from eqsat.extract.tpu import Tpu",
    ]
    script = "\n".join([*imports, *changes, "sys.exit(guard.main())"])
    command = [sys.executable, "-c", script, "--chip", "v5e", "--suite", "kernels", "--only", "^kv_split$", *arguments]
    done = subprocess.run(command, cwd=BENCHMARKS, capture_output=True, text=True)
    assert "1 outputs" in done.stdout, done.stderr
    return done.returncode, done.stdout


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(BENCHMARKS / "stored", tmp_path / "stored")


def test_a_cheaper_model_does_not_hide_a_lost_rewrite():
    status, report = guard("--diff", changes=[NO_RULES, CHEAPER_MODEL])
    assert status == 1 and "DEARER\n" in report
    assert any(line.startswith("-") and "tpu.memref_bitcast" in line for line in report.splitlines())


def test_a_form_that_is_not_accepted_fails():
    status, report = guard(changes=[NOTHING_LEGAL])
    assert status == 1 and "ILLEGAL" in report


def test_a_dearer_model_fails_until_it_is_recorded(store):
    status, report = guard("--store", store, changes=[DEARER_MODEL])
    assert status == 1 and "DEARER THAN RECORDED" in report
    guard("--store", store, "--reprice", changes=[DEARER_MODEL])
    assert guard("--store", store, changes=[DEARER_MODEL])[0] == 0
    assert (store / "kernels/kv_split.mlir").read_text() == (BENCHMARKS / "stored/kernels/kv_split.mlir").read_text()


def test_an_updated_output_passes_and_is_only_predicted(store):
    guard("--store", store, "--update", changes=[NO_RULES])
    assert guard("--store", store, changes=[NO_RULES])[0] == 0
    [row] = (
        line for line in (store / "costs.csv").read_text().splitlines() if line.startswith("kernels,kv_split,v5e,")
    )
    assert row.endswith(",predicted")


def test_an_edited_kernel_fails(store):
    path = store / "kernels/kv_split.mlir"
    path.write_text(path.read_text().replace("offsets = [0, 1, 0]", "offsets = [0, 0, 0]"))
    status, report = guard("--store", store, "--lower")
    assert status == 1 and "NOT STORED" in report
