"""Ops that repeat or reorder the elements of one value."""

import functools
import math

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
    if not t.is_static:
        raise Unsupported("it reshapes unknown extents")
    t.shaped(x)
    t.static(shape)
    t.need(same(math.prod(x.shape), math.prod(shape)))

    def at(index: Index) -> Term:
        # The solver does far better with an equation between offsets than with division.
        offset = flat(index, shape)
        source = tuple(unknown(f"axis {axis}", offset, *x.shape) for axis in range(x.rank))
        found = all_of([inside(source, x.shape), same(flat(source, x.shape), offset)])
        t.definitions.append(implies(inside(index, shape), found))
        # Where only axes of extent 1 come or go at the front, it is told the answer.
        extra = len(shape) - x.rank
        padded = ((1,) * extra + x.shape, (1,) * -extra + shape)
        plain = ((0,) * -extra + index)[max(extra, 0) :]
        t.definitions.append(implies(all_of([inside(index, shape), same(*padded)]), same(source, plain)))
        return x.at(source)

    return x.like(shape, at)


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
