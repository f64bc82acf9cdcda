"""Reshapes between [..., R * L] and [..., R, L] as strided accesses to a TPU buffer's 32-bit words.

A type of b bits packs p = 32 / b rows into one word, the first in the low bits. So rows r * p to r * p + p - 1 of
every token are one strided access, and each row is a slice of L lanes on the other side of the reshape.
"""

import functools
from collections.abc import Iterator

from eqsat.egraph.expressions import Condition, Int, IntLike, Ints, count_up, integer
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import (
    State,
    Value,
    Window,
    apply,
    cast,
    concat,
    constant_like,
    load,
    shape_cast,
    slice_,
    store,
    view_bitcast,
    view_reshape,
    width,
)
from eqsat.rulesets.shapes import is_float, repeated

packed = RuleSet("packed", dialects=["tpu"])

WORD = 32
_PACKINGS = (2, 4)


def _packing(buffer: Value) -> Int:
    return WORD // width(buffer.element)


def _lanes(x: Value, start: IntLike, count: IntLike) -> Value:
    return slice_(x, repeated(0, x.rank).replace(-1, start), x.shape.replace(-1, count))


def _rows(window: Window, start: IntLike, count: IntLike) -> Window:
    offsets = window.offsets.replace(-2, window.offsets[-2] + start * window.strides[-2])
    return window._replace(offsets=offsets, sizes=window.sizes.replace(-2, count))


def _words(buffer: Value, window: Window, packing: int) -> tuple[Value, Window, dict[str, Condition]]:
    """The buffer as [..., tokens * words, L], the words that hold the window's first row, and when that holds."""
    rows, lanes = buffer.shape[-2], buffer.shape[-1]
    per_token = rows // packing

    def merged(numbers: Ints, token: Int) -> Ints:
        return numbers.take(-3) + [token, numbers[-1]]

    view = view_reshape(buffer, buffer.shape.take(-3) + [buffer.shape[-3] * rows, lanes])
    words = Window(
        window.indices,
        merged(window.scales, window.scales[-3] * per_token),
        merged(window.offsets, window.offsets[-3] * per_token + window.offsets[-2] // packing),
        merged(window.strides, window.strides[-3] * per_token),
        merged(window.sizes, window.sizes[-3]),
    )
    guards = {
        "contiguous": buffer.is_contiguous,
        "has_this_packing": width(buffer.element) == WORD // packing,
        "row_is_static": window.scales[-2] == 0,
    }
    if packing == 1:
        return view, words, guards
    return view_bitcast(view, "i32"), words, guards | {"tokens_hold_whole_words": rows % packing == 0}


def _merged_rows(buffer: Value, window: Window, row: Int) -> tuple[Value, Window, dict[str, Condition]]:
    """Views [M..., S..., L] as [M..., R, L], where R * L is `row`, if the window covers S and L whole."""
    axes = count_up(buffer.rank)
    first = axes.filter(lambda axis: (axis > 0) & (buffer.shape.drop(axis).product == row))[0]
    last = buffer.shape[-1]
    tail = [row // last, last]
    merged = Window(
        window.indices,
        window.scales.take(first) + [0, 0],
        window.offsets.take(first) + [0, 0],
        window.strides.take(first) + [1, 1],
        window.sizes.take(first) + tail,
    )
    whole = axes.drop(first).all(
        lambda i: (window.sizes[i] == buffer.shape[i]) & (window.scales[i] == 0) & (window.strides[i] == 1)
    )
    guards = {"contiguous": buffer.is_contiguous, "covers_rows_whole": whole, "merges_axes": first < buffer.rank - 2}
    return view_reshape(buffer, buffer.shape.take(first) + tail), merged, guards


@packed.rule
def store_merges_row_axes(state: State, x: Value, buffer: Value, window: Window) -> Rewrite:
    """Several axes that one source row fills are one axis of a view."""
    view, merged, guards = _merged_rows(buffer, window, x.shape[-1])
    return rewrite(store(state, x, buffer, window), to=store(state, x, view, merged)).when(**guards)


@packed.rule
def load_merges_row_axes(state: State, buffer: Value, window: Window, shape: Ints) -> Rewrite:
    """Several axes that fill one result row are one axis of a view."""
    view, merged, guards = _merged_rows(buffer, window, shape[-1])
    return rewrite(load(state, buffer, window, shape), to=load(state, view, merged, shape)).when(**guards)


@packed.rule
def reshaping_store_splits(state: State, x: Value, buffer: Value, window: Window) -> Rewrite:
    """Half of the rows come from half of the lanes. The cut falls between words."""
    rows, lanes, packing = window.sizes[-2], window.sizes[-1], _packing(buffer)
    half = rows // packing // 2 * packing
    first = store(state, _lanes(x, 0, half * lanes), buffer, _rows(window, 0, half))
    second = store(first, _lanes(x, half * lanes, (rows - half) * lanes), buffer, _rows(window, half, rows - half))
    return rewrite(store(state, x, buffer, window), to=second).when(
        rows_are_lanes=x.shape[-1] == rows * lanes, has_two_words=half > 0
    )


@packed.rule
def reshaping_load_splits(state: State, buffer: Value, window: Window, shape: Ints) -> Rewrite:
    """Half of the lanes come from half of the rows."""
    rows, lanes = window.sizes[-2], window.sizes[-1]
    half = rows // 2
    first = load(state, buffer, _rows(window, 0, half), shape.replace(-1, half * lanes))
    second = load(state, buffer, _rows(window, half, rows - half), shape.replace(-1, (rows - half) * lanes))
    return rewrite(load(state, buffer, window, shape), to=concat(first, second, shape.length - 1)).when(
        rows_are_lanes=shape[-1] == rows * lanes, has_two_rows=half > 0
    )


@packed.rule
def store_as_strided_words(state: State, x: Value, buffer: Value, window: Window) -> Iterator[Rewrite]:
    """One word's worth of rows is the OR of their shifted bits, stored with a stride."""
    lhs, lanes = store(state, x, buffer, window), window.sizes[-1]
    view, words, guards = _words(buffer, window, 1)
    yield rewrite(lhs, to=store(state, shape_cast(x, words.sizes), view, words)).when(
        **guards, one_row=window.sizes[-2] == 1
    )
    for packing in _PACKINGS:
        view, words, guards = _words(buffer, window, packing)
        source = shape_cast(x, words.sizes.replace(-1, packing * lanes))
        for floats in (0, 1):
            bits = cast("bitcast", source, f"i{WORD // packing}") if floats else source
            rows = [cast("extui", _lanes(bits, row * lanes, lanes), "i32") for row in range(packing)]
            shifted = [apply("shli", each, constant_like(each, row * WORD // packing)) for row, each in enumerate(rows)]
            word = functools.reduce(lambda low, high: apply("ori", low, high), shifted[1:], rows[0])
            yield rewrite(lhs, to=store(state, word, view, words)).when(
                **guards,
                has_this_family=is_float(x.element) == floats,
                fills_one_word=(window.sizes[-2] == packing) & (window.strides[-2] == 1),
                starts_a_word=window.offsets[-2] % packing == 0,
            )


@packed.rule
def load_as_strided_words(state: State, buffer: Value, window: Window, shape: Ints) -> Iterator[Rewrite]:
    """One row of each token is a strided load of the words that hold it, shifted down and truncated."""
    lhs, one_row = load(state, buffer, window, shape), window.sizes[-2] == 1
    view, words, guards = _words(buffer, window, 1)
    yield rewrite(lhs, to=shape_cast(load(state, view, words), shape)).when(**guards, one_row=one_row)
    for packing in _PACKINGS:
        view, words, guards = _words(buffer, window, packing)
        word = load(state, view, words)
        shift = window.offsets[-2] % packing * integer(WORD // packing)
        bits = cast("trunci", apply("shrui", word, constant_like(word, shift)), f"i{WORD // packing}")
        for floats in (0, 1):
            row = cast("bitcast", bits, buffer.element) if floats else bits
            yield rewrite(lhs, to=shape_cast(row, shape)).when(
                **guards, one_row=one_row, has_this_family=is_float(buffer.element) == floats
            )
