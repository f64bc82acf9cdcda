"""The extractors against brute force, on random graphs with cycles, sharing, parallel units and memory."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import highspy
import pytest

from eqsat import EqsatError
from eqsat.extract.greedy import greedy
from eqsat.extract.ilp import improve
from eqsat.extract.problem import Choice, Problem, is_valid
from eqsat.extract.solver import solve


def random_problem(seed, units=0, size=7):
    """Each vertex's first choice is the input's, and uses only earlier vertices."""
    draw, tags = random.Random(seed), itertools.count()

    def choice(below, written):
        children = tuple(draw.sample(range(below), min(below, draw.randint(1, 3))))
        loads = tuple(float(draw.randint(0, 9)) for _ in range(units))
        return Choice(children, float(draw.randint(0, 9)), loads, written, tag=next(tags))

    choices = {vertex: [choice(vertex, True), *(choice(size, False) for _ in range(2))] for vertex in range(size)}
    return Problem(choices, (size - 1, size - 2), [0] * size)


def best_cost(problem):
    selections = (problem.needed(dict(enumerate(each))) for each in itertools.product(*problem.choices.values()))
    distinct = {frozenset(selection.items()): selection for selection in selections}.values()
    return min(problem.cost(selection) for selection in distinct if is_valid(selection))


@pytest.mark.parametrize("units", [0, 2])
def test_small_problems_are_solved_exactly(units):
    for seed in range(30):
        problem = random_problem(seed, units)
        selection = solve(problem)
        assert is_valid(selection)
        assert problem.cost(selection) == pytest.approx(best_cost(problem)), seed


def sparse_problem(seed, size=11):
    """Many vertices have one choice or cost nothing, which is what pruning feeds on. There are two blocks."""
    draw, tags = random.Random(seed), itertools.count()

    def choice(below, written):
        children = tuple(draw.sample(range(below), min(below, draw.choice([0, 1, 1, 2, 2]))))
        loads = draw.choice([(), (), (float(draw.randint(0, 9)), float(draw.randint(0, 9)))])
        return Choice(children, float(draw.choice([0, 0, 1, 2, 5, 9])), loads, written, tag=next(tags))

    choices = {
        vertex: [choice(vertex, True), *(choice(size, False) for _ in range(draw.choice([0, 0, 1, 2])))]
        for vertex in range(size)
    }
    return Problem(choices, (size - 1, size - 2, size - 4), [draw.randint(0, 1) for _ in range(size)])


def test_pruning_keeps_the_best_selection():
    for seed in range(100):
        problem = sparse_problem(seed)
        selection = solve(problem)
        assert is_valid(selection)
        assert problem.cost(selection) == pytest.approx(best_cost(problem)), seed


@pytest.mark.parametrize("units", [0, 2])
def test_highs_improves_on_greedy_and_never_gives_a_cycle(units):
    gains = []
    for seed in range(15):
        problem = random_problem(seed, units, size=25)
        start = greedy(problem)
        improved = improve(problem, start)
        assert is_valid(improved)
        gains.append(problem.cost(start) - problem.cost(improved))
    assert min(gains) >= 0
    assert max(gains) > 0


def test_greedy_is_never_cyclic_nor_above_the_input():
    for seed in range(60):
        problem = random_problem(seed, size=30)
        written = problem.needed({vertex: choices[0] for vertex, choices in problem.choices.items()})
        for selection in (greedy(problem), solve(problem, budget=0)):
            assert is_valid(selection)
            assert problem.cost(selection) <= problem.cost(written)


def tagged(choices, roots):
    tags = itertools.count()
    numbered = {vertex: [each._replace(tag=next(tags)) for each in own] for vertex, own in enumerate(choices)}
    return Problem(numbered, roots, [0] * len(choices))


def test_work_that_pays_only_when_shared_is_found():
    shared = [Choice((), 10.0)]
    user = [Choice((), 4.0, written=True), Choice((0,), 0.0)]
    problem = tagged([shared, user, user, user], (1, 2, 3))
    assert (problem.cost(greedy(problem)), problem.cost(solve(problem))) == (12, 10)


def test_two_effects_never_end_one_state():
    entry = [Choice((), 0.0, written=True)]
    first = [Choice((0,), 5.0, written=True, ends=0)]
    load = [Choice((1,), 1.0, written=True, reads=1)]
    second = [Choice((1,), 5.0, written=True, ends=1), Choice((0,), 1.0, ends=0)]
    exit = [Choice((3, 2), 0.0, written=True, ends=3)]
    assert solve(tagged([entry, first, load, second, exit], (4,)))[3].ends == 1


def test_a_load_never_follows_the_end_of_its_state():
    entry = [Choice((), 0.0, written=True)]
    store = [Choice((0,), 1.0, written=True, ends=0)]
    index = [Choice((1,), 1.0, written=True, reads=1)]
    load = [Choice((1, 2), 5.0, written=True, reads=1), Choice((0, 2), 1.0, reads=0)]
    exit = [Choice((1, 3), 0.0, written=True, ends=1)]
    assert solve(tagged([entry, store, index, load, exit], (4,)))[3].reads == 1


def _run_highs_on_three_threads():
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 3)
    highs.addCols(1, [1.0], [1.0], [2.0], 0, [], [], [])
    return highs.run().name


def _solve_with_highs():
    problem = random_problem(0)
    return problem.cost(improve(problem, None))


@pytest.mark.parametrize("order", list(itertools.permutations([_run_highs_on_three_threads, _solve_with_highs])))
def test_highs_is_shared_with_a_user_of_another_thread_count(order):
    with ThreadPoolExecutor(1) as fresh_thread:
        assert {fresh_thread.submit(each).result() for each in order} == {"kOk", best_cost(random_problem(0))}


@pytest.mark.parametrize("method", ["setOptionValue", "addCols", "addRows", "run"])
def test_a_failure_of_highs_is_an_error(method, monkeypatch):
    monkeypatch.setattr(highspy.Highs, method, lambda *_: highspy.HighsStatus.kError)
    with pytest.raises(EqsatError, match=f"HiGHS failed in {method}"):
        _solve_with_highs()
