"""An elementwise op, a cast included, does the same wherever an element lies, so views and joins pass through it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Condition, Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import concat, elementwise, pad, shuffle, splat
from eqsat.egraph.values import Operands, Operation, Value
from eqsat.egraph.view_terms import View, view
from eqsat.ir.views import crossings
from eqsat.rulesets.shapes import all_of, either_order, may_trap, same_shapes

across = RuleSet("elementwise")

type Lanewise = Callable[..., Value]  # makes the op from the operands that go lane by lane

_of_operand = computed(View)(crossings.of_operand)


def moved_in(op: Lanewise, xs: Sequence[Value], v: View) -> Rewrite:
    """A view of the result is the op on that view of each operand."""
    result = op(*xs)
    parts = (view(x, _of_operand(v, result.shape, x.shape) if xs[1:] else v) for x in xs)
    return rewrite(view(result, v), to=op(*parts)).even_if_dynamic()


def moved_out(op: Lanewise, xs: Sequence[Value], v: View, **guards: Condition) -> Iterator[Rewrite]:
    """The op on one view of each operand is that view of the result. A splat comes in any shape."""
    shapes = {"same_shapes": same_shapes(*xs)} if xs[1:] else {}
    yield rewrite(op(*(view(x, v) for x in xs)), to=view(op(*xs), v)).when(**shapes, **guards).even_if_dynamic()
    if len(xs) == 2:
        x, scalar, container = xs[0], Value.variable("scalar"), Text.variable("container")
        outer = either_order(view(x, v), splat(scalar, container, Ints.variable("shape")))
        for before, after in zip(outer, either_order(x, splat(scalar, container, x.shape)), strict=True):
            lhs = op(*before)
            yield rewrite(lhs, to=view(op(*after), v)).when(is_not_stretched=lhs.shape == view(x, v).shape, **guards)


def in_own_layout(op: Lanewise, xs: Sequence[Value], v: View) -> Iterator[Rewrite]:
    """Where one operand's view can be undone, the others can be brought to its source's layout."""
    x = Value.variable("x")
    for position in range(len(xs) if xs[1:] else 0):
        lhs = op(*(view(x, v) if at == position else each for at, each in enumerate(xs)))
        back = v.inverse(x.shape)
        inner = (x if at == position else view(y, _of_operand(back, lhs.shape, y.shape)) for at, y in enumerate(xs))
        yield (
            rewrite(lhs, to=view(op(*inner), v)).when(is_not_stretched=lhs.shape == view(x, v).shape).even_if_dynamic()
        )


@across.rule
def view_into_elementwise(op: Operation, xs: Operands, v: View) -> Rewrite:
    """Views the operands instead of the result. An operand that is stretched stays so."""
    return moved_in(partial(elementwise, op), xs, v)


@across.rule
def view_out_of_elementwise(op: Operation, xs: Operands, v: View) -> Iterator[Rewrite]:
    """Computes on the sources, and views the result. An element that the view leaves out must not trap."""
    harmless = {"cannot_trap": (may_trap(op.name) == 0) | ~v.selects(xs[0].shape)} if len(xs) == 2 else {}
    return moved_out(partial(elementwise, op), xs, v, **harmless)


@across.rule
def view_out_of_one_operand(op: Operation, xs: Operands, v: View) -> Iterator[Rewrite]:
    """Works in one operand's own layout, bringing the others to it."""
    return in_own_layout(partial(elementwise, op), xs, v)


@across.rule
def splat_out_of_elementwise(op: Operation, xs: Operands, container: Text, shape: Ints) -> Rewrite:
    """Computes on the scalars. An op on no elements at all cannot trap, though the same op on a scalar can."""
    lhs = elementwise(op, *(splat(x, container, shape) for x in xs))
    alike = {"traps_alike": (may_trap(op.name) == 0) | (shape.product > 0)} if len(xs) == 2 else {}
    return rewrite(lhs, to=splat(elementwise(op, *xs), container, shape)).when(**alike)


@across.rule
def unary_into_concat(op: Operation, x: Value, y: Value, axis: Int) -> Iterator[Rewrite]:
    """Computes on each part, or on the whole."""
    whole, parts = elementwise(op, concat(x, y, axis)), concat(elementwise(op, x), elementwise(op, y), axis)
    yield rewrite(whole, to=parts).even_if_dynamic()
    yield rewrite(parts, to=whole).when(same_element=x.element == y.element).even_if_dynamic()


@across.rule
def concat_out_of_binary(op: Operation, a: Value, b: Value, c: Value, d: Value, axis: Int) -> Rewrite:
    """Two operands joined at one seam can be joined once, afterwards."""
    lhs = elementwise(op, concat(a, b, axis), concat(c, d, axis))
    return rewrite(lhs, to=concat(elementwise(op, a, c), elementwise(op, b, d), axis)).when(
        same_shapes=(a.shape == c.shape) & (b.shape == d.shape)
    )


@across.rule
def pad_out_of_unary(op: Operation, x: Value, filler: Value, before: Ints, after: Ints) -> Rewrite:
    """Computes on the filler once."""
    lhs = elementwise(op, pad(x, filler, before, after))
    return rewrite(lhs, to=pad(elementwise(op, x), elementwise(op, filler), before, after)).even_if_dynamic()


@across.rule
def unary_into_shuffle(op: Operation, x: Value, y: Value, mask: Ints) -> Iterator[Rewrite]:
    """Computes before or after the lanes are picked. A poison lane stays poison."""
    after, before = elementwise(op, shuffle(x, y, mask)), shuffle(elementwise(op, x), elementwise(op, y), mask)
    yield rewrite(after, to=before)
    yield rewrite(before, to=after).when(same_element=x.element == y.element)


@across.rule
def shuffle_out_of_binary(op: Operation, a: Value, b: Value, c: Value, d: Value, mask: Ints) -> Rewrite:
    """Two operands picked by one mask can be picked once, afterwards."""
    lhs = elementwise(op, shuffle(a, b, mask), shuffle(c, d, mask))
    return rewrite(lhs, to=shuffle(elementwise(op, a, c), elementwise(op, b, d), mask)).when(
        same_shapes=all_of([a.shape == c.shape, b.shape == d.shape]), cannot_trap=may_trap(op.name) == 0
    )
