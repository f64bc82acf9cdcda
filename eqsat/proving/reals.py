"""Rewrites whose assumption lets rounding differ, proved as identities of real numbers. It bounds no error."""

import operator
from collections.abc import Callable
from fractions import Fraction

import numpy as np
import z3

from eqsat.egraph import arithmetic
from eqsat.egraph.premises import Premise
from eqsat.egraph.terms import Value
from eqsat.ir import ops
from eqsat.ir.elements import from_bits, numbers_of
from eqsat.ir.operations import accepts
from eqsat.proving.lanewise import Suspect
from eqsat.proving.logic import Solver, Term, Undecided, Unsupported, any_of
from eqsat.proving.scalars import FORMATS
from eqsat.proving.sides import Names, Sides, is_elementwise, operands_of

_EXACT: dict[str, Callable[..., Term]] = {
    "addf": operator.add,
    "subf": operator.sub,
    "mulf": operator.mul,
    "divf": operator.truediv,
    "negf": operator.neg,
    "absf": abs,
    "reciprocal": lambda x: 1 / x,
}


def prove_reals(sides: Sides, premise: Premise, refute: Callable[[Suspect], None]) -> tuple[str, ...]:
    """The element types on which it matches."""
    solver, met = Solver(), set[str]()
    for names in sides.namings(tuple(FORMATS), {}):
        assumed: list[Term] = []
        by_zero: list[Term] = []
        old = _number(sides.lhs, names, premise, assumed, [])
        new = _number(sides.rhs, names, premise, assumed, by_zero)
        try:
            if solver.model(*assumed, any_of([old != new, *by_zero]), logic="QF_NRA"):
                refute(Suspect(names, {}, {}))
            if solver.model(*assumed, logic="QF_NRA"):
                met.add(arithmetic.evaluate(sides.lhs.element, names, {}))
        except Undecided:
            raise Unsupported("the solver ran out of steps") from None
    return tuple(each for each in FORMATS if each in met)


def _number(term: Value, names: Names, premise: Premise, assumed: list[Term], by_zero: list[Term]) -> Term:
    element = arithmetic.evaluate(term.element, names, {})
    operands = [_number(each, names, premise, assumed, by_zero) for each in operands_of(term)]
    if term.kind is None:
        try:
            assumed.append(np.asarray(premise.allows(z3.Real(term.head), element)).item())
        except (TypeError, AttributeError, z3.Z3Exception):
            raise Unsupported("its assumption is Python that the solver cannot follow") from None
        return z3.Real(term.head)
    if term.kind in (ops.Broadcast, ops.Splat):
        return operands[0]
    try:
        if term.kind is ops.Constant:
            if term.arguments[-1].role == "variable":
                return z3.Real(term.arguments[-1].head)
            bits = arithmetic.evaluate(term.arguments[-1], names, {})
            return z3.RealVal(str(Fraction(float(numbers_of(from_bits(np.int64(bits), element))))))
        operation = arithmetic.evaluate(term.arguments[-2], names, {}) if is_elementwise(term) else term.kind.name
    except (arithmetic.Unbound, ValueError, OverflowError):
        raise Unsupported("it has a constant that is no plain real number") from None
    elements = tuple(arithmetic.evaluate(each.element, names, {}) for each in operands_of(term))
    if operation not in _EXACT or not accepts(operation, elements, element):
        raise Unsupported(f"it holds only up to rounding, and the prover has no algebra of {operation}")
    if operation in ("divf", "reciprocal"):
        by_zero.append(operands[-1] == 0)
    return _EXACT[operation](*operands)
