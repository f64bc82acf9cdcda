"""Words that are cut into halves and put together again, as arithmetic on wider numbers does."""

from collections.abc import Iterator
from functools import partial

from eqsat.egraph.expressions import Condition, Int, Ints, Text, integer
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import apply, constant, width
from eqsat.egraph.values import Value
from eqsat.rulesets.shapes import either_order

halves = RuleSet("halves", dialects=["tpu", "vector"])

_add, _multiply, _mask, _up, _down = (partial(apply, name) for name in ("addi", "muli", "andi", "shli", "shrui"))


def _halves(element: Text, shape: Ints, count: Int, bits: Int) -> tuple[Value, Value, dict[str, Condition]]:
    """A shift and a mask, and the guards that they cut a word in half."""
    shift, mask = (constant("vector", element, shape, each) for each in (count, bits))
    return (
        shift,
        mask,
        {"shifts_half": count == (width(element) + 1) // 2, "masks_half": bits == (integer(1) << count) - 1},
    )


@halves.rule
def halves_rejoin(x: Value, more: Value, element: Text, shape: Ints, count: Int, bits: Int) -> Iterator[Rewrite]:
    """What is added to the upper half can be added to the whole word."""
    shift, mask, guards = _halves(element, shape, count, bits)
    for upper in either_order(more, _down(x, shift)):
        lhs = _add(_up(_add(*upper), shift), _mask(x, mask))
        yield rewrite(lhs, to=_add(_up(more, shift), x)).when(**guards)


@halves.rule
def shift_drops_upper_halves(x: Value, y: Value, element: Text, shape: Ints, count: Int, bits: Int) -> Rewrite:
    """The upper halves of a sum's terms do not reach its lower half, which is all that the shift keeps."""
    shift, mask, guards = _halves(element, shape, count, bits)
    return rewrite(_up(_add(_mask(x, mask), _mask(y, mask)), shift), to=_up(_add(x, y), shift)).when(**guards)


@halves.rule
def long_multiplication(
    x: Value, high: Value, low: Value, element: Text, shape: Ints, count: Int, bits: Int
) -> Iterator[Rewrite]:
    """Three products of halves make the low word of the whole product."""
    shift, mask, guards = _halves(element, shape, count, bits)
    upper, lower = _down(x, shift), _mask(x, mask)
    for crossed in either_order(_multiply(high, lower), _multiply(low, upper)):
        lhs = _add(_up(_add(*crossed), shift), _multiply(low, lower))
        yield rewrite(lhs, to=_multiply(_add(_up(high, shift), low), x)).when(**guards)
