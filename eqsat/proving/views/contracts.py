"""What each Python function of index maps promises where it gives a result.

A contract takes the function's arguments, and returns what stands for its result in a proof.
"""

import functools
import itertools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

from eqsat.egraph.expressions import subexpressions
from eqsat.egraph.primitives import Computation
from eqsat.ir import KINDS, Kind, ops
from eqsat.proving.logic import Term, Unsupported, all_of, any_of, either, implies, is_known, negated, same
from eqsat.proving.views.calls import Call, Index, Map, Real, itself
from eqsat.rulesets import default_rules

type Statement = Callable[..., Any]

_VIEWS, _RULES = "eqsat.ir.views", "eqsat.rulesets"
DOT_GENERAL = f"{_RULES}.products._dot_general"  # it is checked as a part of each contract that gives a product


class Contract(NamedTuple):
    state: Statement
    elements: int  # it is checked on all shapes and index maps of up to so many
    note: str = ""  # what a proof that uses it must also say


CONTRACTS: dict[str, Contract] = {}


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__qualname__}"


@functools.cache
def functions() -> dict[str, Callable[..., Any]]:
    """Those that the built-in rules call, by name."""
    rewrites = [each for rule in default_rules() for each in rule.rewrites]
    roots = [expr for each in rewrites for expr in (each.lhs, each.rhs, *each.guards.values()) if expr is not None]
    sources = (each.source for each in subexpressions(roots))
    return {name_of(each.function): each.function for each in sources if isinstance(each, Computation)}


def _of(name: str, elements: int = 4, note: str = "") -> Callable[[Statement], Statement]:
    def register(state: Statement) -> Statement:
        CONTRACTS[name] = Contract(state, elements, note)
        return state

    return register


def _fits(c: Call, map: Map, source: Index) -> Term:
    return all_of([map.reach <= c.size(source), *(extent > 0 for extent in source)])


def _located(c: Call, map: Map, source: Index, index: Index) -> Index:
    return c.position(map.at(index), source)


def _put(index: Index, axes: Index, values: Index) -> Index:
    new = dict(zip(axes, values, strict=True))
    return tuple(new.get(axis, old) for axis, old in enumerate(index))


def _taken(index: Index, axes: Index) -> Index:
    return tuple(index[axis] for axis in axes)


def _stretched(index: Index, shape: Index) -> Index:
    return tuple(either(same(extent, 1), 0, at) for at, extent in zip(index, shape, strict=True))


def _axes(c: Call, axes: Index, rank: int) -> None:
    if not all(map(is_known, axes)):
        raise Unsupported("it computes which axes a view keeps whole")
    c.given(len(set(axes)) == len(axes), *(0 <= axis < rank for axis in axes))


def _map_of_rank(c: Call, rank: int, real: Real = itself) -> Map:
    return c.map(c.numbers(rank, lambda result: real(result).shape), real)


def _map_of_any_rank(c: Call, real: Real = itself) -> Map:
    return c.map(c.unranked(lambda result: real(result).shape), real)


def _is(c: Call, map: Map, other: Map) -> None:
    c.holds(map.reach <= other.reach)
    c.each(map, lambda i: same(map.at(i), other.at(i)))


# Maps by themselves


@_of("eqsat.egraph.view_terms._whole", 12)
def whole(c: Call, shape: Index) -> Map:
    result = c.map(shape)
    c.holds(same(result.reach, c.size(shape)))
    c.each(result, lambda i: same(result.at(i), c.offset(i, shape)))
    return result


@_of(f"{_VIEWS}.maps.IndexMap.after")
def after(c: Call, outer: Map, inner: Map) -> Map:
    c.given(_fits(c, outer, inner.shape))
    both = c.map(outer.shape)
    c.holds(both.reach <= inner.reach)
    c.each(both, lambda i: same(both.at(i), inner.at(_located(c, outer, inner.shape, i))))
    return both


@_of(f"{_VIEWS}.maps.IndexMap.inverse", 6)
def inverse(c: Call, view: Map, source: Index) -> Map:
    c.given(_fits(c, view, source))
    back = c.map(source)
    c.holds(_fits(c, back, view.shape))
    c.each(back, lambda i: same(_located(c, view, source, _located(c, back, view.shape, i)), i))
    c.each(view, lambda i: same(_located(c, back, view.shape, _located(c, view, source, i)), i))
    return back


@_of(f"{_VIEWS}.maps.IndexMap.is_identity", 6)
def is_identity(c: Call, view: Map, source: Index) -> Term:
    c.given(_fits(c, view, source))
    answer = c.truth()
    c.holds(implies(answer, same(view.shape, source)))
    c.each(view, lambda i: implies(answer, same(view.at(i), c.offset(i, view.shape))))
    return answer


@_of(f"{_VIEWS}.maps.IndexMap.selects", 6)
def selects(c: Call, view: Map, source: Index) -> Term:
    """If not, each element of the source is somewhere in the view."""
    c.given(_fits(c, view, source))

    def somewhere(_: bool) -> Map:
        places = {view.at(i): at for at, i in enumerate(itertools.product(*map(range, view.shape)))}
        return Map(source, lambda i: places.get(c.offset(i, source), 0), c.size(view.shape))

    answer, back = c.truth(), c.map(source, somewhere)
    c.holds(_fits(c, back, view.shape))
    c.each(back, lambda i: any_of([answer, same(_located(c, view, source, _located(c, back, view.shape, i)), i)]))
    return answer


@_of(f"{_VIEWS}.crossings.narrowed", 6)
def narrowed(c: Call, view: Map) -> Map:
    small = _map_of_rank(c, len(view.shape))
    c.holds(small.reach <= view.reach)
    c.holds(*(any_of([same(new, 1), same(new, old)]) for new, old in zip(small.shape, view.shape, strict=True)))
    c.each(view, lambda i: same(view.at(i), small.at(_stretched(i, small.shape))))
    return small


@_of(f"{_VIEWS}.crossings.spread", 6)
def spread(c: Call, view: Map) -> Map:
    wide = _map_of_any_rank(c)
    c.holds(wide.reach <= view.reach, same(c.size(wide.shape), c.size(view.shape)))
    c.each(view, lambda i: same(view.at(i), wide.at((c.offset(i, view.shape),))))
    return wide


# Layout ops


@_of(f"{_VIEWS}.layouts.map_of", 8)
def map_of(c: Call, op: Any, source: Index) -> Map:
    done = c.layout(op, source)
    view = c.map(done.shape)
    _is(c, view, done)
    return view


@_of(f"{_RULES}.views._each_twice", 12)
def each_twice(c: Call, shape: Index) -> Map:
    c.given(*(extent > 0 for extent in shape))
    *rows, lanes = shape or (1,)
    view = c.map((*rows, 2 * lanes))
    c.holds(_fits(c, view, shape))

    def fact(i: Index) -> Term:
        source = _located(c, view, shape, i) or (0,)
        return all_of([same(source[:-1], i[:-1]), 2 * source[-1] <= i[-1], i[-1] <= 2 * source[-1] + 1])

    c.each(view, fact)
    return view


@_of(f"{_RULES}.views._single_op")
def single_op(c: Call, view: Map, source: Index, name: str) -> Any:
    c.given(_fits(c, view, source))
    op = c.op(KINDS[name])
    _is(c, c.layout(op, source, view.shape), view)
    return op


def _move(c: Call, view: Map, source: Index, kind: type[Kind]) -> Any:
    c.given(_fits(c, view, source))
    op, rest = c.op(kind, lambda move: move.op), c.map(view.shape, lambda move: move.rest)
    done = c.layout(op, source, c.unranked(lambda move: c.layout(move.op, source).shape))
    c.holds(_fits(c, rest, done.shape))
    c.each(view, lambda i: same(view.at(i), done.at((rest.at(i),))))
    return SimpleNamespace(op=op, rest=rest)


@_of(f"{_RULES}.views._selection")
def selection(c: Call, view: Map, source: Index) -> Any:
    return _move(c, view, source, ops.Slice)


@_of(f"{_VIEWS}.crossings.widened", 8)
def widened(c: Call, view: Map, source: Index) -> Any:
    c.given(_fits(c, view, source))
    rank = c.pick(range(len(view.shape) + 1), lambda found: len(found.view.shape))
    wide, op = _map_of_rank(c, rank, lambda found: found.view), c.op(ops.Slice, lambda found: found.op)
    done = c.layout(op, wide.shape, c.unranked(lambda found: found.op.sizes))
    c.holds(_fits(c, wide, source), same(c.size(done.shape), c.size(view.shape)))
    c.each(view, lambda i: same(view.at(i), wide.at(c.position(done.at((c.offset(i, view.shape),)), wide.shape))))
    return SimpleNamespace(view=wide, op=op)


@_of(f"{_RULES}.views._first_move")
def first_move(c: Call, view: Map, source: Index, words: str, name: str) -> Any:
    return _move(c, view, source, KINDS[name])


@_of(f"{_RULES}.heads._as_stack", 6)
def as_stack(c: Call, view: Map) -> Map:
    if len(view.shape) > 3:
        raise Unsupported("it stacks matrices along several axes")
    stack = c.map(view.shape)
    _is(c, stack, view)
    return stack


@_of(f"{_RULES}.heads._side_by_side", 6)
def side_by_side(c: Call, stack: Map) -> Map:
    c.holds(len(stack.shape) >= 3)
    *leading, count, rows, lanes = stack.shape
    wide = c.map((*leading, rows, c.times(count, lanes)))
    c.holds(wide.reach <= stack.reach)
    c.each(stack, lambda i: same(stack.at(i), wide.at((*i[:-3], i[-2], i[-3] * lanes + i[-1]))))
    return wide


# A view on the other side of an op


@_of(f"{_VIEWS}.crossings.of_operand")
def of_operand(c: Call, view: Map, result: Index, operand: Index) -> Map:
    """An axis is left to be stretched only if it moves, and along no axis that the operand has."""
    c.given(_fits(c, view, result), len(result) == len(operand))
    c.given(*(any_of([same(own, 1), same(own, full)]) for own, full in zip(operand, result, strict=True)))
    part, origin = _map_of_rank(c, len(view.shape)), (0,) * len(view.shape)

    def own(i: Index) -> Index:
        return _stretched(_located(c, view, result, i), operand)

    c.holds(_fits(c, part, operand))
    for axis, (new, old) in enumerate(zip(part.shape, view.shape, strict=True)):
        if (is_kept := same(new, old)) is not True:
            step = _put(origin, (axis,), (1,))
            moves = negated(same(_located(c, view, result, step), _located(c, view, result, origin)))
            c.holds(any_of([is_kept, all_of([same(new, 1), moves, same(own(step), own(origin))])]))
    c.each(view, lambda i: same(own(i), _located(c, part, operand, _stretched(i, part.shape))))
    return part


@_of(f"{_VIEWS}.crossings.places_of")
def places_of(c: Call, view: Map, source: Index, axes: Index) -> Index:
    """But for their extents they are only guesses, which `resized` holds to account."""
    _axes(c, axes, len(source))
    places = c.pick(list(itertools.permutations(range(len(view.shape)), len(axes))))
    c.holds(same(_taken(view.shape, places), _taken(source, axes)))
    return places


@_of(f"{_VIEWS}.crossings.origins_of")
def origins_of(c: Call, view: Map, source: Index, places: Index) -> Index:
    _axes(c, places, len(view.shape))
    axes = c.pick(list(itertools.permutations(range(len(source)), len(places))))
    c.holds(same(_taken(view.shape, places), _taken(source, axes)))
    return axes


@_of(f"{_VIEWS}.crossings.resized")
def resized(c: Call, view: Map, source: Index, axes: Index, places: Index, other: Index) -> Map:
    """In both maps, these axes follow those places and nothing else. The other axes are alike in both."""
    c.given(_fits(c, view, source), len(other) == len(source), *(extent >= 0 for extent in other))
    _axes(c, axes, len(source))
    _axes(c, places, len(view.shape))
    c.given(len(axes) == len(places), same(_taken(view.shape, places), _taken(source, axes)))
    c.given(same(other, _put(source, axes, _taken(other, axes))))
    new = c.map(_put(view.shape, places, _taken(other, axes)))
    c.holds(_fits(c, new, other))

    def expected(i: Index) -> Index:
        return _put(_located(c, view, source, _put(i, places, (0,) * len(places))), axes, _taken(i, places))

    c.each(view, lambda i: same(_located(c, view, source, i), expected(i)))
    c.each(new, lambda i: same(_located(c, new, other, i), expected(i)))
    return new


@_of(f"{_RULES}.lanewise.keeps_channels")
def keeps_channels(c: Call, kept: Term, view: Map, source: Index) -> Term:
    c.given(_fits(c, view, source))
    answer = c.truth()
    minds = all_of([answer, negated(same(kept, 0))])
    c.holds(implies(minds, bool(source) and same(view.shape[-1:], source[-1:])))
    c.each(view, lambda i: implies(minds, same(_located(c, view, source, i)[-1:], i[-1:])))
    return answer


@_of(f"{_VIEWS}.crossings.of_blocks", 6, "of_blocks is checked on blocks of 2 and 3")
def of_blocks(c: Call, view: Map, block: int) -> Map:
    c.holds(bool(view.shape))
    blocks = _map_of_rank(c, len(view.shape))
    c.holds(same(view.shape, (*blocks.shape[:-1], blocks.shape[-1] * block)))

    def over(number: Term) -> Term:
        return number // block if is_known(number) else number / block

    def of_source(source: Index) -> None:
        if not source:
            return
        counts = (*source[:-1], over(source[-1]))
        is_blocks = all_of([same(source[-1] % block, 0), _fits(c, view, source)])

        def fact(i: Index) -> Term:
            *rows, count = _located(c, blocks, counts, (*i[:-1], over(i[-1])))
            return implies(is_blocks, same(_located(c, view, source, i), (*rows, count * block + i[-1] % block)))

        if is_blocks is not False:
            c.holds(implies(is_blocks, _fits(c, blocks, counts)))
            c.each(view, fact)

    c.each_source(view, of_source)
    return blocks


@_of(f"{_VIEWS}.crossings.joined")
def joined(c: Call, first: Map, second: Map, axis: int) -> Map:
    _axes(c, (axis,), len(first.shape))
    c.given(same(_put(first.shape, (axis,), (0,)), _put(second.shape, (axis,), (0,))))
    seam = first.shape[axis]
    both = c.map(_put(first.shape, (axis,), (seam + second.shape[axis],)))
    c.holds(any_of([both.reach <= first.reach, both.reach <= second.reach]))

    def fact(i: Index) -> Term:
        parts = (first, i, i[axis] < seam), (second, _put(i, (axis,), (i[axis] - seam,)), i[axis] >= seam)
        return all_of(implies(is_here, same(both.at(i), x.at(at))) for x, at, is_here in parts if is_here is not False)

    c.each(both, fact)
    return both


@_of(f"{_VIEWS}.crossings.of_part")
def of_part(c: Call, view: Map, source: Index, axis: int, start: Term, count: Term) -> Map:
    _axes(c, (axis,), len(source))
    c.given(_fits(c, view, source), start >= 0, count >= 0, start + count <= source[axis])
    new, part = c.map(view.shape), _put(source, (axis,), (count,))
    c.holds(_fits(c, new, part))

    def fact(i: Index) -> Term:
        within = _located(c, new, part, i)
        return same(_located(c, view, source, i), _put(within, (axis,), (within[axis] + start,)))

    c.each(view, fact)
    return new


@_of(f"{_VIEWS}.crossings.cut_at_seam")
def cut_at_seam(c: Call, view: Map, source: Index, axis: int, seam: Term) -> Any:
    _axes(c, (axis,), len(source))
    c.given(_fits(c, view, source), seam >= 0, seam <= source[axis])
    ranks = sorted({1, 2, len(view.shape), len(view.shape) + 1})
    first = _map_of_rank(c, c.pick(ranks, lambda cut: len(cut.first.shape)), lambda cut: cut.first)
    along, is_backward = c.pick(range(len(first.shape)), lambda cut: cut.axis), c.truth(lambda cut: cut.is_backward)
    more = c.numbers(1, lambda cut: (cut.second.shape[along],))
    second = c.map(_put(first.shape, (along,), more), lambda cut: cut.second)
    both = _put(first.shape, (along,), (first.shape[along] + more[0],))
    low, high = (_put(source, (axis,), (extent,)) for extent in (seam, source[axis] - seam))
    c.holds(_fits(c, first, low), _fits(c, second, high), same(c.size(both), c.size(view.shape)))

    def fact(i: Index) -> Term:
        place, wanted = c.position(c.offset(i, view.shape), both), _located(c, view, source, i)
        parts = (
            (first, low, 0, either(is_backward, more[0], 0)),
            (second, high, seam, either(is_backward, 0, first.shape[along])),
        )
        found = []
        for part, own, start, before in parts:
            at = place[along] - before
            if (is_here := all_of([at >= 0, at < part.shape[along]])) is not False:
                within = _located(c, part, own, _put(place, (along,), (at,)))
                found.append(implies(is_here, same(wanted, _put(within, (axis,), (within[axis] + start,)))))
        return all_of(found)

    c.each(view, fact)
    return SimpleNamespace(first=first, second=second, axis=along, is_backward=is_backward)


@_of(f"{_VIEWS}.crossings.position_in")
def position_in(c: Call, view: Map, source: Index, position: Index) -> Index:
    c.given(_fits(c, view, source), *(at < extent for at, extent in zip(position, view.shape, strict=False)))
    c.holds(len(position) == len(view.shape), *(at >= 0 for at in position))
    found = c.numbers(len(source))
    c.holds(same(found, _located(c, view, source, position)))
    return found


@_of(f"{_RULES}.iotas._counting_axis")
def counting_axis(c: Call, view: Map, source: Index, axis: int) -> int:
    _axes(c, (axis,), len(source))
    c.given(_fits(c, view, source))
    place = c.pick(range(len(view.shape)))
    c.each(view, lambda i: same(_located(c, view, source, i)[axis], i[place]))
    return place


# Products


@_of(f"{_RULES}.products._spread_operand")
def spread_operand(c: Call, op: Any, lhs: Index, rhs: Index, side: int) -> Map:
    done = c.factors(op, lhs, rhs)[side]
    view = c.map(done.shape)
    _is(c, view, done)
    return view


@_of(f"{_RULES}.products._seen_through")
def seen_through(c: Call, outer: Map, operand: Map) -> Map:
    c.given(bool(operand.shape), _fits(c, outer, operand.shape[:-1]))
    both = c.map((*outer.shape, operand.shape[-1]))
    c.holds(both.reach <= operand.reach)
    c.each(both, lambda i: same(both.at(i), operand.at((*_located(c, outer, operand.shape[:-1], i[:-1]), i[-1]))))
    return both


def settings_of(op: Any) -> Term:
    return getattr(op, "settings", getattr(op, "precision", "default"))


@_of(f"{_RULES}.products._settings")
def settings(c: Call, op: Any) -> Term:
    return c.pick([settings_of(op)])


def _as_product(
    c: Call, lhs: Map, rhs: Map, *spellings: Any, is_in_order: bool = True, is_batched: bool = False
) -> SimpleNamespace:
    """Each of these ops multiplies two views, and a view of its result is the contraction."""
    if is_batched:
        batch, height, width = shape = c.numbers(3, lambda product: product.shape)
        rows = c.map((batch, height, lhs.shape[-1]), lambda product: product.lhs)
        columns = c.map((batch, lhs.shape[-1], width), lambda product: product.rhs)
    else:
        rows, columns = (
            _map_of_any_rank(c, lambda product: product.lhs),
            _map_of_any_rank(c, lambda product: product.rhs),
        )
        shape = c.unranked(lambda product: product.shape)
    result = c.map(lhs.shape[:-1], lambda product: product.result)
    c.holds(rows.reach <= lhs.reach, columns.reach <= rhs.reach, _fits(c, result, shape))

    def order(left: Map, right: Map) -> list[int]:
        first, steps = (0,) * len(result.shape), range(lhs.shape[-1])
        places = [(result.at(first), step) for step in steps]
        found = sorted(steps, key=lambda j: (rows.at((left.at(places[j]),)), columns.at((right.at(places[j]),))))
        wanted = sorted(steps, key=lambda j: (lhs.at((*first, j)), rhs.at((*first, j))))
        return [found[wanted.index(step)] for step in steps]

    def takes(own: Map, operand: Map, factor: Map, i: Index) -> Term:
        return same(
            own.at(i), operand.at(_located(c, factor, operand.shape, (*_located(c, result, shape, i[:-1]), i[-1])))
        )

    for op in spellings:
        factors = c.factors(op, rows.shape, columns.shape, shape, None if is_in_order else order)
        c.holds(same(factors[0].shape[-1], lhs.shape[-1]))
        for own, operand, factor in zip((lhs, rhs), (rows, columns), factors, strict=True):
            c.each(own, functools.partial(takes, own, operand, factor))
    return SimpleNamespace(lhs=rows, rhs=columns, result=result, shape=shape, op=spellings[0])


def _as_dot_general(c: Call, lhs: Map, rhs: Map) -> Any:
    c.given(bool(lhs.shape), same(lhs.shape, rhs.shape))
    return c.op(ops.DotGeneral, lambda product: functions()[DOT_GENERAL](product, "i32", "default"))


@_of(f"{_VIEWS}.contractions.as_matrices")
def as_matrices(c: Call, lhs: Map, rhs: Map, as_stored: int, least_rank: int = 3) -> Any:
    general, dot = _as_dot_general(c, lhs, rhs), c.op(ops.Dot, lambda _: ops.Dot("i32"))
    matmul = c.op(ops.Matmul, lambda _: ops.Matmul(0, 0, "default"), lhs_transposed=0, rhs_transposed=0)
    return _as_product(c, lhs, rhs, general, dot, matmul, is_batched=least_rank == 3)


@_of(f"{_VIEWS}.contractions.as_stored")
def as_stored(c: Call, lhs: Map, rhs: Map) -> Any:
    return _as_product(c, lhs, rhs, _as_dot_general(c, lhs, rhs))


@_of(f"{_VIEWS}.contractions.around_larger", note="up to the order of each sum")
def around_larger(c: Call, lhs: Map, rhs: Map) -> Any:
    return _as_product(c, lhs, rhs, _as_dot_general(c, lhs, rhs), is_in_order=False)


@_of(f"{_RULES}.products._contract")
def contract(c: Call, lhs: Map, rhs: Map) -> Any:
    c.given(bool(lhs.shape), same(lhs.shape, rhs.shape))
    op = c.op(ops.Contract, lambda product: ops.Contract(*product.indices[:3]))
    product = _as_product(c, lhs, rhs, op)
    product.indices = SimpleNamespace(lhs=op.lhs_indices, rhs=op.rhs_indices, result=op.result_indices)
    return product
