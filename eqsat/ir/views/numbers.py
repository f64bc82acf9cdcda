"""Integers, and polynomials in unknown extents, so that one piece of arithmetic serves static and dynamic shapes.

An unknown extent is taken to be at least 1. No view cuts one, so where it is 0 there is no element to be wrong about.
"""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from eqsat.ir.extents import Volume, extent_of, volume
from eqsat.ir.types import Shape

type Number = Any  # an int or a Polynomial

_LARGE = 2**64


@functools.total_ordering
@dataclass(frozen=True)
class Polynomial:
    """`<` holds for large extents, which is good for sorting and signs. Only `surely_at_most` holds for all."""

    terms: tuple[tuple[Shape, Fraction], ...]  # the unknown extents of each, and its factor

    def __add__(self, other: Number) -> Number:
        return _sum([*self.terms, *_terms(other)])

    def __mul__(self, other: Number) -> Number:
        return _sum((tuple(sorted(a + b)), m * n) for a, m in self.terms for b, n in _terms(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __abs__(self) -> Number:
        return -self if self < 0 else self

    def __lt__(self, other: Number) -> bool:
        terms = _terms(self - other)
        return sum(factor * math.prod(_LARGE - each for each in unknowns) for unknowns, factor in terms) < 0

    def __divmod__(self, divisor: Number) -> tuple[Number, Number]:
        return _divide(self, divisor)

    def __rdivmod__(self, dividend: Number) -> tuple[Number, Number]:
        return _divide(dividend, self)

    def __str__(self) -> str:
        return "+".join(
            f"{factor}" * (factor != 1 or not unknowns) + "?" * len(unknowns) for unknowns, factor in self.terms
        )


def _terms(number: Number) -> tuple[tuple[Shape, Fraction], ...]:
    return number.terms if isinstance(number, Polynomial) else (((), Fraction(number)),)


def _sum(terms: Iterable[tuple[Shape, Fraction]]) -> Number:
    factors: dict[Shape, Fraction] = {}
    for unknowns, factor in terms:
        factors[unknowns] = factors.get(unknowns, 0) + factor
    kept = tuple(sorted(each for each in factors.items() if each[1]))
    return Polynomial(kept) if any(unknowns for unknowns, _ in kept) else int(factors.get((), 0))


def _divide(dividend: Number, divisor: Number) -> tuple[Number, Number]:
    """A quotient that is whole for all extents, and whatever remains."""
    [(below, scale)] = _terms(divisor)
    quotient = _sum(
        (tuple(sorted((Counter(unknowns) - Counter(below)).elements())), Fraction(factor // scale))
        for unknowns, factor in _terms(dividend)
        if Counter(below) <= Counter(unknowns)
    )
    return quotient, dividend - quotient * divisor


def exactly(dividend: Number, divisor: Number) -> Number | None:
    """The quotient, if nothing remains."""
    quotient, rest = divmod(dividend, divisor)
    return None if rest else quotient


def surely_at_most(one: Number, other: Number) -> bool:
    room = other - one
    return bool(room >= 0) if isinstance(room, int) else all(factor >= 0 for _, factor in room.terms)


def numbers_of(shape: Shape) -> tuple[Number, ...]:
    if min(shape, default=0) >= 0:
        return shape
    return tuple([_sum([(each.unknowns, each.factor)]) for each in map(volume, zip(shape))])


def shape_of(numbers: Iterable[Number]) -> Shape:
    """Undoes `numbers_of`."""
    return tuple([each if isinstance(each, int) else extent_of(Volume(*each.terms[0][::-1])) for each in numbers])


def value_of(number: Number, unknowns: Mapping[int, Fraction]) -> int:
    return int(sum(factor * math.prod(unknowns[each] for each in names) for names, factor in _terms(number)))
