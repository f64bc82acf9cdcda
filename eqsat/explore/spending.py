"""Where the predicted cost goes, before and after: by the line of the source, or by op."""

import functools
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from eqsat.api.result import Result
from eqsat.derivation.notation import op_name, short_type
from eqsat.explore.sources import source_line, where
from eqsat.explore.subject import check_choice, check_counts, egraphs_of
from eqsat.explore.view import GREEN, GREY, Cell, Rows, Table, amount, clipped, counted, note, title
from eqsat.extract.target import Target, Usage
from eqsat.ir import Op, Program, ops
from eqsat.mlir.names import names_in
from eqsat.mlir.places import Place, Places

_MAX_TYPES = 80  # characters


class Cost(NamedTuple):
    place: str
    source: str
    value: str  # the name of its costliest value in the input, which `focus` takes
    before: float
    after: float


def price_of(usage: Usage, target: Target) -> float:
    """What this use would cost with nothing beside it."""
    price = target.price(usage)
    return price.serial + max(price.loads, default=0)


def usages(result: Result) -> list[tuple[Op, Usage, int, bool]]:
    """What each op uses, with a sign, and whether that is afterwards. They add up as the result's costs do.

    A function that was joined from pieces gets back what the pass over the whole saved.
    """
    found, target = [], result._target
    for at, rounds in enumerate(result._histories):
        is_joined = at >= len(result._egraphs.units)
        for unit, sign, is_after in [
            (rounds[0].extracted.priced_before, -1 if is_joined else 1, is_joined),
            (rounds[-1].extracted.priced_after, 1, True),
        ]:
            found += [(op, usage, sign, is_after) for op, usage in target.op_usages(unit)]
    return found


def costs(result: Result, by: str = "line", *, rows: int = 12) -> Rows[Cost]:
    """The predicted cost of each `"line"`, or each `"op"` with its types. Lines are Python's, if locations say so."""
    program, target = egraphs_of(result).program, result._target
    check_choice("by", by, ("line", "op"))
    check_counts(rows=rows)
    by = "op" if program.source is None else by
    labels = _Labels(program, by)
    totals: defaultdict[Place | tuple[str, str], list[float]] = defaultdict(lambda: [0.0, 0.0])
    makers: defaultdict[Place | tuple[str, str], Counter[Op]] = defaultdict(Counter)
    for op, usage, sign, is_after in usages(result):
        if price := price_of(usage, target):
            totals[labels.key(op)][is_after] += sign * price
            makers[labels.key(op)].update({op: 0 if is_after else price})
    found = [Cost(*labels.of(key, makers[key].most_common(1)[0][0]), *totals[key]) for key in totals]
    found.sort(key=lambda each: -max(each.before, each.after))
    rest = found[rows:]
    others = Cost(f"{len(rest):,} more", "", "", sum(each.before for each in rest), sum(each.after for each in rest))
    shown = found[:rows] + [others] * bool(rest)
    longest = max((max(each.before, each.after) for each in shown), default=0) or 1

    def cell(cost: float, colour: str) -> Cell:
        return Cell(amount(round(cost, 2) + 0.0), colour, bar=max(cost, 0) / longest)

    table: list[list[str | Cell]] = [[*each[:3], cell(each.before, GREY), cell(each.after, GREEN)] for each in shown]
    is_additive = abs(sum(each.before for each in found) - result.cost_before) <= 1e-6 * result.cost_before
    return Rows(
        found,
        title(f"Predicted cost on {target.name}, by {by}: {amount(result.cost_before)} → {amount(result.cost_after)}"),
        Table([by, "source" if by == "line" else "types", "value", "before", "after"], table, left=3),
        note("A new op counts toward the first op of the input that it helps to compute."),
        note("" if is_additive else f"Each of the {counted(len(found), by)} is priced as if it ran alone."),
    )


class _Labels:
    def __init__(self, program: Program, by: str) -> None:
        self.program, self.names, self.places = program, names_in(program), Places(program)
        self.is_by_line = by == "line"
        self.originals = {op.origin.number: op for op in program.body.walk() if op.origin}

    @functools.cached_property
    def _calls(self) -> Places:
        return Places(replace(self.program, source=self.program.before_inlining))

    def _original(self, op: Op) -> Op | None:
        """The op of the input that it is or helps to compute. A traced program's are known only by their values."""
        if op.location is not None:
            return self.originals.get(op.location, op)
        return op if any(value in self.names.values for value in op.results) else None

    def key(self, op: Op) -> Place | tuple[str, str]:
        original = self._original(op)
        if original is None:
            is_frame = isinstance(op.kind, ops.Function | ops.Module | ops.Yield | ops.Return)
            return "entries and exits" if is_frame else "new ops", ""
        if self.is_by_line and (number := original.location) is not None:
            place = self.places.of(number)
            if not place.file and number in self.names.calls:  # JAX's own functions know no caller
                place = self._calls.of(self.names.calls[number])
            return place if place.file else Place(None, self.names.lines[number])
        sides = original.operands, original.results
        operands, results = (", ".join(short_type(each.type) for each in side) for side in sides)
        return op_name(original.kind), clipped(operands + f" → {results}" * bool(results), _MAX_TYPES)

    def of(self, key: Place | tuple[str, str], costliest: Op) -> tuple[str, str, str]:
        original = self._original(costliest)
        value = self.names.values.get(original.results[0], "") if original and original.results else ""
        if not isinstance(key, Place):
            return *key, value
        text = self.program.before_inlining or self.program.source
        return where(key, self.program.filename), source_line(key, text), value
