"""Drops each guard of each rule in turn, and each limit of the schedule, and counts the mutants that the tests catch.

A mutant is caught if it is false or fires where it does nothing (both as in tests/test_rules.py), or if `make prove`
would fail on it. A limit is dropped from all its rules, and is also caught if a program of tests/growth.py outgrows
its budget.
"""

import argparse
import itertools
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import eqsat
from eqsat.checking.rules import RewriteCheck
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.scheduling import LIMIT
from eqsat.ir import EqsatError
from eqsat.proving import stored
from eqsat.rulesets.schedule import schedule

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import growth

EFFORTS = (10, 300)  # instances: as in the test suite, and as `check_rule` tries by default
WANTED = 0.95
NEEDLESS = "is still proved"
SURVIVED = "survived", sys.maxsize

type Verdict = tuple[str, int]  # why the mutant is caught, and the instances that it took


def without(rewrite: Rewrite, guard: str) -> Rewrite:
    return replace(rewrite, guards={name: each for name, each in rewrite.guards.items() if name != guard})


def caught_by_instances(rule: Rule, mutants: list[Rewrite]) -> Verdict | None:
    for effort, mutant in itertools.product(EFFORTS, mutants):
        try:
            check = RewriteCheck(rule, mutant, seed=0)
            if check.refute(effort):
                return "is false", effort
        except EqsatError:  # without the guard, it is not even a rule
            return "is false", effort
        if check.idle:
            return "does nothing", effort
    return None


def caught_by_prover(rule: Rule, mutants: list[Rewrite]) -> Verdict | None:
    known = stored.verdict_on(rule)
    if not known or known.verdict != "proved":
        return None
    found = eqsat.prove_rule(Rule(lambda: mutants, rule.family, rule.dialects)).verdict
    return {"proved": NEEDLESS, "refuted": "is refuted by the prover"}.get(found, "loses its proof"), EFFORTS[-1]


def verdict_on_guard(name: str, guard: str) -> Verdict:
    rule = eqsat.default_rules()[name]
    mutants = [without(each, guard) for each in rule.rewrites if guard in each.guards]
    return caught_by_instances(rule, mutants) or caught_by_prover(rule, mutants) or SURVIVED


def verdict_on_limit(limit: str, names: list[str]) -> Verdict:
    rules, guard = eqsat.default_rules(), LIMIT + limit
    cases = [case for case in growth.CASES if not set(names).isdisjoint(case.rules) and case.fits(rules)]
    with growth.without_limit(limit, names):
        if not all(case.fits(rules) for case in cases):
            return "outgrows its budget", EFFORTS[0]
    for rule in (rules[name] for name in names):
        mutants = [without(each, guard) for each in schedule.rewrites(rule, rule.dialects) if guard in each.guards]
        if found := caught_by_instances(rule, mutants):
            return found
    return SURVIVED


def summary(title: str, verdicts: list[Verdict]) -> str:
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
    guards = list(dict.fromkeys((name, guard) for name, each in stated for guard in each.guards))
    limits = defaultdict[str, list[str]](list)
    for rule in rules:
        for limit in schedule.limits.get(rule.name, ()):
            limits[limit.test.__name__].append(rule.name)
    with ProcessPoolExecutor(options.workers) as pool:
        of_guards = {f"{name} without {guard}": pool.submit(verdict_on_guard, name, guard) for name, guard in guards}
        of_limits = {f"the schedule without {each[0]}": pool.submit(verdict_on_limit, *each) for each in limits.items()}
        for mutant, found in (of_guards | of_limits).items():
            if found.result()[0] != "is false" or mutant in of_limits:
                print(f"{mutant}: {found.result()[0]}", flush=True)
    for_truth = [found.result() for found in of_guards.values() if found.result()[0] != NEEDLESS]
    for_growth = [found.result() for found in of_limits.values()]
    print(f"{len(guards) - len(for_truth)} rules are proved without a guard, and so those mutants are not counted")
    print(summary("conditions of truth", for_truth))
    print(summary("limits on growth", for_growth))
    print(summary("all guards", counted := for_truth + for_growth))
    return int(counted.count(SURVIVED) > (1 - WANTED) * len(counted))


if __name__ == "__main__":
    sys.exit(main())
