"""What a rule assumes, in a form that the checker can draw inputs for."""

from collections.abc import Callable
from typing import Self

import numpy as np

from eqsat.ir.elements import Array, family

type Allows = Callable[[Array, str], Array]


def ordinary(numbers: Array, element: str) -> Array:
    """Floats far from zero, overflow and NaN, and any integer."""
    return np.asarray(((abs(numbers) >= 1 / 4) & (abs(numbers) <= 8)) | (family(element) != "float"))


class Premise(str):
    """The text of an assumption, for `refine(..., assuming=)`, with the inputs that meet it.

    `allows(numbers, element)` says which of these f64 numbers may stand in an input of that element type. With
    `rounds`, the two sides may differ by rounding and in the sign of a zero; otherwise they have the same bits.
    """

    allows: Allows
    rounds: bool

    def __new__(cls, text: str, allows: Allows = ordinary, *, rounds: bool = False) -> Self:
        made = super().__new__(cls, text)
        made.allows, made.rounds = allows, rounds
        return made

    @classmethod
    def of(cls, assumption: str) -> "Premise":
        """Plain text is taken to mean ordinary numbers, up to rounding."""
        return assumption if isinstance(assumption, Premise) else cls(assumption, rounds=True)
