"""A chain as a sequence of whole terms, and a search for a shorter one between the same two ends.

The replay's paths are shortest class by class, but together they can wander: in and out of the same op, or backwards.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Container, Iterator
from typing import NamedTuple

from eqsat.derivation.patterns import Equation, Pattern
from eqsat.derivation.proofs import Proof, Rewriting, replaced
from eqsat.derivation.replay import Bindings, Replay, Term
from eqsat.egraph.snapshot import Node

_MAX_OPS = 200  # in a whole term
_MAX_UNROLLED = 400  # steps and proofs
_TRIES_PER_STEP = 12  # terms whose neighbours the search looks at
_MAX_TRIES = 4000  # for one function
_BACKWARD = 4  # what a step against a rule's direction weighs


class Move(NamedTuple):
    step: Rewriting
    whole: Term  # afterwards


class Shortener:
    def __init__(self, replay: Replay, inputs: Container[int]) -> None:
        self._replay, self._inputs = replay, inputs
        self._equations: defaultdict[Node, list[Equation]] = defaultdict(list)
        for equation in replay.equations:
            if not equation.given:
                self._equations[equation.nodes[equation.lhs.key][1]].append(equation)
        self._rewritings: dict[int, list[Rewriting]] = {}
        self._opened: frozenset[int] = frozenset()
        self._tries_left = _MAX_TRIES

    def moves(self, proof: Proof, opened: frozenset[int]) -> list[Move] | None:
        """They end where the proof does. None if it is faulty, or its whole terms grow too large."""
        self._opened = opened
        end = proof.end(self._replay)
        moves = (self._in_all_copies(proof, end) or self._copy_by_copy(proof)) if end else None
        return self._shortest(proof.before, moves) if moves and len(moves) > 2 else moves

    def _in_all_copies(self, proof: Proof, end: Term) -> list[Move] | None:
        """Each step once, wherever its term stands. That goes astray if two copies are rewritten differently."""
        moves, term = [], proof.before
        for step in proof.steps():
            parts = self._parts(term)
            if len(parts) > _MAX_OPS:
                return None
            if step.before.identity in parts:
                term = self._replaced(parts, step)
                moves.append(Move(step, term))
        return moves if term.identity == end.identity else None

    def _copy_by_copy(self, proof: Proof) -> list[Move] | None:
        unrolled = list(itertools.islice(proof.unrolled(), _MAX_UNROLLED))
        if len(unrolled) == _MAX_UNROLLED:
            return None
        moves, term = [], proof.before
        for path, step in unrolled:
            if step:
                whole = replaced(self._replay, term, path, step.before, step.after)
                assert whole
                moves.append(Move(step, term := whole))
        return moves

    def _parts(self, root: Term) -> dict[int, Term]:
        """The subterms by identity, operands first, down to the input's values that the chain leaves alone."""
        parts: dict[int, Term] = {}
        stack = [(root, False)]
        while stack and len(parts) <= _MAX_OPS:
            term, is_ready = stack.pop()
            if is_ready or not self._is_open(term):
                parts.setdefault(term.identity, term)
            elif term.identity not in parts:
                stack += [(term, True), *((child, False) for child in term.children)]
        return parts

    def _is_open(self, term: Term) -> bool:
        return term.identity in self._opened or term.identity not in self._inputs

    def _replaced(self, parts: dict[int, Term], step: Rewriting) -> Term:
        new = {step.before.identity: step.after}
        for identity, term in parts.items():
            if identity not in new and self._is_open(term) and any(each.identity in new for each in term.children):
                children = tuple([new.get(child.identity, child) for child in term.children])
                new[identity] = self._replay.term(term.eclass, term.node, children)
        return new[next(reversed(parts))]

    def _shortest(self, start: Term, moves: list[Move]) -> list[Move]:
        """A best-first search that starts out knowing the given chain, so it can only improve on it."""
        goal = moves[-1].whole
        wanted = {part.node for part in self._parts(goal).values()}
        befores = [start, *(move.whole for move in moves)]
        known = {before.identity: move for before, move in zip(befores, moves, strict=False)}
        best: dict[int, tuple[int, Term, Move] | tuple[int, None, None]] = {start.identity: (0, None, None)}
        heap: list[tuple[int, int, int, Term]] = []
        order = itertools.count()

        def queue(term: Term) -> None:
            length = best[term.identity][0]
            distance = len(wanted ^ {part.node for part in self._parts(term).values()})
            heapq.heappush(heap, (length + distance, next(order), length, term))

        def offer(term: Term, move: Move | None) -> None:
            while move:
                length = best[term.identity][0] + (_BACKWARD if move.step.is_backward else 1)
                if move.whole.identity in best and best[move.whole.identity][0] <= length:
                    return
                best[move.whole.identity] = length, term, move
                queue(move.whole)
                term, move = move.whole, known.get(move.whole.identity)

        queue(start)
        offer(start, known[start.identity])
        tries = min(_TRIES_PER_STEP * len(moves), self._tries_left)
        while heap and tries:
            _, _, length, term = heapq.heappop(heap)
            parts = self._parts(term)
            if length == best[term.identity][0] < best[goal.identity][0] - 1 and len(parts) <= _MAX_OPS:
                tries, self._tries_left = tries - 1, self._tries_left - 1
                for part in filter(self._is_open, parts.values()):
                    for step in self._rewritings_of(part):
                        offer(term, Move(step, self._replaced(parts, step)))
        found = []
        _, before, move = best[goal.identity]
        while before and move:
            found.append(move)
            _, before, move = best[before.identity]
        return found[::-1]

    def _rewritings_of(self, term: Term) -> list[Rewriting]:
        if term.identity not in self._rewritings:
            self._rewritings[term.identity] = list(self._applications(term))
        return self._rewritings[term.identity]

    def _applications(self, term: Term) -> Iterator[Rewriting]:
        for equation in self._equations[term.node]:
            bound: Bindings = {}
            if _matches(equation, equation.lhs, (term,), bound):
                [after] = self._built(equation, equation.rhs, bound)
                spelled = frozenset(bound[key][0].identity for key in equation.nodes)
                yield Rewriting(equation, False, term, after, spelled)

    def _built(self, equation: Equation, pattern: Pattern, bound: Bindings) -> tuple[Term, ...]:
        if pattern.key not in bound:
            children = tuple([each for child in pattern.children for each in self._built(equation, child, bound)])
            bound[pattern.key] = (self._replay.term(*equation.nodes[pattern.key], children),)
        return bound[pattern.key]


def _matches(equation: Equation, pattern: Pattern, terms: tuple[Term, ...], bound: Bindings) -> bool:
    if any(a.identity != b.identity for a, b in zip(bound.setdefault(pattern.key, terms), terms, strict=True)):
        return False
    return pattern.key not in equation.nodes or (
        terms[0].node == equation.nodes[pattern.key][1]
        and all(_matches(equation, child, children, bound) for child, children in pattern.paired(terms[0].children))
    )
