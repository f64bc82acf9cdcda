"""An equality-saturation optimizer for tensor and vector programs."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from eqsat.showing import Showable, Shown

if TYPE_CHECKING:
    from eqsat import dsl, explore, jax, pallas, strategies, tracing
    from eqsat.api.batch import optimize_many
    from eqsat.api.blockifying import blockify
    from eqsat.api.evaluation import evaluate
    from eqsat.api.optimizing import Saturation, optimize, saturate
    from eqsat.api.result import Result
    from eqsat.checking.cases import CounterExample
    from eqsat.checking.results import CheckReport
    from eqsat.checking.rules import RuleReport, check_rule
    from eqsat.egraph.saturation import Limits
    from eqsat.equivalence import Equivalence, equivalent
    from eqsat.extract.described import Target
    from eqsat.ir import EqsatError, Program
    from eqsat.ir.public import Op, Type
    from eqsat.lifting import Launch
    from eqsat.pipeline.outcome import Assumption
    from eqsat.pipeline.sources import parse
    from eqsat.proving.rules import Proof, prove_rule
    from eqsat.rulesets import default_rules
    from eqsat.tracing import trace

__all__ = [
    "Assumption",
    "CheckReport",
    "CounterExample",
    "EqsatError",
    "Equivalence",
    "Launch",
    "Limits",
    "Op",
    "Program",
    "Proof",
    "Result",
    "RuleReport",
    "Saturation",
    "Target",
    "Type",
    "blockify",
    "check_rule",
    "default_rules",
    "dsl",
    "equivalent",
    "evaluate",
    "explore",
    "jax",
    "optimize",
    "optimize_many",
    "pallas",
    "parse",
    "prove_rule",
    "saturate",
    "strategies",
    "trace",
    "tracing",
]

# Imported on first use, so that the command starts quickly, and is ready for Ctrl-C before anything slow.
_HOMES = {
    "Assumption": "pipeline.outcome",
    "CheckReport": "checking.results",
    "CounterExample": "checking.cases",
    "EqsatError": "ir",
    "Equivalence": "equivalence",
    "Launch": "lifting",
    "Limits": "egraph.saturation",
    "Op": "ir.public",
    "Program": "ir",
    "Proof": "proving.rules",
    "Result": "api.result",
    "RuleReport": "checking.rules",
    "Saturation": "api.optimizing",
    "Target": "extract.described",
    "Type": "ir.public",
    "blockify": "api.blockifying",
    "check_rule": "checking.rules",
    "default_rules": "rulesets",
    "equivalent": "equivalence",
    "evaluate": "api.evaluation",
    "optimize": "api.optimizing",
    "optimize_many": "api.batch",
    "parse": "pipeline.sources",
    "prove_rule": "proving.rules",
    "saturate": "api.optimizing",
    "trace": "tracing",
}

# In a clone, `extract/` and `rulesets/` lie beside this folder. Only installing moves them into it.
if not os.path.isdir(os.path.join(__path__[0], "extract")):
    __path__.append(os.path.dirname(__path__[0]))


def _view_of(thing: object) -> Showable:
    from eqsat.explore.displays import view_of

    return view_of(thing)


Shown._view_of = _view_of

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in (*__all__, "extract", "rulesets"):
            raise AttributeError(f"module 'eqsat' has no attribute {name!r}")
        module = importlib.import_module(f"eqsat.{_HOMES.get(name, name)}")
        return getattr(module, name) if name in _HOMES else module

    def __dir__() -> list[str]:
        return __all__
