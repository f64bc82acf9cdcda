"""Ops as people read them: our own op names and NumPy's indexing."""

from collections.abc import Sequence

from eqsat.derivation import indexing
from eqsat.egraph import schema
from eqsat.ir import Kind, Type, ops
from eqsat.ir.elements import ELEMENTS, Array, from_bits
from eqsat.ir.operations import OPERATIONS, name_of

_MAX_NUMBERS = 12  # of one list


def op_name(kind: Kind) -> str:
    match kind:
        case ops.Elementwise(operation):
            return name_of(operation)
        case ops.Opaque(name) | ops.Effect(name) | ops.Lanewise(name):
            return name
    return kind.name


def short_type(type: Type) -> str:
    """Without its container and layout, as in 8x128xf32."""
    if type.container in ("state", "tuple"):
        return "memory" if type.container == "state" else "results"
    extents = "".join(f"{extent}x" if extent >= 0 else "?x" for extent in type.shape)
    return f"{'memref ' * (type.container == 'memref')}{extents}{type.element}"


def call(kind: Kind, operands: Sequence[str], types: Sequence[Type]) -> str:
    """The op applied to operands of these types, which are already text."""
    match kind:
        case ops.View():
            return indexing.view(operands[0], types[0].shape, kind.map)
        case ops.Contraction(lhs_map, rhs_map):
            return indexing.contraction(operands, [type.shape for type in types], (lhs_map, rhs_map))
        case ops.Constant(container="scalar"):
            return attributes(kind)[0]
        case schema.Result(index):
            return f"{operands[0]}#{index}"
        case ops.Access():
            at = int(kind.memory == "write")
            fixed = [*operands[: kind.arity]]
            fixed[at] += _window(kind, operands[kind.arity :])
            return f"{kind.name}({', '.join(fixed + attributes(kind)[1:])})"
    return f"{op_name(kind)}({', '.join([*operands, *attributes(kind)])})"


def attributes(kind: Kind) -> list[str]:
    """What tells the op from others of its name, apart from its operands."""
    match kind:
        case ops.Constant(container, element, shape, bits):
            number = str(from_bits(bits, element)[()]) if element in ELEMENTS else hex(bits)
            return [number] if container == "scalar" else [number, _listed(shape)]
        case ops.Dense():
            return [_listed(kind.array.reshape(-1)[: _MAX_NUMBERS + 1])]
        case ops.Elementwise(operation, element):
            is_cast = name_of(operation) in OPERATIONS and OPERATIONS[name_of(operation)].gives not in ("same", "i1")
            return operation.split()[1:] + [element] * is_cast
        case ops.Access(sizes=sizes):
            is_reshaped = isinstance(kind, ops.Load) and kind.shape != sizes
            return [_window(kind, "ijklmnop"), *([f"shape={_listed(kind.shape)}"] if is_reshaped else [])]  # type: ignore[attr-defined]
        case ops.DotGeneral():
            batch = f"batch={_listed(kind.lhs_batch)}x{_listed(kind.rhs_batch)}"
            summed = f"contract={_listed(kind.lhs_contracting)}x{_listed(kind.rhs_contracting)}"
            return [
                *[batch] * bool(kind.lhs_batch),
                summed,
                kind.element,
                *[kind.settings] * (kind.settings != "DEFAULT"),
            ]
        case ops.Matmul():
            flags = [name for name in ("lhs_transposed", "rhs_transposed") if getattr(kind, name)]
            return flags + [kind.precision] * (kind.precision != "default")
        case ops.Function(symbol):
            return [f"@{symbol}"]
        case ops.Structure() | ops.Lanewise():
            return []
    return [
        _listed(value) if isinstance(value, tuple) else f"{name}={value}" if isinstance(value, int) else str(value)
        for name, value in kind.attributes.items()
        if name != "container"
    ]


def _listed(numbers: Sequence[object] | Array) -> str:
    return f"[{', '.join([*map(str, numbers[:_MAX_NUMBERS]), *['…'] * (len(numbers) > _MAX_NUMBERS)])}]"


def _window(access: ops.Access, indices: Sequence[str]) -> str:
    """As NumPy's slices, with `start:+size` where the start is known only at run time."""
    remaining = iter(indices)
    axes = []
    for scale, offset, stride, size in zip(access.scales, access.offsets, access.strides, access.sizes, strict=True):
        start, end = str(offset), f":{offset + (size - 1) * stride + 1}"
        if scale:
            start, end = f"{scale}*" * (scale != 1) + next(remaining) + f"{offset:+}" * (offset != 0), f":+{size}"
        axes.append(start if size == 1 else start + end + f":{stride}" * (stride != 1))
    return f"[{', '.join(axes)}]"
