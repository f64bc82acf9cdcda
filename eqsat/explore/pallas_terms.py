"""An op as a Pallas author would write it."""

import re
from collections.abc import Sequence

import numpy as np

from eqsat.ir import Op, Shape, Type, ops
from eqsat.ir.elements import ELEMENTS, from_bits
from eqsat.ir.operations import name_of

_INFIX = {
    name: symbol
    for symbol, names in {
        "+": "addf addi",
        "-": "subf subi",
        "*": "mulf muli",
        "/": "divf",
        "**": "powf",
        "&": "andi",
        "|": "ori",
        "^": "xori",
        "<<": "shli",
        ">>": "shrsi",
    }.items()
    for name in names.split()
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_FUNCTIONS = {
    name: function
    for function, names in {
        "jnp.maximum": "maximumf maxnumf maxsi maxui",
        "jnp.minimum": "minimumf minnumf minsi minui",
        "jnp.where": "select",
        "jnp.abs": "absf absi",
        "jnp.negative": "negf negi",
        "jnp.round": "roundeven",
        "lax.div": "divsi divui",
        "lax.rem": "remsi remui remf",
        "lax.rsqrt": "rsqrt",
        "lax.erf": "erf",
        "lax.shift_right_logical": "shrui",
        "jax.nn.sigmoid": "sigmoid",
    }.items()
    for name in names.split()
}
_CASTS = ("extf", "truncf", "extsi", "extui", "trunci", "sitofp", "uitofp", "fptosi", "fptoui")
_REDUCTIONS = {"add": "sum", "mul": "prod", "max": "max", "min": "min", "and": "all", "ori": "any"}


def dtype(element: str) -> str:
    return f"jnp.{np.dtype(ELEMENTS[element].dtype).name}" if element in ELEMENTS else element


def typed(type: Type) -> str:
    """As JAX prints it: bf16[256,4,128]."""
    return f"{type.element}[{','.join(map(str, type.shape))}]"


def bare(term: str) -> str:
    """Without the parentheses around an infix operation."""
    depth = 0
    for at, character in enumerate(term):
        depth += (character == "(") - (character == ")")
        if not depth:
            return term[1:-1] if at == len(term) - 1 and at else term
    return term


def term(op: Op, operands: Sequence[str]) -> str:
    """An expression, or for a store a statement."""
    kind, listed = op.kind, ", ".join(map(bare, operands))
    if isinstance(kind, ops.Access):
        return _access(op, kind, operands)
    x, result = operands[0] if operands else "", op.results[0].type if op.results else Type("scalar", "")
    match kind:
        case ops.Constant(bits=bits):
            return str(from_bits(bits, result.element))
        case ops.Iota(axis=axis):
            return f"lax.broadcasted_iota({dtype(result.element)}, {result.shape}, {axis})"
        case ops.Elementwise():
            return _elementwise(kind, operands)
        case ops.Splat() | ops.Identity() | ops.AssumeMultiple():
            return x
        case ops.Broadcast():
            return f"jnp.broadcast_to({listed}, {result.shape})"
        case ops.ShapeCast() | ops.ViewReshape():
            return _reshaped(x, op.operands[0].type.shape, result.shape)
        case ops.Transpose(permutation):
            return f"{x}.T" if permutation == (1, 0) else f"{x}.transpose({_numbers(permutation)})"
        case ops.Tile(multiples):
            return f"jnp.tile({listed}, {multiples})"
        case ops.Roll(shift, axis):
            return f"pltpu.roll({listed}, {shift}, {axis})"
        case ops.Slice(starts, sizes) | ops.SliceAway(starts, sizes):
            axes = zip(map(str, starts), sizes, op.operands[0].type.shape, strict=True)
            return _reshaped(f"{x}[{', '.join(_range(*axis) for axis in axes)}]", sizes, result.shape)
        case ops.ViewSlice(sizes):
            axes = zip(operands[1:], sizes, op.operands[0].type.shape, strict=True)
            return f"{x}.at[{', '.join(_range(*axis) for axis in axes)}]"
        case ops.Concatenation(axis):
            return f"jnp.concatenate([{listed}], {axis})"
        case ops.ViewBitcast():
            return f"{x}.bitcast({dtype(result.element)})"
        case ops.Bitcast(_, axis):
            source = op.operands[0].type
            if axis != source.rank - 2:  # the rows that share a word are first brought together
                return f"bitcast_along({listed}, {dtype(result.element)}, axis={axis})"
            return f"pltpu.bitcast({listed}, {dtype(result.element)})"
        case ops.Pack(packed):
            return f"pltpu.pack_elementwise([{listed}], packed_dtype={dtype(packed)})"
        case ops.Unpack(packed, index):
            dtypes = f"packed_dtype={dtype(packed)}, unpacked_dtype={dtype(result.element)}"
            return f"pltpu.unpack_elementwise({listed}, index={index}, {dtypes})"
        case ops.SplitLanes(count):
            return f"jnp.stack(jnp.split({listed}, {count}, -1), -3)"
        case ops.JoinLanes():
            return f"jnp.concatenate(jnp.unstack({listed}, axis=-3), -1)"
        case ops.Reduction(operation, axes):
            kept = ", keepdims=True" * (result.rank == op.operands[0].type.rank)
            return f"{x}.{_REDUCTIONS.get(operation[:3], operation)}({axes[0] if len(axes) == 1 else axes}{kept})"
        case ops.Matmul(lhs_transposed, rhs_transposed):
            left, right = x + ".mT" * lhs_transposed, operands[1] + ".mT" * rhs_transposed
            return f"({left} @ {right})" if operands[2] in ("0.0", "0") else f"({left} @ {right} + {operands[2]})"
    return f"{getattr(kind, 'op_name', kind.name)}({listed})"


def _elementwise(kind: ops.Elementwise, operands: Sequence[str]) -> str:
    name, listed = name_of(kind.operation), ", ".join(map(bare, operands))
    if symbol := _INFIX.get(name) or (name.startswith("cmp") and _COMPARISONS.get(kind.operation.split()[:2][-1][-2:])):
        return f"({operands[0]} {symbol} {operands[1]})"
    if name in _CASTS and _is_number(listed):
        return f"{dtype(kind.element)}({listed})"
    if name in _CASTS:
        return f"{operands[0]}.astype({dtype(kind.element)})"
    if name == "bitcast":
        return f"pltpu.bitcast({listed}, {dtype(kind.element)})"
    return operands[0] if name.startswith("index_cast") else f"{_FUNCTIONS.get(name, f'jnp.{name}')}({listed})"


def _access(op: Op, kind: ops.Access, operands: Sequence[str]) -> str:
    is_store = isinstance(kind, ops.Write)
    indices, buffer = iter(operands[kind.arity :]), op.operands[is_store].type
    axes = []
    for scale, offset, stride, size, extent in zip(
        kind.scales, kind.offsets, kind.strides, kind.sizes, buffer.shape, strict=True
    ):
        parts = [next(indices) + f" * {scale}" * (scale != 1)] if scale else []
        axes.append(_range(" + ".join(parts + [str(offset)] * bool(offset)) or "0", size, extent, stride))
    window = "..." if set(axes) <= {":"} else ", ".join(axes)
    ref = operands[is_store]
    if isinstance(kind, ops.MaskedStore):
        return f"pltpu.store({ref}.at[{window}], {bare(operands[0])}, mask={bare(operands[2])})"
    if is_store:
        return f"{ref}[{window}] = {bare(_reshaped(operands[0], op.operands[0].type.shape, kind.sizes))}"
    loaded = _reshaped(f"{ref}[{window}]", kind.sizes, op.results[0].type.shape)
    return f"jnp.where({operands[1]}, {loaded}, {operands[2]})" if isinstance(kind, ops.MaskedLoad) else loaded


def _range(start: str, size: int, extent: int, stride: int = 1) -> str:
    if stride != 1 and size > 1:
        return f"pl.ds({bare(start)}, {size}, stride={stride})"
    if not start.isdecimal():
        return f"pl.ds({bare(start)}, {size})"
    return ":" if size == extent else f"{start}:{int(start) + size}"


def _reshaped(term: str, shape: Shape, wanted: Shape) -> str:
    return term if shape == wanted or _is_number(term) else f"{term}.reshape({_numbers(wanted) or ()})"


def _is_number(term: str) -> bool:
    return bool(re.fullmatch(r"-?(\d[\d.e+-]*|inf|nan)", term))


def _numbers(shape: Shape) -> str:
    return ", ".join(map(str, shape))
