"""Blockifies Triton kernels: runs consecutive programs of a launch as one, along a new leading axis."""

from eqsat.lifting.driver import blockify
from eqsat.lifting.launch import Launch

__all__ = ["Launch", "blockify"]
