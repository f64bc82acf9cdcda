#!/usr/bin/env python3
"""Fit the TPU cost model to the compiler, and write extract/tpu/constants.py.

Each micro-kernel is compiled for each chip. What a step uses of each unit is first solved for from the compiler's
utilization reports, and then adjusted, as little as will do, to predict the bundle counts.
"""

import argparse
import functools
from collections import Counter
from pathlib import Path

import lab
import numpy as np
from micro import micro_kernels
from scipy.optimize import least_squares, nnls

import eqsat
from eqsat.costs import compiled_units
from eqsat.extract.target import Price
from eqsat.extract.tpu import CHIPS, Tpu
from eqsat.extract.tpu.blocks import WAITS
from eqsat.extract.tpu.chips import UNITS
from eqsat.extract.tpu.timing import bundles

TABLE = Path(__file__).parents[2] / "extract" / "tpu" / "constants.py"
REPORTED = {"valu": ["VALU"], "xlu": ["XLU"], "eup": ["EUP"], "load": ["VLOAD"], "store": ["VSTORE"]}
REPORTED |= {"mxu": ["MATMUL", "MATPUSH", "MXU"]}
FIRST_TIMING = {"start": 15, "idle_share": 0.2} | {f"wait_for_{name}": 10 for name in WAITS}
IDLE_SHARE = (0.04, 0.3)  # never zero, so that an idle unit attracts no junk
STIFFNESS = {"xlu": 0.03, "mxu": 0.03}  # their reports count occupancy, which says less about bundles
USUAL_STIFFNESS = 0.25
EUP_STEPS = ("exp", "tanh", "log", "rsqrt", "sqrt", "sigmoid", "reciprocal", "sin")
MXU_STEPS = ("weights", "stream")
# Steps that need no memory, so that spills are not put down to them.
IN_REGISTERS = ("alu", "bitwise", "muli", "max", "widen", "narrow", "to_", "repack", "blend", *EUP_STEPS)


class Fusing(Tpu):
    """Takes every fusion. It needs no constants, so they do not depend on the last calibration."""

    def usage(self, form):
        return {"ops": 1}

    def price(self, usage):
        return Price(1.0)


def may_use(step, unit):
    if step in ("load", "store"):
        return step == unit
    if unit in ("load", "store"):
        return not step.startswith(IN_REGISTERS) and step != "scalar"
    starts = {"eup": EUP_STEPS, "mxu": MXU_STEPS, "xlu": sum(WAITS.values(), ())}.get(unit, "")
    return step.startswith(starts) and step != "scalar"


@functools.cache
def fused_body(text):
    [unit] = compiled_units(eqsat.parse(text), Fusing(CHIPS[0]))
    return unit.ops[0].blocks[0]


def described(text, chip):
    """The kernel's steps and waits."""
    found = Fusing(chip).survey(fused_body(text))
    return Counter(found.total), found.waits


def from_reports(steps, counts, answers, unit):
    """Non-negative least squares on the relative error, with a constant for the kernel's prologue."""
    used = np.array([sum(answer["units"].get(name, 0) for name in REPORTED[unit]) for answer in answers])
    columns = [index for index, step in enumerate(steps) if may_use(step, unit)]
    matrix = np.column_stack([counts[:, columns], np.ones(len(used))])
    weights = 1 / (used + 30)
    for _ in range(4):  # reweighted, so that a few odd kernels do not pull the rest
        amounts, _ = nnls(matrix * weights[:, None], used * weights)
        weights = 1 / (used + 30) / np.sqrt(1 + ((matrix @ amounts - used) / (used + 30) / 0.15) ** 2)
    return {(steps[index], unit): amount for index, amount in zip(columns, amounts, strict=False) if amount > 0.03}


def calibrate(chip, texts):
    """What each step uses, the timing constants, and each kernel's predicted and true bundles."""
    texts = [text for text in texts if "bundles" in lab.measured(text, chip.name)]
    answers = [lab.measured(text, chip.name) for text in texts]
    works, waits = zip(*(described(text, chip) for text in texts), strict=True)
    steps = sorted({step for work in works for step in work})
    counts = np.array([[work[step] for step in steps] for work in works], float)
    waits = {name: np.array([each[name] for each in waits]) for name in WAITS}
    first = {key: amount for unit in REPORTED for key, amount in from_reports(steps, counts, answers, unit).items()}
    first["scalar", "scalar"] = 1
    places = tuple(zip(*((steps.index(step), UNITS.index(unit)) for step, unit in first), strict=True))
    start = np.array([*first.values(), *FIRST_TIMING.values()])
    stiffness = np.array([STIFFNESS.get(unit, USUAL_STIFFNESS) for _, unit in first] + [0.01] * len(FIRST_TIMING))
    true = np.array([answer["bundles"] for answer in answers])

    def constants(logs):
        values = start * np.exp(logs)
        timing = dict(zip(FIRST_TIMING, values[len(first) :], strict=True))
        return values[: len(first)], timing | {"idle_share": np.clip(timing["idle_share"], *IDLE_SHARE)}

    def predicted(logs):
        amounts, timing = constants(logs)
        table = np.zeros((len(steps), len(UNITS)))
        table[places] = amounts
        return timing["start"] + bundles((counts @ table / chip.slots).T, waits, timing)

    def errors(logs):
        return np.concatenate([np.log(predicted(logs) / true), stiffness * logs])

    logs = least_squares(errors, np.zeros(len(start)), loss="soft_l1", f_scale=0.1, max_nfev=15).x
    amounts, timing = constants(logs)
    uses = {(step, "valu"): 0.0 for step in steps} | dict(zip(first, amounts, strict=True))
    return uses, timing, dict(zip(texts, zip(predicted(logs), true, strict=True), strict=True))


def table(uses, timings):
    def rows(columns):
        keys = sorted({key for column in columns for key in column})
        for key in keys:
            label = f"    {key!r}:".replace("'", '"')
            yield f"{label:48}({','.join(f'{column.get(key, 0):7.2f}' for column in columns)}),"

    used = {step for column in uses for (step, _), amount in column.items() if amount}
    uses = [{key: amount for key, amount in column.items() if amount or key[0] not in used} for column in uses]
    names = ", ".join(f'"{chip.name}"' for chip in CHIPS)
    heading = f"    # {'step, unit':42} {' '.join(f'{chip.name:>7}' for chip in CHIPS)}"
    return "\n".join(
        ['"""The constants of the TPU cost model. Written by benchmarks/tpu/calibrate.py."""', ""]
        + [f"CHIPS = ({names})", "", "# fmt: off", "# The slots of a unit that one step takes.", "USES = {", heading]
        + [*rows(uses), "}", "", "# In bundles, or as shares: see timing.py.", "TIMING = {", *rows(timings), "}", ""]
    )


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    texts = [text for _, text in lab.lowered(micro_kernels())]
    uses, timings, fits = zip(*(calibrate(chip, texts) for chip in CHIPS), strict=True)
    TABLE.write_text(table(uses, timings))
    for chip, fit in zip(CHIPS, fits, strict=True):
        errors = [abs(predicted / true - 1) for predicted, true in fit.values()]
        print(f"{chip.name}: {len(errors)} kernels, median error {np.median(errors):.1%}")


if __name__ == "__main__":
    main()
