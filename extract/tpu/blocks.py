"""The steps of each op and block, less those whose vregs nobody reads."""

from collections import Counter
from typing import NamedTuple

from eqsat.extract.tpu import demand
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.demand import Demand
from eqsat.extract.tpu.held import Held
from eqsat.extract.tpu.lowering import Lowering, is_held
from eqsat.extract.tpu.pressure import spills
from eqsat.extract.tpu.tiles import VREG, in_force
from eqsat.ir import Block, Form, Op, Value, ops
from eqsat.ir.elements import family

type Work = dict[str, float]  # how often each step is taken

# The steps that a later op has to wait for, by the start of their names.
WAITS = {
    "transpose": ("transpose",),
    "permute": ("rotate", "broadcast_lanes", "refold_unaligned", "spread_lanes"),
    "reduce": ("reduce_lanes",),
    "matmul": ("stream",),
}
_RELAYOUTS = ("retile", "shift", "rotate", "gather", "unmerged")
_NO_WAITS = (0,) * len(WAITS)


class Survey(NamedTuple):
    work: dict[Op, Work]
    waits: dict[str, int]  # how many of each of WAITS follow one another

    @property
    def total(self) -> Work:
        total: Counter[str] = Counter()
        for work in self.work.values():
            total.update(work)
        return dict(total)


def survey(unit: Block, chip: Chip, fuses: bool) -> dict[Block, Survey]:
    """Of the unit and each block within."""
    with in_force(chip.geometry):
        trace = _Trace(Lowering(chip, fuses, list(unit.walk())))
        trace.add_block(unit)
        return trace.surveys()


def alone(form: Form, chip: Chip, fuses: bool) -> Work:
    """Of an op that takes its operands in their usual layouts, and has to leave its results in theirs."""
    op = Op(form.kind, tuple(map(Value, form.operands)), tuple(map(Value, form.results)))
    block, lowering = Block((), (op,)), Lowering(chip, fuses, [op])
    trace = _Trace(lowering)
    with in_force(chip.geometry):
        trace.add_block(block)
        for result in op.results:
            if is_held(result.type) and not op.regions:
                trace.add(lowering.settled(result), block, op, is_needed=True)
        return trace.surveys()[block].total


class _Trace:
    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        self.work: dict[Block, dict[Op, Work]] = {}
        self.owners: dict[Held, tuple[Block, Op]] = {}  # sources come first
        self.demands: dict[Held, Demand] = {}

    def add_block(self, block: Block) -> None:
        work = self.work[block] = {}
        for op in block.ops:
            made, is_needed = self.lowering.lower(op)
            work[op] = {"scalar": 1} if made is None and _is_scalar_work(op) else {}
            if made:
                self.add(made, block, op, is_needed)
            for body in op.blocks:
                self.add_block(body)

    def add(self, held: Held, block: Block, op: Op, is_needed: bool = False) -> None:
        if held not in self.owners:
            for source in held.sources:
                self.add(source, block, op)
            # A relayout is put down to the op that left the value so, which is the one to replace.
            home, maker = self.owners[held.sources[0]] if held.maker in _RELAYOUTS else (block, op)
            self.owners[held] = block, maker if home is block else op
        if is_needed:
            self.demands[held] = None

    def surveys(self) -> dict[Block, Survey]:
        self._count_what_is_read()
        depths: dict[Held, tuple[int, ...]] = {}
        deepest = dict.fromkeys(self.work, _NO_WAITS)
        for held, (block, _) in self.owners.items():
            if held in self.demands:
                before = [depths[each] for each in held.sources if each in depths and self.owners[each][0] is block]
                depth = tuple(map(max, _NO_WAITS, *before)) if before else _NO_WAITS
                if held.steps:
                    names = [step for step, count in held.steps if count]
                    waits = (any(name.startswith(starts) for name in names) for starts in WAITS.values())
                    depth = tuple(map(sum, zip(depth, waits, strict=True)))
                depths[held], deepest[block] = depth, tuple(map(max, deepest[block], depth))
        return {block: Survey(self.work[block], dict(zip(WAITS, deepest[block], strict=True))) for block in self.work}

    def _count_what_is_read(self) -> None:
        for held, (block, op) in reversed(self.owners.items()):
            if held not in self.demands:
                continue
            wanted, share = self.demands[held], 1.0
            if wanted is not None:
                wanted, share = _in_whole_vregs(held, wanted)
            if not share:
                del self.demands[held]
                continue
            work = self.work[block][op]
            for step, count in held.steps:
                if count:
                    work[step] = work.get(step, 0) + count * share
            for step, count in spills(held, share, self.lowering.chip):
                if count > 0:
                    work[step] = work.get(step, 0) + count
            for index, source in enumerate(held.sources):
                read = held.reads(wanted, index)
                if read is None or all(mask.any() for mask in read):
                    self.demands[source] = demand.union(self.demands.get(source, read), read)


def _in_whole_vregs(held: Held, wanted: tuple[demand.Mask, ...]) -> tuple[Demand, float]:
    """What has to be made of it, and which share of its steps that takes."""
    if not held.steps:
        return wanted, 1.0
    grain = (VREG.lanes, VREG.lanes) if held.maker == "flip" else held.grain
    whole, share = demand.rounded(wanted, grain, (held.layout.row or 0, held.layout.lane or 0))
    if held.maker == "exchange" and whole:  # the first rounds of shuffles serve all eight matrices
        share = (
            share
            + demand.rounded(demand.permuted(whole, _rows_last(len(whole))) or whole, (VREG.sublanes, 1), (0, 0))[1]
        ) / 2
    repeats = 1.0
    for extent, distinct in zip(held.shape, held.distinct, strict=True):
        repeats *= extent / distinct
    return whole, min(share * repeats, 1)


def _rows_last(rank: int) -> tuple[int, ...]:
    return (*range(rank - 3), rank - 1, rank - 3, rank - 2)


def _is_scalar_work(op: Op) -> bool:
    """Index arithmetic hides in the scalar unit, and the compiler simplifies it by itself."""
    is_float = isinstance(op.kind, ops.Elementwise) and family(op.results[0].type.element) == "float"
    return is_float or op.kind.memory != "none"
