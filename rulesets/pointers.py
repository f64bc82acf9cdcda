"""Triton's pointer arithmetic is elementwise, so layout ops pass through it."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import constant, splat
from eqsat.egraph.values import Value, term
from eqsat.egraph.view_terms import View
from eqsat.ir import ops
from eqsat.rulesets.elementwise import in_own_layout, moved_in, moved_out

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
def view_across_add_pointer(x0: Value, x1: Value, v: View) -> Iterator[Rewrite]:
    """Each pointer moves by its own offset, wherever the two lie."""
    yield moved_in(add_pointer, (x0, x1), v)
    yield from moved_out(add_pointer, (x0, x1), v)
    yield from in_own_layout(add_pointer, (x0, x1), v)
