"""Runs a result and its input side by side, and names the rule at fault if they differ."""

import functools
import time
from dataclasses import dataclass, field

import numpy as np

from eqsat import mlir
from eqsat.checking import comparison, inputs
from eqsat.checking.comparison import Standard
from eqsat.checking.egraphs import Evaluation, premises_of
from eqsat.checking.running import SILENT, NanBlindRunner, Runner, Setting, contents, lost_a_stand_in
from eqsat.egraph.premises import Premise
from eqsat.interpret import CannotRun, Lanes, Undefined
from eqsat.ir import Block, Op, Program, Value, ops
from eqsat.ir.errors import Unspecified
from eqsat.ir.grids import program_ids
from eqsat.lifting.launch import Launch
from eqsat.pipeline import deadlines
from eqsat.pipeline.deadlines import OutOfTime
from eqsat.pipeline.optimizer import Outcome
from eqsat.pipeline.outcome import Round

_MOODS = ("tame", "biting", "distinct", "poison", "biting", "nonzero", "tame", "tame")
MAX_ELEMENTS = 2**29  # of all the values in one function, which the interpreter keeps
_MAX_TO_BLAME = 2**27  # the same, where every value of its e-graph is computed too
_LANES_WANTED = 1000
_LANES_PER_VALUE = 10  # what an op costs besides its lanes
_REACH = 65521  # elements behind each pointer; a prime, so that strides do not fall on each other
_POSITIVE = Premise("positive", lambda numbers, element: np.asarray(numbers >= 0))


@dataclass
class CheckReport:
    """What `Result.check` found. It is true unless some function gave a different result."""

    mismatches: list[str] = field(default_factory=list)
    agreed: list[str] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return not self.mismatches

    def __str__(self) -> str:
        return "\n".join([*self.mismatches, *self.agreed, *self.not_run]) or "nothing changed, so nothing was run"

    __repr__ = __str__


class _Inconclusive(Exception):
    """This input shows nothing either way."""


class _Undecided(Exception):
    """The results differ, and it is not known whether that is a fault."""


def check_result(
    outcome: Outcome,
    text: str,
    launch: Launch | None,
    unlifted: Program | None,
    *,
    seed: int,
    seconds: float,
    deadline: float,
) -> CheckReport:
    """Compares each function that changed with the one read back from `text`, for up to `seconds` each."""

    def next_deadline() -> float:
        return min(deadlines.after(seconds), deadline)

    source = outcome.egraphs.program

    @functools.cache
    def read_back() -> tuple[Program, Program, list[tuple[Block, Block]]]:
        """Printing can drop operands of an op that we do not model, so both sides go through it."""
        before, after = mlir.read(mlir.write(source)), mlir.read(text)
        return before, after, list(zip(before.units(), after.units(), strict=True))

    report = CheckReport()
    if launch and unlifted:
        from eqsat.checking.launches import check_launches

        check_launches(unlifted, source, launch, report, seed, next_deadline)
    for place, (old, new) in enumerate(zip(source.units(), outcome.program.units(), strict=True)):
        if old.ops == new.ops:
            continue
        if len(old.ops) != 1 or not isinstance(old.ops[0].kind, ops.Function):
            report.not_run.append(f"{old.name}: not checked: it is not a function")
        elif time.monotonic() >= deadline:
            report.not_run.append(f"@{old.name}: not checked: the time limit was reached")
        else:
            before, after, units = read_back()
            printed = (old, new) if lost_a_stand_in(new, units[place][1]) else units[place]
            check = _FunctionCheck(outcome, before, after, old, printed, deadline)
            check.run(report, np.random.default_rng(seed), next_deadline())
    return report


def _values_in(function: Op) -> list[Value]:
    return [*function.blocks[0].arguments, *(each for op in function.blocks[0].walk() for each in op.results)]


def elements_in(function: Op) -> int:
    return sum(abs(value.type.size) for value in _values_in(function))


class _FunctionCheck:
    def __init__(
        self,
        outcome: Outcome,
        before: Program,
        after: Program,
        unit: Block,
        printed: tuple[Block, Block],
        deadline: float,
    ) -> None:
        self.blame_deadline = deadline
        self.egraphs, self.before, self.after = outcome.egraphs, before, after
        self.name, self.source = f"@{unit.name}", unit.ops[0]
        self.old, self.new = (each.ops[0] for each in printed)
        own = {piece for each, cut in self.egraphs.cuts if each.ops[0] is self.source for piece in cut}
        self.histories = [rounds for rounds in outcome.histories if rounds[0].saturated.unit in own]
        rejoined = (rounds for rounds in outcome.histories[len(self.egraphs.units) :] if rounds[0].saturated.iterations)
        self.histories += [rounds for rounds in rejoined if rounds[0].saturated.unit.name == unit.name]
        used = {use.rule for rounds in self.histories for each in rounds for use in each.extracted.refinements}
        self.premises = [premise for name in sorted(used) for premise in premises_of(self.egraphs.rules[name])]
        self.standard = Standard(one_way=True, rounds=any(premise.rounds for premise in self.premises))
        self.stood_in: set[str] = set()

    def run(self, report: CheckReport, generator: np.random.Generator, deadline: float) -> None:
        values, size = _values_in(self.old), elements_in(self.old)
        if size > MAX_ELEMENTS:
            report.not_run.append(f"{self.name}: not checked: its {size:,} elements are too many for the interpreter")
            return
        # A few lanes need many inputs to meet every special value.
        repeats = max(_LANES_WANTED // (1 + size + _LANES_PER_VALUE * len(values)), 1)
        agreed, obstacle = 0, ""
        for turn, mood in enumerate(_MOODS * repeats):
            if mood == "poison" and self.before.dialects & {"tpu", "stablehlo"}:  # they have none
                continue
            premises = [*self.premises, _POSITIVE] if self.premises and turn % 2 else self.premises
            program_id = turn % 3, 0, turn // 4 % 2
            setting = Setting(
                premises,
                (2, 1, 3)[turn % 3],
                program_id,
                self.before.functions,
                deadline,
                is_mosaic="tpu" in self.before.dialects,
                hashes_filters=mood == "distinct",
            )
            try:
                mismatch = self._compare(self._draw(generator, mood, setting), setting)
            except (Undefined, _Inconclusive) as error:
                obstacle = f"on the inputs tried, {error}"
                continue
            except _Undecided as error:
                agreed, obstacle = 0, str(error)
                break
            except (CannotRun, OutOfTime) as error:
                obstacle = str(error)
                break
            if mismatch:
                report.mismatches.append(f"{self.name}: {mismatch}")
                return
            agreed += 1
        if not agreed:
            report.not_run.append(f"{self.name}: not checked: {obstacle}")
            return
        met = " that meet its assumptions" if self.premises else ""
        report.agreed.append(f"{self.name}: the same results on {agreed} input{'s' * (agreed > 1)}{met}")
        if names := sorted(self.stood_in - SILENT):
            report.not_run.append(f"{self.name}: not run, but replaced by stand-ins on both sides: {', '.join(names)}")

    def _draw(self, generator: np.random.Generator, mood: str, setting: Setting) -> list[Lanes]:
        """Unknown extents must often be equal, or else equal to some known one, for a program to be defined."""
        types = [argument.type for argument in self.old.blocks[0].arguments]
        known = [extent for type in types for extent in type.shape if extent > 1]
        extents = [1, *known] if mood in ("biting", "nonzero") and known else [setting.extent]
        groups = [argument.group for argument in self.source.blocks[0].arguments]
        drawn = inputs.draw_arguments(
            generator, types, mood, setting.premises, extents, _REACH, setting.is_mosaic, groups
        )
        grid = program_ids(self.old)
        for at, argument in enumerate(self.old.blocks[0].arguments):
            if argument in grid:  # the first and the last step are the special ones
                choices = (0, grid[argument] - 1, int(generator.integers(grid[argument])))
                drawn[at] = Lanes.of(np.array(0 if mood == "tame" else generator.choice(choices), np.int32))
        return drawn

    def _compare(self, drawn: list[Lanes], setting: Setting) -> str:
        runner = Runner(setting)
        expected = runner.outputs(self.old, drawn)
        self.stood_in |= runner.stood_in
        try:
            found = Runner(setting._replace(functions=self.after.functions)).outputs(self.new, drawn)
            reason = comparison.first_difference(expected, found, self.standard)
            if reason:
                promised = NanBlindRunner(setting).outputs(self.old, drawn)
                reason = comparison.first_difference(promised, found, self.standard)
        except Unspecified:
            raise
        except Undefined as error:
            reason = f"only the output is undefined: {error}"
        try:
            return reason and f"{reason}; {self._blame(drawn, setting._replace(deadline=self.blame_deadline))}"
        except OutOfTime:
            if self.premises:  # an input that does not meet them shows nothing
                raise _Undecided(f"{reason}, and time ran out before its assumptions could be tested") from None
            return f"{reason}; the time limit was reached before a rule at fault was found"

    def _blame(self, drawn: list[Lanes], setting: Setting) -> str:
        if elements_in(self.source) > _MAX_TO_BLAME:
            if self.premises:
                raise _Undecided("the results differ, and the function is too large for its assumptions to be tested")
            return "the function is too large for a rule at fault to be sought"
        whole = Runner(setting)
        whole.outputs(self.source, drawn)
        given = dict(zip(self.source.blocks[0].arguments, drawn, strict=True))
        unmet: set[str] = set()
        for rounds in self.histories:
            body = rounds[0].saturated.unit.ops[0].blocks[0]
            taken = body.ops[0].blocks[0].arguments if isinstance(body.ops[0].kind, ops.Module) else ()
            own = setting._replace(earlier=[contents(whole.values[value]) for value in taken])
            for each in (each for each in rounds if each.extracted.unit is not each.saturated.unit):
                evaluation = self._evaluate(each, [given[argument] for argument in body.arguments], own)
                if evaluation and (found := evaluation.first_false_firing()):
                    return f"the first rule at fault is {found[0].rule}: {found[1]}"
                unmet |= evaluation.unmet if evaluation else set()
        if unmet:
            raise _Inconclusive(f"the results differ because the assumption of {', '.join(sorted(unmet))} is not met")
        if self.standard.rounds:
            raise _Inconclusive("the results drift apart, though each rewrite is right up to rounding")
        return "no single rewrite is wrong on this input, so the fault may be in extraction or writing"

    def _evaluate(self, round: Round, drawn: list[Lanes], setting: Setting) -> Evaluation | None:
        traced = self.egraphs.retrace(round.saturated, deadline=setting.deadline)
        function: Op = traced.unit.ops[0]
        try:
            return Evaluation(traced.snapshot, self.egraphs.rules, function, drawn, setting)
        except Undefined:
            return None
