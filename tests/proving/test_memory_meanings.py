"""The solver's memory, and the arithmetic that helps it, against the interpreter and plain numbers."""

import itertools
import math
import random

import numpy as np
import pytest
import z3

from eqsat.interpret import memory as interpreter
from eqsat.interpret.values import Buffer
from eqsat.ir import Form, Type, ops
from eqsat.ir.elements import from_bits, to_bits
from eqsat.ir.lanes import Lanes
from eqsat.proving import polynomials
from eqsat.proving.logic import Solver, all_of, negated, picked, same, unknown_function
from eqsat.proving.memory import accesses
from eqsat.proving.memory.division import Division
from eqsat.proving.memory.radix import Radix
from eqsat.proving.memory.words import WordTyping, split_halves
from eqsat.proving.paths import Path
from eqsat.proving.tensors import Setting, Tensor, flat


def indices(shape):
    return list(itertools.product(*map(range, shape)))


def lanes(element, numbers):
    return Lanes(from_bits(numbers, element), np.zeros(np.shape(numbers), bool))


def tensor(element, numbers):
    listed = numbers.ravel().tolist()
    return Tensor("vector", element, numbers.shape, lambda i: picked(listed, flat(i, numbers.shape)))


def run(kind, operands, *types):
    return kind.run(Form(kind, types, kind.infer(types)), operands)[0]


def assert_gives(typing, found, expected, *facts):
    agrees = all_of([same(found.at(i), int(expected[i])) for i in indices(expected.shape)])
    given = all_of([*typing.path.assumed, *typing.needs, *typing.definitions, *itertools.chain(*facts)])
    assert Solver().model(given) and not Solver().model(given, negated(agrees))


def typing_on_bits():
    return WordTyping(Path(), True, Setting(elements=("i32",)))


@pytest.mark.parametrize(
    ("element", "strides", "written", "view"),
    [
        ("i32", None, ((0, 1), (1, 2), (2, 2)), None),
        ("i32", (4, 1), ((0, 3), (1, 1), (1, 3)), None),  # runs on into the next row
        ("i32", (1, 1), ((0, 0), (1, 1), (2, 3)), None),  # rows overlap
        ("i32", (0, -1), ((0, 1), (1, 1), (2, 2)), None),
        ("i4", (4, 1), ((0, 1), (1, 1), (2, 3)), None),
        ("i32", None, ((1, 0), (2, 1), (2, 2)), ops.ViewReshape((4, 2))),
        ("i16", None, ((0, 1), (1, 1), (1, 2)), ops.ViewBitcast("i32")),
    ],
)
def test_a_load_after_a_store_gives_what_the_interpreter_does(element, strides, written, view):
    shape, whole = (2, 4), ((0, 0), (1, 1), (2, 4))
    places = np.array([np.dot(i, strides or (4, 1)) for i in indices(shape)]).reshape(shape)
    first, new = (
        places % 7,
        np.arange(8, 8 + math.prod(written[2])).reshape(written[2]) * (70001 if view else 1) % 2**31,
    )
    type = Type("memref", element, shape)
    buffer = target = Buffer.over(lanes(element, first))._replace(strides=strides)
    [seen] = view.infer((type,)) if view else [type]
    if view:
        target = interpreter.view(Form(view, (type,), (seen,)), buffer, [])
    store, load = ops.Store((0, 0), *written), ops.Load((0, 0), *whole, "vector", shape)
    value = Type("vector", seen.element, new.shape)
    interpreter.access(Form(store, (value, seen), ()), store, [lanes(seen.element, new), target])
    [expected] = interpreter.access(Form(load, (type,), load.infer((type,))), load, [buffer])

    t = typing_on_bits()
    t.path.decide = lambda _: element == "i4"
    memory = accesses.Memory(t, Radix(Division(Solver(), True, t.path.assume)), is_mosaic=strides is None)
    root = accesses.Root("buffer", "memref", element, shape)
    if strides:
        memory._strides[root] = strides
    plain = target = accesses.Buffer("memref", element, shape, root)
    if view:
        made = memory.view_reshape if isinstance(view, ops.ViewReshape) else memory.view_bitcast
        target = made(plain, *vars(view).values())
    none, stored, result = accesses.Indices(0, None), tensor(seen.element, new), tensor(element, first)
    writing = accesses.Access(target, *written, None)
    reading = memory.access(plain, none, [(0, 0), *whole], result, None)
    cells = (lambda place: place[0] % 7) if strides else result.at
    loaded = memory.load(memory.store(lambda _: cells, writing, stored), reading, result)
    for lane in indices(written[2]):
        memory._speak_of(lane)
    bytes = [unknown_function("lane of byte", cell, at) == cell * (1 - at) for cell in range(7) for at in (0, 1)]
    assert_gives(t, loaded, to_bits(expected.data, element), memory.exactly, bytes)


@pytest.mark.parametrize(
    ("operation", "old", "new", "numbers"),
    [
        ("bitcast", "i32", "f32", [0xBF80_0001]),
        ("trunci", "i32", "i8", [0x8234_56F8]),
        ("extf", "bf16", "f32", [0x8001]),
        ("truncf", "f32", "bf16", [0xBF81_0000]),
        ("andi", "i32", "i32", [0x8234_5678, 0xFFFF_0000]),
        ("shli", "i32", "i32", [0x8234_9678, 16]),
        *(("shrui", "i32", "i32", [0x8234_9678, bits]) for bits in (0, 8, 16, 24)),
    ],
)
def test_an_operation_on_a_word_gives_what_the_interpreter_does(operation, old, new, numbers):
    kind, t = (ops.Unary, ops.Binary)[len(numbers) - 1](operation, new), typing_on_bits()
    expected = run(
        kind, [lanes(old, np.array([each])) for each in numbers], *[Type("vector", old, (1,))] * len(numbers)
    )
    found = Tensor("vector", new, (1,), lambda _: t.apply(operation, new, old, *numbers))
    assert_gives(t, found, to_bits(expected.data, new))


def test_halves_split_as_in_the_interpreter():
    words, t = np.array([0x1234_5678, 0x8001_3F80]).reshape(2, 1, 1), typing_on_bits()
    expected = run(ops.SplitHalves(), [lanes("i32", words)], Type("vector", "i32", words.shape))
    assert_gives(t, split_halves(t, tensor("i32", words)), to_bits(expected.data, "f32"))


@pytest.mark.parametrize("shape", [(12,), (1, 12), (2, 6), (3, 2, 2), (4, 3), (2, 1, 6)])
def test_an_index_moves_to_another_shape_in_row_major_order(shape):
    told = []
    radix = Radix(Division(Solver(), True, told.append))
    for new in [(12,), (6, 2), (2, 3, 2), (2, 2, 3), (1, 2, 6)]:
        assert [radix.moved(i, shape, new) for i in indices(shape)] == indices(new)
    assert all(told)


def test_a_true_model_is_one_of_the_linear_formula_too():
    symbols, draw = z3.Ints("a b c d"), random.Random(0)
    a, b, c, d = symbols
    terms = [a * b - c * b, a * b * d - 2 * c, (a + d) / c * c, b * d + c * d - d]
    for _ in range(12):
        values = [(each, z3.IntVal(draw.choice((-3, -1, 0, 1, 1, 2, 5)) or int(each.eq(c)))) for each in symbols]
        pinned = [z3.And(each <= value, each >= value) for each, value in values]
        formula = z3.And(*pinned, *(each == z3.simplify(z3.substitute(each, *values)) for each in terms))
        assert Solver().model(polynomials.linearized(z3.simplify(formula, som=True)))
