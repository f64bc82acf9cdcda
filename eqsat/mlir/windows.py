"""What the loads and stores of all dialects share: index operands, and a fused reshape."""

from collections.abc import Callable, Iterable

from eqsat.ir import INDEX, Form, Shape, Type, addresses, ops
from eqsat.mlir.dialect import Builder, Handle, Recipe, SourceOp, expect, scalar

type Window = tuple[Shape, Shape, Shape, Shape]
# Makes the access itself from (builder, the kind's fixed operands, the indices, the value's type).
type Emit = Callable[[Builder, list[Handle], list[Handle], Type], list[Handle]]


def read_window(op: SourceOp, slots: Iterable[int], value: Type, strides: Shape = ()) -> tuple[Window, Shape]:
    """The window that the index operands in `slots` open, and the slots of those that are not constant."""
    known = {slot: op.constant(slot) for slot in slots}
    expect(all(is_addressable(each, value) for each in op.operands if each.container == "memref"))
    expect(value.rank <= len(known))
    scales = tuple(int(offset is None) for offset in known.values())
    offsets = tuple(offset or 0 for offset in known.values())
    sizes = (1,) * (len(known) - value.rank) + value.shape
    dynamic = tuple(slot for slot, offset in known.items() if offset is None)
    return (scales, offsets, strides or (1,) * len(known), sizes), dynamic


def is_addressable(buffer: Type, value: Type) -> bool:
    """Whether we know the addresses. Only a masked access verifies on rows with gaps, and LLVM ignores the gaps."""
    last_stride = (addresses.stated_strides(buffer.layout) or (1,))[-1]
    return addresses.is_understood(buffer.layout) and (last_stride == 1 or value.size == 1)


def accessed(form: Form) -> Type:
    """The type of the value that is loaded or stored."""
    return form.results[0] if form.results else form.operands[0]


def is_contiguous(access: ops.Access) -> bool:
    return all(stride == 1 or size == 1 for stride, size in zip(access.strides, access.sizes, strict=True))


def spell_access(form: Form, access: ops.Access, shape: Shape, emit: Emit) -> Recipe | None:
    """Accesses a value of `shape`, with a shape_cast if the kind's own value has another."""
    value = accessed(form)
    direct = value.with_shape(shape)
    if direct != value and not isinstance(access, ops.Load | ops.Store):
        return None

    def recipe(builder: Builder, operands: list[Handle]) -> list[Handle]:
        fixed = operands[: access.arity]
        indices = _indices(builder, access, operands[access.arity :])
        if direct != value and not form.results:
            fixed[:1] = builder.create("vector.shape_cast", fixed[:1], [direct])
        results = emit(builder, fixed, indices, direct)
        return builder.create("vector.shape_cast", results, [value]) if direct != value and results else results

    return recipe


def _indices(builder: Builder, access: ops.Access, dynamic: list[Handle]) -> list[Handle]:
    remaining = iter(dynamic)
    indices = []
    for scale, offset in zip(access.scales, access.offsets, strict=True):
        index = next(remaining) if scale else scalar(builder, offset)
        if scale not in (0, 1):
            [index] = builder.create("arith.muli", [index, scalar(builder, scale)], [INDEX])
        if scale and offset:
            [index] = builder.create("arith.addi", [index, scalar(builder, offset)], [INDEX])
        indices.append(index)
    return indices
