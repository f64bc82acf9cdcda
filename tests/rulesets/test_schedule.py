"""Rules say what is true, and the schedule what is worth trying."""

import inspect

import pytest

import eqsat
from eqsat import explore
from eqsat.dsl import Ints, RuleSet, Value, rewrite, transpose
from eqsat.egraph.rules import Size
from eqsat.egraph.scheduling import as_guards
from eqsat.lifting.pushing import lifting_rules
from eqsat.rulesets.schedule import schedule

RULES = eqsat.default_rules()


def test_no_built_in_rule_has_a_guard_about_profit():
    guards = {
        (rule.name, name) for rule in (*RULES, *lifting_rules()) for each in rule.rewrites for name in each.guards
    }
    assert guards
    assert [each for each in guards if each[1].startswith("useful")] == []


def test_the_schedule_names_only_rules_that_exist():
    assert {*schedule.turns, *schedule.limits, *schedule.sizes, *schedule.skipped} <= {rule.name for rule in RULES}


def test_each_limit_applies_to_each_rule_that_it_names():
    idle = [
        (name, limit.test.__name__)
        for name, limits in schedule.limits.items()
        for limit in limits
        if not any(as_guards([limit.test], each) for each in RULES[name].rewrites)
    ]
    assert idle == []


def test_each_size_is_bound():
    def has_size(rule):
        return any(each.annotation is Size for each in inspect.signature(rule.function).parameters.values())

    assert set(schedule.sizes) == {rule.name for rule in RULES if has_size(rule)}


@pytest.mark.parametrize(("rows", "fires"), [(4, True), (16, False)])
def test_a_users_own_limit_holds(rows, fires):
    mine = RuleSet()

    @mine.rule
    def back_again(x: Value, p: Ints):
        return rewrite(transpose(transpose(x, p), p), to=x).when(is_matrix=x.rank == 2, useful_small=x.shape[0] < 8)

    result = eqsat.optimize(eqsat.trace(lambda x: x.T.T, f"tensor<{rows}x8xf32>"), rules=mine)
    assert ("transpose" not in result.mlir) == fires
    assert [each.failed_guards for each in explore.why_not(result, back_again)] == [("useful_small",)] * (not fires)
