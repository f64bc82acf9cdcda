#!/usr/bin/env python3
"""Count the VLIW bundles that Google's TPU compiler emits for Pallas kernels. Needs no TPU.

    bundles.py kernels.py                                  as written, and the tuned twins
    bundles.py kernels.py --through 'eqsat opt - --target tpu-{chip}'
    bundles.py kernels.py --only head_select --chip v6e --save-mlir out/

Needs Python 3.12+, x86-64 Linux and `pip install "jax[tpu]==0.12.1"`. The count is static: a loop
body counts once. It repeats exactly from run to run, and it is not a timing on hardware.
"""
# ruff: noqa: E402

import argparse
import json
import os
import re
import runpy
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TOPOLOGIES = {"v4": "v4:2x2x1", "v5e": "v5e:2x2", "v5p": "v5p:2x2x1", "v6e": "v6e:2x2", "v7x": "tpu7x:2x2x1"}
DUMPS = tempfile.TemporaryDirectory(prefix="bundles-")

# libtpu reads these once, when it loads. Without TPU_SKIP_MDS_QUERY it looks for a cloud metadata server.
os.environ.update(
    TPU_SKIP_MDS_QUERY="1",
    JAX_PLATFORMS="cpu",
    TPU_ACCELERATOR_TYPE="v5litepod-4",
    TPU_WORKER_HOSTNAMES="localhost",
    TPU_WORKER_ID="0",
    ALLOW_MULTIPLE_LIBTPU_LOAD="1",
    LIBTPU_INIT_ARGS=f"--xla_jf_dump_to={DUMPS.name} --xla_jf_dump_llo_text=true"
    " --xla_jf_dump_llo_pass_label_regex=final_",
)

import jax
from jax.experimental import topologies
from mosaic import mosaic_passed_through


def kernel_reports():
    # The report named TLP is the surrounding program's: it names the kernels but does not hold them.
    paths = Path(DUMPS.name).glob("*schedule-analysis_final_bundles.txt")
    return [path for path in paths if "-TLP-" not in path.name and "tpu_custom_call" in path.read_text()]


def count_bundles(function, shapes, chip, rewrite=lambda text: text):
    """Compile `function` for `chip` and add up the bundles of its Pallas kernels."""
    device = topologies.get_topology_desc(TOPOLOGIES[chip], "tpu").devices[0]
    sharding = jax.sharding.make_single_device_sharding(device)
    arguments = [jax.ShapeDtypeStruct(shape, dtype, sharding=sharding) for shape, dtype in shapes]
    for dump in Path(DUMPS.name).iterdir():
        dump.unlink()
    jax.clear_caches()
    mesh = jax.sharding.Mesh([device], ("chip",)).abstract_mesh  # tells Pallas which chip it lowers for
    with mosaic_passed_through(rewrite), jax.sharding.use_abstract_mesh(mesh):
        jax.jit(function).lower(*arguments).compile()
    counts = [int(re.search(r"total scheduled bundles:\s+(\d+)", path.read_text())[1]) for path in kernel_reports()]
    if not counts:
        raise RuntimeError("the compiler reported no Pallas kernel")
    return sum(counts)


def unit_usage():
    """{unit: [slots used, slots per bundle]} over the kernels of the last compilation."""
    usage = {}
    for report in kernel_reports():
        kernel = re.sub(r"-\d+-schedule-analysis.*", "", report.name)
        [path] = (
            p for p in report.parent.glob("*final_hlo-static-per-bundle-utilization.txt") if p.name.startswith(kernel)
        )
        _, names, slots, _, *bundles = path.read_text().strip().splitlines()
        used = map(sum, zip(*(map(int, bundle.split()) for bundle in bundles), strict=True))
        for name, count, width in zip(names.split(", "), used, slots.split(), strict=True):
            usage.setdefault(name, [0, int(width)])[0] += count
    return usage


def piped(command):
    def rewrite(text):
        done = subprocess.run(shlex.split(command), input=text, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"exit {done.returncode}: {done.stderr.strip()[-300:]}")
        return done.stdout

    return rewrite


def in_process(chip):
    import eqsat

    return lambda text: eqsat.optimize(text, f"tpu-{chip}").mlir


def saved_to(path):
    modules = []

    def rewrite(text):
        modules.append(text)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n// -----\n".join(modules))
        return text

    return rewrite


def measure(name, kernel, options):
    keep = saved_to(options.save_mlir / f"{name}.mlir") if options.save_mlir else lambda text: text
    row = {"kernel": name, "written": count_bundles(kernel.function, kernel.shapes, options.chip, keep)}
    if options.units:
        row["units"] = unit_usage()
    if kernel.tuned:
        row["tuned"] = count_bundles(kernel.tuned, kernel.shapes, options.chip)
    if options.through:
        command = options.through.format(chip=options.chip)
        rewrite = in_process(options.chip) if command == "eqsat" else piped(command)
        try:
            row["optimized"] = count_bundles(kernel.function, kernel.shapes, options.chip, rewrite)
        except Exception as error:
            row["error"] = " ".join(str(error).split())[:300]
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", type=Path, help="a Python file that defines KERNELS")
    parser.add_argument("--chip", choices=TOPOLOGIES, default="v5e")
    parser.add_argument("--through", help="a command from Mosaic text on stdin to stdout, or just eqsat for no pipe")
    parser.add_argument("--only", default="", help="a regular expression on kernel names")
    parser.add_argument("--save-mlir", type=Path, help="write each kernel's Mosaic module into this folder")
    parser.add_argument("--units", action="store_true", help="also show each unit's use, for the kernel as written")
    options = parser.parse_args()

    rows = []
    for name, kernel in runpy.run_path(str(options.suite))["KERNELS"].items():
        if re.search(options.only, name):
            rows.append(measure(name, kernel, options))
            print(json.dumps(rows[-1]), flush=True)

    def gain(column):
        return round(statistics.geometric_mean(row["written"] / row.get(column, row["written"]) for row in rows), 3)

    summary = {"chip": options.chip, "kernels": len(rows), "tuned_gain": gain("tuned")}
    if options.through:
        summary["optimized_gain"] = gain("optimized")
        summary["worst"] = round(min(row["written"] / row.get("optimized", row["written"]) for row in rows), 3)
        summary["errors"] = sum("error" in row for row in rows)
    print(json.dumps(summary))
    return 1 if summary.get("errors") else 0


if __name__ == "__main__":
    sys.exit(main())
