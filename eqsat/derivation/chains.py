"""Rewrites the input into the result, one rule at a time, along the replay's shortest paths."""

import math
from graphlib import TopologicalSorter
from typing import NamedTuple

from eqsat.derivation.patterns import Equation, Pattern, children_of
from eqsat.derivation.replay import Bindings, Edge, Replay, Term, weight
from eqsat.egraph import schema
from eqsat.egraph.snapshot import Node, Placed, Snapshot
from eqsat.extract.extraction import Chosen
from eqsat.ir import Value

_MAX_DEPTH = 100  # of steps that wait for other steps; the number of iterations bounds it unless the search is lost
_MAX_STEPS = 5000  # for one value


class Rewriting(NamedTuple):
    """One use of a rule, on a term that the program has at that point."""

    equation: Equation
    is_backward: bool
    before: Term
    after: Term
    spelled: frozenset[int]  # the identities of the terms that the rule names, as opposed to its variables


class _Lost(Exception):
    pass


class Chains:
    """The steps of one round, by the input's term that they start from."""

    def __init__(self, traced: Snapshot, deadline: float = math.inf) -> None:
        self.traced = traced
        self.values: dict[int, Value] = {}  # of the input, by their terms' identities
        self.sites: dict[int, Placed] = {}  # the input's ops, likewise
        self.steps: dict[int, list[Rewriting]] = {}  # by site
        self.incomplete: set[int] = set()  # the sites whose chain stops short of the result
        self.replay = Replay(deadline)
        self.starts: dict[int, Term] = {}  # by site
        self._operands: dict[int, tuple[Term, ...]] = {}  # of the ops that no rule sees, by position
        self._converted: set[tuple[int, int, int]] = set()
        self._brought: dict[tuple[int, int, Term, Term], Term] = {}
        self._load()
        self.replay.run(traced)

    def _leaf(self, eclass: int) -> Term:
        """An argument, a block's first state, or an op that no rule sees."""
        return self.replay.add(eclass, Node(schema.Argument(eclass), ()), ())

    def _load(self) -> None:
        terms: dict[Value, Term] = {}
        states: dict[int, Term] = {}
        for number, scope in enumerate(self.traced.scopes):
            for value, eclass in zip(scope.block.arguments, scope.arguments, strict=True):
                terms[value] = self._leaf(eclass)
            states[number] = self._leaf(scope.entry)
        everything = [(each, number) for number, scope in enumerate(self.traced.scopes) for each in scope.placed]
        for placed, number in sorted(everything, key=lambda each: each[0].position):
            op, node = placed.op, placed.node
            # A block may use a value that a later block of its region defines.
            pairs = zip(op.operands, node.operands, strict=True)
            children = tuple([terms.get(value) or self._leaf(eclass) for value, eclass in pairs])
            children = children if node.state is None else (states[number], *children)
            if placed.is_tabled:
                term = self.replay.add(placed.eclass, node, children)
            else:
                term = self._leaf(placed.eclass)
                self._operands[placed.position] = children
            self.sites.setdefault(term.identity, placed)
            if node.kind.memory == "write":
                states[number] = term
            is_whole = placed.results == (placed.eclass,)
            for index, (value, eclass) in enumerate(zip(op.results, placed.results, strict=True)):
                part = Node(schema.Result(index), (placed.eclass,))
                terms[value] = term if is_whole else self.replay.add(eclass, part, (term,))
                self.sites.setdefault(terms[value].identity, placed)
        for value, term in terms.items():
            self.values.setdefault(term.identity, value)

    def derive(self, chosen: dict[int, Chosen], extracted_from: Snapshot) -> None:
        """Finds the steps to an extraction of another run's e-graph."""
        numbers = same_classes(extracted_from, self.traced)
        needs = {
            vertex: option.operands if state is None else (state, *option.operands)
            for vertex, (_, option, state) in chosen.items()
        }
        goals: dict[int, Term] = {}
        roots: dict[int, tuple[Term, ...]] = {}
        for vertex in TopologicalSorter(needs).static_order():
            eclass, (node, _, placed), _ = chosen[vertex]
            children = tuple([goals[child] for child in needs[vertex]])
            if placed and not placed.is_tabled:
                roots[placed.position] = children
            if isinstance(node.kind, schema.Argument) or (placed and not placed.is_tabled):
                goals[vertex] = self._leaf(numbers[eclass])
            else:
                goals[vertex] = self.replay.term(numbers[eclass], node.renumbered(numbers), children)
        for position, children in sorted(roots.items()):
            self._convert(list(zip(self._operands[position], children, strict=True)), None, 0)

    def _convert(self, pairs: list[tuple[Term, Term]], owner: int | None, depth: int) -> None:
        """Rewrites each first term into the second, outermost node first. The steps are `owner`'s, if there is one."""
        stack = [(term, goal, term.identity) for term, goal in reversed(pairs)]
        while stack:
            term, goal, site = stack.pop()
            site = owner if owner is not None else term.identity if term.identity in self.sites else site
            if term.identity == goal.identity or (site, term.identity, goal.identity) in self._converted:
                continue
            self._converted.add((site, term.identity, goal.identity))
            self.starts.setdefault(site, term)
            try:
                if term.node != goal.node:
                    term = self._follow(term, goal.node, site, depth)
            except _Lost:
                self.incomplete.add(site)
                self.steps.setdefault(site, [])
                continue
            # A refinement also holds the value that it replaces, which the result has no use for.
            children = term.children[len(term.children) - len(goal.children) :]
            stack += [(child, wanted, site) for child, wanted in zip(children[::-1], goal.children[::-1], strict=True)]

    def _follow(self, term: Term, goal: Term | Node, site: int, depth: int) -> Term:
        """Rewrites a term until its outermost node is the goal's."""
        while True:
            path = self.replay.path(term.anchor, goal)
            if path is None or depth > _MAX_DEPTH or len(self.steps.get(site, ())) > _MAX_STEPS:
                raise _Lost
            for edge in path:
                if edge.equation:
                    term = self._step(term, edge, site, depth + 1)
                    if term.anchor is not edge.to:
                        break  # the rule gave back an operand, which is at some other place in its class
            else:
                return term

    def _step(self, term: Term, edge: Edge, site: int, depth: int) -> Term:
        equation, anchors = edge.equation, edge.bindings
        assert equation and anchors
        source, target = (equation.rhs, equation.lhs) if edge.is_backward else (equation.lhs, equation.rhs)
        variables: Bindings = {}
        spelled: set[int] = set()

        def match(pattern: Pattern, terms: tuple[Term, ...], is_root: bool = False) -> None:
            if pattern.key in equation.nodes:
                spelled.add(terms[0].identity)
                head = terms[0] if is_root else self._bring(terms[0], anchors[pattern.key][0], site, depth)
                for child, children in pattern.paired(head.children):
                    match(child, children)
            else:
                pairs = zip(variables.get(pattern.key, terms), terms, strict=True)
                variables[pattern.key] = tuple([self._unified(one, other, site, depth) for one, other in pairs])

        def built(pattern: Pattern) -> tuple[Term, ...]:
            if pattern.key not in equation.nodes:
                return variables.get(pattern.key, anchors[pattern.key])
            children = tuple([each for child in pattern.children for each in built(child)])
            made = self.replay.term(*equation.nodes[pattern.key], children, anchors[pattern.key][0])
            spelled.add(made.identity)
            return (made,)

        match(source, (term,), is_root=True)
        [before], [after] = built(source), built(target)
        self.steps.setdefault(site, []).append(Rewriting(equation, edge.is_backward, before, after, frozenset(spelled)))
        return after

    def _bring(self, term: Term, goal: Term, site: int, depth: int) -> Term:
        key = (site, term.identity, term.anchor, goal)
        if key not in self._brought:
            self._brought[key] = self._follow(term, goal, site, depth)
        return self._brought[key]

    def _unified(self, one: Term, other: Term, site: int, depth: int) -> Term:
        """A variable that stands twice needs one term. Rewrites whichever goes with the rules' direction."""
        if one.identity == other.identity:
            return one
        forth, back = (self.replay.path(a.anchor, b.anchor) or [] for a, b in ((other, one), (one, other)))
        start, end = (other, one) if sum(map(weight, forth)) <= sum(map(weight, back)) else (one, other)
        self._convert([(start, end)], site, depth)
        return end


def same_classes(old: Snapshot, new: Snapshot) -> dict[int, int]:
    """Each class of `old` as a class of `new`, which is the same e-graph or a later one, numbered differently."""
    numbers = dict(zip(old.classes, new.classes, strict=True))
    classes = {node: eclass for eclass, members in enumerate(new.nodes) for node in members}
    waiting = [(eclass, node) for eclass, members in enumerate(old.nodes) for node in members]
    known = -1
    while known < len(numbers):
        known = len(numbers)
        waiting = [(eclass, node) for eclass, node in waiting if eclass not in numbers]
        for eclass, node in waiting:
            if all(child in numbers for child in children_of(node)):
                numbers[eclass] = classes[node.renumbered(numbers)]
    return numbers
