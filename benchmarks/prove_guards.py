"""Drops each guard of each proved rule in turn, and counts the mutants that the prover refutes.

A mutant that it proves is handed to the tests. It fails if they refute one at types that the proof covers.
"""

import argparse
import re
import sys
from collections import Counter

from soak_guards import without

import eqsat
from eqsat.checking.rules import RewriteCheck
from eqsat.egraph.rules import Rule
from eqsat.ir.elements import ELEMENTS
from eqsat.proving import stored


def verdict(rule: Rule, guard: str) -> str:
    mutants = [without(each, guard) for each in rule.rewrites if guard in each.guards]
    mutant = Rule(lambda: mutants, rule.family, rule.dialects)
    proof = eqsat.prove_rule(mutant)
    examples = [found for each in mutants if proof and (found := RewriteCheck(mutant, each, seed=0).refute(100))]
    if not examples:
        return proof.verdict
    covered = ELEMENTS.keys() if "any element type" in proof.detail else set(re.findall(r"\w+", proof.detail))
    if all((set(re.findall(r"(?:bf|ui|[fi])\d\w*", each.mlir)) & ELEMENTS.keys()) - covered for each in examples):
        return "proved, and false for an element type that the proof leaves out"
    return "proved, but false in the tests"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="just these rules or families")
    names, counts = parser.parse_args().names, Counter[str]()
    for rule in eqsat.default_rules():
        known = stored.verdict_on(rule)
        if known and known.verdict == "proved" and (not names or any(map(rule.answers_to, names))):
            for guard in dict.fromkeys(name for each in rule.rewrites for name in each.guards):
                found = verdict(rule, guard)
                counts[found] += 1
                print(f"{rule.name} without {guard}: {found}", flush=True)
    print(f"Of {counts.total()} mutants:", ", ".join(f"{count} {name}" for name, count in counts.most_common()))
    return int(bool(counts["proved, but false in the tests"]))


if __name__ == "__main__":
    sys.exit(main())
