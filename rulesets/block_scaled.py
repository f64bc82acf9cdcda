"""Block-scaled casts."""

from eqsat.egraph.expressions import Text
from eqsat.egraph.rules import Rewrite, RuleSet, refine
from eqsat.egraph.terms import Value, from_block_scaled, pair, to_block_scaled

block_scaled = RuleSet("block_scaled", dialects=["tosa"])

NORMALIZED = "each block is normalized, and its products are finite and exact in the wide type (no mxint8 -2)"


@block_scaled.rule
def block_scaled_round_trip(data: Value, scales: Value, wide: Text, narrow: Text) -> Rewrite:
    """Quantizing what was just dequantized gives back the data and the scales, unless it renormalizes a block."""
    lhs = to_block_scaled(from_block_scaled(data, scales, wide), narrow)
    return (
        refine(lhs, to=pair(data, scales), numerics="standard", assuming=NORMALIZED)
        .when(same_format=data.element == narrow)
        .even_if_dynamic()
    )
