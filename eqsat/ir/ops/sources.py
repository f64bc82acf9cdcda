"""Ops without operands."""

import numpy as np

from eqsat.ir.elements import ELEMENTS, Array, family, to_bits
from eqsat.ir.errors import require
from eqsat.ir.kind import Kind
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


class Constant(Source):
    """Every element has these bits, so 0.0 and -0.0 differ."""

    bits: int


class Dense(Source):
    """A constant whose elements differ: the bytes of its NumPy array."""

    data: bytes

    @property
    def array(self) -> Array:
        return np.frombuffer(self.data, ELEMENTS[self.element].dtype).reshape(self.shape)


def constant_of(array: Array, type: Type) -> Constant | Dense:
    """The one constant with these elements. A single element stands for all."""
    bits = to_bits(array, type.element).astype(np.int64).reshape(-1)
    if (bits == bits[:1]).all():
        return Constant(type.container, type.element, type.shape, int(bits[0]) if bits.size else 0)
    return Dense(type.container, type.element, type.shape, array.tobytes())


class Poison(Source):
    """Every element is poison, and may be replaced by any value."""


class Iota(Source):
    """Each element is its own position along `axis`."""

    axis: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(0 <= self.axis < len(self.shape) and family(self.element) == "integer", "iota counts along an axis")
        return super().infer(operands)
