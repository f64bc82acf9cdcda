"""What each op means, in NumPy and ml_dtypes."""

from eqsat.interpret import tpu  # noqa: F401  (enters its meanings)
from eqsat.interpret.call import call
from eqsat.interpret.machine import Machine
from eqsat.interpret.semantics import compute
from eqsat.interpret.values import Buffer, CannotRun, Lanes, Undefined

__all__ = ["Buffer", "CannotRun", "Lanes", "Machine", "Undefined", "call", "compute"]
