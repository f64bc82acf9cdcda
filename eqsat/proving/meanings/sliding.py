"""TOSA's convolutions and its pool of maxima. They look into their elements' bits."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from eqsat.ir import ops
from eqsat.ir.bounds import IEEE
from eqsat.ir.elements import bits_of, width
from eqsat.proving.logic import Term, all_of, any_of, either, implies, is_known, negated, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.table import means, per_axis
from eqsat.proving.tensors import (
    POISON,
    Index,
    Tensor,
    Typing,
    inside,
    quotient,
    remainder,
    stretched_at,
    times,
)

_WINDOW = dict.fromkeys(("before", "after", "strides", "dilations", "kernel"), per_axis(less=2))


def _positions(t: Typing, x: Tensor, n: ops.Sliding, spans: Index) -> Index:
    t.need(same(x.container, "tensor"), *(extent > 0 for extent in x.shape[1:]))
    t.acceptances += [
        any_of(same(t.family(x.element), each) for each in ("float", "integer")),
        negated(same(x.element, "i1")),
    ]
    t.need(*(len(each) == x.rank - 2 > 0 for each in (n.before, n.after, n.strides, spans)))
    t.need(*(each >= 0 for each in n.before + n.after), *(each > 0 for each in n.strides + spans))
    counts = []
    for extent, before, after, stride, span in zip(x.shape[1:-1], n.before, n.after, n.strides, spans, strict=True):
        room = extent + before + after - span
        t.need(room >= 0, same(remainder(room, stride), 0))
        counts.append(quotient(room, stride) + 1)
    return tuple(counts)


def _met(n: ops.Sliding, index: Index, offsets: Sequence[Term], channel: Term) -> Index:
    """Where in the source the window of this result has these offsets."""
    axes = zip(index[1:-1], n.strides, offsets, n.before, strict=True)
    return (index[0], *(times(place, stride) + offset - before for place, stride, offset, before in axes), channel)


def _filter(kind: type[ops.Filter], t: Typing, x: Tensor, weights: Tensor, bias: Tensor, *attributes: Any) -> Tensor:
    n, is_depthwise = kind(*attributes), kind is ops.DepthwiseConv
    t.need(weights.rank == x.rank == len(n.dilations) + 2 > 2, bias.rank == 1)
    t.need(*(same(each.container, "tensor") for each in (weights, bias)), *(k > 0 for k in weights.shape + n.dilations))
    t.acceptances += [same(t.family(x.element), t.family(each.element)) for each in (weights, bias)]
    kernel, taken = (
        (weights.shape[:-2], weights.shape[-2]) if is_depthwise else (weights.shape[1:-1], weights.shape[-1])
    )
    given = times(*weights.shape[-2:]) if is_depthwise else weights.shape[0]
    t.need(same(x.shape[-1], taken), any_of(same(bias.shape[0], each) for each in (given, 1)))
    for bits, each in ((n.input_zero, x), (n.weight_zero, weights)):
        t.need(any_of([same(bits, 0), all_of([same(each.element, "i8"), bits > 0, bits < 256])]))
    spans = tuple(times(extent - 1, gap) + 1 for extent, gap in zip(kernel, n.dilations, strict=True))
    shape = (x.shape[0], *_positions(t, x, n, spans), given)

    def at(index: Index) -> Term:
        def item(place: Index) -> Term:
            tap, output, copies = place[: len(kernel)], index[-1], weights.shape[-1]
            channel = quotient(output, copies) if is_depthwise else place[-1]
            weight = weights.at((*tap, channel, remainder(output, copies)) if is_depthwise else (output, *place))
            source = _met(n, index, list(map(times, tap, n.dilations)), channel)
            return _weighted(t, n, x, source, weights.element, weight)

        first = t.number(bias.element, stretched_at(bias, index))
        return t.sum(
            bias.element,
            unknown("bounds", n.accumulator, n.local_bound),
            first,
            kernel if is_depthwise else (*kernel, taken),
            item,
        )

    return bias.like(shape, at)


def _weighted(t: Typing, n: ops.Filter, x: Tensor, source: Index, element: Term, weight: Term) -> Term:
    """The padding adds nothing, and nor does the zero point times a finite weight, since a sum starts from +0.0."""
    lane, own, is_present = x.at(source), t.named(x.element), inside(source, x.shape)
    is_zero = any_of([same(lane, n.input_zero), is_known(own) and own in IEEE and same(lane, 2 ** (width(own) - 1))])
    is_finite = any_of([same(t.family(element), "integer"), t.is_finite(element, weight)])
    adds_nothing = any_of([negated(is_present), all_of([is_zero, is_finite])])
    product = t.product(t.number(x.element, lane, n.input_zero), t.number(element, weight, n.weight_zero))
    return either(same(weight, POISON), POISON, either(adds_nothing, 0, product))


for _kind in (ops.Conv, ops.DepthwiseConv):
    means(_kind, ranks={2: 1}, **_WINDOW)(functools.partial(_filter, _kind))


def _height(t: Typing, operation: Term, element: str, lane: Term) -> Term:
    """Of two lanes, the maximum is the higher. No two are equally high."""
    top = 2 ** (width(element) - 1)
    height = either(lane < top, lane, lane - 2 * top)
    if element in IEEE:
        size, infinity = either(lane < top, lane, lane - top), bits_of(math.inf, element)
        t.definitions.append(implies(all_of([lane >= 0, t.is_finite(element, lane)]), size < infinity))
        of_nan = lane + either(same(operation, "maxnumf"), -4 * top, 2 * top)
        height = either(size > infinity, of_nan, either(lane < top, size, -size - 1))
    return either(same(lane, POISON), 8 * top, height)


@means(ops.MaxPool, ranks=None, **_WINDOW)
def _max_pool(t: Typing, x: Tensor, *attributes: Any) -> Tensor:
    n = ops.MaxPool(*attributes)
    shape = (*x.shape[:1], *_positions(t, x, n, n.kernel), *x.shape[-1:])
    t.need(*(amount < size for each in (n.before, n.after) for amount, size in zip(each, n.kernel, strict=True)))
    element = t.known(x.element)
    t.need(any_of(same(n.operation, each) for each in (("maximumf", "maxnumf") if element in IEEE else ("maxsi",))))

    def at(index: Index) -> Term:
        def item(tap: Index) -> tuple[Term, Term, Term]:
            source = _met(n, index, tap, index[-1])
            lane = t.bits(x, source)
            return inside(source[1:-1], x.shape[1:-1]), lane, _height(t, n.operation, element, lane)

        return t.highest(n.kernel, item, inside(index, shape))

    return x.like(shape, at)
