"""The interpreter, the reader and the writer against XLA's CPU back end, one StableHLO op at a time."""

from dataclasses import replace

import pytest
from oracles import one_op
from xla import run_in_xla

from eqsat import mlir
from eqsat.checking.running import Runner
from eqsat.egraph.premises import Premise
from eqsat.ir import Block, Op, Program, ops
from eqsat.ir.elements import numbers_of
from eqsat.ir.operations import IDEMPOTENT

DIALECTS = frozenset({"func", "stablehlo", "chlo"})
KINDS = [
    *(ops.ShapeCast, ops.Transpose, ops.Broadcast, ops.BroadcastInDim, ops.Slice, ops.StridedSlice, ops.Reverse),
    *(ops.ReverseAxes, ops.Concat, ops.ConcatAll, ops.Pad, ops.PadBetween, ops.InsertSlice, ops.DynamicSlice),
    *(ops.DynamicUpdate, ops.Iota, ops.Reduce, ops.ReduceWith, ops.DotGeneral, ops.Convolution),
]
NOT_ON_CPU = [ops.Ternary("fma", "bf16"), ops.Ternary("fma", "f16")]
SMALLEST_NORMAL = 2.0**-126
NORMAL = Premise("XLA flushes subnormals", lambda numbers, _: ~((numbers != 0) & (abs(numbers) < SMALLEST_NORMAL)))


def keeps(kind):
    return [NORMAL]


def as_one_function(samples):
    """XLA takes long to start, so all samples are compiled at once."""
    bodies = [each.function.blocks[0] for each in samples]
    results = tuple(value for body in bodies for value in body.ops[-1].operands)
    steps = (*(op for body in bodies for op in body.ops[:-1]), Op(ops.Return(), results, ()))
    body = Block(tuple(value for body in bodies for value in body.arguments), steps)
    function = replace(samples[0].function, kind=ops.Function("main"), regions=((body,),))
    return mlir.write(Program(Block((), (function,)), DIALECTS))


def without_subnormal_results(sample):
    [expected] = sample.expected
    numbers = numbers_of(expected.data)
    tiny = (numbers != 0) & (abs(numbers) < SMALLEST_NORMAL)
    return sample._replace(expected=[expected._replace(poison=expected.poison | tiny)])


def disagreements(samples):
    """Of XLA on what we wrote, and of our own interpreter on what it reads back."""
    text, drawn = as_one_function(samples), [lanes for each in samples for lanes in each.drawn]
    runner = Runner()
    read_back = [each.lanes.data for each in runner.outputs(mlir.read(text).functions["main"], drawn)]
    assert not runner.stood_in
    found = zip(samples, run_in_xla(text, [each.data for each in drawn]), read_back, strict=True)
    complaints = (without_subnormal_results(each).disagreement([one]) for each, *both in found for one in both)
    return "\n".join(filter(None, complaints))


def is_rounded_twice(op):
    """XLA goes through f32."""
    return (op.operands[0].type.element, op.results[0].type.element) == ("f64", "bf16")


def elementwise(elements):
    samples = one_op.elementwise("tensor", DIALECTS, elements, keeps)
    return [each for each in samples if each.op.kind not in NOT_ON_CPU and not is_rounded_twice(each.op)]


def has_one_meaning(op):
    """XLA takes a reduction's start to be neutral: it may use it twice, or on a single element not at all."""
    if not isinstance(op.kind, ops.ReduceWith):
        return True
    return op.kind.operation in IDEMPOTENT and op.operands[0].type.size > op.results[0].type.size


def test_elementwise_ops():
    samples = elementwise(["f32", "i32", "ui32", "i1"])
    assert len(samples) > 120
    assert disagreements(samples) == ""


def test_ops_along_axes():
    assert disagreements(one_op.others(KINDS, DIALECTS, ["i32", "f32"], 3, keeps, has_one_meaning)) == ""


@pytest.mark.soak
def test_elementwise_ops_on_other_elements():
    assert disagreements(elementwise(["f64", "f16", "bf16", "i64", "i16", "i8", "ui8", "ui16", "i1"])) == ""


@pytest.mark.soak
def test_many_ops_along_axes():
    assert disagreements(one_op.others(KINDS, DIALECTS, ["i32", "f32", "i8"], 40, keeps, has_one_meaning)) == ""
