"""Exports, read by egglog's own parser and runner in a process without eqsat."""

import json
import math
import re
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from egglog import bindings

import eqsat
from eqsat.cli import main
from eqsat.egraph import schema
from eqsat.pipeline import pieces

ROOT = Path(__file__).parents[2]
RUNNER = """
import json, sys
from egglog import bindings

def run(program):
    graph = bindings.EGraph()
    try:
        graph.parse_and_run_program(program)
    except bindings.EggSmolError as error:
        return str(error)
    tables = {name: table.rows for name, table in graph.freeze().functions.items() if name.endswith("Op")}
    return {name: [len(rows), len({row.output for row in rows})] for name, rows in tables.items() if rows}

print(json.dumps([run(program) for program in json.load(sys.stdin)]))
assert "eqsat" not in sys.modules
"""
HOSTILE = r'"x\0A(panic \"no\") ;\\"'
LOOP = f"""
func.func @{HOSTILE}(%x: tensor<2x3xi32>, %n: index) -> tensor<2x3xi32> {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %odd = tosa.clz %x {{note = {HOSTILE}}} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%y = %odd) -> tensor<2x3xi32> {{
    %0 = tosa.transpose %y {{perms = array<i32: 1, 0>}} : (tensor<2x3xi32>) -> tensor<3x2xi32>
    %1 = tosa.transpose %0 {{perms = array<i32: 1, 0>}} : (tensor<3x2xi32>) -> tensor<2x3xi32>
    %2 = "my.effect"(%1) : (tensor<2x3xi32>) -> tensor<2x3xi32>
    scf.yield %2 : tensor<2x3xi32>
  }}
  return %sum : tensor<2x3xi32>
}}
func.func @one() -> i32 {{
  %0 = arith.constant 1 : i32
  return %0 : i32
}}"""


def folded(x):
    return np.concatenate([x.T.T, x, x]) + np.flip(x * 0 + np.arange(4), 1)[:1]


def crowded(x):
    for _ in range(12):
        x = np.tanh(x.T.reshape(8, 4, 2).transpose(2, 0, 1).reshape(8, 8)) + x.T
    return x


SATURATIONS = {
    "views": lambda: eqsat.saturate(ROOT / "examples/transposes.mlir"),
    "refinement": lambda: eqsat.saturate(ROOT / "examples/requantize.mlir"),
    "memory": lambda: eqsat.saturate(ROOT / "examples/select_a_head.mlir"),
    "folding": lambda: eqsat.saturate(eqsat.trace(lambda x: x + np.flip(x * 0 + np.arange(4)), "tensor<2x4xi32>")),
    "lists": lambda: eqsat.saturate(eqsat.trace(folded, "tensor<2x4xi32>")),
    "regions": lambda: eqsat.saturate(LOOP),
    "cut short": lambda: eqsat.saturate(eqsat.trace(crowded, "tensor<8x8xf32>"), limits=eqsat.Limits(nodes=400)),
    "unsearched": lambda: eqsat.saturate(ROOT / "examples/transposes.mlir", limits=eqsat.Limits(ops=0)),
}


def by_stock_egglog(programs):
    command = [sys.executable, "-I", "-c", RUNNER]
    return json.loads(
        subprocess.run(command, input=json.dumps(programs), capture_output=True, text=True, check=True).stdout
    )


def census(snapshot):
    """For each kind of node, how many there are, and in how many classes."""
    nodes = [(schema.table(type(node.kind)), eclass) for eclass, own in enumerate(snapshot.nodes) for node in own]
    classes = Counter(table for table, _ in set(nodes))
    return {table: [count, classes[table]] for table, count in Counter(table for table, _ in nodes).items()}


def assert_reaches_the_same_egraphs(saturations):
    units = [unit for each in saturations for unit in each._egraphs.units]
    found = by_stock_egglog([export.egg for each in saturations for export in each.export()])
    for tables, unit in zip(found, units, strict=True):
        assert isinstance(tables, dict), tables
        assert {name: each for name, each in tables.items() if name not in ("LinkOp", "EndOp")} == census(unit.snapshot)


def test_stock_egglog_reaches_the_same_egraph():
    assert_reaches_the_same_egraphs([SATURATIONS[name]() for name in ("refinement", "folding", "regions")])


@pytest.mark.soak
def test_the_same_on_the_stored_kernels_and_hard_cases():
    paths = [
        *ROOT.glob("benchmarks/tpu/stored/kernels/*.mlir"),
        *ROOT.glob("tests/missed/*"),
        *ROOT.glob("tests/traps/*"),
    ]
    texts = (path.read_text().split("// -----")[0] for path in sorted(paths))
    assert_reaches_the_same_egraphs([*(make() for make in SATURATIONS.values()), *map(eqsat.saturate, texts)])


@pytest.mark.soak
def test_the_checks_fail_without_what_python_answered():
    def without(name, answer):
        [export] = SATURATIONS[name]().export()
        return re.sub(rf"(?m)^\({answer}.*$", "", export.egg)

    for error in by_stock_egglog([without("views", r"answer-\d"), without("folding", "union")]):
        assert "Check failed" in error


@pytest.mark.soak
def test_each_function_and_piece_has_an_export(monkeypatch):
    assert [each.function for each in eqsat.saturate(LOOP).export()] == ['x\n(panic "no") ;\\', "one"]
    monkeypatch.setattr(pieces, "MAX_WHOLE", 8)
    monkeypatch.setattr(pieces, "_PIECE", 8)
    saturation = eqsat.saturate(eqsat.trace(lambda x: sum(np.exp(x.T * n).T for n in range(4)), "tensor<2x4xf32>"))
    assert (
        [each.function for each in saturation.export()]
        == ["traced"] * len(saturation._egraphs.cuts[0][1])
        != ["traced"]
    )
    assert_reaches_the_same_egraphs([saturation])


def least_tree_cost(graph):
    """As extraction-gym's bottom-up extractor finds it."""
    nodes, best = graph["nodes"], {}
    for _ in graph["class_data"]:
        for node in nodes.values():
            cost = node["cost"] + sum(best.get(nodes[child]["eclass"], math.inf) for child in node["children"])
            best[node["eclass"]] = min(cost, best.get(node["eclass"], math.inf))
    return sum(best[root] for root in graph["root_eclasses"])


@pytest.mark.parametrize("name", ["views", "refinement"])
def test_another_extractor_finds_our_cost_in_the_json(name):
    saturation = SATURATIONS[name]()
    [export] = saturation.export()
    assert least_tree_cost(json.loads(export.json)) == pytest.approx(saturation.extract().cost_after, abs=0.01)


def test_the_json_has_the_fields_that_egglog_writes():
    graph = bindings.EGraph()
    graph.parse_and_run_program("(datatype T (A) (F T)) (F (A))")
    theirs = json.loads(graph.serialize([]).to_json())
    ours = json.loads(SATURATIONS["memory"]().export("tpu-v5e")[0].json)
    assert ours.keys() == theirs.keys()
    assert {key for node in ours["nodes"].values() for key in node} == next(iter(theirs["nodes"].values())).keys()
    assert {node["eclass"] for node in ours["nodes"].values()} == ours["class_data"].keys()


def test_the_command_writes_a_pair_of_files_for_each_egraph(tmp_path, capsys):
    (tmp_path / "in.mlir").write_text(LOOP)
    assert main(["export", str(tmp_path / "in.mlir"), "-o", str(tmp_path / "out")]) == 0
    written = [Path(line).name for line in capsys.readouterr().out.splitlines()]
    assert written == ["0-x__panic__no_____.egg", "0-x__panic__no_____.json", "1-one.egg", "1-one.json"]
    assert (tmp_path / "out/1-one.json").read_text() == eqsat.saturate(LOOP).export()[1].json


def test_the_example(capfd):
    runpy.run_path(str(ROOT / "examples/stock_egglog.py"))
    assert re.search(r"\(check .*\negglog agrees", capfd.readouterr().out)
