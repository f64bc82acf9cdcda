"""A TPU as a target. Its cost is an estimate of the bundles that the compiler schedules."""

import functools
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

from eqsat.extract.target import Price, Target, Usage
from eqsat.extract.tpu import constants
from eqsat.extract.tpu.blocks import Survey, Work, alone, survey
from eqsat.extract.tpu.chips import UNITS, Chip
from eqsat.extract.tpu.legality import is_legal, kinship
from eqsat.extract.tpu.steps import uses
from eqsat.extract.tpu.tiles import in_force
from eqsat.extract.tpu.timing import bundles, prologue, unhidden
from eqsat.ir import Block, Form, Op, ops, public
from eqsat.ir.trips import runs

_MARGIN_PER_OP = 0.001
_MAX_MARGIN = 0.2
_MANY_VREGS = 64
_SPILL_MARGIN = 0.08  # with fewer, spills decide more of the schedule, and the model sees them worst
_ROUNDING = 1e-9
# Steps of a move that only bring packed rows into another layout, which its neighbours may have already.
_AVOIDABLE = ("tiles_up", "tiles_down", "shift_strips", "widen", "narrow", "cut", "held_over")

_steps_of = functools.lru_cache(maxsize=2**14)(alone)
_survey = functools.lru_cache(maxsize=4)(survey)


def buffer_count(unit: Block) -> int:
    return sum(value.type.container == "memref" for op in unit.ops for body in op.blocks for value in body.arguments)


@dataclass(frozen=True, repr=False)
class Tpu(Target):
    chip: Chip
    fuses_reshapes: bool = True  # whether the compiler folds a reshape into the load or store that it touches

    margin = 0.1  # of predicted gains below this, about one in eight turns out to be a loss
    cleans_up = True
    sees_neighbours = True

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.chip.label or f"tpu-{self.chip.name}"

    @property
    def legal(self) -> Callable[[public.Op], bool] | None:  # type: ignore[override]
        return self.chip.legal

    def usage(self, form: Form) -> Usage:
        return self._usage_of(self._steps(form))

    def price(self, usage: Usage) -> Price:
        loads = self._loads(usage)
        return Price(unhidden(loads, self._timing), tuple(loads))

    def least_usage(self, form: Form) -> Usage | None:
        if isinstance(form.kind, ops.Elementwise):
            return None
        steps = self._steps(form)
        kept = {step: count for step, count in steps.items() if not step.startswith(_AVOIDABLE)}
        return self._usage_of(kept) if kept != steps else None

    def accepts(self, form: Form) -> bool:
        with in_force(self.chip.geometry):
            return is_legal(form, self.chip)

    def kinship(self, form: Form) -> Hashable | None:
        with in_force(self.chip.geometry):
            return kinship(form)

    def margin_for(self, unit: Block) -> float:
        """The more ops a kernel has, the more of its schedule the model does not see."""
        count = sum(value.type.is_shaped for op in unit.walk() if op.operands for value in op.results)
        spills_more = self.chip.vregs < _MANY_VREGS
        return min(self.margin + _MARGIN_PER_OP * count + _SPILL_MARGIN * spills_more, _MAX_MARGIN)

    def is_sure_gain(self, before: Block, after: Block) -> bool:
        """No unit has more to do, and one has less. Whichever of them bounds the schedule, that is no loss."""
        old, new = self._total_loads(before), self._total_loads(after)
        saved = [a - b for a, b in zip(old, new, strict=True)]
        return -min(saved) <= _ROUNDING * max(old) < max(saved)

    def _total_loads(self, unit: Block) -> list[float]:
        total: Counter[str] = Counter()
        for _, usage in self.op_usages(unit):
            total.update(usage)
        return self._loads(total)

    def cost(self, unit: Block) -> float:
        total, surveys = 0.0, self._surveys(unit)
        for block, count in runs(unit).items():
            found = surveys[block]
            total += count * float(bundles(self._loads(self._usage_of(found.total)), found.waits, self._timing))
        is_kernel = any(value.type.is_shaped for op in unit.walk() for value in op.results)
        return total + is_kernel * float(prologue(buffer_count(unit), self._timing))

    def op_usages(self, unit: Block) -> list[tuple[Op, Usage]]:
        surveys = self._surveys(unit)
        return [
            (op, {name: amount * count for name, amount in self._usage_of(steps).items()})
            for block, count in runs(unit).items()
            for op, steps in surveys[block].work.items()
        ]

    def survey(self, block: Block) -> Survey:
        return self._surveys(block)[block]

    def _surveys(self, unit: Block) -> dict[Block, Survey]:
        return _survey(unit, self.chip, self.fuses_reshapes)

    def _steps(self, form: Form) -> Work:
        return _steps_of(form, self.chip, self.fuses_reshapes)

    @functools.cached_property
    def _timing(self) -> dict[str, float]:
        return {name: amounts[constants.CHIPS.index(self.chip.name)] for name, amounts in constants.TIMING.items()}

    def _usage_of(self, steps: Mapping[str, float]) -> Usage:
        usage: dict[str, float] = {}
        for step, count in steps.items():
            for unit, amount in uses(step, self.chip.name).items():
                if amount:
                    usage[unit] = usage.get(unit, 0) + count * amount
        return usage

    def _loads(self, usage: Usage) -> list[float]:
        return [usage.get(unit, 0) / slots for unit, slots in zip(UNITS, self.chip.slots, strict=True)]
