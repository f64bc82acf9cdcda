import dataclasses

import pytest

import eqsat
from eqsat.dsl import Ints, RuleSet, State, Text, Value, Window, load, rewrite, slice_, store
from eqsat.egraph.rules import Rule
from eqsat.egraph.terms import plus, times
from eqsat.rulesets.addresses import apart

by_index = RuleSet("by_index")  # each takes two indices for two places, and lanes for elements


@by_index.rule
def other_indices_are_elsewhere(state: State, x: Value, buffer: Value, window: Window, offsets: Ints, shape: Ints):
    written = window._replace(offsets=offsets)
    late, early = (load(each, buffer, window, shape) for each in (store(state, x, buffer, written), state))
    return rewrite(late, to=early).when(disjoint=apart(window, written))


@by_index.rule
def each_lane_comes_back(state: State, x: Value, buffer: Value, window: Window, shape: Ints, container: Text):
    lhs = load(store(state, x, buffer, window), buffer, window, shape, container)
    return rewrite(lhs, to=x).when(same_type=(x.shape == shape) & (x.container == container))


@by_index.rule
def a_lane_lies_at_its_index(state: State, buffer: Value, window: Window, starts: Ints, sizes: Ints):
    part = window._replace(offsets=plus(window.offsets, times(starts, window.strides)), sizes=sizes)
    return rewrite(slice_(load(state, buffer, window), starts, sizes), to=load(state, buffer, part))


@by_index.rule
def a_store_writes_no_padding(state: State, buffer: Value, window: Window, shape: Ints):
    return rewrite(store(state, load(state, buffer, window, shape), buffer, window), to=state)


@pytest.fixture
def solver_alone(monkeypatch):
    monkeypatch.setattr("eqsat.checking.rules.RewriteCheck.refute", lambda *_: None)


@pytest.mark.parametrize("name", ["other_indices_are_elsewhere", "each_lane_comes_back", "a_lane_lies_at_its_index"])
def test_a_rule_that_forgets_addresses_is_refuted_by_the_solvers_own_example(name, solver_alone):
    proof = eqsat.prove_rule(by_index[name])
    assert proof.verdict == "refuted" and "memref" in proof.counter_example.mlir


@pytest.mark.soak
def test_a_store_of_what_was_loaded_is_not_proved_harmless_for_packed_lanes():
    """The interpreter's inputs have no bits in their padding, so it cannot confirm this."""
    assert "finds a difference" in eqsat.prove_rule(a_store_writes_no_padding).detail


def test_the_same_rule_holds_in_mosaic():
    assert eqsat.prove_rule(Rule(a_lane_lies_at_its_index.function, "mine", frozenset({"tpu"})))


def test_a_strided_store_needs_its_single_row():
    rule = eqsat.default_rules()["row_store_is_strided"]
    [stated] = rule.rewrites
    mutant = dataclasses.replace(stated, guards={k: v for k, v in stated.guards.items() if k != "one_row"})
    assert eqsat.prove_rule(Rule(lambda: mutant, rule.family, rule.dialects)).verdict == "refuted"
