"""Layout ops around a batched matrix product. Each result element stays the same sum of the same products."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, Text, count_up
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import Value, broadcast, dot, shape_cast, slice_, transpose

products = RuleSet("products", dialects=["tosa"])

_SWAP = (0, 2, 1)


@products.rule
def transpose_across_product(a: Value, b: Value, element: Text) -> Iterator[Rewrite]:
    """The transpose of a product is the product of the transposes, in the other order."""
    whole = transpose(dot(a, b, element), _SWAP)
    parts = dot(transpose(b, _SWAP), transpose(a, _SWAP), element)
    yield rewrite(whole, to=parts).even_if_dynamic()
    yield rewrite(parts, to=whole).even_if_dynamic()


@products.rule
def slice_into_product(a: Value, b: Value, element: Text, starts: Ints, sizes: Ints) -> Rewrite:
    """Multiplies only the rows and columns that are used."""
    rows = slice_(a, starts.replace(-1, 0), sizes.replace(-1, a.shape[-1]))
    columns = slice_(b, starts.replace(-2, 0), sizes.replace(-2, b.shape[-2]))
    return rewrite(slice_(dot(a, b, element), starts, sizes), to=dot(rows, columns, element))


@products.rule
def repeated_batches_share_a_product(a: Value, b: Value, full: Ints, shape: Ints, element: Text) -> Iterator[Rewrite]:
    """Neighbouring batches with one right operand are one taller product, as in grouped-query attention."""
    groups, depth, columns = b.shape.take(-2).product, full[-2], full[-1]
    rows = shape_cast(a, [groups, a.shape.take(-1).product // groups, depth])
    taller = dot(rows, shape_cast(b, [groups, depth, columns]), element)
    repeats = b.shape == full.replace(-3, 1)
    lhs = dot(a, broadcast(b, full), element)
    yield rewrite(lhs, to=shape_cast(taller, lhs.shape)).when(repeats_matrices=repeats)
    lhs = dot(a, shape_cast(broadcast(b, full), shape), element)
    yield rewrite(lhs, to=shape_cast(taller, lhs.shape)).when(
        repeats_matrices=repeats, matrices_stay_whole=shape.drop(-2) == full.drop(-2)
    )


@products.rule
def transpose_into_batch_reshape(x: Value, shape: Ints, p: Ints) -> Rewrite:
    """Swapping the last two axes does not depend on how the others are grouped."""

    def swap(rank: Int) -> Ints:
        return count_up(rank - 2) + [rank - 1, rank - 2]

    lhs = transpose(shape_cast(x, shape), p)
    return rewrite(lhs, to=shape_cast(transpose(x, swap(x.rank)), lhs.shape)).when(
        swaps_matrices=p == swap(p.length), matrices_stay_whole=shape.drop(-2) == x.shape.drop(-2)
    )
