"""Contracts about products."""

import functools
from types import SimpleNamespace
from typing import Any

from eqsat.ir import ops
from eqsat.proving.logic import Term, same
from eqsat.proving.views.calls import Call, Index, Map
from eqsat.proving.views.contracts.phrases import (
    fits,
    is_same_map,
    located,
    map_of_any_rank,
)
from eqsat.proving.views.contracts.registry import DOT_GENERAL, RULES, VIEWS, contract_of, functions


@contract_of(f"{RULES}.products._spread_operand")
def spread_operand(c: Call, op: Any, lhs: Index, rhs: Index, side: int) -> Map:
    done = c.factors(op, lhs, rhs)[side]
    view = c.map(done.shape)
    is_same_map(c, view, done)
    return view


@contract_of(f"{RULES}.products._seen_through")
def seen_through(c: Call, outer: Map, operand: Map) -> Map:
    c.given(bool(operand.shape), fits(c, outer, operand.shape[:-1]))
    both = c.map((*outer.shape, operand.shape[-1]))
    c.holds(both.reach <= operand.reach)
    c.each(both, lambda i: same(both.at(i), operand.at((*located(c, outer, operand.shape[:-1], i[:-1]), i[-1]))))
    return both


def settings_of(op: Any) -> Term:
    return getattr(op, "settings", getattr(op, "precision", "default"))


@contract_of(f"{RULES}.products._settings")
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
            map_of_any_rank(c, lambda product: product.lhs),
            map_of_any_rank(c, lambda product: product.rhs),
        )
        shape = c.unranked(lambda product: product.shape)
    result = c.map(lhs.shape[:-1], lambda product: product.result)
    c.holds(rows.reach <= lhs.reach, columns.reach <= rhs.reach, fits(c, result, shape))

    def order(left: Map, right: Map) -> list[int]:
        first, steps = (0,) * len(result.shape), range(lhs.shape[-1])
        places = [(result.at(first), step) for step in steps]
        found = sorted(steps, key=lambda j: (rows.at((left.at(places[j]),)), columns.at((right.at(places[j]),))))
        wanted = sorted(steps, key=lambda j: (lhs.at((*first, j)), rhs.at((*first, j))))
        return [found[wanted.index(step)] for step in steps]

    def takes(own: Map, operand: Map, factor: Map, i: Index) -> Term:
        return same(
            own.at(i), operand.at(located(c, factor, operand.shape, (*located(c, result, shape, i[:-1]), i[-1])))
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


@contract_of(f"{VIEWS}.contractions.as_matrices")
def as_matrices(c: Call, lhs: Map, rhs: Map, as_stored: int, least_rank: int = 3) -> Any:
    general, dot = _as_dot_general(c, lhs, rhs), c.op(ops.Dot, lambda _: ops.Dot("i32"))
    matmul = c.op(ops.Matmul, lambda _: ops.Matmul(0, 0, "default"), lhs_transposed=0, rhs_transposed=0)
    return _as_product(c, lhs, rhs, general, dot, matmul, is_batched=least_rank == 3)


@contract_of(f"{VIEWS}.contractions.as_stored")
def as_stored(c: Call, lhs: Map, rhs: Map) -> Any:
    return _as_product(c, lhs, rhs, _as_dot_general(c, lhs, rhs))


@contract_of(f"{VIEWS}.contractions.around_larger", note="up to the order of each sum")
def around_larger(c: Call, lhs: Map, rhs: Map) -> Any:
    return _as_product(c, lhs, rhs, _as_dot_general(c, lhs, rhs), is_in_order=False)


@contract_of(f"{RULES}.products._contract")
def contract(c: Call, lhs: Map, rhs: Map) -> Any:
    c.given(bool(lhs.shape), same(lhs.shape, rhs.shape))
    op = c.op(ops.Contract, lambda product: ops.Contract(*product.indices[:3]))
    product = _as_product(c, lhs, rhs, op)
    product.indices = SimpleNamespace(lhs=op.lhs_indices, rhs=op.rhs_indices, result=op.result_indices)
    return product
