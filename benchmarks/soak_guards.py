"""Drops each guard of each rule in turn, and counts how many of these mutants the rule checker refutes.

A guard named `useful_…` says that it only keeps the e-graph small, so it is listed apart and not dropped.
"""

import argparse
import sys
from dataclasses import replace

import eqsat
from eqsat.checking.rules import RewriteCheck
from eqsat.egraph.rules import Rule
from eqsat.ir import EqsatError

EFFORTS = (10, 300)  # instances: as in the test suite, and as `check_rule` tries by default
WANTED = 0.95


def effort_to_refute(rule: Rule, guard: str) -> int | None:
    mutants = [
        replace(rewrite, guards={name: each for name, each in rewrite.guards.items() if name != guard})
        for rewrite in rule.rewrites
        if guard in rewrite.guards
    ]
    for effort in EFFORTS:
        try:
            if any(RewriteCheck(rule, mutant, seed=0).refute(effort) for mutant in mutants):
                return effort
        except EqsatError:  # without the guard, it is not even a rule
            return effort
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="NAME", help="just these rules or families")
    options = parser.parse_args()
    rules = [each for each in eqsat.default_rules() if not options.only or {each.name, each.family} & {*options.only}]
    efforts, for_size = [], 0
    for rule in rules:
        # The guards of a fold are not the rule's own: they ask for constants.
        for guard in dict.fromkeys(name for each in rule.rewrites if each.rhs is not None for name in each.guards):
            if guard.startswith("useful"):
                for_size += 1
                print(f"only for size: {rule.family}.{rule.name}: {guard}", flush=True)
                continue
            efforts.append(effort_to_refute(rule, guard))
            if efforts[-1] is None:
                print(f"survived: {rule.family}.{rule.name}: {guard}", flush=True)
    for effort in EFFORTS:
        caught = sum(each is not None and each <= effort for each in efforts)
        print(
            f"with {effort} instances: {caught} of {len(efforts)} mutants caught ({caught / max(len(efforts), 1):.1%})"
        )
    print(f"{for_size} more guards are only for size")
    return int(caught < WANTED * len(efforts))


if __name__ == "__main__":
    sys.exit(main())
