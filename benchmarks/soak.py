"""Optimizes random programs and checks every class and every output. Exits with 1 on any fault.

Program N is the same whatever range it is run in, so a long run can be split or resumed with --start.
"""

import argparse
import gc
import importlib.util
import itertools
import sys
import time
from collections import Counter
from pathlib import Path

import eqsat
from eqsat import pieces
from eqsat.checking.programs import FLAVOURS
from eqsat.checking.soaking import Soak
from eqsat.egraph.rules import NUMERICS
from eqsat.extract.targets import TARGETS

BATCH = 250  # programs in one function


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", type=int, default=0, help="the first program's number")
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop early after this long")
    parser.add_argument("--numerics", default="exact", choices=NUMERICS)
    parser.add_argument("--iterations", type=int, default=4, help="of saturation; more cost much and find little")
    parser.add_argument("--all-targets", action="store_true", help="extract for each target, not for one in turn")
    parser.add_argument("--faults", type=Path, default=Path("build/soak"), help="the folder for reproducers")
    options = parser.parse_args()
    if not importlib.util.find_spec("jaxlib"):
        parser.error("the Mosaic programs need the extra `jax`")
    gc.set_threshold(200_000)  # the default spends a tenth of the time looking for cycles
    pieces.MAX_WHOLE = sys.maxsize  # a batch is one e-graph, however large
    rules = eqsat.default_rules()
    soaks = [Soak(flavour, rules, options.numerics, options.iterations) for flavour in FLAVOURS]
    tpus = [name for name in TARGETS if name != "generic"]
    began, end, faults, reached = time.monotonic(), options.start + options.count, 0, options.start
    for batch, numbers in itertools.groupby(range(options.start, end), lambda number: number // BATCH):
        if time.monotonic() - began > options.seconds:
            break
        turn, soak, seeds = batch // len(soaks), soaks[batch % len(soaks)], list(numbers)
        # Mosaic programs go mostly to the TPUs, and the others mostly to `generic`.
        target = "generic" if (turn % 6 == 0) == (soak.flavour == "tpu") else tpus[turn // 6 % len(tpus)]
        for fault in soak.faults(seeds, list(TARGETS) if options.all_targets else [target]):
            faults += 1
            options.faults.mkdir(parents=True, exist_ok=True)
            path = options.faults / f"{fault.seeds[0]}.mlir"
            path.write_text("".join(f"// {line}\n" for line in fault.reason.splitlines()) + fault.mlir)
            print(f"{path}: {len(fault.seeds)} {soak.flavour}: {fault.reason.splitlines()[-1]}", flush=True)
        reached = seeds[-1] + 1
        if reached % 1000 == 0:
            print(f"reached {reached:,} with {faults} faults, {time.process_time():.0f} CPU seconds", flush=True)
    for name, count in sorted(sum((soak.counts for soak in soaks), Counter[str]()).items()):
        print(f"{name}: {count:,}")
    print(f"rules that fired: {len(set().union(*(soak.fired for soak in soaks)))} of {len(rules)}")
    print(f"programs {options.start:,} to {reached - 1:,}: {faults} faults, {time.process_time():.0f} CPU seconds")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
