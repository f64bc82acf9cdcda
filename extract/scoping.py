"""A snapshot as an extraction problem. A vertex is a class in a scope, so nothing is computed outside its block."""

import functools
from collections.abc import Callable, Hashable
from typing import NamedTuple

from eqsat.egraph import schema
from eqsat.egraph.snapshot import Node, Placed, Snapshot
from eqsat.extract.legality import Legality
from eqsat.extract.problem import Choice, Problem
from eqsat.extract.target import Price, Target
from eqsat.ir import Form, Kind, Type, ops
from eqsat.ir.operations import properties
from eqsat.ir.trips import runs

type CanSpell = Callable[[Form], bool]

_FREE = (schema.Argument, schema.Result, schema.Pair, schema.Refined)
NOVELTY = 2**-20  # on each new op, so that a tie goes to the input
_SHARES = 16  # up to this many scopes, each may be offered the whole e-graph
_FEW = 16  # nodes, for a value of the input in a scope that has used up its share


class Option(NamedTuple):
    """What a choice's tag stands for."""

    node: Node
    operands: tuple[int, ...]  # vertices
    placed: Placed | None  # the input's op that it is, if any


class _Offer(NamedTuple):
    """All that the nodes of one form have in common."""

    price: Price
    is_allowed: bool
    trapping: str


class Scoped:
    def __init__(
        self, snapshot: Snapshot, target: Target, can_spell: CanSpell, legality: Legality | None = None
    ) -> None:
        self.snapshot, self.target, self.can_spell, self.legality = snapshot, target, can_spell, legality
        self.illegal: set[int] = set()  # the tags of the input's ops that the target forbids
        self.vertices: list[tuple[int, int]] = []  # class and scope
        self.options: list[Option] = []
        self._numbers: list[dict[int, int]] = [{} for _ in snapshot.scopes]  # of vertices, by scope and class
        self._offers: dict[object, _Offer] = {}
        numbers: dict[Type, int] = {}
        self._types = [numbers.setdefault(type, len(numbers)) for type in snapshot.types]  # quicker to hash
        counts = runs(snapshot.scopes[0].block)
        self._runs = [counts[scope.block] for scope in snapshot.scopes]
        self._room = _shares(snapshot)
        self._leaves_first = functools.cache(
            lambda eclass: sorted(snapshot.nodes[eclass], key=lambda node: bool(node.operands))
        )
        self._index_input()
        root = self.vertex(snapshot.scopes[0].exit, 0)
        choices: dict[int, list[Choice]] = {}
        while len(choices) < len(self.vertices):
            choices[len(choices)] = self._choices(*self.vertices[len(choices)])
        self.problem = self.with_illegal = Problem(choices, (root,), [scope for _, scope in self.vertices])
        if self.illegal:
            self.problem = self.with_illegal.only(lambda _, choice: choice.tag not in self.illegal)

    def _index_input(self) -> None:
        self.first: dict[tuple[int, int], Placed] = {}  # the op that first computes a class in a scope
        self._defined_at: dict[tuple[int, int], int] = {}
        self._placed: dict[tuple[int, int], dict[Node, Placed | None]] = {}
        self._traps: dict[str, set[int]] = {}  # the scopes that use each operation that may trap
        # An op that may trap stays after the last effect before it, which may be the assertion that guards it.
        self._barriers: dict[tuple[int, Node | str], int] = {}
        for number, scope in enumerate(self.snapshot.scopes):
            barrier = scope.entry
            for index, eclass in enumerate((*scope.arguments, scope.entry)):
                self._placed.setdefault((eclass, number), {})[Node(schema.Argument(index), ())] = None
            self._defined_at |= {(eclass, number): -1 for eclass in scope.arguments}
            for placed in scope.placed:
                self._placed.setdefault((placed.eclass, number), {}).setdefault(placed.node, placed)
                for eclass in (placed.eclass, *placed.results):
                    self.first.setdefault((eclass, number), placed)
                for eclass in placed.results:
                    self._defined_at.setdefault((eclass, number), placed.position)
                if operation := _trapping(placed.node.kind):
                    self._traps.setdefault(operation, set()).add(number)
                    self._barriers[number, operation] = barrier  # for new ops, which any of these may have made
                if operation or (isinstance(placed.node.kind, ops.Opaque) and placed.node.operands):
                    self._barriers.setdefault((number, placed.node), barrier)
                elif isinstance(placed.node.kind, ops.Structure) and placed.node.state is not None:
                    barrier = placed.eclass
        self._state_scopes = _state_scopes(self.snapshot)

    def vertex(self, eclass: int, scope: int) -> int:
        numbers = self._numbers[scope]
        if eclass not in numbers:
            home = self._home(eclass, scope)
            if home == scope:
                self.vertices.append((eclass, scope))
            numbers[eclass] = len(self.vertices) - 1 if home == scope else self.vertex(eclass, home)
        return numbers[eclass]

    def _home(self, eclass: int, number: int) -> int:
        """The scope that already has this class where `number` can see it, or else `number` itself."""
        scope = self.snapshot.scopes[number]
        while eclass not in scope.captures:
            if not scope.is_open or scope.parent is None:
                return number
            if self._defined_at.get((eclass, scope.parent), scope.start) < scope.start:
                return scope.parent
            scope = self.snapshot.scopes[scope.parent]
        return scope.captures[eclass]

    def _choices(self, eclass: int, scope: int) -> list[Choice]:
        own, nodes = self._placed.get((eclass, scope)), self._offered(eclass, scope)
        choices = []
        if own:
            if any(type(node.kind) is schema.Argument for node in own):
                own, nodes = dict([next(iter(own.items()))]), []
            choices = [self._choice(eclass, scope, node, True, placed) for node, placed in own.items()]
            nodes = [node for node in nodes if node not in own or self._may_be_respelled(own[node])]
        choices += [self._choice(eclass, scope, node, False, None) for node in nodes]
        kept = [choice for choice in choices if choice]
        if self.snapshot.scopes[scope].is_open and self._loaded_in:
            kept += filter(None, [self._with_outer_loads(choice, scope) for choice in kept])
        return kept

    def _is_illegal(self, placed: Placed | None) -> bool:
        return bool(self.legality and placed and not self.legality.allows(placed.op))

    def _may_be_respelled(self, placed: Placed | None) -> bool:
        """An illegal op may be legal as another of the program's dialects writes it."""
        return placed is not None and self._is_illegal(placed) and not isinstance(placed.op.kind, ops.Structure)

    def _offered(self, eclass: int, scope: int) -> list[Node]:
        """The class's nodes, as far as the scope's share goes. Vertices come nearest to the input's own ops first."""
        nodes = self.snapshot.nodes[eclass]
        if len(nodes) > self._room[scope]:
            nodes = self._leaves_first(eclass)
            nodes = nodes[:_FEW] if (eclass, scope) in self.first else [each for each in nodes[:1] if not each.operands]
        self._room[scope] -= len(nodes)
        return nodes

    def _with_outer_loads(self, choice: Choice, scope: int) -> Choice | None:
        """Part of what a block around this one loaded can be loaded by itself, but only in that block."""
        option = self.options[choice.tag]
        outer = {}
        for vertex in option.operands:
            eclass, home = self.vertices[vertex]
            if home == scope and self._sees(scope, loader := self._loaded_in.get(eclass, scope)):
                outer[vertex] = self.vertex(eclass, loader)
        if not outer:
            return None
        self.options.append(option._replace(operands=tuple([outer.get(each, each) for each in option.operands])))
        children = tuple(dict.fromkeys([outer.get(each, each) for each in choice.children]))
        tag = len(self.options) - 1
        if choice.tag in self.illegal:
            self.illegal.add(tag)
        return choice._replace(children=children, serial=choice.serial + NOVELTY, written=False, tag=tag)

    def _sees(self, inner: int, outer: int) -> bool:
        """Whether `inner` lies within `outer`, and may use any of its earlier values."""
        scope = self.snapshot.scopes[inner]
        while scope.is_open and scope.parent is not None:
            if scope.parent == outer:
                return True
            scope = self.snapshot.scopes[scope.parent]
        return False

    @functools.cached_property
    def _loaded_in(self) -> dict[int, int]:
        """For each class that a load can give, the scope of that load."""
        return {
            eclass: self._state_scopes[node.state]
            for eclass, nodes in enumerate(self.snapshot.nodes)
            for node in nodes
            if node.state in self._state_scopes and isinstance(node.kind, ops.Load)
        }

    def _choice(self, eclass: int, scope: int, node: Node, is_own: bool, placed: Placed | None) -> Choice | None:
        kind, operands, state = node
        if type(kind) is schema.Refined:
            operands = operands[1:]
        if eclass in operands or state == eclass:
            return None
        if not is_own and not self._may_stand(node, scope):
            return None
        (serial, loads), is_allowed, trapping = self._offer(eclass, node, placed)
        if not (is_own or is_allowed):
            return None
        known = self._numbers[scope]
        children = vertices = tuple([known[each] if each in known else self.vertex(each, scope) for each in operands])
        after = state = None if state is None else self.vertex(state, scope)
        if placed and placed.bodies:
            children += tuple([self.vertex(self.snapshot.scopes[body].exit, body) for body in placed.bodies])
        if trapping or type(kind) is ops.Opaque:
            barrier = self._barriers.get((scope, node if is_own else trapping))
            after = state if barrier is None else self.vertex(barrier, scope)
        if after is not None:
            children = (after, *children)
        written = is_own or ((eclass, scope) in self.first and (eclass, node) in self.snapshot.written)
        weight = self._runs[scope] * (1 if written else 1 + self.target.margin)
        if self.legality and self._is_illegal(placed):
            self.illegal.add(len(self.options))
        self.options.append(Option(node, vertices, placed))
        return Choice(
            tuple(dict.fromkeys(children)) if len(children) > 1 else children,
            serial * weight + (0 if written else NOVELTY),
            loads and tuple([load * weight for load in loads]),
            written,
            state if kind.memory == "read" else None,
            state if kind.memory == "write" else None,
            len(self.options) - 1,
        )

    def _may_stand(self, node: Node, scope: int) -> bool:
        """Whether a node that the scope does not have may be added to it."""
        if node.state is not None:
            return self._state_scopes.get(node.state) == scope
        if isinstance(node.kind, ops.Pad) and not self._may_fill(node.operands[1]):
            return False
        # Rules never widen a trapping op, but one made from another block's op could trap where this block does not.
        operation = "" if isinstance(node.kind, ops.Partial) else _trapping(node.kind)
        return not isinstance(node.kind, ops.Opaque) and (not operation or self._traps.get(operation) == {scope})

    def _may_fill(self, eclass: int) -> bool:
        """TOSA needs an extension to pad with a computed value, so that has to be one that the input pads with."""
        return eclass in self._fillers or any(type(node.kind) is ops.Constant for node in self.snapshot.nodes[eclass])

    @functools.cached_property
    def _fillers(self) -> set[int]:
        return {node.operands[1] for _, node in self.snapshot.written if isinstance(node.kind, ops.Pad)}

    def form(self, eclass: int, node: Node) -> Form:
        types = self.snapshot.types
        operands = tuple([types[operand] for operand in node.operands])
        is_value = types[eclass].container not in ("state", "tuple")
        return Form(node.kind, operands, (types[eclass],) if is_value else node.kind.infer(operands))

    def _offer(self, eclass: int, node: Node, placed: Placed | None) -> _Offer:
        types = self._types
        results = tuple([types[each] for each in placed.results]) if placed else types[eclass]
        repeated = self._repeated_operands(node) if self.target.sees_neighbours else None
        own = placed.op if placed and self.target.tells_ops_apart else None
        key = (node.kind, results, repeated, own, *[types[each] for each in node.operands])
        offer = self._offers.get(key)
        if offer is None:
            price, is_allowed = Price(0.0), True
            if not isinstance(node.kind, _FREE):
                form = placed.op.form if placed else self.form(eclass, node)
                # The input's own ops are taken on trust.
                is_allowed = placed is not None or (self.can_spell(form) and self._is_accepted(form))
                if own:
                    price = self.target.price(self.target.usage_of(own))
                elif is_allowed:
                    price = self.target.price(self.target.usage(form._replace(operands=repeated) if repeated else form))
            price = price if any(price.loads) else Price(price.serial)
            offer = self._offers[key] = _Offer(price, is_allowed, _trapping(node.kind))
        return offer

    def least_prices(self) -> dict[int, Price]:
        """By tag, over all its runs, for each choice that can cost less than it does alone."""
        prices = {}
        for vertex, choices in self.problem.choices.items():
            eclass, scope = self.vertices[vertex]
            for choice in choices:
                node, _, placed = self.options[choice.tag]
                form = choice.loads and (placed.op.form if placed else self.form(eclass, node))
                if form and (usage := self.target.least_usage(form)) is not None:
                    total = {unit: use * self._runs[scope] for unit, use in usage.items()}
                    prices[choice.tag] = self.target.price(total)
        return prices

    def _repeated_operands(self, node: Node) -> tuple[Type, ...] | None:
        """For arithmetic, each operand's type without what it only repeats: a splat is a scalar."""
        types = self.snapshot.types
        if not isinstance(node.kind, ops.Elementwise | ops.Matmul) or types[node.operands[0]].container != "vector":
            return None

        def narrowest(eclass: int) -> Type:
            found = types[eclass]
            for kind, operands, _ in self.snapshot.nodes[eclass]:
                if isinstance(kind, ops.Splat | ops.Constant):
                    return Type("scalar", found.element)
                if type(kind) is ops.Broadcast and isinstance(node.kind, ops.Elementwise):
                    found = min(found, types[operands[0]], key=lambda each: each.size)
            return found

        if isinstance(node.kind, ops.Matmul):
            return *(types[each] for each in node.operands[:2]), narrowest(node.operands[2])
        return tuple(map(narrowest, node.operands))

    def _is_accepted(self, form: Form) -> bool:
        if self.legality and not self.legality.allows_new(form):
            return False
        return self.target.accepts(form) or self.target.kinship(form) in self._trusted

    @functools.cached_property
    def _trusted(self) -> set[Hashable]:
        forms = {placed.op.form for scope in self.snapshot.scopes for placed in scope.placed}
        return set(map(self.target.kinship, forms)) - {None}


def _shares(snapshot: Snapshot) -> list[float]:
    """How many nodes each scope may be offered: an equal part, and one that grows with its ops.

    Blocks that compute related values can each reach the nodes of all the others, which is quadratic work.
    """
    whole, scopes = _SHARES * sum(map(len, snapshot.nodes)), snapshot.scopes
    placed = max(sum(len(scope.placed) for scope in scopes), 1)
    return [whole * (1 / len(scopes) + len(scope.placed) / placed) for scope in scopes]


def _trapping(kind: Kind) -> str:
    if isinstance(kind, ops.Partial):
        return "tensor"  # a rule makes one only as a refinement of another, so it is defined wherever it is used
    return kind.operation if isinstance(kind, ops.Binary) and properties(kind.operation).may_trap else ""


def _state_scopes(snapshot: Snapshot) -> dict[int, int]:
    scopes = {
        state: number
        for number, scope in enumerate(snapshot.scopes)
        for state in (scope.entry, *(each.eclass for each in scope.placed if each.node.kind.memory == "write"))
    }
    later: dict[int, list[int]] = {}
    for eclass, nodes in enumerate(snapshot.nodes):
        for node in nodes:
            if node.state is not None and node.kind.memory == "write":
                later.setdefault(node.state, []).append(eclass)
    states = list(scopes)
    for state in states:
        for successor in later.get(state, ()):
            if successor not in scopes:
                scopes[successor] = scopes[state]
                states.append(successor)
    return scopes
