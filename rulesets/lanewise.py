"""Views pass through the ops of which we know only that they work lane by lane, such as a rescale or a table."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Condition, Int, Text
from eqsat.egraph.rules import Rewrite, RuleSet
from eqsat.egraph.values import Operands, Value, Values, term
from eqsat.egraph.view_terms import View
from eqsat.ir import Shape, ops
from eqsat.ir.views import IndexMap, crossings
from eqsat.rulesets.elementwise import moved_in, moved_out

lanewise = RuleSet("lanewise")


class Declared(NamedTuple):
    """All of an `ops.Lanewise` but the operands that go lane by lane."""

    whole: Values
    name: Text
    settings: Text
    element: Text
    kept: Int

    @classmethod
    def variable(cls, name: str) -> Self:
        own, settings, element = (Text.variable(f"{name}_{field}") for field in ("name", "settings", "element"))
        return cls(Values.variable(f"{name}_whole"), own, settings, element, Int.variable(f"{name}_kept"))


def applied(op: Declared, *xs: Value) -> Value:
    kind = ops.LANEWISE_KINDS[len(xs) - 1]
    return term(Value, kind, *xs, *op, type_of=lambda: (xs[0].container, op.element, xs[0].shape))


@computed(Condition)
def keeps_channels(kept: int, view: IndexMap, source: Shape) -> bool:
    """If the op minds, the view's last axis is just the source's."""
    if not kept:
        return True
    lasts = (len(source) - 1,), (len(view.axes) - 1,)
    return bool(source and view.axes) and crossings.resized(view, source, *lasts, source) is not None


@lanewise.rule
def view_into_lanewise(op: Declared, xs: Operands, v: View) -> Rewrite:
    """Views the operands that go lane by lane instead of the result."""
    return moved_in(partial(applied, op), xs, v).when(keeps_channels=keeps_channels(op.kept, v, xs[0].shape))


@lanewise.rule
def view_out_of_lanewise(op: Declared, xs: Operands, v: View) -> Iterator[Rewrite]:
    """Computes on the sources, and views the result. The op may not be defined on an element that the view drops."""
    guards = {"keeps_channels": keeps_channels(op.kept, v, xs[0].shape), "drops_nothing": ~v.selects(xs[0].shape)}
    return moved_out(partial(applied, op), xs, v, **guards)
