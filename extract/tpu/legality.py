"""Which new ops a TPU target may pick: those that its compiler is known to take, and that we know how to price."""

import math
from collections.abc import Hashable

from eqsat.extract.tpu.accesses import row_stride, value_and_buffer
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.tiles import VREG, WORD, bits, extents, has_whole_tiles, packing, tile_rows
from eqsat.ir import Form, Type, ops
from eqsat.ir.elements import width
from eqsat.ir.operations import name_of

_ELEMENTS = {"f32", "i32", "bf16", "i16", "i8", "f8E4M3FN", "f8E5M2", "i1"}
_FLOAT_ARITHMETIC = {"addf", "subf", "mulf", "divf", "maximumf", "minimumf", "negf", "absf"}
_BITWISE = {"andi", "ori", "xori"}
_INTEGER_ARITHMETIC = _BITWISE | {"addi", "subi", "muli", "shli", "shrsi", "shrui", "maxsi", "minsi"}
_FUNCTIONS = {"exp", "exp2", "log", "log1p", "tanh", "sigmoid", "sqrt", "rsqrt", "sin", "cos", "powf"}
_COMPARISONS = {f"cmpf_{test}" for test in ("oeq", "one", "ogt", "oge", "olt", "ole")} | {
    f"cmpi_{test}" for test in ("eq", "ne", "slt", "sle", "sgt", "sge")
}
_OPERATIONS = {
    "f32": _FLOAT_ARITHMETIC | _FUNCTIONS | _COMPARISONS | {"floor", "ceil", "roundeven", "select"},
    "i32": _INTEGER_ARITHMETIC | _COMPARISONS | {"absi", "select"},
    "bf16": _FLOAT_ARITHMETIC - {"negf", "absf"},
    "i16": _BITWISE,
    "i8": _BITWISE,
    "i1": _BITWISE,
}
_BY_WORDS = (ops.Bitcast, ops.ViewBitcast, ops.SplitHalves)
_NARROW_FLOATS = ("bf16", "f8E4M3FN", "f8E5M2")
_CASTS = {
    *(("extf", narrow, "f32") for narrow in _NARROW_FLOATS),
    *(("truncf", "f32", narrow) for narrow in _NARROW_FLOATS),
    *((name, narrow, "i32") for name in ("extsi", "extui") for narrow in ("i16", "i8")),
    *(("trunci", "i32", narrow) for narrow in ("i16", "i8")),
    *(("sitofp", integer, real) for integer in ("i32", "i8") for real in ("f32", "bf16")),
    *(("fptosi", real, integer) for integer in ("i32", "i8") for real in ("f32", "bf16")),
}


def is_legal(form: Form, chip: Chip) -> bool:
    types = form.operands + form.results
    if any(type.container == "tensor" for type in types):
        return True  # not Mosaic: some other compiler will lower it first
    if isinstance(form.kind, ops.Structure | ops.Declared):
        return isinstance(form.kind, ops.Declared)  # on its author's word
    if isinstance(form.kind, ops.Constant) and not form.result.is_shaped:
        return True
    vectors = [type for type in types if type.container == "vector"]
    if not all(type.is_static for type in types) or any(type.element not in _ELEMENTS for type in vectors):
        return False
    if isinstance(form.kind, _BY_WORDS) and any(width(type.element) < bits(type) for type in types):
        return False  # these count on words being full, and the chip packs fewer of this element
    if isinstance(form.kind, ops.Access):
        return _is_legal_access(form, form.kind)
    if not vectors:
        return _is_legal_without_vectors(form)
    if isinstance(form.kind, ops.Elementwise):
        return form.result.rank >= 2 and _is_legal_operation(name_of(form.kind.operation), form, chip)
    # A mask has the layout of what was compared, and a vector of one axis that of where it came from.
    return all(type.element != "i1" and type.rank >= 2 for type in vectors) and _is_legal_move(form)


def kinship(form: Form) -> Hashable | None:
    """Whether the compiler has an operation depends on the elements, not the shape. Masks have layouts of their own."""
    types = form.operands + form.results
    is_plain = all(each.container == "vector" and each.rank >= 2 and each.element in _ELEMENTS for each in types)
    has_packed_mask = any(each.element == "i1" for each in types) and any(bits(each) < WORD for each in types)
    if isinstance(form.kind, ops.Elementwise) and is_plain and not has_packed_mask:
        return form.kind, tuple(each.element for each in form.operands)
    if isinstance(form.kind, ops.Pack | ops.Unpack) and is_plain:
        return form.kind.name, form.kind.packed
    return None


def _is_legal_without_vectors(form: Form) -> bool:
    source = form.operands[0] if form.operands else form.result
    match form.kind:
        case ops.ViewReshape(shape):
            is_flat = source.shape[-1] == shape[-1] <= VREG.lanes and bits(source) == WORD
            return is_flat and len(shape) < source.rank and _is_plain(source)
        case ops.ViewBitcast("i32"):
            return _is_plain(source)
        case ops.Binary(operation, "i32"):
            return operation in _INTEGER_ARITHMETIC
    return False


def _is_plain(buffer: Type) -> bool:
    """In vector memory, and without padding between its matrices whichever tiling the compiler gives it."""
    is_in_vmem = "memory_space" not in buffer.layout or "<vmem>" in buffer.layout
    rows = extents(buffer)[-2]
    is_whole = has_whole_tiles(buffer) and (rows < tile_rows(buffer) or rows % tile_rows(buffer) == 0)
    return buffer.rank >= 2 and buffer.element in _ELEMENTS - {"i1"} and is_in_vmem and is_whole


def _is_legal_operation(name: str, form: Form, chip: Chip) -> bool:
    source, result = form.operands[-1].element, form.result.element
    if name == "bitcast":
        return "i1" not in (source, result)
    if source == "bf16" and chip.native_bf16 and name in ("exp", "tanh"):
        return True
    return name in _OPERATIONS.get(source, ()) or (name, source, result) in _CASTS


def _is_legal_access(form: Form, access: ops.Access) -> bool:
    value, buffer = value_and_buffer(form)
    if not isinstance(access, ops.Load | ops.Store) or min(value.rank, buffer.rank) < 2 or value.element == "i1":
        return False
    window = value.with_shape(access.sizes)
    if not _is_legal_reshape(*((window, value) if form.results else (value, window))):
        return False
    (row_scale, lane_scale), (row, lane), lanes = access.scales[-2:], access.offsets[-2:], access.sizes[-1]
    is_flat = bits(value) == WORD and lanes == buffer.shape[-1] <= VREG.lanes
    if any(stride != 1 and size > 1 for stride, size in zip(access.strides, access.sizes, strict=True)):
        return is_flat and row_stride(access) > 1 and access.strides[-1] == 1
    if (
        buffer.element == "i32"
        and buffer.rank > 2
        and access.sizes[-2] < buffer.shape[-2] > 2
        and access.sizes[-2] < VREG.sublanes
    ):
        return False  # through a bitcast view, a few rows of a tile take far longer than we can tell from the form
    if lane_scale and (lane % VREG.lanes or lanes % VREG.lanes):
        return False
    if row_scale and not is_flat:  # the compiler has to prove that a dynamic row starts a tile
        return row % tile_rows(value) == 0 and lane % VREG.lanes == 0
    return True


def _is_legal_reshape(source: Type, result: Type) -> bool:
    lanes, new_lanes = source.shape[-1], result.shape[-1]
    if source.shape[-2:] == result.shape[-2:]:
        return True
    if lanes == new_lanes:
        return lanes % VREG.lanes == 0 or bits(source) == WORD
    # Any other change of lanes is refused if the value happens to be a broadcast.
    wide, narrow = sorted((source.shape, result.shape), key=lambda shape: -shape[-1])
    splits_rows = math.prod(narrow[-2:]) == wide[-1] and narrow[-3:-2] == wide[-2:-1]
    return splits_rows and lanes % VREG.lanes == new_lanes % VREG.lanes == 0


def _is_legal_move(form: Form) -> bool:
    result = form.result
    source = form.operands[0] if form.operands else result
    is_word = bits(result) == WORD
    match form.kind:
        case ops.Constant() | ops.Splat():
            return result.element in ("f32", "i32", "bf16")
        case ops.Iota(_, "i32") | ops.Slice():
            return True
        case ops.ShapeCast():
            return _is_legal_reshape(source, result)
        case ops.Transpose(permutation):
            moved = [axis - source.rank for at, axis in enumerate(permutation) if at != axis]
            return (
                moved == [-1, -2]
                or (moved == [-2, -3] and result.shape[-1] % VREG.lanes == 0)
                or max(moved, default=-3) < -2
            )
        case ops.Broadcast():
            stretched = [a != b for a, b in zip(source.shape[-2:], result.shape[-2:], strict=True)]
            return not all(stretched) and (is_word or result.element == "bf16" or not any(stretched))
        case ops.Tile(multiples):
            steps = zip(multiples[-2:], source.shape[-2:], (tile_rows(source), VREG.lanes), strict=True)
            return all(count == 1 or extent % step == 0 for count, extent, step in steps)
        case ops.Concatenation(axis):
            return axis != result.rank - 2 or all(part.shape[-2] % packing(part) == 0 for part in form.operands)
        case ops.Roll(_, axis):
            is_whole = result.shape[-1] % VREG.lanes == 0 and (
                axis == result.rank - 1 or result.shape[-2] % VREG.sublanes == 0
            )
            return is_word and is_whole and axis >= result.rank - 2
        case ops.SplitLanes() | ops.JoinLanes():
            return is_word or min(source.shape[-1], result.shape[-1]) % VREG.lanes == 0
        case ops.SplitHalves():
            return True
        case ops.Bitcast("bf16", axis) if axis == result.rank - 3:
            return False  # only the route through f32 has been compiled
        case ops.Bitcast(_, axis):
            narrow = min(source, result, key=bits)
            return axis == result.rank - 3 or (axis == result.rank - 2 and narrow.shape[-2] % tile_rows(narrow) == 0)
        case ops.ReduceFrom(operation, (_,)) | ops.ReduceInto(operation, (_,)):
            return result.element == "f32" and operation in ("addf", "maximumf", "minimumf")
        case ops.Matmul(lhs_transposed, _, "default"):
            elements = {operand.element for operand in form.operands[:2]}
            return result.rank == 2 and not lhs_transposed and elements in ({"f32"}, {"bf16"}) and is_word
    return False
