"""Edge cases whose values come from IEEE 754, LLVM's language reference and the TOSA specification."""

import math

import numpy as np
import pytest

from eqsat.interpret import Lanes, Undefined
from eqsat.ir.elements import ELEMENTS, from_bits
from eqsat.ir.scalars import apply, round_to

POISON = None
NAN, INF = math.nan, math.inf


def lanes(number, element):
    data = np.array(0 if number is POISON else number).astype(ELEMENTS[element].dtype)
    return Lanes.of(data, number is POISON)


@pytest.mark.parametrize(
    ("operation", "types", "operands", "expected"),
    [
        ("addf", "f32", (-0.0, 0.0), 0.0),
        ("addf", "f32", (-0.0, -0.0), -0.0),
        ("addf", "bf16", (256, 1), 256),
        ("addf", "bf16", (258, 1), 260),
        ("mulf", "f16", (2.0**-14, 2.0**-10), 2.0**-24),
        ("mulf", "f8E4M3FN", (448, 2), NAN),
        ("mulf", "f32", (INF, 0), NAN),
        ("addf nnan", "f32", (INF, -INF), POISON),
        ("addf ninf", "f32", (3e38, 3e38), POISON),
        ("fma", "f32", (1 + 2.0**-12, 1 + 2.0**-12, -1), 2.0**-11 + 2.0**-24),
        ("fma", "f32", (1 + 2.0**-12, 1 + 2.0**-12, 2.0**-100), 1 + 2.0**-11 + 2.0**-23),
        ("fma", "f64", (1e308, 2, -1e308), 1e308),
        ("maximumf", "f32", (-0.0, 0.0), 0.0),
        ("minimumf", "f32", (0.0, -0.0), -0.0),
        ("maximumf", "f32", (1, NAN), NAN),
        ("maxnumf", "f32", (-INF, NAN), -INF),
        ("remf", "f32", (-5, 3), -2),
        ("round", "f32", (-2.5,), -3),
        ("round", "f32", (-0.25,), -0.0),
        ("roundeven", "f32", (2.5,), 2),
        ("rsqrt", "f32", (-0.0,), -INF),
        ("cmpf_one", "f32 i1", (NAN, 1), False),
        ("cmpf_une", "f32 i1", (NAN, NAN), True),
        ("fptosi", "f32 i8", (-128.9,), -128),
        ("fptosi", "f32 i8", (128,), POISON),
        ("fptosi", "f64 i64", (2.0**63,), POISON),
        ("fptoui", "f32 i8", (-0.9,), 0),
        ("round_to_integer", "f32 i8", (2.5,), 2),
        ("round_to_integer", "f32 i32", (INF,), 2**31 - 1),
        ("sitofp", "i1 f32", (True,), -1),
        ("uitofp", "i8 f32", (-1,), 255),
        ("sitofp", "i64 f32", (2**60 + 2**36 + 1,), 2.0**60 + 2.0**37),
        ("uitofp", "i32 bf16", (2**30 + 2**22 + 1,), 2.0**30 + 2.0**23),
        ("maximumf", "f16", (0.0, -0.0), 0.0),
        ("addi", "i8", (127, 1), -128),
        ("addi nsw", "i8", (127, 1), POISON),
        ("addi nuw", "i8", (127, 1), -128),
        ("muli nuw", "i32", (-1, -1), POISON),
        ("muli nsw", "i32", (-1, -1), 1),
        ("muli", "i64", (2**62, 6), -(2**63)),
        ("absi", "i32", (-(2**31),), -(2**31)),
        ("divsi", "i32", (-7, 2), -3),
        ("floordivsi", "i32", (-7, 2), -4),
        ("ceildivsi", "i32", (7, 2), 4),
        ("remsi", "i64", (-7, 2), -1),
        ("divui", "i8", (-1, 2), 127),
        ("divsi exact", "i32", (7, 2), POISON),
        ("shli", "i32", (1, 32), POISON),
        ("shli", "i32", (1, -1), POISON),
        ("shrui", "i4", (-8, 1), 4),
        ("shrsi_round", "i16", (-3, 1), -1),
        ("mul_shift 31", "i32", (-(2**31), 2**30), -(2**30)),
        ("ctlz", "i16", (0,), 16),
        ("cttz", "i64", (-(2**63),), 63),
        ("maxsi", "i1", (True, False), False),
        ("extsi", "i1 i32", (True,), -1),
        ("extui", "i32 i64", (-1,), 2**32 - 1),
        ("andi", "i32", (POISON, 0), POISON),
        ("bitcast", "bf16 i16", (-0.0,), -(2**15)),
    ],
)
def test_operation(operation, types, operands, expected):
    source, element = types.split()[0], types.split()[-1]
    result = apply(operation, [lanes(each, source) for each in operands], source, element)
    assert bool(result.poison) == (expected is POISON)
    if expected is not POISON:
        assert repr(result.data.tolist()) == repr(lanes(expected, element).data.tolist())


@pytest.mark.parametrize("operands", [(1, 0), (-128, -1), (1, POISON), (POISON, -1)])
def test_division_is_undefined(operands):
    with pytest.raises(Undefined):
        apply("divsi", [lanes(each, "i8") for each in operands], "i8", "i8")


def test_select_ignores_poison_in_the_other_arm():
    chosen = apply("select", [lanes(True, "i1"), lanes(3, "i8"), lanes(POISON, "i8")], "i8", "i8")
    assert (int(chosen.data), bool(chosen.poison)) == (3, False)


def test_f64_is_rounded_to_bf16_once():
    assert float(round_to(np.array(1 + 2.0**-8 + 2.0**-40), "bf16")) == 1 + 2.0**-7


def test_regrouping_puts_the_first_element_in_the_low_bits_and_spreads_poison():
    nibbles = Lanes(from_bits(np.array([1, 2, 3, 4]), "i4"), np.array([False, False, True, False]))
    packed = nibbles.regrouped("i4", "i8", 0)
    assert (packed.data.tolist(), packed.poison.tolist()) == ([0x21, 0x43], [False, True])
    assert packed.regrouped("i8", "i4", 0).data.tolist() == [1, 2, 3, 4]
