"""The parts of an outcome."""

from dataclasses import dataclass
from typing import NamedTuple

from eqsat.egraph.saturation import Saturated
from eqsat.extract.extraction import Extracted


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
