"""Runs programs: control flow and memory, around what each kind says that it computes."""

from eqsat.interpret.call import call
from eqsat.interpret.machine import Machine, compute
from eqsat.interpret.values import Buffer
from eqsat.ir.errors import CannotRun, Undefined
from eqsat.ir.lanes import Lanes

__all__ = ["Buffer", "CannotRun", "Lanes", "Machine", "Undefined", "call", "compute"]
