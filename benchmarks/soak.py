"""Optimizes random programs and checks every class and every output. Exits with 1 on any fault.

Program N is the same whatever range it is run in, so a long run can be split or resumed with --start.
"""

import argparse
import functools
import gc
import importlib.util
import itertools
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import eqsat
from eqsat.checking.programs import FLAVOURS
from eqsat.checking.soaking import Fault, Pass, Soak
from eqsat.egraph.rules import NUMERICS
from eqsat.extract.targets import TARGETS
from eqsat.pipeline import pieces

BATCH = 500  # programs in one function
HOMES = {"tpu": [name for name in TARGETS if name.startswith("tpu-")], "stablehlo": ["xla-cpu", "generic"]}


class Outcome(NamedTuple):
    faults: list[Fault]
    counts: Counter[str]
    fired: set[str]
    seconds: float


@functools.cache
def soak_of(flavour: str) -> Soak:
    return Soak(flavour, eqsat.default_rules())


def passes(options: argparse.Namespace, flavour: str, turn: int) -> list[Pass]:
    """Every batch goes to a target that its programs are for. Some also go to all the others, or are taken further."""
    homes = HOMES.get(flavour, ["generic"])
    home = homes[turn % len(homes)]
    to_all = options.all_targets or turn % options.every == 0
    first = Pass(list(TARGETS) if to_all else [home], options.numerics, options.iterations)
    further = Pass([home], "fast", 2 * options.iterations)
    return [first, further] if turn % options.every == options.every // 2 else [first]


def run_batch(options: argparse.Namespace, deadline: float, seeds: list[int]) -> Outcome | None:
    if time.time() > deadline:
        return None
    began, (turn, which) = time.process_time(), divmod(seeds[0] // BATCH, len(FLAVOURS))
    pieces.MAX_WHOLE = sys.maxsize  # a batch is one e-graph, however large
    gc.disable()  # or a tenth of the time goes to looking for cycles
    soak = soak_of(list(FLAVOURS)[which])
    soak.counts.clear()
    faults = soak.faults(seeds, *passes(options, soak.flavour, turn))
    gc.collect(0)  # only what this batch made
    return Outcome(faults, soak.counts, soak.fired, time.process_time() - began)


def save(fault: Fault, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{fault.seeds[0]}.mlir"
    path.write_text("".join(f"// {line}\n" for line in fault.reason.splitlines()) + fault.mlir)
    print(f"{path}: in {len(fault.seeds)} programs: {fault.reason.splitlines()[-1]}", flush=True)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--start", type=int, default=0, help="the first program's number")
    add("--count", type=int, default=100_000)
    add("--seconds", type=float, default=float("inf"), help="stop early after this long")
    add("--numerics", default="exact", choices=NUMERICS)
    add("--iterations", type=int, default=4, help="of saturation; more cost much and find little")
    add("--all-targets", action="store_true", help="extract every batch for each target")
    add(
        "--every",
        type=int,
        default=20,
        metavar="N",
        help="one batch in N goes to each target, and one is taken further",
    )
    add("--only", nargs="+", choices=FLAVOURS, default=FLAVOURS, help="skip the batches of other dialects")
    add("--faults", type=Path, default=Path("build/soak"), help="the folder for reproducers")
    add("-j", dest="workers", type=int, metavar="N", help="processes; by default one for each core")
    options = parser.parse_args()
    if options.every < 1 or (options.workers is not None and options.workers < 1):
        parser.error("--every and -j take a number from 1 up")
    if not importlib.util.find_spec("jaxlib"):
        parser.error("the Mosaic, Triton and StableHLO programs need the extra `jax`")
    return options


def main() -> int:
    options = arguments()
    numbers = range(options.start, options.start + options.count)
    batches = [list(seeds) for _, seeds in itertools.groupby(numbers, lambda number: number // BATCH)]
    batches = [each for each in batches if list(FLAVOURS)[each[0] // BATCH % len(FLAVOURS)] in options.only]
    counts, fired, faults, seconds, reached = Counter[str](), set[str](), 0, 0.0, options.start
    with ProcessPoolExecutor(options.workers) as pool:
        outcomes = pool.map(functools.partial(run_batch, options, time.time() + options.seconds), batches)
        for seeds, outcome in zip(batches, outcomes, strict=True):
            if outcome is None:
                break
            for fault in outcome.faults:
                save(fault, options.faults)
            counts, fired, reached = counts + outcome.counts, fired | outcome.fired, seeds[-1] + 1
            faults, seconds = faults + len(outcome.faults), seconds + outcome.seconds
            if reached % 2000 == 0:
                print(f"reached {reached:,} with {faults} faults, {seconds:.0f} CPU seconds", flush=True)
    for name, count in sorted(counts.items()):
        print(f"{name}: {count:,}")
    print(f"rules that fired: {len(fired)} of {len(eqsat.default_rules())}")
    print(f"programs {options.start:,} to {reached - 1:,}: {faults} faults, {seconds:.0f} CPU seconds")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
