"""Arithmetic with a second result."""

from collections.abc import Callable

from eqsat.ir import ops
from eqsat.proving.logic import Term, any_of, same
from eqsat.proving.meanings.compute import elementwise
from eqsat.proving.meanings.table import means
from eqsat.proving.tensors import Tensor, Typing, either_name


@means(ops.Extended)
def _extended(t: Typing, x: Tensor, y: Tensor, operation: Term) -> Callable[[Term], Tensor]:
    t.need(same((x.container, x.shape), (y.container, y.shape)))
    t.acceptances.append(any_of(same(operation, each) for each in ops.LOW_HALVES))
    is_sum = same(operation, "carry")
    low = elementwise(t, x, y, either_name(is_sum, "addi", "muli"), x.element)
    high = elementwise(t, x, y, operation, either_name(is_sum, "i1", x.element))
    return lambda place: (low, high)[t.axis(place, 2)]
