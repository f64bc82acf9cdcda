#!/usr/bin/env python3
"""Write the Mosaic modules of each kernel of a suite into a folder. Needs jax alone: no TPU and no libtpu.

mosaic.py kernels.py out/ --chip v6e
"""

import argparse
import contextlib
import os
import runpy
from pathlib import Path
from unittest import mock

os.environ.update(TPU_SKIP_MDS_QUERY="1", JAX_PLATFORMS="cpu")

import jax
from jax._src import tpu_custom_call
from jaxlib.mlir import ir

KINDS = {"v4": "TPU v4", "v5e": "TPU v5e", "v5p": "TPU v5p", "v6e": "TPU v6e", "v7x": "TPU7x"}


@contextlib.contextmanager
def mosaic_passed_through(rewrite):
    """Send each kernel's Mosaic module, as text, through `rewrite` on its way to the compiler."""
    serialize = tpu_custom_call._lower_mosaic_module_to_asm

    def hook(module, **options):
        with module.context:
            return serialize(ir.Module.parse(rewrite(str(module))), **options)

    with mock.patch.object(tpu_custom_call, "_lower_mosaic_module_to_asm", hook):
        yield


def modules_of(kernel, chip="v5e"):
    """The text of each Pallas call in a suite's kernel."""
    texts = []
    device = jax.sharding.AbstractDevice(device_kind=KINDS[chip], num_cores=1, platform="tpu")
    mesh = jax.sharding.AbstractMesh((1,), ("chip",), (jax.sharding.AxisType.Auto,), abstract_device=device)
    arguments = [jax.ShapeDtypeStruct(*each) for each in kernel.shapes]
    with mosaic_passed_through(lambda text: texts.append(text) or text), jax.sharding.use_abstract_mesh(mesh):
        # A new function each time, or JAX answers from its cache and the hook sees nothing.
        jax.jit(lambda *arrays: kernel.function(*arrays)).trace(*arguments).lower(lowering_platforms=("tpu",))
    return texts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", type=Path, help="a Python file that defines KERNELS")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--chip", choices=KINDS, default="v5e")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name, kernel in runpy.run_path(str(options.suite))["KERNELS"].items():
        (options.folder / f"{name}.mlir").write_text("\n// -----\n".join(modules_of(kernel, options.chip)))


if __name__ == "__main__":
    main()
