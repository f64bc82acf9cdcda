"""What the compiler makes of one op: a number of steps, each on one vreg unless its name says otherwise."""

import math

from eqsat.extract.tpu import moves
from eqsat.extract.tpu.accesses import access_steps
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.moves import Steps, sized
from eqsat.extract.tpu.tiles import LANES, SUBLANES, WORD, bits, ceiling, extents, packing, vregs, widened
from eqsat.ir import Form, Type, ops
from eqsat.ir.elements import family
from eqsat.ir.operations import name_of, properties

# Any other operation is one "alu" step.
_STEP_OF = {
    **{name: name for name in ("exp", "exp2", "tanh", "log", "rsqrt", "sqrt", "sigmoid", "muli")},
    **dict.fromkeys(("log2", "log1p", "expm1", "erf", "powf"), "log"),
    **dict.fromkeys(("sin", "cos", "atan2", "remf"), "sin"),
    **dict.fromkeys(("divsi", "divui", "remsi", "remui"), "muli"),  # the divisor is a constant as a rule
    **dict.fromkeys(("maximumf", "minimumf"), "maximumf"),
    **dict.fromkeys(("maxsi", "minsi", "maxui", "minui"), "maxsi"),
}
_BITWISE = ("andi", "ori", "xori")
_NATIVE_BF16 = ("addf", "subf", "mulf", "maximumf", "minimumf", "negf", "absf", "select", "cmpf")


def steps_of(form: Form, chip: Chip, fuses: bool = True) -> dict[str, float]:
    counted: dict[str, float] = {}
    for step, count in _steps(form, chip, fuses):
        if count > 0:
            counted[step] = counted.get(step, 0) + count
    return counted


def is_cast(kind: ops.Elementwise) -> bool:
    return properties(kind.operation).gives not in ("same", "i1")


def _steps(form: Form, chip: Chip, fuses: bool) -> Steps:
    if isinstance(form.kind, ops.Access):
        return access_steps(form, form.kind, chip, fuses)
    largest = max(form.results + form.operands, key=vregs, default=None)
    if largest is None or not vregs(largest):
        return [("scalar", 1)] if form.kind.memory != "none" or _is_float_arithmetic(form) else []
    source = form.operands[0] if form.operands else largest
    match form.kind:
        case ops.Iota(axis=axis):
            return [("alu", ceiling(form.result.shape[axis], LANES if axis == form.result.rank - 1 else SUBLANES))]
        case ops.Source() | ops.Splat() | ops.Control() | ops.Function() | ops.Return() | ops.Yield():
            return []
        case ops.Elementwise("bitcast"):
            return []
        case ops.Elementwise() as kind if is_cast(kind):
            return _cast(source, form.result)
        case ops.Elementwise(operation):
            return _arithmetic(name_of(operation), form, chip)
        case ops.ShapeCast():
            return moves.reshape(source, form.result)
        case ops.Transpose(permutation):
            return moves.transpose(source, permutation)
        case ops.Broadcast():
            return moves.broadcast(source, form.result)
        case ops.Tile(multiples):
            return _tile(source, multiples)
        case ops.Slice(starts):
            return moves.slice_(source, form.result, starts)
        case ops.Concatenation(axis):
            return moves.concatenate(form.operands, axis)
        case ops.Roll(amount, axis):
            return moves.roll(source, amount, axis)
        case ops.SplitLanes():
            return moves.stack(form.result, "split_lanes")
        case ops.JoinLanes():
            return moves.stack(source, "join_lanes")
        case ops.Bitcast(_, axis):
            return [] if axis == source.rank - 2 else _regroup(source, form.result)
        case ops.Extract(position) if len(position) <= source.rank - 2:
            return []
        case ops.Reduction() as reduction:
            return _reduction(reduction, source, chip)
        case ops.Matmul() | ops.Dot():
            return _product(form, chip)
        case ops.Opaque(op_name="tpu.matmul"):
            return [(sized("stream", source), widened(source) * ceiling(extents(form.result)[-1], chip.mxu_width))]
    return [({"read": "load", "write": "store"}.get(form.kind.memory, "alu"), vregs(largest))]


def _is_float_arithmetic(form: Form) -> bool:
    """Index arithmetic hides in the scalar unit, and the compiler simplifies it by itself."""
    return isinstance(form.kind, ops.Elementwise) and family(form.result.element) == "float"


def _arithmetic(name: str, form: Form, chip: Chip) -> Steps:
    source, result = form.operands[-1], form.result
    operands = result.with_element(source.element)
    if name in _BITWISE and packing(source) > 1:
        yield sized("bitwise", source), vregs(operands)
        return
    if chip.native_bf16 and source.element == "bf16" and name.startswith(_NATIVE_BF16):
        yield "alu", vregs(operands)
        return
    if packing(source) > 1:
        yield "repack", widened(result)
    if name == "divf":
        yield from [("reciprocal", widened(source)), ("alu", widened(result))]
    else:
        yield _STEP_OF.get(name, "alu"), widened(result)


def _cast(source: Type, result: Type) -> Steps:
    def step(verb: str, narrow: Type) -> str:
        return f"{verb}_f8" if family(narrow.element) == "float" and bits(narrow) < 16 else sized(verb, narrow)

    count = widened(result)
    if bits(source) < WORD:
        yield step("widen", source), count
    if family(source.element) != family(result.element):
        yield f"to_{family(result.element)}", count
    if bits(result) < WORD:
        yield step("narrow", result), count
    if "i1" in (source.element, result.element):
        yield "alu", count


def _regroup(source: Type, result: Type) -> Steps:
    """Shifts and casts between words and their parts."""
    narrow = min(source, result, key=bits)
    if packing(narrow) > 1:
        shifts = widened(narrow) * (1 - 1 / packing(narrow))
        yield sized("narrow" if narrow is result else "widen", narrow), widened(narrow)
        yield "alu", shifts if narrow is result else 2 * shifts + widened(narrow)


def _tile(source: Type, multiples: tuple[int, ...]) -> Steps:
    for axis in reversed(range(source.rank)):
        result = source.with_shape(tuple(n * multiples[axis] if at == axis else n for at, n in enumerate(source.shape)))
        if source.shape[axis] == 1:
            yield from moves.broadcast(source, result)
        else:
            yield from moves.concatenate([source] * multiples[axis], axis)
        source = result


def _reduction(reduction: ops.Reduction, source: Type, chip: Chip) -> Steps:
    kept = source.with_shape(tuple(1 if axis in reduction.axes else n for axis, n in enumerate(source.shape)))
    yield _STEP_OF.get(name_of(reduction.operation), "alu"), widened(source) - widened(kept)
    if source.rank - 1 in reduction.axes:
        yield "reduce_lanes", widened(kept)
        yield "held_over_reduction", max(widened(source) - chip.vregs, 0)
        if isinstance(reduction, ops.ReduceInto) and source.rank > 1:  # the result lies along sublanes
            yield from moves.swap_last_two(kept)
    if source.rank - 2 in reduction.axes:
        yield "reduce_rows", widened(kept)
        yield "held_over_rows", max(widened(source) - chip.vregs, 0)


def _product(form: Form, chip: Chip) -> Steps:
    lhs, rhs = form.operands[:2]
    *batch, rows, columns = extents(form.result)
    is_matmul = isinstance(form.kind, ops.Matmul)
    flipped = [is_matmul and getattr(form.kind, flag) for flag in ("lhs_transposed", "rhs_transposed")]
    depth = extents(lhs)[-2 if flipped[0] else -1]
    if flipped[0]:
        yield from moves.swap_last_two(lhs)
    matrices, row_tiles = math.prod(batch), ceiling(rows, SUBLANES)
    rounds, strips = ceiling(depth, chip.mxu_width), ceiling(columns, chip.mxu_width)
    operand = lhs if bits(lhs) == WORD else lhs.with_element("bf16")
    yield sized("weights_transposed" if flipped[1] else "weights", operand), widened(rhs)
    yield sized("stream", operand), matrices * row_tiles * rounds * strips
    yield "accumulate", widened(form.result) * (rounds - 1)
    yield "pop", widened(form.result)
