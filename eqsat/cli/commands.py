"""Runs the subcommand that the arguments name."""

import argparse
import atexit
import gc
from collections.abc import Sequence

from eqsat.cli import check_rules, cost, export, opt, report, rules, streams, user_files
from eqsat.ir import EqsatError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="eqsat", description="Optimizes MLIR by equality saturation.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (opt, cost, report, export, rules, check_rules):
        name = command.__name__.rpartition(".")[2].replace("_", "-")
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(run=command.run)
        command.add_arguments(subparser)
    return parser


def run(argv: Sequence[str] | None) -> int:
    gc.set_threshold(100_000)  # e-graphs are millions of small objects that live until the end
    atexit.register(gc.freeze)  # and need not be searched for cycles then
    streams.replace_closed()
    user_files.load.cache_clear()
    try:
        try:
            options = _parser().parse_args(argv)
            return int(options.run(options))
        finally:
            streams.write("")  # what argparse or a user's rules printed must fail here, and not at exit
    except EqsatError as error:
        streams.report(f"eqsat: error: {error}")
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # the reader, such as `head`, has had enough
            streams.report(f"eqsat: error: {f'{error.filename}: ' if error.filename else ''}{error.strerror}")
    return 1
