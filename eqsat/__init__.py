"""An equality-saturation optimizer for tensor and vector programs."""

from eqsat.egraph.saturation import Limits
from eqsat.evaluation import evaluate
from eqsat.ir import EqsatError, Program
from eqsat.optimizer import Saturation, optimize, saturate
from eqsat.result import Assumption, Result
from eqsat.rulesets import default_rules
from eqsat.sources import parse

__all__ = [
    "Assumption",
    "EqsatError",
    "Limits",
    "Program",
    "Result",
    "Saturation",
    "default_rules",
    "evaluate",
    "optimize",
    "parse",
    "saturate",
]
