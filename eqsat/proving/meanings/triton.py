"""Triton's pointers."""

from eqsat.ir import ops
from eqsat.proving.logic import Term, any_of, either, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.table import means
from eqsat.proving.tensors import POISON, Index, Tensor, Typing


@means(ops.AddPointer)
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
