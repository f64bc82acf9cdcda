"""List the rules, with the numerics level that each needs."""

import argparse

from eqsat.rulesets import default_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(options: argparse.Namespace) -> int:
    for rule in default_rules():
        print(f"{rule.name:<40} {rule.family:<14} {rule.numerics:<9} {rule.summary}")
    return 0
