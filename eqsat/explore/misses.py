"""Why a rule did not fire: its nearest match, and what stood in the way."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from eqsat.api.result import Result
from eqsat.derivation.chains import same_classes
from eqsat.derivation.notation import short_type
from eqsat.derivation.patterns import children_of
from eqsat.egraph.graph import Graph
from eqsat.egraph.rules import NUMERICS, Rewrite, Rule, RuleSet
from eqsat.egraph.saturation import Saturated
from eqsat.egraph.scheduling import LIMIT
from eqsat.egraph.snapshot import Node
from eqsat.explore.displays import guard_text
from eqsat.explore.failures import stated_types
from eqsat.explore.matching import Matcher, Nodes, wanted
from eqsat.explore.naming import class_names, node_text, useful_members
from eqsat.explore.rules import used_rules
from eqsat.explore.subject import described, egraphs_of, suggestion
from eqsat.explore.view import Line, Rows, View, code, counted, title
from eqsat.interpret.folding import fold
from eqsat.ir import EqsatError
from eqsat.rulesets import default_rules, with_spellings
from eqsat.rulesets.schedule import schedule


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
    rule = _rule(saturation.rules, rule)
    namesake = next((each for each in saturation.rules if each.name == rule.name), None)
    is_present = namesake is not None and (namesake is rule or _statement(namesake) == _statement(rule))
    rule = namesake if namesake and is_present else rule
    graphs = [
        (each.saturated, names)
        for rounds, known in zip(result._histories, class_names(result), strict=True)
        for each, names in zip(rounds, known, strict=True)
    ]
    matches = sum(step.work.get(rule.name, (0,))[0] for each, _ in graphs for step in each.iterations)
    if is_present and matches:
        return Rows([], title(f"{rule.name} did fire"), _outcome(result, rule, matches, graphs))
    barred = []
    if namesake and not is_present:
        barred.append(
            f"The saturation had another definition of it, which matched {counted(matches, 'time')}. "
            "Optimize again to use this one."
        )
    elif not is_present:
        barred.append("It was not among the rules of this saturation.")
    if rule.dialects and not rule.dialects & saturation.program.dialects:
        barred.append(f"It is only for programs in {', '.join(sorted(rule.dialects))}.")
    elif not schedule.rewrites(rule, saturation.program.dialects):
        barred.append("The schedule leaves it out for this program's dialects, where another rule does the same.")
    if NUMERICS.index(rule.numerics) > NUMERICS.index(saturation.numerics):
        barred.append(f"It needs numerics={rule.numerics!r}, and this saturation had {saturation.numerics!r}.")
    found = [each for saturated, names in graphs for each in _misses(result, saturated, names, rule, not barred)]
    nearest = [min(found, key=lambda each: each[0])[1]] if found else []
    roots = " or ".join(
        dict.fromkeys(wanted(each.lhs) for each in schedule.rewrites(rule, saturation.program.dialects))
    )
    absent = Line(f"The e-graph has no {roots} for it to start from." if roots and not found else "")
    return Rows(nearest, title(f"{rule.name} did not fire"), *map(Line, barred), *map(_shown, nearest), absent)


def _rule(rules: RuleSet, rule: object) -> Rule:
    if isinstance(rule, Rule):
        return rule
    if not isinstance(rule, str):
        hint = "; decorate it with a RuleSet's `rule`" * callable(rule)
        raise EqsatError(f"why_not takes one rule or its name, not {described(rule)}{hint}")
    for each in (rules, default_rules()):
        with contextlib.suppress(KeyError):
            return each[rule]
    hint = suggestion(rule, (each.name for each in rules))
    raise EqsatError(f"the saturation had no rule named {rule!r}{hint}")


def _statement(rule: Rule) -> object:
    """Equal for two definitions that say the same, as when a notebook's cell is run again."""

    def stated(each: Rewrite) -> object:
        terms = each.lhs, each.rhs, *each.given, *each.guards.values()
        flags = each.one_way, each.numerics, each.unknown_extents
        return [None if term is None else term.key for term in terms], list(each.guards), flags

    return rule.dialects, list(map(stated, rule.rewrites))


def _outcome(result: Result, rule: Rule, matches: int, graphs: list[tuple[Saturated, list[str]]]) -> View:
    times = f"It matched {counted(matches, 'time')}"
    if rule.name in used_rules(result):
        return View(Line(f"{times}, and the derivation of the result uses it."))
    saturated, known = next(each for each in graphs if any(rule.name in step.work for step in each[0].iterations))
    traced = result._egraphs.retrace(saturated).snapshot
    names = {new: known[old] for old, new in same_classes(saturated.snapshot, traced).items()}
    lines = []
    for firing in [each for each in traced.firings if each.rule == rule.name][:1]:
        matcher = Matcher(firing.rewrite, [], names, traced.types)
        lines.append(matcher.described(dict(zip(matcher.keys, firing.matched, strict=False)))[0])
        lines += [f"  made {names[at]} = {node_text(node, names, traced.types)}" for at, node in firing.made]
    return View(
        Line(
            f"{times}, but the result does without it: what it made was no cheaper on {result._target.name}, could "
            "not be emitted, or was reached another way. `egraph` shows the costs. The first match:"
        ),
        code("\n".join(lines)),
    )


def _shown(miss: Miss) -> View:
    lines = [miss.term, *(f"  {name} = {value}" for name, value in miss.variables.items())]
    return View(
        Line(f"The nearest match is in @{miss.function}:"), code("\n".join(lines)), *map(Line, miss.reason.splitlines())
    )


def _misses(
    result: Result, saturated: Saturated, known: list[str], rule: Rule, could_fire: bool
) -> Iterator[tuple[tuple[int, ...], Miss]]:
    """Each rewrite's nearest match, with how far off it is. Guards are judged by egglog, one at a time."""
    probes = {each: _probes(each) for each in schedule.rewrites(rule, result._egraphs.program.dialects)}
    graphs: list[Graph] = []
    result._egraphs.retrace(saturated, graphs.append)
    _make_views(result, saturated, rule, graphs[-1])
    before = graphs[-1].snapshot()
    graphs[-1].add("probes", [(rule, probe) for each in probes.values() for probe in each.values()], 2**31)
    graphs[-1].step("probes", lambda kind, operands: None)
    after = graphs[-1].snapshot()
    back = {new: old for old, new in same_classes(before, after).items()}
    passed: dict[Rewrite, dict[tuple[tuple[int, Node], ...], None]] = {}
    for firing in after.firings:
        if all(each in back for eclass, node in firing.matched for each in (eclass, *children_of(node))):
            match = tuple([(back[eclass], node.renumbered(back)) for eclass, node in firing.matched])
            passed.setdefault(firing.rewrite, {})[match] = None
    names = {new: known[old] for old, new in same_classes(saturated.snapshot, before).items()}
    members, written = useful_members(before), {each.node for scope in before.scopes for each in scope.placed}
    # A rule that could fire, and passes every test, met these ops too late. That says least about it.
    is_over = could_fire and saturated.stop_reason == "saturated"
    for rewrite, tests in probes.items():
        matcher = Matcher(rewrite, members, defaultdict(lambda: "a new value", names), before.types)
        failures = {
            match: [test for test, probe in tests.items() if match not in passed.get(probe, ())]
            for match in passed.get(tests["(shape)"], ())
        }
        distances = {
            match: (0, is_over and not failed, len(failed), sum(node not in written for _, node in match))
            for match, failed in failures.items()
        }
        distance: tuple[int, ...]
        if failures:
            match = min(distances, key=distances.__getitem__)
            guards = tuple(name for name in failures[match] if name in rewrite.guards)
            nodes, distance = dict(zip(matcher.keys, match, strict=False)), distances[match]
            reason = _fault(matcher, nodes, guards, failures[match]) or _no_fault(saturated, is_over)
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


def _fault(matcher: Matcher, nodes: Nodes, guards: tuple[str, ...], failed: list[str]) -> str:
    rewrite, match = matcher.rewrite, matcher.at(nodes)
    if guards:
        sentences = []
        for name in guards:
            values = match.why_false(rewrite.guards[name])
            sentences.append(f"It fails the guard {guard_text(rewrite, name)}." + f" Here {values}." * bool(values))
        is_true = all(name.startswith(LIMIT) for name in guards)
        return "\n".join(sentences) + "\nThe rule is true without that, but is not thought worth trying here." * is_true
    if "(right side)" in failed:
        cause = "" if rewrite.rhs is None else match.undefined([rewrite.rhs, *stated_types(rewrite.rhs)])
        return f"Every guard holds, but the right side's arithmetic fails: {cause or 'a number is out of range'}."
    if failed:
        classes = dict.fromkeys(each for eclass, node in nodes.values() for each in (*node.operands, eclass))
        dynamic = [each for each in classes if not matcher.types[each].is_static]
        which = " and ".join(f"{matcher.names[each]} : {short_type(matcher.types[each])}" for each in dynamic[:2])
        return (
            f"Every guard holds, but the rule is not marked even_if_dynamic(), and meets an unknown extent in {which}."
        )
    return ""


def _no_fault(saturated: Saturated, is_over: bool) -> str:
    if is_over and saturated.iterations:
        return "Every guard holds, but views were spelled as these ops only after the last iteration, too late for it."
    if is_over:
        return "Every guard holds, but no rule ran here: the target's compiler simplifies such code by itself."
    stopped = f" Saturation stopped at its {saturated.stop_reason}." * (saturated.stop_reason != "saturated")
    return f"Every guard holds, so it would fire here.{stopped}"
