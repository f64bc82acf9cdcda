"""Runs blocks and control flow."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from eqsat.interpret import memory, triton
from eqsat.interpret.pointers import AddressSpace
from eqsat.interpret.values import Buffer, Runtime
from eqsat.ir import Block, Form, Op, Value, ops
from eqsat.ir.errors import CannotRun, Undefined
from eqsat.ir.lanes import Lanes
from eqsat.ir.scalars import wrapped


def compute(form: Form, operands: list[Lanes]) -> list[Lanes]:
    """The results of an op that touches no memory."""
    with np.errstate(all="ignore"):
        return form.kind.run(form, operands)


class Machine:
    def __init__(self, functions: Mapping[str, Op] | None = None) -> None:
        self.values: dict[Value, Runtime] = {}
        self.functions = functions or {}
        self.addresses = AddressSpace()
        self.grid: Sequence[int] = (1, 1, 1)
        self.program_id: Sequence[int] = (0, 0, 0)

    def call(self, function: Op, arguments: Sequence[Runtime]) -> list[Runtime]:
        blocks = function.blocks
        block, passed = blocks[0], self.run(blocks[0], arguments)
        while isinstance(jump := block.ops[-1].kind, ops.Jump):
            block = blocks[jump.targets[0]]
            if len(jump.targets) == 2:
                condition, *passed = passed
                if not cast(Lanes, condition).as_index():
                    block, passed = blocks[jump.targets[1]], passed[len(block.arguments) :]
            passed = self.run(block, passed[: len(block.arguments)])
        return passed

    def run(self, block: Block, arguments: Sequence[Runtime]) -> list[Runtime]:
        """The operands of the block's terminator."""
        self.values.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops:
            operands = [self.values[operand] for operand in op.operands]
            if isinstance(op.kind, ops.Return | ops.Yield | ops.Condition | ops.Jump):
                return operands
            if op.operands or not isinstance(op.kind, ops.Opaque):  # else it is unused, or `check_runnable` says so
                self.values.update(zip(op.results, self.step(op, operands), strict=True))
        return []

    def step(self, op: Op, operands: list[Runtime]) -> Sequence[Runtime]:
        lanes = cast(list[Lanes], operands)
        match op.kind:
            case ops.For():
                return self.loop(op, lanes[:3], operands[3:])
            case ops.If():
                branch = op.regions[0 if lanes[0].as_index() else 1]
                return self.run(branch[0], []) if branch else []
            case ops.Case():
                number = lanes[0].as_index()
                return self.run(op.blocks[number if number in range(len(op.blocks)) else -1], [])
            case ops.While():
                return self.repeat(op, operands)
            case ops.Access() as kind:
                return memory.access(op.form, kind, operands)
            case ops.ViewReshape() | ops.ViewBitcast() | ops.ViewSlice():
                return [memory.view(op.form, cast(Buffer, operands[0]), lanes[1:])]
            case ops.PointerLoad() | ops.PointerWrite() | ops.CompareAndSwap():
                return self.addresses.access(op.form, lanes)
            case ops.ProgramId(axis):
                return [Lanes.of(np.array(self.program_id[axis], np.int32))]
            case ops.ProgramCount(axis):
                return [Lanes.of(np.array(self.grid[axis], np.int32))]
            case ops.Combining() as kind:
                return self.combine(kind, op.blocks[0], lanes)
            case ops.Call(callee):
                return self.call(self.functions[callee], operands)
            case ops.Assertion() | ops.Assumed() as kind:
                triton.check(kind, lanes[0])
                return []
            case ops.ThreadBarrier():
                return []
        return compute(op.form, lanes)

    def combine(self, kind: ops.Combining, body: Block, operands: list[Lanes]) -> list[Lanes]:
        def combiner(elements: list[Lanes]) -> list[Lanes]:
            return cast(list[Lanes], self.run(body, elements))

        branches = any(op.regions for op in body.ops)
        return triton.combine(kind, operands, triton.one_at_a_time(combiner) if branches else combiner)

    def loop(self, op: Op, bounds: list[Lanes], carried: list[Runtime]) -> list[Runtime]:
        lower, upper, step = (bound.as_index() for bound in bounds)
        if step <= 0:
            raise Undefined("a loop's step is not positive")
        for counter in range(lower, upper, step):
            index = Lanes.of(wrapped(np.array(counter), op.operands[0].type.element))
            carried = self.run(op.blocks[0], [index, *carried])
        return carried

    def repeat(self, op: Op, carried: list[Runtime]) -> list[Runtime]:
        before, after = op.blocks
        while True:
            condition, *passed = self.run(before, carried)
            passed = carried if isinstance(op.kind, ops.WhileTrue) else passed
            if not cast(Lanes, condition).as_index():
                return passed
            carried = self.run(after, passed)


def check_runnable(function: Op, functions: Mapping[str, Op] | None = None) -> None:
    """Raises CannotRun, before any buffer is written, if the function or a callee has an op that we do not model."""
    names: set[str] = set()
    reached = [function]
    for caller in reached:
        body = [op for block in caller.blocks for op in block.walk()]
        used = {operand for op in body for operand in op.operands}
        for op in body:
            match op.kind:
                case ops.Opaque() if not op.operands and used.isdisjoint(op.results):
                    pass  # such as a destination, which its reader has no need of
                case ops.Opaque(name) | ops.Effect(name) if name != "tosa.const_shape":
                    names.add(name)
                case ops.Intrinsic(name) as kind if not kind.can_run:
                    names.add(name)
                case ops.Lanewise(name) as kind if not kind.can_run(op.form):
                    names.add(name)
                case ops.Call(callee) if not functions or callee not in functions:
                    names.add(f"@{callee}")
                case ops.Call(callee) if functions and functions[callee] not in reached:
                    reached.append(functions[callee])
    if names:
        raise CannotRun(f"cannot run {', '.join(sorted(names))}: not modelled at these types and attributes")
