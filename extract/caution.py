"""The cheapest program that moves data in no new way. A margin is for the model's error on layouts, which spares it."""

from itertools import starmap

from eqsat.egraph import schema
from eqsat.extract.problem import Choice
from eqsat.extract.repricing import Candidate, priced
from eqsat.extract.scoping import Scoped
from eqsat.extract.solver import solve
from eqsat.ir import ops

# These leave no data in a layout that a reader may have to undo.
_HARMLESS = (schema.Refined, ops.Constant, ops.Splat, ops.Iota)
_ARITHMETIC = (ops.Elementwise, ops.Pack, ops.Unpack)


def cautious(scoped: Scoped, best: Candidate | None, deadline: float) -> Candidate | None:
    """Each new op has a form that the input has, or is arithmetic on a shape that the input does arithmetic on."""
    snapshot = scoped.snapshot
    forms = {placed.op.form for scope in snapshot.scopes for placed in scope.placed}
    kinds = {form.kind for form in forms}
    shapes = {form.result.shape for form in forms if isinstance(form.kind, _ARITHMETIC)}

    def is_familiar(vertex: int, choice: Choice) -> bool:
        eclass, node = scoped.vertices[vertex][0], scoped.options[choice.tag].node
        if choice.written or isinstance(node.kind, _HARMLESS):
            return True
        if isinstance(node.kind, _ARITHMETIC):
            return snapshot.types[eclass].shape in shapes
        return node.kind in kinds and scoped.form(eclass, node) in forms

    if best and all(starmap(is_familiar, best.selection.items())):
        return best
    selection = solve(scoped.problem.only(is_familiar), deadline, budget=0)
    return priced(scoped, selection) if selection else None
