"""Runs blocks and control flow."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from eqsat.interpret import memory
from eqsat.interpret.scalars import wrapped
from eqsat.interpret.semantics import compute
from eqsat.interpret.values import Buffer, CannotRun, Lanes, Runtime, Undefined
from eqsat.ir import Block, Op, Value, ops


class Machine:
    def __init__(self) -> None:
        self.values: dict[Value, Runtime] = {}

    def run(self, block: Block, arguments: Sequence[Runtime]) -> list[Runtime]:
        """The operands of the block's terminator."""
        self.values.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops:
            operands = [self.values[operand] for operand in op.operands]
            if isinstance(op.kind, ops.Return | ops.Yield | ops.Condition):
                return operands
            if not (isinstance(op.kind, ops.Opaque) and op.kind.op_name == "tosa.const_shape"):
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
            case ops.While():
                return self.repeat(op, operands)
            case ops.Access() as kind:
                return memory.access(op.form, kind, operands)
            case ops.ViewReshape() | ops.ViewBitcast() | ops.ViewSlice():
                return [memory.view(op.form, cast(Buffer, operands[0]), lanes[1:])]
        return compute(op.form, lanes)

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
            if not cast(Lanes, condition).as_index():
                return passed
            carried = self.run(after, passed)


def check_runnable(function: Op) -> None:
    """Raises CannotRun, before any buffer is written, if the function has an op that we do not model."""
    names = {op.kind.op_name for op in function.blocks[0].walk() if isinstance(op.kind, ops.Opaque | ops.Effect)} - {
        "tosa.const_shape"
    }
    if names:
        raise CannotRun(f"cannot run {', '.join(sorted(names))}: not modelled at these types and attributes")
