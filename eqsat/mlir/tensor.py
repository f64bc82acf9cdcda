"""The tensor dialect. An op is one of the layout ops that all dialects share, if it can be."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from eqsat.ir import Form, IllTyped, Kind, Shape, Type, ops
from eqsat.mlir import tensor_dynamic
from eqsat.mlir.dialect import Dialect, Reading, Recipe, SourceOp, Unmodelled, array, expect, one_op


def _read_box(op: SourceOp) -> tuple[Shape, Shape]:
    expect(set(op.ints("static_strides")) <= {1})
    return op.ints("static_offsets"), op.ints("static_sizes")


def _read_extract_slice(op: SourceOp) -> Kind:
    starts, sizes = _read_box(op)
    return ops.Slice(starts, sizes) if sizes == op.result.shape else ops.SliceAway(starts, sizes, op.result.shape)


def _read_insert_slice(op: SourceOp) -> Kind:
    starts, sizes = _read_box(op)
    expect(sizes == _with_leading_ones(op.operands[0], len(sizes)))
    return ops.InsertSlice(starts)


def _with_leading_ones(part: Type, rank: int) -> Shape:
    return (1,) * (rank - part.rank) + part.shape


def _read_reshape(op: SourceOp) -> Kind:
    expect(op.result.is_static)
    op.asked |= {"reassociation", "static_output_shape"}
    return ops.ShapeCast(op.result.shape)


_READERS: dict[str, Callable[[SourceOp], Kind]] = {
    "extract_slice": _read_extract_slice,
    "insert_slice": _read_insert_slice,
    "splat": lambda op: ops.Splat("tensor", op.result.shape),
    "concat": lambda op: ops.concatenation(op.number("dim"), len(op.operands)),
    "cast": lambda _: ops.Identity(),
    "bitcast": lambda op: ops.Unary("bitcast", op.result.element),
    "collapse_shape": _read_reshape,
    "expand_shape": _read_reshape,
}


def _read(name: str, op: SourceOp) -> Kind | Reading:
    if name not in tensor_dynamic.READERS:
        return _READERS[name](op)
    with suppress(Unmodelled, IllTyped):
        expect(name in _READERS)
        kind = _READERS[name](op)
        expect(len(op.operands) == kind.arity and str(kind.infer(op.operands)[0]) == str(op.result))
        return kind
    return tensor_dynamic.READERS[name](op)


def _spell_box(name: str, form: Form, starts: Shape, sizes: Shape) -> Recipe:
    return one_op(
        name,
        form,
        static_offsets=array(starts),
        static_sizes=array(sizes),
        static_strides=array([1] * len(sizes)),
        operandSegmentSizes=array([1] * len(form.operands) + [0] * 3, "i32"),
    )


def _groups(fine: Shape, coarse: Shape) -> list[list[int]] | None:
    """The axes of `fine` that make up each axis of `coarse`, if they do."""
    groups: list[list[int]] = []
    axis = 0
    for extent in coarse:
        start, axis = axis, axis + 1
        while axis < len(fine) and (math.prod(fine[start:axis]) < extent or len(groups) == len(coarse) - 1):
            axis += 1
        if axis > len(fine) or math.prod(fine[start:axis]) != extent:
            return None
        groups.append(list(range(start, axis)))
    return groups


def _spell_reshape(form: Form) -> Recipe | None:
    source, result = form.operands[0].shape, form.result.shape
    if len(source) > len(result) and (groups := _groups(source, result)) is not None:
        return one_op("tensor.collapse_shape", form, reassociation=str(groups))
    if len(source) < len(result) and (groups := _groups(result, source)) is not None:
        return one_op("tensor.expand_shape", form, reassociation=str(groups), static_output_shape=array(result))
    return None


def _spell(form: Form) -> Recipe | None:
    if recipe := tensor_dynamic.spell(form):
        return recipe
    if not form.results or form.result.container != "tensor":
        return None
    if not all(type.is_static for type in form.operands):
        return None
    match form.kind:
        case ops.Slice(starts, sizes) | ops.SliceAway(starts, sizes):
            return _spell_box("tensor.extract_slice", form, starts, sizes)
        case ops.InsertSlice(starts):
            return _spell_box("tensor.insert_slice", form, starts, _with_leading_ones(form.operands[0], len(starts)))
        case ops.ShapeCast():
            return _spell_reshape(form)
        case ops.Unary("bitcast"):
            return one_op("tensor.bitcast", form)
        case ops.Splat():
            return one_op("tensor.splat", form)
        case ops.Concatenation(axis):
            return one_op("tensor.concat", form, dim=f"{axis} : i64")
    return None


TENSOR = Dialect({f"tensor.{name}": partial(_read, name) for name in _READERS | tensor_dynamic.READERS}, _spell)
