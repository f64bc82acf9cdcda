"""The choices from which every random program is made. A smaller number always means a simpler choice."""

import math
from collections.abc import Callable, Sequence
from random import Random

from eqsat.ir.types import Shape

type Tape = dict[tuple[int, int], float]  # by who chose, and how many choices it had made before


class Choices:
    """One chooser's share of a tape, which can be replayed with a few choices changed.

    All else is built on `below`, `chance` and `together`, which Hypothesis takes over in `checking/drawing.py`.
    """

    def __init__(
        self, random: Random, replayed: Tape | None = None, recorded: Tape | None = None, owner: int = 0
    ) -> None:
        self._random, self._replayed, self._owner = random, replayed or {}, owner
        self._recorded = {} if recorded is None else recorded
        self._count = 0

    def _fraction(self) -> float:
        place = self._owner, self._count
        self._count += 1
        self._recorded[place] = drawn = self._replayed[place] if place in self._replayed else self._random.random()
        return drawn

    def chance(self, probability: float) -> bool:
        return self._fraction() >= 1 - probability

    def below(self, count: int) -> int:
        return int(self._fraction() * count)

    def together[T](self, make: Callable[[], T]) -> T:
        """Marks the choices that `make` takes as one part, which shrinking may drop or move whole."""
        return make()

    def between(self, low: int, high: int) -> int:
        """Both included. `low` if there is no such number."""
        return low + self.below(max(high - low + 1, 1))

    def pick[T](self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def shuffled[T](self, items: Sequence[T]) -> tuple[T, ...]:
        remaining = list(items)
        return tuple([remaining.pop(self.between(0, len(remaining) - 1)) for _ in items])

    def divisor(self, number: int) -> int:
        return self.pick([each for each in range(1, number + 1) if number % each == 0] or [1])

    def reshaped(self, shape: Shape) -> Shape:
        """Another shape with as many elements: a step or two of merging, splitting, or adding and dropping 1s."""
        extents = list(shape)
        for _ in range(self.pick((1, 1, 2, 3, 0))):
            step = self.pick(("merge", "split", "add", "drop", "merge last", "swap"))
            at = (self.below(60) + 0.5) / 60  # how far along the axes
            axis = len(extents) - 2 if step == "merge last" else int(at * len(extents))
            pair = extents[axis : axis + 2] if axis >= 0 else []
            if step.startswith("merge") and len(pair) == 2 and min(pair) >= 0:
                extents[axis : axis + 2] = [math.prod(pair)]
            elif step == "split" and pair and pair[0] > 0 and len(extents) < 5:
                outer = self.divisor(pair[0])
                extents[axis : axis + 1] = [outer, pair[0] // outer]
            elif step == "swap" and pair:
                extents[axis : axis + 2] = pair[::-1]
            elif step == "drop" and 1 in extents:
                extents.remove(1)
            elif len(extents) < 5:
                extents.insert(int(at * at * (len(extents) + 1)), 1)
        return tuple(extents)
