"""Plain Python functions in rules, for arithmetic that egglog's primitives cannot do. They see numbers, never programs.

A rule that calls one is compiled in two halves. The first matches, and leaves a question. The loop answers it between
two runs of egglog, and the second half builds the right side.
"""

import itertools
from collections.abc import Callable
from typing import Any

from eqsat.egraph.expressions import DISPLAY, Expr, integer, ints, text
from eqsat.egraph.primitives import Computation

_COUNTER = itertools.count()


class Interned(Expr):
    """A hashable Python object. egglog knows it by a number, so only a computed function can look into it."""

    sort = "i64"


def computed[E: Expr](result: type[E], shown: str = "") -> Callable[[Callable[..., Any]], Callable[..., E]]:
    """Makes a pure function of ints, tuples, names and interned objects usable in rules. None makes the match fail."""

    def lift(function: Callable[..., Any]) -> Callable[..., E]:
        name = function.__name__.lstrip("_")
        source = Computation(f"{name}-{next(_COUNTER)}", function)
        DISPLAY[source.name] = shown or f"{name}({{all}})"
        return lambda *arguments: result(source.name, *map(_expression, arguments), source=source)

    return lift


def _expression(argument: Any) -> Expr:
    if isinstance(argument, Expr):
        return argument
    return (
        text(argument)
        if isinstance(argument, str)
        else integer(argument)
        if isinstance(argument, int)
        else ints(argument)
    )
