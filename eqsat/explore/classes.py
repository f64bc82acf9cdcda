"""The e-graph around one value, iteration by iteration."""

import heapq
from collections import Counter

from eqsat.api.result import Result
from eqsat.derivation.chains import same_classes
from eqsat.derivation.notation import short_type
from eqsat.derivation.patterns import children_of
from eqsat.egraph import schema
from eqsat.egraph.snapshot import Node, Snapshot
from eqsat.explore.boxes import LEGEND, Box, Entry, drawing
from eqsat.explore.focus import Spot, lines_of, spots, units_of
from eqsat.explore.naming import (
    class_names,
    classes_of_values,
    growth,
    input_names,
    members,
    node_text,
    sizes,
    unit_titles,
    useful_members,
)
from eqsat.explore.spending import price_of
from eqsat.explore.subject import check_counts, egraphs_of
from eqsat.explore.view import Line, Slider, View, amount, counted, note, title
from eqsat.extract.scoping import Scoped
from eqsat.ir import ops
from eqsat.ir.kind import Layout
from eqsat.mlir.names import names_in

_NAMESAKES = 3
_NAMED_RULES = 6  # in one iteration's caption


def egraph(
    result: Result, focus: str | int | None = None, *, function: str | None = None, values: int = 16, nodes: int = 5
) -> View:
    """The e-graph behind a result, with a slider over the iterations.

    It shows at most `values` classes, those nearest to `focus`, and at most `nodes` nodes of each. The focus is a
    value's name, or a line of the MLIR text.
    """
    saturation = egraphs_of(result)
    check_counts(values=values, nodes=nodes)
    spot, *namesakes = [None] if focus is None else spots(result, focus, function)
    unit = spot.unit if spot else units_of(result, function)[0]
    rounds, titles = result._histories[unit], unit_titles(saturation)
    saturated = rounds[0].saturated
    scene = _Scene(result, unit, spot, values)
    shown = scene.nearest(values)

    snapshots = growth(saturation, saturated)
    captions, drawings = [], []
    for number, snapshot in enumerate(snapshots):
        boxes = scene.boxes(snapshot, snapshots[max(number - 1, 0)], shown, values, nodes)
        value_count, node_count = sizes(snapshot)
        idle = sum(map(len, members(snapshot))) - node_count
        hidden = max(value_count - len(boxes), 0), max(node_count - sum(len(box.entries) for box in boxes), 0)
        stage = f"After iteration {number}" if number else "As written"
        caption = f"{stage}: {counted(value_count, 'value')}, {counted(node_count, 'node')}"
        caption += f", besides {idle:,} that rules made and that do nothing." if idle else "."
        omitted = f" Left out: {counted(hidden[0], 'value')} and {counted(hidden[1], 'node')}." * any(hidden)
        matched = _matched(saturated.iterations[number - 1].work) if number else "No rule has run."
        captions.append(View(Line(caption + omitted), note(matched)))
        drawings.append(drawing(boxes))

    around = f", around {scene.focus.name} (in blue)" if scene.focus else ""
    others = len(saturation.units) - 1
    return View(
        title(f"E-graph of {titles[unit]}{around}, with costs on {result._target.name}"),
        note(LEGEND),
        Line(_others(result, [each for each in namesakes if each], titles)),
        note(f"The program has {counted(others, 'other e-graph')}: choose with function= or focus=." if others else ""),
        note("This program was saturated again after a one-way rule; that is left out." if rounds[1:] else ""),
        Slider("iteration", (captions, drawings)),
    )


def _others(result: Result, namesakes: list[Spot], titles: list[str]) -> str:
    names = names_in(result._egraphs.program)
    listed = [
        f"{each.name} in {titles[each.unit]}" + "".join(f" at line {line}" for line in lines_of(each, names)[:1])
        for each in namesakes[:_NAMESAKES]
    ]
    listed += [f"{len(namesakes) - _NAMESAKES} more"] * (len(namesakes) > _NAMESAKES)
    return f"The focus could also mean {'; '.join(listed)}." if listed else ""


def _matched(work: dict[str, tuple[int, float]]) -> str:
    counts = Counter({rule: matches for rule, (matches, _) in work.items()})
    listed = ", ".join(f"{rule} ×{matches}" for rule, matches in counts.most_common(_NAMED_RULES))
    rest = f" and {counted(len(counts) - _NAMED_RULES, 'other rule')}" * (len(counts) > _NAMED_RULES)
    return f"Matched: {listed}{rest}." if counts else "No rule matched."


def _without_spelled_views(nodes: list[Node]) -> list[Node]:
    """A view says nothing new beside a layout op on the same operand."""
    spelled = {node.operands for node in nodes if isinstance(node.kind, Layout) and not isinstance(node.kind, ops.View)}
    return [node for node in nodes if not (isinstance(node.kind, ops.View) and node.operands in spelled)]


def _price(cost: float | None) -> str:
    return "—" if cost is None else "≈0" if 0 < cost < 0.01 else amount(round(cost, 2))


class _Scene:
    """The final e-graph. An earlier one takes its names, costs and marks from here."""

    def __init__(self, result: Result, unit: int, focus: Spot | None, limit: int) -> None:
        egraphs, first = result._egraphs, result._histories[unit][0]
        self.final, self.target = first.saturated.snapshot, result._target
        self.value_names = names_in(egraphs.program).values
        self.scoped = Scoped(self.final, self.target, egraphs.can_spell)
        self.kept = [focus.value] if focus and focus.value else []
        self.names, self.members = class_names(result)[unit][0], useful_members(self.final, self.kept)
        self.forms = {(each.eclass, each.node): each.op.form for scope in self.final.scopes for each in scope.placed}
        self.written = set(self.forms) | {
            (eclass, node)
            for eclass, nodes in enumerate(self.members)
            for node in nodes
            if isinstance(node.kind, schema.Argument)
            or (isinstance(node.kind, schema.Result) and (eclass, node) in self.final.written)
        }
        self.chosen = {(each.eclass, each.option.node) for each in first.extracted.chosen.values()} or self.written
        self.centre = [focus.eclass] if focus else self._centre(limit)
        [only, *rest] = self.centre
        self.focus = focus or (None if rest else Spot(unit, only, self.names[only]))

    def cost(self, eclass: int, node: Node) -> float | None:
        """Of one run of the node alone; None if it cannot be extracted."""
        if isinstance(node.kind, schema.Argument | schema.Result | schema.Pair | schema.Refined):
            return 0
        form = self.forms.get((eclass, node)) or self.scoped.form(eclass, node)
        is_allowed = (eclass, node) in self.written or (self.scoped.can_spell(form) and self.target.accepts(form))
        return price_of(self.target.usage(form), self.target) if is_allowed else None

    def _centre(self, limit: int) -> list[int]:
        """Without a focus: the input and the result if they fit, or else the value with the most at stake."""
        main = [eclass for eclass in sorted({each for each, _ in self.chosen | self.written}) if self.members[eclass]]
        if len(main) <= limit:
            return main
        changed = {eclass for eclass, _ in self.chosen - self.written} & {eclass for eclass, _ in self.written}
        open_to_change = [eclass for eclass in main if len(self.members[eclass]) > 1]
        at_stake = Counter[int]()
        for eclass, node in self.written:
            at_stake[eclass] = max(at_stake[eclass], round(self.cost(eclass, node) or 0))
        return [max(sorted(changed) or open_to_change or main, key=at_stake.__getitem__)]

    def nearest(self, limit: int) -> dict[int, int]:
        """The classes to show, each with its rank. The input and the result count as nearer than the rest."""
        neighbours: list[dict[int, float]] = [{} for _ in self.members]
        for eclass, nodes in enumerate(self.members):
            for node in nodes:
                length = 1 if (eclass, node) in self.chosen or (eclass, node) in self.written else 2.5
                for child in children_of(node):
                    far = length + 2 * (child == node.state)
                    neighbours[eclass][child] = min(far, neighbours[eclass].get(child, far))
                    neighbours[child][eclass] = min(far + 0.5, neighbours[child].get(eclass, far + 0.5))
        shown: dict[int, int] = {}
        heap = [(0.0, eclass) for eclass in self.centre]
        while heap and len(shown) < limit:
            distance, eclass = heapq.heappop(heap)
            if eclass not in shown and self.members[eclass]:
                shown[eclass] = len(shown)
                # Two users of one constant have little to do with each other.
                distance += 5 * any(isinstance(node.kind, ops.Constant) for node in self.members[eclass])
                for other, length in neighbours[eclass].items():
                    heapq.heappush(heap, (distance + length, other))
        return shown

    def boxes(self, now: Snapshot, earlier: Snapshot, shown: dict[int, int], values: int, nodes: int) -> list[Box]:
        final, given = same_classes(now, self.final), input_names(now, self.value_names)
        moved = same_classes(earlier, now)
        old = {node.renumbered(moved) for each in members(earlier) for node in each}
        # Classes that will merge share a name, and differ in primes.
        names, seen = {}, Counter[int]()
        for eclass in sorted(final, key=lambda eclass: (eclass not in given, eclass)):
            names[eclass] = (
                given[eclass][0] if eclass in given else self.names[final[eclass]] + "′" * seen[final[eclass]]
            )
            seen[final[eclass]] += 1
        focused = self._focused(now, names)
        everything = useful_members(now, self.kept)
        placed = {each.node for scope in now.scopes for each in scope.placed}
        visible = [eclass for eclass in names if final[eclass] in shown and everything[eclass]]
        visible.sort(key=lambda eclass: (eclass != focused, names[eclass].count("′"), shown[final[eclass]]))
        boxes = []
        for eclass in sorted(visible[: values + values // 3], key=final.__getitem__):
            ranked = []
            for node in _without_spelled_views(everything[eclass]):
                member = final[eclass], node.renumbered(final)
                cost = self.cost(*member)
                operands = node.operands[1:] if isinstance(node.kind, schema.Refined) else node.operands
                is_primed = any("′" in names[each] for each in (eclass, *children_of(node)))
                is_written = member in self.written and (node in placed or not is_primed)
                marks = member in self.chosen and not is_primed, is_written, node not in old
                entry = Entry(node_text(node, names, now.types), _price(cost), operands, node.state, *marks)
                ranked.append(((not entry.is_chosen, not entry.is_written, cost is None, cost or 0, entry.text), entry))
            entries = [entry for _, entry in sorted(ranked, key=lambda each: each[0])]
            known = given.get(eclass, [names[eclass]])
            known = [self.focus.name, *known] if self.focus and eclass == focused else known
            heading = f"{' = '.join([*dict.fromkeys(known)][:3])} : {short_type(now.types[eclass])}"
            boxes.append(Box(eclass, heading, entries[:nodes], len(entries[nodes:]), eclass == focused))
        return boxes

    def _focused(self, now: Snapshot, names: dict[int, str]) -> int | None:
        """In an early iteration, it may not be there yet."""
        if self.focus and self.focus.value:
            return classes_of_values(now)[self.focus.value]
        return next((eclass for eclass, name in names.items() if self.focus and name == self.focus.name), None)
