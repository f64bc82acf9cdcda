"""What buffers, their views, loads and stores mean. It follows `ir/ops/memory.py` and `interpret/memory.py`."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from eqsat.egraph.expressions import Int, Text, text
from eqsat.proving.logic import Model, Term, Unsupported, all_of, any_of, either, implies, key_of, negated, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.packing import regrouped
from eqsat.proving.memory.radix import Radix
from eqsat.proving.tensors import POISON, Index, Tensor, Typing, at_run_time, inside
from eqsat.rulesets import addresses

type Cells = Callable[[Index], Term]  # by index in Mosaic, and elsewhere by one address
type State = Callable[["Root"], Cells]

_PER_BYTE = 2  # lanes, where they are packed


def fact(asked: Callable[[Text], Int], name: Term) -> Term:
    """What a rule reads off a layout or an element. The interpreter asks the same functions."""
    return unknown(asked(text("")).head, name)


@dataclass(eq=False)
class Root:
    """A buffer that a rule takes as it finds it."""

    name: str
    container: Term
    element: Term
    shape: Index
    when_by_index: list[Term] = field(default_factory=list)  # what its accesses then show

    @property
    def memory(self) -> Term:
        return unknown(f"{self.name}.memory")

    @property
    def is_contiguous(self) -> Term:
        return unknown(f"{self.name}.is contiguous") == 1


class Buffer(NamedTuple):
    """A view says how its elements follow from its root's, and the root's from its own."""

    container: Term
    element: Term
    shape: Index
    root: Root
    seen: Callable[[Cells], Cells] | None = None
    written: Callable[[Cells], Cells] | None = None


class Indices(NamedTuple):
    length: Term
    at: Callable[[Term], Term]


class Access(NamedTuple):
    buffer: Buffer
    starts: Index
    strides: Index
    sizes: Index
    mask: Tensor | None

    def position(self, lane: Index) -> Index:
        return tuple(start + stride * at for start, stride, at in zip(self.starts, self.strides, lane, strict=True))

    @property
    def key(self) -> object:
        return id(self.buffer), id(self.mask), key_of((self.starts, self.strides, self.sizes))


class Memory:
    def __init__(self, typing: Typing, radix: Radix, is_mosaic: bool) -> None:
        self.t, self.radix, self._is_mosaic = typing, radix, is_mosaic
        self._strides: dict[Root, Index | None] = {}
        self._lanes: list[Index] = []  # that have been spoken of by address
        self._addresses = defaultdict[Root, dict[object, tuple[Access, Index, Index, Index]]](dict)
        self.exactly: list[Term] = []  # what a counter-example needs beside the definitions
        self._counts: list[Term] = []  # of the indices before an axis
        self._written: dict[object, tuple[Index, tuple[Term, Index]]] = {}
        self._writers: list[Callable[[Index], Term]] = []

    def strides(self, root: Root) -> Index | None:
        """None where accesses go by index. That is only made a case when it matters."""
        if root not in self._strides:
            path = self.t.path
            if self._is_mosaic or path.pick((True, False)):
                self._strides[root] = None
                path.assume(all_of(root.when_by_index))
            else:
                self._strides[root] = strides = tuple(self.t.fresh("stride") for _ in root.shape)
                path.assume(fact(addresses.is_mosaic, root.container) == 0)
                extents, is_plain = (
                    tuple(map(at_run_time, root.shape)),
                    fact(addresses.is_row_major, root.container) == 1,
                )
                for axis, stride in enumerate(strides):
                    stated = fact(addresses.stride_along(axis), root.container)
                    is_stated = any_of([stated == 0, stride == stated])
                    path.assume(either(is_plain, stride == math.prod(extents[axis + 1 :]), is_stated))
        return self._strides[root]

    @property
    def all_strides(self) -> list[Term]:
        return [stride for strides in self._strides.values() for stride in strides or ()]

    def layout_in(self, model: Model, root: Root) -> str:
        """As MLIR spells it."""
        strides = self._strides.get(root)
        if strides is None:
            return ", #tpu.memory_space<vmem>" * bool(
                model[fact(addresses.is_mosaic, root.container) == 1] and not self._is_mosaic
            )
        is_plain = model[fact(addresses.is_row_major, root.container) == 1]
        return "" if is_plain else f", strided<{list(model[strides])}>"

    def _is_packed(self, access: Access) -> bool:
        if access.mask or self.strides(access.buffer.root) is None:
            return False
        is_packed = self.t.path.decide(fact(addresses.fills_its_bytes, access.buffer.element) != 1)
        self.t.limits |= {"packed lanes only as two to a byte"} if is_packed else set()
        return is_packed

    def _viewed(
        self, buffer: Buffer, new: Tensor, forth: Callable[[Tensor], Tensor], back: Callable[[Tensor], Tensor]
    ) -> Buffer:
        self.t.need(self.t.is_matching or buffer.root.is_contiguous)

        def seen(cells: Cells) -> Cells:
            return forth(Tensor(*buffer[:3], buffer.seen(cells) if buffer.seen else cells)).at

        def written(cells: Cells) -> Cells:
            found = back(new._replace(at=cells)).at
            return buffer.written(found) if buffer.written else found

        return Buffer(new.container, new.element, new.shape, buffer.root, seen, written)

    def reshaped(self, x: Tensor, shape: Index) -> Tensor:
        return x.like(shape, lambda i: x.at(self.radix.moved(i, shape, x.shape)))

    def view_reshape(self, buffer: Buffer, shape: Index) -> Buffer:
        self.t.static(buffer.shape + shape)
        self.t.need(same(math.prod(buffer.shape), math.prod(shape)))
        forth, back = (functools.partial(self.reshaped, shape=each) for each in (shape, buffer.shape))
        return self._viewed(buffer, forth(Tensor(*buffer[:3], lambda _: 0)), forth, back)

    def view_bitcast(self, buffer: Buffer, element: Term) -> Buffer:
        axis = len(buffer.shape) - 2
        forth, back = (functools.partial(regrouped, self.t, element=x, axis=axis) for x in (element, buffer.element))
        return self._viewed(buffer, forth(Tensor(*buffer[:3], lambda _: 0)), forth, back)

    def access(
        self, buffer: Buffer, indices: Indices, window: list[Index], value: Tensor, mask: Tensor | None
    ) -> Access:
        t, starts, used = self.t, [], 0
        t.need(*(len(each) == len(buffer.shape) for each in window))
        t.need(any_of([same(value.container, "vector"), not value.rank and same(value.container, "scalar")]))
        t.need(same(value.element, buffer.element), same(math.prod(value.shape), math.prod(window[3])))
        t.need(*(extent > 0 for extent in value.shape))
        t.need(mask is None or same(mask[:3], (value.container, "i1", value.shape)))
        for scale, offset, stride, size, extent in zip(*window, buffer.shape, strict=True):
            is_inside = all_of([offset >= 0, any_of([extent < 0, offset + (size - 1) * stride < extent])])
            t.need(stride >= 0, size > 0, any_of([mask is not None, negated(same(scale, 0)), is_inside]))
            used = next(
                (each for each in self._counts if not t.is_matching and self.radix.divided.are_equal(each, used)), used
            )
            self._counts += [used] * t.is_matching
            starts.append(offset if same(scale, 0) is True else offset + scale * indices.at(used))
            used = used + either(same(scale, 0), 0, 1)
        t.need(same(used, indices.length))
        return Access(buffer, tuple(starts), window[2], window[3], mask)

    def is_inside(self, access: Access) -> Term:
        last, extents = (
            access.position(tuple(size - 1 for size in access.sizes)),
            tuple(map(at_run_time, access.buffer.shape)),
        )
        return all_of([inside(access.starts, extents), inside(last, extents)])

    def _is_on(self, access: Access, lane: Index) -> Term:
        if access.mask:
            return all_of([inside(lane, access.sizes), same(self.reshaped(access.mask, access.sizes).at(lane), 1)])
        is_used = not lane or not self._is_packed(access) or lane[-1] * _PER_BYTE < access.sizes[-1]
        return all_of([inside(lane, access.sizes), is_used])

    def _lane_at(self, access: Access, position: Index) -> tuple[Term, Index]:
        """Whether a lane that is on has this position, and which."""
        lane, tests = [], []
        for at, start, stride in zip(position, access.starts, access.strides, strict=True):
            step, rest = self.radix.divided(at - start, stride)
            is_still = not self.radix.divided.is_sure(stride > 0) and same(stride, 0)
            lane.append(either(is_still, 0, step))
            tests.append(either(is_still, same(at, start), same(rest, 0)))
        return all_of([*tests, self._is_on(access, tuple(lane))]), tuple(lane)

    def _place(self, access: Access, lane: Index) -> Index:
        position, strides = access.position(lane), self.strides(access.buffer.root)
        if strides is None:
            return position
        steps = zip(access.strides, lane, access.sizes, strict=True)
        self.t.definitions += [
            implies(all_of([inside((at,), (n,)), step >= 0]), inside((step * at,), (step * (n - 1) + 1,)))
            for step, at, n in steps
        ]
        return (self._address(access, position, lane, strides),)

    def _address(self, access: Access, position: Index, lane: Index, strides: Index) -> Term:
        """The solver is told how two products with one stride compare, and not that they are products."""
        moves, earlier = (
            tuple(map(functools.partial(unknown, "move"), position, strides)),
            self._addresses[access.buffer.root],
        )
        if key_of(position) not in earlier:
            self.exactly += [move == at * stride for move, at, stride in zip(moves, position, strides, strict=True)]
            for other, others, other_lane, other_moves in earlier.values():
                for axis, stride in enumerate(strides):
                    steps, moved = abs(position[axis] - others[axis]), abs(moves[axis] - other_moves[axis])
                    facts = [implies(steps > 0, moved >= abs(stride))]
                    facts += [
                        implies(all_of([abs(stride) <= a, steps <= b]), moved <= a * b) for a, b in self.t.path.products
                    ]
                    if other.key == access.key:
                        facts.append(implies(lane[axis] != other_lane[axis], steps >= access.strides[axis]))
                    self.t.definitions += facts
            earlier[key_of(position)] = access, position, lane, moves
        return sum(moves)

    def _speak_of(self, lane: Index) -> None:
        self._lanes.append(lane)
        self.t.definitions += [is_no_later(lane) for is_no_later in self._writers]

    def _writer(self, access: Access, place: Index) -> tuple[Term, Index]:
        """Whether a lane writes here, and the last that does."""
        if (key := (access.key, key_of(place))) not in self._written:
            by_index = self.strides(access.buffer.root) is None
            self._written[key] = place, (self._lane_at if by_index else self._last_writer)(access, place)
        return self._written[key][1]

    def _last_writer(self, access: Access, place: Index) -> tuple[Term, Index]:
        last = tuple(self.t.fresh("lane") for _ in access.sizes)

        def writes(lane: Index) -> Term:
            return all_of([self._is_on(access, lane), same(self._place(access, lane), place)])

        def is_no_later(lane: Index) -> Term:
            if len(lane) != len(last):
                return True
            before = any_of(all_of([same(lane[:at], last[:at]), lane[at] < last[at]]) for at in range(len(last)))
            return implies(writes(lane), all_of([writes(last), any_of([before, same(lane, last)])]))

        self._speak_of(last)
        self.t.definitions += map(is_no_later, self._lanes[:-1])
        self._writers.append(is_no_later)
        return writes(last), last

    def load(self, state: State, access: Access, result: Tensor) -> Tensor:
        """The result gives the type, and the lanes that are off."""
        buffer = access.buffer

        def lanes(lane: Index) -> Term:
            cells, is_packed = state(buffer.root), self._is_packed(access)
            byte, part = self.radix.divided(lane[-1], _PER_BYTE) if is_packed and lane else (None, 0)
            lane = lane if byte is None else (*lane[:-1], byte)
            self._speak_of(lane)
            cell = (buffer.seen(cells) if buffer.seen else cells)(self._place(access, lane))
            return either(same(cell, POISON), POISON, unknown("lane of byte", cell, part)) if is_packed else cell

        loaded = self.reshaped(result.like(access.sizes, lanes), result.shape)
        if mask := access.mask:
            return result.like(result.shape, lambda i: either(same(mask.at(i), 1), loaded.at(i), result.at(i)))
        return loaded

    def _byte(self, value: Tensor, lane: Index) -> Term:
        if not lane:
            parts = [value.at(()), 0]
        else:
            places = [(*lane[:-1], lane[-1] * _PER_BYTE + part) for part in range(_PER_BYTE)]
            parts = [either(each[-1] < value.shape[-1], value.at(each), 0) for each in places]
        byte = unknown("byte", *parts)
        self.t.definitions += [byte != POISON, *(unknown("lane of byte", byte, at) == x for at, x in enumerate(parts))]
        return either(any_of(same(each, POISON) for each in parts), POISON, byte)

    def store(self, state: State, access: Access, value: Tensor) -> State:
        buffer, lanes, name = access.buffer, self.reshaped(value, access.sizes), str(self.t.fresh("overwritten"))
        pairs = zip(access.strides, access.sizes, strict=True)
        self.t.need(*(any_of([stride > 0, same(size, 1)]) for stride, size in pairs))

        def after(root: Root) -> Cells:
            before = state(root)
            if root is not buffer.root:  # it may overlap in any way
                return lambda place: either(
                    root.memory != buffer.root.memory, before(place), unknown(name + root.name, *place)
                )
            old = buffer.seen(before) if buffer.seen else before

            def cells(place: Index) -> Term:
                is_written, lane = self._writer(access, place)
                return either(
                    is_written, self._byte(lanes, lane) if self._is_packed(access) else lanes.at(lane), old(place)
                )

            return buffer.written(cells) if buffer.written else cells

        return after

    def may_be_undefined(self, new: Access, olds: list[Access]) -> Term:
        """Where the old accesses are all defined."""
        if any(new.key == old.key for old in olds):
            return False
        if new.mask:
            raise Unsupported("it makes a new masked access")
        is_by_index = self.strides(new.buffer.root) is None
        if is_by_index and not any(old.mask for old in olds):
            return negated(self.is_inside(new))
        lane = tuple(self.t.fresh("lane") for _ in new.sizes)
        position = new.position(lane)
        shown = [self._lane_at(old, position)[0] for old in olds if old.buffer is new.buffer]
        return all_of([self._is_on(new, lane), negated(any_of(shown))])
