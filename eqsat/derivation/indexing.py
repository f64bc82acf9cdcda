"""Views and contractions in index notation. A result's axes are i, j, k, …, and the summed one is s."""

from collections.abc import Sequence

from eqsat.ir.types import Shape
from eqsat.ir.views.maps import IndexMap, Irregular, Step, strides_of
from eqsat.ir.views.numbers import Number, numbers_of

_LETTERS = "ijklmnpqrtuvw"


def view(operand: str, source: Shape, index_map: IndexMap) -> str:
    return f"view({operand}{_subscript(index_map, source, _LETTERS)}, {_listed(index_map.extents)})"


def contraction(operands: Sequence[str], sources: Sequence[Shape], maps: Sequence[IndexMap]) -> str:
    *extents, depth = maps[0].extents
    letters = _LETTERS[: len(extents)] + "s"
    factors = (operands[at] + _subscript(maps[at], sources[at], letters) for at in (0, 1))
    return f"contraction({', '.join([' * '.join(factors), *operands[2:]])}, {_listed(extents)}, s<{depth})"


def _listed(extents: Sequence[Number]) -> str:
    return f"[{', '.join(map(str, extents))}]"


def _subscript(index_map: IndexMap, source: Shape, letters: str) -> str:
    """An index for each axis of the source, or else one into its row-major order."""
    try:
        axes, indices = index_map.axes, list(letters)
    except Irregular:
        position = _sum(list(zip(strides_of(index_map.extents), letters, strict=False)), 0)
        index_map = index_map.flat
        axes, indices = index_map.axes, [f"({position})"]
    if located := index_map.along(numbers_of(source)):
        terms = [term for steps, index in zip(located.axes, indices, strict=False) for term in _digits(steps, index)]
        sums = []
        for axis, corner in enumerate(located.corner):
            own = [(step, digit) for step, digit in terms if step.axis == axis]
            start = corner + sum([(1 - step.extent) * step.step for step, _ in own if step.step < 0])
            sums.append(_sum([(step.step, digit) for step, digit in own], start))
        return f"[{', '.join(sums)}]"
    flat = [[Step(extent, 0, stride) for extent, stride in axis] for axis in axes]
    terms = [term for steps, index in zip(flat, indices, strict=False) for term in _digits(steps, index)]
    return f".flat[{_sum([(step.step, digit) for step, digit in terms], index_map.offset)}]"


def _digits(steps: Sequence[Step], index: str) -> list[tuple[Step, str]]:
    places = strides_of([step.extent for step in steps])
    return [
        (step, index + f"/{_factor(place)}" * (place != 1) + f"%{_factor(step.extent)}" * (at > 0))
        for at, (step, place) in enumerate(zip(steps, places, strict=True))
    ]


def _factor(number: Number) -> str:
    return str(number) if isinstance(number, int) or str(number) == "?" else f"({number})"


def _sum(terms: list[tuple[Number, str]], start: Number) -> str:
    """The operators bind from left to right, so a digit needs no brackets before its factor."""
    ordered = sorted((term for term in terms if term[0]), key=lambda term: abs(term[0]), reverse=True)
    signed = ("+-"[factor < 0] + digit + f"*{_factor(abs(factor))}" * (abs(factor) != 1) for factor, digit in ordered)
    return (str(start) * (start != 0) + "".join(signed)).removeprefix("+") or "0"
