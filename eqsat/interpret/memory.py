"""What views, loads and stores mean: by index in Mosaic, and elsewhere by address, as LLVM lowers them."""

import math
from typing import cast

import numpy as np

from eqsat.interpret.values import Buffer, Runtime
from eqsat.ir import Form, Shape, ops
from eqsat.ir.addresses import row_major
from eqsat.ir.elements import Array, from_bits, width
from eqsat.ir.errors import Undefined
from eqsat.ir.lanes import Lanes, box, moved, replaced

_FAR = 2**32  # no index into an array is so large, and no address below it overflows


def view(form: Form, buffer: Buffer, starts: list[Lanes]) -> Buffer:
    source, result = form.operands[0], form.result
    if isinstance(form.kind, ops.ViewReshape):
        return buffer.viewed(
            lambda parent: moved(lambda x: x.reshape(result.shape), parent),
            lambda new, _: moved(lambda x: x.reshape(source.shape), new),
        )
    if isinstance(form.kind, ops.ViewBitcast):
        return buffer.viewed(
            lambda parent: parent.regrouped(source.element, result.element, -2),
            lambda new, old: _unpacked(new, old, result.element, source.element),
        )
    where = box(tuple(start.as_index() for start in starts), result.shape)

    def forward(parent: Lanes) -> Lanes:
        if any(part.start < 0 or part.stop > n for part, n in zip(where, parent.data.shape, strict=True)):
            raise Undefined("a view is out of bounds")
        return moved(lambda x: x[where], parent)

    return buffer.viewed(forward, lambda new, old: moved(lambda part, x: replaced(x, where, part), new, old))


def _unpacked(new: Lanes, old: Lanes, view_element: str, element: str) -> Lanes:
    """Writes a packed view back. Poison in one row of a word must not spread to its neighbour just by the trip."""
    after = new.regrouped(view_element, element, -2)
    untouched = old.regrouped(element, view_element, -2).regrouped(view_element, element, -2).poison & after.poison
    return Lanes(after.data, np.where(untouched, old.poison, after.poison))


def access(form: Form, kind: ops.Access, operands: list[Runtime]) -> list[Lanes]:
    buffer = next(operand for operand in operands if isinstance(operand, Buffer))
    values = cast(list[Lanes], [operand for operand in operands[: kind.arity] if operand is not buffer])
    contents = buffer.read()
    active = np.ones(kind.sizes, bool)
    if isinstance(kind, ops.MaskedLoad | ops.MaskedStore):
        mask = values[0 if isinstance(kind, ops.MaskedLoad) else 1]
        if mask.poison.any():
            raise Undefined("a mask is poison")
        active = mask.data.reshape(kind.sizes)
    indices = cast(list[Lanes], operands[kind.arity :])
    element = form.operands[int(isinstance(kind, ops.Write))].element
    is_packed = buffer.strides is not None and 0 < width(element) < 8 and isinstance(kind, ops.Load | ops.Store)
    if is_packed and kind.sizes:  # each row of lanes lies in the bytes of its first few elements
        active[..., math.ceil(kind.sizes[-1] * width(element) / 8) :] = False
    positions = _positions(kind, indices, active)
    where, homes = _located(positions, int(active.sum()), contents.data.shape, buffer.strides)
    if isinstance(kind, ops.Write):
        new = moved(lambda x: x.reshape(kind.sizes), values[0])
        new = _packed(new, element) if is_packed else new
        buffer.write(moved(lambda x, lanes: _scattered(x, where, lanes[active], homes), contents, new))
        return []
    other = values[1] if values else Lanes.of(np.zeros(kind.sizes, contents.data.dtype))
    loaded = moved(lambda x, rest: replaced(rest.reshape(kind.sizes), active, x.reshape(-1)[where]), contents, other)
    loaded = _lanes_in(loaded, element) if is_packed else loaded
    return [moved(lambda x: x.reshape(form.result.shape), loaded)]


def _scattered(contents: Array, where: Array, new: Array, homes: Array | None) -> Array:
    flat = replaced(contents.reshape(-1), where, new)
    return (flat if homes is None else flat[homes]).reshape(contents.shape)


def _positions(kind: ops.Access, indices: list[Lanes], active: Array) -> list[Array]:
    """Along each axis, the index of each active lane."""
    dynamic = iter(indices)
    positions = []
    for scale, offset, stride, steps in zip(
        kind.scales, kind.offsets, kind.strides, np.indices(kind.sizes), strict=True
    ):
        start = offset + (scale * next(dynamic).as_index() if scale else 0)
        _require_inside(abs(start) < _FAR or not active.any())
        positions.append(min(max(start, -_FAR), _FAR) + stride * steps[active])
    return positions


def _located(positions: list[Array], count: int, shape: Shape, strides: Shape | None) -> tuple[Array, Array | None]:
    """The element, in row-major order, at each lane's address. Where elements may share an address, the first stands
    for all, and the second result names that one for each element.
    """
    if strides is None:
        _require_inside(all(((at >= 0) & (at < n)).all() for at, n in zip(positions, shape, strict=True)))
        strides = row_major(shape)
    wanted = sum((at * stride for at, stride in zip(positions, strides, strict=True)), np.zeros(count, np.int64))
    if strides == row_major(shape):
        _require_inside(((wanted >= 0) & (wanted < math.prod(shape))).all())
        return wanted, None
    held, firsts, places = np.unique(element_addresses(shape, strides), return_index=True, return_inverse=True)
    _require_inside(np.isin(wanted, held).all())  # the gaps between rows belong to others
    return firsts[np.searchsorted(held, wanted)], firsts[places]


def _require_inside(is_inside: bool | np.bool_) -> None:
    if not is_inside:
        raise Undefined("a load or store is out of bounds")


def element_addresses(shape: Shape, strides: Shape) -> Array:
    """In row-major order, counted in elements from the first."""
    return np.asarray(np.array(strides, np.int64) @ np.indices(shape).reshape(len(shape), math.prod(shape)))


def _packed(lanes: Lanes, element: str) -> Lanes:
    """Each row's bits, low ones first, as the raw bytes of a row of elements."""
    data, poison = np.atleast_1d(*lanes)
    bits = np.unpackbits(data.view(np.uint8)[..., None], axis=-1, count=width(element), bitorder="little")
    rows = bits.reshape(*data.shape[:-1], -1), np.repeat(poison, width(element), -1)
    padding = [(0, 0)] * (data.ndim - 1) + [(0, data.shape[-1] * (8 - width(element)))]
    raw, is_poison = (np.packbits(np.pad(each, padding), axis=-1, bitorder="little") for each in rows)
    return moved(lambda x: x.reshape(lanes.data.shape), Lanes(raw.view(data.dtype), is_poison != 0))


def _lanes_in(raw: Lanes, element: str) -> Lanes:
    data, poison = np.atleast_1d(*raw)
    count, by_lane = data.shape[-1] * width(element), (*data.shape, width(element))
    bits = np.unpackbits(data.view(np.uint8), axis=-1, count=count, bitorder="little").reshape(by_lane)
    is_poison = np.repeat(poison, 8, -1)[..., :count].reshape(by_lane).any(-1)
    return Lanes(from_bits(np.packbits(bits, axis=-1, bitorder="little")[..., 0], element), is_poison)
