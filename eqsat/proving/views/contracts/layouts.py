"""Contracts about the layout ops that spell a view."""

from types import SimpleNamespace
from typing import Any

from eqsat.ir import KINDS, Kind, ops
from eqsat.proving.logic import Term, Unsupported, all_of, same
from eqsat.proving.views.calls import Call, Index, Map
from eqsat.proving.views.contracts.phrases import fits, is_same_map, located, map_of_rank
from eqsat.proving.views.contracts.registry import RULES, VIEWS, contract_of


@contract_of(f"{VIEWS}.layouts.map_of", 8)
def map_of(c: Call, op: Any, source: Index) -> Map:
    done = c.layout(op, source)
    view = c.map(done.shape)
    is_same_map(c, view, done)
    return view


@contract_of(f"{RULES}.views._each_twice", 12)
def each_twice(c: Call, shape: Index) -> Map:
    c.given(*(extent > 0 for extent in shape))
    *rows, lanes = shape or (1,)
    view = c.map((*rows, 2 * lanes))
    c.holds(fits(c, view, shape))

    def fact(i: Index) -> Term:
        source = located(c, view, shape, i) or (0,)
        return all_of([same(source[:-1], i[:-1]), 2 * source[-1] <= i[-1], i[-1] <= 2 * source[-1] + 1])

    c.each(view, fact)
    return view


@contract_of(f"{RULES}.views._single_op")
def single_op(c: Call, view: Map, source: Index, name: str) -> Any:
    c.given(fits(c, view, source))
    op = c.op(KINDS[name])
    is_same_map(c, c.layout(op, source, view.shape), view)
    return op


def _move(c: Call, view: Map, source: Index, kind: type[Kind]) -> Any:
    c.given(fits(c, view, source))
    op, rest = c.op(kind, lambda move: move.op), c.map(view.shape, lambda move: move.rest)
    done = c.layout(op, source, c.unranked(lambda move: c.layout(move.op, source).shape))
    c.holds(fits(c, rest, done.shape))
    c.each(view, lambda i: same(view.at(i), done.at((rest.at(i),))))
    return SimpleNamespace(op=op, rest=rest)


@contract_of(f"{RULES}.views._selection")
def selection(c: Call, view: Map, source: Index) -> Any:
    return _move(c, view, source, ops.Slice)


@contract_of(f"{VIEWS}.crossings.widened", 8)
def widened(c: Call, view: Map, source: Index) -> Any:
    c.given(fits(c, view, source))
    rank = c.pick(range(len(view.shape) + 1), lambda found: len(found.view.shape))
    wide, op = map_of_rank(c, rank, lambda found: found.view), c.op(ops.Slice, lambda found: found.op)
    done = c.layout(op, wide.shape, c.unranked(lambda found: found.op.sizes))
    c.holds(fits(c, wide, source), same(c.size(done.shape), c.size(view.shape)))
    c.each(view, lambda i: same(view.at(i), wide.at(c.position(done.at((c.offset(i, view.shape),)), wide.shape))))
    return SimpleNamespace(view=wide, op=op)


@contract_of(f"{RULES}.views._first_move")
def first_move(c: Call, view: Map, source: Index, words: str, name: str) -> Any:
    return _move(c, view, source, KINDS[name])


@contract_of(f"{RULES}.heads._as_stack", 6)
def as_stack(c: Call, view: Map) -> Map:
    if len(view.shape) > 3:
        raise Unsupported("it stacks matrices along several axes")
    stack = c.map(view.shape)
    is_same_map(c, stack, view)
    return stack


@contract_of(f"{RULES}.heads._side_by_side", 6)
def side_by_side(c: Call, stack: Map) -> Map:
    c.holds(len(stack.shape) >= 3)
    *leading, count, rows, lanes = stack.shape
    wide = c.map((*leading, rows, c.times(count, lanes)))
    c.holds(wide.reach <= stack.reach)
    c.each(stack, lambda i: same(stack.at(i), wide.at((*i[:-3], i[-2], i[-3] * lanes + i[-1]))))
    return wide
