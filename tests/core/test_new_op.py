"""A new op is one declaration: its type, meaning, term, e-graph table and random instances all come from it."""

import subprocess
import sys

# Kinds are registered for good, so this runs in a process of its own.
SCRIPT = '''
import numpy as np

from eqsat.checking.rules import check_rule
from eqsat.dsl import Int, RuleSet, Value, reverse, rewrite
from eqsat.egraph.values import term_of
from eqsat.ir.errors import require
from eqsat.ir.kind import Rearrangement


class Stutter(Rearrangement):
    """Each element of `axis`, so many times in a row."""

    times: int
    axis: int

    def infer(self, operands):
        (x,) = operands
        require(x.is_shaped and x.is_static and 0 <= self.axis < x.rank and self.times > 0, "out of range")
        return (x.with_shape(tuple(n * self.times if at == self.axis else n for at, n in enumerate(x.shape))),)

    def move(self, form, x):
        return np.repeat(x, self.times, self.axis)


stutter, rules = term_of(Stutter), RuleSet("stutters")


@rules.rule
def reversed_last(x: Value, times: Int, axis: Int):
    """Runs of equal elements read the same backwards."""
    return rewrite(stutter(reverse(x, axis), times, axis), to=reverse(stutter(x, times=times, axis=axis), axis))


@rules.rule
def never_reversed(x: Value, times: Int, axis: Int):
    """False."""
    return rewrite(stutter(reverse(x, axis), times, axis), to=stutter(x, times, axis))


true, false = (check_rule(rule, instances=20) for rule in rules)
assert true and true.instances >= 20, str(true)
assert false.counter_example, str(false)
'''


def test_rules_about_a_new_op_fire_and_are_checked():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
