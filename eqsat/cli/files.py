"""Reading the command's input and writing its output."""

import os
import re
import shutil
import sys
from itertools import accumulate
from pathlib import Path

from eqsat.cli.streams import encoded
from eqsat.ir import EqsatError
from eqsat.pipeline.sources import decode, read_text

SEPARATOR = "// -----\n"


def read_input(name: str) -> tuple[str, str]:
    """The text, and what to call it in messages."""
    try:
        return (decode(sys.stdin.buffer.read(), "<stdin>"), "<stdin>") if name == "-" else (read_text(name), name)
    except OSError as error:
        raise EqsatError(f"<stdin>: {error.strerror}") from None


def chunks(text: str) -> list[tuple[int, str]]:
    """The pieces between separators, each after the number of lines that come before it."""
    pieces = re.split(r"(?m)^[ \t]*// -----[ \t\r]*$", text)
    return list(zip(accumulate((piece.count("\n") for piece in pieces), initial=0), pieces, strict=False))


def write_output(name: str, text: str) -> None:
    """Replaces the file in one step, so that a failure never leaves it half written."""
    try:
        if Path(name).exists() and not Path(name).is_file():  # a device or a pipe cannot be replaced
            _write(Path(name), text)
            return
        path = Path(os.path.realpath(name))
        draft = path.with_name(f".eqsat.{os.getpid()}.{os.urandom(4).hex()}")
        try:
            _write(draft, text)
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise EqsatError(f"{name}: {error.strerror}") from None


def _write(path: Path, text: str) -> None:
    with path.open("wb") as stream:
        stream.writelines(encoded(text))
