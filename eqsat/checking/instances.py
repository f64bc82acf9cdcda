"""Searches for instances of a left side that meet its guards, by varying the attempts that came closest."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any, NamedTuple

from eqsat.checking.growing import Grower, Pattern
from eqsat.checking.trees import Tree, arguments_of, function_of, walk
from eqsat.egraph import arithmetic
from eqsat.egraph.expressions import Expr, subexpressions
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.screening import conjuncts
from eqsat.egraph.values import Value
from eqsat.ir import IllTyped, Op, ops
from eqsat.ir.choices import Choices, Tape
from eqsat.ir.sites import Want

_POOL = 12
_PER_LINEAGE = 25
_NARROW = ("bf16", "i16", "i8", "f8E5M2", "i4")


class Instance(NamedTuple):
    root: Tree
    arguments: list[Tree]
    function: Op  # with the terms that the rule wants beside its left side
    want: Want
    tape: Tape
    misses: int  # how many goals it does not meet

    @property
    def identity(self) -> tuple[object, ...]:
        trees = walk([self.root])
        return tuple((tree.kind, tree.results, tree.group, *map(trees.index, tree.operands)) for tree in trees)


class Search:
    def __init__(self, rewrite: Rewrite, random: Random) -> None:
        self.pattern, self.random = Pattern(rewrite), random
        made = subexpressions([] if rewrite.rhs is None else [rewrite.rhs])
        terms = [each for each in made if isinstance(each, Value) and each.key not in self.pattern.owners]
        self._columns = [column for term in terms for column in term.arguments if not isinstance(column, Value)]
        self._columns += [term.element for term in terms if term.kind and issubclass(term.kind, ops.Declared)]
        self._closest: list[Instance] = []
        self._seen: set[tuple[object, ...]] = set()
        self._met: set[int] = set()  # the guards' conjuncts that some instance has met
        self._fresh_attempts = self._fresh_successes = self._successes = 0

    def attempt(self, tape: Tape, want: Want) -> Instance | None:
        recorded: Tape = {}
        found = self.grown(functools.partial(Choices, self.random, tape, recorded), want)
        return found and found._replace(tape=recorded)

    def grown(self, chooser: Callable[[int], Choices], want: Want) -> Instance | None:
        rewrite, grower = self.pattern.rewrite, Grower(self.pattern, chooser)
        try:
            if rewrite.given and grower.choices(rewrite.lhs.key).chance(0.5):
                grower.grow(rewrite.given[0], want)  # a guard may say how the root follows from it
            root = grower.grow(rewrite.lhs, want)
            beside = [grower.grow(term, Want()) for term in rewrite.given]
            arguments = arguments_of([root, *beside])
            function = function_of("before", arguments, root, beside)
        except IllTyped:
            return None
        return Instance(root, arguments, function, want, {}, self._misses(grower.bound))

    def _misses(self, bound: dict[int, Any]) -> int:
        memo: dict[int, Any] = {}

        def value(expr: Expr) -> Any:
            try:
                return arithmetic.evaluate(expr, bound, memo)
            except arithmetic.FAILURES:
                return None
            except (arithmetic.Unbound, KeyError):  # egglog will judge what we cannot
                return True

        met = [guard.key for guard in self.pattern.guards if value(guard)]
        self._met.update(met)
        misses = len(self.pattern.guards) - len(met)
        return misses or any(value(column) is None for column in self._columns)

    def obstacle(self) -> str:
        """What most likely keeps the rewrite from firing."""
        if not self._seen:
            return "no well-typed program has its left side"
        guards = self.pattern.rewrite.guards
        unmet = [name for name, guard in guards.items() if any(part.key not in self._met for part in conjuncts(guard))]
        if unmet:
            return f"no instance met the guard {' or '.join(unmet)}"
        return "no instance met all its guards at once, with all its arithmetic defined"

    def for_each(self, wants: Iterable[Want], count: int) -> Iterator[Instance]:
        """Up to `count` instances for each of these types of the root."""
        for want in wants:
            attempts = (self.attempt({}, want) for _ in range(3 * count))
            yield from itertools.islice((found for found in attempts if found and self._is_new(found)), count)

    def at_random(self, attempts: int) -> Iterator[Instance]:
        for _ in range(attempts):
            # Varying an earlier attempt gives a less different instance, so it is for guards that are hard to meet.
            is_easy = self._fresh_successes * 4 > self._fresh_attempts
            is_fresh = not self._closest or self.random.random() < (0.9 if is_easy else 0.25)
            parent = None if is_fresh else self.random.choice(self._closest)
            if parent and not is_easy and self.random.random() < 0.2:
                # Hard guards are met soonest by the widest elements, while faults hide in the narrow ones.
                found = self.attempt(parent.tape, parent.want._replace(element=self.random.choice(_NARROW)))
            else:
                found = self.attempt(self._varied(parent.tape), parent.want) if parent else self.attempt({}, Want())
            self._fresh_attempts += is_fresh
            if found and self._is_new(found):
                self._fresh_successes += is_fresh
                self._successes += 1
                if self._successes % _PER_LINEAGE == 0:  # or all would share the first find's element type
                    self._closest = []
                yield found

    def _varied(self, tape: Tape) -> Tape:
        kept = 1 - self.random.choice((1.5, 3, 6)) / (len(tape) + 6)
        return {place: drawn for place, drawn in tape.items() if self.random.random() < kept}

    def _is_new(self, found: Instance) -> bool:
        """Whether it meets every goal and was not seen before. Notes it if it is among the closest."""
        identity = found.identity
        if identity in self._seen:
            return False
        self._seen.add(identity)
        self._closest = sorted([found, *self._closest], key=lambda each: each.misses)[:_POOL]
        return not found.misses
