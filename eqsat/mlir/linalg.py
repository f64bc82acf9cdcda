"""The named ops of linalg that only move the elements of a tensor."""

from eqsat.ir import Form, Type, ops
from eqsat.mlir.dialect import Body, Builder, Dialect, Handle, Reading, Recipe, SourceOp, array, expect


def _expect_fresh_destination(op: SourceOp) -> None:
    """The result overwrites all of it. Only one that is made from nothing can stay outside the program's dataflow."""
    made = op.constants[1]
    expect(op.results and made and made.memory == "none" and op.operands[0].is_static and op.result.is_static)


def _read_transpose(op: SourceOp) -> Reading:
    _expect_fresh_destination(op)
    return Reading(ops.Transpose(op.ints("permutation")), (0,))


def _read_broadcast(op: SourceOp) -> Reading:
    _expect_fresh_destination(op)
    added = op.ints("dimensions")
    shape, is_leading = op.result.shape, sorted(added) == list(range(len(added)))
    axes = tuple(axis for axis in range(len(shape)) if axis not in added)
    return Reading(ops.Broadcast(shape) if is_leading else ops.BroadcastInDim(shape, axes), (0,))


def _copying(name: str, result: Type, **attributes: str) -> Recipe:
    element = Type("scalar", result.element)
    body = Body([element, element], lambda builder, arguments: builder.create("linalg.yield", arguments[:1], []))

    def recipe(builder: Builder, operands: list[Handle]) -> list[Handle]:
        destination = builder.create("tensor.empty", [], [result])
        return builder.create_with_body(name, operands + destination, [result], body, **attributes)

    return recipe


def _spell(form: Form) -> Recipe | None:
    if not isinstance(form.kind, ops.Transpose | ops.Broadcast | ops.BroadcastInDim):
        return None
    source, result = form.operands[0], form.result
    if result.container != "tensor" or not result.is_static or result.element.startswith("!"):
        return None
    if isinstance(form.kind, ops.Transpose):
        return _copying("linalg.transpose", result, permutation=array(form.kind.permutation))
    axes = (
        form.kind.axes if isinstance(form.kind, ops.BroadcastInDim) else range(result.rank - source.rank, result.rank)
    )
    if tuple(result.shape[axis] for axis in axes) != source.shape or list(axes) != sorted(axes):
        return None  # it only adds axes
    return _copying("linalg.broadcast", result, dimensions=array(n for n in range(result.rank) if n not in axes))


LINALG = Dialect({"linalg.transpose": _read_transpose, "linalg.broadcast": _read_broadcast}, _spell)
