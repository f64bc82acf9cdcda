"""Runs any function on drawn inputs, with stand-ins for the ops that we do not model."""

import hashlib
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eqsat.checking import inputs
from eqsat.egraph.premises import Premise
from eqsat.interpret import Buffer, CannotRun, Lanes, Machine
from eqsat.interpret.values import Runtime
from eqsat.ir import Block, Op, Type, ops
from eqsat.ir.elements import family

type Memory = dict[int, Lanes]  # never changed, only replaced, so that holding one costs nothing


class Output(NamedTuple):
    name: str
    type: Type
    lanes: Lanes


class OutOfTime(CannotRun):
    pass


def contents(value: Runtime) -> Lanes:
    return value.read() if isinstance(value, Buffer) else value


class Runner(Machine):
    """An unmodelled pure op gives random values that depend only on the op and its operands. An unmodelled effect
    has its operands noted as outputs, overwrites the buffers among them, and runs each of its regions once.
    """

    def __init__(self, premises: Sequence[Premise] = (), extent: int = 2, deadline: float = math.inf) -> None:
        super().__init__()
        self.premises, self.extent, self.deadline = premises, extent, deadline
        self.memory: Memory = {}
        self.effects: list[Output] = []
        self.stood_in: set[str] = set()
        self._effect_count = 0
        self._buffers: dict[int, Buffer] = {}

    def buffer(self, key: int, initial: Lanes) -> Buffer:
        """The same key gives the same memory."""

        def write(new: Lanes) -> None:
            self.memory = self.memory | {key: new}

        return self._buffers.setdefault(key, Buffer(lambda: self.memory.get(key, initial), write))

    def held(self, memory: Memory, key: int) -> Lanes:
        self.memory = memory
        return self._buffers[key].read()

    def call(self, function: Op, drawn: Sequence[Lanes], with_memory: bool = True) -> list[Output]:
        """What unmodelled effects saw, the results, then what each buffer holds. Raises Undefined or CannotRun."""
        body, *others = function.blocks
        if others:
            raise CannotRun("it branches between blocks")
        arguments = [
            self.buffer(id(lanes), lanes) if parameter.type.container == "memref" else lanes
            for parameter, lanes in zip(body.arguments, drawn, strict=True)
        ]
        results = zip(body.ops[-1].operands, self.run(body, arguments), strict=False)
        outputs = [Output(f"result {at}", value.type, contents(result)) for at, (value, result) in enumerate(results)]
        for at, (parameter, argument) in enumerate(zip(body.arguments, arguments, strict=True)):
            if with_memory and isinstance(argument, Buffer):
                outputs.append(Output(f"%arg{at} afterwards", parameter.type, argument.read()))
        return self.effects + outputs

    def run(self, block: Block, arguments: Sequence[Runtime]) -> list[Runtime]:
        self.values.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops:
            if time.monotonic() > self.deadline:
                raise OutOfTime("it takes too long in the interpreter")
            operands = [self.values[operand] for operand in op.operands]
            if isinstance(op.kind, ops.Return | ops.Yield | ops.Condition):
                return operands
            self.values.update(zip(op.results, self.step(op, operands), strict=True))
        return []

    def step(self, op: Op, operands: list[Runtime]) -> Sequence[Runtime]:
        if isinstance(op.kind, ops.Opaque):
            return self._pure_stand_in(op, op.kind, operands)
        if isinstance(op.kind, ops.Effect):
            return self._effect_stand_in(op, op.kind.op_name, operands)
        return super().step(op, operands)

    def _pure_stand_in(self, op: Op, kind: ops.Opaque, operands: list[Runtime]) -> list[Runtime]:
        self.stood_in.add(kind.op_name)
        # A key that is a position in the text does not survive rewriting.
        digest = hashlib.blake2b(f"{kind.op_name} {'' if kind.key.startswith('#') else kind.key}".encode())
        values = [
            (each, value.type) for each, value in zip(operands, op.operands, strict=True) if isinstance(each, Lanes)
        ]
        for lanes, type in values:
            data = inputs.numbers_of(lanes.data) if family(type.element) == "float" else lanes.data
            digest.update(np.where(data == data, data, np.zeros_like(data)).tobytes())
        is_poison = any(lanes.poison.any() for lanes, _ in values)
        return self._made_up(int(digest.hexdigest()[:15], 16), [result.type for result in op.results], is_poison)

    def _effect_stand_in(self, op: Op, name: str, operands: list[Runtime]) -> list[Runtime]:
        self.stood_in.add(name)
        self._effect_count += 1
        seed = self._effect_count << 16
        for at, (value, operand) in enumerate(zip(op.operands, operands, strict=True)):
            seen = contents(operand)
            self.effects.append(Output(f"operand {at} of {name}", value.type, seen))
            if isinstance(operand, Buffer):
                operand.write(self._random(seed + at, value.type.with_shape(seen.data.shape)))
        for at, region in enumerate(op.regions, 1):
            if region[1:]:
                raise CannotRun(f"{name} branches between blocks")
            for block in region:
                self.run(block, self._made_up(seed + (at << 8), [argument.type for argument in block.arguments]))
        return self._made_up(seed + 128, [result.type for result in op.results])

    def _random(self, seed: int, type: Type) -> Lanes:
        [lanes] = inputs.draw_arguments(np.random.default_rng(seed), [type], "tame", self.premises, [self.extent])
        return lanes

    def _made_up(self, seed: int, types: list[Type], is_poison: bool = False) -> list[Runtime]:
        drawn = [Lanes.of(self._random(seed + at, type).data, is_poison) for at, type in enumerate(types)]
        return [
            self.buffer(-seed - at, lanes) if type.container == "memref" else lanes
            for at, (type, lanes) in enumerate(zip(types, drawn, strict=True))
        ]


class NanBlindRunner(Runner):
    """Which NaN an op gives is not promised, so here the bits of a NaN are poison."""

    def step(self, op: Op, operands: list[Runtime]) -> Sequence[Runtime]:
        looks = isinstance(op.kind, ops.Bitcast) or getattr(op.kind, "operation", "").startswith(
            ("bitcast", "copysign")
        )
        if looks and family(op.operands[-1].type.element) == "float":
            last = contents(operands[-1])
            operands = [*operands[:-1], Lanes.of(last.data, last.poison | np.isnan(inputs.numbers_of(last.data)))]
        return super().step(op, operands)
