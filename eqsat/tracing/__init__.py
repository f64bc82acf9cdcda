"""Builds a program by running a Python function on typed placeholders, with NumPy's operators and method names."""

from eqsat.tracing.extras import from_block_scaled, program_id, shuffle, to_block_scaled
from eqsat.tracing.functions import trace

__all__ = ["from_block_scaled", "program_id", "shuffle", "to_block_scaled", "trace"]
