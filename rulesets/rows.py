"""A buffer's rows, grouped as a fused reshape groups them. Through such a view, `packed` finds strided accesses."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, Text, ints, where
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import bitcast, load, store, view_bitcast, view_reshape, width
from eqsat.egraph.values import State, Value, Window
from eqsat.rulesets.buffer_views import Viewed, rows_in_line, whole_words
from eqsat.rulesets.mosaic import packing

rows = RuleSet("rows", dialects=["tpu"])


@rows.rule
def view_reshapes_compose(buffer: Value, inner: Ints, shape: Ints) -> Iterator[Rewrite]:
    """Only the last shape matters."""
    yield rewrite(view_reshape(view_reshape(buffer, inner), shape), to=view_reshape(buffer, shape)).when(
        contiguous=buffer.is_contiguous
    )
    yield rewrite(view_reshape(buffer, shape), to=buffer).when(same_shape=shape == buffer.shape)


@rows.rule
def view_bitcast_into_reshape(buffer: Value, shape: Ints, element: Text) -> Rewrite:
    """If no word's rows are parted, the same rows share a word before and after they are regrouped."""
    lhs = view_bitcast(view_reshape(buffer, shape), element)
    return rewrite(lhs, to=view_reshape(view_bitcast(buffer, element), lhs.shape)).when(
        contiguous=buffer.is_contiguous,
        same_lanes=shape[-1] == buffer.shape[-1],
        whole_words=buffer.shape[-2] * width(buffer.element) % width(element) == 0,
    )


def _grouped(buffer: Value, window: Window, count: Int) -> Viewed:
    """The buffer as [..., rows / count, count, lanes]."""

    def split(numbers: Ints, outer: Int, inner: Int | int) -> Ints:
        return numbers.take(-2) + [outer, inner, numbers[-1]]

    grouped = Window(
        window.indices,
        split(window.scales, window.scales[-2] // count, 0),
        split(window.offsets, window.offsets[-2] // count, 0),
        split(window.strides, window.strides[-2], 1),
        split(window.sizes, window.sizes[-2] // count, count),
    )
    numbers = [window.scales[-2], window.offsets[-2], window.sizes[-2], buffer.shape[-2]]
    guards = {
        "contiguous": buffer.is_contiguous,
        "takes_whole_groups": ints(numbers).all(lambda number: number % count == 0) & (window.strides[-2] == 1),
    }
    return view_reshape(buffer, split(buffer.shape, buffer.shape[-2] // count, count)), grouped, guards


def _group_size(shape: Ints, window: Window) -> Int:
    """How many of the window's rows make one matrix of a value with its lanes, or one row of a wider value."""
    is_matrices = (shape[-1] == window.sizes[-1]) & (shape.length > window.sizes.length)
    return where(is_matrices, shape[-2], shape[-1] // window.sizes[-1])


@rows.rule
def load_groups_rows(state: State, buffer: Value, window: Window, shape: Ints) -> Rewrite:
    """Rows that a reshape puts together are one matrix of a view."""
    view, grouped, guards = _grouped(buffer, window, _group_size(shape, window))
    return rewrite(load(state, buffer, window, shape), to=load(state, view, grouped, shape)).when(**guards)


@rows.rule
def store_groups_rows(state: State, x: Value, buffer: Value, window: Window) -> Rewrite:
    """Likewise for a store."""
    view, grouped, guards = _grouped(buffer, window, _group_size(x.shape, window))
    return rewrite(store(state, x, buffer, window), to=store(state, x, view, grouped)).when(**guards)


def _one_matrix(buffer: Value, window: Window, shape: Ints) -> Viewed:
    """The words of a window that covers whole matrices, as rows of one taller matrix."""
    words, window, guards = whole_words(buffer, window)
    view, lined, _ = rows_in_line(words, window)
    height = window.sizes[-2]
    lined = lined._replace(
        strides=lined.strides.replace(-2, 1), sizes=lined.sizes.replace(-2, lined.sizes[-2] * height)
    )
    return (
        view,
        lined,
        guards
        | {
            "covers_matrices": (height == words.shape[-2]) & (window.strides[-3] == 1),
            "same_lanes": shape[-1] == window.sizes[-1],
            "fills_words": shape[-2] % packing(buffer) == 0,
        },
    )


@rows.rule
def load_stacks_matrices(state: State, buffer: Value, window: Window, shape: Ints) -> Rewrite:
    """Short matrices that a reshape stacks already lie one below the other."""
    view, lined, guards = _one_matrix(buffer, window, shape)
    words = load(state, view, lined, shape.replace(-2, shape[-2] // packing(buffer)))
    return rewrite(load(state, buffer, window, shape), to=bitcast(words, buffer.element, shape.length - 2)).when(
        **guards
    )


@rows.rule
def store_stacks_matrices(state: State, x: Value, buffer: Value, window: Window) -> Rewrite:
    """Likewise for a store."""
    view, lined, guards = _one_matrix(buffer, window, x.shape)
    return rewrite(store(state, x, buffer, window), to=store(state, bitcast(x, "i32", x.rank - 2), view, lined)).when(
        **guards
    )
