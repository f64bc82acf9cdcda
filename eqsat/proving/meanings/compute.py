"""Ops that compute lane by lane."""

from collections.abc import Sequence
from typing import Any

from eqsat.ir import ops
from eqsat.proving.logic import Term, all_of, any_of, either, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.table import means
from eqsat.proving.tensors import Index, Tensor, Typing, stretched_at


def common_shape(t: Typing, operands: Sequence[Tensor]) -> Index:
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


@means(ops.Unary, ops.Binary, ops.Ternary)
def elementwise(t: Typing, *columns: Any) -> Tensor:
    *operands, operation, element = columns
    elements = [x.element for x in operands]
    if len(operands) > 1:
        t.acceptances.append(same(*elements[-2:]))
    t.acceptances.append(t.accepts(operation, element, *elements))

    def at(index: Index) -> Term:
        return t.apply(operation, element, elements[-1], *(stretched_at(x, index) for x in operands))

    return Tensor(operands[0].container, element, common_shape(t, operands), at)


@means(ops.ShiftedProduct)
def _shifted_product(t: Typing, x: Tensor, y: Tensor, shift: Tensor, element: Term) -> Tensor:
    t.need(same(x.container, "tensor"), same((shift.container, shift.element, shift.shape), ("tensor", "i8", (1,))))
    t.acceptances.append(unknown("multiplies", x.element, y.element, element) == 1)

    def at(index: Index) -> Term:
        return unknown("product", x.element, element, stretched_at(x, index), stretched_at(y, index), shift.at((0,)))

    return Tensor("tensor", element, common_shape(t, (x, y)), at)


@means(ops.Choose)
def _choose(t: Typing, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    t.need(same(condition.container, "scalar"), condition.rank == 0, same(x.shape, y.shape))
    t.acceptances.append(same(condition.element, "i1"))
    t.shaped(x)
    t.alike(x, y)
    return x.like(x.shape, lambda index: unknown("choose", x.element, condition.at(()), x.at(index), y.at(index)))
