import dataclasses
import subprocess
import sys

import pytest
from checking.false_rules import false

import eqsat
from eqsat.cli import main
from eqsat.dsl import Int, Ints, RuleSet, Value, apply, constant_like, reverse, rewrite, slice_, transpose
from eqsat.egraph.analysis import known
from eqsat.egraph.rules import Rule, refine
from eqsat.proving import logic, rewrites, stored

mine = RuleSet("mine")


@mine.rule
def reversals_cancel(x: Value, axis: Int):
    return rewrite(reverse(reverse(x, axis), axis), to=x)


@mine.rule
def a_long_slice_is_everything(x: Value, starts: Ints, sizes: Ints):
    lhs = slice_(x, starts, sizes)
    return rewrite(lhs, to=slice_(x, [0], sizes)).when(
        is_flat=x.rank == 1, at_the_start=(starts[0] == 0) | (x.shape[0] > 1000)
    )


@mine.rule
def nothing_meets_this(x: Value, p: Ints):
    return rewrite(transpose(x, p), to=x).when(longer=p.length > x.rank)


@mine.rule
def one_number_has_known_bits(x: Value):
    lhs = apply("absi", x)
    return refine(lhs, to=constant_like(lhs, known(lhs).ones)).when(one_number=known(lhs).least == known(lhs).most)


def stating(stated):
    return Rule(lambda: stated)


def test_a_proof_says_what_it_covers():
    proof = eqsat.prove_rule(reversals_cancel)
    assert proof and proof.detail == "ranks and lists up to 3; all known extents; any element type"


@pytest.mark.parametrize("name", [rule.name for rule in false])
def test_a_false_rule_is_refuted_with_a_program(name):
    proof = eqsat.prove_rule(false[name])
    assert proof.verdict == "refuted" and "@before" in proof.counter_example.mlir


def test_a_rule_that_is_false_only_for_a_long_axis_is_refuted():
    [argument] = eqsat.prove_rule(a_long_slice_is_everything).counter_example.inputs
    assert argument.shape[0] > 1000


def test_guards_that_nothing_meets_are_an_error(monkeypatch):
    monkeypatch.setattr("eqsat.checking.rules._LAST_RESORT", 40)
    with pytest.raises(eqsat.EqsatError, match="nothing meets"):
        eqsat.prove_rule(nothing_meets_this)


def test_a_range_of_one_number_does_not_give_its_known_bits():
    assert not eqsat.prove_rule(one_number_has_known_bits)


@pytest.mark.parametrize("name", ["extensions_compose", "insert_of_everything"])
def test_a_rule_without_one_of_its_guards_is_not_proved(name):
    rule = eqsat.default_rules()[name]
    [stated] = rule.rewrites
    assert eqsat.prove_rule(rule) and stated.guards
    for dropped in stated.guards:
        mutant = dataclasses.replace(stated, guards={k: v for k, v in stated.guards.items() if k != dropped})
        assert not eqsat.prove_rule(stating(mutant))


def test_the_command_fails_if_a_proved_rule_stops_being_so(monkeypatch, capsys):
    arguments = ["check-rules", "--prove", "--only", "truncations_compose", "fold_layout"]
    assert main(arguments) == 0
    assert "1 of 2 rules are proved" in capsys.readouterr().out
    monkeypatch.setattr(stored, "verdicts", lambda: {"fold_layout": stored.Stored("", "proved", "")})
    assert main(arguments) == 1


def test_a_changed_rule_has_no_stored_verdict(monkeypatch):
    rule, other = (eqsat.default_rules()[name] for name in ("truncations_compose", "extensions_compose"))
    for source, is_kept in ((rule, True), (other, False)):
        entry = stored.Stored(stored.fingerprint(source), "proved", "")
        monkeypatch.setattr(stored, "verdicts", lambda entry=entry: {rule.name: entry})
        assert (stored.verdict_on(rule) is not None) == is_kept


def test_z3_is_loaded_only_for_a_proof():
    program = "import sys, eqsat, eqsat.cli.reference; eqsat.prove_rule; assert 'z3' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("name", ["splat_into_broadcasting_op", "select_by_known_condition"])
def test_a_built_in_rule_is_proved(name):
    assert eqsat.prove_rule(eqsat.default_rules()[name])


def test_a_rule_with_an_assumption_is_unknown():
    x, y = Value.variable("x"), Value.variable("y")
    swapped = refine(apply("subf", x, y), to=apply("subf", y, x), numerics="fast", assuming="rounding may differ")
    assert eqsat.prove_rule(stating(swapped)).verdict == "unknown"


def test_bounds_that_only_the_right_side_reads_are_loaded():
    lhs = apply("andi", Value.variable("x"), Value.variable("y"))
    assert eqsat.prove_rule(stating(refine(lhs, to=constant_like(lhs, known(lhs).ones)))).verdict == "refuted"


def test_a_proof_that_runs_out_of_steps_is_tried_again_for_longer(monkeypatch):
    allowed, prove = [], rewrites.prove_rewrite

    def short_at_first(rule, rewrite):
        allowed.append(logic.Solver()._effort)
        if len(allowed) == 1:
            raise logic.OutOfSteps
        return prove(rule, rewrite)

    monkeypatch.setattr(rewrites, "prove_rewrite", short_at_first)
    assert eqsat.prove_rule(eqsat.default_rules()["concat_of_one_or_two"])
    assert allowed[1] > allowed[0] == allowed[2]
