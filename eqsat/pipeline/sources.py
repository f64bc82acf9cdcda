"""Where programs come from."""

import os
from pathlib import Path

from eqsat import mlir
from eqsat.ir import EqsatError, Program
from eqsat.mlir import bytecode
from eqsat.pipeline.aliases import Aliases, with_aliases

type Source = str | bytes | os.PathLike[str] | Program


def decode(data: bytes, filename: str) -> str:
    """The MLIR text of a file's bytes, which are text or bytecode."""
    if data.startswith(bytecode.MAGIC):
        return bytecode.as_text(data, filename)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        column = error.start - data.rfind(b"\n", 0, error.start)
        raise EqsatError(f"{filename}:{line}:{column}: not UTF-8 text") from None


def read_text(path: str | os.PathLike[str]) -> str:
    try:
        return decode(Path(path).read_bytes(), os.fspath(path))
    except OSError as error:
        raise EqsatError(f"{path}: {error.strerror}") from None


def parse(source: Source, *, filename: str = "<input>", may_alias: Aliases | None = None) -> Program:
    """Reads MLIR text, a file or a file's bytes. `filename` names the text or bytes in error messages.

    With `may_alias`, buffer arguments are distinct unless their positions are in one of its groups.
    """
    if may_alias is not None:
        name = os.fspath(source) if isinstance(source, os.PathLike) else filename
        return with_aliases(parse(source, filename=filename), may_alias, name)
    if isinstance(source, Program):
        return source
    if isinstance(source, str):
        return mlir.read(source, filename)
    if isinstance(source, bytes):
        return mlir.read(decode(source, filename), filename)
    return mlir.read(read_text(source), os.fspath(source))
