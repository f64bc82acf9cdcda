"""Transposes and casts around Mosaic's matmul. Each result element stays the same sum of the same products."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import Value, cast, matmul, transpose

matmuls = RuleSet("matmuls", dialects=["tpu"])

_FLIP = (1, 0)


@matmuls.rule
def transpose_across_matmul(x: Value, y: Value, total: Value, precision: Text) -> Iterator[Rewrite]:
    """The transpose of a product is the product of the transposes, in the other order."""
    other_total = transpose(total, _FLIP)
    for is_flipped, rows in [(0, transpose(y, _FLIP)), (1, y)]:
        yield rewrite(
            transpose(matmul(x, y, total, 0, is_flipped, precision), _FLIP),
            to=matmul(rows, x, other_total, 0, 1, precision),
        )
    yield rewrite(
        matmul(transpose(x, _FLIP), y, total, 0, 0, precision),
        to=transpose(matmul(transpose(y, _FLIP), x, other_total, 0, 0, precision), _FLIP),
    )


@matmuls.rule
def matmul_transposes_its_rows(x: Value, y: Value, total: Value, flipped: Int, precision: Text) -> Rewrite:
    """Contracting the rows of the left side is transposing it first, which other rules can then move or cancel."""
    return rewrite(
        matmul(x, y, total, 1, flipped, precision), to=matmul(transpose(x, _FLIP), y, total, 0, flipped, precision)
    ).when(is_matrix=x.rank == 2)


@matmuls.rule
def matmul_widens_by_itself(x: Value, y: Value, total: Value, a: Int, b: Int, precision: Text) -> Iterator[Rewrite]:
    """An extension changes no number, and the products are not rounded to the operands' type."""
    for operands in ((cast("extf", x, "f32"), y), (x, cast("extf", y, "f32"))):
        yield rewrite(matmul(*operands, total, a, b, precision), to=matmul(x, y, total, a, b, precision))
