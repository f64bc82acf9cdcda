"""Tell a Pallas kernel's author where its cost goes, and what to change."""

import argparse

import eqsat
from eqsat.cli import files, streams, user_files
from eqsat.cli.aliases import add_may_alias
from eqsat.egraph.rules import NUMERICS
from eqsat.extract.targets import TARGETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    chips = [name for name in TARGETS if name.startswith("tpu-")]
    parser.add_argument("file", metavar="FILE", help="Mosaic; - for standard input")
    parser.add_argument("--target", required=True, metavar="NAME", help=", ".join(chips))
    parser.add_argument("--numerics", default="standard", choices=NUMERICS)
    user_files.add_rules(parser)
    add_may_alias(parser)


def run(options: argparse.Namespace) -> int:
    from eqsat.explore.advice import advice

    target, rules = user_files.chosen(options)
    text, filename = files.read_input(options.file)
    program = eqsat.parse(text, filename=filename, may_alias=options.may_alias)
    with user_files.blamed(options.rules):
        report = advice(eqsat.optimize(program, target, options.numerics, rules=rules), filename, filename).text()
    streams.write(f"{report}\n")
    return 0
