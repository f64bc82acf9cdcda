"""Formulas whose parts are Python's values where they are known, and Z3's where they are not."""

from collections.abc import Iterable, Sequence
from typing import Any

import z3

type Term = Any  # a bool, an int, a str or a Z3 expression

_EFFORT = 1_500_000  # for one query, in Z3's own steps, so that a verdict does not depend on the machine


class Unsupported(Exception):
    """Says why the prover cannot decide."""


def is_known(term: Term) -> bool:
    return not isinstance(term, z3.ExprRef)


def all_of(parts: Iterable[Term]) -> Term:
    open_parts = [part for part in parts if part is not True]
    if any(part is False for part in open_parts):
        return False
    return z3.And(open_parts) if open_parts[1:] else open_parts[0] if open_parts else True


def any_of(parts: Iterable[Term]) -> Term:
    open_parts = [part for part in parts if part is not False]
    if any(part is True for part in open_parts):
        return True
    return z3.Or(open_parts) if open_parts[1:] else open_parts[0] if open_parts else False


def negated(part: Term) -> Term:
    return not part if is_known(part) else z3.Not(part)


def implies(premise: Term, conclusion: Term) -> Term:
    return any_of([negated(premise), conclusion])


def either(condition: Term, chosen: Term, other: Term) -> Term:
    if is_known(condition):
        return chosen if condition else other
    return chosen if same(chosen, other, plainly=True) else z3.If(condition, chosen, other)


def code(name: Term) -> Term:
    """A name as a number that spells it."""
    return int.from_bytes(name.encode()) if isinstance(name, str) else name


def name_in(number: int) -> str:
    return abs(number).to_bytes((number.bit_length() + 7) // 8).decode("ascii", "replace")


def same(one: Term, other: Term, plainly: bool = False) -> Term:
    if isinstance(one, tuple):
        return len(one) == len(other) and all_of(map(same, one, other))
    if one is other or (is_known(one) and is_known(other)):
        return one is other or one == other
    if not is_known(one) and not is_known(other) and one.eq(other):
        return True
    return not plainly and code(one) == code(other)


def picked(options: Sequence[Term], at: Term) -> Term:
    """The last one if `at` is out of range."""
    found = options[-1]
    for place, option in enumerate(options[:-1]):
        found = either(same(at, place), option, found)
    return found


def unknown_function(name: str, *arguments: Term) -> Term:
    """From integers and names to an integer."""
    function = z3.Function(f"{name}/{len(arguments)}", *[z3.IntSort()] * (len(arguments) + 1))
    return function(*map(code, arguments))


class Undecided(Exception):
    """The solver ran out of steps."""


class Solver:
    """Has a context of its own, so that what was asked before does not change its answers."""

    def __init__(self) -> None:
        self._context = z3.Context()

    def model(self, *parts: Term, logic: str | None = None) -> "Model | None":
        """Raises Undecided."""
        formula = all_of(parts)
        if formula is False:
            return None
        formula = z3.simplify((z3.BoolVal(True) if formula is True else formula).translate(self._context))
        if z3.is_false(formula):
            return None
        solver = z3.SolverFor(logic, ctx=self._context) if logic else z3.SimpleSolver(ctx=self._context)
        solver.set(rlimit=_EFFORT if logic else _EFFORT // 3)
        solver.add(formula)
        answer = solver.check()
        if answer == z3.unknown:
            raise Undecided
        return Model(solver.model()) if answer == z3.sat else None


class Model:
    def __init__(self, model: Any) -> None:
        self._model = model

    def __getitem__(self, term: Term) -> Any:
        if isinstance(term, tuple):
            return tuple(self[each] for each in term)
        if is_known(term):
            return term
        value = self._model.eval(term.translate(self._model.ctx), model_completion=True)
        return z3.is_true(value) if z3.is_bool(value) else value.as_long()
