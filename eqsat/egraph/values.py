"""The sorts of a rule's variables and terms. `term_of` derives any kind's term, and asks Python for its type."""

from collections.abc import Callable
from itertools import batched, starmap
from typing import Any, NamedTuple, Self

from eqsat.egraph import schema
from eqsat.egraph.codec import type_from_columns
from eqsat.egraph.computed import Interned, computed
from eqsat.egraph.expressions import (
    Condition,
    Expr,
    Int,
    Ints,
    IntsLike,
    Text,
    TextLike,
    integer,
    ints,
    text,
)
from eqsat.ir import TUPLE, IllTyped, Kind, Shape, Type

type TypeOf = Callable[[], tuple[TextLike, TextLike, IntsLike]]


class Value(Expr):
    """A pattern variable, or a term whose `arguments` are its table's columns."""

    sort = "Value"
    kind: type[Kind] | None = None
    type_of: TypeOf | None = None  # container, element and shape; states and lists have none

    @property
    def container(self) -> Text:
        return Text("container-of", self)

    @property
    def element(self) -> Text:
        return Text("element-of", self)

    @property
    def shape(self) -> Ints:
        return Ints("shape-of", self)

    @property
    def rank(self) -> Int:
        return self.shape.length

    @property
    def is_constant(self) -> Condition:
        """Only as a guard of its own, like `is_contiguous` and `==`."""
        return Condition("known", self)

    @property
    def is_contiguous(self) -> Condition:
        return Condition("contiguous", self)

    def __eq__(self, other: "Value") -> Condition:  # type: ignore[override]
        return Condition("same_value", self, other)

    def __ne__(self, other: "Value") -> Condition:  # type: ignore[override]
        return ~(self == other)


class State(Value):
    """All of memory, between two effects."""


class Values(Value):
    """A list of operands."""


class Operands(tuple[Value, ...]):
    """As a rule's parameter, stands for one, two and three operands in turn."""


class Operation(NamedTuple):
    """An elementwise operation or a cast, with the element type that it gives."""

    name: Text
    element: Text

    @classmethod
    def variable(cls, name: str) -> Self:
        return cls(Text.variable(name), Text.variable(f"{name}_element"))


class Window(NamedTuple):
    """Where a load or store touches its buffer; see `ops.Access`."""

    indices: Values
    scales: Ints
    offsets: Ints
    strides: Ints
    sizes: Ints

    @classmethod
    def variable(cls, name: str) -> Self:
        numbers = (Ints.variable(f"{name}_{field}") for field in cls._fields[1:])
        return cls(Values.variable(f"{name}_indices"), *numbers)


def term[V: Value](sort: type[V], kind: type[Kind], *columns: Expr, type_of: TypeOf | None = None) -> V:
    if [column.sort for column in columns] != schema.column_sorts(kind):
        raise TypeError(f"{kind.name} takes {', '.join(schema.column_sorts(kind))}, not {columns}")
    made = sort(kind.name, *columns)
    made.kind, made.type_of = kind, type_of
    return made


def term_of(kind: type[Kind]) -> Callable[..., Value]:
    """The function that makes this kind's term from its operands, and then its attributes by position or by name."""
    sorts = schema.attribute_sorts(kind)

    def inferred(*columns: Any) -> Type | None:
        attributes, types = columns[: len(sorts)], columns[len(sorts) :]
        try:
            results = kind(*attributes).infer(tuple(starmap(type_from_columns, batched(types, 3))))
        except IllTyped:
            return None
        return results[0] if len(results) == 1 else TUPLE

    infer = computed(Interned)(inferred)

    def make(*arguments: Any, **named: Any) -> Value:
        count = schema.value_columns(kind)
        values, given = arguments[:count], arguments[count:]
        if named.keys() != set(list(sorts)[len(given) :]):
            raise TypeError(f"{kind.name} has the attributes {', '.join(sorts)}")
        given += tuple(named[name] for name in list(sorts)[len(given) :])
        attributes = [_COLUMNS[sort](each) for sort, each in zip(sorts.values(), given, strict=True)]

        def type_of() -> tuple[Text, Text, Ints]:
            operands = [each for value in values if not isinstance(value, State) for each in _listed(value)]
            type = infer(*attributes, *(field for x in operands for field in (x.container, x.element, x.shape)))
            return _container(type), _element(type), _shape(type)

        if kind.memory == "write":
            return term(State, kind, *values, *attributes)
        return term(Value, kind, *values, *attributes, type_of=type_of)

    return make


def _listed(value: Value) -> list[Value]:
    """The items of a list that is written out, or else the value itself."""
    if value.kind is schema.Link:
        first, rest = value.arguments
        assert isinstance(first, Value) and isinstance(rest, Value)
        return [first, *_listed(rest)]
    return [] if value.kind is schema.End else [value]


_COLUMNS: dict[str, Callable[[Any], Expr]] = {"i64": integer, "String": text, "Ints": ints, "Interned": lambda x: x}


@computed(Text)
def _container(type: Type) -> str:
    return type.container + type.layout


@computed(Text)
def _element(type: Type) -> str:
    return type.element


@computed(Ints)
def _shape(type: Type) -> Shape:
    return type.shape
