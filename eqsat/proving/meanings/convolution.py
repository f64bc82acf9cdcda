"""Convolution, with the roles of its axes as data. Only the image's roles are cases."""

import itertools
from typing import Any

from eqsat.ir import Shape, ops
from eqsat.proving.logic import Term, any_of, either, negated, picked, same
from eqsat.proving.meanings.hlo import spread_at, static_tensors
from eqsat.proving.meanings.products import check_elements
from eqsat.proving.meanings.table import means, per_axis
from eqsat.proving.tensors import Index, Tensor, Typing, inside, quotient, remainder, times

_ROLES = dict.fromkeys(("image_axes", "kernel_axes", "result_axes"), per_axis())
_WINDOW = dict.fromkeys(("steps", "before", "after", "image_dilation", "kernel_dilation", "reversal"), per_axis(less=2))


def _by_axis(entries: Index, axes: Index) -> Index:
    """Of entries that are listed by role."""
    roles = range(len(axes))
    return tuple(picked(entries, sum(either(same(axes[role], axis), role, 0) for role in roles)) for axis in roles)


def _by_role(entries: Index, axes: Index) -> Index:
    return tuple(picked(entries, axis) for axis in axes)


def _in_roles(x: Tensor, axes: Index) -> Tensor:
    return x.like(_by_role(x.shape, axes), lambda i: x.at(_by_axis(i, axes)))


def _orders(operands: list[Any], _: dict[str, Any]) -> list[Shape]:
    return list(itertools.permutations(range(operands[0].rank)))


@means(ops.Convolution, ranks=None, **_ROLES | _WINDOW | {"image_axes": _orders})
def _convolution(t: Typing, image: Tensor, kernel: Tensor, *attributes: Any) -> Tensor:
    n, rank = ops.Convolution(*attributes), image.rank
    orders, window = [getattr(n, name) for name in _ROLES], [getattr(n, name) for name in _WINDOW]
    t.need(rank == kernel.rank >= 2, *(len(each) == rank for each in orders), *(len(x) == rank - 2 for x in window))
    static_tensors(t, image, kernel)
    check_elements(t, image, kernel, n.element)
    t.acceptances += [negated(same(each, "i1")) for each in (image.element, kernel.element, n.element)]
    for axes in orders:
        t.need(inside(axes, (rank,) * rank), *(negated(same(a, b)) for a, b in itertools.combinations(axes, 2)))
    counts = (n.feature_groups, n.batch_groups, *n.steps, *n.image_dilation, *n.kernel_dilation)
    t.need(*(each > 0 for each in counts + image.shape + kernel.shape), inside(n.reversal, (2,) * rank))
    image, kernel = _in_roles(image, n.image_axes), _in_roles(kernel, n.kernel_axes)
    (batch, features, *extents), (outputs, inputs, *spans) = image.shape, kernel.shape
    by_feature = same(n.batch_groups, 1)
    groups = either(by_feature, n.feature_groups, n.batch_groups)
    t.need(any_of([by_feature, same(n.feature_groups, 1)]), same(features, times(inputs, n.feature_groups)))
    t.need(same((remainder(batch, n.batch_groups), remainder(outputs, groups)), (0, 0)))
    sizes = [quotient(batch, n.batch_groups), outputs]
    for extent, span, step, before, after, apart, spread, _ in zip(extents, spans, *window, strict=True):
        sizes.append(quotient(times(extent - 1, apart) + before + after - times(span - 1, spread), step) + 1)
    t.need(*(size > 0 for size in sizes))

    def at(index: Index) -> Term:
        sample, output, *places = _by_role(index, n.result_axes)
        group = quotient(output, quotient(outputs, groups))

        def item(tap: Index) -> Term:
            offsets = [
                sample + either(by_feature, 0, times(group, sizes[0])),
                tap[0] + either(by_feature, times(group, inputs), 0),
            ]
            for place, k, span, step, before, _, _, spread, flips in zip(places, tap[1:], spans, *window, strict=True):
                offsets.append(times(place, step) + times(either(same(flips, 1), span - 1 - k, k), spread) - before)
            lane = spread_at(image, tuple(offsets), (1, 1, *n.image_dilation), 0)
            return t.product(t.number(image.element, lane), t.number(kernel.element, kernel.at((output, *tap))))

        return t.sum(n.element, n.settings, 0, kernel.shape[1:], item)

    return Tensor("tensor", n.element, _by_axis(tuple(sizes), n.result_axes), at)
