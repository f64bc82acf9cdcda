"""From each unit's load to bundles. The calibration fits this same formula, on arrays of kernels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from eqsat.extract.tpu.chips import UNITS

_WAITING_UNITS = ("xlu", "mxu")


def bundles(loads: Sequence[Any], waits: Mapping[str, Any], timing: Mapping[str, float]) -> Any:
    """The busiest unit and a share of the others. A latency delays its own unit in full, and the rest in part."""
    latency = sum(count * timing[f"wait_for_{name}"] for name, count in waits.items())
    exposed = [1 if unit in _WAITING_UNITS else timing["exposed_share"] for unit in UNITS]
    busiest = np.max([load + share * latency for load, share in zip(loads, exposed, strict=True)], axis=0)
    return (1 - timing["idle_share"]) * busiest + timing["idle_share"] * (sum(loads) + latency)
