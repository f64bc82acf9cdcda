"""What views, loads and stores mean."""

from typing import cast

import numpy as np

from eqsat.interpret.semantics import box, replaced
from eqsat.interpret.values import Buffer, Lanes, Runtime, Undefined, moved
from eqsat.ir import Form, ops
from eqsat.ir.elements import Array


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
    where = _addresses(kind, cast(list[Lanes], operands[kind.arity :]), active, contents.data.shape)
    if isinstance(kind, ops.Write):
        buffer.write(moved(lambda x, new: _scattered(x, where, new.reshape(kind.sizes)[active]), contents, values[0]))
        return []
    other = values[1] if values else Lanes.of(np.zeros(kind.sizes, contents.data.dtype))
    loaded = moved(lambda x, rest: replaced(rest.reshape(kind.sizes), active, x.reshape(-1)[where]), contents, other)
    return [moved(lambda x: x.reshape(form.result.shape), loaded)]


def _scattered(contents: Array, where: Array, new: Array) -> Array:
    return replaced(contents.reshape(-1), where, new).reshape(contents.shape)


def _addresses(kind: ops.Access, indices: list[Lanes], active: Array, extents: tuple[int, ...]) -> Array:
    """The flat position of each active lane."""
    dynamic = iter(indices)
    flat = np.zeros(int(active.sum()), np.int64)
    window = zip(kind.scales, kind.offsets, kind.strides, np.indices(kind.sizes), extents, strict=True)
    for scale, offset, stride, steps, extent in window:
        start = offset + (scale * next(dynamic).as_index() if scale else 0)
        positions = min(max(start, -(2**62)), 2**62) + stride * steps[active]
        if ((positions < 0) | (positions >= extent)).any():
            raise Undefined("a load or store is out of bounds")
        flat = flat * extent + positions
    return flat
