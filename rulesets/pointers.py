"""Triton's pointer arithmetic is elementwise, so layout ops pass through it."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import Value, broadcast, constant, shape_cast, splat, term, transpose
from eqsat.ir import ops
from eqsat.rulesets.shapes import inverse

pointers = RuleSet("pointers", dialects=["tt"])


def add_pointer(p: Value, offset: Value) -> Value:
    return term(Value, ops.AddPointer, p, offset, type_of=lambda: (p.container, p.element, p.shape))


def _repeated(x: Value, shape: Ints) -> Value:
    return splat(x, "tensor", shape)


@pointers.rule
def pointer_plus_zero(p: Value, container: Text, element: Text, shape: Ints) -> Rewrite:
    """A pointer that moves by nothing stays."""
    return rewrite(add_pointer(p, constant(container, element, shape, 0)), to=p)


@pointers.rule
def splat_out_of_add_pointer(p: Value, offset: Value, shape: Ints) -> Rewrite:
    """Moves the one pointer, then repeats it."""
    lhs = add_pointer(_repeated(p, shape), _repeated(offset, shape))
    return rewrite(lhs, to=_repeated(add_pointer(p, offset), shape))


@pointers.rule
def common_offset_first(p: Value, offsets: Value, common: Value, shape: Ints) -> Rewrite:
    """Moves commute. Adding the two offsets instead could overflow their narrower type."""
    lhs = add_pointer(add_pointer(_repeated(p, shape), offsets), _repeated(common, shape))
    return rewrite(lhs, to=add_pointer(_repeated(add_pointer(p, common), shape), offsets))


@pointers.rule
def broadcast_out_of_add_pointer(p: Value, offset: Value, shape: Ints) -> Iterator[Rewrite]:
    """Moves the few pointers, then stretches the result. A splat comes in the other operand's shape."""
    wide_p, wide_offset = broadcast(p, shape), broadcast(offset, shape)
    yield rewrite(add_pointer(wide_p, wide_offset), to=broadcast(add_pointer(p, offset), shape)).when(
        same_shape=p.shape == offset.shape
    )
    yield rewrite(
        add_pointer(_repeated(p, shape), wide_offset),
        to=broadcast(add_pointer(_repeated(p, offset.shape), offset), shape),
    )
    yield rewrite(
        add_pointer(wide_p, _repeated(offset, shape)), to=broadcast(add_pointer(p, _repeated(offset, p.shape)), shape)
    )


@pointers.rule
def layout_into_add_pointer(p: Value, offset: Value, numbers: Ints) -> Iterator[Rewrite]:
    """Reshapes or transposes the operands instead of the result."""
    for op in (shape_cast, transpose):
        yield rewrite(op(add_pointer(p, offset), numbers), to=add_pointer(op(p, numbers), op(offset, numbers)))


@pointers.rule
def transpose_out_of_add_pointer(p: Value, offset: Value, order: Ints) -> Rewrite:
    """Works in the offsets' own layout."""
    inner = add_pointer(transpose(p, inverse(order)), offset)
    return rewrite(add_pointer(p, transpose(offset, order)), to=transpose(inner, order))
