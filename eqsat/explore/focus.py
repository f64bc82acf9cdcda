"""Finds the value that a name or a line number means."""

from collections.abc import Iterator
from numbers import Integral
from typing import NamedTuple

from eqsat.api.result import Result
from eqsat.explore.naming import class_names, classes_of_values
from eqsat.explore.subject import described, suggestion
from eqsat.ir import EqsatError, Op, Value, ops
from eqsat.mlir.names import Names, listing, names_in


class Spot(NamedTuple):
    unit: int  # the e-graph
    eclass: int
    name: str
    value: Value | None = None  # if it is one of the input's
    op: Op | None = None  # that makes it


def units_of(result: Result, function: str | None) -> list[int]:
    """The e-graphs of that function, or all; first the one that gained most."""
    units = result._egraphs.units
    if not units:
        raise EqsatError("the program has no function with a body, so it has no e-graph")
    chosen = [at for at, each in enumerate(units) if function in (None, each.unit.name, f"@{each.unit.name}")]
    if not chosen:
        known = ", ".join(dict.fromkeys(each.unit.name for each in units))
        raise EqsatError(f"there is no function named {function!r}; the program has: {known}")
    rounds = result._histories
    return sorted(chosen, key=lambda at: rounds[at][-1].extracted.cost_after - rounds[at][0].extracted.cost_before)


def spots(result: Result, focus: str | int, function: str | None) -> list[Spot]:
    """Each value that it may mean, the likeliest first. A piece that only takes a value yields to its maker."""
    if isinstance(focus, bool) or not isinstance(focus, str | Integral):
        raise EqsatError(f"`focus` is a value's name, like '%3', or a line number, not {described(focus)}")
    program = result._egraphs.program
    names, known = names_in(program), class_names(result)
    everything = [each for unit in units_of(result, function) for each in _spots(result, unit, names, known[unit][0])]
    everything.sort(key=lambda each: each.op is None)
    where = f" in @{function.removeprefix('@')}" if function else ""
    if isinstance(focus, str):
        found = [each for each in everything if focus in (each.name, each.name.partition("#")[0])]
        hint = suggestion(focus, (each.name for each in everything)) or "; print(program) shows the names"
        hint = f"; for a line, pass the number {focus}" if focus.isdigit() else hint
        fault = f"there is no value named {focus!r}{where}{hint}"
        if not (found or function) and program.source is None and f" {focus} = " in listing(program):
            fault = f"{focus} is only a part of how the dialect writes the op that uses it"
    elif program.source is None:
        raise EqsatError("a traced program has no lines; focus on a name, which print(program) shows")
    else:
        found = [each for each in everything if focus in lines_of(each, names)]
        lines = sorted({line for each in everything for line in lines_of(each, names)}, key=lambda at: abs(at - focus))
        fault = f"line {focus} computes no value{where}" + (f"; the nearest is line {lines[0]}" if lines else "")
    if not found:
        raise EqsatError(fault)
    distinct: dict[object, Spot] = {}
    for each in found:
        distinct.setdefault(each.op or each.value or each, each)
    made = {value for each in distinct.values() if each.op for value in each.op.results}
    return [each for each in distinct.values() if each.op or each.value not in made]


def lines_of(spot: Spot, names: Names) -> list[int]:
    """That of the inlined call which gave it, if any, and that of its op."""
    call = [names.call_lines[spot.value]] if spot.value in names.call_lines else []
    return call + ([names.lines[spot.op.location]] if spot.op and spot.op.location is not None else [])


def _spots(result: Result, unit: int, names: Names, classes: list[str]) -> Iterator[Spot]:
    snapshot = result._egraphs.units[unit].snapshot
    placed = [each for scope in snapshot.scopes for each in scope.placed]
    makers = {value: each.op for each in placed for value in each.op.results}
    named = {value: eclass for value, eclass in classes_of_values(snapshot).items() if value in names.values}
    yield from (Spot(unit, eclass, names.values[value], value, makers.get(value)) for value, eclass in named.items())
    effects = {
        each.eclass: each.op
        for each in placed
        if not each.op.results and not isinstance(each.op.kind, ops.Function | ops.Module)
    }
    for eclass in sorted({*range(len(classes))} - {*named.values()}):
        yield Spot(unit, eclass, classes[eclass], None, effects.get(eclass))
