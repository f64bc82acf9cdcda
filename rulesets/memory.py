"""Loads and stores. Two buffers may always alias, so these rules look past an access only within one buffer."""

from eqsat.egraph.expressions import Condition, Ints, Text, count_up
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import State, Value, Window, load, slice_, store, times
from eqsat.rulesets.shapes import plus

memory = RuleSet("memory")


def apart(one: Window, other: Window) -> Condition:
    """Whether two windows with the same dynamic part are disjoint along some axis."""

    def ends_before(first: Window, second: Window) -> Condition:
        return count_up(first.sizes.length).any(
            lambda i: first.offsets[i] + (first.sizes[i] - 1) * first.strides[i] < second.offsets[i]
        )

    return ends_before(one, other) | ends_before(other, one)


@memory.rule
def slice_into_load(state: State, buffer: Value, window: Window, starts: Ints, sizes: Ints) -> Rewrite:
    """Loads only the part that is used."""
    narrower = window._replace(offsets=plus(window.offsets, times(starts, window.strides)), sizes=sizes)
    return rewrite(slice_(load(state, buffer, window), starts, sizes), to=load(state, buffer, narrower)).when(
        not_empty=sizes.product > 0
    )


@memory.rule
def load_of_stored(state: State, x: Value, buffer: Value, window: Window, shape: Ints, container: Text) -> Rewrite:
    """A load gives what was just stored there."""
    return rewrite(load(store(state, x, buffer, window), buffer, window, shape, container), to=x).when(
        same_type=(x.shape == shape) & (x.container == container)
    )


@memory.rule
def load_past_store(
    state: State,
    x: Value,
    buffer: Value,
    window: Window,
    offsets: Ints,
    strides: Ints,
    sizes: Ints,
    shape: Ints,
    container: Text,
) -> Rewrite:
    """A load does not see a store to another part of the buffer."""
    other = window._replace(offsets=offsets, strides=strides, sizes=sizes)
    lhs = load(store(state, x, buffer, other), buffer, window, shape, container)
    return rewrite(lhs, to=load(state, buffer, window, shape, container)).when(disjoint=apart(window, other))


@memory.rule
def store_overwritten(state: State, old: Value, new: Value, buffer: Value, window: Window) -> Rewrite:
    """A second store to the same place hides the first. A load in between keeps both: that is for extraction."""
    return rewrite(store(store(state, old, buffer, window), new, buffer, window), to=store(state, new, buffer, window))


@memory.rule
def store_of_loaded(state: State, buffer: Value, window: Window, shape: Ints, container: Text) -> Rewrite:
    """Storing what is already there changes nothing."""
    return rewrite(store(state, load(state, buffer, window, shape, container), buffer, window), to=state)
