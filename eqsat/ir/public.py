"""Types and ops as a user's own functions see them. These are public, so nothing of `Kind` or `Form` shows here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from eqsat.ir import types
from eqsat.ir.elements import width

UNKNOWN_EXTENT = 16  # what one counts as, in a cost


@dataclass(frozen=True, repr=False)
class Type:
    """An MLIR type: a "tensor", "vector", "memref" or "scalar" of elements. An unknown extent is None."""

    element: str
    shape: tuple[int | None, ...]
    container: str = "tensor"

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", tuple(self.shape))

    @property
    def size(self) -> int:
        """The number of elements. An unknown extent counts as 16."""
        return math.prod(UNKNOWN_EXTENT if extent is None else extent for extent in self.shape)

    @property
    def bits(self) -> int:
        """Of one element, or 0 if eqsat does not know it."""
        return width(self.element)

    def __repr__(self) -> str:
        return str(types.Type(self.container, self.element, tuple(-1 if n is None else n for n in self.shape)))


def shown(type: types.Type) -> Type:
    return Type(type.element, tuple([None if extent < 0 else extent for extent in type.shape]), type.container)


@dataclass(frozen=True, repr=False, eq=False)
class Op:
    """One MLIR op, as it stands in the input or would stand in the output."""

    name: str
    operands: tuple[Type, ...]
    results: tuple[Type, ...]
    attributes: Mapping[str, Any]

    def __repr__(self) -> str:
        operands, results = (", ".join(map(str, each)) for each in (self.operands, self.results))
        return f"{self.name} : ({operands}) -> {results if len(self.results) == 1 else f'({results})'}"
