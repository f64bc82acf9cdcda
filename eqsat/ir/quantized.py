"""What TOSA's rescale and table compute."""

from collections.abc import Mapping

import numpy as np

from eqsat.ir.elements import Array, from_bits, to_bits, width
from eqsat.ir.kind import Form
from eqsat.ir.lanes import Lanes


def rescale(form: Form, settings: Mapping[str, str], operands: list[Lanes]) -> Lanes:
    """Where the specification calls the result unpredictable, it is poison. INEXACT_ROUND may round once, and does."""
    element = form.result.element
    takes_unsigned, gives_unsigned = (settings[f"{side}_unsigned"] == "true" for side in ("input", "output"))

    def numbers(slot: int, is_unsigned: bool = False) -> Array:
        data = to_bits(operands[slot].data, form.operands[slot].element) if is_unsigned else operands[slot].data
        return np.asarray(data.astype(np.int64).reshape(()) if slot and data.size == 1 else data.astype(np.int64))

    value, multiplier, stated = numbers(0, takes_unsigned) - numbers(3, takes_unsigned), numbers(1), numbers(2)
    shift = np.clip(stated, 2, 62)
    half = 1 << shift - 1
    if "DOUBLE_ROUND" in settings["rounding_mode"]:
        half = half + np.where(value >= 0, 1 << 30, -(1 << 30)) * (shift > 31)
    scaled = (value * multiplier + half) >> shift
    total = scaled + numbers(4, gives_unsigned)
    fits = _fits(value, shift) if settings["scale32"] == "true" else _fits(scaled, 32)
    poison = ~(fits & _fits(total, 32) & (multiplier >= 0) & (shift == stated)) | operands[0].poison
    for each in operands[1:]:
        poison = poison | (each.poison.any() if each.poison.size == 1 else each.poison)
    least = 0 if gives_unsigned else -(2 ** (width(element) - 1))
    return Lanes.of(from_bits(np.clip(total, least, least + 2 ** width(element) - 1), element), poison)


def _fits(numbers: Array, bits: Array | int) -> Array:
    return np.asarray((numbers >= -(1 << bits - 1)) & (numbers < 1 << bits - 1))


def table(form: Form, _: Mapping[str, str], operands: list[Lanes]) -> Lanes:
    """An i8 picks an entry. An i16 falls between two, and the result has seven fraction bits."""
    source, entries = operands
    value = source.data.astype(np.int64)
    if form.operands[0].element == "i8":
        return Lanes.of(entries.data[value + 128], source.poison | entries.poison[value + 128])
    index, fraction = np.divmod(value + 2**15, 2**7)
    base, slope = entries.data[index].astype(np.int64), np.diff(entries.data.astype(np.int64))[index]
    poison = source.poison | entries.poison[index] | entries.poison[index + 1] | ~_fits(slope, 16)
    return Lanes.of(from_bits((base << 7) + slope * fraction, "i32"), poison)
