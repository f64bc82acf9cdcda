#!/usr/bin/env python3
"""How well the cost model orders random kernels that the calibration did not use.

A pair is two equal programs: two of a kernel, what eqsat makes of it for v5e and for v6e, and what it makes with its
costs scrambled, so that bad forms turn up too. Only pairs whose bundles differ by 10% or more count.
"""

import argparse
import functools
import itertools
import json

import lab
from generated import random_kernel
from scipy.stats import spearmanr
from variants import variants

import eqsat
from eqsat.extract.tpu import CHIPS, Tpu
from eqsat.pipeline.costs import breakdown


def evaluate(chip, texts, paired):
    @functools.cache
    def both(text):
        answer = lab.measured(text, chip.name)
        return "bundles" in answer and (breakdown(eqsat.parse(text), Tpu(chip)).cost, answer["bundles"])

    singles = list(filter(None, map(both, texts)))
    groups = (filter(None, map(both, variants(text))) for text in texts[:paired])
    pairs = [pair for group in groups for pair in itertools.combinations(sorted(group, key=lambda x: x[1]), 2)]
    right = [few[0] < many[0] for few, many in pairs if many[1] >= 1.1 * few[1]]
    return {
        "chip": chip.name,
        "kernels": len(singles),
        "rank_correlation": round(spearmanr(*zip(*singles, strict=True)).statistic, 3),
        "pairs": len(right),
        "right_choice": round(sum(right) / len(right), 3),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--chip", nargs="+", choices=lab.bundles.TOPOLOGIES, default=list(lab.bundles.TOPOLOGIES))
    parser.add_argument("--kernels", type=int, default=100)
    parser.add_argument("--paired", type=int, default=50, help="how many of the kernels give pairs")
    parser.add_argument("--seed", default="held out")
    options = parser.parse_args()
    kernels = ((index, random_kernel(f"{options.seed} {index}")) for index in range(options.kernels))
    texts = [text for _, text in lab.lowered(kernels)]
    for chip in CHIPS:
        if chip.name in options.chip:
            print(json.dumps(evaluate(chip, texts, options.paired)), flush=True)


if __name__ == "__main__":
    main()
