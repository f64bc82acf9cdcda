"""Identities that hold for every bit pattern. Forgetting an operand that may be poison is a refinement."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Condition, Int, Ints, Text, fact, integer
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import apply, constant, constant_like, elementwise
from eqsat.egraph.values import Operation, Value
from eqsat.ir.bounds import IEEE
from eqsat.ir.operations import ASSOCIATIVE, IDEMPOTENT, OPERATIONS, modifiers_of, name_of
from eqsat.rulesets.numbers import Special, is_nan, special_bits, specials
from eqsat.rulesets.shapes import either_order

identities = RuleSet("identities")

_DIVISIONS = "divsi divui ceildivsi ceildivui floordivsi"
right_neutral = specials(
    "right_neutral",
    {
        Special.ZERO: "addi subi ori xori shli shrsi shrui shrsi_round maxui subf",
        Special.ONE: f"muli mulf divf {_DIVISIONS}",
        Special.ALL_ONES: "andi minui",
        Special.SIGN_BIT: "addf",
        Special.LOWEST: "maxsi maximumf",
        Special.HIGHEST: "minsi minimumf",
    },
)
absorbing = specials(
    "absorbing",
    {
        Special.ZERO: "muli mul_shift mulsi_high mului_high andi minui",
        Special.ALL_ONES: "ori maxui",
        Special.LOWEST: "minsi",
        Special.HIGHEST: "maxsi",
    },
)
left_absorbing = specials("left_absorbing", {Special.ZERO: f"shli shrsi shrui remsi remui {_DIVISIONS}"})
of_equal_operands = specials(
    "of_equal_operands",
    {
        Special.ZERO: "subi xori remsi remui shrsi shrui cmpi_ne cmpi_slt cmpi_sgt cmpi_ult cmpi_ugt",
        Special.ONE: f"cmpi_eq cmpi_sle cmpi_sge cmpi_ule cmpi_uge {_DIVISIONS}",
    },
)
_ROUNDINGS = ("ceil", "floor", "round", "roundeven", "trunc")


@fact
def commutes(operation: str) -> int | None:
    name = name_of(operation)
    return name in OPERATIONS and (OPERATIONS[name].commutative or name in ("cmpi_eq", "cmpi_ne", "cmpf_oeq"))


@fact
def _forbids_signed_wrap(operation: str) -> int:
    return "nsw" in modifiers_of(operation)


def with_constant(op: Operation, x: Value, c: Value) -> Iterator[tuple[Value, dict[str, Condition]]]:
    """The op with a constant on its right, and on its left if that is the same."""
    yield elementwise(op, x, c), {}
    yield elementwise(op, c, x), {"commutes": commutes(op.name) == 1}


@identities.rule
def neutral_operand(op: Operation, x: Value, container: Text, shape: Ints, bits: Int) -> Iterator[Rewrite]:
    """x + 0, x * 1, x & -1 and the like. For floats the neutral zero is -0.0. A larger constant may stretch x."""
    is_neutral = bits == special_bits(right_neutral(op.name), op.element)
    is_neutral &= (op.element != "i1") | (_forbids_signed_wrap(op.name) == 0)  # in i1, 1 is -1, and -1 * -1 wraps
    for lhs, order in with_constant(op, x, constant(container, op.element, shape, bits)):
        yield rewrite(lhs, to=x).when(**order, is_neutral=is_neutral, same_shape=lhs.shape == x.shape).even_if_dynamic()


@identities.rule
def absorbing_operand(op: Operation, x: Value, container: Text, shape: Ints, bits: Int) -> Iterator[Rewrite]:
    """x * 0, x | -1, 0 / x and the like, on integers."""
    c = constant(container, op.element, shape, bits)
    for operands, special in (((x, c), absorbing), ((c, x), absorbing), ((c, x), left_absorbing)):
        lhs = elementwise(op, *operands)
        yield refine(lhs, to=constant_like(lhs, bits)).when(absorbs=bits == special_bits(special(op.name), op.element))


@identities.rule
def shifted_product_by_one(op: Operation, x: Value, shape: Ints, bits: Int) -> Iterator[Rewrite]:
    """In fixed point, one is 1 << shift."""
    for lhs, _ in with_constant(op, x, constant("tensor", "i32", shape, bits)):
        is_one = bits == integer(1) << _shift(op.name)
        yield rewrite(lhs, to=x).when(is_one=is_one, same_shape=lhs.shape == x.shape).even_if_dynamic()


@fact
def _shift(operation: str) -> int | None:
    shift = int(modifiers_of(operation)[0]) if operation.startswith("mul_shift ") else 31
    return shift if shift < 31 else None


@identities.rule
def equal_operands(op: Operation, x: Value) -> Iterator[Rewrite]:
    """x & x and max(x, x) are x. On integers, x - x and x < x are constants."""
    lhs = elementwise(op, x, x)
    yield rewrite(lhs, to=x).when(is_idempotent=op.name.is_one_of(*IDEMPOTENT))
    yield refine(lhs, to=constant_like(lhs, special_bits(of_equal_operands(op.name), op.element)))


@identities.rule
def operands_commute(op: Operation, x: Value, y: Value) -> Rewrite:
    """Where a program has both orders, one will do."""
    swapped = elementwise(op, y, x)
    return rewrite(elementwise(op, x, y), to=swapped).beside(swapped).when(commutes=commutes(op.name) == 1)


@identities.rule
def operands_regroup(op: Operation, x: Value, y: Value, z: Value) -> Iterator[Rewrite]:
    """Where a program also combines two of three operands the other way, that will do."""
    for inner in either_order(x, y):
        for outer in either_order(elementwise(op, *inner), z):
            for other in (elementwise(op, *operands) for operands in either_order(y, z)):
                regrouped = rewrite(elementwise(op, *outer), to=elementwise(op, x, other)).beside(other)
                yield regrouped.when(is_associative=op.name.is_one_of(*ASSOCIATIVE))


@identities.rule
def unary_twice(op: Operation, other: Text, x: Value) -> Iterator[Rewrite]:
    """Negation undoes itself. Taking the magnitude and rounding have nothing left to do."""
    once = elementwise(op, x)
    yield rewrite(elementwise(op, once), to=x).when(undoes_itself=op.name.is_one_of("negf", "negi", "not"))
    yield rewrite(elementwise(op, once), to=once).when(is_idempotent=op.name.is_one_of("absf", "absi", *_ROUNDINGS))
    yield rewrite(apply(other, once), to=once).when(
        is_whole=op.name.is_one_of(*_ROUNDINGS),
        rounds=other.is_one_of(*_ROUNDINGS),
        largest_is_whole=op.element != "f6E2M3FN",  # there, ceil(7.5) is 7.5
    )


@identities.rule
def minus_one_negates(x: Value, bits: Int) -> Iterator[Rewrite]:
    """x * -1 and 0 - x are -x, and x ^ -1 and -1 - x are ~x. For floats, 0 - x is not."""
    c, ones = constant_like(x, bits), special_bits(Special.ALL_ONES, x.element)
    of_floats = Int("|", *(special_bits(each, x.element) for each in (Special.SIGN_BIT, Special.ONE)))
    for name, needed, negation in (("mulf", of_floats, "negf"), ("muli", ones, "negi"), ("xori", ones, "not")):
        for operands in either_order(x, c):
            yield rewrite(apply(name, *operands), to=apply(negation, x)).when(negates=bits == needed)
    for needed, negation in ((integer(0), "negi"), (ones, "not")):
        yield rewrite(apply("subi", c, x), to=apply(negation, x)).when(negates=bits == needed)


@identities.rule
def sign_out_of_product(op: Operation, x: Value, y: Value) -> Iterator[Rewrite]:
    """A factor's sign is the product's, where it may meet another, a sum or a magnitude."""
    for before, after in zip(either_order(apply("negf", x), y), either_order(x, y), strict=True):
        rhs = apply("negf", elementwise(op, *after))
        yield rewrite(elementwise(op, *before), to=rhs).when(
            is_product=op.name.is_one_of("mulf", "divf"), has_nan=op.element.is_one_of(*IEEE)
        )


@identities.rule
def signs_cancel(x: Value, y: Value, element: Text) -> Iterator[Rewrite]:
    """A sign goes into a magnitude, into a sum, or against another in a product."""
    minus_x, minus_y = (apply("negf", each, element=element) for each in (x, y))
    yield rewrite(apply("absf", minus_x, element=element), to=apply("absf", x, element=element))
    yield rewrite(apply("subf", x, minus_y, element=element), to=apply("addf", x, y, element=element))
    for operands in either_order(x, minus_y):
        yield rewrite(apply("addf", *operands, element=element), to=apply("subf", x, y, element=element))
    for name in ("mulf", "divf"):
        yield rewrite(apply(name, minus_x, minus_y, element=element), to=apply(name, x, y, element=element))


@identities.rule
def nan_gives_way(op: Operation, x: Value, container: Text, shape: Ints, bits: Int) -> Iterator[Rewrite]:
    """Beside a NaN, maxnumf and minnumf are their other operand."""
    for operands in either_order(x, constant(container, op.element, shape, bits)):
        lhs = elementwise(op, *operands)
        yield rewrite(lhs, to=x).when(
            ignores_nan=op.name.is_one_of("maxnumf", "minnumf"),
            is_nan=is_nan(bits, op.element),
            same_shape=lhs.shape == x.shape,
        )


@identities.rule
def constants_gather(op: Operation, x: Value, c: Value, d: Value) -> Iterator[Rewrite]:
    """An associative operation takes two constants as one, on whichever side they stand."""
    for inner in either_order(x, c):
        for outer in either_order(elementwise(op, *inner), d):
            yield rewrite(elementwise(op, *outer), to=elementwise(op, x, elementwise(op, c, d))).when(
                is_associative=op.name.is_one_of(*ASSOCIATIVE)
            )
