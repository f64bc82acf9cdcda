"""The chain of rules that leads from the input to a result, with the term at each step."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from eqsat.derivation.chains import Chains
from eqsat.derivation.wording import Chain, Step, worded
from eqsat.mlir.names import names_in
from eqsat.pipeline.deadlines import OutOfTime
from eqsat.pipeline.optimizer import Outcome

__all__ = ["Chain", "Step"]

UNCHANGED = "nothing to improve"
ONLY_CLEANED = "no rule was needed: dead and repeated ops were removed"
CUT_SHORT = "the time limit was reached before every change was explained"
INCOMPLETE = "the remaining steps for this value could not be reconstructed"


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
    for rounds in outcome.histories:
        for saturated, extracted in rounds:
            if extracted.chosen:
                traced = egraphs.retrace(saturated, deadline=deadline).snapshot
                names = names_in(egraphs.program).values
                chains = Chains(traced, deadline, names)
                chains.derive(extracted.chosen, saturated.snapshot)
                yield saturated.unit.name, worded(chains, names, egraphs.rules)


def _by_function(rounds: Iterable[tuple[str, list[Chain]]]) -> list[tuple[str, list[Chain]]]:
    functions: dict[str, list[Chain]] = {}
    for function, chains in rounds:
        functions.setdefault(function, []).extend(chains)
    return list(functions.items())


def as_text(functions: list[tuple[str, list[Chain]]]) -> str:
    lines = []
    for function, chains in functions:
        lines.append(f"@{function}:" if chains else f"@{function}: {ONLY_CLEANED}")
        for chain in (each for each in chains if each.is_notable):
            lines.append(f"  {chain.value}")
            latest = ""
            for step in chain.shown:
                lines += [f"      {step.before}"] * (step.before != latest)
                lines.append(f"    → {step.after}    by {justification(step)}")
                latest = step.after
            lines += [f"    ({INCOMPLETE})"] * (not chain.is_complete)
        lines += [f"  {line}" for line in routine(chains)]
    return "\n".join(lines) or UNCHANGED


def routine(chains: list[Chain]) -> list[str]:
    """The chains that are not worth reading, in a line for each sort."""
    sorts = {
        "as the back end would anyway": [chain for chain in chains if chain.is_fusion],
        "only spelled otherwise": [chain for chain in chains if not chain.is_fusion and not chain.is_notable],
    }
    counts = {words: Counter(step.rule for chain in sort for step in chain.steps) for words, sort in sorts.items()}
    return [
        f"{words}: {', '.join(rule + f' ×{count}' * (count > 1) for rule, count in rules.items())}"
        for words, rules in counts.items()
        if rules
    ]


def justification(step: Step) -> str:
    rule = step.rule + f" ×{step.times}" * (step.times > 1)
    return rule + ", backwards" * step.is_backward + f", assuming that {step.assumption}" * bool(step.assumption)
