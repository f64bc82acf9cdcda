"""What the tensor dialect's ops share, where their extents, offsets or indices may be known only at run time."""

from collections.abc import Callable, Sequence

from eqsat.proving.logic import Term, all_of, any_of, either, negated, picked, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.tensors import POISON, Index, Tensor, Typing


def may_agree(one: Index, other: Index) -> Term:
    pairs = zip(one, other, strict=False)
    return len(one) == len(other) and all_of(any_of([same(a, b), a < 0, b < 0]) for a, b in pairs)


def fills(shape: Index, sizes: Index, kept: Sequence[int]) -> Term:
    if len(kept) != len(shape) or list(kept) != sorted(set(kept)):
        return False
    rest_are_ones = all_of(same(size, 1) for axis, size in enumerate(sizes) if axis not in kept)
    pairs = zip(shape, kept, strict=True)
    return all_of([rest_are_ones, *(any_of([extent < 0, same(extent, sizes[axis])]) for extent, axis in pairs)])


def a_tensor(t: Typing, x: Tensor, may_be_unranked: bool = False) -> None:
    t.need(may_be_unranked if x.hidden is not None else same(x.container, "tensor"))


def numbers_of(t: Typing, indices: list[Tensor], entries: Index) -> Index:
    """A negative entry names an index operand."""
    t.need(*(same(x[:3], ("scalar", "index", ())) for x in indices), *(each >= -len(indices) for each in entries))
    lanes = [x.at(()) for x in indices]
    numbers = tuple(either(each >= 0, each, picked(lanes, -each - 1)) for each in entries) if lanes else entries
    t.demands += [negated(same(each, POISON)) for each in numbers]
    return numbers


def sizes_of(t: Typing, indices: list[Tensor], entries: Index) -> Index:
    sizes = numbers_of(t, indices, entries)
    t.demands += [size >= 0 for size in sizes]
    return sizes


def declared(t: Typing, element: Term, shape: Index, extents: Index, at: Callable[[Index], Term]) -> Tensor:
    """A tensor that has these extents at run time, and says `shape` of them. Each unknown one has a new identity."""
    if len(shape) != len(extents):
        t.demands.append(False)
        extents, at = (0,) * len(shape), lambda _: POISON
    identities = []
    for stated, extent in zip(shape, extents, strict=True):
        t.demands.append(any_of([stated < 0, same(stated, extent)]))
        identity = t.fresh("unknown extent")
        t.path.assume(all_of([identity < 0, unknown("extent", identity) == extent]))
        identities.append(either(stated < 0, identity, stated))
    return Tensor("tensor", element, tuple(identities), at)


def scalar(element: Term, lane: Term) -> Tensor:
    return Tensor("scalar", element, (), lambda _: lane)
