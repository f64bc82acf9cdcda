"""A block's steps, less what the compiler spares by looking at an op's neighbours.

It drops vregs that nobody reads, computes once what a broadcast repeats, and fuses a transpose into an access.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, cast

from eqsat.extract.tpu import moves
from eqsat.extract.tpu.accesses import fused_stride, value_and_buffer
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.tiles import vregs
from eqsat.ir import Block, Form, Op, Shape, Value, ops

type Work = Counter[str]
type StepsOf = Callable[[Form, bool], Work]  # with whether a reshape may fuse

_REPEATED = 0  # in a distinct shape: an axis along which every position already holds the same
# The steps that a later op has to wait for, by the start of their names.
WAITS = {
    "transpose": ("transpose", "lanes_to_rows", "rows_to_lanes"),
    "permute": ("rotate", "broadcast_lanes", "refold_unaligned"),
    "reduce": ("reduce_lanes",),
    "matmul": ("stream",),
}


class Survey(NamedTuple):
    work: dict[Op, Work]
    waits: dict[str, int]  # how many of each of WAITS follow one another


def survey(block: Block, chip: Chip, steps_of: StepsOf, fuses: bool = True) -> Survey:
    makers = {result: op for op in block.ops for result in op.results}
    forms = _distinct_forms(block)
    if fuses:
        _fuse_transposes(block, makers, forms, chip)
    live = _live_shares(block)
    work: dict[Op, Work] = {}
    depths: dict[Op, list[int]] = {}
    for op in block.ops:
        steps = steps_of(forms[op], fuses) if op in forms else Counter()
        work[op] = steps if live[op] == 1 else Counter({step: count * live[op] for step, count in steps.items()})  # type: ignore[misc]
        before = [depths[makers[operand]] for operand in op.operands if operand in makers]
        depths[op] = [
            max((each[index] for each in before), default=0) + any(step.startswith(starts) for step in steps)
            for index, starts in enumerate(WAITS.values())
        ]
    return Survey(work, dict(zip(WAITS, map(max, zip([0] * len(WAITS), *depths.values(), strict=True)), strict=True)))


def _distinct_forms(block: Block) -> dict[Op, Form]:
    """Each op on only its distinct elements. An op that is missing costs nothing."""
    distinct: dict[Value, Shape] = {}
    columns: set[Value] = set()  # what a reduction along lanes gave still lies along sublanes, as if it kept its axis
    forms: dict[Op, Form] = {}
    transposes: dict[Value, Op] = {}
    readers = Counter(operand for op in block.ops for operand in op.operands)
    for op in block.ops:
        forms[op] = form = op.form
        if len(op.results) != 1 or not form.result.is_shaped or not form.result.is_static:
            continue
        (result,), shape = op.results, form.result.shape
        shapes = [distinct.get(operand, operand.type.shape) for operand in op.operands]
        match op.kind:
            case ops.Splat() | ops.Constant():
                distinct[result] = (_REPEATED,) * len(shape)
            case ops.Iota(axis=axis):
                distinct[result] = tuple(n if at == axis else _REPEATED for at, n in enumerate(shape))
            case ops.Elementwise():
                distinct[result] = tuple(map(max, zip(*shapes, strict=True)))
                tail = (1,) * (not columns.isdisjoint(op.operands))
                columns.update([result] * len(tail))
                forms[op] = _resized(form, [each + tail for each in shapes], distinct[result] + tail)
            case ops.Broadcast():
                old, own = ((1,) * (len(shape) - len(shapes[0])) + each for each in (form.operands[0].shape, shapes[0]))
                distinct[result] = tuple(_REPEATED if a != b else n for a, b, n in zip(old, shape, own, strict=True))
                forms[op] = _resized(form, [own], tuple(n and b for n, b in zip(own, shape, strict=True)))
                if forms[op].result.shape[-2:] != forms[op].operands[0].shape[-2:]:
                    stretched = (b if a != b and n else n for a, b, n in zip(old, shape, own, strict=True))
                    forms[op] = _resized(form, [own], tuple(stretched))
            case ops.ReduceFrom(axes=axes):
                distinct[result] = tuple(_REPEATED if at in axes else n for at, n in enumerate(shape))
            case ops.ReduceInto(axes=axes) if axes == (len(shape),):
                columns.add(result)
            case ops.ShapeCast() if op.operands[0] in columns and shape == (*form.operands[0].shape, 1):
                distinct[result] = (*shapes[0], _REPEATED)
                del forms[op]
            case ops.ShapeCast() if shape[-1:] == form.operands[0].shape[-1:] and shapes[0][-2:-1] == (_REPEATED,):
                del forms[op]
            case ops.Transpose(permutation) if (first := transposes.get(op.operands[0])) and readers[
                op.operands[0]
            ] == 1:
                transposes[result] = op
                earlier = forms.pop(first)
                both = tuple(cast(ops.Transpose, earlier.kind).permutation[axis] for axis in permutation)
                forms[op] = Form(ops.Transpose(both), earlier.operands, form.results)
            case ops.Transpose():
                transposes[result] = op
            case ops.Concatenation(axis) if len(set(op.operands)) == 1:
                multiples = tuple(len(shapes) if at == axis else 1 for at in range(len(shape)))
                forms[op] = Form(ops.Tile(multiples), form.operands[:1], form.results)
    return forms


def _resized(form: Form, operands: list[Shape], result: Shape) -> Form:
    def extents(shape: Shape) -> Shape:
        return tuple(n or 1 for n in shape)

    types = tuple(type.with_shape(extents(shape)) for type, shape in zip(form.operands, operands, strict=True))
    return Form(form.kind, types, (form.result.with_shape(extents(result)),))


def _fuse_transposes(block: Block, makers: dict[Value, Op], forms: dict[Op, Form], chip: Chip) -> None:
    """Swapping the two axes before the lanes, next to an access, is a reshape in the access and a split or a join."""
    for op in block.ops:
        maker = makers.get(op.operands[0]) if op.operands else None
        if maker is None:
            continue
        access, swap = (op, maker) if isinstance(op.kind, ops.Store) else (maker, op)
        if not isinstance(access.kind, ops.Load | ops.Store) or not isinstance(swap.kind, ops.Transpose):
            continue
        value, buffer = value_and_buffer(access.form)
        if value.rank < 3 or swap.kind.permutation != (*range(value.rank - 3), *(value.rank + n for n in (-2, -3, -1))):
            continue
        flat = value.with_shape((*value.shape[:-2], value.shape[-2] * value.shape[-1]))
        if fused_stride(access.kind, flat, buffer, chip):
            if access is op:
                forms[access] = access.form._replace(operands=(flat, *access.form.operands[1:]))
                forms[swap] = Form(ops.JoinLanes(), swap.form.operands, (flat,))
            else:
                forms[access] = access.form._replace(results=(flat,))
                forms[swap] = Form(ops.SplitLanes(value.shape[-2]), (flat,), swap.form.results)


def _live_shares(block: Block) -> dict[Op, float]:
    """The share of each op's vregs that something reads."""
    sliced: dict[Value, dict[ops.Slice, float]] = {}
    read: dict[Value, float] = {}
    shares: dict[Op, float] = {}
    for op in reversed(block.ops):
        share = 1.0
        if len(op.results) == 1 and op.kind.memory != "write" and not op.regions:
            (result,) = op.results
            share = min(read.get(result, 0) + sum(sliced.get(result, {}).values()), 1) or 1
        shares[op] = share
        if isinstance(op.kind, ops.Slice) and (whole := vregs(op.operands[0].type)):
            part = moves.touched(op.results[0].type, op.kind.starts) / whole
            sliced.setdefault(op.operands[0], {})[op.kind] = share * part
            continue
        passes_on = isinstance(
            op.kind, ops.Elementwise | ops.Transpose | ops.ShapeCast | ops.SplitLanes | ops.JoinLanes
        )
        for operand in op.operands:
            read[operand] = max(read.get(operand, 0), share if passes_on else 1)
        for inner in (inner for body in op.blocks for inner in body.walk()):
            read |= dict.fromkeys(inner.operands, 1)
    return shares
