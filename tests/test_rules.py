"""Every built-in rule fires and holds, without the limits of the schedule.

`-k NAME` picks one, and EQSAT_RULE_BATCHES=N tries N seeds.
"""

import os

import pytest
from growth import with_rewrites
from hypothesis import given, settings

import eqsat
from eqsat import strategies
from eqsat.checking.rules import check_rule
from eqsat.rulesets.schedule import schedule

BATCHES = int(os.environ.get("EQSAT_RULE_BATCHES", 1))
RULES = eqsat.default_rules()
NAMES = [rule.name for rule in RULES]


@pytest.mark.parametrize("name", NAMES)
def test_rule_fires_and_holds(name, record_property):
    rule = RULES[name]
    for seed in range(BATCHES):
        report = check_rule(rule, instances=10, seed=seed)
        record_property("instances", (name, report.instances))  # for the table that conftest.py prints
        assert report, str(report)
        if name in schedule.sizes or (report.idle and name in schedule.limits):
            report = check_rule(with_rewrites(rule, schedule.rewrites(rule, rule.dialects)), instances=10, seed=seed)
            assert report, str(report)
        assert not report.idle, f"{name} fires where it only wraps its left side in ops that do nothing"


@pytest.mark.soak
@pytest.mark.parametrize("name", NAMES)
def test_rule_holds_where_hypothesis_looks(name):
    @settings(max_examples=30)
    @given(strategies.firings(RULES[name]))
    def holds(firing):
        assert firing

    holds()
