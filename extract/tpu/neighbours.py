"""The form that each op really takes, once the compiler has looked at its neighbours."""

from collections import Counter

from eqsat.extract.tpu.accesses import fused_stride, value_and_buffer
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.steps import is_cast
from eqsat.ir import Block, Form, Op, Shape, Value, ops

type Forms = dict[Op, Form]  # an op that is missing costs nothing
type Makers = dict[Value, Op]

_REPEATED = 0  # in a distinct shape: an axis along which every position already holds the same


def compiled_forms(block: Block, chip: Chip, fuses: bool) -> Forms:
    makers = {result: op for op in block.ops for result in op.results}
    forms = {op: op.form for op in block.ops}
    _compute_repeats_once(block, forms)
    _compose(block, makers, forms)
    if not chip.native_bf16:
        _stay_wide(block, makers, forms)
    if fuses:
        _fuse_into_accesses(block, makers, forms, chip)
    return forms


def _compute_repeats_once(block: Block, forms: Forms) -> None:
    """What a broadcast repeats is one vreg, and the result of a reduction fills its vreg already."""
    distinct: dict[Value, Shape] = {}
    # What a reduction along lanes gave lies along sublanes, as if it kept its axis, until an op needs it otherwise.
    columns: dict[Value, set[Op]] = {}
    for op in block.ops:
        form = forms[op]
        reductions = {each for operand in op.operands for each in columns.get(operand, ())}
        keeps_axis = isinstance(op.kind, ops.ShapeCast) and op.kind.shape == (*form.operands[0].shape, 1)
        if not keeps_axis and not isinstance(op.kind, ops.Elementwise):
            forms |= {each: each.form for each in reductions}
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
                columns[result], tail = reductions, (1,) if reductions else ()
                forms[op] = _resized(form, [each + tail for each in shapes], distinct[result] + tail)
            case ops.Broadcast():
                old, own = ((1,) * (len(shape) - len(shapes[0])) + each for each in (form.operands[0].shape, shapes[0]))
                axes = list(zip(old, shape, own, strict=True))
                distinct[result] = tuple(n if a == b else _REPEATED for a, b, n in axes)
                forms[op] = _resized(form, [own], tuple(b if a != b and n else n for a, b, n in axes))
            case ops.ReduceFrom(axes=reduced):
                distinct[result] = tuple(_REPEATED if at in reduced else n for at, n in enumerate(shape))
            case ops.ReduceInto(operation, reduced) if reduced == (len(shape),):
                columns[result] = {op}
                forms[op] = form._replace(kind=ops.ReduceFrom(operation, reduced, 0))
            case ops.ShapeCast() if reductions and keeps_axis:
                distinct[result] = (*shapes[0], _REPEATED)
                del forms[op]
            case ops.ShapeCast() if shape[-1:] == form.operands[0].shape[-1:] and shapes[0][-2:-1] == (_REPEATED,):
                del forms[op]
            case ops.Concatenation(axis) if len(set(op.operands)) == 1:
                multiples = tuple(len(shapes) if at == axis else 1 for at in range(len(shape)))
                forms[op] = Form(ops.Tile(multiples), form.operands[:1], form.results)


def _resized(form: Form, operands: list[Shape], result: Shape) -> Form:
    def extents(shape: Shape) -> Shape:
        return tuple(n or 1 for n in shape)

    types = tuple(type.with_shape(extents(shape)) for type, shape in zip(form.operands, operands, strict=True))
    return Form(form.kind, types, (form.result.with_shape(extents(result)),))


def _compose(block: Block, makers: Makers, forms: Forms) -> None:
    """Two transposes in a row are one, and so are two reshapes."""
    readers = Counter(operand for op in block.ops for operand in op.operands)
    for op in block.ops:
        first = makers.get(op.operands[0]) if op.operands and readers[op.operands[0]] == 1 else None
        if first is None or first not in forms or op not in forms:
            continue
        match forms[first].kind, op.kind:
            case ops.Transpose(inner), ops.Transpose(outer):
                both = ops.Transpose(tuple(inner[axis] for axis in outer))
                forms[op] = Form(both, forms.pop(first).operands, op.form.results)
            case ops.ShapeCast(), ops.ShapeCast():
                forms[op] = Form(op.kind, forms.pop(first).operands, op.form.results)


def _stay_wide(block: Block, makers: Makers, forms: Forms) -> None:
    """A run of bf16 arithmetic widens at its start and narrows at its end, not in between."""
    wide: set[Op] = set()
    for op in block.ops:
        if isinstance(op.kind, ops.Elementwise) and not is_cast(op.kind) and op.operands[-1].type.element == "bf16":
            if any(makers.get(operand) in wide for operand in op.operands):
                forms[op] = forms[op]._replace(operands=tuple(each.with_element("f32") for each in forms[op].operands))
            wide.add(op)


def _fuse_into_accesses(block: Block, makers: Makers, forms: Forms, chip: Chip) -> None:
    """Swapping the two axes before the lanes, next to an access, is a reshape in the access and a split or a join."""
    for op in block.ops:
        if isinstance(op.kind, ops.Load | ops.Store) and op.operands[op.kind.arity - 1] not in makers:
            # A form cannot tell a buffer of i32 from a bitcast view, which does not fuse.
            retyped = [
                tuple(each.with_element("f32") if each.element == "i32" else each for each in types)
                for types in forms[op][1:]
            ]
            forms[op] = Form(op.kind, *retyped)
    for op in block.ops:
        maker = makers.get(op.operands[0]) if op.operands else None
        access, swap = (op, maker) if isinstance(op.kind, ops.Store) else (maker, op)
        if not access or not isinstance(access.kind, ops.Load | ops.Store) or not swap or swap not in forms:
            continue
        value, buffer = value_and_buffer(forms[access])
        heads_first = (*range(value.rank - 3), *(value.rank + axis for axis in (-2, -3, -1)))
        is_reshape = isinstance(forms[swap].kind, ops.ShapeCast)
        if value.rank < 3 or not (is_reshape or forms[swap].kind == ops.Transpose(heads_first)):
            continue
        far_side = forms[swap].operands[0] if access is op else forms[swap].result
        flat = value.with_shape(
            far_side.shape if is_reshape else (*value.shape[:-2], value.shape[-2] * value.shape[-1])
        )
        if not fused_stride(access.kind, flat, buffer, chip):
            continue
        if access is op:
            forms[access] = forms[access]._replace(operands=(flat, *forms[access].operands[1:]))
            forms[swap] = Form(ops.JoinLanes(), forms[swap].operands, (flat,))
        else:
            forms[access] = forms[access]._replace(results=(flat,))
            forms[swap] = Form(ops.SplitLanes(value.shape[-2]), (flat,), forms[swap].results)
        if is_reshape:
            del forms[swap]
