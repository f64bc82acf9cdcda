"""StableHLO's ops, where no other kind says exactly what they do. All of them take tensors of known shape."""

import math

import numpy as np

from eqsat.ir.elements import Array, family
from eqsat.ir.errors import require
from eqsat.ir.kind import Form, Kind, Layout, Rearrangement
from eqsat.ir.lanes import Lanes, box, moved, replaced
from eqsat.ir.ops.compute import Ternary
from eqsat.ir.ops.products import Dot, Product, check_elements
from eqsat.ir.ops.sources import Iota
from eqsat.ir.ops.structure import Control, While
from eqsat.ir.scalars import apply
from eqsat.ir.sites import Site, Want, among, box_within, larger, some_axis, some_ones, source_for
from eqsat.ir.types import MAX_RANK, Shape, Type
from eqsat.ir.views.contractions import Indices
from eqsat.ir.views.maps import IndexMap, reversed_along, stretched_to, strided

DEFAULT_SETTINGS = "DEFAULT"  # of a product: the precision of both operands, then any algorithm as StableHLO spells it


def static_tensor(operand: Type) -> Type:
    require(operand.container == "tensor" and operand.is_static, "the operand is a tensor of known shape")
    return operand


def _check_axes(axes: Shape, rank: int) -> None:
    require(len(set(axes)) == len(axes) and all(0 <= axis < rank for axis in axes), "axes are distinct and in range")


def check_factors(lhs: Type, rhs: Type, element: str) -> None:
    check_elements(static_tensor(lhs), static_tensor(rhs), element)
    require("i1" not in (lhs.element, rhs.element, element), "elements are numbers")


def _corner(sizes: Shape) -> tuple[slice, ...]:
    return box((0,) * len(sizes), sizes)


def _some_axes(site: Site, rank: int, least: int = 0) -> Shape:
    return site.choices.shuffled(range(rank))[: site.choices.between(least, rank)]


class BroadcastInDim(Layout):
    """Axis i of the operand becomes axis axes[i] of the result, stretched if its extent is 1."""

    shape: Shape
    axes: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = static_tensor(operands[0])
        _check_axes(self.axes, len(self.shape))
        pairs = zip(source.shape, self.axes, strict=False)
        fits = len(self.axes) == source.rank and all(extent in (1, self.shape[axis]) for extent, axis in pairs)
        require(fits, "the operand does not broadcast to this shape")
        return (static_tensor(source.with_shape(self.shape)),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        return stretched_to(source, result, self.axes)

    def move(self, form: Form, *arrays: Array) -> Array:
        missing = tuple(axis for axis in range(len(self.shape)) if axis not in self.axes)
        in_order: Array = arrays[0].transpose(np.argsort(self.axes).tolist())
        return np.broadcast_to(np.expand_dims(in_order, missing), self.shape)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("tensor",))
        shape = site.attribute("shape", result.shape)
        axes = _some_axes(site, len(shape))
        axes = site.attribute("axes", axes if site.choices.chance(0.3) else tuple(sorted(axes)))
        require(all(0 <= axis < len(shape) for axis in axes), "an axis is out of range")
        source_for(site, result, some_ones(site.choices, tuple(shape[axis] for axis in axes), 0.3))


class StridedSlice(Layout):
    """Along each axis, sizes[i] elements that lie steps[i] apart."""

    starts: Shape
    sizes: Shape
    steps: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source = static_tensor(operands[0])
        require(len(self.starts) == len(self.sizes) == len(self.steps) == source.rank, "each axis has its numbers")
        for start, size, step, extent in zip(self.starts, self.sizes, self.steps, source.shape, strict=True):
            inside = start >= 0 and min(size, step) > 0 and start + (size - 1) * step < extent
            require(inside, "the slice is out of bounds")
        return (source.with_shape(self.sizes),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        return strided(source, self.starts, self.sizes, self.steps)

    def move(self, form: Form, *arrays: Array) -> Array:
        return arrays[0][tuple(map(slice, self.starts, arrays[0].shape, self.steps))][_corner(self.sizes)]

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result(("tensor",))
        steps = site.attribute("steps", tuple([choices.pick((1, 2, 1, 3)) for _ in result.shape]))
        spans = tuple([(size - 1) * step + 1 for size, step in zip(result.shape, steps, strict=True)])
        starts, spans = box_within(site, source_for(site, result, larger(choices, spans)).shape, spans)
        site.attribute("starts", starts)
        site.attribute("sizes", tuple([(n - 1) // max(step, 1) + 1 for n, step in zip(spans, steps, strict=True)]))


class ReverseAxes(Layout):
    axes: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        _check_axes(self.axes, static_tensor(operands[0]).rank)
        return operands

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        return reversed_along(source, self.axes)

    def move(self, form: Form, *arrays: Array) -> Array:
        return np.flip(arrays[0], self.axes)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("tensor",))
        site.attribute("axes", tuple(sorted(_some_axes(site, source_for(site, result, result.shape).rank))))


class PadBetween(Rearrangement):
    """Pad, also between neighbours. A negative amount before or after takes elements away."""

    before: Shape
    after: Shape
    between: Shape

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        source, filler = map(static_tensor, operands)
        require(filler == source.with_shape(()), "the filler is one element")
        require(len(self.before) == len(self.after) == len(self.between) == source.rank, "each axis has its amounts")
        axes = zip(source.shape, self.before, self.after, self.between, strict=True)
        shape = tuple(before + extent + (extent - 1) * between + after for extent, before, after, between in axes)
        require(min((1, *shape, *source.shape)) > 0 and min((0, *self.between)) == 0, "each axis keeps an element")
        return (source.with_shape(shape),)

    def move(self, form: Form, *arrays: Array) -> Array:
        return padded(arrays[0], arrays[1], self.before, self.after, self.between)

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, result = site.choices, site.result(("tensor",))
        source = source_for(site, result, tuple([choices.between(1, extent + 1) for extent in result.shape]))
        site.operand(1, source.with_shape(()))
        gaps = choices.pick(((0, 1, 0, 2), (0,)))
        between = site.attribute("between", tuple([choices.pick(gaps) for _ in source.shape]))
        before = site.attribute("before", tuple([choices.pick((0, 1, -1, 2)) for _ in source.shape]))
        axes = zip(result.shape + source.shape, source.shape, before, between, strict=False)
        site.attribute("after", tuple([whole - low - n - (n - 1) * gap for whole, n, low, gap in axes]))


def padded(source: Array, filler: Array, before: Shape, after: Shape, between: Shape) -> Array:
    """As PadBetween does."""
    for axis, (low, high, gap) in enumerate(zip(before, after, between, strict=True)):
        places = low + np.arange(source.shape[axis]) * (gap + 1)
        extent = int(places[-1]) + 1 + high
        inside = (places >= 0) & (places < extent)
        filled = np.broadcast_to(filler, (*source.shape[:axis], extent, *source.shape[axis + 1 :]))
        source = replaced(filled, (*[slice(None)] * axis, places[inside]), source.compress(inside, axis))
    return source


class DynamicBox(Kind, abstract=True):
    """A box that starts along axes[i] at index operand i, and along any other axis at 0. It is moved back inside."""

    axes: Shape

    variadic = True

    def check(self, whole: Type, sizes: Shape, indices: tuple[Type, ...]) -> None:
        _check_axes(self.axes, static_tensor(whole).rank)
        fits = all(0 < size <= extent for size, extent in zip(sizes, whole.shape, strict=False))
        require(fits and len(sizes) == whole.rank, "the box does not fit")
        require(len(indices) == len(self.axes) and len(set(indices)) == 1, "each axis takes an index, all of one type")
        is_number = family(indices[0].element) in ("integer", "unsigned") and indices[0].element != "i1"
        require(is_number and not static_tensor(indices[0]).shape, "an index is one integer")

    def where(self, whole: Shape, sizes: Shape, indices: list[Lanes]) -> tuple[slice, ...]:
        given = {axis: index.as_index() for axis, index in zip(self.axes, indices, strict=True)}
        return box(tuple(min(max(given.get(axis, 0), 0), n - sizes[axis]) for axis, n in enumerate(whole)), sizes)

    @classmethod
    def propose_indices(cls, site: Site, rank: int) -> None:
        indices = site.rest(lambda _: Type("tensor", "i32"), site.choices.between(1, rank))
        site.attribute("axes", site.choices.shuffled(range(rank))[: len(indices)])


class DynamicSlice(DynamicBox):
    sizes: Shape

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        self.check(operands[0], self.sizes, operands[1:])
        return (operands[0].with_shape(self.sizes),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        where = self.where(form.operands[0].shape, self.sizes, operands[1:])
        return [moved(lambda whole: whole[where], operands[0])]

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("tensor",), least_rank=1)
        whole = source_for(site, result, larger(site.choices, result.shape))
        site.attribute("sizes", box_within(site, whole.shape, result.shape)[1])
        cls.propose_indices(site, whole.rank)


class DynamicUpdate(DynamicBox):
    """The first operand, with the box replaced by the second."""

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        whole, part = operands[:2]
        require(part.with_shape(whole.shape) == whole, "the operands differ in element")
        self.check(whole, part.shape, operands[2:])
        return (whole,)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        where = self.where(form.result.shape, form.operands[1].shape, operands[2:])
        return [moved(lambda whole, part: replaced(whole, where, part), *operands[:2])]

    @classmethod
    def propose(cls, site: Site) -> None:
        whole = site.operand(0, site.result(("tensor",), least_rank=1))
        site.operand(1, whole.with_shape(box_within(site, whole.shape, (-9,))[1]))
        cls.propose_indices(site, whole.rank)


class DynamicIota(Kind):
    """Iota, whose operand says at run time what its shape is."""

    element: str
    shape: Shape
    axis: int

    @property
    def plain(self) -> Iota:
        return Iota("tensor", self.element, self.shape, self.axis)

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(static_tensor(operands[0]).shape == (len(self.shape),), "the operand has an extent for each axis")
        return self.plain.infer(())

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return self.plain.run(form, [])

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("tensor",), least_rank=1)
        site.attribute("element", result.element)
        some_axis(site, len(site.attribute("shape", result.shape)))
        site.operand(0, Type("tensor", "i64", (result.rank,)))


class TernaryOfScalars(Kind):
    """Ternary, where an operand of rank 0 stands for every lane."""

    operation: str
    element: str

    arity = 3

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        shape = static_tensor(operands[1]).shape
        require(all(static_tensor(operand).shape in ((), shape) for operand in operands), "operands differ in shape")
        return Ternary(self.operation, self.element).infer(tuple(operand.with_shape(shape) for operand in operands))

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [apply(self.operation, operands, self.element, self.element)]

    @classmethod
    def propose(cls, site: Site) -> None:
        whole = site.operand(1, site.result(("tensor",)))
        selects = site.attribute("operation", site.choices.pick(("select", "hlo_clamp"))) == "select"
        site.operand(0, Type("tensor", "i1" if selects else whole.element, site.choices.pick(((), (), whole.shape))))
        site.operand(2, whole.with_shape(site.choices.pick((whole.shape, ()))))
        site.attribute("element", whole.element)


class DotGeneral(Product):
    """Sums products over the contracting axes. The result has the batch axes, then the rest of each operand's."""

    lhs_batch: Shape
    rhs_batch: Shape
    lhs_contracting: Shape
    rhs_contracting: Shape
    element: str
    settings: str  # the same for both operands, so they may be swapped

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        lhs, rhs = operands
        check_factors(lhs, rhs, self.element)
        paired, free = [], list[int]()
        for side, axes in ((lhs, self.lhs_batch + self.lhs_contracting), (rhs, self.rhs_batch + self.rhs_contracting)):
            _check_axes(axes, side.rank)
            paired.append([side.shape[axis] for axis in axes])
            free += [extent for axis, extent in enumerate(side.shape) if axis not in axes]
        require(paired[0] == paired[1] and len(self.lhs_batch) == len(self.rhs_batch), "paired axes differ")
        shape = (*paired[0][: len(self.lhs_batch)], *free)
        require(len(shape) <= MAX_RANK, "the result has too many axes")
        return (Type("tensor", self.element, shape),)

    def indices(self, lhs_rank: int, rhs_rank: int) -> Indices:
        paired = dict(zip(self.rhs_batch + self.rhs_contracting, self.lhs_batch + self.lhs_contracting, strict=True))
        lhs, rhs = tuple(range(lhs_rank)), tuple([paired.get(axis, lhs_rank + axis) for axis in range(rhs_rank)])
        free = tuple([index for index in lhs + rhs if index not in paired.values()])
        return Indices(lhs, rhs, self.lhs_batch + free, self.lhs_contracting)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        lhs = _as_matrices(operands[0], self.lhs_batch, self.lhs_contracting)
        rhs = moved(lambda x: x.swapaxes(1, 2), _as_matrices(operands[1], self.rhs_batch, self.rhs_contracting))
        [product] = Dot(self.element).run(form, [lhs, rhs])
        return [moved(lambda x: x.reshape(form.result.shape), product)]

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, shape = site.choices, site.result(("tensor",)).shape
        element = site.attribute("element", among(site, ("f32", "i32", "bf16", "i8")))
        batches = choices.between(0, len(shape))
        middle = choices.between(batches, len(shape))
        summed = tuple([choices.between(1, 3) for _ in range(choices.pick((1, 1, 2, 0)))])
        for slot, (side, free) in enumerate((("lhs", shape[batches:middle]), ("rhs", shape[middle:]))):
            paired = shape[:batches] + summed
            axes = choices.shuffled(range(len(paired) + len(free)))[: len(paired)]
            rest = iter(free)
            extents = [paired[axes.index(at)] if at in axes else next(rest) for at in range(len(paired) + len(free))]
            site.operand(slot, Want("tensor", element, tuple(extents)))
            site.attribute(f"{side}_batch", axes[:batches])
            site.attribute(f"{side}_contracting", axes[batches:])
        site.attribute("settings", choices.pick((DEFAULT_SETTINGS, "HIGHEST")))


def _as_matrices(operand: Lanes, batch: Shape, contracting: Shape) -> Lanes:
    """With three axes: the batch, the free ones and the contracting ones."""
    shape = operand.data.shape
    groups = batch, tuple(axis for axis in range(len(shape)) if axis not in batch + contracting), contracting
    merged = [math.prod(shape[axis] for axis in group) for group in groups]
    return moved(lambda x: x.transpose(sum(groups, ())).reshape(merged), operand)


class WhileTrue(While):
    """Its first region yields only whether to go on. The carried values are the results."""

    @property
    def is_open(self) -> bool:
        return False  # XLA would have to carry the value through the loop


class Case(Control):
    """Runs the region with its operand's number, or if there is none, the last."""
