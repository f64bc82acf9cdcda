"""Runs IREE's end-to-end TOSA tests (tests/e2e/tosa_ops) in the interpreter, against the values that they expect."""

import argparse
import itertools
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import eqsat
from eqsat.checking.running import Runner
from eqsat.ir.elements import numbers_of

_EXPECTATION = re.compile(
    r"^\s*check\.expect_(almost_eq|eq)_const\((%[\w#]+), (dense<.*?> : tensor<[^>]*>)\s*\)\s*: (tensor<[^>]*>)",
    re.M | re.S,
)
_TOLERANCE = 1e-4  # that of check.expect_almost_eq_const


def with_plain_ops(text: str) -> str:
    """The expectations become ops that we do not model, so that the runner notes their operands."""
    numbers = itertools.count()

    def expectation(found: re.Match[str]) -> str:
        how, value, constant, type = found.groups()
        name = f"%expected{next(numbers)}"
        return f'{name} = arith.constant {constant}\n"expect.{how}"({value}, {name}) : ({type}, {type}) -> ()'

    return _EXPECTATION.sub(expectation, text.replace("util.unfoldable_constant", "arith.constant"))


def verdict(function: eqsat.ir.Op) -> str:
    runner = Runner()
    seen = runner.outputs(function, [])
    if unknown := runner.stood_in - {"expect.eq", "expect.almost_eq", "tosa.const_shape"}:
        return f"not modelled: {', '.join(sorted(unknown))}"
    for found, expected in zip(seen[::2], seen[1::2], strict=True):
        tolerance = _TOLERANCE if "almost" in found.name else 0
        one, other = (numbers_of(each.lanes.data) for each in (found, expected))
        if found.lanes.poison.any() or not np.allclose(one, other, rtol=0, atol=tolerance):
            return f"WRONG: {found.lanes} for {other.tolist()}"
    return "right" if seen else "expects nothing"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.glob("*.mlir"))
    if not paths:
        parser.error("the folder has no .mlir file")
    counts = Counter[str]()
    for path in paths:
        for name, function in eqsat.parse(with_plain_ops(path.read_text()), filename=str(path)).functions.items():
            found = verdict(function)
            counts[found.partition(":")[0]] += 1
            if found != "right":
                print(f"{path.name} @{name}: {found}")
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    return int("WRONG" in counts)


if __name__ == "__main__":
    sys.exit(main())
