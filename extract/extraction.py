"""Extracts one saturated unit for one target."""

from typing import NamedTuple

from eqsat.egraph.saturation import Saturated
from eqsat.extract.caution import cautious
from eqsat.extract.greedy import greedy
from eqsat.extract.legality import Legality
from eqsat.extract.problem import Problem
from eqsat.extract.rebuild import Refinement, rebuild
from eqsat.extract.repricing import Candidate, candidates, priced
from eqsat.extract.scoping import NOVELTY, CanSpell, Option, Scoped
from eqsat.extract.solver import solve
from eqsat.extract.target import Target
from eqsat.ir import Block


class Chosen(NamedTuple):
    """What a vertex is built from."""

    eclass: int
    option: Option
    state: int | None  # the vertex of the memory that it reads or ends


class Extracted(NamedTuple):
    unit: Block  # the input itself, unless it was improved
    priced_before: Block  # the input as the target's compiler sees it, which is what its cost is of
    priced_after: Block
    cost_before: float
    cost_after: float
    refinements: list[Refinement]
    chosen: dict[int, Chosen]  # by vertex; none if the input stands


def as_compiled(saturated: Saturated, target: Target, can_spell: CanSpell) -> Block:
    """The unit after what the target's compiler does by itself, so that we take no credit for that.

    A target that sees each op's neighbours leaves that out of its cost already.
    """
    if not target.cleans_up or target.sees_neighbours:
        return saturated.unit
    scoped = Scoped(saturated.as_written, target, can_spell)
    selection = greedy(scoped.problem)
    return saturated.unit if selection is None else rebuild(scoped, selection)[0]


def extract(
    saturated: Saturated,
    target: Target,
    can_spell: CanSpell,
    deadline: float = float("inf"),
    legality: Legality | None = None,
) -> Extracted:
    """A unit with illegal ops is replaced at any cost. If some have to stay, it keeps as few as can be found."""
    before = as_compiled(saturated, target, can_spell)
    cost_before = target.cost(before)
    scoped = Scoped(saturated.snapshot, target, can_spell, legality)
    best = min(candidates(scoped, deadline), key=lambda each: each.cost, default=None)
    margin = target.margin_for(before)
    if legality and not legality.allows_all(saturated.unit):
        best = best or _least_illegal(scoped, deadline)
    elif not best or best.cost >= cost_before * (1 - margin):
        best = cautious(scoped, best, deadline) if margin > 0 else None
        best = best if best and best.cost < cost_before and target.is_sure_gain(before, best.unit) else None
    if best:
        chosen = {
            vertex: Chosen(
                scoped.vertices[vertex][0], scoped.options[each.tag], each.ends if each.reads is None else each.reads
            )
            for vertex, each in best.selection.items()
        }
        return Extracted(best.unit, before, best.unit, cost_before, best.cost, best.refinements, chosen)
    return Extracted(saturated.unit, before, before, cost_before, cost_before, [], {})


def _least_illegal(scoped: Scoped, deadline: float) -> Candidate | None:
    whole = scoped.with_illegal
    choices = {
        vertex: [
            each._replace(serial=(each.tag in scoped.illegal) + NOVELTY * (not each.written), loads=()) for each in own
        ]
        for vertex, own in whole.choices.items()
    }
    selection = solve(Problem(choices, whole.roots, whole.blocks), deadline)
    return priced(scoped, selection) if selection else None
