"""What a kind's `propose` talks to, when the rule checker grows a random instance of it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from eqsat.ir.choices import Choices
from eqsat.ir.types import Shape, Type


class Want(NamedTuple):
    """The type that an op's user hopes for. None leaves a part open."""

    container: str | None = None
    element: str | None = None
    shape: Shape | None = None
    rank: int = 0  # the least, where the shape is open

    @staticmethod
    def like(type: Type) -> "Want":
        return Want(type.container, type.element, type.shape)


class Site(Protocol):
    """One op of a rule's left side. What the rule has fixed overrides a proposal, and `infer` has the last word."""

    want: Want
    choices: Choices
    elements: tuple[str, ...]  # to choose from

    @property
    def favoured(self) -> set[str]:
        """The operations that the rule speaks of."""

    def result(self, containers: tuple[str, ...] = ("vector", "tensor"), least_rank: int = 0) -> Type:
        """The wanted type, with its open parts chosen."""

    def operand(self, slot: int, want: Want | Type) -> Type:
        """Grows an operand, and gives the type that it turned out to have."""

    def order(self) -> list[int]:
        """The fixed operands, the hardest to steer first."""

    def rest(self, want: Callable[[list[Type]], Want | Type], count: int) -> list[Type]:
        """Grows the further operands, `count` of them if the rule leaves that open. `want` sees those so far."""

    def offer(self, slot: int, type: Type, numbers: Shape) -> None:
        """Makes an operand the constant of these integers, if the rule leaves it open."""

    def offer_indices(self, numbers: list[int]) -> None:
        """The same for the further operands."""

    @property
    def takes_more_operands(self) -> bool:
        """Whether the rule lets the op have any further operands."""

    def listed_count(self, slot: int | None = None) -> int | None:
        """How many further operands the rule names of this op, or of an operand. None if that takes none."""

    def fixed(self, name: str) -> Any:
        """An attribute's value if the rule has settled it by now, or else None."""

    def listed_by_guard(self, name: str) -> list[str]:
        """The texts that a guard says an attribute is one of."""

    def attribute(self, name: str, proposal: Any) -> Any:
        """Proposes an attribute's value, and gives the one that it has."""

    def argument_shapes(self) -> list[Shape]:
        """Those of the variables grown so far, which guards often ask for again."""

    def widened(self, shape: Shape) -> Shape:
        """Often with as many lanes as the rule speaks of."""


def with_extent(shape: Shape, axis: int, extent: int) -> Shape:
    return tuple([extent if at == axis % len(shape) else each for at, each in enumerate(shape)])


def some_ones(choices: Choices, shape: Shape, probability: float = 0.5) -> Shape:
    return tuple([1 if choices.chance(probability) else extent for extent in shape])


def some_axis(site: Site, rank: int) -> int:
    axis: int = site.attribute("axis", site.choices.between(0, rank - 1))
    return axis


def source_for(site: Site, result: Type, shape: Shape) -> Type:
    """Grows the first operand in this shape, leaving its element open unless the user of the result cares."""
    return site.operand(0, Want(result.container, site.want.element, shape))


def among(site: Site, elements: tuple[str, ...]) -> str:
    return site.want.element if site.want.element in elements else site.choices.pick(elements)


def box_within(site: Site, whole: Shape, sizes: Shape) -> tuple[Shape, Shape]:
    """Starts and sizes within `whole`; the sizes are these if they fit."""
    choices = site.choices
    if len(sizes) != len(whole) or any(size > n or (n < 0 and size != n) for size, n in zip(sizes, whole, strict=True)):
        sizes = tuple([n if n <= 0 or choices.chance(0.4) else choices.between(1, n) for n in whole])
    return tuple([choices.between(0, n - size) for size, n in zip(sizes, whole, strict=True)]), sizes


def larger(choices: Choices, shape: Shape) -> Shape:
    return tuple(
        [
            extent + choices.pick((0, 0, 1, 2, extent, extent * (1 + (extent > 8)))) if extent >= 0 else extent
            for extent in shape
        ]
    )


def propose_reshape(site: Site, result: Type) -> None:
    shape = site.fixed("shape") or result.shape
    earlier = [each for each in site.argument_shapes() if math.prod(each) == math.prod(shape)]
    other = earlier[-1] if earlier and site.choices.chance(0.5) else site.choices.reshaped(shape)
    source = source_for(site, result, other)
    site.attribute("shape", shape if source.shape == other else site.choices.reshaped(source.shape))
