"""Shrinks a problem, and splits it into parts that can be solved one by one."""

import operator

from eqsat.extract.greedy import additive, buildable
from eqsat.extract.problem import Choice, Problem, components

_WINDOW = 2048  # how far back, in build order, a vertex remembers what it cannot do without
_MAX_COMPARED = 64  # choices of one vertex, in the quadratic search for dominated ones


def pruned(problem: Problem) -> tuple[Problem, set[int]] | None:
    """The problem without choices that no best selection makes, and vertices that every selection has."""
    choices = {vertex: _undominated(each) for vertex, each in buildable(problem).choices.items()}
    if not choices.keys() >= set(problem.roots):
        return None
    order = list(choices)
    place = {vertex: index for index, vertex in enumerate(order)}
    needs = _needs(choices, place)

    def is_circular(vertex: int, choice: Choice) -> bool:
        later = (child for child in choice.children if place[child] >= place[vertex])
        return any(needs[child] >> (place[child] - place[vertex]) & 1 for child in later)

    choices = {vertex: [each for each in choices[vertex] if not is_circular(vertex, each)] for vertex in order}
    smaller = Problem(choices, problem.roots, problem.blocks)
    reached = {vertex for component in components(problem.roots, smaller.successors) for vertex in component}
    certain, pending = set(problem.roots), 0
    for vertex in reversed(order):
        if pending & 1 or vertex in certain:
            certain.add(vertex)
            certain.update(set(choices[vertex][0].children).intersection(*(each.children for each in choices[vertex])))
            pending |= needs[vertex]
        pending >>= 1
    return Problem(
        {vertex: choices[vertex] for vertex in order if vertex in reached}, problem.roots, problem.blocks
    ), certain


def _undominated(choices: list[Choice]) -> list[Choice]:
    def beats(one: Choice, other: Choice) -> bool:
        cheaper = one.serial <= other.serial and all(map(operator.le, one.loads, other.loads or [0] * len(one.loads)))
        same_memory = one.ends == other.ends and one.reads in (None, other.reads)
        return cheaper and same_memory and set(one.children) <= set(other.children)

    if len(choices) == 1:
        return choices
    kept: list[Choice] = []
    for choice in sorted(choices, key=lambda each: (additive(0, each), len(each.children))):
        rivals = (each for each in kept[:_MAX_COMPARED] if each.written or not choice.written)
        if not any(beats(rival, choice) for rival in rivals):
            kept.append(choice)
    return kept


def _needs(choices: dict[int, list[Choice]], place: dict[int, int]) -> dict[int, int]:
    """For each vertex, bit d is set if it cannot be built without the vertex d places before it."""
    everything = 2**_WINDOW - 1
    needs: dict[int, int] = {}
    is_settled = False
    while not is_settled:
        is_settled = True
        for vertex, options in choices.items():
            common = everything
            for choice in options:
                bits = 1
                for child in choice.children:
                    distance = place[vertex] - place[child]
                    if child not in needs:
                        bits, is_settled = everything, False
                    elif distance < _WINDOW:
                        bits |= needs[child] << distance if distance > 0 else needs[child] >> -distance
                common &= bits
            if needs.setdefault(vertex, common) != common:
                needs[vertex], is_settled = common, False
    return needs


def split(problem: Problem, certain: set[int]) -> list[Problem]:
    """A vertex that every selection has costs its users nothing, so it does not tie their choices to its own."""
    leader = {vertex: vertex for vertex in problem.choices}

    def find(vertex: int) -> int:
        while leader[vertex] != vertex:
            leader[vertex] = leader[leader[vertex]]
            vertex = leader[vertex]
        return vertex

    def join(one: int, other: int) -> None:
        leader[find(one)] = find(other)

    for first, *rest in components(problem.roots, problem.successors):
        for vertex in rest:
            join(vertex, first)
    rivals: dict[tuple[str, int], int] = {}
    for vertex, choices in problem.choices.items():
        for choice in choices:
            for child in choice.children:
                if child not in certain:
                    join(vertex, child)
            if choice.ends is not None:
                join(vertex, rivals.setdefault(("ends", choice.ends), vertex))
            if choice.loads:
                join(vertex, rivals.setdefault(("block", problem.blocks[vertex]), vertex))
    part_of = {vertex: find(vertex) for vertex in problem.choices}
    parts: dict[int, dict[int, list[Choice]]] = {}
    for vertex, part in part_of.items():
        parts.setdefault(part, {})[vertex] = [
            Choice(tuple([child for child in choice.children if part_of[child] == part]), *choice[1:])
            for choice in problem.choices[vertex]
        ]
    return [Problem(part, tuple(filter(certain.__contains__, part)), problem.blocks) for part in parts.values()]
