"""Division by a symbol, taken as far as it goes on polynomials. The solver is lost with what is left undone."""

import math
from collections.abc import Callable

import z3

from eqsat.proving.logic import Solver, Term, all_of, implies, is_known, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.tensors import inside

QUOTIENT = "quotient "  # how the name of a symbol that stands for one starts


def _parts(term: Term, is_joint: Callable[[Term], bool]) -> list[Term]:
    return [part for each in term.children() for part in _parts(each, is_joint)] if is_joint(term) else [term]


def _is_symbol(term: Term) -> bool:
    return bool(z3.is_int(term) and z3.is_const(term) and not z3.is_int_value(term))


def _over(monomial: list[Term], factor: Term) -> Term | None:
    for at, each in enumerate(monomial):
        rest = math.prod(monomial[:at] + monomial[at + 1 :])
        if each.eq(factor):
            return rest
        if (
            z3.is_int_value(each)
            and z3.is_int_value(factor)
            and factor.as_long()
            and not each.as_long() % factor.as_long()
        ):
            return each.as_long() // factor.as_long() * rest
    return None


def _is_quotient(term: Term) -> bool:
    return bool(z3.is_idiv(term) or (_is_symbol(term) and term.decl().name().startswith(QUOTIENT)))


class Division:
    """Works under what is given. A result is right for a positive divisor, and what is told holds for any."""

    def __init__(self, solver: Solver, given: Term, tell: Callable[[Term], None]) -> None:
        self._solver, self._given, self.tell = solver, given, tell
        self._quotients: list[Term] = []
        self._solved: list[tuple[Term, Term]] | None = None

    def is_sure(self, claim: Term) -> bool:
        return bool(claim) if is_known(claim) else self._solver.is_sure(self._given, claim)

    def are_equal(self, one: Term, other: Term) -> bool:
        if is_known(equal := same(one, other)) or self.is_sure(equal):
            return self.is_sure(equal)
        return bool(self._expanded(one - other).eq(z3.IntVal(0)))

    def _solutions(self) -> list[tuple[Term, Term]]:
        """Each symbol that a given equation expresses by others."""
        if self._solved is None:
            self._solved = []
            for equation in filter(z3.is_eq, [] if is_known(self._given) else _parts(self._given, z3.is_and)):
                sides = [z3.substitute(each, *self._solved) for each in equation.children()]
                for symbol, value in (sides, sides[::-1]):
                    if _is_symbol(symbol) and z3.substitute(value, (symbol, symbol + 1)).eq(value):
                        self._solved = [(old, z3.substitute(each, (symbol, value))) for old, each in self._solved]
                        self._solved.append((symbol, value))
                        break
        return self._solved

    def _expanded(self, term: Term) -> Term:
        """As a sum of products, in which equal quotients are written alike."""
        term = self._solver.expanded(z3.IntVal(term) if is_known(term) else z3.substitute(term, *self._solutions()))
        factors = [x for each in _parts(term, z3.is_add) for x in _parts(each, z3.is_mul)]
        alike = [(each, self._first_equal(each)) for each in factors if _is_quotient(each)]
        return self._solver.expanded(z3.substitute(term, *alike)) if alike else term

    def _first_equal(self, quotient: Term) -> Term:
        found = next((each for each in self._quotients if self.is_sure(same(each, quotient))), None)
        if found is None:
            self._quotients.append(found := quotient)
        self.tell(same(found, quotient))
        return found

    def meet(self, *numbers: Term) -> None:
        """Tells which of the quotients in these are equal."""
        for number in numbers:
            self._expanded(number)

    def _monomials(self, term: Term) -> list[list[Term]]:
        return [_parts(each, z3.is_mul) for each in _parts(self._expanded(term), z3.is_add)]

    def __call__(self, number: Term, divisor: Term) -> tuple[Term, Term]:
        """The quotient, rounded down, and the rest."""
        if self.are_equal(divisor, 1):
            return number, 0
        quotient, is_exact = self._quotient(number, divisor)
        rest = 0 if is_exact else number - quotient * divisor
        return quotient, rest

    def _quotient(self, number: Term, divisor: Term) -> tuple[Term, bool]:
        """And whether plainly nothing is left."""
        if is_known(divisor) and (is_known(number) or divisor == 1):
            return number // divisor if divisor != 1 else number, divisor == 1
        monomials, (factors, *more) = self._monomials(number), self._monomials(divisor)
        if more or not all(self.is_sure(each >= 0) for each in factors):
            return self._undone(number, divisor), False
        first, *others = sorted(factors, key=lambda x: -sum(_over(each, x) is not None for each in monomials))
        whole = [part for each in monomials if (part := _over(each, first)) is not None]
        left = [math.prod(each) for each in monomials if _over(each, first) is None]
        left_over = self._solver.expanded(sum(left, z3.IntVal(0)))
        is_exact = left_over.eq(z3.IntVal(0))
        quotient, stays_exact = self._quotient(
            sum(whole) + (0 if is_exact else self._undone(left_over, first)), math.prod(others)
        )
        return quotient, is_exact and stays_exact

    def _undone(self, number: Term, divisor: Term) -> Term:
        if z3.is_int_value(divisor):
            return number / divisor
        quotient = unknown("floor", number, divisor)
        facts = [inside((number - quotient * divisor,), (divisor,)), (number >= 0) == (quotient >= 0)]
        facts.append(inside((number,), (divisor,)) == (quotient == 0))
        self.tell(implies(divisor > 0, all_of(facts)))
        return quotient
