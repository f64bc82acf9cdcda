"""What each scalar operation means.

Floats are computed in f64 and rounded once. For + - * / and sqrt on f32 and narrower types, that is the correctly
rounded result. Integers are computed without wrapping, so overflow can be seen: in int64 where that has the room,
and otherwise as Python integers.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from eqsat.ir import hlo_scalars
from eqsat.ir.elements import ELEMENTS, Array, family, from_bits, to_bits, width
from eqsat.ir.errors import Undefined
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.operations import modifiers_of, name_of, properties

type Function = Callable[..., Any]


def round_to(wide: Array, element: str) -> Array:
    """Rounds f64 to nearest even. ml_dtypes goes through f32, so that step rounds to odd and loses nothing."""
    wide = np.asarray(wide, np.float64)
    if element in ("f64", "f32"):
        return wide.astype(ELEMENTS[element].dtype)
    single = wide.astype(np.float32)
    if (single == wide).all():
        return single.astype(ELEMENTS[element].dtype)
    inexact_even = np.isfinite(single) & (single != wide) & (single.view(np.uint32) & 1 == 0)
    odd = np.nextafter(single, np.where(wide > single, np.inf, -np.inf).astype(np.float32))
    return np.where(inexact_even, odd, single).astype(ELEMENTS[element].dtype)


def signed(data: Array, element: str) -> Array:
    numbers = np.asarray(data).astype(np.int64)
    return np.asarray(-numbers if element == "i1" else numbers).astype(object)


def wrapped(numbers: Any, element: str) -> Array:
    if getattr(numbers, "dtype", None) != np.int64:
        numbers = np.asarray(np.asarray(numbers, object) % 2 ** width(element), object)
    return from_bits(numbers, element)


def _integers(data: Array, element: str, is_signed: bool, dtype: type) -> Array:
    """Flat, because arithmetic turns a 0-D array into a scalar."""
    if is_signed and element != "i1":
        return data.astype(np.int64).astype(dtype, copy=False).reshape(-1)
    numbers: Array = to_bits(data, element).astype(dtype).reshape(-1)
    return -numbers if is_signed else numbers


def _each(function: Function, *arrays: Array) -> Array:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), object)


def _round_to_odd(exact: int) -> float:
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
        return float(exact)

    if element == "f64":
        return _each(fused, a, b, c).astype(np.float64)
    # The product is exact in f64. The sum is rounded to odd, by the sign of its exact error.
    product = a * b
    total = np.asarray(product + c)
    part = total - product
    error = (product - (total - part)) + (c - part)
    inexact_even = np.isfinite(total) & (error != 0) & (total.view(np.int64) & 1 == 0)
    return np.where(inexact_even, np.nextafter(total, np.copysign(np.inf, error)), total)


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
    **hlo_scalars.ON_FLOATS,
}


def _divide(a: Array, b: Array) -> Array:
    quotient = abs(a) // abs(b)
    return np.where((a < 0) == (b < 0), quotient, -quotient)


# Each takes the width, then the operands as signed numbers.
_SIGNED: dict[str, Function] = {
    "negi": lambda _, a: -a,
    "negi_saturating": lambda bits, a: np.minimum(-a, 2 ** (bits - 1) - 1),
    "absi": lambda _, a: abs(a),
    "not": lambda _, a: ~a,
    "addi": lambda _, a, b: a + b,
    "subi": lambda _, a, b: a - b,
    "muli": lambda _, a, b: a * b,
    "mulsi_high": lambda bits, a, b: a * b >> bits,
    "andi": lambda _, a, b: a & b,
    "ori": lambda _, a, b: a | b,
    "xori": lambda _, a, b: a ^ b,
    "maxsi": lambda _, a, b: np.maximum(a, b),
    "minsi": lambda _, a, b: np.minimum(a, b),
    "shli": lambda bits, a, b: a << b % bits,
    "shrsi": lambda bits, a, b: a >> b % bits,
    "shrsi_round": lambda bits, a, b: (a + (1 << b % bits >> 1)) >> b % bits,
    "divsi": lambda _, a, b: _divide(a, b),
    "remsi": lambda _, a, b: a - b * _divide(a, b),
    "floordivsi": lambda _, a, b: a // b,
    "ceildivsi": lambda _, a, b: -(-a // b),
    "nonzero": lambda _, a: (a != 0).astype(np.int64),
    **dict.fromkeys(("extsi", "trunci", "index_cast"), lambda _, a: a),
}
_UNSIGNED: dict[str, Function] = {
    "ctlz": lambda bits, a: bits - _each(int.bit_length, a),
    "cttz": lambda bits, a: np.where(a == 0, bits, _each(int.bit_length, a & -a) - 1),
    "ctpop": lambda _, a: _each(int.bit_count, a),
    "mului_high": lambda bits, a, b: a.astype(object) * b >> bits,
    "carry": lambda bits, a, b: a + b >> bits,
    "maxui": lambda _, a, b: np.maximum(a, b),
    "minui": lambda _, a, b: np.minimum(a, b),
    "shrui": lambda bits, a, b: a >> b % bits,
    "divui": lambda _, a, b: a // b,
    "remui": lambda _, a, b: a % b,
    "ceildivui": lambda _, a, b: -(-a // b),
    **dict.fromkeys(("extui", "index_castui"), lambda _, a: a),
}
_INTEGER = _SIGNED | _UNSIGNED


def apply(operation: str, operands: list[Lanes], source: str, element: str) -> Lanes:
    """`operation` on operands whose element is `source`, giving `element`."""
    if len(shapes := {operand.data.shape for operand in operands}) > 1:
        try:
            shape = np.broadcast_shapes(*shapes)
        except ValueError:
            raise Undefined(f"the operands of {operation} differ in shape") from None
        operands = [moved(lambda array: np.broadcast_to(array, shape), operand) for operand in operands]
    name, modifiers = name_of(operation), modifiers_of(operation)
    if name == "select":
        condition, chosen, other = operands
        picked = moved(lambda a, b: np.asarray(np.where(condition.data, a, b)), chosen, other)
        return Lanes.of(picked.data, picked.poison | condition.poison)
    arrays = [operand.data for operand in operands]
    poison = reduce(operator.or_, (operand.poison for operand in operands))
    if name == "bitcast":
        return Lanes.of(from_bits(to_bits(arrays[0], source), element), poison)
    if name.startswith("hlo_") and not (name in _FLOAT and family(source) == "float"):
        with np.errstate(all="ignore"):
            return Lanes.of(hlo_scalars.evaluate(name, arrays, source, element, _on_data), poison)
    if properties(name).may_trap and trapping_lanes(name, operands, source).any():
        raise Undefined(f"{name} divides by zero or overflows")
    with np.errstate(all="ignore"):
        result = (_on_floats if family(source) == "float" else _on_integers)(name, modifiers, arrays, source, element)
    if "nneg" in modifiers:
        poison = poison | (_integers(arrays[0], source, True, np.int64) < 0).reshape(poison.shape)
    return Lanes.of(result.data, result.poison | poison)


def _on_data(operation: str, arrays: list[Array], source: str, element: str) -> Array:
    return (_on_floats if family(source) == "float" else _on_integers)(operation, [], arrays, source, element).data


def trapping_lanes(name: str, operands: list[Lanes], element: str) -> Array:
    """Where a division is undefined. Poison may be any value, so it traps wherever some value would."""
    dividend, divisor = (_integers(each.data, element, True, np.int64).reshape(each.data.shape) for each in operands)
    may_be_least = (dividend == -(2 ** (width(element) - 1))) | operands[0].poison
    return np.asarray((divisor == 0) | operands[1].poison | (name.endswith("si") & (divisor == -1) & may_be_least))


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
    if not modifiers:
        return Lanes.of(data)
    involved = np.stack([*wide, data.astype(np.float64)])
    poison = np.isnan(involved) & bool({"nnan", "fast"} & set(modifiers))
    poison |= np.isinf(involved) & bool({"ninf", "fast"} & set(modifiers))
    return Lanes.of(data, np.asarray(poison.any(0)))


def _compare_floats(predicate: str, a: Array, b: Array) -> Array:
    unordered = np.isnan(a) | np.isnan(b)
    special = {"false": unordered & False, "true": unordered | True, "ord": ~unordered, "uno": unordered}
    if predicate in special:
        return np.asarray(special[predicate])
    return np.asarray(np.where(unordered, predicate[0] == "u", getattr(operator, predicate[1:])(a, b)))


def _to_integer(name: str, wide: Array, element: str) -> Lanes:
    bits = width(element)
    low, high = (0, 2**bits - 1) if name == "fptoui" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    finite = np.clip(np.nan_to_num(wide), -(2.0**65), 2.0**65)
    whole = np.rint(finite) if name == "round_to_integer" else np.trunc(finite)
    numbers = np.asarray(np.clip(whole, -(2.0**40), 2.0**40), np.int64) if bits <= 32 else _each(int, whole)
    if name == "round_to_integer":
        return Lanes.of(
            wrapped(np.where(numbers < low, low, np.where(numbers > high, high, numbers)), element), np.isnan(wide)
        )
    return Lanes.of(wrapped(numbers, element), np.isnan(wide) | (numbers < low) | (numbers > high))


def _on_integers(name: str, modifiers: list[str], arrays: list[Array], source: str, element: str) -> Lanes:
    bits, shape = width(source), arrays[0].shape
    dtype = np.int64 if bits <= (16 if "nuw" in modifiers else 32) else object

    def operands(is_signed: bool) -> list[Array]:
        return [_integers(array, source, is_signed, dtype) for array in arrays]

    numbers = operands(name not in _UNSIGNED and not name.startswith(("cmpi_u", "uitofp")))
    if name.startswith("cmpi"):
        return Lanes.of(np.asarray(getattr(operator, name[-2:])(*numbers), bool).reshape(shape))
    if name.endswith("tofp"):
        wide = numbers[0] if bits <= 32 else _each(float if element == "f64" else _round_to_odd, *numbers)
        return Lanes.of(round_to(wide, element).reshape(shape))
    if name == "clamp":
        low, high = (
            int(_integers(from_bits(np.int64(bound), source), source, True, dtype)[0]) for bound in modifiers[:2]
        )
        return Lanes.of(wrapped(np.minimum(np.maximum(numbers[0], low), high), element).reshape(shape))
    if name == "mul_shift":
        shift, product = int(modifiers[0]), numbers[0].astype(object) * numbers[1]
        return Lanes.of(wrapped((product + (1 << shift >> 1)) >> shift, element).reshape(shape))

    data = wrapped(_INTEGER[name](bits, *numbers), element)
    poison = operands(False)[1] >= bits if name.startswith("sh") else np.zeros(data.shape, bool)
    for flag, is_signed in (("nsw", True), ("nuw", False)):
        if flag in modifiers:
            poison |= _INTEGER[name](bits, *operands(is_signed)) != _integers(data, element, is_signed, dtype)
    if "exact" in modifiers:
        poison |= numbers[0] % (1 << numbers[1] % bits if name.startswith("sh") else numbers[1]) != 0
    return Lanes.of(data.reshape(shape), poison.reshape(shape))
