"""Views of why eqsat chose a program. Each shows as HTML in a notebook and as text elsewhere."""

from eqsat.explore.alternatives import best, chips
from eqsat.explore.classes import egraph
from eqsat.explore.displays import derivation
from eqsat.explore.misses import why_not
from eqsat.explore.registers import vregs
from eqsat.explore.rules import ablation, activity, interactions
from eqsat.explore.spending import costs

__all__ = ["ablation", "activity", "best", "chips", "costs", "derivation", "egraph", "interactions", "vregs", "why_not"]
