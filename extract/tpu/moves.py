"""The steps that the compiler takes to move elements between vregs. constants.py says what each step uses."""

from collections.abc import Iterable, Iterator

from eqsat.extract.tpu.tiles import LANES, SUBLANES, bits, ceiling, extents, packing, pieces, tile_rows, vregs, widened
from eqsat.ir import Shape, Type

type Steps = Iterable[tuple[str, float]]  # each step's name, and how often it is taken


def sized(step: str, type: Type) -> str:
    """The step's name for this width. Four bits count as eight."""
    return f"{step}_{max(bits(type), 8)}"


def reshape(source: Type, result: Type) -> Steps:
    (rows, lanes), (new_rows, new_lanes) = extents(source)[-2:], extents(result)[-2:]
    padded = max(vregs(source), vregs(result))
    if lanes == new_lanes:
        if rows != new_rows and (rows % SUBLANES or new_rows % SUBLANES):
            if 1 in (rows, new_rows):
                yield sized("gather_rows" if rows == 1 else "spread_rows", source), padded
            else:
                yield "regroup_rows", pieces(source)
                yield sized("regroup_rows_tile", source), padded
    elif new_lanes == 1 or lanes == 1:
        yield sized("transpose_in", source), vregs(source)
        yield sized("transpose_out", source), vregs(result)
    elif lanes % LANES or new_lanes % LANES:
        yield "refold_unaligned", max(pieces(source), pieces(result)) / SUBLANES
        yield sized("refold_unaligned_tile", source), padded
    else:
        step = "fold" if new_lanes < lanes else "unfold"
        yield sized(f"{step}_row", source), pieces(source)
        yield sized(f"{step}_tile", source), max(widened(source), widened(result))


def transpose(source: Type, permutation: Shape) -> Steps:
    result = source.with_shape(tuple(source.shape[axis] for axis in permutation))
    last = source.rank - 1
    if last < 1:
        return
    if permutation[-1] != last:
        yield sized("transpose_in", source), vregs(source)
        yield sized("transpose_out", source), vregs(result)
    if last > 1 and min(permutation[-2:]) < last - 1:
        if 1 in (source.shape[-2], result.shape[-2]) and permutation[-1] == last:
            yield from reshape(source, result)
        else:
            yield sized("exchange_row", source), pieces(source)
            yield sized("exchange_tile", source), max(widened(source), widened(result))


def swap_last_two(source: Type) -> Steps:
    return transpose(source, (*range(source.rank - 2), source.rank - 1, source.rank - 2))


def broadcast(source: Type, result: Type) -> Steps:
    (rows, lanes), (new_rows, new_lanes) = extents(source)[-2:], extents(result)[-2:]
    if lanes != new_lanes:
        yield sized("broadcast_lanes", source), vregs(source)
    if rows != new_rows:
        yield sized("broadcast_rows", source), vregs(source)


def touched(part: Type, starts: Shape) -> int:
    """How many of the whole's vregs hold some of a part that starts there."""
    *leading, rows, lanes = extents(part)
    row, lane = (0, 0, *starts)[-2:]
    return vregs(part.with_shape((*leading, row % tile_rows(part) + rows, lane % LANES + lanes)))


def shift(part: Type, starts: Shape) -> Steps:
    """Moves a part between that place in its vregs and their corner."""
    row, lane = (0, 0, *starts)[-2:]
    if lane % LANES:
        yield "rotate", touched(part, (0, lane))
    if row % SUBLANES and extents(part)[-2] == 1:
        yield sized("shift_one_row", part), vregs(part)
    elif row % SUBLANES:
        yield sized("shift_rows" if row % packing(part) == 0 else "shift_half_words", part), vregs(part)


def slice_(source: Type, part: Type, starts: Shape) -> Steps:
    yield from shift(part, starts)
    if packing(part) > 1 and extents(part)[-1] <= LANES < extents(source)[-1]:  # a vreg of packed rows spans more lanes
        yield sized("split_lanes", part), vregs(part)


def concatenate(parts: Iterable[Type], axis: int) -> Steps:
    for part, starts in _placed(parts, axis):
        steps = list(shift(part, starts))
        yield from steps
        if steps:
            seam = part.with_shape((*part.shape[:axis], 1, *part.shape[axis + 1 :]))
            yield sized("blend", part), vregs(seam)


def _placed(parts: Iterable[Type], axis: int) -> Iterator[tuple[Type, Shape]]:
    offset = 0
    for part in parts:
        yield part, tuple(offset * (each == axis) for each in range(part.rank))
        offset += part.shape[axis]


def roll(source: Type, amount: int, axis: int) -> Steps:
    if axis == source.rank - 1 and amount % LANES:
        yield "rotate", vregs(source)
        yield "alu", vregs(source) * (ceiling(source.shape[axis], LANES) > 1)
    elif axis == source.rank - 2 and amount % SUBLANES:
        yield sized("shift_rows", source), vregs(source)


def stack(matrices: Type, step: str) -> Steps:
    """Between matrices side by side and one behind the other. Whole vregs only change their names."""
    *leading, count, rows, lanes = matrices.shape
    if lanes % LANES:
        yield from concatenate([matrices.with_shape((*leading, rows, lanes))] * count, matrices.rank - 2)
    elif packing(matrices) > 1:
        yield sized(step, matrices), vregs(matrices)
