"""Reads egglog's tables back as a Snapshot."""

from collections.abc import Iterable

from egglog import bindings

from eqsat.egraph import schema
from eqsat.egraph.codec import Codec
from eqsat.egraph.compiler import Row
from eqsat.egraph.numbering import Numbering
from eqsat.egraph.snapshot import Node, Snapshot
from eqsat.ir import STATE, Kind, Type


class Frozen:
    """One reading of the e-graph. Lists of operands are flattened away, and have no class."""

    def __init__(self, codec: Codec, numbering: Numbering) -> None:
        self.codec, self.numbering = codec, numbering
        self.tables = codec.tables
        self.links = {row.output: row.inputs for row in self.rows(schema.Link)}
        self.numbers: dict[bindings.Value, int] = {}
        self._kinds: dict[tuple[object, ...], Kind] = {}

    def rows(self, kind: type[Kind]) -> list[bindings.FrozenRow]:
        return self.tables[schema.table(kind)].rows

    def number(self, value: bindings.Value) -> int:
        return self.numbers.setdefault(value, len(self.numbers))

    def node(self, kind: type[Kind], columns: list[bindings.Value]) -> Node:
        count = schema.value_columns(kind)
        values, key = columns[:count], (kind, *columns[count:])
        if key not in self._kinds:
            self._kinds[key] = self.codec.decode_kind(kind, columns[count:])
        if kind.variadic:
            rest = values.pop()
            while rest in self.links:
                item, rest = self.links[rest]
                values.append(item)
        state = None if kind.memory == "none" else self.number(values.pop(0))
        return Node(self._kinds[key], tuple(map(self.number, values)), state)

    def nodes(self, kinds: Iterable[type[Kind]]) -> list[tuple[int, Node]]:
        return [(self.number(row.output), self.node(kind, row.inputs)) for kind in kinds for row in self.rows(kind)]

    def traced(self, rows: Iterable[Row], columns: list[bindings.Value]) -> tuple[tuple[int, Node], ...]:
        """The nodes whose columns and outputs a trace recorded one after another. Consumes `columns`."""
        found = []
        for kind, variables in rows:
            *inputs, output = (columns.pop(0) for _ in variables)
            if kind not in (schema.Link, schema.End):
                found.append((self.number(output), self.node(kind, inputs)))
        return tuple(found)

    def snapshot(self) -> Snapshot:
        numbered = {self.codec.graph.value_to_i64(row.inputs[0]): row.output for row in self.tables["Numbered"].rows}
        classes = [self.number(numbered[number]) for number in range(len(self.numbering.types))]
        found = self.nodes(kind for kind in schema.tabled_kinds() if kind not in (schema.Link, schema.End))
        nodes: list[list[Node]] = [[] for _ in self.numbers]
        for eclass, node in found:
            nodes[eclass].append(node)
        types = [STATE] * len(nodes)  # a state that a rule made is the one thing without a row
        decoded: dict[tuple[bindings.Value, ...], Type] = {}
        for row in self.tables["typed"].rows:
            value, *columns, _ = row.inputs
            key = tuple(columns)
            if key not in decoded:
                decoded[key] = self.codec.decode_type(columns)
            types[self.numbers[value]] = decoded[key]
        return Snapshot(nodes, types, [scope.renumbered(classes) for scope in self.numbering.scopes], classes)
