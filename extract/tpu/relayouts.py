"""The steps from one layout to another."""

import math

from eqsat.extract.tpu.demand import of_box, reshaped
from eqsat.extract.tpu.held import Held, Steps, once, sized, uniform
from eqsat.extract.tpu.layouts import Layout, blocks, count, native, span
from eqsat.extract.tpu.tiles import VREG, WORD
from eqsat.ir import Shape

# Moves that the compiler folds into what comes before them.
_FOLDED = (("repeat_row", "load"), ("tiles_up", "load"), ("tiles_up", "narrow"))


def relaid(x: Held, layout: Layout) -> Held:
    """An offset of None is left as it is. What repeats within a vreg fits any offset, and stays repeated."""
    if x.layout == layout or x.is_uniform:
        return x
    if x.layout.tile != layout.tile:
        x = retiled(x, layout.tile)
    row = x.layout.row if None in (x.layout.row, layout.row) else layout.row
    lane = x.layout.lane if None in (x.layout.lane, layout.lane) else layout.lane
    return x if (row, lane) == x.layout[1:] else _shifted(x, Layout(layout.tile, row, lane))


def in_native(x: Held) -> Held:
    return relaid(x, native(x.width))


@once
def retiled(x: Held, tile: int) -> Held:
    old, (row, lane) = x.layout.tile, x.layout[1:]
    if old == tile:
        return x
    small, (*leading, rows, lanes) = min(old, tile), x.distinct
    repeats_row = old == 1 == rows
    layout = Layout(tile, None if repeats_row else row and row % tile, lane and lane % span(x.width, tile))
    result = x.then("retile", layout=layout)
    if small >= VREG.sublanes:
        result.only_moves(lambda change: change(x))
    tiles, strips = blocks(rows, row and row % small, small), blocks(lanes, lane and lane % VREG.lanes, VREG.lanes)
    pieces = math.prod(leading) * tiles * strips
    if tiles * strips == 1 and (row or 0) < small and not repeats_row:
        return result
    if repeats_row:
        kind = "repeat_row"
    elif small == 1:
        kind = "rows_from" if old == 1 else "rows_to"
    elif tiles == 1:
        kind, pieces = "strips_from" if old < tile else "strips_to", pieces - min(x.vregs, result.vregs)
    elif small < VREG.sublanes:
        kind = "short_tiles_from" if old < tile else "short_tiles_to"
    else:
        kind, pieces = "tiles_up" if old < tile else "tiles_down", max(x.vregs, result.vregs)
    if (kind, x.origin) in _FOLDED:
        kind += f"_after_{x.origin}"
    if kind in ("rows_from", "rows_to", "short_tiles_from"):
        return result.taking(
            (sized(kind, x.width), pieces), (sized(f"{kind}_vreg", x.width), max(x.vregs, result.vregs))
        )
    return result.taking((sized(kind, x.width), pieces))


@once
def _shifted(x: Held, layout: Layout) -> Held:
    steps = dict[str, float]()
    for step, amount in shift_steps(x.distinct, x.width, x.layout, layout):
        steps[step] = steps.get(step, 0) + amount
    if x.box and steps.pop("rotate", 0):  # slices of one vreg that move equally far share one rotation
        (whole, starts), sizes = x.box, x.shape
        turned = _rotated(whole, ((layout.lane or 0) - (x.layout.lane or 0)) % VREG.lanes)
        x = turned.then("", sizes, period=x.period, reads=lambda demand, _: of_box(demand, whole.shape, starts, sizes))
    return x.then("shift", layout=layout).taking(*steps.items())


@once
def _rotated(x: Held, _: int) -> Held:
    return x.then("rotate").each("rotate")


def shift_steps(shape: Shape, width: int, old: Layout, new: Layout) -> Steps:
    rows, lanes = (new.row or 0) - (old.row or 0), (new.lane or 0) - (old.lane or 0)
    before, after = count(shape, width, old), count(shape, width, new)
    if rows:
        yield "shift_rows" if rows % (WORD // width) == 0 else sized("shift_within_words", width), before
        if blocks(shape[-2], old.row, old.tile) > 1:
            yield "blend", after
    if lanes % VREG.lanes:
        yield "rotate", before
    if lanes:
        strips = blocks(shape[-1], old.lane and old.lane % VREG.lanes, VREG.lanes)
        if span(width, old.tile) > VREG.lanes and (abs(lanes) >= VREG.lanes or strips > 1):
            yield "shift_strips", before
        if strips > 1 and (lanes % VREG.lanes or blocks(shape[-1], old.lane, span(width, old.tile)) > 1):
            yield "blend", after


def renamed(x: Held, shape: Shape, layout: Layout | None = None) -> Held:
    """The same vregs under another shape."""
    if x.shape == shape:
        return x
    return uniform(shape, x.width) if x.is_uniform else _renamed(x, shape, layout or x.layout)


@once
def _renamed(x: Held, shape: Shape, layout: Layout) -> Held:
    period = shape
    if x.period != x.shape:
        periods = iter([each for each, extent in zip(x.period, x.shape, strict=True) if extent > 1])
        if [extent for extent in shape if extent > 1] == [extent for extent in x.shape if extent > 1]:
            period = tuple(next(periods) if extent > 1 else 1 for extent in shape)
    result = x.then(x.origin, shape, layout=layout, period=period, reads=lambda demand, _: reshaped(demand, x.shape))
    if x.moved and shape[-2:] == x.shape[-2:]:
        result.only_moves(lambda change: renamed(change(x), shape))
    return result


def plain(x: Held, shape: Shape) -> Held:
    """Drops the axis of 1 that it has kept, so that its rows or lanes share vregs again."""
    if x.shape[-2:] == shape[-2:] or x.is_uniform:
        return renamed(x, shape)
    return _gathered(x, shape)


@once
def _gathered(x: Held, shape: Shape) -> Held:
    is_column = x.shape[-1] != shape[-1]
    layout = Layout(
        VREG.sublanes, 0, 0 if is_column else x.layout.lane and x.layout.lane % span(x.width, VREG.sublanes)
    )
    result = x.then("gather", shape, layout=layout, reads=lambda demand, _: reshaped(demand, x.shape))
    if is_column and x.layout.lane is None:
        return result.taking(("gather_lanes", x.vregs))
    if is_column:
        return result.taking((sized("transpose_in", x.width), x.vregs), (sized("transpose_out", x.width), result.vregs))
    pieces = math.prod(x.distinct[:-1]) * blocks(
        x.distinct[-1], x.layout.lane and x.layout.lane % VREG.lanes, VREG.lanes
    )
    if x.layout.tile == 1:
        return result.taking((sized("rows_from", x.width), pieces), (sized("rows_from_vreg", x.width), x.vregs))
    step = "gather_repeated_rows" if x.layout.row is None else sized("gather_rows", x.width)
    if x.layout.tile < VREG.sublanes and x.layout.row is not None:
        step = sized("gather_short_rows", x.width)
    return result.taking((step, pieces))
