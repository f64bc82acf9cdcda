"""The TPU targets."""

from eqsat.extract.tpu.chips import CHIPS
from eqsat.extract.tpu.target import Tpu

__all__ = ["CHIPS", "Tpu"]
