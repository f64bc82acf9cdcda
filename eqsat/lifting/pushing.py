"""Runs the lifting rules, and picks the term that has no marker left."""

import functools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from eqsat.egraph.graph import Graph
from eqsat.egraph.rules import RuleSet
from eqsat.egraph.snapshot import Node
from eqsat.interpret.folding import fold
from eqsat.ir import Block, EqsatError, Kind, ops
from eqsat.ir.ops import lifting


@functools.cache
def lifting_rules() -> RuleSet:
    from eqsat.rulesets.blockify.lanes import lanes
    from eqsat.rulesets.blockify.lift import lifts

    return lifts | lanes


class _Size(NamedTuple):
    """Selects count first: one that guards a dead lane hides from Triton what it knew of the value."""

    selects: int
    ops: int


def _own_size(kind: Kind) -> _Size:
    return _Size(isinstance(kind, ops.Ternary) and kind.operation == "select", not isinstance(kind, ops.ShapeCast))


class Pushed:
    """The e-graph of a lifted kernel. Every rule moves a marker toward the leaves, so it saturates and has no cycle."""

    def __init__(self, lifted: Block) -> None:
        graph = Graph(lifted)
        graph.add("lifting", ((rule, each) for rule in lifting_rules() for each in rule.rewrites), match_limit=2**31)
        self.matches: Counter[str] = Counter()  # by rule
        is_done = False
        while not is_done:
            is_done, work = graph.step("lifting", fold)
            self.matches.update({name: matches for name, (matches, _) in work.items()})
        snapshot = graph.snapshot()
        self._nodes = snapshot.nodes
        self._best: dict[int, tuple[_Size, Node]] = {}
        self.root = snapshot.scopes[0].placed[-1].eclass

    def node(self, eclass: int) -> Node:
        return self._smallest(eclass)[1]

    def _smallest(self, eclass: int) -> tuple[_Size, Node]:
        """The recursion is shallow: steps come in program order, so it finds their operands already sized."""
        if eclass not in self._best:
            nodes = [node for node in self._nodes[eclass] if not isinstance(node.kind, lifting.Marker)]
            if not nodes:
                raise EqsatError("internal error: no rule lifts a part of this kernel")
            self._best[eclass] = min(((self._size(node), node) for node in nodes), key=lambda each: each[0])
        return self._best[eclass]

    def _size(self, node: Node) -> _Size:
        sizes = [_own_size(node.kind), *(self._smallest(each)[0] for each in node.operands)]
        return _Size(*map(sum, zip(*sizes, strict=True)))

    def items(self, eclass: int) -> Iterator[Node]:
        """Of a list, in order."""
        node = self.node(eclass)
        if isinstance(node.kind, lifting.Both):
            for half in node.operands:
                yield from self.items(half)
        elif not isinstance(node.kind, lifting.Nothing):
            yield node
