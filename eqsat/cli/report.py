"""Tell a Pallas kernel's author where its cost goes, and what to change."""

import argparse

import eqsat
from eqsat.cli import files, streams
from eqsat.cli.aliases import add_may_alias
from eqsat.egraph.rules import NUMERICS
from eqsat.extract.targets import TARGETS, target_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    chips = [name for name in TARGETS if name.startswith("tpu-")]
    parser.add_argument("file", metavar="FILE", help="Mosaic; - for standard input")
    parser.add_argument("--target", required=True, metavar="NAME", help=", ".join(chips))
    parser.add_argument("--numerics", default="standard", choices=NUMERICS)
    add_may_alias(parser)


def run(options: argparse.Namespace) -> int:
    from eqsat.explore.advice import advice

    target = target_named(options.target)
    text, filename = files.read_input(options.file)
    program = eqsat.parse(text, filename=filename, may_alias=options.may_alias)
    streams.write(f"{advice(eqsat.optimize(program, target, options.numerics), filename, filename).text()}\n")
    return 0
