"""A view that keeps some axes whole, on the other side of an op that changes only their extents."""

from eqsat.egraph.computed import computed
from eqsat.egraph.expressions import Ints
from eqsat.egraph.view_terms import View
from eqsat.ir.views import crossings

places_of = computed(Ints)(crossings.places_of)
origins_of = computed(Ints)(crossings.origins_of)
resized = computed(View)(crossings.resized)
