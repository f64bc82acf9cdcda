"""Identities that hold for every bit pattern. Forgetting an operand that may be poison is a refinement."""

from collections.abc import Iterator
from functools import partial

from eqsat.egraph.expressions import Condition, Int, Ints, Text, fact, integer
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import Operation, Value, apply, constant, constant_like, elementwise
from eqsat.ir.operations import IDEMPOTENT, OPERATIONS, modifiers_of, name_of
from eqsat.rulesets.numbers import Special, special_bits, specials
from eqsat.rulesets.shapes import either_order

identities = RuleSet("identities")

right_neutral = specials(
    "right_neutral",
    {
        Special.ZERO: "addi subi ori xori shli shrsi shrui shrsi_round maxui subf",
        Special.ONE: "muli divsi divui ceildivsi ceildivui floordivsi mulf divf",
        Special.ALL_ONES: "andi minui",
        Special.SIGN_BIT: "addf",
        Special.LOWEST: "maxsi maximumf",
        Special.HIGHEST: "minsi minimumf",
    },
)
absorbing = specials(
    "absorbing",
    {
        Special.ZERO: "muli mul_shift andi minui",
        Special.ALL_ONES: "ori maxui",
        Special.LOWEST: "minsi",
        Special.HIGHEST: "maxsi",
    },
)
left_absorbing = specials("left_absorbing", {Special.ZERO: "shli shrsi shrui divsi divui remsi remui"})
of_equal_operands = specials(
    "of_equal_operands",
    {
        Special.ZERO: "subi xori remsi remui cmpi_ne cmpi_slt cmpi_sgt cmpi_ult cmpi_ugt",
        Special.ONE: "cmpi_eq cmpi_sle cmpi_sge cmpi_ule cmpi_uge",
    },
)
_ASSOCIATIVE = ("addi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui", "maximumf", "minimumf")
_NEGATIONS = {"eq": "ne", "slt": "sge", "sle": "sgt", "ult": "uge", "ule": "ugt"}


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
def remainder_by_one(x: Value, element: Text, container: Text, shape: Ints) -> Iterator[Rewrite]:
    """Nothing is left."""
    for name in ("remsi", "remui"):
        lhs = apply(name, x, constant(container, element, shape, 1), element=element)
        yield refine(lhs, to=constant_like(lhs, 0))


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
def unary_twice(op: Operation, x: Value) -> Iterator[Rewrite]:
    """Negation undoes itself. Taking the magnitude and rounding have nothing left to do."""
    once = elementwise(op, x)
    yield rewrite(elementwise(op, once), to=x).when(undoes_itself=op.name.is_one_of("negf", "negi", "not"))
    is_idempotent = op.name.is_one_of("absf", "absi", "ceil", "floor", "round", "roundeven", "trunc")
    yield rewrite(elementwise(op, once), to=once).when(is_idempotent=is_idempotent)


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
def operand_cancels(x: Value, y: Value, element: Text) -> Iterator[Rewrite]:
    """Integers wrap, so (x + y) - y, (x - y) + y and (x ^ y) ^ y are x."""
    add, subtract, xor = (partial(apply, name, element=element) for name in ("addi", "subi", "xori"))
    sides = [subtract(add(*operands), y) for operands in either_order(x, y)]
    sides += [add(*operands) for operands in either_order(subtract(x, y), y)]
    sides += [xor(*outer) for inner in either_order(x, y) for outer in either_order(xor(*inner), y)]
    for lhs in [*sides, subtract(y, subtract(y, x))]:
        yield refine(lhs, to=x).when(same_shape=lhs.shape == x.shape).even_if_dynamic()


@identities.rule
def constants_gather(op: Operation, x: Value, c: Value, d: Value) -> Iterator[Rewrite]:
    """An associative operation takes two constants as one."""
    for inner in either_order(x, c):
        yield rewrite(elementwise(op, elementwise(op, *inner), d), to=elementwise(op, x, elementwise(op, c, d))).when(
            is_associative=op.name.is_one_of(*_ASSOCIATIVE),
            useful_c_is_constant=c.is_constant,
            useful_d_is_constant=d.is_constant,
        )


@identities.rule
def constants_gather_across_subtraction(x: Value, c: Value, d: Value, element: Text) -> Iterator[Rewrite]:
    """So do integer sums and differences."""
    add, subtract = (partial(apply, name, element=element) for name in ("addi", "subi"))
    for lhs, rhs in (
        (subtract(add(x, c), d), add(x, subtract(c, d))),
        (add(subtract(x, c), d), add(x, subtract(d, c))),
        (subtract(subtract(x, c), d), subtract(x, add(c, d))),
        (add(subtract(c, x), d), subtract(add(c, d), x)),
        (subtract(subtract(c, x), d), subtract(subtract(c, d), x)),
        (subtract(d, add(x, c)), subtract(subtract(d, c), x)),
        (subtract(d, subtract(x, c)), subtract(add(d, c), x)),
        (subtract(d, subtract(c, x)), add(x, subtract(d, c))),
    ):
        yield rewrite(lhs, to=rhs).when(useful_c_is_constant=c.is_constant, useful_d_is_constant=d.is_constant)


@identities.rule
def overflow_flags_drop(x: Value, c: Value, d: Value, element: Text) -> Iterator[Rewrite]:
    """Two constants can be gathered under overflow flags too, but their sum may wrap, so the flags go."""
    for name in ("addi", "muli"):
        for flags in ("nsw", "nuw", "nsw nuw"):
            flagged, plain = (partial(apply, each, element=element) for each in (f"{name} {flags}", name))
            yield refine(flagged(flagged(x, c), d), to=plain(x, plain(c, d))).when(
                useful_c_is_constant=c.is_constant, useful_d_is_constant=d.is_constant
            )


@identities.rule
def comparison_negated(x: Value, y: Value, container: Text, shape: Ints) -> Iterator[Rewrite]:
    """Integers that are not less are at least as large."""
    for predicate, opposite in [*_NEGATIONS.items(), *map(reversed, _NEGATIONS.items())]:
        compared = apply(f"cmpi_{predicate}", x, y, element="i1")
        lhs = apply("xori", compared, constant(container, "i1", shape, 1), element="i1")
        yield rewrite(lhs, to=apply(f"cmpi_{opposite}", x, y, element="i1")).when(
            same_shape=lhs.shape == compared.shape
        )
