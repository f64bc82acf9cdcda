"""Tensors as functions of their indices, and what their meanings are written with.

An element is a number that stands for its bits, and an operation is some function of its operands.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import z3

from eqsat.proving.logic import Term, all_of, any_of, code, either, implies, is_known, name_in, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.paths import Path

type Index = tuple[Term, ...]

POISON = -(2**70)
MAX_RANK = 3  # and the length of a mask, a position or a list of operands


class Tensor(NamedTuple):
    container: Term
    element: Term
    shape: Index
    at: Callable[[Index], Term]
    hidden: Index | None = None  # the extents that an unranked one has at run time

    @property
    def rank(self) -> int:
        return len(self.shape)

    def like(self, shape: Sequence[Term], at: Callable[[Index], Term]) -> "Tensor":
        return Tensor(self.container, self.element, tuple(shape), at)

    @property
    def extents(self) -> Index:
        """At run time."""
        return tuple(map(at_run_time, self.shape)) if self.hidden is None else self.hidden


class Mistyped(Exception):
    """The term has no type on this path."""


class Setting(NamedTuple):
    """What a rewrite's kinds ask of its proof."""

    rank: int = MAX_RANK  # the highest that is tried
    elements: tuple[str, ...] = ()  # each is a case, where bits matter. With none, elements are never looked into.
    at_run_time: bool = False  # whether unknown extents have values
    assumption: str | None = None


class _Fold(NamedTuple):
    tag: Index
    extents: Index
    item: Callable[[Index], Term]
    is_of_a_set: Term
    value: Term
    depth: int


class Typing:
    """Collects what a term's type needs. That is given on a left side, and to be shown on a right side."""

    def __init__(self, path: Path, is_static: bool, setting: Setting | None = None) -> None:
        self.path, self.is_static, self.setting = path, is_static, setting or Setting()
        self.needs: list[Term] = []
        self.acceptances: list[Term] = []  # that operations take their elements
        self.definitions: list[Term] = []  # of the indices and elements that have been read
        self.demands: list[Term] = []  # without which its behaviour is undefined
        self.limits: set[str] = set()  # what the meanings left out, for the verdict to say
        self._folds: list[_Fold] = []
        self.elements: dict[int, Term] = {}  # the symbols that name an element type, by Z3's number for them
        self.symbols = 0  # how many fresh ones there are
        self._depth = 0  # of folds within the items of folds

    def need(self, *conditions: Term) -> None:
        if any(each is False for each in conditions):
            raise Mistyped
        self.needs += conditions

    def shaped(self, *operands: Tensor) -> None:
        self.need(*(any_of(same(x.container, each) for each in ("vector", "tensor")) for x in operands))

    def static(self, shape: Index) -> None:
        self.need(*(extent >= 0 for extent in shape))

    def alike(self, x: Tensor, y: Tensor) -> None:
        self.need(same(x.container, y.container), x.rank == y.rank)
        self.acceptances.append(same(x.element, y.element))

    def axis(self, number: Term, rank: int) -> int:
        found = self.path.pin(number, rank)
        if found is None:
            raise Mistyped
        return found

    def fresh(self, name: str) -> Term:
        self.symbols += 1
        return z3.Int(f"{name} {self.symbols}")

    def named(self, element: Term) -> Term:
        """An element type by its name, if the setting makes a case of each. Anything else stays as it is."""
        if is_known(element) or not self.setting.elements or element.get_id() not in self.elements:
            return element
        pairs = list(_equations([*self.path.assumed, *self.needs, *self.acceptances]))
        equal = {element.get_id()}
        while more := [
            side
            for pair in pairs
            for side, other in (pair, pair[::-1])
            if other.get_id() in equal and side.get_id() not in equal
        ]:
            equal |= {side.get_id() for side in more}
            for side in filter(z3.is_int_value, more):
                return name_in(side.as_long())
        name = self.path.pick(self.setting.elements)
        self.path.assume(element == code(name))
        return name

    def apply(self, operation: Term, element: Term, source: Term, *lanes: Term) -> Term:
        spreads = len(lanes) < 3 and any_of(same(lane, POISON) for lane in lanes)
        return either(spreads, POISON, unknown("apply", operation, element, source, *lanes))

    def fold(self, tag: Index, extents: Index, item: Callable[[Index], Term], is_of_a_set: Term = False) -> Term:
        """Some function, named by the tag, of the items in row-major order, or else only of which items there are.

        Two folds differ only if their items do somewhere. That place is a new symbol, so no quantifier is needed.
        """
        new = _Fold(tag, extents, item, is_of_a_set, self.fresh("fold"), self._depth)
        earlier = [each for each in self._folds if each.depth == self._depth and same(each.tag, tag) is not False]
        self._folds.append(new)
        self._depth += 1
        for old in earlier:
            place = tuple(self.fresh("place") for _ in max(old.extents, extents, key=len))
            one, other = ((1,) * (len(place) - len(each.extents)) + each.extents for each in (old, new))
            are_sets = all_of([old.is_of_a_set, is_of_a_set, *(extent > 0 for extent in one + other)])
            items, within = [], [at >= 0 for at in place]
            for each, lengths in ((old, one), (new, other)):
                held = tuple(either(at < n, at, n - 1) for at, n in zip(place, lengths, strict=True))
                items.append(each.item((place if are_sets is False else held)[len(place) - len(each.extents) :]))
            agree = all_of([same(old.tag, tag), any_of([same(one, other), are_sets])])
            within.append(any_of([are_sets, inside(place, one)]))
            self.definitions.append(
                implies(all_of([agree, implies(all_of(within), same(*items))]), old.value == new.value)
            )
        self._depth -= 1
        return new.value


def _equations(formulas: Sequence[Term]) -> Iterator[list[Term]]:
    for formula in formulas:
        if z3.is_and(formula):
            yield from _equations(formula.children())
        elif z3.is_eq(formula):
            yield formula.children()


def at_run_time(extent: Term) -> Term:
    return extent if is_known(extent) and extent >= 0 else either(extent >= 0, extent, unknown("extent", extent))


def inside(index: Index, shape: Index) -> Term:
    return all_of(test for at, extent in zip(index, shape, strict=False) for test in (at >= 0, at < extent))


def flat(index: Index, shape: Index) -> Term:
    offset = index[0] if index else 0
    for at, extent in zip(index[1:], shape[1:], strict=True):
        offset = offset * extent + at
    return offset


def with_axis(index: Index, axis: int, value: Term) -> Index:
    return (*index[:axis], value, *index[axis + 1 :])


def over(number: Term, divisor: Term) -> Term:
    """Of numbers that are not negative."""
    return number // max(divisor, 1) if is_known(number) and is_known(divisor) else number / divisor


def modulo(number: Term, divisor: Term) -> Term:
    return number % (max(divisor, 1) if is_known(divisor) else divisor)


def stretched_at(x: Tensor, index: Index) -> Term:
    pairs = zip(index[len(index) - x.rank :], x.shape, strict=True)
    return x.at(tuple(either(same(extent, 1), 0, at) for at, extent in pairs))
