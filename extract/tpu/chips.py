"""One entry for each TPU generation."""

from typing import NamedTuple

SUBLANES = 8
LANES = 128


class Chip(NamedTuple):
    name: str
    generation: int
    slots: dict[str, int]  # in one bundle, by unit
    vregs: int
    native_bf16: bool


def _slots(valu: int, xlu: int, load: int, store: int, mxu: int) -> dict[str, int]:
    return {"valu": valu, "xlu": xlu, "eup": 1, "load": load, "store": store, "mxu": mxu, "scalar": 2}


CHIPS = (
    Chip("v4", 4, _slots(2, 2, 1, 1, 4), 32, native_bf16=False),
    Chip("v5e", 5, _slots(4, 3, 3, 1, 4), 64, native_bf16=False),
    Chip("v5p", 5, _slots(4, 3, 3, 1, 4), 64, native_bf16=False),
    Chip("v6e", 6, _slots(4, 2, 3, 2, 2), 64, native_bf16=True),
    Chip("v7x", 7, _slots(4, 2, 3, 2, 2), 64, native_bf16=True),
)
