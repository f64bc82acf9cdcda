"""Improves on a selection with an integer program. Cycles are cut as they turn up, since most never do."""

import time
from collections.abc import Iterable
from typing import Any

from eqsat.extract.greedy import additive, grounded
from eqsat.extract.problem import Problem, Selection, components, cycles, is_valid

_ROUNDS = 8
_BRANCHES = 50  # a budget in work, not seconds, so that the result repeats
_GAP = 0.002


def improve(problem: Problem, start: Selection | None, deadline: float = float("inf")) -> Selection | None:
    model = _Model(problem)
    for component in components(problem.roots, problem.successors):
        if len(component) > 1:
            model.require_a_way_out(component)
    best = start
    for _ in range(_ROUNDS):
        chosen = model.solve(best, deadline - time.monotonic())
        found = problem.needed(chosen) if chosen else None
        if found is None or (best is not None and problem.cost(found) >= problem.cost(best)):
            break
        loops = cycles(found)
        mended = _mended(problem, found) if loops else found
        if mended and (best is None or problem.cost(mended) < problem.cost(best)) and is_valid(mended):
            best = mended
        if best is not None and problem.cost(best) <= problem.cost(found) * (1 + _GAP):
            break
        for loop in loops:
            model.require_a_way_out(loop)
            model.forbid({vertex: found[vertex] for vertex in loop})
    return best


def _mended(problem: Problem, cyclic: Selection) -> Selection | None:
    """A selection without cycles that keeps as much of this one as it can."""
    chosen = grounded(problem, lambda vertex, choice: additive(vertex, choice) * (cyclic.get(vertex) != choice), {}, {})
    return problem.needed(chosen)


class _Model:
    """A binary column for each choice, and one for each vertex that says whether it is built."""

    def __init__(self, problem: Problem) -> None:
        import highspy

        self.problem = problem
        self.highs: Any = highspy.Highs()
        options = {"output_flag": False, "threads": 1, "mip_max_nodes": _BRANCHES, "mip_rel_gap": _GAP}
        for name, value in options.items():
            self.highs.setOptionValue(name, value)
        self.scale = 1e4 / (max(additive(0, each) for choices in problem.choices.values() for each in choices) or 1)
        self.costs: list[float] = []
        self.columns = {
            vertex: [self.column(choice.serial * self.scale) for choice in choices]
            for vertex, choices in problem.choices.items()
        }
        binaries = len(self.costs)
        self.built = {vertex: self.column(0) for vertex in problem.choices}
        self.rows: list[tuple[dict[int, float], float, float]] = []
        self.add_structure()
        lower, upper = [0.0] * len(self.costs), [1.0] * len(self.costs)
        for root in problem.roots:
            lower[self.built[root]] = 1
        self.add_busiest_units()
        extra = len(self.costs) - len(lower)
        self.highs.addCols(
            len(self.costs), self.costs, lower + [0] * extra, upper + [float("inf")] * extra, 0, [], [], []
        )
        self.highs.changeColsIntegrality(binaries, list(range(binaries)), [highspy.HighsVarType.kInteger] * binaries)

    def column(self, cost: float) -> int:
        self.costs.append(cost)
        return len(self.costs) - 1

    def at_most(self, columns: Iterable[int], limit: float = 0, minus: Iterable[int] = ()) -> None:
        self.rows.append((dict.fromkeys(columns, 1.0) | dict.fromkeys(minus, -1.0), -float("inf"), limit))

    def add_structure(self) -> None:
        users: dict[tuple[int, int], list[int]] = {}
        enders: dict[int, list[int]] = {}
        for vertex, choices in self.problem.choices.items():
            self.rows.append((dict.fromkeys(self.columns[vertex], 1.0) | {self.built[vertex]: -1.0}, 0, 0))
            for column, choice in zip(self.columns[vertex], choices, strict=True):
                for child in choice.children:
                    users.setdefault((vertex, child), []).append(column)
                if choice.ends is not None:
                    enders.setdefault(choice.ends, []).append(column)
        for (vertex, child), columns in users.items():
            # The child must be built, and not from this very vertex.
            self.at_most(columns + users.get((child, vertex), []), minus=[self.built[child]])
        for columns in enders.values():
            if len(columns) > 1:
                self.at_most(columns, 1)

    def add_busiest_units(self) -> None:
        loads: dict[tuple[int, int], dict[int, float]] = {}
        for vertex, choices in self.problem.choices.items():
            for column, choice in zip(self.columns[vertex], choices, strict=True):
                for unit, load in enumerate(choice.loads):
                    if load:
                        loads.setdefault((self.problem.blocks[vertex], unit), {})[column] = load * self.scale
        busiest = {block: self.column(1) for block in dict.fromkeys(block for block, _ in loads)}
        self.rows += [(row | {busiest[block]: -1.0}, -float("inf"), 0) for (block, _), row in loads.items()]

    def require_a_way_out(self, vertices: list[int]) -> None:
        """If any of these is built, one of them is built from none of the others."""
        inside = set(vertices)
        exits = [
            column
            for vertex in vertices
            for column, choice in zip(self.columns[vertex], self.problem.choices[vertex], strict=True)
            if inside.isdisjoint(choice.children)
        ]
        for vertex in [vertex for vertex in vertices if vertex in self.problem.roots][:1] or vertices:
            self.at_most([self.built[vertex]], minus=exits)

    def forbid(self, together: Selection) -> None:
        self.at_most(map(self.column_of, together, together.values()), len(together) - 1)

    def column_of(self, vertex: int, choice: Any) -> int:
        return self.columns[vertex][self.problem.choices[vertex].index(choice)]

    def solve(self, start: Selection | None, seconds: float) -> Selection | None:
        if seconds <= 0:
            return None
        starts, columns, values = [], [], []
        for row, _, _ in self.rows:
            starts.append(len(columns))
            columns += row.keys()
            values += row.values()
        _, lower, upper = zip(*self.rows, strict=True)
        self.highs.addRows(len(self.rows), lower, upper, len(columns), starts, columns, values)
        self.rows = []
        if start:
            on = set(map(self.column_of, start, start.values()))
            binaries = [column for columns in self.columns.values() for column in columns]
            self.highs.setSolution(len(binaries), binaries, [float(column in on) for column in binaries])
        self.highs.setOptionValue("time_limit", seconds)
        self.highs.run()
        solution = self.highs.getSolution()
        if not solution.value_valid:
            return None
        taken = solution.col_value
        return {
            vertex: choice
            for vertex, choices in self.problem.choices.items()
            for column, choice in zip(self.columns[vertex], choices, strict=True)
            if taken[column] > 0.5
        }
