"""Rewrites the input into the result, one rule at a time, along the replay's shortest paths."""

import math
from collections.abc import Container
from graphlib import TopologicalSorter
from typing import NamedTuple

from eqsat.derivation.patterns import Pattern, children_of
from eqsat.derivation.proofs import Path, Proof, Rewriting, differing_parts
from eqsat.derivation.replay import Bindings, Edge, Replay, Term, weight
from eqsat.egraph import schema
from eqsat.egraph.snapshot import Node, Placed, Snapshot
from eqsat.extract.extraction import Chosen
from eqsat.ir import Value

_MAX_DEPTH = 100  # of steps that wait for other steps; the number of iterations bounds it unless the search is lost
_MAX_STEPS = 5000  # for one value


class Conversion(NamedTuple):
    """How one term of the input becomes its part of the result, down to the input's values that have their own."""

    sites: list[Placed]  # none for an argument
    proof: Proof
    goal: Term


class _Lost(Exception):
    pass


class Chains:
    """The proofs of one round. An op with results that are not `named` is explained with each op that uses it."""

    def __init__(self, traced: Snapshot, deadline: float = math.inf, named: Container[Value] = ()) -> None:
        self.traced, self._named = traced, named
        self.values: dict[int, Value] = {}  # of the input, by their terms' identities
        self.sites: dict[int, list[Placed]] = {}  # the input's ops, likewise, with their repeats
        self.conversions: dict[tuple[int, int], Conversion] = {}  # by the identities of their terms and goals
        self.replay = Replay(deadline)
        self._operands: dict[int, tuple[Term, ...]] = {}  # of the ops that no rule sees, by position
        self._proofs: dict[tuple[int, int, bool], Proof] = {}
        self._brought: dict[tuple[int, Term, Term], tuple[Term, Proof]] = {}
        self._steps_left = 0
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
            self.sites.setdefault(term.identity, []).append(placed)
            if node.kind.memory == "write":
                states[number] = term
            is_whole = placed.results == (placed.eclass,)
            for index, (value, eclass) in enumerate(zip(op.results, placed.results, strict=True)):
                part = Node(schema.Result(index), (placed.eclass,))
                terms[value] = term if is_whole else self.replay.add(eclass, part, (term,))
                if not is_whole:
                    self.sites.setdefault(terms[value].identity, []).append(placed)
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
            for term, goal in zip(self._operands[position], children, strict=True):
                if term.identity != goal.identity:
                    self._note(term, goal, self._convert(term, goal, False, 0))

    def _is_apart(self, term: Term) -> bool:
        """Whether the term is rewritten in a chain of its own."""
        sites = self.sites.get(term.identity)
        return sites is not None and all(value in self._named for value in sites[0].op.results)

    def left_to_others(self, conversion: Conversion) -> set[int] | None:
        """The input's terms in the proof's end that their own chains rewrite. None if it misses the goal otherwise."""
        end = conversion.proof.end(self.replay)
        if end is None:
            return None

        def goes_on(term: Term, goal: Term) -> bool:
            return term is not end and (term.identity, goal.identity) in self.conversions

        parts = differing_parts(end, conversion.goal, goes_on)
        return {term.identity for term, _ in parts} if all(goes_on(*pair) for pair in parts) else None

    def _note(self, term: Term, goal: Term, proof: Proof) -> None:
        self.conversions[term.identity, goal.identity] = Conversion(self.sites.get(term.identity, []), proof, goal)

    def _convert(self, start: Term, end: Term, is_whole: bool, depth: int) -> Proof:
        """Rewrites a term into another, outermost node first. Unless `is_whole`, the input's ops are proved apart."""
        stack: list[tuple[Term, Term, Proof | None, int]] = [(start, end, None, 0)]
        while stack:
            term, goal, outer, at = stack.pop()
            key = term.identity, goal.identity, is_whole
            is_new = key not in self._proofs
            proof = self._proofs.setdefault(key, Proof(term))
            if not is_whole and self._is_apart(term):
                self._note(term, goal, proof)
            elif outer:
                outer.moves.append(((at,), proof))
            if not is_new:
                continue
            self._steps_left = self._steps_left if is_whole else _MAX_STEPS
            try:
                term = term if term.node == goal.node else self._follow(term, goal.node, proof, depth)
            except _Lost:
                continue
            # A refinement also holds the value that it replaces, which the result has no use for.
            pairs = zip(reversed(list(enumerate(term.children))), goal.children[::-1], strict=False)
            stack += [(child, wanted, proof, at) for (at, child), wanted in pairs if child.identity != wanted.identity]
        return self._proofs[start.identity, end.identity, is_whole]

    def _follow(self, term: Term, goal: Term | Node, proof: Proof, depth: int) -> Term:
        """Rewrites a term until its outermost node is the goal's."""
        while True:
            path = self.replay.path(term.anchor, goal)
            if path is None or depth > _MAX_DEPTH or self._steps_left < 0:
                raise _Lost
            for edge in path:
                if edge.equation:
                    term = self._step(term, edge, proof, depth + 1)
                    if term.anchor is not edge.to:
                        break  # the rule gave back an operand, which is at some other place in its class
            else:
                return term

    def _step(self, term: Term, edge: Edge, proof: Proof, depth: int) -> Term:
        equation, anchors = edge.equation, edge.bindings
        assert equation and anchors
        source, target = (equation.rhs, equation.lhs) if edge.is_backward else (equation.lhs, equation.rhs)
        variables: Bindings = {}
        places: dict[tuple[int, int], list[Path]] = {}  # of each term that a variable stands for
        spelled: set[int] = set()

        def match(pattern: Pattern, parts: tuple[tuple[Path, Term], ...]) -> None:
            if pattern.key in equation.nodes:
                path, head = parts[0]
                spelled.add(head.identity)
                if path:
                    head, brought = self._bring(head, anchors[pattern.key][0], depth)
                    proof.moves += [(path, brought)] * bool(brought.moves)
                inner = tuple([((*path, at), child) for at, child in enumerate(head.children)])
                for child, children in pattern.paired(inner):
                    match(child, children)
            else:
                known = variables.get(pattern.key, [term for _, term in parts])
                variables[pattern.key] = tuple(
                    self._unified(one, places.setdefault((pattern.key, at), []), other, path, proof, depth)
                    for at, (one, (path, other)) in enumerate(zip(known, parts, strict=True))
                )

        def built(pattern: Pattern) -> tuple[Term, ...]:
            if pattern.key not in equation.nodes:
                return variables.get(pattern.key, anchors[pattern.key])
            children = tuple([each for child in pattern.children for each in built(child)])
            made = self.replay.term(*equation.nodes[pattern.key], children, anchors[pattern.key][0])
            spelled.add(made.identity)
            return (made,)

        match(source, (((), term),))
        [before], [after] = built(source), built(target)
        proof.moves.append(((), Rewriting(equation, edge.is_backward, before, after, frozenset(spelled))))
        self._steps_left -= 1
        return after

    def _bring(self, term: Term, goal: Term, depth: int) -> tuple[Term, Proof]:
        key = (term.identity, term.anchor, goal)
        if key not in self._brought:
            proof = Proof(term)
            self._brought[key] = self._follow(term, goal, proof, depth), proof
        return self._brought[key]

    def _unified(self, one: Term, places: list[Path], other: Term, place: Path, proof: Proof, depth: int) -> Term:
        """A variable that stands twice needs one term. Rewrites whichever goes with the rules' direction."""
        if one.identity != other.identity:
            forth, back = (self.replay.path(a.anchor, b.anchor) or [] for a, b in ((other, one), (one, other)))
            is_forth = sum(map(weight, forth)) <= sum(map(weight, back))
            start, one, rewritten = (other, one, [place]) if is_forth else (one, other, places)
            conversion = self._convert(start, one, True, depth)
            proof.moves += [(path, conversion) for path in rewritten]
        places.append(place)
        return one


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
