"""Runs any function on drawn inputs, with stand-ins for the ops that we do not model."""

import hashlib
import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eqsat.checking import inputs
from eqsat.checking.overlaps import Overlapping, strides_in
from eqsat.checking.wrapping import WrappingSpace
from eqsat.egraph.premises import Premise
from eqsat.interpret import Buffer, CannotRun, Lanes, Machine
from eqsat.interpret.values import Runtime
from eqsat.ir import Block, Op, Type, ops
from eqsat.ir.elements import Array, family, from_bits, numbers_of
from eqsat.ir.lanes import moved
from eqsat.pipeline.deadlines import OutOfTime

SILENT = {"tosa.const_shape"}  # not modelled, but no result depends on its stand-in
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_STAND_IN_VALUES = 1021

type Memory = dict[int, Lanes]  # never changed, only replaced, so that holding one costs nothing


class Output(NamedTuple):
    name: str
    lanes: Lanes


class Setting(NamedTuple):
    """What a run needs besides its arguments. Two runs that are to be compared have the same."""

    premises: Sequence[Premise] = ()  # that stand-ins keep to
    extent: int = 2  # of a stand-in's unknown axes
    program_id: tuple[int, int, int] = (1, 0, 1)
    functions: Mapping[str, Op] | None = None
    deadline: float = math.inf
    earlier: Sequence[Lanes] = ()  # the values that a piece of a large function takes from the pieces before it
    is_mosaic: bool = False
    hashes_filters: bool = False  # stands in for convolutions, since a chain of real ones overflows and shows nothing


def contents(value: Runtime) -> Lanes:
    return value.read() if isinstance(value, Buffer) else value


class Runner(Machine):
    """An unmodelled pure op gives random values that depend only on the op and its operands. An unmodelled effect
    has its operands noted as outputs, overwrites the buffers among them, and runs each of its regions once.
    """

    def __init__(self, setting: Setting | None = None) -> None:
        self.setting = setting or Setting()
        super().__init__(self.setting.functions)
        self.addresses = self.space = WrappingSpace()
        self.grid, self.program_id = (3, 2, 2), self.setting.program_id
        self.memory: Memory = {}
        self.effects: list[Output] = []
        self.stood_in: set[str] = set()
        self._effect_count = 0
        self._has_overlaps = False
        self._buffers: dict[int, Buffer] = {}

    def buffer(self, key: int, initial: Lanes) -> Buffer:
        """The same key gives the same memory."""

        def write(new: Lanes) -> None:
            self.memory = self.memory | {key: new}

        return self._buffers.setdefault(key, Buffer(lambda: self.memory.get(key, initial), write))

    def held(self, memory: Memory, key: int) -> Lanes:
        self.memory = memory
        return self._buffers[key].read()

    def argument(self, key: int, type: Type, lanes: Lanes) -> Runtime:
        if isinstance(lanes, Overlapping) and key not in self._buffers:
            self._buffers[key] = lanes.within(self.buffer(id(lanes.memory), lanes.memory))
            self._has_overlaps = True
        if ops.pointee(type.element):
            return self.space.pointers(self.buffer(key, lanes), type.shape)
        if type.container != "memref":
            return lanes
        return self.buffer(key, lanes)._replace(strides=None if self.setting.is_mosaic else strides_in(lanes))

    def outputs(self, function: Op, drawn: Sequence[Lanes], with_memory: bool = True) -> list[Output]:
        """What unmodelled effects saw, the results, then what each buffer holds. Raises Undefined or CannotRun."""
        types = [parameter.type for parameter in function.blocks[0].arguments]
        results = self.call(function, [self.argument(id(x), type, x) for type, x in zip(types, drawn, strict=True)])
        outputs = [Output(f"result {at}", contents(result)) for at, result in enumerate(results)]
        for at, lanes in enumerate(drawn):
            if with_memory and id(lanes) in self._buffers:
                outputs.append(Output(f"%arg{at} afterwards", self._buffers[id(lanes)].read()))
        return self.effects + outputs

    def run(self, block: Block, arguments: Sequence[Runtime]) -> list[Runtime]:
        self.values.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops:
            if time.monotonic() > self.setting.deadline:
                raise OutOfTime("it takes too long in the interpreter")
            operands = [self.values[operand] for operand in op.operands]
            if isinstance(op.kind, ops.Return | ops.Yield | ops.Condition | ops.Jump):
                return operands
            self.values.update(zip(op.results, self.step(op, operands), strict=True))
        return []

    def step(self, op: Op, operands: list[Runtime]) -> Sequence[Runtime]:
        match op.kind:
            case ops.Opaque(name, key):
                # A key that is a position in the text does not survive rewriting.
                return self._pure_stand_in(op, name, "" if key.startswith("#") else key, operands)
            case ops.Intrinsic(name, settings) as kind if not kind.can_run:
                return self._pure_stand_in(op, name, settings, operands)
            case ops.Lanewise() as kind if not kind.can_run(op.form):
                return [self._lanewise_stand_in(op, kind, list(map(contents, operands)))]
            case ops.Filter() as kind if self.setting.hashes_filters:
                return [self._filter_stand_in(op, kind, list(map(contents, operands)))]
            case ops.Effect(name):
                return self._effect_stand_in(op, name, operands)
            case ops.Call(callee) if callee not in self.functions:
                return self._effect_stand_in(op, f"@{callee}", operands)
            case ops.Module():
                earlier = zip(op.blocks[0].arguments, self.setting.earlier, strict=True)
                self.run(
                    op.blocks[0],
                    [self.argument(id(x), v.type, x) if v.type.container == "memref" else x for v, x in earlier],
                )
                return []
        return super().step(op, operands)

    def _pure_stand_in(self, op: Op, name: str, key: str, operands: list[Runtime]) -> list[Runtime]:
        self.stood_in.add(name)
        values = [
            (each, value.type) for each, value in zip(operands, op.operands, strict=True) if isinstance(each, Lanes)
        ]
        is_poison = any(lanes.poison.any() for lanes, _ in values)
        return self._made_up(_digest(f"{name} {key}", values), [result.type for result in op.results], is_poison)

    def _lanewise_stand_in(self, op: Op, kind: ops.Lanewise, operands: list[Lanes]) -> Lanes:
        """Each lane picks one of some made-up values, by a hash of all that it may depend on."""
        self.stood_in.add(kind.op_name)
        values, shape = list(zip(operands, op.form.operands, strict=True)), operands[0].data.shape
        seed = _digest(f"{kind.op_name} {kind.settings}", values[kind.arity :])
        hashes = np.broadcast_to(np.arange(shape[-1], dtype=np.uint64) if kind.kept else np.uint64(0), shape).flatten()
        poison = np.full(shape, any(each.poison.any() for each in operands[kind.arity :]))
        for lanes, type in values[: kind.arity]:
            plain = _plain(lanes, type).flatten()
            hashes = ((hashes ^ hashes >> 32) * _MIXER ^ plain.view(f"u{plain.itemsize}")) * _MIXER
            poison |= lanes.poison
        choices = self._random(seed, Type("tensor", kind.element, (_STAND_IN_VALUES,)))
        return Lanes.of(choices.data[(hashes ^ hashes >> 32) % _STAND_IN_VALUES].reshape(shape), poison)

    def _filter_stand_in(self, op: Op, kind: ops.Filter, operands: list[Lanes]) -> Lanes:
        """It sees its input padded, so it is the same whichever op does that."""
        form, source = op.form, operands[0].data
        numbers = numbers_of(source) - numbers_of(from_bits(np.int64(kind.input_zero), form.operands[0].element))
        padded = Lanes.of(kind.padded(numbers + 0.0))  # which makes -0.0 a 0.0
        values = [(padded, form.operands[0]), *zip(operands[1:], form.operands[1:], strict=True)]
        result = form.result.with_shape((len(source), *form.result.shape[1:]))
        made = self._random(_digest(str(replace(kind, before=(), after=())), values), result)
        return Lanes.of(made.data, any(each.poison.any() for each in operands))

    def _effect_stand_in(self, op: Op, name: str, operands: list[Runtime]) -> list[Runtime]:
        self.stood_in.add(name)
        self._effect_count += 1
        seed = self._effect_count << 16
        for at, (value, operand) in enumerate(zip(op.operands, operands, strict=True)):
            seen = moved(np.copy, contents(operand))  # a slice would keep all of its buffer's old contents alive
            self.effects.append(Output(f"operand {at} of {name}", seen))
            if isinstance(operand, Buffer):
                operand.write(self._random(seed + at, value.type.with_shape(seen.data.shape)))
        for at, region in enumerate(op.regions, 1):
            if region[1:]:
                raise CannotRun(f"{name} branches between blocks")
            for block in region:
                self.run(block, self._made_up(seed + (at << 8), [argument.type for argument in block.arguments]))
        return self._made_up(seed + 128, [result.type for result in op.results])

    def _random(self, seed: int, type: Type) -> Lanes:
        [lanes] = inputs.draw_arguments(
            np.random.default_rng(seed),
            [type],
            "tame",
            self.setting.premises,
            [self.setting.extent],
            is_mosaic=self.setting.is_mosaic,
        )
        return lanes

    def _made_up(self, seed: int, types: list[Type], is_poison: bool = False) -> list[Runtime]:
        drawn = [self._random(seed + at, type) for at, type in enumerate(types)]
        drawn = [Lanes.of(each.data, True) if is_poison else each for each in drawn]
        return [self.argument(-seed - at, type, drawn[at]) for at, type in enumerate(types)]


def _plain(lanes: Lanes, type: Type) -> Array:
    """With all NaNs alike."""
    data = numbers_of(lanes.data) if family(type.element) == "float" else lanes.data
    return np.where(data == data, data, np.zeros_like(data))


def _digest(text: str, values: Sequence[tuple[Lanes, Type]]) -> int:
    digest = hashlib.blake2b(text.encode())
    for lanes, type in values:
        digest.update(_plain(lanes, type).tobytes())
    return int(digest.hexdigest()[:15], 16)


class NanBlindRunner(Runner):
    """Which NaN an op gives is not promised, so here the bits of a NaN are poison."""

    def step(self, op: Op, operands: list[Runtime]) -> Sequence[Runtime]:
        slot = self._slot_seen_as_bits(op)
        if slot is not None and family(op.operands[slot].type.element) == "float":
            seen, operands = contents(operands[slot]), list(operands)
            operands[slot] = Lanes.of(seen.data, seen.poison | np.isnan(numbers_of(seen.data)))
        return super().step(op, operands)

    def _slot_seen_as_bits(self, op: Op) -> int | None:
        if isinstance(op.kind, ops.Bitcast) or getattr(op.kind, "operation", "").startswith(("bitcast", "copysign")):
            return -1
        if self._has_overlaps and isinstance(op.kind, ops.Write | ops.PointerWrite):  # another type may read them
            return int(isinstance(op.kind, ops.PointerWrite))
        return None


def lost_a_stand_in(written: Block, read_back: Block) -> bool:
    """Whether an op that we did not model has become one that we do, as when its two operands became one.

    It would then be run on one side, and stood in for on the other. So would an access whose computed index has become
    a constant past the end of its axis: it runs on into the next row, but the reader does not model that constant.
    """

    def unmodelled(unit: Block) -> Counter[str]:
        names = (op.kind.op_name for op in unit.walk() if isinstance(op.kind, ops.Opaque | ops.Lanewise))
        return Counter(name for name in names if name not in SILENT)

    def effects(unit: Block) -> int:
        return sum(isinstance(op.kind, ops.Effect) for op in unit.walk())

    constants = {op.results[0] for op in written.walk() if isinstance(op.kind, ops.Constant)}
    indices = (op.operands[op.kind.arity :] for op in written.walk() if isinstance(op.kind, ops.Access))
    folded = sum(not constants.isdisjoint(each) for each in indices)
    return bool(unmodelled(written) - unmodelled(read_back)) or 0 < effects(read_back) - effects(written) <= folded
