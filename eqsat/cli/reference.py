"""The reference of the rules, written from the rules themselves."""

import itertools
from collections.abc import Iterable, Iterator

from eqsat.egraph import schema
from eqsat.egraph.expressions import Expr
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.terms import Value
from eqsat.ir import ops

_LONGEST_ARITHMETIC = 48
_INTRODUCTION = """# Rules

Generated from the rules by `eqsat rules --markdown > docs/rules.md`.

| Notation | Meaning |
|---|---|
| `a = b` | The two sides are equal: the same bits, and poison in the same lanes |
| `a → b` | `a` may be replaced by `b`, but not the other way round |
| `fold a` | The interpreter evaluates `a` |
| `when` | The guards. One that starts with `useful_` only keeps the e-graph small; the rule is true without it |
| `beside` | Terms that must already be in the e-graph |
| `op(x, y)` | Any elementwise operation or cast; `op:t` gives elements of type `t` |
| `…` | Shape arithmetic that is too long to show; see `rulesets/` |

[numerics.md](numerics.md) explains the levels.
"""


def as_markdown(rules: Iterable[Rule]) -> str:
    ordered = sorted(rules, key=lambda rule: rule.family)
    families = {name: list(group) for name, group in itertools.groupby(ordered, lambda rule: rule.family)}
    index = [f"| [{name}](#{name}) | {len(group)} |" for name, group in families.items()]
    sections = [_INTRODUCTION, "\n".join(["| Family | Rules |", "|---|---|", *index, ""])]
    for name, group in families.items():
        sections += [f"## {name}\n", *map(_entry, group)]
    return "\n".join(sections)


def _entry(rule: Rule) -> str:
    facts = [f"Level: `{rule.numerics}`."]
    if rule.dialects:
        facts.append(f"For programs with {' or '.join(f'`{name}`' for name in sorted(rule.dialects))}.")
    statements = "\n".join(dict.fromkeys("\n".join(_statement(rewrite)) for rewrite in rule.rewrites))
    summary = rule.summary.replace("*", r"\*").replace("<", r"\<")
    return f"### `{rule.name}`\n\n{summary} {' '.join(facts)}\n\n```text\n{statements}\n```\n"


def _statement(rewrite: Rewrite) -> Iterator[str]:
    lhs = _shown(rewrite.lhs)
    yield f"fold {lhs}" if rewrite.rhs is None else f"{lhs} {'→' if rewrite.one_way else '='} {_shown(rewrite.rhs)}"
    if rewrite.given:
        yield f"    beside {', '.join(map(_shown, rewrite.given))}"
    if rewrite.guards:
        guards = ((name, _shown(guard)) for name, guard in rewrite.guards.items())
        yield f"    when {'; '.join(name if test == '…' else f'{name}: {test}' for name, test in guards)}"
    if rewrite.assumption:
        yield f"    assuming that {rewrite.assumption}"


def _shown(expr: Expr) -> str:
    if not isinstance(expr, Value) or expr.kind is None:
        return repr(expr) if _is_short(expr) else "…"
    if expr.kind in (schema.Link, schema.End):
        return f"[{', '.join(_items(expr))}]"
    columns = list(map(_shown, expr.arguments))
    if issubclass(expr.kind, ops.Elementwise):
        *operands, operation, element = (column.strip('"') for column in columns)
        is_implied = element in ("element", f"{operation}_element")
        return f"{operation if is_implied else f'{operation}:{element}'}({', '.join(operands)})"
    return f"{expr.head}({', '.join(columns)})"


def _items(link: Expr) -> Iterator[str]:
    while link.arguments:
        item, link = link.arguments
        yield _shown(item)
    if link.role == "variable":
        yield f"*{link}"


def _is_short(expr: Expr) -> bool:
    """The walk stops early, because shared subexpressions can make the whole text exponentially long."""
    waiting = [expr]
    for _ in range(_LONGEST_ARITHMETIC):
        if not waiting:
            return len(repr(expr)) <= _LONGEST_ARITHMETIC and "…" not in repr(expr)
        part = waiting.pop()
        if isinstance(part, Value) and part.kind:
            break
        waiting += part.arguments
    return False
