"""What fast-math allows. Each rule changes a NaN, a signed zero or a rounding, and says which."""

from collections.abc import Iterator
from functools import partial

from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.premises import Premise
from eqsat.egraph.rules import Rewrite, RuleSet, refine
from eqsat.egraph.terms import apply, broadcast, constant, constant_like, dot, reduce, splat, width
from eqsat.egraph.values import Value
from eqsat.rulesets.numbers import Special, is_moderate, special_bits
from eqsat.rulesets.shapes import either_order, repeated

fast_math = RuleSet("fast_math")

NO_SIGNED_ZEROS = "the sign of a zero does not matter"
FINITE = "the operand is finite, and the sign of a zero does not matter"
NONZERO = "the operand is finite and not zero"
ROUNDING = "rounding may differ, and no intermediate result overflows or underflows"
POSITIVE = Premise(
    "the operand is positive, and rounding may differ", lambda x, _: (x >= 1 / 4) & (x <= 8), rounds=True
)


def _fast(lhs: Value, to: Value, assuming: str) -> Rewrite:
    return refine(lhs, to=to, numerics="fast", assuming=assuming)


@fast_math.rule
def add_zero(x: Value, container: Text, element: Text, shape: Ints) -> Iterator[Rewrite]:
    """Adding +0.0, or subtracting -0.0, changes only -0.0."""
    zero, minus_zero = (
        constant(container, element, shape, special_bits(each, element)) for each in (Special.ZERO, Special.SIGN_BIT)
    )
    sums = [apply("addf", *operands, element=element) for operands in either_order(x, zero)]
    for lhs in (*sums, apply("subf", x, minus_zero, element=element)):
        yield _fast(lhs, x, NO_SIGNED_ZEROS).when(same_shape=lhs.shape == x.shape).even_if_dynamic()


@fast_math.rule
def sum_of_one_float(x: Value, axes: Ints) -> Rewrite:
    """A tensor's sum starts from +0.0, which changes only -0.0."""
    only_unit_axes = axes.all(lambda axis: x.shape[axis] == 1)
    return _fast(reduce(x, "addf", axes), x, NO_SIGNED_ZEROS).when(only_unit_axes=only_unit_axes).even_if_dynamic()


@fast_math.rule
def multiply_by_zero(x: Value, container: Text, element: Text, shape: Ints) -> Iterator[Rewrite]:
    """A finite number times zero is a zero."""
    for operands in either_order(x, constant(container, element, shape, special_bits(Special.ZERO, element))):
        lhs = apply("mulf", *operands, element=element)
        yield _fast(lhs, constant_like(lhs, 0), FINITE)


@fast_math.rule
def float_cancels_itself(x: Value, element: Text) -> Iterator[Rewrite]:
    """x - x is 0, and x / x is 1."""
    yield _fast(apply("subf", x, x, element=element), constant_like(x, special_bits(Special.ZERO, element)), FINITE)
    yield _fast(apply("divf", x, x, element=element), constant_like(x, special_bits(Special.ONE, element)), NONZERO)


@fast_math.rule
def inverse_functions_cancel(x: Value, element: Text) -> Iterator[Rewrite]:
    """log undoes exp, exp undoes log, and a reciprocal undoes itself."""
    for outer, inner, assumption in (
        ("log", "exp", ROUNDING),
        ("exp", "log", POSITIVE),
        ("reciprocal", "reciprocal", ROUNDING),
    ):
        lhs = apply(outer, apply(inner, x, element=element), element=element)
        yield _fast(lhs, x, assumption).when(is_wide=width(element) >= 16).even_if_dynamic()


@fast_math.rule
def constant_factors_gather(
    x: Value, container: Text, element: Text, shape: Ints, other: Ints, bits: Int, more: Int
) -> Iterator[Rewrite]:
    """A product takes two constants as one, if they are too near to 1 for their own product to leave the range."""
    multiply = partial(apply, "mulf", element=element)
    c, d = constant(container, element, shape, bits), constant(container, element, other, more)
    for inner in either_order(x, c):
        yield _fast(multiply(multiply(*inner), d), multiply(x, multiply(c, d)), ROUNDING).when(
            moderate=is_moderate(bits, element) & is_moderate(more, element)
        )


@fast_math.rule
def factor_out_of_sum(x: Value, y: Value, factor: Value, element: Text) -> Rewrite:
    """Two products with one factor need one multiplication."""
    add, multiply = (partial(apply, name, element=element) for name in ("addf", "mulf"))
    lhs = add(multiply(x, factor), multiply(y, factor))
    return _fast(lhs, multiply(add(x, y), factor), ROUNDING).when(is_wide=width(element) >= 16)


@fast_math.rule
def small_factors_first(x: Value, a: Value, b: Value, element: Text) -> Iterator[Rewrite]:
    """Two operands that are both stretched can meet while they are small."""
    for combine in (partial(apply, name, element=element) for name in ("addf", "mulf")):
        yield _fast(combine(combine(x, a), b), combine(x, combine(a, b)), ROUNDING).when(is_wide=width(element) >= 16)


@fast_math.rule
def divide_by_reciprocal(
    x: Value, y: Value, scalar: Value, container: Text, shape: Ints, element: Text
) -> Iterator[Rewrite]:
    """A divisor that is repeated is inverted once."""
    for small, stretch in (
        (y, partial(broadcast, shape=shape)),
        (scalar, partial(splat, container=container, shape=shape)),
    ):
        inverted = apply("divf", constant_like(small, special_bits(Special.ONE, element)), small, element=element)
        lhs = apply("divf", x, stretch(small), element=element)
        yield _fast(lhs, apply("mulf", x, stretch(inverted), element=element), ROUNDING)


@fast_math.rule
def scale_across_product(a: Value, b: Value, scalar: Value, shape: Ints, element: Text) -> Iterator[Rewrite]:
    """A product can be scaled by scaling either operand, which may be smaller."""
    multiply = partial(apply, "mulf", element=element)
    factor = splat(scalar, "tensor", repeated(1, shape.length))
    lhs = multiply(dot(a, b, element), splat(scalar, "tensor", shape))
    guards = {"one_type": (a.element == element) & (b.element == element), "is_wide": width(element) >= 32}
    guards["is_not_stretched"] = lhs.shape == a.shape.replace(-1, b.shape[-1])
    for operands in ((multiply(a, factor), b), (a, multiply(b, factor))):
        yield _fast(lhs, dot(*operands, element), ROUNDING).when(**guards)


@fast_math.rule
def factor_into_products(a: Value, b: Value, c: Value, d: Value, factor: Value, element: Text) -> Rewrite:
    """A sum of products is scaled by scaling one side of each, which other such sums may share."""
    add, multiply = (partial(apply, name, element=element) for name in ("addf", "mulf"))
    lhs = multiply(add(multiply(a, b), multiply(c, d)), factor)
    rhs = add(multiply(a, multiply(b, factor)), multiply(c, multiply(d, factor)))
    return _fast(lhs, rhs, ROUNDING).when(is_wide=width(element) >= 16)
