"""Where more vregs are live than the chip has, so that some go to memory and back."""

from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.held import Held, Steps
from eqsat.extract.tpu.tiles import VREG


def spills(held: Held, share: float, chip: Chip) -> Steps:
    """The scheduler runs ahead on whatever is ready, so most of a value is live while something slow holds it up."""
    if not held.sources or not held.steps:
        return
    source = held.sources[0]
    match held.maker:
        case "reduce":
            yield "held_over_lanes" if held.layout.lane is None else "held_over_rows", source.vregs * share - chip.vregs
        case "exchange" if source.shape[-2] < held.shape[-2]:  # the first matrix takes something from every vreg
            filled = min(source.shape[-2], VREG.sublanes) / VREG.sublanes
            yield "held_over_exchange", source.vregs * filled * share - chip.vregs / 2
        case "gather" | "retile":
            yield f"held_over_{held.maker}", max(source.vregs, held.vregs) * share - chip.vregs
        case "flip" | "product":
            yield f"held_over_{held.maker}", held.vregs * share - chip.vregs
        case "alu" | "concat":
            made = sorted(each.vregs for each in set(held.sources) if each.origin != "load" and each.maker != "given")
            if len(made) > 1:
                yield f"held_over_{held.maker}", made[-2] * share - chip.vregs / 2
