"""Which contractions are worth making, and which products they are spelled as."""

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Condition
from eqsat.egraph.roles import is_source
from eqsat.egraph.values import Value
from eqsat.egraph.view_terms import View
from eqsat.ir import Shape, ops
from eqsat.ir.views import IndexMap, contractions
from eqsat.rulesets.schedule.turns import only, schedule
from eqsat.rulesets.schedule.views import map_of, operand

_EARLY = ("contraction_is_product", "contraction_is_matmul", "contraction_is_dot_general")
_OTHERS = (
    "contraction_is_product_as_stored",
    "contraction_is_plain_dot_general",
    "contraction_is_dot_general_around_larger",
    "contraction_is_contract",
)

schedule.skip("contraction_is_contract", dialects=["tpu"])


@only("view_into_contraction")
def changes_the_product(lhs: Value, v: View) -> Condition:
    """The operands go first, from left to right, so that there is no node for each mixture."""
    if lhs.kind is ops.View:
        product = operand(lhs)
        return ~v.is_reshape(product.shape) & ~v.repeats & is_source(operand(product)) & is_source(operand(product, 1))
    first, second = operand(lhs), operand(lhs, 1)
    if first.kind is ops.View:
        return v.repeats | v.reorders | ~is_source(first)
    return is_source(first) & (v.repeats | v.reorders | ~is_source(second))


@only(*_EARLY, *_OTHERS)
def has_taken_in_its_views(a: Value, b: Value) -> Condition:
    return is_source(a) & is_source(b)


@computed(Condition)
def _is_in_order(rows: IndexMap, columns: IndexMap) -> bool:
    product = contractions.as_matrices(rows, columns, False)
    return product is not None and not product.result.reorders


def _is_swapped(a: Value, rhs: Value) -> bool:
    return operand(operand(operand(rhs))).key != a.key


@schedule.until_last
@only(*_EARLY)
def gives_the_result_in_order(a: Value, left: View, right: View, rhs: Value) -> Condition:
    """Otherwise each product would send a transpose through the whole program."""
    if _is_swapped(a, rhs):
        return ~_is_in_order(left, right) & _is_in_order(right, left)
    return _is_in_order(left, right)


@only("contraction_is_product", "contraction_is_product_as_stored", dialects=["tosa"])
def swaps_without_a_transpose(a: Value, rhs: Value) -> Condition | None:
    """A lone matrix is usually a weight, whose transpose a back end folds. That of the product it must run."""
    return ~map_of(rhs).reorders | (operand(rhs).shape[0] != 1) if _is_swapped(a, rhs) else None


@computed(Condition)
def _reads_less(rows: IndexMap, columns: IndexMap, lhs: Shape, rhs: Shape) -> bool:
    return rows.selects(lhs) or columns.selects(rhs)


@schedule.until_last
@only(*_EARLY, unless=["tpu"])
def passes_a_slice_on(a: Value, b: Value, left: View, right: View) -> Condition:
    """Any other view of an operand that can pay has been taken in already."""
    return _reads_less(left, right, a.shape, b.shape)
