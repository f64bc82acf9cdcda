"""The interpreter against LLVM's own lowering and JIT, on vector, arith and math."""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from oracles import one_op

from eqsat import mlir
from eqsat.ir import Block, Program, ops
from eqsat.ir.elements import from_bits, to_bits, width

DIALECTS = frozenset({"func", "vector", "arith", "math", "memref", "ub"})
KINDS = [
    *(ops.Splat, ops.Broadcast, ops.ShapeCast, ops.Transpose, ops.Slice, ops.InsertSlice, ops.Shuffle, ops.Choose),
    *(ops.Extract, ops.Insert, ops.Bitcast, ops.ReduceAway, ops.ReduceInto),
]
PASSES = [
    "func.func(lower-vector-multi-reduction,arith-expand)",
    "convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm",
    "reconcile-unrealized-casts",
]

MISCOMPILED = [
    ops.Ternary("fma", "f16"),  # x86 rounds it twice, through f32
    ops.Unary("fptoui", "i4"),  # a lane that is out of range spills into its neighbour
]

OPT, RUNNER = (shutil.which(f"{name}-22") or shutil.which(name) for name in ("mlir-opt", "mlir-runner"))
pytestmark = pytest.mark.skipif(not (OPT and RUNNER), reason="needs mlir-opt and mlir-runner")


def caller(at, sample):
    """Passes the inputs by their bits, and prints those of the result."""
    lines, types = [], [each.type for each in sample.function.blocks[0].arguments]
    for slot, (type, lanes) in enumerate(zip(types, sample.drawn, strict=True)):
        integers, flat = type.with_element(f"i{width(type.element)}"), f"vector<{type.size}xi{width(type.element)}>"
        listed = to_bits(lanes.data, type.element).reshape(-1).tolist()
        lines += [
            f"%flat{slot} = arith.constant dense<{listed}> : {flat}",
            f"%bits{slot} = vector.shape_cast %flat{slot} : {flat} to {integers}"
            if type.is_shaped
            else f"%bits{slot} = vector.extract %flat{slot}[0] : {integers} from {flat}",
            f"%x{slot} = arith.bitcast %bits{slot} : {integers} to {type}",
        ]
    result = sample.op.form.result
    integers, flat = result.with_element(f"i{width(result.element)}"), f"vector<{result.size}xi{width(result.element)}>"
    words = f"vector<{result.size}xi64>"
    arguments = ", ".join(f"%x{slot}" for slot in range(len(types)))
    lines += [
        f"%y = func.call @f{at}({arguments}) : ({', '.join(map(str, types))}) -> {result}",
        f"%bits = arith.bitcast %y : {result} to {integers}",
        f"%flat = vector.{'shape_cast' if result.is_shaped else 'broadcast'} %bits : {integers} to {flat}",
        f"%words = arith.{'bitcast' if flat == words else 'extui'} %flat : {flat} to {words}",
        f"%out = memref.alloca() : memref<{result.size}xi64>",
        "%zero = arith.constant 0 : index",
        f"vector.store %words, %out[%zero] : memref<{result.size}xi64>, {words}",
        f"%any = memref.cast %out : memref<{result.size}xi64> to memref<*xi64>",
        "func.call @printMemrefI64(%any) : (memref<*xi64>) -> ()",
    ]
    return "\n".join([f"func.func @call{at}() {{", *lines, "return\n}"])


def disagreements(samples):
    # LLVM cannot lower a shuffle that makes a whole row poison.
    samples = [each for each in samples if -1 not in getattr(each.op.kind, "mask", ()) or each.op.form.result.rank == 1]
    functions = tuple(replace(each.function, kind=ops.Function(f"f{at}")) for at, each in enumerate(samples))
    calls = "".join(f"func.call @call{at}() : () -> ()\n" for at in range(len(samples)))
    text = "\n".join(
        [
            mlir.write(Program(Block((), functions), DIALECTS)).strip().removesuffix("}"),
            *(caller(at, each) for at, each in enumerate(samples)),
            "func.func private @printMemrefI64(memref<*xi64>) attributes {llvm.emit_c_interface}",
            f"func.func @main() {{\n{calls}return\n}}\n}}",
        ]
    )
    libraries = Path(RUNNER).resolve().parents[1] / "lib"
    shared = ",".join(str(next(libraries.glob(f"libmlir_{name}_utils.*"))) for name in ("runner", "c_runner"))
    for command in (
        [OPT, f"--pass-pipeline=builtin.module({','.join(PASSES)})"],
        [RUNNER, "--entry-point-result=void", f"--shared-libs={shared}"],
    ):
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr[:2000]
        text = done.stdout
    printed = [np.array(each.split(","), np.int64) for each in re.findall(r"data = \s*\[([^\]]*)\]", text)]
    results = (from_bits(bits, each.op.form.result.element) for each, bits in zip(samples, printed, strict=True))
    pairs = zip(samples, results, strict=True)
    return "\n".join(found for each, result in pairs if (found := each.disagreement([result])))


def test_layout_ops_and_reductions():
    assert disagreements(one_op.others(KINDS, DIALECTS, ["i32", "f32", "i8"], 3)) == ""


@pytest.mark.soak
def test_many_layout_ops_and_reductions():
    assert disagreements(one_op.others(KINDS, DIALECTS, ["i32", "f32", "i8", "i16", "f64"], 20)) == ""


@pytest.mark.soak
def test_every_elementwise_op():
    samples = one_op.elementwise("vector", DIALECTS, ["f64", "f32", "f16", "i64", "i32", "i16", "i8", "i4", "i1"])
    samples = [each for each in samples if each.op.kind not in MISCOMPILED]
    assert len(samples) > 400
    assert disagreements(samples) == ""
