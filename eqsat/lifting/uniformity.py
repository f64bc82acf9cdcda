"""Which values and which control flow depend on the program, and which ops must not be interleaved with another's."""

from collections.abc import Iterator, Mapping, Sequence

from eqsat.ir import Block, Op, Value, ops

# Unmodelled ops that give the same for the same operands, and do nothing else.
_REPEATABLE = ("tt.make_tensor_descriptor", "tt.histogram", "tt.dot_scaled")
_POLL = "tt.atomic_poll"


def inputs_of(span: Sequence[Op]) -> list[Value]:
    """What these ops and their bodies take from around them."""
    every = list(Block((), tuple(span)).walk())
    inner = {value for op in every for value in (*op.results, *(each for b in op.blocks for each in b.arguments))}
    return list(dict.fromkeys(value for op in every for value in op.operands if value not in inner))


def flows(op: Op) -> Iterator[tuple[Op, int, Sequence[Value]]]:
    """For each operand that a for, if or while passes on: its op, its slot, and the values that it becomes."""
    ends = [block.ops[-1] for block in op.blocks]
    if isinstance(op.kind, ops.For):
        for index, targets in enumerate(zip(op.blocks[0].arguments[1:], op.results, strict=True)):
            yield op, 3 + index, targets
            yield ends[0], index, targets
    elif isinstance(op.kind, ops.If):
        yield from ((end, index, [result]) for end in ends for index, result in enumerate(op.results))
    else:
        for index, argument in enumerate(op.blocks[0].arguments):
            yield op, index, [argument]
            yield ends[1], index, [argument]
        for index, targets in enumerate(zip(op.blocks[1].arguments, op.results, strict=True)):
            yield ends[0], 1 + index, targets


class Uniformity:
    """`varying` is the least set that holds the ids, what effects give, and all that depends on those."""

    def __init__(self, body: Block) -> None:
        self.varying: set[Value] = set()
        known = -1
        while known < len(self.varying):
            known = len(self.varying)
            self._visit(body)

    def _visit(self, block: Block) -> None:
        for op in block.ops:
            if self.has_uniform_control(op):
                for source, slot, targets in flows(op):
                    if source.operands[slot] in self.varying:
                        self.varying.update(targets)
                for body in op.blocks:
                    self._visit(body)
            elif not self.is_uniform(op):
                self.varying.update(op.results)

    def has_uniform_control(self, op: Op) -> bool:
        if not isinstance(op.kind, ops.Control):
            return False
        decider = op.blocks[0].ops[-1] if isinstance(op.kind, ops.While) else op
        return self.varying.isdisjoint(decider.operands[: 3 if isinstance(op.kind, ops.For) else 1])

    def is_uniform(self, op: Op) -> bool:
        """Whether doing the op once is as good as doing it in each program."""
        match op.kind:
            case ops.ProgramId():
                return False
            case ops.Effect(name):
                is_repeatable = name in _REPEATABLE
            case ops.Assertion() | ops.Assumed() | ops.ThreadBarrier():
                is_repeatable = True
            case kind:
                is_repeatable = kind.memory != "write"
        return is_repeatable and self.varying.isdisjoint(inputs_of([op]) if op.regions else op.operands)


def first_to_synchronize(body: Block, functions: Mapping[str, Op]) -> int | None:
    """In a kernel that may wait for another program, the position of the first op that communicates at all.

    Lanes in step would deadlock: one spins on a lock that its neighbour holds, but cannot yet release.
    """

    def reached(op: Op) -> list[Op]:
        found, called = list(Block((), (op,)).walk()), set[str]()
        for each in found:
            if isinstance(each.kind, ops.Call) and each.kind.callee in functions.keys() - called:
                called.add(each.kind.callee)
                found += Block((), (functions[each.kind.callee],)).walk()
        return found

    def communicates(op: Op) -> bool:
        return any(map(_communicates, reached(op)))

    def may_wait(op: Op) -> bool:
        loops = isinstance(op.kind, ops.While) or (isinstance(op.kind, ops.Function) and len(op.blocks) > 1)
        return getattr(op.kind, "op_name", "") == _POLL or (loops and communicates(op))

    if not any(may_wait(each) for op in body.ops for each in reached(op)):
        return None
    return next(position for position, op in enumerate(body.ops) if communicates(op))


def _communicates(op: Op) -> bool:
    if isinstance(op.kind, ops.Effect):
        return op.kind.op_name.startswith(("tt.atomic", "tt.extern", "tt.elementwise_inline_asm", "tt.load"))
    return isinstance(op.kind, ops.AtomicUpdate | ops.CompareAndSwap | ops.VolatileLoad)
