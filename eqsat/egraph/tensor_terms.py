"""Terms for the tensor ops whose extents, offsets or indices may be known only at run time; see `ops.dynamic`.

A declared shape does not say which unknown extent is which, so a new term takes its type from the value it is `like`.
"""

from typing import NamedTuple, Self

from eqsat.egraph.expressions import Expr, Ints, IntsLike, TextLike, ints, text
from eqsat.egraph.values import Value, Values, term
from eqsat.ir import Kind, ops


class Box(NamedTuple):
    """A strided box of a tensor; see `ops.Boxed`."""

    indices: Values
    offsets: Ints
    sizes: Ints
    strides: Ints
    kept: Ints

    @classmethod
    def variable(cls, name: str) -> Self:
        numbers = (Ints.variable(f"{name}_{field}") for field in cls._fields[1:])
        return cls(Values.variable(f"{name}_indices"), *numbers)


def _term(kind: type[Kind], *columns: Expr, like: Value | None) -> Value:
    return term(
        Value, kind, *columns, type_of=None if like is None else lambda: (like.container, like.element, like.shape)
    )


def _scalar(kind: type[Kind], *columns: Expr, element: TextLike) -> Value:
    return term(Value, kind, *columns, type_of=lambda: ("scalar", element, ()))


def tensor_cast(x: Value, container: TextLike, shape: IntsLike, like: Value | None = None) -> Value:
    return _term(ops.TensorCast, x, text(container), ints(shape), like=like)


def reshape_to(x: Value, extents: Value, container: TextLike, shape: IntsLike, like: Value | None = None) -> Value:
    return _term(ops.ReshapeTo, x, extents, text(container), ints(shape), like=like)


def collapse(x: Value, counts: Ints, shape: Ints, like: Value | None = None) -> Value:
    return _term(ops.Collapse, x, counts, shape, like=like)


def expand(x: Value, indices: Values, counts: Ints, sizes: Ints, shape: Ints, like: Value | None = None) -> Value:
    return _term(ops.Expand, x, indices, counts, sizes, shape, like=like)


def extent(x: Value, axis: Value) -> Value:
    return _scalar(ops.Extent, x, axis, element="index")


def rank_of(x: Value) -> Value:
    return _scalar(ops.Rank, x, element="index")


def empty(indices: Values, element: TextLike, sizes: Ints, shape: Ints, like: Value | None = None) -> Value:
    return _term(ops.Empty, indices, text(element), sizes, shape, like=like)


def tensor_of(scalars: Values, element: TextLike, shape: IntsLike) -> Value:
    return term(Value, ops.TensorOf, scalars, ints(shape), type_of=lambda: ("tensor", element, shape))


def element_at(x: Value, indices: Values, position: IntsLike) -> Value:
    return _scalar(ops.ElementAt, x, indices, ints(position), element=x.element)


def with_element(scalar: Value, whole: Value, indices: Values, position: Ints) -> Value:
    return _term(ops.WithElement, scalar, whole, indices, position, like=whole)


def box_of(x: Value, box: Box, shape: Ints, like: Value | None = None) -> Value:
    return _term(ops.BoxOf, x, *box, shape, like=like)


def with_box(part: Value, whole: Value, box: Box) -> Value:
    return _term(ops.WithBox, part, whole, *box, like=whole)


def pad_with(
    x: Value, filler: Value, indices: Values, before: Ints, after: Ints, shape: Ints, like: Value | None = None
) -> Value:
    return _term(ops.PadWith, x, filler, indices, before, after, shape, like=like)
