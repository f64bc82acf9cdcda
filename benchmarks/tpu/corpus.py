"""Judge eqsat on a folder of Mosaic kernels, for v5e: by vregs.py's count, with the cost model's prediction beside it.

    corpus.py FOLDER --python OLD/bin/python [--check]

Prints a Markdown table. Fails if an output is refused, is over 2% worse, or differs from its input.
"""

import argparse
import functools
import statistics
import sys
from pathlib import Path

from vregs import counted

import eqsat

SETTINGS = {"Default": ("standard", None), "Buffers distinct": ("standard", []), "`fast`": ("fast", None)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds one .mlir file for each kernel")
    parser.add_argument("--python", required=True, help="a Python that has jaxlib 0.8.0")
    parser.add_argument("--check", action="store_true", help="also run each changed kernel against its original")
    options = parser.parse_args()
    count = functools.cache(lambda text: counted(text, options.python))
    gains, faults = {setting: [] for setting in SETTINGS}, []
    print(f"| Kernel | Vreg ops | {' | '.join(SETTINGS)} |\n|---|---|{'---|' * len(SETTINGS)}")
    for path in sorted(options.folder.glob("*.mlir")):
        text = path.read_text()
        written, cells, checked = count(text), [], set()
        is_counted = isinstance(written, int)
        for setting, (numerics, may_alias) in SETTINGS.items():
            result = eqsat.optimize(eqsat.parse(text, may_alias=may_alias), "tpu-v5e", numerics)
            predicted, is_changed = result.cost_before / result.cost_after, result.cost_after < result.cost_before
            after = count(result.mlir) if is_counted and is_changed else written
            if is_counted and isinstance(after, int):
                gains[setting].append((written / after, predicted))
            cells.append(f"{f'{written / after:.3f}' if isinstance(after, int) else '–'} ({predicted:.3f})")
            if is_counted and not (isinstance(after, int) and after <= 1.02 * written):
                faults.append(f"{path.stem}, {setting}: {written} vreg ops as written, and then: {after}")
            if options.check and is_changed and result.mlir not in checked:
                checked.add(result.mlir)
                print(f"{path.stem}, {setting}: {(report := result.check())}", file=sys.stderr)
                faults += [f"{path.stem}, {setting}: {each}" for each in report.mismatches]
        print(f"| `{path.stem}` | {written if is_counted else 'refused'} | {' | '.join(cells)} |", flush=True)
    if all(gains.values()):
        means = (
            "{:.3f} ({:.3f})".format(*map(statistics.geometric_mean, zip(*each, strict=True)))
            for each in gains.values()
        )
        print(f"| Geometric mean of those counted | | {' | '.join(means)} |")
        counts = (f"{sum(a >= 1.05 for a, _ in each)} ({sum(b >= 1.05 for _, b in each)})" for each in gains.values())
        print(f"| Of those, gaining 5% | | {' | '.join(counts)} |")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
