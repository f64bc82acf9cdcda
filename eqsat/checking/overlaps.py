"""Buffers that lie in one memory, each at its own offset and strides, and with its own element type."""

import functools
from collections.abc import Sequence

import numpy as np

from eqsat.interpret.memory import element_addresses
from eqsat.interpret.values import Buffer
from eqsat.ir import Shape
from eqsat.ir.addresses import row_major, strides_of
from eqsat.ir.elements import Array, width
from eqsat.ir.errors import CannotRun
from eqsat.ir.lanes import Lanes, moved

_MAX_REACH = 2**24


class Overlapping(Lanes):
    """What a buffer holds at first. Its first element is at byte `start` of `memory`."""

    memory: Lanes
    start: int
    strides: Shape

    @functools.cached_property
    def _places(self) -> Array:
        """A row of bytes for each element."""
        size = self.data.itemsize
        firsts = self.start + element_addresses(self.data.shape, self.strides) * size
        return np.asarray(firsts[:, None] + np.arange(size))

    def part_of(self, all_bytes: Array) -> Array:
        strides = [stride * self.data.itemsize for stride in self.strides]
        return np.ndarray(self.data.shape, self.data.dtype, all_bytes, self.start, strides)

    def read(self, memory: Lanes) -> Lanes:
        data = memory.data[self._places].view(self.data.dtype)
        return moved(lambda x: x.reshape(self.data.shape), Lanes(data, memory.poison[self._places].any(-1)))

    def written(self, contents: Lanes, memory: Lanes) -> Lanes:
        """Only the elements that change are written, or poison in one byte would spread to its neighbours."""
        data, poison = np.array(memory.data), np.array(memory.poison)
        new = np.ascontiguousarray(contents.data).reshape(-1, 1).view(np.int8)
        is_poison = contents.poison.reshape(-1)
        changed = (new != data[self._places]).any(-1) | (is_poison != poison[self._places].any(-1))
        data[self._places[changed]], poison[self._places[changed]] = new[changed], is_poison[changed, None]
        return Lanes(data, poison)

    def within(self, memory: Buffer) -> Buffer:
        return memory.viewed(self.read, self.written)


def strides_in(lanes: Lanes) -> Shape:
    return lanes.strides if isinstance(lanes, Overlapping) else row_major(lanes.data.shape)


def strided(generator: np.random.Generator, lanes: Lanes, layout: str) -> Lanes:
    """The buffer at its layout's strides. An unknown one may leave gaps between rows, or lay them over each other."""
    plain = row_major(lanes.data.shape)
    actual = tuple(int(generator.choice([stride, stride, stride + 1, 0, 1, 2])) for stride in plain)
    strides = strides_of(layout, lanes.data.shape, actual)
    reach = sum(abs(stride) * n for stride, n in zip(strides, lanes.data.shape, strict=True))
    if strides == plain or not lanes.data.size:
        return lanes
    if reach > _MAX_REACH:
        raise CannotRun(f"a buffer's strides span {reach:,} elements")
    return _laid([lanes], [0], [strides])[0]


def _laid(buffers: Sequence[Lanes], starts: Sequence[int], strides: Sequence[Shape]) -> list[Overlapping]:
    """In one memory, each with its lowest address at its start."""
    views = [Overlapping(*each) for each in buffers]
    for view, start, own in zip(views, starts, strides, strict=True):
        lowest = int(element_addresses(view.data.shape, own).min(initial=0))
        view.start, view.strides = start - lowest * view.data.itemsize, own
    size = max(max(int(view._places.max(initial=0)) + 1, view.start) for view in views)
    memory = Lanes(np.zeros(size, np.int8), np.zeros(size, bool))
    for view in views:
        memory = view.written(view, memory)
    laid = [Overlapping(*view.read(memory)) for view in views]
    for new, view in zip(laid, views, strict=True):
        new.memory, new.start, new.strides = memory, view.start, view.strides
    return laid


def overlaid(
    generator: np.random.Generator, buffers: Sequence[tuple[Lanes, str]], across_types: bool
) -> dict[int, Lanes]:
    """Lays some of these buffers, each given with its element, over one of them. Gives the new ones by the old ids."""
    if len(buffers) < 2:
        return {}
    first, element = buffers[int(generator.integers(len(buffers)))]
    # Not every byte is a value of a narrower type.
    mixes = across_types and width(element) >= 8
    chosen = [each for each, own in buffers if own == element or (mixes and width(own) >= 8)]
    if len(chosen) < 2:
        return {}
    starts = [_start(generator, each, first) for each in chosen]
    laid = _laid(chosen, starts, list(map(strides_in, chosen)))
    return {id(old): new for old, new in zip(chosen, laid, strict=True)}


def _start(generator: np.random.Generator, lanes: Lanes, first: Lanes) -> int:
    """Mostly near the start, where small windows meet."""
    room = max(first.data.nbytes // lanes.data.itemsize, 1)
    return int(generator.choice([0, 0, 1, generator.integers(room)])) % room * lanes.data.itemsize
