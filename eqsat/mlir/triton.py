"""Triton's dialect, and the limits that Triton puts on the ops of the others."""

import json
import re
from functools import partial

from eqsat.ir import Form, Kind, Shape, Type, ops
from eqsat.ir.elements import family, width
from eqsat.ir.operations import REDUCTIONS, modifiers_of, name_of, properties
from eqsat.mlir.dialect import Body, Builder, Dialect, Handle, Reader, Recipe, SourceOp, array, expect, one_op
from eqsat.mlir.structure import read_function
from eqsat.mlir.triton_hints import HINTS, spell_hint

_ATOMICS = ("andi", "ori", "xori", "addi", "addf", "maxsi", "minsi", "maxui", "minui", "exchange")  # numbered from 1
_INTRINSICS = (
    *("approx_divf", "precise_divf", "precise_sqrt", "clampf", "mulhiui"),
    *("fp_to_fp", "int_to_ptr", "ptr_to_int"),
)
_PURE_IN_COMBINER = re.compile(rf"(arith|math|scf)\.\w+|tt\.(\w+\.return|bitcast|{'|'.join(_INTRINSICS)})")
_MIN_DOT_EXTENT = 16  # what every back end takes; twice that along the summed axis of bytes

# The operations that Triton's own front end makes. Its back ends lower few others.
_OPERATIONS = frozenset(
    {"addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf", "select", "bitcast"}
    | {"addi", "subi", "muli", "divsi", "divui", "remsi", "remui", "maxsi", "minsi", "maxui", "minui"}
    | {"andi", "ori", "xori", "shli", "shrsi", "shrui", "extf", "truncf", "extsi", "extui", "trunci"}
    | {"sitofp", "uitofp", "fptosi", "fptoui", "absf", "absi", "ceil", "floor", "sqrt", "rsqrt", "exp", "exp2"}
    | {"log", "log2", "sin", "cos", "erf", "fma"}
)


def _settings(op: SourceOp, *dotted: str) -> str:
    names = (name for name in op.attributes if ("." not in name or name in dotted) and name != "operandSegmentSizes")
    return json.dumps({name: op.text(name) for name in sorted(names)})


def _read_range(op: SourceOp) -> Kind:
    start, end = op.number("start"), op.number("end")
    return ops.OffsetRange(start, end) if start else ops.Iota("tensor", "i32", (end,), 0)


def _read_reshape(op: SourceOp) -> Kind:
    op.asked.add("axis")
    return ops.ShapeCast(op.result.shape)


def _read_intrinsic(op: SourceOp) -> Kind:
    expect(op.operands and len(op.results) == 1 and op.text("pure", "true") == "true")
    expect(op.ints("packed_element") in ((), (1,)))
    return ops.Intrinsic(op.name, _settings(op), op.result.element)


def _read_bitcast(op: SourceOp) -> Kind:
    is_number = family(op.result.element) != "unknown"
    return ops.Unary("bitcast", op.result.element) if is_number else _read_intrinsic(op)


def _read_load(op: SourceOp) -> Kind:
    expect(op.ints("operandSegmentSizes") != (1, 0, 1))
    is_volatile = op.name == "tt.atomic_load" or op.text("isVolatile") == "true"
    # A load cannot be copied to take a hint, so one with a hint is not shared with one without.
    return (ops.VolatileLoad if is_volatile else ops.PointerLoad)(_settings(op, *HINTS))


def _combiner_of(op: SourceOp) -> list[Handle]:
    """The ops in its body, if they leave memory alone."""
    found: list[Handle] = []
    blocks = list(op.handle.regions[0].blocks)
    for block in blocks:
        for view in block.operations:
            found.append(view.operation)
            blocks += [inner for region in view.regions for inner in region.blocks]
    for each in found:
        expect(_PURE_IN_COMBINER.fullmatch(each.name) or str(dict(each.attributes.items()).get("pure")) == "true")
    return found


def _read_reduce(op: SourceOp) -> Kind:
    (first, *rest), axis = _combiner_of(op), op.number("axis")
    name = first.name.removeprefix("arith.")
    if len(op.operands) == len(rest) == 1 and name in REDUCTIONS and list(rest[0].operands) == list(first.results):
        pair = list(first.block.arguments)
        is_of_pair = list(first.operands) == pair or (
            properties(name).commutative and list(first.operands) == pair[::-1]
        )
        if is_of_pair and all("<none>" in str(flags) for _, flags in first.attributes.items()):
            return ops.ReduceAway(name, (axis,))
    return ops.CombineAll(axis)


def _read_scan(op: SourceOp) -> Kind:
    _combiner_of(op)
    return ops.RunningCombine(op.number("axis"), op.text("reverse") == "true")


def _read_call(op: SourceOp) -> Kind:
    op.asked.update(op.attributes)
    return ops.Call(op.attributes["callee"].value)


def _read_assertion(op: SourceOp) -> Kind:
    return ops.Assertion(op.text("message"))


def _whatever_its_attributes(kind: Kind, op: SourceOp) -> Kind:
    op.asked.update(op.attributes)
    return kind


_READERS: dict[str, Reader] = {
    "func": read_function,
    "return": lambda op: ops.Return(),
    "call": _read_call,
    "get_program_id": lambda op: ops.ProgramId(op.number("axis")),
    "get_num_programs": lambda op: ops.ProgramCount(op.number("axis")),
    "make_range": _read_range,
    "splat": lambda op: ops.Splat("tensor", op.result.shape),
    "unsplat": lambda op: ops.Extract((0,) * op.operands[0].rank),
    "broadcast": lambda op: ops.Broadcast(op.result.shape),
    "expand_dims": _read_reshape,
    "reshape": _read_reshape,
    "trans": lambda op: ops.Transpose(op.ints("order")),
    "join": lambda op: ops.JoinPair(),
    "split": lambda op: ops.SplitPair(),
    "gather": lambda op: ops.TakeAlong(op.number("axis")),
    "dot": lambda op: ops.Matmul(0, 0, _settings(op)),
    "reduce": _read_reduce,
    "scan": _read_scan,
    "reduce.return": lambda op: ops.Yield(),
    "scan.return": lambda op: ops.Yield(),
    "addptr": lambda op: ops.AddPointer(),
    "load": _read_load,
    "atomic_load": _read_load,
    "store": lambda op: ops.PointerStore(_settings(op)),
    "atomic_store": lambda op: ops.PointerStore(_settings(op)),
    "atomic_rmw": lambda op: ops.AtomicUpdate(_settings(op), _ATOMICS[op.number("atomic_rmw_op") - 1]),
    "atomic_cas": lambda op: ops.CompareAndSwap(_settings(op)),
    "assert": _read_assertion,
    "bitcast": _read_bitcast,
    **dict.fromkeys((*_INTRINSICS, "extern_elementwise", "elementwise_inline_asm"), _read_intrinsic),
}
_COMPANIONS: dict[str, Reader] = {
    "llvm.intr.assume": partial(_whatever_its_attributes, ops.Assumed()),
    "gpu.barrier": partial(_whatever_its_attributes, ops.ThreadBarrier()),
    "ttg.barrier": partial(_whatever_its_attributes, ops.ThreadBarrier()),
}


def _inserted_axes(source: Shape, shape: Shape) -> list[int] | None:
    """Where `shape` has 1s that `source` lacks, if it differs in nothing else."""
    axes: list[int] = []
    for axis, extent in enumerate(shape):
        if source[axis - len(axes) :][:1] != (extent,):
            axes.append(axis)
    return axes if len(shape) - len(axes) == len(source) and all(shape[axis] == 1 for axis in axes) else None


def _reshaped(builder: Builder, value: Handle, source: Type, shape: Shape) -> Handle:
    """Triton sees through expand_dims, which moves no data, better than through reshape."""
    axes = _inserted_axes(source.shape, shape)
    if not axes:
        return builder.create("tt.reshape", [value], [source.with_shape(shape)])[0]
    for axis in axes:
        source = source.with_shape((*source.shape[:axis], 1, *source.shape[axis:]))
        [value] = builder.create("tt.expand_dims", [value], [source], axis=f"{axis} : i32")
    return value


def _spell_broadcast(form: Form) -> Recipe:
    [source] = form.operands
    padded = (1,) * (form.result.rank - source.rank) + source.shape

    def recipe(builder: Builder, operands: list[Handle]) -> list[Handle]:
        value = operands[0] if padded == source.shape else _reshaped(builder, operands[0], source, padded)
        return builder.create("tt.broadcast", [value], form.results)

    return recipe


def _spell_reduce(form: Form, operation: str, axis: int) -> Recipe:
    element = Type("scalar", form.result.element)

    def fill(builder: Builder, pair: list[Handle]) -> None:
        builder.create("tt.reduce.return", builder.create(f"arith.{operation}", pair, [element]), [])

    body = Body([element, element], fill)
    return lambda builder, xs: builder.create_with_body("tt.reduce", xs, form.results, body, axis=f"{axis} : i32")


def _spell(form: Form) -> Recipe | None:
    match form.kind:
        case ops.ProgramId(axis):
            return one_op("tt.get_program_id", form, axis=f"{axis} : i32")
        case ops.Iota("tensor", "i32", (end,)):
            return one_op("tt.make_range", form, start="0 : i32", end=f"{end} : i32")
        case ops.Splat():
            return one_op("tt.splat", form)
        case ops.Extract(position) if form.operands[0].size == 1 and not any(position) and not form.result.is_shaped:
            return one_op("tt.unsplat", form)
        case ops.Broadcast():
            return _spell_broadcast(form)
        case ops.ShapeCast(shape):
            return lambda builder, operands: [_reshaped(builder, operands[0], form.operands[0], shape)]
        case ops.Transpose(permutation):
            return one_op("tt.trans", form, order=array(permutation, "i32"))
        case ops.ReduceAway(operation, (axis,)) if not modifiers_of(operation):
            return _spell_reduce(form, operation, axis)
        case ops.Matmul(0, 0, settings) if settings.startswith("{") and _is_dot(form):
            return one_op("tt.dot", form, **json.loads(settings))
        case ops.Unary("bitcast"):
            return one_op("tt.bitcast", form)
        case ops.Hint() as hint:
            return spell_hint(hint)
        case ops.AddPointer():
            return one_op("tt.addptr", form)
        case ops.Intrinsic(name, settings):
            return one_op(name, form, **json.loads(settings))
    return None


def _is_dot(form: Form) -> bool:
    lhs, rhs, _ = form.operands
    is_large = min(lhs.shape[-2:] + rhs.shape[-2:]) >= _MIN_DOT_EXTENT
    return (
        is_large
        and lhs.shape[-1] * width(lhs.element) >= 16 * _MIN_DOT_EXTENT
        and lhs.rank <= 3
        and lhs.element == rhs.element
    )


def fits_triton(type: Type) -> bool:
    if type.container != "tensor":
        return type.container == "scalar" and type.element != "index"
    is_sized = type.is_static and type.size.bit_count() == 1 and type.size <= ops.MAX_TRITON_ELEMENTS
    return is_sized and type.rank > 0 and type.element != "index"


def triton_takes(form: Form) -> bool:
    """Whether real Triton compiles a new op of this form, whichever dialect spells it."""
    if isinstance(form.kind, ops.Structure | ops.Hint):
        return True
    if isinstance(form.kind, ops.Elementwise):
        name = name_of(form.kind.operation)
        # 8-bit floats are only moved; they are converted by tt.fp_to_fp.
        is_narrow = any(type.element.startswith("f8") for type in (*form.operands, form.result))
        if not (name in _OPERATIONS or name.startswith("cmp")) or (is_narrow and name not in ("select", "bitcast")):
            return False
    return not isinstance(form.kind, ops.Dense) and all(map(fits_triton, form.results))


TRITON = Dialect({f"tt.{name}": reader for name, reader in _READERS.items()} | _COMPANIONS, _spell)
