"""The bounds of an operation on floats, from those of its operands."""

import math
import operator

import ml_dtypes
import numpy as np

from eqsat.ir.bounds import HOLDS_FOR, Bounds, anything, decided, orders
from eqsat.ir.elements import ELEMENTS, from_bits
from eqsat.ir.operations import modifiers_of, name_of

_ARITHMETIC = {"addf": operator.add, "subf": operator.sub, "mulf": operator.mul, "divf": operator.truediv}


def floats(element: str, least: float, most: float, may_be_nan: bool) -> Bounds:
    """These numbers however they are rounded, and whether or not the back end flushes subnormals."""
    if least > most:
        return Bounds(math.inf, -math.inf, may_be_nan=True)
    return Bounds(-_rounded_up(-least, element), _rounded_up(most, element), may_be_nan=may_be_nan)


def _rounded_up(number: float, element: str) -> float:
    dtype = ELEMENTS[element].dtype
    normal = float(ml_dtypes.finfo(dtype).smallest_normal)
    if abs(number) < normal:
        return normal if number > 0 else 0.0
    with np.errstate(all="ignore"):
        near = np.float64(number).astype(dtype)
        return float(near if float(near) >= number else np.nextafter(near, dtype.type(math.inf)))


def of_floats(operation: str, operands: tuple[Bounds, ...], element: str) -> Bounds:
    name, a, b = name_of(operation), operands[0], operands[-1]
    nan = any(each.may_be_nan for each in operands)
    if name.startswith("cmpf"):
        return _compared(name.removeprefix("cmpf_"), orders(a, b), nan)
    if any(each.least > each.most for each in operands):
        return anything(element)
    match name:
        case "addf" | "subf" | "mulf" | "divf":
            return _arithmetic(name, a, b, element)
        case "negf":
            return floats(element, -a.most, -a.least, nan)
        case "absf":
            return floats(element, max(a.least, -a.most, 0), max(a.most, -a.least), nan)
        case "extf" | "truncf":
            return floats(element, a.least, a.most, nan)
        case "maximumf" | "minimumf" | "maxnumf" | "minnumf":
            least, most = map(max if name.startswith("max") else min, a[:2], b[:2])
            found = Bounds(least, most, may_be_nan=nan)
            if name.endswith("numf"):  # a NaN gives way to the other operand
                for each, other in ((a, b), (b, a)):
                    found = found.joined(other) if each.may_be_nan else found
                return found._replace(may_be_nan=a.may_be_nan and b.may_be_nan)
            return found
        case "clamp":
            modifiers = modifiers_of(operation)
            low, high = (float(from_bits(np.int64(bound), element)) for bound in modifiers[:2])
            if low <= high:
                least, most = (min(max(each, low), high) for each in a[:2])
                ignored = "ignore_nan" in modifiers
                return floats(element, low if nan and ignored else least, most, nan and not ignored)
        # A back end approximates these, so only the sign is certain.
        case "exp" | "exp2" | "sigmoid":
            return Bounds(0.0, math.inf, may_be_nan=nan)
        case "sqrt":
            return Bounds(0.0, math.inf, may_be_nan=nan or a.least < 0)
    return anything(element)


def _arithmetic(name: str, a: Bounds, b: Bounds, element: str) -> Bounds:
    if name == "divf" and b.least <= 0 <= b.most:
        return anything(element)
    corners = [_ARITHMETIC[name](x, y) for x in a[:2] for y in b[:2]]
    if any(map(math.isnan, corners)):
        return anything(element)
    zero_times_infinity = name == "mulf" and any(
        x.least <= 0 <= x.most and math.inf in (-y.least, y.most) for x, y in ((a, b), (b, a))
    )
    return floats(element, min(corners), max(corners), a.may_be_nan or b.may_be_nan or zero_times_infinity)


def _compared(predicate: str, possible: set[str], may_be_nan: bool) -> Bounds:
    if predicate in ("true", "false"):
        return decided(predicate == "true", predicate == "false")
    wanted = {"ord": {"lt", "eq", "gt"}, "uno": set()}.get(predicate, HOLDS_FOR.get(predicate[1:], set()))
    # Pallas spells `!=`, and so `isnan`, as `one`. What that gives for a NaN is left to the back end.
    holds_for_nan, fails_for_nan = predicate[0] == "u" or predicate == "one", predicate[0] == "o"
    can_hold = bool(possible & wanted) or (may_be_nan and holds_for_nan)
    return decided(can_hold, bool(possible - wanted) or (may_be_nan and fails_for_nan))
