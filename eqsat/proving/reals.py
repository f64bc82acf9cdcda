"""Floats as real numbers, for a rule which assumes that rounding does not matter."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
import z3

from eqsat.ir.elements import bits_of, family, from_bits, width
from eqsat.proving.logic import Term, Unsupported, is_known, same
from eqsat.proving.tensors import Index, Typing

COARSE = "f8E5M2"  # tried too, so that a rule which matches such a type is not proved

_EXP, _LOG = (z3.Function(name, z3.RealSort(), z3.RealSort()) for name in ("exp", "log"))


def require_fine(element: str) -> None:
    if family(element) != "float" or width(element) < 16:
        raise Unsupported(f"real numbers do not stand for {element}")


def constant(element: str, bits: Term) -> tuple[Term, Term]:
    """Its number, and whether it is finite."""
    if is_known(bits):
        number = float(from_bits(np.int64(bits), element))
        return z3.RealVal(str(Fraction(number)) if math.isfinite(number) else 0), math.isfinite(number)
    number_of = z3.Function(f"number {element}", bits.sort(), z3.RealSort())
    return number_of(bits), bits & 2 ** (width(element) - 1) - 1 < bits_of(math.inf, element)


def apply(operation: str, numbers: list[Term], assume: Callable[[Term], None]) -> tuple[Term, Term, Term]:
    """The result, whether it divides by zero, and whether it has no value for another reason."""
    match operation, numbers:
        case "addf", [a, b]:
            return a + b, False, False
        case "subf", [a, b]:
            return a - b, False, False
        case "mulf", [a, b]:
            return a * b, False, False
        case "divf", [a, b]:
            return a / b, b == 0, False
        case "reciprocal", [a]:
            return 1 / a, a == 0, False
        case "negf", [a]:
            return -a, False, False
        case "exp", [a]:
            assume(z3.And(_EXP(a) > 0, _LOG(_EXP(a)) == a))
            return _EXP(a), False, False
        case "log", [a]:
            assume(z3.Implies(a > 0, _EXP(_LOG(a)) == a))
            return _LOG(a), False, a <= 0
    raise Unsupported(f"{operation} has no meaning on real numbers")


class RealTyping(Typing):
    """For products of matrices. A lane is a real number, and none is poison."""

    def argument(self, name: str, element: Term, index: Index) -> Term:
        require_fine(self.known(element))
        self.limits.add("without poison")
        return z3.Function(f"%{name} as real", *[z3.IntSort()] * len(index), z3.RealSort())(*index)

    def is_poison(self, lane: Term) -> Term:
        return False

    def apply(self, operation: Term, element: Term, source: Term, *lanes: Term) -> Term:
        if not is_known(operation) or operation not in ("addf", "subf", "mulf") or not all(map(z3.is_real, lanes)):
            raise Unsupported("beside a product of matrices, real numbers are only added and multiplied")
        return apply(operation, list(lanes), self.definitions.append)[0]

    def number(self, element: Term, lane: Term, zero: Term = 0) -> Term:
        return lane

    def product(self, one: Term, other: Term) -> Term:
        return one * other

    def sum(self, element: Term, precision: Term, start: Term, extents: Index, item: Callable[[Index], Term]) -> Term:
        """The factors that every item has stand before the sum."""
        place = tuple(self.fresh("place") for _ in extents)
        factors = _factors(item(place))
        elsewhere = _factors(item(tuple(self.fresh("place") for _ in extents)))
        common = [one for one, other in zip(factors, elsewhere, strict=True) if same(one, other, plainly=True)]
        others = [one for one, other in zip(factors, elsewhere, strict=True) if not same(one, other, plainly=True)]

        def rest(at: Index) -> Term:
            return tuple(z3.substitute(each, *zip(place, at, strict=True)) for each in others)

        total = z3.Function("sum as real", z3.IntSort(), z3.RealSort())(self.fold(("real sum",), extents, rest))
        return start + math.prod(common) * total


def _factors(number: Term) -> list[Term]:
    return [each for part in number.children() for each in _factors(part)] if z3.is_mul(number) else [number]
