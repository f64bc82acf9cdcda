"""Ops that repeat or reorder the elements of one value."""

import functools
import itertools
import math
import operator
from collections.abc import Callable

from eqsat.ir import ops
from eqsat.proving.logic import Term, Unsupported, all_of, any_of, either, implies, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.table import means
from eqsat.proving.tensors import (
    Index,
    Tensor,
    Typing,
    flat,
    inside,
    modulo,
    stretched_at,
    times,
    with_axis,
)


@means(ops.Splat)
def _splat(t: Typing, x: Tensor, container: Term, shape: Index) -> Tensor:
    result = Tensor(container, x.element, shape, lambda _: x.at(()))
    t.need(same(x.container, "scalar"), x.rank == 0)
    t.shaped(result)
    t.static(shape)
    return result


@means(ops.Broadcast)
def _broadcast(t: Typing, x: Tensor, shape: Index) -> Tensor:
    t.shaped(x)
    t.need(x.rank <= len(shape))
    pairs = zip(reversed(x.shape), reversed(shape), strict=False)
    t.need(*(any_of([same(old, new), all_of([same(old, 1), new >= 0])]) for old, new in pairs))
    t.static(shape if t.is_static else ())
    return x.like(shape, functools.partial(stretched_at, x))


@means(ops.Tile)
def _tile(t: Typing, x: Tensor, multiples: Index) -> Tensor:
    t.shaped(x)
    t.need(len(multiples) == x.rank)
    t.need(*(any_of([same(n, 1), all_of([n > 1, extent >= 0])]) for extent, n in zip(x.shape, multiples, strict=True)))

    def wrapped(at: Term, extent: Term, times: Term) -> Term:
        """The plain cases spare the solver a division."""
        return either(same(times, 1), at, either(same(extent, 1), 0, modulo(at, extent)))

    shape = [
        either(same(n, 1), old, either(same(old, 1), n, old * n)) for old, n in zip(x.shape, multiples, strict=True)
    ]
    return x.like(shape, lambda i: x.at(tuple(map(wrapped, i, x.shape, multiples))))


@means(ops.ShapeCast)
def shape_cast(t: Typing, x: Tensor, shape: Index) -> Tensor:
    if t.setting.at_run_time and t.is_matching:
        t.limits.add("a plain reshape only of known extents")
    elif not (t.is_static or t.setting.at_run_time):
        raise Unsupported("it reshapes unknown extents")
    t.shaped(x)
    t.static(shape + x.shape * t.setting.at_run_time)
    t.need(same(math.prod(x.shape), math.prod(shape)))
    return x.like(shape, reshaped(t, x, shape))


def reshaped(t: Typing, x: Tensor, shape: Index) -> Callable[[Index], Term]:
    offset_of = functools.partial(flat, multiply=times if t.setting.at_run_time else operator.mul)

    def at(index: Index) -> Term:
        if t.moved:
            return x.at(t.moved(index, shape, x.shape))
        # The solver does far better with an equation between offsets than with division.
        offset = offset_of(index, shape)
        source = tuple(unknown(f"axis {axis}", offset, *x.shape) for axis in range(x.rank))
        facts = [inside(source, x.shape), same(offset_of(source, x.shape), offset)]
        # Where only axes of extent 1 come or go, or the leading axes stay, it is told the answer.
        (few, fewer), (many, more) = sorted([(source, x.shape), (index, shape)], key=lambda each: len(each[0]))
        for kept in itertools.combinations(range(len(more)), len(fewer)):
            extents, places = (dict(zip(kept, each, strict=True)) for each in (fewer, few))
            stays = same(more, tuple(extents.get(axis, 1) for axis in range(len(more))))
            facts.append(implies(stays, same(many, tuple(places.get(axis, 0) for axis in range(len(more))))))
        if 1 < (last := len(fewer)) < len(more):
            found = (*many[: last - 1], offset_of(many[last - 1 :], more[last - 1 :]))
            facts.append(implies(same(fewer[:-1], more[: last - 1]), same(few, found)))
        t.definitions.append(implies(inside(index, shape), all_of(facts)))
        return x.at(source)

    return at


@means(ops.Transpose)
def transpose(t: Typing, x: Tensor, permutation: Index) -> Tensor:
    t.shaped(x)
    t.need(len(permutation) == x.rank)
    axes: list[int] = []
    for each in permutation:
        axes.append(t.axis(each, x.rank))
        t.need(axes[-1] not in axes[:-1])
    return x.like([x.shape[axis] for axis in axes], lambda i: x.at(tuple(i[axes.index(n)] for n in range(x.rank))))


@means(ops.Reverse)
def _reverse(t: Typing, x: Tensor, axis: Term) -> Tensor:
    t.shaped(x)
    along = t.axis(axis, x.rank)
    return x.like(x.shape, lambda i: x.at(with_axis(i, along, x.shape[along] - 1 - i[along])))


@means(ops.Roll)
def _roll(t: Typing, x: Tensor, shift: Term, axis: Term) -> Tensor:
    t.shaped(x)
    along = t.axis(axis, x.rank)
    extent = x.shape[along]
    t.need(inside((shift,), (extent,)))
    return x.like(x.shape, lambda i: x.at(with_axis(i, along, i[along] - shift + either(i[along] < shift, extent, 0))))


@means(ops.Identity)
def _identity(t: Typing, x: Tensor) -> Tensor:
    return x
