"""Transposes and casts around Mosaic's matmul. Each result element stays the same sum of the same products."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import cast, matmul
from eqsat.egraph.values import Value

matmuls = RuleSet("matmuls", dialects=["tpu"])


@matmuls.rule
def matmul_widens_by_itself(x: Value, y: Value, total: Value, a: Int, b: Int, precision: Text) -> Iterator[Rewrite]:
    """An extension changes no number, and the products are not rounded to the operands' type."""
    for operands in ((cast("extf", x, "f32"), y), (x, cast("extf", y, "f32"))):
        yield rewrite(matmul(*operands, total, a, b, precision), to=matmul(x, y, total, a, b, precision))
