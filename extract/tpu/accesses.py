"""The steps of a load or a store."""

import math

from eqsat.extract.tpu import moves
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.moves import Steps, sized
from eqsat.extract.tpu.tiles import LANES, SUBLANES, extents, has_whole_tiles, packing, tile_rows, vregs, widened
from eqsat.ir import Form, Type, ops

_MAX_FUSED_PASSES = 2  # with more bank conflicts, the compiler reshapes in registers


def value_and_buffer(form: Form) -> tuple[Type, Type]:
    return (form.result, form.operands[0]) if form.results else (form.operands[0], form.operands[1])


def row_stride(access: ops.Access) -> int:
    return access.strides[-2] if len(access.sizes) > 1 and access.sizes[-2] > 1 else 1


def passes(stride: int, chip: Chip) -> int:
    """How many accesses it takes to reach eight sublanes this far apart."""
    return max(SUBLANES * math.gcd(stride, chip.banks) // chip.banks, 1) if stride else 1


def fused_stride(access: ops.Access, value: Type, buffer: Type, chip: Chip) -> int:
    """The stride, in words, of the accesses into which the compiler turns this one and its reshape; or else 0."""
    lanes = extents(value)[-1]
    folded = next((n for n in range(2, buffer.rank + 1) if math.prod(access.sizes[-n:]) == lanes), 0)
    if not folded or access.sizes[-folded:] != buffer.shape[-folded:] or buffer.shape[-1] != LANES or lanes == LANES:
        return 0
    stride = lanes // LANES // packing(value)
    # It does not fuse through a bitcast view, which is what a buffer of i32 is as a rule.
    is_plain = has_whole_tiles(buffer) and buffer.element != "i32" and set(access.strides) == {1}
    return stride if is_plain and passes(stride, chip) * chip.banks <= _MAX_FUSED_PASSES * 32 else 0


def access_steps(form: Form, access: ops.Access, chip: Chip, fuses: bool) -> Steps:
    value, buffer = value_and_buffer(form)
    if not value.is_shaped:
        yield "scalar", 1
        return
    verb, window = "load" if form.results else "store", value.with_shape(access.sizes)
    if fuses and (stride := fused_stride(access, value, buffer, chip)):
        words = widened(value) / packing(value)
        yield sized(f"{verb}_fused", value), words
        yield f"{verb}_fused_conflict", words * (passes(stride, chip) - 1)
        return
    yield from moves.reshape(*((window, value) if form.results else (value, window)))
    count, (rows, lanes) = vregs(window), extents(window)[-2:]
    if row_stride(access) != 1:
        yield f"{verb}_strided", count
        yield f"{verb}_conflict", count * (passes(row_stride(access), chip) - 1)
        return
    row, lane = (0, 0, *access.offsets)[-2:]
    if rows < extents(buffer)[-2] < tile_rows(value):  # the buffer's short tiles lie side by side
        count = vregs(window.with_shape((*window.shape[:-2], buffer.shape[-2], lanes)))
    elif rows > SUBLANES and rows % SUBLANES:
        count = widened(window)
    if rows % packing(value) and rows < extents(buffer)[-2]:
        yield sized(f"{verb}_part_of_word", value), count
    elif rows < tile_rows(value) and packing(value) > 1:
        yield sized(f"{verb}_short", value), count
    elif packing(value) > 1 and lanes <= LANES < extents(buffer)[-1]:
        yield sized(f"{verb}_narrow", value), count
    else:
        yield verb, count
    if row % SUBLANES and rows > 1:
        yield sized(f"{verb}_shifted", value), count
    yield from moves.shift(window, (0, lane))
