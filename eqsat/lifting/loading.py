"""A kernel's body as one term, in which each op is a step of the sort that says how it batches."""

from collections.abc import Iterable, Mapping, Sequence

from eqsat.ir import Block, Kind, Op, Type, Value, ops
from eqsat.ir.elements import family, width
from eqsat.ir.operations import properties
from eqsat.ir.ops import lifting
from eqsat.ir.types import MAX_RANK
from eqsat.lifting.hardware import is_warp_group_product
from eqsat.lifting.uniformity import Uniformity, first_to_synchronize, flows, inputs_of
from eqsat.mlir.triton import fits_triton

_UNTYPED = Type("items", "items")
_TERMS = (
    *(ops.ProgramId, ops.Elementwise, ops.Choose, ops.ReduceAway, ops.AddPointer, ops.Hint),
    *(ops.Splat, ops.Extract, ops.Broadcast, ops.ShapeCast, ops.Transpose),
)
_IDS = 3  # the ops that a kernel starts with
_FOREIGN = ("tt.extern_elementwise", "tt.elementwise_inline_asm")


def _has_batches(type: Type) -> bool:
    is_number = family(type.element) in ("integer", "float") and width(type.element) in (1, 8, 16, 32, 64)
    return fits_triton(type) and type.rank < MAX_RANK and (is_number or bool(ops.pointee(type.element)))


def _may_trap(op: Op) -> bool:
    return isinstance(op.kind, ops.Elementwise) and properties(op.kind.operation).may_trap


class Kernel:
    """`sites` and `values` are what the term's steps and leaves stand for."""

    def __init__(self, body: Block, functions: Mapping[str, Op]) -> None:
        self.body = body
        self.sites: list[Sequence[Op]] = []
        self.values: list[Value] = []
        self.written: dict[Kind, Op] = {}  # an op of the source for each kind of term
        self._uniformity = Uniformity(body)
        self.varying = self._uniformity.varying
        self._constants = {op.results[0]: op.kind for op in body.walk() if isinstance(op.kind, ops.Constant)}
        self._passed_on: dict[Op, list[int]] = {}  # the slots of a terminator or a loop that carry batches
        self._terms: dict[Value, Value] = {}
        self._sized: list[Type] = []  # of results, which have no term if nothing uses them
        self._ops: list[Op] = []
        work = body.ops[:-1]
        ends = [first_to_synchronize(body, functions), *(at for at, op in enumerate(work) if not self._fits(op))]
        self.has_unbatchable_product = any(map(self._is_unbatchable_product, body.walk()))
        ends += [_IDS] * self.has_unbatchable_product
        end = min((each for each in ends if each is not None), default=len(work))
        steps = list(map(self._step, work[:end]))
        self._root = self._list(steps + ([self._serial(work[end:], ())] if work[end:] else []))

    def lifted(self, lanes: int) -> Block:
        """The term under a `lift`, as a block without regions whose last op is the root."""
        return Block((), (*self._ops, Op(lifting.Lift(lanes), (self._root,), (Value(_UNTYPED),))))

    @property
    def largest(self) -> Type:
        """Of the values that gain an axis."""
        types = [*self._sized, *(value.type for value in self._terms)]
        return max(types, key=lambda type: type.size, default=Type("scalar", "i32"))

    def _fits(self, op: Op) -> bool:
        """Whether a tensor can hold all that the op would batch. A descriptor, say, cannot leave its program's turn."""
        if self._uniformity.has_uniform_control(op):
            carried = [value for _, _, targets in flows(op) for value in targets if value in self.varying]
            inner = (each for body in op.blocks for each in body.ops)
            return all(_has_batches(value.type) for value in carried) and all(map(self._fits, inner))
        return all(_has_batches(value.type) for value in op.results if value in self.varying)

    def _is_unbatchable_product(self, op: Op) -> bool:
        """Whether batching would take it off the fastest matrix unit. A shared right matrix only makes it taller."""
        if not is_warp_group_product(op) or op.results[0] not in self.varying:
            return False
        return op.operands[1] in self.varying or op.operands[1] in self._constants

    def _add(self, kind: Kind, *operands: Value, type: Type = _UNTYPED) -> Value:
        self._ops.append(Op(kind, operands, (Value(type),)))
        return self._ops[-1].results[0]

    def _site(self, *span: Op) -> int:
        self.sites.append(span)
        return len(self.sites) - 1

    def _term(self, value: Value) -> Value:
        if value not in self._terms:
            leaf = (lifting.Varying if value in self.varying else lifting.Uniform)(len(self.values))
            self.values.append(value)
            self._terms[value] = self._add(self._constants.get(value, leaf), type=value.type)
        return self._terms[value]

    def _list(self, items: Sequence[Value]) -> Value:
        """A balanced tree, so that a marker reaches every item in few iterations."""
        if len(items) < 2:
            return items[0] if items else self._add(lifting.Nothing())
        half = len(items) // 2
        return self._add(lifting.Both(), self._list(items[:half]), self._list(items[half:]))

    def _items(self, values: Sequence[Value], slots: Iterable[int] | None = None) -> Value:
        slots = range(len(values)) if slots is None else slots
        return self._list([self._add(lifting.Item(slot), self._term(values[slot])) for slot in slots])

    def _step(self, op: Op) -> Value:
        if isinstance(op.kind, ops.Yield | ops.Condition):
            return self._add(lifting.Pointwise(self._site(op)), self._items(op.operands, self._passed_on.get(op, ())))
        if self._uniformity.has_uniform_control(op):
            return self._control(op)
        if self._uniformity.is_uniform(op):
            return self._add(lifting.Once(self._site(op)))
        if isinstance(op.kind, ops.Assumed):
            return self._add(lifting.Promise(self._site(op)))
        self._sized += [value.type for value in op.results]
        if all(_has_batches(value.type) for value in op.operands) and (batched := self._batched(op)):
            return batched
        return self._serial([op], op.results)

    def _control(self, op: Op) -> Value:
        for source, slot, targets in flows(op):
            if targets[0] in self.varying:
                self._passed_on.setdefault(source, []).append(slot)
        carried = self._items(op.operands, self._passed_on.get(op, ()))
        steps = self._list([self._step(each) for body in op.blocks for each in body.ops])
        return self._add(lifting.UniformControl(self._site(op)), carried, steps)

    def _batched(self, op: Op) -> Value | None:
        match op.kind:
            case kind if _is_term(op):
                self.written.setdefault(kind, op)
                term = self._add(kind, *map(self._term, op.operands), type=op.results[0].type)
                self._terms[op.results[0]] = term
                return self._add(lifting.Item(self._site(op)), term)
            case ops.PointerLoad() | ops.PointerWrite() as kind:
                return self._masked(op, kind.arity, off=0)
            case ops.Assertion():
                return self._masked(op, 0, off=1)
            case ops.TakeAlong(axis):
                return self._add(lifting.Along(self._site(op), axis), self._items(op.operands))
            case ops.Combining(axis) if self._is_same_for_all(op.blocks[0]):
                return self._add(lifting.Along(self._site(op), axis), self._items(op.operands))
        return self._add(lifting.Pointwise(self._site(op)), self._items(op.operands)) if _is_pointwise(op) else None

    def _is_same_for_all(self, combiner: Block) -> bool:
        """Whether it can run on every lane's elements, a dead lane's included."""
        return self.varying.isdisjoint(inputs_of(combiner.ops)) and not any(map(_may_trap, combiner.walk()))

    def _masked(self, op: Op, slot: int, off: int) -> Value:
        type = op.operands[0].type.with_element("i1")
        everywhere = ops.Constant(type.container, type.element, type.shape, 1)
        mask = self._term(op.operands[slot]) if op.operands[slot:] else self._add(everywhere, type=type)
        others = self._items(op.operands, (each for each in range(len(op.operands)) if each != slot))
        return self._add(lifting.Masked(self._site(op), off), others, self._add(lifting.Item(slot), mask))

    def _serial(self, span: Sequence[Op], results: Sequence[Value]) -> Value:
        inputs = inputs_of(span)
        taken = self._items(inputs, (slot for slot, value in enumerate(inputs) if value in self.varying))
        return self._add(lifting.Serial(self._site(*span)), taken, self._items(results))


def _is_term(op: Op) -> bool:
    """Whether some rule lifts it."""
    match op.kind:
        case ops.Matmul():
            return op.results[0].type.rank == 2
        case ops.TakeAlong():
            return op.results[0].type.rank == 1 and op.operands[1].type.element == "i32"
    return isinstance(op.kind, _TERMS)


def _is_pointwise(op: Op) -> bool:
    match op.kind:
        case ops.Intrinsic(name) if name in _FOREIGN:
            # Code that we cannot see may follow a dead lane's pointer.
            return not any(ops.pointee(value.type.element) for value in op.operands)
        case ops.Opaque(name) | ops.Lanewise(name):
            return name.startswith(("arith.", "math.")) and not any(word in name for word in ("div", "rem"))
    return isinstance(op.kind, ops.Intrinsic | ops.JoinPair | ops.SplitPair)
