"""Lets Hypothesis make the choices. Import it late: nothing that only optimizes or compares needs Hypothesis."""

import functools
from collections.abc import Callable
from typing import Any

from hypothesis import strategies as st

from eqsat.ir.choices import Choices

_ODDS = 20  # a chance is drawn as one of this many numbers, since Hypothesis has no weighted coin


@functools.cache
def _numbers_below(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)


@st.composite
def made_by(draw: st.DrawFn, make: Callable[[Choices], Any]) -> Any:
    """The strategy for what `make` makes of its choices."""
    return make(Drawn(draw))


class Drawn(Choices):
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def below(self, count: int) -> int:
        return self._draw(_numbers_below(count)) if count > 1 else 0

    def chance(self, probability: float) -> bool:
        return self.below(_ODDS) >= _ODDS - max(round(probability * _ODDS), 1)

    def together[T](self, make: Callable[[], T]) -> T:
        made: T = self._draw(made_by(lambda _: make()))
        return made
