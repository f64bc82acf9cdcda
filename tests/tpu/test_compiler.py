"""Against Google's TPU compiler. Each script loads libtpu with its own flags, so each runs in its own process."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from mosaic import optimized, reshape

from eqsat.extract.tpu import CHIPS, Tpu

pytestmark = pytest.mark.libtpu

BENCHMARKS = Path(__file__).parents[2] / "benchmarks" / "tpu"


def summary(*arguments, stdin=None):
    done = subprocess.run([sys.executable, *arguments], cwd=BENCHMARKS, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_packed_strided_stores_compile_on_every_chip():
    text = reshape("64x1024xbf16", "64x8x128xbf16")
    outputs = {chip.name: optimized(text, Tpu(chip, fuses_reshapes=False)) for chip in CHIPS}
    assert all("tpu.strided_store" in output for output in outputs.values())
    script = "import json, lab; print(json.dumps([lab.measured(t, c) for c, t in json.loads(input()).items()]))"
    assert all("bundles" in answer for answer in summary("-c", script, stdin=json.dumps(outputs)))


def test_plain_kernels_gain_as_much_as_their_tuned_twins():
    found = summary("bundles.py", "kernels.py", "--through", "eqsat")
    assert found["optimized_gain"] >= found["tuned_gain"] and found["worst"] >= 0.98


def test_production_kernels_are_unharmed():
    assert summary("bundles.py", "production.py", "--through", "eqsat")["worst"] >= 0.98


def test_optimized_kernels_match_the_pallas_interpreter():
    assert summary("equal.py", "kernels.py") == {"kernels": 22, "matching": 22}


def test_random_kernels_still_compile():
    found = summary("fuzz.py", "--kernels", "12", "--chip", "v6e", "--scrambled")
    assert found["rewritten"] > 0 and found["faults"] == 0
