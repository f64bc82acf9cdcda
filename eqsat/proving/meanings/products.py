"""Matrix products."""

from eqsat.ir import ops
from eqsat.proving.logic import Term, all_of, any_of, same
from eqsat.proving.meanings.table import means
from eqsat.proving.tensors import Index, Tensor, Typing


def check_elements(t: Typing, lhs: Tensor, rhs: Tensor, element: Term) -> None:
    families = [t.family(each) for each in (lhs.element, rhs.element, element)]
    t.acceptances.append(any_of(all_of(same(each, name) for each in families) for name in ("float", "integer")))


def _swapped(t: Typing, x: Tensor, flag: Term) -> Tensor:
    def swap(entries: Index) -> Index:
        return entries[:-2] + entries[-2:][::-1]

    return x if t.path.decide(same(flag, 0)) else x.like(swap(x.shape), lambda i: x.at(swap(i)))


def _product(t: Typing, lhs: Tensor, rhs: Tensor, element: Term, precision: Term, start: Tensor | None) -> Tensor:
    t.shaped(lhs)
    t.need(same(lhs.container, rhs.container), lhs.rank == rhs.rank >= 2)
    t.need(same((*lhs.shape[:-2], lhs.shape[-1]), rhs.shape[:-1]))
    check_elements(t, lhs, rhs, element)

    def at(i: Index) -> Term:
        def item(k: Index) -> Term:
            factors = t.number(lhs.element, lhs.at(i[:-1] + k)), t.number(rhs.element, rhs.at(i[:-2] + k + i[-1:]))
            return t.product(*factors)

        first = t.number(element, start.at(i)) if start else 0
        return t.sum(element, precision, first, lhs.shape[-1:], item)

    return Tensor(lhs.container, element, (*lhs.shape[:-1], rhs.shape[-1]), at)


@means(ops.Dot)
def _dot(t: Typing, lhs: Tensor, rhs: Tensor, element: Term) -> Tensor:
    return _product(t, lhs, rhs, element, "dot", None)


@means(ops.Matmul)
def _matmul(
    t: Typing, lhs: Tensor, rhs: Tensor, total: Tensor, swaps_lhs: Term, swaps_rhs: Term, precision: Term
) -> Tensor:
    t.need(lhs.rank == rhs.rank == total.rank)
    result = _product(t, _swapped(t, lhs, swaps_lhs), _swapped(t, rhs, swaps_rhs), total.element, precision, total)
    t.need(same(result[:3], total[:3]))
    return result
