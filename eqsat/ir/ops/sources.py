"""Ops without operands."""

import numpy as np

from eqsat.ir.elements import ELEMENTS, Array, family, from_bits, special_bits, to_bits, width
from eqsat.ir.errors import require
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes
from eqsat.ir.scalars import round_to
from eqsat.ir.sites import (
    Site,
    some_axis,
)
from eqsat.ir.types import Shape, Type


class Source(Kind, abstract=True):
    container: str
    element: str
    shape: Shape

    arity = 0

    @property
    def type(self) -> Type:
        return Type(self.container, self.element, self.shape)

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(self.type.is_static and self.element in ELEMENTS, "a constant has a static shape and a known element")
        require(self.type.is_shaped or (self.container, self.shape) == ("scalar", ()), "a scalar has no shape")
        return (self.type,)

    @classmethod
    def propose(cls, site: Site) -> None:
        wanted = site.result(("vector", "tensor", "scalar"), least_rank=cls is Iota)
        container = site.attribute("container", wanted.container)
        counter = site.choices.pick(("i32", "index", "i8", "i1"))
        element = site.attribute("element", counter if cls is Iota and not site.want.element else wanted.element)
        shape = site.attribute("shape", () if container == "scalar" else wanted.shape)
        if cls is Constant and element in ELEMENTS:
            bits = site.attribute("bits", site.choices.pick(special_bits(element)))
            require(width(element) == 64 or 0 <= bits < 2 ** width(element), "a program's constants are zero-extended")
        elif cls is Iota:
            some_axis(site, len(shape))


class Constant(Source):
    """Every element has these bits, so 0.0 and -0.0 differ."""

    bits: int

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [Lanes.of(np.broadcast_to(from_bits(np.int64(self.bits), self.element), self.shape))]


class Dense(Source):
    """A constant whose elements differ: the bytes of its NumPy array."""

    data: bytes

    @property
    def array(self) -> Array:
        return np.frombuffer(self.data, ELEMENTS[self.element].dtype).reshape(self.shape)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [Lanes.of(self.array)]


def constant_of(array: Array, type: Type) -> Constant | Dense:
    """The one constant with these elements. A single element stands for all."""
    bits = to_bits(array, type.element).astype(np.int64).reshape(-1)
    if (bits == bits[:1]).all():
        return Constant(type.container, type.element, type.shape, int(bits[0]) if bits.size else 0)
    return Dense(type.container, type.element, type.shape, array.tobytes())


class Poison(Source):
    """Every element is poison, and may be replaced by any value."""

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [Lanes.all_poison(self.shape, self.element)]


class Iota(Source):
    """Each element is its own position along `axis`."""

    axis: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        counts = ("integer", "unsigned", "float") if self.container == "tensor" else ("integer",)
        require(0 <= self.axis < len(self.shape) and family(self.element) in counts, "iota counts along an axis")
        return super().infer(operands)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        positions = np.indices(self.shape, sparse=True)[self.axis]
        counted = (round_to if family(self.element) == "float" else from_bits)(positions, self.element)
        return [Lanes.of(np.broadcast_to(counted, self.shape))]
