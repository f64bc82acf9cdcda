"""Pairs of ops that Mosaic compiles as one, and its packing of words."""

from collections.abc import Callable

from eqsat.ir import ops
from eqsat.ir.elements import width
from eqsat.proving.logic import Term, all_of, any_of, implies, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.layout import reshaped, shape_cast, transpose
from eqsat.proving.meanings.reductions import reduced, with_unit_axes
from eqsat.proving.meanings.table import ascending_axes, means
from eqsat.proving.tensors import POISON, Index, Tensor, Typing, either_name, inside


def _groups_and_rows_swapped(t: Typing, x: Tensor) -> Tensor:
    return transpose(t, x, (*range(x.rank - 3), x.rank - 2, x.rank - 3, x.rank - 1))


@means(ops.SplitLanes)
def _split_lanes(t: Typing, x: Tensor, count: Term) -> Tensor:
    t.need(x.rank >= 2, count > 0)
    t.shaped(x)
    lanes, spare = t.divided(x.shape[-1], count)
    t.need(same(spare, 0))
    t.path.assume(implies(all_of([count > 0, same(spare, 0)]), same(count * lanes, x.shape[-1])))
    for one, other in t.path.products:  # the solver is slow to divide them again
        is_that = all_of([count > 0, same((one, one * other), (count, x.shape[-1]))])
        t.path.assume(implies(is_that, same((lanes, spare), (other, 0))))
    t.static(x.shape)
    shape = (*x.shape[:-1], count, lanes)
    return _groups_and_rows_swapped(t, x.like(shape, reshaped(t, x, shape)))


@means(ops.JoinLanes)
def _join_lanes(t: Typing, x: Tensor) -> Tensor:
    t.need(x.rank >= 3)
    t.static(x.shape)
    *leading, count, rows, lanes = x.shape
    return shape_cast(t, _groups_and_rows_swapped(t, x), (*leading, rows, count * lanes))


@means(ops.ReduceFrom, axes=ascending_axes())
def _reduce_from(t: Typing, x: Tensor, operation: Term, axes: Index, start: Term) -> Tensor:
    t.need(len(axes) < x.rank)
    t.static(x.shape)
    t.path.assume(start > POISON)
    return with_unit_axes(t, x, axes, reduced(t, x, operation, axes, lambda _: start))


def _word_for(packed: Term) -> Term:
    return either_name(same(packed, "bf16"), "f32", "i32")


def _fills_a_word(packed: Term, test: Callable[[int], Term]) -> Term:
    """Whether `packed` is a type that is packed, and the test holds of how many there are in a word."""
    return any_of(all_of([same(packed, each), test(32 // width(each))]) for each in ops.WORDS)


@means(ops.Pack)
def _pack(t: Typing, first: Tensor, second: Tensor, rest: list[Tensor], packed: Term) -> Tensor:
    parts = [first, second, *rest]
    t.need(*(same(x[:3], ("vector", first.element, first.shape)) for x in parts))
    t.acceptances += [same(first.element, _word_for(packed)), _fills_a_word(packed, lambda count: count == len(parts))]
    return Tensor("vector", "i32", first.shape, lambda i: unknown("pack", packed, *(x.at(i) for x in parts)))


@means(ops.Unpack)
def _unpack(t: Typing, x: Tensor, packed: Term, place: Term) -> Tensor:
    t.need(same(x.container, "vector"))
    t.acceptances += [same(x.element, "i32"), _fills_a_word(packed, lambda count: inside((place,), (count,)))]
    return Tensor("vector", _word_for(packed), x.shape, lambda i: unknown("unpack", packed, place, x.at(i)))
