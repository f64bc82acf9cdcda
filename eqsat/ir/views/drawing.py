"""Random index maps, for the rule checker: the chains that a few layout ops make."""

from eqsat.ir.choices import Choices
from eqsat.ir.sites import some_ones
from eqsat.ir.types import Shape
from eqsat.ir.views.maps import IndexMap, permuted, reversed_along, stretched_to, strided, tiled

_STEPS = (
    "transpose",
    "reshape",
    "slice",
    "transpose",
    "slice",
    "broadcast",
    "reverse",
    "tile",
    "stride",
    "extract",
    "regroup",
)
_LENGTHS = (1, 1, 1, 2, 2, 3, 0)


def view_of(choices: Choices, source: Shape) -> IndexMap:
    view = IndexMap.whole(source)
    for _ in range(choices.pick(_LENGTHS)):
        view = _step_from(choices, view.shape).after(view) or view
    return view


def view_with_shape(choices: Choices, shape: Shape) -> tuple[IndexMap, Shape]:
    """A view, and the shape of its source."""
    view, source = IndexMap.whole(shape), shape
    for _ in range(choices.pick(_LENGTHS)):
        step, before = _step_to(choices, source)
        if longer := view.after(step):
            view, source = longer, before
    return view, source


def _row(choices: Choices, source: Shape) -> IndexMap:
    starts = (choices.between(0, source[0] - 1), *[0] * len(source[1:]))
    return strided(source, starts, (1, *source[1:])).reshaped(source[1:])


def _step_from(choices: Choices, shape: Shape) -> IndexMap:
    axes, name = range(len(shape)), choices.pick(_STEPS)
    match name:
        case "transpose":
            return permuted(shape, choices.shuffled(axes))
        case "slice" | "stride":
            cut = choices.pick([axes, [choices.between(0, len(shape) - 1)]])
            steps = [choices.between(1, 3) if name == "stride" and n > 0 else 1 for n in shape]
            most = [(n + step - 1) // step for n, step in zip(shape, steps, strict=True)]
            sizes = [
                choices.pick((choices.divisor(n), choices.between(1, n))) if n > 0 and at in cut else n
                for at, n in enumerate(most)
            ]
            room = [n - (size - 1) * step - 1 for n, size, step in zip(shape, sizes, steps, strict=True)]
            starts = [choices.pick((0, spare, choices.between(0, spare))) for spare in room]
            return strided(shape, tuple(starts), tuple(sizes), steps)
        case "broadcast":
            wider = (*[2] * choices.between(0, 1), *(choices.between(1, 3) if n == 1 else n for n in shape))
            return stretched_to(shape, wider, range(len(wider) - len(shape), len(wider)))
        case "extract" if shape and shape[0] > 0:
            return _row(choices, shape)
        case "reverse":
            return reversed_along(shape, [axis for axis in axes if choices.chance(0.5)])
        case "tile":
            return tiled(shape, tuple([choices.pick((1, 2, 1, 3)) if n > 0 else 1 for n in shape]))
    return IndexMap.whole(choices.reshaped(shape))


def _step_to(choices: Choices, shape: Shape) -> tuple[IndexMap, Shape]:
    axes, name = range(len(shape)), choices.pick(_STEPS)
    match name:
        case "transpose":
            order = choices.shuffled(axes)
            source = tuple([shape[order.index(axis)] for axis in axes])
            return permuted(source, order), source
        case "slice" | "stride":
            steps = [choices.between(1, 3) if name == "stride" and n > 0 else 1 for n in shape]
            spare = [choices.pick((0, 0, 1, 2, n)) if n > 0 else 0 for n in shape]
            source = tuple([n * step + more for n, step, more in zip(shape, steps, spare, strict=True)])
            starts = tuple([choices.pick((0, more, choices.between(0, more))) for more in spare])
            return strided(source, starts, shape, steps), source
        case "broadcast":
            source = tuple([old if old < 0 else new for old, new in zip(shape, some_ones(choices, shape), strict=True)])
            return stretched_to(source, shape, axes), source
        case "regroup" if len(shape) > 1 and min(shape) > 0:  # as heads are split from lanes, or joined to them
            if len(shape) > 2 and choices.chance(0.5):
                *leading, count, rows, lanes = shape
                fine, source = (*leading, rows, count, lanes), (*leading, rows, count * lanes)
            else:
                count = choices.divisor(shape[-1])
                fine = source = (*shape[:-2], count, shape[-2], shape[-1] // count)
            rank = len(fine)
            return permuted(fine, (*range(rank - 3), rank - 2, rank - 3, rank - 1)).reshaped(shape), source
        case "extract":
            source = (choices.between(2, 3), *shape)
            return _row(choices, source), source
        case "reverse":
            return reversed_along(shape, [axis for axis in axes if choices.chance(0.5)]), shape
        case "tile":
            multiples = tuple(map(choices.divisor, shape))
            source = tuple([n // times for n, times in zip(shape, multiples, strict=True)])
            return tiled(source, multiples), source
    return IndexMap.whole(shape), choices.reshaped(shape)
