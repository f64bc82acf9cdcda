"""Elementwise ops, casts and reductions."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from eqsat.ir import EqsatError, IllTyped, Kind, ops
from eqsat.ir.elements import family, width
from eqsat.ir.sites import with_extent
from eqsat.tracing import layout
from eqsat.tracing.tape import Taped, element_named, lifted

# The operation on floats, on integers and on truths.
_UFUNCS: dict[str, tuple[str, str, str]] = {
    **{name: (name, "", "") for name in ("exp", "log", "tanh", "sin", "cos", "sqrt", "floor", "ceil", "reciprocal")},
    "add": ("addf", "addi", "ori"),
    "subtract": ("subf", "subi", ""),
    "multiply": ("mulf", "muli", "andi"),
    "divide": ("divf", "", ""),
    "power": ("powf", "", ""),
    "maximum": ("maximumf", "maxsi", "ori"),
    "minimum": ("minimumf", "minsi", "andi"),
    "absolute": ("absf", "absi", ""),
    "negative": ("negf", "negi", ""),
    "invert": ("", "not", "not"),
    "bitwise_and": ("", "andi", "andi"),
    "bitwise_or": ("", "ori", "ori"),
    "bitwise_xor": ("", "xori", "xori"),
    "left_shift": ("", "shli", ""),
    "right_shift": ("", "shrsi", ""),
    "equal": ("cmpf_oeq", "cmpi_eq", "cmpi_eq"),
    "not_equal": ("cmpf_une", "cmpi_ne", "cmpi_ne"),
    "greater": ("cmpf_ogt", "cmpi_sgt", "cmpi_ugt"),
    "greater_equal": ("cmpf_oge", "cmpi_sge", "cmpi_uge"),
}
_MIRRORED = {"less": "greater", "less_equal": "greater_equal"}


def _operation(name: str, x: Taped) -> str:
    if name not in _UFUNCS:
        raise EqsatError(f"numpy.{name} cannot be traced")
    operation = _UFUNCS[name][2 if x._type.element == "i1" else family(x._type.element) != "float"]
    if not operation:
        raise IllTyped(f"numpy.{name} does not take {x._type}: cast with astype first")
    return operation


def stretched(*operands: Taped) -> list[Taped]:
    """All at one shape, as NumPy broadcasts them."""
    try:
        shape = np.broadcast_shapes(*(operand.shape for operand in operands))
    except ValueError:
        raise IllTyped(f"shapes do not broadcast: {', '.join(str(each.shape) for each in operands)}") from None
    tape, is_shaped = operands[0]._tape, any(each._type.is_shaped for each in operands)
    return [
        tape.emit(ops.Splat(tape.container, shape), each)
        if is_shaped and not each._type.is_shaped
        else layout.broadcast_to(each, shape)
        for each in operands
    ]


def _lanewise(kind: Kind, *operands: Taped) -> Taped:
    return operands[0]._tape.emit(kind, *stretched(*operands))


def elementwise(name: str, *given: Any) -> Taped:
    if name in _MIRRORED:
        name, given = _MIRRORED[name], given[::-1]
    operands = lifted(*given)
    x = operands[0]
    operation = _operation(name, x)
    if operation == "negi":
        return elementwise("subtract", 0, x)
    if operation == "not":
        return elementwise("bitwise_xor", x, ~np.zeros((), x.dtype))
    element = "i1" if operation.startswith("cmp") else x._type.element
    return _lanewise(ops.elementwise(operation, element, len(operands)), *operands)


def where(condition: Any, x: Any, y: Any) -> Taped:
    arms = lifted(x, y)
    truths = astype(condition, "i1") if isinstance(condition, Taped) else arms[0]._tape.constant(condition, "i1")
    return _lanewise(ops.Ternary("select", arms[0]._type.element), truths, *arms)


def astype(x: Taped, dtype: Any) -> Taped:
    source, element = x._type.element, element_named(dtype)
    if element == source:
        return x
    if element == "i1":
        return elementwise("not_equal", x, 0)
    if family(source) == family(element) == "float" and width(source) == width(element):
        return astype(astype(x, "f32"), element)
    if "index" in (source, element):
        if {source, element} <= {"index", "i8", "i16", "i32", "i64"}:
            return x._tape.emit(ops.Unary("index_cast", element), x)
        return astype(astype(x, "i64"), element)
    wider, unsigned = width(element) > width(source), source == "i1"
    operation = {
        ("float", "float"): "extf" if wider else "truncf",
        ("float", "integer"): "fptosi",
        ("integer", "float"): "uitofp" if unsigned else "sitofp",
        ("integer", "integer"): "extui" if unsigned else "extsi" if wider else "trunci",
    }.get((family(source), family(element)))
    if not operation:
        raise IllTyped(f"{x._type} cannot be cast to {element}")
    return x._tape.emit(ops.Unary(operation, element), x)


def _axes(x: Taped, axis: Any) -> tuple[int, ...]:
    return tuple(sorted(normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)))


def reduce(name: str, x: Taped, axis: Any = None, keepdims: bool = False) -> Taped:
    if x._type.element == "i1" and name == "add":
        raise IllTyped(f"a sum of {x._type} has no type to count in: cast with astype first")
    axes, operation = _axes(x, axis), _operation(name, x)
    for each in axes:
        x = _reduce_axis(x, operation, each)
    return x if keepdims else layout.squeeze(x, axes)


def _reduce_axis(x: Taped, operation: str, axis: int) -> Taped:
    tape, kept = x._tape, with_extent(x.shape, axis, 1)
    if tape.is_triton:
        return layout.reshape(tape.emit(ops.ReduceAway(operation, (axis,)), x), kept)
    if x._type.container == "tensor":
        return tape.emit(ops.Reduce(operation, (axis,)), x)
    # A vector reduction takes an accumulator, and the first row serves as one.
    first = layout.part(x, axis, range(1))
    if x.shape[axis] == 1:
        return first
    rest = layout.expand_dims(layout.part(x, axis, range(1, x.shape[axis])), 0)
    accumulator = layout.reshaped(first, (1, *kept[:axis], *kept[axis + 1 :]))
    return layout.reshaped(tape.emit(ops.ReduceInto(operation, (axis + 1,)), rest, accumulator), kept)


def mean(x: Taped, axis: Any = None, keepdims: bool = False) -> Taped:
    """Narrow floats are summed in f32, as NumPy does for f16."""
    element = x._type.element
    if family(element) != "float":
        raise IllTyped(f"numpy.mean does not take {x._type}: cast with astype first")
    total = reduce("add", astype(x, "f32") if width(element) < 32 else x, axis, keepdims)
    return astype(elementwise("divide", total, math.prod(x.shape[each] for each in _axes(x, axis))), element)
