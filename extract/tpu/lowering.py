"""Follows the compiler from a block's ops to values in vregs, with what it fuses on the way."""

from eqsat.extract.target import Unpriced
from eqsat.extract.tpu import accesses, arithmetic, casts, layouts, moves
from eqsat.extract.tpu.accesses import Buffer
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.held import Held, all_of_it, uniform
from eqsat.extract.tpu.layouts import Layout, native
from eqsat.extract.tpu.relayouts import in_native, plain, relaid
from eqsat.extract.tpu.tiles import VREG, bits, extents
from eqsat.ir import Op, Shape, Type, Value, ops
from eqsat.ir.operations import name_of, properties

# `Lowering` follows these through the compiler, at the types that Mosaic has.
_FOLLOWED = (
    *(ops.Source, ops.Elementwise, ops.Reduction, ops.Dot, ops.Contract, ops.Matmul, ops.Bitcast, ops.Pack, ops.Unpack),
    *(ops.Splat, ops.Broadcast, ops.Tile, ops.ShapeCast, ops.Transpose, ops.Roll, ops.SplitLanes, ops.JoinLanes),
    *(ops.Slice, ops.SliceAway, ops.Extract, ops.Concatenation, ops.SplitHalves),
    *(ops.Access, ops.ViewReshape, ops.ViewBitcast, ops.ViewSlice),
)
# These take one step for each vreg.
_BY_VREG = (
    *(ops.Structure, ops.Identity, ops.AssumeMultiple, ops.Reverse, ops.Pad, ops.InsertSlice),
    *(ops.Shuffle, ops.Insert, ops.FromElements, ops.ToElements, ops.Interleave, ops.Deinterleave),
    *(ops.ShiftedProduct, ops.Choose, ops.Extended, ops.Tensorial, ops.ToBlockScaled, ops.FromBlockScaled),
    *(ops.Quantize, ops.Dequantize),
    *(ops.Lanewise, ops.Sliding, ops.Declared),
    *(ops.ProgramId, ops.ProgramCount, ops.OffsetRange, ops.Hint, ops.Intrinsic, ops.JoinPair, ops.SplitPair),
    *(ops.TakeAlong, ops.AddPointer, ops.PointerLoad, ops.PointerWrite, ops.CompareAndSwap),
    *(ops.BroadcastInDim, ops.StridedSlice, ops.ReverseAxes, ops.PadBetween, ops.DynamicBox, ops.TernaryOfScalars),
    *(ops.DynamicIota, ops.DotGeneral, ops.Convolution),
)
PRICED = _FOLLOWED + _BY_VREG


def is_held(type: Type) -> bool:
    return type.is_shaped and 0 not in type.shape


def usual_layout(type: Type) -> Layout:
    """As from memory. But a column comes from a reduction as a rule, which leaves it in every lane."""
    if type.rank < 2:
        return Layout(1)
    return Layout(VREG.sublanes, 0, None) if type.shape[-1] == 1 else Layout(layouts.memory_tile(type))


def _padded(numbers: Shape, rank: int, filler: int) -> Shape:
    return (filler,) * (rank - len(numbers)) + numbers


class Lowering:
    def __init__(self, chip: Chip, fuses: bool, block_ops: list[Op]) -> None:
        self.chip, self.fuses = chip, fuses
        self.held: dict[Value, Held] = {}
        self.buffers: dict[Value, Buffer] = {}
        self.loaded: dict[object, Held] = {}  # since the last write
        self.splats: dict[object, Held] = {}
        self.makers = {result: op for op in block_ops for result in op.results}
        self.readers: dict[Value, list[Op]] = {}
        for op in block_ops:
            for operand in op.operands:
                self.readers.setdefault(operand, []).append(op)

    def as_held(self, value: Value) -> Held:
        """A value that no op here made is taken to be in its usual layout."""
        if value not in self.held:
            shape = extents(value.type)
            self.held[value] = Held(shape, bits(value.type), usual_layout(value.type), shape, "given")
        return self.held[value]

    def plain(self, value: Value) -> Held:
        return plain(self.as_held(value), extents(value.type))

    def settled(self, value: Value) -> Held:
        x, layout = self.plain(value), usual_layout(value.type)
        x = relaid(x, layout)
        return moves.broadcast(x, (*x.shape[:-1], VREG.lanes)) if layout.lane is None else x

    def buffer(self, value: Value) -> Buffer:
        return self.buffers.get(value) or accesses.own_buffer(value.type)

    def lower(self, op: Op) -> tuple[Held | None, bool]:
        """What the op makes, and whether that is needed even if no op reads it."""
        if not isinstance(op.kind, PRICED):
            raise Unpriced(f"the TPU model has no price for {op.kind.name}; see extract/tpu/lowering.py")
        if isinstance(op.kind, ops.ViewReshape | ops.ViewBitcast | ops.ViewSlice):
            self.buffers[op.results[0]] = accesses.view_of(self.buffer(op.operands[0]), op.results[0].type)
        if op.kind.memory == "write":
            self.loaded.clear()
        if not any(is_held(value.type) for value in op.operands + op.results):
            return None, False
        if isinstance(op.kind, ops.Write):
            return self._store(op, op.kind), True
        is_plain = len(op.results) == 1 and is_held(op.results[0].type) and not op.regions
        if is_plain and all(is_held(x.type) for x in op.operands if x.type.is_shaped):
            made = self._make(op, op.results[0].type)
            if made is not None:
                self.held[op.results[0]] = made
                return made, False
        return self._other(op), not is_plain or op.kind.memory == "write"

    def _make(self, op: Op, result: Type) -> Held | None:
        shape, chip = extents(result), self.chip
        match op.kind:
            case ops.Iota(axis=axis):
                axis -= result.rank
                period = tuple(n if at == axis else 1 for at, n in enumerate(shape, -len(shape)))
                layout = Layout(native(bits(result)).tile, 0 if axis == -2 else None, 0 if axis == -1 else None)
                return Held(shape, bits(result), layout, period).each("alu")
            case ops.Constant() | ops.Poison() | ops.Splat():
                return self._splat(op, shape, bits(result))
            case ops.Load() | ops.MaskedLoad():
                if (key := (op.kind, op.operands)) not in self.loaded:
                    buffer = self.buffer(op.operands[0])
                    self.loaded[key] = accesses.load(op.kind, buffer, shape, chip, self.fuses, self._wants_native(op))
                return self.loaded[key]
            case ops.Elementwise() as kind:
                return self._elementwise(op, kind, result)
        if not op.operands or not is_held(op.operands[0].type) or not op.operands[0].type.is_static:
            return None
        return self._move(op, op.operands[0], result) if result.is_static else None

    def _splat(self, op: Op, shape: Shape, width: int) -> Held:
        """Equal splats are one value, so that equal ops on them are one too."""
        maker = self.makers.get(op.operands[0]) if op.operands else None
        key = op.form, maker.kind if maker and isinstance(maker.kind, ops.Constant) else op.operands
        return self.splats.setdefault(key, uniform(shape, width))

    def _move(self, op: Op, operand: Value, result: Type) -> Held | None:
        shape, rank, chip = extents(result), operand.type.rank, self.chip
        match op.kind:
            case ops.ShapeCast():
                return self._reshape(operand, shape, self._wants_native(op))
            case ops.Transpose(permutation) if rank > 1:
                return self._transpose(op, operand, permutation)
            case ops.Broadcast() if self._has_lone_rows(operand) and extents(operand.type)[-2] == shape[-2]:
                return moves.broadcast(self.as_held(operand), _with_lone_rows(shape))
            case ops.Broadcast():
                return moves.broadcast(self.plain(operand), shape)
            case ops.Tile(multiples):
                return moves.tile(self.plain(operand), multiples)
            case ops.Slice(starts, sizes) | ops.SliceAway(starts, sizes):
                return moves.reshape(self._slice(operand, starts, sizes), shape, chip)
            case ops.Extract(position) if not isinstance(op.kind, ops.ExtractAt) and min(position, default=0) >= 0:
                starts, sizes = position + (0,) * result.rank, _padded(result.shape, rank, 1)
                return moves.reshape(self._slice(operand, starts, sizes), shape, chip)
            case ops.Concatenation(axis) if axis < rank - 2 and all(map(self._has_lone_rows, op.operands)):
                first, *rest = map(self.as_held, op.operands)
                return moves.concatenate(first, tuple(rest), axis - rank - 1)
            case ops.Concatenation(axis):
                first, *rest = map(self.plain, op.operands)
                return moves.concatenate(first, tuple(rest), axis - rank)
            case ops.Roll(amount, axis):
                return moves.roll(self.plain(operand), amount, axis - rank)
            case ops.SplitLanes(groups) if self.as_held(operand).shape != extents(operand.type):
                return self._stacked_slices(operand, groups, shape)
            case ops.SplitLanes(groups):
                return moves.split_lanes(self.plain(operand), groups)
            case ops.JoinLanes():
                return moves.join_lanes(self.plain(operand))
            case ops.SplitHalves() if self._has_lone_rows(operand):
                return casts.halved(self.as_held(operand), _with_lone_rows(shape))
            case ops.SplitHalves():
                return casts.halved(self.plain(operand), shape)
            case ops.Bitcast(_, axis) if axis == rank - 2:
                return casts.repacked(self.plain(operand), bits(result))
            case ops.Bitcast(_, axis) if axis < rank - 2:
                if self._has_lone_rows(operand):
                    return casts.regrouped(self.as_held(operand), _with_lone_rows(shape), bits(result), False)
                return casts.regrouped(self.plain(operand), shape, bits(result), self._wants_native(op))
            case ops.Pack(packed):
                first, *rest = map(self.plain, op.operands)
                return arithmetic.pack(first, tuple(rest), packed)
            case ops.Unpack(packed, index):
                return arithmetic.unpack(self.plain(operand), packed, index)
            case ops.Reduction(operation, axes):
                x = self.plain(operand)
                total = arithmetic.reduction(x, name_of(operation), tuple(a + len(x.shape) - rank for a in axes))
                return casts.narrowed(moves.reshape(total, shape, chip), bits(result))
            case ops.Matmul(lhs_transposed, rhs_transposed, precision):
                lhs, rhs = map(self.plain, op.operands[:2])
                start = self.plain(op.operands[2]) if op.operands[2].type.is_shaped else None
                return arithmetic.product(lhs, rhs, start, (lhs_transposed, rhs_transposed), shape, chip, precision)
            case ops.Dot() | ops.Contract() | ops.Opaque(op_name="tpu.matmul"):
                lhs, rhs = map(self.plain, op.operands[:2])
                made = arithmetic.product(lhs, rhs, None, (0, 0), shape, chip)
                made.reads = all_of_it
                return made
        return None

    def _other(self, op: Op) -> Held:
        """An op that we do not follow takes native layouts, and a step for each vreg."""
        sources = tuple([in_native(self.plain(value)) for value in op.operands if is_held(value.type)])
        results = [value for value in op.results if is_held(value.type)]
        made = Held((1, 1), 32, native(32), (1, 1), "", sources, all_of_it)
        for value in results:
            shape, width = extents(value.type), bits(value.type)
            self.held[value] = Held(shape, width, native(width), shape, "", (made,), all_of_it)
        if not isinstance(op.kind, ops.Control | ops.Return | ops.Yield | ops.Condition | ops.Source):
            step = {"read": "load", "write": "store"}.get(op.kind.memory, "alu")
            made.taking((step, max(each.vregs for each in (*sources, *map(self.held.__getitem__, results)))))
        return self.held[results[0]] if len(results) == 1 == len(op.results) else made

    def _elementwise(self, op: Op, kind: ops.Elementwise, result: Type) -> Held:
        shape, name = extents(result), name_of(kind.operation)
        operands = [self._operand(value, shape) for value in op.operands]
        shapes = {each.shape for each in operands if not each.is_uniform}
        common = shapes.pop() if len(shapes) == 1 else shape
        operands = [plain(each, common) for each in operands]
        if name == "bitcast":
            return operands[0]
        if properties(kind.operation).gives not in ("same", "i1"):
            return arithmetic.cast(operands[0], op.operands[0].type, result, self._wants_native(op))
        return arithmetic.elementwise(name, operands, result, self.chip, self._wants_native(op))

    def _operand(self, value: Value, shape: Shape) -> Held:
        if not value.type.is_shaped:
            return uniform(shape, bits(value.type))
        if extents(value.type) == shape:
            return self.as_held(value)
        if value.type.container == "tensor":
            return moves.broadcast(self.plain(value), shape)
        # Only a price can have a vector that is too small: it stands for one that was broadcast already.
        period = _padded(extents(value.type), len(shape), 1)
        row, lane = (None if small < full else 0 for small, full in zip(period[-2:], shape[-2:], strict=True))
        tile = usual_layout(value.type.with_shape(shape)).tile
        return Held(shape, bits(value.type), Layout(tile, row, lane), period, "given")

    def _has_lone_rows(self, value: Value) -> bool:
        """Whether each row still has a vreg to itself, as before a reshape dropped an axis of 1."""
        return self.as_held(value).shape == _with_lone_rows(extents(value.type))

    def _slice(self, operand: Value, starts: Shape, sizes: Shape) -> Held:
        x, shape = self.as_held(operand), extents(operand.type)
        starts, sizes = _padded(starts, len(shape), 0), _padded(sizes, len(shape), 1)
        if self._has_lone_rows(operand):
            return moves.slice_(x, (*starts[:-1], 0, starts[-1]), _with_lone_rows(sizes))
        if x.shape == (*shape, 1):
            return moves.slice_(x, (*starts, 0), (*sizes, 1))
        return moves.slice_(self.plain(operand), starts, sizes)

    def _stacked_slices(self, operand: Value, groups: int, shape: Shape) -> Held:
        """SplitLanes as it is spelled, which keeps each row in a vreg of its own."""
        part, matrix = (*shape[:-3], *shape[-2:]), (*shape[:-3], 1, *shape[-2:])
        corners = ((*(0,) * (len(part) - 1), group * shape[-1]) for group in range(groups))
        first, *rest = (moves.reshape(self._slice(operand, corner, part), matrix, self.chip) for corner in corners)
        return moves.concatenate(first, tuple(rest), len(shape) - 3 - len(first.shape))

    def _reshape(self, operand: Value, shape: Shape, to_native: bool) -> Held:
        while (maker := self.makers.get(operand)) and isinstance(maker.kind, ops.ShapeCast):
            operand = maker.operands[0]
        if maker and isinstance(maker.kind, ops.Load):
            return accesses.load(maker.kind, self.buffer(maker.operands[0]), shape, self.chip, self.fuses, to_native)
        if maker and _puts_heads_first(maker) and shape == _flat(operand.type.shape):
            return moves.join_lanes(self.plain(maker.operands[0]))
        return moves.reshape(self.as_held(operand), shape, self.chip)

    def _transpose(self, op: Op, operand: Value, permutation: Shape) -> Held:
        maker = self.makers.get(operand)
        if maker and isinstance(maker.kind, ops.Load) and _puts_heads_first(op) and self.fuses:
            buffer, flat = self.buffer(maker.operands[0]), _flat(operand.type.shape)
            if accesses.fused_stride(maker.kind, flat, buffer, self.chip, transposes=True):
                rows = accesses.load(maker.kind, buffer, flat, self.chip, True, to_native=True)
                heads = moves.split_lanes(rows.sources[0] if rows.sources else rows, operand.type.shape[-2])
                return casts.narrowed(heads, rows.width, self.chip.native_bf16, rounds=False)
        while maker and isinstance(maker.kind, ops.Transpose):
            operand, permutation = maker.operands[0], tuple(maker.kind.permutation[axis] for axis in permutation)
            maker = self.makers.get(operand)
        readers = {_takes_bf16(reader) for reader in self.readers.get(op.results[0], [op])}
        return moves.transpose(self.plain(operand), permutation, self.chip, readers.pop() if len(readers) == 1 else "")

    def _store(self, op: Op, access: ops.Write) -> Held:
        value, buffer = op.operands[0], self.buffer(op.operands[1])
        maker = self.makers.get(value)
        while maker and isinstance(maker.kind, ops.ShapeCast):
            value = maker.operands[0]
            maker = self.makers.get(value)
        if self.fuses and maker and _puts_heads_first(maker):
            flat = _flat(value.type.shape)
            if accesses.fused_stride(access, flat, buffer, self.chip, transposes=True):
                joined = moves.join_lanes(casts.unpacked(self.plain(maker.operands[0])))
                return accesses.store(access, buffer, joined, self.chip, True)
        is_fused = self.fuses and accesses.fused_stride(access, extents(value.type), buffer, self.chip)
        x = self.plain(value) if is_fused else self.as_held(value)
        made = accesses.store(access, buffer, x, self.chip, bool(is_fused))
        if isinstance(access, ops.MaskedStore):
            made.sources, made.reads = (*made.sources, self.plain(op.operands[2])), all_of_it
        return made

    def _wants_native(self, op: Op) -> bool:
        """Whether a cast's readers need full vregs, which it can then make at no more cost."""
        for reader in self.readers.get(op.results[0], ()):
            match reader.kind:
                case ops.Transpose(permutation) if permutation and permutation[-1] != len(permutation) - 1:
                    return True
                case ops.Matmul():
                    return True
                case ops.Store() if accesses.merges_tiles(reader.kind, self.buffer(reader.operands[1])):
                    return reader.operands[0].type.shape[-2:] == reader.kind.sizes[-2:]
        return False


def _takes_bf16(reader: Op) -> str:
    """How it comes to need no more than a bf16 of each word, if it does."""
    if isinstance(reader.kind, ops.Unary) and reader.kind.element == "bf16":
        return "rounded"
    return "streamed" if isinstance(reader.kind, ops.Matmul) and reader.kind.precision == "default" else ""


def _puts_heads_first(op: Op) -> bool:
    rank = op.results[0].type.rank
    heads_first = (*range(rank - 3), rank - 2, rank - 3, rank - 1)
    return isinstance(op.kind, ops.Transpose) and op.kind.permutation == heads_first


def _with_lone_rows(shape: Shape) -> Shape:
    return (*shape[:-1], 1, shape[-1])


def _flat(shape: Shape) -> Shape:
    return (*shape[:-2], shape[-2] * shape[-1])
