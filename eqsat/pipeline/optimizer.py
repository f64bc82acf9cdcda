"""Saturates a program, and extracts it for a target."""

import itertools
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from eqsat import mlir
from eqsat.egraph.graph import Graph
from eqsat.egraph.numbering import Numbering
from eqsat.egraph.rules import NUMERICS, Rewrite, Rule, RuleSet, check_numerics
from eqsat.egraph.saturation import STOP_REASONS, Limits, Saturated, saturate_unit, untouched
from eqsat.egraph.slips import check_names
from eqsat.egraph.twins import Twins
from eqsat.extract.extraction import Extracted, as_compiled, extract
from eqsat.extract.legality import Legality
from eqsat.extract.target import Target
from eqsat.extract.targets import target_named
from eqsat.interpret.folding import fold
from eqsat.ir import Block, Program, Type, ops
from eqsat.ir.collector import collector_paused
from eqsat.ir.elements import family
from eqsat.mlir.listing import Listing
from eqsat.pipeline import deadlines, pieces
from eqsat.pipeline.outcome import Assumption, Round
from eqsat.rulesets import default_rules, with_spellings
from eqsat.rulesets.schedule import schedule

_MAX_ROUNDS = 6
_LARGE = 2000  # nodes
_FOLLOW_UP = 4  # iterations of a large e-graph's later rounds


class Outcome(NamedTuple):
    """An optimized program, and the work that led to it."""

    egraphs: "EGraphs"
    target: Target
    histories: list[list[Round]]  # one for each e-graph, then one for each function that was joined from pieces
    program: Program
    cost_before: float
    cost_after: float
    stop_reason: str

    @property
    def is_unchanged(self) -> bool:
        pairs = zip(self.egraphs.program.units(), self.program.units(), strict=True)
        return all(old.ops == new.ops for old, new in pairs)

    @property
    def assumptions(self) -> list[Assumption]:
        rules = self.egraphs.rules
        refined = [
            Assumption(use.rule, rules[use.rule].assumption, each.saturated.unit.name)
            for rounds in self.histories
            for each in rounds
            for use in each.extracted.refinements
            if rules[use.rule].assumption
        ]
        trusted = [
            Assumption(rule.name, rewrite.assumption, new.name)
            for rule, rewrite in self.egraphs.rewrites
            if rewrite.shows_in
            for old, new in zip(self.egraphs.program.units(), self.program.units(), strict=True)
            if old.ops != new.ops and rewrite.shows_in(new)
        ]
        return refined + list(dict.fromkeys(trusted))


class EGraphs:
    """A program's e-graphs: one for each function, or for each piece of a large one."""

    def __init__(
        self, program: Program, rules: RuleSet, numerics: str, limits: Limits, target: Target | None = None
    ) -> None:
        check_numerics(numerics)
        check_names(rules)
        self.given, program = program, mlir.with_calls_inlined(program)
        self.program, self.rules, self.numerics, self.limits = program, rules, numerics, limits
        self.rewrites: list[tuple[Rule, Rewrite]] = [
            (rule, rewrite)
            for rule in rules
            if not rule.dialects or rule.dialects & program.dialects
            for rewrite in schedule.rewrites(rule, program.dialects)
            if NUMERICS.index(rewrite.numerics) <= NUMERICS.index(numerics)
        ]
        self.can_spell, self._listing = mlir.speller(program), Listing(program)
        deadline = deadlines.after(limits.seconds)
        self.cuts = [(unit, pieces.cut(unit)) for unit in program.units()]
        twins = Twins(lambda unit, numbering: self._saturate(unit, deadline, numbering))
        self._unsearched = pieces.beyond([piece for _, cut in self.cuts for piece in cut], limits.ops)
        self.units = [
            untouched(piece, "node-limit")
            if piece in self._unsearched
            else untouched(piece)
            if target and _is_left_to(target, piece)
            else twins.saturate(piece)
            for _, cut in self.cuts
            for piece in cut
        ]

    @property
    def stop_reason(self) -> str:
        return _worst(each.stop_reason for each in self.units)

    def _saturate(self, unit: Block, deadline: float, numbering: Numbering | None = None) -> Saturated:
        return saturate_unit(unit, self.rewrites, fold, self.limits, deadline, numbering=numbering)

    def retrace(
        self, saturated: Saturated, watch: Callable[[Graph], None] = lambda graph: None, deadline: float = math.inf
    ) -> Saturated:
        """The same e-graph again, with every firing recorded. That is slow, so it waits until someone asks why."""

        def in_time(graph: Graph) -> None:
            deadlines.keep(deadline)  # half a trace explains nothing
            watch(graph)

        deadlines.keep(deadline)
        limits = replace(self.limits, iterations=len(saturated.iterations), seconds=None)
        return saturate_unit(saturated.unit, self.rewrites, fold, limits, trace=True, watch=in_time)

    def legality(self, target: Target) -> Legality | None:
        return Legality(target, self._listing) if target.legal else None

    def extract(self, target: Target, deadline: float | None = None) -> Outcome:
        deadline = deadlines.after(self.limits.seconds) if deadline is None else deadline
        target, legality = target.seeing(self._listing), self.legality(target)
        histories = [self._rounds(saturated, target, deadline, legality) for saturated in self.units]
        reasons = [each.saturated.stop_reason for rounds in histories for each in rounds]
        before = sum(rounds[0].extracted.cost_before for rounds in histories)
        after = sum(min(each.extracted.cost_after for each in rounds) for rounds in histories)
        optimized = iter([rounds[-1].extracted.unit for rounds in histories])
        units = []
        for unit, cut in self.cuts:
            done = list(itertools.islice(optimized, len(cut)))
            joined = done[0] if cut == [unit] else unit if done == cut else pieces.join(unit, cut, done)
            if cut != [unit] and legality and not legality.allows_all(joined) and self._unsearched.isdisjoint(cut):
                # What cancels an illegal op may lie across a cut.
                histories.append(self._rounds(self._saturate(joined, deadline), target, deadline, legality))
                joined = histories[-1][-1].extracted.unit
                reasons += [each.saturated.stop_reason for each in histories[-1]]
            elif cut != [unit] and not target.cleans_up:
                # Pieces cannot see each other's repeated ops, nor what the others no longer use.
                with collector_paused():
                    saturated = untouched(joined)
                    shared = extract(saturated, target, self.can_spell, legality=legality)
                histories.append([Round(saturated, shared)])
                joined, after = shared.unit, after - (shared.cost_before - shared.cost_after)
            units.append(joined)
        stop_reason = _worst(reasons + ["time-limit"] * (time.monotonic() >= deadline))
        program = self.program.with_units(units)
        if legality:
            legality.require(program.body, self.given, stop_reason)
            after = sum(map(target.cost, units)) if not legality.allows_all(self.program.body) else after
        return Outcome(self, target, histories, program, float(before), float(after), stop_reason)

    @collector_paused()
    def _rounds(self, saturated: Saturated, target: Target, deadline: float, legality: Legality | None) -> list[Round]:
        """Rules do not see through a refinement, so a program that used one is saturated again."""
        if saturated.unit in self._unsearched or _is_left_to(target, saturated.unit):
            saturated = untouched(saturated.unit) if saturated.iterations else saturated
            compiled = as_compiled(saturated, target, self.can_spell)
            cost = target.cost(compiled)
            return [Round(saturated, Extracted(saturated.unit, compiled, compiled, cost, cost, [], {}))]
        rounds = [Round(saturated, extract(saturated, target, self.can_spell, deadline, legality))]
        limits = self.limits
        if any(each.nodes > _LARGE for each in saturated.iterations):  # most of its nodes would only be made again
            uses = rounds[0].extracted.refinements
            if target.cleans_up and not any(self.rules[use.rule].assumption for use in uses):
                return rounds  # what follows from such as `x % 1` being 0, the compiler folds by itself
            limits = replace(limits, iterations=min(limits.iterations, _FOLLOW_UP))
        while rounds[-1].extracted.refinements and len(rounds) < _MAX_ROUNDS:
            saturated = saturate_unit(rounds[-1].extracted.unit, self.rewrites, fold, limits, deadline)
            rounds.append(Round(saturated, extract(saturated, target, self.can_spell, deadline, legality)))
        return rounds


def _is_plain_integer(type: Type) -> bool:
    return type.container == "scalar" and family(type.element) == "integer"


def _is_left_to(target: Target, unit: Block) -> bool:
    """A compiler that cleans up also simplifies plain integer arithmetic, such as the index maps of a Pallas kernel."""
    return (
        target.cleans_up
        and not target.legal
        and all(
            (op.kind.memory != "write" or isinstance(op.kind, ops.Function | ops.Return))
            and all(_is_plain_integer(value.type) for value in op.results)
            for op in unit.walk()
        )
    )


def _chosen(rules: Iterable[Rule] | None) -> RuleSet:
    return default_rules() if rules is None else with_spellings(rules)


def _worst(reasons: Iterable[str]) -> str:
    return max(reasons, key=STOP_REASONS.index, default=STOP_REASONS[0])


def saturate(program: Program, rules: Iterable[Rule] | None, numerics: str, limits: Limits | None) -> EGraphs:
    return EGraphs(program, _chosen(rules), numerics, limits or Limits())


def optimize(
    program: Program,
    target: str | Target,
    numerics: str,
    *,
    rules: Iterable[Rule] | None = None,
    limits: Limits | None = None,
) -> Outcome:
    machine, limits = target_named(target), limits or Limits()
    deadline = deadlines.after(limits.seconds)
    return EGraphs(program, _chosen(rules), numerics, limits, machine).extract(machine, deadline)
