"""The arithmetic of index maps, against NumPy on every element."""

import itertools
import math
from random import Random

import numpy as np
import pytest

from eqsat.ir import ops
from eqsat.ir.choices import Choices
from eqsat.ir.views import IndexMap, crossings, drawing, layouts, plans

SHAPES = [shape for rank in (1, 2, 3) for shape in itertools.product((1, 2, 3, 4, 6), repeat=rank)]
WORDS = frozenset(kind.name for kind in (ops.ShapeCast, ops.Transpose, ops.Slice, ops.Reverse, ops.Broadcast, ops.Tile))


def numbered(shape):
    return np.arange(math.prod(shape)).reshape(shape)


def seen(view, x):
    return x.ravel()[view.indices()].reshape(view.shape)


def drawn(count=1500):
    for seed in range(count):
        choices = Choices(Random(seed), {}, {}, 0)
        source = choices.pick(SHAPES)
        yield choices, source, drawing.view_of(choices, source)


def in_numpy(op, x):
    match op:
        case ops.ShapeCast(shape):
            return x.reshape(shape)
        case ops.Transpose(order):
            return x.transpose(order)
        case ops.Slice(starts, sizes):
            return x[tuple(slice(start, start + size) for start, size in zip(starts, sizes, strict=True))]
        case ops.Reverse(axis):
            return np.flip(x, axis)
        case ops.Broadcast(shape):
            return np.broadcast_to(x, shape)
        case ops.Tile(multiples):
            return np.tile(x, multiples)


def test_views_compose_as_they_apply():
    composed = 0
    for choices, source, inner in drawn():
        outer = drawing.view_of(choices, inner.shape)
        if both := outer.after(inner):
            composed += 1
            np.testing.assert_array_equal(seen(both, numbered(source)), seen(outer, seen(inner, numbered(source))))
    assert composed > 1200


def test_views_that_take_the_same_elements_are_equal():
    known = {}
    for _, _, view in drawn():
        assert known.setdefault((view.shape, view.indices().tobytes()), view) == view
    assert len(known) < 1200


def test_an_inverse_undoes_its_view():
    for _, source, view in drawn():
        back = view.inverse(source)
        assert (back is not None) == (sorted(view.indices()) == list(range(math.prod(source))))
        if back:
            np.testing.assert_array_equal(seen(back, seen(view, numbered(source))), numbered(source))


def test_a_plan_gives_its_view():
    planned = 0
    for _, source, view in drawn():
        x, plan = numbered(source), plans.best_plan(view, source, WORDS)
        if plan is None:
            continue
        planned += 1
        while plan.first:
            before, x = x.shape, in_numpy(plan.first.op, x)
            assert layouts.map_of(plan.first.op, before).shape == x.shape
            plan = plans.best_plan(plan.first.rest, x.shape, WORDS)
        np.testing.assert_array_equal(x, seen(view, numbered(source)))
    assert planned > 1350


def test_a_view_of_a_stretched_operand_is_one_of_the_operand():
    crossed = 0
    for choices, source, view in drawn():
        operand = numbered([choices.pick((1, extent)) for extent in source])
        if own := crossings.of_operand(view.regular, source, operand.shape):
            crossed += 1
            expected = seen(view.regular, np.broadcast_to(operand, source))
            np.testing.assert_array_equal(np.broadcast_to(seen(own, operand), expected.shape), expected)
    assert crossed > 700


@pytest.mark.parametrize("axis", [0, -1])
def test_a_view_is_cut_at_a_seam(axis):
    cuts = 0
    for choices, source, view in drawn():
        seam = choices.between(1, source[axis] - 1)
        if source[axis] > 1 and (cut := crossings.cut_at_seam(view, source, axis % len(source), seam)):
            cuts += 1
            parts = list(map(seen, cut[:2], np.split(numbered(source), [seam], axis)))
            joined = np.concatenate(parts[::-1] if cut.is_backward else parts, cut.axis)
            np.testing.assert_array_equal(joined.ravel(), view.indices())
    assert cuts > 300


def test_unknown_extents_compose_for_every_value():
    there = layouts.map_of(ops.Transpose((2, 0, 1)), (-1, 4, -2))
    back = layouts.map_of(ops.Transpose((1, 2, 0)), there.shape)
    assert back.after(there) == IndexMap.whole((-1, 4, -2)) != there
