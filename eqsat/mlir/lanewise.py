"""The ops that we only move layout through. Each takes one line here, and counts wherever no other reader takes it."""

import json
from typing import NamedTuple

from eqsat.ir import Form, Kind, ops
from eqsat.mlir.dialect import Recipe, SourceOp, one_op


class Declared(NamedTuple):
    lanes: int = 1  # so many operands go lane by lane, and the others stay whole
    attributes: str = ""  # those that say the same at any shape
    per_channel: str = ""  # the attribute that, if true, ties the op to its last axis


def _each(dialect: str, names: str, declared: Declared) -> dict[str, Declared]:
    return {f"{dialect}.{name}": declared for name in names.split()}


LANEWISE = {
    "tosa.rescale": Declared(1, "scale32 rounding_mode input_unsigned output_unsigned", "per_channel"),
    "tosa.table": Declared(),
    "tosa.negate": Declared(),
    "tosa.cast": Declared(),
    "tosa.clamp": Declared(1, "min_val max_val nan_mode"),
    "tosa.apply_scale": Declared(3, "rounding_mode"),
    **_each("tosa", "maximum minimum", Declared(2, "nan_mode")),
    **_each("math", "tan asin acos atan sinh cosh asinh acosh atanh cbrt log10 erfc", Declared(1, "fastmath")),
    **_each("math", "isnan isinf isfinite isnormal", Declared(1, "fastmath")),
    "math.fpowi": Declared(2, "fastmath"),
    "math.clampf": Declared(3, "fastmath"),
}


def read_lanewise(op: SourceOp) -> Kind:
    lanes, attributes, per_channel = LANEWISE[op.name]
    names = (name for name in (*attributes.split(), per_channel) if name in op.attributes)
    settings = {name: op.text(name) for name in names}
    kept = int(settings.get(per_channel) == "true")
    return ops.LANEWISE_KINDS[lanes - 1](op.name, json.dumps(settings, sort_keys=True), op.result.element, kept)


def spell_lanewise(form: Form, kind: ops.Lanewise) -> Recipe | None:
    if kind.op_name.startswith("tosa.") and 0 in form.result.shape:
        return None
    return one_op(kind.op_name, form, **json.loads(kind.settings))
