"""Records the ops of a trace."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

import numpy as np

from eqsat import mlir
from eqsat.ir import EqsatError, IllTyped, Kind, Op, Type, Value, new_op, ops
from eqsat.ir.elements import ELEMENTS, family
from eqsat.ir.types import MAX_RANK

ACTIVE: ContextVar["Tape"] = ContextVar("tape")


class Taped:
    """A value of the program being traced, without its methods."""

    def __init__(self, tape: "Tape", value: Value) -> None:
        self._tape, self._value, self._type = tape, value, value.type
        self.shape, self.ndim, self.size = value.type.shape, value.type.rank, value.type.size

    @property
    def dtype(self) -> np.dtype[Any]:
        return ELEMENTS[ops.pointee(self._type.element) or self._type.element].dtype

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._type})"

    def __len__(self) -> int:
        if not self.ndim:
            raise EqsatError(f"{self._type} has no axis to measure or to iterate over")
        return self.shape[0]


class Tape:
    def __init__(self, dialects: frozenset[str], container: str, wrap: Callable[["Tape", Value], Taped]) -> None:
        self.dialects, self.container, self._wrap = dialects, container, wrap
        self.is_mosaic, self.is_triton = "tpu" in dialects, "tt" in dialects
        self.has_rank_zero = not (self.is_mosaic or self.is_triton)  # these have scalars instead
        self.ops: list[Op] = []
        self.makers: dict[Value, Op] = {}
        self.incidental: set[Op] = set()  # such as the end of a slice: left out unless something uses them

    def own(self, taped: object) -> Value:
        if not isinstance(taped, Taped) or taped._tape is not self:
            raise EqsatError(f"expected a value of this trace, not {taped!r}")
        return taped._value

    def emit(self, kind: Kind, *operands: Taped) -> Taped:
        [result] = self.emit_all(kind, *operands)
        return result

    def emit_all(self, kind: Kind, *operands: Taped, spelled: Kind | None = None) -> list[Taped]:
        """`spelled` is recorded in the place of a kind that the writer never makes."""
        name = getattr(kind, "operation", kind.name)
        described = f"{name} of {', '.join(str(each._type) for each in operands)}" if operands else name
        try:
            op = new_op(kind, *map(self.own, operands))
        except IllTyped as error:
            raise IllTyped(f"{described}: {error}") from None
        op = Op(spelled or kind, op.operands, op.results)
        for result in op.results:
            if result.type.rank > MAX_RANK or 0 in result.type.shape:
                raise EqsatError(f"{described} gives {result.type}, but a value has elements and up to {MAX_RANK} axes")
        if not mlir.spelling(op.form, self.dialects):
            giving = "".join(f" that gives {result.type}" for result in op.results[:1])
            raise EqsatError(f"no op of {', '.join(sorted(self.dialects))} says {described}{giving}")
        self.ops.append(op)
        self.makers |= dict.fromkeys(op.results, op)
        return [self._wrap(self, result) for result in op.results]

    def constant(self, numbers: Any, element: str, is_scalar: bool = False) -> Taped:
        given = np.asarray(numbers)
        if given.dtype.kind in "OUSc":
            raise EqsatError(f"expected real numbers or a traced value, not {numbers!r}")
        with np.errstate(all="ignore"):
            array = given.astype(ELEMENTS[element].dtype)
        if family(element) != "float" and not np.array_equal(array, given):
            raise IllTyped(f"{numbers!r} does not fit {element}: cast with astype first")
        container = "scalar" if not array.ndim and (is_scalar or not self.has_rank_zero) else self.container
        kind = ops.constant_of(array, Type(container, element, array.shape))
        if self.is_triton and isinstance(kind, ops.Dense) and np.array_equal(array, np.arange(array.size)):
            return self.emit(ops.Iota(container, element, array.shape, 0))
        return self.emit(kind)

    def finished(self, results: tuple[Value, ...]) -> tuple[Op, ...]:
        used, kept = set(results), []
        for op in reversed(self.ops):
            if op not in self.incidental or not used.isdisjoint(op.results):
                used.update(op.operands)
                kept.append(op)
        return tuple(reversed(kept))


def lifted(*operands: Any) -> list[Taped]:
    """Numbers and arrays become constants, with the element type of the first traced value."""
    like = next((each for each in operands if isinstance(each, Taped)), None)
    if like is None:
        raise EqsatError("one of these must be a traced value, to give the others their element type")
    for each in operands:
        if isinstance(each, Taped) and (each._type.container == "memref" or ops.pointee(each._type.element)):
            raise EqsatError(f"{each!r} is memory: index it to load a value, as in x[...]")
    tape, element, is_scalar = like._tape, like._type.element, like._type.container == "scalar"
    return [each if isinstance(each, Taped) else tape.constant(each, element, is_scalar) for each in operands]


def element_named(dtype: Any) -> str:
    if isinstance(dtype, str) and dtype in ELEMENTS:
        return dtype
    names = [name for name, element in ELEMENTS.items() if element.dtype == dtype]
    if not names:
        known = (name for name in ELEMENTS if family(name) != "scaled")
        raise EqsatError(f"unknown element type {dtype!r}; choose from {', '.join(known)}")
    return names[0]


@contextlib.contextmanager
def refusing(name: str) -> Iterator[None]:
    """NumPy checks most arguments for us, and complains in Python's own errors."""
    try:
        yield
    except (IndexError, OverflowError, TypeError, ValueError) as error:
        raise EqsatError(f"{name}: {error}") from None
