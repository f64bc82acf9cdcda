"""What the kinds that move elements mean to the solver: their types, and each result as a function of its index.

An element is a number that stands for its bits, and an operation is some function of its operands. Each entry of
MEANINGS follows its kind's `infer` and `run`.
"""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from eqsat.egraph import schema
from eqsat.ir import Kind, ops
from eqsat.proving.logic import Term, Unsupported, all_of, any_of, either, implies, is_known, picked, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.paths import Path

type Index = tuple[Term, ...]

POISON = -(2**70)
_DYNAMIC = -2


class Tensor(NamedTuple):
    container: Term
    element: Term
    shape: Index
    at: Callable[[Index], Term]

    @property
    def rank(self) -> int:
        return len(self.shape)

    def like(self, shape: Sequence[Term], at: Callable[[Index], Term]) -> "Tensor":
        return Tensor(self.container, self.element, tuple(shape), at)


class Mistyped(Exception):
    """The term has no type on this path."""


class Typing:
    """Collects what a term's type needs. That is given on a left side, and to be shown on a right side."""

    def __init__(self, path: Path, is_static: bool) -> None:
        self.path, self.is_static = path, is_static
        self.needs: list[Term] = []
        self.acceptances: list[Term] = []  # that operations take their elements
        self.definitions: list[Term] = []  # of the indices that reshapes have read at

    def need(self, *conditions: Term) -> None:
        if any(each is False for each in conditions):
            raise Mistyped
        self.needs += conditions

    def shaped(self, *operands: Tensor) -> None:
        self.need(*(any_of(same(x.container, each) for each in ("vector", "tensor")) for x in operands))

    def static(self, shape: Index) -> None:
        self.need(*(extent >= 0 for extent in shape))

    def alike(self, x: Tensor, y: Tensor) -> None:
        self.need(same(x.container, y.container), x.rank == y.rank)
        self.acceptances.append(same(x.element, y.element))

    def axis(self, number: Term, rank: int) -> int:
        found = self.path.pin(number, rank)
        if found is None:
            raise Mistyped
        return found


def inside(index: Index, shape: Index) -> Term:
    return all_of(test for at, extent in zip(index, shape, strict=False) for test in (at >= 0, at < extent))


def flat(index: Index, shape: Index) -> Term:
    offset = index[0] if index else 0
    for at, extent in zip(index[1:], shape[1:], strict=True):
        offset = offset * extent + at
    return offset


def _with(index: Index, axis: int, value: Term) -> Index:
    return (*index[:axis], value, *index[axis + 1 :])


def _over(number: Term, divisor: Term) -> Term:
    """Of numbers that are not negative."""
    return number // max(divisor, 1) if is_known(number) and is_known(divisor) else number / divisor


def _modulo(number: Term, divisor: Term) -> Term:
    return number % (max(divisor, 1) if is_known(divisor) else divisor)


def stretched_at(x: Tensor, index: Index) -> Term:
    pairs = zip(index[len(index) - x.rank :], x.shape, strict=True)
    return x.at(tuple(either(same(extent, 1), 0, at) for at, extent in pairs))


def _common_shape(t: Typing, operands: Sequence[Tensor]) -> Index:
    first, shape = operands[0], operands[0].shape
    for other in operands[1:]:
        t.need(other.rank == first.rank, same(other.container, first.container))
        t.need(any_of([same(first.container, "tensor"), same(shape, other.shape)]))
        extents = []
        for a, b in zip(shape, other.shape, strict=True):
            fits, takes_other = [same(a, b), same(a, 1), same(b, 1)], same(a, 1)
            if not t.is_static:
                fits += [all_of([a < 0, b > 1]), all_of([b < 0, a > 1])]
                takes_other = any_of([takes_other, fits[3]])
            t.need(any_of(fits))
            extents.append(either(takes_other, b, a))
        shape = tuple(extents)
    return shape


def _elementwise(t: Typing, *columns: Any) -> Tensor:
    *operands, operation, element = columns
    elements = [x.element for x in operands]
    t.acceptances.append(unknown("accepts", operation, element, *elements) == 1)
    if len(operands) > 1:
        t.acceptances.append(same(*elements[-2:]))

    def at(index: Index) -> Term:
        lanes = [stretched_at(x, index) for x in operands]
        spreads = len(lanes) < 3 and any_of(same(lane, POISON) for lane in lanes)
        return either(spreads, POISON, unknown("apply", operation, element, elements[-1], *lanes))

    return Tensor(operands[0].container, element, _common_shape(t, operands), at)


def _shifted_product(t: Typing, x: Tensor, y: Tensor, shift: Tensor, element: Term) -> Tensor:
    t.need(same(x.container, "tensor"), same((shift.container, shift.element, shift.shape), ("tensor", "i8", (1,))))
    t.acceptances.append(unknown("multiplies", x.element, y.element, element) == 1)

    def at(index: Index) -> Term:
        return unknown("product", x.element, element, stretched_at(x, index), stretched_at(y, index), shift.at((0,)))

    return Tensor("tensor", element, _common_shape(t, (x, y)), at)


def _add_pointer(t: Typing, pointers: Tensor, offsets: Tensor) -> Tensor:
    t.need(same((pointers.container, pointers.shape), (offsets.container, offsets.shape)))
    t.static(pointers.shape)
    t.acceptances.append(unknown("points", pointers.element, offsets.element) == 1)

    def at(index: Index) -> Term:
        start, steps = pointers.at(index), offsets.at(index)
        end = start + either(same(steps, 0), 0, unknown("bytes", pointers.element, offsets.element, steps))
        is_poison = any_of([same(start, POISON), same(steps, POISON)])
        t.definitions.append(any_of([is_poison, end != POISON]))
        return either(is_poison, POISON, end)

    return pointers.like(pointers.shape, at)


def _choose(t: Typing, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    t.need(same(condition.container, "scalar"), condition.rank == 0, same(x.shape, y.shape))
    t.acceptances.append(same(condition.element, "i1"))
    t.shaped(x)
    t.alike(x, y)
    return x.like(x.shape, lambda index: unknown("choose", x.element, condition.at(()), x.at(index), y.at(index)))


def _source(t: Typing, container: Term, element: Term, shape: Index, at: Callable[[Index], Term]) -> Tensor:
    t.static(shape)
    t.need(any_of([same(container, "vector"), same(container, "tensor"), not shape and same(container, "scalar")]))
    return Tensor(container, element, shape, at)


def _constant(t: Typing, container: Term, element: Term, shape: Index, bits: Term) -> Tensor:
    t.path.assume(bits > POISON)
    return _source(t, container, element, shape, lambda _: bits)


def _iota(t: Typing, container: Term, element: Term, shape: Index, axis: Term) -> Tensor:
    along, is_vector = t.axis(axis, len(shape)), same(container, "vector")  # a tensor may count in floats
    return _source(
        t, container, element, shape, lambda i: either(is_vector, i[along], unknown("count", element, i[along]))
    )


def _splat(t: Typing, x: Tensor, container: Term, shape: Index) -> Tensor:
    result = Tensor(container, x.element, shape, lambda _: x.at(()))
    t.need(same(x.container, "scalar"), x.rank == 0)
    t.shaped(result)
    t.static(shape)
    return result


def _broadcast(t: Typing, x: Tensor, shape: Index) -> Tensor:
    t.shaped(x)
    t.need(x.rank <= len(shape))
    pairs = zip(reversed(x.shape), reversed(shape), strict=False)
    t.need(*(any_of([same(old, new), all_of([same(old, 1), new >= 0])]) for old, new in pairs))
    t.static(shape if t.is_static else ())
    return x.like(shape, functools.partial(stretched_at, x))


def _tile(t: Typing, x: Tensor, multiples: Index) -> Tensor:
    t.shaped(x)
    t.need(len(multiples) == x.rank)
    t.need(*(any_of([same(n, 1), all_of([n > 1, extent >= 0])]) for extent, n in zip(x.shape, multiples, strict=True)))

    def wrapped(at: Term, extent: Term, times: Term) -> Term:
        """The plain cases spare the solver a division."""
        return either(same(times, 1), at, either(same(extent, 1), 0, _modulo(at, extent)))

    shape = [
        either(same(n, 1), old, either(same(old, 1), n, old * n)) for old, n in zip(x.shape, multiples, strict=True)
    ]
    return x.like(shape, lambda i: x.at(tuple(map(wrapped, i, x.shape, multiples))))


def _shape_cast(t: Typing, x: Tensor, shape: Index) -> Tensor:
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


def _transpose(t: Typing, x: Tensor, permutation: Index) -> Tensor:
    t.shaped(x)
    t.need(len(permutation) == x.rank)
    axes: list[int] = []
    for each in permutation:
        axes.append(t.axis(each, x.rank))
        t.need(axes[-1] not in axes[:-1])
    return x.like([x.shape[axis] for axis in axes], lambda i: x.at(tuple(i[axes.index(n)] for n in range(x.rank))))


def _reverse(t: Typing, x: Tensor, axis: Term) -> Tensor:
    t.shaped(x)
    along = t.axis(axis, x.rank)
    return x.like(x.shape, lambda i: x.at(_with(i, along, x.shape[along] - 1 - i[along])))


def _roll(t: Typing, x: Tensor, shift: Term, axis: Term) -> Tensor:
    t.shaped(x)
    along = t.axis(axis, x.rank)
    extent = x.shape[along]
    t.need(inside((shift,), (extent,)))
    return x.like(x.shape, lambda i: x.at(_with(i, along, i[along] - shift + either(i[along] < shift, extent, 0))))


def _box(t: Typing, whole: Tensor, starts: Index, sizes: Index) -> None:
    t.shaped(whole)
    t.need(len(starts) == len(sizes) == whole.rank)
    for start, size, extent in zip(starts, sizes, whole.shape, strict=True):
        fits = all_of([start >= 0, size >= 0, start + size <= extent])
        t.need(any_of([fits, not t.is_static and same((start, size), (0, extent))]))


def _slice(t: Typing, x: Tensor, starts: Index, sizes: Index) -> Tensor:
    _box(t, x, starts, sizes)
    return x.like(sizes, lambda i: x.at(tuple(map(operator.add, i, starts))))


def _overlaid(part: Tensor, starts: Index, other: Callable[[Index], Term]) -> Callable[[Index], Term]:
    def at(index: Index) -> Term:
        within, extra = tuple(map(operator.sub, index, starts)), len(index) - part.rank
        return either(inside(within, (1,) * extra + part.shape), part.at(within[extra:]), other(index))

    return at


def _pad(t: Typing, x: Tensor, filler: Tensor, before: Index, after: Index) -> Tensor:
    t.shaped(x)
    t.need(same((x.container, x.element), (filler.container, filler.element)), len(before) == len(after) == x.rank)
    t.need(filler.rank == 0 or same(filler.shape, (1,)))
    axes = list(zip(x.shape, before, after, strict=True))
    t.need(*(any_of([all_of(n >= 0 for n in axis), same(axis[1:], (0, 0))]) for axis in axes))
    return x.like(list(map(sum, axes)), _overlaid(x, before, lambda _: filler.at((0,) * filler.rank)))


def _insert_slice(t: Typing, part: Tensor, whole: Tensor, starts: Index) -> Tensor:
    t.need(same((part.container, part.element), (whole.container, whole.element)))
    _box(t, whole, starts, (1,) * (whole.rank - part.rank) + part.shape)
    return whole.like(whole.shape, _overlaid(part, starts, whole.at))


def _concat(t: Typing, x: Tensor, y: Tensor, axis: Term) -> Tensor:
    t.shaped(x)
    t.alike(x, y)
    along = t.axis(axis, x.rank)
    t.need(same(_with(x.shape, along, 0), _with(y.shape, along, 0)), x.shape[along] >= 0, y.shape[along] >= 0)
    cut = x.shape[along]
    shape = _with(x.shape, along, cut + y.shape[along])
    return x.like(shape, lambda i: either(i[along] < cut, x.at(i), y.at(_with(i, along, i[along] - cut))))


def _concat_all(t: Typing, parts: list[Tensor], axis: Term) -> Tensor:
    t.need(bool(parts))
    t.shaped(parts[0])
    along = t.axis(axis, parts[0].rank)
    t.need(parts[0].shape[along] >= 0)
    return functools.reduce(lambda x, y: _concat(t, x, y, along), parts)


def _shuffle(t: Typing, x: Tensor, y: Tensor, mask: Index) -> Tensor:
    t.alike(x, y)
    t.shaped(x)
    t.static(x.shape + y.shape)
    rows = _concat(t, *(each if each.rank else each.like((1,), lambda _, z=each: z.at(())) for each in (x, y)), 0)  # type: ignore[call-arg, misc]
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
        t.need(place >= _DYNAMIC, place < extent)
        is_dynamic = same(place, _DYNAMIC)
        found.append(either(is_dynamic, picked([x.at(()) for x in indices], used), place) if indices else place)
        used = used + either(is_dynamic, 1, 0)
    t.need(same(used, len(indices)))
    return tuple(found)


def _extract_at(t: Typing, x: Tensor, indices: list[Tensor], position: Index) -> Tensor:
    place, rest = _position(t, x, indices, position), x.shape[len(position) :]
    part = x.like(rest, lambda i: either(inside(place, x.shape), x.at(place + i), POISON))
    return part if rest else part._replace(container="scalar")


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


def _from_elements(t: Typing, items: list[Tensor], shape: Index) -> Tensor:
    t.need(bool(items), same(math.prod(shape), len(items)), *(extent > 0 for extent in shape))
    t.need(*(same((x.container, x.element, x.shape), ("scalar", items[0].element, ())) for x in items))
    return Tensor("vector", items[0].element, shape, lambda i: picked([x.at(()) for x in items], flat(i, shape)))


def _interleave(t: Typing, even: Tensor, odd: Tensor) -> Tensor:
    t.alike(even, odd)
    t.need(same(even.container, "vector"), same(even.shape, odd.shape))
    *rows, lanes = even.shape or (1,)

    def at(index: Index) -> Term:
        source = (*index[:-1], _over(index[-1], 2))[: even.rank]
        return either(same(index[-1] % 2, 0), even.at(source), odd.at(source))

    return even.like((*rows, 2 * lanes), at)


def _deinterleave(t: Typing, x: Tensor) -> Callable[[Term], Tensor]:
    *rows, lanes = x.shape or (1,)
    t.need(same(x.container, "vector"), same(lanes % 2, 0))

    def result(parity: Term) -> Tensor:
        t.need(inside((parity,), (2,)))
        return x.like((*rows, _over(lanes, 2)), lambda i: x.at((*i[:-1], 2 * i[-1] + parity)))

    return result


def _to_elements(t: Typing, x: Tensor) -> Callable[[Term], Tensor]:
    size = math.prod(x.shape)
    t.need(same(x.container, "vector"), size > 1)
    row = _shape_cast(t, x, (size,))

    def result(place: Term) -> Tensor:
        t.need(inside((place,), (size,)))
        return Tensor("scalar", x.element, (), lambda _: row.at((place,)))

    return result


def _from_block_scaled(t: Typing, data: Tensor, scales: Tensor, element: Term) -> Tensor:
    t.need(data.rank == scales.rank > 0, same((data.container, scales.container), ("tensor", "tensor")))
    t.need(data.shape[-1] >= 0, same(scales.element, ops.SCALE))
    t.need(same(data.shape, (*scales.shape[:-1], scales.shape[-1] * ops.BLOCK)))
    t.acceptances.append(unknown("dequantizes", data.element, scales.element, element) == 1)

    def at(i: Index) -> Term:
        return unknown("scaled", data.element, element, data.at(i), scales.at((*i[:-1], _over(i[-1], ops.BLOCK))))

    return Tensor("tensor", element, data.shape, at)


MEANINGS: dict[type[Kind], Callable[..., Any]] = {
    **dict.fromkeys((ops.Unary, ops.Binary, ops.Ternary), _elementwise),
    ops.ShiftedProduct: _shifted_product,
    ops.AddPointer: _add_pointer,
    ops.Choose: _choose,
    ops.Constant: _constant,
    ops.Poison: lambda t, *type: _source(t, *type, at=lambda _: POISON),  # type: ignore[misc]
    ops.Iota: _iota,
    ops.Identity: lambda _, x: x,
    ops.Splat: _splat,
    ops.Broadcast: _broadcast,
    ops.Tile: _tile,
    ops.ShapeCast: _shape_cast,
    ops.Transpose: _transpose,
    ops.Reverse: _reverse,
    ops.Roll: _roll,
    ops.Slice: _slice,
    ops.Pad: _pad,
    ops.InsertSlice: _insert_slice,
    ops.Concat: _concat,
    ops.ConcatAll: _concat_all,
    ops.Shuffle: _shuffle,
    ops.Extract: lambda t, x, position: _extract_at(t, x, [], position),
    ops.ExtractAt: _extract_at,
    ops.Insert: lambda t, part, whole, position: _insert_at(t, part, whole, [], position),
    ops.InsertAt: _insert_at,
    ops.FromElements: _from_elements,
    ops.ToElements: _to_elements,
    ops.Interleave: _interleave,
    ops.Deinterleave: _deinterleave,
    ops.FromBlockScaled: _from_block_scaled,
    schema.Result: lambda _, results, place: results(place),
    schema.Link: lambda _, first, rest: [first, *rest],
    schema.End: lambda _: [],
}
