"""One entry for each TPU generation."""

from collections.abc import Callable
from typing import NamedTuple

from eqsat.extract.tpu.tiles import Geometry
from eqsat.ir import public

UNITS = ("valu", "xlu", "eup", "load", "store", "mxu", "scalar")


class Chip(NamedTuple):
    name: str
    slots: tuple[int, ...]  # in one bundle, for each of UNITS
    vregs: int
    banks: int  # of vector memory: the sublanes of a strided access collide in them
    mxu_width: int
    native_bf16: bool  # whether it adds and multiplies bf16 without widening
    shuffles_sublanes: bool = True  # in a register; if not, it goes through memory
    transposes_bytes: bool = False
    # A user's chip has the `name`, and so the constants, of the one that it is like.
    geometry: Geometry = Geometry()
    label: str = ""
    legal: Callable[[public.Op], bool] | None = None


CHIPS = (
    Chip("v4", (2, 2, 1, 1, 1, 4, 2), vregs=32, banks=16, mxu_width=128, native_bf16=False, shuffles_sublanes=False),
    Chip("v5e", (4, 3, 1, 3, 1, 4, 2), vregs=64, banks=32, mxu_width=128, native_bf16=False),
    Chip("v5p", (4, 3, 1, 3, 1, 4, 2), vregs=64, banks=32, mxu_width=128, native_bf16=False),
    Chip("v6e", (4, 2, 1, 3, 2, 2, 2), vregs=64, banks=32, mxu_width=256, native_bf16=True),
    Chip("v7x", (4, 2, 1, 3, 2, 2, 2), vregs=64, banks=32, mxu_width=256, native_bf16=True, transposes_bytes=True),
)
