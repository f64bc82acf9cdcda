"""Rows of a [..., tokens, rows, lanes] buffer as strided accesses to its 32-bit words.

A type of b bits packs p = 32 / b rows into one word, the first in the low bits. So an access to narrow rows is one to
words, with shifts; and one row of words from every token is one strided access.
"""

from collections.abc import Iterator

from eqsat.egraph.expressions import Condition, Int, Ints, count_up
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import apply, bitcast, cast, concat, constant, constant_like, load, store, view_reshape, width
from eqsat.egraph.values import State, Value, Window
from eqsat.rulesets.buffer_views import Viewed, rows_in_line, whole_words, words_of
from eqsat.rulesets.flushing import KEEPS_BF16, narrows_halves, narrows_words
from eqsat.rulesets.mosaic import along, flat, join_lanes, packing, part_of, split_halves, split_lanes

packed = RuleSet("packed", dialects=["tpu"])


def _merged_rows(buffer: Value, window: Window, row: Int) -> Viewed:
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
    guards = {"contiguous": buffer.is_contiguous, "covers_rows_whole": whole}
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
def store_as_words(state: State, x: Value, buffer: Value, window: Window) -> Rewrite:
    """Each row is a slice of lanes, and neighbouring slices pack into words."""
    view, words, guards = whole_words(buffer, window)
    slices = split_lanes(x, window.sizes[-2])
    packs = store(state, join_lanes(bitcast(slices, "i32", slices.rank - 3)), view, words)
    return rewrite(store(state, x, buffer, window), to=packs).when(
        **guards, rows_are_lanes=x.shape[-1] == flat(window.sizes)[-1]
    )


@packed.rule
def load_as_words(state: State, buffer: Value, window: Window, shape: Ints) -> Iterator[Rewrite]:
    """Each word unpacks into neighbouring slices of lanes. For bf16, that can go by way of f32."""
    view, words, guards = whole_words(buffer, window)
    slices = split_lanes(load(state, view, words, shape.replace(-1, flat(words.sizes)[-1])), words.sizes[-2])
    lhs = load(state, buffer, window, shape)
    guards["rows_are_lanes"] = shape[-1] == flat(window.sizes)[-1]
    yield rewrite(lhs, to=join_lanes(bitcast(slices, buffer.element, slices.rank - 3))).when(**guards)
    narrowed = rewrite(lhs, to=join_lanes(cast("truncf", split_halves(slices), "bf16")))
    yield narrowed.when(**guards, is_bf16=buffer.element == "bf16").trusting_hardware(KEEPS_BF16, narrows_halves)


@packed.rule
def store_of_words_splits(state: State, x: Value, buffer: Value, window: Window) -> Rewrite:
    """Half of the rows come from half of the lanes."""
    rows, lanes = window.sizes[-2], window.sizes[-1]
    half = rows // 2
    first = store(state, along(x, -1, 0, half * lanes), buffer, part_of(window, -2, 0, half))
    rest = along(x, -1, half * lanes, (rows - half) * lanes)
    return rewrite(
        store(state, x, buffer, window), to=store(first, rest, buffer, part_of(window, -2, half, rows - half))
    ).when(rows_are_lanes=x.shape[-1] == rows * lanes, has_two_rows=half > 0)


@packed.rule
def load_of_words_splits(state: State, buffer: Value, window: Window, shape: Ints) -> Rewrite:
    """Half of the lanes come from half of the rows."""
    rows, lanes = window.sizes[-2], window.sizes[-1]
    half = rows // 2
    first = load(state, buffer, part_of(window, -2, 0, half), shape.replace(-1, half * lanes))
    second = load(state, buffer, part_of(window, -2, half, rows - half), shape.replace(-1, (rows - half) * lanes))
    return rewrite(load(state, buffer, window, shape), to=concat(first, second, shape.length - 1)).when(
        rows_are_lanes=shape[-1] == rows * lanes, has_two_rows=half > 0
    )


def _one_row(buffer: Value, window: Window) -> Viewed:
    view, strided, guards = rows_in_line(buffer, window)
    return view, strided, guards | {"one_row": window.sizes[-2] == 1}


@packed.rule
def row_load_is_strided(state: State, buffer: Value, window: Window, shape: Ints) -> Rewrite:
    """One row of every token is a strided access to all the rows."""
    view, strided, guards = _one_row(buffer, window)
    return rewrite(load(state, buffer, window, shape), to=load(state, view, strided, shape)).when(**guards)


@packed.rule
def row_store_is_strided(state: State, x: Value, buffer: Value, window: Window) -> Rewrite:
    """Likewise for a store."""
    view, strided, guards = _one_row(buffer, window)
    return rewrite(store(state, x, buffer, window), to=store(state, x, view, strided)).when(**guards)


def _top_half(word: Value, is_upper: int) -> Value:
    """The f32 that one half of a word holds as a bf16."""
    operation, operand = ("andi", 0xFFFF0000) if is_upper else ("shli", 16)
    return cast("bitcast", apply(operation, word, constant_like(word, operand)), "f32")


@packed.rule
def narrow_row_is_part_of_word(state: State, buffer: Value, window: Window, shape: Ints) -> Iterator[Rewrite]:
    """One narrow row is the words that hold it, shifted and truncated."""
    view, words, guards = words_of(buffer, window)
    word, position = load(state, view, words, shape), window.offsets[-2] % packing(buffer)
    low = apply("shrui", word, constant_like(word, position * width(buffer.element)))

    def becomes(row: Value, has_this_type: Condition) -> Rewrite:
        lhs = load(state, buffer, window, shape)
        return rewrite(lhs, to=row).when(**guards, one_row=window.sizes[-2] == 1, has_this_type=has_this_type)

    # By way of f32, bf16 comes out in full vregs. Through i16 the compiler leaves them half empty.
    for at in (0, 1):
        half = becomes(cast("truncf", _top_half(word, at), "bf16"), (buffer.element == "bf16") & (position == at))
        yield half.trusting_hardware(KEEPS_BF16, narrows_words)
    yield becomes(cast("trunci", low, buffer.element), buffer.element.is_one_of("i16", "i8"))
    byte = cast("bitcast", cast("trunci", low, "i8"), buffer.element)
    yield becomes(byte, buffer.element.is_one_of("f8E4M3FN", "f8E5M2"))


@packed.rule
def widened_row_is_half_of_word(state: State, buffer: Value, window: Window, shape: Ints) -> Iterator[Rewrite]:
    """A bf16 row that is wanted as f32 needs no truncf, and so no assumption."""
    view, words, guards = words_of(buffer, window)
    lhs, word = cast("extf", load(state, buffer, window, shape), "f32"), load(state, view, words, shape)
    for at in (0, 1):
        yield rewrite(lhs, to=_top_half(word, at)).when(
            **guards,
            one_row=window.sizes[-2] == 1,
            is_this_half=(buffer.element == "bf16") & (window.offsets[-2] % 2 == at),
        )


@packed.rule
def half_of_word_survives_bf16(word: Value, shape: Ints) -> Iterator[Rewrite]:
    """An f32 whose low half is zero loses nothing as a bf16."""
    for operation, operand in [("andi", 0xFFFF0000), ("shli", 16)]:
        top = cast("bitcast", apply(operation, word, constant("vector", "i32", shape, operand), element="i32"), "f32")
        yield rewrite(cast("extf", cast("truncf", top, "bf16"), "f32"), to=top)
