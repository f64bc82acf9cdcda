"""The contract between a blockified kernel and whoever launches it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from eqsat.ir import EqsatError
from eqsat.ir.grids import extents_of


@dataclass(frozen=True)
class Launch:
    """How to launch kernels that run `lanes` programs as one. Both methods take the original grid."""

    lanes: int
    warnings: tuple[str, ...] = field(default=(), compare=False, repr=False)  # why this many may not suit a GPU

    def grid(self, original: Sequence[int]) -> tuple[int, int, int]:
        """The grid to launch instead."""
        extents = extents_of(original)
        if self.lanes == 1:
            return extents
        if math.prod(extents) >= 2**31:
            raise EqsatError(f"the grid {extents} has 2**31 programs or more, which a blockified kernel cannot number")
        return -(-math.prod(extents) // self.lanes), 1, 1

    def arguments(self, original: Sequence[int]) -> tuple[int, ...]:
        """What to pass after the kernel's own arguments, each as an i32."""
        return () if self.lanes == 1 else extents_of(original)

    def __str__(self) -> str:
        if self.lanes == 1:
            return "launch the original grid with the original arguments"
        return f"for the grid (X, Y, Z), launch (ceil(X*Y*Z / {self.lanes}), 1, 1) and append X, Y, Z to the arguments"
