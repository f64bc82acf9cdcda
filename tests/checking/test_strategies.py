import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from checking.false_rules import false
from hypothesis import find, given, settings
from hypothesis import strategies as st

import eqsat
from eqsat import strategies
from eqsat.dsl import Ints, RuleSet, Value, rewrite, transpose
from eqsat.ir import ops
from eqsat.ir.kind import Layout

SEARCH = settings(max_examples=500)
ADDS_ZERO = """func.func @f(%x: vector<3xf32>) -> vector<3xf32> {
  %0 = arith.constant dense<0.0> : vector<3xf32>
  %1 = arith.addf %x, %0 : vector<3xf32>
  return %1 : vector<3xf32>
}"""
COPIES = """func.func @f(%a: memref<4xi32>, %b: memref<4xi32>, %x: vector<2xi32>) -> vector<2xi32> {
  %c = arith.constant 0 : index
  STORE
  %0 = vector.load %b[%c] : memref<4xi32>, vector<2xi32>
  LATER
  return %0 : vector<2xi32>
}"""
STORE = "vector.store %x, %a[%c] : memref<4xi32>, vector<2xi32>"


def differ(before, after, inputs):
    try:
        strategies.assert_same(before, after, inputs)
    except AssertionError:
        return True
    return False


def steps(text):
    return eqsat.parse(text).functions["main"].blocks[0].ops[:-1]


def test_the_manuals_two_tests_pass():
    page = (Path(__file__).parents[2] / "docs/testing.md").read_text()
    namespace = {"__name__": "example"}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), namespace)
    namespace["test_my_pass"]()
    namespace["test_my_rule"]()


@pytest.mark.parametrize(
    "dialect", ["vector", *(pytest.param(each, marks=pytest.mark.soak) for each in ("tosa", "tpu", "stablehlo"))]
)
def test_programs_run_on_their_inputs(dialect):
    pytest.importorskip("jaxlib")

    @settings(max_examples=5)
    @given(strategies.programs(dialect) | strategies.views(dialect), st.data())
    def runs(program, data):
        inputs = data.draw(strategies.inputs(program))
        first, second = ([np.asarray(x).tobytes() for x in eqsat.evaluate(program, *inputs)] for _ in range(2))
        assert first == second

    runs()


def test_a_program_shrinks_to_the_op_that_matters():
    mine = [false["add_positive_zero"]]
    program = find(strategies.programs("vector", mine), lambda text: "arith.addf" in text, settings=SEARCH)
    assert len(steps(program)) <= 2
    assert all(op.results[0].type.size == 1 for op in steps(program))


@pytest.mark.soak
@pytest.mark.parametrize("dialect", ["tosa", "vector"])
def test_views_are_chains_of_layout_ops(dialect):
    def chain(text):
        return [op for op in steps(text) if op.operands]

    found = chain(find(strategies.views(dialect), lambda text: len(chain(text)) >= 3, settings=SEARCH))
    assert len(found) == 3
    assert all(isinstance(op.kind, Layout) for op in found)
    assert [op.operands for op in found[1:]] == [op.results for op in found[:-1]]


@pytest.mark.soak
def test_inputs_shrink_to_the_lane_that_matters():
    dropped = ADDS_ZERO.replace("return %1", "return %x")
    [x] = find(strategies.inputs(ADDS_ZERO), lambda inputs: differ(ADDS_ZERO, dropped, inputs), settings=SEARCH)
    assert np.signbit(x[x != [1, 2, 3]]).tolist() == [True]


@pytest.mark.soak
def test_buffers_overlap():
    before, after = (
        COPIES.replace(one, STORE).replace(other, "") for one, other in (("STORE", "LATER"), ("LATER", "STORE"))
    )
    a, b, _ = find(strategies.inputs(before), lambda inputs: differ(before, after, inputs), settings=SEARCH)
    assert np.shares_memory(a, b)


def test_poison_is_drawn_only_on_request():
    def is_masked(inputs):
        return any(map(np.ma.isMaskedArray, inputs))

    assert is_masked(find(strategies.inputs(ADDS_ZERO, poison=True), is_masked, settings=SEARCH))
    given(strategies.inputs(ADDS_ZERO))(lambda inputs: np.testing.assert_(not is_masked(inputs)))()


def test_new_undefined_behaviour_and_a_new_signature_fail():
    before = "func.func @f(%x: i8, %y: i8) -> i8 { return %x : i8 }"
    inputs = find(strategies.inputs(before), lambda inputs: True)
    with pytest.raises(AssertionError, match="only the program after is undefined"):
        strategies.assert_same(before, before.replace("return", "%0 = arith.divui %x, %y : i8 return"), inputs)
    with pytest.raises(AssertionError, match=r"takes \(i8, i8\) before"):
        strategies.assert_same(before, before.replace("%y: i8", "%y: f32"), inputs)


@pytest.mark.parametrize("name", [pytest.param("add_positive_zero", marks=pytest.mark.soak), "tail_mask_with_or"])
def test_hypothesis_refutes_a_false_rule_by_itself(name):
    firing = find(strategies.firings(false[name]), lambda firing: not firing, settings=SEARCH)
    assert max(each.size for each in firing.inputs) == 1
    before, after = (eqsat.evaluate(firing.mlir, *firing.inputs, function=side)[0] for side in ("before", "after"))
    assert before.tobytes() != after.tobytes()
    assert firing.counter_example.reason in repr(firing)


def test_a_type_is_one_that_trace_takes():
    type = find(strategies.types("vector", "i8"), lambda text: text.count("x") > 1)
    assert type == "vector<1x1xi8>"
    assert any(isinstance(op.kind, ops.Binary) for op in eqsat.trace(lambda x: x + x, type).body.walk())


def test_bad_arguments_are_named(monkeypatch):
    @RuleSet().rule
    def impossible(x: Value, p: Ints):
        return rewrite(transpose(x, p), to=x).when(negative_rank=x.rank < 0)

    monkeypatch.setattr("eqsat.checking.rules._LAST_RESORT", 40)
    for make, message in [
        (lambda: strategies.programs("linalg"), "unknown dialect 'linalg'; choose from tosa"),
        (lambda: strategies.types("array"), "unknown container"),
        (lambda: strategies.types(element="float32"), "unknown element type"),
        (lambda: strategies.firings(len), "firings takes a rule"),
        (lambda: strategies.firings(impossible), "no instance met the guard negative_rank"),
        (lambda: strategies.assert_same(ADDS_ZERO, ADDS_ZERO, [np.zeros(3)]), "what strategies.inputs draws"),
    ]:
        with pytest.raises(eqsat.EqsatError, match=message):
            make()


def test_only_shrinking_imports_hypothesis_and_it_leaves_no_files(tmp_path):
    script = f"""
import sys, eqsat
from eqsat.dsl import *
result = eqsat.optimize({ADDS_ZERO.replace("<0.0>", "<-0.0>")!r})
assert result.check().agreed and eqsat.check_rule(eqsat.default_rules()["unary_twice"], instances=1)
assert "hypothesis" not in sys.modules
@RuleSet().rule
def wrong(x: Value):
    return rewrite(apply("negf", x), to=x)
assert not eqsat.check_rule(wrong, instances=1) and "hypothesis" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []
