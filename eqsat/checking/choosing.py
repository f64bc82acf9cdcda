"""Inputs whose every lane is a choice, so that Hypothesis can search and shrink them."""

from collections.abc import Sequence

import numpy as np

from eqsat.checking import inputs
from eqsat.egraph.premises import Premise
from eqsat.ir import Op, Type
from eqsat.ir.choices import Choices
from eqsat.ir.elements import Array, bits_of, family, from_bits, numbers_of, special_bits, to_bits, width
from eqsat.ir.grids import program_ids
from eqsat.ir.lanes import Lanes

_PERIOD = 13  # the lanes of a larger input repeat this many choices; a prime, so that rows differ
_LAYOUTS = 32


def chosen_arguments(
    choices: Choices, function: Op, *, with_poison: bool, is_mosaic: bool, premises: Sequence[Premise] = ()
) -> list[Lanes]:
    """The simplest choices give elements that count up from 1, addresses of 0, and buffers that lie apart."""
    arguments = function.blocks[0].arguments
    types = [each.type for each in arguments]
    is_laid_out = any(type.container == "memref" or not type.is_static for type in types)
    layout = choices.below(_LAYOUTS) if is_laid_out else 0  # seeds unknown extents, strides and overlaps
    extents = [1, *(extent for type in types for extent in type.shape if extent > 1), 2] if layout else [2]

    def lanes_of(type: Type, start: int) -> Lanes:
        return choices.together(lambda: _lanes(choices, type, start, with_poison))

    generator, groups = np.random.default_rng(layout), [each.group for each in arguments]
    mood = "biting" if layout else "distinct"
    drawn = inputs.draw_arguments(
        generator, types, mood, premises, extents, is_mosaic=is_mosaic, groups=groups, lanes_of=lanes_of
    )
    grid = program_ids(function)
    return [
        Lanes.of(np.array(choices.below(grid[argument]), np.int32)) if argument in grid else lanes
        for argument, lanes in zip(arguments, drawn, strict=True)
    ]


def _lanes(choices: Choices, type: Type, start: int, with_poison: bool) -> Lanes:
    counted = inputs.draw(np.random.default_rng(0), type.element, type.shape, "distinct", start)
    if inputs.may_be_an_address(type):
        counted = from_bits(np.full(type.shape, choices.below(4)), type.element)
    data, poison = np.array(counted).reshape(-1), np.zeros(type.size, bool)
    for lane in range(min(type.size, _PERIOD) if choices.chance(0.3 if inputs.may_be_an_address(type) else 0.8) else 0):
        if choices.chance(0.7):
            data[lane::_PERIOD] = _element(choices, type.element)
            poison[lane::_PERIOD] = with_poison and choices.chance(0.1)
    return Lanes(data.reshape(type.shape), poison.reshape(type.shape))


def _element(choices: Choices, element: str) -> Array:
    special = [*special_bits(element), *map(int, to_bits(inputs.near_ties(element), element))]
    bits = choices.below(2 ** width(element)) if choices.chance(0.2) else choices.pick(special)
    value = from_bits(np.uint64(bits % 2**64), element)
    if family(element) == "float" and width(element) > 8 and np.isnan(numbers_of(value)):
        return from_bits(np.int64(bits_of(np.nan, element)), element)  # a NaN's payload is not promised to survive
    return value
