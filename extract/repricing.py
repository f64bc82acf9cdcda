"""For a target that prices an op by its neighbours: solves, sees what each op really cost, and solves again.

After the first round, an op that has not been tried is taken at its cheapest, so that each promising one is.
Once that finds nothing new, no op counts for less than it does alone, so that being tried is no advantage.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from eqsat.extract.greedy import as_written
from eqsat.extract.problem import Choice, Problem, Selection, is_valid
from eqsat.extract.rebuild import Refinement, rebuild
from eqsat.extract.scoping import NOVELTY, Scoped
from eqsat.extract.solver import solve
from eqsat.extract.target import Price
from eqsat.ir import Block, Op, ops

_MAX_ROUNDS = 4
_MAX_GRAFTS = 3
_FAR = 2  # times the price that was expected
_WORK = 1500  # choices, over all rounds after the first


class Candidate(NamedTuple):
    cost: float
    unit: Block
    refinements: list[Refinement]
    selection: Selection
    vertices: dict[Op, int]


def candidates(scoped: Scoped, deadline: float) -> Iterator[Candidate]:
    """Different programs, each with its cost as a whole."""
    solved = sorted(_solved(scoped, deadline), key=lambda each: each.cost)
    yield from solved
    grafts = (graft for other in solved[1:] for graft in _grafts(scoped.problem, solved[0].selection, other.selection))
    seen = {_tags(each.selection) for each in solved}
    untried = {tags: graft for graft in grafts if (tags := _tags(graft)) not in seen}
    yield from (priced(scoped, graft) for graft in islice(untried.values(), _MAX_GRAFTS))
    if len(solved) > 1 and (late := _computing_last(scoped, solved[0].selection)):
        yield priced(scoped, late)


def _tags(selection: Selection) -> frozenset[int]:
    return frozenset(each.tag for each in selection.values())


def _grafts(problem: Problem, best: Selection, other: Selection) -> Iterator[Selection]:
    """The best program with one value made as in another, where it may have been blamed for a neighbour's cost."""
    for vertex in sorted(best.keys() & other.keys()):
        if best[vertex].tag != other[vertex].tag:
            graft = problem.needed(other | best | {vertex: other[vertex]})
            if graft and is_valid(graft):
                yield graft


def _computing_last(scoped: Scoped, best: Selection) -> Selection | None:
    """The program with arithmetic after the slices that it preceded. Their readers may then fuse with it."""
    problem, changed = scoped.problem, dict[int, Choice]()

    def slices(choice: Choice) -> bool:
        return isinstance(scoped.options[choice.tag].node.kind, ops.Slice)

    for vertex in (vertex for vertex, choice in best.items() if slices(choice)):
        for choice in problem.choices[vertex]:
            if isinstance(scoped.options[choice.tag].node.kind, ops.Elementwise):
                parts = {
                    child: each
                    for child in choice.children
                    for each in problem.choices[child]
                    if slices(each) and best.keys() >= set(each.children)
                }
                changed |= parts | {vertex: choice} if parts.keys() | best.keys() >= set(choice.children) else {}
    selection = problem.needed(best | changed) if changed else None
    return selection if selection and is_valid(selection) else None


def _solved(scoped: Scoped, deadline: float) -> Iterator[Candidate]:
    problem, seen = scoped.problem, set[frozenset[int]]()
    has_choice = scoped.target.sees_neighbours and problem.size > len(problem.choices)
    rounds = min(_WORK // problem.size, _MAX_ROUNDS) if has_choice else 0
    hoped: dict[int, Price] = {}  # by tag
    found: dict[int, Price] = {}  # the most that each choice was seen to cost
    for round_ in range(rounds + 1):
        selection = solve(problem, deadline, budget=0 if round_ else None)
        if selection is None:
            return
        if (tags := _tags(selection)) not in seen:
            seen.add(tags)
            yield (candidate := priced(scoped, selection))
            if round_ == rounds:
                return
            _observe(scoped, candidate, found)
        elif hoped:
            hoped, alone = {}, {each.tag: _total(each) for own in scoped.problem.choices.values() for each in own}
            found = {tag: price for tag, price in found.items() if _total(price) > alone[tag]}
        else:
            return
        if round_ == 0:
            hoped = scoped.least_prices()
            if written := as_written(problem):
                _observe(scoped, priced(scoped, written), found)
        problem = _repriced(scoped, hoped | found)


def priced(scoped: Scoped, selection: Selection) -> Candidate:
    vertices: dict[Op, int] = {}
    unit, refinements = rebuild(scoped, selection, vertices)
    return Candidate(scoped.target.cost(unit), unit, refinements, selection, vertices)


def _observe(scoped: Scoped, candidate: Candidate, prices: dict[int, Price]) -> None:
    """Where a new op and its user are both far dearer than expected, the user pays for the layout that it was left."""
    seen: dict[int, Price] = {}  # by vertex
    surprises: set[int] = set()
    for op, usage in scoped.target.op_usages(candidate.unit):
        vertex, price = candidate.vertices[op], scoped.target.price(usage)
        choice = candidate.selection[vertex]
        is_surprise = not choice.written and _total(price) > max(_FAR * _total(choice), 1)
        if is_surprise and (before := min(surprises.intersection(choice.children), default=None)) is not None:
            seen[before] = seen[before]._replace(
                serial=seen[before].serial + price.serial + max(price.loads, default=0)
            )
            price = Price(choice.serial, choice.loads)
        seen[vertex] = price
        surprises |= {vertex} if is_surprise else set()
    for vertex, price in seen.items():
        tag = candidate.selection[vertex].tag
        prices[tag] = max(prices.get(tag, price), price, key=_total)


def _total(price: Price | Choice) -> float:
    return price.serial + sum(price.loads)


def _repriced(scoped: Scoped, prices: dict[int, Price]) -> Problem:
    def repriced(choice: Choice) -> Choice:
        if choice.tag not in prices:
            return choice
        (serial, loads), weight = prices[choice.tag], 1 if choice.written else 1 + scoped.target.margin
        loads = tuple([load * weight for load in loads]) if any(loads) else ()
        return choice._replace(serial=serial * weight + NOVELTY * (not choice.written), loads=loads)

    problem = scoped.problem
    choices = {vertex: list(map(repriced, each)) for vertex, each in problem.choices.items()}
    return Problem(choices, problem.roots, problem.blocks).layered(problem.layers)
