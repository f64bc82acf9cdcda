"""Times StableHLO programs on XLA's CPU back end, as written and after each command, and compares their results.

    race_xla.py MODELS/*.mlir --through 'eqsat opt --target xla-cpu' --enzyme ENV/bin/python

Needs jax 0.12.1. ENV is an environment with `enzyme-ad==0.0.16`. One thread; runs are interleaved, and a time is the
median CPU time. Under 5% is noise, and at times 9%. A result is wrong if it is off by over a thousandth of its largest
element.
"""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import time
from pathlib import Path

os.environ.update(JAX_PLATFORMS="cpu", XLA_FLAGS="--xla_cpu_multi_thread_eigen=false")

import jax
import jax.extend.backend
import numpy as np
from jax._src.lib import xla_client

jax.config.update("jax_enable_x64", True)
DTYPES = {
    "f32": "float32",
    "f64": "float64",
    "bf16": "bfloat16",
    "i1": "bool",
    "i32": "int32",
    "i64": "int64",
    "ui32": "uint32",
}
ENZYME = """
import sys
from enzyme_ad.jax import enzyme_call, full_optimization_pass_pipeline
passes = full_optimization_pass_pipeline() + ",tensor-empty-raise,drop-unsupported-attributes"
name, text = enzyme_call.run_pass_pipeline([], sys.stdin.read(), passes)
print(text.replace(f"func.func private @{name}(", "func.func public @main("))
"""


def compiled(text):
    backend = jax.extend.backend.get_backend("cpu")
    return backend.compile_and_load(text, xla_client.DeviceList((backend.devices()[0],)), xla_client.CompileOptions())


def arguments(text):
    """Small floats, positive in vectors since some are variances; true masks; tokens and positions under 1000."""
    random = np.random.default_rng(0)
    for spelled in re.findall(r"tensor<([^>]*)>", re.search(r"@main\((.*?)\) ->", text)[1]):
        *extents, element = spelled.split("x")
        shape = tuple(map(int, extents))
        if "f" not in element:
            values = random.integers(500, 1000, shape)
        else:
            values = random.uniform(0.5, 1.5, shape) if len(shape) == 1 else random.normal(0, 0.05, shape)
        yield jax.numpy.asarray(values, DTYPES[element])


def agree(results, expected):
    sizes = [np.abs(np.asarray(each, np.float64)).max(initial=0) for each in expected]
    assert np.isfinite(sizes).all(), "the program as written gives no finite result on these inputs"
    noise = 1e-6 * max(sizes)  # some gradients are 0 but for rounding
    return all(
        got.shape == wanted.shape
        and np.allclose(np.asarray(got, np.float64), np.asarray(wanted, np.float64), 0, 1e-3 * size + noise)
        for got, wanted, size in zip(results, expected, sizes, strict=True)
    )


def race(text, commands, rounds):
    runs = {
        name: subprocess.run(command, input=text, capture_output=True, text=True) for name, command in commands.items()
    }
    assert not runs["ours"].returncode, runs["ours"].stderr[-500:]
    failed = [name for name, run in runs.items() if run.returncode]  # the peer, which then counts as doing nothing
    texts = [text] + [text if run.returncode else run.stdout for run in runs.values()]
    programs, inputs = list(map(compiled, texts)), list(arguments(text))
    wanted, *results = jax.block_until_ready([program.execute(inputs) for program in programs])
    times = [[] for _ in programs]
    for _ in range(rounds):
        for program, own in zip(programs, times, strict=True):
            start = time.process_time()
            jax.block_until_ready(program.execute(inputs))
            own.append(time.process_time() - start)
    written, *others = map(statistics.median, times)
    row = {"ms": round(written * 1e3, 1)} | {
        name: round(written / each, 3) for name, each in zip(commands, others, strict=True)
    }
    return row | {
        "failed": failed,
        "wrong": [name for name, got in zip(commands, results, strict=True) if not agree(got, wanted)],
    }


def main():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # before XLA starts its threads
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--through", required=True, help="a command from StableHLO text on stdin to the same on stdout")
    parser.add_argument("--enzyme", help="a Python that has Enzyme-JAX, the peer")
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    commands = {"ours": shlex.split(options.through)} | (
        {"enzyme": [options.enzyme, "-c", ENZYME]} if options.enzyme else {}
    )
    rows = []
    for path in options.models:
        rows.append({"model": path.stem} | race(path.read_text(), commands, options.rounds))
        print(json.dumps(rows[-1]), flush=True)
    summary = {name: round(statistics.geometric_mean(row[name] for row in rows), 3) for name in commands}
    print(
        json.dumps(
            summary | {"worst": min(row["ours"] for row in rows), "wrong": sum("ours" in row["wrong"] for row in rows)}
        )
    )


if __name__ == "__main__":
    main()
