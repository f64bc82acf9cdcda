"""The arith, math and ub dialects."""

from functools import partial

from eqsat.ir import Form, Kind, ops
from eqsat.ir.elements import family
from eqsat.ir.operations import FLOAT_PREDICATES, INTEGER_PREDICATES, modifiers_of, name_of
from eqsat.mlir.dialect import Dialect, Recipe, SourceOp, Unmodelled, expect, one_op
from eqsat.mlir.literals import read_constant, spell_constant

_ARITH = frozenset(
    {"addf", "subf", "mulf", "divf", "remf", "negf", "maximumf", "minimumf", "maxnumf", "minnumf", "select"}
    | {"addi", "subi", "muli", "divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"}
    | {"maxsi", "minsi", "maxui", "minui", "andi", "ori", "xori", "shli", "shrsi", "shrui"}
    | {"extf", "truncf", "extsi", "extui", "trunci", "sitofp", "uitofp", "fptosi", "fptoui", "bitcast"}
    | {"index_cast", "index_castui"}
)
_MATH = frozenset(
    {"absf", "absi", "ceil", "floor", "round", "roundeven", "trunc", "sqrt", "rsqrt", "exp", "exp2", "expm1", "log"}
    | {"log2", "log1p", "sin", "cos", "tanh", "erf", "ctlz", "cttz", "ctpop", "powf", "copysign", "atan2", "fma"}
)
_EXTENDED = {"carry": "addui_extended", "mulsi_high": "mulsi_extended", "mului_high": "mului_extended"}
_PREDICATES = {"cmpf": FLOAT_PREDICATES, "cmpi": INTEGER_PREDICATES}


def read_flags(op: SourceOp, name: str) -> str:
    """The operation `name`, with the op's flags as its modifiers."""
    flags = [*op.enum("fastmath").split(","), *op.enum("overflowFlags").split(",")]
    flags += ["exact"] if op.text("isExact") else []
    flags += ["nneg"] if op.text("nonNeg") else []
    return " ".join([name, *(flag.strip() for flag in flags if flag not in ("", "none"))])


def spell_flags(operation: str) -> dict[str, str]:
    flags = modifiers_of(operation)
    if flags == ["exact"]:
        return {"isExact": "unit"}
    if flags == ["nneg"]:
        return {"nonNeg": "unit"}
    if {"nsw", "nuw"} & set(flags):
        return {"overflowFlags": f"#arith.overflow<{', '.join(flags)}>"}
    return {"fastmath": f"#arith.fastmath<{','.join(flags)}>"} if flags else {}


def read_elementwise(name: str, op: SourceOp) -> Kind:
    return ops.elementwise(read_flags(op, name), op.result.element, len(op.operands))


def read_literal(attribute: str, op: SourceOp) -> Kind:
    expect(op.result.size <= op.max_constant or getattr(op.attributes[attribute], "is_splat", False))
    constant = read_constant(op.text(attribute), op.result)
    if constant is None:
        raise Unmodelled
    return constant


def _read_comparison(name: str, op: SourceOp) -> Kind:
    return read_elementwise(f"{name}_{_PREDICATES[name][op.number('predicate')]}", op)


def _read_select(op: SourceOp) -> Kind:
    return ops.Choose() if op.operands[0].container != op.result.container else read_elementwise("select", op)


def _read_extended(operation: str, _: SourceOp) -> Kind:
    return ops.Extended(operation)


def _read_poison(op: SourceOp) -> Kind:
    expect(op.text("value", "#ub.poison") == "#ub.poison")
    return ops.Poison(op.result.container, op.result.element, op.result.shape)


def spell_elementwise(dialect: str, names: frozenset[str], form: Form) -> Recipe | None:
    kind = form.kind
    if isinstance(kind, ops.Elementwise) and name_of(kind.operation) in names and _has_one_shape(form):
        return one_op(f"{dialect}.{name_of(kind.operation)}", form, **spell_flags(kind.operation))
    return None


def _has_one_shape(form: Form) -> bool:
    return all(operand.shape == form.result.shape for operand in form.operands)


def _spell_arith(form: Form) -> Recipe | None:
    match form.kind:
        case ops.Constant() | ops.Dense() as constant if family(constant.element) in ("float", "integer"):
            return lambda builder, _: builder.create("arith.constant", [], form.results, value=spell_constant(constant))
        case ops.Unary("bitcast", element) if "unsigned" in (family(element), family(form.operands[0].element)):
            return None
        case ops.Extended(operation):
            return one_op(f"arith.{_EXTENDED[operation]}", form)
        case ops.Choose():
            return one_op("arith.select", form)
        case ops.Binary(operation) if operation.startswith("cmp") and _has_one_shape(form):
            name, _, predicate = name_of(operation).partition("_")
            number = _PREDICATES[name].index(predicate)
            return one_op(f"arith.{name}", form, predicate=f"{number} : i64", **spell_flags(operation))
    return spell_elementwise("arith", _ARITH, form)


ARITH = Dialect(
    {f"arith.{name}": partial(read_elementwise, name) for name in _ARITH}
    | {f"arith.{name}": partial(_read_comparison, name) for name in _PREDICATES}
    | {f"arith.{name}": partial(_read_extended, operation) for operation, name in _EXTENDED.items()}
    | {"arith.constant": partial(read_literal, "value"), "arith.select": partial(_read_select)},
    _spell_arith,
)
MATH = Dialect(
    {f"math.{name}": partial(read_elementwise, name) for name in _MATH}, partial(spell_elementwise, "math", _MATH)
)
UB = Dialect(
    {"ub.poison": _read_poison}, lambda form: one_op("ub.poison", form) if isinstance(form.kind, ops.Poison) else None
)
