"""What follows from ranges and known bits. They speak only of lanes that are not poison, so each rule refines."""

from collections.abc import Iterator

from eqsat.egraph.analysis import known
from eqsat.egraph.expressions import Condition, Int, Text, integer, maximum
from eqsat.egraph.rules import Rewrite, RuleSet, refine
from eqsat.egraph.terms import apply, constant_like, elementwise, width
from eqsat.egraph.values import Operands, Operation, Value
from eqsat.ir.bounds import INDEX_BITS
from eqsat.rulesets.numbers import Special, is_integer, special_bits, with_any_flags
from eqsat.rulesets.shapes import either_order

bounds = RuleSet("bounds")


def _to_operand(lhs: Value, x: Value, **guards: Condition) -> Rewrite:
    return refine(lhs, to=x).when(**guards, same_shape=lhs.shape == x.shape).even_if_dynamic()


def _is_below_unsigned(x: Value, y: Value, gap: int) -> Condition:
    """Read as unsigned, the negative numbers lie above the others."""
    a, b = known(x), known(y)
    in_order = (a.most < b.least) if gap else (a.most <= b.least)
    return (in_order & ((a.least >= 0) | (b.most < 0))) | ((a.least >= 0) & (b.most < 0))


@bounds.rule
def only_one_value(op: Operation, xs: Operands) -> Rewrite:
    """An integer whose range holds one number is that number: a mask that is always true, x % 1, (x << 4) & 3."""
    lhs = elementwise(op, *xs)
    # Two ranges that meet in one number, as their classes merge, need not know its bits.
    bits = Int("&", known(lhs).least, special_bits(Special.ALL_ONES, op.element))
    return refine(lhs, to=constant_like(lhs, bits)).when(
        one_number=known(lhs).least == known(lhs).most, is_integer=is_integer(op.element)
    )


@bounds.rule
def select_by_known_condition(condition: Value, a: Value, b: Value, element: Text) -> Iterator[Rewrite]:
    """A condition that is the same in every lane picks one arm."""
    lhs = apply("select", condition, a, b, element=element)
    yield _to_operand(lhs, a, always=known(condition).ones == 1)
    yield _to_operand(lhs, b, never=known(condition).zeros == 1)


@bounds.rule
def bits_already_so(x: Value, mask: Value, element: Text) -> Iterator[Rewrite]:
    """A mask need not clear bits that are clear, nor set bits that are set."""
    every = special_bits(Special.ALL_ONES, element)
    for operands in either_order(x, mask):
        cleared, raised = (apply(name, *operands, element=element) for name in ("andi", "ori"))
        yield _to_operand(cleared, x, clears_none=Int("|", known(x).zeros, known(mask).ones) == every)
        yield _to_operand(raised, x, sets_none=Int("|", known(x).ones, known(mask).zeros) == every)


@bounds.rule
def ranges_in_order(op: Operation, low: Value, high: Value) -> Iterator[Rewrite]:
    """Of two ranges that do not overlap, the minimum is the lower one. Floats that touch may be different zeros."""
    a, b = known(low), known(high)
    floats_in_order = (a.most < b.least) | ((a.most == b.least) & (a.most != 0))
    for operands in either_order(low, high):
        lhs = elementwise(op, *operands)
        for end, kept, other in (("min", low, b), ("max", high, a)):
            signed, unsigned, propagating, ignoring = (op.name == end + each for each in ("si", "ui", "imumf", "numf"))
            in_order = (signed & (a.most <= b.least)) | (unsigned & _is_below_unsigned(low, high, 0))
            in_order |= propagating & floats_in_order & ~other.may_be_nan
            in_order |= ignoring & floats_in_order & ~known(kept).may_be_nan
            yield _to_operand(lhs, kept, picks=signed | unsigned | propagating | ignoring, in_order=in_order)


@bounds.rule
def already_in_range(x: Value, y: Value, op: Operation, element: Text) -> Iterator[Rewrite]:
    """A small number is its own remainder, and a positive one its own magnitude."""
    yield _to_operand(apply("remui", x, y, element=element), x, is_smaller=_is_below_unsigned(x, y, 1))
    is_smaller = (known(x).most < known(y).least) & (known(x).least >= 0)
    yield _to_operand(apply("remsi", x, y, element=element), x, is_smaller=is_smaller)
    is_positive = known(x).least >= 0 + (op.name == "absf")
    yield _to_operand(elementwise(op, x), x, is_magnitude=op.name.is_one_of("absi", "absf"), is_positive=is_positive)


@bounds.rule
def narrowing_loses_nothing(x: Value, down: Operation, up: Operation) -> Rewrite:
    """A number that fits the narrow type comes back from it."""
    is_index = down.element == "index"
    bits = width(down.element) - is_index * (64 - INDEX_BITS)
    is_signed = up.name.is_one_of("extsi", "index_cast")
    most = (integer(1) << 62) // (integer(1) << maximum(62 - bits + is_signed, 0)) - 1
    return (
        refine(elementwise(up, elementwise(down, x)), to=x)
        .when(
            narrows=down.name.is_one_of(*with_any_flags("trunci", "index_cast", "index_castui")),
            widens=up.name.is_one_of(*with_any_flags("extsi", "extui", "index_cast", "index_castui")),
            comes_back=(up.element == x.element) & (bits < width(x.element)),
            fits=(known(x).most <= most) & (known(x).least >= is_signed * (down.name != "index_castui") * (-most - 1)),
        )
        .even_if_dynamic()
    )
