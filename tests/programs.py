"""Helpers for tests that optimize a program and compare it with the original."""

import re

import numpy as np

import eqsat
from eqsat.ir import check_types
from eqsat.ir.elements import ELEMENTS


def op_names(mlir):
    """The ops of a function's text in order, without constants and structure."""
    names = re.findall(r'^\s*(?:%[^=\n]+ = )?"?(\w+\.[\w.]+)', mlir, re.MULTILINE)
    return [name for name in names if not re.search(r"const|^func\.|yield", name)]


def random_arguments(program, seed=0):
    random = np.random.default_rng(seed)
    [function] = program.functions.values()
    types = [argument.type for argument in function.blocks[0].arguments]
    small = {"i1": (0, 2), "index": (0, 2)}
    return [
        np.asarray(random.integers(*small.get(type.element, (1, 100)), type.shape)).astype(ELEMENTS[type.element].dtype)
        for type in types
    ]


def assert_same_behaviour(before, after, arguments=None, alias=()):
    """Compares results and buffers. `alias` lists pairs of arguments that are one buffer."""
    before, after = eqsat.parse(before), eqsat.parse(after)
    for seed in range(1 if arguments else 4):
        outcomes = []
        for program in (before, after):
            arrays = [np.array(each) for each in arguments or random_arguments(before, seed)]
            for first, second in alias:
                arrays[second] = arrays[first]
            outcomes.append([each.tobytes() for each in [*eqsat.evaluate(program, *arrays), *arrays]])
        assert outcomes[0] == outcomes[1]


def optimized(source, *options, **keywords):
    """The optimized text, once it has been read back and has behaved as the source does."""
    result = eqsat.optimize(source, *options, **keywords)
    check_types(result.program.body)
    assert result.cost_after <= result.cost_before
    assert_same_behaviour(source, result.mlir)
    return result.mlir
