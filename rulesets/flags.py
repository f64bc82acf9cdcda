"""Flags such as `nsw` only add poison, so they may be dropped. Some identities hold only because of them."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Text
from eqsat.egraph.rules import Rewrite, RuleSet, refine
from eqsat.egraph.terms import apply, elementwise
from eqsat.egraph.values import Operation, Value
from eqsat.ir.operations import OPERATIONS, POISON_FLAGS
from eqsat.rulesets.numbers import renaming, with_any_flags
from eqsat.rulesets.shapes import either_order

flags = RuleSet("flags")

_FLAGGED_CASTS = {
    f"{name} {each}": name for name, choices in POISON_FLAGS.items() for each in choices if OPERATIONS[name].arity == 1
}
_without_flags = renaming("without_flags", _FLAGGED_CASTS)


@flags.rule
def cast_flags_drop(op: Operation, user: Operation, x: Value, y: Value) -> Iterator[Rewrite]:
    """A cast may lose its flags. Rules do not see through a refinement, so its user is restated with it."""
    flagged, bare = elementwise(op, x), apply(_without_flags(op.name), x, element=op.element)
    yield refine(flagged, to=bare)
    yield refine(elementwise(user, flagged), to=elementwise(user, bare))
    for old, new in zip(either_order(flagged, y), either_order(bare, y), strict=True):
        yield refine(elementwise(user, *old), to=elementwise(user, *new))


@flags.rule
def factor_divides_out(x: Value, y: Value, element: Text, quotient: Text, product: Text) -> Iterator[Rewrite]:
    """A product that does not wrap gives one factor back for the other."""
    for division, flag in (("divsi", "nsw"), ("divui", "nuw")):
        for operands in either_order(x, y):
            lhs = apply(quotient, apply(product, *operands, element=element), y, element=element)
            yield (
                refine(lhs, to=x)
                .when(
                    divides=quotient.is_one_of(*with_any_flags(division)),
                    never_wraps=product.is_one_of(f"muli {flag}", "muli nsw nuw"),
                    same_shape=lhs.shape == x.shape,
                )
                .even_if_dynamic()
            )
