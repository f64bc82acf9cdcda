"""Ops without operands."""

from collections.abc import Callable

from eqsat.ir import ops
from eqsat.proving.logic import Term, any_of, either, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.table import means
from eqsat.proving.tensors import POISON, Index, Tensor, Typing


def _source(t: Typing, container: Term, element: Term, shape: Index, at: Callable[[Index], Term]) -> Tensor:
    t.static(shape)
    t.need(any_of([same(container, "vector"), same(container, "tensor"), not shape and same(container, "scalar")]))
    return Tensor(container, element, shape, at)


@means(ops.Constant)
def _constant(t: Typing, container: Term, element: Term, shape: Index, bits: Term) -> Tensor:
    t.path.assume(bits > POISON)
    return _source(t, container, element, shape, lambda _: bits)


@means(ops.Iota)
def iota(t: Typing, container: Term, element: Term, shape: Index, axis: Term) -> Tensor:
    along, is_vector = t.axis(axis, len(shape)), same(container, "vector")  # a tensor may count in floats
    return _source(
        t, container, element, shape, lambda i: either(is_vector, i[along], unknown("count", element, i[along]))
    )


@means(ops.Poison)
def _poison(t: Typing, container: Term, element: Term, shape: Index) -> Tensor:
    return _source(t, container, element, shape, lambda _: POISON)
