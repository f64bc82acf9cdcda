"""An optimized program, with what it cost and what it assumed."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from eqsat import mlir
from eqsat.egraph.saturation import Saturated
from eqsat.extract.extraction import Extracted
from eqsat.extract.target import Target
from eqsat.ir import Program

if TYPE_CHECKING:
    from eqsat.optimizer import Saturation


class Round(NamedTuple):
    """One saturation and extraction of one unit."""

    saturated: Saturated
    extracted: Extracted


@dataclass(frozen=True)
class Assumption:
    """One use of a rule that is not exact."""

    rule: str
    text: str
    function: str

    def __str__(self) -> str:
        return f"@{self.function}: {self.rule} assumes that {self.text}"


class Result:
    """What `optimize` and `Saturation.extract` give."""

    def __init__(
        self, saturation: "Saturation", target: Target, histories: list[list[Round]], stop_reason: str
    ) -> None:
        self._saturation, self._target, self._histories = saturation, target, histories
        self.stop_reason = stop_reason
        self.program: Program = saturation.program.with_units([rounds[-1].extracted.unit for rounds in histories])
        self.cost_before = float(sum(target.cost(rounds[0].extracted.priced_before) for rounds in histories))
        self.cost_after = float(sum(_cost_after(target, rounds) for rounds in histories))
        self.assumptions = [
            Assumption(use.rule, saturation.rules[use.rule].assumption, each.saturated.unit.name)
            for rounds in histories
            for each in rounds
            for use in each.extracted.refinements
            if saturation.rules[use.rule].assumption
        ]

    @functools.cached_property
    def mlir(self) -> str:
        return mlir.write(self.program)

    def explain(self) -> str:
        """The chain of rules that led from the input to this program, with the term at each step."""
        from eqsat.derivation import explain

        return explain(self)


def _cost_after(target: Target, rounds: list[Round]) -> float:
    return min(target.cost(each.extracted.priced_after) for each in rounds)
