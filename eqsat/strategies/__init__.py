"""Hypothesis strategies, for testing a rule or a pass of your own. See docs/testing.md."""

from eqsat.strategies.rules import Firing, firings
from eqsat.strategies.running import Inputs, assert_same, inputs
from eqsat.strategies.texts import programs, types, views

__all__ = ["Firing", "Inputs", "assert_same", "firings", "inputs", "programs", "types", "views"]
