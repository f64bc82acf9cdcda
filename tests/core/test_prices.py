"""Nothing is priced by default: a kind, an operation or a step that a target does not name is an error."""

import pytest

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


@pytest.mark.parametrize("step", ["rotaet", "widen", "widen_", "widen_12", "wide_16", "alu_16", "spread_lane"])
def test_a_misspelled_step_is_an_error(step):
    with pytest.raises(Unpriced, match=step):
        steps.uses(step, "v5e")
