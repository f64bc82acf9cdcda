"""Masked loads and stores whose mask is the same in every lane."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Condition, Ints, count_up
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import constant, load, masked_load, masked_store, store
from eqsat.egraph.values import State, Value, Window
from eqsat.rulesets.addresses import lanes_are_elements

masks = RuleSet("masks", dialects=["vector"])


def _may_fit(buffer: Value, window: Window) -> Condition:
    """Only a masked access may be out of bounds by its constants alone."""
    _, scales, offsets, strides, sizes = window
    return count_up(buffer.rank).all(
        lambda i: (scales[i] != 0) | ((offsets[i] >= 0) & (offsets[i] + (sizes[i] - 1) * strides[i] < buffer.shape[i]))
    )


@masks.rule
def load_with_uniform_mask(state: State, buffer: Value, other: Value, window: Window, shape: Ints) -> Iterator[Rewrite]:
    """It loads every lane, or none."""
    on, off = (masked_load(state, buffer, constant("vector", "i1", shape, bits), other, window) for bits in (1, 0))
    yield rewrite(on, to=load(state, buffer, window, shape)).when(
        may_fit=_may_fit(buffer, window), not_packed=lanes_are_elements(buffer)
    )
    yield rewrite(off, to=other)


@masks.rule
def store_with_uniform_mask(state: State, x: Value, buffer: Value, window: Window, shape: Ints) -> Iterator[Rewrite]:
    """It stores every lane, or none."""
    on, off = (masked_store(state, x, buffer, constant("vector", "i1", shape, bits), window) for bits in (1, 0))
    yield rewrite(on, to=store(state, x, buffer, window)).when(
        may_fit=_may_fit(buffer, window), not_packed=lanes_are_elements(buffer)
    )
    yield rewrite(off, to=state)
