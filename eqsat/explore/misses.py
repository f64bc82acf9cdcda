"""Why a rule did not fire: its nearest match, and what stood in the way."""

import itertools
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import NamedTuple

from eqsat.api.result import Result
from eqsat.derivation.notation import call, op_name, short_type
from eqsat.derivation.patterns import Pattern, children_of, patterns_of
from eqsat.egraph import schema
from eqsat.egraph.expressions import Expr
from eqsat.egraph.graph import Graph
from eqsat.egraph.rules import NUMERICS, Rewrite, Rule
from eqsat.egraph.saturation import Saturated
from eqsat.egraph.scheduling import LIMIT
from eqsat.egraph.snapshot import Node, Snapshot
from eqsat.egraph.terms import Value
from eqsat.explore.displays import guard_text
from eqsat.explore.naming import class_names, node_text, useful_members
from eqsat.explore.rules import used_rules
from eqsat.explore.subject import egraphs_of
from eqsat.explore.view import Line, Rows, View, code, counted, title
from eqsat.interpret.folding import fold
from eqsat.ir import EqsatError
from eqsat.mlir.names import names_in
from eqsat.rulesets import default_rules, with_spellings
from eqsat.rulesets.schedule import schedule

type Nodes = dict[int, tuple[int, Node]]  # what each term of a pattern matched, by its key

_MAX_TRIED = 200  # partial matches from one root


class Miss(NamedTuple):
    """The nearest match of a rule in one e-graph."""

    function: str
    term: str
    variables: dict[str, str]
    failed_guards: tuple[str, ...]
    reason: str


def why_not(result: Result, rule: Rule | str) -> Rows[Miss]:
    """Why `rule` had no part in the result. It may be a rule that the saturation did not have."""
    saturation = egraphs_of(result)
    if isinstance(rule, str):
        if not any(rule == each.name or rule in each.former_names for each in saturation.rules):
            raise EqsatError(f"the saturation had no rule named {rule!r}")
        rule = saturation.rules[rule]
    graphs = [each.saturated for rounds in result._histories for each in rounds]
    is_present = any(each is rule for each in saturation.rules)
    matches = sum(step.work[rule.name][0] for each in graphs for step in each.iterations if rule.name in step.work)
    if is_present and matches:
        outcome = (
            "and the derivation of the result uses it."
            if rule.name in used_rules(result)
            else f"but the result does without it: what it made was no cheaper on {result._target.name}, could not be "
            "emitted, or was reached another way. `egraph` shows the costs."
        )
        return Rows([], title(f"{rule.name} did fire"), Line(f"It matched {counted(matches, 'time')}, {outcome}"))
    barred = []
    if not is_present:
        barred.append("It was not among the rules of this saturation.")
    if rule.dialects and not rule.dialects & saturation.program.dialects:
        barred.append(f"It is only for programs in {', '.join(sorted(rule.dialects))}.")
    if NUMERICS.index(rule.numerics) > NUMERICS.index(saturation.numerics):
        barred.append(f"It needs numerics={rule.numerics!r}, and this saturation had {saturation.numerics!r}.")
    found = [each for saturated in graphs for each in _misses(result, saturated, rule)]
    nearest = [min(found, key=lambda each: each[0])[1]] if found else []
    roots = dict.fromkeys(_wanted(rewrite.lhs) for rewrite in rule.rewrites)
    absent = Line("" if found else f"The e-graph has no {' or '.join(roots)} for it to start from.")
    return Rows(nearest, title(f"{rule.name} did not fire"), *map(Line, barred), *map(_shown, nearest), absent)


def _shown(miss: Miss) -> View:
    lines = [miss.term, *(f"  {name} = {value}" for name, value in miss.variables.items())]
    return View(Line(f"The nearest match is in @{miss.function}:"), code("\n".join(lines)), Line(miss.reason))


def _misses(result: Result, saturated: Saturated, rule: Rule) -> Iterator[tuple[tuple[int, int], Miss]]:
    """Each rewrite's nearest match, with how far off it is. Guards are judged by egglog, one at a time."""
    probes = {each: _probes(each) for each in schedule.rewrites(rule, result._egraphs.program.dialects)}
    graphs: list[Graph] = []
    result._egraphs.retrace(saturated, graphs.append)
    _make_views(result, saturated, rule, graphs[-1])
    graphs[-1].add("probes", [(rule, probe) for each in probes.values() for probe in each.values()], 2**31)
    graphs[-1].step("probes", fold)
    snapshot = graphs[-1].snapshot()
    passed: dict[Rewrite, dict[tuple[tuple[int, Node], ...], None]] = {}
    for firing in snapshot.firings:
        passed.setdefault(firing.rewrite, {})[firing.matched] = None
    names = class_names(snapshot, names_in(result._egraphs.program).values)
    for rewrite, tests in probes.items():
        matcher = _Matcher(rewrite, snapshot, names)
        failures = {
            match: [test for test, probe in tests.items() if match not in passed.get(probe, ())]
            for match in passed.get(tests["(shape)"], ())
        }
        if failures:
            match = min(failures, key=lambda each: len(failures[each]))
            guards = tuple(name for name in failures[match] if name in rewrite.guards)
            nodes = dict(zip(matcher.keys, match, strict=False))
            distance, reason = (0, len(failures[match])), _reason(rewrite, guards, failures[match], saturated)
        elif partial := matcher.nearest():
            (nodes, reason), guards = partial, ()
            distance = 1, len(matcher.terms) - len(nodes)
        else:
            continue
        yield distance, Miss(saturated.unit.name, *matcher.described(nodes), guards, reason)


def _make_views(result: Result, saturated: Saturated, rule: Rule, graph: Graph) -> None:
    """A rule about views would have brought the rule that makes them, so it is judged as if that had run."""
    maker, rules = default_rules()["layout_is_view"], result._egraphs.rules
    has_run = saturated.iterations and maker in rules
    if not has_run and maker is not rule and maker in with_spellings([rule]) and maker.name not in rules.dropped:
        rewrites = schedule.rewrites(maker, result._egraphs.program.dialects)
        graph.add("views", [(maker, each) for each in rewrites], 2**31)
        graph.step("views", fold)


def _probes(rewrite: Rewrite) -> dict[str, Rewrite]:
    """Rewrites that merge nothing, and each ask one question of a match."""
    bare = Rewrite(rewrite.lhs, rewrite.lhs, given=rewrite.given, unknown_extents=True)
    whole = replace(rewrite, one_way=rewrite.rhs is not None, turn="each")
    guards = {name: replace(bare, guards={name: guard}) for name, guard in rewrite.guards.items()}
    return {"(shape)": bare, **guards, "(right side)": replace(whole, unknown_extents=True), "(static)": whole}


def _reason(rewrite: Rewrite, guards: tuple[str, ...], failed: list[str], saturated: Saturated) -> str:
    if guards:
        failures = " ".join(f"It fails the guard {guard_text(rewrite, name)}." for name in guards)
        is_true = all(name.startswith(LIMIT) for name in guards)
        return failures + " The rule is true without that, but is not thought worth trying here." * is_true
    if "(right side)" in failed:
        return "Every guard holds, but the right side's arithmetic fails: an index out of range, or a division by zero."
    if failed:
        return "Every guard holds, but a type has an unknown extent, and the rule is not marked even_if_dynamic()."
    stopped = f" Saturation stopped at its {saturated.stop_reason}." * (saturated.stop_reason != "saturated")
    return f"Every guard holds, so it would fire here.{stopped}"


def _wanted(term: Value) -> str:
    """The op that a term asks for."""
    assert term.kind
    columns = term.arguments[schema.value_columns(term.kind) :]
    operation = dict(zip([field.name for field in fields(term.kind)], columns, strict=True)).get("operation")
    return operation.head.strip('"') if operation is not None and operation.role == "literal" else term.kind.name


def _text(attribute: object) -> str:
    return str(list(attribute) if isinstance(attribute, tuple) else attribute)


class _Matcher:
    """Matches as much of a left side as it can, to say where the rest fails."""

    def __init__(self, rewrite: Rewrite, snapshot: Snapshot, names: list[str]) -> None:
        self.rewrite, self.snapshot, self.names = rewrite, snapshot, names
        self.members = useful_members(snapshot)
        self.lhs, _, _, self.keys = patterns_of(rewrite)
        self.values: dict[int, Value] = {}
        stack = [rewrite.lhs]
        for value in stack:
            self.values[value.key] = value
            stack += [column for column in value.arguments if isinstance(column, Value)]
        self.terms = {key for key in self.keys if key in self.values}

    def nearest(self) -> tuple[Nodes, str] | None:
        starts = ((eclass, node) for eclass, nodes in enumerate(self.members) for node in nodes)
        tries = (
            itertools.islice(self._descend(self.lhs, eclass, node, [], {}, {}), _MAX_TRIED)
            for eclass, node in starts
            if self._fits(self.lhs, node)
        )
        return max(itertools.chain.from_iterable(tries), key=lambda each: len(each[0]), default=None)

    def _fits(self, pattern: Pattern, node: Node) -> bool:
        term = self.values[pattern.key]
        if type(node.kind) is not term.kind or _wanted(term) not in (term.kind.name, op_name(node.kind)):
            return False
        listed = sum(child.is_list for child in pattern.children)
        spare = len(children_of(node)) - len(pattern.children) + listed
        return spare == 0 or (spare > 0 and listed > 0)

    def _attributes(self, key: int, node: Node) -> Iterator[tuple[str, Expr, object]]:
        columns = self.values[key].arguments[schema.value_columns(type(node.kind)) :]
        return zip(node.kind.attributes, columns, node.kind.attributes.values(), strict=True)

    def _descend(
        self,
        pattern: Pattern,
        eclass: int,
        node: Node,
        agenda: list[tuple[Pattern, tuple[int, ...]]],
        nodes: Nodes,
        bound: dict[int, object],
    ) -> Iterator[tuple[Nodes, str]]:
        nodes, bound = nodes | {pattern.key: (eclass, node)}, dict(bound)
        for name, column, value in self._attributes(pattern.key, node):
            if column.role == "literal" and column.head.strip('"') != str(value):
                yield nodes, f"The {op_name(node.kind)} has {name} {_text(value)}, and the rule needs {column!r}."
                return
            if column.role == "variable" and bound.setdefault(column.key, value) != value:
                yield nodes, f"The rule uses {column!r} twice: it is {_text(bound[column.key])}, then {_text(value)}."
                return
        agenda = [*pattern.paired(children_of(node)), *agenda]
        while agenda:
            (child, classes), *agenda = agenda
            term = self.values[child.key]
            if bound.setdefault(child.key, classes) != classes:
                yield nodes, f"The rule uses {term!r} twice, and the two values are not known to be equal."
                return
            if child.key in self.terms and child.key not in nodes:
                fitting = [each for each in self.members[classes[0]] if self._fits(child, each)]
                for each in fitting:
                    yield from self._descend(child, classes[0], each, agenda, nodes, bound)
                if not fitting:
                    forms = [node_text(each, self.names, self.snapshot.types) for each in self.members[classes[0]]]
                    known = " or ".join(forms[:3]) + f" or {counted(len(forms) - 3, 'other form')}" * (len(forms) > 3)
                    name = self.names[classes[0]]
                    yield nodes, f"The rule needs {name} to be a {_wanted(term)}, and it is {known or 'given'}."
                return
        others = "".join(f", or there is no {term!r} beside it" for term in self.rewrite.given)
        yield (
            nodes,
            f"The ops fit, but a computed attribute differs, or one of them does nothing and was retired{others}.",
        )

    def described(self, nodes: Nodes) -> tuple[str, dict[str, str]]:
        """The matched term, and what each variable stands for."""
        variables: dict[str, str] = {}

        def shown(pattern: Pattern, classes: tuple[int, ...]) -> list[str]:
            if pattern.key not in nodes:
                if pattern.key not in self.terms:
                    typed = (f"{self.names[each]} : {short_type(self.snapshot.types[each])}" for each in classes)
                    variables.setdefault(repr(self.values[pattern.key]), ", ".join(typed) or "none")
                return [self.names[each] for each in classes]
            _, node = nodes[pattern.key]
            texts = [text for pair in pattern.paired(children_of(node)) for text in shown(*pair)]
            for _, column, value in self._attributes(pattern.key, node):
                if column.role == "variable":
                    variables.setdefault(repr(column), _text(value))
            is_after_effect = node.state is not None and pattern.children[0].key in nodes
            text = call(node.kind, texts[node.state is not None :], [self.snapshot.types[at] for at in node.operands])
            return [f"{{{texts[0]}; {text}}}" if is_after_effect else text]

        return f"{self.names[nodes[self.lhs.key][0]]} = {shown(self.lhs, ())[0]}", variables
