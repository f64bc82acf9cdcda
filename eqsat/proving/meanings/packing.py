"""Block-scaled casts, and bits regrouped into other elements."""

from eqsat.ir import ops
from eqsat.proving.logic import Term, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.table import means
from eqsat.proving.tensors import Index, Tensor, Typing, over


@means(ops.FromBlockScaled)
def _from_block_scaled(t: Typing, data: Tensor, scales: Tensor, element: Term) -> Tensor:
    t.need(data.rank == scales.rank > 0, same((data.container, scales.container), ("tensor", "tensor")))
    t.need(data.shape[-1] >= 0, same(scales.element, ops.SCALE))
    t.need(same(data.shape, (*scales.shape[:-1], scales.shape[-1] * ops.BLOCK)))
    t.acceptances.append(unknown("dequantizes", data.element, scales.element, element) == 1)

    def at(i: Index) -> Term:
        return unknown("scaled", data.element, element, data.at(i), scales.at((*i[:-1], over(i[-1], ops.BLOCK))))

    return Tensor("tensor", element, data.shape, at)
