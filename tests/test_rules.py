"""Every built-in rule fires and holds, without the limits of the schedule.

`-k NAME` picks one, and EQSAT_RULE_BATCHES=N has hypothesis draw N seeds.
"""

import os

import pytest
from growth import with_rewrites
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import eqsat
from eqsat.checking.rules import check_rule
from eqsat.rulesets.schedule import schedule

BATCHES = int(os.environ.get("EQSAT_RULE_BATCHES", 1))
RULES = eqsat.default_rules()


@pytest.mark.parametrize("name", [rule.name for rule in RULES])
def test_rule_fires_and_holds(name, record_property):
    @settings(max_examples=BATCHES, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
    @given(seed=st.integers(0, 2**32))
    def batch(seed):
        # One seed stands for a batch of instances, because an e-graph costs more than the instances in it.
        report = check_rule(RULES[name], instances=10, seed=seed)
        record_property("instances", (name, report.instances))  # for the table that conftest.py prints
        assert report, str(report)
        if name in schedule.sizes or (report.idle and name in schedule.limits):
            rule = RULES[name]
            report = check_rule(with_rewrites(rule, schedule.rewrites(rule, rule.dialects)), instances=10, seed=seed)
            assert report, str(report)
        assert not report.idle, f"{name} fires where it only wraps its left side in ops that do nothing"

    batch()
