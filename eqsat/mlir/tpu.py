"""Mosaic's tpu dialect."""

import re
from dataclasses import replace

from eqsat.ir import Form, Kind, Type, ops
from eqsat.ir.elements import width
from eqsat.mlir import composites
from eqsat.mlir.dialect import (
    Builder,
    Dialect,
    Handle,
    Reader,
    Reading,
    Recipe,
    SourceOp,
    array,
    expect,
    one_op,
    scalar,
)
from eqsat.mlir.windows import accessed, is_contiguous, read_window, spell_access


def _read_load(op: SourceOp) -> Reading:
    expect(len(op.operands) == 1 + op.operands[0].rank)
    window, dynamic = read_window(op, range(1, len(op.operands)), op.result, op.ints("strides"))
    return Reading(ops.Load(*window, "vector", op.result.shape), (0, *dynamic))


def _read_store(op: SourceOp) -> Reading:
    end = 2 + op.operands[1].rank
    window, dynamic = read_window(op, range(2, end), op.operands[0], op.ints("strides"))
    if len(op.operands) > end:
        return Reading(ops.MaskedStore(*window), (0, 1, end, *dynamic))
    return Reading(ops.Store(*window), (0, 1, *dynamic))


def _dimension_numbers(rank: int, lhs_transposed: int, rhs_transposed: int) -> str:
    batch = list(range(rank - 2))
    lhs_free, rhs_free = rank - 2 + lhs_transposed, rank - 1 - rhs_transposed
    order = [number for axis in batch for number in (0, axis)] + [0, lhs_free, 1, rhs_free]
    contracted = f"[{rank - 1 - lhs_transposed}], [{rank - 2 + rhs_transposed}]"
    return f"#tpu.dot_dimension_numbers<{contracted}, [{lhs_free}], [{rhs_free}], {order}, {batch}, {batch}>"


def _read_matmul(op: SourceOp) -> Kind:
    numbers = op.text("dimension_numbers")
    flags = [(a, b) for a in (0, 1) for b in (0, 1) if _dimension_numbers(op.result.rank, a, b) == numbers]
    expect(flags)
    return ops.Matmul(*flags[0], op.enum("precision", "default"))


def _read_iota(op: SourceOp) -> Kind:
    axes = op.ints("dimensions")
    expect(len(axes) == 1)
    return ops.Iota("vector", op.result.element, op.result.shape, axes[0])


def _read_rotate(op: SourceOp) -> Reading:
    shift = op.constant(1)
    expect(shift is not None)
    return Reading(ops.Roll(shift or 0, op.number("dimension")), (0,))


def _read_bitcast(op: SourceOp) -> Kind:
    if width(op.result.element) == width(op.operands[0].element):
        return ops.Unary("bitcast", op.result.element)
    return ops.Bitcast(op.result.element, op.result.rank - 2)


def _read_repeat(op: SourceOp) -> Kind:
    axis, times = op.number("dimension"), op.number("times")
    return ops.Tile(tuple([times if at == axis else 1 for at in range(op.result.rank)]))


_READERS: dict[str, Reader] = {
    "vector_load": _read_load,
    "strided_load": _read_load,
    "vector_store": _read_store,
    "strided_store": _read_store,
    "memref_reshape": lambda op: ops.ViewReshape(op.result.shape),
    "memref_squeeze": lambda op: ops.ViewReshape(op.result.shape),
    "memref_bitcast": lambda op: ops.ViewBitcast(op.result.element),
    "memref_slice": lambda op: ops.ViewSlice(op.result.shape),
    "reshape": lambda op: ops.ShapeCast(op.result.shape),
    "transpose": lambda op: ops.Transpose(op.ints("permutation")),
    "concatenate": lambda op: ops.concatenation(op.number("dimension"), len(op.operands)),
    "repeat": _read_repeat,
    "pack_elementwise": lambda op: ops.Pack(op.text("target_type")),
    "unpack_elementwise": lambda op: ops.Unpack(op.text("source_type"), op.number("index")),
    "dynamic_rotate": _read_rotate,
    "iota": _read_iota,
    "bitcast": _read_bitcast,
    "logistic": lambda op: ops.Unary("sigmoid", op.result.element),
    "matmul": _read_matmul,
    "assume_multiple": lambda op: ops.AssumeMultiple(op.number("multiple")),
}


def _spell_access(form: Form, access: ops.Access) -> Recipe | None:
    if accessed(form).container != "vector":
        return None
    strided, sizes, strides = not is_contiguous(access), access.sizes, array(access.strides, "i32")
    match access:
        case ops.Load() | ops.Store() if strided and _needs_aligned_base(form, access):
            return _from_aligned_base(form, access)
        case ops.Load() if strided:
            return spell_access(
                form,
                access,
                sizes,
                lambda b, x, at, type: b.create("tpu.strided_load", x + at, [type], strides=strides),
            )
        case ops.Load():
            return spell_access(form, access, sizes, lambda b, x, at, type: b.create("vector.load", x + at, [type]))
        case ops.Store() if strided:
            return spell_access(
                form, access, sizes, lambda b, x, at, _: b.create("tpu.strided_store", x + at, [], strides=strides)
            )
        case ops.Write() if not strided and (isinstance(access, ops.Store) or width(accessed(form).element) == 32):
            return spell_access(form, access, sizes, lambda b, x, at, _: _vector_store(b, x, at))
    return None


def _needs_aligned_base(form: Form, access: ops.Access) -> bool:
    buffer = form.operands[access.arity - 1]
    if buffer.rank < 2 or not buffer.is_static or _has_own_layout(buffer) or access.strides[-2] < 2:
        return False
    stride, scale = access.strides[-2], access.scales[-2]
    return scale != 0 and scale % stride == buffer.shape[-2] % stride == 0 and access.offsets[-2] % stride != 0


def _from_aligned_base(form: Form, access: ops.Access) -> Recipe | None:
    """The compiler must prove that a dynamic row starts a tile. So a view starts there, and the rest is static."""
    buffer, stride = form.operands[access.arity - 1], access.strides[-2]
    rest, strides = access.offsets[-2] % stride, array(access.strides, "i32")
    view = buffer.with_shape((*buffer.shape[:-2], access.sizes[-2] * stride, buffer.shape[-1]))
    aligned = replace(access, offsets=(*access.offsets[:-2], access.offsets[-2] - rest, access.offsets[-1]))

    def emit(builder: Builder, operands: list[Handle], at: list[Handle], type: Type) -> list[Handle]:
        starts = [scalar(builder, 0, "i32")] * buffer.rank
        [starts[-2]] = builder.create("arith.index_cast", [at[-2]], ["i32"])
        segments = array([1, buffer.rank, 0], "i32")
        sliced = builder.create("tpu.memref_slice", [operands[-1], *starts], [view], operandSegmentSizes=segments)
        inside = [*operands[:-1], *sliced, *at[:-2], scalar(builder, rest), at[-1]]
        name, results = ("tpu.strided_load", [type]) if form.results else ("tpu.strided_store", [])
        return builder.create(name, inside, results, strides=strides)

    return spell_access(form, aligned, access.sizes, emit)


def _has_own_layout(buffer: Type) -> bool:
    return bool(re.search("strided|tiled|affine_map", buffer.layout))


def _vector_store(builder: Builder, operands: list[Handle], indices: list[Handle]) -> list[Handle]:
    value, buffer, *mask = operands
    segments = array([1, 1, len(indices), len(mask)], "i32")
    return builder.create(
        "tpu.vector_store", [value, buffer, *indices, *mask], [], strides=array([], "i32"), operandSegmentSizes=segments
    )


def _spell_view(form: Form) -> Recipe | None:
    if _has_own_layout(form.result):
        return None  # a view would need its own layout worked out
    source, result = form.operands[0], form.result
    match form.kind:
        case ops.ViewReshape() if source.rank >= 2 and result.rank >= 2:
            return one_op("tpu.memref_reshape", form)
        case ops.ViewBitcast():
            return one_op("tpu.memref_bitcast", form)
        case ops.ViewSlice():
            return one_op("tpu.memref_slice", form, operandSegmentSizes=array([1, source.rank, 0], "i32"))
    return None


def _has_matmul_types(form: Form) -> bool:
    return form.result.element in ("f32", "i32") and all(operand.element != "index" for operand in form.operands)


def _spell(form: Form) -> Recipe | None:
    if isinstance(form.kind, ops.Access):
        return _spell_access(form, form.kind)
    if isinstance(form.kind, ops.ViewReshape | ops.ViewBitcast | ops.ViewSlice):
        return _spell_view(form)
    if isinstance(form.kind, ops.AssumeMultiple):
        return one_op("tpu.assume_multiple", form, multiple=f"{form.kind.multiple} : i32")
    if not form.results or form.result.container != "vector" or 0 in form.result.shape:
        return None
    rank = form.result.rank
    match form.kind:
        case ops.Transpose(permutation) if rank >= 2:
            return one_op("tpu.transpose", form, permutation=array(permutation))
        case ops.Concatenation(axis) if len(form.operands) > 1:
            return one_op("tpu.concatenate", form, dimension=f"{axis} : i32")
        case ops.Roll(shift, axis):
            return lambda builder, operands: builder.create(
                "tpu.dynamic_rotate",
                [*operands, scalar(builder, shift, "i32")],
                form.results,
                dimension=f"{axis} : si32",
            )
        case ops.Pack(packed) if rank:
            return one_op("tpu.pack_elementwise", form, target_type=packed)
        case ops.Unpack(packed, index) if rank:
            return one_op("tpu.unpack_elementwise", form, source_type=packed, index=f"{index} : i32")
        case ops.Iota(axis=axis):
            return one_op("tpu.iota", form, dimensions=array([axis], "i32"))
        case ops.Unary("bitcast") if rank >= 2:
            return one_op("tpu.bitcast", form)
        case ops.Bitcast(_, axis) if axis == rank - 2:
            return one_op("tpu.bitcast", form)
        case ops.Bitcast(_, axis) if axis == rank - 3:
            return composites.regroup(form.operands[0], form.result)
        case ops.SplitLanes():
            return lambda builder, operands: [
                composites.split_lanes(builder, operands[0], form.operands[0], form.result)
            ]
        case ops.SplitHalves():
            return lambda builder, operands: [
                composites.split_halves(builder, operands[0], form.operands[0], form.result)
            ]
        case ops.JoinLanes():
            return lambda builder, operands: [composites.join_lanes(builder, operands[0], form.operands[0])]
        case ops.Tile(multiples) if max(multiples, default=1) > 1:
            return lambda builder, operands: [composites.tile(builder, operands[0], form.operands[0], multiples)]
        case ops.ReduceFrom() as reduction:
            return composites.reduce_from(reduction, form.operands[0], form.result)
        case ops.Unary("sigmoid") if rank:
            return one_op("tpu.logistic", form)
        case ops.Matmul(lhs_transposed, rhs_transposed, precision) if _has_matmul_types(form):
            chosen = {} if precision == "default" else {"precision": f"#tpu.contract_precision<{precision}>"}
            numbers = _dimension_numbers(rank, lhs_transposed, rhs_transposed)
            return one_op("tpu.matmul", form, dimension_numbers=numbers, transpose_lhs_hint="false", **chosen)
    return None


TPU = Dialect({f"tpu.{name}": reader for name, reader in _READERS.items()}, _spell)
