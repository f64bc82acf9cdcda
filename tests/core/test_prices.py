"""Nothing is priced by default: a kind, an operation or a step that a target does not name is an error."""

import itertools

import pytest

import eqsat
from eqsat.extract import generic
from eqsat.extract.target import Unpriced
from eqsat.extract.targets import TARGETS
from eqsat.extract.tpu import arithmetic, lowering, steps
from eqsat.ir import KINDS, Form, Kind, Type, ops
from eqsat.ir.operations import OPERATIONS

# The others are terms that only an e-graph holds.
IN_PROGRAMS = [
    kind
    for kind in KINDS.values()
    if kind.__module__.startswith("eqsat.ir.ops.")
    and not issubclass(kind, ops.lifting.Lifting | ops.View | ops.Contraction)
]


@pytest.mark.parametrize("priced", [generic.PRICED, lowering.PRICED], ids=["generic", "tpu"])
def test_every_kind_has_a_price(priced):
    assert [kind.name for kind in IN_PROGRAMS if not issubclass(kind, priced)] == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_kind_without_a_price_is_an_error(target):
    class Novel(Kind, abstract=True):  # so that it is not registered
        name = "novel"

    vector = Type("vector", "f32", (8, 128))
    with pytest.raises(Unpriced, match="no price for novel"):
        TARGETS[target].usage(Form(Novel(), (vector,), (vector,)))


def test_every_operation_but_the_casts_has_a_step_on_a_tpu():
    assert arithmetic._STEP_OF.keys() == {name for name, each in OPERATIONS.items() if each.gives in ("same", "i1")}
    assert all(steps.uses(step, "v5e") for step in arithmetic._STEP_OF.values())


@pytest.mark.parametrize("target", ["generic", "tpu-v5e", "xla-cpu"])
def test_a_cast_between_any_two_families_has_a_price(target):
    pytest.importorskip("jaxlib")
    types = [f"tensor<8x128x{element}>" for element in ("f32", "f8E5M2", "i32", "i1", "ui8", "ui32")]
    source = "".join(
        f"func.func @f{at}(%x: {a}) -> {b} {{ %0 = stablehlo.convert %x : ({a}) -> {b} return %0 : {b} }}"
        for at, (a, b) in enumerate(itertools.permutations(types, 2))
    )
    assert eqsat.optimize(source, target, limits=eqsat.Limits(iterations=0)).cost_before > 0


@pytest.mark.parametrize("step", ["rotaet", "widen", "widen_", "widen_12", "wide_16", "alu_16", "spread_lane"])
def test_a_misspelled_step_is_an_error(step):
    with pytest.raises(Unpriced, match=step):
        steps.uses(step, "v5e")
