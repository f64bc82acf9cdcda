"""Show a program's cost on a target: each unit's use, and the costliest ops."""

import argparse
import json
from dataclasses import asdict

import eqsat
from eqsat.cli import files, streams
from eqsat.cli.notes import unmodelled
from eqsat.extract.targets import TARGETS, target_named
from eqsat.pipeline.costs import breakdown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the input; - for standard input")
    parser.add_argument("--target", default="generic", metavar="NAME", help=", ".join(TARGETS))
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> int:
    target = target_named(options.target)
    text, filename = files.read_input(options.file)
    program = eqsat.parse(text, filename=filename)
    for note in unmodelled(program):
        streams.report(f"{filename}: note: {note}")
    costs = breakdown(program, target)
    streams.write(f"{json.dumps(asdict(costs), indent=2) if options.json else costs}\n")
    return 0
