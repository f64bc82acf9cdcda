"""A formula with products, as a linear one with lemmas. That often finishes where the solver's own search does not."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import z3

type Monomial = tuple[int, ...]  # the places of its factors, in order
type Polynomial = frozenset[tuple[Monomial, int]]

_COMPARISONS = (z3.Z3_OP_LE, z3.Z3_OP_GE, z3.Z3_OP_LT, z3.Z3_OP_GT, z3.Z3_OP_EQ)
_ONE: Polynomial = frozenset({((), 1)})


def _sum(*scaled: tuple[Polynomial, int]) -> Polynomial:
    total = Counter[Monomial]()
    for polynomial, scale in scaled:
        for monomial, count in polynomial:
            total[monomial] += count * scale
    return frozenset(each for each in total.items() if each[1])


def _product(one: Polynomial, other: Polynomial) -> Polynomial:
    return _sum(*((frozenset({(tuple(sorted(a + b)), m)}), n) for a, m in one for b, n in other))


def _without(monomial: Monomial, factor: int) -> Monomial:
    at = monomial.index(factor)
    return monomial[:at] + monomial[at + 1 :]


class _Reader:
    def __init__(self, context: Any) -> None:
        self.context = context
        self.factors: list[Any] = []  # in the order met, which unlike Z3's numbers is the same in each run
        self.compared: dict[Polynomial, None] = {}  # with zero
        self.monomials: dict[Monomial, None] = {}
        self.facts: list[Any] = []
        self.products: list[tuple[Any, Polynomial]] = []
        a, b, both = (z3.Var(at, z3.IntSort(context)) for at in range(3))
        above = z3.Implies(a > 0, z3.And(z3.Implies(b > 0, both >= a), z3.Implies(b < 0, both <= -a)))
        self.law = z3.And(z3.Implies(z3.Or(a == 0, b == 0), both == 0), z3.Implies(a == 1, both == b), above)
        self._seen: dict[int, Polynomial] = {}

    def read(self, term: Any) -> Polynomial:
        if (number := term.get_id()) not in self._seen:
            self._seen[number] = found = self._read(term)
            self.monomials |= dict.fromkeys(sorted(each for each, _ in found if each[1:]))
        return self._seen[number]

    def _read(self, term: Any) -> Polynomial:
        if z3.is_quantifier(term):
            return frozenset()
        if z3.is_int_value(term):
            return _sum((_ONE, term.as_long()))
        kind, children = term.decl().kind(), term.children()
        parts = list(map(self.read, children))
        if kind == z3.Z3_OP_ADD:
            return _sum(*((each, 1) for each in parts))
        if kind == z3.Z3_OP_MUL:
            product = functools.reduce(_product, parts)
            self.products += [(term, product)] * any(each[1:] for each, _ in product)
            return product
        if kind in _COMPARISONS and z3.is_int(children[0]):
            self.compared[_sum((parts[0], 1), (parts[1], -1))] = None
        if not z3.is_int(term):
            return frozenset()
        self.factors.append(term)
        itself = self._seen[term.get_id()] = frozenset({((len(self.factors) - 1,), 1)})
        if kind == z3.Z3_OP_IDIV and not z3.is_int_value(children[1]):
            rest = _sum((parts[0], 1), (_product(itself, parts[1]), -1))
            self.compared[rest] = None
            self.monomials |= dict.fromkeys(sorted(each for each, _ in rest if each[1:]))
            left, divisor = self.term(rest), children[1]
            self.facts.append(z3.Implies(divisor > 0, z3.And(left == children[0] % divisor, left >= 0, left < divisor)))
        return itself

    def term(self, polynomial: Polynomial) -> Any:
        terms = [
            self._monomial(each) if count == 1 else count * self._monomial(each) for each, count in sorted(polynomial)
        ]
        return sum(terms[1:], terms[0]) if terms else z3.IntVal(0, self.context)

    def _monomial(self, monomial: Monomial) -> Any:
        if monomial[1:]:
            return z3.Int(f"product of {monomial}", self.context)
        return self.factors[monomial[0]] if monomial else z3.IntVal(1, self.context)


def _multiples(reader: _Reader) -> Iterator[tuple[int, Polynomial]]:
    """A factor, and a polynomial whose product with it is made of what the formula has."""
    others = defaultdict[int, list[Monomial]](list)
    for monomial in reader.monomials:
        for factor in dict.fromkeys(monomial):
            others[factor].append(_without(monomial, factor))
    for factor, cofactors in others.items():
        yield from ((factor, frozenset({(each, 1)})) for each in cofactors)
        yield from ((factor, frozenset({(a, 1), (b, -1)})) for a, b in itertools.combinations(cofactors, 2))
        for polynomial in reader.compared:
            yield factor, frozenset((_without(each, factor), n) for each, n in polynomial if factor in each)
            if all(not each or each in cofactors for each, _ in polynomial):
                yield factor, polynomial


def linearized(formula: Any) -> Any:
    """Each product is a symbol, of which is said how it compares with a factor, by the sign of the other.

    The formula has no model if this has none.
    """
    reader = _Reader(formula.ctx)
    reader.read(formula)
    seen = set()
    for factor, other in _multiples(reader):
        if any(each for each, _ in other) and (factor, other) not in seen:
            seen |= {(factor, other), (factor, _sum((other, -1)))}
            product = _product(other, frozenset({((factor,), 1)}))
            reader.facts.append(
                z3.substitute_vars(reader.law, reader.factors[factor], *map(reader.term, (other, product)))
            )
    return z3.substitute(z3.And(formula, *reader.facts), *((each, reader.term(own)) for each, own in reader.products))
