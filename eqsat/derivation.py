"""Which firings led from the input to a result."""

from collections import Counter
from typing import TYPE_CHECKING

from eqsat.egraph import schema
from eqsat.egraph.rules import RuleSet
from eqsat.egraph.saturation import Saturated
from eqsat.egraph.snapshot import Firing, Node, Snapshot

if TYPE_CHECKING:
    from eqsat.result import Round


def explain(rounds: list[tuple[Saturated, "Round"]], rules: RuleSet) -> str:
    lines = []
    for traced, each in rounds:
        chosen = _in_other_snapshot(each.extracted.nodes, each.saturated.snapshot, traced.snapshot)
        used = Counter(firing.rule for firing in _firings_behind(chosen, traced.snapshot))
        lines.append(f"@{traced.unit.name}:")
        lines += [f"  {name}{f' ×{count}' * (count > 1)}: {rules[name].summary}" for name, count in used.items()]
        lines += [] if used else ["  dead and repeated ops removed"]
    return "\n".join(lines) or "nothing to improve"


def _in_other_snapshot(nodes: list[tuple[int, Node]], old: Snapshot, new: Snapshot) -> set[Node]:
    """Two runs build the same e-graph, but may number its classes differently."""
    numbers = dict(zip(old.classes, new.classes, strict=True))
    classes = {node: eclass for eclass, members in enumerate(new.nodes) for node in members}
    waiting = [(eclass, node) for eclass, members in enumerate(old.nodes) for node in members]
    while waiting := [(eclass, node) for eclass, node in waiting if eclass not in numbers]:
        for eclass, node in waiting:
            if all(each in numbers for each in (*node.operands, node.state) if each is not None):
                numbers[eclass] = classes[node.renumbered(numbers)]
    return {node.renumbered(numbers) for _, node in nodes}


def _firings_behind(chosen: set[Node], snapshot: Snapshot) -> list[Firing]:
    """The first firing to make each new node of the result, and so on back; and those that made a node drop out."""
    known = {placed.node for scope in snapshot.scopes for placed in scope.placed}
    makers: dict[Node, Firing] = {}
    removers: dict[Node, Firing] = {}
    for firing in snapshot.firings:
        for _, node in firing.made:
            makers.setdefault(node, firing)
        if all(node in known or makers[node] is not firing for _, node in firing.made):
            removers.setdefault(firing.matched[-1][1], firing)
    used: dict[Firing, None] = {}
    stack, seen = [*chosen, *(known - chosen)], set()
    while stack:
        node = stack.pop()
        if node in seen or isinstance(node.kind, schema.Result):
            continue
        seen.add(node)
        reasons = [None if node in known else makers.get(node), None if node in chosen else removers.get(node)]
        for firing in filter(None, reasons):
            used[firing] = None
            stack += [node for _, node in firing.matched + firing.made]
    return [firing for firing in snapshot.firings if firing in used]
