"""Replays a traced saturation, to learn when and why each two terms became equal.

A trace names classes as they are at the end, when both sides of every firing are one. Running the firings again from
the input, with a union-find of our own, recovers what was still distinct at the time.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from eqsat.derivation.patterns import Equation, Pattern, equation_of
from eqsat.egraph.snapshot import Node, Snapshot
from eqsat.ir import ops
from eqsat.pipeline import deadlines

type Bindings = dict[int, tuple["Term", ...]]  # by a pattern's key; only a list has other than one term

_BACKWARD = 3.0  # what a step against a rule's direction weighs, in forward steps
_CONGRUENCE = 0.01
_MAX_INSTANCES = 3  # of one node, beyond which a repeated firing may only merge; the engine held such rules back too


class Term:
    """A tree of nodes. Two are the same tree if they have the same `identity`.

    `anchor` is the replay's term that it stands for: the same node over children that are equal to its own.
    """

    __slots__ = ("anchor", "children", "eclass", "identity", "node")

    def __init__(self, eclass: int, node: Node, children: tuple["Term", ...], identity: int, anchor: "Term | None"):
        self.eclass, self.node, self.children, self.identity = eclass, node, children, identity
        self.anchor: Term = anchor or self


class Edge(NamedTuple):
    """Why a term equals `to`: by an equation, or else because their children are equal."""

    to: Term
    time: int
    equation: Equation | None = None
    bindings: Bindings | None = None
    is_backward: bool = False


class Replay:
    def __init__(self, deadline: float) -> None:
        self._deadline = deadline  # kept wherever terms are made, matched or searched, which all work here does
        self.equations: list[Equation] = []
        self.makers: dict[Term, Equation] = {}  # of the terms that the input lacks
        self.discoveries: list[tuple[Equation, Bindings]] = []  # the matches whose two sides were not yet equal
        self._identities: dict[tuple[object, ...], int] = {}
        self._instances: dict[Node, list[Term]] = {}  # those not yet known to be congruent
        self._ambiguous: dict[Node, None] = {}  # the nodes with several instances
        self._leaders: dict[Term, Term] = {}
        self._edges: defaultdict[Term, list[Edge]] = defaultdict(list)
        self._applied: set[tuple[object, ...]] = set()
        self._time = 0

    def term(self, eclass: int, node: Node, children: tuple[Term, ...], anchor: Term | None = None) -> Term:
        """A term that the replay itself need not have."""
        deadlines.keep(self._deadline)
        key = (node, *[child.identity for child in children])
        return Term(eclass, node, children, self._identities.setdefault(key, len(self._identities)), anchor)

    def add(self, eclass: int, node: Node, children: tuple[Term, ...]) -> Term:
        if known := self._known(node, children):
            return known
        instances = self._instances.setdefault(node, [])
        instances.append(self.term(eclass, node, children))
        if len(instances) > 1:
            self._ambiguous[node] = None
        return instances[-1]

    def _known(self, node: Node, children: tuple[Term, ...]) -> Term | None:
        return next((each for each in self._instances.get(node, ()) if self._are_equal(each.children, children)), None)

    def run(self, snapshot: Snapshot) -> None:
        """Applies the firings to the terms added so far, iteration by iteration."""
        constants = {
            eclass: node
            for eclass, nodes in enumerate(snapshot.nodes)
            for node in nodes
            if isinstance(node.kind, ops.Constant | ops.Dense | ops.Poison)
        }
        users: defaultdict[Node, list[Equation]] = defaultdict(list)
        waiting: list[Equation] = []
        for _, firings in itertools.groupby(snapshot.firings, lambda firing: firing.iteration):
            fresh = [equation for firing in firings if (equation := equation_of(firing, constants))]
            # One firing of the trace stands for every match that ended up the same, later ones included.
            again = {id(each): each for node in self._ambiguous for each in users[node]}
            waiting = [*waiting, *fresh, *again.values()]
            # Rules that only drop a node go first, as they do in the engine.
            self._apply([each for each in waiting if each.rhs in each.lhs.children and len(each.lhs.children) == 1])
            while len(unmatched := self._apply(waiting)) < len(waiting):
                waiting = unmatched
            self.equations += fresh
            for equation in fresh:
                for _, node in equation.firing.matched:
                    users[node].append(equation)

    def _apply(self, equations: list[Equation]) -> list[Equation]:
        """Matches all before it merges any, so that no equality leans on one of its own time. Gives the unmatched."""
        found = [
            (each, list(self._matches(each, [(pattern, None) for pattern in (*each.given, each.lhs)], {})))
            for each in equations
        ]
        self._time += 1
        pairs = []
        for equation, matches in found:
            is_repeat = (id(equation),) in self._applied
            for bindings in matches:
                key = (id(equation), *[terms for key, terms in bindings.items() if key in equation.nodes])
                if key not in self._applied and self._build(equation, equation.rhs, bindings, is_repeat):
                    self._applied.update([key, key[:1]])
                    pairs.append((bindings[equation.lhs.key][0], bindings[equation.rhs.key][0], equation, bindings))
        self.discoveries += [pair[2:] for pair in pairs if self._find(pair[0]) is not self._find(pair[1])]
        for pair in pairs:
            self._join(*pair)
        self._time += 1
        self._close()
        return [equation for equation, matches in found if not matches]

    def _matches(
        self, equation: Equation, agenda: list[tuple[Pattern, tuple[Term, ...] | None]], bound: Bindings
    ) -> Iterator[Bindings]:
        deadlines.keep(self._deadline)
        while agenda:
            pattern, terms = agenda.pop()
            if pattern.key in bound:
                if terms is not None and not self._are_equal(bound[pattern.key], terms):
                    return
            elif pattern.key not in equation.nodes:
                bound[pattern.key] = terms or ()
            else:
                for instance in self._instances.get(equation.nodes[pattern.key][1], ()):
                    if terms is None or self._find(instance) is self._find(terms[0]):
                        rest = [*agenda, *pattern.paired(instance.children)]
                        yield from self._matches(equation, rest, bound | {pattern.key: (instance,)})
                return
        yield bound

    def _build(self, equation: Equation, pattern: Pattern, bindings: Bindings, is_repeat: bool) -> bool:
        """Adds the pattern's terms, to the bindings too. Gives whether there was room for them."""
        if pattern.key in bindings:
            return True
        if not all(self._build(equation, child, bindings, is_repeat) for child in pattern.children):
            return False
        eclass, node = equation.nodes[pattern.key]
        children = tuple([term for child in pattern.children for term in bindings[child.key]])
        term = self._known(node, children)
        if term is None:
            if is_repeat and len(self._instances[node]) >= _MAX_INSTANCES:
                return False
            term = self.add(eclass, node, children)
            self.makers[term] = equation
        bindings[pattern.key] = (term,)
        return True

    def _find(self, term: Term) -> Term:
        leaders = self._leaders
        while term in leaders:
            leaders[term] = leaders.get(leaders[term], leaders[term])
            term = leaders[term]
        return term

    def _are_equal(self, these: tuple[Term, ...], those: tuple[Term, ...]) -> bool:
        return all(a is b or self._find(a) is self._find(b) for a, b in zip(these, those, strict=True))

    def _join(self, lhs: Term, rhs: Term, equation: Equation | None = None, bindings: Bindings | None = None) -> None:
        if lhs is not rhs:
            self._edges[lhs].append(Edge(rhs, self._time, equation, bindings))
            self._edges[rhs].append(Edge(lhs, self._time, equation, bindings, is_backward=True))
        if self._find(lhs) is not self._find(rhs):
            self._leaders[self._find(rhs)] = self._find(lhs)

    def _close(self) -> None:
        """Congruence closure. Only instances of one node can be congruent, since they are in the end."""
        is_settled = False
        while not is_settled:
            is_settled = True
            for node in list(self._ambiguous):
                distinct: dict[tuple[Term, ...], Term] = {}
                for instance in self._instances[node]:
                    first = distinct.setdefault(tuple(map(self._find, instance.children)), instance)
                    if first is not instance:
                        self._join(first, instance)
                        is_settled = False
                self._instances[node] = list(distinct.values())
                if len(distinct) == 1:
                    del self._ambiguous[node]

    def path(self, start: Term, goal: Term | Node) -> list[Edge] | None:
        """The shortest way to a term, or to any with a node, by the equalities known when it was first reached."""
        deadlines.keep(self._deadline)
        earliest = self._search(start, goal, 0)
        return earliest and self._search(start, goal, max(edge.time for edge in earliest))

    def _search(self, start: Term, goal: Term | Node, free_until: int) -> list[Edge] | None:
        came_by: dict[Term, tuple[Term, Edge] | None] = {}
        order = itertools.count()
        heap: list[tuple[int, float, int, Term, tuple[Term, Edge] | None]] = [(free_until, 0, next(order), start, None)]
        while heap:
            time, length, _, term, arrival = heapq.heappop(heap)
            if term in came_by:
                continue
            came_by[term] = arrival
            if term is goal or term.node == goal:
                edges = []
                while arrival:
                    edges.append(arrival[1])
                    arrival = came_by[arrival[0]]
                return edges[::-1]
            for edge in self._edges.get(term, ()):
                if edge.to not in came_by:
                    entry = (max(time, edge.time), length + weight(edge), next(order), edge.to, (term, edge))
                    heapq.heappush(heap, entry)
        return None


def weight(edge: Edge) -> float:
    return _CONGRUENCE if edge.equation is None else _BACKWARD if edge.is_backward else 1
