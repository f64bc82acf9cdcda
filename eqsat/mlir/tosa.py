"""The tosa dialect."""

import math
import re
from functools import partial

from eqsat.ir import Form, Kind, Shape, Type, ops
from eqsat.ir.elements import BLOCK_SCALED, family, from_bits, width
from eqsat.ir.extents import remaining_extent
from eqsat.ir.operations import modifiers_of, name_of
from eqsat.mlir.arith import read_literal
from eqsat.mlir.dialect import Builder, Dialect, Handle, Reader, Reading, Recipe, SourceOp, array, expect, one_op
from eqsat.mlir.literals import read_bits, spell_bits, spell_constant
from eqsat.mlir.tosa_sliding import IGNORE_NAN, SLIDING_READERS, sliding_op

_BLOCK_SIZE = "#tosa.block_size<BLOCK_SIZE_32>"

# The operation of each op by its element: on floats, on floats with nan_mode IGNORE, on integers, on i1.
_OPERATIONS: dict[str, dict[str, str]] = {
    "abs": {"float": "absf", "integer": "absi"},
    "add": {"float": "addf", "integer": "addi"},
    "sub": {"float": "subf", "integer": "subi"},
    "maximum": {"float": "maximumf", "ignore": "maxnumf", "integer": "maxsi"},
    "minimum": {"float": "minimumf", "ignore": "minnumf", "integer": "minsi"},
    "equal": {"float": "cmpf_oeq", "integer": "cmpi_eq"},
    "greater": {"float": "cmpf_ogt", "integer": "cmpi_sgt"},
    "greater_equal": {"float": "cmpf_oge", "integer": "cmpi_sge"},
    "select": dict.fromkeys(("float", "integer", "i1"), "select"),
    "pow": {"float": "powf"},
    "intdiv": {"integer": "divsi"},
    "clz": {"integer": "ctlz"},
    "logical_left_shift": {"integer": "shli"},
    "logical_right_shift": {"integer": "shrui"},
    **{name: {"float": name} for name in ("ceil", "floor", "exp", "log", "rsqrt", "reciprocal")},
    **{name: {"float": name} for name in ("sin", "cos", "tanh", "erf", "sigmoid")},
    **{f"bitwise_{name}": {"integer": f"{name}i"} for name in ("and", "or", "xor")},
    **{f"logical_{name}": {"i1": f"{name}i"} for name in ("and", "or", "xor")},
    "bitwise_not": {"integer": "not"},
    "logical_not": {"i1": "not"},
    "reduce_sum": {"float": "addf", "integer": "addi"},
    "reduce_product": {"float": "mulf", "integer": "muli"},
    "reduce_max": {"float": "maximumf", "ignore": "maxnumf", "integer": "maxsi"},
    "reduce_min": {"float": "minimumf", "ignore": "minnumf", "integer": "minsi"},
    "reduce_all": {"i1": "andi"},
    "reduce_any": {"i1": "ori"},
}
_OP_NAMES = {
    (operation, "float" if column == "ignore" else column, name.startswith("reduce")): (name, column == "ignore")
    for name, columns in _OPERATIONS.items()
    for column, operation in columns.items()
}


def _column(element: str) -> str:
    return element if element in ("i1", "index") else family(element)


def _read_operation(name: str, op: SourceOp) -> Kind:
    column = _column(op.operands[-1].element)
    ignores_nan = op.text("nan_mode") == IGNORE_NAN and column == "float"
    operation = _OPERATIONS[name].get("ignore" if ignores_nan else column, "")
    expect(operation)
    if name.startswith("reduce"):
        return ops.Reduce(operation, (op.number("axis"),))
    return ops.elementwise(operation, op.result.element, len(op.operands))


def _cast(source: str, result: str) -> str:
    """What tosa.cast does between two element types, or "" where no one operation says it."""
    wider = width(result) > width(source)
    return {
        ("float", "float"): "extf" if wider else "truncf",
        ("float", "integer"): "round_to_integer",
        ("integer", "float"): "sitofp",
        ("integer", "integer"): "extsi" if wider else "trunci",
        ("integer", "i1"): "nonzero",
        ("i1", "integer"): "extui",
        ("i1", "float"): "uitofp",
    }.get((_column(source), _column(result)), "")


def _read_cast(op: SourceOp) -> Kind:
    source, result = op.operands[0].element, op.result.element
    if (source in BLOCK_SCALED) != (result in BLOCK_SCALED):
        return ops.Dequantize(result) if source in BLOCK_SCALED else ops.Quantize(result)
    return ops.Identity() if source == result else ops.Unary(_cast(source, result), result)


def _is_in_a_profile(source: str, result: str) -> bool:
    """TOSA casts its narrowest floats only to and from wider ones."""
    narrow = [element for element in (source, result) if family(element) == "float" and width(element) < 16]
    return not narrow or (len(narrow) == 1 and bool({source, result} & {"f16", "bf16", "f32"}))


def _read_mul(op: SourceOp) -> Reading:
    shift, is_float = op.constant(2), family(op.result.element) == "float"
    if shift is None or op.operands[0].element != op.result.element:
        return Reading(ops.ShiftedProduct(op.result.element))
    expect(shift == 0 or (shift in range(64) and op.result.element == "i32"))
    operation = f"mul_shift {shift}" if shift else "mulf" if is_float else "muli"
    return Reading(ops.Binary(operation, op.result.element), (0, 1))


def _read_negate(op: SourceOp) -> Reading:
    element = op.result.element
    expect(op.constant(1) == op.constant(2) == 0 and element in ("i8", "i16", "i32", "f16", "bf16", "f32", "f64"))
    return Reading(ops.Unary("negf" if family(element) == "float" else "negi_saturating", element), (0,))


def _read_clamp(op: SourceOp) -> Kind:
    element = op.result.element
    expect(_column(element) in ("float", "integer", "unsigned"))
    bounds = [str(read_bits(op.text(name).split()[0], element)) for name in ("min_val", "max_val")]
    mode = ["ignore_nan"] if op.text("nan_mode") == IGNORE_NAN else []
    return ops.Unary(" ".join(["clamp", *bounds, *mode]), element)


def _read_matmul(op: SourceOp) -> Reading:
    expect(op.constant(2) == op.constant(3) == 0)
    return Reading(ops.Dot(op.result.element), (0, 1))


def shape_operand(op: SourceOp, slot: int) -> Shape:
    """The extents that a tosa.const_shape gives this operand."""
    kind = op.constants[slot]
    key = kind.key if isinstance(kind, ops.Opaque) and kind.op_name == "tosa.const_shape" else ""
    found = re.search(r"dense<([^>]*)> : tensor<(\d+)xindex>", key)
    expect(found)
    assert found
    extents = tuple(map(int, re.findall(r"-?\d+", found[1])))
    return extents * int(found[2]) if len(extents) == 1 else extents


def _read_reshape(op: SourceOp) -> Reading:
    source, extents = op.operands[0], shape_operand(op, 1)
    if extents.count(-1) == 1:
        inferred = remaining_extent(source.shape, max(-math.prod(extents), 1))
        extents = tuple(inferred if extent == -1 else extent for extent in extents)
    else:
        expect(-1 not in extents)
    return Reading(ops.ShapeCast(extents), (0,))


def _read_slice(op: SourceOp) -> Reading:
    starts, sizes, extents = shape_operand(op, 1), shape_operand(op, 2), op.operands[0].shape
    expect(len(starts) == len(sizes) == len(extents))
    axes = list(zip(starts, sizes, extents, strict=True))
    expect(all(start == 0 or size != -1 or extent >= 0 for start, size, extent in axes))
    return Reading(ops.Slice(starts, tuple(n - start if size == -1 else size for start, size, n in axes)), (0,))


def _read_concat(op: SourceOp) -> Kind:
    axis = op.number("axis")
    return ops.concatenation(axis, len(op.operands)) if op.operands[1:] else ops.Identity()


def _read_pad(op: SourceOp) -> Reading:
    amounts = shape_operand(op, 1)
    return Reading(ops.Pad(amounts[::2], amounts[1::2]), (0, 2))


def _read_resize(op: SourceOp) -> Reading:
    """Only the resize that copies. A bilinear one also weighs in neighbours, which may be infinite."""
    scale = shape_operand(op, 1)
    expect(op.enum("mode") == "NEAREST_NEIGHBOR" and scale[::2] == scale[1::2])
    expect(not any(shape_operand(op, 2) + shape_operand(op, 3)))
    return Reading(ops.Identity(), (0,))


def _read_block_scaled(kind: type[ops.ToBlockScaled | ops.FromBlockScaled], op: SourceOp) -> Kind:
    expect(op.text("block_size") == _BLOCK_SIZE)
    return kind(op.result.element)


_READERS: dict[str, Reader] = {
    **{name: partial(_read_operation, name) for name in _OPERATIONS},
    "const": partial(read_literal, "values"),
    "cast": _read_cast,
    "mul": _read_mul,
    "negate": _read_negate,
    "clamp": _read_clamp,
    "arithmetic_right_shift": lambda op: ops.Binary(
        "shrsi_round" if op.text("round") == "true" else "shrsi", op.result.element
    ),
    "matmul": _read_matmul,
    "identity": lambda _: ops.Identity(),
    "resize": _read_resize,
    **SLIDING_READERS,
    "pad": _read_pad,
    "reverse": lambda op: ops.Reverse(op.number("axis")),
    "reshape": _read_reshape,
    "tile": lambda op: Reading(ops.Tile(shape_operand(op, 1)), (0,)),
    "transpose": lambda op: ops.Transpose(op.ints("perms")),
    "slice": _read_slice,
    "concat": _read_concat,
    "cast_to_block_scaled": partial(_read_block_scaled, ops.ToBlockScaled),
    "cast_from_block_scaled": partial(_read_block_scaled, ops.FromBlockScaled),
}


def with_shapes(name: str, form: Form, *shapes: Shape) -> Recipe:
    def shape(builder: Builder, extents: Shape) -> Handle:
        listed = str([max(extent, -1) for extent in extents]) if extents else ""
        values = f"dense<{listed}> : tensor<{len(extents)}xindex>"
        return builder.constant("tosa.const_shape", f"!tosa.shape<{len(extents)}>", values=values)

    return lambda builder, operands: builder.create(
        name, [operands[0], *(shape(builder, extents) for extents in shapes), *operands[1:]], form.results
    )


def _with_constants(name: str, form: Form, *constants: tuple[str, int], **attributes: str) -> Recipe:
    """The recipe for an op that also takes one-element tensors, each given by its element type and bits."""
    kinds = [ops.Constant("tensor", element, (1,), bits) for element, bits in constants]
    return lambda builder, operands: builder.create(
        name,
        [*operands, *(builder.constant("tosa.const", kind.type, values=spell_constant(kind)) for kind in kinds)],
        form.results,
        **attributes,
    )


def _spell_operation(form: Form, operation: str, **attributes: str) -> Recipe | None:
    found = _OP_NAMES.get((operation, _column(form.operands[-1].element), isinstance(form.kind, ops.Reduce)))
    if not found:
        return None
    return one_op(f"tosa.{found[0]}", form, **attributes, **({"nan_mode": IGNORE_NAN} if found[1] else {}))


def _spell_elementwise(form: Form, operation: str) -> Recipe | None:
    element, modifiers = form.result.element, modifiers_of(operation)
    if operation == _cast(form.operands[0].element, element):
        return one_op("tosa.cast", form) if _is_in_a_profile(form.operands[0].element, element) else None
    if name_of(operation) == "clamp" and element != "i1":
        least, most = (from_bits(int(bits), element) for bits in modifiers[:2])
        if not least <= most:
            return None
        low, high = (f"{spell_bits(int(bits), element)} : {element}" for bits in modifiers[:2])
        mode = {"nan_mode": IGNORE_NAN} if modifiers[2:] else {}
        return one_op("tosa.clamp", form, min_val=low, max_val=high, **mode)
    if _column(element) in ("float", "integer"):
        if operation in ("mulf", "muli") or name_of(operation) == "mul_shift":
            return _with_constants("tosa.mul", form, ("i8", int(modifiers[0]) if modifiers else 0))
        if operation in ("negf", "negi_saturating"):
            return _with_constants("tosa.negate", form, (element, 0), (element, 0))
        if operation in ("shrsi", "shrsi_round"):
            return one_op("tosa.arithmetic_right_shift", form, round=str(operation != "shrsi").lower())
    return None if operation == "divsi" and element != "i32" else _spell_operation(form, operation)


def _holds(type: Type) -> bool:
    return type.container in ("tensor", "unranked") and 0 not in type.shape and type.element != "index"


def _spell(form: Form) -> Recipe | None:
    if not form.results or not all(map(_holds, form.operands + form.results)):
        return None
    result = form.result
    if isinstance(form.kind, ops.Dot) and ops.SCALE in (type.element for type in form.operands):
        return None  # it has no zero to be a zero point
    match form.kind:
        case ops.Constant() | ops.Dense() as constant if family(constant.element) != "fixed":
            return lambda builder, _: builder.create("tosa.const", [], [result], values=spell_constant(constant))
        case ops.Elementwise(operation):
            return _spell_elementwise(form, operation)
        case ops.ShapeCast(shape) if sum(extent < 0 for extent in shape) <= 1:
            return with_shapes("tosa.reshape", form, shape)
        case ops.Sliding() as kind if found := sliding_op(form, kind):
            return _with_constants(f"tosa.{found[0]}", form, *found[1], **found[2])
        case ops.ShiftedProduct():
            return one_op("tosa.mul", form)
        case ops.ToBlockScaled():
            return one_op("tosa.cast_to_block_scaled", form, block_size=_BLOCK_SIZE)
        case ops.FromBlockScaled():
            return one_op("tosa.cast_from_block_scaled", form, block_size=_BLOCK_SIZE)
    return _spell_along_axes(form) if result.rank else None


def _spell_along_axes(form: Form) -> Recipe | None:
    match form.kind:
        case ops.Tile(multiples):
            return with_shapes("tosa.tile", form, multiples)
        case ops.Broadcast(shape) if form.operands[0].rank == len(shape):
            pairs = zip(form.operands[0].shape, shape, strict=True)
            return with_shapes("tosa.tile", form, tuple(1 if old == new else new for old, new in pairs))
        case ops.Transpose(permutation):
            return one_op("tosa.transpose", form, perms=array(permutation, "i32"))
        case ops.Slice(starts, sizes):
            return with_shapes("tosa.slice", form, starts, sizes)
        case ops.Pad(before, after) if form.operands[1].rank:
            return with_shapes("tosa.pad", form, sum(zip(before, after, strict=True), ()))
        case ops.Reverse(axis):
            return one_op("tosa.reverse", form, axis=f"{axis} : i32")
        case ops.Concatenation(axis):
            return one_op("tosa.concat", form, axis=f"{axis} : i32")
        case ops.Reduce(operation, (axis,)):
            return _spell_operation(form, operation, axis=f"{axis} : i32")
        case ops.Dot() if form.result.rank == 3 and form.operands[0].element == form.operands[1].element:
            return _with_constants("tosa.matmul", form, *((operand.element, 0) for operand in form.operands))
    return None


TOSA = Dialect({f"tosa.{name}": reader for name, reader in _READERS.items()}, _spell)
