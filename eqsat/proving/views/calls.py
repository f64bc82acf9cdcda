"""The words in which a contract speaks of one call. The solver and the exhaustive check each give them a meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from eqsat.ir import Kind, Shape
from eqsat.proving.logic import Term

type Index = tuple[Term, ...]
type Real = Callable[[Any], Any]  # finds a part in what the function really returned; the solver never calls it
type Order = Callable[[Map, Map], list[int]]  # finds the order in which to take a sum's terms; likewise


def itself(result: Any) -> Any:
    return result


class Unranked(tuple[Term, ...]):
    """A shape of any rank, as one axis. Only views and the ops that Python chooses may take a value of that shape."""

    real: Shape


@dataclass(frozen=True, eq=False)
class Map:
    shape: Index
    at: Callable[[Index], Term]  # where an element lies in the source's row-major order
    reach: Term  # the fewest elements that a source can have


class Call(Protocol):
    def given(self, *conditions: Term) -> None:
        """What a rule must show of the arguments. The rest of the contract holds only then."""

    def holds(self, *conditions: Term) -> None: ...

    def each(self, map: Map, fact: Callable[[Index], Term]) -> None:
        """The fact holds at each index of the map."""

    def each_source(self, map: Map, state: Callable[[Index], None]) -> None:
        """States something of every shape that the map fits."""

    def times(self, one: Term, other: Term) -> Term: ...

    def size(self, shape: Index) -> Term: ...

    def offset(self, index: Index, shape: Index) -> Term: ...

    def position(self, offset: Term, shape: Index) -> Index: ...

    def pick[T](self, options: Sequence[T], real: Real = itself) -> T: ...

    def truth(self, real: Real = itself) -> Term: ...

    def numbers(self, count: int, real: Real = itself) -> Index: ...

    def unranked(self, real: Real) -> Index: ...

    def map(self, shape: Index, real: Real = itself) -> Map: ...

    def op(self, kind: type[Kind], real: Real = itself, **attributes: Term) -> Any:
        """An op of this kind, of whose other attributes nothing is said."""

    def layout(self, op: Any, source: Index, shape: Index | None = None) -> Map:
        """What a layout op does to a source, by the interpreter. It has a type there, of this shape if given."""

    def factors(
        self, op: Any, lhs: Index, rhs: Index, shape: Index | None = None, order: Order | None = None
    ) -> tuple[Map, Map]:
        """Which elements a product multiplies, in its result's shape with a last axis for the sum."""
