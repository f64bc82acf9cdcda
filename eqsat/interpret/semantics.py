"""What each op on values means."""

import math
from collections.abc import Callable
from operator import itemgetter

import numpy as np

from eqsat.interpret import block_scaled
from eqsat.interpret.scalars import apply, round_to, signed, wrapped
from eqsat.interpret.values import CannotRun, Lanes, Undefined, moved
from eqsat.ir import Form, Kind, Shape, ops
from eqsat.ir.elements import Array, bits_of, family, from_bits, width
from eqsat.ir.operations import modifiers_of, name_of

# The meaning of a kind that one dialect has to itself, entered by that dialect's own module.
MEANINGS: dict[type[Kind], Callable[[Form, list[Lanes]], list[Lanes]]] = {}


def compute(form: Form, operands: list[Lanes]) -> list[Lanes]:
    """The results of an op that touches no memory."""
    with np.errstate(all="ignore"):
        if type(form.kind) in MEANINGS:
            return MEANINGS[type(form.kind)](form, operands)
        if isinstance(form.kind, ops.ToBlockScaled):
            return list(block_scaled.quantize(operands[0], form.kind.element))
        if isinstance(form.kind, ops.Extended):
            element = form.operands[0].element
            return [apply(half.operation, operands, element, half.element) for half in form.kind.halves(element)]
        if isinstance(form.kind, ops.ToElements):
            return [moved(itemgetter(position), *operands) for position in np.ndindex(form.operands[0].shape)]
        if isinstance(form.kind, ops.Deinterleave):
            return [moved(itemgetter(np.s_[..., first::2]), *operands) for first in (0, 1)]
        move = _rearrangement(form)
        return [moved(move, *operands) if move else _new_value(form, operands)]


def _rearrangement(form: Form) -> Callable[..., Array] | None:
    match form.kind:
        case ops.Identity():
            return lambda x: x
        case ops.Splat(_, shape):
            return lambda x: np.broadcast_to(x, shape)
        case ops.Broadcast(shape):
            return lambda x: np.broadcast_to(x, _aligned(shape, x))
        case ops.Tile(multiples):
            return lambda x: np.tile(x, multiples)
        case ops.ShapeCast(shape):
            return lambda x: x.reshape(_resolved(shape, form.operands[0].shape, x))
        case ops.Transpose(permutation):
            return lambda x: x.transpose(permutation)
        case ops.Slice(starts, sizes):
            return lambda x: x[box(starts, _aligned(sizes, x))]
        case ops.SliceAway(starts, sizes, shape):
            return lambda x: x[box(starts, _aligned(sizes, x))].reshape(_resolved(shape, form.operands[0].shape, x))
        case ops.Pad(before, after):
            return lambda x, filler: _padded(x, filler, before, after)
        case ops.Reverse(axis):
            return lambda x: np.flip(x, axis)
        case ops.FromElements(shape):
            return lambda *scalars: np.stack(scalars).reshape(shape)
        case ops.Interleave():
            return lambda *both: np.stack(both, -1).reshape(form.result.shape)
        case ops.InsertSlice(starts):
            return lambda part, whole: replaced(whole, box(starts, (1,) * (whole.ndim - part.ndim) + part.shape), part)
        case ops.Concatenation(axis):
            return lambda *parts: np.concatenate(parts, axis)
        case ops.Roll(shift, axis):
            return lambda x: np.roll(x, shift, axis)
    return None


def _resolved(shape: Shape, declared: Shape, operand: Array) -> Shape:
    """`shape`, each unknown extent taken from the operand that has it, or else whatever remains."""
    actual = dict(zip(declared, operand.shape, strict=True))
    resolved = tuple(extent if extent >= 0 else actual.get(extent, -1) for extent in shape)
    if -1 in resolved and operand.size % max(-math.prod(resolved), 1):
        raise Undefined("a reshape changes the number of elements")
    return resolved


def _aligned(shape: Shape, operand: Array) -> Shape:
    """`shape`, each unknown extent taken from the same axis of the operand, counted from the last."""
    return tuple(extent if extent >= 0 else operand.shape[axis - len(shape)] for axis, extent in enumerate(shape))


def _padded(source: Array, filler: Array, before: Shape, after: Shape) -> Array:
    shape = tuple(map(sum, zip(before, source.shape, after, strict=True)))
    return replaced(np.broadcast_to(filler.reshape(()), shape), box(before, source.shape), source)


def box(starts: Shape, sizes: Shape) -> tuple[slice, ...]:
    return tuple(slice(start, start + size) for start, size in zip(starts, sizes, strict=True))


def replaced(whole: Array, where: object, part: Array) -> Array:
    result = np.array(whole)
    result[where] = part  # type: ignore[call-overload]
    return result


def _new_value(form: Form, operands: list[Lanes]) -> Lanes:
    result = form.result
    match form.kind:
        case ops.Constant(bits=bits):
            return Lanes.of(np.broadcast_to(from_bits(np.int64(bits), result.element), result.shape))
        case ops.Dense() as dense:
            return Lanes.of(dense.array)
        case ops.Poison():
            return Lanes.all_poison(result.shape, result.element)
        case ops.Iota(axis=axis):
            return Lanes.of(from_bits(np.indices(result.shape)[axis], result.element))
        case ops.Elementwise(operation):
            try:
                np.broadcast_shapes(*(operand.data.shape for operand in operands))
            except ValueError:
                raise Undefined(f"the operands of {operation} differ in shape") from None
            return apply(operation, operands, form.operands[-1].element, result.element)
        case ops.ShiftedProduct(element):
            return _shifted_product(operands, form.operands[0].element, element)
        case ops.Choose():
            return apply("select", operands, result.element, result.element)
        case ops.Shuffle(mask):
            rows = moved(lambda *both: np.concatenate([np.atleast_1d(x) for x in both])[list(mask)], *operands)
            off = (np.array(mask) == ops.POISON_LANE).reshape(-1, *[1] * (result.rank - 1))
            return Lanes.of(rows.data, rows.poison | off)
        case ops.Positioned() as kind:
            return _at_position(form, kind, operands)
        case ops.Reduction() as kind:
            return _reduce(kind, operands, result.element)
        case ops.Dot() | ops.Matmul():
            return _matrix_product(form, operands)
        case ops.FromBlockScaled(element):
            return block_scaled.dequantize(operands[0], operands[1], form.operands[0].element, element)
        case ops.Bitcast(element, axis):
            return operands[0].regrouped(form.operands[0].element, element, axis)
    raise CannotRun(f"cannot run {getattr(form.kind, 'op_name', form.kind.name)}")


def _shifted_product(operands: list[Lanes], source: str, element: str) -> Lanes:
    shift = moved(np.squeeze, operands[2]).as_index()
    if shift not in range(64 if source == "i32" else 1):
        raise Undefined(f"tosa.mul on {source} cannot shift by {shift}")
    factors = [each if source == element else apply("extsi", [each], source, element) for each in operands[:2]]
    return apply("mulf" if family(element) == "float" else f"mul_shift {shift}", factors, element, element)


def _at_position(form: Form, kind: ops.Positioned, operands: list[Lanes]) -> Lanes:
    indices = (-1 if index.poison else int(index.data) for index in operands[kind.arity :])
    position = tuple(next(indices) if index == ops.DYNAMIC else index for index in kind.position)
    whole = operands[kind.arity - 1]
    if not all(0 <= index < extent for index, extent in zip(position, whole.data.shape, strict=False)):
        return Lanes.all_poison(form.result.shape, form.result.element)
    if isinstance(kind, ops.Extract):
        return moved(lambda x: x[position], whole)
    return moved(lambda part, x: replaced(x, position, part), operands[0], whole)


def _neutral(operation: str, element: str) -> Array:
    top = 2 ** (width(element) - 1)
    numbers = {"addf": -0.0, "mulf": 1, "maximumf": -math.inf, "minimumf": math.inf, "muli": 1, "andi": -1}
    numbers |= {"maxnumf": math.nan, "minnumf": math.nan, "maxsi": -top, "minsi": top - 1, "minui": -1}
    return from_bits(np.int64(bits_of(numbers.get(name_of(operation), 0), element)), element)


def _reduce(kind: ops.Reduction, operands: list[Lanes], element: str) -> Lanes:
    """Combines in row-major order, after any accumulator. A back end may choose another order."""
    shape = operands[0].data.shape
    kept = tuple(extent for axis, extent in enumerate(shape) if axis not in kind.axes)
    count = math.prod(shape[axis] for axis in kind.axes)
    rows = moved(lambda x: np.moveaxis(x, kind.axes, range(len(kind.axes))).reshape(count, *kept), operands[0])
    terms = operands[1:] + [Lanes(np.asarray(data), np.asarray(poison)) for data, poison in zip(*rows, strict=True)]
    if isinstance(kind, ops.Reduce) and name_of(kind.operation) == "addf":
        terms.insert(0, Lanes.of(from_bits(np.zeros(kept, np.int64), element)))
    total = terms[0] if terms else Lanes.of(np.broadcast_to(_neutral(kind.operation, element), kept))
    if (
        len(terms) == 1 and family(element) == "float" and (flags := modifiers_of(kind.operation))
    ):  # they hold of a lone element too
        total = apply(" ".join(["maximumf", *flags]), [total, total], element, element)
    for term in terms[1:]:
        total = apply(kind.operation, [total, term], element, element)
    return moved(lambda x: np.expand_dims(x, kind.axes), total) if isinstance(kind, ops.Reduce) else total


def _matrix_product(form: Form, operands: list[Lanes]) -> Lanes:
    element = form.result.element
    flags = (form.kind.lhs_transposed, form.kind.rhs_transposed) if isinstance(form.kind, ops.Matmul) else (0, 0)
    lhs, rhs = (
        moved(lambda x: x.swapaxes(-1, -2), operand) if flag else operand
        for operand, flag in zip(operands, flags, strict=False)
    )
    poison = lhs.poison.any(-1)[..., :, None] | rhs.poison.any(-2)[..., None, :]
    is_float = family(element) == "float"
    numbers = [
        np.ascontiguousarray(operand.data, np.float64) if is_float else signed(operand.data, type.element)
        for operand, type in zip([lhs, rhs, *operands[2:]], form.operands, strict=True)
    ]
    total = numbers[0] @ numbers[1]
    if operands[2:]:
        total, poison = total + numbers[2], poison | operands[2].poison
    return Lanes.of(round_to(total, element) if is_float else wrapped(total, element), poison)
