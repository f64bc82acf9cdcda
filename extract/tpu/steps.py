"""What each step of the model uses of a chip's units."""

import functools
import re
from collections.abc import Mapping

from eqsat.extract.target import Unpriced
from eqsat.extract.tpu import constants

# No calibration kernel takes these, or a calibrated step at another width. Each counts as one VALU slot.
_UNCALIBRATED = re.compile(r"spread_lanes|gather_lanes|refold_unaligned_(in|out)_(8|16|32)")
_WIDTH = re.compile(r"_(8|16|32)$")
_CALIBRATED_AT_SOME_WIDTH = {_WIDTH.sub("_", step) for step, _ in constants.USES if _WIDTH.search(step)}


@functools.cache
def uses(step: str, chip: str) -> Mapping[str, float]:
    """Slots, by unit."""
    column = constants.CHIPS.index(chip)
    if found := {unit: amounts[column] for (name, unit), amounts in constants.USES.items() if name == step}:
        return found
    if _UNCALIBRATED.fullmatch(step) or (_WIDTH.search(step) and _WIDTH.sub("_", step) in _CALIBRATED_AT_SOME_WIDTH):
        return {"valu": 1.0}
    raise Unpriced(f"the TPU model has no step {step!r}; see extract/tpu/steps.py")
