"""Selects, lane by lane or of whole values, and clamps."""

from collections.abc import Callable, Iterator
from functools import partial

from eqsat.egraph.expressions import Int, IntLike, Ints, Text, TextLike, fact, integer, ints, maximum
from eqsat.egraph.primitives import Definition
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import apply, broadcast, choose, constant, elementwise, poison
from eqsat.egraph.values import Operation, Value
from eqsat.ir.operations import modifiers_of
from eqsat.rulesets.numbers import Special, ordinal, renaming, special_bits
from eqsat.rulesets.shapes import either_order

selects = RuleSet("selects")

_ORDERINGS = [(sign, order) for sign in "su" for order in ("ge", "gt", "le", "lt")]
_of_first, _of_second = (
    renaming(
        name, {f"cmpi_{sign}{order}": f"{'max' if order[0] == up else 'min'}{sign}i" for sign, order in _ORDERINGS}
    )
    for name, up in (("of_first", "g"), ("of_second", "l"))
)

type Select = Callable[[Value, Value, Value], Value]


def _both_kinds(element: Text) -> tuple[Select, Select]:
    return partial(apply, "select", element=element), choose


@selects.rule
def select_by_constant(a: Value, b: Value, element: Text, container: Text, shape: Ints) -> Iterator[Rewrite]:
    """The other arm does not matter, except that it may stretch the result."""
    for bits, arm in ((1, a), (0, b)):
        lhs = apply("select", constant(container, "i1", shape, bits), a, b, element=element)
        yield rewrite(lhs, to=arm).when(same_shape=lhs.shape == arm.shape).even_if_dynamic()
        yield rewrite(lhs, to=broadcast(arm, lhs.shape)).when(is_stretched=lhs.shape != arm.shape)
        yield rewrite(choose(constant("scalar", "i1", [], bits), a, b), to=arm)


@selects.rule
def select_of_one_value(condition: Value, x: Value, element: Text, container: Text, shape: Ints) -> Iterator[Rewrite]:
    """The condition does not matter if the arms are equal, or if one is poison."""
    for select in _both_kinds(element):
        for arms in ((x, x), *either_order(x, poison(container, element, shape))):
            lhs = select(condition, *arms)
            yield refine(lhs, to=x).when(same_shape=lhs.shape == x.shape).even_if_dynamic()
    lhs = apply("select", condition, x, x, element=element)
    yield refine(lhs, to=broadcast(x, lhs.shape)).when(is_stretched=lhs.shape != x.shape)


@selects.rule
def select_by_negation(condition: Value, a: Value, b: Value, element: Text, container: Text) -> Iterator[Rewrite]:
    """The arms change places instead."""
    true = constant(container, "i1", condition.shape, 1)
    for select in _both_kinds(element):
        flipped = (apply("xori", *operands, element="i1") for operands in either_order(condition, true))
        for negated in (apply("not", condition, element="i1"), *flipped):
            yield rewrite(select(negated, a, b), to=select(condition, b, a))


@selects.rule
def select_within_select(condition: Value, a: Value, b: Value, unseen: Value, element: Text) -> Iterator[Rewrite]:
    """Within an arm the condition is known."""
    for select in _both_kinds(element):
        rhs = select(condition, a, b)
        for lhs in (
            select(condition, select(condition, a, unseen), b),
            select(condition, a, select(condition, unseen, b)),
        ):
            yield rewrite(lhs, to=rhs).when(same_shape=lhs.shape == rhs.shape).even_if_dynamic()


@selects.rule
def select_of_booleans(condition: Value, container: Text, shape: Ints) -> Rewrite:
    """True where the condition is, and false elsewhere, is the condition."""
    lhs = apply("select", condition, *(constant(container, "i1", shape, bits) for bits in (1, 0)), element="i1")
    return rewrite(lhs, to=condition).when(same_shape=lhs.shape == condition.shape).even_if_dynamic()


@selects.rule
def select_by_comparison(name: Text, x: Value, y: Value, element: Text) -> Iterator[Rewrite]:
    """Choosing between two integers by comparing them is their maximum or minimum, or always one of them."""

    def select(predicate: str, chosen: Value, other: Value) -> Value:
        return apply("select", apply(f"cmpi_{predicate}", x, y, element="i1"), chosen, other, element=element)

    compared = apply(name, x, y, element="i1")
    for arms, extreme in (((x, y), _of_first), ((y, x), _of_second)):
        yield rewrite(apply("select", compared, *arms, element=element), to=apply(extreme(name), x, y, element=element))
    for predicate, always in (("eq", y), ("ne", x)):
        yield refine(select(predicate, x, y), to=always).when(same_shape=x.shape == y.shape)


def _clamp_field(name: str, read: Callable[[list[str]], int]) -> Callable[[TextLike], Int]:
    def lookup(operation: str) -> int | None:
        return read(modifiers_of(operation)) if operation.startswith("clamp ") else None

    lookup.__name__ = name
    return fact(lookup)


lower_bound = _clamp_field("lower_bound", lambda modifiers: int(modifiers[0]))
upper_bound = _clamp_field("upper_bound", lambda modifiers: int(modifiers[1]))
ignores_nan = _clamp_field("ignores_nan", lambda modifiers: "ignore_nan" in modifiers)

CLAMP = Definition(
    "clamp-between",
    "(primitive clamp-between (i64 i64 i64) String"
    ' (+ "clamp " (to-string _0) " " (to-string _1) (replace (replace (to-string _2) "0" "") "1" " ignore_nan")))',
)


def clamp(x: Value, low: Int, high: Int, ignoring_nan: IntLike, element: Text) -> Value:
    """Facts know only a program's own operations. So a rule refines to this, and the result is saturated again."""
    return apply(Text("clamp-between", low, high, integer(ignoring_nan), source=CLAMP), x, element=element)


@selects.rule
def clamp_to_everything(op: Operation, x: Value) -> Rewrite:
    """Nothing lies outside the type's own range."""
    return rewrite(elementwise(op, x), to=x).when(
        no_lower_bound=lower_bound(op.name) == special_bits(Special.LOWEST, op.element),
        no_upper_bound=upper_bound(op.name) == special_bits(Special.HIGHEST, op.element),
        keeps_nan=ignores_nan(op.name) == 0,
    )


@selects.rule
def clamps_compose(inner: Operation, outer: Operation, x: Value) -> Rewrite:
    """Two ranges that overlap are their intersection. A clamp that ignores NaN turns it into its own lower bound."""
    element = outer.element
    lows, highs = (ints([bound(inner.name), bound(outer.name)]) for bound in (lower_bound, upper_bound))
    (low, next_low), (high, next_high) = (
        [ordinal(bound(op.name), element) for op in (inner, outer)] for bound in (lower_bound, upper_bound)
    )
    merged = clamp(
        x,
        lows[low < next_low],
        highs[high > next_high],
        maximum(ignores_nan(inner.name), ignores_nan(outer.name)),
        element,
    )
    return (
        refine(elementwise(outer, elementwise(inner, x)), to=merged)
        .when(
            overlap=(low <= next_high) & (next_low <= high),
            nan_ends_alike=(ignores_nan(outer.name) <= ignores_nan(inner.name))
            | (low < next_low)
            | (lows[0] == lows[1]),
        )
        .even_if_dynamic()
    )


@selects.rule
def clamp_of_minimum_and_maximum(
    x: Value, element: Text, low: Int, high: Int, shape: Ints, other: Ints
) -> Iterator[Rewrite]:
    """Bounding from each side in turn is a clamp. On floats they differ in which zero a bound of zero leaves."""
    floor, ceiling = constant("tensor", element, shape, low), constant("tensor", element, other, high)
    least, most = ordinal(low, element), ordinal(high, element)
    infinity = ordinal(special_bits(Special.HIGHEST, element), element)
    on_floats = {"no_zero": (least != 0) & (most != 0), "no_nan": (least >= -infinity) & (most <= infinity)}
    for names, guards in ((("maxsi", "minsi"), {}), (("maximumf", "minimumf"), on_floats)):
        raised, lowered = (partial(apply, name, element=element) for name in names)
        for lhs in (lowered(raised(x, floor), ceiling), raised(lowered(x, ceiling), floor)):
            yield (
                refine(lhs, to=clamp(x, low, high, 0, element))
                .when(**guards, in_order=least <= most, same_shape=lhs.shape == x.shape)
                .even_if_dynamic()
            )
