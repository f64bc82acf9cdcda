"""What one of XLA's fused loops does: it reads buffers through views, computes, and writes its result in order."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from eqsat.ir import Op, Shape, Type
from eqsat.ir.elements import width
from eqsat.ir.views import IndexMap

type Steps = dict[str, float]  # how often each step of constants.py is taken
type Charge = tuple[Op, str, float]  # so many of one step, which this op is to blame for

_LINE = 64  # bytes
_PAGE = 4096
_NEAR = 2**15  # about the size of the first cache
_MIDDLE = 2**20  # and of the second
_LARGE = 2**23  # a buffer from here on comes fresh from the system, or leaves the last cache


def element_bytes(type: Type) -> int:
    return max((width(type.element) or 32) // 8, 1)


def writing(type: Type) -> Steps:
    size = type.size * element_bytes(type)
    return {"write_large" if size >= _LARGE else "write": size}


def reading(view: IndexMap, item: int) -> Steps:
    """Where the last axis stays, a loop reads runs. Where it moves, each element comes from another cache line."""
    digits = [(int(extent), abs(int(stride))) for extent, stride in view.digits]
    moving = [(extent, stride) for extent, stride in digits if stride]
    steps: Steps = {"read": math.prod(extent for extent, _ in moving) * item}
    if not moving:
        return steps
    count, (run, stride) = math.prod(view.shape), moving[-1]
    if stride == 1:
        # Out of order, the start of each run is a miss that no prefetch hides, unless a cache holds the whole.
        return steps | {"run" if steps["read"] <= _MIDDLE else "run_far": count / run * view.reorders}
    # The lines that must stay cached until the loop comes back to the first. Strides of 2^n share few of its sets.
    nearest = min(range(len(moving)), key=lambda at: moving[at][1])
    between = moving[nearest + 1 :]
    apart = math.gcd(_PAGE, *(stride * item for _, stride in between))
    held = math.prod(extent for extent, _ in between) * max(apart, _LINE) if between else 0
    step = "stride_near" if held <= _NEAR else "stride_middle" if held <= _MIDDLE else "stride_far"
    return steps | {step: count if digits[-1][1] else count / digits[-1][0]}


class Read(NamedTuple):
    buffer: Hashable
    view: IndexMap
    item: int  # bytes in an element; 0 if the loop computes these elements itself
    blamed: Op | None = None  # the last op that changed its order


class Fused(NamedTuple):
    """A value as the loop that would write it. One that only reads a whole buffer in order needs no loop."""

    type: Type
    reads: tuple[Read, ...] = ()
    work: frozenset[tuple[Op, str]] = frozenset()  # steps for each element of that op's result
    is_stored: bool = False
    turned: "Turned | None" = None

    @staticmethod
    def stored(buffer: Hashable, type: Type) -> "Fused":
        return Fused(type, (Read(buffer, IndexMap.whole(type.shape), element_bytes(type)),), is_stored=True)

    @property
    def is_in_order(self) -> bool:
        return not any(read.view.reorders for read in self.reads)

    def reshaped(self, shape: Shape) -> "Fused":
        reads = tuple([read._replace(view=read.view.reshaped(shape)) for read in self.reads])
        return self._replace(type=self.type.with_shape(shape), reads=reads)

    def through(self, view: IndexMap, op: Op) -> "Fused | None":
        """None if that is no view of the buffers that it reads."""
        if view.is_reshape(self.type.shape):
            return self.reshaped(view.shape)
        reads = []
        for read in self.reads:
            composed = view.after(read.view)
            if composed is None:
                return None
            reads.append(read._replace(view=composed, blamed=op if view.reorders else read.blamed or op))
        return Fused(self.type.with_shape(view.shape), tuple(reads), self.work)

    def charges(self, user: Op, sizes: dict[Op, int]) -> Iterator[Charge]:
        """All but the writing. `sizes` has the number of elements in each op's result."""
        for read in self.reads:
            for step, count in reading(read.view, read.item or element_bytes(self.type)).items():
                if read.item or step != "read":
                    yield read.blamed or user, step, count
        yield from ((op, step, min(sizes[op], self.type.size)) for op, step in self.work)


class Turned(NamedTuple):
    """The transpose that a value is, but for reshapes."""

    source: Fused
    permutation: Shape

    @property
    def shape(self) -> Shape:
        return tuple([self.source.type.shape[axis] for axis in self.permutation])

    @property
    def swaps_last_two(self) -> bool:
        rank = len(self.permutation)
        return self.permutation == (*range(rank - 2), rank - 1, rank - 2)


def totalled(charges: list[Charge]) -> dict[Op, Steps]:
    totals = defaultdict[Op, Steps](dict)
    for op, step, count in charges:
        if count:
            totals[op][step] = totals[op].get(step, 0) + count
    return totals
