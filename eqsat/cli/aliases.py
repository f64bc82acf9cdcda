"""The option that declares buffers distinct."""

import argparse
import re


def add_may_alias(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--may-alias",
        type=_group,
        action="append",
        metavar="I,J",
        help="buffer arguments are distinct, but for those at these positions; `none`, or once for each group",
    )


def _group(text: str) -> list[int]:
    if not re.fullmatch(r"none|[0-9]+(,[0-9]+)+", text):
        raise argparse.ArgumentTypeError(f"expected `none`, or two or more positions such as 0,2, not {text!r}")
    return [int(each) for each in re.findall("[0-9]+", text)]
