"""Block-scaled casts."""

from collections.abc import Iterator

import numpy as np

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Condition, Int, Ints, Text
from eqsat.egraph.premises import Premise
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import concat, data_of, from_block_scaled, pair, scales_of, slice_, to_block_scaled
from eqsat.egraph.values import Value, term
from eqsat.egraph.view_terms import View, exists, view
from eqsat.ir import ops
from eqsat.ir.elements import BLOCK_SCALED, MXINT8, Array, family, from_bits, numbers_of, width
from eqsat.ir.views import crossings
from eqsat.rulesets.shapes import repeated

block_scaled = RuleSet("block_scaled", dialects=["tosa"])

_of_blocks = computed(View)(crossings.of_blocks)

# The least that a normalized block's largest element can be; mxint8 as its raw byte.
NORMAL = {"f4E2M1FN": 4, "f6E2M3FN": 4, "f6E3M2FN": 16, "f8E4M3FN": 240, "f8E5M2": 32768, MXINT8: 64}


def _keeps_blocks_normalized(numbers: Array, element: str) -> Array:
    """With every element large, each block is normalized however the data is rearranged."""
    if narrow := BLOCK_SCALED.get(element):  # all lanes of a block must hold one scale, so all hold the least
        is_large = _keeps_blocks_normalized(numbers_of(from_bits(numbers, narrow)), narrow)
        return np.asarray(is_large & (numbers < 2 ** width(narrow)))
    sizes = np.abs(numbers)
    if element in NORMAL:
        return np.asarray((sizes >= NORMAL[element]) & (sizes < 2**16) & ((numbers != -128) | (element != MXINT8)))
    return np.asarray((sizes >= 2**-16) & (sizes <= 2**16) | (family(element) != "float"))


NORMALIZED = Premise(
    "each block is normalized, and its products are finite and exact in the wide type (no mxint8 -2)",
    _keeps_blocks_normalized,
)


@block_scaled.rule
def block_scaled_round_trip(data: Value, scales: Value, wide: Text, narrow: Text) -> Rewrite:
    """Quantizing what was just dequantized gives back the data and the scales, unless it renormalizes a block."""
    lhs = to_block_scaled(from_block_scaled(data, scales, wide), narrow)
    return (
        refine(lhs, to=pair(data, scales), numerics="standard", assuming=NORMALIZED)
        .when(same_format=data.element == narrow)
        .even_if_dynamic()
    )


@block_scaled.rule
def block_scaled_type_round_trip(x: Value, wide: Text, scaled: Text) -> Rewrite:
    """A cast from a block-scaled type and back gives the same value, unless it renormalizes a block."""
    floats = term(Value, ops.Dequantize, x, wide, type_of=lambda: ("tensor", wide, x.shape))
    lhs = term(Value, ops.Quantize, floats, scaled, type_of=lambda: ("tensor", scaled, x.shape))
    return (
        refine(lhs, to=x, numerics="standard", assuming=NORMALIZED)
        .when(same_format=x.element == scaled)
        .even_if_dynamic()
    )


def _in_blocks(extents: Ints) -> Ints:
    return extents.replace(-1, extents[-1] // ops.BLOCK)


def _of_scales(data: View) -> View:
    return _of_blocks(data, ops.BLOCK)


def _is_blocks(x: Value) -> Condition:
    return (x.shape[-1] % ops.BLOCK == 0) & (x.shape[-1] > 0)


@block_scaled.rule
def view_across_dequantize(data: Value, scales: Value, wide: Text, v: View) -> Iterator[Rewrite]:
    """A view that keeps blocks whole can move the narrow data and the scales, or the wide result."""
    after = view(from_block_scaled(data, scales, wide), v)
    before = from_block_scaled(view(data, v), view(scales, _of_scales(v)), wide)
    yield rewrite(after, to=before).even_if_dynamic()
    yield rewrite(before, to=after).when(
        scales_belong_to_data=_is_blocks(data) & (scales.shape == _in_blocks(data.shape))
    )


@block_scaled.rule
def dequantize_only_used_blocks(data: Value, scales: Value, wide: Text, starts: Ints, sizes: Ints) -> Rewrite:
    """A slice that cuts through blocks is a slice of the whole blocks around it."""
    whole, offset = from_block_scaled(data, scales, wide), starts[-1] % ops.BLOCK
    length = (offset + sizes[-1] + ops.BLOCK - 1) // ops.BLOCK * ops.BLOCK
    blocks = slice_(whole, starts.replace(-1, starts[-1] - offset), sizes.replace(-1, length))
    rhs = slice_(blocks, repeated(0, starts.length).replace(-1, offset), sizes)
    return rewrite(slice_(whole, starts, sizes), to=rhs).even_if_dynamic()


@block_scaled.rule
def concat_into_dequantize(
    data: Value, scales: Value, more: Value, more_scales: Value, wide: Text, axis: Int
) -> Rewrite:
    """Each part is whole blocks, so the narrow parts can be joined."""
    lhs = concat(from_block_scaled(data, scales, wide), from_block_scaled(more, more_scales, wide), axis)
    rhs = from_block_scaled(concat(data, more, axis), concat(scales, more_scales, axis), wide)
    return rewrite(lhs, to=rhs).when(same_format=data.element == more.element).even_if_dynamic()


@block_scaled.rule
def view_across_quantize(x: Value, narrow: Text, v: View) -> Iterator[Rewrite]:
    """Each block is quantized on its own, so a view that keeps blocks whole can move the operand or both results."""
    both, moved = to_block_scaled(x, narrow), to_block_scaled(view(x, v), narrow)
    data, scales = view(data_of(both), v), view(scales_of(both), _of_scales(v))
    yield rewrite(moved, to=pair(data, scales)).when(operand_is_blocks=_is_blocks(x)).even_if_dynamic()
    yield rewrite(data, to=data_of(moved)).when(keeps_blocks=exists(_of_scales(v)))
    yield rewrite(scales, to=scales_of(moved)).beside(data)
