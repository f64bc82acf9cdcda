"""Runs the manual's launch example, as it stands there, with no GPU. It needs eqsat and `triton` in one environment.

Triton's own code specializes, compiles and launches the kernel. Only the driver and the tensors are stand-ins: a launch
is checked against the compiled signature, and then interpreted by eqsat. No CUDA binary is run.
"""

import contextlib
import os
import re
import runpy
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import triton
from triton.backends.compiler import GPUTarget

import eqsat

MANUAL = Path(__file__).parents[2] / "docs" / "triton.md"
DEFAULT_WARPS = 4
LAUNCHES: list[str] = []


class Tensor(np.ndarray):
    def data_ptr(self) -> int:
        return 0  # as well aligned as a fresh tensor on a GPU


def launcher(source: Any, metadata: Any) -> Any:
    def launch(x: int, y: int, z: int, *rest: Any) -> None:
        arguments = rest[6:]  # after the stream, the function, two of metadata and two hooks
        kinds = ["*" if isinstance(each, Tensor) else "i" for each in arguments]
        assert kinds == [each[0] for each in source.signature.values()], f"{kinds} for {source.signature}"
        eqsat.evaluate(source.src, *arguments, grid=(x, y, z))
        LAUNCHES.append(f"launched {(x, y, z)} with {len(arguments)} arguments and {metadata.num_warps} warps")

    return launch


def main() -> None:
    [example] = re.findall(r"^```py\n(.*?)^```$", MANUAL.read_text(), re.MULTILINE | re.DOTALL)
    random = np.random.default_rng(0)
    sys.modules["torch"] = SimpleNamespace(
        rand=lambda count, device: random.random(count, np.float32).view(Tensor),
        empty_like=lambda like: np.full_like(like, np.nan),
        equal=np.array_equal,
        Tensor=Tensor,
    )
    utilities = SimpleNamespace(
        get_device_properties=lambda device: {"max_shared_mem": 227 * 1024},
        load_binary=lambda *_: (object(), object(), 0, 0, 1024),
        unload_module=lambda module: None,
    )
    driver = SimpleNamespace(
        get_current_target=lambda: GPUTarget("cuda", 90, 32),
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 0,
        launcher_cls=launcher,
        utils=utilities,
    )
    triton.runtime.driver.set_active(driver)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["TRITON_CACHE_DIR"] = folder
        Path("example.py").write_text(example)
        names = runpy.run_path(str(Path("example.py").resolve()))
    assert names["kernel"].metadata.num_warps == names["original"].metadata.num_warps != DEFAULT_WARPS
    [launched] = LAUNCHES
    print(launched)


if __name__ == "__main__":
    main()
