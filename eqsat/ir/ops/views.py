"""The terms in which layout ops, and matrix products, meet. No dialect has them, so rules spell them again."""

import functools
import math
from fractions import Fraction

import numpy as np

from eqsat.ir.elements import Array, family
from eqsat.ir.errors import CannotRun, Undefined, require
from eqsat.ir.extents import volume
from eqsat.ir.kind import Form, Kind, Rearrangement
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.ops.layout import shaped
from eqsat.ir.ops.products import check_elements, summed_products
from eqsat.ir.sites import Site, source_for
from eqsat.ir.types import MAX_RANK, Shape, Type
from eqsat.ir.views import drawing
from eqsat.ir.views.contractions import Indices, of_product
from eqsat.ir.views.maps import IndexMap, size_of
from eqsat.ir.views.numbers import surely_at_most, value_of

_MAX_PRODUCTS = 2**24  # that a contraction is run with


class View(Rearrangement):
    """Each element is the one of its operand that the map names."""

    map: IndexMap

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        _check_within(self.map, shaped(operands[0]))
        require(len(self.map.extents) <= MAX_RANK, "the view has too many axes")
        return (operands[0].with_shape(self.map.shape),)

    def move(self, form: Form, *arrays: Array) -> Array:
        return _taken(arrays[0], self.map, _unknown_extents(form, arrays))

    @classmethod
    def propose(cls, site: Site) -> None:
        result, fixed = site.result(), site.fixed("map")
        require(0 not in result.shape, "a view has elements")
        view, shape = drawing.view_with_shape(site.choices, result.shape)
        earlier = site.argument_shapes()
        is_shared = earlier and (fixed or site.choices.chance(0.3))
        source = source_for(site, result, earlier[-1] if is_shared else shape)
        require(0 not in source.shape, "a view has elements")
        fits = not is_shared and source.shape == shape
        site.attribute("map", view if fits else drawing.view_of(site.choices, source.shape))


class Contraction(Kind):
    """The products of two views of one shape, summed along their last axis, in order."""

    lhs_map: IndexMap
    rhs_map: IndexMap
    element: str
    settings: str  # "default", or the dialect's own words for how precisely

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        lhs, rhs = map(shaped, operands[:2])
        _check_within(self.lhs_map, lhs)
        _check_within(self.rhs_map, rhs)
        shape = self.lhs_map.shape
        require(bool(shape) and shape == self.rhs_map.shape and lhs.container == rhs.container, "the views differ")
        check_elements(lhs, rhs, self.element)
        result = Type(lhs.container, self.element, shape[:-1])
        require(operands[2:] in ((), (result,)), "the accumulator has the result's type")
        return (result,)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        unknowns = _unknown_extents(form, tuple([each.data for each in operands]))
        if value_of(math.prod(self.lhs_map.extents), unknowns) > _MAX_PRODUCTS:
            raise CannotRun("the contraction is too large to run")
        lhs = moved(lambda x: _taken(x, self.lhs_map, unknowns), operands[0])
        return [
            summed_products(form, lhs, moved(lambda x: _taken(x, self.rhs_map, unknowns), operands[1]), *operands[2:])
        ]

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result(("vector",) if cls.arity == 3 else ("tensor",))
        element = site.want.element or choices.pick(("f32", "i32", "bf16"))
        narrow = choices.pick((element, "bf16" if family(element) == "float" else "i8"))
        require(0 not in result.shape, "a view has elements")
        batch, rows, columns, depth = *(choices.between(1, 4) for _ in range(3)), choices.between(1, 4)
        shapes = (batch, rows, depth), (batch, depth, columns)
        spread = drawing.view_of(choices, (batch, rows, columns))
        for slot, (name, plain, shape) in enumerate(
            zip(("lhs_map", "rhs_map"), of_product(*shapes, Indices.of_matrices(3)), shapes, strict=True)
        ):
            view, source = drawing.view_with_shape(choices, shape)
            got = site.operand(slot, Type(result.container, narrow, source))
            outer = spread.with_inner_axis(depth).after(plain)
            require(outer is not None, "the digits do not divide")
            assert outer
            site.attribute(name, (got.shape == source and outer.after(view)) or outer)
        site.attribute("element", element)
        site.attribute("settings", "default")
        if cls.arity == 3:
            site.operand(2, Type(result.container, element, spread.shape))


class ContractionInto(Contraction):
    """The same, added to an accumulator."""

    arity = 3


def _check_within(view: IndexMap, source: Type) -> None:
    fits = 0 not in source.shape and view.least >= 0 and surely_at_most(view.most + 1, size_of(source.shape))
    require(fits, "the view reaches past its source")


def _unknown_extents(form: Form, arrays: tuple[Array, ...]) -> dict[int, Fraction]:
    shapes: list[tuple[Shape, Shape]] = [(type.shape, x.shape) for type, x in zip(form.operands, arrays, strict=True)]
    volumes = [(volume((extent,)), actual) for pair in shapes for extent, actual in zip(*pair, strict=True)]
    return {each.unknowns[0]: actual / each.factor for each, actual in volumes if len(each.unknowns) == 1}


def _taken(source: Array, view: IndexMap, unknowns: dict[int, Fraction]) -> Array:
    try:
        value = functools.partial(value_of, unknowns=unknowns)
        return np.asarray(source.reshape(-1)[view.indices(value)].reshape(list(map(value, view.extents))))
    except KeyError:
        raise CannotRun("a view's extents do not follow from its operand's") from None
    except ValueError:
        raise Undefined("a reshape changes the number of elements") from None
