"""Boolean algebra, on every bit of an integer."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import apply, constant, constant_like, elementwise
from eqsat.egraph.values import Operation, Value
from eqsat.rulesets.numbers import Special, renaming, special_bits, specials
from eqsat.rulesets.shapes import either_order

bitwise = RuleSet("bitwise")

_SEMILATTICES = ("andi", "ori", "maxsi", "minsi", "maxui", "minui", "maximumf", "minimumf")
_DUALS = {"andi": "ori", "maxsi": "minsi", "maxui": "minui"}
_dual = renaming("dual", _DUALS | {dual: name for name, dual in _DUALS.items()})
_with_complement = specials("with_complement", {Special.ZERO: "andi", Special.ALL_ONES: "ori xori addi"})


@bitwise.rule
def operand_absorbs(op: Operation, inner: Text, x: Value, y: Value) -> Iterator[Rewrite]:
    """x & (x & y) is x & y, and x & (x | y) is x. Minimum and maximum are alike."""
    for operands in either_order(x, y):
        same, other = elementwise(op, *operands), apply(inner, *operands, element=op.element)
        for outer in either_order(x, same):
            yield rewrite(elementwise(op, *outer), to=same).when(is_idempotent=op.name.is_one_of(*_SEMILATTICES))
        for outer in either_order(x, other):
            lhs = elementwise(op, *outer)
            yield refine(lhs, to=x).when(
                has_dual=inner.is_one_of(*_DUALS, *_DUALS.values()),
                is_dual=inner == _dual(op.name),
                same_shape=lhs.shape == x.shape,
            )


@bitwise.rule
def complement_cancels(op: Operation, x: Value, container: Text, shape: Ints, bits: Int) -> Iterator[Rewrite]:
    """Each bit is set in just one of x and ~x."""
    for flipped in either_order(x, constant(container, op.element, shape, bits)):
        for operands in either_order(x, apply("xori", *flipped, element=op.element)):
            lhs = elementwise(op, *operands)
            yield refine(lhs, to=constant_like(lhs, special_bits(_with_complement(op.name), op.element))).when(
                flips_all=bits == special_bits(Special.ALL_ONES, op.element)
            )
    for operands in either_order(x, apply("not", x, element=op.element)):
        lhs = elementwise(op, *operands)
        yield refine(lhs, to=constant_like(lhs, special_bits(_with_complement(op.name), op.element)))


@bitwise.rule
def bitwise_before_extension(op: Operation, widen: Text, x: Value, y: Value) -> Rewrite:
    """The new bits are all alike, so an operation on each bit, or on the order, can come first."""
    extension = Operation(widen, op.element)
    lhs = elementwise(op, elementwise(extension, x), elementwise(extension, y))
    return (
        rewrite(lhs, to=elementwise(extension, apply(op.name, x, y)))
        .when(
            is_bitwise=op.name.is_one_of("andi", "ori", "xori", "maxui", "minui", "maxsi", "minsi"),
            extends=widen.is_one_of("extsi", "extui"),
            keeps_order=(widen == "extsi") | ~op.name.is_one_of("maxsi", "minsi"),
            one_type=x.element == y.element,
        )
        .even_if_dynamic()
    )
