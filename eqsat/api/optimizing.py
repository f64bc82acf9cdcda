"""Saturates a program, and extracts it for a target."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from eqsat.api.result import Result
from eqsat.egraph.rules import Rule
from eqsat.egraph.saturation import Limits
from eqsat.extract.target import Target
from eqsat.extract.targets import target_named
from eqsat.pipeline import optimizer
from eqsat.pipeline.sources import Source, parse
from eqsat.showing import Shown

if TYPE_CHECKING:
    from eqsat.exporting import Export


class Saturation(Shown):
    """A program's e-graphs: one for each function, or for each piece of a large one. Make it with `saturate`."""

    def __init__(self, egraphs: optimizer.EGraphs) -> None:
        self._egraphs = egraphs
        self.program, self.rules = egraphs.program, egraphs.rules
        self.numerics, self.limits = egraphs.numerics, egraphs.limits

    @property
    def stop_reason(self) -> str:
        """Either "saturated", or the limit that stopped it: "iteration-limit", "node-limit" or "time-limit"."""
        return self._egraphs.stop_reason

    def extract(self, target: str | Target = "generic") -> Result:
        """The cheapest program found for `target`. The time limit, if any, holds for each call anew."""
        return Result(self._egraphs.extract(target_named(target)))

    def export(self, target: str | Target = "generic") -> "list[Export]":
        """Each e-graph for other tools: as an egglog program, and as JSON with `target`'s costs."""
        from eqsat.exporting import exports

        return exports(self._egraphs.extract(target_named(target)))


def saturate(
    source: Source, *, rules: Iterable[Rule] | None = None, numerics: str = "standard", limits: Limits | None = None
) -> Saturation:
    """Applies `rules`, by default all of ours, until nothing changes or a limit is reached."""
    return Saturation(optimizer.saturate(parse(source), rules, numerics, limits))


def optimize(
    source: Source,
    target: str | Target = "generic",
    numerics: str = "standard",
    *,
    rules: Iterable[Rule] | None = None,
    limits: Limits | None = None,
) -> Result:
    """Saturates and extracts. `source` is MLIR text, a path or a Program."""
    return Result(optimizer.optimize(parse(source), target, numerics, rules=rules, limits=limits))
