"""The scalar operations that elementwise ops and reductions apply.

An operation is a string: a name from this table, then any modifiers, as in "addi nsw". Rules about one
operation match the whole string, so they never drop or invent a modifier by accident.
"""

import math
from typing import NamedTuple

from eqsat.ir.elements import bits_of, family, from_bits, width

FLOAT_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


class Operation(NamedTuple):
    arity: int
    takes: str  # the operands' element family, or one of _SEVERAL
    gives: str = "same"  # "same", "i1", or for a cast the result's family
    resizes: str = "any"  # whether a cast makes its element "wider", "narrower", "equal" or "any"
    commutative: bool = False
    may_trap: bool = False


def _each(names: str, operation: Operation) -> dict[str, Operation]:
    return dict.fromkeys(names.split(), operation)


OPERATIONS = {
    **_each("negf absf ceil floor round roundeven trunc sqrt rsqrt reciprocal", Operation(1, "float")),
    **_each("exp exp2 expm1 log log2 log1p sin cos tanh erf sigmoid", Operation(1, "float")),
    **_each("negi negi_saturating absi not ctlz cttz ctpop", Operation(1, "integer")),
    "clamp": Operation(1, "any"),  # modifiers: the bits of each bound, then "ignore_nan" if NaN becomes the lower
    **_each("addf mulf maximumf minimumf", Operation(2, "float", commutative=True)),
    **_each("subf divf remf powf maxnumf minnumf copysign atan2", Operation(2, "float")),
    **_each("addi muli andi ori xori maxsi minsi maxui minui", Operation(2, "integer", commutative=True)),
    **_each("subi shli shrsi shrui shrsi_round", Operation(2, "integer")),
    **_each("mulsi_high mului_high", Operation(2, "integer", commutative=True)),  # of the product at twice the width
    "carry": Operation(2, "integer", "i1", commutative=True),  # of the unsigned sum
    "mul_shift": Operation(2, "integer", commutative=True),  # modifier: the shift, which rounds half up
    **_each("divsi divui remsi remui ceildivsi ceildivui floordivsi", Operation(2, "integer", may_trap=True)),
    **{f"cmpf_{predicate}": Operation(2, "float", "i1") for predicate in FLOAT_PREDICATES},
    **{f"cmpi_{predicate}": Operation(2, "integer", "i1") for predicate in INTEGER_PREDICATES},
    "fma": Operation(3, "float"),
    "select": Operation(3, "any"),
    "extf": Operation(1, "float", "float", "wider"),
    "truncf": Operation(1, "float", "float", "narrower"),
    **_each("extsi extui", Operation(1, "integer", "integer", "wider")),
    "trunci": Operation(1, "integer", "integer", "narrower"),
    **_each("index_cast index_castui", Operation(1, "integer", "integer")),
    **_each("sitofp uitofp", Operation(1, "integer", "float")),
    **_each("fptosi fptoui round_to_integer", Operation(1, "float", "integer")),  # the last one saturates
    "nonzero": Operation(1, "integer", "i1"),
    "bitcast": Operation(1, "any", "any", "equal"),
    # StableHLO's own. The element type says whether they are signed, and none traps or gives poison.
    **_each("hlo_add hlo_multiply hlo_and hlo_or hlo_xor", Operation(2, "unsigned", commutative=True)),
    **_each("hlo_subtract hlo_maximum hlo_minimum", Operation(2, "unsigned")),
    **_each("hlo_negate hlo_not hlo_popcnt hlo_count_leading_zeros", Operation(1, "unsigned")),
    **_each("hlo_divide hlo_remainder", Operation(2, "whole")),
    **_each("hlo_shift_left hlo_shift_right_arithmetic hlo_shift_right_logical", Operation(2, "whole")),
    **_each("hlo_cbrt hlo_tan hlo_acos hlo_asin hlo_atan hlo_erfc", Operation(1, "float")),
    **_each("hlo_cosh hlo_sinh hlo_acosh hlo_asinh hlo_atanh", Operation(1, "float")),
    **{f"hlo_compare_{order}": Operation(2, "number", "i1") for order in ("eq", "ne", "lt", "le", "gt", "ge")},
    "hlo_is_finite": Operation(1, "float", "i1"),
    "hlo_sign": Operation(1, "any"),
    "hlo_clamp": Operation(3, "number"),
    "hlo_convert": Operation(1, "number", "number"),
    "hlo_bitcast": Operation(1, "number", "number", "equal"),
}
_SEVERAL = {"any": ("float", "integer"), "whole": ("integer", "unsigned"), "number": ("float", "integer", "unsigned")}

# The modifiers of integer operations, which do nothing but make some results poison.
POISON_FLAGS = {
    **dict.fromkeys(("addi", "subi", "muli", "shli", "trunci"), ("nsw", "nuw", "nsw nuw")),
    **dict.fromkeys(("divsi", "divui", "shrsi", "shrui"), ("exact",)),
    **dict.fromkeys(("extui", "uitofp", "index_castui"), ("nneg",)),
}
REDUCTIONS = (
    *("addf", "mulf", "maximumf", "minimumf", "maxnumf", "minnumf"),
    *("addi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"),
)
# Exactly so, and they commute too: their operands can be combined in any order.
ASSOCIATIVE = ("addi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui", "maximumf", "minimumf")
IDEMPOTENT = ("andi", "ori", "maxsi", "minsi", "maxui", "minui", "maximumf", "minimumf", "maxnumf", "minnumf")


def name_of(operation: str) -> str:
    return operation.partition(" ")[0]


def modifiers_of(operation: str) -> list[str]:
    return operation.split()[1:]


def properties(operation: str) -> Operation:
    return OPERATIONS[name_of(operation)]


def accepts(operation: str, operands: tuple[str, ...], result: str) -> bool:
    """Whether `operation` takes these element types to that one."""
    name = name_of(operation)
    if name not in OPERATIONS or len(operands) != OPERATIONS[name].arity:
        return False
    if name == "select":
        return operands == ("i1", result, result)
    _, takes, gives, resizes, *_ = OPERATIONS[name]
    source = operands[0]
    if name == "clamp" and any(math.isnan(from_bits(int(each), source)) for each in _float_bounds(operation, source)):
        return False  # as in TOSA
    if name == "clamp" and family(source) == "unsigned":
        return result == source
    if name == "bitcast" and "unsigned" in (family(source), family(result)):
        return width(source) == width(result) and {family(source), family(result)} <= {"unsigned", "integer", "float"}
    if source == "f8E8M0FNU" and gives == "same":  # it has no sign and no zero, so no identity of floats holds
        return False
    if set(operands) != {source} or not _belongs(source, takes):
        return False
    if source == "index" and name in ("mulsi_high", "mului_high", "carry"):  # they would show its width
        return False
    if gives in ("same", "i1"):
        return result == (source if gives == "same" else "i1")
    indices = (source, result).count("index")
    if not _belongs(result, gives) or indices != name.startswith("index_cast"):
        return False
    growth = width(result) - width(source)
    return {"wider": growth > 0, "narrower": growth < 0, "equal": growth == 0, "any": True}[resizes]


def _float_bounds(clamp: str, element: str) -> list[str]:
    return modifiers_of(clamp)[:2] if family(element) == "float" else []


def _belongs(element: str, wanted: str) -> bool:
    return family(element) in _SEVERAL.get(wanted, (wanted,))


def neutral_bits(operation: str, element: str) -> int:
    """Of the element that `Reduce` starts from. For a sum of floats, that is +0.0."""
    top = 2 ** (width(element) - 1)
    numbers = {"mulf": 1, "maximumf": -math.inf, "minimumf": math.inf, "muli": 1, "andi": -1}
    numbers |= {"maxnumf": math.nan, "minnumf": math.nan, "maxsi": -top, "minsi": top - 1, "minui": -1}
    return bits_of(numbers.get(name_of(operation), 0), element)
