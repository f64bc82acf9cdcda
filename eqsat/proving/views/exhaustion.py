"""Holds a Python function to its contract, on every argument up to a size."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from eqsat.ir import Form, IllTyped, Kind, Shape, Type, ops
from eqsat.ir.lanes import Lanes
from eqsat.ir.views import IndexMap
from eqsat.proving.logic import Term
from eqsat.proving.views import domains
from eqsat.proving.views.calls import Index, Map, Order, Real, Unranked, itself
from eqsat.proving.views.contracts import CONTRACTS, functions

_MAX_PAIRS = 63  # of two operands' elements, where each pair is a bit of an i64


class Broken(Exception):
    """A function does not keep its contract."""


class _NotGiven(Exception):
    pass


def _require(holds: object, what: str) -> None:
    if not holds:
        raise Broken(what)


@functools.cache
def _indices(shape: Shape) -> list[Shape]:
    return list(itertools.product(*map(range, shape)))


@functools.cache
def _offsets(shape: Shape) -> dict[Shape, int]:
    return {index: offset for offset, index in enumerate(_indices(shape))}


def _real(shape: Index) -> Shape:
    return shape.real if isinstance(shape, Unranked) else shape


def _listed(shape: Index, offsets: Sequence[int]) -> Map:
    places = _offsets(tuple(shape))
    _require(len(offsets) == len(places) > 0 and min(offsets) >= 0, "a map does not fill its shape")
    return Map(shape, lambda index: offsets[places[index]], max(offsets) + 1)


@functools.lru_cache(maxsize=2**16)
def _offsets_of(view: IndexMap) -> list[int]:
    """The maps that are tried are all that there are, so long as no function makes one of another sort."""
    _require(domains.is_well_formed(view), f"{view!r} is not in normal form, or takes an element twice")
    return list(view.indices().tolist())


def _typed(op: Kind, *shapes: Shape) -> Form:
    for container in ("vector", "tensor"):  # some kinds take only one
        operands = tuple(Type(container, "i64", shape) for shape in shapes)
        try:
            return Form(op, operands, op.infer(operands))
        except IllTyped:
            continue
    raise Broken(f"{op} has no type on {shapes}")


@functools.lru_cache(maxsize=2**16)
def _layout(op: Kind, source: Shape) -> tuple[Shape, list[int]]:
    form = _typed(op, source)
    [result] = op.run(form, [Lanes.of(np.arange(math.prod(source)).reshape(source))])
    _require(form.result.is_shaped and not result.poison.any(), f"{op} is no view")
    return form.result.shape, result.data.reshape(-1).tolist()


@functools.lru_cache(maxsize=2**14)
def _factors(op: ops.Product, lhs: Shape, rhs: Shape) -> tuple[Shape, int, list[int], list[int]]:
    """By the op's own einsum, which is held against the interpreter by giving each pair of elements a bit."""
    named = op.indices(len(lhs), len(rhs))
    extents = dict(zip(named.lhs + named.rhs, lhs + rhs, strict=True))
    shape, summed = (tuple(map(extents.__getitem__, each)) for each in (named.result, named.summed))
    form = _typed(op, *(lhs, rhs, shape)[: op.arity])
    _require(form.result.shape == shape, f"{op} has another shape than its einsum")
    places = [dict(zip(named.result + named.summed, each, strict=True)) for each in _indices(shape + summed)]
    left, right = (
        [_offsets(own)[tuple(map(place.__getitem__, names))] for place in places]
        for own, names in ((lhs, named.lhs), (rhs, named.rhs))
    )
    count = math.prod(rhs)
    if math.prod(lhs) * count <= _MAX_PAIRS:
        form = form._replace(results=(form.result.with_element("i64"),))
        bits = [1 << np.arange(math.prod(lhs)).reshape(lhs) * count, 1 << np.arange(count).reshape(rhs)]
        [found] = op.run(form, [Lanes.of(each) for each in [*bits, np.zeros(shape, np.int64)][: op.arity]])
        wanted = (1 << np.array(left) * count + right).reshape(*shape, -1).sum(-1)
        _require(np.array_equal(found.data, wanted), f"{op} multiplies other elements than its einsum")
    return shape, math.prod(summed), left, right


class _Checked:
    """A call that has been made."""

    def __init__(self, result: Any, elements: int) -> None:
        self.result, self.elements = result, elements

    def given(self, *conditions: Term) -> None:
        if not all(conditions):
            raise _NotGiven

    def holds(self, *conditions: Term) -> None:
        _require(all(conditions), "a statement is false")

    def each(self, map: Map, fact: Callable[[Index], Term]) -> None:
        for index in _indices(tuple(map.shape)):
            _require(fact(index), f"a fact is false at {index}")

    def each_source(self, map: Map, state: Callable[[Index], None]) -> None:
        for source in domains.shapes(self.elements):
            if map.reach <= math.prod(source):
                state(source)

    def times(self, one: Term, other: Term) -> Term:
        return one * other

    def size(self, shape: Index) -> Term:
        return math.prod(shape)

    def offset(self, index: Index, shape: Index) -> Term:
        return _offsets(tuple(shape))[index]

    def position(self, offset: Term, shape: Index) -> Index:
        return _indices(tuple(shape))[offset]

    def pick[T](self, options: Sequence[T], real: Real = itself) -> T:
        _require(real(self.result) in options, f"it is not among {options}")
        return options[options.index(real(self.result))]

    def truth(self, real: Real = itself) -> Term:
        return bool(real(self.result))

    def numbers(self, count: int, real: Real = itself) -> Index:
        _require(len(real(self.result)) == count, f"there are not {count} numbers")
        return tuple(real(self.result))

    def unranked(self, real: Real) -> Index:
        shape = Unranked([math.prod(real(self.result))])
        shape.real = real(self.result)
        return shape

    def map(self, shape: Index, real: Real = itself) -> Map:
        view = real(self.result)
        if isinstance(view, Map):
            return view
        _require(view.shape == _real(shape), f"a map's shape is not {_real(shape)}")
        return _listed(shape, _offsets_of(view))

    def op(self, kind: type[Kind], real: Real = itself, **attributes: Term) -> Any:
        op = real(self.result)
        _require(type(op) is kind and attributes.items() <= vars(op).items(), f"it is another op than {kind.name}")
        return op

    def layout(self, op: Any, source: Index, shape: Index | None = None) -> Map:
        found, offsets = _layout(op, source)
        _require(shape is None or _real(shape) == found, f"{op} gives the shape {found}")
        return _listed(found if shape is None else shape, offsets)

    def factors(
        self, op: Any, lhs: Index, rhs: Index, shape: Index | None = None, order: Order | None = None
    ) -> tuple[Map, Map]:
        found, depth, *sides = _factors(op, _real(lhs), _real(rhs))
        _require(shape is None or _real(shape) == found, f"{op} gives the shape {found}")
        full = (*(found if shape is None else shape), depth)
        if order:
            steps = order(_listed(full, sides[0]), _listed(full, sides[1]))
            _require(sorted(steps) == list(range(depth)), "a sum loses a term")
            sides = [[each[row + step] for row in range(0, len(each), depth) for step in steps] for each in sides]
        return _listed(full, sides[0]), _listed(full, sides[1])


@functools.lru_cache(maxsize=2**14)
def _meaning(argument: Any) -> Any:
    return _listed(argument.shape, _offsets_of(argument)) if isinstance(argument, IndexMap) else argument


def _results(function: Callable[..., Any], calls: Iterator[tuple[Any, ...]]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    for arguments in calls:
        try:
            result = function(*arguments)
        except (ArithmeticError, IndexError):  # a rule drops its match
            continue
        if result is not None:
            yield arguments, result


def check(name: str, elements: int, function: Callable[..., Any] | None = None) -> int:
    """How many calls gave a result, and kept the contract. Raises Broken."""
    state, count = CONTRACTS[name].state, 0
    for arguments, result in _results(function or functions()[name], domains.CALLS[state](elements)):
        try:
            state(_Checked(result, elements), *map(_meaning, arguments))
        except _NotGiven:
            continue
        except (Broken, LookupError) as error:
            raise Broken(f"{name}{arguments} gives {result!r}: {error!r}") from error
        count += 1
    return count
