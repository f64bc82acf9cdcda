import dataclasses

import pytest

import eqsat
from eqsat.checking.firing import fire
from eqsat.checking.instances import Instance
from eqsat.checking.trees import Tree, function_of
from eqsat.egraph.rules import Rule, rewrite
from eqsat.egraph.values import Value
from eqsat.egraph.view_terms import View, view
from eqsat.ir import Type, ops
from eqsat.ir.sites import Want
from eqsat.ir.views import IndexMap, crossings
from eqsat.ir.views.maps import strided
from eqsat.proving.views import contracts, exhaustion

NAMES = {each.state.__name__: name for name, each in contracts.CONTRACTS.items()}


@pytest.mark.parametrize("name", sorted(NAMES.keys() - {"spread_operand", "resized", "settings"}))
def test_a_function_keeps_its_contract_on_the_smallest_maps(name):
    """`make prove` checks every one, up to the size that the verdicts claim."""
    assert exhaustion.check(NAMES[name], 4 if name in ("spread", "of_blocks", "widened") else 2)


def test_a_function_that_forgets_an_offset_breaks_its_contract():
    def after(outer, inner):
        return outer.after(dataclasses.replace(inner, offset=inner.offset - inner.least))

    with pytest.raises(exhaustion.Broken, match="a fact is false"):
        exhaustion.check(NAMES["after"], 2, after)


def test_two_windows_that_overlap_are_not_one_view():
    """It would seem to take all four elements, and so let a division run on the last."""
    first, overlapping, next_to = (strided((4,), (start,), (2,)) for start in (0, 1, 2))
    assert crossings.joined(first, overlapping, 0) is None
    assert crossings.joined(first, next_to, 0) == IndexMap.whole((4,))


def test_a_reduction_does_not_move_to_where_no_axis_remains():
    rule = eqsat.default_rules()["view_across_reduce_from"]

    def fired(source, shape):
        x = Tree(None, (Type("vector", "f32", source),))
        viewed = Tree.of(ops.View(IndexMap.whole(shape)), [x])
        root = Tree.of(ops.ReduceFrom("addf", (len(shape) - 1,), 0), [viewed])
        return fire(rule, rule.rewrites[0], [Instance(root, [x], function_of("f", [x], root), Want(), {}, 0)])

    assert not fired((8,), (1, 8))
    assert [case.complaint for case in fired((2, 8), (1, 2, 8))] == [""]


def test_a_proof_names_the_contracts_that_it_rests_on():
    proof = eqsat.prove_rule(eqsat.default_rules()["view_repeats_last"])
    assert proof and "given the contract of narrowed, spread, whole, not proved but checked" in proof.detail


def test_views_composed_the_wrong_way_round_are_refuted():
    x, inner, outer = Value.variable("x"), View.variable("inner"), View.variable("outer")
    backward = rewrite(view(view(x, inner), outer), to=view(x, inner @ outer))
    assert eqsat.prove_rule(Rule(lambda: backward)).verdict == "refuted"


def test_a_view_that_hides_a_division_by_zero_is_not_proved_harmless():
    [stated] = [
        each for each in eqsat.default_rules()["view_out_of_elementwise"].rewrites if "cannot_trap" in each.guards
    ][:1]
    mutant = dataclasses.replace(stated, guards={"same_shapes": stated.guards["same_shapes"]})
    assert not eqsat.prove_rule(Rule(lambda: mutant))
