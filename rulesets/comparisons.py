"""Comparisons of integers: negated, of booleans, and of numbers that were extended or converted."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import Value, apply, cast, constant, constant_like
from eqsat.ir.operations import INTEGER_PREDICATES
from eqsat.rulesets.numbers import Special, renaming, special_bits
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
