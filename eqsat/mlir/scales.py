"""Types that hold scales. A quantized type names the axis that has them, and a block-scaled type ties it in blocks."""

import functools
import math
import re

from eqsat.ir import Form, ops

# After the storage and the expressed type come the axis, or for blocks a list of axes.
_PER_AXIS = re.compile(r"!quant\.uniform<\w+(?:<[^<>]*>)?:\w+:(\d+|\{)")


@functools.lru_cache(maxsize=1024)
def _scaled_axis(element: str) -> str:
    found = _PER_AXIS.match(element)
    return found[1] if found else ""


def keeps_scales(form: Form) -> bool:
    """Whether each element of such a type stays at its position along the axis."""
    if any(type.element.startswith("!tosa.block_scaled") for type in form.operands + form.results):
        return isinstance(form.kind, ops.Structure | ops.Identity | ops.Quantize | ops.Dequantize)
    axes = {_scaled_axis(type.element) for type in form.operands + form.results} - {""}
    if not axes or isinstance(form.kind, ops.Structure | ops.Identity):
        return True
    if len(axes) > 1 or "{" in axes or not form.operands or len(form.results) != 1:
        return False
    axis, source, result = int(axes.pop()), form.operands[0].shape, form.result.shape
    if axis >= min(len(source), len(result)) or source[axis] != result[axis]:
        return False
    match form.kind:
        case ops.Transpose(permutation):
            return permutation[axis] == axis
        case ops.ShapeCast():
            return min(source + result) > 0 and math.prod(source[:axis]) == math.prod(result[:axis])
        case ops.Reverse(along) | ops.Concatenation(along):
            return along != axis
        case ops.Slice() | ops.Tile() | ops.Broadcast():
            return len(source) == len(result)
    return False
