"""Matrix products."""

import numpy as np

from eqsat.ir.elements import Array, family
from eqsat.ir.errors import require
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.scalars import round_to, signed, wrapped
from eqsat.ir.sites import (
    Site,
)
from eqsat.ir.types import Shape, Type
from eqsat.ir.views.contractions import Indices

_MAX_IN_ORDER = 2**16  # products


class Product(Kind, abstract=True):
    """It sums products of its first two operands' elements, and so meets every rule about contractions."""

    def indices(self, lhs_rank: int, rhs_rank: int) -> Indices:
        raise NotImplementedError


class Dot(Product):
    """A matrix product over the last two axes; the others are batches."""

    element: str

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        return (_product(operands[0], operands[1], self.element),)

    def indices(self, lhs_rank: int, rhs_rank: int) -> Indices:
        return Indices.of_matrices(lhs_rank)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [_multiplied(form, operands, (0, 0))]

    @classmethod
    def propose(cls, site: Site) -> None:
        _propose_product(site, is_dot=True)


class Matmul(Product):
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

    def indices(self, lhs_rank: int, rhs_rank: int) -> Indices:
        return Indices.of_matrices(lhs_rank, self.lhs_transposed, self.rhs_transposed)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [_multiplied(form, operands, (self.lhs_transposed, self.rhs_transposed))]

    @classmethod
    def propose(cls, site: Site) -> None:
        _propose_product(site, is_dot=False)


class Contract(Product):
    """A product as einsum says it, added to an accumulator. Each axis has a number, and the result lacks the summed."""

    lhs_indices: Shape
    rhs_indices: Shape
    result_indices: Shape

    arity = 3

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        listed, extents = (self.lhs_indices, self.rhs_indices, self.result_indices), dict[int, int]()
        for operand, own in zip(operands, listed, strict=True):
            require(
                operand.container == "vector" and operand.rank == len(own) == len(set(own)), "each axis has a number"
            )
            pairs = zip(own, operand.shape, strict=True)
            require(all(extents.setdefault(index, extent) == extent for index, extent in pairs), "extents differ")
        require(all(sum(index in own for own in listed) > 1 for index in extents), "an axis is of one value alone")
        check_elements(operands[0], operands[1], operands[2].element)
        return (operands[2],)

    def indices(self, lhs_rank: int, rhs_rank: int) -> Indices:
        summed = tuple(sorted(set(self.lhs_indices) - set(self.result_indices)))
        return Indices(self.lhs_indices, self.rhs_indices, self.result_indices, summed)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        *_, result, summed = self.indices(0, 0)

        def spread(x: Array, own: Shape) -> Array:
            order = [own.index(index) for index in result + summed if index in own]
            missing = tuple(at for at, index in enumerate(result) if index not in own)
            full = np.expand_dims(x.transpose(order), missing)
            return np.broadcast_to(full, form.result.shape + full.shape[len(result) :]).reshape(*form.result.shape, -1)

        lhs = moved(lambda x: spread(x, self.lhs_indices), operands[0])
        return [summed_products(form, lhs, moved(lambda x: spread(x, self.rhs_indices), operands[1]), *operands[2:])]

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result(("vector",), least_rank=1)
        element = site.want.element or choices.pick(("f32", "i32"))
        extents = (*result.shape, *(choices.between(1, 3) for _ in range(choices.between(1, 2))))
        sides = [choices.pick(((0,), (1,), (0, 1))) if at < result.rank else (0, 1) for at in range(len(extents))]
        for slot, name in enumerate(("lhs_indices", "rhs_indices")):
            own = site.attribute(name, choices.shuffled([at for at, each in enumerate(sides) if slot in each]))
            site.operand(slot, Type("vector", element, tuple([extents[at] for at in own])))
        site.attribute("result_indices", tuple(range(result.rank)))
        site.operand(2, Type("vector", element, result.shape))


def summed_products(form: Form, lhs: Lanes, rhs: Lanes, *accumulator: Lanes) -> Lanes:
    """Along the last axis of two values of one shape."""
    matrices = [moved(lambda x: x[..., None, :], lhs), moved(lambda x: x[..., None], rhs)]
    matrices += [moved(lambda x: x[..., None, None], each) for each in accumulator]
    return moved(lambda x: x[..., 0, 0], _multiplied(form, matrices, (0, 0)))


def check_elements(lhs: Type, rhs: Type, element: str) -> None:
    families = {family(lhs.element), family(rhs.element), family(element)}
    require(families in ({"float"}, {"integer"}), "elements are all floats or all integers")


def _swapped(matrix: Type, flag: int) -> Type:
    return matrix.with_shape(matrix.shape[:-2] + matrix.shape[-2:][::-1]) if flag else matrix


def _product(lhs: Type, rhs: Type, element: str) -> Type:
    require(lhs.is_shaped and lhs.container == rhs.container and lhs.rank == rhs.rank >= 2, "operands are matrices")
    require(lhs.shape[:-2] == rhs.shape[:-2] and lhs.shape[-1] == rhs.shape[-2], "the matrices do not fit together")
    check_elements(lhs, rhs, element)
    return Type(lhs.container, element, (*lhs.shape[:-1], rhs.shape[-1]))


def _multiplied(form: Form, operands: list[Lanes], flags: tuple[int, int]) -> Lanes:
    element = form.result.element
    lhs, rhs = (
        moved(lambda x: x.swapaxes(-1, -2), operand) if flag else operand
        for operand, flag in zip(operands, flags, strict=False)
    )
    poison = lhs.poison.any(-1)[..., :, None] | rhs.poison.any(-2)[..., None, :]
    is_float = family(element) == "float"
    numbers = [
        np.ascontiguousarray(operand.data, np.float64) if is_float else signed(operand.data, type.element)
        for operand, type in zip([lhs, rhs, *operands[2:]], form.operands, strict=True)
    ]
    # BLAS picks its order by the shapes. Where huge terms cancel, that shows even in a sum at twice the precision.
    is_small = 0 < numbers[0].size * numbers[1].shape[-1] <= _MAX_IN_ORDER
    if is_float and is_small:
        total = np.cumsum(numbers[0][..., None] * numbers[1][..., None, :, :], -2)[..., -1, :] + 0.0
    else:
        total = numbers[0] @ numbers[1]
    if operands[2:]:
        total, poison = total + numbers[2], poison | operands[2].poison
    return Lanes.of(round_to(total, element) if is_float else wrapped(total, element), poison)


def _propose_product(site: Site, is_dot: bool) -> None:
    choices = site.choices
    result = site.result(("tensor",) if is_dot else ("vector",), least_rank=3 if is_dot else 2)
    element = site.want.element or choices.pick(("f32", "i32", "bf16"))
    narrow = choices.pick((element, "bf16" if family(element) == "float" else "i8"))
    flags = [0 if is_dot else site.attribute(f"{side}_transposed", choices.between(0, 1)) for side in ("lhs", "rhs")]

    def swapped(shape: Shape, flag: int) -> Shape:
        return shape[:-2] + shape[-2:][::-1] if flag else shape

    shape = swapped((*result.shape[:-1], choices.between(1, 4)), flags[0])
    lhs = site.operand(0, Type(result.container, narrow, shape))
    *batch, rows, depth = swapped(lhs.shape, flags[0])
    rhs = site.operand(1, lhs.with_shape(swapped((*batch, depth, result.shape[-1]), flags[1])))
    if is_dot:
        site.attribute("element", element)
    else:
        site.operand(2, Type(lhs.container, element, (*batch, rows, swapped(rhs.shape, flags[1])[-1])))
        site.attribute("precision", choices.pick(("default", "default", "fp32")))
