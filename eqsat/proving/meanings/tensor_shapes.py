"""Casts, reshapes and extents of tensors whose shape may be partly unknown."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

from eqsat.ir import Shape, ops
from eqsat.proving.logic import Term, Unsupported, all_of, any_of, either, implies, picked, same
from eqsat.proving.meanings.dynamic import a_tensor, declared, fills, may_agree, scalar, sizes_of
from eqsat.proving.meanings.layout import reshaped
from eqsat.proving.meanings.table import as_long_as, means
from eqsat.proving.paths import Dropped
from eqsat.proving.tensors import MAX_RANK, POISON, Index, Tensor, Typing, inside, times


def _is_ranked(t: Typing, container: Term, shape: Index) -> bool:
    is_ranked = bool(shape) or t.path.decide(same(container, "tensor"))
    t.need(same(container, "tensor" if is_ranked else "unranked"))
    return is_ranked


def _retyped(
    t: Typing, is_ranked: bool, element: Term, shape: Index, extents: Index, at: Callable[[Index], Term]
) -> Tensor:
    return declared(t, element, shape, extents, at) if is_ranked else Tensor("unranked", element, (), at, extents)


@means(ops.TensorCast)
def _tensor_cast(t: Typing, x: Tensor, container: Term, shape: Index) -> Tensor:
    a_tensor(t, x, may_be_unranked=True)
    is_ranked = _is_ranked(t, container, shape)
    t.need(not is_ranked or x.hidden is not None or may_agree(x.shape, shape))
    return _retyped(t, is_ranked, x.element, shape, x.extents, x.at)


def _size(extents: Index) -> Term:
    return functools.reduce(times, extents, 1)


@means(ops.ReshapeTo, ranks={1: 1})
def _reshape_to(t: Typing, x: Tensor, listed: Tensor, container: Term, shape: Index) -> Tensor:
    a_tensor(t, x, may_be_unranked=True)
    a_tensor(t, listed)
    t.need(listed.rank == 1, any_of(same(listed.element, each) for each in ("index", "i32", "i64")))
    rank: int | None = len(shape)
    if is_ranked := _is_ranked(t, container, shape):
        t.need(same(listed.shape, (rank,)))
        is_known = all_of([x.hidden is None, *(extent >= 0 for extent in x.shape + shape)])
        t.need(implies(is_known, same(math.prod(x.shape), math.prod(shape))))
    else:
        rank = t.path.pin(listed.extents[0], t.setting.rank + 1)
    if rank is None:
        raise Dropped if t.is_matching else Unsupported("it makes a tensor of any rank")
    is_index = same(listed.element, "index")
    t.path.assume(all_of(t.accepts("index_cast", "index", each) for each in ("i32", "i64")))
    lanes = [listed.at((axis,)) for axis in range(rank)]
    extents = tuple(either(is_index, lane, t.apply("index_cast", "index", listed.element, lane)) for lane in lanes)
    t.demands += [*(extent >= 0 for extent in extents), same(_size(x.extents), _size(extents))]
    return _retyped(t, is_ranked, x.element, shape, extents, reshaped(t, x.like(x.extents, x.at), extents))


def _groupings(count: int, most: int) -> list[Shape]:
    return [each for each in itertools.product(range(1, most + 1), repeat=count) if sum(each) <= most]


def _merges(operands: list[Any], _: dict[str, Any]) -> list[Shape]:
    rank = operands[0].rank
    return [each for count in range(rank + 1) for each in _groupings(count, rank) if sum(each) in (0, rank)]


def _merged(t: Typing, fine: Index, counts: Index, coarse: Index, extents: Index) -> Index:
    """What these extents, of a value whose type says `fine`, merge to."""
    t.need(len(counts) == len(coarse))
    sizes = tuple(t.axis(count - 1, len(fine)) + 1 for count in counts)
    t.need(sum(sizes) == len(fine) if coarse else same(fine, (1,) * len(fine)))
    for group, extent in zip(ops.grouped(fine, sizes), coarse, strict=True):
        t.need(either(all_of(each >= 0 for each in group), same(extent, math.prod(group)), extent < 0))
    return tuple(map(math.prod, ops.grouped(extents, sizes)))


@means(ops.Collapse, counts=_merges, shape=as_long_as("counts"))
def _collapse(t: Typing, x: Tensor, counts: Index, shape: Index) -> Tensor:
    a_tensor(t, x)
    extents = _merged(t, x.shape, counts, shape, x.extents)
    return declared(t, x.element, shape, extents, reshaped(t, x.like(x.extents, x.at), extents))


@means(
    ops.Expand,
    ranks={1: 0},
    counts=lambda operands, _: _groupings(operands[0].rank, MAX_RANK),
    sizes=lambda _, earlier: sum(earlier["counts"]) or None,
    shape=as_long_as("sizes"),
)
def _expand(t: Typing, x: Tensor, indices: list[Tensor], counts: Index, sizes: Index, shape: Index) -> Tensor:
    a_tensor(t, x)
    t.need(fills(shape, sizes, range(len(sizes))))
    extents = sizes_of(t, indices, sizes)
    t.demands += [
        same(_merged(t, shape, counts, x.shape, extents), x.extents),
        bool(counts) or same(extents, (1,) * len(sizes)),
    ]
    return declared(t, x.element, shape, extents, reshaped(t, x.like(x.extents, x.at), extents))


@means(ops.Extent, ranks={1: 0})
def _extent(t: Typing, x: Tensor, axis: Tensor) -> Tensor:
    a_tensor(t, x, may_be_unranked=True)
    t.need(x.hidden is not None or x.rank > 0, same(axis[:3], ("scalar", "index", ())))
    t.demands.append(inside((axis.at(()),), (len(x.extents),)))
    return scalar("index", picked(x.extents or (0,), axis.at(())))


@means(ops.Rank)
def _rank(t: Typing, x: Tensor) -> Tensor:
    a_tensor(t, x, may_be_unranked=True)
    return scalar("index", len(x.extents))


@means(ops.Empty, ranks={0: 0}, shape=as_long_as("sizes"))
def _empty(t: Typing, indices: list[Tensor], element: Term, sizes: Index, shape: Index) -> Tensor:
    t.need(fills(shape, sizes, range(len(sizes))))
    return declared(t, element, shape, sizes_of(t, indices, sizes), lambda _: POISON)
