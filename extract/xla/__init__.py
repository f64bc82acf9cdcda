"""XLA's CPU back end as a target."""

from eqsat.extract.xla.target import XlaCpu

__all__ = ["XlaCpu"]
