"""Model-written Triton kernels, each with a launch. Imported only where the `triton` wheel is installed."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import triton
import triton.language as tl


class Case(NamedTuple):
    kernel: Any
    grid: tuple[int, ...]
    arguments: list[Any]
    constants: dict[str, int]


CASES: dict[str, Case] = {}
_random = np.random.default_rng(0)


def floats(count: int, dtype: type = np.float32) -> Any:
    return _random.standard_normal(count).astype(dtype)


def ints(count: int, below: int) -> Any:
    return _random.integers(0, below, count, np.int32)


def zeros(count: int, dtype: type = np.float32) -> Any:
    return np.zeros(count, dtype)


def case(grid: tuple[int, ...], *arguments: Any, **constants: int) -> Callable[[Any], None]:
    def register(function: Any) -> None:
        CASES[function.__name__] = Case(triton.jit(function), grid, list(arguments), constants)

    return register


@case((7,), floats(100), floats(100), zeros(100), 100, BLOCK=16)
def vector_add(xs, ys, sums, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    tl.store(sums + at, tl.load(xs + at, inside) + tl.load(ys + at, inside), inside)


@case((5,), floats(5 * 13), zeros(5 * 13), 13, BLOCK=16)
def softmax(logits, shares, width, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + column
    row = tl.load(logits + at, column < width, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(shares + at, weights / tl.sum(weights, 0), column < width)


@case((6,), floats(6 * 20), floats(20), floats(20), zeros(6 * 20), zeros(6), 20, BLOCK=8)
def layer_norm(xs, gains, biases, ys, means, width, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    xs += row * width
    total = tl.zeros([BLOCK], tl.float32)
    for start in range(0, width, BLOCK):
        at = start + tl.arange(0, BLOCK)
        total += tl.load(xs + at, at < width, other=0.0)
    mean = tl.sum(total, 0) / width
    squares = tl.zeros([BLOCK], tl.float32)
    for start in range(0, width, BLOCK):
        at = start + tl.arange(0, BLOCK)
        centred = tl.where(at < width, tl.load(xs + at, at < width) - mean, 0.0)
        squares += centred * centred
    scale = 1 / tl.sqrt(tl.sum(squares, 0) / width + 1e-5)
    tl.store(means + row, mean)
    for start in range(0, width, BLOCK):
        at = start + tl.arange(0, BLOCK)
        normal = (tl.load(xs + at, at < width) - mean) * scale
        y = normal * tl.load(gains + at, at < width) + tl.load(biases + at, at < width)
        tl.store(ys + row * width + at, y, at < width)


@case((7,), ints(50, 5), zeros(5, np.int32), zeros(1, np.int32), 50, BLOCK=8)
def atomic_histogram(bins, counts, programs, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(counts + tl.load(bins + at, at < count), 1, at < count)
    tl.atomic_add(programs, 1)


@case((5,), floats(40), np.full(1, -np.inf, np.float32), BLOCK=8)
def atomic_float_maximum(xs, largest, BLOCK: tl.constexpr):
    tl.atomic_max(largest, tl.max(tl.load(xs + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)), 0))


@case((7,), ints(56, 9), zeros(8, np.int32), zeros(1, np.int32), BLOCK=8)
def locked_sum(xs, totals, lock, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    mine = tl.load(xs + tl.program_id(0) * BLOCK + at)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(totals + at, tl.load(totals + at) + mine)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


@case((3, 2), floats(48 * 32, np.float16), floats(32 * 32, np.float16), zeros(48 * 32), 32, TILE=16)
def tiled_matmul(lhs, rhs, product, size, TILE: tl.constexpr):
    steps = tl.arange(0, TILE)
    rows = tl.program_id(0) * TILE + steps[:, None]
    columns = tl.program_id(1) * TILE + steps[None, :]
    tl.assume(tl.program_id(0) >= 0)
    total = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, size, TILE):
        left = tl.load(lhs + rows * size + start + steps[None, :])
        total = tl.dot(left, tl.load(rhs + (start + steps[:, None]) * size + columns), total)
    tl.store(product + rows * size + columns, total)


@case((3,), floats(3 * 256, np.float16), floats(256, np.float16), zeros(3 * 256), TILE=16)
def shared_weights(xs, weights, ys, TILE: tl.constexpr):
    tile = tl.arange(0, TILE)[:, None] * TILE + tl.arange(0, TILE)[None, :]
    at = tl.multiple_of(tl.program_id(0) * TILE * TILE, 256) + tile
    tl.store(ys + at, tl.dot(tl.load(xs + at), tl.trans(tl.load(weights + tile))))


@case((5,), floats(40), zeros(40), zeros(5, np.int32), BLOCK=8)
def scan_and_argmax(xs, suffix_sums, winners, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    row = tl.load(xs + at)
    tl.store(suffix_sums + at, tl.cumsum(row, 0, reverse=True))
    tl.store(winners + tl.program_id(0), tl.argmax(row, 0))


@case((5,), floats(40), ints(40, 8), zeros(40), BLOCK=8)
def gather_and_swap_pairs(xs, picks, ys, BLOCK: tl.constexpr):
    at = tl.max_contiguous(tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), BLOCK)
    even, odd = tl.split(tl.reshape(tl.gather(tl.load(xs + at), tl.load(picks + at), 0), [BLOCK // 2, 2]))
    tl.store(ys + at, tl.clamp(tl.reshape(tl.join(odd, even), [BLOCK]), -1.0, 1.0))


@case((6,), np.array([0, 3, 3, 10, 11, 19, 30], np.int32), floats(30), zeros(6), BLOCK=4)
def ragged_sums(starts, xs, sums, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    first, last = tl.load(starts + row), tl.load(starts + row + 1)
    tl.device_assert(first <= last, "rows are in order")
    total = tl.zeros([BLOCK], tl.float32)
    for start in range(first, last, BLOCK):
        at = start + tl.arange(0, BLOCK)
        total += tl.load(xs + at, at < last, other=0.0)
    tl.store(sums + row, tl.sum(total, 0))


@case((7,), ints(7, 3), zeros(7, np.int32))
def early_return(divisors, quotients):
    divisor = tl.load(divisors + tl.program_id(0))
    if divisor == 0:
        return
    tl.store(quotients + tl.program_id(0), 100 // divisor + tl.num_programs(0))


@triton.jit(noinline=True)
def flat_id():
    return (tl.program_id(0) * tl.num_programs(1) + tl.program_id(1)) * tl.num_programs(2) + tl.program_id(2)


@case((3, 1, 5), zeros(15, np.int32))
def id_from_callee(marks):
    tl.store(marks + flat_id(), tl.program_id(0) * 100 + tl.program_id(2))


@case((3,), zeros(24), 1234, BLOCK=8)
def random_numbers(ys, seed, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(ys + at, tl.rand(seed, at))


@case((5,), ints(40, 8), zeros(40, np.int32), BLOCK=8)
def sorted_rows(xs, ys, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(ys + at, tl.sort(tl.load(xs + at)))


# Our interpreter does not model the ops of the kernels below, so they are only compiled.


@case((3,), ints(96, 32), zeros(96, np.int32), BLOCK=32)
def block_histogram(bins, counts, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(counts + at, tl.histogram(tl.load(bins + at), BLOCK))


@case((3,), floats(48 * 16), zeros(48 * 16), TILE=16)
def descriptors(xs, ys, TILE: tl.constexpr):
    shared = tl.make_tensor_descriptor(xs, [3 * TILE, TILE], [TILE, 1], [TILE, TILE])
    doubled = shared.load([tl.program_id(0) * TILE, 0]) * 2
    own = tl.make_tensor_descriptor(ys + tl.program_id(0) * TILE * TILE, [TILE, TILE], [TILE, 1], [TILE, TILE])
    own.store([0, 0], doubled)
