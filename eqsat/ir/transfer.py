"""The bounds of any op's result, from those of its operands. None says that nothing is known."""

import functools
import math

import numpy as np

from eqsat.ir import ops
from eqsat.ir.bounds import IEEE, INDEX_BITS, Bounds, anything, as_signed, integers, unsigned_range
from eqsat.ir.elements import Array, family, from_bits, to_bits, width
from eqsat.ir.float_bounds import floats, of_floats
from eqsat.ir.integer_bounds import of_integers
from eqsat.ir.kind import Kind, Rearrangement
from eqsat.ir.operations import name_of
from eqsat.ir.types import Type

# Each lane of the result is a lane of some operand.
_MOVES = (ops.Pad, ops.InsertSlice, ops.Concatenation, ops.Shuffle, ops.Interleave, ops.FromElements)
_PICKS = ("maxsi", "minsi", "maxui", "minui", "maximumf", "minimumf", "select")


def transfer(kind: Kind, operands: tuple[Bounds | None, ...], source: Type | None, result: Type) -> Bounds | None:
    """`source` is the type of the first operand."""
    element = result.element
    if not _is_tracked(element):
        return None
    if isinstance(kind, ops.Elementwise):
        assert source
        return _of_elementwise(kind.operation, operands, source.element, element)
    if isinstance(kind, ops.Constant):
        return _of_constant(kind.bits, element)
    if isinstance(kind, ops.Dense):
        return _portable(_of_array(kind.array, element), element)
    if isinstance(kind, ops.Iota):
        return None if element in IEEE else _portable(integers(element, 0, result.shape[kind.axis] - 1), element)
    if None in operands[: kind.arity] and not isinstance(kind, ops.Choose):
        return None
    if isinstance(kind, ops.Reduction):
        assert source
        return _joined(operands) if kind.operation in _PICKS and min((1, *source.shape)) > 0 else None
    if isinstance(kind, ops.Positioned):
        return _joined(operands[: kind.arity])
    if isinstance(kind, ops.Choose):
        return _joined(operands[1:])
    only_moves = isinstance(kind, _MOVES) or (isinstance(kind, Rearrangement) and len(operands) == 1)
    return _joined(operands) if only_moves else None


def counting(start: Bounds | None, stop: Bounds | None, element: str) -> Bounds | None:
    """Of a loop's counter, within the loop."""
    least, most = (start or anything(element)).least, (stop or anything(element)).most - 1
    return _portable(integers(element, least, most), element) if least <= most else None


def _is_tracked(element: str) -> bool:
    return family(element) == "integer" or element in IEEE


def _joined(parts: tuple[Bounds | None, ...]) -> Bounds | None:
    known = [each for each in parts if each]
    return functools.reduce(Bounds.joined, known) if known and len(known) == len(parts) else None


def _portable(known: Bounds, element: str) -> Bounds | None:
    """An index may wrap at 32 bits."""
    limit = 1 << INDEX_BITS - 1
    may_wrap = element == "index" and not -limit <= known.least <= known.most < limit
    return None if may_wrap or known == anything(element) else known


@functools.lru_cache(maxsize=4096)
def _of_constant(bits: int, element: str) -> Bounds | None:
    if element in IEEE:
        return _portable(_of_array(from_bits(np.int64(bits), element), element), element)
    return _portable(integers(element, bits, bits), element)


def _of_array(array: Array, element: str) -> Bounds:
    if element in IEEE:
        with np.errstate(invalid="ignore"):
            wide = array.astype(np.float64)
        numbers = wide[~np.isnan(wide)]
        least, most = float(numbers.min(initial=math.inf)), float(numbers.max(initial=-math.inf))
        return floats(element, least, most, numbers.size < array.size)
    patterns, spare = to_bits(array, element), 64 - width(element)
    signed = patterns.astype(np.int64) << spare >> spare
    ever, always = (int(each.reduce(patterns, None)) for each in (np.bitwise_or, np.bitwise_and))
    return integers(element, int(signed.min()), int(signed.max()), ~ever, always)


@functools.lru_cache(maxsize=4096)
def _of_elementwise(operation: str, given: tuple[Bounds | None, ...], source: str, element: str) -> Bounds | None:
    name = name_of(operation)
    if name == "select":
        condition, chosen, other = given
        if condition and condition.least == condition.most:
            return chosen if condition.least else other
        return _joined((chosen, other))
    if not _is_tracked(source) or name.startswith("hlo_"):
        return None
    operands = tuple([each or anything(source) for each in given])
    if name in ("sitofp", "uitofp"):
        least, most = operands[0][:2] if name == "sitofp" else unsigned_range(operands[0], width(source))
        slack = 2**11 * (max(most, -least) > 2**53)  # for the rounding to f64
        return floats(element, float(least - slack * (least != 0)), float(most + slack), False)
    if (source in IEEE) != (element in IEEE) and not name.startswith("cmpf"):
        return None
    found = (
        of_floats(operation, operands, element) if source in IEEE else of_integers(operation, operands, source, element)
    )
    return found if name in _PICKS and found != anything(element) else _portable(found, element)


def as_columns(known: Bounds) -> tuple[int, ...]:
    """As 64-bit integers. Those of a float's range are in the order of the floats."""
    least, most = (each if isinstance(each, int) else _ordinal(each) for each in known[:2])
    return least, most, as_signed(known.zeros, 64), as_signed(known.ones, 64), int(known.may_be_nan)


def _ordinal(number: float) -> int:
    magnitude = int(np.float64(abs(number)).view(np.int64))
    return -magnitude if number < 0 else magnitude
