"""The standard streams, any of which may be closed or full."""

import os
import sys
from collections.abc import Iterator
from typing import TextIO

_SLICE = 2**20  # characters that are encoded at a time, since weights can be hundreds of megabytes


def replace_closed() -> None:
    """Python leaves None for a closed stream. One that is open the wrong way gives an ordinary error on use."""
    for name, flag, mode in (("stdin", os.O_WRONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flag), mode))


def encoded(text: str) -> Iterator[bytes]:
    return (text[start : start + _SLICE].encode() for start in range(0, len(text), _SLICE))


def write(text: str) -> None:
    """To standard output, at once."""
    try:
        sys.stdout.flush()
        for data in encoded(text):
            while data:  # an unbuffered stream may take only a part
                data = data[sys.stdout.buffer.write(data) :]
        sys.stdout.flush()
    except OSError as error:
        _abandon(sys.stdout)
        error.filename = "<stdout>"
        raise


def report(line: str) -> None:
    """To standard error. The work goes on if nobody is listening."""
    try:
        print(line, file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)


def _abandon(stream: TextIO) -> None:
    """Python would otherwise try what is left in the buffer again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
