"""From each unit's load to bundles. The calibration fits this same formula, on arrays of kernels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np


def bundles(loads: Sequence[Any], waits: Mapping[str, Any], timing: Mapping[str, float]) -> Any:
    """The busiest unit, a share of the others, and the waits for slow units that nothing hides."""
    latency = sum(count * timing[f"wait_for_{name}"] for name, count in waits.items())
    return (1 - timing["idle_share"]) * np.max(loads, axis=0) + timing["idle_share"] * sum(loads) + latency
