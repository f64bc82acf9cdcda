"""Compiles Mosaic text directly, and remembers each answer in build/, so that a second run is free."""

import functools
import hashlib
import json
import re
from pathlib import Path

import bundles  # before JAX: it sets the environment that libtpu reads
import jax
import jax.numpy as jnp
from jax._src import tpu_custom_call
from jax._src.interpreters import mlir
from jax._src.pallas.mosaic.lowering import LoweringException
from jax.experimental import topologies
from jaxlib.mlir import ir
from jaxlib.mosaic.python import tpu
from mosaic import modules_of

CACHE = Path(__file__).parents[2] / "build" / f"bundles-jax-{jax.__version__}"
DTYPES = {"f32": jnp.float32, "bf16": jnp.bfloat16, "i32": jnp.int32, "i16": jnp.int16, "i8": jnp.int8}
DTYPES |= {"f8E4M3FN": jnp.float8_e4m3fn, "f8E5M2": jnp.float8_e5m2, "i4": jnp.int4, "f16": jnp.float16}


@functools.cache
def _sharding(chip):
    device = topologies.get_topology_desc(bundles.TOPOLOGIES[chip], "tpu").devices[0]
    return jax.sharding.make_single_device_sharding(device)


def mosaic_of(kernel, chip="v5e"):
    """The text of a suite's kernel, without compiling it."""
    return modules_of(kernel, chip)[0]


def _compile(text, chip):
    signature = re.search(r"func\.func @\w+\((.*?)\) ", text)[1]
    *inputs, output = (
        jax.ShapeDtypeStruct(tuple(map(int, extents.split("x")[:-1])), DTYPES[element], sharding=_sharding(chip))
        for extents, element in re.findall(r"memref<((?:\d+x)+)(\w+)", signature)
    )
    for dump in Path(bundles.DUMPS.name).iterdir():
        dump.unlink()
    with mlir.make_ir_context() as context, ir.Location.unknown():
        tpu.register_dialect(context)
        call = tpu_custom_call.as_tpu_kernel(ir.Module.parse(text), output, kernel_name="kernel")
    jax.jit(call).lower(*inputs).compile()
    for report in bundles.kernel_reports():
        if "-copy" in report.name:
            report.unlink()  # a copy that XLA put around the kernel
    [report] = bundles.kernel_reports()
    count = int(re.search(r"total scheduled bundles:\s+(\d+)", report.read_text())[1])
    return {"bundles": count, "units": {name: used for name, (used, _) in bundles.unit_usage().items()}}


def measured(text, chip):
    """{"bundles", "units"} or {"error"} for a kernel without a grid, whose last buffer is taken as its output."""
    path = CACHE / chip / hashlib.sha256(text.encode()).hexdigest()[:24]
    if not path.exists():
        try:
            answer = _compile(text, chip)
        except jax.errors.JaxRuntimeError as error:
            answer = {"error": " ".join(str(error).split())[:400]}
        except Exception as error:
            if "Mosaic" not in type(error).__name__ + str(error):
                raise
            answer = {"error": " ".join(str(error).split())[:400]}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(answer))
    return json.loads(path.read_text())


def lowered(kernels):
    """The (name, text) of each (name, kernel) that Pallas can lower."""
    for name, kernel in kernels:
        try:
            yield name, mosaic_of(kernel)
        except (NotImplementedError, ValueError, LoweringException):
            continue
