"""Where each op of a program came from, by its location."""

import re
from typing import Any, NamedTuple

from eqsat.ir import Program
from eqsat.mlir import builds

_FRAME = re.compile(r'(?:"([^"]*)"\()?"((?:[^"\\]|\\.)*)":(\d+):\d+')
_COPIED = re.compile(r'loc\("(\w+):"\("[^"]*\b\1/[^"]*\b\1"')  # its primitive is named twice
_ESCAPE = re.compile(rb"\\(\\|[0-9A-F]{2})")
_NAME = re.compile(r'loc\("([\w.\[\]]+)"')
_JAX_ITSELF = "jax/_src/"


class Place(NamedTuple):
    file: str | None  # None for the MLIR text itself
    line: int


class Places:
    def __init__(self, program: Program) -> None:
        self._parsed = builds.reparse(program.source or "", program.dialects)  # its ops live only as long as it does
        self._operations = self._parsed.operations()
        self._known: dict[Any, Place] = {}

    def of(self, number: int | None) -> Place:
        """The innermost frame that is not JAX's own. The line is 0 if there is none."""
        if number is None or number >= len(self._operations):
            return Place(None, 0)
        location = self._operations[number].location
        if location not in self._known:
            frames = _frames(str(location))
            file, line = next((frame for frame in frames if _JAX_ITSELF not in frame[0]), ("-", 0))
            self._known[location] = Place(None if file == "-" else file, line)
        return self._known[location]

    def parameter_names(self, function: int) -> list[str | None]:
        arguments = self._operations[function].regions[0].blocks[0].arguments
        return [found[1] if (found := _NAME.match(str(each.location))) else None for each in arguments]


def _frames(location: str) -> list[tuple[str, int]]:
    """An op that JAX copied from an equal one has that one's stack, down to the kernel, in front of its own."""
    found, start = _FRAME.findall(location), 0
    if _COPIED.match(location):
        start = max((at + 1 for at, frame in enumerate(found[:-1]) if frame[:2] == found[-1][:2]), default=0)
    return [(_unescaped(file), int(line)) for _, file, line in found[start:]]


def _unescaped(text: str) -> str:
    raw = _ESCAPE.sub(lambda code: code[1] if code[1] == b"\\" else bytes.fromhex(code[1].decode()), text.encode())
    return raw.decode(errors="replace")
