#!/usr/bin/env python3
"""Count the vreg-level ops that Mosaic's open-source layout passes make of each kernel, for v5e. Needs no libtpu.

    vregs.py out/*.mlir --python OLD/bin/python --through 'eqsat opt --split-input-file --target tpu-v5e'

Run it with jax 0.12.1. OLD is an environment with `jax==0.8.0 jaxlib==0.8.0`; jaxlib 0.9.2 no longer has the passes.
That is an older compiler, and it stops before scheduling: a count shows a direction, and is not bundles. A loop body
counts once, a matmul as one op, and DMAs not at all. A kernel that those passes refuse as written is left out.
"""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

os.environ.update(TPU_SKIP_MDS_QUERY="1", JAX_PLATFORMS="cpu")

from jax._src.interpreters import mlir
from jax._src.lib import tpu
from jaxlib.mlir import ir
from jaxlib.mlir.passmanager import PassManager

SPLIT = "\n// -----\n"
CHIP = "hardware-generation=5"
TILE = f"{CHIP} sublane-count=8 lane-count=128"
MXU = "mxu-contracting-size=128 mxu-noncontracting-size=128"
PASSES = [
    "mosaic-serde{serialize=false}",
    f"func.func(tpu-infer-memref-layout{{{TILE}}})",
    "canonicalize,cse",
    f"func.func(tpu-canonicalize-mosaic{{{CHIP} compatibility-mode=true}})",
    "canonicalize,cse",
    f"func.func(tpu-infer-vector-layout{{{TILE}}})",
    f"func.func(tpu-relayout-insertion{{{TILE}}})",
    f"func.func(tpu-apply-vector-layout{{{TILE} {MXU} max-sublanes-in-scratch=72}})",
    "canonicalize,cse",
]
FREE = {"arith.constant", "tpu.bitcast_vreg", "tpu.unroll_vectors", "tpu.roll_vectors"}


def lowered(text, passes):
    context = mlir.make_ir_context()
    tpu.register_dialect(context)
    context.allow_unregistered_dialects = True
    with context, ir.Location.unknown():
        module = ir.Module.parse(text)
        PassManager.parse(f"builtin.module({','.join(passes)})").run(module.operation)
    return module


def in_old_spelling(text):
    text = re.sub(r"(?m)^\s*tpu\.(enqueue_dma|wait_dma).*$", "", text)
    text = re.sub(r"tpu\.logistic (\S+) : (\S+) -> \S+", r"math.tanh \1 : \2", text)  # it is newer than the passes
    module = lowered(text, ["mosaic-serde{serialize=true target-version=4}"])
    return re.sub(
        r"add = false, |, transpose_lhs_hint = false", "", module.operation.get_asm(print_generic_op_form=True)
    )


def count(text):
    """Runs under the old jaxlib."""
    names = []

    def visit(op):
        if any(str(value.type).startswith("vector") for value in [*op.operands, *op.results]):
            names.append(op.name)
        return ir.WalkResult.ADVANCE

    module = lowered(text, PASSES)
    module.operation.walk(visit)
    return sum(name not in FREE for name in names)


def counted(text, python):
    """The count, or why there is none. Each kernel has a process, since the passes abort on some."""
    try:
        done = subprocess.run(
            [python, __file__, "--count"], input=in_old_spelling(text), capture_output=True, text=True
        )
    except ir.MLIRError as error:
        return " ".join(str(error).split())[:200]
    return " ".join(done.stderr.split("MLIRError")[-1].split())[:200] if done.returncode else int(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kernels", nargs="+", type=Path, help="files of Mosaic text, as mosaic.py writes them")
    parser.add_argument("--python", required=True, help="a Python that has jaxlib 0.8.0")
    parser.add_argument(
        "--through", required=True, help="a command from Mosaic modules, split by // -----, to the same"
    )
    options = parser.parse_args()
    texts = [(path.stem, text) for path in options.kernels for text in path.read_text().split(SPLIT)]
    joined = SPLIT.join(text for _, text in texts)
    outputs = subprocess.run(
        shlex.split(options.through), input=joined, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    gains, refused = [], 0
    for (name, text), output in zip(texts, re.split(r"(?m)^// -----$", outputs), strict=True):
        row = {"kernel": name, "written": counted(text, options.python)}
        if isinstance(row["written"], int):
            row["optimized"] = row["written"] if output.split() == text.split() else counted(output, options.python)
            if isinstance(row["optimized"], int):
                gains.append(max(row["written"], 1) / max(row["optimized"], 1))
            else:
                refused += 1
        print(json.dumps(row), flush=True)
    summary = {"kernels": len(texts), "counted": len(gains), "refused_once_optimized": refused}
    if gains:
        summary |= {"gain": round(statistics.geometric_mean(gains), 3), "worst": round(min(gains), 3)}
    print(json.dumps(summary | {"gaining_5_percent": sum(gain >= 1.05 for gain in gains)}))
    return int(refused > 0)


if __name__ == "__main__":
    if sys.argv[1:] == ["--count"]:
        print(count(sys.stdin.read()))
    else:
        sys.exit(main())
