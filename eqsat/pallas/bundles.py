"""Counts a kernel's bundles with libtpu. That reads its flags once, as it loads, so it gets a process of its own."""

import os
import pickle
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from eqsat.ir import EqsatError

if TYPE_CHECKING:
    from eqsat.pallas.jax_internals import Kernel

_TOPOLOGIES = {"v4": "v4:2x2x1", "v5e": "v5e:2x2", "v5p": "v5p:2x2x1", "v6e": "v6e:2x2", "v7x": "tpu7x:2x2x1"}
_ENVIRONMENT = {
    "TPU_SKIP_MDS_QUERY": "1",  # or libtpu looks for a cloud metadata server
    "JAX_PLATFORMS": "cpu",
    "TPU_ACCELERATOR_TYPE": "v5litepod-4",
    "TPU_WORKER_HOSTNAMES": "localhost",
    "TPU_WORKER_ID": "0",
    "ALLOW_MULTIPLE_LIBTPU_LOAD": "1",
    "JAX_ENABLE_COMPILATION_CACHE": "false",
}


def count(kernels: list["Kernel"], chip: str) -> list[int | None]:
    """Each kernel's static bundle count on `chip`, or None if the compiler refuses it."""
    with tempfile.TemporaryDirectory(prefix="eqsat-") as folder:
        job = Path(folder, "job.pickle")
        job.write_bytes(pickle.dumps((kernels, chip)))
        flags = f"--xla_jf_dump_to={folder}/dump --xla_jf_dump_llo_text=true --xla_jf_dump_llo_pass_label_regex=final"
        environment = os.environ | _ENVIRONMENT | {"LIBTPU_INIT_ARGS": flags}
        done = subprocess.run([sys.executable, "-m", __name__, job], env=environment, capture_output=True, text=True)
        if done.returncode:
            raise EqsatError(f"the TPU compiler did not run: {done.stderr.strip()[-300:]}")
        counts: list[int | None] = pickle.loads(job.read_bytes())
        return counts


def _compile(kernel: "Kernel", chip: str, dump: Path) -> int | None:
    import jax
    from jax.experimental import topologies

    from eqsat.pallas.jax_internals import as_function

    device = topologies.get_topology_desc(_TOPOLOGIES[chip], "tpu").devices[0]
    sharding = jax.sharding.make_single_device_sharding(device)
    arguments = [jax.ShapeDtypeStruct(shape, dtype, sharding=sharding) for shape, dtype in kernel.inputs]
    earlier = set(dump.glob("*"))
    try:
        jax.jit(as_function(kernel)).lower(*arguments).compile()
    except jax.errors.JaxRuntimeError:
        return None
    # The report named TLP is the surrounding program's.
    new = set(dump.glob("*schedule-analysis_final_bundles.txt")) - earlier
    reports = [text for path in new if "-TLP-" not in path.name and "tpu_custom_call" in (text := path.read_text())]
    return (
        sum(int(found) for text in reports for found in re.findall(r"total scheduled bundles:\s+(\d+)", text)[:1])
        or None
    )


def _serve(job: Path) -> None:
    kernels, chip = pickle.loads(job.read_bytes())
    job.write_bytes(pickle.dumps([_compile(kernel, chip, job.with_name("dump")) for kernel in kernels]))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
