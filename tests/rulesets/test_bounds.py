"""Each transfer function holds every lane that the interpreter gives, and rules use what it finds."""

import itertools
import math

import numpy as np
import pytest
from shorthand import assert_becomes, function

import eqsat
from eqsat.checking import inputs
from eqsat.interpret import Lanes, compute
from eqsat.ir import Form, Type, ops, scalars
from eqsat.ir.bounds import IEEE
from eqsat.ir.elements import bits_of, from_bits, to_bits, width
from eqsat.ir.operations import OPERATIONS, POISON_FLAGS, name_of
from eqsat.ir.signatures import signatures
from eqsat.ir.transfer import transfer

ELEMENTS = ("i1", "i4", "i8", "i32", "i64", "index", "f16", "bf16", "f32", "f64", "ui8")
FLAGGED = [f"{name} {flags}" for name, choices in POISON_FLAGS.items() for flags in choices]
DRAWS = 60


def some_numbers(generator, element):
    """A few values, which lie together or share bits often enough for their bounds to say something."""
    count, style = generator.integers(1, 5), generator.integers(4)
    if element in IEEE:
        special = inputs.draw(generator, element, (count,), "biting")
        plain = scalars.round_to(generator.normal(generator.integers(-3, 4), 1, count), element)
        return special if style < 2 else plain
    start = int(generator.choice([0, 0, -4, *inputs.special_bits(element)]))
    steps = generator.integers(0, 6, count) << generator.integers(0, min(width(element), 60)) * (style == 0)
    return from_bits(np.int64(start) + steps if style < 3 else generator.integers(-(2**63), 2**63, count), element)


def assert_within(known, values, element, context):
    for value, bits in zip(values, to_bits(values, element).tolist(), strict=True):
        number = float(value) if element in IEEE else -int(value) if element == "i1" else int(value)
        assert known.may_be_nan if math.isnan(number) else known.least <= number <= known.most, context
        assert bits & known.zeros == 0 and bits & known.ones == known.ones, context


@pytest.mark.parametrize("operation", [*OPERATIONS, *FLAGGED])
def test_bounds_hold_every_result(operation):
    generator, name = np.random.default_rng(list(operation.encode())), name_of(operation)
    arity = OPERATIONS[name].arity
    options = signatures(arity, name, None, None, ELEMENTS)
    for _ in range(DRAWS):
        _, taken, given = options[generator.integers(len(options))]
        if name == "clamp":
            low, high = sorted(generator.integers(-4, 4, 2) * (taken != "i1"))
            mode = " ignore_nan" * int(taken in IEEE and generator.integers(2))
            operation = f"clamp {bits_of(low, taken)} {bits_of(high, taken)}{mode}"
        elements = ["i1", taken, taken] if name == "select" else [taken] * arity
        arrays = [some_numbers(generator, each) for each in elements]
        types = [Type("vector", each, array.shape) for each, array in zip(elements, arrays, strict=True)]
        operands = [transfer(ops.constant_of(*pair), (), None, pair[1]) for pair in zip(arrays, types, strict=True)]
        operands = [None if generator.random() < 0.15 else each for each in operands]
        known = transfer(ops.elementwise(operation, given, arity), tuple(operands), types[0], Type("vector", given))
        if known is None:
            continue
        picks = np.array(list(itertools.product(*(range(len(array)) for array in arrays)))).T
        lanes = [Lanes.of(array[at]) for array, at in zip(arrays, picks, strict=True)]
        if OPERATIONS[name].may_trap:
            defined = ~scalars.trapping_lanes(name, lanes, taken)
            lanes = [Lanes.of(each.data[defined]) for each in lanes]
        result = scalars.apply(operation, lanes, taken, given)
        assert_within(known, result.data[~result.poison], given, (operation, taken, given, arrays, operands, known))


@pytest.mark.parametrize("element", ["i8", "f32"])
@pytest.mark.parametrize(
    ("kind", "shapes"),
    [
        (ops.Transpose((1, 0)), [(2, 3)]),
        (ops.Concat(0), [(2,), (3,)]),
        (ops.Pad((1,), (2,)), [(2,), (1,)]),
        (ops.InsertSlice((1,)), [(2,), (4,)]),
        (ops.Insert((1,)), [(2,), (3, 2)]),
        (ops.Shuffle((0, 3, -1)), [(2,), (2,)]),
        (ops.ReduceInto("maxsi", (1,)), [(2, 3), (2,)]),
        (ops.ReduceInto("minimumf", (1,)), [(2, 3), (2,)]),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_bounds_hold_what_is_moved_or_picked(kind, shapes, element):
    generator = np.random.default_rng(0)
    element = {"maxsi": "i8", "minimumf": "f32"}.get(getattr(kind, "operation", ""), element)
    types = tuple(Type("vector", element, shape) for shape in shapes)
    form, checked = Form(kind, types, kind.infer(types)), 0
    for _ in range(DRAWS):
        arrays = [np.resize(some_numbers(generator, element), shape) for shape in shapes]
        operands = [transfer(ops.constant_of(*pair), (), None, pair[1]) for pair in zip(arrays, types, strict=True)]
        if known := transfer(kind, tuple(operands), types[0], form.result):
            [result] = compute(form, list(map(Lanes.of, arrays)))
            assert_within(known, result.data[~result.poison], element, (arrays, known))
            checked += 1
    assert checked


def masked(limit):
    return function(
        "%x: <8xf32>, %y: <8xf32>, %block: index",
        "%lanes = vector.step : <8xindex>",
        "%sixteen = arith.constant 16 : index",
        "%start = arith.andi %block, %sixteen : index",
        "%offset = vector.broadcast %start : index to <8xindex>",
        f"%limit = arith.constant dense<{limit}> : <8xindex>",
        "%at = arith.addi %lanes, %offset : <8xindex>",
        "%mask = arith.cmpi slt, %at, %limit : <8xindex>",
        "%r = arith.select %mask, %x, %y : <8xi1>, <8xf32>",
        "%r : <8xf32>",
    )


def test_a_mask_goes_only_if_it_is_always_true():
    assert_becomes(masked(24), "")
    assert_becomes(masked(23), "andi broadcast addi cmpi select")


def clamped(test):
    return function(
        "%x: f32, %y: f32",
        "%low = arith.constant -1.0e4 : f32",
        "%high = arith.constant 1.0e4 : f32",
        "%infinity = arith.constant 0x7F800000 : f32",
        "%raised = arith.maximumf %low, %x : f32",
        "%clamped = arith.minimumf %high, %raised : f32",
        f"%test = arith.cmpf {test} : f32",
        "%r = arith.select %test, %y, %clamped : f32",
        "%r : f32",
    )


def test_a_clamped_float_is_not_infinite_but_may_be_nan():
    assert_becomes(clamped("oeq, %clamped, %infinity"), "maximumf minimumf")
    assert_becomes(clamped("ueq, %clamped, %infinity"), "maximumf minimumf cmpf select")
    assert_becomes(clamped("one, %clamped, %clamped"), "maximumf minimumf cmpf select")  # Pallas's isnan


@pytest.mark.parametrize(("stop", "left"), [(8, "for addi"), (9, "for remui addi")])
def test_a_loop_bounds_its_counter(stop, left):
    source = function(
        "%x: i32",
        *(f"%c{number} = arith.constant {number} : i32" for number in (0, 1, 8, 9)),
        f"%r = scf.for %i = %c0 to %c{stop} step %c1 iter_args(%sum = %x) -> i32 : i32 {{",
        "%rest = arith.remui %i, %c8 : i32",
        "%next = arith.addi %sum, %rest : i32",
        "scf.yield %next : i32 }",
        "%r : i32",
    )
    assert_becomes(source, left)


@pytest.mark.parametrize(("element", "is_decided"), [("i64", True), ("index", False)])
def test_an_index_may_wrap_at_32_bits(element, is_decided):
    source = function(
        f"%x: {element}",
        f"%mask = arith.constant 2147483647 : {element}",
        f"%zero = arith.constant 0 : {element}",
        f"%low = arith.andi %x, %mask : {element}",
        f"%twice = arith.addi %low, %low : {element}",
        f"%r = arith.cmpi sge, %twice, %zero : {element}",
        "%r : i1",
    )
    assert ("cmpi" not in eqsat.optimize(source).mlir) == is_decided
