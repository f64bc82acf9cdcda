"""What StableHLO's own scalar operations mean. Where its specification leaves a result open, it is XLA's."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from eqsat.ir.elements import Array, family, from_bits, to_bits, width

type Apply = Callable[[str, list[Array], str, str], Array]  # one of arith's operations, on data of one element type

ON_FLOATS: dict[str, Callable[[Array], Any]] = {
    **{f"hlo_{name}": getattr(np, name) for name in ("cbrt", "tan", "cosh", "sinh")},
    **{f"hlo_a{name}": getattr(np, f"arc{name}") for name in ("cos", "sin", "tan", "cosh", "sinh", "tanh")},
    "hlo_erfc": np.vectorize(math.erfc, otypes=[np.float64]),
    "hlo_sign": lambda x: np.where(x == 0, x, np.sign(x)),
}
# What an operation on unsigned integers does to their bits.
_ON_BITS = {
    **{"add": "addi", "subtract": "subi", "multiply": "muli", "negate": "negi", "maximum": "maxui", "minimum": "minui"},
    **{"and": "andi", "or": "ori", "xor": "xori", "not": "not", "popcnt": "ctpop", "count_leading_zeros": "ctlz"},
}


def evaluate(operation: str, arrays: list[Array], source: str, element: str, apply: Apply) -> Array:
    """Any of StableHLO's own but those in ON_FLOATS on floats."""
    name, first = operation.removeprefix("hlo_"), arrays[0]
    is_float, sign = family(source) == "float", "si" if _is_signed(source) else "ui"
    signless = source.removeprefix("u")

    def on_bits(operation: str, *operands: Array) -> Array:
        result = apply(operation, [_as(signless, each, source) for each in operands], signless, signless)
        return _as(source, result, signless)

    if name in _ON_BITS:
        return on_bits(_ON_BITS[name], *arrays)
    if name.startswith("compare"):
        return np.asarray(getattr(operator, name[-2:])(*(_rank_in_order(each, source) for each in arrays)))
    if name.startswith("shift"):
        amount = to_bits(arrays[1], source)
        within = from_bits(np.minimum(amount, np.uint64(width(source) - 1)), source)
        if name == "shift_right_arithmetic":
            return on_bits("shrsi", first, within)
        shifted = on_bits("shli" if name == "shift_left" else "shrui", first, within)
        return np.where(amount < width(source), shifted, from_bits(0, source))
    match name:
        case "divide" | "remainder":
            divisor, all_ones = arrays[1], from_bits(np.int64(-1), source)
            by_zero = to_bits(divisor, source) == 0
            overflows = (to_bits(first, source) == 2 ** (width(source) - 1)) & (divisor == all_ones) & (sign == "si")
            result = on_bits(name[:3] + sign, first, np.where(by_zero | overflows, from_bits(1, source), divisor))
            return np.where(by_zero, all_ones if name == "divide" else first, result)
        case "clamp" if is_float:
            return apply("minimumf", [apply("maximumf", arrays[:2], source, source), arrays[2]], source, source)
        case "clamp":
            return on_bits(f"min{sign}", on_bits(f"max{sign}", *arrays[:2]), arrays[2])
        case "sign":
            return from_bits(np.sign(first.astype(np.int64)), source)
        case "is_finite":
            return np.asarray(np.isfinite(first.astype(np.float64)))
        case "bitcast":
            return _as(element, first, source)
    return _converted(first, source, element, apply)


def _is_signed(element: str) -> bool:
    return family(element) == "integer" and element != "i1"


def _as(element: str, array: Array, source: str) -> Array:
    return from_bits(to_bits(array, source), element)


def _rank_in_order(array: Array, element: str) -> Array:
    """Of floats, in IEEE's total order."""
    if family(element) != "float":
        return array.astype(np.int64)
    bits, top = to_bits(array, element), np.uint64(2 ** (width(element) - 1))
    magnitude = (bits & ~top).astype(np.int64)
    return np.asarray(np.where(bits & top, ~magnitude, magnitude))


def _converted(array: Array, source: str, element: str, apply: Apply) -> Array:
    """A float goes toward zero and into an integer's range, and a NaN becomes 0."""
    if element == "i1":
        return np.asarray(array.astype(np.float64) != 0)
    if family(source) != "float":
        numbers = array.astype(np.int64)
        return apply("sitofp", [numbers], "i64", element) if family(element) == "float" else from_bits(numbers, element)
    if family(element) == "float":
        return apply("truncf", [array], source, element)
    whole = np.trunc(np.nan_to_num(array.astype(np.float64)))
    if _is_signed(element):
        return apply("round_to_integer", [whole], "f64", element)
    return from_bits(np.clip(whole, 0, 2 ** width(element) - 1), element)
