"""Equalities that benchmarks/discover.py lists unless the rules derive them."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
import discover

TRUE = {
    "integers": [
        "addi(addi(x, y), z) = addi(addi(z, y), x)",
        "xori(not(x), minus_one) = x",
        "muli(x, minus_one) = subi(zero, x)",
        "andi(not(x), x) = zero",
    ],
    "floats": ["mulf(negf(x), y) = mulf(mulf(x, y), minus_one)", "ceil(floor(x)) = floor(x)"],
    "integer reductions": [
        "addi_over0(reverse0(x)) = addi_over0(x)",
        "maxsi_over0(concat0(x, y)) = maxsi(maxsi_over0(y), maxsi_over0(x))",
        "addi_over0(addi_over1(x)) = addi_over1(addi_over0(x))",
    ],
    "float reductions": ["addf_over0(concat1(x, y)) = concat1(addf_over0(x), addf_over0(y))"],
}
FALSE = {
    "floats": ["addf(addf(x, y), z) = addf(x, addf(y, z))"],
    "float reductions": [
        "addf_over0(reverse0(x)) = addf_over0(x)",
        "addf_over0(concat0(x, y)) = addf(addf_over0(x), addf_over0(y))",
        "addf_over0(addf_over1(x)) = addf_over1(addf_over0(x))",
    ],
}


def pairs(table):
    for name, equalities in table.items():
        domain = discover.DOMAINS[name]
        words = [*domain.words, *discover.lanewise("f32", 2, "addf")]
        names = {{"0": "zero", "-1": "minus_one"}.get(x.text, x.text): x for x, _ in discover.leaves(domain)}
        names |= {word.name: lambda *xs, word=word: discover.applied(word, xs) for word in words}
        names["not_"] = names.get("not")
        for text in equalities:
            yield tuple(eval(side, names) for side in text.replace("not(", "not_(").split(" = "))


def test_the_true_ones_are_derived_and_sums_of_floats_keep_their_order():
    false = list(pairs(FALSE))
    assert list(discover.underived([*pairs(TRUE), *false])) == false


@pytest.mark.parametrize(("name", "is_equal"), [("maximumf", True), ("addf", False)])
def test_the_inputs_tell_an_order_of_rounding_apart(name, is_equal):
    domain = discover.Domain("f32", [(1, 4)] * 3, (), discover.lanewise("f32", 2, name))
    found = {frozenset((one.text, other.text)) for one, other in discover.equalities(domain)}
    assert {f"{name}(x, y)", f"{name}(y, x)"} in found
    assert ({f"{name}({name}(x, y), z)", f"{name}(x, {name}(y, z))"} in found) == is_equal
