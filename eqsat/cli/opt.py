"""Optimize MLIR. Only MLIR goes to standard output; reports and errors go to standard error."""

import argparse
import sys

import eqsat
from eqsat.cli import files
from eqsat.egraph.rules import NUMERICS
from eqsat.extract.targets import TARGETS, target_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="the input; - or none for standard input")
    parser.add_argument("-o", dest="output", default="-", metavar="OUT", help="where to write the result")
    parser.add_argument("--target", default="generic", metavar="NAME", help=", ".join(TARGETS))
    parser.add_argument("--numerics", default="standard", choices=NUMERICS)
    parser.add_argument("--split-input-file", action="store_true", help="treat the pieces between `// -----` apart")
    parser.add_argument("--explain", action="store_true", help="report the costs and the rules used")
    parser.add_argument("--time-limit", type=float, metavar="S", help="seconds for each program")
    parser.add_argument("--node-limit", type=int, metavar="N", help="e-graph nodes for each function")


def run(options: argparse.Namespace) -> int:
    target = target_named(options.target)
    limits = eqsat.Limits(nodes=options.node_limit, seconds=options.time_limit)
    text, filename = files.read_input(options.file)
    outputs = []
    for chunk in files.chunks(text) if options.split_input_file else [text]:
        result = eqsat.optimize(eqsat.parse(chunk, filename=filename), target, options.numerics, limits=limits)
        outputs.append(result.mlir)
        for assumption in result.assumptions:
            print(f"{filename}: note: {assumption}", file=sys.stderr)
        if options.explain:
            print(f"cost {result.cost_before:,.0f} -> {result.cost_after:,.0f} ({result.stop_reason})", file=sys.stderr)
            print(result.explain(), file=sys.stderr)
    files.write_output(options.output, files.SEPARATOR.join(outputs))
    return 0
