"""What each scalar operation means.

Floats are computed in f64 and rounded once. For + - * / and sqrt on f32 and narrower types, that is the correctly
rounded result. Integers are computed as Python integers, so overflow can be seen.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from eqsat.interpret.values import Lanes, Undefined, moved
from eqsat.ir.elements import ELEMENTS, Array, family, from_bits, to_bits, width
from eqsat.ir.operations import modifiers_of, name_of, properties

type Function = Callable[..., Any]


def round_to(wide: Array, element: str) -> Array:
    """Rounds f64 to nearest even. ml_dtypes goes through f32, so that step rounds to odd and loses nothing."""
    wide = np.asarray(wide, np.float64)
    if element in ("f64", "f32"):
        return wide.astype(ELEMENTS[element].dtype)
    single = wide.astype(np.float32)
    inexact_even = np.isfinite(single) & (single != wide) & (single.view(np.uint32) & 1 == 0)
    odd = np.nextafter(single, np.where(wide > single, np.inf, -np.inf).astype(np.float32))
    return np.where(inexact_even, odd, single).astype(ELEMENTS[element].dtype)


def signed(data: Array, element: str) -> Array:
    numbers = np.asarray(data).astype(np.int64)
    return np.asarray(-numbers if element == "i1" else numbers).astype(object)


def wrapped(numbers: Any, element: str) -> Array:
    return from_bits(np.asarray(np.asarray(numbers, object) % 2 ** width(element), object), element)


def _each(function: Function, *arrays: Array) -> Array:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), object)


def _round_to_odd(exact: Fraction | int) -> float:
    """The f64 that rounds to any narrower type as `exact` does."""
    nearest = float(exact)
    if nearest == exact or np.float64(nearest).view(np.int64) & 1:
        return nearest
    return math.nextafter(nearest, math.inf if exact > nearest else -math.inf)


def _fma(a: Array, b: Array, c: Array, element: str) -> Array:
    def fused(x: float, y: float, z: float) -> float:
        if not (math.isfinite(x) and math.isfinite(y)):
            return x * y + z
        exact = Fraction(x) * Fraction(y) + Fraction(z) if math.isfinite(z) else None
        if exact is None or exact == 0:
            return z if exact is None else x * y + z
        if abs(exact) >= 2**1024 - 2**970:
            return math.inf if exact > 0 else -math.inf
        return float(exact) if element == "f64" else _round_to_odd(exact)

    return _each(fused, a, b, c).astype(np.float64)


def _maximum(a: Array, b: Array) -> Array:
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


def _minimum(a: Array, b: Array) -> Array:
    return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))


def _ignoring_nan(function: Function) -> Function:
    return lambda a, b: np.where(np.isnan(a), b, np.where(np.isnan(b), a, function(a, b)))


_FLOAT: dict[str, Function] = {
    **{name: getattr(np, name) for name in ("ceil", "floor", "trunc", "sqrt", "reciprocal", "copysign", "tanh")},
    **{name: getattr(np, name) for name in ("exp", "exp2", "expm1", "log", "log2", "log1p", "sin", "cos")},
    "negf": np.negative,
    "absf": np.abs,
    "round": lambda x: np.where(abs(x - np.trunc(x)) >= 0.5, np.trunc(x) + np.sign(x), np.trunc(x)),
    "roundeven": np.rint,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": lambda x: _each(math.erf, x).astype(np.float64),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "addf": np.add,
    "subf": np.subtract,
    "mulf": np.multiply,
    "divf": np.divide,
    "remf": np.fmod,
    "powf": np.power,
    "atan2": np.arctan2,
    "maximumf": _maximum,
    "minimumf": _minimum,
    "maxnumf": _ignoring_nan(_maximum),
    "minnumf": _ignoring_nan(_minimum),
    "extf": np.asarray,
    "truncf": np.asarray,
}


def _divide(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# Each takes the width, then the operands as signed numbers.
_SIGNED: dict[str, Function] = {
    "negi": lambda _, a: -a,
    "absi": lambda _, a: abs(a),
    "not": lambda _, a: ~a,
    "addi": lambda _, a, b: a + b,
    "subi": lambda _, a, b: a - b,
    "muli": lambda _, a, b: a * b,
    "andi": lambda _, a, b: a & b,
    "ori": lambda _, a, b: a | b,
    "xori": lambda _, a, b: a ^ b,
    "maxsi": lambda _, a, b: max(a, b),
    "minsi": lambda _, a, b: min(a, b),
    "shli": lambda bits, a, b: a << b % bits,
    "shrsi": lambda bits, a, b: a >> b % bits,
    "shrsi_round": lambda bits, a, b: (a + (1 << b % bits >> 1)) >> b % bits,
    "divsi": lambda _, a, b: _divide(a, b),
    "remsi": lambda _, a, b: a - b * _divide(a, b),
    "floordivsi": lambda _, a, b: a // b,
    "ceildivsi": lambda _, a, b: -(-a // b),
    "nonzero": lambda _, a: int(a != 0),
    **dict.fromkeys(("extsi", "trunci", "index_cast"), lambda _, a: a),
}
_UNSIGNED: dict[str, Function] = {
    "ctlz": lambda bits, a: bits - a.bit_length(),
    "cttz": lambda bits, a: (a & -a).bit_length() - 1 if a else bits,
    "ctpop": lambda _, a: a.bit_count(),
    "maxui": lambda _, a, b: max(a, b),
    "minui": lambda _, a, b: min(a, b),
    "shrui": lambda bits, a, b: a >> b % bits,
    "divui": lambda _, a, b: a // b,
    "remui": lambda _, a, b: a % b,
    "ceildivui": lambda _, a, b: -(-a // b),
    **dict.fromkeys(("extui", "index_castui"), lambda _, a: a),
}
_INTEGER = _SIGNED | _UNSIGNED


def apply(operation: str, operands: list[Lanes], source: str, element: str) -> Lanes:
    """`operation` on operands whose element is `source`, giving `element`."""
    shape = np.broadcast_shapes(*(operand.data.shape for operand in operands))
    operands = [moved(lambda array: np.broadcast_to(array, shape), operand) for operand in operands]
    name, modifiers = name_of(operation), modifiers_of(operation)
    if name == "select":
        condition, chosen, other = operands
        picked = moved(lambda a, b: np.where(condition.data, a, b), chosen, other)
        return Lanes.of(picked.data, picked.poison | condition.poison)
    arrays = [operand.data for operand in operands]
    poison = reduce(operator.or_, (operand.poison for operand in operands))
    if name == "bitcast":
        return Lanes.of(from_bits(to_bits(arrays[0], source), element), poison)
    if properties(name).may_trap:
        _check_division(name, operands, source)
    with np.errstate(all="ignore"):
        result = (_on_floats if family(source) == "float" else _on_integers)(name, modifiers, arrays, source, element)
    return Lanes.of(result.data, result.poison | poison)


def _check_division(name: str, operands: list[Lanes], element: str) -> None:
    dividend, divisor = (signed(operand.data, element) for operand in operands)
    overflows = (
        name.endswith("si") & (divisor == -1) & ((dividend == -(2 ** (width(element) - 1))) | operands[0].poison)
    )
    if np.any((divisor == 0) | operands[1].poison | overflows):
        raise Undefined(f"{name} divides by zero or overflows")


def _on_floats(name: str, modifiers: list[str], arrays: list[Array], source: str, element: str) -> Lanes:
    wide = [array.astype(np.float64) for array in arrays]
    if family(element) == "integer" and not name.startswith("cmpf"):
        return _to_integer(name, wide[0], element)
    if name == "clamp":
        low, high = (from_bits(np.int64(bits), source).astype(np.float64) for bits in modifiers[:2])
        below = (wide[0] < low) | (np.isnan(wide[0]) & ("ignore_nan" in modifiers))
        return Lanes.of(round_to(np.where(below, low, np.where(wide[0] > high, high, wide[0])), element))
    if name.startswith("cmpf"):
        data = _compare_floats(name.removeprefix("cmpf_"), *wide)
    else:
        data = round_to(_fma(wide[0], wide[1], wide[2], element) if name == "fma" else _FLOAT[name](*wide), element)
    involved = np.stack([*wide, data.astype(np.float64)])
    poison = np.isnan(involved) & bool({"nnan", "fast"} & set(modifiers))
    poison |= np.isinf(involved) & bool({"ninf", "fast"} & set(modifiers))
    return Lanes.of(data, np.asarray(poison.any(0)))


def _compare_floats(predicate: str, a: Array, b: Array) -> Array:
    unordered = np.isnan(a) | np.isnan(b)
    special = {"false": unordered & False, "true": unordered | True, "ord": ~unordered, "uno": unordered}
    if predicate in special:
        return np.asarray(special[predicate])
    return np.where(unordered, predicate[0] == "u", getattr(operator, predicate[1:])(a, b))


def _to_integer(name: str, wide: Array, element: str) -> Lanes:
    bits = width(element)
    low, high = (0, 2**bits - 1) if name == "fptoui" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    finite = np.clip(np.nan_to_num(wide), -(2.0**65), 2.0**65)
    if name == "round_to_integer":
        return Lanes.of(wrapped(_each(lambda x: min(max(round(x), low), high), finite), element), np.isnan(wide))
    numbers = _each(int, finite)
    return Lanes.of(wrapped(numbers, element), np.isnan(wide) | (numbers < low) | (numbers > high))


def _on_integers(name: str, modifiers: list[str], arrays: list[Array], source: str, element: str) -> Lanes:
    bits = width(source)
    as_signed = [signed(array, source) for array in arrays]
    as_unsigned = [to_bits(array, source).astype(object) for array in arrays]
    numbers = as_unsigned if name in _UNSIGNED or name.startswith(("cmpi_u", "uitofp")) else as_signed
    poison = np.asarray(as_unsigned[1] >= bits if name.startswith("sh") else False)
    if name.startswith("cmpi"):
        return Lanes.of(np.asarray(getattr(operator, name[-2:])(*numbers), bool))
    if name.endswith("tofp"):
        data = round_to(_each(float if element == "f64" else _round_to_odd, *numbers), element)
        return Lanes.of(data)
    if name == "clamp":
        low, high = (int(from_bits(np.int64(bound), source)) for bound in modifiers[:2])
        return Lanes.of(wrapped(_each(lambda a: min(max(a, low), high), *numbers), element))
    if name == "mul_shift":
        shift = int(modifiers[0])
        return Lanes.of(wrapped((numbers[0] * numbers[1] + (1 << shift >> 1)) >> shift, element))

    def exact(operands: list[Array]) -> Array:
        return _each(lambda *lane: _INTEGER[name](bits, *lane), *operands)

    data = wrapped(exact(numbers), element)
    if "nsw" in modifiers:
        poison = poison | (exact(as_signed) != signed(data, element))
    if "nuw" in modifiers:
        poison = poison | (exact(as_unsigned) != to_bits(data, element).astype(object))
    if "exact" in modifiers:
        divisor = _each(lambda b: 1 << b % bits, numbers[1]) if name.startswith("sh") else numbers[1]
        poison = poison | (numbers[0] % divisor != 0)
    return Lanes.of(data, np.asarray(poison, bool))
