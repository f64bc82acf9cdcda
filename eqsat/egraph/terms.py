"""The terms that rules build most. Each states its type in egglog's own arithmetic, which is faster than `term_of`."""

from collections.abc import Callable

from eqsat.egraph import schema
from eqsat.egraph.expressions import (
    Condition,
    Expr,
    Int,
    IntLike,
    Ints,
    IntsLike,
    Text,
    TextLike,
    fact,
    integer,
    ints,
    maximum,
    primitive,
    tabulate,
    text,
    where,
)
from eqsat.egraph.primitives import Definition
from eqsat.egraph.values import Operation, State, TypeOf, Value, Values, Window, term
from eqsat.ir import Kind, ops
from eqsat.ir.elements import width as element_width


def _like(kind: type[Kind], *columns: Expr, source: Value, shape: Callable[[], IntsLike]) -> Value:
    return term(Value, kind, *columns, type_of=lambda: (source.container, source.element, shape()))


def _source(kind: type[Kind], container: TextLike, element: TextLike, shape: IntsLike, *rest: Expr) -> Value:
    type = text(container), text(element), ints(shape)
    return term(Value, kind, *type, *rest, type_of=lambda: type)


def constant(container: TextLike, element: TextLike, shape: IntsLike, bits: IntLike) -> Value:
    return _source(ops.Constant, container, element, shape, integer(bits))


def constant_like(x: Value, bits: IntLike) -> Value:
    return constant(x.container, x.element, x.shape, bits)


def poison(container: TextLike, element: TextLike, shape: IntsLike) -> Value:
    return _source(ops.Poison, container, element, shape)


def poison_like(x: Value) -> Value:
    return poison(x.container, x.element, x.shape)


def iota(container: TextLike, element: TextLike, shape: IntsLike, axis: IntLike) -> Value:
    return _source(ops.Iota, container, element, shape, integer(axis))


@primitive
def gather(values: Ints, at: Ints) -> Ints:
    return at.map(lambda index: values[index])


@primitive
def stretched(one: Ints, other: Ints) -> Ints:
    """The shape of an elementwise result. Fails for two different unknown extents: a rule cannot name the larger."""

    def extent(own: Int, others: Int) -> Int:
        return where((own == 1) | ((own < 0) & (others > 1)), others, own) // (
            (own == others) | (maximum(own, others) >= 0)
        )

    return tabulate(one.length, lambda i: extent(one[i], other[i]))


def elementwise(operation: Operation, *operands: Value) -> Value:
    def type_of() -> tuple[Text, Text, Ints]:
        shape = operands[0].shape
        for operand in operands[1:]:
            shape = stretched(shape, operand.shape)
        return operands[0].container, operation.element, shape

    return term(Value, (ops.Unary, ops.Binary, ops.Ternary)[len(operands) - 1], *operands, *operation, type_of=type_of)


def apply(name: TextLike, *operands: Value, element: TextLike | None = None) -> Value:
    """One operation. Unless `element` is given, the result has the last operand's."""
    if not all(isinstance(operand, Value) for operand in operands):
        raise TypeError(f"the operands of {name} are terms; for a number, write number_like(x, 0)")
    return elementwise(Operation(text(name), operands[-1].element if element is None else text(element)), *operands)


def cast(name: TextLike, x: Value, element: TextLike) -> Value:
    return apply(name, x, element=element)


def shifted_product(lhs: Value, rhs: Value, shift: Value, element: TextLike) -> Value:
    columns = lhs, rhs, shift, text(element)
    return term(
        Value, ops.ShiftedProduct, *columns, type_of=lambda: ("tensor", element, stretched(lhs.shape, rhs.shape))
    )


def choose(condition: Value, chosen: Value, other: Value) -> Value:
    return _like(ops.Choose, condition, chosen, other, source=chosen, shape=lambda: chosen.shape)


def identity(x: Value) -> Value:
    return _like(ops.Identity, x, source=x, shape=lambda: x.shape)


def splat(x: Value, container: TextLike, shape: IntsLike) -> Value:
    return term(Value, ops.Splat, x, text(container), ints(shape), type_of=lambda: (container, x.element, shape))


def broadcast(x: Value, shape: IntsLike) -> Value:
    return _like(ops.Broadcast, x, ints(shape), source=x, shape=lambda: shape)


@primitive
def times(one: Ints, other: Ints) -> Ints:
    return tabulate(one.length, lambda i: one[i] * other[i])


@primitive
def plus(one: Ints, other: Ints) -> Ints:
    return tabulate(one.length, lambda i: one[i] + other[i])


def tile(x: Value, multiples: IntsLike) -> Value:
    return _like(ops.Tile, x, ints(multiples), source=x, shape=lambda: times(x.shape, ints(multiples)))


def shape_cast(x: Value, shape: IntsLike) -> Value:
    return _like(ops.ShapeCast, x, ints(shape), source=x, shape=lambda: shape)


def transpose(x: Value, permutation: IntsLike) -> Value:
    return _like(ops.Transpose, x, ints(permutation), source=x, shape=lambda: gather(x.shape, ints(permutation)))


def slice_(x: Value, starts: IntsLike, sizes: IntsLike) -> Value:
    return _like(ops.Slice, x, ints(starts), ints(sizes), source=x, shape=lambda: sizes)


def slice_away(x: Value, starts: IntsLike, sizes: IntsLike, shape: IntsLike) -> Value:
    return _like(ops.SliceAway, x, ints(starts), ints(sizes), ints(shape), source=x, shape=lambda: shape)


def pad(x: Value, filler: Value, before: IntsLike, after: IntsLike) -> Value:
    low, high = ints(before), ints(after)
    return _like(ops.Pad, x, filler, low, high, source=x, shape=lambda: plus(x.shape, plus(low, high)))


def reverse(x: Value, axis: IntLike) -> Value:
    return _like(ops.Reverse, x, integer(axis), source=x, shape=lambda: x.shape)


def insert_slice(part: Value, whole: Value, starts: IntsLike) -> Value:
    return _like(ops.InsertSlice, part, whole, ints(starts), source=whole, shape=lambda: whole.shape)


def concat(first: Value, second: Value, axis: IntLike) -> Value:
    def shape() -> Ints:
        return first.shape.replace(axis, first.shape[axis] + second.shape[axis])

    return _like(ops.Concat, first, second, integer(axis), source=first, shape=shape)


def concat_all(parts: Values, axis: IntLike, like: Value | None = None, shape: IntsLike = ()) -> Value:
    """A list has no type, so a new term inside a right-hand side takes its type from `like` and `shape`."""
    type_of = None if like is None else lambda: (like.container, like.element, shape)
    return term(Value, ops.ConcatAll, parts, integer(axis), type_of=type_of)


def link(*items: Value, rest: Values | None = None) -> Values:
    """The list of `items`, followed by `rest`."""
    made = term(Values, schema.End) if rest is None else rest
    for item in reversed(items):
        made = term(Values, schema.Link, item, made)
    return made


def roll(x: Value, shift: IntLike, axis: IntLike) -> Value:
    return _like(ops.Roll, x, integer(shift), integer(axis), source=x, shape=lambda: x.shape)


def shuffle(first: Value, second: Value, mask: IntsLike) -> Value:
    def shape() -> Ints:
        return [ints(mask).length] + first.shape.drop(where(first.rank == 0, 0, 1))

    return _like(ops.Shuffle, first, second, ints(mask), source=first, shape=shape)


def _scalar_if(condition: Condition, container: Text) -> Text:
    return Text("scalar-if", condition, container, source=_SCALAR_IF)


def _part(whole: Value, position: Ints) -> tuple[Text, Text, Ints]:
    return _scalar_if(position.length == whole.rank, whole.container), whole.element, whole.shape.drop(position.length)


def extract(x: Value, position: IntsLike) -> Value:
    return term(Value, ops.Extract, x, ints(position), type_of=lambda: _part(x, ints(position)))


def extract_at(x: Value, indices: Values, position: IntsLike) -> Value:
    return term(Value, ops.ExtractAt, x, indices, ints(position), type_of=lambda: _part(x, ints(position)))


def insert(part: Value, whole: Value, position: IntsLike) -> Value:
    return _like(ops.Insert, part, whole, ints(position), source=whole, shape=lambda: whole.shape)


def insert_at(part: Value, whole: Value, indices: Values, position: IntsLike) -> Value:
    return _like(ops.InsertAt, part, whole, indices, ints(position), source=whole, shape=lambda: whole.shape)


def from_elements(scalars: Values, shape: IntsLike, element: TextLike | None = None) -> Value:
    """A list has no type, so a new term inside a right-hand side needs its `element`."""
    type_of = None if element is None else lambda: ("vector", element, shape)
    return term(Value, ops.FromElements, scalars, ints(shape), type_of=type_of)


def _result(kind: type[Kind], x: Value, index: IntLike, type_of: TypeOf) -> Value:
    results = term(Value, kind, x, type_of=lambda: ("tuple", "tuple", ()))
    return term(Value, schema.Result, results, integer(index), type_of=type_of)


def element_of(x: Value, index: IntLike) -> Value:
    """One result of to_elements."""
    return _result(ops.ToElements, x, index, lambda: ("scalar", x.element, ()))


def interleave(even: Value, odd: Value) -> Value:
    def shape() -> Ints:
        lanes = ([1] + even.shape).drop(where(even.rank == 0, 0, 1))
        return lanes.replace(-1, 2 * lanes[-1])

    return _like(ops.Interleave, even, odd, source=even, shape=shape)


def deinterleaved(x: Value, parity: IntLike) -> Value:
    """One result of deinterleave."""
    return _result(ops.Deinterleave, x, parity, lambda: ("vector", x.element, x.shape.replace(-1, x.shape[-1] // 2)))


@primitive
def reduced(shape: Ints, axes: Ints) -> Ints:
    return tabulate(shape.length, lambda i: where(axes.any(lambda axis: axis == i), 1, shape[i]))


@primitive
def other_axes(rank: Int, axes: Ints) -> Ints:
    return tabulate(rank, lambda i: i).filter(lambda i: axes.all(lambda axis: axis != i))


def reduce(x: Value, operation: TextLike, axes: IntsLike) -> Value:
    return _like(ops.Reduce, x, text(operation), ints(axes), source=x, shape=lambda: reduced(x.shape, ints(axes)))


def reduce_away(x: Value, operation: TextLike, axes: IntsLike) -> Value:
    def type_of() -> tuple[Text, Text, Ints]:
        shape = gather(x.shape, other_axes(x.rank, ints(axes)))
        return _scalar_if(shape.length == 0, x.container), x.element, shape

    return term(Value, ops.ReduceAway, x, text(operation), ints(axes), type_of=type_of)


def reduce_into(x: Value, accumulator: Value, operation: TextLike, axes: IntsLike) -> Value:
    columns = x, accumulator, text(operation), ints(axes)
    return _like(ops.ReduceInto, *columns, source=accumulator, shape=lambda: accumulator.shape)


def dot(lhs: Value, rhs: Value, element: TextLike) -> Value:
    def type_of() -> tuple[Text, TextLike, Ints]:
        return lhs.container, element, lhs.shape.replace(-1, rhs.shape[-1])

    return term(Value, ops.Dot, lhs, rhs, text(element), type_of=type_of)


def matmul(
    lhs: Value, rhs: Value, accumulator: Value, lhs_transposed: IntLike, rhs_transposed: IntLike, precision: TextLike
) -> Value:
    columns = lhs, rhs, accumulator, integer(lhs_transposed), integer(rhs_transposed), text(precision)
    return _like(ops.Matmul, *columns, source=accumulator, shape=lambda: accumulator.shape)


def to_block_scaled(x: Value, element: TextLike) -> Value:
    """A pair, to be taken apart by `data_of` and `scales_of`. Its element and shape are the data's."""
    return term(Value, ops.ToBlockScaled, x, text(element), type_of=lambda: ("tuple", element, x.shape))


def pair(data: Value, scales: Value) -> Value:
    return term(Value, schema.Pair, data, scales, type_of=lambda: ("tuple", data.element, data.shape))


def data_of(both: Value) -> Value:
    return term(Value, schema.Result, both, integer(0), type_of=lambda: ("tensor", both.element, both.shape))


def scales_of(both: Value) -> Value:
    def type_of() -> tuple[str, str, Ints]:
        return "tensor", ops.SCALE, both.shape.replace(-1, both.shape[-1] // ops.BLOCK)

    return term(Value, schema.Result, both, integer(1), type_of=type_of)


def from_block_scaled(data: Value, scales: Value, element: TextLike) -> Value:
    return term(
        Value, ops.FromBlockScaled, data, scales, text(element), type_of=lambda: ("tensor", element, data.shape)
    )


@fact
def width(element: str) -> int | None:
    """An element type's number of bits."""
    return element_width(element) or None


def _regrouped(x: Value, element: TextLike, axis: IntLike) -> tuple[Text, TextLike, Ints]:
    return x.container, element, x.shape.replace(axis, x.shape[axis] * width(x.element) // width(element))


def bitcast(x: Value, element: TextLike, axis: IntLike) -> Value:
    return term(Value, ops.Bitcast, x, text(element), integer(axis), type_of=lambda: _regrouped(x, element, axis))


def view_reshape(buffer: Value, shape: IntsLike) -> Value:
    return _like(ops.ViewReshape, buffer, ints(shape), source=buffer, shape=lambda: shape)


def view_bitcast(buffer: Value, element: TextLike) -> Value:
    return term(Value, ops.ViewBitcast, buffer, text(element), type_of=lambda: _regrouped(buffer, element, -2))


def load(
    state: State, buffer: Value, window: Window, shape: IntsLike | None = None, container: TextLike = "vector"
) -> Value:
    """Unless `shape` is given, the result has the window's sizes."""
    result = window.sizes if shape is None else ints(shape)
    columns = state, buffer, *window, text(container), result
    return term(Value, ops.Load, *columns, type_of=lambda: (container, buffer.element, result))


def masked_load(state: State, buffer: Value, mask: Value, other: Value, window: Window) -> Value:
    return _like(ops.MaskedLoad, state, buffer, mask, other, *window, source=other, shape=lambda: other.shape)


def store(state: State, value: Value, buffer: Value, window: Window) -> State:
    return term(State, ops.Store, state, value, buffer, *window)


def masked_store(state: State, value: Value, buffer: Value, mask: Value, window: Window) -> State:
    return term(State, ops.MaskedStore, state, value, buffer, mask, *window)


TEXTS = Definition("Texts", "(sort Texts (Vec String))")
_SCALAR_IF = Definition(
    "scalar-if", '(primitive scalar-if (i64 String) String (vec-get (vec-of _1 "scalar") _0))', (TEXTS,)
)
