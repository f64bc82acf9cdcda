"""Models repeat their layers. Units that would load the same e-graph are saturated once."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from eqsat.egraph.numbering import Numbering
from eqsat.egraph.saturation import Saturated
from eqsat.egraph.snapshot import Node, Snapshot
from eqsat.ir import Block, Kind, ops
from eqsat.ir.collector import collector_paused


class Twins:
    def __init__(self, saturate: Callable[[Block, Numbering], Saturated]) -> None:
        self._saturate = saturate
        self._known: dict[Hashable, tuple[Saturated, list[Kind]]] = {}

    @collector_paused()
    def saturate(self, unit: Block) -> Saturated:
        numbering = Numbering(unit)
        # No rule looks into an op that we do not model, such as a layer's weights, so only their pattern counts.
        opaque = list[Kind](dict.fromkeys(kind for _, (kind, _, _) in numbering.nodes if isinstance(kind, ops.Opaque)))
        places = {kind: place for place, kind in enumerate(opaque)}
        nodes = tuple([(number, places.get(kind, kind), *rest) for number, (kind, *rest) in numbering.nodes])
        size = tuple([bool(op.operands) for op in unit.walk()])  # sets the budgets
        facts = frozenset(numbering.contiguous), tuple(numbering.memories.items()), tuple(numbering.extents.items())
        key = nodes, tuple(numbering.types), tuple(numbering.leaders), facts, size
        if key not in self._known:
            self._known[key] = self._saturate(unit, numbering), opaque
            return self._known[key][0]
        twin, its_opaque = self._known[key]
        renamed = dict(zip(its_opaque, opaque, strict=True))
        fused = twin.fused and _adopted(twin.fused, numbering, renamed)
        return twin._replace(unit=unit, fused=fused, snapshot=_adopted(twin.snapshot, numbering, renamed))


def _adopted(snapshot: Snapshot, numbering: Numbering, renamed: dict[Kind, Kind]) -> Snapshot:
    def own(node: Node) -> Node:
        return node._replace(kind=renamed[node.kind]) if isinstance(node.kind, ops.Opaque) else node

    return replace(
        snapshot,
        nodes=[list(map(own, nodes)) for nodes in snapshot.nodes],
        scopes=[scope.renumbered(snapshot.classes) for scope in numbering.scopes],
        written=frozenset([(eclass, own(node)) for eclass, node in snapshot.written]),
    )
