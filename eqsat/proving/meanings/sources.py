"""Ops without operands."""

from collections.abc import Callable

from eqsat.ir import ops
from eqsat.ir.elements import family, width
from eqsat.proving.logic import Term, any_of, either, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.table import means
from eqsat.proving.tensors import POISON, Index, Tensor, Typing, inside


def _source(t: Typing, container: Term, element: Term, shape: Index, at: Callable[[Index], Term]) -> Tensor:
    t.static(shape)
    t.need(any_of([same(container, "vector"), same(container, "tensor"), not shape and same(container, "scalar")]))
    return Tensor(container, element, shape, at)


@means(ops.Constant)
def _constant(t: Typing, container: Term, element: Term, shape: Index, bits: Term) -> Tensor:
    t.path.assume(bits > POISON)
    if t.setting.elements:
        count = 2 ** width(t.known(element))
        if t.is_matching:  # as the reader holds it, in a signed word
            t.path.assume(inside((bits + 2**63 * (count == 2**64),), (count,)))
        bits = either(bits < 0, bits + count, bits) if t.is_matching else bits % count
    return _source(t, container, element, shape, lambda _: bits)


@means(ops.Iota)
def iota(t: Typing, container: Term, element: Term, shape: Index, axis: Term) -> Tensor:
    along, is_vector = t.axis(axis, len(shape)), same(container, "vector")  # a tensor may count in floats
    if t.setting.elements and family(name := t.known(element)) == "integer":
        t.path.assume(shape[along] < 2**31)
        t.limits.add("only where an iota's axis is shorter than 2^31")
        return _source(t, container, element, shape, lambda i: i[along] % 2 ** width(name))
    return _source(
        t, container, element, shape, lambda i: either(is_vector, i[along], unknown("count", element, i[along]))
    )


@means(ops.Poison)
def _poison(t: Typing, container: Term, element: Term, shape: Index) -> Tensor:
    return _source(t, container, element, shape, lambda _: POISON)
