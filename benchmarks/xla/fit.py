"""Fits the constants of `xla-cpu` to timings of generated micro-programs, and writes extract/xla/constants.py.

Run it on a quiet machine. It uses one core, and every fifth program is held out to report the error.
"""

import argparse
import itertools
import math
import os
import statistics
import time
from collections import Counter
from pathlib import Path

os.environ.update(JAX_PLATFORMS="cpu", XLA_FLAGS="--xla_cpu_multi_thread_eigen=false")

import jax
import numpy as np
from micro import MAX_ELEMENTS, generated
from scipy.optimize import least_squares

import eqsat
from eqsat.extract.xla import constants
from eqsat.extract.xla.lowering import lowered

ROUNDS = 3
PULL = 0.3  # toward the constants as they stand, which decides those that few programs show
NUMBERS = np.random.default_rng(0).random(2 * MAX_ELEMENTS, np.float32)


def counts(text):
    total = Counter()
    for steps in lowered(eqsat.parse(text).functions["main"].blocks[0]).steps.values():
        total.update(steps)
    return [total[step] for step in constants.NANOSECONDS]


def nanoseconds(program):
    """From cold caches, as a model's weights are."""
    compiled = program.compile()
    arguments = [jax.numpy.array(NUMBERS[: math.prod(each.shape)].reshape(each.shape)) for each in program.args_info[0]]
    times = []
    for _ in range(1 + ROUNDS):
        NUMBERS.max()
        start = time.process_time_ns()
        jax.block_until_ready(compiled(*arguments))
        times.append(time.process_time_ns() - start)
    return statistics.median(times[1:])


def fitted(steps, times):
    """Least squares of the logarithms. The last constant is for the call itself, which no rewrite changes."""
    start = np.log([*constants.NANOSECONDS.values(), 50_000])

    def misses(logarithms):
        return np.concatenate([np.log(steps @ np.exp(logarithms) / times), PULL * (logarithms - start)])

    return np.exp(least_squares(misses, start, loss="soft_l1", f_scale=0.3).x)


def main():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # before XLA starts its threads
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=210, help="how long to time programs for")
    parser.add_argument("--output", type=Path, default=Path(constants.__file__))
    options = parser.parse_args()
    end, rows = time.monotonic() + options.seconds, []
    for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        family, program = generated(seed)
        rows.append((family, [*counts(program.as_text()), 1], nanoseconds(program)))
    families, steps, times = map(np.array, zip(*rows, strict=True))
    held_out = np.arange(len(rows)) % 5 == 0
    errors = np.expm1(np.abs(np.log(steps @ fitted(steps[~held_out], times[~held_out]) / times)))
    print(f"{len(rows)} programs\n{'held out':20}{'count':>6}{'median error':>14}{'90th percentile':>17}")
    for family in [*dict.fromkeys(families[held_out]), "all"]:
        own = errors[held_out & ((families == family) | (family == "all"))]
        print(f"{family:20}{len(own):6}{np.median(own):14.0%}{np.quantile(own, 0.9):17.0%}")
    values = zip(constants.NANOSECONDS, fitted(steps, times)[:-1], strict=True)
    lines = "".join(f'    "{step}": {float(f"{value:.3g}")},\n' for step, value in values)
    options.output.write_text(f'"""{constants.__doc__}"""\n\nNANOSECONDS = {{\n{lines}}}\n')


if __name__ == "__main__":
    main()
