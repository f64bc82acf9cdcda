"""Comparisons of integers: negated, of booleans, and of numbers that were extended or converted."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import apply, cast, constant, constant_like, elementwise
from eqsat.egraph.values import Operation, Value
from eqsat.ir import Shape, scalars
from eqsat.ir.bounds import HOLDS_FOR, IEEE
from eqsat.ir.elements import bits_of, from_bits, width
from eqsat.ir.lanes import Lanes
from eqsat.ir.operations import INTEGER_PREDICATES
from eqsat.rulesets.numbers import Special, nth_text, renaming, special_bits
from eqsat.rulesets.shapes import either_order

comparisons = RuleSet("comparisons")

_NEGATIONS = {"eq": "ne", "slt": "sge", "sle": "sgt", "ult": "uge", "ule": "ugt"}
_NEGATIONS |= {opposite: predicate for predicate, opposite in _NEGATIONS.items()}
_COMPARISONS = [f"cmpi_{predicate}" for predicate in INTEGER_PREDICATES]
_negated = renaming("negated", {f"cmpi_{one}": f"cmpi_{other}" for one, other in _NEGATIONS.items()})
_unsigned = renaming("unsigned", {name: name.replace("_s", "_u") for name in _COMPARISONS})


def _compare(name: Text, x: Value, y: Value) -> Value:
    return apply(name, x, y, element="i1")


@comparisons.rule
def comparison_negated(name: Text, x: Value, y: Value, container: Text, shape: Ints) -> Iterator[Rewrite]:
    """Integers that are not less are at least as large."""
    compared = _compare(name, x, y)
    for operands in either_order(compared, constant(container, "i1", shape, 1)):
        lhs = apply("xori", *operands, element="i1")
        yield rewrite(lhs, to=_compare(_negated(name), x, y)).when(same_shape=lhs.shape == compared.shape)


@comparisons.rule
def comparison_of_boolean(name: Text, x: Value, container: Text, shape: Ints, bits: Int) -> Iterator[Rewrite]:
    """b == true and b != false are b, and the other two are its negation."""
    tests_equality, keeps = name.is_one_of("cmpi_eq", "cmpi_ne"), bits == (name == "cmpi_eq")
    for operands in either_order(x, constant(container, "i1", shape, bits)):
        lhs = _compare(name, *operands)
        yield rewrite(lhs, to=x).when(tests_equality=tests_equality, keeps=keeps, same_shape=lhs.shape == x.shape)
        yield rewrite(lhs, to=apply("xori", x, constant_like(lhs, 1))).when(tests_equality=tests_equality, flips=~keeps)


@comparisons.rule
def comparison_before_extension(
    name: Text, x: Value, y: Value, wide: Text, container: Text, shape: Ints, bits: Int
) -> Iterator[Rewrite]:
    """An extension keeps the order, which after one with zeros is the unsigned order. A constant must fit."""
    compares = {"compares": name.is_one_of(*_COMPARISONS)}
    narrow = Int("&", bits, special_bits(Special.ALL_ONES, x.element))
    upper = Int("^", special_bits(Special.ALL_ONES, wide), special_bits(Special.ALL_ONES, x.element))
    is_negative = narrow >= special_bits(Special.SIGN_BIT, x.element)
    for extension, before, restored in (
        ("extsi", name, Int("|", narrow, is_negative * upper)),
        ("extui", _unsigned(name), narrow),
    ):
        wide_x, wide_y = (cast(extension, each, wide) for each in (x, y))
        yield rewrite(_compare(name, wide_x, wide_y), to=_compare(before, x, y)).when(
            **compares, one_type=x.element == y.element
        )
        olds = either_order(wide_x, constant(container, wide, shape, bits))
        for old, new in zip(olds, either_order(x, constant(container, x.element, shape, narrow)), strict=True):
            yield rewrite(_compare(name, *old), to=_compare(before, *new)).when(**compares, fits=bits == restored)


@computed(Ints)
def _integer_test(name: str, mirrored: int, bits: int, real: str, conversion: str, element: str) -> Shape | None:
    """The comparison, by its place, and the constant's bits. A conversion keeps the order, however it rounds."""
    wanted = HOLDS_FOR.get(name[len("cmpf_o") :])
    if wanted is None or real not in IEEE or conversion not in ("sitofp", "uitofp"):
        return None
    number = float(from_bits(np.int64(bits), real))
    if math.isnan(number) or 0 < abs(number) < 2**-14:  # a back end may flush it
        return None
    count, sign = 2 ** width(element), "s" if conversion == "sitofp" else "u"
    least = -count // 2 if sign == "s" else 0

    def first(passes: Callable[[float], bool]) -> int:
        """The least integer whose float passes. There are too many for a `range`, and so for `bisect`."""
        low, high = least, least + count
        while low < high:
            middle = (low + high) // 2
            integer = Lanes.of(from_bits(np.int64(bits_of(middle, element)), element))
            converted = float(scalars.apply(conversion, [integer], element, real).data)
            low, high = (low, middle) if passes(converted) else (middle + 1, high)
        return low

    equal_from, greater_from = first(number.__le__), first(number.__lt__)
    below, at, above = (order in wanted for order in (("gt", "eq", "lt") if mirrored else ("lt", "eq", "gt")))
    if below != above:
        predicate, edge = sign + ("lt" if below else "ge"), greater_from if at == below else equal_from
    elif greater_from == equal_from + 1:
        predicate, edge = "eq" if at else "ne", equal_from
    else:
        return None
    return (INTEGER_PREDICATES.index(predicate), bits_of(edge, element)) if edge < least + count else None


@comparisons.rule
def comparison_before_conversion(
    name: Text, x: Value, conversion: Operation, container: Text, shape: Ints, bits: Int
) -> Iterator[Rewrite]:
    """Which integers become floats above a constant can be said in integers."""
    sides = either_order(elementwise(conversion, x), constant(container, conversion.element, shape, bits))
    for mirrored, operands in enumerate(sides):
        test = _integer_test(name, mirrored, bits, conversion.element, conversion.name, x.element)
        edge = constant(container, x.element, shape, test[1])
        yield rewrite(_compare(name, *operands), to=_compare(nth_text(test[0], *_COMPARISONS), x, edge)).when(
            compares=name.is_one_of(*(f"cmpf_{nan}{order}" for nan in "ou" for order in HOLDS_FOR)),
            converts=conversion.name.is_one_of("sitofp", "uitofp"),
        )
