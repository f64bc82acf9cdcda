"""A made-up accelerator with 16 lanes, which cannot transpose bytes. Try it with:

eqsat opt examples/quantized_block.mlir --rules examples/tiny.py --target tiny
"""

import math

import eqsat
from eqsat.dsl import Ints, RuleSet, Value, cast, rewrite, transpose


def cycles(op):
    if op.name == "tosa.reshape" or not op.results:
        return 0
    result = op.results[0]
    row = (result.shape or (1,))[-1] or 16  # an unknown extent is None
    vectors = result.size / row * math.ceil(row / 16)
    if op.name == "tosa.matmul":
        return vectors * op.operands[0].size / result.size * row
    return vectors * (8 if op.name == "tosa.transpose" else 1)


def is_legal(op):
    return not (op.name == "tosa.transpose" and op.results[0].element == "i8")


tiny = eqsat.Target("tiny", cost=cycles, legal=is_legal)
rules = RuleSet("tiny")


@rules.rule
def transpose_bytes_widened(x: Value, p: Ints):
    """The last resort, for a transpose that neither cancels nor moves to a wider type."""
    widened = cast("trunci", transpose(cast("extsi", x, "i16"), p), "i8")
    return rewrite(transpose(x, p), to=widened).when(bytes=x.element == "i8").even_if_dynamic()
