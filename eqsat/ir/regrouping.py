"""Merging and splitting axes whose extents may be unknown."""

import math
from collections.abc import Iterator
from fractions import Fraction

from eqsat.ir.ops.tensor_shapes import grouped, merges_to
from eqsat.ir.types import MAX_ELEMENTS, MAX_RANK, Shape

_COPRIME_STEP = math.factorial(3 * MAX_RANK) * MAX_ELEMENTS


def counts_between(source: Shape, inner: Shape, between: Shape, outer: Shape, result: Shape) -> Shape | None:
    """The counts of the one merge or split that does what two do, if there is one whatever the unknown extents are."""
    if 0 in (*source, *between, *result):
        return None
    unknowns = _unknowns()
    first = [Fraction(extent if extent >= 0 else next(unknowns)) for extent in source]
    last = _regrouped(_regrouped(first, inner, between, unknowns), outer, result, unknowns)
    (fine, fine_shape), (coarse, coarse_shape) = sorted(
        ((first, source), (last, result)), key=lambda each: -len(each[0])
    )
    counts, start = [], 0
    for place, extent in enumerate(coarse):
        ends = range(start + 1, len(fine) + 1) if place < len(coarse) - 1 else [len(fine)]
        end = next((end for end in ends if math.prod(fine[start:end]) == extent), None)
        if end is None:
            return None
        counts.append(end - start)
        start = end
    return tuple(counts) if merges_to(fine_shape, tuple(counts), coarse_shape) else None


def merged_sizes(sizes: Shape, counts: Shape) -> Shape | None:
    """Each group's size, if that is a number or one operand alone."""
    groups = [[size for size in group if size != 1] for group in grouped(sizes, counts)]
    return tuple(map(math.prod, groups)) if all(len(group) < 2 or min(group) >= 0 for group in groups) else None


def _unknowns() -> Iterator[int]:
    """Numbers that share no factor and are larger than any extent, so that their products never meet by chance."""
    return (1 + step * _COPRIME_STEP for step in range(1, 3 * MAX_RANK + 1))


def _regrouped(extents: list[Fraction], counts: Shape, shape: Shape, unknowns: Iterator[int]) -> list[Fraction]:
    if not counts:
        return [Fraction(1)] * len(shape)
    if len(shape) <= len(extents):
        return [
            math.prod((extents[at] for at in group), start=Fraction(1))
            for group in grouped(tuple(range(len(extents))), counts)
        ]
    split = []
    for whole, group in zip(extents, grouped(shape, counts), strict=True):
        last = max((at for at, extent in enumerate(group) if extent < 0), default=None)
        parts = [Fraction(1 if at == last else each if each >= 0 else next(unknowns)) for at, each in enumerate(group)]
        split += [whole / math.prod(parts) if at == last else part for at, part in enumerate(parts)]
    return split
