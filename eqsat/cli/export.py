"""Write each of a program's e-graphs as an egglog program, and as JSON with a target's costs."""

import argparse
import re
from pathlib import Path

import eqsat
from eqsat.cli import files, streams, user_files
from eqsat.egraph.rules import NUMERICS
from eqsat.extract.targets import TARGETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the input; - for standard input")
    parser.add_argument("-o", dest="folder", required=True, metavar="FOLDER", help="where to write the files")
    parser.add_argument("--target", default="generic", metavar="NAME", help=", ".join(TARGETS))
    parser.add_argument("--numerics", default="standard", choices=NUMERICS)
    user_files.add_rules(parser)


def run(options: argparse.Namespace) -> int:
    target, rules = user_files.chosen(options)
    text, filename = files.read_input(options.file)
    with user_files.blamed(options.rules):
        saturation = eqsat.saturate(eqsat.parse(text, filename=filename), rules=rules, numerics=options.numerics)
        texts = {
            Path(options.folder, f"{place}-{re.sub(r'[^A-Za-z0-9_]', '_', each.function)[:80]}.{suffix}"): text
            for place, each in enumerate(saturation.export(target))
            for suffix, text in (("egg", each.egg), ("json", each.json))
        }
    Path(options.folder).mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        files.write_output(str(path), text)
        streams.write(f"{path}\n")
    return 0
