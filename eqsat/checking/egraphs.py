"""Evaluates every node of an e-graph on one input, and holds it against the other members of its class."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from eqsat.checking.comparison import Standard, difference
from eqsat.checking.running import Runner, Setting, contents
from eqsat.egraph import schema
from eqsat.egraph.premises import Premise
from eqsat.egraph.rules import Rule, RuleSet
from eqsat.egraph.snapshot import Firing, Node, Snapshot
from eqsat.interpret import Buffer, CannotRun, Lanes, Undefined
from eqsat.interpret.values import Runtime
from eqsat.ir import Block, IllTyped, Op, Value, ops
from eqsat.ir.elements import numbers_of
from eqsat.pipeline import deadlines

_FRAMES_PER_SCOPE = 3  # a loop's later trips add little

type Frame = ChainMap[int, Any]  # by class: Lanes, a Buffer, a Memory, or a list of results


class Mismatch(NamedTuple):
    eclass: int
    node: Node
    reason: str

    def __str__(self) -> str:
        return f"{self.node.kind}: {self.reason}"


def premises_of(rule: Rule) -> list[Premise]:
    return [Premise.of(each.assumption) for each in rule.rewrites if each.assumption and each.one_way]


def _inputs(node: Node) -> tuple[int, ...]:
    return node.operands if node.state is None else (node.state, *node.operands)


class _Recorder(Runner):
    """Notes, for each run of a block, what the classes of its own ops held."""

    def __init__(self, snapshot: Snapshot, setting: Setting) -> None:
        super().__init__(setting)
        self._placed = {placed.op: placed for scope in snapshot.scopes for placed in scope.placed}
        # A combiner is run on whole rows at once, so its values do not have their classes' types.
        combiners = {block for op in self._placed if isinstance(op.kind, ops.Combining) for block in op.blocks}
        self._scopes = {scope.block: scope for scope in snapshot.scopes if scope.block not in combiners}
        self._runs: Counter[Block] = Counter()
        self._open: list[int | None] = []
        self.frames: list[tuple[int | None, list[tuple[int, Node, Any]]]] = []  # each with its parent's number

    def run(self, block: Block, arguments: Sequence[Runtime]) -> list[Runtime]:
        scope = self._scopes.get(block)  # a callee has none
        self._runs[block] += 1
        is_noted = scope and self._runs[block] <= _FRAMES_PER_SCOPE and None not in self._open
        if scope and is_noted:
            given = zip((scope.entry, *scope.arguments), (self.memory, *arguments), strict=True)
            leaves = [(eclass, Node(schema.Argument(at), ()), value) for at, (eclass, value) in enumerate(given, -1)]
            self.frames.append((self._open[-1] if self._open else None, leaves))
        self._open.append(len(self.frames) - 1 if is_noted else None)
        results = super().run(block, arguments)
        self._open.pop()
        return results

    def step(self, op: Op, operands: list[Runtime]) -> Sequence[Runtime]:
        results = super().step(op, operands)
        if self._open and self._open[-1] is not None:
            placed, noted = self._placed[op], self.frames[self._open[-1]][1]
            if op.kind.memory == "write" or len(results) != 1:
                noted.append((placed.eclass, placed.node, self.memory if op.kind.memory == "write" else list(results)))
            noted += [(eclass, placed.node, result) for eclass, result in zip(placed.results, results, strict=True)]
        return results


class Evaluation:
    """One run of `function`, which is in the e-graph, extended to every node that can be reached from it.

    The setting's premises are those that the inputs meet. A refinement under any other assumption is not compared.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        rules: RuleSet,
        function: Op,
        drawn: Sequence[Lanes],
        setting: Setting | None = None,
    ) -> None:
        setting = setting or Setting()
        self.snapshot, self.rules, self.premises = snapshot, rules, setting.premises
        self.machine = _Recorder(snapshot, setting)
        self.outputs = self.machine.outputs(function, drawn)
        self.unmet: set[str] = set()  # the rules whose assumptions this input was found not to meet
        self.mismatches: list[Mismatch] = []
        self.compared = 0
        self._users: defaultdict[int, list[tuple[int, Node]]] = defaultdict(list)
        self._ops: dict[Node, Op] = {}
        for eclass, nodes in enumerate(snapshot.nodes):
            for node in nodes:
                for operand in set(_inputs(node)) or (-1,):
                    self._users[operand].append((eclass, node))
        self.frames: list[Frame] = []
        for parent, noted in self.machine.frames:
            self.frames.append(ChainMap() if parent is None else self.frames[parent].new_child())
            self._spread(self.frames[-1], noted, [-1] if parent is None else [])

    def _spread(self, frame: Frame, noted: list[tuple[int, Node, Any]], waiting: list[int]) -> None:
        known: dict[int, Any] = {}  # faster to look in than the chain
        for values in reversed(frame.maps):
            known |= values
        done = {node for _, node, _ in noted}

        def enter(eclass: int, node: Node, value: Any) -> None:
            if eclass not in known:
                known[eclass] = frame[eclass] = value
                waiting.append(eclass)
            else:
                self._compare(eclass, node, known[eclass], value, Standard())

        for each in noted:
            enter(*each)
        for ready in waiting:
            for eclass, node in self._users[ready]:
                if node in done or not all(operand in known for operand in _inputs(node)):
                    continue
                done.add(node)
                if isinstance(node.kind, schema.Refined):
                    if standard := self._standard_for(node.kind.rule):
                        self._compare(eclass, node, known[node.operands[0]], known[node.operands[1]], standard)
                elif (value := self._checked_value(eclass, node, known)) is not None:
                    enter(eclass, node, value)

    def _standard_for(self, rule: str) -> Standard | None:
        assumed = premises_of(self.rules[rule])
        is_met = all(premise in self.premises for premise in assumed)
        return Standard(one_way=True, rounds=any(premise.rounds for premise in assumed)) if is_met else None

    def _checked_value(self, eclass: int, node: Node, known: Mapping[int, Any]) -> Any:
        try:
            return self._value(eclass, node, known)
        except IllTyped as error:
            self.mismatches.append(Mismatch(eclass, node, f"is ill-typed: {error}"))
            return None

    def _op(self, eclass: int, node: Node) -> Op:
        if node not in self._ops:
            operands, claimed = (
                tuple([self.snapshot.types[each] for each in node.operands]),
                self.snapshot.types[eclass],
            )
            results = (claimed,) if isinstance(node.kind, ops.Structure) else node.kind.infer(operands)
            if len(results) == 1 and node.kind.memory != "write" and str(results[0]) != str(claimed):
                raise IllTyped(f"it gives {results[0]} in a class of {claimed}")
            self._ops[node] = Op(node.kind, tuple(map(Value, operands)), tuple(map(Value, results)))
        return self._ops[node]

    def _value(self, eclass: int, node: Node, known: Mapping[int, Any]) -> Any:
        """None if it is undefined here, as an op from a branch that was not taken may be."""
        operands = [known[operand] for operand in node.operands]
        if isinstance(node.kind, schema.Result):
            return operands[0][node.kind.index] if isinstance(operands[0], list) else None
        if isinstance(node.kind, schema.Pair):
            return operands
        if isinstance(node.kind, ops.Opaque) and self.snapshot.types[eclass].container == "tuple":
            return None
        if node.state is not None:
            self.machine.memory = known[node.state]
        deadlines.keep(self.machine.setting.deadline)
        try:
            results = self.machine.step(self._op(eclass, node), operands)
        except (Undefined, CannotRun):
            return None
        return self.machine.memory if node.kind.memory == "write" else results[0] if len(results) == 1 else [*results]

    def _compare(self, eclass: int, node: Node, old: Any, new: Any, standard: Standard) -> None:
        self.compared += 1
        if reason := self._difference(old, new, standard):
            self.mismatches.append(Mismatch(eclass, node, reason))

    def _difference(self, old: Any, new: Any, standard: Standard) -> str:
        if isinstance(old, Lanes | Buffer):
            return difference(contents(old), contents(new), standard)
        if isinstance(old, dict):
            changed = (key for key in old.keys() | new.keys() if old.get(key) is not new.get(key))
            pairs = [(self.machine.held(old, key), self.machine.held(new, key)) for key in changed]
        else:
            pairs = list(zip(old, new, strict=True))
        return next(filter(None, (self._difference(*pair, standard) for pair in pairs)), "")

    def first_false_firing(self) -> tuple[Firing, str] | None:
        """Needs a traced snapshot. Each side is computed afresh from its operands, whatever other firings merged."""
        for firing in sorted(self.snapshot.firings, key=lambda each: (each.iteration, not each.made)):
            for frame in self.frames:
                if reason := self._fault_of(firing, frame):
                    return firing, reason
        return None

    def _fault_of(self, firing: Firing, frame: Frame) -> str:
        root, last = firing.matched[-1]
        known = frame.new_child()
        if not self._fill(firing.matched[:-1], known) or not all(each in known for each in _inputs(last)):
            return ""
        old, made, standard = self._value(root, last, known), list(firing.made), Standard()
        if made and isinstance(made[-1][1].kind, schema.Refined):
            refined = self._standard_for(firing.rule)
            if refined is None:
                return ""
            root, standard = made.pop()[1].operands[1], refined
        try:
            is_defined = old is not None and self._fill(made, known) and root in known
        except IllTyped as error:
            return f"the right side is ill-typed: {error}"
        reason = self._difference(old, known[root], standard) if is_defined else ""
        if reason and standard.one_way and not self._meets_premises(firing, frame):
            self.unmet.add(firing.rule)
            return ""
        return reason and f"its value {reason}"

    def _meets_premises(self, firing: Firing, frame: Frame) -> bool:
        """Inputs that meet a premise can lead to operands that do not, as through the logarithm of a negative."""
        operands = {each for _, node in firing.matched for each in node.operands}
        operands -= {eclass for eclass, _ in firing.matched[:-1]}
        return all(
            np.all(premise.allows(numbers_of(frame[eclass].data), self.snapshot.types[eclass].element))
            for premise in premises_of(self.rules[firing.rule])
            for eclass in operands
            if isinstance(frame.get(eclass), Lanes)
        )

    def _fill(self, nodes: Iterable[tuple[int, Node]], known: MutableMapping[int, Any]) -> bool:
        for eclass, node in nodes:
            value = self._value(eclass, node, known) if all(each in known for each in _inputs(node)) else None
            if value is None:
                return False
            known[eclass] = value
        return True
