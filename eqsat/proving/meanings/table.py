"""Where each kind's meaning is entered, with what saves the prover from trying terms that have no type."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from eqsat.egraph import schema
from eqsat.ir import Kind, Shape

# Of the operands and the earlier attributes: the one length that a list can have, or else all the lists that it can be.
type Lists = Callable[[list[Any], dict[str, Any]], int | Sequence[Shape] | None]


class Hints(NamedTuple):
    """They may rule out only what is ill typed."""

    lists: Mapping[str, Lists] = {}  # by the name of an attribute
    ranks: Mapping[int, int] = {}  # by the place of an operand, or of the list of them


MEANINGS: dict[type[Kind], Callable[..., Any]] = {
    schema.Result: lambda _, results, place: results(place),
    schema.Link: lambda _, first, rest: [first, *rest],
    schema.Pair: lambda _, *results: results.__getitem__,
    schema.End: lambda _: [],
}
HINTS: dict[type[Kind], Hints] = {}
TWINS: dict[Callable[..., Any], Callable[..., Any]] = {}  # on symbols, of the Python functions that ops and rules share


def means[F: Callable[..., Any]](
    *kinds: type[Kind], ranks: Mapping[int, int] | None = None, **lists: Lists
) -> Callable[[F], F]:
    """The function takes a `Typing`, the operands and the attributes. It follows the kind's `infer` and `run`."""

    def enter(meaning: F) -> F:
        MEANINGS.update(dict.fromkeys(kinds, meaning))
        if ranks or lists:
            HINTS.update(dict.fromkeys(kinds, Hints(lists, ranks or {})))
        return meaning

    return enter


def twin_of[F: Callable[..., Any]](function: Callable[..., Any]) -> Callable[[F], F]:
    """The twin gives when the function has a result, and that result."""

    def enter(twin: F) -> F:
        TWINS[function] = twin
        return twin

    return enter


def per_axis(operand: int = 0, less: int = 0) -> Lists:
    return lambda operands, _: max(operands[operand].rank - less, 0)


def as_long_as(name: str) -> Lists:
    return lambda _, earlier: len(earlier[name])


def ascending(rank: int) -> list[Shape]:
    return [axes for count in range(rank + 1) for axes in itertools.combinations(range(rank), count)]


def ascending_axes(operand: int = 0) -> Lists:
    return lambda operands, _: ascending(operands[operand].rank)
