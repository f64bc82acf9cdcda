"""Index maps: which element of its source each element of a view is. Only numbers are seen here, never programs."""

from eqsat.ir.views.maps import IndexMap

__all__ = ["IndexMap"]
