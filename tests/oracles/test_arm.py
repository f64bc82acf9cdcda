"""The interpreter against Arm's TOSA reference model, whose tools come with `tosa-tools`."""

import itertools
import json
import shutil
import subprocess

import numpy as np
import pytest

import eqsat
from eqsat.checking import inputs
from eqsat.ir import ops
from eqsat.ir.elements import ELEMENTS, MXINT8, from_bits, numbers_of, to_bits, width
from eqsat.mlir import builds

BLOCKS = 1024
pytestmark = [
    pytest.mark.soak,
    pytest.mark.skipif(not shutil.which("tosa_reference_model"), reason="needs tosa-tools on the PATH"),
]
each_format = pytest.mark.parametrize(
    ("narrow", "wide"), list(itertools.product(ops.NARROW_ELEMENTS, ops.WIDE_ELEMENTS))
)


def reference(folder, text, arguments, results):
    """`arguments` are arrays with their elements; `results` are elements with their shapes."""
    generic = builds.parse(text).module.operation.get_asm(print_generic_op_form=True)
    subprocess.run(
        ["tosa-translate", "--serialize", "-o", "graph.tosa"], input=generic.encode(), cwd=folder, check=True
    )
    for at, (array, element) in enumerate(arguments):
        np.save(folder / f"in{at}.npy", packed(array, element))
    description = {"tosa_file": "graph.tosa"}
    for side, word, count in (("ifm", "Input", len(arguments)), ("ofm", "Output", len(results))):
        description[f"{side}_name"] = [f"Tosa{word}_{at}" for at in range(count)]
        description[f"{side}_file"] = [f"{word[:-3].lower()}{at}.npy" for at in range(count)]
    (folder / "test.json").write_text(json.dumps(description))
    subprocess.run(["tosa_reference_model", "--test_desc", "./test.json"], cwd=folder, check=True)
    return [unpacked(folder / f"out{at}.npy", *result) for at, result in enumerate(results)]


def packed(array, element):
    if width(element) >= 8 and element not in ("f8E5M2", MXINT8):  # those two go as plain bytes
        return array
    digits = (to_bits(array, element).reshape(-1, 1) >> np.arange(width(element), dtype=np.uint64)) & 1
    return np.packbits(digits.astype(np.uint8), bitorder="little").reshape(BLOCKS, -1)


def unpacked(path, element, shape):
    count = int(np.prod(shape)) * width(element)
    digits = np.unpackbits(np.frombuffer(path.read_bytes()[-count // 8 :], np.uint8), bitorder="little")
    bits = digits.reshape(-1, width(element)).astype(np.uint64) << np.arange(width(element), dtype=np.uint64)
    return from_bits(bits.sum(-1), element).reshape(shape)


def types(narrow, wide):
    data, scales = f"tensor<{BLOCKS}x32x{narrow}>", f"tensor<{BLOCKS}x1x{ops.SCALE}>"
    return f"{data}, {scales}", data, scales, f"tensor<{BLOCKS}x32x{wide}>"


@each_format
def test_quantizing(tmp_path, narrow, wide):
    both, _, _, values = types(narrow, wide)
    text = f"""func.func @main(%x: {values}) -> ({both}) {{
      %d, %s = tosa.cast_to_block_scaled %x {{block_size = BLOCK_SIZE_32}} : ({values}) -> ({both})
      return %d, %s : {both}
    }}"""
    generator = np.random.default_rng(0)
    # Few significant bits, so that many elements are ties and many blocks peak exactly where the scale steps.
    numbers = generator.integers(-256, 256, (BLOCKS, 32)) * (
        generator.random((BLOCKS, 32)) < generator.random((BLOCKS, 1))
    )
    with np.errstate(over="ignore"):
        x = np.ldexp(numbers, generator.integers(-150, 121, (BLOCKS, 1))).astype(ELEMENTS[wide].dtype)
    x[:128, 5] = inputs.draw(generator, wide, (128,), "biting")
    data, scales = eqsat.evaluate(text, x)
    theirs = reference(tmp_path, text, [(x, wide)], [(narrow, data.shape), (ops.SCALE, scales.shape)])
    np.testing.assert_array_equal(to_bits(scales, ops.SCALE), to_bits(theirs[1], ops.SCALE))
    means_something = to_bits(scales, ops.SCALE)[:, 0] != 255
    np.testing.assert_array_equal(to_bits(data, narrow)[means_something], to_bits(theirs[0], narrow)[means_something])


@each_format
def test_dequantizing(tmp_path, narrow, wide):
    both, data_type, scales_type, values = types(narrow, wide)
    text = f"""func.func @main(%d: {data_type}, %s: {scales_type}) -> {values} {{
      %x = tosa.cast_from_block_scaled %d, %s {{block_size = BLOCK_SIZE_32}} : ({both}) -> {values}
      return %x : {values}
    }}"""
    data = from_bits(np.random.default_rng(0).integers(0, 256, (BLOCKS, 32)), narrow)
    scales = from_bits(np.arange(BLOCKS).reshape(BLOCKS, 1), ops.SCALE)
    [ours] = eqsat.evaluate(text, data, scales)
    [theirs] = reference(tmp_path, text, [(data, narrow), (scales, ops.SCALE)], [(wide, ours.shape)])
    is_nan = np.isnan(numbers_of(ours))
    np.testing.assert_array_equal(is_nan, np.isnan(numbers_of(theirs)))
    np.testing.assert_array_equal(to_bits(ours, wide)[~is_nan], to_bits(theirs, wide)[~is_nan])


SPECIAL = [0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan, 2.0**-140]
NAN_MODES = ["nan_mode = PROPAGATE", "nan_mode = IGNORE"]


def both(folder, op, x, shape):
    given, made = (f"tensor<{'x'.join(map(str, each))}xf32>" for each in (x.shape, shape))
    text = f"""func.func @main(%x: {given}) -> {made} {{
      %y = {op} : ({given}) -> {made}
      return %y : {made}
    }}"""
    return *eqsat.evaluate(text, x), *reference(folder, text, [(x, "f32")], [("f32", shape)])


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_sum_starts_from_positive_zero(tmp_path, count):
    x = np.array(list(itertools.product(SPECIAL, repeat=count)), np.float32)
    ours, theirs = both(tmp_path, "tosa.reduce_sum %x {axis = 1 : i32}", x, (len(x), 1))
    np.testing.assert_array_equal(ours, theirs)
    assert not np.signbit([ours[ours == 0], theirs[ours == 0]]).any()


# In the next two, the specification allows a zero of either sign.
@pytest.mark.parametrize("mode", NAN_MODES)
@pytest.mark.parametrize("name", ["reduce_max", "reduce_min"])
@pytest.mark.parametrize("count", [1, 2])
def test_extremes(tmp_path, name, mode, count):
    x = np.array(list(itertools.product(SPECIAL, repeat=count)), np.float32)
    np.testing.assert_array_equal(*both(tmp_path, f"tosa.{name} %x {{axis = 1 : i32, {mode}}}", x, (len(x), 1)))


@pytest.mark.parametrize("mode", NAN_MODES)
def test_clamps(tmp_path, mode):
    x = np.array(SPECIAL, np.float32)
    op = f"tosa.clamp %x {{min_val = -0.5 : f32, max_val = 0.5 : f32, {mode}}}"
    np.testing.assert_array_equal(*both(tmp_path, op, x, x.shape))
