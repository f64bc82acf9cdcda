"""Every built-in rule fires and holds. `-k NAME` picks one, and `eqsat check-rules` tries many more instances."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import eqsat
from eqsat.checking.rules import check_rule

RULES = eqsat.default_rules()


@pytest.mark.parametrize("name", [rule.name for rule in RULES])
@settings(max_examples=1, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
@given(seed=st.integers(0, 2**32))
def test_rule_fires_and_holds(name, seed):
    # One seed stands for a batch of instances, because an e-graph costs more than the instances in it.
    report = check_rule(RULES[name], instances=20, seed=seed)
    assert report, str(report)
