"""List the rules, with the numerics level that each needs."""

import argparse

from eqsat.cli import streams
from eqsat.rulesets import default_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--markdown", action="store_true", help="the full reference, with both sides and the guards")


def run(options: argparse.Namespace) -> int:
    if options.markdown:
        from eqsat.cli.reference import as_markdown

        streams.write(as_markdown(default_rules()))
        return 0
    for rule in default_rules():
        streams.write(f"{rule.name:<40} {rule.family:<14} {rule.numerics:<9} {rule.summary}\n")
    return 0
