"""What each kind means to the solver: its type, and each result as a function of its index. Files are as in ir/ops."""

from eqsat.proving.meanings import boxes, compute, layout, packing, positions, sources, triton  # noqa: F401
from eqsat.proving.meanings.table import HINTS, MEANINGS, TWINS

__all__ = ["HINTS", "MEANINGS", "TWINS"]
