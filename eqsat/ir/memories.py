"""Which buffers may be one memory. Each is given a number, and two with different numbers never overlap."""

from eqsat.ir import ops
from eqsat.ir.program import Op, Value

VIEWS = (ops.ViewReshape, ops.ViewBitcast, ops.ViewSlice)
_ALLOCATIONS = ("memref.alloc", "memref.alloca")


def memory_of(parameter: Value) -> int | None:
    """Of a function's parameter. Whatever was declared, a TPU's scalar memory is apart from its others."""
    type = parameter.type
    if type.container != "memref" or "#tpu.memory_space<any>" in type.layout:
        return None
    return 2 * parameter.group + ("#tpu.memory_space<smem>" in type.layout)


def allocates(op: Op) -> bool:
    return isinstance(op.kind, ops.Effect) and op.kind.op_name in _ALLOCATIONS
