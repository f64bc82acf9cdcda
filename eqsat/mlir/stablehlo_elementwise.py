"""The elementwise ops of StableHLO and CHLO.

An op is one of arith's operations only where the two agree on every input. Otherwise it is `hlo_` and its name.
"""

from functools import partial

from eqsat.ir import Form, Kind, ops
from eqsat.ir.elements import family, width
from eqsat.ir.operations import OPERATIONS
from eqsat.mlir.dialect import Reader, Reading, Recipe, SourceOp, expect, one_op

_DEFAULT_ACCURACY = "#stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<DEFAULT>>"

# The operation of each op on floats, on signed integers, and on i1, which StableHLO takes to be a truth value.
_SHARED: dict[str, dict[str, str]] = {
    "stablehlo.add": {"float": "addf", "integer": "addi", "i1": "ori"},
    "stablehlo.subtract": {"float": "subf", "integer": "subi"},
    "stablehlo.multiply": {"float": "mulf", "integer": "muli", "i1": "andi"},
    "stablehlo.divide": {"float": "divf"},
    "stablehlo.remainder": {"float": "remf"},
    "stablehlo.maximum": {"float": "maximumf", "integer": "maxsi", "i1": "ori"},
    "stablehlo.minimum": {"float": "minimumf", "integer": "minsi", "i1": "andi"},
    "stablehlo.abs": {"float": "absf", "integer": "absi"},
    "stablehlo.negate": {"float": "negf", "integer": "negi"},
    **{f"stablehlo.{name}": dict.fromkeys(("integer", "i1"), f"{name}i") for name in ("and", "or", "xor")},
    "stablehlo.not": {"integer": "not", "i1": "not"},
    "stablehlo.count_leading_zeros": {"integer": "ctlz"},
    "stablehlo.popcnt": {"integer": "ctpop"},
    "stablehlo.select": dict.fromkeys(("float", "integer", "unsigned", "i1"), "select"),
    **{f"stablehlo.{name}": {"float": name} for name in ("ceil", "floor", "sqrt", "rsqrt", "tanh", "atan2", "fma")},
    **{f"stablehlo.{name}": {"float": name} for name in ("log", "log2", "exp2")},
    "stablehlo.power": {"float": "powf"},
    "stablehlo.exponential": {"float": "exp"},
    "stablehlo.exponential_minus_one": {"float": "expm1"},
    "stablehlo.log_plus_one": {"float": "log1p"},
    "stablehlo.logistic": {"float": "sigmoid"},
    "stablehlo.sine": {"float": "sin"},
    "stablehlo.cosine": {"float": "cos"},
    "stablehlo.round_nearest_afz": {"float": "round"},
    "stablehlo.round_nearest_even": {"float": "roundeven"},
    "chlo.erf": {"float": "erf"},
}
_IN_CHLO = ("acos", "acosh", "asin", "asinh", "atan", "atanh", "cosh", "sinh", "erfc")
_OWN = {
    f"{'chlo' if name.removeprefix('hlo_') in _IN_CHLO else 'stablehlo'}.{name.removeprefix('hlo_')}": name
    for name in OPERATIONS
    if name.startswith("hlo_") and not name.startswith(("hlo_compare", "hlo_convert", "hlo_bitcast"))
}
_DIRECTIONS = ("EQ", "NE", "LT", "LE", "GT", "GE")
_COMPARISONS = {  # by the operands' element and the comparison type, in the order of the directions
    ("float", "FLOAT"): [f"cmpf_{each}" for each in ("oeq", "une", "olt", "ole", "ogt", "oge")],
    ("integer", "SIGNED"): [f"cmpi_{each}" for each in ("eq", "ne", "slt", "sle", "sgt", "sge")],
    ("i1", "UNSIGNED"): [f"cmpi_{each}" for each in ("eq", "ne", "ult", "ule", "ugt", "uge")],
    ("unsigned", "UNSIGNED"): [f"hlo_compare_{each.lower()}" for each in _DIRECTIONS],
    ("float", "TOTALORDER"): [f"hlo_compare_{each.lower()}" for each in _DIRECTIONS],
}
_USUAL_COMPARISON = {"float": "FLOAT", "integer": "SIGNED", "i1": "UNSIGNED", "unsigned": "UNSIGNED"}


def column(element: str) -> str:
    return element if element in ("i1", "index") else family(element)


def operation_of(name: str, element: str) -> str:
    """What the op of this name does to such elements, or "" if we do not know."""
    sort = column(element)
    return _SHARED.get(name, {}).get(sort) or ("" if sort in ("i1", "index") else _OWN.get(name, ""))


# Of two ops that are the same on i1, the later one spells it.
OP_NAMES = {
    (operation_of(name, element), column(element)): name
    for name in {**_SHARED, **_OWN}
    for element in ("f32", "i32", "ui32", "i1")
}


def _conversion(source: str, result: str) -> str:
    growth = width(result) - width(source)
    return {
        ("float", "float"): "extf" if growth > 0 else "truncf" if growth < 0 else "",
        ("integer", "float"): "sitofp",
        ("integer", "integer"): "extsi" if growth > 0 else "trunci",
        ("integer", "i1"): "nonzero",
        ("i1", "integer"): "extui",
        ("i1", "float"): "uitofp",
    }.get((column(source), column(result))) or "hlo_convert"


def _bitcast(source: str, result: str) -> str:
    return "hlo_bitcast" if "unsigned" in (family(source), family(result)) else "bitcast"


def _read_operation(name: str, op: SourceOp) -> Kind:
    expect(op.text("result_accuracy", _DEFAULT_ACCURACY) == _DEFAULT_ACCURACY)
    operation = operation_of(name, op.operands[-1].element)
    if len(op.operands) == 3 and len({operand.shape for operand in op.operands}) > 1:
        return ops.TernaryOfScalars(operation, op.result.element)
    return ops.elementwise(operation, op.result.element, len(op.operands))


def _read_compare(op: SourceOp) -> Kind:
    sort = column(op.operands[0].element)
    direction, stated = (op.enum(name).rpartition(" ")[2] for name in ("comparison_direction", "compare_type"))
    key = sort, _USUAL_COMPARISON.get(sort, "") if stated in ("", "NOTYPE") else stated
    expect(key in _COMPARISONS)
    return ops.Binary(_COMPARISONS[key][_DIRECTIONS.index(direction)], "i1")


def _read_convert(op: SourceOp) -> Kind:
    source, result = op.operands[0].element, op.result.element
    return ops.Identity() if source == result else ops.Unary(_conversion(source, result), result)


def _read_square(op: SourceOp) -> Reading:
    return Reading(ops.Binary(operation_of("stablehlo.multiply", op.result.element), op.result.element), (0, 0))


def _stretching(reader: Reader, op: SourceOp) -> Kind | Reading:
    """CHLO's binary ops, where they only stretch extents of 1."""
    expect(op.ints("broadcast_dimensions") in ((), tuple(range(op.result.rank))))
    return reader(op)


_STRETCHING = ("add", "subtract", "multiply", "divide", "remainder", "power", "maximum", "minimum", "and", "or", "xor")
READERS: dict[str, Reader] = {
    **{name: partial(_read_operation, name) for name in {**_SHARED, **_OWN}},
    "stablehlo.compare": _read_compare,
    "stablehlo.convert": _read_convert,
    "stablehlo.bitcast_convert": lambda op: ops.Unary(
        _bitcast(op.operands[0].element, op.result.element), op.result.element
    ),
    "chlo.square": _read_square,
    "chlo.tan": partial(_read_operation, "stablehlo.tan"),
    "chlo.broadcast_compare": partial(_stretching, _read_compare),
    **{
        f"chlo.broadcast_{name}": partial(_stretching, partial(_read_operation, f"stablehlo.{name}"))
        for name in _STRETCHING
    },
}


def spell_operation(dialect: str, operation: str, form: Form) -> Recipe | None:
    source, result = form.operands[-1].element, form.result.element
    name = OP_NAMES.get((operation, column(source)), "")
    if name or dialect != "stablehlo":
        return one_op(name, form) if name.startswith(dialect) else None
    if operation == _conversion(source, result):
        return one_op("stablehlo.convert", form)
    if operation == _bitcast(source, result):
        return one_op("stablehlo.bitcast_convert", form)
    for (sort, order), operations in _COMPARISONS.items():
        if sort == column(source) and operation in operations:
            direction = f"#stablehlo<comparison_direction {_DIRECTIONS[operations.index(operation)]}>"
            order = f"#stablehlo<comparison_type {order}>"
            return one_op("stablehlo.compare", form, comparison_direction=direction, compare_type=order)
    return None
