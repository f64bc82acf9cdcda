"""Whether one value can stand for another."""

from collections.abc import Sequence
from typing import NamedTuple

import ml_dtypes
import numpy as np

from eqsat.checking.running import Output
from eqsat.interpret import Lanes
from eqsat.ir.elements import ELEMENTS, Array, family, numbers_of, to_bits

_ELEMENT_OF = {element.dtype: name for name, element in ELEMENTS.items()}
_ROUNDING_STEPS = 16  # how many units in the last place, of the largest value in sight, rounding may account for


class Standard(NamedTuple):
    """How alike two values must be. Any NaN stands for any other."""

    one_way: bool = False  # poison may become a value
    rounds: bool = False


def wrong_lanes(old: Lanes, new: Lanes, standard: Standard, scale: float = 0) -> Array:
    """Where `new` cannot stand for `old`. Rounding is relative to the largest value of `old`, or to `scale`."""
    element = _ELEMENT_OF[old.data.dtype]
    wrong = to_bits(old.data, element) != to_bits(new.data, element)
    if family(element) == "float" and wrong.any():
        one, other = numbers_of(old.data), numbers_of(new.data)
        wrong &= ~(np.isnan(one) & np.isnan(other))
        if standard.rounds:
            largest = np.abs(one[np.isfinite(one)]).max(initial=scale)
            slack = min(_ROUNDING_STEPS * float(ml_dtypes.finfo(ELEMENTS[element].dtype).eps), 0.5) * largest
            with np.errstate(invalid="ignore", over="ignore"):
                wrong &= ~(np.abs(one - other) <= slack)
    return np.asarray(np.where(old.poison, ~new.poison & (not standard.one_way), wrong | new.poison))


def difference(old: Lanes, new: Lanes, standard: Standard, scale: float = 0) -> str:
    """The first lane in which they differ, in words, or nothing."""
    if old.data.shape != new.data.shape or old.data.dtype != new.data.dtype:
        return f"is {old.data.dtype}{list(old.data.shape)} before and {new.data.dtype}{list(new.data.shape)} after"
    if old is new or (old.data.tobytes() == new.data.tobytes() and old.poison.tobytes() == new.poison.tobytes()):
        return ""
    wrong = wrong_lanes(old, new, standard, scale)
    if not wrong.any():
        return ""
    at = tuple(np.argwhere(wrong)[0].tolist())
    before, after = ("poison" if each.poison[at] else str(each.data[at]) for each in (old, new))
    return f"{f'at {list(at)} ' if at else ''}is {before} before and {after} after"


def first_difference(old: Sequence[Output], new: Sequence[Output], standard: Standard, scale: float = 0) -> str:
    for one, other in zip(old, new, strict=False):
        if one.name != other.name:
            return f"{other.name} comes where {one.name} did"
        if found := difference(one.lanes, other.lanes, standard, scale):
            return f"{one.name} {found}"
    return "" if len(old) == len(new) else f"there are {len(old)} outputs before and {len(new)} after"


def shown(lanes: Lanes) -> str:
    if lanes.data.size > 256:
        return np.array2string(lanes.data, threshold=16, separator=", ").replace("\n", "")
    texts = np.where(lanes.poison, "poison", np.vectorize(str, otypes=[object])(np.array(lanes.data.tolist(), object)))
    return str(texts.tolist()).replace("'", "")
