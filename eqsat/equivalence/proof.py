"""Saturates two paired programs, and sees whether all that must be equal has met."""

import itertools
from collections.abc import Hashable, Iterable, Iterator

from eqsat import derivation
from eqsat.derivation.chains import Chains
from eqsat.derivation.notation import op_name
from eqsat.derivation.wording import worded
from eqsat.egraph import schema
from eqsat.egraph.rules import Rule
from eqsat.egraph.saturation import Limits, saturate_unit
from eqsat.egraph.snapshot import Node, Placed, Scope
from eqsat.equivalence.pairing import NotShown, Paired, anchors, is_anchor
from eqsat.extract.extraction import Chosen
from eqsat.extract.scoping import Option
from eqsat.interpret.folding import fold
from eqsat.ir import Block, Program, Value, ops
from eqsat.ir.elements import bits_of
from eqsat.ir.operations import properties
from eqsat.pipeline import deadlines, optimizer

# On some operands, what these do is undefined.
_PARTIAL = (
    *(ops.Partial, ops.ShiftedProduct, ops.AssumeMultiple, ops.Hint, ops.ViewSlice, ops.MaskedLoad, ops.MaskedStore),
    *(ops.PointerLoad, ops.PointerWrite, ops.CompareAndSwap),
)


class Proof:
    """To make one raises NotShown if there is none."""

    def __init__(self, paired: Paired, rules: Iterable[Rule] | None, limits: Limits) -> None:
        one, other = (side.program.dialects for side in paired.sides)
        chosen = optimizer.saturate(Program(Block((), ()), one & other), rules, "exact", limits)
        rewrites = [(rule, each) for rule, each in chosen.rewrites if not each.assumption]
        deadline = deadlines.after(limits.seconds)
        saturated = saturate_unit(paired.unit, rewrites, fold, limits, deadline, trace=True, numbering=paired.numbering)
        self._paired, self._rules, self._snapshot = paired, chosen.rules, saturated.snapshot
        self._scopes = [(self._snapshot.scopes[one], self._snapshot.scopes[other]) for one, other in paired.scopes]
        for obstacle in itertools.chain(self._unmet_goals(), self._unshared_risks()):
            raise NotShown(obstacle + f" before the {saturated.stop_reason}" * (saturated.stop_reason != "saturated"))

    def _unmet_goals(self) -> Iterator[str]:
        for one, other in self._scopes:
            for first, second in zip(anchors(one), anchors(other), strict=True):
                for slot, classes in enumerate(zip(first.node.operands, second.node.operands, strict=True)):
                    if classes[0] != classes[1]:
                        a, b = (
                            self._paired.names(0)[first.op.operands[slot]],
                            self._paired.names(1)[second.op.operands[slot]],
                        )
                        yield self._refinement(*classes) or f"no rules joined the first's {a} and the second's {b}"
                if first.node.state != second.node.state:
                    yield f"no rules joined what the two have stored before {op_name(first.op.kind)}"
            if one.exit != other.exit:
                yield "no rules joined what the two have stored"

    def _refinement(self, one: int, other: int) -> str:
        for old, new, words in (
            (one, other, "the second's value replace the first's"),
            (other, one, "the first's value replace the second's"),
        ):
            for kind, operands, _ in self._snapshot.nodes[old]:
                if isinstance(kind, schema.Refined) and operands[1] == new:
                    return f"{kind.rule} lets {words}, but holds one way only"
        return ""

    def _unshared_risks(self) -> Iterator[str]:
        """Equal results say nothing of an op that may be undefined, such as a division whose result is not used."""
        for scopes in self._scopes:
            one, other = map(self._risks, scopes)
            for which, own in (("first", one - other), ("second", other - one)):
                for name in sorted(name for _, name, _ in own):
                    yield f"the two are equal where both are defined, but no rules matched the {which}'s {name}"

    def _risks(self, scope: Scope) -> set[tuple[int, str, Hashable]]:
        """Each with the count of anchors before it, since one of those may be the assertion that guards it."""
        risks: set[tuple[int, str, Hashable]] = set()
        count = 0
        for placed in scope.placed:
            count += is_anchor(placed.op)
            if self._is_risky(placed):
                risks.add((count, op_name(placed.op.kind), placed.node._replace(state=None)))
            if isinstance(placed.op.kind, ops.Elementwise | ops.Lanewise):
                axes = zip(*(type.shape for type in placed.op.form.operands), strict=False)
                met = (frozenset(extents) - {1} for extents in axes)
                risks.update((count, "unknown extents", each) for each in met if len(each) > 1 and min(each) < 0)
        return risks

    def _is_risky(self, placed: Placed) -> bool:
        kind, operands, _ = placed.node
        if isinstance(kind, ops.Binary) and properties(kind.operation).may_trap:
            divisors = (node.kind for node in self._snapshot.nodes[operands[1]])
            return not any(isinstance(x, ops.Constant) and x.bits not in (0, bits_of(-1, x.element)) for x in divisors)
        if isinstance(kind, ops.Access) and (any(kind.scales) or not all(x.is_static for x in placed.op.form.operands)):
            return True
        return isinstance(kind, _PARTIAL) or (isinstance(kind, ops.Opaque) and bool(operands))

    def derivation(self) -> str:
        names = self._paired.names(0)
        chains = Chains(self._snapshot, named=names)
        chains.derive(self._second_as_chosen(), self._snapshot)
        found = worded(chains, names, self._rules)
        return derivation.as_text([("", found)]).partition("\n")[2] if found else "  no rule was needed"

    def _second_as_chosen(self) -> dict[int, Chosen]:
        """The second program, as if it had been extracted from the first one's e-graph."""
        chosen: dict[int, Chosen] = {}
        vertices: dict[Value, int] = {}

        def vertex(eclass: int, node: Node, *taken: int, state: int | None = None, placed: Placed | None = None) -> int:
            chosen[len(chosen)] = Chosen(eclass, Option(node, taken, placed), state)
            return len(chosen) - 1

        def leaf(eclass: int) -> int:
            return vertex(eclass, Node(schema.Argument(0), ()))

        partners = {
            second.position: first
            for one, other in self._scopes
            for first, second in zip(anchors(one), anchors(other), strict=True)
        }
        states = [leaf(other.entry) for _, other in self._scopes]
        everything = [(placed, at) for at, (_, other) in enumerate(self._scopes) for placed in other.placed]
        for placed, at in sorted(everything, key=lambda each: each[0].position):
            node, pairs = placed.node, zip(placed.op.operands, placed.node.operands, strict=True)
            taken = [vertices[value] if value in vertices else leaf(eclass) for value, eclass in pairs]
            state = None if node.state is None else states[at]
            made = vertex(placed.eclass, node, *taken, state=state, placed=partners.get(placed.position))
            states[at] = made if node.kind.memory == "write" else states[at]
            for index, (value, eclass) in enumerate(zip(placed.op.results, placed.results, strict=True)):
                is_whole = placed.results == (placed.eclass,)
                vertices[value] = (
                    made if is_whole else vertex(eclass, Node(schema.Result(index), (placed.eclass,)), made)
                )
        return chosen
