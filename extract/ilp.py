"""Improves on a selection with HiGHS: the linear relaxation first, then an integer program on what that favours.

The relaxation is weak on deep graphs, where branching over all choices takes seconds and finds little.
"""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from eqsat.extract.greedy import additive, buildable, grounded
from eqsat.extract.problem import Choice, Problem, Selection, cycles, is_valid
from eqsat.extract.search import polish
from eqsat.ir import EqsatError

_GAP = 0.002
_ROUNDS = 3  # of cutting cycles; most cycles never turn up, so they are cut only when they do
_WHOLE = 60  # choices; a problem this small is branched on whole
_MAX_CORE = 600
_WEAK = 0.8  # a relaxation below this share of the cost is no guide to a large problem
# Budgets are in work, not seconds, so that results repeat. Our own search does the job of HiGHS's heuristics.
_OPTIONS = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": _GAP,
    "mip_max_nodes": 20,
    "mip_allow_restart": False,
    "mip_detect_symmetry": False,
    "mip_pscost_minreliable": 0,
    "mip_heuristic_effort": 0.0,
    "mip_allow_cut_separation_at_nodes": False,
    **{f"mip_heuristic_run_{name}": False for name in ("feasibility_jump", "rins", "rens", "root_reduced_cost")},
}
_SIMPLEX_WORK = 20_000_000  # iterations times choices, for the relaxation


def improve(problem: Problem, start: Selection | None, deadline: float = float("inf")) -> Selection | None:
    relaxed = _Model(problem, is_integer=False).solve(None, deadline)
    if relaxed is None:
        return start
    bound, shares = relaxed

    def is_good(selection: Selection | None) -> bool:
        return selection is not None and problem.cost(selection) <= bound * (1 + _GAP)

    if is_good(start):
        return start
    rounded = _nearest(problem, shares)
    best = _better(problem, start, rounded)
    if is_good(best) or (problem.size > _MAX_CORE and best is not None and bound < _WEAK * problem.cost(best)):
        return best
    core = problem
    if problem.size > _WHOLE:
        favoured = {each.tag for selection in (start, rounded) for each in (selection or {}).values()} | shares.keys()
        core = buildable(problem.only(lambda _, choice: choice.tag in favoured))
    if len(core.choices) < core.size <= _MAX_CORE and core.choices.keys() >= set(core.roots):
        best = _better(problem, best, _branch(core, best, deadline))
    return best


def _branch(problem: Problem, start: Selection | None, deadline: float) -> Selection | None:
    model = _Model(problem, is_integer=True)
    found = None
    for _ in range(_ROUNDS):
        solved = model.solve(start, deadline)
        if solved is None or (start is not None and solved[0] >= problem.cost(start) * (1 - 1e-9)):
            break
        taken = {
            vertex: each
            for vertex, choices in problem.choices.items()
            for each in choices
            if solved[1].get(each.tag, 0) > 0.5
        }
        loops = cycles(problem.needed(taken) or {})
        found = _nearest(problem, solved[1]) if loops else problem.needed(taken)
        if not loops:
            break
        for loop in loops:
            model.require_a_way_out(loop)
            model.forbid([taken[vertex] for vertex in loop])
    return found


def _nearest(problem: Problem, shares: dict[int, float]) -> Selection | None:
    """A selection without cycles that follows a fractional or cyclic one as far as it can."""

    def weigh(vertex: int, choice: Choice) -> float:
        return additive(vertex, choice) * max(1 - shares.get(choice.tag, 0), 0)

    return problem.needed(grounded(problem, weigh, {}))


def _better(problem: Problem, best: Selection | None, rival: Selection | None) -> Selection | None:
    if rival is None or rival == best or not is_valid(rival):
        return best
    rival = polish(problem, rival)
    return rival if best is None or problem.cost(rival) < problem.cost(best) else best


class _Rows(NamedTuple):
    """A sparse matrix with each row's bounds, as HiGHS takes it."""

    lower: list[float]
    upper: list[float]
    starts: list[int]
    columns: list[int]
    values: list[float]

    def add(self, columns: list[int], values: list[float], lower: float, upper: float) -> None:
        self.lower.append(lower)
        self.upper.append(upper)
        self.starts.append(len(self.columns))
        self.columns.extend(columns)
        self.values.extend(values)


class _Model:
    """A column for each choice, and one for each vertex that says whether it is built."""

    def __init__(self, problem: Problem, is_integer: bool) -> None:
        import highspy

        self.problem = problem
        self.highs: Any = highspy.Highs()
        # Pruning has done what presolve would do for the relaxation.
        relaxed = {"presolve": "off", "simplex_iteration_limit": _SIMPLEX_WORK // problem.size}
        for name, value in (_OPTIONS if is_integer else _OPTIONS | relaxed).items():
            self.call("setOptionValue", name, value)
        choices = [each for choices in problem.choices.values() for each in choices]
        self.scale = 1e4 / (max(additive(0, each) for each in choices) or 1)
        self.columns = {each.tag: column for column, each in enumerate(choices)}
        self.built = {vertex: len(choices) + index for index, vertex in enumerate(problem.choices)}
        self.rows = _Rows([], [], [], [], [])
        self.add_structure()
        costs = [each.serial * self.scale for each in choices] + [0.0] * len(self.built)
        lower, upper = [0.0] * len(costs), [1.0] * len(costs)
        for root in problem.roots:
            lower[self.built[root]] = 1
        blocks = self.add_busiest_units(len(costs))
        costs, lower, upper = costs + [1.0] * blocks, lower + [0.0] * blocks, upper + [float("inf")] * blocks
        self.call("addCols", len(costs), costs, lower, upper, 0, [], [], [])
        if is_integer:
            count = len(choices)
            self.call("changeColsIntegrality", count, list(range(count)), [highspy.HighsVarType.kInteger] * count)
        for component in problem.layers:
            if len(component) > 1:
                self.require_a_way_out(component)

    def call(self, method: str, *arguments: object) -> None:
        """HiGHS reports failure only by what it returns. A limit that was reached is a warning."""
        if getattr(self.highs, method)(*arguments).name == "kError":
            status = self.highs.modelStatusToString(self.highs.getModelStatus())
            raise EqsatError(f"internal error: HiGHS failed in {method} (model status: {status})")

    def at_most(self, columns: Sequence[int], limit: float = 0, minus: Sequence[int] = ()) -> None:
        self.rows.add([*columns, *minus], [1.0] * len(columns) + [-1.0] * len(minus), -math.inf, limit)

    def add_structure(self) -> None:
        users: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        enders: dict[int, list[int]] = {}
        for vertex, choices in self.problem.choices.items():
            columns = [self.columns[each.tag] for each in choices]
            self.rows.add([*columns, self.built[vertex]], [1.0] * len(columns) + [-1.0], 0, 0)
            for choice, column in zip(choices, columns, strict=True):
                for child in choice.children:
                    users[vertex, child].append(column)
                if choice.ends is not None:
                    enders.setdefault(choice.ends, []).append(column)
        roots = set(self.problem.roots)
        for (vertex, child), columns in users.items():
            # The child must be built, and not from this very vertex.
            back = users.get((child, vertex), []) if child != vertex else []
            if back or child not in roots:
                self.at_most(columns + back, minus=[self.built[child]])
        for columns in enders.values():
            if len(columns) > 1:
                self.at_most(columns, 1)

    def add_busiest_units(self, first_column: int) -> int:
        """A column for each block, no less than any unit's load in it. Gives the number of blocks."""
        loads: dict[tuple[int, int], dict[int, float]] = {}
        busiest: dict[int, int] = {}
        for vertex, choices in self.problem.choices.items():
            for choice in choices:
                for unit, load in enumerate(choice.loads):
                    if load:
                        column = busiest.setdefault(self.problem.blocks[vertex], first_column + len(busiest))
                        loads.setdefault((column, unit), {column: -1.0})[self.columns[choice.tag]] = load * self.scale
        for row in loads.values():
            self.rows.add(list(row), list(row.values()), -math.inf, 0)
        return len(busiest)

    def require_a_way_out(self, vertices: list[int]) -> None:
        """If any of these is built, one of them is built from none of the others."""
        inside = set(vertices)
        choices = (each for vertex in vertices for each in self.problem.choices[vertex])
        exits = [self.columns[each.tag] for each in choices if inside.isdisjoint(each.children)]
        roots = sorted(inside.intersection(self.problem.roots))
        for vertex in roots[:1] or (vertices if len(vertices) * len(exits) <= _MAX_CORE else []):
            self.at_most([self.built[vertex]], minus=exits)

    def forbid(self, together: list[Choice]) -> None:
        self.at_most([self.columns[each.tag] for each in together], len(together) - 1)

    def solve(self, start: Selection | None, deadline: float) -> tuple[float, dict[int, float]] | None:
        """The cost, and how much of each choice is taken, by its tag."""
        from concurrent.futures import ThreadPoolExecutor

        if time.monotonic() >= deadline:
            return None
        lower, upper, starts, columns, values = self.rows
        self.call("addRows", len(starts), lower, upper, len(columns), starts, columns, values)
        self.rows = _Rows([], [], [], [], [])
        if start:
            taken = {choice.tag for choice in start.values()}
            self.call(
                "setSolution", len(self.columns), list(self.columns.values()), [tag in taken for tag in self.columns]
            )
        self.call("setOptionValue", "time_limit", max(deadline - time.monotonic(), 0))
        # HiGHS keeps a scheduler for each calling thread, and refuses any thread count but the first it saw there.
        with ThreadPoolExecutor(1) as own_thread:
            own_thread.submit(self.call, "run").result()
        solution = self.highs.getSolution()
        if not solution.value_valid:
            return None
        shares = {tag: share for tag, share in zip(self.columns, solution.col_value, strict=False) if share > 1e-6}
        return self.highs.getObjectiveValue() / self.scale, shares
