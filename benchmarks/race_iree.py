"""Times TOSA models under IREE on one thread, as written and as optimized, and compares their results.

Runs take turns, and a time is the median. Every argument is an input, so what a model does to its weights counts too.
"""

import argparse
import json
import re
import statistics
import time
from pathlib import Path

import numpy as np
from iree import runtime
from iree.compiler import compile_str

import eqsat

FLAGS = ["--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O2"]


def arguments(text):
    """Floats that keep a deep model finite, positive in vectors since some are variances, and small positions."""
    random = np.random.default_rng(0)
    for spelled in re.findall(r"tensor<([^>]*)>", re.search(r"@main\((.*?)\) ->", text)[1]):
        *extents, element = spelled.split("x")
        shape = tuple(map(int, extents))
        if element == "i64":
            yield random.integers(500, 1000, shape)
        elif len(shape) == 1:
            yield random.uniform(0.5, 1.5, shape).astype(np.float32)
        else:
            yield random.normal(0, np.prod(shape[1:]) ** -0.5, shape).astype(np.float32)


def within_profiles(text):
    """torch-mlir uses f64 and casts i64 to floats. No TOSA profile has either, so IREE refuses the input too."""
    text = text.replace("f64>", "f32>").replace("<0xFFF0000000000000>", "<0xFF800000>")  # that is, -inf
    cast = r"%(\w+) = tosa.cast (%\w+) : \(tensor<([\dx]*)i64>\) -> (tensor<[\dx]*f32>)"
    narrow = r"%narrow\1 = tosa.cast \2 : (tensor<\3i64>) -> tensor<\3i32>\n"
    return re.sub(cast, narrow + r"%\1 = tosa.cast %narrow\1 : (tensor<\3i32>) -> \4", text)


def loaded(text, config):
    compiled = compile_str(within_profiles(text), target_backends=["llvm-cpu"], input_type="tosa", extra_args=FLAGS)
    module = runtime.VmModule.copy_buffer(config.vm_instance, compiled)
    return runtime.load_vm_module(module, config).main


def on_host(results):
    return [each.to_host().copy() for each in (results if isinstance(results, tuple) else [results])]


def race(text, rounds):
    config = runtime.Config("local-sync")
    programs = [loaded(each, config) for each in (text, eqsat.optimize(text).mlir)]
    inputs = [runtime.asdevicearray(config.device, each) for each in arguments(text)]
    wanted, found = (on_host(program(*inputs)) for program in programs)
    error = max(np.abs(got - own).max() / np.abs(own).max() for got, own in zip(found, wanted, strict=True))
    times = [[], []]
    for _ in range(rounds):
        for program, own in zip(programs, times, strict=True):
            start = time.process_time()
            program(*inputs)
            own.append(time.process_time() - start)
    before, after = (round(statistics.median(each) * 1e3, 1) for each in times)
    return {"ms": [before, after], "gain": round(before / after, 3), "error": float(f"{error:.1e}")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=61)
    options = parser.parse_args()
    runtime._binding.disable_leak_checker()  # it complains at exit about every array that was read
    for path in options.models:
        print(json.dumps({"model": path.stem} | race(path.read_text(), options.rounds)), flush=True)


if __name__ == "__main__":
    main()
