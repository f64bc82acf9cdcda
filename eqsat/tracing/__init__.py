"""Builds a program by running a Python function on typed placeholders, with NumPy's operators and method names."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from eqsat import mlir
from eqsat.ir import Block, EqsatError, IllTyped, Kind, Op, Program, Shape, Value, new_op, ops
from eqsat.ir.elements import ELEMENTS, family, width
from eqsat.ir.types import MAX_RANK

# The operation on floats, and on integers.
_UFUNCS: dict[str, tuple[str, str]] = {
    **{name: (name, "") for name in ("exp", "log", "tanh", "sin", "cos", "sqrt", "floor", "ceil", "reciprocal")},
    "add": ("addf", "addi"),
    "subtract": ("subf", "subi"),
    "multiply": ("mulf", "muli"),
    "divide": ("divf", ""),
    "power": ("powf", ""),
    "maximum": ("maximumf", "maxsi"),
    "minimum": ("minimumf", "minsi"),
    "absolute": ("absf", "absi"),
    "negative": ("negf", "negi"),
    "invert": ("", "not"),
    "bitwise_and": ("", "andi"),
    "bitwise_or": ("", "ori"),
    "bitwise_xor": ("", "xori"),
    "left_shift": ("", "shli"),
    "right_shift": ("", "shrsi"),
    "equal": ("cmpf_oeq", "cmpi_eq"),
    "not_equal": ("cmpf_une", "cmpi_ne"),
    "greater": ("cmpf_ogt", "cmpi_sgt"),
    "greater_equal": ("cmpf_oge", "cmpi_sge"),
}
_MIRRORED = {"less": "greater", "less_equal": "greater_equal"}
_DIALECTS = {"tensor": ("tosa", "arith", "math"), "vector": ("vector", "math")}


def _element(dtype: Any) -> str:
    if isinstance(dtype, str) and dtype in ELEMENTS:
        return dtype
    names = [name for name, element in ELEMENTS.items() if element.dtype == dtype]
    if not names:
        raise EqsatError(f"unknown element type {dtype!r}; choose from {', '.join(ELEMENTS)}")
    return names[0]


def _shape(extents: Sequence[Any]) -> Shape:
    """A shape given either as one sequence or as separate arguments."""
    return tuple(map(int, np.ravel(extents[0] if len(extents) == 1 else extents)))


class Traced(np.lib.mixins.NDArrayOperatorsMixin):
    """A value of the program being traced."""

    def __init__(self, tape: "_Tape", value: Value) -> None:
        self._tape, self._value = tape, value
        self.shape, self.ndim, self.size = value.type.shape, value.type.rank, value.type.size
        self.dtype = ELEMENTS[value.type.element].dtype

    def __repr__(self) -> str:
        return f"Traced({self._value.type})"

    def __bool__(self) -> bool:
        raise EqsatError("a traced value is not known until the program runs: use numpy.where instead of `if`")

    def __len__(self) -> int:
        return self.shape[0]

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, out: Any = None, **options: Any) -> "Traced":
        name = ufunc.__name__
        if name in _MIRRORED:
            name, operands = _MIRRORED[name], operands[::-1]
        if name == "matmul":
            return _matmul(*self._lift(operands))
        if method != "__call__" or options or name not in _UFUNCS:
            raise EqsatError(f"numpy.{name} cannot be traced")
        return self._elementwise(name, operands)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        if function.__name__ in _FUNCTIONS:
            return _FUNCTIONS[function.__name__](self, *arguments, **options)
        if function.__name__ in ("reshape", "transpose", "swapaxes", "squeeze", "sum", "max", "min", "prod", "astype"):
            return getattr(self, function.__name__)(*arguments[1:], **options)
        raise EqsatError(f"numpy.{function.__name__} cannot be traced")

    def _operation(self, name: str) -> str:
        operation = _UFUNCS[name][family(self._value.type.element) != "float"]
        if not operation:
            raise IllTyped(f"numpy.{name} does not take {self._value.type}")
        return operation

    def _lift(self, operands: Sequence[Any]) -> list["Traced"]:
        """Numbers and arrays become constants of this value's element type."""
        return [each if isinstance(each, Traced) else self._constant(each) for each in operands]

    def _constant(self, number: Any) -> "Traced":
        array = np.asarray(number).astype(self.dtype)
        if family(self._value.type.element) != "float" and not np.array_equal(array, number):
            raise IllTyped(f"{number!r} does not fit {self._value.type}: cast with astype first")
        return self._tape.emit(ops.constant_of(array, self._value.type.with_shape(array.shape)))

    def _elementwise(self, name: str, operands: Sequence[Any]) -> "Traced":
        operation, element = self._operation(name), self._value.type.element
        if operation in ("negi", "not"):
            return self._elementwise(
                *(
                    ("subtract", (0, self))
                    if operation == "negi"
                    else ("bitwise_xor", (self, ~np.zeros((), self.dtype)))
                )
            )
        kind = ops.elementwise(operation, "i1" if operation.startswith("cmp") else element, len(operands))
        return _stretching(kind, self._lift(operands))

    def reshape(self, *shape: Any) -> "Traced":
        extents = _shape(shape)
        extents = tuple(self.size // max(-math.prod(extents), 1) if each == -1 else each for each in extents)
        return self._tape.emit(ops.ShapeCast(extents), self)

    def squeeze(self, axis: Any = None) -> "Traced":
        return self.reshape(np.broadcast_to(0, self.shape).squeeze(axis).shape)

    def transpose(self, *axes: Any) -> "Traced":
        order = _shape(axes) if axes and axes[0] is not None else range(self.ndim)[::-1]
        return self._tape.emit(ops.Transpose(tuple(axis + self.ndim * (axis < 0) for axis in order)), self)

    def swapaxes(self, one: int, other: int) -> "Traced":
        order = list(range(self.ndim))
        order[one], order[other] = order[other], order[one]
        return self.transpose(order)

    @property
    def T(self) -> "Traced":
        return self.transpose()

    def astype(self, dtype: Any) -> "Traced":
        source, element = self._value.type.element, _element(dtype)
        if element == source:
            return self
        if element == "i1":
            return self._elementwise("not_equal", (self, 0))
        if family(source) == family(element) == "float" and width(source) == width(element):
            return self.astype("f32").astype(element)
        wider, unsigned = width(element) > width(source), source == "i1"
        operation = {
            ("float", "float"): "extf" if wider else "truncf",
            ("float", "integer"): "fptosi",
            ("integer", "float"): "uitofp" if unsigned else "sitofp",
            ("integer", "integer"): "extui" if unsigned else "extsi" if wider else "trunci",
        }.get((family(source), family(element)), "cast")
        return self._tape.emit(ops.Unary(operation, element), self)

    def __getitem__(self, index: Any) -> "Traced":
        parts = index if isinstance(index, tuple) else (index,)
        if not all(each is None or each is ... or isinstance(each, int | np.integer | slice) for each in parts):
            raise EqsatError("a traced value is indexed by integers, slices, None and ... only")
        shape = np.broadcast_to(0, self.shape)[parts].shape
        taken = [each for each in parts if each is not None]
        at = taken.index(...) if ... in taken else len(taken)
        taken[at : at + 1] = [slice(None)] * (self.ndim - len(taken) + (... in taken))
        picks = [range(extent)[each] for extent, each in zip(self.shape, taken, strict=True)]
        spans = [each if isinstance(each, range) else range(each, each + 1) for each in picks]
        if any(span.step != 1 for span in spans):
            raise EqsatError("a traced slice has a step of 1")
        starts, sizes = tuple(span.start for span in spans), tuple(map(len, spans))
        part = self if sizes == self.shape else self._tape.emit(ops.Slice(starts, sizes), self)
        return part if shape == sizes else part.reshape(shape)

    def _reduce(self, name: str, axis: Any = None, keepdims: bool = False) -> "Traced":
        axes = sorted(np.lib.array_utils.normalize_axis_tuple(range(self.ndim) if axis is None else axis, self.ndim))
        total, operation = self, self._operation(name)
        for each in axes:
            total = _reduce_axis(total, operation, each)
        return total if keepdims else total.squeeze(tuple(axes))

    sum = functools.partialmethod(_reduce, "add")
    prod = functools.partialmethod(_reduce, "multiply")
    max = functools.partialmethod(_reduce, "maximum")
    min = functools.partialmethod(_reduce, "minimum")


def _reduce_axis(x: Traced, operation: str, axis: int) -> Traced:
    if x._value.type.container == "tensor":
        return x._tape.emit(ops.Reduce(operation, (axis,)), x)
    # A vector reduction takes an accumulator, and the first row serves as one.
    before = (slice(None),) * axis
    first = x[(*before, slice(1))]
    if x.shape[axis] == 1:
        return first
    rest = x[(None, *before, slice(1, None))]
    return x._tape.emit(ops.ReduceInto(operation, (axis + 1,)), rest, first[None].squeeze(axis + 1)).reshape(
        first.shape
    )


def _broadcast_to(x: Traced, shape: Any) -> Traced:
    extents = _shape([shape])
    if x._value.type.container == "tensor" and x.ndim < len(extents):
        x = x.reshape((1,) * (len(extents) - x.ndim) + x.shape)
    return x if x.shape == extents else x._tape.emit(ops.Broadcast(extents), x)


def _stretching(kind: Kind, operands: list[Traced]) -> Traced:
    try:
        shape = np.broadcast_shapes(*(operand.shape for operand in operands))
    except ValueError:
        raise IllTyped(f"shapes do not broadcast: {', '.join(str(each.shape) for each in operands)}") from None
    return operands[0]._tape.emit(kind, *(_broadcast_to(operand, shape) for operand in operands))


def _matmul(lhs: Traced, rhs: Traced) -> Traced:
    if min(lhs.ndim, rhs.ndim) < 2:
        raise IllTyped("a traced matrix product takes operands of rank 2 or more")
    batch = np.broadcast_shapes(lhs.shape[:-2], rhs.shape[:-2])
    flat = (_broadcast_to(each, batch + each.shape[-2:]).reshape(-1, *each.shape[-2:]) for each in (lhs, rhs))
    return lhs._tape.emit(ops.Dot(lhs._value.type.element), *flat).reshape(*batch, lhs.shape[-2], rhs.shape[-1])


def _tile(_: Traced, x: Traced, reps: Any) -> Traced:
    counts = _shape([reps])
    counts = (1,) * (x.ndim - len(counts)) + counts
    shape = (1,) * (len(counts) - x.ndim) + x.shape
    if x._value.type.container == "tensor":
        return x._tape.emit(ops.Tile(counts), x if shape == x.shape else x.reshape(shape))
    spread = x.reshape([each for extent in shape for each in (1, extent)])
    copies = _broadcast_to(spread, [each for pair in zip(counts, shape, strict=True) for each in pair])
    return copies.reshape(np.multiply(counts, shape))


def _concatenate(traced: Traced, parts: Sequence[Any], axis: int = 0) -> Traced:
    return traced._tape.emit(ops.concatenation(axis + traced.ndim * (axis < 0), len(parts)), *traced._lift(parts))


def _where(traced: Traced, condition: Traced, *arms: Any) -> Traced:
    typed = next((arm for arm in arms if isinstance(arm, Traced)), None)
    if typed is None or not isinstance(condition, Traced):
        raise EqsatError("a traced numpy.where needs a traced condition and at least one traced arm")
    return _stretching(ops.Ternary("select", typed._value.type.element), [condition, *typed._lift(arms)])


_FUNCTIONS: dict[str, Callable[..., Traced]] = {
    "tile": _tile,
    "concatenate": _concatenate,
    "where": _where,
    "broadcast_to": lambda _, x, shape: _broadcast_to(x, shape),
    "expand_dims": lambda _, x, axis: x.reshape(np.expand_dims(np.broadcast_to(0, x.shape), axis).shape),
}


class _Tape:
    def __init__(self, dialects: frozenset[str]) -> None:
        self.dialects = dialects
        self.ops: list[Op] = []

    def own(self, traced: object) -> Value:
        if not isinstance(traced, Traced) or traced._tape is not self:
            raise EqsatError(f"expected a value of this trace, not {traced!r}")
        return traced._value

    def emit(self, kind: Kind, *operands: Traced) -> Traced:
        described = f"{kind.name} of {', '.join(str(each._value.type) for each in operands)}"
        try:
            op = new_op(kind, *map(self.own, operands))
        except IllTyped as error:
            raise IllTyped(f"{described}: {error}") from None
        if op.results[0].type.rank > MAX_RANK or not mlir.spelling(op.form, self.dialects):
            raise EqsatError(f"no op of {', '.join(sorted(self.dialects))} says {described}")
        self.ops.append(op)
        return Traced(self, op.results[0])


def trace(function: Callable[..., Any], *types: str) -> Program:
    """The program that `function` computes on arguments of these MLIR types, such as "tensor<4x8xf32>".

    Tensors give TOSA and vectors give the vector dialect. Element types are never promoted: cast with `astype`.
    """
    parameters = [Value(mlir.read_type(type.replace(" ", ""))) for type in types]
    containers = {parameter.type.container for parameter in parameters}
    for parameter in parameters:
        type = parameter.type
        if not (type.is_shaped and type.is_static and type.element in ELEMENTS):
            raise EqsatError(f'cannot trace over {type}: give a static type such as "tensor<4x8xf32>"')
    if len(containers) != 1:
        raise EqsatError("trace takes one or more types, all tensors or all vectors")
    tape = _Tape(mlir.usable_dialects(_DIALECTS[containers.pop()]))
    returned = function(*(Traced(tape, parameter) for parameter in parameters))
    results = tuple(map(tape.own, returned if isinstance(returned, tuple | list) else [returned]))
    body = Block(tuple(parameters), (*tape.ops, Op(ops.Return(), results, ())))
    name = getattr(function, "__name__", "")
    kind = ops.Function(name if name.isidentifier() else "traced")
    return Program(Block((), (Op(kind, (), (), ((body,),)),)), tape.dialects)
