"""Solves an extraction problem: prune, split, then greedy, local search and HiGHS on each part."""

import math

from eqsat.extract.exact import MAX_CHOICES, exact
from eqsat.extract.greedy import greedy
from eqsat.extract.ilp import improve
from eqsat.extract.parts import split
from eqsat.extract.problem import Choice, Problem, Selection, is_valid
from eqsat.extract.pruning import pruned
from eqsat.extract.search import polish

# HiGHS's budget is counted in choices: a fixed allowance, and a share of the problem. A call costs as much as _CALL.
# The last part may overdraw it.
_ALLOWANCE = 600
_SHARE = 0.2
_LARGEST = 25_000
_CALL = 100
_NEGLIGIBLE = 0.001  # of a part's cost


def solve(problem: Problem, deadline: float = math.inf, budget: float | None = None) -> Selection | None:
    """A cheap valid selection, if one is found."""
    budget = _ALLOWANCE + _SHARE * problem.size if budget is None else budget
    selection = _solve_in_parts(problem, budget, deadline)
    if selection is not None and is_valid(selection):
        return selection
    # Parts cannot see a load that has to follow its own state's end. The input's own chain of effects has none.
    chain = {(vertex, each.ends) for vertex, choices in problem.choices.items() for each in choices if each.written}
    reads = {(vertex, each.reads) for vertex, choices in problem.choices.items() for each in choices if each.written}
    pinned = problem.only(
        lambda vertex, each: (
            (each.ends is None or (vertex, each.ends) in chain)
            and (each.reads is None or (vertex, each.reads) in reads)
        )
    )
    selection = _solve_in_parts(pinned, budget, deadline)
    return selection if selection is not None and is_valid(selection) else None


def _solve_in_parts(problem: Problem, budget: float, deadline: float) -> Selection | None:
    if all(len(choices) == 1 for choices in problem.choices.values()):
        return problem.needed({vertex: choice for vertex, (choice,) in problem.choices.items()})
    shrunk = pruned(problem)
    if shrunk is None:
        return None
    rest, chosen = shrunk
    open_parts = []
    for part in split(rest):
        if part.size == len(part.choices):
            chosen |= {vertex: choice for vertex, (choice,) in part.choices.items()}
        elif (start := greedy(part)) and part.size <= MAX_CHOICES and (best := exact(part, start)):
            chosen |= best
        else:
            polished = start and polish(part, start)
            open_parts.append((_room(part, polished), part, polished))
    # HiGHS gets the parts with most to gain for their size.
    for room, part, selection in sorted(open_parts, key=lambda each: -each[0] / (each[1].size + _CALL)):
        if selection is None or (budget > 0 and part.size <= _LARGEST and room > 0):
            budget -= part.size + _CALL
            selection = improve(part, selection, deadline)
        if selection is None:
            return None
        chosen |= selection
    # Pruning has changed the choices' children and costs.
    tags = {choice.tag for choice in chosen.values()}
    whole = {vertex: each for vertex in chosen for each in problem.choices[vertex] if each.tag in tags}
    return problem.needed(whole)


def _room(part: Problem, selection: Selection | None) -> float:
    """How far a selection is above a floor: each root at its cheapest, and the costliest path that one needs."""
    if selection is None:
        return math.inf
    cheapest = {root: _least_of(part.choices[root]) for root in part.roots}
    path: dict[int, float] = {}
    for vertex, choices in part.choices.items():
        least = math.inf
        for choice in choices:
            deepest = 0.0
            for child in choice.children:
                if path.get(child, 0) > deepest:
                    deepest = path[child]
            if choice.serial + deepest < least:
                least = choice.serial + deepest
        path[vertex] = least - cheapest[vertex].serial if vertex in cheapest else least
    cost = part.cost(selection)
    room = cost - part.cost(cheapest) - max(path[root] for root in part.roots)
    return room if room > _NEGLIGIBLE * abs(cost) else 0


def _least_of(choices: list[Choice]) -> Choice:
    loads = [choice.loads for choice in choices]
    least_loads = tuple(map(min, zip(*loads, strict=True))) if all(loads) else ()
    return Choice((), min(choice.serial for choice in choices), least_loads)
