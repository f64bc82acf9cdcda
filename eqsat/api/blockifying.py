"""Blockifies Triton kernels."""

from collections.abc import Iterable
from typing import Literal

from eqsat import lifting
from eqsat.api.result import Result
from eqsat.egraph.rules import Rule
from eqsat.egraph.saturation import Limits
from eqsat.extract.target import Target
from eqsat.pipeline.sources import Source


def blockify(
    source: Source,
    n: int | Literal["auto"],
    target: str | Target = "generic",
    numerics: str = "standard",
    *,
    rules: Iterable[Rule] | None = None,
    limits: Limits | None = None,
) -> Result:
    """Makes each Triton kernel run `n` programs as one, then optimizes it. `result.launch` says how to launch it.

    `n` is a power of two, or "auto" for the one with the least cost for each original program.
    """
    return Result(*lifting.blockify(source, n, target, numerics, rules=rules, limits=limits))
