"""The one way in which the solver reads each assumption of the built-in rules."""

from typing import Literal, NamedTuple

from eqsat.ir import Kind, ops
from eqsat.proving.sides import Sides, operands_of
from eqsat.rulesets.block_scaled import NORMALIZED
from eqsat.rulesets.fast_math import FINITE, NO_SIGNED_ZEROS, NONZERO, POSITIVE, ROUNDING
from eqsat.rulesets.padding import FINITE_INPUT, FINITE_WEIGHTS


class Reading(NamedTuple):
    words: str  # for the verdict
    arithmetic: Literal["ieee", "real", "blocks"] = "ieee"
    has_signed_zeros: bool = True
    operands: Literal["any", "finite", "nonzero", "positive"] = "any"  # the last two are finite too
    only_of: tuple[type[Kind], int] | None = None  # the one operand that this is said of


READINGS: dict[str, Reading] = {
    NO_SIGNED_ZEROS: Reading("that both zeros are one", has_signed_zeros=False),
    FINITE: Reading("finite operands, and that both zeros are one", "ieee", False, "finite"),
    NONZERO: Reading("finite operands that are not zero", operands="nonzero"),
    ROUNDING: Reading("real arithmetic, in which the left side divides by no zero", "real"),
    POSITIVE: Reading("real arithmetic on positive operands", "real", operands="positive"),
    NORMALIZED: Reading("normalized blocks whose products are finite and exact, and no mxint8 -2", "blocks"),
    FINITE_WEIGHTS: Reading("finite weights", operands="finite", only_of=(ops.Filter, 1)),
    FINITE_INPUT: Reading("a finite input", operands="finite", only_of=(ops.Pool, 0)),
}


def reading_of(sides: Sides) -> Reading | None:
    return READINGS.get(sides.premise) if sides.premise else None


def is_real(sides: Sides) -> bool:
    return bool((reading := reading_of(sides)) and reading.arithmetic == "real")


def finite_variables(sides: Sides) -> frozenset[str]:
    """The variable that is the operand which the assumption names, or is padded to it."""
    reading = reading_of(sides)
    if not (reading and reading.only_of and sides.lhs.kind and issubclass(sides.lhs.kind, reading.only_of[0])):
        return frozenset()
    operand = operands_of(sides.lhs)[reading.only_of[1]]
    operand = operands_of(operand)[0] if operand.kind is ops.Pad else operand
    return frozenset([operand.head] if operand.kind is None else [])
