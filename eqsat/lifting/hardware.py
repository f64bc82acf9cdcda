"""What batching does to a kernel on a GPU, which no target prices. benchmarks/triton/ptx.py holds it against Triton."""

import json
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from eqsat.ir import Block, Op, Type, Value, ops
from eqsat.ir.elements import width
from eqsat.ir.operations import properties
from eqsat.mlir.signatures import Spelled

SHARED_BYTES = 64 * 1024  # the least that a GPU of Triton's gives a program
REGISTER_BYTES = 64 * 1024  # half of what the threads of four warps can have
_STAGES = 3  # the default of num_stages
_WARP_GROUP_ROWS = 64
_IEEE = "2"  # as an inputPrecision
_MOVES = ops.Matmul | ops.Transpose | ops.TakeAlong | ops.RunningCombine | ops.JoinPair | ops.SplitPair


class Written(NamedTuple):
    """A kernel's body, and the source that its origins point into."""

    body: Block
    spelled: Sequence[Spelled]


def is_warp_group_product(op: Op) -> bool:
    """Whether Triton may make it Hopper's wgmma or Blackwell's tcgen05.mma, neither of which takes a batch."""
    if not isinstance(op.kind, ops.Matmul) or op.results[0].type.rank != 2:
        return False
    lhs = op.operands[0].type
    is_plain = lhs.element == "f32" and json.loads(op.kind.precision).get("inputPrecision", _IEEE).startswith(_IEEE)
    return lhs.shape[0] % _WARP_GROUP_ROWS == 0 and lhs.element != "f64" and not is_plain


def _bytes(type: Type) -> int:
    return type.size * -(-width(type.element) // 8) if type.container == "tensor" else 0


def _data(body: Block) -> Iterator[Type]:
    """Of the tensors that are held whole. Triton makes addresses and masks again wherever it needs them."""
    for op in body.walk():
        if isinstance(op.kind, ops.PointerLoad | ops.Effect | ops.Combining | _MOVES):
            yield from (value.type for value in op.results)
        elif isinstance(op.kind, ops.PointerWrite):
            yield op.operands[1].type
        if isinstance(op.kind, ops.ReduceAway):
            yield op.operands[0].type


def _staged(body: Block, spelled: Sequence[Spelled], stages: int = 1, is_asked: bool = False) -> int:
    """The operands of a product pass through shared memory, and in a loop those of several trips are on their way.

    In a loop that asks for a number of stages, so is all that it loads.
    """
    total = 0
    for op in body.ops:
        if isinstance(op.kind, ops.Matmul):
            total += stages * sum(_bytes(value.type) for value in op.operands[:2])
        elif isinstance(op.kind, ops.PointerLoad) and is_asked:
            total += (stages - 1) * _bytes(op.results[0].type)
        elif isinstance(op.kind, ops.For):
            asked = spelled[op.origin.number].attributes.get("tt.num_stages") if op.origin else None
            total += _staged(op.blocks[0], spelled, int(asked.split()[0]) if asked else _STAGES, bool(asked))
        else:
            total += sum(_staged(block, spelled, stages, is_asked) for block in op.blocks)
    return total


def _largest(body: Block) -> int:
    return max(map(_bytes, _data(body)), default=0)


def _moves_data(body: Block) -> bool:
    """Whether a tensor may change threads, as a tile may at any op. It can pass through shared memory whole."""
    return any(isinstance(op.kind, _MOVES) or any(value.type.rank > 1 for value in op.results) for op in body.walk())


def _divides_by_varying_multiple(body: Block, varying: Set[Value]) -> bool:
    """`offsets % width` is contiguous to Triton if the width is a known multiple, which it forgets at a select."""
    makers = {value: op for op in body.walk() for value in op.results}

    def may_be_known(value: Value) -> bool:
        maker = makers.get(value)
        if maker and isinstance(maker.kind, ops.Splat | ops.Broadcast | ops.ShapeCast):
            return may_be_known(maker.operands[0])
        return not (maker and isinstance(maker.kind, ops.PointerLoad | ops.ProgramId))

    divisions = (op for op in body.walk() if isinstance(op.kind, ops.Binary) and properties(op.kind.operation).may_trap)
    divisors = (makers.get(op.operands[1]) for op in divisions if op.operands[1] in varying)
    return any(op and isinstance(op.kind, ops.Splat | ops.Broadcast) and may_be_known(op.results[0]) for op in divisors)


def harms(original: Written, varying: Set[Value], lifted: Written) -> Iterator[str]:
    """What the lifted kernel may do worse than the original. Shared memory is estimated from above."""
    moves = _moves_data(original.body)
    before, shared = (_staged(*each) + moves * _largest(each.body) for each in (original, lifted))
    if shared > max(SHARED_BYTES, before):
        yield f"may need {shared // 1024} KiB of shared memory, and GPUs have 64 to 227: check metadata.shared"
    if (held := _largest(lifted.body)) > max(REGISTER_BYTES, _largest(original.body)):
        yield f"holds a tensor of {held // 1024} KiB, which may spill from registers unless num_warps grows too"
    if _divides_by_varying_multiple(original.body, varying):
        yield "guards a divisor that differs between programs, which may make loads and stores narrower"
