"""Branch and bound for the smallest parts. It is quicker than a call to HiGHS, and has no gap to hide a tie in."""

from eqsat.extract.problem import Problem, Selection, is_valid

MAX_CHOICES = 48
_MAX_STEPS = 1000


def exact(problem: Problem, start: Selection) -> Selection | None:
    """The best selection, or None if that takes too many steps to prove."""
    best, least = start, problem.cost(start)
    stack: list[tuple[Selection, tuple[int, ...]]] = [({}, problem.roots)]
    for _ in range(_MAX_STEPS):
        if not stack:
            return best
        partial, wanted = stack.pop()
        wanted = tuple([vertex for vertex in wanted if vertex not in partial])
        floor = problem.cost(partial) + sum(min(each.serial for each in problem.choices[v]) for v in set(wanted))
        if floor >= least:
            continue
        if wanted:
            stack += [(partial | {wanted[0]: each}, wanted[1:] + each.children) for each in problem.choices[wanted[0]]]
        elif is_valid(partial):
            best, least = partial, floor
    return None
