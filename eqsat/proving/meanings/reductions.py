"""Ops that combine the elements along some axes."""

from collections.abc import Callable

from eqsat.ir import ops
from eqsat.ir.operations import IDEMPOTENT, REDUCTIONS
from eqsat.proving.logic import Term, all_of, any_of, either, implies, is_known, negated, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.table import ascending_axes, means, twin_of
from eqsat.proving.tensors import POISON, Index, Tensor, Typing

NO_START = POISON - 1  # and so no element
_OWN_START = POISON - 2  # of a `Reduce` whose operation has flags, or whose element has no neutral value


@twin_of(ops.neutral_start)
def neutral_start(operation: Term, element: Term) -> tuple[Term, Term]:
    """Its value is left open: rules and `Reduce` ask the same function."""
    if is_known(operation) and is_known(element):
        bits = ops.neutral_start(operation, element)
        return bits is not None, bits or 0
    return unknown("has a start", operation, element) == 1, unknown("start", operation, element)


def reduced(
    t: Typing, x: Tensor, operation: Term, axes: Index, start: Callable[[Index], Term], is_neutral: Term = False
) -> Tensor:
    """Without the axes. `start` gives what comes before the elements, and `is_neutral` whether that changes nothing."""
    t.shaped(x)
    along = [t.axis(each, x.rank) for each in axes]
    t.need(along == sorted(set(along)))
    t.acceptances += [unknown("reduces", operation) == 1, t.accepts(operation, x.element, x.element, x.element)]
    kept, extents = [axis for axis in range(x.rank) if axis not in along], tuple(x.shape[axis] for axis in along)
    has_no_flags = any_of(same(operation, each) for each in REDUCTIONS)

    def at(index: Index) -> Term:
        def item(place: Index) -> Term:
            by_axis = dict(zip(kept + along, index + place, strict=True))
            return x.at(tuple(by_axis[axis] for axis in range(x.rank)))

        first, only, is_one = start(index), item((0,) * len(along)), same(extents, (1,) * len(along))
        is_idempotent = any_of(same(operation, each) for each in IDEMPOTENT)
        total = t.fold(("reduce", operation, x.element, first), extents, item, is_idempotent)
        has_start = negated(same(first, NO_START))
        t.definitions.append(implies(all_of([is_one, has_no_flags, implies(has_start, is_neutral)]), same(total, only)))
        if has_start is not False:
            combined = t.apply(operation, x.element, x.element, first, only)
            t.definitions.append(implies(all_of([is_one, first >= POISON]), same(total, combined)))
        return total

    return Tensor(x.container if kept else "scalar", x.element, tuple(x.shape[axis] for axis in kept), at)


def with_unit_axes(t: Typing, x: Tensor, axes: Index, result: Tensor) -> Tensor:
    along = [t.axis(each, x.rank) for each in axes]
    shape = [1 if axis in along else extent for axis, extent in enumerate(x.shape)]
    return x.like(shape, lambda i: result.at(tuple(at for axis, at in enumerate(i) if axis not in along)))


@means(ops.Reduce, axes=ascending_axes())
def _reduce(t: Typing, x: Tensor, operation: Term, axes: Index) -> Tensor:
    has_start, bits = neutral_start(operation, x.element)
    start = either(has_start, bits, _OWN_START)
    result = reduced(t, x, operation, axes, lambda _: start, negated(same(operation, "addf")))
    return with_unit_axes(t, x, axes, result)


@means(ops.ReduceAway, axes=ascending_axes())
def _reduce_away(t: Typing, x: Tensor, operation: Term, axes: Index) -> Tensor:
    return reduced(t, x, operation, axes, lambda _: NO_START)


def _lanes_of(t: Typing, x: Tensor) -> Callable[[Index], Term]:
    def at(index: Index) -> Term:
        lane = x.at(index)
        t.definitions.append(lane >= POISON)
        return lane

    return at


@means(ops.ReduceInto, axes=ascending_axes())
def _reduce_into(t: Typing, x: Tensor, accumulator: Tensor, operation: Term, axes: Index) -> Tensor:
    result = reduced(t, x, operation, axes, _lanes_of(t, accumulator))
    t.need(same(result[:3], accumulator[:3]))
    return result


@means(ops.ReduceWith, ranks={1: 0}, axes=ascending_axes())
def _reduce_with(t: Typing, x: Tensor, start: Tensor, operation: Term, axes: Index) -> Tensor:
    t.need(same(x.container, "tensor"), same(start[:3], ("tensor", x.element, ())))
    return reduced(t, x, operation, axes, lambda _: _lanes_of(t, start)(()))._replace(container="tensor")
