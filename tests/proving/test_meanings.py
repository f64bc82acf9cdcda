"""What an op means to the solver is what it means in NumPy."""

import contextlib
import dataclasses
import functools
import math
from random import Random

import numpy as np
import pytest
import z3

import eqsat
from eqsat.checking.instances import Search
from eqsat.egraph import schema
from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.values import Value, Values, term
from eqsat.ir import IllTyped, Type, block_scaled, ops, scalars
from eqsat.ir.bounds import IEEE
from eqsat.ir.elements import MXINT8, bits_of, family, from_bits, numbers_of, special_bits, to_bits, width
from eqsat.ir.errors import Undefined
from eqsat.ir.kind import KINDS, Form, Rearrangement
from eqsat.ir.lanes import Lanes
from eqsat.ir.operations import IDEMPOTENT, accepts, modifiers_of, name_of
from eqsat.ir.signatures import signatures
from eqsat.proving import blocks, indexed, logic, meanings, rings, tensors
from eqsat.proving import scalars as symbolic
from eqsat.proving.lanewise import ELEMENTS
from eqsat.proving.paths import Path
from eqsat.proving.sides import Sides, spellings
from eqsat.proving.tensors import POISON


def holds(condition):
    return condition if isinstance(condition, bool) else z3.is_true(z3.simplify(condition))


@pytest.mark.parametrize("arity", [1, 2, 3])
def test_scalar_operations_agree_with_the_interpreter(arity):
    random, compared = Random(0), set()
    for operation in spellings(arity):
        options = signatures(arity, operation, None, None, ELEMENTS)
        for _, source, result in random.choices(options, k=12) if options else ():
            elements = ["i1", source, source] if operation == "select" else [source] * arity
            drawn = [(each, random.choice(special_bits(each)), random.random() < 0.05) for each in elements]
            lanes = [symbolic.Lane.of_bits(each, z3.BitVecVal(bits, width(each)), bad) for each, bits, bad in drawn]
            arrays = [Lanes.of(from_bits(np.int64(bits), each), bad) for each, bits, bad in drawn]
            traps, found = holds(symbolic.traps(operation, lanes)), symbolic.apply(operation, lanes, result)
            if found.data.decl().kind() == z3.Z3_OP_UNINTERPRETED:
                break
            try:
                expected = scalars.apply(operation, arrays, source, result)
            except Undefined:
                assert traps, (operation, drawn)
                continue
            assert not traps and holds(found.poison) == bool(expected.poison), (operation, drawn, result)
            wanted = symbolic.Lane.of_bits(result, z3.BitVecVal(int(to_bits(expected.data, result)), width(result)))
            assert expected.poison or holds(found.data == wanted.data), (operation, drawn, numbers_of(expected.data))
            compared.add(name_of(operation))
    assert compared >= [{"negf", "trunci", "fptosi"}, {"addf", "floordivsi", "cmpf_ult"}, {"select"}][arity - 1]


def word(bits):
    return z3.BitVecVal(bits, 64)


def assert_same_lane(found, expected):
    wanted = symbolic.of_word(found.element, word(int(to_bits(expected.data, found.element))))
    assert holds(found.data == wanted.data), expected.data


@pytest.mark.parametrize("element", ["i8", "i64", "bf16", "f32"])
def test_a_clamp_agrees_with_the_interpreter(element):
    random = Random(0)
    for _ in range(60):
        (bits, low, high), ignores_nan = random.choices(special_bits(element), k=3), random.random() < 0.5
        operation = f"clamp {low} {high}" + " ignore_nan" * ignores_nan
        expected = scalars.apply(operation, [Lanes.of(from_bits(np.int64(bits), element))], element, element)
        assert_same_lane(
            symbolic.clamp(symbolic.of_word(element, word(bits)), word(low), word(high), ignores_nan), expected
        )


def test_a_clamp_has_no_bound_that_is_nan():
    assert accepts("clamp 0 31744", ("f16",), "f16") and not accepts("clamp 0 31745", ("f16",), "f16")


def test_a_shifted_product_agrees_with_the_interpreter():
    random = Random(0)
    for shift in range(64):
        drawn, operation = random.choices(special_bits("i32"), k=2), f"mul_shift {shift}"
        expected = scalars.apply(operation, [Lanes.of(from_bits(np.int64(x), "i32")) for x in drawn], "i32", "i32")
        assert_same_lane(symbolic.apply(operation, [symbolic.of_word("i32", word(x)) for x in drawn], "i32"), expected)


@pytest.mark.parametrize(("packed", "element"), ops.WORDS.items())
def test_words_pack_as_in_the_interpreter(packed, element):
    random, count = Random(0), 32 // width(packed)
    for _ in range(10):
        drawn = [random.getrandbits(32) & ~(2**30) for _ in range(count)]  # never a NaN, whose bits are open
        form = Form(ops.Pack(packed), (Type("vector", element),) * count, (Type("vector", "i32"),))
        [expected] = form.kind.run(form, [Lanes.of(from_bits(each, element)) for each in drawn])
        found = symbolic.pack([symbolic.of_word(element, word(each)) for each in drawn], packed)
        assert_same_lane(found, expected)
        form = Form(ops.Unpack(packed, random.randrange(count)), form.results, form.operands[:1])
        assert_same_lane(symbolic.unpack(found, packed, form.kind.index, element), *form.kind.run(form, [expected]))


def test_widening_a_float_keeps_its_number():
    for narrow in (each for each in ("f16", "bf16", *ops.NARROW_ELEMENTS, ops.SCALE) if family(each) == "float"):
        every = Lanes.of(from_bits(np.arange(2 ** width(narrow)), narrow))
        np.testing.assert_array_equal(
            numbers_of(scalars.apply("extf", [every], narrow, "f32").data), numbers_of(every.data)
        )


def as_number(number):
    size = z3.BitVecVal(blocks.size_of(number) if math.isfinite(number) else 0, 35)
    return blocks.Number(z3.BoolVal(bool(np.signbit(number))), size, z3.BoolVal(math.isfinite(number)), False)


def assert_same_number(found, number):
    assert holds(found.is_finite) == math.isfinite(number), number
    wanted = as_number(number)
    assert not math.isfinite(number) or holds(
        z3.And(found.size == wanted.size, found.is_negative == wanted.is_negative)
    ), number


@pytest.mark.parametrize("narrow", ops.NARROW_ELEMENTS)
def test_block_scaled_casts_agree_with_the_interpreter(narrow):
    random, unit, bits = Random(0), 64 if narrow == MXINT8 else 1, z3.BitVec("bits", width(narrow))
    table = blocks.decoded(narrow, bits, False)
    for _ in range(25):
        wide, drawn = random.choice(ops.WIDE_ELEMENTS), random.getrandbits(width(narrow))
        byte = random.choice((0, 1, 3, 8, 127, 130, 245, 254, 255))
        data, scale = Lanes.of(from_bits(np.full(32, drawn), narrow)), Lanes.of(from_bits([byte], ops.SCALE))
        lane = blocks.Number(*(z3.substitute(x, (bits, z3.BitVecVal(drawn, bits.size()))) for x in table[:3]), False)
        with np.errstate(all="ignore"):
            expected = block_scaled.dequantize(data, scale, narrow, wide)
        [found] = blocks.dequantized((lane,), blocks.Scale(z3.BitVecVal(byte, 8), False), wide).lanes
        assert_same_number(found, float(expected.data[0]))

        ceiling, power = block_scaled.CEILING[narrow], 2.0 ** random.choice((-140, -128, -3, 0, 100))
        largest = random.choice((ceiling, ceiling, ceiling * 0.99, ceiling * 1.01, 0.0, math.inf, 3.4e38 / power))
        other = -min(largest, ceiling) * random.choice((0, 1)) or random.randint(-64, 64) / 2 ** random.randint(6, 14)
        numbers = np.float32([largest * power, other * power] * 16)
        data, scale = block_scaled.quantize(Lanes.of(numbers), narrow)
        lanes = tuple(as_number(float(each)) for each in numbers[:2])
        block = blocks.quantized(lanes, narrow, as_number(float(abs(numbers).max())).size)
        assert holds(block.scale.byte == int(to_bits(scale.data, ops.SCALE)[0])), numbers[:2]
        for found, expected in zip(block.lanes, numbers_of(data.data) / unit, strict=False):
            assert_same_number(found, expected)


def test_words_are_equal_as_polynomials_only_if_they_are_equal():
    x, y = z3.BitVecs("x y", 32)
    halves = (z3.LShR(x, 16) * y << 16) + (x & 0xFFFF) * y
    assert rings.are_equal(halves, y * x) and not rings.are_equal(halves, y * (x & 0xFFFF))
    assert not rings.are_equal((z3.LShR(x, 16) * y << 16) + (x & 0xFFFE) * y, y * x)


def test_twins_agree_with_their_functions():
    random = Random(0)
    for function, arity in ((ops.is_inside, 4), (ops.padded_shape, 3)):
        for _ in range(300):
            lists = [tuple(random.choices(range(-1, 4), k=2)) for _ in range(arity)]
            assert meanings.TWINS[function](*lists) == (True, function(*lists)), lists


WITHOUT_A_MEANING = {
    "it is no value, or is opaque": (ops.Structure, ops.lifting.Lifting, ops.Hint, ops.Intrinsic, ops.AssumeMultiple),
    "its proofs have a case of their own": (
        *(ops.View, ops.Contraction, ops.Lanewise, ops.Contract, ops.DotGeneral, ops.SplitHalves),
        *(ops.Access, ops.ViewReshape, ops.ViewBitcast, ops.ViewSlice),
    ),
    "no rule that can be proved has it": (
        *(ops.Dense, ops.AveragePool, ops.JoinPair, ops.SplitPair, ops.TakeAlong),
        *(ops.ProgramId, ops.ProgramCount, ops.OffsetRange, ops.PointerLoad, ops.PointerWrite, ops.CompareAndSwap),
    ),
}
OPS = [kind for kind in KINDS.values() if kind.__module__.startswith(ops.__name__)]
MEANT = [kind for kind in OPS if kind in meanings.MEANINGS and kind is not ops.Identity and kind.memory == "none"]
# On indices their lanes are unknown functions, so only their types can be compared.
OPAQUE = (
    *(ops.Choose, ops.ShiftedProduct, ops.AddPointer, ops.Pack, ops.Unpack, ops.DynamicIota, ops.Iota),
    *(ops.FromBlockScaled, ops.ToBlockScaled, ops.Quantize, ops.Dequantize),
)


def test_each_op_has_a_meaning_or_a_reason():
    assert not [
        kind for kind in OPS if kind not in meanings.MEANINGS and not issubclass(kind, (*WITHOUT_A_MEANING.values(),))
    ]


@functools.cache
def instances(kind, count):
    sorts = {"i64": Int, "String": Text, "Ints": Ints}
    operands = [Value.variable(f"x{at}") for at in range(kind.arity)] + [Values.variable("rest")] * kind.variadic
    attributes = [sorts[sort].variable(name) for name, sort in schema.attribute_sorts(kind).items()]
    lhs = term(Value, kind, *operands, *attributes)
    found = [each.root for each in Search(Rewrite(lhs, lhs), Random(0)).at_random(count)]
    assert found
    return found


class Concrete(tensors.Typing):
    """Computes what the solver takes as unknown functions. The facts that meanings state about those are kept."""

    def apply(self, operation, element, source, *lanes):
        if operation in ("select", "cmpi_slt", "cmpi_sle", "cmpi_sgt", "cmpi_sge"):
            return super().apply(operation, element, source, *lanes)
        operation, element = (x if isinstance(x, str) else logic.name_in(x) for x in (operation, element))
        result = scalars.apply(operation, [lanes_of(np.array(x, object), source) for x in lanes], source, element)
        return lane_of(result, (), element)

    def accepts(self, operation, element, *operands):
        return True

    def is_finite(self, element, lane):
        return lane == POISON or bool(np.isfinite(self.number(element, lane)))

    def number(self, element, lane, zero=0):
        if lane == POISON:
            return POISON
        number, offset = (numbers_of(from_bits(np.uint64(each), element)) for each in (lane, zero))
        return (float if family(element) == "float" else int)(number - offset)

    def product(self, one, other):
        return POISON if POISON in (one, other) else one * other

    def sum(self, element, precision, start, extents, item):
        items = [*map(item, np.ndindex(extents)), start]
        return (
            POISON
            if POISON in items
            else lane_of(Lanes.of(from_bits(np.int64(bits_of(sum(items), element)), element)), (), element)
        )

    def fold(self, tag, extents, item, is_of_a_set=False):
        _, operation, element, start = tag
        items = list(map(item, np.ndindex(extents)))
        assert is_of_a_set == (operation in IDEMPOTENT)
        items = [start] * (start >= POISON) + (sorted(set(items)) if is_of_a_set else items)
        if not items or modifiers_of(operation) or start < POISON - 1:
            raise Undefined("the meaning leaves it open")
        return functools.reduce(functools.partial(self.apply, operation, element, element), items)

    def highest(self, extents, item, has_one):
        return max((height, lane) for is_there, lane, height in map(item, np.ndindex(extents)) if is_there)[1]


def lane_of(lanes, index, element):
    """Every NaN is one."""
    data = lanes.data[index]
    if lanes.poison[index] or element == "index":
        return POISON if lanes.poison[index] else int(data)
    is_nan = element in IEEE and np.isnan(numbers_of(data))
    return bits_of(math.nan, element) if is_nan else int(to_bits(np.asarray(data), element))


def lanes_of(numbers, element):
    bits = np.vectorize(lambda each: each % 2**64, otypes=[np.uint64])(numbers)
    return Lanes.of(from_bits(bits, element), np.asarray(numbers == POISON, bool))


def as_tensor(type, lanes):
    def at(index):
        if all(map(logic.is_known, index)):
            return lane_of(lanes, index, type.element) if tensors.inside(index, lanes.data.shape) else 0
        table = [lane_of(lanes, each, type.element) for each in np.ndindex(lanes.data.shape)]
        return logic.picked(table or [0], tensors.flat(index, lanes.data.shape))

    return tensors.Tensor(*type[:3], at, lanes.data.shape if type.container == "unranked" else None)


def meaning(kind, types, arrays):
    """The results, or None if the solver would call the op ill typed."""
    is_tensorial = isinstance(kind, ops.Tensorial)
    typing = Concrete(Path(), not is_tensorial, tensors.Setting(5, ("i8",), is_tensorial))
    operands = list(map(as_tensor, types, arrays))
    columns = [*operands[: kind.arity], *[operands[kind.arity :]] * kind.variadic, *kind.attributes.values()]
    try:
        found = meanings.MEANINGS[kind.__class__](typing, *columns)
    except tensors.Mistyped:
        return None, typing
    return found if holds(logic.all_of(typing.needs)) else None, typing


def drawn_for(kind, types, random, extents):
    def draw(place, type):
        shape = tuple(extents.setdefault(n, random.randint(2, 4)) if n < 0 else n for n in type.shape)
        options = special_bits(type.element)
        if type.element == "index" or (place >= kind.arity and isinstance(kind, ops.DynamicBox)):
            options = (1, 1, 1, 0, 0, 2, 2, 3, 4, -1)
        elif isinstance(kind, ops.Product | ops.Filter | ops.Convolution):  # so that each order of summing is exact
            options = [
                bits_of(x, type.element) for x in (0, 0, -0.0, 1, 2, -1, 3) * 4 + (math.inf,) * (type.element in IEEE)
            ]
        elif isinstance(kind, Rearrangement | ops.Positioned | ops.Tensorial | ops.Bitcast) and width(type.element) > 6:
            options = range(100)
        size = math.prod(shape)
        numbers = [POISON if random.random() < 0.1 / (size + 1) else random.choice(options) for _ in range(size)]
        return lanes_of(np.array(numbers, object).reshape(shape), type.element)

    arrays = [draw(*each) for each in enumerate(types)]
    if isinstance(kind, ops.ReshapeTo) and kind.shape and random.random() < 0.8:
        rest = arrays[0].data.size // math.prod(max(each, 1) for each in kind.shape)
        listed = [rest if at == (*kind.shape, -1).index(-1) else abs(n) for at, n in enumerate(kind.shape)]
        arrays[1] = lanes_of(np.array(listed, object), types[1].element)
    return arrays


def is_small(tree):
    types = [*(each.type for each in tree.operands), *tree.results]
    is_known = isinstance(tree.kind, ops.Tensorial) or all(type.is_static for type in types)
    return is_known and all(
        abs(type.size) <= 256 and (width(type.element) or isinstance(tree.kind, OPAQUE)) for type in types
    )


@pytest.mark.parametrize("kind", MEANT, ids=lambda kind: kind.name)
def test_types_agree_with_inference(kind):
    random, solver = Random(0), logic.Solver()
    for tree in filter(is_small, instances(kind, 16)):
        for is_damaged in (False, True, True):
            types = [each.type for each in tree.operands]
            if is_damaged and types and types[at := random.randrange(len(types))].shape:
                shape = list(types[at].shape)
                shape[random.randrange(len(shape))] = random.randint(1, 4)
                types[at] = types[at].with_shape(tuple(shape))
            arrays = [Lanes.of(np.ones(np.abs(type.shape).astype(int) % 257, int)) for type in types]
            try:
                expected = tree.kind.infer(tuple(types))[0]
            except IllTyped:
                assert meaning(tree.kind, types, arrays)[0] is None, (tree.kind, types)
                continue
            found, _ = meaning(tree.kind, types, arrays)
            assert found is not None, (tree.kind, types)
            container, element, shape = (found(0) if callable(found) else found)[:3]
            if not isinstance(tree.kind, ops.Tensorial) or expected.is_static:
                assert not solver.model(logic.negated(logic.same((container, element, shape), expected[:3])))


@pytest.mark.parametrize("kind", [each for each in MEANT if not issubclass(each, OPAQUE)], ids=lambda kind: kind.name)
def test_elements_are_as_in_the_interpreter(kind, monkeypatch):
    random, solver, compared, extents, unknown = Random(0), logic.Solver(), 0, {}, tensors.at_run_time
    monkeypatch.setattr(tensors, "at_run_time", lambda n: extents.get(n, n) if logic.is_known(n) else unknown(n))
    for tree in filter(is_small, instances(kind, 16) * (3 if issubclass(kind, ops.Partial) else 1)):
        types = tuple(each.type for each in tree.operands)
        arrays = drawn_for(tree.kind, types, random, extents)
        found, typing = meaning(tree.kind, types, arrays)
        is_defined = holds(logic.all_of(typing.demands))
        try:
            with np.errstate(all="ignore"):
                results = tree.kind.run(Form(tree.kind, types, tree.results), arrays)
        except Undefined:
            assert not is_defined or not isinstance(tree.kind, ops.Tensorial | ops.DynamicBox), (tree.kind, arrays)
            continue
        assert is_defined, (tree.kind, types)
        for at, (expected, type) in enumerate(zip(results[:2], tree.results, strict=False)):
            result, places = found(at) if callable(found) else found, list(np.ndindex(expected.data.shape))
            agree = [logic.same(result.extents, expected.data.shape)]
            with contextlib.suppress(Undefined), np.errstate(all="ignore"):
                for index in random.sample(places, min(len(places), 4)):
                    lane, wanted = result.at(index), lane_of(expected, index, type.element)
                    if isinstance(tree.kind, ops.Product | ops.Convolution) and type.element in IEEE:
                        lane, wanted = (
                            x * (x != 2 ** (width(type.element) - 1)) for x in (lane, wanted)
                        )  # as BLAS likes
                    if logic.is_known(lane) and lane != POISON and type.element in IEEE:
                        lane = lane_of(lanes_of(np.array(lane, object), type.element), (), type.element)
                    agree.append(logic.same(lane, wanted))
                    compared += 1
            facts = [*typing.path.assumed, *typing.definitions]
            assert solver.model(*facts), (tree.kind, types)
            assert not solver.model(*facts, logic.negated(logic.all_of(agree))), (tree.kind, types, agree)
    assert compared


@pytest.mark.parametrize(
    ("name", "guard"), [("transpose_fuses_with_split", "has_a_group"), ("pad_into_window", "not_empty")]
)
def test_a_rule_keeps_off_an_empty_value_on_which_its_right_side_has_no_type(name, guard):
    rule = eqsat.default_rules()[name]
    [stated] = rule.rewrites
    mutant = dataclasses.replace(stated, guards={k: v for k, v in stated.guards.items() if k != guard})
    suspects = []
    indexed.prove_indexed(indexed.Case, Sides(mutant), suspects.append, with_lanes=False, is_static=True)
    assert (
        guard in stated.guards
        and suspects
        and all(0 in each.types[key][0][2] for each in suspects for key in [*each.types][:1])
    )
