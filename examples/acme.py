"""An op of a made-up dialect, with rules that build it and match it. Try it with:

eqsat opt examples/bias_relu.mlir --rules examples/acme.py --check
"""

import numpy as np

from eqsat.dsl import Int, RuleSet, Value, apply, declare, number_like, rewrite


def integers(x, y, *, floor):
    return x if x == y and x.element == "i32" else None


@declare("acme.add_max", result=integers)
def add_max(x, y, *, floor: np.int32):
    return np.maximum(x + y, floor)


rules = RuleSet("acme")


@rules.rule
def add_and_relu_fuse(x: Value, y: Value):
    """One instruction adds, and clips from below."""
    total = apply("addi", x, y)
    return rewrite(apply("maxsi", total, number_like(total, 0)), to=add_max(x, y, floor=0))


@rules.rule
def relu_after_floor_is_idle(x: Value, y: Value, floor: Int):
    """Nothing negative is left to clip."""
    clipped = add_max(x, y, floor=floor)
    return rewrite(apply("maxsi", clipped, number_like(clipped, 0)), to=clipped).when(not_negative=floor >= 0)
