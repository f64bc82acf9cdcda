"""A block's steps, less what the compiler spares by looking at an op's neighbours."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from eqsat.extract.tpu import moves
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.neighbours import compiled_forms
from eqsat.extract.tpu.tiles import vregs
from eqsat.ir import Block, Form, Op, Value, ops

type Work = dict[str, float]  # how often each step is taken

# The steps that a later op has to wait for, by the start of their names.
WAITS = {
    "transpose": ("transpose",),
    "permute": ("rotate", "broadcast_lanes", "refold_unaligned"),
    "reduce": ("reduce_lanes",),
    "matmul": ("stream",),
}
# Part of the result takes only that part of the operands.
_LOCAL = (ops.Elementwise, ops.Transpose, ops.ShapeCast, ops.SplitLanes, ops.JoinLanes, ops.Reduction, ops.Broadcast)


class Survey(NamedTuple):
    work: dict[Op, Work]
    waits: dict[str, int]  # how many of each of WAITS follow one another

    @property
    def total(self) -> Work:
        total: Counter[str] = Counter()
        for work in self.work.values():
            total.update(work)
        return dict(total)


def survey(block: Block, chip: Chip, steps_of: Callable[[Form], Work], fuses: bool) -> Survey:
    forms, live = compiled_forms(block, chip, fuses), _live_shares(block)
    work: dict[Op, Work] = {}
    depths: dict[Value, list[int]] = {}
    deepest = [0] * len(WAITS)
    for op in block.ops:
        work[op] = {step: count * live[op] for step, count in steps_of(forms[op]).items()} if op in forms else {}
        before = [depths[operand] for operand in op.operands if operand in depths]
        depth = [
            max((each[index] for each in before), default=0) + any(step.startswith(starts) for step in work[op])
            for index, starts in enumerate(WAITS.values())
        ]
        depths |= dict.fromkeys(op.results, depth)
        deepest = list(map(max, deepest, depth))
    return Survey(work, dict(zip(WAITS, deepest, strict=True)))


def _live_shares(block: Block) -> dict[Op, float]:
    """The share of each op's vregs that something reads. The compiler drops the others."""
    sliced: dict[Value, dict[ops.Slice, float]] = {}
    read: dict[Value, float] = {}
    shares: dict[Op, float] = {}
    for op in reversed(block.ops):
        share = 1.0
        if len(op.results) == 1 and op.kind.memory != "write" and not op.regions:
            (result,) = op.results
            share = min(read.get(result, 0) + sum(sliced.get(result, {}).values()), 1) or 1
        shares[op] = share
        if isinstance(op.kind, ops.Slice) and (whole := vregs(op.operands[0].type)):
            part = moves.touched(op.results[0].type, op.kind.starts) / whole
            sliced.setdefault(op.operands[0], {})[op.kind] = share * part
            continue
        for operand in op.operands:
            read[operand] = max(read.get(operand, 0), share if isinstance(op.kind, _LOCAL) else 1)
        for inner in (inner for body in op.blocks for inner in body.walk()):
            read |= dict.fromkeys(inner.operands, 1)
    return shares
