"""Modules, functions and structured control flow."""

from eqsat.ir import Form, Kind, ops
from eqsat.mlir.dialect import Dialect, Reader, Recipe, SourceOp, one_op


def read_function(op: SourceOp) -> Kind:
    op.asked.update(op.attributes)
    # Mosaic passes the program ids first. An extent that is known only at run time is negative.
    grid = tuple([extent if 0 < extent < 2**31 else 0 for extent in op.ints("iteration_bounds")])
    return ops.Function(op.attributes["sym_name"].value, grid)


def _read_module(op: SourceOp) -> Kind:
    op.asked.update(op.attributes)
    return ops.Module()


def _read_jump(op: SourceOp) -> Kind:
    return ops.Jump(tuple([op.places[block] for block in op.handle.successors]))


_CONTROL: dict[str, type[Kind]] = {
    "scf.for": ops.For,
    "scf.if": ops.If,
    "scf.while": ops.While,
    "scf.condition": ops.Condition,
    "scf.yield": ops.Yield,
    "func.return": ops.Return,
}
_NAMES = {kind: name for name, kind in _CONTROL.items()} | {ops.Function: "func.func"}
_READERS: dict[str, Reader] = {
    **dict.fromkeys(_CONTROL, lambda op: _CONTROL[op.name]()),
    "func.func": read_function,
    "builtin.module": _read_module,
    "cf.br": _read_jump,
    "cf.cond_br": _read_jump,
}


def _spell(form: Form) -> Recipe | None:
    if isinstance(form.kind, ops.Verbatim):
        return one_op(form.kind.op_name, form, **dict(form.kind.settings))
    name = _NAMES.get(type(form.kind))
    return one_op(name, form) if name else None


STRUCTURE = Dialect(_READERS, _spell)
