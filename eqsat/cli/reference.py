"""The reference of the rules, written from the rules themselves."""

import itertools
import re
from collections.abc import Iterable, Iterator

from eqsat.egraph import schema
from eqsat.egraph.expressions import Expr
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.scheduling import LIMIT, Limit, as_guards
from eqsat.egraph.values import Value
from eqsat.ir import ops
from eqsat.proving import stored
from eqsat.rulesets.schedule import schedule

_LONGEST_ARITHMETIC = 48
_INTRODUCTION = """# Rules

Generated from the rules by `eqsat rules --markdown > docs/rules.md`.

| Notation | Meaning |
|---|---|
| `a = b` | The two sides are equal: the same bits, and poison in the same lanes |
| `a → b` | `a` may be replaced by `b`, but not the other way round |
| `fold a` | The interpreter evaluates `a` |
| `when` | The guards, on which the rule's truth rests |
| Limits | Where [the schedule](writing-rules.md#the-schedule) tries the rule. It is true without them |
| `view(x, v)` | The elements of `x` that the index map `v` picks; see [views](writing-rules.md#views) |
| `outer @ inner` | The index map of one view after another |
| `transpose(x, …)` from a view | The op whose attributes are worked out from the index map, if there is one |
| `beside` | Terms that must already be in the e-graph |
| `op(x, y)` | Any elementwise operation or cast; `op:t` gives elements of type `t` |
| `…` | Shape arithmetic that is too long to show; see `rulesets/` |

[numerics.md](numerics.md) explains the levels, and [soundness.md](soundness.md#proving-a-rule) the verdicts.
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
        facts.append(f"For programs with {_either(rule.dialects)}.")
    rewrites, sizes = rule.rewrites, schedule.sizes.get(rule.name)
    if sizes:
        shown = min(size for size in sizes if size > 1)
        rewrites, others = rule.for_size(shown), [str(size) for size in sizes if size != shown]
        facts.append(f"It holds for any size, and is tried for {shown}, as shown{''.join(', ' + n for n in others)}.")
    statements = "\n".join(dict.fromkeys("\n".join(_statement(rewrite)) for rewrite in rewrites))
    limits = [_limit(limit, rewrites) for limit in schedule.limits.get(rule.name, ())]
    if skipped := schedule.skipped.get(rule.name):
        limits.append(f"- Not tried for programs with {_either(skipped)}.\n")
    entry = f"### `{rule.name}`\n\n{_escaped(rule.summary)} {' '.join(facts)}\n\n```text\n{statements}\n```\n"
    if rule.is_built_in:
        known = stored.verdict_on(rule)
        entry += f"\nVerdict: {f'{known.verdict}: {known.detail}' if known else 'not stored; `make prove` gives it'}.\n"
    return entry + "".join(["\nLimits:\n\n", *limits] if limits else [])


def _either(dialects: Iterable[str]) -> str:
    return " or ".join(f"`{name}`" for name in sorted(dialects))


def _escaped(prose: str) -> str:
    return " ".join(prose.split()).replace("*", r"\*").replace("<", r"\<")


def _limit(limit: Limit, rewrites: Iterable[Rewrite]) -> str:
    name = limit.test.__name__
    tests = {_shown(guards[LIMIT + name]) for each in rewrites if (guards := as_guards([limit.test], each))}
    words = [f"`{name}`"]
    words += [f"with {_either(limit.dialects)}"] * bool(limit.dialects)
    words += [f"without {_either(limit.unless)}"] * bool(limit.unless)
    test = f": `{min(tests)}`" if len(tests) == 1 and not re.search(r"…|roles\(", min(tests)) else ""
    return f"- {', '.join(words)}{test}. {_escaped(limit.test.__doc__ or '')}".rstrip() + "\n"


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
