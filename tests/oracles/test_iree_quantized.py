"""Convolutions, pools, rescale and table against IREE."""

import numpy as np
import pytest
from iree.compiler import compile_str, ir, passmanager
from oracles import one_op
from oracles.test_iree import TOSA, disagreements
from shorthand import tosa

import eqsat
from eqsat.egraph.premises import Premise
from eqsat.ir import ops

SLIDING = [ops.Conv, ops.DepthwiseConv, ops.MaxPool, ops.AveragePool]
MODERATE = Premise("sums stay finite", lambda numbers, _: (abs(numbers) >= 2.0**-8) & (abs(numbers) <= 128))


def sliding(count):
    samples = []
    for element in ("f32", "i8"):

        def takes(op, element=element):
            # IREE fails to compile a reduction that ignores NaNs.
            is_busy = op.results[0].type.size > 3 and any(op.kind.before + op.kind.after)
            return op.operands[0].type.element == element and is_busy and getattr(op.kind, "operation", "") != "maxnumf"

        found = one_op.others(SLIDING, TOSA, ["f32", "i8", "i32"], count, lambda _: [MODERATE], takes)
        samples += [each._replace(is_exact=element == "i8") for each in found]
    return samples


def test_one_convolution_and_pool_of_each_kind():
    assert disagreements(sliding(1)) == ""


@pytest.mark.soak
def test_convolutions_and_pools():
    assert disagreements(sliding(8)) == ""


def rescale(source, result, multiplier, shift, zeros=(0, 0), rounding="SINGLE_ROUND", unsigned=(False, False)):
    channels, wide = np.size(shift), np.max(multiplier) >= 2**15
    flags = {
        "scale32": wide,
        "per_channel": channels > 1,
        "input_unsigned": unsigned[0],
        "output_unsigned": unsigned[1],
    }
    attributes = ", ".join(f"{name} = {str(flag).lower()}" for name, flag in flags.items())
    constants = f"{multiplier}:{channels}xi{32 if wide else 16}, {shift}:{channels}xi8"
    constants += f", {zeros[0]}:1x{source}, {zeros[1]}:1x{result}"
    line = f"%y = tosa.rescale %x, {constants} {{{attributes}, rounding_mode = {rounding}}} -> 512x2x{result}"
    return tosa(f"%x: 512x2x{source}", line, "%y")


LANE_BY_LANE = [
    rescale("i32", "i8", 1518500250, 38, (0, -5)),
    rescale("i32", "i16", [1073741824, 1900000001], [32, 33], rounding="DOUBLE_ROUND"),
    rescale("i8", "i32", 23170, 12, (-7, 0)),
    rescale("i8", "i8", 1073741824, 30, (-128, 3), unsigned=(True, False)),
    rescale("i8", "i8", 1500000000, 30, (9, -128), unsigned=(False, True)),
    tosa("%x: 1024xi8, %t: 256xi8", "%y = tosa.table %x, %t -> 1024xi8", "%y"),
    tosa("%x: 1024xi16, %t: 513xi16", "%y = tosa.table %x, %t -> 1024xi32", "%y"),
]


def test_rescale_and_table():
    runtime = pytest.importorskip("iree.runtime")
    runtime._binding.disable_leak_checker()
    text = "\n".join(each.replace("@f(", f"@f{at}(") for at, each in enumerate(LANE_BY_LANE))
    with ir.Context():  # lowered first, since IREE's own pipeline refuses the extension that double rounding needs
        lowered = ir.Module.parse(text)
        passes = "builtin.module(func.func(tosa-to-linalg, tosa-to-arith{include-apply-rescale=true}))"
        passmanager.PassManager.parse(passes).run(lowered.operation)
        text = str(lowered)
    flags = ["--iree-llvmcpu-target-cpu=generic", "--mlir-disable-threading"]
    compiled = compile_str(text, target_backends=["llvm-cpu"], input_type="tosa", extra_args=flags)
    module, random = runtime.load_vm_flatbuffer(compiled, driver="local-sync"), np.random.default_rng(0)
    for at, source in enumerate(LANE_BY_LANE):
        types = [each.type for each in eqsat.parse(source).functions["f"].blocks[0].arguments]
        arrays = [random.integers(-16000, 16000, each.shape).astype(f"int{each.element[1:]}") for each in types]
        [ours] = eqsat.evaluate(source, *arrays)
        assert not np.ma.is_masked(ours) and len(np.unique(ours)) > 100, source
        np.testing.assert_array_equal(ours, module[f"f{at}"](*arrays).to_host(), source)
