"""The interpreter against Arm's TOSA reference model, on block-scaled casts. Its tools come with `tosa-tools`."""

import json
import shutil
import subprocess

import numpy as np
import pytest

import eqsat
from eqsat.checking import inputs
from eqsat.ir import ops
from eqsat.ir.elements import ELEMENTS, MXINT8, from_bits, to_bits, width
from eqsat.mlir import builds

BLOCKS = 1024
pytestmark = [
    pytest.mark.soak,
    pytest.mark.skipif(not shutil.which("tosa_reference_model"), reason="needs tosa-tools on the PATH"),
    pytest.mark.parametrize("wide", ops.WIDE_ELEMENTS),
    pytest.mark.parametrize("narrow", ops.NARROW_ELEMENTS),
]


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
    is_nan = np.isnan(inputs.numbers_of(ours))
    np.testing.assert_array_equal(is_nan, np.isnan(inputs.numbers_of(theirs)))
    np.testing.assert_array_equal(to_bits(ours, wide)[~is_nan], to_bits(theirs, wide)[~is_nan])
