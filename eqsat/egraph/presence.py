"""Whether a rule could match at all. Declaring one costs egglog a millisecond, and most never match in a program."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from egglog import bindings

from eqsat.egraph import schema
from eqsat.egraph.codec import Codec
from eqsat.egraph.operation_tests import Test, operation_test
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.screening import Screen, Screening, screens
from eqsat.egraph.trying import Attempt, attempts
from eqsat.egraph.values import Value


@dataclass(frozen=True, eq=False)
class Label:
    """A table's nodes, or those of a wider label that have in a column this text, or one that passes this test."""

    table: str
    wider: "Label | None" = None
    column: int = 0
    text: str | Test = ""


@dataclass(frozen=True, eq=False)
class Need:
    """Some node of one label must have a node of another in a column. Without a child, it need only exist."""

    parent: Label
    column: int = 0
    child: Label | None = None


_RETRIES = (3, 9, 27)

type Hurdle = Need | Screen | Attempt

# Equal ones are made once, so that they hash by identity: hundreds are looked up in each iteration.
_make_label, _make_need = functools.cache(Label), functools.cache(Need)


class Waiting:
    """Rules that cannot match yet. Many lack the same thing, so each waits in the queue of the first that it lacks."""

    def __init__(self, rewrites: Iterable[tuple[Rule, Rewrite]], codec: Codec) -> None:
        self._codec, self._screening = codec, Screening(codec)
        self._rewrites = list(rewrites)
        self._tried: dict[Attempt, list[object]] = {}  # what each last found nothing in
        self._releases = 0
        self._queues: dict[Hurdle, list[tuple[int, int]]] = {}  # a rewrite's place, and the needs it has passed
        for place, (_, rewrite) in enumerate(self._rewrites):
            self._queues.setdefault(_needs(rewrite)[0], []).append((place, 1))

    def release(self, is_last: bool = False) -> list[tuple[Rule, Rewrite]]:
        """Those that the e-graph now has everything for, in the order that they were given.

        Other rules seldom give plain arithmetic a new match, so it is looked for ever more rarely, and last of all.
        """
        self._releases += 1
        is_due = is_last or self._releases in _RETRIES
        present, catch_up = _Presence(self._codec), functools.cache(self._screening.catch_up)

        @functools.cache
        def has(need: Hurdle) -> bool:
            if isinstance(need, Need):
                return present.has(need)
            if isinstance(need, Attempt):
                return (is_due or need not in self._tried) and self._finds_a_match(need, present)
            return not catch_up(need.table) or self._screening.admits(need)

        ready = []
        for met in list(filter(has, [each for each in self._queues if not is_last or each in self._tried])):
            for place, passed in self._queues.pop(met):
                for count, need in enumerate(islice(_hurdles(self._rewrites[place][1]), passed, None), passed + 1):
                    if not has(need):
                        self._queues.setdefault(need, []).append((place, count))
                        break
                else:
                    ready.append(place)
        return [self._rewrites[place] for place in sorted(ready)]

    def _finds_a_match(self, attempt: Attempt, present: "_Presence") -> bool:
        labels = _narrow_labels(attempt)
        rows = [present.rows(label) for label in labels]
        seen: list[object] = [*rows, attempt.constants and self._codec.sizes["known"]]
        if self._tried.get(attempt) == seen:
            return False
        self._tried[attempt] = seen
        known = functools.partial(present.column, _make_label("known"), 0)
        return all(rows) and attempt.finds_a_match(rows[0], list(map(present.by_class, labels[1:])), known, self._codec)


def _hurdles(rewrite: Rewrite) -> Iterator[Hurdle]:
    yield from _needs(rewrite)
    yield from screens(rewrite)
    yield from attempts(rewrite)


@functools.lru_cache(maxsize=4096)
def _needs(rewrite: Rewrite) -> tuple[Need, ...]:
    """The quickest to look for come first."""
    constants = {guard.arguments[0].key for guard in rewrite.guards.values() if guard.head == "known"}
    tables, labels, links = [], [], []
    terms = [rewrite.lhs, *rewrite.given]
    for term in terms:
        if term.kind:
            tables.append(_make_need(_make_label(schema.table(term.kind))))
            labels.append(_make_need(_label(term)))
            for column, child in enumerate(term.arguments):
                if isinstance(child, Value) and (child.kind or child.key in constants):
                    links.append(_make_need(_label(term), column, _label(child)))
                    terms.append(child)
    return tuple(dict.fromkeys(tables + labels + links or [Need(Label("typed"))]))


@functools.lru_cache(maxsize=4096)
def _narrow_labels(attempt: Attempt) -> list[Label]:
    """Guards may say which operations a node can have."""
    labels = []
    for term in attempt.terms:
        wider, test = _label(term), operation_test(term, attempt.rewrite)
        labels.append(_make_label(wider.table, wider, len(term.arguments) - 2, test) if test else wider)
    return labels


def _label(term: Value) -> Label:
    label = _make_label(schema.table(term.kind) if term.kind else "known")
    for column, each in enumerate(term.arguments):
        if each.role == "literal" and each.sort == "String":
            label = _make_label(label.table, label, column, each.head[1:-1])
    return label


class _Presence:
    """Answers for the e-graph as it is now, reading only the tables that it is asked about."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._rows: dict[str, list[list[bindings.Value]]] = {}
        self._groups: dict[tuple[Label, int], dict[str, list[list[bindings.Value]]]] = {}
        self._columns: dict[tuple[Label, int], set[bindings.Value]] = {}
        self._classes: dict[Label, dict[bindings.Value, list[list[bindings.Value]]]] = {}

    def has(self, need: Need) -> bool:
        if need.child is None:
            return bool(self.rows(need.parent) if need.parent.wider else self._codec.sizes[need.parent.table])
        classes = self.column(need.child, 0 if need.child.table == "known" else -1)
        return not classes.isdisjoint(self.column(need.parent, need.column))

    def column(self, label: Label, column: int) -> set[bindings.Value]:
        if (label, column) not in self._columns:
            self._columns[label, column] = {row[column] for row in self.rows(label)}
        return self._columns[label, column]

    def rows(self, label: Label) -> list[list[bindings.Value]]:
        """Each with its output last."""
        if label.wider:
            groups = self.by_text(label.wider, label.column)
            if isinstance(label.text, str):
                return groups.get(label.text, [])
            return [row for text, rows in groups.items() if label.text(text) for row in rows]
        if label.table not in self._rows:
            frozen = self._codec.tables[label.table].rows
            self._rows[label.table] = [[*row.inputs, row.output] for row in frozen if not row.subsumed]
        return self._rows[label.table]

    def by_class(self, label: Label) -> dict[bindings.Value, list[list[bindings.Value]]]:
        if label not in self._classes:
            groups = self._classes[label] = {}
            for row in self.rows(label):
                groups.setdefault(row[-1], []).append(row)
        return self._classes[label]

    def by_text(self, label: Label, column: int) -> dict[str, list[list[bindings.Value]]]:
        if (label, column) not in self._groups:
            groups: dict[bindings.Value, list[list[bindings.Value]]] = {}
            for row in self.rows(label):
                groups.setdefault(row[column], []).append(row)
            self._groups[label, column] = {self._codec.decode("String", text): rows for text, rows in groups.items()}
        return self._groups[label, column]
