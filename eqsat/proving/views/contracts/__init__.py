"""What each Python function of index maps promises where it gives a result.

A contract takes the function's arguments, and returns what stands for its result in a proof.
"""

from eqsat.proving.views.contracts import crossings, layouts, maps, products
from eqsat.proving.views.contracts.registry import CONTRACTS, DOT_GENERAL, functions, name_of

__all__ = ["CONTRACTS", "DOT_GENERAL", "crossings", "functions", "layouts", "maps", "name_of", "products"]
