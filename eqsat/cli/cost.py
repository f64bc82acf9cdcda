"""Show a program's cost on a target: each unit's use, and the costliest ops."""

import argparse
import json
from dataclasses import asdict

import eqsat
from eqsat.cli import files, streams, user_files
from eqsat.cli.notes import unmodelled
from eqsat.extract.targets import TARGETS
from eqsat.pipeline.costs import breakdown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the input; - for standard input")
    parser.add_argument("--target", default="generic", metavar="NAME", help=", ".join(TARGETS))
    user_files.add_rules(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> int:
    target, _ = user_files.chosen(options)
    text, filename = files.read_input(options.file)
    program = eqsat.parse(text, filename=filename)
    for note in unmodelled(program):
        streams.report(f"{filename}: note: {note}")
    with user_files.blamed(options.rules):
        costs = breakdown(program, target)
    streams.write(f"{json.dumps(asdict(costs), indent=2) if options.json else costs}\n")
    return 0
