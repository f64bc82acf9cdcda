"""Ops that compute new elements."""

from eqsat.ir.elements import ELEMENTS, MXINT8, family, width
from eqsat.ir.errors import IllTyped, require
from eqsat.ir.extents import larger_extent
from eqsat.ir.kind import Kind
from eqsat.ir.operations import REDUCTIONS, accepts, name_of
from eqsat.ir.types import Shape, Type

BLOCK = 32  # elements of the last axis that share a scale
SCALE = "f8E8M0FNU"
NARROW_ELEMENTS = ("f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E4M3FN", "f8E5M2", MXINT8)
WIDE_ELEMENTS = ("f32", "bf16")


class Elementwise(Kind, abstract=True):
    """Applies `operation`, a cast included, lane by lane. Tensor operands may stretch extents of 1, as in TOSA."""

    operation: str
    element: str  # of the result

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        first = operands[0]
        elements = tuple(operand.element for operand in operands)
        if not accepts(self.operation, elements, self.element):
            raise IllTyped(f"{self.operation} does not take {', '.join(elements)} to {self.element}")
        is_value = first.is_shaped or first.container == "scalar" or (first.container, self.arity) == ("unranked", 1)
        require(is_value, "operands are scalars, vectors or tensors")
        return (Type(first.container, self.element, _common_shape(operands)),)


def _common_shape(operands: tuple[Type, ...]) -> Shape:
    first = operands[0]
    shape = first.shape
    for other in operands[1:]:
        require((other.container, other.rank) == (first.container, first.rank), "operands differ in rank")
        if other.shape != shape:
            require(first.container == "tensor", "operands differ in shape")
            shape = tuple(map(_stretched, shape, other.shape))
    return shape


def _stretched(one: int, other: int) -> int:
    if one == other or other == 1:
        return one
    if one == 1:
        return other
    if max(one, other) < 0:
        return larger_extent(one, other)
    require(min(one, other) < 0 and max(one, other) > 1, "operands differ in shape")
    return max(one, other)


class Unary(Elementwise):
    pass


class Binary(Elementwise):
    arity = 2


class Ternary(Elementwise):
    arity = 3


def elementwise(operation: str, element: str, arity: int) -> Elementwise:
    return (Unary, Binary, Ternary)[arity - 1](operation, element)


class ShiftedProduct(Kind):
    """tosa.mul where no elementwise operation says it: with a shift known only at run time, or a wider result."""

    element: str

    arity = 3

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        lhs, rhs, shift = operands
        require(lhs.container == "tensor" and shift == Type("tensor", "i8", (1,)), "the shift is one i8")
        widens = lhs.element in ("i8", "i16") and self.element == "i32"
        is_number = family(self.element) == "float" or self.element == "i32"
        require(lhs.element == rhs.element and is_number and (widens or lhs.element == self.element), "elements differ")
        return (Type("tensor", self.element, _common_shape((lhs, rhs))),)


class Choose(Kind):
    """One of two whole values, by a scalar condition."""

    arity = 3

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        condition, chosen, other = operands
        require(condition == Type("scalar", "i1") and chosen == other and chosen.is_shaped, "arms differ in type")
        return (chosen,)


class Reduction(Kind, abstract=True):
    operation: str
    axes: Shape  # ascending

    def check(self, source: Type) -> None:
        require(source.is_shaped and list(self.axes) == sorted(set(self.axes)), "axes are distinct and ascending")
        require(all(0 <= axis < source.rank for axis in self.axes), "an axis is out of range")
        fits = name_of(self.operation) in REDUCTIONS and accepts(self.operation, (source.element,) * 2, source.element)
        require(fits, "the operation does not reduce this element")

    def without_axes(self, source: Type) -> Type:
        self.check(source)
        shape = tuple(extent for axis, extent in enumerate(source.shape) if axis not in self.axes)
        return source.with_shape(shape) if shape else Type("scalar", source.element)


class Reduce(Reduction):
    """Reduces `axes` to extents of 1. As in TOSA, a sum of floats starts from +0.0, so it is never -0.0."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        self.check(source)
        return (source.with_shape(tuple(1 if axis in self.axes else n for axis, n in enumerate(source.shape))),)


class ReduceAway(Reduction):
    """Reduces `axes` and drops them. With none left, the result is a scalar."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (self.without_axes(operands[0]),)


class ReduceInto(Reduction):
    """ReduceAway, combined with an accumulator."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, accumulator = operands
        require(self.without_axes(source) == accumulator, "the accumulator has the result's type")
        return (accumulator,)


class Dot(Kind):
    """A matrix product over the last two axes; the others are batches."""

    element: str

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (_product(operands[0], operands[1], self.element),)


class Matmul(Kind):
    """Dot, added to an accumulator. An operand flagged 1 comes with its last two axes swapped."""

    lhs_transposed: int
    rhs_transposed: int
    precision: str  # "default", or the dialect's own spelling

    arity = 3

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        lhs, rhs, accumulator = operands
        lhs, rhs = _swapped(lhs, self.lhs_transposed), _swapped(rhs, self.rhs_transposed)
        require(_product(lhs, rhs, accumulator.element) == accumulator, "the accumulator has the result's type")
        return (accumulator,)


def _swapped(matrix: Type, flag: int) -> Type:
    return matrix.with_shape(matrix.shape[:-2] + matrix.shape[-2:][::-1]) if flag else matrix


def _product(lhs: Type, rhs: Type, element: str) -> Type:
    require(lhs.is_shaped and lhs.container == rhs.container and lhs.rank == rhs.rank >= 2, "operands are matrices")
    require(lhs.shape[:-2] == rhs.shape[:-2] and lhs.shape[-1] == rhs.shape[-2], "the matrices do not fit together")
    families = {family(lhs.element), family(rhs.element), family(element)}
    require(families in ({"float"}, {"integer"}), "elements are all floats or all integers")
    return Type(lhs.container, element, (*lhs.shape[:-1], rhs.shape[-1]))


class ToBlockScaled(Kind):
    """Quantizes blocks of the last axis, giving the narrow data and the scales."""

    element: str

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (wide,) = operands
        require(wide.element in WIDE_ELEMENTS and self.element in NARROW_ELEMENTS, "not a block-scaled format")
        return wide.with_element(self.element), _scales_of(wide)


class FromBlockScaled(Kind):
    """Multiplies narrow data by its blocks' scales."""

    element: str

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        data, scales = operands
        require(self.element in WIDE_ELEMENTS and data.element in NARROW_ELEMENTS, "not a block-scaled format")
        require(scales == _scales_of(data), "there is one scale for each block")
        return (data.with_element(self.element),)


def _scales_of(data: Type) -> Type:
    require(data.container == "tensor" and data.rank > 0, "block-scaled data is a tensor with a last axis")
    require(data.shape[-1] >= 0 and data.shape[-1] % BLOCK == 0, "the last axis holds whole blocks")
    return Type("tensor", SCALE, (*data.shape[:-1], data.shape[-1] // BLOCK))


class Bitcast(Kind):
    """Regroups the bits along `axis` into elements of another width, the first element in the low bits."""

    element: str
    axis: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0].container == "vector", "a bitcast takes a vector")
        return (regrouped(operands[0], self.element, self.axis),)


def regrouped(source: Type, element: str, axis: int) -> Type:
    known = {source.element, element} <= ELEMENTS.keys() - {"index"}
    require(known and 0 <= axis < source.rank and source.is_static, "a bitcast needs known widths and extents")
    extent, spare = divmod(source.shape[axis] * width(source.element), width(element))
    require(spare == 0, "the bits do not make whole elements")
    return source.with_element(element).with_shape((*source.shape[:axis], extent, *source.shape[axis + 1 :]))
