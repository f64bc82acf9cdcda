"""The chain of rules that leads from the input to a result, with the term at each step."""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from eqsat.derivation.chains import Chains, Rewriting
from eqsat.derivation.notation import call, op_name, short_type, value_names
from eqsat.derivation.replay import Term
from eqsat.derivation.shortening import Shortener
from eqsat.egraph import schema
from eqsat.egraph.rules import RuleSet
from eqsat.egraph.snapshot import Placed
from eqsat.ir import STATE, Type, Value, ops
from eqsat.ir.views.layouts import single_ops
from eqsat.pipeline.deadlines import OutOfTime
from eqsat.pipeline.optimizer import Outcome

_MAX_OPS = 32  # in one term's text
_MAX_WHOLE = 240  # characters; where a value's whole term is longer, a step shows only the part that it rewrites

UNCHANGED = "nothing to improve"
ONLY_CLEANED = "no rule was needed: dead and repeated ops were removed"
CUT_SHORT = "the time limit was reached before every change was explained"
INCOMPLETE = "the remaining steps for this value could not be reconstructed"


class Step(NamedTuple):
    """One use of a rule. The terms are the value's whole term, or only the rewritten part if that is large."""

    rule: str
    before: str
    after: str
    changed: str  # the part of `after` that the rule made
    is_backward: bool = False  # the rule's equality, read from right to left
    assumption: str = ""


class Chain(NamedTuple):
    """The steps that rewrite one op of the input."""

    value: str
    steps: list[Step]
    is_complete: bool
    is_fusion: bool  # whether it only does what the back end would do by itself

    @property
    def shown(self) -> list[Step]:
        """Without the steps that only go between an op and the view that it is."""
        return [step for step in self.steps if step.before != step.after]


def derive(outcome: Outcome) -> list[tuple[str, list[Chain]]]:
    """Each function that changed, with its chains in program order. Saturates again, this time recording."""
    return _by_function(_rounds(outcome, math.inf))


def explain(outcome: Outcome, deadline: float) -> str:
    rounds = []
    try:
        for each in _rounds(outcome, deadline):
            rounds.append(each)
    except OutOfTime:
        return f"{as_text(_by_function(rounds))}\n{CUT_SHORT}" if rounds else CUT_SHORT
    return as_text(_by_function(rounds))


def _rounds(outcome: Outcome, deadline: float) -> Iterator[tuple[str, list[Chain]]]:
    egraphs = outcome.egraphs
    names = functools.cache(lambda: value_names(egraphs.program))
    for rounds in outcome.histories:
        for saturated, extracted in rounds:
            if extracted.chosen:
                chains = Chains(egraphs.retrace(saturated, deadline=deadline).snapshot, deadline)
                chains.derive(extracted.chosen, saturated.snapshot)
                yield saturated.unit.name, _worded(chains, names(), egraphs.rules)


def _by_function(rounds: Iterable[tuple[str, list[Chain]]]) -> list[tuple[str, list[Chain]]]:
    functions: dict[str, list[Chain]] = {}
    for function, chains in rounds:
        functions.setdefault(function, []).extend(chains)
    return list(functions.items())


def as_text(functions: list[tuple[str, list[Chain]]]) -> str:
    lines = []
    for function, chains in functions:
        lines.append(f"@{function}:" if chains else f"@{function}: {ONLY_CLEANED}")
        for chain in (each for each in chains if not each.is_fusion):
            lines.append(f"  {chain.value}")
            latest = ""
            for step in chain.shown:
                lines += [f"      {step.before}"] * (step.before != latest)
                lines.append(f"    → {step.after}    by {justification(step)}")
                latest = step.after
            lines += [f"    ({INCOMPLETE})"] * (not chain.is_complete)
        lines += [f"  {fused}"] if (fused := fusions(chains)) else []
    return "\n".join(lines) or UNCHANGED


def fusions(chains: list[Chain]) -> str:
    """The chains that gain nothing, in one line."""
    counts = Counter(step.rule for chain in chains if chain.is_fusion for step in chain.steps)
    listed = ", ".join(rule + f" ×{count}" * (count > 1) for rule, count in counts.items())
    return listed and f"as the back end would anyway: {listed}"


def justification(step: Step) -> str:
    return step.rule + ", backwards" * step.is_backward + f", assuming that {step.assumption}" * bool(step.assumption)


def _worded(chains: Chains, names: Mapping[Value, str], rules: RuleSet) -> list[Chain]:
    named = {identity: names[value] for identity, value in chains.values.items() if value in names}
    shortener = Shortener(chains.replay, chains.sites)
    worded = []
    for site in sorted(chains.steps, key=lambda site: chains.sites[site].position if site in chains.sites else -1):
        steps, is_complete = _steps(chains, shortener, site, named), site not in chains.incomplete
        is_fusion = is_complete and all(rules[step.rule].is_fusion for step in steps)
        worded.append(Chain(_title(chains.sites.get(site), names), steps, is_complete, is_fusion))
    return worded


def _steps(chains: Chains, shortener: Shortener, site: int, named: Mapping[int, str]) -> list[Step]:
    start, rewritings, types = chains.starts[site], chains.steps[site], chains.traced.types
    moves = shortener.moves(start, rewritings)
    if moves is not None:
        opened = frozenset().union(*(each.spelled for each in rewritings), *(move.step.spelled for move in moves))
        wholes = [_text(term, opened, named, types) for term in (start, *(move.whole for move in moves))]
        rewritings = [move.step for move in moves]
        if max(map(len, wholes)) <= _MAX_WHOLE:
            changes = [_text(each.after, opened, named, types) for each in rewritings]
            return list(map(_step, rewritings, wholes, wholes[1:], changes))
    parts = [[_text(term, each.spelled, named, types) for term in (each.before, each.after)] for each in rewritings]
    return [_step(each, before, after, after) for each, (before, after) in zip(rewritings, parts, strict=True)]


def _step(rewriting: Rewriting, before: str, after: str, changed: str) -> Step:
    firing = rewriting.equation.firing
    return Step(firing.rule, before, after, changed, rewriting.is_backward, firing.rewrite.assumption)


def _title(placed: Placed | None, names: Mapping[Value, str]) -> str:
    if placed is None:
        return "an argument"
    op = placed.op
    if not op.results:
        return f"the {op_name(op.kind)} of {' to '.join(names.get(value, 'a new value') for value in op.operands[:2])}"
    return ", ".join(f"{names.get(value, 'a new value')} : {short_type(value.type)}" for value in op.results)


def _text(root: Term, spelled: frozenset[int], named: Mapping[int, str], types: list[Type]) -> str:
    """The input's values go by their names, except where a rule looks into them."""
    budget = _MAX_OPS

    def shown(term: Term) -> str:
        nonlocal budget
        kind, is_spelled = term.node.kind, term.identity in spelled
        if isinstance(kind, schema.Refined):
            return shown(term.children[-1])
        if not is_spelled and term.identity in named:
            return named[term.identity]
        if not is_spelled and types[term.eclass] == STATE:
            return "memory"
        budget -= 1
        if isinstance(kind, schema.Argument) or budget < 0:
            return "memory" if types[term.eclass] == STATE else "…"
        if isinstance(kind, ops.View):  # as the op that it is, so that the steps to and from views need no line
            kind = next(iter(single_ops(kind.map, types[term.children[0].eclass].shape).values()), kind)
        if term.node.state is None:
            return call(kind, list(map(shown, term.children)))
        state, *operands = map(shown, term.children)
        return call(kind, operands) if state == "memory" else f"{{{state}; {call(kind, operands)}}}"

    return shown(root)
