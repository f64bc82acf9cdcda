"""Rewrites that compute lane by lane, proved on one lane for each operation and element type.

Where the two sides have one shape, each reads every variable at the same place, so one lane stands for all. Guards
about shapes are not assumed here.
"""

from collections.abc import Callable
from typing import NamedTuple

import z3

from eqsat.egraph import arithmetic
from eqsat.egraph.expressions import Expr
from eqsat.egraph.terms import Value
from eqsat.ir import ops
from eqsat.ir.elements import family, width
from eqsat.ir.operations import accepts
from eqsat.proving import scalars
from eqsat.proving.logic import Model, Solver, Term, Undecided, Unsupported, all_of, any_of, implies, is_known, negated
from eqsat.proving.numbers import Arithmetic, truth
from eqsat.proving.paths import Dropped, Path
from eqsat.proving.scalars import Lane
from eqsat.proving.sides import Names, Sides, is_elementwise, operands_of

ELEMENTS = ("i1", "i8", "i16", "i32", "i64", "index", "f16", "bf16", "f32", "f64")
_LANEWISE = (ops.Elementwise, ops.Constant, ops.Poison, ops.Choose, ops.Broadcast, ops.Splat)


class _AboutShapes(Unsupported):
    pass


class _IllTyped(Exception):
    pass


class Suspect(NamedTuple):
    """Where the solver finds that the two sides differ."""

    names: Names
    numbers: dict[int, int]  # by the key of a variable
    lanes: dict[int, tuple[int, bool]]  # its bits, and whether it is poison


def is_lanewise(sides: Sides) -> bool:
    return all(term.kind and issubclass(term.kind, _LANEWISE) for term in sides.terms)


class _Case:
    def __init__(self, sides: Sides, names: Names) -> None:
        self.sides, self.names, self.path = sides, names, Path()
        self.compute = Arithmetic(self.path, self._leaf, lambda number: z3.BitVecVal(number, 64))
        self.lanes: dict[int, Lane] = {}
        self.numbers: dict[int, Term] = {}
        self.traps: dict[int, Term] = {}
        self.elements = set(names.values()) & set(ELEMENTS)

    def _leaf(self, expr: Expr) -> Term:
        if expr.key in self.names:
            return self.names[expr.key]
        if expr.role == "variable" and expr.sort == "i64":
            return self.numbers.setdefault(expr.key, z3.BitVec(expr.head, 64))
        if expr.head == "element-of":
            [value] = operands_of(expr)
            assert value.type_of
            element = value.type_of()[1]
            return element if isinstance(element, str) else self.compute(element)
        if expr.head == arithmetic.BOUNDS:
            return self._bounds(*operands_of(expr))
        raise _AboutShapes("its elements depend on its shapes")

    def _bounds(self, value: Value) -> tuple[Term, ...]:
        """All that is taken of the analysis is that each fact holds of the lane."""
        lane, place = self.lane(value), list(self.sides.matched).index(value.key)
        least, most, zeros, ones, may_be_nan = row = tuple(z3.BitVecs([f"bounds {place} {at}" for at in range(5)], 64))
        room = 64 - width(lane.element)
        if family(lane.element) == "float":
            bits = z3.fpToIEEEBV(z3.fpFPToFP(z3.RNE(), lane.data, z3.Float64()) if room else lane.data)
            number = z3.If(bits < 0, -(bits & 2**63 - 1), bits)
            holds = z3.If(z3.fpIsNaN(lane.data), may_be_nan == 1, z3.And(least <= number, number <= most))
        else:
            number, pattern = z3.SignExt(room, lane.data), z3.ZeroExt(room, lane.data)
            holds = z3.And(least <= number, number <= most, pattern & zeros == 0, pattern & ones == ones)
        self.path.assume(any_of([lane.poison, holds]))
        return row

    def lane(self, term: Value) -> Lane:
        if term.key not in self.lanes:
            self.lanes[term.key] = self._lane(term)
        return self.lanes[term.key]

    def _lane(self, term: Value) -> Lane:
        operands, element = list(map(self.lane, operands_of(term))), self.compute(term.element)
        if element not in ELEMENTS:
            raise Unsupported(f"it computes on {element}")
        if term.kind is None:
            return Lane.of_bits(element, z3.BitVec(term.head, width(element)), z3.Bool(f"{term.head} is poison"))
        if term.kind is ops.Poison:
            return Lane.of_bits(element, z3.BitVecVal(0, width(element)), True)
        if term.kind is ops.Constant:
            bits = self.compute(term.arguments[-1])
            if is_known(bits):
                return Lane.of_bits(element, z3.BitVecVal(bits, width(element)))
            if term.key in self.sides.matched:
                self.path.assume(z3.ULE(bits, 2 ** width(element) - 1))
            return Lane.of_bits(element, z3.Extract(width(element) - 1, 0, bits))
        if term.kind in (ops.Broadcast, ops.Splat):
            return operands[0]
        operation = self.compute(term.arguments[-2]) if is_elementwise(term) else "select"
        if not isinstance(operation, str) or any(map(str.isdigit, operation.partition(" ")[2])):
            raise Unsupported("it has an operation with numbers in it")
        if not accepts(operation, tuple(each.element for each in operands), element):
            raise _IllTyped if term.key in self.sides.made else Dropped
        self.traps[term.key] = scalars.traps(operation, operands)
        return scalars.apply(operation, operands, element)

    def fault(self) -> Term:
        """Raises Dropped."""
        sides = self.sides
        for term in sides.matched.values():
            self.lane(term)
        for guard in sides.guards:
            try:
                self.path.assume(truth(self.compute(guard)))
            except _AboutShapes:
                continue
        for key in sides.run_before:
            self.path.assume(negated(self.traps.get(key, False)))
        try:
            old, new = self.lane(sides.lhs), self.lane(sides.rhs)
        except _IllTyped:
            return True
        if self.path.forks:
            raise Unsupported("its guards count over numbers")
        if any(self.traps.get(key, False) is not False for key in sides.run_after if key != sides.rhs.key):
            raise Unsupported("a new operation may trap on lanes that the result does not have")
        if old.element != new.element:
            return True
        stays = implies(negated(old.poison), all_of([negated(new.poison), old.data == new.data]))
        holds = all_of([stays, sides.rewrite.one_way or implies(old.poison, new.poison)])
        return any_of([negated(holds), self.traps.get(sides.rhs.key, False)])

    def suspect(self, model: Model) -> Suspect:
        numbers = {key: (model[each] + 2**63) % 2**64 - 2**63 for key, each in self.numbers.items()}
        inputs = {key: self.lanes[key] for key, term in self.sides.matched.items() if term.kind is None}
        return Suspect(self.names, numbers, {key: (model[x.bits], model[x.poison]) for key, x in inputs.items()})


def prove_lanes(sides: Sides, refute: Callable[[Suspect], None]) -> tuple[str, ...]:
    """The element types on which the solver did not give up, or none if nothing matches."""
    solver, undecided, met = Solver(), set[str](), list[set[str]]()
    for names in sides.namings(ELEMENTS, {}):
        case = _Case(sides, names)
        if case.elements & undecided:
            continue
        try:
            fault = case.fault()
            if model := solver.model(*case.path.assumed, fault, logic=_logic(case)):
                refute(case.suspect(model))
            if all(each & undecided for each in met) and solver.model(*case.path.assumed, logic=_logic(case)):
                met.append(case.elements)
        except Dropped:
            continue
        except Undecided:
            widest = max(
                (lane.element for lane in case.lanes.values()), key=lambda each: (each in scalars.FORMATS, width(each))
            )
            undecided |= {each for each in ELEMENTS if family(each) == family(widest) and width(each) >= width(widest)}
    if "i8" in undecided or (undecided and all(each & undecided for each in met)):  # one bit shows too little
        raise Unsupported("the solver ran out of steps")
    return tuple(each for each in ELEMENTS if met and each not in undecided)


def _logic(case: _Case) -> str:
    return "QF_FPBV" if any(lane.element in scalars.FORMATS for lane in case.lanes.values()) else "QF_UFBV"
