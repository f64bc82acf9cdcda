"""The stablehlo and chlo dialects. They have no scalars, only tensors of rank 0."""

from collections.abc import Callable
from functools import partial

from eqsat.ir import Form, Kind, Shape, Type, ops
from eqsat.ir.elements import bits_of, family, width
from eqsat.ir.operations import REDUCTIONS, neutral_bits
from eqsat.mlir import stablehlo_elementwise, stablehlo_products
from eqsat.mlir.arith import read_literal
from eqsat.mlir.dialect import (
    Body,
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
)
from eqsat.mlir.literals import spell_constant
from eqsat.mlir.stablehlo_elementwise import OP_NAMES, column, operation_of, spell_operation

_CONTROL: dict[str, type[Kind]] = {"stablehlo.while": ops.WhileTrue, "stablehlo.case": ops.Case, "stablehlo.if": ops.If}


def _holds(type: Type) -> bool:
    is_known = family(type.element) in ("float", "integer", "unsigned") and type.element != "index"
    return type.container == "tensor" and is_known and min((1, *type.shape)) > 0


def _plain(reader: Reader, op: SourceOp) -> Kind | Reading:
    """A sharding, a layout or a frontend attribute is the user's wish for this very op, so that op stays."""
    expect(all(map(_holds, op.operands + op.results)) and not any("." in name for name in op.attributes))
    return reader(op)


def _read_slice(op: SourceOp) -> Kind:
    starts, steps = op.ints("start_indices"), op.ints("strides")
    op.asked.add("limit_indices")  # the result's type says as much
    if set(steps) <= {1}:
        return ops.Slice(starts, op.result.shape)
    return ops.StridedSlice(starts, op.result.shape, steps)


def _read_reverse(op: SourceOp) -> Kind:
    axes = op.ints("dimensions")
    return ops.Reverse(axes[0]) if len(axes) == 1 else ops.ReverseAxes(tuple(sorted(axes)))


def _read_broadcast(op: SourceOp) -> Kind:
    op.asked.add("broadcast_sizes")
    return ops.Broadcast(op.result.shape)


def _of_constant_shape(reader: Callable[[SourceOp], Kind], op: SourceOp) -> Reading:
    """A dynamic op whose shape is known after all."""
    expect(isinstance(op.constants[1], ops.Constant | ops.Dense))
    op.asked.update(("known_expanding_dimensions", "known_nonexpanding_dimensions"))
    return Reading(reader(op), (0,))


def _read_reshape(op: SourceOp) -> Kind:
    return ops.ShapeCast(op.result.shape)


def _read_broadcast_in_dim(op: SourceOp) -> Kind:
    return ops.BroadcastInDim(op.result.shape, op.ints("broadcast_dimensions"))


def _read_concatenate(op: SourceOp) -> Kind:
    axis = op.number("dimension")
    return ops.concatenation(axis, len(op.operands)) if op.operands[1:] else ops.Identity()


def _read_pad(op: SourceOp) -> Kind:
    before, after, between = map(op.ints, ("edge_padding_low", "edge_padding_high", "interior_padding"))
    is_simple = min((0, *before, *after)) == 0 and not any(between)
    return ops.Pad(before, after) if is_simple else ops.PadBetween(before, after, between)


def _starts(op: SourceOp, first: int, sizes: Shape) -> list[int | None]:
    """Where the box starts along each axis, if a constant says so. `first` is the slot of the first index."""
    starts = [op.constant(slot) for slot in range(first, len(op.operands))]
    axes = zip(starts, op.operands[0].shape, sizes, strict=True)
    return [None if start is None else min(max(start, 0), extent - size) for start, extent, size in axes]


def _moving(starts: list[int | None]) -> Shape:
    return tuple(axis for axis, start in enumerate(starts) if start != 0)


def _read_dynamic_slice(op: SourceOp) -> Reading:
    sizes = op.ints("slice_sizes")
    starts = _starts(op, 1, sizes)
    if None not in starts:
        return Reading(ops.Slice(tuple(start or 0 for start in starts), sizes), (0,))
    return Reading(ops.DynamicSlice(_moving(starts), sizes), (0, *(1 + axis for axis in _moving(starts))))


def _read_dynamic_update(op: SourceOp) -> Reading:
    starts = _starts(op, 2, op.operands[1].shape)
    if None not in starts:
        return Reading(ops.InsertSlice(tuple(start or 0 for start in starts)), (1, 0))
    return Reading(ops.DynamicUpdate(_moving(starts)), (0, 1, *(2 + axis for axis in _moving(starts))))


def _read_reduce(op: SourceOp) -> Kind:
    """Only one whose body is a single op on its two arguments."""
    block = op.handle.regions[0].blocks[0]
    expect(len(op.results) == 1 and len(block.operations) == 2)
    combiner, end = (each.operation for each in block.operations)
    is_plain = not len(combiner.attributes) and list(end.operands) == list(combiner.results)
    expect(is_plain and set(combiner.operands) == set(block.arguments))
    return ops.ReduceWith(operation_of(combiner.name, op.result.element), tuple(sorted(op.ints("dimensions"))))


def _read_control(op: SourceOp) -> Kind:
    return _CONTROL[op.name]()


def _read_return(op: SourceOp) -> Kind:
    expect(op.handle.parent.name in _CONTROL)
    return ops.Yield()


_ON_TENSORS: dict[str, Reader] = {
    **stablehlo_elementwise.READERS,
    **stablehlo_products.READERS,
    "stablehlo.constant": partial(read_literal, "value"),
    "chlo.constant": partial(read_literal, "value"),
    "stablehlo.iota": lambda op: ops.Iota("tensor", op.result.element, op.result.shape, op.number("iota_dimension")),
    "stablehlo.dynamic_iota": lambda op: ops.DynamicIota(
        op.result.element, op.result.shape, op.number("iota_dimension")
    ),
    "stablehlo.reshape": _read_reshape,
    "stablehlo.dynamic_reshape": partial(_of_constant_shape, _read_reshape),
    "stablehlo.transpose": lambda op: ops.Transpose(op.ints("permutation")),
    "stablehlo.broadcast_in_dim": _read_broadcast_in_dim,
    "stablehlo.dynamic_broadcast_in_dim": partial(_of_constant_shape, _read_broadcast_in_dim),
    "stablehlo.broadcast": _read_broadcast,
    "stablehlo.slice": _read_slice,
    "stablehlo.reverse": _read_reverse,
    "stablehlo.concatenate": _read_concatenate,
    "stablehlo.pad": _read_pad,
    "stablehlo.dynamic_slice": _read_dynamic_slice,
    "stablehlo.dynamic_update_slice": _read_dynamic_update,
    "stablehlo.reduce": _read_reduce,
}


def _one_element(builder: Builder, element: str, bits: int) -> Handle:
    constant = ops.Constant("tensor", element, (), bits)
    return builder.constant("stablehlo.constant", constant.type, value=spell_constant(constant))


def _reshaped(builder: Builder, value: Handle, type: Type, shape: Shape) -> Handle:
    return value if type.shape == shape else builder.create("stablehlo.reshape", [value], [type.with_shape(shape)])[0]


def _spell_broadcast(form: Form, axes: Shape) -> Recipe:
    return one_op("stablehlo.broadcast_in_dim", form, broadcast_dimensions=array(axes))


def _spell_slice(form: Form, starts: Shape, steps: Shape) -> Recipe:
    limits = (start + (size - 1) * step + 1 for start, size, step in zip(starts, form.result.shape, steps, strict=True))
    return one_op(
        "stablehlo.slice", form, start_indices=array(starts), limit_indices=array(limits), strides=array(steps)
    )


def _spell_pad(form: Form, before: Shape, after: Shape, between: Shape) -> Recipe:
    amounts = {"edge_padding_low": array(before), "edge_padding_high": array(after), "interior_padding": array(between)}
    pad = one_op("stablehlo.pad", form, **amounts)
    return lambda builder, operands: pad(builder, [operands[0], _reshaped(builder, operands[1], form.operands[1], ())])


def _spell_box(name: str, kind: ops.DynamicBox, form: Form, **attributes: str) -> Recipe:
    def recipe(builder: Builder, operands: list[Handle]) -> list[Handle]:
        given, element = dict(zip(kind.axes, operands[kind.arity :], strict=True)), form.operands[-1].element
        axes = range(form.result.rank)
        indices = [given[axis] if axis in given else _one_element(builder, element, 0) for axis in axes]
        return builder.create(name, [*operands[: kind.arity], *indices], form.results, **attributes)

    return recipe


def _spell_insert(form: Form, starts: Shape) -> Recipe:
    part, whole = form.operands
    element = "i32" if max((0, *whole.shape)) < 2**31 else "i64"

    def recipe(builder: Builder, operands: list[Handle]) -> list[Handle]:
        update = _reshaped(builder, operands[0], part, (1,) * (whole.rank - part.rank) + part.shape)
        indices = [_one_element(builder, element, bits_of(start, element)) for start in starts]
        return builder.create("stablehlo.dynamic_update_slice", [operands[1], update, *indices], form.results)

    return recipe


def _spell_reduction(kind: ops.Reduction, form: Form) -> Recipe | None:
    element = form.result.element
    name = OP_NAMES.get((kind.operation, column(element)))
    if name is None or kind.operation not in REDUCTIONS:
        return None
    if isinstance(kind, ops.Reduce) and family(element) == "float" and width(element) < 16:
        return None  # it may have no infinity to start from
    one = form.result.with_shape(())
    kept = one.with_shape(kind.without_axes(form.operands[0]).shape)

    def combine(builder: Builder, arguments: list[Handle]) -> None:
        builder.create("stablehlo.return", builder.create(name, arguments, [one]), [])

    def recipe(builder: Builder, operands: list[Handle]) -> list[Handle]:
        start = operands[1:] or [_one_element(builder, element, neutral_bits(kind.operation, element))]
        [total] = builder.create_with_body(
            "stablehlo.reduce", [operands[0], *start], [kept], Body([one, one], combine), dimensions=array(kind.axes)
        )
        return [_reshaped(builder, total, kept, form.result.shape)]

    return recipe


def _spell_splat(form: Form) -> Recipe:
    """Its scalar can only be one that the input computes in another dialect."""
    one, broadcast = form.result.with_shape(()), _spell_broadcast(form, ())
    return lambda builder, operands: broadcast(builder, builder.create("tensor.from_elements", operands, [one]))


def _spell_elementwise(dialect: str, form: Form) -> Recipe | None:
    match form.kind:
        case ops.Elementwise(operation) if all(
            _holds(each) and each.shape == form.result.shape for each in form.operands
        ):
            return spell_operation(dialect, operation, form) if _holds(form.result) else None
    return None


def _spell(form: Form) -> Recipe | None:
    if len(form.results) != 1 or not _holds(form.result):
        return None
    if isinstance(form.kind, ops.Splat):
        return _spell_splat(form)
    if not all(map(_holds, form.operands)):
        return None
    rank = form.result.rank
    match form.kind:
        case ops.Constant() | ops.Dense() as constant:
            return lambda builder, _: builder.create(
                "stablehlo.constant", [], form.results, value=spell_constant(constant)
            )
        case ops.Iota(axis=axis) if form.result.element != "i1":
            return one_op("stablehlo.iota", form, iota_dimension=f"{axis} : i64")
        case ops.ShapeCast():
            return one_op("stablehlo.reshape", form)
        case ops.Transpose(permutation):
            return one_op("stablehlo.transpose", form, permutation=array(permutation))
        case ops.Broadcast():
            return _spell_broadcast(form, tuple(range(rank - form.operands[0].rank, rank)))
        case ops.BroadcastInDim(_, axes):
            return _spell_broadcast(form, axes)
        case ops.Slice(starts):
            return _spell_slice(form, starts, (1,) * rank)
        case ops.StridedSlice(starts, _, steps):
            return _spell_slice(form, starts, steps)
        case ops.Reverse(axis):
            return one_op("stablehlo.reverse", form, dimensions=array([axis]))
        case ops.ReverseAxes(axes):
            return one_op("stablehlo.reverse", form, dimensions=array(axes))
        case ops.Concatenation(axis):
            return one_op("stablehlo.concatenate", form, dimension=f"{axis} : i64")
        case ops.Pad(before, after):
            return _spell_pad(form, before, after, (0,) * rank)
        case ops.PadBetween(before, after, between):
            return _spell_pad(form, before, after, between)
        case ops.InsertSlice(starts):
            return _spell_insert(form, starts)
        case ops.DynamicSlice(_, sizes) as kind:
            return _spell_box("stablehlo.dynamic_slice", kind, form, slice_sizes=array(sizes))
        case ops.DynamicUpdate() as kind:
            return _spell_box("stablehlo.dynamic_update_slice", kind, form)
        case ops.Reduce() | ops.ReduceWith() as kind:
            return _spell_reduction(kind, form)
        case ops.DotGeneral() as kind:
            return stablehlo_products.spell_dot_general(kind, form)
        case ops.Convolution() as kind:
            return stablehlo_products.spell_convolution(kind, form)
    return _spell_elementwise("stablehlo", form)


STABLEHLO = Dialect(
    {name: partial(_plain, reader) for name, reader in _ON_TENSORS.items()}
    | dict.fromkeys(_CONTROL, partial(_read_control))
    | {"stablehlo.return": partial(_read_return)},
    _spell,
)
CHLO = Dialect({}, partial(_spell_elementwise, "chlo"))  # its readers are among StableHLO's
