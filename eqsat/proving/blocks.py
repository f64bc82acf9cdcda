"""Rewrites of block-scaled casts, proved on one whole block in bit-vectors. The casts follow `ir/block_scaled.py`.

A number is its sign and its size. The size is a float's exponent and 23 bits of fraction, with so wide an exponent that
nothing is subnormal. So sizes are ordered as integers are, and scaling adds to them.
"""

import math
from typing import NamedTuple

import ml_dtypes
import numpy as np
import z3

from eqsat.egraph import arithmetic, schema
from eqsat.egraph.values import Value
from eqsat.ir import IllTyped, Type, ops
from eqsat.ir.block_scaled import CEILING
from eqsat.ir.elements import BLOCK_SCALED, ELEMENTS, MXINT8, from_bits, width
from eqsat.proving.assumptions import reading_of
from eqsat.proving.logic import Solver, Term, Unconfirmed, Undecided, Unsupported, all_of, any_of, implies, negated
from eqsat.proving.sides import Sides, operands_of
from eqsat.rulesets.block_scaled import NORMAL

_CASTS = (ops.ToBlockScaled, ops.FromBlockScaled, ops.Quantize, ops.Dequantize)
_TRIED = (*ops.NARROW_ELEMENTS, *ops.WIDE_ELEMENTS, *BLOCK_SCALED, ops.SCALE)
_FRACTION, _BIAS, _BITS = 23, 512, 35
_PATIENCE = 10  # times the steps of another query
_NAN_SCALE, _SCALE_BIAS = 255, 127


class Number(NamedTuple):
    is_negative: Term
    size: Term
    is_finite: Term  # or else the other two mean nothing
    poison: Term


class Scale(NamedTuple):
    byte: Term
    poison: Term


class Block(NamedTuple):
    """What a value holds of one block: its lanes, its scale or both."""

    lanes: tuple[Number, ...] = ()
    scale: Scale | None = None


def size_of(number: float) -> int:
    fraction, exponent = math.frexp(abs(number))
    return (exponent - 2 + _BIAS << _FRACTION) + int(fraction * 2 ** (_FRACTION + 1)) if number else 0


def _constant(number: int) -> Term:
    return z3.BitVecVal(number, _BITS)


def decoded(element: str, bits: Term, poison: Term) -> Number:
    """Of a narrow element, by a table of its values."""
    numbers = from_bits(np.arange(2 ** width(element)), element).astype(np.float64) / (64 if element == MXINT8 else 1)

    def looked_up(entries: list[Term]) -> Term:
        for place in range(width(element)):
            is_set = z3.Extract(place, place, bits) == 1
            entries = [a if a.eq(b) else z3.If(is_set, b, a) for a, b in zip(entries[::2], entries[1::2], strict=True)]
        return entries[0]

    sizes = [_constant(size_of(each) if math.isfinite(each) else 0) for each in numbers]
    tests = (looked_up([z3.BoolVal(bool(each)) for each in test(numbers)]) for test in (np.signbit, np.isfinite))
    return Number(next(tests), looked_up(sizes), next(tests), poison)


def _scaled(size: Term, exponent: Term) -> Term:
    return z3.If(size == 0, size, size + (exponent << _FRACTION))


def _rounded(x: Number, element: str) -> Number:
    """To the nearest, and ties to even. What is too large is not finite."""
    info = None if element == MXINT8 else ml_dtypes.finfo(ELEMENTS[element].dtype)
    digits, least, most = (info.nmant, info.minexp, float(info.max)) if info else (6, 0, 2.0)
    shortfall = least + _BIAS - (x.size >> _FRACTION)
    dropped = _FRACTION - digits + z3.If(shortfall > 0, shortfall, 0)
    unit, smallest = _constant(1) << dropped, size_of(2.0 ** (least - digits))
    is_odd = z3.Or(dropped == _FRACTION, x.size & unit != 0)  # the leading 1 is not among the bits
    nudge = z3.If(dropped == 0, 0, (unit >> 1) - z3.If(is_odd, _constant(0), 1))
    tiny = z3.If(x.size > smallest - (1 << _FRACTION), _constant(smallest), 0)
    size = z3.If(dropped > _FRACTION, tiny, x.size + nudge & -unit)
    if info:
        return x._replace(size=size, is_finite=z3.And(x.is_finite, size <= size_of(most)))
    limit = z3.If(x.is_negative, _constant(size_of(most)), size_of(most - 2.0**-digits))
    return x._replace(is_negative=z3.And(x.is_negative, size != 0), size=z3.If(size > limit, limit, size))


def _product(x: Number, scale: Scale) -> Number:
    size = _scaled(x.size, z3.ZeroExt(_BITS - 8, scale.byte) - _SCALE_BIAS)
    return Number(x.is_negative, size, z3.And(x.is_finite, scale.byte != _NAN_SCALE), any_of([x.poison, scale.poison]))


def dequantized(lanes: tuple[Number, ...], scale: Scale, wide: str) -> Block:
    singles = (_rounded(_product(x, scale), "f32") for x in lanes)
    return Block(tuple(x if wide == "f32" else _rounded(x, wide) for x in singles))


def quantized(lanes: tuple[Number, ...], narrow: str, largest: Term) -> Block:
    is_finite, poison = all_of(x.is_finite for x in lanes), any_of(x.poison for x in lanes)
    ceiling = size_of(CEILING[narrow]) + (narrow == "f8E4M3FN")  # that one's rounds down to a finite value
    exponent = (largest - ceiling >> _FRACTION) + 1
    exponent = z3.If(exponent < -_SCALE_BIAS, -_SCALE_BIAS, z3.If(exponent > _SCALE_BIAS, _SCALE_BIAS, exponent))
    data = tuple(
        _rounded(
            Number(z3.And(is_finite, x.is_negative), z3.If(is_finite, _scaled(x.size, -exponent), 0), True, poison),
            narrow,
        )
        for x in lanes
    )
    return Block(data, Scale(z3.If(is_finite, z3.Extract(7, 0, exponent + _SCALE_BIAS), _NAN_SCALE), poison))


def is_of_blocks(sides: Sides) -> bool:
    kinds = {term.kind for term in sides.terms}
    return kinds <= {*_CASTS, schema.Pair} and bool(kinds & {ops.ToBlockScaled, ops.Quantize})


class _Case:
    def __init__(self, sides: Sides, names: dict[int, str]) -> None:
        self.sides, self.names = sides, names
        self.assumed: list[Term] = []
        self.is_normalized = bool((reading := reading_of(sides)) and reading.arithmetic == "blocks")
        self.quantized = 0  # how many casts so far
        self.blocks: dict[int, Block] = {}
        # Quantizing asks only which lane is largest, and whether one is poison or not finite. Those three, the lane
        # that is compared and each that makes a block normalized are a block that gives what the whole one does.
        casts = [term.kind for term in sides.terms if term.kind in _CASTS]
        self.count = min(1 + sum(3 if kind in (ops.ToBlockScaled, ops.Quantize) else 1 for kind in casts), ops.BLOCK)

    def element(self, term: Value) -> str:
        return str(arithmetic.evaluate(term.arguments[-1] if term.kind in _CASTS else term.element, self.names, {}))

    def types(self, term: Value) -> tuple[Type, ...]:
        """Of one block. Raises IllTyped."""
        if term.kind is None:
            return (Type("tensor", self.element(term), (1 if self.element(term) == ops.SCALE else ops.BLOCK,)),)
        operands = tuple(type for each in operands_of(term) for type in self.types(each))
        return term.kind(self.element(term)).infer(operands) if issubclass(term.kind, _CASTS) else operands

    def block(self, term: Value) -> Block:
        if term.key not in self.blocks:
            self.blocks[term.key] = self._block(term)
        return self.blocks[term.key]

    def _block(self, term: Value) -> Block:
        element, operands = self.element(term), list(map(self.block, operands_of(term)))
        if term.kind is None:
            return self._variable(term.head, element)
        if term.kind in (ops.ToBlockScaled, ops.Quantize):
            lanes, self.quantized = operands[0].lanes, self.quantized + 1
            largest = lanes[self.quantized].size  # the order of the lanes is ours to choose
            self.assumed += [x.size <= largest for x in lanes]
            return quantized(lanes, BLOCK_SCALED.get(element, element), largest)
        lanes, scale = operands[0].lanes, operands[-1].scale
        if not lanes or scale is None:
            raise Unsupported("it pairs other values than data and their scales")
        if term.kind is schema.Pair:
            return Block(lanes, scale)
        result = dequantized(lanes, scale, element)
        if self.is_normalized and term.key in self.sides.run_before:
            narrow = self.element(operands_of(term)[0])
            self._assume_normalized(BLOCK_SCALED.get(narrow, narrow), lanes, scale, result.lanes)
            return Block(tuple(_product(x, scale)._replace(is_finite=True) for x in lanes))  # as has just been assumed
        return result

    def _variable(self, name: str, element: str) -> Block:
        narrow, scale = BLOCK_SCALED.get(element, element), Scale(z3.BitVec(name, 8), z3.Bool(f"{name} is poison"))
        if element == ops.SCALE:
            return Block(scale=scale)
        if narrow not in ops.NARROW_ELEMENTS:
            raise Unsupported("it quantizes numbers that did not come from a block")
        places = (f"{name}[{at}]" for at in range(self.count))
        lanes = tuple(decoded(narrow, z3.BitVec(each, width(narrow)), z3.Bool(f"{each} is poison")) for each in places)
        return Block(lanes, None if element == narrow else scale)

    def _assume_normalized(
        self, narrow: str, lanes: tuple[Number, ...], scale: Scale, wide: tuple[Number, ...]
    ) -> None:
        self.assumed.append(any_of(x.size >= size_of(NORMAL[narrow] / (64 if narrow == MXINT8 else 1)) for x in lanes))
        for x, result in zip(lanes, wide, strict=True):
            self.assumed += [result.is_finite, result.size == _product(x, scale).size]
            self.assumed.append(narrow != MXINT8 or x.size != size_of(2))

    def fault(self) -> Term:
        old, new = self.block(self.sides.lhs), self.block(self.sides.rhs)
        pairs = []
        for x, y in zip(old.lanes[:1], new.lanes[:1], strict=True):
            is_same = [x.is_finite, y.is_finite, x.is_negative == y.is_negative, x.size == y.size]
            pairs.append((x.poison, y.poison, all_of(is_same)))
        if old.scale and new.scale:
            pairs.append((old.scale.poison, new.scale.poison, old.scale.byte == new.scale.byte))
        holds = [implies(negated(before), all_of([negated(after), stays])) for before, after, stays in pairs]
        holds += [self.sides.rewrite.one_way or implies(before, after) for before, after, _ in pairs]
        return negated(all_of(holds))


def prove_blocks(sides: Sides) -> tuple[str, ...]:
    """The element types that it is proved for, or none if nothing matches. Guards about shapes are not assumed."""
    solver, met = Solver(_PATIENCE), set[str]()
    for names in sides.namings(_TRIED, {}):
        case = _Case(sides, names)
        try:
            types = case.types(sides.lhs)
        except IllTyped:
            continue
        try:
            if case.types(sides.rhs) != types or solver.model(case.fault(), *case.assumed, logic="QF_BV"):
                raise IllTyped
            if solver.model(*case.assumed, logic="QF_BV"):
                met |= {BLOCK_SCALED.get(each, each) for each in names.values()}
        except IllTyped:
            raise Unconfirmed("the solver finds a difference that the interpreter does not confirm") from None
        except Undecided:
            raise Unsupported("the solver ran out of steps") from None
    return tuple(each for each in _TRIED if each in met)
