"""The checker solves guards in Python, and loads what it finds into egglog. The two must compute alike."""

import itertools

import pytest
from egglog import bindings

from eqsat.egraph import arithmetic

EDGES = (0, 1, -1, 3, 63, 64, 2**32, 2**63 - 1, -(2**63))


@pytest.mark.parametrize("name", ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "min", "max"])
def test_python_fails_just_where_egglog_does(name):
    pairs = list(itertools.product(EDGES, repeat=2))
    graph = bindings.EGraph()
    graph.parse_and_run_program(
        "(relation given (i64 i64)) (relation found (i64 i64 i64))"
        + "".join(f"(given {a} {b})" for a, b in pairs)
        + f"(rule ((given a b) (= c ({name} a b))) ((found a b c))) (run 1)"
    )
    expected = set()
    for a, b in pairs:
        try:
            expected.add((a, b, arithmetic.FUNCTIONS[name](a, b)))
        except arithmetic.UNDEFINED:
            continue
    assert {tuple(map(graph.value_to_i64, row.inputs)) for row in graph.freeze().functions["found"].rows} == expected
