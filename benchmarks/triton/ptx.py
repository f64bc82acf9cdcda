"""Holds the PTX that Triton makes for sm_90 against the input's, after `opt` and after blockifying. It needs no GPU.

The kernels are those of tuned_kernels.py, and any given files. It fails on harm that eqsat did not warn of, and on a
warning after `auto`. Harm is a lost wgmma, narrower loads or stores, or shared memory past both the input's and 64 KiB.
"""

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from oracle import real_triton

import eqsat

SHARED_BYTES = 64 * 1024
VARIANTS = {"opt": (1, "generic"), "by 4": (4, "generic"), "auto": ("auto", "generic"), "auto v5e": ("auto", "tpu-v5e")}
ACCESS = re.compile(r"\b(ld|st)\.global\S*?(?:\.v(\d))?\.[bfsu](\d+)\s|\bcp\.async\.c[ag]\S* \[.*?\], \[.*?\], (\w+)")


class Lowered(NamedTuple):
    wide_loads: int  # instructions that move 16 bytes
    wide_stores: int
    narrow: int  # loads and stores that move fewer
    wgmma: int
    shared: int


def measured(ptx: str, shared: int) -> Lowered:
    accesses = [
        (name == "st", int(copied, 0) if copied else int(count or 1) * int(bits) // 8)
        for name, count, bits, copied in ACCESS.findall(ptx)
    ]
    wide = accesses.count((False, 16)), accesses.count((True, 16))
    return Lowered(*wide, len(accesses) - sum(wide), ptx.count("wgmma.mma_async"), shared)


def harms(before: Lowered, after: Lowered, lanes: int) -> Iterator[str]:
    has_fewer_wide = after.wide_loads < before.wide_loads or after.wide_stores < before.wide_stores
    if after.narrow > before.narrow * lanes or (has_fewer_wide and after.narrow > before.narrow):
        yield "narrower"
    if before.wgmma and not after.wgmma:
        yield "NO WGMMA"
    if after.shared > max(before.shared, SHARED_BYTES):
        yield "shared memory"


def report(python: str, folder: Path, path: Path, warps: int, variants: list[str]) -> bool:
    def lowered(*texts: str) -> list[Lowered]:
        files = {text: folder / f"{texts.index(text)}.w{warps}.ttir" for text in texts}
        for text, file in files.items():
            file.write_text(text)
        shared = json.loads(real_triton(python, folder, "lower", *files.values()))
        return [measured(files[text].with_suffix(".ptx").read_text(), shared[str(files[text])]) for text in texts]

    results = {name: eqsat.blockify(path, *VARIANTS[name]) for name in variants}
    before, *afters = lowered(path.read_text(), *(each.mlir for each in results.values()))
    print(f"{path.stem:<20} {'input':<9} {1:>5}", *(f"{each:>8}" for each in before))
    is_sound = True
    for (name, result), after in zip(results.items(), afters, strict=True):
        lanes, warnings = result.launch.lanes, result.launch.warnings
        faults = [each.upper() for each in harms(before, after, lanes) if each not in " ".join(warnings)]
        faults += ["WARNS"] * (name.startswith("auto") and bool(warnings))
        notes = faults + ["(warns)"] * bool(warnings)
        print(f"{'':<20} {name:<9} {lanes:>5}", *(f"{each:>8}" for each in after), *notes, flush=True)
        is_sound &= not faults
    return is_sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, help="more Triton IR, compiled with 4 warps")
    parser.add_argument("--triton-python", default=sys.executable, help="a Python with triton and numpy")
    parser.add_argument("--only", default="", help="a pattern for the kernels' names")
    parser.add_argument("--variant", action="append", choices=VARIANTS, help="all of them, unless any is given")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, python = Path(name), options.triton_python
        tuned = json.loads(real_triton(python, folder, "tuned", folder))
        kernels = {folder / f"{name}.ttir": warps for name, warps in tuned.items()} | dict.fromkeys(options.files, 4)
        print(f"{'':<30} lanes", *(f"{each:>8}" for each in ("ld 16 B", "st 16 B", "narrower", "wgmma", "shared")))
        chosen = [path for path in kernels if re.search(options.only, path.stem)]
        sound = [report(python, folder, path, kernels[path], options.variant or list(VARIANTS)) for path in chosen]
    print(f"{sum(sound)} of {len(sound)} kernels come to no harm without a warning")
    return 0 if all(sound) else 1


if __name__ == "__main__":
    sys.exit(main())
