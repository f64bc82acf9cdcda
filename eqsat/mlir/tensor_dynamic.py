"""The tensor dialect's ops whose extents, offsets or indices may be known only at run time."""

import ast
import itertools
from collections.abc import Iterable

from eqsat.ir import INDEX, Form, Kind, Shape, ops
from eqsat.mlir.dialect import Body, Builder, Handle, Reader, Reading, Recipe, SourceOp, array, expect, one_op, scalar

_DYNAMIC = -(2**63)  # MLIR's mark for a number that an operand gives


class Entries:
    """Reads lists of numbers and index operands. A constant operand counts as its number."""

    def __init__(self, op: SourceOp, first: int) -> None:
        self._op, self._next = op, itertools.count(first)
        self.slots: list[int] = []

    def of(self, written: Iterable[int]) -> Shape:
        return tuple([self._operand() if number == _DYNAMIC else self._number(number) for number in written])

    def box(self) -> tuple[Shape, Shape, Shape]:
        offsets, sizes, strides = (self.of(self._op.ints(f"static_{name}")) for name in ("offsets", "sizes", "strides"))
        return offsets, sizes, strides

    def _number(self, number: int) -> int:
        expect(0 <= number < 2**31)
        return number

    def _operand(self) -> int:
        slot = next(self._next)
        number = self._op.constant(slot)
        if number is not None and 0 <= number < 2**31:
            return number
        self.slots.append(slot)
        return -len(self.slots)

    def reading(self, kind: Kind, *fixed: int) -> Reading:
        return Reading(kind, (*(fixed or range(kind.arity)), *self.slots))


def _marked(shape: Shape) -> list[int]:
    return [extent if extent >= 0 else _DYNAMIC for extent in shape]


def _kept(op: SourceOp, part: Shape) -> Shape:
    sizes, wanted, kept = op.ints("static_sizes"), _marked(part), list[int]()
    for axis, size in enumerate(sizes):
        kept += [axis] if wanted[len(kept) : len(kept) + 1] == [size] else []
    return tuple(kept)


def _counts(op: SourceOp) -> Shape:
    return tuple(map(len, ast.literal_eval(op.text("reassociation"))))


def _read_extract_slice(op: SourceOp) -> Reading:
    entries = Entries(op, 1)
    return entries.reading(ops.BoxOf(*entries.box(), _kept(op, op.result.shape), op.result.shape))


def _read_insert_slice(op: SourceOp) -> Reading:
    entries = Entries(op, 2)
    return entries.reading(ops.WithBox(*entries.box(), _kept(op, op.operands[0].shape)))


def _read_expand(op: SourceOp) -> Reading:
    entries = Entries(op, 1)
    return entries.reading(ops.Expand(_counts(op), entries.of(op.ints("static_output_shape")), op.result.shape))


def _read_empty(op: SourceOp) -> Reading:
    expect(op.operands)
    entries = Entries(op, 0)
    return entries.reading(ops.Empty(op.result.element, entries.of(_marked(op.result.shape)), op.result.shape))


def _read_indexed(kind: type[ops.Indexed], op: SourceOp) -> Reading:
    entries = Entries(op, kind.arity)
    return entries.reading(kind(entries.of([_DYNAMIC] * (len(op.operands) - kind.arity))))


def _read_pad(op: SourceOp) -> Reading:
    expect(op.yields_from_outside)
    entries = Entries(op, 1)
    before, after = entries.of(op.ints("static_low")), entries.of(op.ints("static_high"))
    return entries.reading(ops.PadWith(before, after, op.result.shape), 0, len(op.operands) - 1)


READERS: dict[str, Reader] = {
    "cast": lambda op: ops.TensorCast(op.result.container, op.result.shape),
    "reshape": lambda op: ops.ReshapeTo(op.result.container, op.result.shape),
    "collapse_shape": lambda op: ops.Collapse(_counts(op), op.result.shape),
    "expand_shape": _read_expand,
    "dim": lambda _: ops.Extent(),
    "rank": lambda _: ops.Rank(),
    "empty": _read_empty,
    "from_elements": lambda op: ops.TensorOf(op.result.shape),
    "extract": lambda op: _read_indexed(ops.ElementAt, op),
    "insert": lambda op: _read_indexed(ops.WithElement, op),
    "extract_slice": _read_extract_slice,
    "insert_slice": _read_insert_slice,
    "pad": _read_pad,
}


def _with_indices(name: str, form: Form, lists: dict[str, tuple[Shape, Iterable[int]]], **attributes: str) -> Recipe:
    """Each list of entries comes with the places at which the op's type wants an operand, even for a known number."""
    kind = form.kind

    def recipe(builder: Builder, operands: list[Handle]) -> list[Handle]:
        fixed = operands[: 1 if isinstance(kind, ops.PadWith) else kind.arity]
        taken, segments, spelled = list(fixed), [1] * len(fixed), dict(attributes)
        for attribute, (entries, places) in lists.items():
            dynamic = sorted({*places, *(at for at, entry in enumerate(entries) if entry < 0)})
            for entry in (entries[at] for at in dynamic):
                taken.append(scalar(builder, entry) if entry >= 0 else operands[kind.arity - entry - 1])
            segments.append(len(dynamic))
            if attribute:
                spelled[attribute] = array(_DYNAMIC if at in dynamic else entry for at, entry in enumerate(entries))
        if len(lists) > 1:
            spelled["operandSegmentSizes"] = array(segments, "i32")
        if isinstance(kind, ops.PadWith):
            body = Body([INDEX] * form.result.rank, lambda inner, _: inner.create("tensor.yield", [operands[1]], []))
            return builder.create_with_body(name, taken, form.results, body, **spelled)
        return builder.create(name, taken, form.results, **spelled)

    return recipe


def _unknown(shape: Shape) -> list[int]:
    return [axis for axis, extent in enumerate(shape) if extent < 0]


def _reassociation(counts: Shape) -> str:
    return str([list(group) for group in ops.grouped(tuple(range(sum(counts))), counts)])


_PLAIN = {
    ops.TensorCast: "cast",
    ops.ReshapeTo: "reshape",
    ops.Extent: "dim",
    ops.Rank: "rank",
    ops.TensorOf: "from_elements",
}


def spell(form: Form) -> Recipe | None:
    match form.kind:
        case ops.Collapse(counts):
            return one_op("tensor.collapse_shape", form, reassociation=_reassociation(counts))
        case ops.Expand(counts, sizes, shape):
            lists = {"static_output_shape": (sizes, _unknown(shape))}
            return _with_indices("tensor.expand_shape", form, dict(lists), reassociation=_reassociation(counts))
        case ops.Empty(_, sizes, shape):
            return _with_indices("tensor.empty", form, {"": (sizes, _unknown(shape))})
        case ops.Indexed(position):
            name = "tensor.extract" if isinstance(form.kind, ops.ElementAt) else "tensor.insert"
            return _with_indices(name, form, {"": (position, range(len(position)))})
        case ops.Boxed(offsets, sizes, strides, kept):
            name, part = ("extract", form.result) if isinstance(form.kind, ops.BoxOf) else ("insert", form.operands[0])
            open_sizes = [kept[axis] for axis in _unknown(part.shape)]
            lists = {"static_offsets": (offsets, []), "static_sizes": (sizes, open_sizes)}
            return _with_indices(f"tensor.{name}_slice", form, {**lists, "static_strides": (strides, [])})
        case ops.PadWith(before, after, shape):
            known = ops.padded_shape(form.operands[0].shape, before, after)
            hidden = [axis for axis in _unknown(shape) if known[axis] >= 0]
            return _with_indices("tensor.pad", form, {"static_low": (before, hidden), "static_high": (after, [])})
    return one_op(f"tensor.{_PLAIN[type(form.kind)]}", form) if type(form.kind) in _PLAIN else None
