"""Lines of the user's source, as tables show them."""

import linecache
import re
from pathlib import PurePath

from eqsat.mlir.places import Place

_WIDTH = 64


def where(place: Place, filename: str) -> str:
    """`filename` names the MLIR text."""
    path = PurePath(place.file or filename)
    name = "cell" if path.parent.name.startswith("ipykernel_") else path.name  # a notebook's has only a hash
    name = str(path) if str(path).startswith("<") else name  # no file, but words about one
    return f"{name}:{place.line}" if place.line else "unknown"


def source_line(place: Place, mlir: str | None) -> str:
    if place.file:
        text = linecache.getline(place.file, place.line)
    else:
        lines = (mlir or "").split("\n", place.line)
        text = re.sub(r"^\s*%\S+ = ", "", lines[place.line - 1]) if place.line else ""
    text = "".join(filter(str.isprintable, text.strip()))
    return text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "..."
