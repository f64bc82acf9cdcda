"""Pairs of ops that Mosaic compiles as one, its packing of words, and its promise about an index."""

import numpy as np

from eqsat.ir import scalars
from eqsat.ir.elements import Array, from_bits, special_bits, to_bits, width
from eqsat.ir.errors import Undefined, require
from eqsat.ir.kind import Form, Kind, Layout
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.ops.reductions import Reduction
from eqsat.ir.sites import (
    Site,
    Want,
    source_for,
)
from eqsat.ir.types import Shape, Type
from eqsat.ir.views.maps import IndexMap


class SplitLanes(Layout):
    """[..., rows, count * lanes] as [..., count, rows, lanes]: a reshape, then a transpose."""

    count: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(source.is_shaped and source.is_static and source.rank >= 2, "the operand has rows and lanes")
        *leading, rows, lanes = source.shape
        require(self.count > 0 and lanes % self.count == 0, "the lanes split evenly")
        return (source.with_shape((*leading, self.count, rows, lanes // self.count)),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        *leading, rows, groups, lanes = IndexMap.whole((*source[:-1], self.count, result[-1])).axes
        return IndexMap.of((*leading, groups, rows, lanes))

    def move(self, form: Form, *arrays: Array) -> Array:
        *leading, count, rows, lanes = form.result.shape
        return arrays[0].reshape(*leading, rows, count, lanes).swapaxes(-3, -2)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("vector",), least_rank=3)
        *leading, count, rows, lanes = result.shape
        source = source_for(site, result, (*leading, rows, count * lanes))
        site.attribute("count", count if source.shape[-1] == count * lanes else site.choices.divisor(source.shape[-1]))


class JoinLanes(Layout):
    """The inverse of SplitLanes."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(source.is_shaped and source.is_static and source.rank >= 3, "the operand is a stack of matrices")
        *leading, count, rows, lanes = source.shape
        return (source.with_shape((*leading, rows, count * lanes)),)

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        *leading, groups, rows, lanes = IndexMap.whole(source).axes
        return IndexMap.of([*leading, rows, groups + lanes])

    def move(self, form: Form, *arrays: Array) -> Array:
        return arrays[0].swapaxes(-3, -2).reshape(form.result.shape)

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("vector",), least_rank=2)
        *leading, rows, lanes = result.shape
        count = site.choices.divisor(lanes)
        source_for(site, result, (*leading, count, rows, lanes // count))


class ReduceFrom(Reduction):
    """Reduces `axes` to extents of 1, starting from the constant with these bits."""

    start: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(self.without_axes(source).is_shaped and source.is_static, "an axis remains, and all are known")
        return (source.with_shape(tuple(1 if axis in self.axes else n for axis, n in enumerate(source.shape))),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        kept = self.without_axes(form.operands[0])
        start = Lanes.of(np.broadcast_to(from_bits(np.int64(self.start), kept.element), kept.shape))
        [total] = super().run(form, [*operands, start])
        return [moved(lambda x: x.reshape(form.result.shape), total)]

    @classmethod
    def propose(cls, site: Site) -> None:
        super().propose(site)
        site.attribute("start", site.choices.pick(special_bits(site.operand(0, Want()).element)))


WORDS = {"bf16": "f32", "i16": "i32", "i8": "i32", "i4": "i32"}  # of each type that is packed


class Pack(Kind):
    """Narrows each operand to `packed`, and puts them side by side in an i32, the first in the low bits."""

    packed: str

    arity = 2
    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        first = operands[0]
        require(first.container == "vector" and first.element == WORDS.get(self.packed), "words are narrowed")
        require(operands == (first,) * (32 // width(self.packed)), "operands of one type fill a word")
        return (first.with_element("i32"),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        source, bits = form.operands[0].element, width(self.packed)
        parts = [scalars.apply("truncf" if source == "f32" else "trunci", [x], source, self.packed) for x in operands]
        word = sum(to_bits(x.data, self.packed).astype(np.int64) << at * bits for at, x in enumerate(parts))
        return [Lanes.of(from_bits(word, "i32"), np.logical_or.reduce([x.poison for x in parts]))]

    @classmethod
    def propose(cls, site: Site) -> None:
        packed = site.attribute("packed", site.choices.pick(("bf16", "i16")))
        require(packed in WORDS, "no such op")
        source = site.result(("vector",)).with_element(WORDS[packed])
        for slot in site.order():
            source = site.operand(slot, source)
        site.rest(lambda _: source, 32 // width(packed) - 2)


class Unpack(Kind):
    """One of the parts that Pack puts in a word, widened again. An integer keeps its sign."""

    packed: str
    index: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(source.container == "vector" and source.element == "i32", "the operand is a vector of words")
        require(self.packed in WORDS and 0 <= self.index < 32 // width(self.packed), "a word has no such part")
        return (source.with_element(WORDS[self.packed]),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        bits = to_bits(operands[0].data, "i32").astype(np.int64) >> self.index * width(self.packed)
        part = Lanes.of(from_bits(bits, self.packed), operands[0].poison)
        return [scalars.apply("extf" if self.packed == "bf16" else "extsi", [part], self.packed, form.result.element)]

    @classmethod
    def propose(cls, site: Site) -> None:
        packed = site.attribute("packed", site.choices.pick(tuple(WORDS)))
        require(packed in WORDS, "no such op")
        site.attribute("index", site.choices.between(0, 32 // width(packed) - 1))
        site.operand(0, site.result(("vector",)).with_element("i32"))


class SplitHalves(Kind):
    """Each matrix of words as two of f32, whose top halves are the words' low halves and then their high ones."""

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        (source,) = operands
        require(source.container == "vector" and source.element == "i32", "the operand is a vector of words")
        require(source.is_static and source.rank >= 3, "the operand is a stack of matrices")
        *leading, count, rows, lanes = source.shape
        return (source.with_element("f32").with_shape((*leading, 2 * count, rows, lanes)),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        halves = operands[0].regrouped("i32", "i16", form.result.rank - 3)
        return [Lanes.of(from_bits(to_bits(halves.data, "i16").astype(np.int64) << 16, "f32"), halves.poison)]

    @classmethod
    def propose(cls, site: Site) -> None:
        result = site.result(("vector",), least_rank=3)
        *leading, count, rows, lanes = result.shape
        site.operand(0, result.with_element("i32").with_shape((*leading, max(count // 2, 1), rows, lanes)))


class AssumeMultiple(Kind):
    """Its operand, which the program promises to be a multiple of this. No rule looks through it."""

    multiple: int

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(operands[0].container == "scalar" and self.multiple > 0, "a scalar is a multiple of a positive number")
        return operands

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        if operands[0].as_index() % self.multiple:
            raise Undefined("tpu.assume_multiple is given no such multiple")
        return operands
