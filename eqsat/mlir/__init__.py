"""MLIR to and from Program."""

from eqsat.mlir.dialects import speller, spelling, usable_dialects
from eqsat.mlir.inlining import with_calls_inlined
from eqsat.mlir.reader import read, read_type
from eqsat.mlir.writer import write

__all__ = ["read", "read_type", "speller", "spelling", "usable_dialects", "with_calls_inlined", "write"]
