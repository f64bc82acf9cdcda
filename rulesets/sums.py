"""Sums and differences of integers, which wrap. Each identity is stated once, for ops with and without flags."""

from collections.abc import Callable, Iterator
from functools import partial

from eqsat.egraph.expressions import Condition, Int, Ints, Text, integer
from eqsat.egraph.rules import Rewrite, refine, rewrite
from eqsat.egraph.terms import apply, constant, constant_like
from eqsat.egraph.values import Value
from eqsat.ir import ops
from eqsat.rulesets.identities import identities
from eqsat.rulesets.numbers import Special, special_bits, with_any_flags
from eqsat.rulesets.shapes import either_order

type Build = Callable[[Value, Value], Value]
type Builds = tuple[Build, Build, Build]
type Sides = tuple[Value, Value, dict[str, Condition]]

_NAMES = ("addi", "subi", "muli")


def _plain(element: Text) -> Builds:
    add, subtract, multiply = (partial(apply, name, element=element) for name in _NAMES)
    return add, subtract, multiply


def _flagged(element: Text) -> Builds:
    """Their operation is a variable, named for what it does and whether it is the outer op."""

    def build(name: str, x: Value, y: Value) -> Value:
        is_outer = ops.Binary in (x.kind, y.kind)
        return apply(Text.variable(f"{'outer' if is_outer else 'inner'}_{name}"), x, y, element=element)

    add, subtract, multiply = (partial(build, name) for name in _NAMES)
    return add, subtract, multiply


def _whatever_the_flags(lhs: Value, rhs: Value, must_have_some: bool = False) -> Rewrite:
    inner = next(each for each in lhs.arguments if isinstance(each, Value) and each.kind is ops.Binary)
    names = [Text.variable(term.arguments[-2].head) for term in (lhs, inner)]
    guards = {f"is_{name}": name.is_one_of(*with_any_flags(name.head.partition("_")[2])) for name in names}
    if must_have_some:
        guards["has_flags"] = ~(names[0].is_one_of(*_NAMES) & names[1].is_one_of(*_NAMES))
    return refine(lhs, to=rhs).when(**guards)


@identities.rule
def operand_cancels(x: Value, y: Value, element: Text) -> Iterator[Rewrite]:
    """Integers wrap, so (x + y) - y, (x - y) + y and (x ^ y) ^ y are x. What is left of (y - x) - y is 0 - x."""
    (add, subtract, _), xor = _flagged(element), partial(apply, "xori", element=element)
    sums = [subtract(add(*operands), y) for operands in either_order(x, y)]
    sums += [add(*operands) for operands in either_order(subtract(x, y), y)]
    found = [_whatever_the_flags(lhs, x) for lhs in (*sums, subtract(y, subtract(y, x)))]
    found += [refine(xor(*outer), to=x) for inner in either_order(x, y) for outer in either_order(xor(*inner), y)]
    for each in found:
        yield each.when(same_shape=each.lhs.shape == x.shape).even_if_dynamic()
    for lhs in (subtract(subtract(y, x), y), *(subtract(y, add(*operands)) for operands in either_order(x, y))):
        yield _whatever_the_flags(lhs, apply("subi", constant_like(lhs, 0), x))


def _with_negation(builds: Builds, x: Value, y: Value, c: Value, bits: Int, element: Text) -> Iterator[Sides]:
    (add, subtract, multiply), (plus, minus, _) = builds, _plain(element)
    negations = [(multiply(*each), special_bits(Special.ALL_ONES, element)) for each in either_order(y, c)]
    for negated, needed in (*negations, (subtract(c, y), integer(0))):
        sides = [(add(*operands), minus(x, y)) for operands in either_order(x, negated)]
        for lhs, rhs in (*sides, (subtract(x, negated), plus(x, y))):
            yield lhs, rhs, {"negates": bits == needed, "same_shape": lhs.shape == rhs.shape}


@identities.rule
def negation_joins_sum(x: Value, y: Value, container: Text, element: Text, shape: Ints, bits: Int) -> Iterator[Rewrite]:
    """x + y * -1 and x + (0 - y) are x - y."""
    c = constant(container, element, shape, bits)
    for lhs, rhs, guards in _with_negation(_plain(element), x, y, c, bits, element):
        yield rewrite(lhs, to=rhs).when(**guards)
    for lhs, rhs, guards in _with_negation(_flagged(element), x, y, c, bits, element):
        yield _whatever_the_flags(lhs, rhs, must_have_some=True).when(**guards)


def _across_subtraction(builds: Builds, x: Value, c: Value, d: Value, element: Text) -> list[tuple[Value, Value]]:
    (add, subtract, _), (plus, minus, _) = builds, _plain(element)
    return [
        *((subtract(add(*inner), d), plus(x, minus(c, d))) for inner in either_order(x, c)),
        *((subtract(d, add(*inner)), minus(minus(d, c), x)) for inner in either_order(x, c)),
        *((add(*outer), plus(x, minus(d, c))) for outer in either_order(subtract(x, c), d)),
        *((add(*outer), minus(plus(c, d), x)) for outer in either_order(subtract(c, x), d)),
        (subtract(subtract(x, c), d), minus(x, plus(c, d))),
        (subtract(subtract(c, x), d), minus(minus(c, d), x)),
        (subtract(d, subtract(x, c)), minus(plus(d, c), x)),
        (subtract(d, subtract(c, x)), plus(x, minus(d, c))),
    ]


@identities.rule
def constants_gather_across_subtraction(x: Value, c: Value, d: Value, element: Text) -> Iterator[Rewrite]:
    """Integer sums and differences take two constants as one."""
    for lhs, rhs in _across_subtraction(_plain(element), x, c, d, element):
        yield rewrite(lhs, to=rhs)


@identities.rule
def overflow_flags_drop(x: Value, c: Value, d: Value, element: Text) -> Iterator[Rewrite]:
    """Two constants can be gathered under overflow flags too, but their sum may wrap, so the flags go."""
    sides = _across_subtraction(_flagged(element), x, c, d, element)
    for flagged, plain in zip(_flagged(element)[::2], _plain(element)[::2], strict=True):
        outers = (outer for inner in either_order(x, c) for outer in either_order(flagged(*inner), d))
        sides += [(flagged(*outer), plain(x, plain(c, d))) for outer in outers]
    for lhs, rhs in sides:
        yield _whatever_the_flags(lhs, rhs, must_have_some=True)
