"""Loads and stores."""

import math
from typing import NamedTuple

from eqsat.extract.tpu import layouts, moves
from eqsat.extract.tpu.casts import narrowed, unpacked
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.held import Held, sized
from eqsat.extract.tpu.layouts import Layout, span
from eqsat.extract.tpu.relayouts import plain, relaid
from eqsat.extract.tpu.tiles import VREG, WORD, bits, extents, has_whole_tiles
from eqsat.ir import Form, Shape, Type, ops

_MAX_FUSED_PASSES = 2  # with more bank conflicts, the compiler reshapes in registers
_MAX_FUSED_STRIDE = 16  # where that is dear enough to put up with conflicts


class Buffer(NamedTuple):
    type: Type
    tile: int  # a view keeps the tiles of what it views
    is_view: bool = False


def own_buffer(type: Type) -> Buffer:
    return Buffer(type, layouts.memory_tile(type))


def view_of(buffer: Buffer, type: Type) -> Buffer:
    tile = buffer.tile * bits(buffer.type) // bits(type)
    is_retyped = type.element != buffer.type.element
    if layouts.is_flat(type) and (tile <= 1 or not is_retyped):
        tile = VREG.sublanes
    return Buffer(type, max(tile, 1), buffer.is_view or is_retyped)


def value_and_buffer(form: Form) -> tuple[Type, Type]:
    return (form.result, form.operands[0]) if form.results else (form.operands[0], form.operands[1])


def row_stride(access: ops.Access) -> int:
    return access.strides[-2] if len(access.sizes) > 1 and access.sizes[-2] > 1 else 1


def passes(stride: int, chip: Chip) -> int:
    """How many accesses it takes to reach eight sublanes this far apart."""
    return max(VREG.sublanes * math.gcd(stride, chip.banks) // chip.banks, 1) if stride else 1


def fused_stride(access: ops.Access, shape: Shape, buffer: Buffer, chip: Chip, transposes: bool = False) -> int:
    """The stride, in words, of the accesses into which the compiler turns this one and its reshape; or else 0."""
    lanes, whole = shape[-1], buffer.type.shape
    folded = next((n for n in range(2, len(whole) + 1) if math.prod(access.sizes[-n:]) == lanes), 0)
    if not folded or access.sizes[-folded:] != whole[-folded:] or whole[-1] != VREG.lanes or lanes == VREG.lanes:
        return 0
    if buffer.is_view or not has_whole_tiles(buffer.type) or set(access.strides) != {1}:
        return 0
    stride = lanes // VREG.lanes * bits(buffer.type) // WORD
    if not chip.shuffles_sublanes and not transposes:
        return stride
    if bits(buffer.type) < WORD:
        return stride if stride <= _MAX_FUSED_STRIDE else 0
    return stride if passes(stride, chip) * chip.banks <= _MAX_FUSED_PASSES * 32 else 0


def _window(access: ops.Access, buffer: Buffer) -> tuple[Shape, Layout]:
    shape, (row, lane) = (1,) * (2 - len(access.sizes)) + access.sizes, (0, 0, *access.offsets)[-2:]
    if row_stride(access) != 1:
        return shape, Layout(VREG.sublanes)
    if shape[-2] == 1 and shape[-1] > VREG.lanes and bits(buffer.type) == WORD:
        return shape, Layout(1, 0, lane % VREG.lanes)
    starts_anywhere = layouts.is_flat(buffer.type) and buffer.tile == VREG.sublanes
    lane %= span(bits(buffer.type), buffer.tile)
    return shape, Layout(buffer.tile, 0 if starts_anywhere else row % buffer.tile, lane)


def _has_adjacent_tiles(shape: Shape, buffer: Buffer) -> bool:
    """Whether tiles that each fill part of a vreg follow one another in memory, so that one access takes several."""
    is_short = buffer.tile == VREG.sublanes and bits(buffer.type) < WORD
    return is_short and extents(buffer.type)[-1] <= VREG.lanes and shape[-2] % VREG.sublanes == 0


def load(access: ops.Access, buffer: Buffer, shape: Shape, chip: Chip, fuses: bool, to_native: bool = False) -> Held:
    width = bits(buffer.type)
    if fuses and (stride := fused_stride(access, shape, buffer, chip)):
        rows = Held(shape, WORD, Layout(VREG.sublanes), shape, "strided")
        words = rows.vregs * width / WORD
        conflicts = words * (passes(stride, chip) - 1)
        rows.taking(("load_strided", words), ("load_fused_conflict", conflicts), ("alu", rows.vregs - words))
        return narrowed(rows, width, to_native, rounds=False)
    window, layout = _window(access, buffer)
    if window[-2] == 1 and width == WORD and layout.tile == VREG.sublanes:
        layout = layout._replace(row=None)
    x = Held(window, width, layout, window, "load")
    if row_stride(access) != 1:
        x.taking(("load_strided", x.vregs), ("load_conflict", x.vregs * (passes(row_stride(access), chip) - 1)))
    elif window[-2] * width < WORD:
        x.each(sized("load_part_of_word", width))
    else:
        x.each(sized("load_short", width) if _has_adjacent_tiles(window, buffer) else "load")
    return moves.reshape(x, shape, chip)


def merges_tiles(access: ops.Access, buffer: Buffer) -> bool:
    """Whether a cast before this store may as well fill its vregs."""
    shape = _window(access, buffer)[0]
    return _has_adjacent_tiles(shape, buffer) and shape[-1] == VREG.lanes


def _can_merge(x: Held, layout: Layout, chip: Chip) -> bool:
    is_in_place = x.layout.tile >= layout.tile and x.layout[1:] == layout[1:]
    return is_in_place and (x.maker in ("narrow", "given") or (chip.native_bf16 and x.maker in ("alu", "load")))


def store(access: ops.Access, buffer: Buffer, x: Held, chip: Chip, fuses: bool) -> Held:
    if fuses and (stride := fused_stride(access, x.shape, buffer, chip)):
        rows, width = relaid(unpacked(x), Layout(VREG.sublanes)), bits(buffer.type)
        words = layouts.count(rows.shape, WORD, Layout(VREG.sublanes)) * width / WORD
        return rows.then("store").taking(
            ("store_strided", words),
            ("store_fused_conflict", words * (passes(stride, chip) - 1)),
            (sized("pack_words", width), words * (width < WORD)),
        )
    window, layout = _window(access, buffer)
    x = plain(moves.reshape(x, window, chip, layout.tile), window)
    if layouts.is_flat(buffer.type) and row_stride(access) == 1:
        layout = layout._replace(row=(x.layout.row and x.layout.row % layout.tile) or 0)
    elif _can_merge(x, layout, chip) and merges_tiles(access, buffer):
        count = layouts.count(window, x.width, layout) * x.width / WORD
        merging = count if x.layout.tile == VREG.sublanes and x.maker != "given" else 0
        return x.then("store").taking(("store", count), (sized("store_merged", x.width), merging))
    count = layouts.count(window, x.width, layout)
    x = relaid(x, layout)
    if merges_tiles(access, buffer):  # what it could have spared is the doing of whatever made the value
        x = x.then("unmerged").taking(("store", count * (1 - x.width / WORD)))
        count = count * x.width // WORD
    result = x.then("store")
    if row_stride(access) != 1:
        return result.taking(
            ("store_strided", count), ("store_conflict", count * (passes(row_stride(access), chip) - 1))
        )
    is_part = (window[-2] % (WORD // x.width) and window[-2] < extents(buffer.type)[-2]) or isinstance(
        access, ops.MaskedStore
    )
    return result.taking((sized("store_part_of_word", x.width) if is_part and x.width < WORD else "store", count))
