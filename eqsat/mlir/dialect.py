"""What a dialect module is made of: readers from its ops to kinds, and spellings back."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from eqsat.ir import Form, Kind, Shape, Type, ops
from eqsat.ir.elements import family, from_bits

type Handle = Any  # a value, op or attribute of the MLIR build

# Attributes that say nothing when they have these values.
_DEFAULTS = {"#arith.fastmath<none>", "#arith.overflow<none>", "false"}


class Unmodelled(Exception):
    """Raised by a reader for an op that has to stay opaque."""


class Reading(NamedTuple):
    kind: Kind
    slots: tuple[int, ...] | None = None  # the operands that the kind takes, if not all


@dataclass
class SourceOp:
    """One MLIR op, as a reader sees it. An attribute that the reader does not ask for keeps the op opaque."""

    name: str
    attributes: Mapping[str, Handle]
    operands: tuple[Type, ...]
    results: tuple[Type, ...]
    constants: Sequence[Kind | None]  # for each operand, the op that makes it from nothing, if one does
    max_constant: float  # elements; a larger constant stays opaque
    handle: Handle = None  # for the few readers that look at regions or successors
    places: Mapping[Handle, int] = field(default_factory=dict)  # of the blocks around it, each in its region
    yields_from_outside: bool = False  # its body only yields a value from around it, which comes after the operands
    asked: set[str] = field(default_factory=set)

    @property
    def result(self) -> Type:
        return self.results[0]

    def text(self, name: str, default: str = "") -> str:
        self.asked.add(name)
        return str(self.attributes[name]) if name in self.attributes else default

    def ints(self, name: str) -> Shape:
        """The numbers of an array attribute, however it is spelled."""
        return tuple(map(int, re.findall(r"(?<!\w)-?\d+", self.text(name))))

    def number(self, name: str) -> int:
        return self.ints(name)[0]

    def enum(self, name: str, default: str = "") -> str:
        """What stands between the angle brackets."""
        return self.text(name, default).partition("<")[2].removesuffix(">") or default

    def constant(self, slot: int) -> int | None:
        """The operand's value if it is one integer throughout; of a float, its bits."""
        constant = self.constants[slot]
        if not isinstance(constant, ops.Constant):
            return None
        bits, element = constant.bits, constant.element
        return int(from_bits(bits, element)) if family(element) == "integer" else bits

    def is_fully_read(self) -> bool:
        # A dotted name belongs to another tool, and MLIR itself may discard it.
        unread = (name for name in self.attributes if name not in self.asked and "." not in name)
        return all(name == "operandSegmentSizes" or str(self.attributes[name]) in _DEFAULTS for name in unread)


def expect(condition: object) -> None:
    if not condition:
        raise Unmodelled


class Body(NamedTuple):
    """The one block of an op that a recipe makes."""

    arguments: Sequence[Type]
    fill: Callable[["Builder", list[Handle]], object]


class Builder(Protocol):
    block: Handle  # the one that is being filled

    def create(
        self, name: str, operands: Iterable[Handle], results: Iterable[Type | str], /, **attributes: str
    ) -> list[Handle]:
        """Inserts an op, its attributes given as text, and returns its results."""

    def create_with_body(
        self, name: str, operands: Iterable[Handle], results: Iterable[Type | str], body: Body, /, **attributes: str
    ) -> list[Handle]: ...

    def constant(self, name: str, result: Type | str, /, **attributes: str) -> Handle:
        """The result of an op without operands, made once in a block."""

    def annotate(self, op: Handle, /, **attributes: str) -> None:
        """Gives attributes to an op that is there already."""


type Recipe = Callable[[Builder, list[Handle]], list[Handle]]
type Reader = Callable[[SourceOp], Kind | Reading]
type Speller = Callable[[Form], Recipe | None]


class Dialect(NamedTuple):
    readers: Mapping[str, Reader]
    spell: Speller


def one_op(name: str, form: Form, /, **attributes: str) -> Recipe:
    """The recipe for an op that takes the kind's own operands."""
    return lambda builder, operands: builder.create(name, operands, form.results, **attributes)


def array(numbers: Iterable[int], element: str = "i64") -> str:
    listed = ", ".join(map(str, numbers))
    return f"array<{element}: {listed}>" if listed else f"array<{element}>"


def scalar(builder: Builder, number: int, element: str = "index") -> Handle:
    return builder.constant("arith.constant", element, value=f"{number} : {element}")


def filler_of(op: Handle) -> Handle | None:
    """The op that yields a pad's filler, if that is all that its body does."""
    if op.name != "tensor.pad":
        return None
    block = op.regions[0].blocks[0]
    first = block.operations[0].operation
    return first if first.name == "tensor.yield" and first.operands[0] not in list(block.arguments) else None
