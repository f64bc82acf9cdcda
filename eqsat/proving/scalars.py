"""What each scalar operation means to the solver, as `ir/scalars.py` says it in NumPy.

An operation that is not here, such as a transcendental one, is some function of its operands.
"""

import operator
from collections.abc import Callable
from typing import NamedTuple

import z3

from eqsat.ir.elements import family, width
from eqsat.ir.operations import modifiers_of, name_of, properties
from eqsat.proving.logic import Term, all_of, any_of, either

FORMATS = {"f16": (5, 11), "bf16": (8, 8), "f32": (8, 24), "f64": (11, 53)}

type Function = Callable[..., Term]


class Lane(NamedTuple):
    element: str
    data: Term  # a bit-vector, or one of IEEE's floats, among which there is one NaN
    poison: Term = False
    bits: Term = None  # of a float that was not computed

    @staticmethod
    def of_bits(element: str, bits: Term, poison: Term = False) -> "Lane":
        return Lane(element, z3.fpBVToFP(bits, _sort(element)) if element in FORMATS else bits, poison, bits)


def _sort(element: str) -> Term:
    return z3.FPSort(*FORMATS[element]) if element in FORMATS else z3.BitVecSort(width(element))


def _bit(condition: Term) -> Term:
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


def _resized(x: Term, bits: int, is_signed: bool) -> Term:
    if bits <= x.size():
        return z3.Extract(bits - 1, 0, x)
    return (z3.SignExt if is_signed else z3.ZeroExt)(bits - x.size(), x)


def _high_half(is_signed: bool) -> Function:
    def product(a: Term, b: Term) -> Term:
        bits = a.size()
        return z3.Extract(2 * bits - 1, bits, _resized(a, 2 * bits, is_signed) * _resized(b, 2 * bits, is_signed))

    return product


def _inexact_step(a: Term, b: Term, is_up: bool) -> Term:
    is_due = z3.And(z3.SRem(a, b) != 0, ((a < 0) == (b < 0)) == is_up)
    return _resized(_bit(is_due), a.size(), False)


def _least(x: Term) -> Term:
    return z3.BitVecVal(1 << x.size() - 1, x.size())


_INTEGER: dict[str, Function] = {
    **{"addi": operator.add, "subi": operator.sub, "muli": operator.mul, "negi": operator.neg, "not": operator.inv},
    **{"andi": operator.and_, "ori": operator.or_, "xori": operator.xor},
    **{"shli": operator.lshift, "shrsi": operator.rshift, "shrui": z3.LShR},
    **{"divsi": operator.truediv, "divui": z3.UDiv, "remsi": z3.SRem, "remui": z3.URem},
    "negi_saturating": lambda a: z3.If(a == _least(a), ~a, -a),
    "absi": lambda a: z3.If(a < 0, -a, a),
    "maxsi": lambda a, b: z3.If(a < b, b, a),
    "minsi": lambda a, b: z3.If(a < b, a, b),
    "maxui": lambda a, b: z3.If(z3.ULT(a, b), b, a),
    "minui": lambda a, b: z3.If(z3.ULT(a, b), a, b),
    "shrsi_round": lambda a, b: z3.If(b == 0, a, (a >> b) + (a >> b - 1 & 1)),
    "floordivsi": lambda a, b: a / b - _inexact_step(a, b, False),
    "ceildivsi": lambda a, b: a / b + _inexact_step(a, b, True),
    "ceildivui": lambda a, b: z3.UDiv(a, b) + _resized(_bit(z3.URem(a, b) != 0), a.size(), False),
    "mulsi_high": _high_half(True),
    "mului_high": _high_half(False),
    "carry": lambda a, b: _bit(z3.ULT(a + b, a)),
    "nonzero": lambda a: _bit(a != 0),
}
_UNSIGNED_ORDERS = {"ult": z3.ULT, "ule": z3.ULE, "ugt": z3.UGT, "uge": z3.UGE}
_IS_SIGNED = {"extsi": True, "trunci": True, "index_cast": True, "extui": False, "index_castui": False}


def _extreme(is_maximum: bool, ignores_nan: bool) -> Function:
    def extreme(a: Term, b: Term) -> Term:
        is_lower = z3.Or(z3.fpLT(a, b), z3.And(z3.fpIsNegative(a), z3.fpIsPositive(b)))
        ordered = z3.If(is_lower, b, a) if is_maximum else z3.If(is_lower, a, b)
        if ignores_nan:
            return z3.If(z3.fpIsNaN(a), b, z3.If(z3.fpIsNaN(b), a, ordered))
        return z3.If(z3.fpIsNaN(a), a, z3.If(z3.fpIsNaN(b), b, ordered))

    return extreme


def of_word(element: str, word: Term) -> Lane:
    return Lane.of_bits(element, z3.Extract(width(element) - 1, 0, word))


def clamp(x: Lane, low: Term, high: Term, ignores_nan: Term) -> Lane:
    """The bounds are bits, in a word."""
    low, high = (of_word(x.element, each).data for each in (low, high))
    if x.element not in FORMATS:
        return Lane(x.element, _INTEGER["minsi"](_INTEGER["maxsi"](x.data, low), high), x.poison)
    is_below = z3.Or(z3.fpLT(x.data, low), z3.And(z3.fpIsNaN(x.data), ignores_nan))
    return Lane(x.element, z3.If(is_below, low, z3.If(z3.fpGT(x.data, high), high, x.data)), x.poison)


def pack(parts: list[Lane], packed: str) -> Lane:
    if packed in FORMATS:
        parts = [apply("bitcast", [apply("truncf", [x], packed)], f"i{width(packed)}") for x in parts]
    word = z3.Concat(*(z3.Extract(width(packed) - 1, 0, x.data) for x in reversed(parts)))
    return Lane("i32", word, any_of(x.poison for x in parts))


def unpack(word: Lane, packed: str, place: Term, element: str) -> Lane:
    bits = z3.Extract(width(packed) - 1, 0, word.data >> place * width(packed))
    return apply("extf" if packed in FORMATS else "extsi", [Lane.of_bits(packed, bits, word.poison)], element)


def _before_widening(x: Term) -> Term:
    """A conversion to more bits of both exponent and fraction is exact, which takes the solver long to find."""
    if z3.is_app_of(x, z3.Z3_OP_FPA_TO_FP) and z3.is_fp(source := x.children()[-1]):
        return _before_widening(source) if source.ebits() <= x.ebits() and source.sbits() <= x.sbits() else x
    return x


def _rounding(mode: Callable[[], Term]) -> Function:
    return lambda a: z3.fpRoundToIntegral(mode(), a)


_FLOAT: dict[str, Function] = {
    **{"negf": z3.fpNeg, "absf": z3.fpAbs},
    **{"ceil": _rounding(z3.RTP), "floor": _rounding(z3.RTN), "trunc": _rounding(z3.RTZ)},
    **{"round": _rounding(z3.RNA), "roundeven": _rounding(z3.RNE)},
    **{"maximumf": _extreme(True, False), "minimumf": _extreme(False, False)},
    **{"maxnumf": _extreme(True, True), "minnumf": _extreme(False, True)},
    "addf": lambda a, b: z3.fpAdd(z3.RNE(), a, b),
    "subf": lambda a, b: z3.fpSub(z3.RNE(), a, b),
    "mulf": lambda a, b: z3.fpMul(z3.RNE(), a, b),
    "divf": lambda a, b: z3.fpDiv(z3.RNE(), a, b),
    "reciprocal": lambda a: z3.fpDiv(z3.RNE(), z3.FPVal(1, a.sort()), a),
}
_FLOAT_ORDERS = {"eq": z3.fpEQ, "ne": z3.fpNEQ, "lt": z3.fpLT, "le": z3.fpLEQ, "gt": z3.fpGT, "ge": z3.fpGEQ}


def traps(operation: str, operands: list[Lane]) -> Term:
    if not properties(operation).may_trap:
        return False
    a, b = operands
    overflows = name_of(operation).endswith("si") and all_of(
        [b.data == -1, any_of([a.data == _least(a.data), a.poison])]
    )
    return any_of([b.data == 0, b.poison, overflows])


def apply(operation: str, operands: list[Lane], element: str) -> Lane:
    name, flags, first = name_of(operation), modifiers_of(operation), operands[0]
    if name == "select":
        holds, (_, chosen, other) = first.data == 1, operands
        poison = any_of([first.poison, either(holds, chosen.poison, other.poison)])
        return Lane(element, z3.If(holds, chosen.data, other.data), poison)
    poison, data = any_of(each.poison for each in operands), [each.data for each in operands]
    if name == "bitcast":
        if first.element in FORMATS and first.bits is None:  # which NaN was computed is open
            bits = z3.If(
                z3.fpIsNaN(first.data), z3.FreshConst(z3.BitVecSort(width(element))), z3.fpToIEEEBV(first.data)
            )
            return Lane.of_bits(element, bits, poison)
        return Lane.of_bits(element, first.data if first.bits is None else first.bits, poison)
    if name in ("addf", "mulf"):  # IEEE's commute, which takes the solver long to find
        data.sort(key=lambda each: each.sexpr())
    result, fault = (_on_floats if family(first.element) == "float" else _on_integers)(name, flags, data, element)
    if result is None:
        result = z3.Function(f"{name} {first.element}", *(each.sort() for each in data), _sort(element))(*data)
    involved = [each for each in (*data, result) if z3.is_fp(each)]
    tests = [test for flag, test in (("nnan", z3.fpIsNaN), ("ninf", z3.fpIsInf)) if {flag, "fast"} & set(flags)]
    return Lane(element, result, any_of([poison, fault, *(test(each) for test in tests for each in involved)]))


def _on_floats(name: str, flags: list[str], data: list[Term], element: str) -> tuple[Term, Term]:
    if name.startswith("cmpf_"):
        predicate, unordered = name.removeprefix("cmpf_"), any_of(map(z3.fpIsNaN, data))
        special = {"false": False, "true": True, "ord": z3.Not(unordered), "uno": unordered}
        if predicate in special:
            return _bit(special[predicate]), False
        return _bit(z3.If(unordered, predicate[0] == "u", _FLOAT_ORDERS[predicate[1:]](*data))), False
    if name in ("extf", "truncf"):
        return z3.fpFPToFP(z3.RNE(), data[0], _sort(element)), False
    if name in ("fptosi", "fptoui", "round_to_integer"):
        return _to_integer(name, _before_widening(data[0]), element)
    return _FLOAT[name](*data) if name in _FLOAT else None, False


def _to_integer(name: str, x: Term, element: str) -> tuple[Term, Term]:
    bits, double = width(element), z3.Float64()
    low, past = (0, 2**bits) if name == "fptoui" else (-(2 ** (bits - 1)), 2 ** (bits - 1))
    mode = z3.RNE() if name == "round_to_integer" else z3.RTZ()
    whole = z3.fpRoundToIntegral(mode, x if x.sort() == double else z3.fpFPToFP(z3.RNE(), x, double))
    below, above = z3.fpLT(whole, z3.FPVal(low, double)), z3.fpGEQ(whole, z3.FPVal(past, double))
    result = (z3.fpToUBV if name == "fptoui" else z3.fpToSBV)(mode, whole, _sort(element))
    if name == "round_to_integer":
        return z3.If(below, low, z3.If(above, past - 1, result)), z3.fpIsNaN(x)
    return result, z3.Or(z3.fpIsNaN(x), below, above)


def _on_integers(name: str, flags: list[str], data: list[Term], element: str) -> tuple[Term, Term]:
    a, bits = data[0], data[0].size()
    faults = [a < 0] if "nneg" in flags else []
    if name.startswith("cmpi_"):
        return _bit((_UNSIGNED_ORDERS.get(name[5:]) or getattr(operator, name[-2:]))(*data)), False
    if name in ("sitofp", "uitofp"):
        wide = _resized(a, 65, name == "sitofp")  # Z3 mistakes the sign of a single bit
        return z3.fpSignedToFP(z3.RNE(), wide, _sort(element)), any_of(faults)
    if name == "mul_shift":
        shift, wide = int(flags[0]), [_resized(each, 2 * bits + 64, True) for each in data]
        return z3.Extract(bits - 1, 0, wide[0] * wide[1] + (1 << shift >> 1) >> shift), False
    if name not in _INTEGER and name not in _IS_SIGNED:
        return None, False
    result = _resized(a, width(element), _IS_SIGNED[name]) if name in _IS_SIGNED else _INTEGER[name](*data)
    if name.startswith("sh"):
        faults.append(z3.UGE(data[1], bits))
    for is_signed in (flag == "nsw" for flag in flags if flag in ("nsw", "nuw")):
        room = 2 * bits if name in ("muli", "shli") else bits + 1
        wide = [_resized(each, room, is_signed) for each in data]
        faults.append((wide[0] if name == "trunci" else _INTEGER[name](*wide)) != _resized(result, room, is_signed))
    if "exact" in flags:
        is_shift = name.startswith("sh")
        faults.append(result << data[1] != a if is_shift else _INTEGER[name.replace("div", "rem")](*data) != 0)
    return result, any_of(faults)
