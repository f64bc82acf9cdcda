"""The vector dialect."""

import re

import numpy as np

from eqsat.ir import Form, Kind, Shape, ops
from eqsat.ir.addresses import fills_its_bytes
from eqsat.ir.elements import family
from eqsat.ir.operations import name_of
from eqsat.mlir.arith import read_flags, spell_flags
from eqsat.mlir.dialect import Dialect, Reader, Reading, Recipe, SourceOp, array, expect, one_op
from eqsat.mlir.windows import accessed, is_addressable, is_contiguous, read_window, spell_access

MLIR_DYNAMIC = -(2**63)
_COMBINING_KINDS = {
    "addf": "add",
    "addi": "add",
    "mulf": "mul",
    "muli": "mul",
    "andi": "and",
    "ori": "or",
    "xori": "xor",
}


def _read_broadcast(op: SourceOp) -> Kind:
    return ops.Broadcast(op.result.shape) if op.operands[0].is_shaped else ops.Splat("vector", op.result.shape)


def _read_position(op: SourceOp) -> Shape:
    return tuple(ops.DYNAMIC if index == MLIR_DYNAMIC else index for index in op.ints("static_position"))


def _spell_position(position: Shape) -> str:
    return array(MLIR_DYNAMIC if index == ops.DYNAMIC else index for index in position)


def _read_slice(op: SourceOp) -> Kind:
    starts = op.ints("offsets")
    expect(set(op.ints("strides")) <= {1} and len(op.ints("sizes")) == len(starts))
    return ops.Slice(starts + (0,) * (op.result.rank - len(starts)), op.result.shape)


def _read_insert_slice(op: SourceOp) -> Kind:
    expect(set(op.ints("strides")) <= {1})
    return ops.InsertSlice(op.ints("offsets"))


def _read_mask(op: SourceOp) -> Kind:
    expect(op.result.container == "vector" and op.result.rank and op.result.size <= op.max_constant)
    lanes = np.zeros(op.result.shape, bool)
    lanes[tuple(map(slice, op.ints("mask_dim_sizes")))] = True
    return ops.constant_of(lanes, op.result)


def _read_bitcast(op: SourceOp) -> Kind:
    return (
        ops.Bitcast(op.result.element, op.result.rank - 1)
        if op.result.rank
        else ops.Unary("bitcast", op.result.element)
    )


def _read_reduction(op: SourceOp, axes: Shape) -> Kind:
    name = op.enum("kind")
    if name in _COMBINING_KINDS.values():
        name += "f" if family(op.result.element) == "float" else "i"
    return (ops.ReduceInto if len(op.operands) == 2 else ops.ReduceAway)(read_flags(op, name), axes)


def _read_contract(op: SourceOp) -> Kind:
    expect(op.enum("kind", "add") == "add" and op.result.is_shaped and op.text("iterator_types"))
    maps = re.findall(r"-> \(([^)]*)\)", op.text("indexing_maps"))
    expect(len(maps) == 3 and all(re.fullmatch(r"(d\d+(, )?)*", each) for each in maps))
    return ops.Contract(*(tuple(map(int, re.findall(r"\d+", each))) for each in maps))


def _spell_contract(form: Form, kind: ops.Contract) -> Recipe | None:
    *listed, summed = kind.indices(0, 0)
    names = {index: f"d{at}" for at, index in enumerate(sorted({*listed[0], *listed[1]}))}
    maps = (
        f"affine_map<({', '.join(names.values())}) -> ({', '.join(map(names.__getitem__, own))})>" for own in listed
    )
    roles = (f"#vector.iterator_type<{'reduction' if index in summed else 'parallel'}>" for index in names)
    attributes = {"indexing_maps": f"[{', '.join(maps)}]", "iterator_types": f"[{', '.join(roles)}]"}
    return one_op("vector.contract", form, **attributes) if summed and form.result.rank else None


def _read_load(op: SourceOp) -> Reading:
    window, dynamic = read_window(op, range(1, len(op.operands)), op.result)
    return Reading(ops.Load(*window, op.result.container, op.result.shape), (0, *dynamic))


def _read_store(op: SourceOp) -> Reading:
    window, dynamic = read_window(op, range(2, len(op.operands)), op.operands[0])
    return Reading(ops.Store(*window), (0, 1, *dynamic))


def _mask_slot(op: SourceOp) -> int:
    """LLVM packs narrow lanes if it sees that all are on, and otherwise gives each its own element."""
    expect(fills_its_bytes(op.operands[0].element))
    return len(op.operands) - 2


def _read_masked_load(op: SourceOp) -> Reading:
    mask = _mask_slot(op)
    window, dynamic = read_window(op, range(1, mask), op.result)
    return Reading(ops.MaskedLoad(*window), (0, mask, mask + 1, *dynamic))


def _read_masked_store(op: SourceOp) -> Reading:
    mask = _mask_slot(op)
    window, dynamic = read_window(op, range(1, mask), op.operands[-1])
    return Reading(ops.MaskedStore(*window), (mask + 1, 0, mask, *dynamic))


_READERS: dict[str, Reader] = {
    "broadcast": _read_broadcast,
    "shape_cast": lambda op: ops.ShapeCast(op.result.shape),
    "transpose": lambda op: ops.Transpose(op.ints("permutation")),
    "shuffle": lambda op: ops.Shuffle(op.ints("mask")),
    "extract": lambda op: (ops.ExtractAt if op.operands[1:] else ops.Extract)(_read_position(op)),
    "insert": lambda op: (ops.InsertAt if op.operands[2:] else ops.Insert)(_read_position(op)),
    "extract_strided_slice": _read_slice,
    "insert_strided_slice": _read_insert_slice,
    "step": lambda op: ops.Iota("vector", op.result.element, op.result.shape, 0),
    "bitcast": _read_bitcast,
    "constant_mask": _read_mask,
    "from_elements": lambda op: ops.FromElements(op.result.shape),
    "to_elements": lambda op: ops.ToElements() if op.results[1:] else ops.Extract((0,) * op.operands[0].rank),
    "interleave": lambda _: ops.Interleave(),
    "deinterleave": lambda _: ops.Deinterleave(),
    "fma": lambda op: ops.Ternary("fma", op.result.element),
    "multi_reduction": lambda op: _read_reduction(op, tuple(sorted(op.ints("reduction_dims")))),
    "contract": _read_contract,
    "reduction": lambda op: _read_reduction(op, (0,)),
    "load": _read_load,
    "store": _read_store,
    "maskedload": _read_masked_load,
    "maskedstore": _read_masked_store,
}


def _spell_access(form: Form, access: ops.Access) -> Recipe | None:
    value = accessed(form)
    buffer = form.operands[0 if form.results else 1]
    if value.container != "vector" or not is_contiguous(access) or not is_addressable(buffer, value):
        return None
    if isinstance(access, ops.MaskedLoad | ops.MaskedStore) and not fills_its_bytes(value.element):
        return None
    # A value may leave out the window's leading 1s.
    is_direct = (1,) * (buffer.rank - value.rank) + value.shape == access.sizes
    shape = value.shape if is_direct else access.sizes
    match access:
        case ops.Load():
            return spell_access(form, access, shape, lambda b, x, at, type: b.create("vector.load", x + at, [type]))
        case ops.Store():
            return spell_access(form, access, shape, lambda b, x, at, _: b.create("vector.store", x + at, []))
        case ops.MaskedLoad():
            return spell_access(
                form, access, shape, lambda b, x, at, type: b.create("vector.maskedload", [x[0], *at, *x[1:]], [type])
            )
    return spell_access(
        form, access, shape, lambda b, x, at, _: b.create("vector.maskedstore", [x[1], *at, x[2], x[0]], [])
    )


def _spell_reduction(form: Form, reduction: ops.Reduction) -> Recipe | None:
    name, flags = name_of(reduction.operation), spell_flags(reduction.operation)
    kind = f"#vector.kind<{_COMBINING_KINDS.get(name, name)}>"
    if isinstance(reduction, ops.ReduceInto) and not flags:
        return one_op("vector.multi_reduction", form, kind=kind, reduction_dims=array(reduction.axes))
    if form.operands[0].rank == 1 and form.result.container == "scalar":
        return one_op("vector.reduction", form, kind=kind, **flags)
    return None


def _spell(form: Form) -> Recipe | None:
    types = form.operands + form.results
    if any(type.container == "tensor" or (type.is_shaped and 0 in type.shape) for type in types):
        return None
    match form.kind:
        case ops.Splat() | ops.Broadcast():
            return one_op("vector.broadcast", form)
        case ops.ShapeCast():
            return one_op("vector.shape_cast", form)
        case ops.Transpose(permutation):
            return one_op("vector.transpose", form, permutation=array(permutation))
        case ops.Shuffle(mask):
            return one_op("vector.shuffle", form, mask=array(mask))
        case ops.Extract(position):
            return one_op("vector.extract", form, static_position=_spell_position(position))
        case ops.Insert(position):
            return one_op("vector.insert", form, static_position=_spell_position(position))
        case ops.Slice(starts, sizes) if sizes:
            offsets, strides = str(list(starts)), str([1] * len(sizes))
            return one_op(
                "vector.extract_strided_slice", form, offsets=offsets, sizes=str(list(sizes)), strides=strides
            )
        case ops.InsertSlice(starts) if form.operands[0].rank:
            strides = str([1] * form.operands[0].rank)
            return one_op("vector.insert_strided_slice", form, offsets=str(list(starts)), strides=strides)
        case ops.FromElements() | ops.ToElements() | ops.Interleave() | ops.Deinterleave() as kind:
            return one_op(f"vector.{kind.name}", form)
        case ops.Iota(_, "index", (_,)):
            return one_op("vector.step", form)
        case ops.Bitcast(_, axis) if axis == form.result.rank - 1:
            return one_op("vector.bitcast", form)
        case ops.Ternary("fma") if form.result.is_shaped:
            return one_op("vector.fma", form)
        case ops.ReduceInto() | ops.ReduceAway() as reduction:
            return _spell_reduction(form, reduction)
        case ops.Contract() as contract:
            return _spell_contract(form, contract)
        case ops.Access() as access:
            return _spell_access(form, access)
    return None


def _spell_memref(form: Form) -> Recipe | None:
    match form.kind:
        case ops.Load() as load if form.result.container == "scalar":
            return spell_access(form, load, (), lambda b, x, at, type: b.create("memref.load", x + at, [type]))
        case ops.Store() as store if form.operands[0].container == "scalar":
            return spell_access(form, store, (), lambda b, x, at, _: b.create("memref.store", x + at, []))
    return None


VECTOR = Dialect({f"vector.{name}": reader for name, reader in _READERS.items()}, _spell)
MEMREF = Dialect({"memref.load": _read_load, "memref.store": _read_store}, _spell_memref)
