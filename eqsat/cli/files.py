"""Reading the command's input and writing its output."""

import os
import re
import shutil
import sys
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

from eqsat.ir import EqsatError
from eqsat.pipeline.sources import decode, read_text

SEPARATOR = "// -----\n"
_SLICE = 2**20  # characters that are encoded at a time, since weights can be hundreds of megabytes


def read_input(name: str) -> tuple[str, str]:
    """The text, and what to call it in messages."""
    return (decode(sys.stdin.buffer.read(), "<stdin>"), "<stdin>") if name == "-" else (read_text(name), name)


def chunks(text: str) -> list[tuple[int, str]]:
    """The pieces between separators, each after the number of lines that come before it."""
    pieces = re.split(r"(?m)^[ \t]*// -----[ \t\r]*$", text)
    return list(zip(accumulate((piece.count("\n") for piece in pieces), initial=0), pieces, strict=False))


def write_output(name: str, text: str) -> None:
    """Replaces the file in one step, so that a failure never leaves it half written."""
    if name == "-":
        _write(sys.stdout.buffer, text)
        return
    path = Path(name).resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if Path(name).exists() and not Path(name).is_file():  # a device or a pipe cannot be replaced
            with open(name, "wb") as stream:
                _write(stream, text)
            return
        try:
            with draft.open("wb") as stream:
                _write(stream, text)
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise EqsatError(f"{name}: {error.strerror}") from None


def _write(stream: BinaryIO, text: str) -> None:
    stream.writelines(text[start : start + _SLICE].encode() for start in range(0, len(text), _SLICE))
