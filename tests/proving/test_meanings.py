"""What an op means to the solver is what it means in NumPy."""

from random import Random

import numpy as np
import pytest
import z3

from eqsat.checking.instances import Search
from eqsat.checking.trees import Tree
from eqsat.egraph import schema
from eqsat.egraph.expressions import Int, Ints, Text
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.terms import Value, Values, term
from eqsat.ir import IllTyped, ops, scalars
from eqsat.ir.elements import from_bits, numbers_of, special_bits, to_bits, width
from eqsat.ir.errors import Undefined
from eqsat.ir.kind import Form, Rearrangement
from eqsat.ir.lanes import Lanes
from eqsat.ir.operations import name_of
from eqsat.ir.signatures import signatures
from eqsat.proving import logic, meanings
from eqsat.proving import scalars as symbolic
from eqsat.proving import tensors as layout
from eqsat.proving.lanewise import ELEMENTS
from eqsat.proving.paths import Path
from eqsat.proving.sides import spellings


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


MOVING = [
    kind
    for kind in meanings.MEANINGS
    if issubclass(kind, Rearrangement | ops.Shuffle | ops.Insert | ops.Deinterleave | ops.ToElements)
    and kind is not ops.Identity
]
COMPUTING = [ops.Binary, ops.Ternary, ops.Choose, ops.ShiftedProduct, ops.FromBlockScaled, ops.Iota, ops.AddPointer]


def instances(kind, count):
    sorts = {"i64": Int, "String": Text, "Ints": Ints}
    operands = [Value.variable(f"x{at}") for at in range(kind.arity)] + [Values.variable("rest")] * kind.variadic
    attributes = [sorts[sort].variable(name) for name, sort in schema.attribute_sorts(kind).items()]
    lhs = term(Value, kind, *operands, *attributes)
    found = [each.root for each in Search(Rewrite(lhs, lhs), Random(0)).at_random(count)]
    assert found
    return found


def meaning(kind, types, arrays):
    """The results, or None if the solver would call the op ill-typed."""

    def reader(array):
        return lambda index: z3.Select(array, layout.flat(index, array.extents))

    operands = []
    for type, lanes in zip(types, arrays, strict=True):
        table = z3.K(z3.IntSort(), z3.IntVal(-5))
        for at, number in enumerate(lanes.data.flat if lanes else ()):
            table = z3.Store(table, at, int(number))
        table.extents = type.shape
        operands.append(layout.Tensor(type.container, type.element, type.shape, reader(table)))
    typing = layout.Typing(Path(), is_static=True)
    columns = [*operands[: kind.arity], *[operands[kind.arity :]] * kind.variadic, *kind.attributes.values()]
    try:
        return meanings.MEANINGS[kind.__class__](typing, *columns), typing
    except layout.Mistyped:
        return None, typing


@pytest.mark.parametrize("kind", MOVING + COMPUTING, ids=lambda kind: kind.name)
def test_types_agree_with_inference(kind):
    random = Random(0)
    for tree in instances(kind, 25):
        for is_damaged in (False, True, True):
            types = [each.type for each in tree.operands]
            if is_damaged and types and types[at := random.randrange(len(types))].shape:
                shape = list(types[at].shape)
                shape[random.randrange(len(shape))] = random.randint(1, 4)
                types[at] = types[at].with_shape(tuple(shape))
            if not all(type.is_static for type in (*types, *tree.results)):
                continue
            found, _ = meaning(tree.kind, types, [None] * len(types))
            try:
                expected = tree.kind.infer(tuple(types))[0]
            except IllTyped:
                assert found is None, (tree.kind, types)
            else:
                assert found is not None, (tree.kind, types)
                assert (found(0) if callable(found) else found)[:3] == expected[:3]


@pytest.mark.parametrize("kind", MOVING, ids=lambda kind: kind.name)
def test_elements_move_as_in_the_interpreter(kind):
    random, solver, compared = Random(0), logic.Solver(), 0
    for tree in instances(kind, 12):
        types = [each.type for each in tree.operands]
        if not all(type.is_static and 0 < type.size <= 48 for type in (*types, *tree.results)):
            continue
        arrays = [Lanes.of(100 * at + np.arange(x.size).reshape(x.shape)) for at, x in enumerate(types)]
        if issubclass(kind, ops.Extract | ops.Insert):
            arrays[kind.arity :] = [Lanes.of(np.int64(random.randint(-1, 2))) for _ in types[kind.arity :]]
        found, typing = meaning(tree.kind, types, arrays)
        results = Tree.of(tree.kind, tree.operands).results
        for at, expected in enumerate(tree.kind.run(Form(tree.kind, tuple(types), results), arrays)[:3]):
            for index in random.choices(list(np.ndindex(expected.data.shape)), k=3):
                lane = (found(at) if callable(found) else found).at(index)
                wanted = layout.POISON if expected.poison[index] else int(expected.data[index])
                assert solver.model(*typing.definitions, lane == wanted), (tree.kind, types, index)
                assert not solver.model(*typing.definitions, lane != wanted), (tree.kind, types, index)
                compared += 1
    assert compared
