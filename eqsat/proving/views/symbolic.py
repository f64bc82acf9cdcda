"""Contracts as the solver hears them. A map is some function, of which facts are told wherever it is read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import z3

from eqsat.egraph import schema
from eqsat.ir import Kind
from eqsat.proving.logic import Term, all_of, implies, key_of, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.paths import Path
from eqsat.proving.tensors import inside
from eqsat.proving.views.calls import Index, Map, Order, Real, Unranked, itself

_NOT_OF_MAPS = ("element", "settings", "precision")  # attributes that do not say which elements an op takes


class Unsaid:
    """An attribute of an op that Python handles. Nothing is known of it but what the whole op does."""


@dataclass
class _Reads:
    indices: dict[object, Index] = field(default_factory=dict)
    facts: list[Callable[[Index], Term]] = field(default_factory=list)
    told: set[tuple[object, int]] = field(default_factory=set)
    sources: dict[object, Index] = field(default_factory=dict)
    of_sources: list[Callable[[Index], None]] = field(default_factory=list)


class Symbolic:
    """Row-major order is only some one-to-one numbering of each shape, which keeps the formulas linear."""

    def __init__(self, path: Path, rank: Callable[[], int], require: Callable[[Term], None]) -> None:
        self._path, self._rank, self._require = path, rank, require
        self.reads: dict[Map, _Reads] = {}
        self._ops: dict[object, Any] = {}
        self.unvouched: set[object] = set()  # the matched ops that no contract has spoken of yet
        self._known: dict[object, tuple[Any, Term]] = {}  # holds the terms, since Z3 reuses the numbers of dead ones
        self._count = 0

    def _name(self, what: str) -> str:
        self._count += 1
        return f"{what} {self._count}"

    def _once(self, key: tuple[Any, ...], make: Callable[[], Term]) -> Any:
        if (found := key_of(key)) not in self._known:
            self._known[found] = key, make()
        return self._known[found][1]

    def given(self, *conditions: Term) -> None:
        self._require(all_of(conditions))
        self.holds(*conditions)

    def holds(self, *conditions: Term) -> None:
        self._path.assume(all_of(conditions))

    def each(self, map: Map, fact: Callable[[Index], Term]) -> None:
        self.reads[map].facts.append(fact)

    def each_source(self, map: Map, state: Callable[[Index], None]) -> None:
        self.reads[map].of_sources.append(state)
        for source in self.reads[map].sources.values():
            state(source)

    def note_source(self, map: Map, source: Index) -> None:
        reads = self.reads[map]
        if key_of(source) not in reads.sources and not isinstance(source, Unranked):
            reads.sources[key_of(source)] = source
            for state in reads.of_sources:
                state(source)

    def tell(self) -> bool:
        """Tells each fact at each index that has been read so far, which reads more. Whether there was any."""
        due = [
            (map, reads, key, at)
            for map, reads in self.reads.items()
            for key in reads.indices
            for at in range(len(reads.facts))
            if (key, at) not in reads.told
        ]
        for map, reads, key, at in due:
            reads.told.add((key, at))
            self._path.assumed.append(
                implies(inside(reads.indices[key], map.shape), reads.facts[at](reads.indices[key]))
            )
        return bool(due)

    def times(self, one: Term, other: Term) -> Term:
        self._path.products.append((one, other))
        return one * other

    def size(self, shape: Index) -> Term:
        def make() -> Term:
            size = unknown("size", *shape)
            self.holds(implies(all_of(extent > 0 for extent in shape), size > 0))
            return size

        return self._once(("size", *shape), make) if shape[1:] else shape[0] if shape else 1

    def _numbering(self, offset: Term, shape: Index) -> tuple[Index, Term]:
        position = tuple(unknown(f"place {axis}", offset, *shape) for axis in range(len(shape)))
        return position, all_of([offset >= 0, offset < self.size(shape), *(extent > 0 for extent in shape)])

    def offset(self, index: Index, shape: Index) -> Term:
        def make() -> Term:
            offset = unknown("offset", *index, *shape)
            position, is_inside = self._numbering(offset, shape)
            self.holds(implies(inside(index, shape), all_of([is_inside, same(position, index)])))
            return offset

        return self._once(("offset", *index, *shape), make) if shape[1:] else index[0] if shape else 0

    def position(self, offset: Term, shape: Index) -> Index:
        def make() -> Index:
            position, is_inside = self._numbering(offset, shape)
            back = unknown("offset", *position, *shape)
            self.holds(implies(is_inside, all_of([inside(position, shape), back == offset])))
            return position

        return self._once(("position", offset, *shape), make) if shape[1:] else (offset,)[: len(shape)]

    def pick[T](self, options: Sequence[T], real: Real = itself) -> T:
        return self._path.pick(options)

    def truth(self, real: Real = itself) -> Term:
        return z3.Bool(self._name("answer"))

    def numbers(self, count: int, real: Real = itself) -> Index:
        return tuple(z3.Int(self._name("number")) for _ in range(count))

    def unranked(self, real: Real) -> Index:
        return Unranked(self.numbers(1))

    def map(self, shape: Index, real: Real = itself) -> Map:
        name, [reach], reads = self._name("map"), self.numbers(1), _Reads()

        def at(index: Index) -> Term:
            def make() -> Term:
                reads.indices[key_of(index)], offset = index, unknown(name, *index)
                self.holds(implies(inside(index, shape), all_of([offset >= 0, offset < reach])))
                return offset

            return self._once((name, *index), make)

        self.holds(reach > 0, *(extent > 0 for extent in shape))
        made = Map(shape, at, reach)
        self.reads[made] = reads
        return made

    def op(self, kind: type[Kind], real: Real = itself, **attributes: Term) -> Any:
        return SimpleNamespace(kind=kind, **{name: Unsaid() for name in schema.attribute_sorts(kind)} | attributes)

    def key(self, op: Any, *shapes: Index) -> object:
        attributes = (getattr(op, name) for name in schema.attribute_sorts(op.kind) if name not in _NOT_OF_MAPS)
        return key_of((op.kind, *attributes, *shapes))

    def knows(self, op: Any, *shapes: Index) -> bool:
        return self.key(op, *shapes) in self._ops

    def layout(self, op: Any, source: Index, shape: Index | None = None) -> Map:
        key = self.key(op, source)
        self.unvouched.discard(key)
        if key not in self._ops:
            self._ops[key] = made = self.map(self.numbers(self._rank()) if shape is None else shape)
            self.holds(made.reach <= self.size(source), *(extent > 0 for extent in source))
        if shape is not None:
            self.holds(same(self._ops[key].shape, shape))
        return self._ops[key]  # type: ignore[no-any-return]

    def factors(
        self, op: Any, lhs: Index, rhs: Index, shape: Index | None = None, order: Order | None = None
    ) -> tuple[Map, Map]:
        return self.product(op, lhs, rhs, shape)[1]

    def product(self, op: Any, lhs: Index, rhs: Index, shape: Index | None = None) -> tuple[Index, tuple[Map, Map]]:
        """Its result's shape too."""
        key = self.key(op, lhs, rhs)
        self.unvouched.discard(key)
        if key not in self._ops:
            shape = self.numbers(self._rank()) if shape is None else shape
            full = (*shape, *self.numbers(1))
            self._ops[key] = shape, (self.map(full), self.map(full))
            for made, source in zip(self._ops[key][1], (lhs, rhs), strict=True):
                self.holds(made.reach <= self.size(source), *(extent > 0 for extent in source))
        return self._ops[key]  # type: ignore[no-any-return]
