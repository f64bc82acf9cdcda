"""The e-graph around one value, iteration by iteration."""

import heapq
from collections import Counter
from dataclasses import replace

from eqsat.api.result import Result
from eqsat.derivation.chains import same_classes
from eqsat.derivation.notation import short_type
from eqsat.derivation.patterns import children_of
from eqsat.egraph import schema
from eqsat.egraph.saturation import saturate_unit
from eqsat.egraph.snapshot import Node, Snapshot
from eqsat.explore.boxes import LEGEND, Box, Entry, drawing
from eqsat.explore.displays import price_of
from eqsat.explore.naming import class_names, input_names, members, node_text, sizes, useful_members
from eqsat.explore.subject import egraphs_of
from eqsat.explore.view import Line, Slider, View, amount, counted, note, title
from eqsat.extract.scoping import Scoped
from eqsat.interpret.folding import fold
from eqsat.ir import EqsatError, Value, ops
from eqsat.ir.kind import Layout
from eqsat.mlir.names import names_in
from eqsat.pipeline.outcome import Round

_NAMED_RULES = 6  # in one iteration's caption


def egraph(
    result: Result, focus: str | None = None, *, function: str | None = None, values: int = 16, nodes: int = 5
) -> View:
    """The e-graph behind a result, with a slider over the iterations.

    It shows at most `values` classes, those nearest to the value named `focus`, and at most `nodes` nodes of each.
    """
    if min(values, nodes) < 1:
        raise EqsatError("`values` and `nodes` must be at least 1")
    saturation = egraphs_of(result)
    names = names_in(saturation.program).values
    rounds = _rounds_with(result, names, function, focus)
    saturated = rounds[0].saturated
    scene = _Scene(result, rounds[0], names)
    centre = scene.centre(focus, values)
    shown = scene.nearest(centre, values)

    snapshots: list[Snapshot] = []
    limits = replace(saturation.limits, iterations=len(saturated.iterations), seconds=None)
    saturate_unit(saturated.unit, saturation.rewrites, fold, limits, watch=lambda at: snapshots.append(at.snapshot()))
    captions, drawings = [], []
    for number, snapshot in enumerate(snapshots):
        boxes = scene.boxes(snapshot, snapshots[max(number - 1, 0)], shown, values, nodes)
        value_count, node_count = sizes(snapshot)
        idle = sum(map(len, members(snapshot))) - node_count
        hidden = value_count - len(boxes), node_count - sum(len(box.entries) for box in boxes)
        stage = f"After iteration {number}" if number else "As written"
        caption = f"{stage}: {counted(value_count, 'value')}, {counted(node_count, 'node')}"
        caption += f", besides {idle:,} that rules made and that do nothing." if idle else "."
        omitted = f" Left out: {counted(hidden[0], 'value')} and {counted(hidden[1], 'node')}." * any(hidden)
        matched = _matched(saturated.iterations[number - 1].work) if number else "No rule has run."
        captions.append(View(Line(caption + omitted), note(matched)))
        drawings.append(drawing(boxes))

    around = f", around {scene.names[centre[0]]}" if len(centre) == 1 else ""
    others = len(saturation.units) - 1
    return View(
        title(f"E-graph of @{saturated.unit.name}{around}, with costs on {result._target.name}"),
        note(LEGEND),
        note(f"The program has {counted(others, 'other e-graph')}: choose with function= or focus=." if others else ""),
        note("This program was saturated again after a one-way rule; that is left out." if rounds[1:] else ""),
        Slider("iteration", (captions, drawings)),
    )


def _rounds_with(result: Result, names: dict[Value, str], function: str | None, focus: str | None) -> list[Round]:
    """The e-graph that was asked for, or else the one that gained most."""
    histories = result._histories[: len(result._egraphs.units)]
    functions = dict.fromkeys(rounds[0].saturated.unit.name for rounds in histories)
    if not histories:
        raise EqsatError("the program has no function with a body, so it has no e-graph")
    if function is not None:
        histories = [rounds for rounds in histories if rounds[0].saturated.unit.name == function.removeprefix("@")]
    if not histories:
        raise EqsatError(f"there is no function named {function!r}; the program has: {', '.join(functions)}")
    if focus is not None and focus.startswith("%"):
        histories = [
            rounds
            for rounds in histories
            if any(focus in each for each in input_names(rounds[0].saturated.snapshot, names).values())
        ] or histories
    return max(histories, key=lambda each: each[0].extracted.cost_before - each[-1].extracted.cost_after)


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

    def __init__(self, result: Result, first: Round, names: dict[Value, str]) -> None:
        self.final, self.target, self.value_names = first.saturated.snapshot, result._target, names
        self.scoped = Scoped(self.final, self.target, result._egraphs.can_spell)
        self.names, self.members = class_names(self.final, names), useful_members(self.final)
        self.forms = {(each.eclass, each.node): each.op.form for scope in self.final.scopes for each in scope.placed}
        self.written = set(self.forms) | {
            (eclass, node)
            for eclass, nodes in enumerate(self.members)
            for node in nodes
            if isinstance(node.kind, schema.Argument)
            or (isinstance(node.kind, schema.Result) and (eclass, node) in self.final.written)
        }
        self.chosen = {(each.eclass, each.option.node) for each in first.extracted.chosen.values()} or self.written
        self.main = {eclass for eclass, _ in self.chosen | self.written}

    def cost(self, eclass: int, node: Node) -> float | None:
        """Of one run of the node alone; None if it cannot be extracted."""
        if isinstance(node.kind, schema.Argument | schema.Result | schema.Pair | schema.Refined):
            return 0
        form = self.forms.get((eclass, node)) or self.scoped.form(eclass, node)
        is_allowed = (eclass, node) in self.written or (self.scoped.can_spell(form) and self.target.accepts(form))
        return price_of(self.target.usage(form), self.target) if is_allowed else None

    def centre(self, focus: str | None, limit: int) -> list[int]:
        """Without a focus: the input and the result if they fit, or else the value with the most at stake."""
        if focus is not None:
            given = input_names(self.final, self.value_names)
            found = [eclass for eclass, name in enumerate(self.names) if focus in given.get(eclass, [name])]
            if not found:
                raise EqsatError(f"there is no value named {focus!r} here; names are as the program prints, like '%3'")
            return found[:1]
        main = [eclass for eclass in sorted(self.main) if self.members[eclass]]
        if len(main) <= limit:
            return main
        changed = {eclass for eclass, _ in self.chosen - self.written} & {eclass for eclass, _ in self.written}
        open_to_change = [eclass for eclass in main if len(self.members[eclass]) > 1]
        at_stake = Counter[int]()
        for eclass, node in self.written:
            at_stake[eclass] = max(at_stake[eclass], round(self.cost(eclass, node) or 0))
        return [max(sorted(changed) or open_to_change or main, key=at_stake.__getitem__)]

    def nearest(self, centre: list[int], limit: int) -> dict[int, int]:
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
        heap = [(0.0, eclass) for eclass in centre]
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
        everything = useful_members(now)
        placed = {each.node for scope in now.scopes for each in scope.placed}
        visible = [eclass for eclass in names if final[eclass] in shown and everything[eclass]]
        visible.sort(key=lambda eclass: (names[eclass].count("′"), shown[final[eclass]]))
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
            heading = f"{' = '.join(given.get(eclass, [names[eclass]])[:3])} : {short_type(now.types[eclass])}"
            boxes.append(Box(eclass, heading, entries[:nodes], len(entries[nodes:])))
        return boxes
