"""Formulas whose parts are Python's values where they are known, and Z3's where they are not."""

import functools
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from typing import Any

import z3

from eqsat.proving import polynomials

type Term = Any  # a bool, an int, a str or a Z3 expression

_EFFORT = 1_500_000  # for one query, in Z3's own steps, so that a verdict does not depend on the machine
PERSISTENCE = ContextVar("persistence", default=1)  # times those steps, for a whole rewrite
_GLANCE = 10_000
POLYNOMIALS = "polynomials"  # as a logic


class Unsupported(Exception):
    """Says why the prover cannot decide."""


class Unconfirmed(Unsupported):
    """The solver finds a difference, but has no example that shows one in the interpreter."""


class OutOfSteps(Unsupported):
    def __str__(self) -> str:
        return "the solver ran out of steps"


def is_known(term: Term) -> bool:
    return not isinstance(term, z3.ExprRef)


def key_of(term: Any) -> object:
    """Equal for terms that are written alike, so long as they are held: Z3 reuses the numbers of dead ones."""
    if isinstance(term, tuple):
        return type(term), *map(key_of, term)
    return term if is_known(term) else ("z3", term.get_id())


def all_of(parts: Iterable[Term]) -> Term:
    open_parts = [part for part in parts if part is not True]
    if any(part is False for part in open_parts):
        return False
    return _joined(z3.Z3_mk_and, open_parts) if open_parts[1:] else open_parts[0] if open_parts else True


def any_of(parts: Iterable[Term]) -> Term:
    open_parts = [part for part in parts if part is not False]
    if any(part is True for part in open_parts):
        return True
    return _joined(z3.Z3_mk_or, open_parts) if open_parts[1:] else open_parts[0] if open_parts else False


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
    function, terms = (
        _function(name, len(arguments)),
        [x if isinstance(x, z3.ExprRef) else _number(x) for x in arguments],
    )
    array = (z3.Ast * len(terms))(*(each.ast for each in terms))
    return z3.ArithRef(z3.Z3_mk_app(function.ctx_ref(), function.ast, len(terms), array), function.ctx)


@functools.lru_cache(maxsize=2**10)
def _function(name: str, count: int) -> Any:
    return z3.Function(f"{name}/{count}", *[z3.IntSort()] * (count + 1))


@functools.lru_cache(maxsize=2**10)
def _number(known: int | str) -> Term:
    return z3.IntVal(int(code(known)))


def _joined(make: Any, parts: list[Term]) -> Term:
    """Z3's own `And` and `Or` spend most of a proof's time on checking their arguments."""
    array = (z3.Ast * len(parts))(*(each.ast for each in parts))
    return z3.BoolRef(make(parts[0].ctx_ref(), len(parts), array), parts[0].ctx)


class Undecided(Exception):
    """The solver ran out of steps."""


class Solver:
    """Has a context of its own, so that what was asked before seldom changes its answers."""

    def __init__(self, patience: int = 1) -> None:
        self._context, self._usual = z3.Context(), PERSISTENCE.get() * _EFFORT
        self._effort = patience * self._usual
        self._possible: dict[int, tuple[Term, bool]] = {}  # holds the term, since Z3 reuses the numbers of dead ones
        self._sure: dict[int, tuple[Term, bool]] = {}
        self._given: tuple[Term, Any] = None, None

    def is_possible(self, *parts: Term) -> bool:
        """For what each path asks again of the way so far. Raises Undecided."""
        formula = all_of(parts)
        if is_known(formula):
            return bool(formula)
        if formula.get_id() not in self._possible:
            self._possible[formula.get_id()] = formula, self.model(formula) is not None
        return self._possible[formula.get_id()][1]

    def expanded(self, term: Term) -> Term:
        """As a sum of products. Z3 orders them by age, which is the same in each run only in this context."""
        return z3.simplify(term.translate(self._context), som=True).translate(term.ctx)

    def is_sure(self, given: Term, claim: Term) -> bool:
        """Whether a quick look shows it. Nothing is lost if not, but a shortcut."""
        doubt = z3.BoolVal(not claim) if is_known(claim) else negated(claim)
        formula = all_of([given, doubt])
        if formula.get_id() not in self._sure:
            if key_of(self._given[0]) != key_of(given):
                self._given = given, z3.SimpleSolver(ctx=self._context)
                self._given[1].set(rlimit=_GLANCE)
                self._given[1].add(
                    z3.BoolVal(given, self._context) if is_known(given) else z3.simplify(given.translate(self._context))
                )
            self._sure[formula.get_id()] = formula, self._given[1].check(doubt.translate(self._context)) == z3.unsat
        return self._sure[formula.get_id()][1]

    def model(self, *parts: Term, logic: str | None = None) -> "Model | None":
        """Raises Undecided."""
        formula = all_of(parts)
        if formula is False:
            return None
        formula = z3.simplify((z3.BoolVal(True) if formula is True else formula).translate(self._context))
        if z3.is_false(formula):
            return None
        if logic == POLYNOMIALS:
            return self._by_polynomials(formula)
        solver = z3.SolverFor(logic, ctx=self._context) if logic else z3.SimpleSolver(ctx=self._context)
        solver.set(rlimit=self._effort if logic else self._effort // 3)
        solver.add(formula)
        answer = solver.check()
        if answer == z3.unknown:
            raise Undecided
        return Model(solver.model()) if answer == z3.sat else None

    def _by_polynomials(self, formula: Term) -> "Model | None":
        """The solver's own search among products is erratic. It is given a short one, and then lemmas."""

        def tactic(name: str, **options: Any) -> Any:
            return z3.With(name, ctx=self._context, **options)

        def attempt(effort: int, *parts: Term, first: Any, **options: Any) -> tuple[Any, Any]:
            solver = z3.Then(first, tactic("smt", **options), ctx=self._context).solver()
            solver.set(rlimit=effort)
            solver.add(*parts)
            return solver.check(), solver

        expand = tactic("simplify", som=True)
        solve = z3.Then("propagate-values", "solve-eqs", expand, ctx=self._context)
        answer, solver = attempt(self._usual // 30, formula, first=solve)
        if answer == z3.unknown:
            linear = z3.SimpleSolver(ctx=self._context)
            # The older arithmetic is quicker, and its steps are short.
            linear.set("rlimit", 20 * self._usual, "arith.solver", 2)
            linear.add(polynomials.linearized(solve(formula).as_expr()))
            if linear.check() == z3.unsat:
                return None
            answer, solver = attempt(self._usual // 3, formula, first=solve, random_seed=1)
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
