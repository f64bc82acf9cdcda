"""Whole e-graphs of random programs, and every target's extraction from them. `make soak` runs many more."""

import functools

import pytest
from checking.false_rules import false

import eqsat
from eqsat.checking.programs import FLAVOURS
from eqsat.checking.soaking import Pass, Soak
from eqsat.extract.targets import TARGETS
from eqsat.ir import Form, Type, ops


@functools.cache
def soak_of(flavour):
    if flavour in ("tpu", "triton", "stablehlo"):
        pytest.importorskip("jaxlib")
    return Soak(flavour, eqsat.default_rules())


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_every_member_of_every_class_and_every_extraction_agree(flavour):
    soak = soak_of(flavour)
    faults = soak.faults(range(15), Pass(list(TARGETS)))
    assert not faults, f"{faults[0].reason}\n{faults[0].mlir}"
    assert soak.counts["nodes compared"] > 15


def test_the_programs_share_values_and_have_memory_and_regions():
    bodies = [soak_of("vector").sample(seed).function.blocks[0] for seed in range(150)]
    found = [op for body in bodies for op in body.walk()]
    assert {ops.Load, ops.Store, ops.For, ops.If, ops.Shuffle} <= {type(op.kind) for op in found}
    assert any(isinstance(inner.kind, ops.Store) for op in found for block in op.blocks for inner in block.ops)
    results, uses = {each for op in found for each in op.results}, [each for op in found for each in op.operands]
    assert sum(uses.count(each) > 1 for each in results) > 30


def test_triton_programs_move_pointers_and_use_them():
    found = {type(op.kind) for seed in range(40) for op in soak_of("triton").sample(seed).function.blocks[0].walk()}
    assert {ops.AddPointer, ops.PointerLoad, ops.PointerStore} <= found


@pytest.mark.soak
def test_stablehlo_programs_have_its_own_ops_and_control_flow():
    soak = soak_of("stablehlo")
    text = "".join(soak.generator.text(soak.sample(seed).function) for seed in range(120))
    assert all(f"stablehlo.{name}" in text for name in ("while", "if", "case", "dot_general", "reduce", "pad"))
    assert "scf." not in text and "arith." not in text


def test_a_false_rule_is_caught_and_named():
    rules = eqsat.dsl.RuleSet.of([false["minus_one_is_the_last_lane"], false["add_positive_zero"]])
    [fault] = Soak("vector", rules).faults(range(300), Pass(["generic"]))
    assert "two members of a class differ" in fault.reason
    assert any(f"{rule.name} is at fault" in fault.reason for rule in rules)
    assert len(fault.seeds) == 1


def test_mosaic_packs_no_vector_without_axes():
    spells, words = soak_of("tpu").generator.spells, Type("vector", "i32")
    for kind, count in ((ops.Unpack("i16", 0), 1), (ops.Pack("i16"), 2)):
        assert not spells(Form(kind, (words,) * count, (words,)))
        assert spells(Form(kind, (words.with_shape((8,)),) * count, (words.with_shape((8,)),)))


def test_a_transpose_without_axes_has_a_cost_on_a_tpu():
    source = """func.func @f(%x: vector<i8>) -> vector<i32> {
      %0 = arith.extsi %x : vector<i8> to vector<i32>
      %1 = vector.transpose %0, [] : vector<i32> to vector<i32>
      return %1 : vector<i32>
    }"""
    assert eqsat.optimize(source, "tpu-v5e").cost_before > 0
