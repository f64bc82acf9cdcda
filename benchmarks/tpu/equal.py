#!/usr/bin/env python3
"""Run each optimized kernel of a suite in eqsat's interpreter, against Pallas's `interpret=True` on the original."""

import argparse
import json
import runpy
import sys

import lab
import numpy as np

import eqsat
from eqsat.ir.elements import ELEMENTS

ROUNDED = ("multi_reduction", "tpu.matmul", "math.", "tpu.logistic", "arith.addf")  # XLA fuses a sum with a product


def random_buffers(program):
    [kernel] = program.functions.values()
    rng = np.random.default_rng(0)
    types = [argument.type for argument in kernel.blocks[0].arguments]
    scales = [1 if type.element[0] != "i" else 3 if type.element == "i4" else 40 for type in types]
    numbers = [rng.uniform(-2, 2, type.shape) * scale for type, scale in zip(types, scales, strict=True)]
    return [each.astype(ELEMENTS[type.element].dtype) for each, type in zip(numbers, types, strict=True)]


def run(text, buffers):
    buffers = [buffer.copy() for buffer in buffers]
    eqsat.evaluate(eqsat.parse(text), *buffers)
    return buffers


def agreement(ours, theirs):
    """ "bits", "rounding" or "none"."""
    if all(a.tobytes() == np.asarray(b).tobytes() for a, b in zip(ours, theirs, strict=True)):
        return "bits"
    for a, b in zip(ours, theirs, strict=True):
        tolerance = 1e-4 if a.itemsize == 4 else 2**-7
        a, b = a.astype(np.float64), np.asarray(b).astype(np.float64)
        if not np.allclose(a, b, rtol=tolerance, atol=1e-5 * np.nanmax(np.abs(b), initial=1), equal_nan=True):
            return "none"
    return "rounding"


def same_results(text, other):
    """In our own interpreter, where only a NaN's bits or the order of a sum can differ."""
    buffers = random_buffers(eqsat.parse(text))
    return agreement(run(other, buffers), run(text, buffers)) != "none"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", help="a Python file that defines KERNELS; those with a grid are left out")
    verdicts = []
    for name, kernel in runpy.run_path(parser.parse_args().suite)["KERNELS"].items():
        text = lab.mosaic_of(kernel)
        if "iteration_bounds" in text:
            continue
        buffers, inputs = random_buffers(eqsat.parse(text)), len(kernel.shapes)
        expected, saturation = kernel.function(*buffers[:inputs], interpret=True), eqsat.saturate(text)
        outputs = {saturation.extract(f"tpu-{chip}").mlir for chip in lab.bundles.TOPOLOGIES}
        found = {agreement(run(output, buffers)[inputs:], expected) for output in outputs}
        allowed = {"bits", "rounding"} if any(op in text for op in ROUNDED) else {"bits"}
        verdicts.append(found <= allowed)
        print(json.dumps({"kernel": name, "agreement": sorted(found), "matches": verdicts[-1]}), flush=True)
    print(json.dumps({"kernels": len(verdicts), "matching": sum(verdicts)}))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
