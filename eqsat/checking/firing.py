"""Runs one rewrite in egglog on many instances at once, and reads back the right sides that it built."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from eqsat.checking.instances import Instance
from eqsat.checking.trees import Tree, is_alike, walk
from eqsat.egraph import schema
from eqsat.egraph.graph import Graph
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.snapshot import Node, Scope, Snapshot
from eqsat.interpret.folding import fold
from eqsat.ir import STATE, Block, IllTyped, ops


class Case(NamedTuple):
    """One firing. `complaint` says what is wrong with the right side's types."""

    instance: Instance
    rhs: Tree | None
    complaint: str = ""


def fire(rule: Rule, rewrite: Rewrite, instances: Sequence[Instance]) -> list[Case]:
    """The rewrite runs one-way, so that no classes merge and each side can be read back as it was built."""
    graph = Graph(Block((), tuple(instance.function for instance in instances)))
    graph.add("rules", [(rule, rewrite if rewrite.rhs is None else replace(rewrite, one_way=True))], 2**31)
    graph.step("rules", fold)
    snapshot = graph.snapshot()
    classes = {node: eclass for eclass, nodes in enumerate(snapshot.nodes) for node in nodes}
    return [
        case
        for instance, scope in zip(instances, snapshot.scopes[1:], strict=True)
        for case in _cases(instance, scope, snapshot, classes, is_fold=rewrite.rhs is None)
    ]


def _cases(
    instance: Instance, scope: Scope, snapshot: Snapshot, classes: dict[Node, int], is_fold: bool
) -> Iterator[Case]:
    numbers = dict(zip(instance.arguments, scope.arguments, strict=True))
    for tree in walk([instance.root]):
        if tree.kind:
            operands = tuple([numbers[operand] for operand in tree.operands])
            numbers[tree] = classes[Node(tree.kind, operands, numbers[tree.state] if tree.state else None)]
        elif tree.is_state:
            numbers[tree] = scope.entry
    trees = {eclass: tree for tree, eclass in numbers.items()}
    trees.setdefault(scope.entry, Tree(None, ()))

    def read(eclass: int) -> Tree:
        if eclass not in trees:
            node = next(node for node in snapshot.nodes[eclass] if not isinstance(node.kind, schema.Refined))
            operands = [read(operand) for operand in node.operands]
            try:
                trees[eclass] = Tree.of(node.kind, operands, None if node.state is None else read(node.state))
            except IllTyped as error:
                types = ", ".join(str(operand.type) for operand in operands)
                raise IllTyped(f"{node.kind} of ({types}): {error}") from None
            if snapshot.types[eclass] != STATE and not is_alike(snapshot.types[eclass], trees[eclass].type):
                raise IllTyped(f"{node.kind} gives {trees[eclass].type}, but its term says {snapshot.types[eclass]}")
        return trees[eclass]

    for node in snapshot.nodes[numbers[instance.root]]:
        try:
            if is_fold and isinstance(node.kind, ops.Source):
                yield Case(instance, Tree.of(node.kind, ()))
            elif isinstance(node.kind, schema.Refined):
                yield Case(instance, read(node.operands[1]))
        except IllTyped as error:
            yield Case(instance, None, f"the right side is ill-typed: {error}")
        except StopIteration:  # it matched a term of another instance
            continue
