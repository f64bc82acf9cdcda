"""Sums and products with a second result: the carry, or the high half. Each result is an operation of its own."""

from collections.abc import Iterator

from eqsat.egraph import schema
from eqsat.egraph.expressions import Int, Ints, Text, TextLike, integer, text
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import apply, cast, constant, constant_like, elementwise, width
from eqsat.egraph.values import Operation, Value, term
from eqsat.ir import ops
from eqsat.rulesets.numbers import renaming
from eqsat.rulesets.shapes import either_order

extended = RuleSet("extended")

_low_half = renaming("low_half", ops.LOW_HALVES)


def _half(index: int, operation: TextLike, x: Value, y: Value) -> Value:
    both = term(Value, ops.Extended, x, y, text(operation), type_of=lambda: ("tuple", "tuple", ()))
    return term(Value, schema.Result, both, integer(index), type_of=lambda: (x.container, x.element, x.shape))


@extended.rule
def halves_apart(operation: Text, x: Value, y: Value) -> Iterator[Rewrite]:
    """The first result is the plain sum or product."""
    yield rewrite(_half(0, operation, x, y), to=apply(_low_half(operation), x, y))
    high = _half(1, operation, x, y)
    yield rewrite(high, to=apply(operation, x, y, element=high.element))


@extended.rule
def high_half_of_little(x: Value, element: Text, container: Text, shape: Ints) -> Iterator[Rewrite]:
    """Adding 0 carries nothing, and above x * 1 there is only the sign of x."""
    for name, bits, result in (("carry", 0, "i1"), ("mului_high", 1, element)):
        for operands in either_order(x, constant(container, element, shape, bits)):
            lhs = apply(name, *operands, element=result)
            yield refine(lhs, to=constant_like(lhs, 0))
    for operands in either_order(x, constant(container, element, shape, 1)):
        lhs = apply("mulsi_high", *operands, element=element)
        yield rewrite(lhs, to=apply("shrsi", x, constant_like(lhs, width(element) - 1))).when(
            one_is_positive=element != "i1"
        )


@extended.rule
def high_half_of_wide_product(x: Value, y: Value, shift: Operation, container: Text, bits: Int) -> Iterator[Rewrite]:
    """A product of extended factors, shifted down by their width, is its high half."""
    wide = shift.element
    for extension, high in (("extsi", "mulsi_high"), ("extui", "mului_high")):
        product = apply("muli", cast(extension, x, wide), cast(extension, y, wide), element=wide)
        lhs = cast("trunci", elementwise(shift, product, constant(container, wide, x.shape, bits)), x.element)
        yield rewrite(lhs, to=_half(1, high, x, y)).when(
            shifts_down=shift.name.is_one_of("shrui", "shrsi"),
            alike=(x.element == y.element) & (x.shape == y.shape),
            by_their_width=bits == width(x.element),
            has_room=width(wide) >= 2 * width(x.element),
        )
