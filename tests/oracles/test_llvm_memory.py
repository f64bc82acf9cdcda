"""Loads and stores on buffers with gaps, overlaps and packed lanes, against LLVM's lowering and JIT."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import eqsat
from eqsat.interpret import CannotRun, Undefined
from eqsat.ir.elements import ELEMENTS, to_bits

SEARCH = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "random_memory.py"))
pytestmark = pytest.mark.skipif(not (SEARCH["OPT"] and SEARCH["RUNNER"]), reason="needs mlir-opt and mlir-runner")


def interpreted(case):
    memory, dtype = case.memory(), ELEMENTS[case.element].dtype
    strides = [stride * dtype.itemsize for stride in case.strides]
    buffer = np.ndarray(case.shape, dtype, memory, case.offset * dtype.itemsize, strides)
    try:
        results = eqsat.evaluate(str(case), buffer, *case.indices)
    except (CannotRun, Undefined):
        return None
    return [*(to_bits(each, case.element).reshape(-1).tolist() for each in results), memory.view(np.int8).tolist()]


@pytest.mark.soak
def test_the_interpreter_has_llvms_addresses():
    cases = [SEARCH["Case"](seed, True, ("i16", "i1", "i2", "i4"), views=False) for seed in range(200)]
    # A narrow value that is loaded and stored may take its padding along.
    cases = [case for case in cases if not case.copies or ELEMENTS[case.element].bits >= 8]
    ours = {case: found for case in cases if (found := interpreted(case))}
    assert len(ours) > 60
    theirs = SEARCH["under_llvm"](ours, "".join(map(str, ours)))
    assert [str(case) for case, found in zip(ours, theirs, strict=True) if ours[case] != found] == []


@pytest.mark.soak
def test_optimized_programs_do_the_same():
    wrong, counts = SEARCH["search"](range(40), llvm=True)
    assert not wrong and counts["changed"] >= 10
