"""Which function each contract is about."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from eqsat.egraph.expressions import subexpressions
from eqsat.egraph.primitives import Computation
from eqsat.rulesets import default_rules

type Statement = Callable[..., Any]

VIEWS, RULES = "eqsat.ir.views", "eqsat.rulesets"
DOT_GENERAL = f"{RULES}.products._dot_general"  # it is checked as a part of each contract that gives a product


class Contract(NamedTuple):
    state: Statement
    elements: int  # it is checked on all shapes and index maps of up to so many
    note: str = ""  # what a proof that uses it must also say


CONTRACTS: dict[str, Contract] = {}


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__qualname__}"


@functools.cache
def functions() -> dict[str, Callable[..., Any]]:
    """Those that the built-in rules call, by name."""
    rewrites = [each for rule in default_rules() for each in rule.rewrites]
    roots = [expr for each in rewrites for expr in (each.lhs, each.rhs, *each.guards.values()) if expr is not None]
    sources = (each.source for each in subexpressions(roots))
    return {name_of(each.function): each.function for each in sources if isinstance(each, Computation)}


def contract_of(name: str, elements: int = 4, note: str = "") -> Callable[[Statement], Statement]:
    def register(state: Statement) -> Statement:
        CONTRACTS[name] = Contract(state, elements, note)
        return state

    return register
