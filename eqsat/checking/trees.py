"""A side of a rule as a tree of typed ops, and as a function that can be run, loaded or printed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from eqsat.egraph import schema
from eqsat.ir import STATE, TUPLE, Block, IllTyped, Kind, Op, Type, Value, ops
from eqsat.ir.bounds import Bounds
from eqsat.ir.memories import VIEWS, memory_of
from eqsat.ir.transfer import transfer

_RESIZES = (ops.ShapeCast, ops.Broadcast, ops.Tile, ops.Slice, ops.Bitcast, ops.ViewReshape, ops.ViewBitcast)


@dataclass(frozen=True, eq=False, slots=True)
class Tree:
    """Without a kind, it is an argument or the memory at the start."""

    kind: Kind | None
    results: tuple[Type, ...]
    operands: tuple["Tree", ...] = ()
    state: "Tree | None" = None
    group: int = 0  # of an argument, as of a Value

    @staticmethod
    def of(kind: Kind, operands: Sequence["Tree"], state: "Tree | None" = None) -> "Tree":
        """Raises IllTyped."""
        if isinstance(kind, schema.Result):
            return Tree(kind, (operands[0].results[kind.index],), tuple(operands))
        types = tuple([operand.type for operand in operands])
        return Tree(kind, types if isinstance(kind, schema.Pair) else kind.infer(types), tuple(operands), state)

    @property
    def is_state(self) -> bool:
        return self.kind.memory == "write" if self.kind else not self.results

    @property
    def is_constant(self) -> bool:
        return isinstance(self.kind, ops.Constant | ops.Dense | ops.Poison)

    @property
    def memory(self) -> int | None:
        return self.operands[0].memory if isinstance(self.kind, VIEWS) else memory_of(Value(self.type, self.group))

    @property
    def bounds(self) -> Bounds | None:
        source = self.operands[0].type if self.operands else None
        operands = tuple([each.bounds for each in self.operands])
        return transfer(self.kind, operands, source, self.type) if self.kind else None

    @property
    def type(self) -> Type:
        """As the e-graph knows it."""
        if self.is_state:
            return STATE
        if len(self.results) == 1:
            return self.results[0]
        is_pair = isinstance(self.kind, ops.ToBlockScaled | schema.Pair)
        return self.results[0]._replace(container="tuple") if is_pair else TUPLE


def is_alike(one: Type, other: Type) -> bool:
    """A declared shape does not say which unknown extent it means."""
    pairs = zip(one.shape, other.shape, strict=False)
    return one == other or (str(one) == str(other) and all(a == b or ops.UNKNOWN in (a, b) for a, b in pairs))


def walk(roots: Iterable[Tree]) -> list[Tree]:
    """Each tree once, after its operands."""
    found: dict[Tree, None] = {}

    def visit(tree: Tree) -> None:
        if tree not in found:
            for child in (tree.state, *tree.operands):
                if child:
                    visit(child)
            found[tree] = None

    for root in roots:
        visit(root)
    return list(found)


def only_wraps(new: Tree | None, old: Tree | None) -> bool:
    """Whether `new` is `old`, but for reshapes, broadcasts and the like to the type that their operand already has."""
    if new is old or new is None or old is None:
        return new is old
    if isinstance(new.kind, _RESIZES) and new.type == new.operands[0].type:
        return only_wraps(new.operands[0], old)
    is_same = new.kind is not None and new.kind == old.kind and len(new.operands) == len(old.operands)
    return is_same and all(map(only_wraps, (new.state, *new.operands), (old.state, *old.operands)))


def arguments_of(roots: Iterable[Tree]) -> list[Tree]:
    return [tree for tree in walk(roots) if tree.kind is None and tree.results]


def function_of(name: str, arguments: Sequence[Tree], root: Tree, beside: Sequence[Tree] = ()) -> Op:
    """A function that returns `root`. Raises IllTyped if no order of the ops gives each the memory that it names."""
    values: dict[Tree, tuple[Value, ...]] = {tree: (Value(tree.type, tree.group),) for tree in arguments}
    parameters = tuple(value for (value,) in values.values())
    trees = walk([*beside, root])
    writes: dict[Tree | None, int] = {None: 0}  # how many must come before each
    for tree in trees:
        before = max(writes[child] for child in (tree.state, *tree.operands))
        writes[tree] = before + (tree.is_state and tree.kind is not None)
    body, done = [], 0
    for tree in sorted(trees, key=lambda tree: (writes[tree], not tree.is_state)):
        if tree.kind is None:
            continue
        if tree.state and writes[tree.state] != done:
            raise IllTyped(f"{tree.kind.name} needs the memory as it was before another write")
        done += tree.is_state
        if isinstance(tree.kind, schema.Result):
            values[tree] = (values[tree.operands[0]][tree.kind.index],)
            continue
        operands = tuple([values[operand][0] for operand in tree.operands])
        if isinstance(tree.kind, schema.Pair):
            values[tree] = operands
        else:
            values[tree] = tuple(map(Value, tree.results))
            body.append(Op(tree.kind, operands, values[tree]))
    body.append(Op(ops.Return(), () if root.is_state else values[root], ()))
    return Op(ops.Function(name), (), (), ((Block(parameters, tuple(body)),),))
