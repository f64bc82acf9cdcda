"""Holds the Python arithmetic of index maps to the contracts that proofs assume, on every argument up to a size."""

import argparse
import functools
import sys
from concurrent.futures import ProcessPoolExecutor

from eqsat.proving.views import exhaustion
from eqsat.proving.views.contracts import CONTRACTS


def checked(more: int, name: str) -> tuple[int, str]:
    """The number of calls, or 0 if the contract is broken, and a line to print."""
    elements = CONTRACTS[name].elements + more
    try:
        count = exhaustion.check(name, elements)
        found = f"holds on {count:,} calls" if count else "BROKEN: no call gave a result"
    except exhaustion.Broken as error:
        count, found = 0, f"BROKEN: {error}"
    return count, f"{CONTRACTS[name].state.__name__}, up to {elements} elements: {found}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="just these functions")
    parser.add_argument("--more", type=int, default=0, metavar="N", help="so many elements beyond what verdicts claim")
    parser.add_argument("-j", dest="workers", type=int, default=1, metavar="N", help="check N functions at a time")
    options, counts = parser.parse_args(), []
    names = [name for name, each in CONTRACTS.items() if not options.names or each.state.__name__ in options.names]
    with ProcessPoolExecutor(options.workers) as pool:
        for count, line in pool.map(functools.partial(checked, options.more), names):
            counts.append(count)
            print(line, flush=True)
    print(f"{sum(map(bool, counts))} of {len(names)} contracts hold, on {sum(counts):,} calls")
    return int(not counts or not all(counts))


if __name__ == "__main__":
    sys.exit(main())
