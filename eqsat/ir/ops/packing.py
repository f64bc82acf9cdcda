"""Ops whose elements share bits or scales along an axis."""

from eqsat.ir.block_scaled import BLOCK as BLOCK
from eqsat.ir.block_scaled import SCALE as SCALE
from eqsat.ir.block_scaled import dequantize, joined, parted, quantize
from eqsat.ir.elements import BLOCK_SCALED, ELEMENTS, width
from eqsat.ir.errors import require
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes
from eqsat.ir.sites import (
    Site,
    among,
    with_extent,
)
from eqsat.ir.types import Shape, Type

NARROW_ELEMENTS = tuple(BLOCK_SCALED.values())
WIDE_ELEMENTS = ("f32", "bf16")


class ToBlockScaled(Kind):
    """Quantizes blocks of the last axis, giving the narrow data and the scales."""

    element: str

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (wide,) = operands
        require(wide.element in WIDE_ELEMENTS and self.element in NARROW_ELEMENTS, "not a block-scaled format")
        return wide.with_element(self.element), _scales_of(wide)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return list(quantize(operands[0], self.element))

    @classmethod
    def propose(cls, site: Site) -> None:
        site.operand(0, Type("tensor", site.choices.pick(WIDE_ELEMENTS), _blocks(site)))
        site.attribute("element", among(site, NARROW_ELEMENTS))


class FromBlockScaled(Kind):
    """Multiplies narrow data by its blocks' scales."""

    element: str

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        data, scales = operands
        require(self.element in WIDE_ELEMENTS and data.element in NARROW_ELEMENTS, "not a block-scaled format")
        require(scales == _scales_of(data), "there is one scale for each block")
        return (data.with_element(self.element),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [dequantize(operands[0], operands[1], form.operands[0].element, self.element)]

    @classmethod
    def propose(cls, site: Site) -> None:
        data = site.operand(0, Type("tensor", site.choices.pick(NARROW_ELEMENTS), _blocks(site)))
        site.operand(1, Type("tensor", SCALE, with_extent(data.shape, -1, data.shape[-1] // BLOCK)))
        site.attribute("element", among(site, WIDE_ELEMENTS))


class Quantize(Kind):
    """ToBlockScaled, with the data and the scales as one value of a block-scaled type."""

    element: str

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        data, _ = ToBlockScaled(BLOCK_SCALED.get(self.element, "")).infer(operands)
        return (data.with_element(self.element),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [joined(*quantize(operands[0], BLOCK_SCALED[self.element]), self.element)]

    @classmethod
    def propose(cls, site: Site) -> None:
        site.operand(0, Type("tensor", site.choices.pick(WIDE_ELEMENTS), _blocks(site)))
        site.attribute("element", among(site, tuple(BLOCK_SCALED)))


class Dequantize(Kind):
    """FromBlockScaled, of one value of a block-scaled type."""

    element: str

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        data = operands[0].with_element(BLOCK_SCALED.get(operands[0].element, ""))
        return FromBlockScaled(self.element).infer((data, _scales_of(data)))

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        scaled = form.operands[0].element
        return [dequantize(*parted(operands[0], scaled), BLOCK_SCALED[scaled], self.element)]

    @classmethod
    def propose(cls, site: Site) -> None:
        site.operand(0, Type("tensor", site.choices.pick(tuple(BLOCK_SCALED)), _blocks(site)))
        site.attribute("element", among(site, WIDE_ELEMENTS))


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

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [operands[0].regrouped(form.operands[0].element, self.element, self.axis)]

    @classmethod
    def propose(cls, site: Site) -> None:
        propose_bitcast(site, is_view=False)


def regrouped(source: Type, element: str, axis: int) -> Type:
    known = {source.element, element} <= ELEMENTS.keys() - {"index"}
    require(known and 0 <= axis < source.rank and source.is_static, "a bitcast needs known widths and extents")
    extent, spare = divmod(source.shape[axis] * width(source.element), width(element))
    require(spare == 0, "the bits do not make whole elements")
    return source.with_element(element).with_shape((*source.shape[:axis], extent, *source.shape[axis + 1 :]))


def _blocks(site: Site) -> Shape:
    if site.want.shape is None and site.choices.chance(0.1):
        return BLOCK, BLOCK  # either axis could be the last
    shape = site.want.shape or (*site.result(("tensor",)).shape[:2], 0)
    return shape if shape[-1] and shape[-1] % BLOCK == 0 else with_extent(shape, -1, BLOCK * site.choices.between(1, 2))


def propose_bitcast(site: Site, is_view: bool) -> None:
    choices = site.choices
    result = site.result(("memref",) if is_view else ("vector",), least_rank=1 + is_view)
    elements = ("i32", "i16", "i8", "bf16", "f32", "i4")
    element, old = site.attribute("element", among(site, elements)), choices.pick(elements)
    axis = result.rank - 2 if is_view else site.attribute("axis", max(result.rank - choices.between(1, 2), 0))
    extent = -(-result.shape[axis] * width(element) // width(old))
    extent = extent if extent * width(old) % width(element) == 0 else width(element) // width(old)
    site.operand(0, Type(result.container, old, with_extent(result.shape, axis, extent)))
