"""Model-written kernels with blocks of the usual sizes, to be compiled and not run. Imported only beside `triton`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import triton
import triton.language as tl


class Tuned(NamedTuple):
    kernel: Any
    types: list[str]  # a trailing ! marks a multiple of 16, as a launch finds every fresh buffer to be
    constants: dict[str, int]
    warps: int


TUNED: dict[str, Tuned] = {}


def tuned(types: str, warps: int = 4, name: str = "", **constants: int) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        TUNED[name or function.__name__] = Tuned(triton.jit(function), types.split(), constants, warps)
        return function

    return register


@tuned("*fp32! *fp32! *fp32! i32!", BLOCK=1024)
@tuned("*fp16! *fp16! *fp16! i32!", name="add_small", BLOCK=64)
def add(xs, ys, sums, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(sums + at, tl.load(xs + at, at < count) + tl.load(ys + at, at < count), at < count)


@tuned("*fp32! *fp32! *i32!", BLOCK=512)
def hinted_scalar(xs, ys, starts, BLOCK: tl.constexpr):
    at = tl.multiple_of(tl.load(starts + tl.program_id(0)), 16) + tl.arange(0, BLOCK)
    tl.store(ys + at, tl.load(xs + at) * 2)


@tuned("*fp32! *fp32! i32", BLOCK=512)
def hinted_product(xs, ys, stride, BLOCK: tl.constexpr):
    at = tl.multiple_of(tl.program_id(0) * stride, 16) + tl.arange(0, BLOCK)
    tl.store(ys + at, tl.load(xs + at) * 2)


@tuned("*fp32 *fp32 i32", BLOCK=512)
def hinted_pointer(xs, ys, stride, BLOCK: tl.constexpr):
    row = tl.program_id(0) * stride
    source, copy = tl.multiple_of(xs + row, 16), tl.multiple_of(ys + row, 16)
    tl.store(copy + tl.arange(0, BLOCK), tl.load(source + tl.arange(0, BLOCK)))


@tuned("*fp32! *fp32! i32", BLOCK=512)
def hinted_remainder(xs, ys, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(ys + at, tl.load(xs + tl.max_contiguous(tl.multiple_of(at % count, BLOCK), BLOCK)))


@tuned("*fp32! *fp32! *i32!", BLOCK=512)
def hinted_indices(xs, ys, picks, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(ys + at, tl.load(xs + tl.max_contiguous(tl.multiple_of(tl.load(picks + at), 4), 4)))


@tuned("*fp32! *fp32! i32 i32", BLOCK=512)
def hinted_sum(xs, ys, first, stride, BLOCK: tl.constexpr):
    at = tl.multiple_of(tl.arange(0, BLOCK) + first + tl.program_id(0) * stride, 16)
    tl.store(ys + at, tl.load(xs + at) * 2)


@tuned("*fp32! *fp32! i32 i32", BLOCK=512)
def hinted_uniform(xs, ys, first, second, BLOCK: tl.constexpr):
    at = tl.multiple_of(tl.arange(0, BLOCK) + first + second, 16)
    tl.store(ys + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), tl.load(xs + at))


@tuned("*fp32! *fp32! i32 i32", BLOCK=512)
def hinted_twin(xs, ys, first, second, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    plain = (first + second).to(tl.float32)
    tl.store(ys + at, tl.load(xs + tl.multiple_of(first + second, 16) + at) * plain)


@tuned("*fp32! *fp32! i32 i32", ROWS=16, COLUMNS=64)
def hinted_splats(xs, ys, first, second, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    at = (tl.program_id(0) * ROWS + tl.arange(0, ROWS))[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    sources = tl.multiple_of(xs + at + tl.full([ROWS, COLUMNS], 1, tl.int32) * first, [16, 16])
    shifts = tl.broadcast_to(tl.arange(0, ROWS)[:, None] * second, [ROWS, COLUMNS])
    tl.store(ys + tl.multiple_of(shifts + first, [16, 16]) + at, tl.load(sources))


@tuned("*fp16! *fp16! *i32! i32", ROWS=16, COLUMNS=64)
def hinted_rows(xs, ys, picks, stride, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    rows, columns = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, COLUMNS)
    starts = tl.multiple_of(tl.load(picks + rows) * stride, 16)
    tl.store(ys + rows[:, None] * COLUMNS + columns[None, :], tl.load(xs + starts[:, None] + columns[None, :]))


@tuned("*fp32! *fp32! i32 i32", BLOCK=512)
def hinted_in_loop(xs, ys, stride, count, BLOCK: tl.constexpr):
    start = tl.program_id(0) * stride
    total = tl.zeros([BLOCK], tl.float32)
    for _ in range(count):
        total += tl.load(xs + tl.multiple_of(start + count, 8) + tl.arange(0, BLOCK))
        start += stride
    tl.store(ys + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), total)


@tuned("*fp32! *fp32! *i32!", BLOCK=512)
def hinted_ragged(xs, ys, starts, BLOCK: tl.constexpr):
    first = tl.multiple_of(tl.load(starts + tl.program_id(0)), 16)
    total = tl.zeros([BLOCK], tl.float32)
    for start in range(first, tl.load(starts + tl.program_id(0) + 1), BLOCK):
        total += tl.load(xs + start + tl.arange(0, BLOCK))
    tl.store(ys + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), total)


@tuned("*fp16! *fp16! i32 i32", ROWS=32, COLUMNS=64)
def hinted_tile(xs, ys, stride, width, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    at = tl.multiple_of(rows[:, None] * stride + width + tl.arange(0, COLUMNS)[None, :], [16, 16])
    tl.store(ys + at, tl.load(xs + at))


@tuned("*fp32! *fp32! *fp32! i32!", BLOCK=512)
def bias_by_remainder(xs, biases, ys, width, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(ys + at, tl.load(xs + at) + tl.load(biases + at % width) + tl.load(biases + at // width))


@tuned("*fp32! *fp32! *i32!", BLOCK=512)
def varying_divisor(xs, ys, widths, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(ys + at, tl.load(xs + at % (tl.load(widths + tl.program_id(0)) * 16)))


@tuned("*fp32! *fp32! i32!", warps=8, BLOCK=1024)
@tuned("*fp32! *fp32! i32!", name="softmax_long", warps=16, BLOCK=8192)
def softmax(logits, shares, width, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + column
    row = tl.load(logits + at, column < width, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(shares + at, weights / tl.sum(weights, 0), column < width)


@tuned("*fp32! *fp32! i32!", BLOCK=2048)
def staged_sum(xs, sums, width, BLOCK: tl.constexpr):
    total = tl.zeros([BLOCK], tl.float32)
    for start in tl.range(0, width, BLOCK, num_stages=5):
        total += tl.load(xs + tl.program_id(0) * width + start + tl.arange(0, BLOCK))
    tl.store(sums + tl.program_id(0), tl.sum(total, 0))


@tuned("*fp32! *fp32! i32 i32!", BLOCK=512)
def guarded_copy(xs, ys, rows, width, BLOCK: tl.constexpr):
    at = tl.program_id(0) * width + tl.arange(0, BLOCK)
    row = tl.load(xs + at, tl.arange(0, BLOCK) < width, other=0.0)
    if tl.program_id(0) < rows:
        tl.store(ys + at, row, tl.arange(0, BLOCK) < width)


@tuned("*fp32! *fp32! i32!", TILE=64)
def transpose(xs, ys, size, TILE: tl.constexpr):
    rows, columns = tl.program_id(0) * TILE + tl.arange(0, TILE), tl.program_id(1) * TILE + tl.arange(0, TILE)
    tile = tl.load(xs + rows[:, None] * size + columns[None, :])
    tl.store(ys + columns[:, None] * size + rows[None, :], tl.trans(tile))


@tuned("*fp32! *i32! *fp32!", BLOCK=1024)
def gather(xs, picks, ys, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(ys + at, tl.gather(tl.load(xs + at), tl.load(picks + at), 0))


@tuned("*fp32! *fp32! *fp32!", BLOCK=256)
def concatenate(xs, ys, both, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    joined = tl.cat(tl.load(xs + at), tl.load(ys + at), can_reorder=True)
    tl.store(both + tl.program_id(0) * 2 * BLOCK + tl.arange(0, 2 * BLOCK), joined)


@tuned("*fp16! *fp16! *fp16! i32!", warps=8, M=128, N=128, K=64)
@tuned("*fp16! *fp16! *fp16! i32!", name="matmul_64", M=64, N=64, K=32)
@tuned("*fp16! *fp16! *fp16! i32!", name="matmul_32", M=32, N=32, K=64)
@tuned("*fp32! *fp32! *fp32! i32!", name="matmul_f32", M=32, N=64, K=64)
def matmul(lhs, rhs, product, size, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows = (tl.program_id(0) * M + tl.arange(0, M)) % size
    columns = (tl.program_id(1) * N + tl.arange(0, N)) % size
    lhs += rows[:, None] * size + tl.arange(0, K)[None, :]
    rhs += tl.arange(0, K)[:, None] * size + columns[None, :]
    total = tl.zeros([M, N], tl.float32)
    for _ in range(0, size, K):
        total = tl.dot(tl.load(lhs), tl.load(rhs), total)
        lhs += K
        rhs += K * size
    tl.store(product + rows[:, None] * size + columns[None, :], total.to(product.dtype.element_ty))


@tuned("*fp16! *fp16! *fp16! i32!", M=64, N=64, K=64)
@tuned("*fp16! *fp16! *fp16! i32!", name="linear_16", M=16, N=64, K=64)
def linear(xs, weights, ys, depth, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows, columns = tl.program_id(0) * M + tl.arange(0, M), tl.arange(0, N)
    total = tl.zeros([M, N], tl.float32)
    for start in range(0, depth, K):
        steps = start + tl.arange(0, K)
        left = tl.load(xs + rows[:, None] * depth + steps[None, :])
        total = tl.dot(left, tl.load(weights + steps[:, None] * N + columns[None, :]), total)
    tl.store(ys + rows[:, None] * N + columns[None, :], total.to(tl.float16))
