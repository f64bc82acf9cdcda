"""Solves an extraction problem: prune, split, then greedy and the integer program on each part."""

from eqsat.extract.greedy import additive, greedy
from eqsat.extract.ilp import improve
from eqsat.extract.parts import pruned, split
from eqsat.extract.problem import Problem, Selection, is_valid

_MAX_ILP_CHOICES = 300  # in one part


def solve(problem: Problem, deadline: float = float("inf")) -> Selection | None:
    """A cheap valid selection, if one is found."""
    selection = _solve_in_parts(problem, deadline)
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
    selection = _solve_in_parts(pinned, deadline)
    return selection if selection is not None and is_valid(selection) else None


def _solve_in_parts(problem: Problem, deadline: float) -> Selection | None:
    shrunk = pruned(problem)
    if shrunk is None:
        return None
    tags: dict[int, int] = {}
    for part in split(*shrunk):
        selection = _solve_part(part, deadline)
        if selection is None:
            return None
        tags |= {vertex: choice.tag for vertex, choice in selection.items()}
    chosen = {vertex: each for vertex, tag in tags.items() for each in problem.choices[vertex] if each.tag == tag}
    return problem.needed(chosen)


def _solve_part(part: Problem, deadline: float) -> Selection | None:
    size = sum(map(len, part.choices.values()))
    if size == len(part.choices) or (
        len(part.choices) == 1 and not any(each.loads for each in part.choices[part.roots[0]])
    ):
        return {vertex: min(choices, key=lambda each: additive(0, each)) for vertex, choices in part.choices.items()}
    selection = greedy(part)
    return improve(part, selection, deadline) if size <= _MAX_ILP_CHOICES else selection
