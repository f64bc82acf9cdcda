"""What batching does to a kernel on a GPU, which no target prices. benchmarks/triton/ptx.py holds it against Triton."""

import json
from collections.abc import Iterator, Set

from eqsat.ir import Block, Op, Type, Value, ops
from eqsat.ir.elements import width
from eqsat.ir.operations import properties

SHARED_BYTES = 64 * 1024  # the least that a GPU of Triton's gives a program
REGISTER_BYTES = 64 * 1024  # half of what the threads of four warps can have
_STAGES = 3  # the default of num_stages
_WARP_GROUP_ROWS = 64
_IEEE = "2"  # as an inputPrecision
_MOVES = ops.Matmul | ops.Transpose | ops.TakeAlong | ops.RunningCombine | ops.JoinPair | ops.SplitPair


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
        if isinstance(op.kind, ops.PointerLoad | ops.Combining | _MOVES):
            yield from (value.type for value in op.results)
        elif isinstance(op.kind, ops.PointerWrite):
            yield op.operands[1].type
        if isinstance(op.kind, ops.ReduceAway):
            yield op.operands[0].type


def _staged(body: Block, stages: int = 1) -> int:
    """The operands of a product pass through shared memory, and in a loop those of several trips are on their way."""
    own = (value for op in body.ops if isinstance(op.kind, ops.Matmul) for value in op.operands[:2])
    inner = ((block, isinstance(op.kind, ops.For)) for op in body.ops for block in op.blocks)
    nested = sum(_staged(block, _STAGES if loops else stages) for block, loops in inner)
    return stages * sum(_bytes(value.type) for value in own) + nested


def register_bytes(body: Block) -> int:
    return max(map(_bytes, _data(body)), default=0)


def shared_bytes(body: Block, original: Block) -> int:
    """An estimate from above. A tensor that changes threads, as a tile may at any op, can pass through it whole."""
    moves = any(isinstance(op.kind, _MOVES) or any(v.type.rank > 1 for v in op.results) for op in original.walk())
    return _staged(body) + moves * register_bytes(body)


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


def harms(original: Block, varying: Set[Value], lifted: Block) -> Iterator[str]:
    """What the lifted kernel may do worse than the original."""
    if (shared := shared_bytes(lifted, original)) > max(SHARED_BYTES, shared_bytes(original, original)):
        yield f"may need {shared // 1024} KiB of shared memory, and GPUs have 64 to 227: check metadata.shared"
    if (held := register_bytes(lifted)) > max(REGISTER_BYTES, register_bytes(original)):
        yield f"holds a tensor of {held // 1024} KiB, which may spill from registers unless num_warps grows too"
    if _divides_by_varying_multiple(original, varying):
        yield "guards a divisor that differs between programs, which may make loads and stores narrower"
