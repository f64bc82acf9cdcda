"""Whether a rule could match at all. Declaring one costs egglog a millisecond, and most never match in a program."""

import functools
from typing import NamedTuple

from egglog import bindings

from eqsat.egraph import schema
from eqsat.egraph.codec import Codec
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.terms import Value
from eqsat.ir import Kind


class Label(NamedTuple):
    table: str
    texts: tuple[tuple[int, str], ...] = ()  # the columns that a pattern fixes


class Link(NamedTuple):
    """Some node of one label must have a node of another in a column. Without a child, it need only exist."""

    parent: Label
    column: int = 0
    child: Label | None = None


class Needs(NamedTuple):
    kinds: frozenset[type[Kind]]
    links: tuple[Link, ...]


@functools.lru_cache(maxsize=4096)
def needs(rewrite: Rewrite) -> Needs:
    constants = {guard.arguments[0].key for guard in rewrite.guards.values() if guard.head == "known"}
    kinds, links = set(), []
    terms = [rewrite.lhs, *rewrite.given]
    for term in terms:
        if term.kind:
            kinds.add(term.kind)
            links += [Link(_label(term))] if _label(term).texts else []
            for column, child in enumerate(term.arguments):
                if isinstance(child, Value) and (child.kind or child.key in constants):
                    links.append(Link(_label(term), column, _label(child)))
                    terms.append(child)
    return Needs(frozenset(kinds), tuple(links))


def _label(term: Value) -> Label:
    if term.kind is None:
        return Label("known")
    literals = ((at, each) for at, each in enumerate(term.arguments) if each.role == "literal")
    return Label(
        schema.table(term.kind), tuple((at, each.head[1:-1]) for at, each in literals if each.sort == "String")
    )


class Presence:
    """Answers for the e-graph as it is now, reading only the tables that it is asked about."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._rows: dict[Label, list[list[bindings.Value]]] = {}
        self._columns: dict[tuple[Label, int], set[bindings.Value]] = {}

    def has(self, link: Link) -> bool:
        if link.child is None:
            return bool(self.rows(link.parent))
        classes = self.column(link.child, 0 if link.child.table == "known" else -1)
        return not classes.isdisjoint(self.column(link.parent, link.column))

    def column(self, label: Label, column: int) -> set[bindings.Value]:
        if (label, column) not in self._columns:
            self._columns[label, column] = {row[column] for row in self.rows(label)}
        return self._columns[label, column]

    def rows(self, label: Label) -> list[list[bindings.Value]]:
        """Each with its output last."""
        if label not in self._rows:
            if label.texts:
                column, text = label.texts[-1]
                rows = self.rows(Label(label.table, label.texts[:-1]))
                wanted = {each for each in {row[column] for row in rows} if self._codec.decode("String", each) == text}
                self._rows[label] = [row for row in rows if row[column] in wanted] if wanted else []
            else:
                frozen = self._codec.tables[label.table].rows
                self._rows[label] = [[*row.inputs, row.output] for row in frozen if not row.subsumed]
        return self._rows[label]
