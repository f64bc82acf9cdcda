"""The verdicts on the built-in rules, kept so that the reference can give them without a solver."""

import csv
import functools
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from eqsat.egraph.expressions import Expr
from eqsat.egraph.primitives import Computation, Table
from eqsat.egraph.rules import Rule

PATH = Path(__file__).with_name("verdicts.csv")


class Stored(NamedTuple):
    fingerprint: str
    verdict: str
    detail: str


def fingerprint(rule: Rule) -> str:
    """Of what the rule states. It does not see into the Python of a fact."""
    digests: dict[int, str] = {}

    def hashed(*parts: object) -> str:
        return hashlib.blake2b(repr(parts).encode(), digest_size=6).hexdigest()

    def digest(expr: Expr) -> str:
        if expr.key not in digests:
            head = expr.head.rpartition("-")[0] if isinstance(expr.source, Table | Computation) else expr.head
            digests[expr.key] = hashed(head, *map(digest, expr.arguments))
        return digests[expr.key]

    statements = []
    for each in rule.rewrites:
        guards = [guard for name, guard in each.guards.items() if not name.startswith("useful_")]
        exprs = [each.lhs, *([] if each.rhs is None else [each.rhs]), *each.given, *guards]
        statements.append((*map(digest, exprs), each.one_way, each.unknown_extents, str(each.assumption)))
    return hashed(*statements)


@functools.cache
def verdicts() -> dict[str, Stored]:
    """By the name of the rule."""
    with PATH.open(encoding="utf-8", newline="") as file:
        return {name: Stored(*rest) for name, *rest in csv.reader(file)}


def verdict_on(rule: Rule) -> Stored | None:
    """None for a rule that is new, or has changed since."""
    found = verdicts().get(rule.name) if rule.is_built_in else None
    return found if found and found.fingerprint == fingerprint(rule) else None


def store(new: Mapping[str, Stored], names: Iterable[str]) -> None:
    """Keeps the verdicts on the rules of these names."""
    known = verdicts() | dict(new)
    rows = [(name, *known[name]) for name in sorted(names) if name in known]
    with PATH.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    verdicts.cache_clear()
