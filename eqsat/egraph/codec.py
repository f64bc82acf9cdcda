"""Kinds and types to egglog's columns, and its rows back."""

import functools
import re
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from egglog import bindings

from eqsat.egraph import schema
from eqsat.ir import Kind, Shape, Type

_PLAIN = re.compile(r"[A-Za-z!][\w.!,-]*( [\w.,-]+)*", re.ASCII)


class Codec:
    """Text that could mean anything to egglog never reaches it: it is replaced by a number, like all other objects."""

    def __init__(self, graph: bindings.EGraph) -> None:
        self.graph = graph
        self.texts: dict[str, str] = {}  # the user's text, by what egglog knows it as
        self.transcript: list[str] = []  # every command so far
        self.inputs: dict[str, Callable[[], Iterable[Iterable[str]]]] = {}  # the rows that came from files, by table
        self._numbers: dict[Hashable, int] = {}
        self.objects: list[Any] = []
        self._decoded: dict[str, dict[bindings.Value, Any]] = {"i64": {}, "String": {}, "Ints": {}, "Interned": {}}

    @functools.cached_property
    def tables(self) -> dict[str, bindings.FrozenFunction]:
        """One reading of the e-graph, which serves until `run` changes it."""
        return self.graph.freeze().functions

    @functools.cached_property
    def sizes(self) -> dict[str, int]:
        [printed] = self.graph.parse_and_run_program("(print-size)")
        assert isinstance(printed, bindings.PrintAllFunctionsSize)
        return dict(printed.sizes)

    def run(self, commands: str) -> list[Any]:
        self.__dict__.pop("tables", None)
        self.__dict__.pop("sizes", None)
        self.transcript.append(commands)
        return self.graph.parse_and_run_program(commands)

    def plain_rows(self, table: str) -> list[tuple[int | str | Shape, ...]]:
        """Those of a table without classes. Unlike `tables`, this does not copy the whole e-graph."""
        [printed] = self.graph.parse_and_run_program(f"(print-function {table})")
        assert isinstance(printed, bindings.PrintFunctionOutput)
        terms: Any = printed.termdag
        plain: list[Any] = []
        for term in map(terms.get, range(terms.size())):  # each comes after its arguments
            is_call = isinstance(term, bindings.TermApp)
            plain.append(tuple([plain[each] for each in term.args]) if is_call else term.value.value)
        return [plain[row] for row, _ in printed.terms]

    def intern(self, thing: Hashable) -> int:
        if thing not in self._numbers:
            self._numbers[thing] = len(self.objects)
            self.objects.append(thing)
        return self._numbers[thing]

    def text(self, text: str) -> str:
        safe = text if len(text) < 80 and _PLAIN.fullmatch(text) else f"#{self.intern(text)}"
        self.texts[safe] = text
        return safe

    def type_columns(self, type: Type) -> tuple[str, str, Shape, int]:
        return self.text(type.container + type.layout), self.text(type.element), type.shape, int(type.is_static)

    def columns(self, kind: Kind) -> list[int | str | Shape]:
        sorts = schema.attribute_sorts(type(kind))
        return [self.encode(sort, getattr(kind, name)) for name, sort in sorts.items()]

    def encode(self, sort: str, value: Any) -> int | str | Shape:
        if sort == "String":
            return self.text(value)
        return tuple(value) if sort == "Ints" else self.intern(value) if sort == "Interned" else int(value)

    def term(self, kind: Kind, *operands: str) -> str:
        return f"({' '.join([schema.table(type(kind)), *operands, *map(literal, self.columns(kind))])})"

    def decode(self, sort: str, value: bindings.Value) -> Any:
        known = self._decoded[sort]
        if value not in known:
            known[value] = self._decode(sort, value)
        return known[value]

    def _decode(self, sort: str, value: bindings.Value) -> Any:
        if sort == "Ints":
            return tuple(map(self.graph.value_to_i64, self.graph.value_to_vec(value)))
        return self.restored(sort, (self.graph.value_to_string if sort == "String" else self.graph.value_to_i64)(value))

    def restored(self, sort: str, column: Any) -> Any:
        """Undoes `encode`."""
        if sort == "String":
            return self.texts.get(column, column)
        return self.objects[column] if sort == "Interned" else column

    def decode_kind[K: Kind](self, kind: type[K], attributes: list[bindings.Value]) -> K:
        return kind(*map(self.decode, schema.attribute_sorts(kind).values(), attributes))

    def decode_type(self, *columns: bindings.Value) -> Type:
        return type_from_columns(*map(self.decode, ("String", "String", "Ints"), columns))


def type_from_columns(container: str, element: str, shape: Shape) -> Type:
    name, comma, layout = container.partition(",")
    return Type(name, element, shape, comma + layout)


def literal(column: int | str | Shape) -> str:
    if isinstance(column, tuple):
        return f"(vec-of {' '.join(map(str, column))})" if column else "(vec-empty)"
    return f'"{column}"' if isinstance(column, str) else str(column)
