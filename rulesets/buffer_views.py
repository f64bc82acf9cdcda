"""One window of a buffer as a window of a view: what the families `packed` and `rows` share."""

from eqsat.egraph.expressions import Condition, Int, Ints
from eqsat.egraph.terms import view_bitcast, view_reshape, width
from eqsat.egraph.values import Value, Window
from eqsat.ir.vregs import WORD
from eqsat.rulesets.mosaic import packing

type Viewed = tuple[Value, Window, dict[str, Condition]]  # a view, the same window in it, and when that holds


def words_of(buffer: Value, window: Window) -> Viewed:
    """The words that hold the window's rows."""
    rows = packing(buffer)
    words = window._replace(
        offsets=window.offsets.replace(-2, window.offsets[-2] // rows),
        sizes=window.sizes.replace(-2, (window.sizes[-2] + rows - 1) // rows),
    )
    guards = {
        "contiguous": buffer.is_contiguous,
        "row_is_static": window.scales[-2] == 0,
        "holds_whole_words": (buffer.shape[-2] % rows == 0) & (rows * width(buffer.element) == WORD),
    }
    return view_bitcast(buffer, "i32"), words, guards


def whole_words(buffer: Value, window: Window) -> Viewed:
    view, words, guards = words_of(buffer, window)
    rows = packing(buffer)
    whole = (window.offsets[-2] % rows == 0) & (window.sizes[-2] % rows == 0) & (window.strides[-2] == 1)
    return view, words, guards | {"takes_whole_words": whole}


def rows_in_line(buffer: Value, window: Window) -> Viewed:
    """The buffer as [..., tokens * rows, lanes], in which the window's first row recurs at a stride."""
    rows = buffer.shape[-2]

    def merged(numbers: Ints, token: Int) -> Ints:
        return numbers.take(-3) + [token, numbers[-1]]

    strided = Window(
        window.indices,
        merged(window.scales, window.scales[-3] * rows + window.scales[-2]),
        merged(window.offsets, window.offsets[-3] * rows + window.offsets[-2]),
        merged(window.strides, window.strides[-3] * rows),
        merged(window.sizes, window.sizes[-3]),
    )
    guards = {
        "contiguous": buffer.is_contiguous,
        "one_index": (window.scales[-3] == 0) | (window.scales[-2] == 0),
    }
    return view_reshape(buffer, merged(buffer.shape, buffer.shape[-3] * rows)), strided, guards
