"""Puts two programs into one unit, where they start from the same values and the same memory.

No rule sees into an effect that we do not model, a region or a function, so both programs must have the same ones, in
the same order: their *anchors*. The second's arguments, and what its anchors give, are taken to be the first's. That is
right, by induction along the run, if each pair of anchors gets equal operands and equal memory. Those are the goals.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from eqsat.derivation.notation import op_name
from eqsat.egraph import schema
from eqsat.egraph.numbering import Numbering
from eqsat.egraph.snapshot import Placed, Scope
from eqsat.equivalence.sides import Side
from eqsat.ir import Block, Op, Value, ops


class NotShown(Exception):
    """What stands in the way of a proof."""


def is_anchor(op: Op) -> bool:
    """An op that makes an unknown extent is one too, since the extent's number must mean the same in both."""
    if op.regions or not schema.is_tabled(type(op.kind)):
        return True
    if all(value.type.is_static for value in op.results):
        return False
    return isinstance(op.kind, ops.Opaque) or any(ops.UNKNOWN in x.shape for x in op.kind.infer(op.form.operands))


def anchors(scope: Scope) -> list[Placed]:
    return [placed for placed in scope.placed if is_anchor(placed.op)]


class _Copy:
    """With values of its own, since a result shares them with its input, and with keys that hold across programs."""

    def __init__(self, side: Side) -> None:
        self.side, self.values = side, dict[Value, Value]()
        self._regions = itertools.count()
        self.module = Op(ops.Module(), (), (), ((self._block(side.program.body),),))

    def _fresh(self, values: tuple[Value, ...]) -> tuple[Value, ...]:
        return tuple([self.values.setdefault(value, replace(value)) for value in values])

    def _block(self, block: Block) -> Block:
        return Block(self._fresh(block.arguments), tuple(map(self._op, block.ops)))

    def _op(self, op: Op) -> Op:
        kind = op.kind
        if isinstance(kind, ops.Opaque | ops.Effect) and not self.side.is_wired(op):
            raise NotShown(f"{kind.op_name} branches, or uses a value before that is defined")
        if isinstance(kind, ops.Opaque):  # one with a body is the same only as its own partner
            kind = replace(kind, key=self.side.fingerprint(op) + (f" {next(self._regions)}" if op.regions else ""))
        regions = tuple([tuple(map(self._block, region)) for region in op.regions])
        return replace(
            op, kind=kind, operands=self._fresh(op.operands), results=self._fresh(op.results), regions=regions
        )


class Paired:
    def __init__(self, one: Side, other: Side) -> None:
        if one.attributes() != other.attributes():
            raise NotShown("the modules differ in their attributes")
        self.sides, self._copies = (one, other), (_Copy(one), _Copy(other))
        self._ignores_names = len(one.program.functions) == len(other.program.functions) == 1
        self.unit = Block((), tuple([copy.module for copy in self._copies]))
        self.numbering = Numbering(self.unit)
        self.scopes: list[tuple[int, int]] = []  # the first program's, each with its partner
        first, second = self.numbering.scopes[0].placed
        self._pair(first.bodies[0], second.bodies[0])

    def names(self, which: int) -> dict[Value, str]:
        values = self._copies[which].values
        return {values[value]: name for value, name in self.sides[which].names.items() if value in values}

    def _pair(self, *numbers: int) -> None:
        one, other = (self.numbering.scopes[number] for number in numbers)
        arguments = ([(value.type, value.group) for value in scope.block.arguments] for scope in (one, other))
        if next(arguments) != next(arguments):
            raise NotShown("two blocks differ in the types of their arguments, or in which buffers may alias")
        self.scopes.append((numbers[0], numbers[1]))
        same = [(one.entry, other.entry), *zip(one.arguments, other.arguments, strict=True)]
        for first, second in itertools.zip_longest(anchors(one), anchors(other)):
            if not (first and second and list(self._traits(first.op, 0)) == list(self._traits(second.op, 1))):
                raise NotShown(_unlike(first, second))
            same += [(first.eclass, second.eclass)] * (not schema.is_tabled(type(first.op.kind)))
            for bodies in zip(first.bodies, second.bodies, strict=True):
                self._pair(*bodies)
        for leader, number in same:
            self.numbering.leaders[number] = leader

    def _traits(self, op: Op, which: int) -> Iterator[object]:
        kind = op.kind
        yield replace(kind, symbol="") if isinstance(kind, ops.Function) and self._ignores_names and op.blocks else kind
        yield len(op.operands), op.form.results, list(map(len, op.regions))
        if isinstance(kind, ops.Function | ops.Module):
            yield self.sides[which].attributes(op)
        elif isinstance(kind, ops.Effect | ops.Call):
            yield self.sides[which].fingerprint(op)


def _unlike(*both: Placed | None) -> str:
    one, other = (op_name(each.op.kind) if each else "nothing" for each in both)
    if one == other:
        return f"no rule sees into {one}, and the programs differ in its name, attributes or types"
    return f"the first program has {one} where the second has {other}, and a proof needs the two alike there"
