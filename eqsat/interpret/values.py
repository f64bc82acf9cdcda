"""What the interpreter holds: lanes, and buffers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eqsat.ir import Shape
from eqsat.ir.lanes import Lanes, moved


class Buffer(NamedTuple):
    """Memory, or a view of it. A packed view is no NumPy view, so each reads and writes its parent whole."""

    read: Callable[[], Lanes]
    write: Callable[[Lanes], None]
    strides: Shape | None = None  # in elements; Mosaic's buffers have indices, and no addresses

    @staticmethod
    def over(memory: Lanes) -> "Buffer":
        def write(contents: Lanes) -> None:
            memory.data[...], memory.poison[...] = contents

        return Buffer(lambda: moved(np.copy, memory), write)

    def viewed(self, forward: Callable[[Lanes], Lanes], backward: Callable[[Lanes, Lanes], Lanes]) -> "Buffer":
        """`backward` takes the view's new contents and the parent's old ones to the parent's new ones."""
        return Buffer(lambda: forward(self.read()), lambda contents: self.write(backward(contents, self.read())))


type Runtime = Lanes | Buffer
