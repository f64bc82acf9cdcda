"""Holds the Python arithmetic of index maps to the contracts that proofs assume, on every argument up to a size."""

import argparse
import sys
import time

from eqsat.proving.views import exhaustion
from eqsat.proving.views.contracts import CONTRACTS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="just these functions")
    parser.add_argument("--more", type=int, default=0, metavar="N", help="so many elements beyond what verdicts claim")
    options, broken = parser.parse_args(), 0
    for name, contract in CONTRACTS.items():
        short, elements, start = contract.state.__name__, contract.elements + options.more, time.process_time()
        if options.names and short not in options.names:
            continue
        try:
            count = exhaustion.check(name, elements)
            found = f"holds on {count:,} calls" if count else "BROKEN: no call gave a result"
        except exhaustion.Broken as error:
            count, found = 0, f"BROKEN: {error}"
        broken += not count
        print(f"{short}, up to {elements} elements: {found} ({time.process_time() - start:.1f} CPU-s)", flush=True)
    return int(bool(broken))


if __name__ == "__main__":
    sys.exit(main())
