"""An optimized program, with what it cost and what it assumed."""

import copy
import functools
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from eqsat import mlir
from eqsat.egraph.rules import Rule
from eqsat.extract.target import Target
from eqsat.ir import EqsatError, Program
from eqsat.pipeline import deadlines
from eqsat.pipeline.optimizer import EGraphs, Outcome, optimize
from eqsat.pipeline.outcome import Round
from eqsat.rulesets import default_rules
from eqsat.showing import Shown

if TYPE_CHECKING:
    from eqsat.checking.results import CheckReport
    from eqsat.lifting.launch import Launch


class Result(Shown):
    """What `optimize` and `Saturation.extract` give."""

    def __init__(self, outcome: Outcome, launch: "Launch | None" = None, unlifted: Program | None = None) -> None:
        self._outcome, self._pickled_target = outcome, outcome.target
        self.program, self.stop_reason = outcome.program, outcome.stop_reason
        if outcome.egraphs.given is not outcome.egraphs.program and outcome.is_unchanged:
            self.program = outcome.egraphs.given  # with its calls
        self.cost_before, self.cost_after = outcome.cost_before, outcome.cost_after
        self._is_changed = not outcome.is_unchanged if outcome.target.legal else self.cost_after != self.cost_before
        self.assumptions = outcome.assumptions
        self.launch = launch  # how to launch the kernels, if `blockify` made them
        self._unlifted = unlifted  # what it made them from

    @functools.cached_property
    def mlir(self) -> str:
        return mlir.write(self.program)

    def explain(self, *, time_limit: float | None = None) -> str:
        """The chain of rules that led from the input to this program, with the term at each step."""
        from eqsat.derivation import explain

        return explain(self._outcome, deadlines.after(time_limit))

    def check(self, *, seed: int = 0, seconds: float = 20, time_limit: float | None = None) -> "CheckReport":
        """Runs the input and the output on the same inputs. The report is false if they differ, and says why."""
        from eqsat.checking.results import check_result

        deadline, egraphs = deadlines.after(time_limit), self._egraphs
        outcome = self._outcome._replace(program=egraphs.program if self.program is egraphs.given else self.program)
        return check_result(
            outcome, self.mlir, self.launch, self._unlifted, seed=seed, seconds=seconds, deadline=deadline
        )

    @property
    def _target(self) -> Target:
        """A user's target prices ops as one program writes them, and leaves that behind when it is pickled."""
        return self._outcome.target if self._pickled_target.tells_ops_apart else self._pickled_target

    @property
    def _egraphs(self) -> EGraphs:
        return self._outcome.egraphs

    @property
    def _histories(self) -> list[list[Round]]:
        return self._outcome.histories

    def __getstate__(self) -> dict[str, object]:
        """The e-graphs stay behind: they are large, and can be made again."""
        state: dict[str, Any] = self.__dict__ | {"mlir": self.mlir}
        if "_outcome" in state:
            egraphs = state.pop("_outcome").egraphs
            rules = None if egraphs.rules is default_rules() else egraphs.rules
            state["_request"] = egraphs.given, egraphs.numerics, rules, egraphs.limits
        return state

    def _with_source(self, source: str | None, rules: Iterable[Rule] | None) -> "Result":
        """A copy for a text that differs from its own in locations alone. `rules` are those that it was made with."""
        other = copy.copy(self)
        given, numerics, _, limits = other.__dict__["_request"]
        other.__dict__["_request"] = replace(given, source=source), numerics, rules, limits
        other.program = replace(other.program, source=source)
        other.__dict__["mlir"] = ""  # so that pickling writes nothing
        if source is not None:
            del other.mlir
        return other

    @functools.cached_property
    def _outcome(self) -> Outcome:
        if self.stop_reason == "time-limit":
            raise EqsatError("a result that the time limit cut short can be explored only in the process that made it")
        program, numerics, rules, limits = self.__dict__["_request"]
        return optimize(program, self._pickled_target, numerics, rules=rules, limits=replace(limits, seconds=None))
