"""The half of the oracle that runs where the `triton` wheel is installed. It needs no GPU.

emit FOLDER       writes each kernel's Triton IR
interpret FOLDER  writes each launch, and memory after it; needs TRITON_INTERPRET=1
verify FILE...    prints, as JSON, whether the verifier accepts each file
compile FILE...   the same, for compiling it to a CUDA binary
tuned FOLDER      writes the Triton IR of tuned_kernels.py, and prints each kernel's num_warps as JSON
lower FILE...     for each NAME.wWARPS.ttir, writes the PTX beside it, and prints its bytes of shared memory as JSON
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import triton
from kernels import CASES
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from tuned_kernels import TUNED

TARGET = GPUTarget("cuda", 90, 32)
ELEMENTS = {"float32": "fp32", "float16": "fp16", "int32": "i32"}


class Tensor:
    """As much of a PyTorch tensor as Triton's interpreter uses. It is its own storage, and already on the host."""

    def __init__(self, array: Any) -> None:
        self.array, self.dtype = array, array.dtype

    def data_ptr(self) -> int:
        return int(self.array.ctypes.data)

    def _itself(self, *_: object, **__: object) -> "Tensor":
        return self

    untyped_storage = cpu = new_empty = set_ = copy_ = storage_offset = size = stride = _itself


def emit(folder: str) -> None:
    for name, (kernel, _, arguments, constants) in CASES.items():
        types = [f"*{ELEMENTS[each.dtype.name]}" if isinstance(each, np.ndarray) else "i32" for each in arguments]
        signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants), strict=True))
        options = {"debug": name == "ragged_sums", "sanitize_overflow": False}
        compiled = triton.compile(ASTSource(kernel, signature, constants), TARGET, options)
        Path(folder, f"{name}.ttir").write_text(compiled.asm["ttir"])


def tuned(folder: str) -> None:
    for name, (kernel, types, constants, warps) in TUNED.items():
        plain = [each.rstrip("!") for each in types] + ["constexpr"] * len(constants)
        aligned = {(index,): [["tt.divisibility", 16]] for index, each in enumerate(types) if each.endswith("!")}
        source = ASTSource(kernel, dict(zip(kernel.arg_names, plain, strict=True)), constants, aligned)
        Path(folder, f"{name}.ttir").write_text(triton.compile(source, TARGET, {"num_warps": warps}).asm["ttir"])
    print(json.dumps({name: each.warps for name, each in TUNED.items()}))


def lower(*paths: str) -> None:
    shared = {}
    for path in map(Path, paths):
        compiled = triton.compile(str(path), TARGET, {"num_warps": int(path.suffixes[-2].removeprefix(".w"))})
        path.with_suffix(".ptx").write_text(compiled.asm["ptx"])
        shared[str(path)] = compiled.metadata.shared
    print(json.dumps(shared))


def interpret(folder: str) -> None:
    for name, (kernel, grid, arguments, constants) in CASES.items():
        before = {f"before{index}": np.array(each) for index, each in enumerate(arguments)}
        kernel[grid](*(Tensor(each) if isinstance(each, np.ndarray) else each for each in arguments), **constants)
        after = {f"after{index}": each for index, each in enumerate(arguments)}
        np.savez(Path(folder, name), grid=grid, **before, **after)


def verify(path: str) -> None:
    context = ir.context()
    ir.load_dialects(context)
    if not ir.parse_mlir_module(path, context).verify():
        raise RuntimeError("does not verify")


def judge(stage: Callable[[str], object], *paths: str) -> None:
    verdicts = dict.fromkeys(paths, True)
    for path in paths:
        try:
            stage(path)
        except Exception as error:
            print(f"{path}: {error}", file=sys.stderr)
            verdicts[path] = False
    print(json.dumps(verdicts))


COMMANDS: dict[str, Callable[..., None]] = {
    "emit": emit,
    "tuned": tuned,
    "lower": lower,
    "interpret": interpret,
    "verify": partial(judge, verify),
    "compile": partial(judge, partial(triton.compile, target=TARGET)),
}

if __name__ == "__main__":
    COMMANDS[sys.argv[1]](*sys.argv[2:])
