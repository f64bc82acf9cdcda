"""Loads and stores. Two buffers may alias unless they are known to be distinct."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Condition, Int, Ints, Text
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import concat, load, masked_load, masked_store, slice_, store, times
from eqsat.egraph.values import State, Value, Window
from eqsat.rulesets.addresses import addresses_follow_indices, apart, distinct, each_once, lanes_are_elements
from eqsat.rulesets.mosaic import along, part_of
from eqsat.rulesets.shapes import plus

memory = RuleSet("memory")
regrouping = RuleSet("regrouping", dialects=["tpu"])


@memory.rule
def slice_into_load(state: State, buffer: Value, window: Window, starts: Ints, sizes: Ints) -> Rewrite:
    """Loads only the part that is used."""
    narrower = window._replace(offsets=plus(window.offsets, times(starts, window.strides)), sizes=sizes)
    lhs = slice_(load(state, buffer, window), starts, sizes)
    return rewrite(lhs, to=load(state, buffer, narrower)).when(not_packed=lanes_are_elements(buffer)).even_if_dynamic()


@memory.rule
def load_of_stored(
    state: State, x: Value, buffer: Value, window: Window, shape: Ints, container: Text
) -> Iterator[Rewrite]:
    """A load gives what was just stored there. Packed lanes share a byte, and so would share their poison."""
    lhs = load(store(state, x, buffer, window), buffer, window, shape, container)
    guards = {"same_type": (x.shape == shape) & (x.container == container), "each_once": each_once(buffer, window)}
    yield rewrite(lhs, to=x).when(**guards, lanes_apart=lanes_are_elements(buffer)).even_if_dynamic()
    yield refine(lhs, to=x).when(**guards, packed=~lanes_are_elements(buffer)).even_if_dynamic()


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
    return (
        rewrite(lhs, to=load(state, buffer, window, shape, container))
        .when(disjoint=apart(window, other), no_shared_address=addresses_follow_indices(buffer, window, other))
        .even_if_dynamic()
    )


@memory.rule
def load_past_other_buffer(
    state: State,
    x: Value,
    target: Value,
    place: Window,
    written: Value,
    buffer: Value,
    window: Window,
    shape: Ints,
    container: Text,
    mask: Value,
    fill: Value,
) -> Iterator[Rewrite]:
    """A load does not see a store to a distinct buffer."""
    for after in (store(state, x, target, place), masked_store(state, x, target, written, place)):
        plain = [load(each, buffer, window, shape, container) for each in (after, state)]
        masked = [masked_load(each, buffer, mask, fill, window) for each in (after, state)]
        for late, early in (plain, masked):
            yield rewrite(late, to=early).when(distinct=distinct(buffer, target)).even_if_dynamic()


@memory.rule
def store_past_other_buffer(
    state: State,
    x: Value,
    y: Value,
    z: Value,
    buffer: Value,
    window: Window,
    other: Value,
    place: Window,
    offsets: Ints,
) -> Iterator[Rewrite]:
    """Stores to distinct buffers change places, so that two to one buffer meet: at one place, or in one word."""
    before = store(store(state, x, buffer, window), y, other, place)
    after = store(store(state, y, other, place), x, buffer, window)
    for last in (window, window._replace(offsets=offsets)):
        yield rewrite(store(before, z, buffer, last), to=store(after, z, buffer, last)).when(
            distinct=distinct(buffer, other)
        )


@memory.rule
def store_overwritten(state: State, old: Value, new: Value, buffer: Value, window: Window) -> Rewrite:
    """A second store to the same place hides the first. A load in between keeps both: that is for extraction."""
    return rewrite(store(store(state, old, buffer, window), new, buffer, window), to=store(state, new, buffer, window))


@memory.rule
def store_of_loaded(state: State, buffer: Value, window: Window, shape: Ints, container: Text) -> Rewrite:
    """Storing what is already there changes nothing, unless the store also writes padding."""
    lhs = store(state, load(state, buffer, window, shape, container), buffer, window)
    return rewrite(lhs, to=state).when(not_packed=lanes_are_elements(buffer)).even_if_dynamic()


def _next_to(window: Window, axis: Int, offsets: Ints, sizes: Ints) -> tuple[Window, Window, Condition]:
    """Another window, both together, and whether the other goes on where this one ends."""
    rest = part_of(window, axis, window.sizes[axis], sizes[axis])
    both = part_of(window, axis, 0, window.sizes[axis] + sizes[axis])
    return window._replace(offsets=offsets, sizes=sizes), both, (offsets == rest.offsets) & (sizes == rest.sizes)


@regrouping.rule
def concat_into_stores(state: State, x: Value, y: Value, axis: Int, buffer: Value, window: Window) -> Rewrite:
    """Each part is stored by itself."""
    whole = concat(x, y, axis)
    first = store(state, x, buffer, part_of(window, axis, 0, x.shape[axis]))
    second = store(first, y, buffer, part_of(window, axis, x.shape[axis], y.shape[axis]))
    return rewrite(store(state, whole, buffer, window), to=second).when(not_reshaped=whole.shape == window.sizes)


@regrouping.rule
def row_stores_merge(
    state: State, x: Value, y: Value, buffer: Value, window: Window, offsets: Ints, sizes: Ints
) -> Rewrite:
    """Stores of neighbouring rows of every token are one store, of their lanes side by side."""
    other, both, they_touch = _next_to(window, buffer.rank - 2, offsets, sizes)
    lhs = store(store(state, x, buffer, window), y, buffer, other)
    return rewrite(lhs, to=store(state, concat(x, y, x.rank - 1), buffer, both)).when(
        they_touch=they_touch & (window.strides[-2] > 0),
        alike=(x.shape == y.shape) & (x.container == "vector") & (y.container == "vector"),
        rows_are_lanes=x.shape[-1] == sizes[-2] * sizes[-1],
    )


@regrouping.rule
def concat_of_loads(state: State, buffer: Value, window: Window, axis: Int, offsets: Ints, sizes: Ints) -> Rewrite:
    """Neighbouring windows are one."""
    other, both, they_touch = _next_to(window, axis, offsets, sizes)
    lhs = concat(load(state, buffer, window), load(state, buffer, other), axis)
    return rewrite(lhs, to=load(state, buffer, both)).when(they_touch=they_touch)


@regrouping.rule
def halves_of_vreg_load_together(state: State, buffer: Value, window: Window, offsets: Ints) -> Iterator[Rewrite]:
    """Two loads of neighbouring lanes are slices of one."""
    other, both, they_touch = _next_to(window, buffer.rank - 1, offsets, window.sizes)
    halves, lanes = [load(state, buffer, window), load(state, buffer, other)], window.sizes[-1]
    for at, half in enumerate(halves):
        yield (
            rewrite(half, to=along(load(state, buffer, both), -1, lanes * at, lanes))
            .beside(halves[1 - at])
            .when(they_touch=they_touch)
        )
