"""The interpreter against LLVM's own lowering and JIT, on vector, arith and math."""

import math
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from oracles import one_op

from eqsat import mlir
from eqsat.ir import Block, Program, Type, ops
from eqsat.ir.elements import from_bits, to_bits, width
from eqsat.mlir.windows import accessed

DIALECTS = frozenset({"func", "vector", "arith", "math", "memref", "ub"})
KINDS = [
    *(ops.Splat, ops.Broadcast, ops.ShapeCast, ops.Transpose, ops.Slice, ops.InsertSlice, ops.Shuffle, ops.Choose),
    *(ops.Extract, ops.Insert, ops.Bitcast, ops.ReduceAway, ops.ReduceInto),
]
ACCESSES = [ops.Load, ops.Store, ops.MaskedLoad, ops.MaskedStore]
PASSES = [
    "func.func(lower-vector-multi-reduction)",
    "convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-vector-to-llvm,convert-arith-to-llvm,convert-to-llvm",
    "reconcile-unrealized-casts",
]

MISCOMPILED = [
    ops.Ternary("fma", "f16"),  # x86 rounds it twice, through f32
    ops.Ternary("fma", "bf16"),  # and here it rounds the product
    ops.Unary("fptoui", "i4"),  # a lane that is out of range spills into its neighbour
]

# x86's own bf16 conversions flush subnormals, and LLVM 22 aborts on some masked accesses with AVX-512.
FEATURES = "-avx512f,-avxneconvert"

OPT, RUNNER = (shutil.which(f"{name}-22") or shutil.which(name) for name in ("mlir-opt", "mlir-runner"))
if os.environ.get("EQSAT_REQUIRE_LLVM") and not (OPT and RUNNER):
    pytest.fail("mlir-opt and mlir-runner are missing: install Debian's mlir-22-tools", pytrace=False)
pytestmark = pytest.mark.skipif(not (OPT and RUNNER), reason="needs mlir-opt and mlir-runner")


def keeps(kind):
    """Given both zeros, maxnumf and minnumf may give either."""
    return [one_op.NOT_MINUS_ZERO] if getattr(kind, "operation", "").endswith("numf") else []


def is_rounded_twice(form):
    """On x86, an integer too wide for an f32 goes through one on its way to bf16."""
    is_conversion = form.kind in (ops.Unary("sitofp", "bf16"), ops.Unary("uitofp", "bf16"))
    return is_conversion and width(form.operands[0].element) > 24


def given(name, type, lanes):
    """Lines that make `%{name}` from its bits. A buffer is a view of the flat `%{name}_memory`."""
    if type.element == "index":
        return [f"%{name} = arith.constant {int(lanes.data)} : index"]
    flat = Type("vector", type.element, (type.size,))
    integers, listed = flat.with_element(f"i{width(type.element)}"), to_bits(lanes.data, type.element).reshape(-1)
    lines = [
        f"%{name}_bits = arith.constant dense<{listed.tolist()}> : {integers}",
        f"%{name}_flat = arith.bitcast %{name}_bits : {integers} to {flat}",
    ]
    if type.container == "memref":
        memory = flat._replace(container="memref")
        strides = [math.prod(type.shape[axis + 1 :]) for axis in range(type.rank)]
        layout = f"offset: [0], sizes: {list(type.shape)}, strides: {strides}"
        return [
            *lines,
            f"%{name}_memory = memref.alloca() : {memory}",
            f"vector.store %{name}_flat, %{name}_memory[%zero] : {memory}, {flat}",
            f"%{name} = memref.reinterpret_cast %{name}_memory to {layout} : {memory} to {type}",
        ]
    if type.is_shaped:
        return [*lines, f"%{name} = vector.shape_cast %{name}_flat : {flat} to {type}"]
    return [*lines, f"%{name} = vector.extract %{name}_flat[0] : {type} from {flat}"]


def printing(name, type):
    """Lines that print the bits of `%{name}`."""
    flat = Type("vector", type.element, (type.size,))
    integers, words = flat.with_element(f"i{width(type.element)}"), flat.with_element("i64")
    out = words._replace(container="memref")
    return [
        f"%{name}_all = vector.load %{name}_memory[%zero] : {flat._replace(container='memref')}, {flat}"
        if type.container == "memref"
        else f"%{name}_all = vector.{'shape_cast' if type.is_shaped else 'broadcast'} %{name} : {type} to {flat}",
        f"%{name}_integers = arith.bitcast %{name}_all : {flat} to {integers}",
        f"%{name}_words = arith.{'bitcast' if integers == words else 'extui'} %{name}_integers : {integers} to {words}",
        f"%{name}_out = memref.alloca() : {out}",
        f"vector.store %{name}_words, %{name}_out[%zero] : {out}, {words}",
        f"%{name}_any = memref.cast %{name}_out : {out} to memref<*xi64>",
        f"func.call @printMemrefI64(%{name}_any) : (memref<*xi64>) -> ()",
    ]


def outputs(sample):
    """The result, if there is one, and then each buffer: by name, with its type."""
    arguments = enumerate(each.type for each in sample.function.blocks[0].arguments)
    buffers = {f"x{slot}": type for slot, type in arguments if type.container == "memref"}
    return dict(zip("y", sample.op.form.results, strict=False)) | buffers


def caller(at, sample):
    types, results = [each.type for each in sample.function.blocks[0].arguments], sample.op.form.results
    lines = ["%zero = arith.constant 0 : index"]
    for slot, (type, lanes) in enumerate(zip(types, sample.drawn, strict=True)):
        lines += given(f"x{slot}", type, lanes)
    arguments = ", ".join(f"%x{slot}" for slot in range(len(types)))
    signature = " -> ".join(f"({', '.join(map(str, each))})" for each in (types, results))
    lines.append(f"{'%y = ' * len(results)}func.call @f{at}({arguments}) : {signature}")
    lines += [line for name, type in outputs(sample).items() for line in printing(name, type)]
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
        [RUNNER, "--entry-point-result=void", f"--shared-libs={shared}", f"--mattr={FEATURES}"],
    ):
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr[:2000]
        text = done.stdout
    printed = (np.array(each.split(","), np.int64) for each in re.findall(r"data = \s*\[([^\]]*)\]", text))
    results = [[from_bits(next(printed), type.element) for type in outputs(each).values()] for each in samples]
    pairs = zip(samples, results, strict=True)
    return "\n".join(found for each, arrays in pairs if (found := each.disagreement(arrays)))


def test_layout_ops_and_reductions():
    assert disagreements(one_op.others(KINDS, DIALECTS, ["i32", "f32", "i8"], 3)) == ""


@pytest.mark.soak
def test_many_layout_ops_and_reductions():
    assert disagreements(one_op.others(KINDS, DIALECTS, ["i32", "f32", "i8", "i16", "f64"], 20)) == ""


@pytest.mark.soak
def test_every_elementwise_op():
    samples = one_op.elementwise(
        "vector", DIALECTS, ["f64", "f32", "f16", "bf16", "i64", "i32", "i16", "i8", "i4", "i1"], keeps
    )
    samples = [each for each in samples if each.op.kind not in MISCOMPILED and not is_rounded_twice(each.op.form)]
    assert len(samples) > 400
    assert disagreements(samples) == ""


@pytest.mark.soak
def test_loads_and_stores():
    def is_one_row(op):  # LLVM lowers no others
        value = accessed(op.form)
        return value.rank <= 1 and value.size == op.kind.sizes[-1]

    samples = one_op.others(ACCESSES, DIALECTS, ["i32", "f32", "i8", "bf16"], 20, takes=is_one_row)
    assert len(samples) > 60
    assert disagreements(samples) == ""
