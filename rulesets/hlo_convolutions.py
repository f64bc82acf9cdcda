"""StableHLO's convolution names the role of each axis and pads by itself, so it takes in transposes and pads."""

from collections.abc import Iterator
from typing import NamedTuple, Self

from eqsat.egraph.expressions import Int, Ints, Text, count_up, ints
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import constant, gather, pad, plus, transpose
from eqsat.egraph.values import Value, term_of
from eqsat.ir import ops
from eqsat.rulesets.shapes import inverse

convolutions = RuleSet("stablehlo", dialects=["stablehlo"])

_convolution = term_of(ops.Convolution)


class Numbers(NamedTuple):
    """The attributes of `ops.Convolution`."""

    image_axes: Ints
    kernel_axes: Ints
    result_axes: Ints
    steps: Ints
    before: Ints
    after: Ints
    image_dilation: Ints
    kernel_dilation: Ints
    reversal: Ints
    feature_groups: Int
    batch_groups: Int
    element: Text
    settings: Text

    @classmethod
    def variable(cls, _: str) -> Self:
        return cls(*(sort.variable(name) for name, sort in cls.__annotations__.items()))

    def convolve(self, image: Value, kernel: Value, **changed: Ints) -> Value:
        return _convolution(image, kernel, **(self._asdict() | changed))


@convolutions.rule
def transpose_into_convolution(x: Value, kernel: Value, p: Ints, n: Numbers) -> Iterator[Rewrite]:
    """Each role moves with its axis."""
    yield rewrite(n.convolve(transpose(x, p), kernel), to=n.convolve(x, kernel, image_axes=gather(p, n.image_axes)))
    yield rewrite(n.convolve(x, transpose(kernel, p)), to=n.convolve(x, kernel, kernel_axes=gather(p, n.kernel_axes)))
    rhs = n.convolve(x, kernel, result_axes=gather(inverse(p), n.result_axes))
    yield rewrite(transpose(n.convolve(x, kernel), p), to=rhs)


@convolutions.rule
def convolution_with_features_last(x: Value, kernel: Value, n: Numbers) -> Iterator[Rewrite]:
    """The image and the result can each be in the order that XLA computes in: batch, places, features."""
    usual = ints([0, x.rank - 1]) + count_up(x.rank - 1).drop(1)
    rhs = n.convolve(transpose(x, gather(n.image_axes, inverse(usual))), kernel, image_axes=usual)
    yield rewrite(n.convolve(x, kernel), to=rhs)
    rhs = transpose(n.convolve(x, kernel, result_axes=usual), gather(usual, inverse(n.result_axes)))
    yield rewrite(n.convolve(x, kernel), to=rhs)


@convolutions.rule
def pad_into_window(x: Value, kernel: Value, low: Ints, high: Ints, shape: Ints, zero: Text, n: Numbers) -> Rewrite:
    """A convolution pads with +0.0, after it has dilated the image."""
    lhs = n.convolve(pad(x, constant("tensor", zero, shape, 0), low, high), kernel)
    spatial = n.image_axes.drop(2)
    rhs = n.convolve(x, kernel, before=plus(n.before, gather(low, spatial)), after=plus(n.after, gather(high, spatial)))
    return rewrite(lhs, to=rhs).when(
        only_places=n.image_axes.take(2).all(lambda axis: low[axis] + high[axis] == 0),
        not_dilated=n.image_dilation.all(lambda apart: apart == 1),
        not_empty=x.shape.all(lambda extent: extent > 0),
        has_a_zero=zero != ops.SCALE,
    )
