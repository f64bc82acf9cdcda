"""The places where a rule fires."""

import functools
import itertools

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from eqsat.checking import printing
from eqsat.checking.cases import CounterExample, Trial
from eqsat.checking.choosing import chosen_arguments
from eqsat.checking.drawing import made_by
from eqsat.checking.firing import Case
from eqsat.checking.rules import RewriteCheck
from eqsat.egraph.rules import Rule
from eqsat.egraph.slips import slip_in
from eqsat.ir import EqsatError
from eqsat.ir.choices import Choices
from eqsat.ir.sites import Want
from eqsat.strategies.running import Inputs

_SPARES = 20  # of each rewrite


class Firing:
    """Both sides of a rule at particular types, run on particular inputs. It is true if the rule held there."""

    def __init__(self, trial: Trial, inputs: Inputs, counter_example: CounterExample | None) -> None:
        self._trial, self.inputs, self.counter_example = trial, inputs, counter_example

    @functools.cached_property
    def mlir(self) -> str:
        """The left side as `@before`, and the right side as `@after`."""
        return printing.as_mlir(self._trial.functions)

    def __bool__(self) -> bool:
        return self.counter_example is None

    def __repr__(self) -> str:
        comments = "".join(f"// {line}\n" for line in repr(self.inputs).splitlines())
        return str(self.counter_example or comments + self.mlir)


def firings(rule: Rule) -> st.SearchStrategy[Firing]:
    """Programs that `rule` rewrites, each with what egglog made of it, and inputs that meet the rule's assumption."""
    if not isinstance(rule, Rule):
        raise EqsatError(f"firings takes a rule, made with @rules.rule, not {type(rule).__name__}")
    if not rule.rewrites:
        raise EqsatError(f"rule {rule.name} states no rewrite")
    checks = [RewriteCheck(rule, rewrite, seed=0) for rewrite in rule.rewrites]
    spares = {check: _spares(check) for check in checks}

    def make(choices: Choices) -> Firing:
        check = choices.pick(checks)
        instance = choices.together(lambda: check.search.grown(lambda _: choices, Want()))
        cases = check.fire([instance]) if instance and not instance.misses else []
        trial = check.trial(choices.pick(cases or spares[check]))
        drawn = chosen_arguments(
            choices,
            trial.functions[0],
            with_poison=trial.with_poison,
            is_mosaic=trial.setting.is_mosaic,
            premises=trial.premises,
        )
        if trial.complaint:
            return Firing(trial, Inputs(drawn), CounterExample(trial.complaint, trial.case, trial.functions))
        for each in itertools.chain([drawn], trial.drawn(np.random.default_rng(0), repeats=1)):
            found = trial.on(each)
            if trial.runs:  # or else the left side is undefined there, as where an address is out of bounds
                return Firing(trial, Inputs(each), found)
        reject()

    return made_by(make)


def _spares(check: RewriteCheck) -> list[Case]:
    """Where a draw misses the guards, one of these stands in. The guided search finds them; the smallest is first."""
    if slip := slip_in(check.rewrite):
        raise EqsatError(f"rule {check.rule.name} never fired: {slip}")
    check.refute(_SPARES)
    if not check.cases:
        raise EqsatError(f"rule {check.rule.name} never fired: {check.search.obstacle()}")
    return sorted(check.cases, key=lambda case: sum(abs(each.type.size) for each in case.instance.arguments))
