"""Tells a kernel's author, line by line, where its predicted cost goes and what to change."""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator

from eqsat.api.result import Result
from eqsat.explore.changes import Change, changes
from eqsat.explore.pallas_terms import typed
from eqsat.explore.sources import source_line, where
from eqsat.explore.view import BLUE, GREEN, MONOSPACE, RED, Cell, Line, Part, Table, View, counted, note, tint, title
from eqsat.extract.tpu import Tpu, tiles
from eqsat.extract.tpu.chips import UNITS
from eqsat.extract.tpu.steps import uses
from eqsat.ir import Block, EqsatError, Op, Program, Value, ops
from eqsat.ir.kind import Rearrangement
from eqsat.ir.trips import runs
from eqsat.mlir.places import Place, Places
from eqsat.pipeline.optimizer import Outcome, optimize

_ROWS = 8
_NOTABLE = 0.01  # of the kernel's cost
_UNITS = {
    "valu": "vector ALU",
    "xlu": "cross-lane unit",
    "eup": "transcendentals",
    "load": "loads",
    "store": "stores",
    "mxu": "matrix unit",
    "scalar": "scalar unit",
}
# The model's steps that compute nothing, by the start of their names.
_RELAYOUTS = {
    "moves data across lanes": ("rotate", "refold", "broadcast_lanes", "spread_lanes", "gather_lanes"),
    "moves data across sublanes": ("exchange", "gather", "rows_", "shift_", "strips_", "broadcast_rows", "repeat_row"),
    "changes the tiling": ("tiles_", "short_tiles", "cut_"),
}
_MOVES = _RELAYOUTS | {
    "transposes": ("transpose",),
    "touches parts of words": ("load_part_of_word", "store_part_of_word"),
    "collides in memory banks": ("load_conflict", "load_fused_conflict", "store_conflict", "store_fused_conflict"),
    "spills vregs": ("held_over",),
}


class _WithoutMargin(Tpu):
    def margin_for(self, unit: Block) -> float:
        return 0


def advice(result: Result, name: str, filename: str = "Mosaic") -> View:
    """`filename` names the MLIR text, for ops that have no location in Python."""
    outcome = result._outcome
    if not isinstance(outcome.target, Tpu):
        raise EqsatError(f"the report is about TPUs, so name one as the target, and not {outcome.target.name}")
    with tiles.in_force(outcome.target.chip.geometry):
        return View(*_Advice(outcome, outcome.target, filename).parts(name))


def _heading(words: str) -> Line:
    return title(f"\n{words}")


def _gain(before: float, after: float) -> str:
    return f"{before:,.0f} -> {after:,.0f} bundles ({1 - after / before:.1%} fewer)"


class _Advice:
    def __init__(self, outcome: Outcome, target: Tpu, filename: str) -> None:
        self.outcome, self.target, self.filename = outcome, target, filename
        self.program: Program = outcome.egraphs.program
        self.places = Places(self.program)
        self.units = [unit for unit in self.program.units() if any(map(_has_vectors, unit.walk()))]
        self.loads: defaultdict[Place, list[float]] = defaultdict(lambda: [0.0] * len(UNITS))
        self.moves: defaultdict[tuple[Place, str], float] = defaultdict(float)
        for unit in self.units:
            self._survey(unit)
        self.work = sum(map(sum, self.loads.values()))

    def _survey(self, unit: Block) -> None:
        counts = runs(unit)
        makers = {value: op for op in unit.walk() for value in op.results}
        for block, survey in self.target._surveys(unit).items():
            for op, steps in survey.work.items():
                for step, count in steps.items():
                    move = next((words for words, starts in _MOVES.items() if step.startswith(starts)), None)
                    place = self.places.of((_cause(op, makers) if move in _RELAYOUTS else op).location)
                    price = self.target.price(uses(step, self.target.chip.name))
                    loads = [load * count * counts[block] for load in price.loads]
                    self.loads[place] = [a + b for a, b in zip(self.loads[place], loads, strict=True)]
                    if move:
                        self.moves[place, move] += sum(loads)

    def parts(self, name: str) -> Iterator[Part]:
        before, after = self.outcome.cost_before, self.outcome.cost_after
        verdict = _gain(before, after) if after < before else f"{before:,.0f} bundles, kept as written"
        yield title(f"{name} on {self.target.name}: predicted {verdict}")
        if not self.work:
            yield Line("It has no work on vectors that the cost model knows.")
            return
        yield from self._costs()
        yield from self._waste()
        if after < before:
            yield _heading("What eqsat rewrites")
            yield from self._changes(self.program, self.outcome.program)
            yield from (note(f"  This assumes that {text}.") for text in _assumed(self.outcome))
        yield from self._beyond()
        if self.outcome.stop_reason != "saturated":
            yield note(f"\nThe search stopped at its {self.outcome.stop_reason.replace('-', ' ')}.")

    def _where(self, place: Place) -> str:
        return where(place, self.filename)

    def _source(self, place: Place) -> str:
        return source_line(place, self.program.source)

    def _costs(self) -> Iterator[Part]:
        totals = [sum(column) for column in zip(*self.loads.values(), strict=True)]
        ranked = sorted(((load, _UNITS[unit]) for load, unit in zip(totals, UNITS, strict=True)), reverse=True)
        yield _heading(f"Where the cost goes, as written: it is bound by the {ranked[0][1]}")
        yield Line("  Bundles that each unit needs: " + ", ".join(f"{u} {n:,.0f}" for n, u in ranked if round(n)))
        lines = sorted(self.loads.items(), key=lambda line: -sum(line[1]))[:_ROWS]
        rows: list[list[str | Cell]] = [
            [self._where(place), self._source(place), _UNITS[UNITS[loads.index(max(loads))]], self._share(sum(loads))]
            for place, loads in lines
            if sum(loads) >= _NOTABLE / 2 * self.work
        ]
        yield Table(["line", "source", "mostly", "of all work"], rows, left=3)
        unknown = Counter(
            op.kind.op_name
            for unit in self.units
            for op in unit.walk()
            if isinstance(op.kind, ops.Opaque | ops.Effect) and _has_vectors(op)
        )
        if unknown:
            yield note(f"  Not modelled, so only guessed: {', '.join(sorted(unknown))}.")

    def _share(self, work: float) -> Cell:
        return Cell(f"{work / self.work:.0%}", BLUE, bar=work / self.work)

    def _waste(self) -> Iterator[Part]:
        padded: defaultdict[tuple[Place, str, int, int], float] = defaultdict(float)
        for block, count in (each for unit in self.units for each in runs(unit).items()):
            for op in block.ops:
                for type in (
                    each.type for each in op.results if each.type.container == "vector" and each.type.rank > 1
                ):
                    place, taken = self.places.of(op.location), tiles.vregs(type)
                    needed = math.ceil(type.size / (tiles.tile_rows(type) * tiles.VREG.lanes))
                    is_paid = sum(self.loads.get(place, ())) >= _NOTABLE * self.work
                    if op.operands and is_paid and taken >= 1.25 * needed > 0:
                        padded[place, typed(type), taken, needed] += (taken - needed) * count
        if padded:
            size = f"{tiles.VREG.lanes} lanes and {tiles.VREG.sublanes} sublanes of 32 bits"
            yield _heading(f"Padding: the last two axes fill whole vregs, of {size}")
            worst = sorted(padded, key=lambda each: -padded[each])[:_ROWS]
            rows = [[self._where(place), type, f"{taken:,}", f"{needed:,}"] for place, type, taken, needed in worst]
            yield Table(["line", "value", "vregs", "if dense"], rows, left=2)
        moves = sorted(self.moves.items(), key=lambda move: -move[1])[:_ROWS]
        if moves := [move for move in moves if move[1] >= _NOTABLE * self.work]:
            yield _heading("Relayouts and spills: work that computes nothing")
            listed: list[list[str | Cell]] = [
                [self._where(place), self._source(place), what, self._share(work)] for (place, what), work in moves
            ]
            yield Table(["line", "source", "what it does", "of all work"], listed, left=3)

    def _beyond(self) -> Iterator[Part]:
        egraphs, after = self.outcome.egraphs, self.outcome.cost_after
        eager = _WithoutMargin(self.target.chip, self.target.fuses_reshapes)
        best = egraphs.extract(eager)
        if best.cost_after < after * (1 - _NOTABLE):
            margin = max(map(self.target.margin_for, self.units))
            yield _heading(f"Found, but held back: {_gain(after, best.cost_after)}")
            yield Line(f"  The model errs, so here a trade between units must gain {margin:.0%}. Measure these:")
            yield from self._changes(self.program, best.program, self.outcome.program)
            yield from (note(f"  This assumes that {text}.") for text in _assumed(best))
        if egraphs.numerics != "fast":
            fast = optimize(self.program, eager, "fast", rules=egraphs.rules, limits=egraphs.limits)
            if fast.cost_after < min(after, best.cost_after) * (1 - _NOTABLE):
                yield _heading(
                    f'With numerics="fast", and no margin: {_gain(self.outcome.cost_before, fast.cost_after)}'
                )
                yield from self._changes(self.program, fast.program, best.program)
                yield from (note(f"  This assumes that {text}.") for text in _assumed(fast))
            else:
                yield note('\nnumerics="fast" would gain nothing more.')

    def _listed(self, old: Program, new: Program) -> list[Change]:
        pairs = zip(old.units(), new.units(), strict=True)
        return [each for a, b in pairs if a.ops != b.ops for each in changes(a, b, self._names(a))]

    def _changes(self, old: Program, new: Program, shown: Program | None = None) -> Iterator[Part]:
        """Changes that differ only in their numbers, as those of an unrolled loop do, stand once."""
        known = [(each.location, each.after) for each in self._listed(old, shown)] if shown else []
        alike: defaultdict[object, list[Change]] = defaultdict(list)
        for change in self._listed(old, new):
            if change.before != change.after and (change.location, change.after) not in known:
                place = self.places.of(change.location)
                alike[place.file and place, re.sub(r"\d+", "", str(change.before + change.after))].append(change)

        def work(group: list[Change]) -> float:
            return sum(sum(self.loads.get(place, ())) for place in {self.places.of(each.location) for each in group})

        groups = sorted(alike.values(), key=work, reverse=True)
        for change, *others in sorted(groups[:_ROWS], key=lambda group: group[0].location or 0):
            place = self.places.of(change.location)
            times = f"  (and {len(others)} more like it)" * bool(others)
            yield Line(f"  {self._where(place)}  {self._source(place) if place.file else ''}".rstrip() + times)
            for sign, lines, colour in (("-", change.before, RED), ("+", change.after, GREEN)):
                yield Line(textwrap.indent("\n".join(lines), f"    {sign} "), f"{MONOSPACE};{tint(colour, 0.12)}")
            given = [
                f"{name} is {type}" + f" from {self._where(self.places.of(at))}" * (at is not None)
                for name, type, at in change.given
            ]
            yield note(f"      where {', '.join(given)}" * bool(given))
        if groups[_ROWS:]:
            yield note(f"  ... and {counted(sum(map(len, groups[_ROWS:])), 'more change')}, on cheaper lines")

    def _names(self, unit: Block) -> dict[Value, str]:
        function = unit.ops[0]
        if not isinstance(function.kind, ops.Function) or not function.origin:
            return {}
        named = zip(function.blocks[0].arguments, self.places.parameter_names(function.origin.number), strict=True)
        return {value: name or f"arg{at}" for at, (value, name) in enumerate(named)}


def _cause(op: Op, makers: dict[Value, Op]) -> Op:
    """A relayout waits until some op needs it, but the line to change is the one that rearranged that op's operand."""
    candidates = [op, *(makers[each] for each in op.operands if each in makers)]
    return next(
        (each for each in candidates if isinstance(each.kind, Rearrangement) and each.operands[0].type.is_shaped), op
    )


def _has_vectors(op: Op) -> bool:
    return any(value.type.container == "vector" for value in (*op.operands, *op.results))


def _assumed(outcome: Outcome) -> list[str]:
    return list(dict.fromkeys(each.text for each in outcome.assumptions))
