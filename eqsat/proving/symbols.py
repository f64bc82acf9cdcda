"""Runs a rule's plain Python on symbols. Each test that it makes of one is a fork of the path."""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import z3

from eqsat.egraph import arithmetic
from eqsat.proving.logic import Term, Unsupported, all_of, any_of, is_known, key_of, negated, same
from eqsat.proving.paths import Dropped, Path, explore

_MAX_PINNED = 5  # Python needs the very number to count, index or hash


class CountsTooFar(Exception):
    """The path is one on which Python needs a number that the prover does not try."""


def _lifted(function: Callable[[Term, Term], Term], is_reflected: bool = False) -> Callable[["_Symbol", Any], Any]:
    def method(self: "_Symbol", other: Any) -> Any:
        if not isinstance(other, int):
            return NotImplemented
        pair = self.term, _unwrapped(other)
        result = function(*(pair[::-1] if is_reflected else pair))
        return self.path.decide(result) if z3.is_bool(result) else _Symbol(self.path, result)

    return method


class _Symbol:
    """An integer. It is no subclass of int, whose value Python would read without asking."""

    def __init__(self, path: Path, term: Term) -> None:
        self.path, self.term = path, term

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return int

    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __sub__, __rsub__ = _lifted(operator.sub), _lifted(operator.sub, is_reflected=True)
    __lt__, __le__, __gt__, __ge__ = map(_lifted, (operator.lt, operator.le, operator.gt, operator.ge))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int) and self.path.decide(same(self.term, _unwrapped(other)))

    def __neg__(self) -> Any:
        return 0 - self

    def __bool__(self) -> bool:
        return self.path.decide(negated(same(self.term, 0)))

    def __index__(self) -> int:
        found = self.path.pin(self.term, _MAX_PINNED)
        if found is None:
            raise CountsTooFar
        return found

    def __hash__(self) -> int:
        return hash(self.__index__())

    def __repr__(self) -> str:
        return repr(self.__index__())


def _wrapped(path: Path, term: Term) -> Any:
    if type(term) is tuple:
        return tuple(_wrapped(path, each) for each in term)
    if is_known(term):
        return term
    return path.decide(term) if z3.is_bool(term) else _Symbol(path, term)


def _unwrapped(value: Any) -> Term:
    if type(value) is _Symbol:
        return value.term
    if type(value) is tuple:
        return tuple(map(_unwrapped, value))
    if type(value) is bool:
        return int(value)
    if type(value) in (int, str):
        return value
    raise TypeError(value)


def _outcome(function: Callable[..., Any], arguments: tuple[Term, ...], path: Path) -> tuple[Term, Term]:
    """What it gives on this path, and when that path is taken."""
    try:
        result = function(*(_wrapped(path, each) for each in arguments))
        if result is None:
            raise Dropped
        result = result if type(result) is bool else _unwrapped(result)
    except CountsTooFar:
        result = CountsTooFar
    except arithmetic.UNDEFINED:
        raise Dropped from None
    except (TypeError, AttributeError, ValueError, KeyError):
        raise Unsupported(f"it calls {function.__name__.lstrip('_')}, which the solver cannot see into") from None
    return result, all_of(path.assumed)


@dataclass(frozen=True)
class _Call:
    function: Callable[..., Any]
    key: object
    arguments: tuple[Term, ...] = field(compare=False)


@functools.lru_cache(maxsize=2**8)
def _outcomes(call: _Call) -> list[tuple[Term, Term]]:
    """The paths that give one result are one case."""
    found: dict[object, tuple[Term, Term]] = {}
    for result, when in explore(functools.partial(_outcome, call.function, call.arguments)):
        found[key_of(result)] = result, any_of([found.get(key_of(result), (None, False))[1], when])
    return list(found.values())


def called(path: Path, function: Callable[..., Any], arguments: list[Term]) -> Term:
    """For a function of numbers and tuples of them. Raises Dropped where it drops the match, and CountsTooFar."""
    known = path.pinned(tuple(arguments))
    result, when = path.pick(_outcomes(_Call(function, key_of(known), known)))
    path.assume(when)
    if result is CountsTooFar:
        raise CountsTooFar
    return result
