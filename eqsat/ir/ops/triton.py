"""What Triton has to itself: program ids, pointers and their accesses. `settings` are an op's attributes, as text."""

import json
import re
from operator import itemgetter

import numpy as np

from eqsat.ir.elements import ELEMENTS, Array, family, to_bits, width
from eqsat.ir.errors import CannotRun, require
from eqsat.ir.kind import Form, Kind, Rearrangement
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.ops.structure import Structure
from eqsat.ir.scalars import apply, round_to, signed, wrapped
from eqsat.ir.sites import (
    Site,
    Want,
)
from eqsat.ir.types import Shape, Type

MAX_TRITON_ELEMENTS = 2**20  # of one tensor

_POINTER = re.compile(r"!tt\.ptr<(\w+)(, \d+)?>")
_AS_OPERATION = {"tt.precise_divf": "divf", "tt.approx_divf": "divf", "tt.precise_sqrt": "sqrt"}
_KEEP_THE_ADDRESS = ("tt.int_to_ptr", "tt.ptr_to_int", "tt.bitcast")
_POINTEES = ("f32", "f16", "i8", "i32", "i64")  # of random instances
_ID = Type("scalar", "i32")


def pointee(element: str) -> str:
    """The element type that a pointer points to, or "" for any other element."""
    found = _POINTER.fullmatch(element)
    return found[1] if found else ""


def pointee_dtype(pointer: str) -> np.dtype[np.generic]:
    element = pointee(pointer)
    if element not in ELEMENTS:
        raise CannotRun(f"cannot run on {pointer}")
    return ELEMENTS[element].dtype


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

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [Lanes.of(np.arange(self.start, self.end, dtype=np.int32))]


class AddPointer(Kind):
    """Moves each pointer by a signed number of elements."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        pointers, offsets = operands
        fits = _pointed_to(pointers).with_element(offsets.element) == offsets and family(offsets.element) == "integer"
        require(fits and pointers.is_static, "there is one integer offset for each pointer")
        return (pointers,)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        pointers, offsets = operands
        steps = signed(offsets.data, form.operands[1].element).astype(np.int64)
        moved_on = pointers.data + steps * pointee_dtype(form.result.element).itemsize
        return [Lanes.of(moved_on, pointers.poison | offsets.poison)]

    @classmethod
    def propose(cls, site: Site) -> None:
        pointer = _pointer_to(site, pointee(site.want.element or ""))
        elements = pointer, site.choices.pick(("i32", "i32", "i64", "i8"))
        result = site.result(("tensor", "tensor", "scalar"))
        want = Want(result.container, None, result.shape)
        for slot in site.order():
            want = Want.like(site.operand(slot, want._replace(element=elements[slot])))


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

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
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

    @property
    def can_run(self) -> bool:
        """External functions and assembly are known only by name, and we round to nearest only."""
        truncates = json.loads(self.settings).get("rounding", "").startswith("0")
        return (
            self.op_name in (*_AS_OPERATION, *_KEEP_THE_ADDRESS, "tt.clampf", "tt.mulhiui", "tt.fp_to_fp")
            and not truncates
        )

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        element, first = self.element, operands[0]
        if not self.can_run:
            raise CannotRun(f"cannot run {self.op_name}")
        if self.op_name in _KEEP_THE_ADDRESS:
            return [first]
        if self.op_name == "tt.fp_to_fp":
            return [Lanes.of(round_to(first.data.astype(np.float64), element), first.poison)]
        if self.op_name == "tt.mulhiui":
            lhs, rhs = (to_bits(each.data, element).astype(object) for each in operands)
            return [Lanes.of(wrapped(lhs * rhs >> width(element), element), first.poison | operands[1].poison)]
        if self.op_name == "tt.clampf":
            ignores_nan = json.loads(self.settings)["propagateNan"].startswith("0")
            above, below = ("maxnumf", "minnumf") if ignores_nan else ("maximumf", "minimumf")
            return [apply(below, [apply(above, operands[:2], element, element), operands[2]], element, element)]
        return [apply(_AS_OPERATION[self.op_name], operands, element, element)]


class JoinPair(Rearrangement):
    """Stacks two values along a new last axis."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0] == operands[1], "operands differ in type")
        return (Type("tensor", operands[0].element, (*operands[0].shape, 2)),)

    def move(self, form: Form, *arrays: Array) -> Array:
        return np.stack(arrays, -1)


class SplitPair(Kind):
    """Undoes JoinPair."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (pairs,) = operands
        require(pairs.shape[-1:] == (2,), "the last axis holds two elements")
        return (pairs.with_shape(pairs.shape[:-1]),) * 2

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [moved(itemgetter((..., half)), *operands) for half in (0, 1)]


class TakeAlong(Kind):
    """Each result element is the source's at the same position, but for `axis`, where the second operand says."""

    axis: int

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, indices = operands
        require(0 <= self.axis < source.rank == indices.rank, "the axis is out of range")
        return (source.with_shape(indices.shape),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        (source, indices), axis = operands, self.axis
        stray = indices.poison | (indices.data < 0) | (indices.data >= source.data.shape[axis])
        taken = moved(lambda x: np.take_along_axis(x, np.where(stray, 0, indices.data), axis), source)
        return [Lanes.of(taken.data, taken.poison | stray)]


class PointerLoad(Kind):
    """Operands: the pointers, then optionally a mask, then optionally the value of the lanes that are off."""

    settings: str

    variadic = True
    memory = "read"

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        value = _pointed_to(operands[0])
        _require_prefix(operands[1:], value.with_element("i1"), value)
        return (value,)

    @classmethod
    def propose(cls, site: Site) -> None:
        _propose_access(site, is_store=False)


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
    @classmethod
    def propose(cls, site: Site) -> None:
        _propose_access(site, is_store=True)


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


def _pointer_to(site: Site, element: str | None) -> str:
    return f"!tt.ptr<{element if element in _POINTEES else site.choices.pick(_POINTEES)}>"


def _propose_access(site: Site, is_store: bool) -> None:
    result = site.result(("tensor", "tensor", "scalar"), least_rank=1)
    pointers = site.operand(0, result.with_element(_pointer_to(site, result.element)))
    value = pointers.with_element(pointee(pointers.element))
    if is_store:
        site.operand(1, value)
    site.rest(lambda earlier: value if earlier else value.with_element("i1"), site.choices.between(0, 2 - is_store))
    site.attribute("settings", "{}")
