"""Every call of a function whose shapes have ranks up to 3, and whose shapes and maps have up to so many elements."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from eqsat.egraph import arithmetic
from eqsat.egraph.expressions import subexpressions
from eqsat.egraph.primitives import Computation
from eqsat.ir import IllTyped, Kind, Shape, Type, ops
from eqsat.ir.views import IndexMap
from eqsat.ir.views.maps import Axis, merged
from eqsat.proving.views import contracts
from eqsat.rulesets import default_rules

type Calls = Iterator[tuple[Any, ...]]

_RANK = 3
_EMPTY: list[Shape] = [(0,), (0, 1), (1, 0)]  # no map has or takes one of these
_CUBE = (2, 2, 2)  # the least product that has rows, columns and a depth


@functools.cache
def shapes(elements: int) -> list[Shape]:
    every = (each for rank in range(_RANK + 1) for each in itertools.product(range(1, elements + 1), repeat=rank))
    return [shape for shape in every if math.prod(shape) <= elements]


def is_well_formed(view: IndexMap) -> bool:
    taken = IndexMap((), view.moving).indices().tolist()
    is_normal = view.digits == merged(view.digits) and all(extent > 1 for extent, _ in view.digits)
    return is_normal and len(set(taken)) == len(taken)


def _digits(size: int, room: int) -> Iterator[Axis]:
    """Of this many elements, which lie at most `room` apart."""
    if size == 1:
        yield ()
    for extent in (each for each in range(2, size + 1) if size % each == 0):
        most = room // (extent - 1)
        for stride in range(-most, most + 1):
            for rest in _digits(size // extent, room - abs(stride) * (extent - 1)):
                yield (extent, stride), *rest


@functools.cache
def maps(shape: Shape, source: int) -> list[IndexMap]:
    """All of this shape that fit a source of so many elements."""
    plain = filter(is_well_formed, (IndexMap(shape, digits) for digits in _digits(math.prod(shape), source - 1)))
    return [IndexMap(shape, each.digits, at) for each in plain for at in range(-each.least, source - each.most)]


def _views(elements: int, source: int | None = None) -> Iterator[IndexMap]:
    return (view for shape in shapes(elements) for view in maps(shape, source or elements))


def _applied(elements: int) -> Iterator[tuple[IndexMap, Shape]]:
    return ((view, source) for source in shapes(elements) for view in _views(elements, math.prod(source)))


def _axes(rank: int) -> list[Shape]:
    return [each for count in range(rank + 1) for each in itertools.permutations(range(rank), count)]


def _boxes(source: Shape) -> Iterator[tuple[Shape, ...]]:
    for starts in itertools.product(*map(range, source)):
        for sizes in itertools.product(*(range(1, n - at + 1) for at, n in zip(starts, source, strict=True))):
            yield starts, sizes


def _layout_ops(source: Shape, elements: int) -> Iterator[Kind]:
    rank, results = len(source), shapes(elements) + _EMPTY
    yield from (kind(shape) for kind in (ops.Broadcast, ops.ShapeCast, ops.Tile) for shape in results)
    yield from (kind(axes) for kind in (ops.Transpose, ops.ReverseAxes) for axes in _axes(rank))
    yield from (ops.BroadcastInDim(shape, axes) for shape in results for axes in _axes(len(shape)) if len(axes) == rank)
    yield from (*map(ops.Reverse, range(rank)), *map(ops.SplitLanes, range(1, elements + 1)), ops.JoinLanes())
    for depth in range(rank + 1):
        yield from map(ops.Extract, itertools.product(*(range(-1, n) for n in source[:depth])))
    for starts, sizes in _boxes(source):
        yield ops.Slice(starts, sizes)
        yield from (ops.SliceAway(starts, sizes, shape) for shape in results if math.prod(shape) == math.prod(sizes))
        yield from (
            ops.StridedSlice(starts, sizes, steps) for steps in itertools.product(*(range(1, n + 1) for n in source))
        )


def _product_ops(lhs: Shape, rhs: Shape) -> Iterator[ops.Product]:
    yield ops.Dot("i32")
    yield from (ops.Matmul(left, right, "fp32") for left in (0, 1) for right in (0, 1))
    for own, other in itertools.product(_axes(len(lhs)), _axes(len(rhs))):
        if [lhs[axis] for axis in own] != [rhs[axis] for axis in other]:
            continue
        for count in range(len(own) + 1):
            op = ops.DotGeneral(own[:count], other[:count], own[count:], other[count:], "i32", "highest")
            left, right, result, _ = op.indices(len(lhs), len(rhs))
            if len(result) <= _RANK:
                yield op
                if list(own) == sorted(own[:count]) + sorted(own[count:]):
                    yield from (ops.Contract(left, right, order) for order in itertools.permutations(result))


def _products(elements: int) -> Iterator[tuple[ops.Product, Shape, Shape]]:
    for lhs, rhs in itertools.product(shapes(elements) + _EMPTY, repeat=2):
        for op in _product_ops(lhs, rhs):
            if isinstance(op, ops.DotGeneral | ops.Contract):
                yield op, lhs, rhs
                continue
            try:
                named = op.indices(len(lhs), len(rhs))
                extents = dict(zip(named.lhs + named.rhs, lhs + rhs, strict=True))
                operands = (lhs, rhs, tuple(extents[each] for each in named.result))[: op.arity]
                op.infer(tuple(Type("vector", "i32", each) for each in operands))
            except (IllTyped, ValueError):
                continue
            yield op, lhs, rhs


def _contractions(elements: int) -> Iterator[tuple[IndexMap, ...]]:
    for shape in dict.fromkeys([*shapes(elements)[1:], _CUBE]):
        yield from itertools.product(maps(shape, elements), repeat=2)


def _stated(name: str, first: int) -> list[tuple[Any, ...]]:
    """The arguments from this one on, as the built-in rules write them."""
    roots = (each.rhs for rule in default_rules() for each in rule.rewrites if each.rhs is not None)
    calls = (each for each in subexpressions(roots) if isinstance(each.source, Computation))
    own = (each for each in calls if each.head.rpartition("-")[0] == name)
    return sorted({tuple(arithmetic.literal(x.head) for x in each.arguments[first:]) for each in own})


def _with(
    calls: Callable[[int], Iterable[tuple[Any, ...]]], more: Callable[..., Iterable[tuple[Any, ...]]]
) -> Callable[[int], Calls]:
    return lambda elements: ((*call, *rest) for call in calls(elements) for rest in more(*call))


def _resizings(elements: int) -> Calls:
    for view, source in _applied(elements):
        for axes, places in _pairings(view.shape, source):
            yield from ((view, source, axes, places, other) for other in _resized(source, axes, elements))


@functools.cache
def _pairings(shape: Shape, source: Shape) -> list[tuple[Shape, Shape]]:
    pairs = itertools.product(_axes(len(source)), _axes(len(shape)))
    return [(axes, places) for axes, places in pairs if [source[at] for at in axes] == [shape[at] for at in places]]


@functools.cache
def _resized(source: Shape, axes: Shape, elements: int) -> list[Shape]:
    options = (range(elements + 1) if axis in axes else [extent] for axis, extent in enumerate(source))
    return [each for each in itertools.product(*options) if math.prod(max(n, 1) for n in each) <= elements]


def _joins(elements: int) -> Calls:
    for one, other in itertools.product(shapes(elements), repeat=2):
        for axis in range(len(one) if len(one) == len(other) else 0):
            if one[:axis] + one[axis + 1 :] == other[:axis] + other[axis + 1 :]:
                yield from itertools.product(maps(one, elements), maps(other, elements), [axis])


def _names(name: str, first: int) -> Callable[..., list[tuple[Any, ...]]]:
    stated = functools.cache(lambda: _stated(name, first))
    return lambda *_: stated()


CALLS: dict[Callable[..., Any], Callable[[int], Calls]] = {
    contracts.maps.whole: lambda n: zip(shapes(n) + _EMPTY),
    contracts.layouts.each_twice: lambda n: zip(shapes(n)),
    **dict.fromkeys(
        (contracts.maps.inverse, contracts.maps.is_identity, contracts.maps.selects, contracts.layouts.selection),
        _applied,
    ),
    contracts.layouts.widened: _applied,
    **dict.fromkeys(
        (contracts.maps.narrowed, contracts.maps.spread, contracts.layouts.as_stack, contracts.layouts.side_by_side),
        lambda n: zip(_views(n)),
    ),
    **dict.fromkeys(
        (contracts.products.as_stored, contracts.products.around_larger, contracts.products.contract), _contractions
    ),
    contracts.maps.after: lambda n: (
        (outer, inner) for inner in _views(n) for outer in _views(n, math.prod(inner.shape))
    ),
    contracts.layouts.map_of: lambda n: (
        (op, source) for source in shapes(n) + _EMPTY for op in _layout_ops(source, n)
    ),
    contracts.layouts.single_op: _with(_applied, _names("single_op", 2)),
    contracts.layouts.first_move: _with(_applied, _names("first_move", 2)),
    contracts.crossings.of_operand: _with(
        _applied, lambda _, source: zip(itertools.product(*({1, n} for n in source)))
    ),
    contracts.crossings.places_of: _with(_applied, lambda _, source: zip(_axes(len(source)))),
    contracts.crossings.origins_of: _with(_applied, lambda view, _: zip(_axes(len(view.shape)))),
    contracts.crossings.resized: _resizings,
    contracts.crossings.keeps_channels: lambda n: ((kept, *call) for call in _applied(n) for kept in (0, 1)),
    contracts.crossings.of_blocks: lambda n: itertools.product(_views(n), (2, 3)),
    contracts.crossings.joined: _joins,
    contracts.crossings.of_part: _with(
        _applied,
        lambda _, source: (
            (axis, start, count)
            for axis, n in enumerate(source)
            for start in range(n + 1)
            for count in range(n - start + 1)
        ),
    ),
    contracts.crossings.cut_at_seam: _with(
        _applied, lambda _, source: ((axis, at) for axis, n in enumerate(source) for at in range(n + 1))
    ),
    contracts.crossings.position_in: _with(
        _applied,
        lambda view, _: zip(
            each
            for depth in range(_RANK + 1)
            for each in itertools.product(*(range(-1, n) for n in view.shape[:depth]))
        ),
    ),
    contracts.crossings.counting_axis: _with(_applied, lambda _, source: zip(range(len(source)))),
    contracts.products.spread_operand: _with(_products, lambda *_: zip((0, 1))),
    contracts.products.settings: lambda n: zip(dict.fromkeys(op for op, *_ in _products(n))),
    contracts.products.seen_through: lambda n: (
        (outer, inner) for inner in _views(n) for outer in _views(n, math.prod(inner.shape[:-1]))
    ),
    contracts.products.as_matrices: _with(_contractions, _names("as_matrices", 2)),
}
