"""An extraction problem in the JSON of egraph-serialize, which extraction-gym and egglog's visualizer read."""

import json
from collections import defaultdict

from eqsat.derivation.notation import attributes, op_name, short_type
from eqsat.egraph import schema
from eqsat.egraph.saturation import Saturated
from eqsat.extract.problem import Choice
from eqsat.extract.scoping import Scoped
from eqsat.mlir.names import names_in
from eqsat.pipeline.optimizer import Outcome


def _buildable(choices: dict[int, list[Choice]]) -> dict[int, list[Choice]]:
    """The format has no class without a node, such as that of a view which no dialect spells."""
    users: defaultdict[int, list[int]] = defaultdict(list)
    for vertex, own in choices.items():
        for child in {child for choice in own for child in choice.children}:
            users[child].append(vertex)
    kept, empty = dict(choices), [vertex for vertex, own in choices.items() if not own]
    while empty:
        gone = empty.pop()
        for user in (each for each in users[gone] if kept[each]):
            kept[user] = [choice for choice in kept[user] if gone not in choice.children]
            empty += [user] * (not kept[user])
    return {vertex: own for vertex, own in kept.items() if own}


def as_json(outcome: Outcome, saturated: Saturated) -> str:
    egraphs, snapshot = outcome.egraphs, saturated.snapshot
    scoped = Scoped(snapshot, outcome.target, egraphs.can_spell, egraphs.legality(outcome.target))
    choices, names = _buildable(scoped.problem.choices), names_in(egraphs.program).values
    nodes = {}
    for vertex, own in choices.items():
        scope = snapshot.scopes[scoped.vertices[vertex][1]]
        for place, choice in enumerate(own):
            node, operands, _ = scoped.options[choice.tag]
            if isinstance(node.kind, schema.Argument):
                arguments = scope.block.arguments[node.kind.index :]
                label = names.get(arguments[0], "argument") if arguments else "memory"
            else:
                label = " ".join([op_name(node.kind), *attributes(node.kind)])
            children = [*operands, *(child for child in choice.children if child not in operands)]
            nodes[f"{vertex}.{place}"] = {
                "op": label,
                "children": [f"{child}.0" for child in children],
                "eclass": str(vertex),
                "cost": choice.serial + max(choice.loads, default=0),
                "subsumed": False,
            }
    types = {str(vertex): {"type": short_type(snapshot.types[scoped.vertices[vertex][0]])} for vertex in choices}
    return json.dumps({"nodes": nodes, "root_eclasses": list(map(str, scoped.problem.roots)), "class_data": types})
