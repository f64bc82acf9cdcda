"""Two windows are apart only where their addresses are, and a vector packs lanes that a buffer pads."""

import runpy
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from programs import op_names

import eqsat
from eqsat.checking.rules import check_rule

ROOT = Path(__file__).parents[2]
SEARCH = runpy.run_path(str(ROOT / "benchmarks" / "random_memory.py"))
NAIVE = SEARCH["naive_rules"]()
FAULTS = {
    "load_of_packed_bits": (
        lambda: [np.array([0x21, 0x43, 0x65, 0x07, 0, 0, 0, 0], np.uint8).view(ml_dtypes.int4)],
        [[3, 4]],
        "slice_into_load",
    ),
    "rows_overlap": (lambda: [np.zeros((2, 2), np.int32), [7]], [[0], [7]], "load_past_store"),
    "store_crosses_row": (lambda: [np.zeros((2, 2), np.int32), [1, 2, 3, 4]], [[0, 0], [3, 4]], "load_past_store"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_the_right_values(name):
    arguments, expected, _ = FAULTS[name]
    source = ROOT / "tests" / "faults" / f"{name}.mlir"
    for program in (source, eqsat.optimize(source).mlir):
        assert [each.tolist() for each in eqsat.evaluate(program, *arguments())] == expected


@pytest.mark.parametrize("name", FAULTS)
def test_a_check_blames_the_naive_rule(name):
    report = eqsat.optimize(ROOT / "tests" / "faults" / f"{name}.mlir", rules=NAIVE).check()
    assert f"the first rule at fault is {FAULTS[name][2]}" in str(report)


@pytest.mark.parametrize(
    "name",
    [
        "slice_into_load",
        "store_with_uniform_mask",
        *(pytest.param(name, marks=pytest.mark.soak) for name in ("load_past_store", "load_of_stored")),
    ],
)
def test_check_rule_refutes_the_naive_rule(name):
    assert check_rule(NAIVE[name]).counter_example


def store_between_loads(buffer, stored, loaded, vector="vector<4xi32>"):
    return f"""func.func @f(%m: {buffer}, %x: {vector}, %i: index, %j: index) -> ({vector}, {vector}) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %before = vector.load %m[{loaded}] : {buffer}, {vector}
      vector.store %x, %m[{stored}] : {buffer}, {vector}
      %after = vector.load %m[{loaded}] : {buffer}, {vector}
      return %before, %after : {vector}, {vector}
    }}"""


@pytest.mark.parametrize(
    ("buffer", "stored", "loaded", "loads"),
    [
        ("2x4xi32", "%c0, %j", "%c1, %j", 1),
        ("2x3xi32", "%c0, %j", "%c1, %j", 2),
        ("?x8xi32", "%c0, %c4", "%c1, %c0", 1),
        ("?x?xi32", "%i, %c0", "%i, %c4", 1),
        ("2x?xi32", "%c0, %c0", "%c1, %c0", 2),
        ("2x8xi32, 3", "%c0, %c0", "%c1, %c0", 1),
        ("2x8xi32, #gpu.address_space<workgroup>", "%c0, %c0", "%c1, %c0", 1),
        ("2x8xi32, strided<[16, 1], offset: ?>", "%c0, %c0", "%c1, %c4", 1),
        ("2x8xi32, strided<[-8, 1], offset: 8>", "%c0, %c0", "%c1, %c4", 1),
        ("2x8xi32, strided<[-4, 1], offset: 4>", "%c0, %c0", "%c1, %c4", 2),
        ("2x8xi32, strided<[0, 1]>", "%c0, %c0", "%c1, %c0", 2),
        ("2x8xi32, strided<[?, 1]>", "%c0, %c0", "%c1, %c0", 2),
        ("2x8xi32, affine_map<(i, j) -> (i + j)>", "%c0, %c0", "%c1, %c0", 2),
    ],
)
def test_a_load_passes_a_store_only_where_addresses_differ(buffer, stored, loaded, loads):
    output = eqsat.optimize(store_between_loads(f"memref<{buffer}>", stored, loaded)).mlir
    assert op_names(output).count("vector.load") == loads


@pytest.mark.parametrize(
    ("buffer", "vector", "loads"),
    [
        ("2x4xi32", "2x4xi32", 1),
        ("2x4xi4", "2x4xi4", 1),
        ("2x?xi32", "2x4xi32", 2),
        ("2x4xi32, strided<[3, 1]>", "2x4xi32", 2),
    ],
)
def test_a_store_is_forwarded_unless_it_may_overlap_itself(buffer, vector, loads):
    source = store_between_loads(f"memref<{buffer}>", "%c0, %c0", "%c0, %c0", f"vector<{vector}>")
    assert op_names(eqsat.optimize(source).mlir).count("vector.load") == loads


def test_the_search_finds_faults_only_with_naive_rules():
    wrong, counts = SEARCH["search"](range(30))
    assert not wrong and counts["compared"] >= 10
    assert SEARCH["search"](range(30), rules=NAIVE)[0]
