"""A matrix product is a contraction, which takes in any view. Each element stays the same sum of the same products."""

from collections.abc import Iterator

from eqsat.egraph.computed import Interned, computed
from eqsat.egraph.expressions import Text, text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import Value, dot
from eqsat.egraph.view_terms import View, contraction, field, view
from eqsat.ir import Shape
from eqsat.ir.views import IndexMap, contractions

products = RuleSet("products")
batched = RuleSet("products", dialects=["tosa"])

_DEFAULT = text("default")
_as_batched_product = computed(Interned)(contractions.as_batched_product)


@computed(View)
def _operand_of_dot(lhs: Shape, rhs: Shape, side: int) -> IndexMap | None:
    return None if 0 in lhs + rhs else contractions.of_dot(lhs, rhs)[side]


@computed(View)
def _seen_through(outer: IndexMap, operand: IndexMap) -> IndexMap | None:
    return outer.with_inner_axis(operand.extents[-1]).after(operand)


@batched.rule
def product_is_contraction(a: Value, b: Value, element: Text) -> Rewrite:
    """Each operand is repeated along the other's free axis."""
    maps = [_operand_of_dot(a.shape, b.shape, side) for side in (0, 1)]
    return rewrite(dot(a, b, element), to=contraction(a, b, maps[0], maps[1], element, _DEFAULT)).even_if_dynamic()


@products.rule
def view_into_contraction(
    a: Value, b: Value, x: Value, left: View, right: View, v: View, element: Text, settings: Text
) -> Iterator[Rewrite]:
    """A view of an operand is part of that operand's map, and a view of the result is part of both."""

    def of(a: Value, b: Value, left: View, right: View) -> Value:
        return contraction(a, b, left, right, element, settings)

    for lhs, rhs in (
        (of(view(x, v), b, left, right), of(x, b, left @ v, right)),
        (of(a, view(x, v), left, right), of(a, x, left, right @ v)),
        (view(of(a, b, left, right), v), of(a, b, _seen_through(v, left), _seen_through(v, right))),
    ):
        yield rewrite(lhs, to=rhs).even_if_dynamic()


def _as_dots(a: Value, b: Value, left: View, right: View, element: Text, as_stored: bool) -> Iterator[Rewrite]:
    for (x, x_map), (y, y_map) in (((a, left), (b, right)), ((b, right), (a, left))):
        product = _as_batched_product(x_map, y_map, as_stored)
        rows, columns, result = (field(View, product, name) for name in ("lhs", "rhs", "result"))
        rhs = view(dot(view(x, rows), view(y, columns), element), result)
        yield rewrite(contraction(a, b, left, right, element, _DEFAULT), to=rhs).even_if_dynamic()


@batched.rule
def contraction_is_product(a: Value, b: Value, left: View, right: View, element: Text) -> Iterator[Rewrite]:
    """A digit that moves in both operands is a batch. One that an operand only repeats is a row or a column."""
    return _as_dots(a, b, left, right, element, as_stored=False)


@batched.rule
def contraction_is_product_as_stored(a: Value, b: Value, left: View, right: View, element: Text) -> Iterator[Rewrite]:
    """The batches, rows and columns may come in the operands' order instead of the result's."""
    return _as_dots(a, b, left, right, element, as_stored=True)
