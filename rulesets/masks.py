"""Masked loads and stores whose mask is the same in every lane."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Ints
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import State, Value, Window, constant, load, masked_load, masked_store, store

masks = RuleSet("masks", dialects=["vector"])


@masks.rule
def load_with_uniform_mask(state: State, buffer: Value, other: Value, window: Window, shape: Ints) -> Iterator[Rewrite]:
    """It loads every lane, or none."""
    for bits, rhs in ((1, load(state, buffer, window, shape)), (0, other)):
        yield rewrite(masked_load(state, buffer, constant("vector", "i1", shape, bits), other, window), to=rhs)


@masks.rule
def store_with_uniform_mask(state: State, x: Value, buffer: Value, window: Window, shape: Ints) -> Iterator[Rewrite]:
    """It stores every lane, or none."""
    for bits, rhs in ((1, store(state, x, buffer, window)), (0, state)):
        yield rewrite(masked_store(state, x, buffer, constant("vector", "i1", shape, bits), window), to=rhs)
