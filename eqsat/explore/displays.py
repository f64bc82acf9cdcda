"""How programs, saturations, results, rules and derivations show themselves."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from eqsat.api.optimizing import Saturation
from eqsat.api.result import Result
from eqsat.derivation import INCOMPLETE, ONLY_CLEANED, UNCHANGED, Chain, as_text, derive, justification, routine
from eqsat.egraph.rules import Rewrite, Rule, RuleSet
from eqsat.explore.diff import Diff
from eqsat.explore.failures import said
from eqsat.explore.focus import spots, units_of
from eqsat.explore.naming import sizes, unit_titles
from eqsat.explore.spending import price_of, usages
from eqsat.explore.subject import check_counts, egraphs_of
from eqsat.explore.view import (
    BLUE,
    GREEN,
    GREY,
    MONOSPACE,
    Cell,
    Folded,
    Line,
    Part,
    Rows,
    Table,
    View,
    amount,
    clipped,
    code,
    counted,
    escaped,
    note,
    tag,
    tint,
    title,
)
from eqsat.ir import EqsatError, Op, Program, ops
from eqsat.mlir.names import listing
from eqsat.rulesets.schedule import schedule

_MAX_ROWS = 20


def view_of(thing: object) -> View:
    match thing:
        case Program():
            return _program(thing)
        case Saturation():
            return _saturation(thing)
        case Result():
            return _result(thing)
        case Rule():
            return _rule(thing)
        case RuleSet():
            return _rules(thing)
    raise TypeError(f"there is no view of {type(thing).__name__}")


def op_count(some: Iterable[Op]) -> int:
    return sum(not isinstance(op.kind, ops.Module | ops.Function | ops.Return | ops.Yield) for op in some)


class _Listing(View):
    """A long program is cut short in a notebook's cell, and whole when printed."""

    def __init__(self, heading: Line, text: str) -> None:
        shown = code(text)
        is_cut = text not in shown.text()
        super().__init__(heading, shown, note("print(program) shows all of it." * is_cut))
        self._whole = f"{heading.text()}\n{text}"

    def __str__(self) -> str:
        return self._whole


def _program(program: Program) -> View:
    count = counted(op_count(program.body.walk()), "op")
    heading = title(f"Program: {counted(len(program.functions), 'function')}, {count}")
    try:
        return _Listing(heading, listing(program))
    except EqsatError as error:
        return View(heading, note(str(error)))


def _saturation(saturation: Saturation) -> View:
    rows, seen, egraphs = [], set[Op](), saturation._egraphs
    for name, each in zip(unit_titles(egraphs), egraphs.units, strict=True):
        own = [op for op in each.unit.walk() if op not in seen]  # a piece borrows constants from earlier ones
        seen.update(own)
        matched = {rule for iteration in each.iterations for rule in iteration.work}
        counts = op_count(own), len(each.iterations), *sizes(each.snapshot), len(matched)
        rows.append([name, each.stop_reason, *(f"{count:,}" for count in counts)])
    return View(
        title(f"Saturation with {counted(len(saturation.rules), 'rule')}, {saturation.numerics} numerics"),
        Table(["e-graph of", "stopped", "ops", "iterations", "values", "nodes", "rules matched"], rows[:_MAX_ROWS], 2),
        note(f"… and {counted(len(rows) - _MAX_ROWS, 'more e-graph')}" if len(rows) > _MAX_ROWS else ""),
    )


def _result(result: Result) -> View:
    before, after, target = result.cost_before, result.cost_after, result._target
    is_changed = not result._outcome.is_unchanged
    change = f"{abs(1 - after / before):.1%} {'less' if after < before else 'more'}" if before else "more"
    gain = change if after != before else "the same" if is_changed else "unchanged"
    old, new = Counter[str](), Counter[str]()
    for _, usage, sign, is_after in usages(result):
        (new if is_after else old).update({unit: sign * use for unit, use in usage.items()})
    old, new = +old, +new
    longest = max((price_of({unit: use}, target) for unit, use in (old | new).items()), default=0) or 1

    def cell(unit: str, use: float, colour: str) -> Cell:
        return Cell(amount(use), colour, bar=price_of({unit: use}, target) / longest)

    rows = [(unit, cell(unit, old[unit], GREY), cell(unit, new[unit], GREEN)) for unit in old | new]
    program = result._egraphs.program
    assumptions = Counter(map(str, result.assumptions))
    return View(
        title(f"Cost on {target.name}: {amount(before)} → {amount(after)}, {gain} ({result.stop_reason})"),
        Table(["unit", "use before", "use after"], rows),
        *(Line(text + f" ({uses} uses)" * (uses > 1), tint("210,153,34")) for text, uses in assumptions.items()),
        note("" if assumptions else "No assumption was used."),
        Diff(listing(program), listing(result.program), program.source is not None) if is_changed else note(""),
    )


def guard_text(rewrite: Rewrite, name: str) -> str:
    """A guard's name, and its condition unless that holds a lambda, which cannot be printed."""
    guard = rewrite.guards[name]
    return name if "…" in repr(guard) else f"{name}: {said(guard, 200)}"


def _stated(rewrite: Rewrite) -> str:
    right = "its value" if rewrite.rhs is None else clipped(repr(rewrite.rhs), 300)
    lines = [repr(rewrite.lhs), f"  {'may become' if rewrite.one_way else '='} {right}"]
    lines += [f"  beside {term!r}" for term in rewrite.given]
    lines += [f"  when {guard_text(rewrite, name)}" for name in rewrite.guards]
    return "\n".join(lines)


def _rule(rule: Rule) -> View:
    scope = f"; only for {', '.join(sorted(rule.dialects))}" if rule.dialects else ""
    return View(
        title(f"{rule.name} ({rule.family}, {rule.numerics}{scope})"),
        Line(rule.summary),
        Line(rule.assumption and f"Assumes that {rule.assumption}."),
        code("\n".join(map(_stated, schedule.stated(rule))), 30),
    )


def _rules(rules: RuleSet) -> View:
    families: dict[str, list[Rule]] = {}
    for rule in rules:
        families.setdefault(rule.family, []).append(rule)
    counts = {family: f"{family}: {counted(len(members), 'rule')}" for family, members in families.items()}
    tables = (
        Folded(counts[family], Table(["rule", "why it holds"], [[each.name, each.summary] for each in members], 2))
        for family, members in families.items()
    )
    return View(title(f"{counted(len(rules), 'rule')} in {', '.join(families) or 'no family'}"), *tables)


@dataclass(frozen=True)
class _Chain:
    function: str
    chain: Chain

    def text(self) -> str:
        return as_text([(self.function, [self.chain])])

    def html(self) -> str:
        cells, latest = [], ""
        for step in self.chain.shown:
            if step.before != latest:
                cells += [tag("div", ""), tag("div", escaped(step.before))]
            start, changed, end = map(escaped, step.after.partition(step.changed))
            cells.append(tag("div", f"{escaped(justification(step))} →", f"text-align:right;color:rgb({BLUE})"))
            cells.append(tag("div", start + tag("span", changed, tint(GREEN)) + end))
            latest = step.after
        grid = f"display:grid;grid-template-columns:270px 1fr;gap:3px 10px;{MONOSPACE}"
        heading = title(f"@{self.function}, {self.chain.value}")
        ending = note("" if self.chain.is_complete else INCOMPLETE)
        return heading.html() + tag("div", "".join(cells), grid) + ending.html()


def derivation(
    result: Result, focus: str | int | None = None, *, function: str | None = None, chains: int = 8
) -> Rows[Chain]:
    """The rules that led from the input to the result, with each term. After `chains`, the rest is folded.

    With a `focus`, a value's name or a line of the MLIR text, it has only the chains that rewrite that op.
    """
    egraphs_of(result)
    check_counts(0, chains=chains)
    functions = _concerning(result, focus, function)
    if focus is not None and not functions:
        return Rows([], Line(f"No rule rewrote {focus if isinstance(focus, str) else f'line {focus}'}."))
    parts: list[Part] = [
        _Chain(function, chain) for function, found in functions for chain in found if chain.is_notable
    ]
    if len(parts) > chains:
        parts[chains:] = [Folded(counted(len(parts) - chains, "more chain"), View(*parts[chains:]))]
    parts += [Line(f"@{function}: {ONLY_CLEANED}") for function, found in functions if not found]
    parts += [note(f"@{function}, {line}") for function, found in functions for line in routine(found)]
    shown = _Either(as_text(functions), View(*parts or [Line(UNCHANGED)]))
    return Rows([chain for _, found in functions for chain in found], shown)


def _concerning(result: Result, focus: str | int | None, function: str | None) -> list[tuple[str, list[Chain]]]:
    if focus is None and function is None:
        return derive(result._outcome)
    found = [] if focus is None else spots(result, focus, function)
    units = {each.unit for each in found} or set(units_of(result, function))
    functions = derive(result._outcome._replace(histories=[result._histories[unit] for unit in sorted(units)]))
    chosen = {each.op for each in found}
    kept = [(name, [each for each in own if focus is None or each.ops & chosen]) for name, own in functions]
    return [(name, own) for name, own in kept if own or focus is None]


@dataclass(frozen=True)
class _Either:
    words: str
    rich: Part

    def text(self) -> str:
        return self.words

    def html(self) -> str:
        return self.rich.html()
