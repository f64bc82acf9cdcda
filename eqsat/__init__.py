"""An equality-saturation optimizer for tensor and vector programs."""

from eqsat import pallas
from eqsat.batch import optimize_many
from eqsat.egraph.saturation import Limits
from eqsat.evaluation import evaluate
from eqsat.ir import EqsatError, Program
from eqsat.lifting import Launch, blockify
from eqsat.optimizer import Saturation, optimize, saturate
from eqsat.result import Assumption, Result
from eqsat.rulesets import default_rules
from eqsat.sources import parse
from eqsat.tracing import trace

__all__ = [
    "Assumption",
    "EqsatError",
    "Launch",
    "Limits",
    "Program",
    "Result",
    "Saturation",
    "blockify",
    "default_rules",
    "evaluate",
    "optimize",
    "optimize_many",
    "pallas",
    "parse",
    "saturate",
    "trace",
]
