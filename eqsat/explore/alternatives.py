"""Other programs in the same e-graph: the next best, and each chip's choice."""

import heapq
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from eqsat.api.optimizing import Saturation
from eqsat.api.result import Result
from eqsat.explore.subject import check_counts, egraphs_of
from eqsat.explore.view import BLUE, GREEN, Cell, Folded, Rows, Table, amount, code, counted, note, title
from eqsat.extract.problem import Choice, Problem, Selection, components
from eqsat.extract.rebuild import rebuild
from eqsat.extract.scoping import Scoped
from eqsat.extract.solver import solve
from eqsat.extract.target import Target
from eqsat.extract.targets import TARGETS, target_named
from eqsat.extract.tpu import Tpu
from eqsat.ir import Block, Program
from eqsat.mlir.names import listing
from eqsat.pipeline import pieces
from eqsat.pipeline.optimizer import EGraphs
from eqsat.pipeline.outcome import Round

_EFFORT = 12_000  # choices that the search may solve over, for each program that it is asked for
_UNDER_MARGIN = "The result is not the first: a change must clear the target's margin, and each new op pays that too."
_MAX_BRANCHES = 40  # from one selection


class Alternative(NamedTuple):
    program: Program
    cost: float
    assuming: tuple[str, ...]  # the rules with an assumption that it uses


class _Variant(NamedTuple):
    cost: float
    units: tuple[Block, ...]
    assuming: tuple[str, ...]


def best(result: Result, k: int = 5) -> Rows[Alternative]:
    """The `k` cheapest distinct programs found in the result's e-graphs. In a large one, some may be missed."""
    saturation = egraphs_of(result)
    check_counts(k=k)
    variants = [_Variant(0, (), ())]
    for rounds in result._histories[: len(saturation.units)]:
        # Two selections can print alike, as a fused op and its parts do, so some are kept in reserve.
        own = list(itertools.islice(_variants(result, rounds, k), 2 * k + 1))
        both = (_Variant(a.cost + b.cost, a.units + b.units, a.assuming + b.assuming) for a in variants for b in own)
        variants = heapq.nsmallest(2 * k + 1, both, key=lambda each: each.cost)
    distinct: dict[str, Alternative] = {}
    for cost, units, assuming in variants:
        if len(distinct) < k:
            program = _assembled(saturation, units)
            distinct.setdefault(_text(program), Alternative(program, cost, tuple(dict.fromkeys(assuming))))
    roles = {_text(saturation.program): "the input", _text(result.program): "the result"}
    first = _census(next(iter(distinct)))
    rows = [
        (f"{rank}", roles.get(text, ""), _against(first, _census(text), each) if rank > 1 else "", f"{each.cost:,.3f}")
        for rank, (text, each) in enumerate(distinct.items(), 1)
    ]
    return Rows(
        list(distinct.values()),
        title(f"The {counted(len(rows), 'cheapest program')} found for {result._target.name}"),
        Table(["", "", "ops, against the first", "cost"], rows, 3),
        note(_UNDER_MARGIN if variants[0].cost < result.cost_after * (1 - 1e-9) else ""),
        *(Folded(f"program {rank}", code(text, 40)) for rank, text in enumerate(distinct, 1)),
    )


def _text(program: Program) -> str:
    """The same for two programs that differ only in which of their ops are new."""
    return listing(program, renumbered=True)


def _against(first: Counter[str], census: Counter[str], other: Alternative) -> str:
    changes = [f"{census[name] - first[name]:+} {name}" for name in census | first if census[name] != first[name]]
    assuming = "".join(f"; assumes {rule}" for rule in other.assuming)
    return (", ".join(changes) or "the same ops, arranged otherwise") + assuming


def _census(text: str) -> Counter[str]:
    """The ops of a listing, by their MLIR names."""
    return Counter(re.findall(r'^\s*(?:%[^=]*= )?"?(\w+\.[\w.]+)', text, re.MULTILINE))


def _assembled(saturation: EGraphs, units: Iterable[Block]) -> Program:
    remaining, whole = iter(units), []
    for unit, cut in saturation.cuts:
        done = list(itertools.islice(remaining, len(cut)))
        whole.append(done[0] if cut == [unit] else pieces.join(unit, cut, done))
    return saturation.program.with_units(whole)


def _variants(result: Result, rounds: list[Round], k: int) -> Iterator[_Variant]:
    """What the optimizer chose, then the other programs of one e-graph."""
    saturation, target = result._egraphs, result._target

    def finished(history: list[Round], earlier: Iterable[str] = ()) -> _Variant:
        rules = [*earlier, *(use.rule for each in history for use in each.extracted.refinements)]
        last = history[-1].extracted
        return _Variant(last.cost_after, (last.unit,), assumed(rules))

    def assumed(rules: Iterable[str]) -> tuple[str, ...]:
        return tuple(rule for rule in rules if saturation.rules[rule].assumption)

    yield finished(rounds)
    scoped = Scoped(rounds[0].saturated.snapshot, target, saturation.can_spell, saturation.legality(target))
    for selection in _cheapest_first(scoped.problem, k):
        unit, refinements = rebuild(scoped, selection)
        yield _Variant(target.cost(unit), (unit,), assumed(use.rule for use in refinements))


def _cheapest_first(problem: Problem, k: int) -> Iterator[Selection]:
    """Lawler's method: the other selections are split by the first vertex at which they differ from the best."""
    heap: list[tuple[float, int, Selection, Problem]] = []
    order = itertools.count()
    branches = min(max(_EFFORT // sum(map(len, problem.choices.values())), 3), _MAX_BRANCHES)

    def offer(part: Problem, budget: float | None) -> None:
        if (selection := solve(part, math.inf, budget)) is not None:
            heapq.heappush(heap, (part.cost(selection), next(order), selection, part))

    offer(problem, None)
    while heap:
        _, _, selection, part = heapq.heappop(heap)
        yield selection
        users_first = _users_first(part, selection)
        regrets = {vertex: _regret(part, vertex, selection) for vertex in users_first}
        tried = set(heapq.nsmallest(branches, regrets, key=regrets.__getitem__))
        choices = dict(part.choices)
        for vertex in users_first:
            if vertex in tried and regrets[vertex] < math.inf:
                others = [each for each in choices[vertex] if each.tag != selection[vertex].tag]
                offer(
                    Problem(choices | {vertex: others}, part.roots, part.blocks),
                    None if branches == _MAX_BRANCHES else 0,
                )
                choices[vertex] = [selection[vertex]]


def _users_first(problem: Problem, selection: Selection) -> list[int]:
    return [vertex for (vertex,) in components(problem.roots, lambda vertex: selection[vertex].children)][::-1]


def _regret(problem: Problem, vertex: int, selection: Selection) -> float:
    """A guess at what another choice here would add: its own cost, and the least that its new operands cost."""

    def own(choices: Iterable[Choice]) -> float:
        return min((each.serial + sum(each.loads) for each in choices), default=math.inf)

    totals = (
        own([each]) + sum(own(problem.choices[child]) for child in each.children if child not in selection)
        for each in problem.choices[vertex]
        if each.tag != selection[vertex].tag
    )
    return abs(min(totals, default=math.inf) - own([selection[vertex]]))


def chips(source: Saturation | Result, targets: Iterable[str | Target] | str | Target | None = None) -> Rows[Result]:
    """One saturation, extracted for each target: by default, for each TPU."""
    saturation = source if isinstance(source, Saturation) else Saturation(egraphs_of(source))
    if targets is not None and (isinstance(targets, str) or not isinstance(targets, Iterable)):
        targets = [targets]
    every_tpu = [each for each in TARGETS.values() if isinstance(each, Tpu)]
    chosen = every_tpu if targets is None else list(map(target_named, targets))
    results = [saturation.extract(target) for target in chosen]
    texts = [_text(program) for program in (saturation.program, *(each.program for each in results))]
    names = {text: f"program {at}" if at else "the input" for at, text in enumerate(dict.fromkeys(texts))}
    before, *after = map(_census, texts)
    changed = sorted({name for census in after for name in census | before if census[name] != before[name]})
    rows: list[list[str | Cell]] = [
        ["cost before", "", *(amount(each.cost_before) for each in results)],
        [
            "cost after",
            "",
            *(Cell(amount(each.cost_after), GREEN * (each.cost_after < each.cost_before)) for each in results),
        ],
        ["chooses", "", *(names[text] for text in texts[1:])],
    ]
    for name in changed:
        counts = (Cell(str(census[name]), BLUE * (census[name] != before[name])) for census in after)
        rows.append([name, str(before[name]), *counts])
    return Rows(
        results,
        title("One saturation, extracted for each target"),
        Table(["", "input", *(target.name for target in chosen)], rows),
        note("Costs are predictions. Ops are counted where some target changed their number."),
        *(Folded(name, code(text, 40)) for text, name in list(names.items())[1:]),
    )
