"""A matrix product is a contraction, which takes in any view. Each element stays the same sum of the same products."""

from collections.abc import Callable, Iterator

from eqsat.egraph.computed import Interned, computed
from eqsat.egraph.expressions import Ints, Text, text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import dot, matmul
from eqsat.egraph.values import Value, term_of
from eqsat.egraph.view_terms import View, any_op, applied, contraction, field, view
from eqsat.ir import KINDS, Shape, ops
from eqsat.ir.views import IndexMap, contractions

products = RuleSet("products")
batched = RuleSet("products", dialects=["tosa"])
general = RuleSet("products", dialects=["stablehlo"])
indexed = RuleSet("products", dialects=["vector"])
matmuls = RuleSet("matmuls", dialects=["tpu", "tt"])

type Factor = Callable[[View, View], Interned]  # gives a `contractions.Product`
type Multiply = Callable[..., Value]  # makes the op from that, and from its operands

_DEFAULT = text("default")
_as_matrices, _as_stored = map(computed(Interned), (contractions.as_matrices, contractions.as_stored))
_around_larger = computed(Interned)(contractions.around_larger)


@computed(View)
def _spread_operand(op: ops.Product, lhs: Shape, rhs: Shape, side: int) -> IndexMap | None:
    return None if 0 in lhs + rhs else contractions.of_product(lhs, rhs, op.indices(len(lhs), len(rhs)))[side]


@computed(Text)
def _settings(op: ops.Product) -> object:
    return op.attributes.get("settings") or op.attributes.get("precision", "default")


@products.rule
def product_is_contraction(a: Value, b: Value, total: Value) -> Iterator[Rewrite]:
    """Each operand is repeated along the other's free axes."""
    for kind in [kind for kind in KINDS.values() if issubclass(kind, ops.Product)]:
        operands = (a, b, total)[: kind.arity]
        lhs, op = any_op(kind, *operands)
        left, right = (_spread_operand(op, a.shape, b.shape, side) for side in (0, 1))
        yield rewrite(lhs, to=contraction(operands, left, right, lhs.element, _settings(op))).even_if_dynamic()


@computed(View)
def _seen_through(outer: IndexMap, operand: IndexMap) -> IndexMap | None:
    return outer.with_inner_axis(operand.extents[-1]).after(operand)


@products.rule
def view_into_contraction(
    a: Value, b: Value, x: Value, total: Value, left: View, right: View, v: View, element: Text, settings: Text
) -> Iterator[Rewrite]:
    """A view of an operand is part of that operand's map, and a view of the result is part of both."""

    def of(left: View, right: View, *operands: Value) -> Value:
        return contraction(operands, left, right, element, settings)

    for rest in ([], [total]):
        inner = of(_seen_through(v, left), _seen_through(v, right), a, b, *(view(each, v) for each in rest))
        for lhs, rhs in (
            (of(left, right, view(x, v), b, *rest), of(left @ v, right, x, b, *rest)),
            (of(left, right, a, view(x, v), *rest), of(left, right @ v, a, x, *rest)),
            (view(of(left, right, a, b, *rest), v), inner),
        ):
            yield rewrite(lhs, to=rhs).even_if_dynamic()


def _spelled(lhs: Value, factor: Factor, multiply: Multiply) -> Iterator[Rewrite]:
    """As a view of a product of views, with the operands in either order."""
    *operands, left, right, _, _ = lhs.arguments
    a, b, *totals = (each for each in operands if isinstance(each, Value))
    assert isinstance(left, View) and isinstance(right, View)
    for (x, x_map), (y, y_map) in (((a, left), (b, right)), ((b, right), (a, left))):
        product = factor(x_map, y_map)
        rows, columns, result = (field(View, product, name) for name in ("lhs", "rhs", "result"))
        started = (view(each, result.inverse(field(Ints, product, "shape"))) for each in totals)
        yield rewrite(lhs, to=view(multiply(product, view(x, rows), view(y, columns), *started), result))


@batched.rule
def contraction_is_product(a: Value, b: Value, left: View, right: View, element: Text) -> Iterator[Rewrite]:
    """A digit that moves in both operands is a batch. One that an operand only repeats is a row or a column."""
    lhs = contraction((a, b), left, right, element, _DEFAULT)
    for each in _spelled(lhs, lambda *maps: _as_matrices(*maps, False), lambda _, x, y: dot(x, y, element)):
        yield each.even_if_dynamic()


@batched.rule
def contraction_is_product_as_stored(a: Value, b: Value, left: View, right: View, element: Text) -> Iterator[Rewrite]:
    """The batches, rows and columns may come in the operands' order instead of the result's."""
    lhs = contraction((a, b), left, right, element, _DEFAULT)
    for each in _spelled(lhs, lambda *maps: _as_matrices(*maps, True), lambda _, x, y: dot(x, y, element)):
        yield each.even_if_dynamic()


@matmuls.rule
def contraction_is_matmul(
    a: Value, b: Value, total: Value, left: View, right: View, element: Text, settings: Text
) -> Iterator[Rewrite]:
    """Likewise with an accumulator, which is brought to the product's shape."""
    lhs = contraction((a, b, total), left, right, element, settings)
    return _spelled(
        lhs, lambda *maps: _as_matrices(*maps, False, 2), lambda _, *xs: matmul(xs[0], xs[1], xs[2], 0, 0, settings)
    )


@computed(Interned)
def _dot_general(product: contractions.Product, element: str, settings: str) -> ops.DotGeneral:
    lhs, rhs, result, summed = product.indices
    batch = [index for index in result if index in lhs and index in rhs]
    lhs_batch, rhs_batch, lhs_summed, rhs_summed = (
        tuple(map(own.index, each)) for each in (batch, summed) for own in (lhs, rhs)
    )
    return ops.DotGeneral(lhs_batch, rhs_batch, lhs_summed, rhs_summed, element, settings)


def _as_dot_general(lhs: Value, factor: Factor, element: Text, settings: Text) -> Iterator[Rewrite]:
    return _spelled(
        lhs, factor, lambda product, *xs: applied(ops.DotGeneral, _dot_general(product, element, settings), *xs)
    )


@general.rule
def contraction_is_dot_general(
    a: Value, b: Value, left: View, right: View, element: Text, settings: Text
) -> Iterator[Rewrite]:
    """Its dimension numbers take each operand's axes in the order that they have."""
    return _as_dot_general(contraction((a, b), left, right, element, settings), _as_stored, element, settings)


@general.rule
def contraction_is_plain_dot_general(
    a: Value, b: Value, left: View, right: View, element: Text, settings: Text
) -> Iterator[Rewrite]:
    """Or the operands are brought into the order of matrices first."""
    lhs = contraction((a, b), left, right, element, settings)
    return _as_dot_general(lhs, lambda *maps: _as_matrices(*maps, False, 2), element, settings)


@general.rule
def contraction_is_dot_general_around_larger(
    a: Value, b: Value, left: View, right: View, element: Text, settings: Text
) -> Iterator[Rewrite]:
    """Or the smaller operand alone is brought into order. StableHLO leaves the order of the sum open."""
    lhs = contraction((a, b), left, right, element, settings)
    return _as_dot_general(lhs, _around_larger, element, settings)


@computed(Interned)
def _contract(lhs: IndexMap, rhs: IndexMap) -> contractions.Product | None:
    return contractions.as_stored(lhs, rhs, keeps_result=True)


@indexed.rule
def contraction_is_contract(a: Value, b: Value, total: Value, left: View, right: View, element: Text) -> Rewrite:
    """Its maps take the axes of both operands and of the result in the order that they have."""

    def multiply(product: Interned, *operands: Value) -> Value:
        indices = field(Interned, product, "indices")
        return term_of(ops.Contract)(*operands, *(field(Ints, indices, name) for name in ("lhs", "rhs", "result")))

    return next(_spelled(contraction((a, b, total), left, right, element, _DEFAULT), _contract, multiply))
