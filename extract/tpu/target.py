"""A TPU as a target: its units run side by side, so a block costs its busiest one."""

from dataclasses import dataclass

from eqsat.extract.target import Price, Target, Usage
from eqsat.extract.tpu.chips import LANES, SUBLANES, Chip
from eqsat.ir import Form, Type, ops
from eqsat.ir.elements import width

_IDLE_WEIGHT = 0.1  # on all use, so that an idle unit attracts no junk


def vregs(type: Type) -> int:
    if not type.is_shaped:
        return 0
    *leading, rows, lanes = (1, 1, *(abs(extent) for extent in type.shape))
    packing = max(32 // (width(type.element) or 32), 1) if type.element != "i1" else 1
    count = -(-rows // (SUBLANES * packing)) * -(-lanes // LANES)
    for extent in leading:
        count *= extent
    return count


@dataclass(frozen=True, repr=False)
class Tpu(Target):
    chip: Chip
    fuses_reshapes: bool = True  # whether the compiler folds a reshape into the load or store that it touches

    margin = 0.03
    cleans_up = True

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"tpu-{self.chip.name}"

    def usage(self, form: Form) -> Usage:
        size = max(map(vregs, form.operands + form.results), default=0)
        match form.kind:
            case ops.Source() | ops.Structure() | ops.Splat():
                return {}
            case ops.Load():
                return {"load": size}
            case ops.Store():
                return {"store": size}
            case ops.Transpose():
                return {"xlu": 4 * size}
            case ops.ShapeCast(shape):
                return {} if shape[-2:] == form.operands[0].shape[-2:] else {"valu": 4 * size}
        return {"valu": size} if size else {"scalar": 1}

    def price(self, usage: Usage) -> Price:
        loads = tuple(usage.get(unit, 0) / slots for unit, slots in self.chip.slots.items())
        return Price(_IDLE_WEIGHT * sum(loads), loads)
