"""What Triton has to itself: program ids, pointers and their accesses. `settings` are an op's attributes, as text."""

import re

from eqsat.ir.elements import family
from eqsat.ir.errors import require
from eqsat.ir.kind import Kind
from eqsat.ir.ops.structure import Structure
from eqsat.ir.types import Shape, Type

MAX_TRITON_ELEMENTS = 2**20  # of one tensor

_POINTER = re.compile(r"!tt\.ptr<(\w+)(, \d+)?>")
_ID = Type("scalar", "i32")


def pointee(element: str) -> str:
    """The element type that a pointer points to, or "" for any other element."""
    found = _POINTER.fullmatch(element)
    return found[1] if found else ""


def _pointed_to(pointers: Type) -> Type:
    require(bool(pointee(pointers.element)), "the operand is a pointer")
    return pointers.with_element(pointee(pointers.element))


def _require_prefix(operands: tuple[Type, ...], *expected: Type) -> None:
    require(operands == expected[: len(operands)], "the operands differ from the pointers in shape or element")


class ProgramId(Kind):
    axis: int

    arity = 0

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (_ID,)


class ProgramCount(Kind):
    """The launch grid's extent."""

    axis: int

    arity = 0

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (_ID,)


class OffsetRange(Kind):
    """start, start + 1, …, end - 1. From 0, it is an Iota."""

    start: int
    end: int

    arity = 0

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (Type("tensor", "i32", (self.end - self.start,)),)


class AddPointer(Kind):
    """Moves each pointer by a signed number of elements."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        pointers, offsets = operands
        fits = _pointed_to(pointers).with_element(offsets.element) == offsets and family(offsets.element) == "integer"
        require(fits, "there is one integer offset for each pointer")
        return (pointers,)


class Hint(Kind):
    """Its operand, with what `tl.multiple_of` and its like promise: a number for each axis, or none at all.

    No rule sees through it, so the value that the promise is about stays in the program.
    """

    divisibility: Shape
    contiguity: Shape
    constancy: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        lengths = {len(self.divisibility), len(self.contiguity), len(self.constancy)}
        require(lengths <= {0, max(operands[0].rank, 1)}, "a hint has one number for each axis")
        return operands


class Intrinsic(Kind):
    """A pure elementwise op that no other dialect has."""

    op_name: str
    settings: str
    element: str

    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        result = operands[0].with_element(self.element)
        require(all(each.with_element(self.element) == result for each in operands), "operands differ in shape")
        return (result,)


class JoinPair(Kind):
    """Stacks two values along a new last axis."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0] == operands[1], "operands differ in type")
        return (Type("tensor", operands[0].element, (*operands[0].shape, 2)),)


class SplitPair(Kind):
    """Undoes JoinPair."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (pairs,) = operands
        require(pairs.shape[-1:] == (2,), "the last axis holds two elements")
        return (pairs.with_shape(pairs.shape[:-1]),) * 2


class TakeAlong(Kind):
    """Each result element is the source's at the same position, but for `axis`, where the second operand says."""

    axis: int

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, indices = operands
        require(0 <= self.axis < source.rank == indices.rank, "the axis is out of range")
        return (source.with_shape(indices.shape),)


class PointerLoad(Kind):
    """Operands: the pointers, then optionally a mask, then optionally the value of the lanes that are off."""

    settings: str

    variadic = True
    memory = "read"

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        value = _pointed_to(operands[0])
        _require_prefix(operands[1:], value.with_element("i1"), value)
        return (value,)


class VolatileLoad(PointerLoad):
    """A volatile or atomic load. It may see what other programs write, so each one happens, and in its place."""

    memory = "write"


class PointerWrite(Kind, abstract=True):
    """Operands: the pointers, the values, then optionally a mask."""

    settings: str

    arity = 2
    variadic = True
    memory = "write"

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        value = _pointed_to(operands[0])
        _require_prefix(operands[1:], value, value.with_element("i1"))
        return ()


class PointerStore(PointerWrite):
    pass


class AtomicUpdate(PointerWrite):
    """Combines each value into memory, and gives what was there. `operation` may be "exchange"."""

    operation: str

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        super().infer(operands)
        return (operands[1],)


class CompareAndSwap(Kind):
    """Operands: the pointers, the bits expected there, and what replaces them. Gives what was there."""

    settings: str

    arity = 3
    memory = "write"

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        value = _pointed_to(operands[0])
        _require_prefix(operands[1:], value, value)
        return (value,)


class Combining(Structure, abstract=True):
    """Its body takes one element of each operand, then another of each, and combines them along `axis`."""

    axis: int

    memory = "none"


class CombineAll(Combining):
    """A reduction that no one operation states."""


class RunningCombine(Combining):
    """An inclusive scan."""

    reverse: bool


class Assertion(Structure):
    """Stops the launch unless every element is true."""

    message: str


class Assumed(Structure):
    """A promise that its operand is true."""


class ThreadBarrier(Structure):
    """The threads of one program wait for each other."""
