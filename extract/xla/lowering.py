"""Follows XLA from a block's ops to its kernels: what it fuses, what it stores, and the copies that it adds."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from eqsat.extract import generic
from eqsat.extract.target import Unpriced
from eqsat.extract.xla import products
from eqsat.extract.xla.loops import Charge, Fused, Read, Steps, Turned, element_bytes, totalled, writing
from eqsat.ir import Block, Form, Op, Shape, Type, Value, ops
from eqsat.ir.kind import Layout
from eqsat.ir.operations import name_of
from eqsat.ir.views import IndexMap
from eqsat.ir.views.maps import permuted, strided

PRICED = generic.PRICED  # one that `lower` does not name is a kernel of its own
_ARITHMETIC = ops.Elementwise, ops.TernaryOfScalars, ops.Lanewise
# Each other operation is about one instruction.
_FUNCTIONS = frozenset(
    {"sqrt", "rsqrt", "exp", "exp2", "expm1", "log", "log2", "log1p", "sin", "cos", "tanh", "erf", "sigmoid"}
    | {"powf", "remf", "atan2", "hlo_divide", "hlo_remainder", "hlo_cbrt", "hlo_tan", "hlo_erfc"}
    | {"hlo_acos", "hlo_asin", "hlo_atan", "hlo_cosh", "hlo_sinh", "hlo_acosh", "hlo_asinh", "hlo_atanh"}
)
_FUSED_VECTOR = 2**14  # bytes: with a shorter vector, a loop that would copy the matrix does the product too
_WIDE_JOIN = 128  # a concatenation along a last axis this long is not fused
_FUSED_PARTS = 8  # nor is one of more parts
_MAX_READS = 16  # of one loop; keeps the model's own work linear
_MAX_WORK = 256


class Lowered(NamedTuple):
    steps: dict[Op, Steps]
    written: list[Type]  # by each kernel


def _static(type: Type) -> Type:
    """A tensor with elements, whatever the value is."""
    shape = type.shape if type.is_shaped else ()
    return Type("tensor", type.element, tuple([max(n, 1) if n >= 0 else generic.UNKNOWN_EXTENT for n in shape]))


def _inputs(op: Op) -> list[Value]:
    """Its operands, and all that its bodies use."""
    return [*op.operands, *(value for body in op.blocks for inner in body.walk() for value in inner.operands)]


class _Lowering:
    def __init__(self, shared: set[Value]) -> None:
        self.shared = shared
        self.values: dict[Value, Fused] = {}
        self.sizes: dict[Op, int] = {}
        self.charges: list[Charge] = []
        self.written: list[Type] = []
        self._copies: dict[Hashable, Fused] = {}
        self._reusable: set[Hashable] = set()  # buffers that a kernel wrote for one user
        self._products: set[Value] = set()  # of matrices, straight from the library

    def fused(self, value: Value) -> Fused:
        return self.values.get(value) or Fused.stored(value, _static(value.type))

    def charge(self, op: Op, steps: Steps) -> None:
        self.charges += [(op, step, count) for step, count in steps.items()]

    def kernel(self, op: Op, type: Type, steps: Steps, fused: Iterable[Fused] = ()) -> Fused:
        self.charge(op, {"kernel": 1} | steps | writing(type))
        for each in fused:
            self.charges += each.charges(op, self.sizes)
        self.written.append(type)
        self._reusable.add(buffer := len(self.written))
        return Fused.stored(buffer, type)

    def store(self, x: Fused, user: Op) -> Fused:
        if x.is_stored:
            return x
        key = tuple([read[:2] for read in x.reads]), x.work, x.type
        if key not in self._copies:
            blamed = next((read.blamed for read in x.reads if read.blamed and not x.work), user)
            self._copies[key] = self.kernel(blamed, x.type, {}, [x])
        return self._copies[key]

    def viewed(self, x: Fused, view: IndexMap, op: Op) -> Fused:
        """XLA computes no element twice for a broadcast's sake."""
        seen = None if x.work and view.repeats else x.through(view, op)
        seen = seen or self.store(x, op).through(view, op)
        assert seen
        return seen

    def transposed(self, x: Fused, permutation: Shape, op: Op) -> Fused:
        if (turned := x.turned) and turned.shape == x.type.shape:
            x, permutation = turned.source, tuple([turned.permutation[axis] for axis in permutation])
        view = permuted(x.type.shape, permutation)
        if view.is_reshape(x.type.shape):
            return x.reshaped(view.shape)
        return self.viewed(x, view, op)._replace(turned=Turned(x, permutation))

    def lower(self, op: Op) -> None:
        if not isinstance(op.kind, PRICED):
            raise Unpriced(f"the XLA model has no price for {op.kind.name}; see extract/xla/lowering.py")
        operands, results = list(map(self.fused, op.operands)), [_static(value.type) for value in op.results]
        form = Form(op.kind, tuple([x.type for x in operands]), tuple(results))
        self.sizes[op] = sum(type.size for type in results)
        made = self._make(op, form, operands) if len(results) == 1 and form == op.form else None
        if made is None:
            self._other(op, form)
            return
        # Views are repeated in each loop that uses them. Arithmetic is done once.
        is_shared = op.results[0] in self.shared
        is_long = len(made.reads) > _MAX_READS or len(made.work) > _MAX_WORK
        made = self.store(made, op) if (is_shared and made.work) or is_long else made
        if is_shared:
            self._reusable.difference_update(read.buffer for read in made.reads)
        self.values[op.results[0]] = made

    def _other(self, op: Op, form: Form) -> None:
        for value in _inputs(op):
            self.store(self.fused(value), op)
        if isinstance(op.kind, ops.Return):
            for x in map(self.fused, op.operands):
                if x.is_stored and x.reads and isinstance(x.reads[0].buffer, Value):  # an argument is the caller's
                    self.kernel(op, x.type, {}, [x])
        elif not isinstance(op.kind, ops.Control | ops.Source):
            made = [self.kernel(op, type, {"other": type.size}) for type in form.results]
            self.values.update(zip(op.results, made, strict=True))

    def _make(self, op: Op, form: Form, operands: list[Fused]) -> Fused | None:
        kind, result = form.kind, form.result
        match kind:
            case ops.Constant() | ops.Poison():
                return Fused(result, is_stored=result.size == 1)
            case ops.Dense():
                return Fused.stored(op, result)
            case ops.Iota() | ops.DynamicIota():
                return Fused(result)
            case ops.ShapeCast() | ops.Identity():
                return operands[0].reshaped(result.shape)
            case ops.Transpose(permutation):
                if op.operands[0] in self._products and Turned(operands[0], permutation).swaps_last_two:
                    return operands[0].reshaped(result.shape)  # it swaps the product's operands instead
                return self.transposed(operands[0], permutation, op)
            case Layout():
                view = kind.as_view(form.operands[0].shape, result.shape)
                return self.viewed(operands[0], view, op) if view else None
            case ops.DynamicSlice(_, sizes):
                return self.viewed(operands[0], strided(form.operands[0].shape, (0,) * len(sizes), sizes), op)
            case ops.Elementwise(operation) | ops.TernaryOfScalars(operation):
                return _computed(op, result, "function" if name_of(operation) in _FUNCTIONS else "arithmetic", operands)
            case ops.Lanewise():
                return _computed(op, result, "function", operands)
            case ops.Concatenation() | ops.Pad() | ops.PadBetween():
                return self._joined(op, result, operands)
            case ops.DynamicUpdate():
                return self._updated(op, operands[0], operands[1])
            case ops.InsertSlice():
                return self._updated(op, operands[1], operands[0])
            case ops.Opaque("stablehlo.scatter"):
                return self._updated(op, operands[0], operands[2])
            case ops.Reduction(_, axes):
                x = operands[0] if operands[0].is_in_order else self.store(operands[0], op)
                is_last = all(n == 1 for n in x.type.shape[max(axes, default=0) + 1 :])
                return self.kernel(op, result, {"reduce_last" if is_last else "reduce": x.type.size}, [x])
            case ops.DotGeneral():
                return self._product(op, kind, result, operands)
            case ops.Convolution():
                *orders, last = products.convolution_orders(kind)
                for x, order in zip(operands, orders, strict=True):
                    self.store(self.transposed(x, order, op), op)
                type = result.with_shape(tuple([result.shape[axis] for axis in last]))
                made = self.kernel(op, type, products.convolving(kind, form))
                return self.transposed(made, tuple(map(last.index, range(len(last)))), op)
        return None

    def _joined(self, op: Op, result: Type, parts: list[Fused]) -> Fused:
        """The parts are computed in the loop that writes the whole, which asks at each element whose it is."""
        is_last = parts[0].type.shape[-1:] != result.shape[-1:]
        is_wide = is_last and result.shape[-1] >= _WIDE_JOIN
        if isinstance(op.kind, ops.Concatenation) and (is_wide or len(parts) > _FUSED_PARTS):
            runs = len(parts) * math.prod(result.shape[: op.kind.axis])
            return self.kernel(op, result, {"run": runs}, [self.store(x, op) for x in parts])
        for x in parts:
            self.charges += x.charges(op, self.sizes)
        work = frozenset({(op, "join_last" if is_last else "join")})
        return Fused(result, (Read(op, IndexMap.whole(result.shape), 0),), work)

    def _updated(self, op: Op, whole: Fused, part: Fused) -> Fused:
        """In place, unless the buffer is an argument or has another user. XLA copies a slice once more, too."""
        is_view = not whole.is_stored and not whole.work and bool(whole.reads)
        whole = self.store(whole, op)
        if is_view or not whole.reads or whole.reads[0].buffer not in self._reusable:
            whole = self.kernel(op, whole.type, {}, [whole])
        self.charge(op, {"kernel": 1} | writing(part.type))
        self.charges += part.charges(op, self.sizes)
        self._reusable.add(op)
        return Fused.stored(op, whole.type)

    def _product(self, op: Op, kind: ops.DotGeneral, result: Type, operands: list[Fused]) -> Fused:
        wanted = products.factors(kind, operands[0].type.shape, operands[1].type.shape)
        of_matrices = min(each.free for each in wanted) > 1
        passed = []
        for x, factor in zip(operands, wanted, strict=True):
            x = self.transposed(x, factor.permutation, op)
            if (turned := x.turned) and turned.swaps_last_two and turned.shape == factor.shape:
                if of_matrices or factor.batch:  # XLA folds no transpose into a product with an operand of rank 1
                    x, factor = turned.source, factor.turned
                elif factor.depth * element_bytes(x.type) < _FUSED_VECTOR:
                    return self.kernel(op, result, {"fused_product": x.type.size}, [turned.source])
            self.store(x, op)
            passed.append(factor)
        if of_matrices and op.results[0] not in self.shared and result.shape[-2:] == (wanted[0].free, wanted[1].free):
            self._products.add(op.results[0])
        return self.kernel(op, result, products.multiplying(passed[0], passed[1], result))


def _computed(op: Op, result: Type, step: str, operands: list[Fused]) -> Fused:
    reads = {read[:2]: read for x in operands if x.type.shape == result.shape for read in x.reads}
    return Fused(result, tuple(reads.values()), frozenset({(op, step)}).union(*(x.work for x in operands)))


def _needed(block: Block) -> tuple[list[Op], dict[Value, Value]]:
    """The ops that are neither dead nor repeated, and the value that stands for each repeated one."""
    same: dict[Value, Value] = {}
    first: dict[Hashable, Op] = {}
    for op in block.ops:
        if op.kind.memory == "none" and op.results and not op.regions:
            twin = first.setdefault((op.form, *[same.get(each, each) for each in op.operands]), op)
            if twin is not op:
                same.update(zip(op.results, twin.results, strict=True))
    live, needed = set[Value](), []
    for op in reversed(block.ops):
        if not op.results or op.kind.memory == "write" or not live.isdisjoint(op.results):
            needed.append(op)
            live.update(same.get(each, each) for each in _inputs(op))
    return needed[::-1], same


def _shared(needed: list[Op], same: dict[Value, Value]) -> set[Value]:
    """The values that more than one loop uses. Arithmetic is in the loop of its users, if they have one."""
    loops = defaultdict[Value, set[Op]](set)
    for op in reversed(needed):
        users = loops[op.results[0]] if isinstance(op.kind, _ARITHMETIC) else set()
        for value in _inputs(op):
            loops[same.get(value, value)] |= users if len(users) == 1 else {op}
    return {value for value, users in loops.items() if len(users) > 1}


def lowered(block: Block) -> Lowered:
    """Of the block's own ops, without their bodies."""
    needed, same = _needed(block)
    lowering = _Lowering(_shared(needed, same))
    for op in needed:
        lowering.values |= {each: lowering.fused(same[each]) for each in _inputs(op) if each in same}
        lowering.lower(op)
    return Lowered(totalled(lowering.charges), lowering.written)


def alone(form: Form) -> Steps:
    """Without its neighbours, arithmetic is taken to share its loop, and any other op to be stored."""
    op = Op(form.kind, tuple(map(Value, form.operands)), tuple(map(Value, form.results)))
    lowering = _Lowering(set())
    lowering.lower(op)
    for x in lowering.values.values():
        if isinstance(form.kind, _ARITHMETIC):
            lowering.charges += x._replace(reads=x.reads[:1]).charges(op, lowering.sizes)
        elif not isinstance(form.kind, ops.Source):
            lowering.store(x, op)
    return totalled(lowering.charges).get(op, {})
