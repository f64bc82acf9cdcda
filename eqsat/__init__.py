"""An equality-saturation optimizer for tensor and vector programs."""

import importlib
from typing import TYPE_CHECKING, Any

from eqsat.batch import optimize_many
from eqsat.egraph.saturation import Limits
from eqsat.evaluation import evaluate
from eqsat.ir import EqsatError, Program
from eqsat.optimizer import Saturation, optimize, saturate
from eqsat.result import Assumption, Result
from eqsat.rulesets import default_rules
from eqsat.sources import parse

if TYPE_CHECKING:
    from eqsat import dsl, explore, pallas
    from eqsat.checking.cases import CounterExample
    from eqsat.checking.results import CheckReport
    from eqsat.checking.rules import RuleReport, check_rule
    from eqsat.lifting import Launch, blockify
    from eqsat.tracing import trace

__all__ = [
    "Assumption",
    "CheckReport",
    "CounterExample",
    "EqsatError",
    "Launch",
    "Limits",
    "Program",
    "Result",
    "RuleReport",
    "Saturation",
    "blockify",
    "check_rule",
    "default_rules",
    "dsl",
    "evaluate",
    "explore",
    "optimize",
    "optimize_many",
    "pallas",
    "parse",
    "saturate",
    "trace",
]

# Imported on first use, so that `eqsat opt` starts quickly.
_HOMES = {
    "CheckReport": "checking.results",
    "CounterExample": "checking.cases",
    "RuleReport": "checking.rules",
    "check_rule": "checking.rules",
    "Launch": "lifting",
    "blockify": "lifting",
    "trace": "tracing",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'eqsat' has no attribute {name!r}")
        module = importlib.import_module(f"eqsat.{_HOMES.get(name, name)}")
        return getattr(module, name) if name in _HOMES else module

    def __dir__() -> list[str]:
        return __all__
