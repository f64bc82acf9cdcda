"""E-graphs as other tools read them."""

import functools

from eqsat.exporting.egg import as_egg
from eqsat.exporting.serialized import as_json
from eqsat.pipeline.optimizer import Outcome


class Export:
    """One e-graph: that of a function, or of a piece of a large one."""

    def __init__(self, outcome: Outcome, place: int) -> None:
        self._outcome, self._round = outcome, outcome.histories[place][0]
        self.function = self._round.saturated.unit.name

    def __repr__(self) -> str:
        return f"<export of @{self.function}>"

    @functools.cached_property
    def egg(self) -> str:
        """An egglog program that builds this e-graph, and checks that it holds the result as equal to the input."""
        return as_egg(self._outcome.egraphs, self._round)

    @functools.cached_property
    def json(self) -> str:
        """The extraction problem, with the target's costs, in the format of egraph-serialize."""
        return as_json(self._outcome, self._round.saturated)


def exports(outcome: Outcome) -> list[Export]:
    return [Export(outcome, place) for place in range(len(outcome.egraphs.units))]
