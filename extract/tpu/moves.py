"""The ops that move elements, as the compiler builds them from a few primitives."""

import math
from collections import Counter

from eqsat.extract.tpu import demand
from eqsat.extract.tpu.casts import narrowed, widened
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.demand import Demand
from eqsat.extract.tpu.held import Held, all_of_it, once, sized, uniform
from eqsat.extract.tpu.layouts import Layout, blocks, count, native
from eqsat.extract.tpu.relayouts import in_native, relaid, renamed, retiled, shift_steps
from eqsat.extract.tpu.tiles import SUBLANES, VREG, WORD, ceiling
from eqsat.ir import Shape


def _with(shape: Shape, axis: int, extent: int) -> Shape:
    return (*shape[:axis], extent, *shape[axis:][1:])


@once
def reshape(x: Held, shape: Shape, chip: Chip, stored_tile: int = 0) -> Held:
    (rows, lanes), (new_rows, new_lanes) = x.shape[-2:], shape[-2:]
    if (rows, lanes) == (new_rows, new_lanes) or x.is_uniform:
        return renamed(x, shape)
    if rows == 1 and lanes == new_lanes:
        return renamed(x, (*shape[:-1], 1, lanes))
    if lanes == 1 and rows == new_lanes:
        return renamed(x, (*shape, 1))
    if lanes == new_lanes:
        if x.layout.row is None and x.period[-2] == 1:
            return renamed(x, shape, x.layout._replace(row=0))
        tile = math.gcd(rows, new_rows, x.layout.tile)
        return renamed(relaid(x, Layout(tile if tile * x.width >= WORD else 1, 0, None)), shape)
    is_aligned = lanes % VREG.lanes == new_lanes % VREG.lanes == 0
    splits_lanes = shape[-3:-2] == (rows,) and new_rows * new_lanes == lanes > new_lanes > 1
    if splits_lanes and (chip.shuffles_sublanes or not is_aligned):
        heads = split_lanes(x, new_rows)
        if x.width == WORD and 1 < stored_tile < VREG.sublanes:
            heads = relaid(heads, Layout(stored_tile, 0, None))
        return renamed(exchange(heads), shape)
    if x.shape[-3:-2] == (new_rows,) and rows * lanes == new_lanes and lanes > 1:
        return renamed(join_lanes(exchange(x)), shape)
    layout = Layout(VREG.sublanes, 0, None if new_lanes == 1 else 0)
    result = x.then("refold", shape, layout=layout, reads=lambda wanted, _: demand.reshaped(wanted, x.shape))
    if new_lanes == 1:
        return result.each("spread_lanes")
    step = "refold" if is_aligned else "refold_unaligned"
    return result.taking((sized(f"{step}_in", x.width), x.vregs), (sized(f"{step}_out", x.width), result.vregs))


def transpose(x: Held, permutation: Shape, chip: Chip, halved: str) -> Held:
    """By swaps of neighbouring axes, of which only the last two move data."""
    rank, order = len(x.shape), list(range(len(x.shape)))
    if x.is_uniform:
        return uniform(tuple(x.shape[axis] for axis in permutation), x.width)
    for place in reversed(range(rank)):
        for axis in range(order.index(permutation[place]), place):
            order[axis : axis + 2] = order[axis + 1], order[axis]
            if axis == rank - 2:
                x = flip(x, chip, halved)
            else:
                x = exchange(x) if axis == rank - 3 else _swapped(x, axis, "swap")
    return x


def _swapped(x: Held, axis: int, maker: str) -> Held:
    order = (*range(axis), axis + 1, axis, *range(axis + 2, len(x.shape)))
    shape, period = (tuple(each[at] for at in order) for each in (x.shape, x.period))
    return x.then(maker, shape, period=period, reads=lambda wanted, _: demand.permuted(wanted, order))


@once
def flip(x: Held, chip: Chip, halved: str = "") -> Held:
    """Swaps rows and lanes, in the XLU. Words that hold no more than a bf16 go through it two at a time."""
    if x.maker == "flip":
        return x.sources[0]
    if x.width < 16 and not chip.transposes_bytes:
        return narrowed(flip(widened(x, 16), chip), x.width, True)
    if x.maker == "widen" and x.sources[0].width == 16:
        halved = "widened"
    x = in_native(x)
    result = _swapped(x, len(x.shape) - 2, "flip")
    result.layout = native(x.width)
    *leading, rows, lanes = result.distinct
    # Repeats spare whole tiles, but nothing within one.
    rows, lanes = (
        min(n, ceiling(part, VREG.lanes) * VREG.lanes) for n, part in zip(result.shape[-2:], (rows, lanes), strict=True)
    )
    result.period = (*result.period[:-2], rows, lanes)
    name = f"transpose_{halved}" if halved and x.width == WORD else "transpose"
    return result.taking(
        (sized(f"{name}_in", x.width), count((*leading, lanes, rows), x.width, result.layout)),
        (sized(f"{name}_out", x.width), result.vregs),
        ("transpose_tile", math.prod(leading) * ceiling(rows, VREG.lanes) * ceiling(lanes, VREG.lanes)),
    )


@once
def exchange(x: Held) -> Held:
    """Swaps the rows with the axis before them: in blocks of 8 by 8 sublanes, by up to three rounds of shuffles."""
    if x.maker == "exchange":
        return x.sources[0]
    x = relaid(x, x.layout._replace(row=0))
    result = _swapped(x, len(x.shape) - 3, "exchange")
    result.layout = x.layout._replace(row=0)
    (*leading, rows, _, lanes), new_rows = result.distinct, result.distinct[-2]
    strips = math.prod(leading) * blocks(lanes, x.layout.lane, x.grain[1])
    short = min(max(1 << (min(rows, new_rows) - 1).bit_length(), 2), VREG.sublanes, SUBLANES)  # no more are calibrated
    name = f"exchange_{'from' if rows < new_rows else 'to'}_{short}"
    squares = strips * ceiling(rows, VREG.sublanes) * ceiling(new_rows, VREG.sublanes)
    steps = [(sized(name, x.width), squares)]
    if min(lanes, x.grain[1]) > VREG.lanes:
        steps += [(sized(f"exchange_wide_{short}", x.width), squares)]
    if x.width < WORD:
        steps += [(sized("exchange_in", x.width), x.vregs), (sized("exchange_out", x.width), result.vregs)]
    return result.taking(*steps)


@once
def slice_(x: Held, starts: Shape, sizes: Shape) -> Held:
    (tile, row, lane), lanes = x.layout, x.grain[1]
    row, lane = (
        None if row is None else (row + starts[-2]) % tile,
        None if lane is None else (lane + starts[-1]) % lanes,
    )
    period = tuple(map(min, x.period, sizes))
    result = x.then(
        x.origin,
        sizes,
        layout=Layout(tile, row, lane),
        period=period,
        reads=lambda wanted, _: demand.of_box(wanted, x.shape, starts, sizes),
    )
    whole, corner = x.box or (x, (0,) * len(starts))
    result.box = whole, tuple(map(sum, zip(corner, starts, strict=True)))
    if x.moved:
        result.only_moves(lambda change: slice_(change(x), starts, sizes))
    return result


@once
def concatenate(first: Held, rest: tuple[Held, ...], axis: int) -> Held:
    """`axis` counts from the end. Along rows or lanes, the parts move to their places in native tiles."""
    parts, varied = (first, *rest), [part for part in (first, *rest) if not part.is_uniform]
    tile, row, lane = varied[0].layout if varied else first.layout
    if axis >= -2:
        rows, lanes = ({part.layout[at] or 0 for part in varied} for at in (1, 2))
        tile = native(first.width).tile
        row, lane = (min(rows) if len(rows) == 1 else 0) % tile, (min(lanes) if len(lanes) == 1 else 0) % VREG.lanes
    elif any(part.layout != varied[0].layout for part in varied):
        row, lane = row or 0, lane or 0
    layout = Layout(tile, 0 if axis == -2 else row, 0 if axis == -1 else lane)
    starts, placed, seams = [0], [], 0
    for part in parts:
        place = {-2: Layout(tile, starts[-1] % tile, lane), -1: Layout(tile, row, starts[-1] % VREG.lanes)}.get(
            axis, layout
        )
        seams += place != layout
        placed.append(relaid(part, place))
        starts.append(starts[-1] + part.shape[axis])
    period = tuple(map(max, zip(*(part.period for part in parts), strict=True)))
    period = _with(period, axis, first.shape[axis] if len(set(parts)) == 1 else starts[-1])

    def reads(wanted: Demand, index: int) -> Demand:
        return demand.along(wanted, len(period) + axis, starts[index], parts[index].shape[axis])

    result = Held(_with(first.shape, axis, starts[-1]), first.width, layout, period, "concat", tuple(placed), reads)
    if first.width < WORD and not seams and not any(part.maker == "shift" for part in placed):
        result.only_moves(lambda change: concatenate(change(first), tuple(map(change, rest)), axis))
    seam = count(_with(result.distinct, axis, 1), first.width, layout)
    return result.taking(("blend", seams * seam))


def tile(x: Held, multiples: Shape) -> Held:
    for axis in range(-1, -len(multiples) - 1, -1):
        if multiples[axis] > 1 and (axis < -2 or x.shape[axis] % (native(x.width).tile, VREG.lanes)[axis] == 0):
            # Along rows or lanes, it has the layout of the concatenation that spells it.
            x = _repeated(concatenate(x, (), axis) if axis >= -2 else x, axis, multiples[axis])
        elif multiples[axis] > 1:
            x = _repeated(x, axis, multiples[axis]).each("rotate" if axis == -1 else "shift_rows")
    return x


def _repeated(x: Held, axis: int, times: int) -> Held:
    shape = _with(x.shape, axis, x.shape[axis] * times)
    return x.then("tile", shape, period=x.period, reads=lambda wanted, _: demand.fitted(wanted, x.shape))


@once
def split_lanes(x: Held, groups: int) -> Held:
    """Matrices side by side become one behind the other. Whole vregs only change their names."""
    *leading, rows, lanes = x.shape
    part, shape = (*leading, rows, lanes // groups), (*leading, groups, rows, lanes // groups)

    def reads(wanted: Demand, _: int) -> Demand:
        order = (*range(len(leading)), -2, -3, -1)
        return demand.reshaped(demand.permuted(wanted, order), x.shape)

    period = 1 if part[-1] % x.period[-1] == 0 else groups, x.period[-2], min(x.period[-1], part[-1])
    result = x.then("split", shape, period=(*x.period[:-2], *period), reads=reads)
    if x.layout.lane is None:
        return result
    offsets = Counter((x.layout.lane + group * part[-1]) % x.grain[1] for group in range(min(groups, VREG.lanes)))
    return result.taking(
        *(
            (step, amount * times * max(groups / VREG.lanes, 1))
            for offset, times in offsets.items()
            for step, amount in shift_steps(part, x.width, x.layout._replace(lane=offset), x.layout)
        )
    )


@once
def join_lanes(x: Held) -> Held:
    *leading, groups, rows, lanes = x.shape
    if groups == 1:
        return renamed(x, (*leading, rows, lanes))
    x = relaid(x, Layout(native(x.width).tile, None, 0))

    def reads(wanted: Demand, _: int) -> Demand:
        order = (*range(len(leading)), -2, -3, -1)
        return demand.permuted(demand.reshaped(wanted, (*leading, rows, groups, lanes)), order)

    layout = Layout(native(x.width).tile, x.layout.row, 0)
    period = (*x.period[:-3], x.period[-2], x.period[-3] * lanes)
    result = x.then("join", (*leading, rows, groups * lanes), layout=layout, period=period, reads=reads)
    moved = groups - ceiling(groups, VREG.lanes // math.gcd(lanes, VREG.lanes))
    part = count((*leading, rows, lanes), x.width, layout)
    if x.width < WORD and not moved and x.maker != "shift":
        result.only_moves(lambda change: join_lanes(change(x)))
    return result.taking(("rotate", moved * part), ("blend", moved * part))


@once
def broadcast(x: Held, shape: Shape) -> Held:
    x = renamed(x, (1,) * (len(shape) - len(x.shape)) + x.shape)
    if x.shape[-2:] != shape[-2:] and x.layout.tile < VREG.sublanes:
        x = retiled(x, native(x.width).tile)
    if x.shape[-1] != shape[-1] and x.layout.lane is not None:
        x = x.then("broadcast", layout=x.layout._replace(lane=None)).each(sized("broadcast_lanes", x.width))
    if x.shape[-2] != shape[-2] and x.layout.row is not None:
        x = x.then("broadcast", layout=x.layout._replace(row=None)).each(sized("broadcast_rows", x.width))
    return x.then("broadcast", shape, period=x.period, reads=lambda wanted, _: demand.fitted(wanted, x.shape))


@once
def roll(x: Held, amount: int, axis: int) -> Held:
    """`axis` counts from the end."""
    x = in_native(x)
    result = x.then("roll", reads=all_of_it)
    size = (1, *x.grain)[max(axis, -3)]
    if amount % size == 0:
        return result
    step = "rotate" if axis == -1 else "shift_rows"
    return result.taking((step, x.vregs), ("blend", x.vregs * (x.shape[axis] > size)))
