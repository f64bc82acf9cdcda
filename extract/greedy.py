"""Greedy DAG extraction: each vertex's cost is split among its users, as in area-flow technology mapping."""

import heapq
from collections import Counter
from collections.abc import Callable, Mapping

from eqsat.extract.problem import Choice, Problem, Selection, components, forks, is_valid

type Weigh = Callable[[int, Choice], float]

_ROUNDS = 4
_FLOW_CAP = 1e200  # a deep diamond doubles the flow at each level


def grounded(problem: Problem, weigh: Weigh, users: Mapping[int, float], depth: Mapping[int, int]) -> Selection:
    """The cheapest choice for each vertex that can be built at all, children first, so there is no cycle.

    Vertices are settled by `depth`, the place of their strongly connected component, and within one by cost.
    """
    waiting: dict[int, list[list[float]]] = {vertex: [] for vertex in problem.choices}
    heap = []
    for vertex, choices in problem.choices.items():
        for index, choice in enumerate(choices):
            entry = [len(choice.children), weigh(vertex, choice), vertex, index]
            for child in choice.children:
                waiting[child].append(entry)
            if not choice.children:
                heap.append((depth.get(vertex, 0), entry[1], vertex, index))
    heapq.heapify(heap)
    chosen: Selection = {}
    while heap:
        _, flow, vertex, index = heapq.heappop(heap)
        if vertex in chosen:
            continue
        chosen[vertex] = problem.choices[vertex][index]
        share = min(flow, _FLOW_CAP) / users.get(vertex, 1)
        for entry in waiting[vertex]:
            entry[0] -= 1
            entry[1] += share
            if not entry[0] and entry[2] not in chosen:
                parent = int(entry[2])
                heapq.heappush(heap, (depth.get(parent, 0), entry[1], parent, int(entry[3])))
    return chosen


def depths(problem: Problem) -> dict[int, int]:
    found = components(problem.choices, problem.successors)
    return {vertex: depth for depth, component in enumerate(found) for vertex in component}


def additive(_: int, choice: Choice) -> float:
    return choice.serial + sum(choice.loads)


def buildable(problem: Problem) -> Problem:
    """Without what cannot be built at all. The vertices are in an order in which they can."""
    order = grounded(problem, additive, {}, depths(problem))
    built = order.keys()
    choices = {vertex: [each for each in problem.choices[vertex] if built >= set(each.children)] for vertex in order}
    return Problem(choices, problem.roots, problem.blocks)


def as_written(problem: Problem) -> Selection | None:
    selection = problem.needed(grounded(problem.only(lambda _, choice: choice.written), additive, {}, {}))
    return selection if selection is not None and is_valid(selection) else None


def greedy(problem: Problem) -> Selection | None:
    """The best of the input's own selection and a few rounds, each learning the sharing from the one before."""
    best = latest = as_written(problem)
    depth = depths(problem)
    users: dict[int, float] = dict.fromkeys(problem.roots, float("inf"))  # a root is paid for in any case
    weigh: Weigh = additive
    for _ in range(_ROUNDS):
        if latest:
            counts = Counter(child for choice in latest.values() for child in choice.children)
            users |= {vertex: (users.get(vertex, count) + 2 * count) / 3 for vertex, count in counts.items()}
            weigh = weights_for(problem, latest)
        found = _with_one_chain(problem, weigh, users, depth)
        if found is None or found == latest:
            break
        latest = found
        if (best is None or problem.cost(found) < problem.cost(best)) and is_valid(found):
            best = found
    return best


def weights_for(problem: Problem, selection: Selection) -> Weigh:
    """An additive stand-in for the busiest unit's load: the busier a unit, the more its use weighs."""
    weights = {
        block: [0.1 + (load / (max(loads) or 1)) ** 2 for load in loads]
        for block, loads in problem.loads(selection).items()
    }

    def weigh(vertex: int, choice: Choice) -> float:
        factors = weights.get(problem.blocks[vertex])
        return choice.serial + sum(map(float.__mul__, factors, choice.loads)) if factors else additive(vertex, choice)

    return weigh if weights else additive


def _with_one_chain(
    problem: Problem, weigh: Weigh, users: Mapping[int, float], depth: Mapping[int, int]
) -> Selection | None:
    selection = problem.needed(grounded(problem, weigh, users, depth))
    if selection is None or not forks(selection):
        return selection
    # Keep the chain that the block's exit chose, and choose again among the loads that lie on it.
    chain: Selection = {}
    for vertex in problem.roots:
        state: int | None = vertex
        while state is not None and state in selection and state not in chain:
            chain[state] = selection[state]
            state = selection[state].ends
    ends = {choice.ends for choice in chain.values()}
    on_chain = problem.only(
        lambda vertex, choice: (
            (choice.reads is None or choice.reads in ends or choice.reads not in problem.choices)
            and (choice.ends is None or (vertex in chain and chain[vertex].ends == choice.ends))
        )
    )
    return on_chain.needed(grounded(on_chain, weigh, users, depth))
