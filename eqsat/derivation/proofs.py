"""Which rule is used where in a term, and a check that these uses lead where they should."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from eqsat.derivation.patterns import Equation
from eqsat.derivation.replay import Replay, Term

type Path = tuple[int, ...]  # from a term to a part of it


class Rewriting(NamedTuple):
    """One use of a rule, on a term that the program has at that point."""

    equation: Equation
    is_backward: bool
    before: Term
    after: Term
    spelled: frozenset[int]  # the identities of the terms that the rule names, as opposed to its variables


@dataclass(eq=False)
class Proof:
    """What is done to `before`, in order. Copies of a term share one proof, so proofs are as small as programs."""

    before: Term
    moves: list[tuple[Path, "Rewriting | Proof"]] = field(default_factory=list)

    def within(self) -> Iterator["Rewriting | Proof"]:
        """Each step and each proof once, in order. A proof comes after all that it is made of."""
        seen, stack = {self}, [(self, iter(self.moves))]
        while stack:
            _, move = next(stack[-1][1], ((), None))
            if move is None:
                yield stack.pop()[0]
            elif isinstance(move, Rewriting):
                yield move
            elif move not in seen:
                seen.add(move)
                stack.append((move, iter(move.moves)))

    def steps(self) -> list[Rewriting]:
        return [each for each in self.within() if isinstance(each, Rewriting)]

    def entered(self) -> set[int]:
        """The identities of the terms inside which some step is made."""
        working: set[Proof] = set()
        for proof in self.within():
            if isinstance(proof, Proof) and any(isinstance(m, Rewriting) or m in working for _, m in proof.moves):
                working.add(proof)
        return {proof.before.identity for proof in working}

    def unrolled(self) -> Iterator[tuple[Path, Rewriting | None]]:
        """Each step at each of its places, of which there may be very many. Each proof that it enters gives None."""
        stack: list[tuple[Path, Rewriting | Proof]] = [((), self)]
        while stack:
            path, move = stack.pop()
            yield path, move if isinstance(move, Rewriting) else None
            stack += [(path + inner, each) for inner, each in move.moves[::-1]] if isinstance(move, Proof) else []

    def end(self, replay: Replay) -> Term | None:
        """Carries it out. None if a step does not find its term, or the proof leans on itself."""
        ends: dict[Proof, Term] = {}
        for proof in (each for each in self.within() if isinstance(each, Proof)):
            term: Term | None = proof.before
            for path, move in proof.moves:
                after = move.after if isinstance(move, Rewriting) else ends.get(move)
                term = term and after and replaced(replay, term, path, move.before, after)
            if term is None:
                return None
            ends[proof] = term
        return ends[self]


def replaced(replay: Replay, root: Term, path: Path, old: Term, new: Term) -> Term | None:
    """None unless `old` is at that place."""
    trail = [root]
    for at in path:
        trail += trail[-1].children[at : at + 1]
    if len(trail) <= len(path) or trail.pop().identity != old.identity:
        return None
    for term, at in zip(trail[::-1], path[::-1], strict=True):
        new = replay.term(term.eclass, term.node, (*term.children[:at], new, *term.children[at + 1 :]))
    return new


def differing_parts(term: Term, goal: Term, stops: Callable[[Term, Term], bool]) -> list[tuple[Term, Term]]:
    """The outermost pairs of parts that have different nodes, or at which `stops` holds and they are not the same."""
    pairs, seen, found = [(term, goal)], set[tuple[int, int]](), []
    for one, other in pairs:
        if one.identity != other.identity and (one.identity, other.identity) not in seen:
            seen.add((one.identity, other.identity))
            if one.node != other.node or stops(one, other):
                found.append((one, other))
            else:  # a refinement also holds the value that it replaces, which the result has no use for
                pairs += zip(one.children[::-1], other.children[::-1], strict=False)
    return found
