"""Memory after a blockified launch equals memory after the original."""

import functools
import math
import random
from unittest import mock

import numpy as np
import pytest
from triton_kernels import TABLE, RandomKernel, buffers

import eqsat
from eqsat.lifting.driver import Kernels
from eqsat.lifting.pushing import Pushed, lifting_rules

SEEDS = range(13)


def launched(program, grid, launch):
    arguments = buffers(grid)
    eqsat.evaluate(program, *arguments, *launch.arguments(grid), function="kernel", grid=launch.grid(grid))
    return arguments[:-1]


@functools.cache
def check(seed, optimize):
    """Gives the names of the lifting rules that fired."""
    fired = set()

    def pushed(lifted):
        made = Pushed(lifted)
        fired.update(made.matches)
        return made

    chosen = random.Random(seed)
    grid = tuple(chosen.randint(1, most) for most in chosen.choice([(9,), (3, 3), (3, 2, 2)]))
    launch, text = eqsat.Launch(chosen.choice([2, 4, 4, 8])), RandomKernel(seed).text
    program = eqsat.parse(text)
    with mock.patch("eqsat.lifting.driver.Pushed", pushed):
        lifted = eqsat.blockify(program, launch.lanes).mlir if optimize else Kernels(program, launch.lanes).lifted()
    expected, found = launched(program, grid, eqsat.Launch(1)), launched(lifted, grid, launch)
    for before, after in zip(expected, found, strict=True):
        np.testing.assert_array_equal(after.view(np.int32), before.view(np.int32))
    *_, counters, tickets = found
    assert counters[TABLE] == math.prod(grid)
    assert (tickets == 1).all()
    return fired


@pytest.mark.parametrize("seed", SEEDS)
def test_a_blockified_launch_leaves_the_same_memory(seed):
    check(seed, seed % 4 == 0)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(100, 400))
def test_many_more_kernels(seed):
    check(seed, optimize=True)


def test_those_kernels_use_every_lifting_rule():
    fired = set().union(*(check(seed, seed % 4 == 0) for seed in SEEDS))
    assert fired == {rule.name for rule in lifting_rules()}
