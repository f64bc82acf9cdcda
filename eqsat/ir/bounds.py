"""What is known of every lane of a value that is not poison: a range, and for integers some bits."""

import math
from typing import Any, NamedTuple

from eqsat.ir.elements import family, width

IEEE = ("f16", "bf16", "f32", "f64")  # the floats with infinities and both zeros
INDEX_BITS = 32  # that an index has on every target


class Bounds(NamedTuple):
    """Integers are read as signed, so true is -1. Both zeros of a float are one number, and NaN is in no range."""

    least: Any
    most: Any
    zeros: int = 0  # the bits that are never set
    ones: int = 0  # and always
    may_be_nan: bool = False

    def joined(self, other: "Bounds") -> "Bounds":
        """What holds of the lanes of both."""
        least, most = min(self.least, other.least), max(self.most, other.most)
        return Bounds(least, most, self.zeros & other.zeros, self.ones & other.ones, self.may_be_nan | other.may_be_nan)


def anything(element: str) -> Bounds:
    if family(element) == "integer":
        return Bounds(-(1 << width(element) - 1), (1 << width(element) - 1) - 1)
    return Bounds(-math.inf, math.inf, may_be_nan=True)


def as_signed(number: int, bits: int) -> int:
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def integers(element: str, least: int, most: int, zeros: int = 0, ones: int = 0) -> Bounds:
    """These numbers once they have wrapped. The range and the bits each narrow the other."""
    bits, whole = width(element), anything(element)
    mask, sign = (1 << bits) - 1, 1 << bits - 1
    zeros, ones, span = zeros & mask, ones & mask, most - least
    least, most = as_signed(least, bits), as_signed(most, bits)
    if most - least != span:
        least, most = whole[:2]
    least = max(least, as_signed(ones | sign & ~zeros, bits))
    most = min(most, as_signed(~zeros & (~sign | ones), bits))
    if least > most or zeros & ones:  # every lane is poison
        return whole
    shared = mask & -1 << ((least ^ most) & mask).bit_length()
    return Bounds(least, most, zeros | shared & ~least, ones | shared & least)


def unsigned_range(known: Bounds, bits: int) -> tuple[int, int]:
    mask = (1 << bits) - 1
    if known.least < 0 <= known.most:
        return known.ones, mask & ~known.zeros
    return known.least & mask, known.most & mask


def decided(can_hold: bool, can_fail: bool) -> Bounds:
    return integers("i1", -can_hold, 0 if can_fail else -1)


def orders(one: tuple[Any, ...], other: tuple[Any, ...]) -> set[str]:
    """Which of "lt", "eq" and "gt" a number of one range can be to a number of the other."""
    if one[0] > one[1] or other[0] > other[1]:
        return set()
    possible = {"lt": one[0] < other[1], "eq": one[0] <= other[1] and other[0] <= one[1], "gt": one[1] > other[0]}
    return {order for order, is_possible in possible.items() if is_possible}


HOLDS_FOR = {
    **{order: {order} for order in ("lt", "eq", "gt")},
    "le": {"lt", "eq"},
    "ge": {"gt", "eq"},
    "ne": {"lt", "gt"},
}
