"""Numbers a unit's values and memory states, and makes each op a node over those numbers."""

from dataclasses import replace

from eqsat.egraph import schema
from eqsat.egraph.snapshot import Node, Placed, Scope, Snapshot
from eqsat.ir import STATE, TUPLE, Block, Op, Type, Value, ops
from eqsat.ir.grids import program_ids
from eqsat.ir.memories import VIEWS, allocates, memory_of


class Numbering:
    def __init__(self, unit: Block) -> None:
        self.types: list[Type] = []
        self.leaders: list[int] = []  # by number: the first that has the same node, which stands for it
        self._nodes: dict[Node, int] = {}
        self.contiguous: set[int] = set()
        self.memories: dict[int, int] = {}  # of the buffers whose memory is known; see ir/memories.py
        self.extents: dict[int, int] = {}  # of the program ids
        self._numbers: dict[Value, int] = {}
        self._homes: dict[int, int] = {}
        self._scopes: dict[int, Scope] = {}
        self._started = self._position = 0
        self._block(unit, None, is_open=False)
        self.nodes = [(number, node) for node, number in self._nodes.items()]  # those that go into egglog
        self.scopes = [
            replace(scope, captures={number: self._homes[number] for number in scope.captures})
            for _, scope in sorted(self._scopes.items())
        ]

    @property
    def has_distinct_buffers(self) -> bool:
        return len(set(self.memories.values())) > 1

    def snapshot(self) -> Snapshot:
        """The e-graph before any rule."""
        places = {leader: place for place, leader in enumerate(dict.fromkeys(self.leaders))}
        classes = [places[leader] for leader in self.leaders]
        written = self.written(classes)
        nodes: list[list[Node]] = [[] for _ in places]
        for eclass, node in written:
            nodes[eclass].append(node)
        scopes = [scope.renumbered(classes) for scope in self.scopes]
        return Snapshot(nodes, [self.types[leader] for leader in places], scopes, classes, frozenset(written))

    def written(self, classes: list[int]) -> list[tuple[int, Node]]:
        return [(classes[number], node.renumbered(classes)) for number, node in self.nodes]

    def _fresh(self, type: Type) -> int:
        self.leaders.append(len(self.types))
        self.types.append(type)
        return len(self.types) - 1

    def _add(self, number: int, node: Node) -> None:
        self.leaders[number] = self._nodes.setdefault(node.renumbered(self.leaders), number)

    def _number(self, value: Value) -> int:
        if value not in self._numbers:
            self._numbers[value] = self._fresh(value.type)
        return self._numbers[value]

    def _block(self, block: Block, parent: int | None, is_open: bool, holds_parameters: bool = False) -> int:
        scope, start = self._started, self._position
        self._started += 1
        arguments = tuple(map(self._number, block.arguments))
        self._homes.update(dict.fromkeys(arguments, scope))
        if holds_parameters or parent is None:
            self.contiguous.update(number for number in arguments if _has_plain_layout(self.types[number]))
        if holds_parameters:
            memories = zip(arguments, map(memory_of, block.arguments), strict=True)
            self.memories |= {number: memory for number, memory in memories if memory is not None}
        state = entry = self._fresh(STATE)
        placed: list[Placed] = []
        used: dict[int, int] = {}
        for op in block.ops:
            placed.append(self._op(op, scope, state))
            state = placed[-1].eclass if op.kind.memory == "write" else state
            used.update(dict.fromkeys(placed[-1].node.operands, -1))
            bodies = set(placed[-1].bodies)
            for body in placed[-1].bodies:
                # What one block of a region takes from another does not come from outside the op.
                used |= {number: -1 for number in self._scopes[body].captures if self._homes.get(number) not in bodies}
        captures = {number: -1 for number in used if self._homes.get(number) != scope}
        self._scopes[scope] = Scope(block, parent, start, is_open, entry, state, arguments, tuple(placed), captures)
        return scope

    def _op(self, op: Op, scope: int, state: int) -> Placed:
        kind = op.kind
        is_open = isinstance(kind, ops.Structure) and kind.is_open
        bodies = tuple([self._block(block, scope, is_open, isinstance(kind, ops.Function)) for block in op.blocks])
        if isinstance(kind, ops.Function):
            self.extents |= {self._numbers[value]: extent for value, extent in program_ids(op).items()}
        node = Node(kind, tuple(map(self._number, op.operands)), None if kind.memory == "none" else state)
        results = tuple(map(self._number, op.results))
        self._homes.update(dict.fromkeys(results, scope))
        if kind.memory != "write" and len(results) == 1:
            number = results[0]
        else:
            number = self._fresh(STATE if kind.memory == "write" else _tuple_of(op))
        is_tabled = schema.is_tabled(type(kind))
        if is_tabled:
            self._add(number, node)
        if results != (number,):
            for index, result in enumerate(results):
                self._add(result, Node(schema.Result(index), (number,)))
        if node.operands and node.operands[0] in self.contiguous and _keeps_contiguity(op):
            self.contiguous.add(number)
        if allocates(op):
            self.memories[results[0]] = -1 - self._position
        elif isinstance(kind, VIEWS) and node.operands[0] in self.memories:
            self.memories[number] = self.memories[node.operands[0]]
        self._position += 1
        return Placed(op, self._position - 1, number, node, results, bodies, is_tabled and not bodies)


def _tuple_of(op: Op) -> Type:
    return op.results[0].type._replace(container="tuple") if isinstance(op.kind, ops.ToBlockScaled) else TUPLE


def _has_plain_layout(type: Type) -> bool:
    return type.container == "memref" and not any(word in type.layout for word in ("strided", "tiled", "affine_map"))


def _keeps_contiguity(op: Op) -> bool:
    if isinstance(op.kind, ops.ViewSlice):
        # Only the axes before the tiled pair may be cut, and all but the last of those down to one index.
        whole, sizes = op.operands[0].type.shape, op.kind.sizes
        cut = max((axis for axis in range(len(sizes)) if sizes[axis] != whole[axis]), default=0)
        return cut < len(sizes) - 2 and all(size == 1 for size in sizes[:cut])
    return isinstance(op.kind, ops.ViewReshape | ops.ViewBitcast)
