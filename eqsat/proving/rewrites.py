"""Proves one rewrite, by whichever means fit its terms."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from eqsat.checking.cases import CounterExample
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.ir import ops
from eqsat.proving import blocks, examples, indexed, lanewise, spelling
from eqsat.proving.assumptions import READINGS, reading_of
from eqsat.proving.logic import PERSISTENCE, Unconfirmed, Unsupported
from eqsat.proving.meanings import MEANINGS
from eqsat.proving.memory.cases import MemoryCase, has_buffers
from eqsat.proving.numbers import MAX_COUNT
from eqsat.proving.settings import setting_of
from eqsat.proving.sides import Sides, is_elementwise
from eqsat.proving.tensors import MAX_RANK
from eqsat.proving.views.cases import ViewCase, has_maps

_SUSPECTS = 6
_PERSISTENCE = 6


class Refuted(Exception):
    def __init__(self, example: CounterExample) -> None:
        self.example = example


class Scope(NamedTuple):
    """What a proof covers."""

    rank: int = 2 * MAX_RANK  # above any that is tried
    elements: tuple[str, ...] | None = None  # or any
    limits: frozenset[str] = frozenset()
    undecided: frozenset[str] = frozenset()  # the element types at which the solver gave up
    contracts: frozenset[tuple[str, int]] = frozenset()  # those assumed, with the size up to which each is checked

    def __and__(self, other: "Scope") -> "Scope":
        lists = [each for each in (self.elements, other.elements) if each is not None]
        elements = tuple(each for each in lists[0] if each in lists[-1]) if lists else None
        sets = (mine | theirs for mine, theirs in zip(self[2:], other[2:], strict=True))
        return Scope(min(self.rank, other.rank), elements, *sets)  # type: ignore[arg-type]

    def __str__(self) -> str:
        elements = "any element type" if self.elements is None else ", ".join(self.elements)
        if self.undecided:
            elements += f", but not {', '.join(each for each in lanewise.ELEMENTS if each in self.undecided)}"
        parts = [f"ranks and lists up to {self.rank}", "all known extents", elements, *sorted(self.limits)]
        if self.contracts:
            names, least = ", ".join(sorted(name for name, _ in self.contracts)), min(n for _, n in self.contracts)
            parts.append(f"given the contract of {names}, not proved but checked on all maps of up to {least} elements")
        return "; ".join(parts)


def prove_persistently(rule: Rule, rewrite: Rewrite) -> Scope | None:
    """The steps that Z3 needs vary with what the process has built before, so a near miss is tried again."""
    token = PERSISTENCE.set(_PERSISTENCE)
    try:
        return prove_rewrite(rule, rewrite)
    finally:
        PERSISTENCE.reset(token)


def prove_rewrite(rule: Rule, rewrite: Rewrite) -> Scope | None:
    """None if nothing within the prover's bounds matches. Raises Refuted and Unsupported."""
    if rewrite.rhs is None:
        raise Unsupported("it folds in the interpreter, so it has no right side")
    sides = Sides(rewrite, is_mosaic=rule.dialects == {"tpu"})
    sort = _sort_of_case(sides)
    setting = setting_of(sides)

    def by_indices(with_lanes: bool, is_static: bool = True) -> Scope | None:
        with _refuting(rule, sides, examples.of_indices) as refute:
            reach = indexed.prove_indexed(sort, sides, refute, with_lanes, is_static)
        counts = [f"only where it counts no further than {MAX_COUNT}"] if reach and reach.is_cut_short else []
        return reach and Scope(reach.rank, reach.elements, frozenset(counts) | reach.limits, contracts=reach.contracts)

    def by_lanes() -> Scope | None:
        limits = []
        with _refuting(rule, sides, examples.of_lanes) as refute:
            elements = lanewise.prove_lanes(sides, refute)
        undecided = frozenset(lanewise.ELEMENTS) - set(elements)
        if spelling.leaves_out_numbers(sides):
            limits.append("not for clamp or mul_shift")
        shapes = by_indices(with_lanes=False) if elements else None
        return shapes and shapes & Scope(elements=elements, limits=frozenset(limits), undecided=undecided)

    if sort is MemoryCase:
        return by_indices(with_lanes=True)
    if sort is ViewCase:
        known = Scope(limits=frozenset(["not for unknown extents"] * rewrite.unknown_extents))
        return (scope := by_indices(with_lanes=True)) and scope & known
    if setting.at_run_time:
        unknown = Scope(limits=frozenset(["with unknown extents too"]))
        return (scope := by_indices(with_lanes=True, is_static=False)) and scope & unknown
    dynamic = by_indices(with_lanes=False, is_static=False) if rewrite.unknown_extents else None
    if blocks.is_of_blocks(sides):
        elements = blocks.prove_blocks(sides)
        scope = by_indices(with_lanes=False) if elements else None
        scope = scope and scope & Scope(elements=elements)
    elif not lanewise.is_lanewise(sides):
        scope = by_indices(with_lanes=True)
    elif _only_moves(sides) and not sides.premise:
        try:
            scope = by_indices(with_lanes=True)
        except Unconfirmed:
            scope = by_lanes()
    else:
        scope = by_lanes()
    if scope and (reading := reading_of(sides)):
        scope &= Scope(limits=frozenset([f"assuming {reading.words}"]))
    if scope and dynamic:
        scope &= dynamic & Scope(limits=frozenset(["with unknown extents, only its types"]))
    return scope


@contextmanager
def _refuting[S](
    rule: Rule, sides: Sides, example_of: Callable[[Rule, Sides, S], CounterExample | None]
) -> Iterator[Callable[[S], None]]:
    """A suspect that the interpreter clears still spoils the proof. The search goes on a little, for a better one."""
    cleared: list[S] = []

    def refute(suspect: S) -> None:
        if example := example_of(rule, sides, suspect):
            raise Refuted(example)
        cleared.append(suspect)
        if len(cleared) == _SUSPECTS:
            raise Unconfirmed

    try:
        yield refute
    except Unsupported:
        if not cleared:
            raise
    if cleared:
        raise Unconfirmed("the solver finds a difference that the interpreter does not confirm")


def _only_moves(sides: Sides) -> bool:
    """Whether it may hold whatever its operations mean."""
    operations = {term.arguments[-2].key for term in sides.terms if is_elementwise(term)}
    return len(operations) < 2 and any(term.kind in (ops.Broadcast, ops.Splat) for term in sides.terms)


def _sort_of_case(sides: Sides) -> type[indexed.Case]:
    if sides.premise and sides.premise not in READINGS:
        raise Unsupported("it rests on an assumption, which the solver cannot read")
    kinds = {term.kind for term in sides.terms if term.kind}
    sort = MemoryCase if has_buffers(sides) else ViewCase if has_maps(sides) else indexed.Case
    if missing := sorted(kind.name for kind in kinds if kind not in MEANINGS and not issubclass(kind, sort.KINDS)):
        raise Unsupported(f"the prover has no meaning for {', '.join(missing)}")
    return sort
