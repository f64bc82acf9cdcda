"""An iota is made in place, in any shape, so it never has to be moved."""

from collections.abc import Iterator

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import apply, cast, constant_like, iota
from eqsat.egraph.values import Value
from eqsat.egraph.view_terms import View, view
from eqsat.ir import Shape
from eqsat.ir.views import IndexMap
from eqsat.ir.views.maps import strides_of
from eqsat.rulesets.numbers import Special, special_bits

iotas = RuleSet("iotas", dialects=["tpu"])


@computed(Int)
def _counting_axis(view: IndexMap, source: Shape, axis: int) -> int | None:
    """The one axis of the view that steps through `axis` of the source, from its start, and through nothing else."""
    step = strides_of(source)[axis]
    moving = [(at, digit) for at, digits in enumerate(view.axes) for digit in digits if digit[1]]
    if view.offset or len(moving) != 1:
        return None
    [(at, (extent, stride))] = moving
    return at if stride == step and view.shape[at] == extent <= source[axis] else None


@iotas.rule
def view_of_iota(element: Text, shape: Ints, axis: Int, v: View) -> Rewrite:
    """`arange(n)[:, None]`, stretched or not, counts along the rows."""
    lhs = view(iota("vector", element, shape, axis), v)
    return rewrite(lhs, to=iota("vector", element, v.shape, _counting_axis(v, shape, axis)))


@iotas.rule
def mask_as_number(mask: Value, integer: Text, real: Text) -> Iterator[Rewrite]:
    """A mask becomes a float in one select, without the integer between."""
    lhs = cast("sitofp", cast("extui", mask, integer), real)
    one, zero = (constant_like(lhs, special_bits(each, real)) for each in (Special.ONE, Special.ZERO))
    yield rewrite(lhs, to=apply("select", mask, one, zero, element=real)).when(is_mask=mask.element == "i1")
