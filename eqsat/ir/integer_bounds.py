"""The bounds of an operation on integers, from those of its operands."""

from collections.abc import Callable

from eqsat.ir.bounds import HOLDS_FOR, Bounds, anything, as_signed, decided, integers, orders, unsigned_range
from eqsat.ir.elements import width
from eqsat.ir.operations import modifiers_of, name_of


def of_integers(operation: str, operands: tuple[Bounds, ...], source: str, element: str) -> Bounds:
    name, bits, a, b = name_of(operation), width(source), operands[0], operands[-1]
    if name.startswith("cmpi"):
        return _compared(name.removeprefix("cmpi_"), a, b, bits)
    match name:
        case "addi" | "subi" | "muli":
            return _arithmetic(name, bits > 1 and "nsw" in modifiers_of(operation), a, b, element)
        case "andi":
            most = min(unsigned_range(a, bits)[1], unsigned_range(b, bits)[1])
            return integers(element, 0, most, a.zeros | b.zeros, a.ones & b.ones)
        case "ori":
            return _of_bits(element, a.zeros & b.zeros, a.ones | b.ones)
        case "xori":
            return _of_bits(element, a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros)
        case "not":
            return integers(element, ~a.most, ~a.least, a.ones, a.zeros)
        case "absi":
            return integers(element, max(a.least, -a.most, 0), max(a.most, -a.least))
        case "maxsi" | "minsi" | "maxui" | "minui":
            ranges = [each[:2] if name.endswith("si") else unsigned_range(each, bits) for each in operands]
            least, most = map(max if name.startswith("max") else min, *ranges)
            return integers(element, least, most, a.zeros & b.zeros, a.ones & b.ones)
        case "clamp":
            low, high = (as_signed(int(bound), bits) for bound in modifiers_of(operation)[:2])
            return integers(element, min(max(a.least, low), high), min(max(a.most, low), high))
        case "shli" | "shrsi" | "shrui":
            return _shifted(name, a, b, element)
        case "divsi" | "floordivsi" | "ceildivsi" | "divui" | "ceildivui" | "remsi" | "remui":
            return _divided(name, a, b, element)
        case "ctlz" | "cttz" | "ctpop":
            return integers(element, 0, bits)
        case "extsi" | "trunci" | "index_cast":
            return integers(element, a.least, a.most, a.zeros, a.ones)
        case "extui" | "index_castui" if source != "index" or a.least >= 0:
            return integers(element, *unsigned_range(a, bits), a.zeros, a.ones)
        case "nonzero":
            return _compared("ne", a, integers(source, 0, 0), bits)
    return anything(element)


def _of_bits(element: str, zeros: int, ones: int) -> Bounds:
    whole = anything(element)
    return integers(element, whole.least, whole.most, zeros, ones)


def _compared(predicate: str, a: Bounds, b: Bounds, bits: int) -> Bounds:
    possible = orders(unsigned_range(a, bits), unsigned_range(b, bits)) if predicate[0] == "u" else orders(a, b)
    if a.zeros & b.ones or a.ones & b.zeros:
        possible -= {"eq"}
    wanted = HOLDS_FOR[predicate[-2:]]
    return decided(bool(possible & wanted), bool(possible - wanted))


def _low_run(bits: int) -> int:
    """The ones at the low end."""
    return bits & ~(bits + 1)


_ARITHMETIC: dict[str, Callable[[int, int], int]] = {"addi": int.__add__, "subi": int.__sub__, "muli": int.__mul__}


def _arithmetic(name: str, never_wraps: bool, a: Bounds, b: Bounds, element: str) -> Bounds:
    function, whole = _ARITHMETIC[name], anything(element)
    corners = [function(x, y) for x in a[:2] for y in b[:2]]
    least, most = min(corners), max(corners)
    if never_wraps:
        least, most = max(least, whole.least), min(most, whole.most)
    # Carries only go up, so the result's low bits follow from the operands'.
    settled, low = _low_run((a.zeros | a.ones) & (b.zeros | b.ones)), function(a.ones, b.ones)
    factors_of_two = (_low_run(a.zeros) + 1) * (_low_run(b.zeros) + 1) - 1 if name == "muli" else 0
    return integers(element, least, most, settled & ~low | factors_of_two, settled & low)


def _shifted(name: str, a: Bounds, b: Bounds, element: str) -> Bounds:
    bits = width(element)
    fewest, most = unsigned_range(b, bits)
    if fewest >= bits:
        return anything(element)
    most = min(most, bits - 1)  # a longer shift is poison
    zeros, ones = (a.zeros, a.ones) if fewest == most else (0, 0)
    if name == "shli":
        corners = [x << by for x in a[:2] for by in (fewest, most)]
        return integers(element, min(corners), max(corners), zeros << most | (1 << fewest) - 1, ones << most)
    corners = [x >> by for x in (a[:2] if name == "shrsi" else unsigned_range(a, bits)) for by in (fewest, most)]
    return integers(element, min(corners), max(corners), zeros >> most, ones >> most)


def _divided(name: str, a: Bounds, b: Bounds, element: str) -> Bounds:
    """A divisor of zero is undefined, so it need not be counted."""
    (low, high), (smallest, largest) = (
        each[:2] if name.endswith("si") else unsigned_range(each, width(element)) for each in (a, b)
    )
    if name.startswith("rem"):
        if low >= 0 and high < smallest:
            return a
        below = max(largest, -smallest, 1) - 1
        return integers(element, min(max(low, -below), 0), max(min(high, below), 0))
    if smallest < 0 or largest == 0:
        return integers(element, min(low, -high), max(high, -low))

    def quotient(x: int, y: int) -> int:
        return -(-x // y) if name.startswith("ceil") or (name == "divsi" and x < 0) else x // y

    corners = [quotient(x, y) for x in (low, high) for y in (max(smallest, 1), largest)]
    return integers(element, min(corners), max(corners))
