"""The bit patterns of special numbers in each element type, and the order of patterns."""

import enum
import math
from collections.abc import Callable

from eqsat.egraph import terms
from eqsat.egraph.expressions import (
    Condition,
    Int,
    Text,
    TextLike,
    fact,
    integer,
    ints,
    maximum,
    minimum,
    primitive,
    text,
    where,
)
from eqsat.egraph.primitives import Definition
from eqsat.ir.bounds import IEEE
from eqsat.ir.elements import bits_of, family, width
from eqsat.ir.operations import POISON_FLAGS, modifiers_of, name_of


class Special(enum.IntEnum):
    ZERO = 0
    ONE = enum.auto()
    ALL_ONES = enum.auto()
    SIGN_BIT = enum.auto()  # the least integer, or -0.0
    LOWEST = enum.auto()
    HIGHEST = enum.auto()


def _bits(special: Special, element: str) -> int | None:
    sign = 2 ** width(element) // 2
    if element in IEEE:
        numbers = [0, 1, math.nan, -0.0, -math.inf, math.inf]
    elif family(element) == "integer":
        numbers = [0, 1, -1, -sign, -sign, sign - 1]
    elif family(element) == "unsigned":
        numbers = [0, 1, -1, sign, 0, -1]
    else:
        return None
    return bits_of(numbers[special], element)


def _as_fact(special: Special) -> Callable[[TextLike], Int]:
    def lookup(element: str) -> int | None:
        return _bits(special, element)

    lookup.__name__ = special.name.lower()
    return fact(lookup)


_FACTS = [_as_fact(special) for special in Special]


def special_bits(special: Special | Int, element: Text) -> Int:
    if isinstance(special, Special):
        return _FACTS[special](element)
    return ints(each(element) for each in _FACTS)[special]


def specials(name: str, table: dict[Special, str]) -> Callable[[TextLike], Int]:
    """A fact that gives each operation named in the table its number. Fast-math flags make an operation another one."""

    def lookup(operation: str) -> int | None:
        is_plain = all(each in ("nsw", "nuw", "exact") or each.isdigit() for each in modifiers_of(operation))
        return next((key for key, names in table.items() if is_plain and name_of(operation) in names.split()), None)

    lookup.__name__ = name
    return fact(lookup)


def renaming(name: str, table: dict[str, str]) -> Callable[[TextLike], Text]:
    """Gives each operation named in the table another. For any other, the match is dropped."""
    choices = list(dict.fromkeys(table.values()))

    def lookup(operation: str) -> int | None:
        return choices.index(table[operation]) if operation in table else None

    lookup.__name__ = name
    place = fact(lookup)
    return lambda operation: nth_text(place(operation), *choices)


def nth_text(index: Int, *choices: str) -> Text:
    name, listed = f"nth-of-{len(choices)}", " ".join(f"_{at + 1}" for at in range(len(choices)))
    signature = f"(i64{' String' * len(choices)}) String (vec-get (vec-of {listed}) _0)"
    definition = Definition(name, f"(primitive {name} {signature})", (terms.TEXTS,))
    return Text(name, index, *map(text, choices), source=definition)


def with_any_flags(*names: str) -> list[str]:
    return [*names, *(f"{name} {flags}" for name in names for flags in POISON_FLAGS.get(name, ()))]


@fact
def _family_number(element: str) -> int | None:
    return {"integer": 0, "unsigned": 1, "float": 2}.get(family(element))


def is_integer(element: Text) -> Condition:
    return _family_number(element) == 0


@primitive
def _ordinal(bits: Int, bit_width: Int, family_number: Int) -> Int:
    signed = bits << (64 - bit_width)
    magnitude = maximum(signed, 0) + where(signed < 0, -(2**63) - minimum(signed, -1), 0)
    return ints([signed, bits, magnitude])[family_number]


def ordinal(bits: Int, element: Text) -> Int:
    """An integer that orders bit patterns as their numbers are ordered. Both zeros get the same."""
    return _ordinal(bits, terms.width(element), _family_number(element))


@fact
def _least_moderate(element: str) -> int | None:
    return bits_of(2.0 ** -(7 if element == "f16" else 32), element) if element in IEEE else None


@fact
def _most_moderate(element: str) -> int | None:
    return bits_of(2.0 ** (7 if element == "f16" else 32), element) if element in IEEE else None


def is_moderate(bits: Int, element: Text) -> Condition:
    """Whether a float is positive, and its product with any other such is a normal number."""
    return (_least_moderate(element) <= bits) & (bits <= _most_moderate(element))


def is_nan(bits: Int, element: Text) -> Condition:
    infinity = special_bits(Special.HIGHEST, element)
    return element.is_one_of(*IEEE) & (
        Int("&", bits, Int("^", special_bits(Special.SIGN_BIT, element), integer(-1))) > infinity
    )
