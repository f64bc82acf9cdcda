"""Names for an e-graph's classes, and its nodes as text."""

from collections.abc import Mapping

from eqsat.derivation.notation import call
from eqsat.egraph import schema
from eqsat.egraph.snapshot import Node, Snapshot
from eqsat.ir import STATE, Type, Value, ops


def input_names(snapshot: Snapshot, names: Mapping[Value, str]) -> dict[int, list[str]]:
    """The input's values in each class, the earliest first."""
    found: dict[int, list[str]] = {}
    for scope in snapshot.scopes:
        values = [*scope.block.arguments, *(value for placed in scope.placed for value in placed.op.results)]
        classes = [*scope.arguments, *(eclass for placed in scope.placed for eclass in placed.results)]
        for value, eclass in zip(values, classes, strict=True):
            if value in names:
                found.setdefault(eclass, []).append(names[value])
    return found


def class_names(snapshot: Snapshot, names: Mapping[Value, str]) -> list[str]:
    """A class goes by the input's name for it. The rest are e1, e2, …, or m1, m2, … for states of memory."""
    given = input_names(snapshot, names)
    counts = {"e": 0, "m": 0}
    found = []
    for eclass, type in enumerate(snapshot.types):
        letter = "m" if type == STATE else "e"
        counts[letter] += eclass not in given
        found.append(given[eclass][0] if eclass in given else f"{letter}{counts[letter]}")
    return found


def members(snapshot: Snapshot) -> list[list[Node]]:
    """Each class's nodes, with the arguments and the ops that no rule sees."""
    found = [list(nodes) for nodes in snapshot.nodes]
    for scope in snapshot.scopes:
        for index, eclass in enumerate(scope.arguments):
            found[eclass].insert(0, Node(schema.Argument(index), ()))
        for placed in scope.placed:
            if not placed.is_tabled and not isinstance(placed.op.kind, ops.Function | ops.Module):
                found[placed.eclass].insert(0, placed.node)
    return found


def useful_members(snapshot: Snapshot) -> list[list[Node]]:
    """Without the new nodes that equal their one operand, like a transpose by the identity: no rule builds on them."""
    written = {placed.node for scope in snapshot.scopes for placed in scope.placed}
    return [
        [node for node in nodes if node in written or node.operands != (eclass,)]
        for eclass, nodes in enumerate(members(snapshot))
    ]


def sizes(snapshot: Snapshot) -> tuple[int, int]:
    """The numbers of values and of useful nodes."""
    classes = useful_members(snapshot)
    return sum(map(bool, classes)), sum(map(len, classes))


def node_text(node: Node, names: Mapping[int, str] | list[str], types: list[Type]) -> str:
    match node.kind:
        case schema.Argument():
            return "given"
        case schema.Refined(rule):
            return f"{names[node.operands[1]]}, by {rule}"
    text = call(node.kind, [names[operand] for operand in node.operands], [types[each] for each in node.operands])
    return text if node.state is None or isinstance(node.kind, ops.Structure) else f"{names[node.state]}; {text}"
