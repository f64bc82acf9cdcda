"""Names for an e-graph's classes, its nodes as text, and their numbers. Every view takes them from here."""

import itertools
from collections.abc import Container, Mapping
from dataclasses import replace

from eqsat.api.result import Result
from eqsat.derivation.notation import call
from eqsat.egraph import schema
from eqsat.egraph.saturation import Saturated, saturate_unit
from eqsat.egraph.snapshot import Node, Snapshot
from eqsat.interpret.folding import fold
from eqsat.ir import STATE, Type, Value, ops
from eqsat.mlir.names import names_in
from eqsat.pipeline.optimizer import EGraphs


def input_names(snapshot: Snapshot, names: Mapping[Value, str]) -> dict[int, list[str]]:
    """The input's values in each class, the earliest first."""
    found: dict[int, list[str]] = {}
    for value, eclass in classes_of_values(snapshot).items():
        if value in names:
            found.setdefault(eclass, []).append(names[value])
    return found


def classes_of_values(snapshot: Snapshot) -> dict[Value, int]:
    found: dict[Value, int] = {}
    for scope in snapshot.scopes:
        found.update(zip(scope.block.arguments, scope.arguments, strict=True))
        for placed in scope.placed:
            found.update(zip(placed.op.results, placed.results, strict=True))
    return found


def class_names(result: Result) -> list[list[list[str]]]:
    """By e-graph, round and class. A class goes by the input's name for it.

    The rest are e1, e2, …, or m1, m2, … for states of memory, counted through the whole result, first rounds first.
    """
    names = names_in(result._egraphs.program).values
    fresh = {letter: map(f"{letter}{{}}".format, itertools.count(1)) for letter in "em"}

    def named(snapshot: Snapshot) -> list[str]:
        given = input_names(snapshot, names)
        return [
            given[eclass][0] if eclass in given else next(fresh["m" if type == STATE else "e"])
            for eclass, type in enumerate(snapshot.types)
        ]

    firsts = [named(rounds[0].saturated.snapshot) for rounds in result._histories]
    return [
        [first, *(named(each.saturated.snapshot) for each in rounds[1:])]
        for first, rounds in zip(firsts, result._histories, strict=True)
    ]


def unit_titles(egraphs: EGraphs) -> list[str]:
    """One for each e-graph."""
    return [
        f"@{unit.name}" + f", piece {number} of {len(cut)}" * (len(cut) > 1)
        for unit, cut in egraphs.cuts
        for number in range(1, len(cut) + 1)
    ]


def members(snapshot: Snapshot, keeping: Container[Value] = ()) -> list[list[Node]]:
    """Each class's nodes, with the arguments and the ops that no rule sees.

    Unless it is one to keep, a shape is left out, and so is a constant that only gave some op an attribute.
    """
    found = [list(nodes) for nodes in snapshot.nodes]
    placed = [each for scope in snapshot.scopes for each in scope.placed]
    for scope in snapshot.scopes:
        for index, eclass in enumerate(scope.arguments):
            found[eclass].insert(0, Node(schema.Argument(index), ()))
    for each in placed:
        if not each.is_tabled and not isinstance(each.op.kind, ops.Function | ops.Module):
            found[each.eclass].insert(0, each.node)
    used = {operand for nodes in found for node in nodes for operand in node.operands}
    used.update(each.eclass for each in placed if each.op.operands or each.op.kind.memory != "none")
    kept = {each.eclass for each in placed if any(value in keeping for value in each.op.results)}
    for each in placed:
        is_shape = snapshot.types[each.eclass].element.startswith("!tosa.shape")
        if not each.op.operands and each.eclass not in kept and (is_shape or each.eclass not in used):
            found[each.eclass] = []
    return found


def useful_members(snapshot: Snapshot, keeping: Container[Value] = ()) -> list[list[Node]]:
    """Without the new nodes that equal their one operand, like a transpose by the identity: no rule builds on them."""
    written = {placed.node for scope in snapshot.scopes for placed in scope.placed}
    return [
        [node for node in nodes if node in written or node.operands != (eclass,)]
        for eclass, nodes in enumerate(members(snapshot, keeping))
    ]


def sizes(snapshot: Snapshot) -> tuple[int, int]:
    """The numbers of values and of useful nodes."""
    classes = useful_members(snapshot)
    return sum(map(bool, classes)), sum(map(len, classes))


def growth(egraphs: EGraphs, saturated: Saturated) -> list[Snapshot]:
    """The e-graph as written, and after each iteration."""
    snapshots: list[Snapshot] = []
    if saturated.iterations:
        limits = replace(egraphs.limits, iterations=len(saturated.iterations), seconds=None)
        saturate_unit(saturated.unit, egraphs.rewrites, fold, limits, watch=lambda at: snapshots.append(at.snapshot()))
    return [*snapshots[:-1], saturated.snapshot]


def node_text(node: Node, names: Mapping[int, str] | list[str], types: list[Type]) -> str:
    match node.kind:
        case schema.Argument():
            return "given"
        case schema.Refined(rule):
            return f"{names[node.operands[1]]}, by {rule}"
    text = call(node.kind, [names[operand] for operand in node.operands], [types[each] for each in node.operands])
    return text if node.state is None or isinstance(node.kind, ops.Structure) else f"{names[node.state]}; {text}"
