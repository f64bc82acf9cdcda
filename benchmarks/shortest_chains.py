"""Optimizes the chains of layout_chains.py, checks each on an arange, and counts those at their shortest."""

import argparse
import sys

import layout_chains
import numpy as np

import eqsat


def optimized_length(case: layout_chains.Case) -> int:
    """Raises AssertionError if the result is wrong."""
    result = eqsat.optimize(case.mlir)
    source = layout_chains.value(layout_chains.nodes(case.chain)[0]).astype(np.float32)
    [output] = eqsat.evaluate(result.mlir, source)
    np.testing.assert_array_equal(output, layout_chains.value(case.chain).astype(np.float32), case.mlir, strict=True)
    return sum(" = tosa." in line and "const_shape" not in line for line in result.mlir.splitlines())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    options = parser.parse_args()
    shares = []
    for seed in options.seeds:
        longer = []
        for case in layout_chains.cases(options.count, seed):
            if (length := optimized_length(case)) > (shortest := layout_chains.count(case.shortest)):
                longer.append(f"{case.name} ({length} for {shortest})")
        shares.append(1 - len(longer) / options.count)
        print(f"seed {seed}: {options.count - len(longer)} of {options.count} ({shares[-1]:.1%})", *longer, sep="\n  ")
    return int(min(shares) < 0.98)


if __name__ == "__main__":
    sys.exit(main())
