"""Checks a rule: makes each of its rewrites fire, and compares both sides in the interpreter."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

import numpy as np

from eqsat.checking import exhaustion
from eqsat.checking.cases import CounterExample, Trial
from eqsat.checking.firing import Case, fire
from eqsat.checking.instances import Instance, Search
from eqsat.egraph.compiler import compile_rewrite
from eqsat.egraph.expressions import subexpressions
from eqsat.egraph.premises import Premise
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.slips import slip_in
from eqsat.egraph.values import Value
from eqsat.interpret import CannotRun
from eqsat.ir import EqsatError, ops
from eqsat.ir.sites import Want

_ATTEMPTS_PER_INSTANCE = 12
_LAST_RESORT = 6000  # further attempts before a rewrite is said never to fire
_SMALL_SHAPES = [shape for rank in range(4) for shape in itertools.product((1, 2, 3), repeat=rank)]
_NARROW_ELEMENTS = ("i1", "i4", "i8", "f4E2M1FN", "f6E2M3FN", "f8E4M3FN", "f8E5M2")


@dataclass(frozen=True)
class RuleReport:
    """What `check_rule` found. It is true if every rewrite of the rule fired and held."""

    rule: str
    instances: int  # firings whose two sides were run and compared
    counter_example: CounterExample | None = None
    problems: tuple[str, ...] = ()  # such as a rewrite that never fired
    idle: int = 0  # firings that only wrapped the left side in ops that do nothing

    def __bool__(self) -> bool:
        return self.counter_example is None and not self.problems

    def __str__(self) -> str:
        if self.counter_example:
            return f"{self.rule} is false:\n{self.counter_example}"
        return "\n".join(f"{self.rule} {each}" for each in self.problems or [f"held on {self.instances} instances"])

    __repr__ = __str__  # pytest shows this for a failed `assert check_rule(rule)`


class RewriteCheck:
    def __init__(self, rule: Rule, rewrite: Rewrite, seed: int) -> None:
        compile_rewrite(rewrite, rule.name)  # a malformed rule is an error before anything is drawn
        self.rule, self.rewrite = rule, rewrite
        self.premise = Premise.of(rewrite.assumption) if rewrite.assumption and rewrite.one_way else None
        self.search = Search(rewrite, Random(f"{rule.name} {seed}"))
        self.generator = np.random.default_rng(self.search.random.getrandbits(64))
        self.cases: list[Case] = []
        self.checked = self.idle = 0
        self._exhausted: set[object] = set()

    def trial(self, case: Case, assuming: bool = True) -> Trial:
        return Trial(
            case, self.rewrite.one_way, self.premise if assuming else None, is_mosaic=self.rule.dialects == {"tpu"}
        )

    def fire(self, instances: Iterable[Instance]) -> list[Case]:
        found = list(instances)
        return fire(self.rule, self.rewrite, found) if found else []

    def refute(self, count: int) -> CounterExample | None:
        """Tries about `count` instances."""
        wants = _systematic(self.rewrite)
        if len(wants) > count * 2:
            wants = self.search.random.sample(wants, count)
        small = self.search.for_each(wants, 1 + count // 100)
        drawn = itertools.islice(self.search.at_random(count * _ATTEMPTS_PER_INSTANCE), count)
        found = self._refute_among(self.fire(itertools.chain(small, drawn)))
        for turn in range(4):
            if not found and self.checked < min(count, 5):
                if turn == 2:
                    self.search.pattern.widen()
                drawn = itertools.islice(self.search.at_random(_LAST_RESORT // 4), max(count, 50))
                found = self._refute_among(self.fire(drawn))
        return found

    def _refute_among(self, cases: list[Case]) -> CounterExample | None:
        self.cases += cases
        for case in cases:
            trial = self.trial(case)
            found = trial.refute(self.generator)
            signature = exhaustion.signature(trial.functions)
            if not found and signature and signature not in self._exhausted:
                self._exhausted.add(signature)
                found = trial.on_all_values()
            self.checked += trial.runs > 0
            self.idle += trial.is_idle
            if found:
                return found
        return None

    def needs_its_premise(self) -> bool:
        trials = (self.trial(case, assuming=False) for case in self.cases)
        return any(trial.refute(self.generator, repeats=8) for trial in trials)

    def shrunk(self, found: CounterExample) -> CounterExample:
        from eqsat.checking import shrinking  # Hypothesis is slow to import

        found = shrinking.with_smaller_program(found, self.search, self._refute_alone)
        return shrinking.with_plainer_inputs(found, self.trial(found._case))

    def _refute_alone(self, instance: Instance) -> CounterExample | None:
        for trial in map(self.trial, self.fire([instance])):
            found = trial.refute(self.generator, repeats=6)
            if found := found or (trial.on_all_values() if exhaustion.signature(trial.functions) else None):
                return found
        return None


def _systematic(rewrite: Rewrite) -> list[Want]:
    """What chance might miss: every small shape, every narrow type, and values without elements."""
    kinds = {each.kind for each in subexpressions([rewrite.lhs]) if isinstance(each, Value) and each.kind}
    empty = [Want("tensor", "i32", shape) for shape in ((0,), (0,), (2, 0), (0, 1))]
    if all(kind.__module__ == ops.Transpose.__module__ for kind in kinds):
        return [Want(element="i32", shape=shape) for shape in _SMALL_SHAPES] + empty
    is_scalar = all(issubclass(kind, ops.Elementwise | ops.Constant) for kind in kinds)
    return [Want(element=element) for element in _NARROW_ELEMENTS] if is_scalar else empty


def check_rule(rule: Rule, *, instances: int = 300, seed: int = 0) -> RuleReport:
    """Makes each rewrite of `rule` fire on about `instances` well-typed programs, and runs both of its sides.

    The report is true if the rule held, so a test is `assert check_rule(rule)`.
    """
    if not isinstance(rule, Rule):
        raise EqsatError(f"check_rule takes a rule, made with @rules.rule, not {type(rule).__name__}")
    if instances < 1:
        raise EqsatError(f"the number of instances must be at least 1, not {instances}")
    total, idle, problems = 0, 0, []
    needed: dict[str, bool] = {}
    for number, rewrite in enumerate(rule.rewrites, 1):
        which = f" in rewrite {number} of {len(rule.rewrites)}" if rule.rewrites[1:] else ""
        if slip := slip_in(rewrite):
            problems.append(f"never fired{which}: {slip}")
            continue
        check = RewriteCheck(rule, rewrite, seed)
        try:
            found = check.refute(instances)
            total, idle = total + check.checked, idle + check.idle
            if found:
                return RuleReport(rule.name, total, check.shrunk(found))
            if check.premise and check.checked and not needed.get(check.premise):
                needed[check.premise] = check.needs_its_premise()
        except CannotRun as error:
            problems.append(f"could not be run{which}: {error}")
            continue
        if not check.checked:
            what = "fired only where its left side is undefined" if check.cases else "never fired"
            why = "" if check.cases else f"; {check.search.obstacle()}"
            problems.append(f"{what}{which}: {rewrite.lhs}{why}")
    problems += [f"held even without assuming that {text}" for text, is_needed in needed.items() if not is_needed]
    return RuleReport(rule.name, total, None, tuple(problems if rule.rewrites else ["states no rewrite"]), idle)
