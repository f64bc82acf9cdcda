"""What each kind means to the solver: its type, and each result as a function of its index. Files are as in ir/ops."""

from eqsat.proving.meanings import (  # noqa: F401
    boxes,
    compute,
    convolution,
    extended,
    hlo,
    layout,
    packing,
    positions,
    products,
    reductions,
    sliding,
    sources,
    tensor_parts,
    tensor_shapes,
    tpu,
    triton,
)
from eqsat.proving.meanings.table import HINTS, MEANINGS, TWINS

__all__ = ["HINTS", "MEANINGS", "TWINS"]
