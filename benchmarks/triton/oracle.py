"""Checks eqsat against real Triton, which may live in another environment and needs no GPU.

1. Our interpreter must leave the memory that TRITON_INTERPRET=1 does, on each kernel of kernels.py as Triton emits it,
   after `opt`, and after blockifying.
2. Triton's verifier must accept those kernels and any given files, after `opt` and after `--blockify 4`. With
   --compile, Triton must also compile each to a CUDA binary, which takes minutes for very large blocks.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import eqsat
from eqsat.interpret import CannotRun

LANES = (1, 2, 4, 8)
TOLERANCE = 1e-5  # sums are taken in another order, and NumPy's exp is not correctly rounded


def real_triton(python: str, folder: Path, *arguments: object, **variables: str) -> str:
    command = [python, str(Path(__file__).with_name("real_triton.py")), *map(str, arguments)]
    variables |= {"TRITON_CACHE_DIR": str(folder / "cache"), "TRITON_DEFAULT_FP_FUSION": "0"}
    return subprocess.run(command, env=os.environ | variables, check=True, stdout=subprocess.PIPE, text=True).stdout


def largest_error(path: Path) -> float:
    """Over the kernel as it is and at each number of lanes. An integer that differs at all counts as infinite."""
    launch = np.load(path.with_suffix(".npz"))
    grid, count = tuple(launch["grid"]), len(launch) // 2
    blockified = [eqsat.blockify(path, lanes) for lanes in LANES]
    errors = []
    for program, contract in [(path, eqsat.Launch(1)), *((each.mlir, each.launch) for each in blockified)]:
        arrays = [launch[f"before{index}"].copy() for index in range(count)]
        arguments = [each if each.ndim else int(each) for each in arrays]
        eqsat.evaluate(program, *arguments, *contract.arguments(grid), grid=contract.grid(grid))
        for index, ours in enumerate(arrays):
            theirs = launch[f"after{index}"]
            error = np.max(abs(ours.astype(float) - theirs) / np.maximum(abs(theirs), 1))
            errors.append(np.inf if np.isnan(error) or (error and ours.dtype.kind != "f") else error)
    return max(errors)


def interpreters_agree(kernels: list[Path]) -> bool:
    agree = True
    print(f"{'kernel':<40} largest error against TRITON_INTERPRET=1")
    for path in kernels:
        try:
            error = largest_error(path)
            print(f"{path.stem:<40} {error:.1e}{'' if error <= TOLERANCE else '  DIFFERS'}")
            agree &= error <= TOLERANCE
        except CannotRun as reason:
            print(f"{path.stem:<40} {reason}")
    return agree


def triton_accepts(python: str, folder: Path, stage: str, kernels: list[Path]) -> bool:
    accepts = True
    variants = {}
    for number, path in enumerate(kernels):
        texts = path.read_text(), eqsat.optimize(path).mlir, eqsat.blockify(path, 4).mlir
        variants[path] = {folder / f"judged-{number}-{index}.ttir": text for index, text in enumerate(texts)}
        for file, text in variants[path].items():
            file.write_text(text)
    verdicts = json.loads(real_triton(python, folder, stage, *(file for each in variants.values() for file in each)))
    print(f"\n{stage:<40} {'input':<10} {'opt':<10} {'blockify 4':<10} loops over lanes")
    for path, texts in variants.items():
        passed = [verdicts[str(file)] for file in texts]
        _, plain, blockified = (text.count("scf.for ") for text in texts.values())
        words = " ".join(f"{'ok' if each else 'REJECTED':<10}" for each in passed)
        print(f"{path.stem:<40} {words} {blockified - plain}")
        accepts &= all(passed[1:])
    return accepts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, help="more Triton IR for the second check")
    parser.add_argument("--triton-python", default=sys.executable, help="a Python with triton and numpy")
    parser.add_argument("--compile", dest="stage", action="store_const", const="compile", default="verify")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        real_triton(options.triton_python, folder, "emit", folder)
        real_triton(options.triton_python, folder, "interpret", folder, TRITON_INTERPRET="1")
        kernels = sorted(folder.glob("*.ttir"))
        agree = interpreters_agree(kernels)
        accepts = triton_accepts(options.triton_python, folder, options.stage, kernels + options.files)
    return 0 if agree and accepts else 1


if __name__ == "__main__":
    sys.exit(main())
