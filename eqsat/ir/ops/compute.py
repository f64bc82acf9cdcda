"""Ops that compute lane by lane."""

import numpy as np

from eqsat.ir.elements import family
from eqsat.ir.errors import IllTyped, Undefined, require
from eqsat.ir.extents import larger_extent
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.operations import accepts, name_of
from eqsat.ir.scalars import apply
from eqsat.ir.signatures import pick_signature, with_modifiers
from eqsat.ir.sites import (
    Site,
    Want,
    some_ones,
)
from eqsat.ir.types import Shape, Type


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

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [apply(self.operation, operands, form.operands[-1].element, self.element)]

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, fixed, result = site.choices, site.fixed("operation"), site.fixed("element") or site.want.element
        if fixed is None and (listed := site.listed_by_guard("operation")):
            fixed = site.attribute("operation", choices.pick(listed))
        name, taken, given = pick_signature(site, cls.arity, fixed, None, result)
        want, is_select, planned = site.want._replace(element=taken), name_of(name) == "select", taken
        if fixed is None and choices.chance(0.5):  # a guard may say which constant goes with the operation
            fixed = site.attribute("operation", with_modifiers(choices, name, taken))
        for position, slot in enumerate(site.order()):
            asked = want._replace(element="i1") if is_select and slot == 0 else want
            if position and want.container == "tensor" and want.shape and choices.chance(0.3):
                asked = asked._replace(shape=tuple(choices.pick((1, n if n > 1 else 3)) for n in want.shape))
            got = site.operand(slot, asked)
            taken = taken if is_select and slot == 0 else got.element
            want = Want(got.container, taken, want.shape if position else got.shape)
        if taken != planned or site.fixed("operation") != fixed:
            name, _, given = pick_signature(site, cls.arity, site.fixed("operation"), taken, result)
        site.attribute("operation", fixed or with_modifiers(choices, name, taken))
        site.attribute("element", given)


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

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        shift, source, element = moved(np.squeeze, operands[2]).as_index(), form.operands[0].element, self.element
        if shift not in range(64 if source == "i32" else 1):
            raise Undefined(f"tosa.mul on {source} cannot shift by {shift}")
        factors = [each if source == element else apply("extsi", [each], source, element) for each in operands[:2]]
        return [apply("mulf" if family(element) == "float" else f"mul_shift {shift}", factors, element, element)]

    @classmethod
    def propose(cls, site: Site) -> None:
        first, second = (slot for slot in site.order() if slot < 2)
        element = site.choices.pick(("i32", "f32", "i8", "i16"))
        got = site.operand(first, site.want._replace(container="tensor", element=element))
        site.operand(second, got.with_shape(some_ones(site.choices, got.shape, 0.2)))
        site.operand(2, Type("tensor", "i8", (1,)))
        site.attribute("element", got.element if family(got.element) == "float" else "i32")


class Choose(Kind):
    """One of two whole values, by a scalar condition."""

    arity = 3

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        condition, chosen, other = operands
        require(condition == Type("scalar", "i1") and chosen == other and chosen.is_shaped, "arms differ in type")
        return (chosen,)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [apply("select", operands, form.result.element, form.result.element)]

    @classmethod
    def propose(cls, site: Site) -> None:
        site.operand(0, Type("scalar", "i1"))
        first, second = (slot for slot in site.order() if slot)
        site.operand(second, site.operand(first, site.result()))
