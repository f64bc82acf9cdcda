"""Our extractor on extraction-gym's graphs, against egglog's greedy DAG extractor and a plain integer program."""

import json
import multiprocessing
import statistics
from pathlib import Path

import highspy
from egglog import bindings
from measuring import timed

from eqsat.extract.problem import Choice, Problem, is_valid
from eqsat.extract.solver import solve

ILP_SECONDS = 10
GREEDY_SECONDS = 10
PER_FAMILY = 2
MAX_BYTES = 4_000_000


def read(path):
    graph, numbers, choices = json.loads(path.read_text()), {}, {}

    def number(eclass):
        return numbers.setdefault(eclass, len(numbers))

    for tag, node in enumerate(graph["nodes"].values()):
        children = tuple(dict.fromkeys(number(graph["nodes"][child]["eclass"]) for child in node["children"]))
        choices.setdefault(number(node["eclass"]), []).append(Choice(children, float(node["cost"]), tag=tag))
    return Problem(choices, tuple(dict.fromkeys(map(number, graph["root_eclasses"]))), [0] * len(numbers))


def egglog_greedy(problem):
    """Each choice becomes a row whose first column is its tag."""
    graph = bindings.EGraph()
    costs = {each.tag: each.serial for choices in problem.choices.values() for each in choices}
    arities = {len(each.children) for choices in problem.choices.values() for each in choices} | {len(problem.roots)}
    commands = ["(sort E) (constructor Class (i64) E :unextractable)"]
    commands += [f"(constructor Node{arity} (i64 {'E ' * arity}) E)" for arity in arities]
    rows = [(vertex, each.tag, each.children) for vertex, choices in problem.choices.items() for each in choices]
    for vertex, tag, children in [*rows, (-1, -1, problem.roots)]:
        operands = " ".join(f"(Class {child})" for child in children)
        commands.append(f"(union (Class {vertex}) (Node{len(children)} {tag} {operands}))")
    graph.parse_and_run_program("\n".join(commands))
    root = next(row.output for row in graph.freeze().functions["Class"].rows if graph.value_to_i64(row.inputs[0]) == -1)
    model = bindings.DagCostModel(
        0.0, lambda _, columns: costs.get(graph.value_to_i64(columns[0]), 0.0), lambda *_: 0.0, lambda *_: 0.0
    )
    _, [(cost, _)] = bindings.extract_best_with_dag_cost_model(graph, [("E", root)], model, extractor="greedy-dag")
    return cost


def in_time(function, problem):
    """One graph was made to defeat greedy extractors, so this one runs where it can be stopped."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(function, [problem]).get(GREEDY_SECONDS)
        except multiprocessing.TimeoutError:
            return float("inf")


def plain_ilp(problem):
    """The textbook program: a binary for each choice, and a level for each class to rule out cycles."""
    highs, count = highspy.Highs(), len(problem.choices)
    for name, value in {"output_flag": False, "threads": 1, "time_limit": float(ILP_SECONDS)}.items():
        highs.setOptionValue(name, value)
    choices = [(vertex, each) for vertex, own in problem.choices.items() for each in own]
    built, level = len(choices), len(choices) + count
    lower = [0] * built + [vertex in problem.roots for vertex in range(count)] + [0] * count
    costs = [each.serial for _, each in choices] + [0] * 2 * count
    highs.addCols(len(costs), costs, lower, [1] * level + [count] * count, 0, [], [], [])
    highs.changeColsIntegrality(level, list(range(level)), [highspy.HighsVarType.kInteger] * level)
    columns = {each.tag: column for column, (_, each) in enumerate(choices)}
    for vertex, own in problem.choices.items():
        highs.addRow(0, 0, len(own) + 1, [*(columns[each.tag] for each in own), built + vertex], [1] * len(own) + [-1])
    for column, (vertex, choice) in enumerate(choices):
        for child in choice.children:
            if child == vertex:
                highs.changeColBounds(column, 0, 0)
            else:
                highs.addRow(-highspy.kHighsInf, 0, 2, [column, built + child], [1, -1])
                highs.addRow(-count, highspy.kHighsInf, 3, [level + vertex, level + child, column], [1, -1, -count - 1])
    seconds, _ = timed(highs.run)
    return seconds, highs.getObjectiveValue() if highs.getSolution().value_valid else float("inf")


def sample(folder):
    """From each family, graphs spread evenly by size."""
    for family in sorted(path for path in Path(folder).iterdir() if path.is_dir()):
        paths = sorted(
            (path.stat().st_size, path) for path in family.rglob("*.json") if path.stat().st_size <= MAX_BYTES
        )
        places = {len(paths) * (2 * index + 1) // (2 * PER_FAMILY) for index in range(PER_FAMILY)}
        yield from (paths[place][1] for place in sorted(places) if paths)


def compare(folder):
    rows = []
    for path in sample(folder):
        problem = read(path)
        if any(each.serial < 0 for choices in problem.choices.values() for each in choices):
            continue  # no target has negative costs, and neither greedy extractor allows them
        seconds, selection = timed(solve, problem)
        assert is_valid(selection)
        cost, greedy, (ilp_seconds, ilp) = problem.cost(selection), in_time(egglog_greedy, problem), plain_ilp(problem)
        rows.append((cost, greedy, min(cost, greedy, ilp), seconds, ilp_seconds))
        name = f"{path.parent.name}/{path.stem[:30]}"
        print(
            f"  {name}: {cost:g} in {seconds:.2f} s; greedy {greedy:g}; ILP {ilp:g} in {ilp_seconds:.2f} s", flush=True
        )
    costs, greedy, best, seconds, ilp_seconds = zip(*rows, strict=True)
    above_best = [cost / least - 1 for cost, least in zip(costs, best, strict=True) if least]
    print(
        f"{len(rows)} graphs: above egglog's greedy on {sum(a > b + 1e-6 for a, b in zip(costs, greedy, strict=True))};"
        f" more than 1% above the best cost on {sum(excess > 0.01 for excess in above_best)},"
        f" at worst {max(above_best):.1%};"
        f" {sum(seconds) / sum(ilp_seconds):.3f} of plain ILP's time in all,"
        f" median {statistics.median(a / b for a, b in zip(seconds, ilp_seconds, strict=True)):.3f}"
    )
