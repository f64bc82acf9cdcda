"""What the rules did to each other, and for the result."""

import contextlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from eqsat.api.optimizing import optimize
from eqsat.api.result import Result
from eqsat.derivation import derive
from eqsat.derivation.chains import Chains
from eqsat.derivation.patterns import Equation, Pattern
from eqsat.derivation.replay import Bindings, Replay, Term
from eqsat.egraph.rules import Rule
from eqsat.egraph.saturation import Saturated
from eqsat.explore.naming import growth, sizes, useful_members
from eqsat.explore.pictures import FONT, Drawing, label
from eqsat.explore.subject import check_choice, check_counts, described, egraphs_of
from eqsat.explore.view import BLUE, RED, Cell, Line, Rows, Table, amount, clipped, counted, note, title
from eqsat.extract.legality import Illegal
from eqsat.ir import EqsatError

_MAX_RULES = 20  # rows of a table
_MEASURES = {"matches": "Matches", "nodes": "Nodes added", "seconds": "Milliseconds"}


class Enabling(NamedTuple):
    """`rule` found something new `count` times on a node that `enabler` made, or across an equality that it found."""

    enabler: str
    rule: str
    count: int  # type: ignore[assignment]


class Work(NamedTuple):
    rule: str
    iteration: int
    matches: int
    nodes: int  # of the final e-graph, that it was the first to make
    seconds: float


class Loss(NamedTuple):
    rule: str
    cost: float  # of the result without it
    lost: float


def _saturations(result: Result) -> list[Saturated]:
    return [each.saturated for rounds in result._histories for each in rounds if each.saturated.iterations]


def used_rules(result: Result) -> set[str]:
    return {step.rule for _, chains in derive(result._outcome) for chain in chains for step in chain.steps}


def interactions(result: Result, *, arrows: int = 18) -> Rows[Enabling]:
    """Which rule enabled which. The picture has at most `arrows`: first those among the derivation's own rules."""
    saturation = egraphs_of(result)
    check_counts(0, arrows=arrows)
    counts = Counter[tuple[str, str]]()
    for saturated in _saturations(result):
        replay = Chains(saturation.retrace(saturated).snapshot).replay
        for equation, bindings in replay.discoveries:
            enablers = {each.firing.rule for each in _enablers(replay, equation, bindings)}
            counts.update((enabler, equation.firing.rule) for enabler in sorted(enablers))
    found = [Enabling(*pair, count) for pair, count in counts.most_common()]
    used = used_rules(result)
    between = [each for each in found if each.enabler != each.rule]
    shown = sorted(between, key=lambda each: -len({each.enabler, each.rule} & used))[:arrows]
    rules = dict.fromkeys([*(rule for each in shown for rule in each[:2]), *sorted(used)][: 3 * arrows])
    return Rows(
        found,
        title("Which rule enabled which"),
        note("An arrow counts the finds of a rule that needed the other's work, and ↻ those that needed its own."),
        note("Green (*) rules are in the derivation of the result."),
        _graph(list(map(str, rules)), shown, counts, used) if rules else Line("No rule enabled another."),
        note(f"Left out: {counted(len(between) - len(shown), 'arrow')}." if len(between) > len(shown) else ""),
    )


def _enablers(replay: Replay, equation: Equation, bindings: Bindings) -> Iterator[Equation]:
    patterns: list[Pattern] = [equation.lhs, *equation.given]
    for pattern in patterns:
        [term] = bindings[pattern.key]
        if term in replay.makers:
            yield replay.makers[term]
        for child, operands in pattern.paired(term.children):
            patterns += [child] * (child.key in equation.nodes)
            yield from _last_links(replay, zip(operands, bindings[child.key], strict=True))


def _last_links(replay: Replay, pairs: Iterable[tuple[Term, Term]]) -> Iterator[Equation]:
    """For each two terms, the equation that at last made them equal."""
    waiting = list(pairs)
    seen = set(waiting)
    for one, other in waiting:
        path = replay.path(one, other) or []
        links = zip(path, [one, *(edge.to for edge in path)], strict=False)
        if last := max(links, key=lambda link: link[0].time, default=None):
            edge, start = last
            if edge.equation:
                yield edge.equation
            else:
                deeper = [pair for pair in zip(start.children, edge.to.children, strict=True) if pair not in seen]
                seen.update(deeper)
                waiting += deeper


def _graph(rules: list[str], arrows: list[Enabling], counts: Counter[tuple[str, str]], used: set[str]) -> Drawing:
    lines = [f'digraph {{ ranksep=0.2 nodesep=0.2 node [shape=box style="rounded,filled" height=0.3 {FONT}]']
    lines.append(f'edge [arrowsize=0.6 color="#808080" {FONT}]')
    for number, rule in enumerate(rules):
        # Long names are folded in two, since width is what a notebook lacks.
        words = re.split("(?<=_)", clipped(rule, 60))
        middle = len(words) // 2 if len(rule) > 18 else 0
        name = "<br/>".join(label("".join(half)) for half in (words[:middle], words[middle:]) if half)
        own = f" ↻{counts[rule, rule]}" if counts[rule, rule] else ""
        lines.append(f'r{number} [label=<{name}{own}> fillcolor="{"#c8f0d0" if rule in used else "#f0f2f5"}"]')
    for enabler, rule, count in arrows:
        style = ' color="#1a7f37" penwidth=1.6' if {enabler, rule} <= used else ""
        lines.append(f'r{rules.index(enabler)} -> r{rules.index(rule)} [label=" {count}"{style}]')
    rows = [
        [name + "*" * (name in used) for name in (each.enabler, each.rule)] + [f"{each.count:,}"] for each in arrows
    ]
    return Drawing("\n".join([*lines, "}"]), Table(["this rule", "enabled", "times"], rows, 2).text())


def activity(result: Result, by: str = "matches") -> Rows[Work]:
    """Each rule's matches, growth and time. `by` picks the one shown for each iteration: matches, nodes or seconds."""
    saturation = egraphs_of(result)
    check_choice("by", by, _MEASURES)
    matches, nodes, totals = Counter[tuple[str, int]](), Counter[tuple[str, int]](), Counter[int]()
    seconds: dict[tuple[str, int], float] = {}
    saturations = _saturations(result)
    steps = range(1, max((len(each.iterations) for each in saturations), default=0) + 1)
    for saturated in saturation.units:
        counts = [sizes(each)[1] for each in growth(saturation, saturated)]
        totals.update({step: counts[: step + 1][-1] for step in steps})
    for saturated in saturations:
        for step, iteration in enumerate(saturated.iterations, 1):
            for rule, (count, time) in iteration.work.items():
                matches[rule, step] += count
                seconds[rule, step] = seconds.get((rule, step), 0) + time
        traced = saturation.retrace(saturated).snapshot
        unmade = {node for each in useful_members(traced) for node in each} - {node for _, node in traced.written}
        for firing in traced.firings:
            made = {node for _, node in firing.made} & unmade
            nodes[firing.rule, firing.iteration] += len(made)
            unmade -= made
    found = [Work(*key, count, nodes[key], seconds[key]) for key, count in matches.items()]

    def measure(work: Iterable[Work], name: str) -> float:
        return float(sum(getattr(each, name) for each in work)) * (1000 if name == "seconds" else 1)

    def figure(number: float, name: str) -> str:
        return f"{number:,.1f}" if name == "seconds" else f"{number:,.0f}"

    by_rule = {rule: [each for each in found if each.rule == rule] for rule, _ in matches}
    ranked = sorted(by_rule, key=lambda rule: -measure(by_rule[rule], by))
    peak = max((measure([each], by) for each in found), default=0) or 1
    rows: list[list[str | Cell]] = []
    for rule in ranked[:_MAX_RULES]:
        each_step = [measure((each for each in by_rule[rule] if each.iteration == step), by) for step in steps]
        heat = [
            Cell(figure(number, by), BLUE, 0.08 + 0.5 * (number / peak) ** 0.5) if number else ""
            for number in each_step
        ]
        rows.append([rule, *(figure(measure(by_rule[rule], name), name) for name in _MEASURES), *heat])
    rows.append(["nodes in the e-graph", "", "", "", *(f"{totals[step]:,}" for step in steps)])
    return Rows(
        found,
        title(f"{_MEASURES[by]} by rule and iteration"),
        Table(["rule", "matches", "nodes", "ms", *map(str, steps)], rows),
        note(f"Left out: {counted(len(ranked) - _MAX_RULES, 'rule')} with less." if ranked[_MAX_RULES:] else ""),
        note("The last line is of the first saturation." * any(rounds[1:] for rounds in result._histories)),
    )


def ablation(result: Result, leave_out: Iterable[str | Rule] | str | Rule | None = None) -> Rows[Loss]:
    """Optimizes again without each rule or family in turn; by default, each rule that matched at all."""
    saturation = egraphs_of(result)
    if leave_out is None:
        # A fusion only says what the back end does anyway, so without it the costs would just be wrong.
        matched = {rule for each in _saturations(result) for iteration in each.iterations for rule in iteration.work}
        leave_out = [rule.name for rule in saturation.rules if rule.name in matched and not rule.is_fusion]
    listed = leave_out if isinstance(leave_out, Iterable) and not isinstance(leave_out, str) else [leave_out]
    names = [each.name if isinstance(each, Rule) else each for each in listed]
    if strays := [each for each in names if not isinstance(each, str)]:
        raise EqsatError(f"`leave_out` lists rules, or names of rules and families, not {described(strays[0])}")
    subsets = {name: saturation.rules - name for name in names}
    found = []
    for name, rules in subsets.items():
        cost = math.inf  # if no program is legal without it
        with contextlib.suppress(Illegal):
            cost = optimize(
                saturation.program, result._target, saturation.numerics, rules=rules, limits=saturation.limits
            ).cost_after
        found.append(Loss(name, cost, cost - result.cost_after))
    found.sort(key=lambda each: -each.lost)
    gain = result.cost_before - result.cost_after or 1
    rows = [
        (rule, amount(cost), amount(lost), Cell(f"{lost / gain:.1%}", RED, bar=min(max(lost / gain, 0), 1)))
        for rule, cost, lost in found
        if lost
    ]
    idle = [each.rule for each in found if not each.lost]
    return Rows(
        found,
        title(f"Cost without each rule; with all, {amount(result.cost_before)} → {amount(result.cost_after)}"),
        Table(["left out", "cost", "lost", "of the gain"], rows),
        note(f"Nothing is lost without any one of: {', '.join(idle)}." if idle else ""),
        note(
            "A loss is negative where a budget kept saturation or extraction from the best program."
            * any(e.lost < 0 for e in found)
        ),
        note("" if found else "No rule matched."),
    )
