"""Drops each guard of each rule in turn, and each limit of the schedule, and counts the mutants that the tests catch.

A mutant is caught if it is false, if it fires where it does nothing (both as in tests/test_rules.py), or, for a limit,
if a program of tests/growth.py outgrows its budget.
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import eqsat
from eqsat.checking.rules import RewriteCheck
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.scheduling import LIMIT
from eqsat.ir import EqsatError
from eqsat.rulesets.schedule import schedule

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import growth

EFFORTS = (10, 300)  # instances: as in the test suite, and as `check_rule` tries by default
WANTED = 0.95


def without(rewrite: Rewrite, guard: str) -> Rewrite:
    return replace(rewrite, guards={name: each for name, each in rewrite.guards.items() if name != guard})


def outgrows(name: str, limit: str) -> bool:
    rules = eqsat.default_rules()
    cases = [case for case in growth.CASES if name in case.rules and case.fits(rules)]
    with growth.without_limit(limit, [name]):
        return not all(case.fits(rules) for case in cases)


def verdict(name: str, guard: str) -> tuple[str, int]:
    """Why the mutant is caught, and the instances that it took."""
    rule = eqsat.default_rules()[name]
    rewrites = rule.rewrites
    if guard.startswith(LIMIT):
        if outgrows(name, guard.removeprefix(LIMIT)):
            return "outgrows its budget", EFFORTS[0]
        rewrites = schedule.rewrites(rule, rule.dialects)
    for effort in EFFORTS:
        for rewrite in (each for each in rewrites if guard in each.guards):
            try:
                check = RewriteCheck(rule, without(rewrite, guard), seed=0)
                if check.refute(effort):
                    return "is false", effort
            except EqsatError:  # without the guard, it is not even a rule
                return "is false", effort
            if check.idle:
                return "does nothing", effort
    return "survived", sys.maxsize


def summary(title: str, verdicts: list[tuple[str, int]]) -> str:
    caught = [sum(needed <= effort for _, needed in verdicts) for effort in EFFORTS]
    reasons = ", ".join(f"{count} {why}" for why, count in Counter(why for why, _ in verdicts).most_common())
    share = caught[-1] / max(len(verdicts), 1)
    return f"{title}: {caught[-1]} of {len(verdicts)} caught ({share:.1%}), {caught[0]} in `make test`; {reasons}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="NAME", help="just these rules or families")
    parser.add_argument("-j", dest="workers", type=int, metavar="N", help="processes; by default one for each core")
    options = parser.parse_args()
    rules = [each for each in eqsat.default_rules() if not options.only or {each.name, each.family} & {*options.only}]
    if not rules:
        parser.error(f"there is no rule or family named {' or '.join(options.only)}")
    # The guards of a fold are not the rule's own: they ask for constants.
    stated = ((rule.name, each) for rule in rules for each in rule.rewrites if each.rhs is not None)
    mutants = list(dict.fromkeys((name, guard) for name, each in stated for guard in each.guards))
    limits = ((rule.name, limit) for rule in rules for limit in schedule.limits.get(rule.name, ()))
    mutants += [(name, LIMIT + limit.test.__name__) for name, limit in limits]
    for_truth, for_growth = [], []
    with ProcessPoolExecutor(options.workers) as pool:
        for (name, guard), found in zip(mutants, pool.map(verdict, *zip(*mutants, strict=True)), strict=True):
            (for_growth if guard.startswith(LIMIT) else for_truth).append(found)
            if found[0] != "is false" or guard.startswith(LIMIT):
                print(f"{name} without {guard}: {found[0]}", flush=True)
    print(summary("conditions of truth", for_truth))
    print(summary("limits on growth", for_growth))
    print(summary("all guards", for_truth + for_growth))
    return int(sum(why != "survived" for why, _ in for_truth + for_growth) < WANTED * len(mutants))


if __name__ == "__main__":
    sys.exit(main())
