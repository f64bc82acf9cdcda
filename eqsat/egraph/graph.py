"""One unit's e-graph, and the rules that run on it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from egglog import bindings

from eqsat.egraph import schema
from eqsat.egraph.analysis import Analysis
from eqsat.egraph.codec import Codec
from eqsat.egraph.compiler import Compiled, compile_rewrite
from eqsat.egraph.freezing import Frozen
from eqsat.egraph.loading import load
from eqsat.egraph.numbering import Numbering
from eqsat.egraph.presence import Waiting
from eqsat.egraph.primitives import Definition, Table
from eqsat.egraph.requests import Desk
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.snapshot import Firing, Node, Snapshot
from eqsat.ir import Block, Kind, ops

type Folder = Callable[[Kind, list[ops.Source]], ops.Source | None]
type Work = dict[str, tuple[int, float]]  # matches and seconds, by rule


class Graph:
    """egglog spends time on each rule in each iteration, so a rule is declared only once it could match."""

    def __init__(self, unit: Block | Numbering, trace: bool = False) -> None:
        self._egglog = bindings.EGraph(no_decomp=True)  # our queries are too small to gain from decomposing
        self._codec = Codec(self._egglog)
        self.numbering = unit if isinstance(unit, Numbering) else Numbering(unit)
        self._analysis = Analysis(self.numbering, self._codec)
        self._trace = trace
        self._is_static = all(type.is_static for type in set(self.numbering.types))
        self._waiting: dict[str, Waiting] = {}
        self._declared: list[tuple[Rule, Compiled]] = []
        self._first: dict[str, list[str]] = {}  # by ruleset, those that run to their end before each iteration
        self._desks: list[Desk] = []
        self._defined: set[str] = set()
        self._filled: dict[Table, int] = {}  # how many of the codec's texts each holds
        self._asked: set[tuple[Kind, tuple[ops.Source, ...]]] = set()
        self._iteration = 0
        self._run(schema.declarations() + "(ruleset answers) (ruleset stamps) (function clock () i64 :merge new)")
        load(self.numbering, self._codec)

    @property
    def codec(self) -> Codec:
        return self._codec

    @property
    def declared_rules(self) -> list[Rule]:
        """By the numbers that egglog knows them as."""
        return [rule for rule, _ in self._declared]

    def _run(self, commands: str) -> list[Any]:
        return self._codec.run(commands)

    def add(self, ruleset: str, rewrites: Iterable[tuple[Rule, Rewrite]], match_limit: int, after: str = "") -> None:
        """A rule with more matches than the limit sits out some iterations, so that it cannot starve the others.

        The rules that always run in the ruleset that this one comes `after` go on running.
        """
        groups: dict[str, list[tuple[Rule, Rewrite]]] = {ruleset: []}
        for rule, rewrite in self._analysis.usable(rewrites):
            turn = "always" if rewrite.collapses else rewrite.turn
            groups.setdefault(f"{ruleset}-{turn}" if turn in ("always", "first") else ruleset, []).append(
                (rule, rewrite)
            )
        self._waiting |= {name: Waiting(group, self._codec) for name, group in groups.items()}
        first = (f"{after}-always", f"{ruleset}-always", f"{ruleset}-first")
        self._first[ruleset] = [name for name in first if name in self._waiting]
        self._run("".join(f"(ruleset {name})" for name in groups))
        self._run(f"(let-scheduler {ruleset}-turns (back-off :match-limit {match_limit}))")

    def size(self) -> int:
        counts = self._codec.sizes
        return sum(counts[schema.table(kind)] for kind in schema.tabled_kinds())

    def step(
        self, ruleset: str, folder: Folder, is_spent: Callable[[], bool] = lambda: False, counts: bool = True
    ) -> tuple[bool, Work]:
        """One iteration. Gives whether nothing is left to do, and each rule's matches and seconds."""
        self._iteration += counts
        work: Work = {}
        # Nodes that do nothing go first, before any other rule can build on them.
        first = self._first[ruleset]
        self._settle(first, folder, is_spent, work)
        self._declare_what_can_match(ruleset)
        is_done = not self._round([ruleset], False, folder, work)
        is_done = is_done and not sum(self._declare_what_can_match(each, is_last=True) for each in (*first, ruleset))
        return is_done and not is_spent(), work

    def settle(self, ruleset: str, folder: Folder) -> Work:
        """A round of the rules that go first, which makes the most of an iteration that no other follows."""
        work: Work = {}
        self._settle(self._first[ruleset], folder, lambda: True, work)
        return work

    def _settle(self, rulesets: list[str], folder: Folder, is_spent: Callable[[], bool], work: Work) -> None:
        """Looking for rules to declare reads the whole e-graph, so it waits until those declared have run out."""
        sum(map(self._declare_what_can_match, rulesets))
        while rulesets:
            changed = False
            while self._round(rulesets, True, folder, work):
                if is_spent():
                    return
                changed = True
            if not (changed and sum(map(self._declare_what_can_match, rulesets))):
                return

    def _round(self, rulesets: list[str], to_the_end: bool, folder: Folder, work: Work) -> bool:
        """Runs the rules once, and answers what they ask. Gives whether there may be more to do."""
        runs = (f"(saturate {name})" if to_the_end else f"(run-with {name}-turns {name})" for name in rulesets)
        reports = [self._run(f"(run-schedule {' '.join(runs)})")[0].report]
        goes_on = reports[0].updated if to_the_end else not reports[0].can_stop
        if goes_on and self._desks:
            answers = [command for desk in self._desks for command in desk.answers()]
            reports.append(self._run("\n".join([*answers, "(run-schedule (run answers))"]))[0].report)
        if self._trace:
            self._run(f"(set (clock) {self._iteration}) (run stamps 1)")
        folds = False
        for report in reports:
            seconds = report.search_and_apply_time_per_rule
            for name, matches in report.num_matches_per_rule.items():
                if matches and name.isdigit():
                    rule, compiled = self._declared[int(name)]
                    before = work.get(rule.name, (0, 0.0))
                    work[rule.name] = before[0] + matches, before[1] + seconds[name].total_seconds()
                    folds |= compiled.is_fold
        return (folds and self._fold(folder)) or goes_on

    def _declare_what_can_match(self, ruleset: str, is_last: bool = False) -> bool:
        commands: list[str] = []
        texts = self._codec.texts
        released = self._waiting[ruleset].release(is_last)
        for rule, rewrite in released:
            compiled = compile_rewrite(rewrite, rule.name, self._is_static)
            for definition in compiled.definitions:
                self._define(definition, commands)
            for table in compiled.tables:
                if table not in self._filled:
                    self._filled[table] = 0
                    commands.append(f"(function {table.name} (String) i64 :no-merge)")
            texts.update({text: text for text in compiled.texts})
            number = len(self._declared)
            self._declared.append((rule, compiled))
            actions = compiled.actions + (self._recorder(number, compiled, commands) if self._trace else "")
            if compiled.request:
                self._desks.append(Desk(number, compiled.request, actions, self._codec))
                commands.append(self._desks[-1].first_half(compiled.query, ruleset))
            else:
                commands.append(f'(rule ({compiled.query}) ({actions}) :ruleset {ruleset} :name "{number}")')
        for table, filled in self._filled.items():
            if filled < len(texts):
                rows = ((safe, table.lookup(text)) for safe, text in list(texts.items())[filled:])
                commands += [f'(set ({table.name} "{safe}") {int(value)})' for safe, value in rows if value is not None]
                self._filled[table] = len(texts)
        if commands:
            self._run("\n".join(commands))
        return bool(released)

    def _define(self, definition: Definition, commands: list[str]) -> None:
        if definition.name not in self._defined:
            self._defined.add(definition.name)
            for used in definition.uses:
                self._define(used, commands)
            commands.append(definition.text)

    def _recorder(self, number: int, compiled: Compiled, commands: list[str]) -> str:
        """Declares a table of the rule's firings, stamped with their iterations. Gives the action that fills it."""
        rows = compiled.matched + compiled.made
        sorts = " ".join(sort for kind, _ in rows for sort in (*schema.column_sorts(kind), "Value"))
        columns = " ".join(f"c{column}" for column in range(len(sorts.split())))
        commands.append(
            f"(relation fired-{number} ({sorts})) (function stamp-{number} ({sorts}) i64 :merge (min old new))"
            f"(rule ((fired-{number} {columns}) (= now (clock)))"
            f"((set (stamp-{number} {columns}) now)) :ruleset stamps)"
        )
        return f"(fired-{number} {' '.join(variable for _, variables in rows for variable in variables)})"

    def _fold(self, folder: Folder) -> bool:
        answers = []
        for kind, operands in Frozen(self._codec, self.numbering).requests():
            if (kind, operands) not in self._asked:
                self._asked.add((kind, operands))
                if answer := folder(kind, list(operands)):
                    constant = self._codec.term(answer)
                    answers.append(f"(union {self._term(kind, operands)} {constant}) (known {constant})")
        if answers:
            self._run("\n".join(answers))
        return bool(answers)

    def _term(self, kind: Kind, operands: tuple[ops.Source, ...]) -> str:
        terms = list(map(self._codec.term, operands))
        rest = terms[kind.arity :]
        listed = "".join(f"({schema.table(schema.Link)} {term} " for term in rest)
        listed += self._codec.term(schema.End()) + ")" * len(rest)
        return self._codec.term(kind, *terms[: kind.arity], *([listed] if kind.variadic else []))

    def snapshot(self, written: Snapshot | None = None) -> Snapshot:
        """`written` is an earlier snapshot, whose nodes count as the input's own. Without one, all do."""
        snapshot = self._snapshot()
        return replace(snapshot, written=frozenset(_carried(written or snapshot, snapshot)))

    def snapshot_unfused(self) -> Snapshot:
        """With only the nodes that were loaded counting as the input's own."""
        snapshot = self._snapshot()
        return replace(snapshot, written=frozenset(self.numbering.written(snapshot.classes)))

    def _snapshot(self) -> Snapshot:
        frozen = Frozen(self._codec, self.numbering)
        return replace(frozen.snapshot(), firings=self._firings(frozen) if self._trace else [])

    def _firings(self, frozen: Frozen) -> list[Firing]:
        firings = []
        for number, (rule, compiled) in enumerate(self._declared):
            for row in frozen.tables[f"stamp-{number}"].rows:
                columns = row.inputs
                matched, made = frozen.traced(compiled.matched, columns), frozen.traced(compiled.made, columns)
                iteration = self._egglog.value_to_i64(row.output)
                firings.append(Firing(rule.name, compiled.rewrite, iteration, matched, made))
        return sorted(firings, key=lambda firing: firing.iteration)


def _carried(earlier: Snapshot, later: Snapshot) -> Iterator[tuple[int, Node]]:
    """The earlier nodes that are made of the input's values, in the later classes."""
    now = dict(zip(earlier.classes, later.classes, strict=True))
    return (
        (now[eclass], node.renumbered(now))
        for eclass, nodes in enumerate(earlier.nodes)
        for node in nodes
        if eclass in now and _is_among(node, now)
    )


def _is_among(node: Node, classes: dict[int, int]) -> bool:
    return all(operand in classes for operand in node.operands) and (node.state is None or node.state in classes)
