"""Rewrites that compute lane by lane, proved on one lane for each operation and element type.

Where the two sides have one shape, each reads every variable at the same place, so one lane stands for all. Guards
about shapes are not assumed here.
"""

from collections.abc import Callable
from typing import NamedTuple

import z3

from eqsat.egraph import arithmetic, schema
from eqsat.egraph.expressions import Expr
from eqsat.egraph.values import Value, Values
from eqsat.ir import ops
from eqsat.ir.elements import family, width
from eqsat.ir.operations import accepts
from eqsat.proving import reals, rings, scalars, spelling
from eqsat.proving.assumptions import Reading, is_real, reading_of
from eqsat.proving.logic import Model, Solver, Term, Undecided, Unsupported, all_of, any_of, implies, is_known, negated
from eqsat.proving.numbers import Arithmetic, truth
from eqsat.proving.paths import Dropped, Path
from eqsat.proving.scalars import Lane
from eqsat.proving.sides import Names, Sides, is_elementwise, operands_of

ELEMENTS = spelling.ELEMENTS
_NO_LANES = (ops.Extended, schema.Link, schema.End)
_LANEWISE = (
    ops.Elementwise,
    ops.Constant,
    ops.Poison,
    ops.Choose,
    ops.Broadcast,
    ops.Splat,
    ops.Pack,
    ops.Unpack,
    *_NO_LANES,
)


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
    def is_so(term: Value) -> bool:
        if term.kind is schema.Result:
            return operands_of(term)[0].kind is ops.Extended
        if term.kind is ops.Reduce:  # if it has its operand's shape, as is proved apart, each lane is reduced alone
            return bool(sides.premise) and term is sides.lhs and operands_of(term)[0].key == sides.rhs.key
        return issubclass(term.kind, _LANEWISE) if term.kind else not isinstance(term, Values)

    return all(map(is_so, (sides.matched | sides.made).values()))


def _listed(values: Value) -> list[Value]:
    return [] if values.kind is schema.End else [operands_of(values)[0], *_listed(operands_of(values)[1])]


class _Case:
    def __init__(self, sides: Sides, names: Names) -> None:
        self.sides, self.names, self.path = sides, names, Path()
        self.compute = Arithmetic(self.path, self._leaf, lambda number: z3.BitVecVal(number, 64))
        self.lanes: dict[int, Lane] = {}
        self.numbers: dict[int, Term] = {}
        self.traps: dict[int, Term] = {}
        self.elements = set(names.values()) & set(ELEMENTS)
        self.reading = reading_of(sides) or Reading("")
        self.gaps: list[Term] = []  # where a term has no type, or no real number
        self.clamps = spelling.bind_clamps(sides, self.compute)
        if self.reading.only_of or self.reading.arithmetic == "blocks":
            raise Unsupported("its assumption is about other ops than its own")

    def _leaf(self, expr: Expr) -> Term:
        if expr.key in self.names:
            return self.names[expr.key]
        if expr.role == "variable" and expr.sort == "i64":
            return self.numbers.setdefault(expr.key, z3.BitVec(expr.head, 64))
        if expr.head == "element-of":
            [value] = operands_of(expr)
            if value.kind in (ops.Pack, ops.Unpack, ops.Reduce) or (
                value.kind is schema.Result and value.key in self.sides.matched
            ):
                return self.lane(value).element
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
        if term.kind is schema.Result:
            return self._half(term)
        if term.kind in (ops.Pack, ops.Unpack):
            return self._packing(term)
        if term.kind is ops.Reduce:
            return self._reduced(term)
        operands, element = list(map(self.lane, operands_of(term))), self.compute(term.element)
        if self.reading.arithmetic == "real" and term.kind not in (ops.Broadcast, ops.Splat):
            return self._real(term, operands, element)
        if element not in ELEMENTS:
            raise Unsupported(f"it computes on {element}")
        if term.kind is None:
            lane = Lane.of_bits(element, z3.BitVec(term.head, width(element)), z3.Bool(f"{term.head} is poison"))
            if self.reading.operands != "any" and element in scalars.FORMATS:
                is_zero = self.reading.operands != "finite" and z3.fpIsZero(lane.data)
                self.path.assume(negated(any_of([z3.fpIsNaN(lane.data), z3.fpIsInf(lane.data), is_zero])))
            return lane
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
        if is_elementwise(term) and (numbers := spelling.clamp_numbers(term.arguments[-2], self.clamps, self.compute)):
            self._require(term, accepts("clamp", (operands[0].element,), element))
            has_nan = element in scalars.FORMATS and any_of(
                z3.fpIsNaN(scalars.of_word(element, bits).data) for bits in numbers[:2]
            )
            if term.key in self.sides.matched:
                self.path.assume(
                    all_of([negated(has_nan), *(z3.ULE(bits, 2 ** width(element) - 1) for bits in numbers[:2])])
                )
            self.gaps.append(has_nan)
            return scalars.clamp(operands[0], numbers[0], numbers[1], numbers[2] == 1)
        return self._applied(
            term, self.compute(term.arguments[-2]) if is_elementwise(term) else "select", operands, element
        )

    def _require(self, term: Value, is_typed: bool) -> None:
        if not is_typed:
            raise _IllTyped if term.key in self.sides.made else Dropped

    def _applied(self, term: Value, operation: Term, operands: list[Lane], element: str) -> Lane:
        if not isinstance(operation, str) or operation.startswith("clamp"):
            raise Unsupported("it has an operation with numbers in it")
        self._require(term, accepts(operation, tuple(each.element for each in operands), element))
        self.traps[term.key] = scalars.traps(operation, operands)
        return scalars.apply(operation, operands, element)

    def _half(self, term: Value) -> Lane:
        both, place = operands_of(term)[0], self.compute(term.arguments[-1])
        operands, operation = list(map(self.lane, operands_of(both))), self.compute(both.arguments[-1])
        if not is_known(place):
            raise Unsupported("it does not say which result it takes")
        self._require(term, operation in ops.LOW_HALVES and place in (0, 1))
        halves = ops.Extended(operation).halves(operands[0].element)
        lanes = [self._applied(term, half.operation, operands, half.element) for half in halves]
        self._require(term, term.key in self.sides.matched or self.compute(term.element) == halves[place].element)
        return lanes[place]

    def _packing(self, term: Value) -> Lane:
        *operands, last = operands_of(term)
        lanes = list(map(self.lane, [*operands, *_listed(last)] if term.kind is ops.Pack else [last]))
        packed, *places = map(self.compute, term.arguments[len(operands) + 1 :])
        self._require(term, packed in ops.WORDS)
        count = 32 // width(packed)
        if term.kind is ops.Pack:
            self._require(term, [x.element for x in lanes] == [ops.WORDS[packed]] * count)
            return scalars.pack(lanes, packed)
        [place] = places
        self._require(term, lanes[0].element == "i32")
        if term.key in self.sides.matched:
            self.path.assume(all_of([place >= 0, place < count]))
        else:
            self.gaps.append(any_of([place < 0, place >= count]))
        return scalars.unpack(
            lanes[0], packed, place if is_known(place) else z3.Extract(31, 0, place), ops.WORDS[packed]
        )

    def _reduced(self, term: Value) -> Lane:
        x, operation = self.lane(operands_of(term)[0]), self.compute(term.arguments[1])
        if not is_known(operation) or operation != "addf" or self.reading.arithmetic == "real":
            raise Unsupported("under an assumption, only a sum of one float is read")
        return self._applied(
            term, operation, [Lane.of_bits(x.element, z3.BitVecVal(0, width(x.element))), x], x.element
        )

    def _real(self, term: Value, operands: list[Lane], element: str) -> Lane:
        if term.kind is None:
            number = z3.Real(term.head)
            self.path.assume(self.reading.operands != "positive" or number > 0)
            return Lane(element, number, z3.Bool(f"{term.head} is poison"))
        if term.kind is ops.Constant:
            self._require(term, family(element) == "float")
            number, is_finite = reals.constant(element, self.compute(term.arguments[-1]))
            self.gaps.append(negated(is_finite))
            return Lane(element, number)
        operation = self.compute(term.arguments[-2]) if is_elementwise(term) else term.head
        self._require(term, not is_elementwise(term) or accepts(operation, tuple(x.element for x in operands), element))
        number, divides_by_zero, has_no_value = reals.apply(operation, [x.data for x in operands], self.path.assume)
        if term.key in self.sides.run_before:
            self.path.assume(negated(divides_by_zero))
        self.gaps += [divides_by_zero, has_no_value]
        return Lane(element, number, any_of(x.poison for x in operands))

    def _are_one_polynomial(self, old: Term, new: Term, solver: Solver) -> bool:
        """Asked only of several products. The numbers that the guards leave no choice of are put in."""
        products = [term for term in self.sides.terms if is_elementwise(term) and term.arguments[-2].head == '"muli"']
        if (
            len(products) < 3
            or not z3.is_bv(old)
            or not (model := solver.model(*self.path.assumed, logic=_logic(self)))
        ):
            return False
        fixed = [(each, z3.BitVecVal(model[each], 64)) for each in self.numbers.values()]
        fixed = [
            (x, number) for x, number in fixed if not solver.model(*self.path.assumed, x != number, logic=_logic(self))
        ]
        return rings.are_equal(z3.substitute(old, *fixed), z3.substitute(new, *fixed))

    def fault(self, solver: Solver) -> Term:
        """Raises Dropped."""
        sides = self.sides
        for term in sides.matched.values():
            if term.kind not in _NO_LANES:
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
        is_same = self._are_one_polynomial(old.data, new.data, solver) or old.data == new.data
        if self.reading.arithmetic == "real":
            for lane in self.lanes.values():
                reals.require_fine(lane.element)
        elif not self.reading.has_signed_zeros and old.element in scalars.FORMATS:
            is_same = z3.Or(is_same, z3.fpEQ(old.data, new.data))
        stays = implies(negated(old.poison), all_of([negated(new.poison), is_same]))
        holds = all_of([stays, sides.rewrite.one_way or implies(old.poison, new.poison)])
        return any_of([negated(holds), self.traps.get(sides.rhs.key, False), *self.gaps])

    def suspect(self, model: Model) -> Suspect:
        def signed(word: Term) -> int:
            return int((model[word] + 2**63) % 2**64 - 2**63)

        numbers = {key: signed(each) for key, each in self.numbers.items()}
        clamps = {
            key: f"clamp {signed(low)} {signed(high)}" + " ignore_nan" * model[mode]
            for key, (low, high, mode) in self.clamps.items()
        }
        inputs = {
            key: self.lanes[key]
            for key, term in self.sides.matched.items()
            if term.kind is None and self.reading.arithmetic != "real"
        }
        return Suspect(
            self.names | clamps, numbers, {key: (model[x.bits], model[x.poison]) for key, x in inputs.items()}
        )


def prove_lanes(sides: Sides, refute: Callable[[Suspect], None]) -> tuple[str, ...]:
    """The element types on which the solver did not give up, or none if nothing matches."""
    solver, undecided, met = Solver(4 if spelling.matched_clamps(sides) else 1), set[str](), list[set[str]]()
    for names in spelling.namings(sides, ELEMENTS + (reals.COARSE,) * is_real(sides)):
        case = _Case(sides, names)
        if case.elements & undecided:
            continue
        try:
            fault = case.fault(solver)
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
    if case.reading.arithmetic == "real":
        return "ALL"
    return "QF_FPBV" if any(lane.element in scalars.FORMATS for lane in case.lanes.values()) else "QF_UFBV"
