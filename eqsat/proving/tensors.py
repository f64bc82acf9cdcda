"""Tensors as functions of their indices, and what their meanings are written with.

An element is a number that stands for its bits, and an operation is some function of its operands.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import z3

from eqsat.ir.elements import ELEMENTS, family, width
from eqsat.ir.operations import accepts
from eqsat.proving.logic import Term, Unsupported, all_of, any_of, code, either, implies, is_known, name_in, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.paths import Path

type Index = tuple[Term, ...]

POISON = -(2**70)
MAX_RANK = 3  # and the length of a mask, a position or a list of operands
_SIGNED_ORDERS = {f"cmpi_s{name}": getattr(operator, name) for name in ("lt", "le", "gt", "ge")}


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
    finite: frozenset[str] = frozenset()  # the variables that an assumption says so of
    has_poison: bool = True  # in the variables
    patience: int = 1  # times the usual number of steps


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
        self.moved: Callable[[Index, Index, Index], Index] | None = None  # an index, from one shape to another
        self.divided: Callable[[Term, Term], tuple[Term, Term]] = lambda n, by: (quotient(n, by), remainder(n, by))
        self.is_matching = True  # or else it is on the right side
        self.has_picked_an_element = False
        self._names: dict[int, str] = {}
        self._folds: list[_Fold] = []
        self._maxima: list[tuple[Callable[[Index], tuple[Term, Term, Term]], Index, Index]] = []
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

    def named(self, element: Term, picks: bool = True) -> Term:
        """An element type by its name, if the setting makes a case of each. Anything else stays as it is."""
        if is_known(element) or not self.setting.elements or element.get_id() not in self.elements:
            return element
        if element.get_id() not in self._names:
            name = _name_equal_to(element, [*self.path.assumed, *self.needs, *self.acceptances])
            if name is None and not picks:
                return element
            if name is None:
                name, self.has_picked_an_element = self.path.pick(self.setting.elements), True
                self.path.assume(all_of([element == code(name), unknown("family", element) == code(family(name))]))
            self._names[element.get_id()] = name
        return self._names[element.get_id()]

    def known(self, element: Term) -> str:
        name = self.named(element)
        if not isinstance(name, str) or name not in ELEMENTS:
            raise Unsupported("it looks into the bits of an element whose type is open")
        return name

    def family(self, element: Term) -> Term:
        name = self.named(element, picks=False)
        return family(name) if is_known(name) else unknown("family", element)

    def is_poison(self, lane: Term) -> Term:
        return same(lane, POISON)

    def is_finite(self, element: Term, lane: Term) -> Term:
        return unknown("is finite", element, lane) == 1

    def argument(self, name: str, element: Term, index: Index) -> Term:
        """A lane of a rule's variable."""
        lane = unknown(f"%{name}", *index)
        if name in self.setting.finite:
            self.definitions.append(any_of([lane == POISON, self.is_finite(element, lane)]))
        if not self.setting.has_poison:
            self.definitions.append(lane != POISON)
        return lane

    def bits(self, x: Tensor, index: Index) -> Term:
        """A lane, which is then known to be poison or an unsigned number of its element's width."""
        lane = x.at(index)
        self.definitions.append(any_of([same(lane, POISON), inside((lane,), (2 ** width(self.known(x.element)),))]))
        return lane

    def signed(self, element: Term, lane: Term) -> Term:
        """The integer that a lane stands for."""
        if not self.setting.elements:
            return unknown("integer", element, lane)
        name = self.known(element)
        return (
            lane if family(name) == "unsigned" else either(lane < 2 ** (width(name) - 1), lane, lane - 2 ** width(name))
        )

    def accepts(self, operation: Term, element: Term, *operands: Term) -> Term:
        if self.setting.elements and is_known(operation):
            if operation == "select":
                return same(operands, ("i1", element, element))
            return accepts(operation, tuple(map(self.known, operands)), self.known(element))
        is_accepted = unknown("accepts", operation, element, *operands) == 1
        if is_known(operation) and operation == "extf":
            self.path.assume(implies(is_accepted, same(self.family(operands[0]), "float")))
        return is_accepted

    def apply(self, operation: Term, element: Term, source: Term, *lanes: Term) -> Term:
        """Some function. Only masks are known, where bits matter, and that a float keeps its number in an f32."""
        name = operation if is_known(operation) else ""
        if self.setting.elements and name == "select":
            return either(same(lanes[0], POISON), POISON, either(same(lanes[0], 1), *lanes[1:]))
        if self.setting.elements and name in _SIGNED_ORDERS:
            result = either(_SIGNED_ORDERS[name](*(self.signed(source, each) for each in lanes)), 1, 0)
        else:
            result = unknown("apply", operation, element, source, *lanes)
        result = either(len(lanes) < 3 and any_of(same(lane, POISON) for lane in lanes), POISON, result)
        if name == "extf" and is_known(element) and element == "f32":
            self.definitions.append(same(self.number(element, result), self.number(source, lanes[0])))
        return result

    def number(self, element: Term, lane: Term, zero: Term = 0) -> Term:
        """What a lane counts for in a sum of products, if these bits count for nothing."""
        return unknown("number", element, lane, zero)

    def product(self, one: Term, other: Term) -> Term:
        """Of two numbers. It is not rounded."""
        return unknown("exact product", one, other)

    def sum(self, element: Term, precision: Term, start: Term, extents: Index, item: Callable[[Index], Term]) -> Term:
        """Of numbers, as a lane."""
        return self.fold(("sum", element, precision, start), extents, item)

    def highest(self, extents: Index, item: Callable[[Index], tuple[Term, Term, Term]], has_one: Term) -> Term:
        """An item says whether it is there, its lane and its height. The highest is no lower than where another was."""
        new = item, tuple(self.fresh("place") for _ in extents), extents
        is_there, lane, _ = item(new[1])
        self.definitions.append(implies(has_one, all_of([inside(new[1], extents), is_there])))
        for old in (each for each in self._maxima if len(each[1]) == len(extents)):
            for (own, best, lengths), (_, place, _) in ((old, new), (new, old)):
                is_there, _, height = own(place)
                self.definitions.append(implies(all_of([inside(place, lengths), is_there]), height <= own(best)[2]))
        self._maxima.append(new)
        return lane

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


def either_name(condition: Term, one: Term, other: Term) -> Term:
    return either(condition, one, other) if is_known(condition) else either(condition, code(one), code(other))


def at_run_time(extent: Term) -> Term:
    return extent if is_known(extent) and extent >= 0 else either(extent >= 0, extent, unknown("extent", extent))


def inside(index: Index, shape: Index) -> Term:
    return all_of(test for at, extent in zip(index, shape, strict=False) for test in (at >= 0, at < extent))


def flat(index: Index, shape: Index, multiply: Callable[[Term, Term], Term] = operator.mul) -> Term:
    offset = index[0] if index else 0
    for at, extent in zip(index[1:], shape[1:], strict=True):
        offset = multiply(offset, extent) + at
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


def _name_equal_to(symbol: Term, formulas: Sequence[Term]) -> str | None:
    equal, waiting = defaultdict[int, list[Term]](list), [symbol]
    for one, other in _equations(formulas):
        equal[one.get_id()].append(other)
        equal[other.get_id()].append(one)
    for each in waiting:
        if z3.is_int_value(each):
            return name_in(each.as_long())
        waiting += equal.pop(each.get_id(), [])
    return None


def times(one: Term, other: Term) -> Term:
    """A product of which the solver knows only the plain cases. It does far better without the rest."""
    if is_known(one) or is_known(other):
        return one * other
    return either(other == 1, one, either(any_of([one == 0, other == 0]), 0, unknown("times", one, other)))


def quotient(number: Term, divisor: Term) -> Term:
    """Rounded down, and as little known as `times`."""
    if is_known(divisor) and is_known(number):
        return number // (divisor or 1)
    return either(any_of([same(divisor, 1), same(number, 0)]), number, unknown("quotient", number, divisor))


def remainder(number: Term, divisor: Term) -> Term:
    if is_known(divisor) and is_known(number):
        return number % (divisor or 1)
    return either(same(divisor, 1), 0, unknown("remainder", number, divisor))
