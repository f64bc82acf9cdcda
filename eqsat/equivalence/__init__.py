"""Whether two programs compute the same."""

import functools
from collections.abc import Callable, Iterable

from eqsat import mlir
from eqsat.egraph.rules import Rule
from eqsat.egraph.saturation import Limits
from eqsat.equivalence.pairing import NotShown, Paired
from eqsat.equivalence.proof import Proof
from eqsat.equivalence.refutation import refute
from eqsat.equivalence.sides import Side
from eqsat.ir.elements import Array
from eqsat.pipeline.sources import Source, parse


class Equivalence:
    """What `equivalent` found. It is true only if the verdict is "equal"."""

    def __init__(
        self,
        verdict: str,
        reason: str,
        counter_example: list[Array] | None = None,
        derive: Callable[[], str | None] = lambda: None,
    ) -> None:
        self.verdict, self.reason, self.counter_example, self._derive = verdict, reason, counter_example, derive

    @functools.cached_property
    def derivation(self) -> str | None:
        """The chain of rules from the first program to the second, if they are equal."""
        return self._derive()

    def __bool__(self) -> bool:
        return self.verdict == "equal"

    def __repr__(self) -> str:
        return f"{self.verdict}: {self.reason}"

    def __str__(self) -> str:
        return "\n".join(filter(None, [repr(self), self.derivation]))


def equivalent(
    a: Source, b: Source, *, rules: Iterable[Rule] | None = None, limits: Limits | None = None
) -> Equivalence:
    """Gives "equal" with a derivation, "different" with a counter-example, or "not shown" with what stood in the way.

    Only equalities that are exact and assume nothing count, so the answer holds for each in the other's place.
    """
    limits = limits or Limits()
    one, other = (Side(mlir.with_calls_inlined(parse(each))) for each in (a, b))
    found, tried = refute(one, other, limits.seconds)  # first, so that not even a false rule overrules a run
    if found is not None:
        return Equivalence("different", tried, found)
    try:
        proof = Proof(Paired(one, other), rules, limits)
    except NotShown as obstacle:
        return Equivalence("not shown", f"{obstacle}; {tried}")
    return Equivalence("equal", "exact rules lead from the one to the other", derive=proof.derivation)
