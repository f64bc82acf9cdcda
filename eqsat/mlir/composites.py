"""The kinds that Mosaic spells with several ops."""

from eqsat.ir import Form, Kind, Shape, Type, ops
from eqsat.ir.elements import width
from eqsat.mlir.arith import ARITH
from eqsat.mlir.dialect import Builder, Handle, Recipe
from eqsat.mlir.vector import VECTOR

type Typed = tuple[Handle, Type]


def _emit(builder: Builder, kind: Kind, *operands: Typed) -> Typed:
    types = tuple(type for _, type in operands)
    form = Form(kind, types, kind.infer(types))
    recipe = ARITH.spell(form) or VECTOR.spell(form)
    assert recipe is not None
    return recipe(builder, [handle for handle, _ in operands])[0], form.result


def _replaced(shape: Shape, axis: int, extent: int) -> Shape:
    return tuple(extent if at == axis % len(shape) else each for at, each in enumerate(shape))


def _parts(builder: Builder, whole: Typed, axis: int, count: int) -> list[Typed]:
    shape = whole[1].shape
    size, corner = shape[axis] // count, (0,) * len(shape)
    boxes = (ops.Slice(_replaced(corner, axis, at * size), _replaced(shape, axis, size)) for at in range(count))
    return [_emit(builder, box, whole) for box in boxes] if count > 1 else [whole]


def _joined(builder: Builder, parts: list[Typed], axis: int) -> Typed:
    if len(parts) == 1:
        return parts[0]
    first = parts[0][1]
    result = first.with_shape(_replaced(first.shape, axis, first.shape[axis] * len(parts)))
    handles = [handle for handle, _ in parts]
    return builder.create("tpu.concatenate", handles, [result], dimension=f"{axis % result.rank} : i32")[0], result


def split_lanes(builder: Builder, operand: Handle, source: Type, result: Type) -> Handle:
    matrix = ops.ShapeCast(_replaced(result.shape, -3, 1))
    parts = _parts(builder, (operand, source), -1, result.shape[-3])
    return _joined(builder, [_emit(builder, matrix, part) for part in parts], -3)[0]


def join_lanes(builder: Builder, operand: Handle, source: Type) -> Handle:
    matrix = ops.ShapeCast(source.shape[:-3] + source.shape[-2:])
    parts = _parts(builder, (operand, source), -3, source.shape[-3])
    return _joined(builder, [_emit(builder, matrix, part) for part in parts], -1)[0]


def tile(builder: Builder, operand: Handle, source: Type, multiples: Shape) -> Handle:
    value = operand, source
    for axis in reversed(range(source.rank)):
        value = _joined(builder, [value] * multiples[axis], axis)
    return value[0]


def reduce_from(reduction: ops.ReduceFrom, source: Type, result: Type) -> Recipe | None:
    kept, into = reduction.without_axes(source), ops.ReduceInto(reduction.operation, reduction.axes)

    def recipe(builder: Builder, operands: list[Handle]) -> list[Handle]:
        start = _emit(builder, ops.Constant("vector", kept.element, kept.shape, reduction.start))
        total = _emit(builder, into, (operands[0], source), start)
        return [_emit(builder, ops.ShapeCast(result.shape), total)[0]]

    return recipe if VECTOR.spell(Form(into, (source, kept), (kept,))) else None


def _with_number(builder: Builder, operation: str, number: int, words: Typed) -> Typed:
    operand = _emit(builder, ops.Constant("vector", "i32", words[1].shape, number))
    return _emit(builder, ops.Binary(operation, "i32"), words, operand)


def split_halves(builder: Builder, operand: Handle, source: Type, result: Type) -> Handle:
    words = _parts(builder, (operand, source), -3, source.shape[-3])
    halves = [_with_number(builder, *each, word) for word in words for each in (("shli", 16), ("andi", 0xFFFF0000))]
    return builder.create("tpu.bitcast", [_joined(builder, halves, -3)[0]], [result])[0]


def regroup(source: Type, result: Type) -> Recipe | None:
    """A bitcast between words and their parts, where each part is a matrix of its own."""
    bits = min(width(source.element), width(result.element))
    if (source.element, result.element).count("i32") != 1 or max(map(width, (source.element, result.element))) != 32:
        return None
    if bits not in (8, 16, 32):
        return None
    packing = 32 // bits

    def cast(builder: Builder, operation: str, value: Typed, element: str) -> Typed:
        if value[1].element == element:
            return value
        if operation != "bitcast":
            return _emit(builder, ops.Unary(operation, element), value)
        type = value[1].with_element(element)
        return builder.create("tpu.bitcast", [value[0]], [type])[0], type

    def shifted(builder: Builder, operation: str, value: Typed, position: int) -> Typed:
        return _with_number(builder, operation, position * bits, value) if position else value

    def pack(builder: Builder, operands: list[Handle]) -> list[Handle]:
        whole = cast(builder, "extui", cast(builder, "bitcast", (operands[0], source), f"i{bits}"), "i32")
        if packing == 1:
            return [whole[0]]
        words: list[Typed] = []
        for at, part in enumerate(_parts(builder, whole, -3, source.shape[-3])):
            part = shifted(builder, "shli", part, at % packing)
            words.append(_emit(builder, ops.Binary("ori", "i32"), words.pop(), part) if at % packing else part)
        return [_joined(builder, words, -3)[0]]

    def unpack(builder: Builder, operands: list[Handle]) -> list[Handle]:
        whole = operands[0], source
        words = _parts(builder, whole, -3, source.shape[-3]) if packing > 1 else []
        if words:
            whole = _joined(builder, [shifted(builder, "shrui", w, at) for w in words for at in range(packing)], -3)
        return [cast(builder, "bitcast", cast(builder, "trunci", whole, f"i{bits}"), result.element)[0]]

    return pack if result.element == "i32" else unpack
