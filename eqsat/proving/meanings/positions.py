"""Ops that name single positions of a vector."""

import math
from collections.abc import Callable

from eqsat.ir import ops
from eqsat.proving.logic import Term, all_of, either, picked, same
from eqsat.proving.meanings.boxes import concat
from eqsat.proving.meanings.layout import shape_cast
from eqsat.proving.meanings.table import means
from eqsat.proving.tensors import POISON, Index, Tensor, Typing, flat, inside, over


@means(ops.Shuffle)
def _shuffle(t: Typing, x: Tensor, y: Tensor, mask: Index) -> Tensor:
    t.alike(x, y)
    t.shaped(x)
    t.static(x.shape + y.shape)
    rows = concat(t, *(each if each.rank else each.like((1,), lambda _, z=each: z.at(())) for each in (x, y)), 0)  # type: ignore[call-arg, misc]
    t.need(bool(mask), *(all_of([lane >= -1, lane < rows.shape[0]]) for lane in mask))

    def at(index: Index) -> Term:
        lane = picked(mask, index[0])
        return either(lane < 0, POISON, rows.at((lane, *index[1:])))

    return x.like((len(mask), *rows.shape[1:]), at)


def _position(t: Typing, whole: Tensor, indices: list[Tensor], position: Index) -> Index:
    t.shaped(whole)
    t.static(whole.shape)
    t.need(len(position) <= whole.rank)
    t.need(*(same((x.container, x.element, x.shape), ("scalar", "index", ())) for x in indices))
    found, used = [], 0
    for place, extent in zip(position, whole.shape, strict=False):
        t.need(place >= ops.DYNAMIC, place < extent)
        is_dynamic = same(place, ops.DYNAMIC)
        found.append(either(is_dynamic, picked([x.at(()) for x in indices], used), place) if indices else place)
        used = used + either(is_dynamic, 1, 0)
    t.need(same(used, len(indices)))
    return tuple(found)


@means(ops.ExtractAt, ranks={1: 0})
def _extract_at(t: Typing, x: Tensor, indices: list[Tensor], position: Index) -> Tensor:
    place, rest = _position(t, x, indices, position), x.shape[len(position) :]
    part = x.like(rest, lambda i: either(inside(place, x.shape), x.at(place + i), POISON))
    return part if rest else part._replace(container="scalar")


@means(ops.InsertAt, ranks={2: 0})
def _insert_at(t: Typing, part: Tensor, whole: Tensor, indices: list[Tensor], position: Index) -> Tensor:
    place, depth = _position(t, whole, indices, position), len(position)
    rest = whole.shape[depth:]
    t.need(
        same((part.container, part.element, part.shape), (whole.container if rest else "scalar", whole.element, rest))
    )

    def at(i: Index) -> Term:
        return either(
            inside(place, whole.shape), either(same(i[:depth], place), part.at(i[depth:]), whole.at(i)), POISON
        )

    return whole.like(whole.shape, at)


@means(ops.FromElements)
def _from_elements(t: Typing, items: list[Tensor], shape: Index) -> Tensor:
    t.need(bool(items), same(math.prod(shape), len(items)), *(extent > 0 for extent in shape))
    t.need(*(same((x.container, x.element, x.shape), ("scalar", items[0].element, ())) for x in items))
    return Tensor("vector", items[0].element, shape, lambda i: picked([x.at(()) for x in items], flat(i, shape)))


@means(ops.Interleave)
def _interleave(t: Typing, even: Tensor, odd: Tensor) -> Tensor:
    t.alike(even, odd)
    t.need(same(even.container, "vector"), same(even.shape, odd.shape))
    *rows, lanes = even.shape or (1,)

    def at(index: Index) -> Term:
        source = (*index[:-1], over(index[-1], 2))[: even.rank]
        return either(same(index[-1] % 2, 0), even.at(source), odd.at(source))

    return even.like((*rows, 2 * lanes), at)


@means(ops.Deinterleave)
def _deinterleave(t: Typing, x: Tensor) -> Callable[[Term], Tensor]:
    *rows, lanes = x.shape or (1,)
    t.need(same(x.container, "vector"), same(lanes % 2, 0))

    def result(parity: Term) -> Tensor:
        t.need(inside((parity,), (2,)))
        return x.like((*rows, over(lanes, 2)), lambda i: x.at((*i[:-1], 2 * i[-1] + parity)))

    return result


@means(ops.ToElements)
def _to_elements(t: Typing, x: Tensor) -> Callable[[Term], Tensor]:
    size = math.prod(x.shape)
    t.need(same(x.container, "vector"), size > 1)
    row = shape_cast(t, x, (size,))

    def result(place: Term) -> Tensor:
        t.need(inside((place,), (size,)))
        return Tensor("scalar", x.element, (), lambda _: row.at((place,)))

    return result


@means(ops.Extract)
def _extract(t: Typing, x: Tensor, position: Index) -> Tensor:
    return _extract_at(t, x, [], position)


@means(ops.Insert)
def _insert(t: Typing, part: Tensor, whole: Tensor, position: Index) -> Tensor:
    return _insert_at(t, part, whole, [], position)
