"""What the tensor dialect's ops share, where their extents, offsets or indices may be known only at run time.

In their attributes, a number that is not negative is itself, and -1, -2, … name the first, second, … index operand.
A random instance first chooses the extents that it will really have, and then hides some from its types.
"""

import math

from eqsat.ir.errors import Undefined, require
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes
from eqsat.ir.sites import Site
from eqsat.ir.types import INDEX, Shape, Type

UNKNOWN = -1  # in a declared shape. It is no extent's identity: the reader gives each one its own.
MAX_MADE = 2**28  # elements of a tensor whose size an operand gives


def may_agree(one: Shape, other: Shape) -> bool:
    """Whether two shapes can be the same at run time."""
    return len(one) == len(other) and all(a == b or min(a, b) < 0 for a, b in zip(one, other, strict=True))


def as_declared(shape: Shape) -> Shape:
    return tuple([max(extent, UNKNOWN) for extent in shape])


def fills(shape: Shape, sizes: Shape, kept: Shape) -> bool:
    """Whether a type may say `shape` of these axes of a box. Only an extent of 1 can be left out."""
    if len(kept) != len(shape) or list(kept) != sorted(set(kept) & set(range(len(sizes)))):
        return False
    rest_are_ones = all(size == 1 for axis, size in enumerate(sizes) if axis not in kept)
    return rest_are_ones and all(extent < 0 or extent == sizes[axis] for extent, axis in zip(shape, kept, strict=True))


def a_tensor(type: Type, may_be_unranked: bool = False) -> Type:
    require(type.container == "tensor" or (may_be_unranked and type.container == "unranked"), "it takes a tensor")
    return type


def check_indices(indices: tuple[Type, ...], *attributes: Shape) -> None:
    needed = max((-entry for each in attributes for entry in each), default=0)
    require(set(indices) <= {INDEX} and needed <= len(indices), "each number that is not known takes an index")


def demand(condition: bool) -> None:
    if not condition:
        raise Undefined("a tensor's extents or indices do not fit")


def planned_type(site: Site, least_rank: int = 0) -> Type:
    wanted = site.result(("tensor",), least_rank)
    shape = tuple([extent if extent > 0 else 2 for extent in wanted.shape][:4])
    return Type("tensor", wanted.element, shape)


def hidden(site: Site, shape: Shape, share: float = 0.35) -> Shape:
    return tuple([UNKNOWN if site.choices.chance(share) else extent for extent in shape])


def propose_entries(site: Site, shown: Shape = (), **lists: Shape) -> None:
    """Proposes lists of numbers, with some given by index operands. A size that a type shows is not."""
    given = [1] * site.choices.between(0, (site.listed_count() or 1) - 1)
    share = site.choices.pick((0, 0.3, 0.6, 0.9)) if site.takes_more_operands else 0
    for name, numbers in lists.items():
        entries = []
        for number in numbers:
            is_given = site.choices.chance(share) and (name != "sizes" or number not in (1, *shown))
            given += [number] * is_given
            entries.append(-len(given) if is_given else number)
        site.attribute(name, tuple(entries))
    site.offer_indices(given)


class Tensorial(Kind, abstract=True):
    """Its one result must have whatever extents its type states."""

    def value(self, operands: list[Lanes]) -> Lanes:
        raise NotImplementedError

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        result = self.value(operands)
        demand(form.result.container == "unranked" or may_agree(result.data.shape, form.result.shape))
        return [result]


class Partial(Tensorial, abstract=True):
    """It is undefined unless the extents and indices fit at run time."""

    def numbers_of(self, operands: list[Lanes], entries: Shape) -> Shape:
        return tuple([entry if entry >= 0 else operands[self.arity - entry - 1].as_index() for entry in entries])

    def sizes_of(self, operands: list[Lanes], entries: Shape) -> Shape:
        sizes = self.numbers_of(operands, entries)
        demand(min((0, *sizes)) == 0 and math.prod(max(size, 1) for size in sizes) <= MAX_MADE)
        return sizes
