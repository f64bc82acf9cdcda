"""Small Mosaic kernels as text, and a check that an optimized one stores the same bits."""

import re

import numpy as np

import eqsat
from eqsat.ir.elements import ELEMENTS

CHIPS = ("tpu-v4", "tpu-v5e", "tpu-v5p", "tpu-v6e", "tpu-v7x")


def buffer(type):
    return f"memref<{type}, #tpu.memory_space<vmem>>"


def _corner(type):
    return ", ".join(["%c0"] * len(re.findall(r"\d+x", type)))


def module(buffers, body):
    arguments = ", ".join(f"%b{index}: {buffer(type)}" for index, type in enumerate(buffers))
    attributes = "dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64"
    return f"""func.func @kernel({arguments}) attributes {{{attributes}, tpu.core_type = #tpu.core_type<tc>}} {{
      %c0 = arith.constant 0 : index
      {body}
      return
    }}"""


def kernel(inputs, output, body):
    """Loads each input whole as %x0, %x1 …, and stores %y."""
    loads = [
        f"%x{index} = vector.load %b{index}[{_corner(type)}] : {buffer(type)}, vector<{type}>"
        for index, type in enumerate(inputs)
    ]
    place = f"%b{len(inputs)}[{_corner(output)}]"
    store = f"tpu.vector_store {place}, %y <strides = []> : {buffer(output)}, vector<{output}>,"
    return module([*inputs, output], "\n".join([*loads, body, store]))


def reshape(source, result):
    return kernel([source], result, f"%y = vector.shape_cast %x0 : vector<{source}> to vector<{result}>")


def select_head(heads, element, head=1, tokens=64, lanes=128):
    whole, one, result = (f"{tokens}x{middle}{lanes}x{element}" for middle in (f"{heads}x", "1x", ""))
    box = f"offsets = [0, {head}, 0], sizes = [{tokens}, 1, {lanes}], strides = [1, 1, 1]"
    body = f"""%one = vector.extract_strided_slice %x0 {box} : vector<{whole}> to vector<{one}>
      %y = vector.shape_cast %one : vector<{one}> to vector<{result}>"""
    return kernel([whole], result, body)


def _stored(text):
    program, rng = eqsat.parse(text), np.random.default_rng(0)
    types = [argument.type for argument in program.functions["kernel"].blocks[0].arguments]
    buffers = [rng.uniform(-99, 99, type.shape).astype(ELEMENTS[type.element].dtype) for type in types]
    eqsat.evaluate(program, *buffers)
    return [each.tobytes() for each in buffers]


def optimized(text, target="tpu-v5e"):
    """The optimized text, which has been read back and gives the same bits."""
    output = eqsat.optimize(text, target).mlir
    assert _stored(output) == _stored(text)
    return output
