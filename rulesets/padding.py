"""A convolution or a pool can pad by itself. An average cannot: it counts a pad's elements, and not its own padding."""

from collections.abc import Callable, Iterator

import ml_dtypes
import numpy as np

from eqsat.egraph.expressions import Condition, Int, Ints, Text, fact, tabulate, where
from eqsat.egraph.premises import Premise
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import constant, pad, plus
from eqsat.egraph.values import Value, term_of
from eqsat.ir import ops
from eqsat.ir.bounds import IEEE
from eqsat.ir.elements import ELEMENTS, bits_of
from eqsat.rulesets.numbers import Special, is_integer, special_bits
from eqsat.rulesets.shapes import every_axis

padding = RuleSet("padding", dialects=["tosa"])

FINITE_WEIGHTS = Premise("the weights are finite", lambda numbers, _: np.isfinite(numbers))
FINITE_INPUT = Premise("the pool's input is finite", lambda numbers, _: np.isfinite(numbers))

max_pool = term_of(ops.MaxPool)


@fact
def least_finite(element: str) -> int | None:
    return bits_of(float(ml_dtypes.finfo(ELEMENTS[element].dtype).min), element) if element in IEEE else None


def _inner(amounts: Ints) -> Ints:
    """Those of the axes that a window slides along."""
    return amounts.take(-1).drop(1)


def _outer(amounts: Ints) -> Ints:
    """Those of the batch and the channels, and 0 for the others."""
    return tabulate(amounts.length, lambda i: where((i == 0) | (i == amounts.length - 1), amounts[i], 0))


def _sides(
    sliding: Callable[[Value, Ints, Ints], Value],
    x: Value,
    filler: Value,
    low: Ints,
    high: Ints,
    own: tuple[Ints, Ints],
) -> tuple[Value, Value, dict[str, Condition]]:
    """The op on a padded operand, the same with that padding as its own, and the guard that there is any."""
    rest = pad(x, filler, _outer(low), _outer(high))
    folded = sliding(rest, plus(own[0], _inner(low)), plus(own[1], _inner(high)))
    guards = {"pads_a_window_axis": (_inner(low) + _inner(high)).any(lambda amount: amount > 0)}
    guards["leaves_an_element"] = _inner(x.shape).all(lambda extent: extent > 0)
    return sliding(pad(x, filler, low, high), *own), folded, guards


@padding.rule
def pad_into_convolution(
    x: Value,
    weights: Value,
    bias: Value,
    low: Ints,
    high: Ints,
    before: Ints,
    after: Ints,
    strides: Ints,
    dilations: Ints,
    element: Text,
    bits: Int,
    zero: Int,
    weight_zero: Int,
    accumulator: Text,
    local_bound: Int,
) -> Iterator[Rewrite]:
    """The zero point adds nothing to a sum. In floats, it makes a NaN of an infinite weight, as padding need not."""
    filler = constant("tensor", element, [1], bits)
    settings = strides, dilations, zero, weight_zero, accumulator, local_bound
    for kind in (ops.Conv, ops.DepthwiseConv):

        def convolve(source: Value, before: Ints, after: Ints, kind: type[ops.Filter] = kind) -> Value:
            return term_of(kind)(source, weights, bias, before, after, *settings)

        lhs, rhs, guards = _sides(convolve, x, filler, low, high, (before, after))
        exact = rewrite(lhs, to=rhs).when(**guards, on_integers=is_integer(element), fills_with_zero_point=bits == zero)
        yield exact.even_if_dynamic()
        is_zero = (bits == 0) | (bits == special_bits(Special.SIGN_BIT, element))
        assumed = refine(lhs, to=rhs, numerics="standard", assuming=FINITE_WEIGHTS)
        yield assumed.when(**guards, on_floats=element.is_one_of(*IEEE), fills_with_zero=is_zero).even_if_dynamic()


@padding.rule
def pad_into_max_pool(
    x: Value,
    low: Ints,
    high: Ints,
    before: Ints,
    after: Ints,
    strides: Ints,
    kernel: Ints,
    operation: Text,
    element: Text,
    bits: Int,
) -> Iterator[Rewrite]:
    """The lowest value never wins against an element, and a pool may pad so far that each window still holds one."""

    def pool(source: Value, before: Ints, after: Ints) -> Value:
        return max_pool(source, before, after, strides, kernel, operation)

    lhs, rhs, guards = _sides(pool, x, constant("tensor", element, [1], bits), low, high, (before, after))
    guards["each_window_holds_an_element"] = every_axis(
        kernel.length, lambda i: (before[i] + low[i + 1] < kernel[i]) & (after[i] + high[i + 1] < kernel[i])
    )
    is_lowest, keeps_nan = bits == special_bits(Special.LOWEST, element), operation != "maxnumf"
    yield rewrite(lhs, to=rhs).when(**guards, fills_with_lowest=is_lowest, keeps_nan=keeps_nan).even_if_dynamic()
    assumed = refine(lhs, to=rhs, numerics="standard", assuming=FINITE_INPUT)
    is_low = (bits == least_finite(element)) | (is_lowest & ~keeps_nan)
    yield assumed.when(**guards, no_finite_value_is_lower=is_low).even_if_dynamic()
