"""What a compiler fuses is a node of its own, so that no node's cost depends on its neighbour."""

from eqsat.egraph.expressions import Ints
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import State, Value, Window, load, shape_cast, store

fusions = RuleSet("fusions", dialects=["tpu"], fusions=True)


@fusions.rule
def shape_cast_fuses_into_store(state: State, x: Value, shape: Ints, buffer: Value, window: Window) -> Rewrite:
    """A store takes its elements in row-major order, whatever their shape."""
    return rewrite(store(state, shape_cast(x, shape), buffer, window), to=store(state, x, buffer, window))


@fusions.rule
def shape_cast_fuses_into_load(state: State, buffer: Value, window: Window, loaded: Ints, shape: Ints) -> Rewrite:
    """A load gives its elements in row-major order, in any shape."""
    return rewrite(shape_cast(load(state, buffer, window, loaded), shape), to=load(state, buffer, window, shape))
