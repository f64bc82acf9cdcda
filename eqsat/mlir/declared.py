"""Reads and spells the ops that users declare."""

import contextlib
from typing import Any

from eqsat.ir import Form, IllTyped, Kind, ops
from eqsat.ir.elements import width
from eqsat.mlir.attributes import value_of
from eqsat.mlir.dialect import Recipe, SourceOp, array, expect, one_op


class Contradiction(Exception):
    """An op is not as it was declared. To leave it alone would only keep its rules from firing, without a word."""

    def __init__(self, source: SourceOp, complaint: str) -> None:
        super().__init__(f"{source.name} {complaint}")
        self.op = source.handle


def _text(setting: ops.Setting, held: Any) -> str:
    if setting.is_array:
        return array(held, setting.element)
    if setting.element == "string":
        text = dict(setting.choices)[held]
        return text if text.startswith("#") else f'"{text}"'
    if setting.is_float:
        return f"0x{held % 2 ** width(setting.element):X} : {setting.element}"
    return str(bool(held)).lower() if setting.is_bool else f"{held} : {setting.element}"


def _described(setting: ops.Setting) -> str:
    return f"array<{setting.element}>" if setting.is_array else "a bool" if setting.is_bool else setting.element


def _attribute(op: SourceOp, name: str, declaration: ops.Declaration) -> Any:
    setting, text = declaration.settings[name], op.text(name)
    if not text:
        if name not in declaration.defaults:
            raise Contradiction(op, f"lacks the attribute `{name}`, which is declared without a default")
        return declaration.defaults[name]
    if setting.choices:  # `infer` leaves the op alone if it has none of them
        return next((word for word, _ in setting.choices if _text(setting, word) == text), "")
    with contextlib.suppress(TypeError):
        held = setting.held(value_of(text))
        if _text(setting, held) == text or (setting.is_float and text.endswith(f" : {setting.element}")):
            return held
    raise Contradiction(op, f"has `{name} = {text[:80]}`, which is declared as {_described(setting)}")


def read_declared(op: SourceOp) -> Kind:
    declared = ops.DECLARED[op.name]
    expect(not op.handle.regions and not op.handle.successors)
    if len(op.operands) != declared.arity or len(op.results) != 1:
        counts = f"{len(op.operands)} and {len(op.results)}, but is declared with {declared.arity} and 1"
        raise Contradiction(op, f"has the wrong number of operands and results: {counts}")
    kind = declared(*(_attribute(op, name, declared.declaration) for name in declared.declaration.settings))
    expect(op.is_fully_read() and op.result.is_static)
    [result] = kind.infer(op.operands)
    if result != op.result:
        raise Contradiction(op, f"gives {op.result} here, but {result} by its declaration")
    return kind


def spell_declared(form: Form, kind: ops.Declared) -> Recipe | None:
    """Whatever the program's dialects are: a rule that builds it says that it is wanted."""
    with contextlib.suppress(IllTyped):
        if kind.infer(form.operands) == form.results:
            settings = kind.declaration.settings
            return one_op(
                kind.op_name, form, **{name: _text(settings[name], held) for name, held in kind.attributes.items()}
            )
    return None
