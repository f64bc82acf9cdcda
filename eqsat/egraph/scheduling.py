"""When a rule runs, and which of its matches are worth their nodes. No rule's truth depends on any of it."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from eqsat.egraph import roles
from eqsat.egraph.expressions import Condition, Expr, subexpressions
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.values import Value

type Test = Callable[..., Condition | None]

LIMIT = "useful_"  # starts the name of a guard that no truth depends on


class Limit(NamedTuple):
    test: Test
    dialects: frozenset[str]  # if any, it holds only for programs that use one of them
    unless: frozenset[str]  # it does not hold for programs that use one of these

    def holds_for(self, dialects: frozenset[str]) -> bool:
        return (not self.dialects or bool(self.dialects & dialects)) and not self.unless & dialects


class Schedule:
    """Rules that go `first` run to the end before each iteration, and those that go `last` once all others stop.

    Those that run `always` go first among the last too. So do the `retiring`, which hide the node that they match.
    """

    def __init__(self, **turns: Iterable[str]) -> None:
        self.turns = {name: turn for turn, names in turns.items() for name in names}
        self.limits: dict[str, list[Limit]] = {}
        self.sizes: dict[str, tuple[int, ...]] = {}
        self.skipped: dict[str, frozenset[str]] = {}
        self._lifted: set[Test] = set()
        self._used: dict[str, Callable[[Value], Value]] = {}
        self._notes: dict[str, list[Rewrite]] = {}
        self._scheduled = functools.lru_cache(maxsize=4096)(self._schedule)

    def only(self, *rules: str, dialects: Iterable[str] = (), unless: Iterable[str] = ()) -> Callable[[Test], Test]:
        """A decorator for a condition on these rules' variables, taken by name, and on their sides `lhs` and `rhs`.

        It holds for each rewrite that has those variables, unless it gives None.
        """

        def register(test: Test) -> Test:
            for name in rules:
                self.limits.setdefault(name, []).append(Limit(test, frozenset(dialects), frozenset(unless)))
            return test

        return register

    def until_last(self, test: Test) -> Test:
        """A decorator for a limit that is lifted among the last rules, from which nothing more follows."""
        self._lifted.add(test)
        return test

    def bind(self, *rules: str, to: Iterable[int]) -> None:
        """These rules hold for any `Size`, and are tried for these."""
        self.sizes |= dict.fromkeys(rules, tuple(to))

    def stated(self, rule: Rule) -> tuple[Rewrite, ...]:
        """The rule's rewrites for the sizes that are tried, without any limit."""
        if not rule.is_built_in or rule.name not in self.sizes:
            return rule.rewrites
        return tuple(each for size in self.sizes[rule.name] for each in rule.for_size(size))

    def skip(self, rule: str, *, dialects: Iterable[str]) -> None:
        """For programs that use one of these, another rule does the same better."""
        self.skipped[rule] = frozenset(dialects)

    def count_as_source(self, rule: str, term: Value, where: Value, **guards: Condition) -> None:
        """Along with this rule, `term` is taken for a source wherever it stands in a match of `where`."""
        note = Rewrite(
            where, where, guards, roles=((term, roles.SOURCE),), unknown_extents=True, turn=self.turns.get(rule, "each")
        )
        self._notes.setdefault(rule, []).append(note)

    def count_as_used(self, rule: str, term: Callable[[Value], Value]) -> None:
        """This part of the rule's right side is followed, though only a view takes it."""
        self._used[rule] = term

    def rewrites(self, rule: Rule, dialects: frozenset[str]) -> tuple[Rewrite, ...]:
        """The rule's rewrites as they run on a program in these dialects."""
        if rule.is_built_in and self.skipped.get(rule.name, frozenset()) & dialects:
            return ()
        tests = tuple([limit.test for limit in self.limits.get(rule.name, ()) if limit.holds_for(dialects)])
        is_named = tests or rule.name in self.turns or rule.name in self._used or rule.name in self.sizes
        if not (is_named and rule.is_built_in):
            return rule.rewrites
        lasting = tuple([test for test in tests if test not in self._lifted])
        return self._scheduled(rule, tests) + (self._scheduled(rule, lasting, "last") if lasting != tests else ())

    def _schedule(self, rule: Rule, tests: tuple[Test, ...], turn: str = "") -> tuple[Rewrite, ...]:
        turn = turn or self.turns.get(rule.name, "each")
        limited = [each.when(**as_guards(tests, each)) for each in self.stated(rule)]
        if used := self._used.get(rule.name):
            limited = [replace(each, roles=((used(each.rhs), roles.USED),)) for each in limited if each.rhs is not None]
        scheduled = (replace(each, turn=turn, retires=turn == "retiring") for each in limited)
        return *scheduled, *self._notes.get(rule.name, ())


def operand(term: Value, *slots: int) -> Value:
    """The part of a side that these operands lead to, each within the one before."""
    for slot in slots:
        inner = term.arguments[slot]
        assert isinstance(inner, Value)
        term = inner
    return term


def as_guards(tests: Iterable[Test], rewrite: Rewrite) -> dict[str, Condition]:
    bound = {each.key for each in subexpressions([rewrite.lhs, *rewrite.given])}
    sides = {"lhs": rewrite.lhs, "rhs": rewrite.rhs}
    guards = {}
    for test in tests:
        parameters = inspect.signature(test, eval_str=True).parameters.values()
        variables = {each.name: each.annotation.variable(each.name) for each in parameters if each.name not in sides}
        parts = (part for each in variables.values() for part in ([each] if isinstance(each, Expr) else each))
        if all(part.key in bound for part in parts):
            condition = test(**variables, **{each.name: sides[each.name] for each in parameters if each.name in sides})
            if condition is not None:
                guards[LIMIT + test.__name__] = condition
    return guards
