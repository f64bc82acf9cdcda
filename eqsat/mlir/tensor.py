"""The ops of the tensor dialect that real TOSA models mix in."""

from eqsat.ir import Form, Kind, Shape, Type, ops
from eqsat.mlir.dialect import Dialect, Reader, Recipe, SourceOp, array, expect, one_op


def _read_starts(op: SourceOp, part: Type) -> Shape:
    expect(set(op.ints("static_strides")) <= {1} and op.ints("static_sizes") == part.shape)
    return op.ints("static_offsets")


def _read_reshape(op: SourceOp) -> Kind:
    op.asked |= {"reassociation", "static_output_shape"}
    return ops.ShapeCast(op.result.shape)


_READERS: dict[str, Reader] = {
    "extract_slice": lambda op: ops.Slice(_read_starts(op, op.result), op.result.shape),
    "insert_slice": lambda op: ops.InsertSlice(_read_starts(op, op.operands[0])),
    "splat": lambda op: ops.Splat("tensor", op.result.shape),
    "concat": lambda op: ops.concatenation(op.number("dim"), len(op.operands)),
    "collapse_shape": _read_reshape,
    "expand_shape": _read_reshape,
}


def _spell_box(name: str, form: Form, starts: Shape, sizes: Shape) -> Recipe:
    return one_op(
        name,
        form,
        static_offsets=array(starts),
        static_sizes=array(sizes),
        static_strides=array([1] * len(sizes)),
        operandSegmentSizes=array([1] * len(form.operands) + [0] * 3, "i32"),
    )


def _spell(form: Form) -> Recipe | None:
    if not form.results or form.result.container != "tensor":
        return None
    if not all(type.is_static for type in form.operands):
        return None
    match form.kind:
        case ops.Slice(starts, sizes):
            return _spell_box("tensor.extract_slice", form, starts, sizes)
        case ops.InsertSlice(starts) if form.operands[0].rank == len(starts):
            return _spell_box("tensor.insert_slice", form, starts, form.operands[0].shape)
        case ops.Splat():
            return one_op("tensor.splat", form)
        case ops.Concatenation(axis):
            return one_op("tensor.concat", form, dim=f"{axis} : i64")
    return None


TENSOR = Dialect({f"tensor.{name}": reader for name, reader in _READERS.items()}, _spell)
