import itertools

import numpy as np
import pytest
from checking.false_rules import false
from hypothesis import given, settings
from hypothesis import strategies as st

import eqsat
from eqsat import dsl
from eqsat.checking.rules import check_rule
from eqsat.dsl import Int, Ints, Premise, RuleSet, State, Value, Window, apply, refine, rewrite
from eqsat.rulesets.memory import apart


def rule(function):
    return RuleSet().rule(function)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("round_trip_is_exact", "result 0 at"),
        ("minus_one_is_the_last_lane", "is poison before"),
        ("tile_folds_beside_unknown_extent", "?x"),
        ("strided_store_keeps_its_base_index", "afterwards at"),
        ("tail_mask_with_or", "is False before and True after"),
        ("add_positive_zero", "is 0.0 before and -0.0 after"),
    ],
)
def test_refutes_the_faults_of_real_patches(name, reason):
    report = check_rule(false[name], instances=60)
    assert not report
    assert reason in str(report.counter_example)
    assert max(each.size for each in report.counter_example.inputs) <= (32 if name == "round_trip_is_exact" else 4)


def test_a_counter_example_is_small_mlir_that_shows_the_fault():
    found = check_rule(false["add_positive_zero"], instances=40).counter_example
    [x] = found.inputs
    before, after = (eqsat.evaluate(str(found), x, function=name)[0] for name in ("before", "after"))
    assert x.size == 1
    assert (np.signbit(before).item(), np.signbit(after).item()) == (False, True)


@settings(max_examples=1)
@given(st.just(false["add_positive_zero"]))
def test_a_rule_can_be_checked_inside_a_test_of_hypothesis(rule):
    assert check_rule(rule, instances=10).counter_example.inputs[0].size == 1


def test_a_users_rule_is_checked_and_then_used():
    @rule
    def double_by_adding(x: Value):
        return rewrite(apply("subi", apply("addi", x, x), x), to=x)

    assert check_rule(double_by_adding, instances=20).instances >= 20
    source = """func.func @f(%x: i32) -> i32 {
      %0 = arith.addi %x, %x : i32
      %1 = arith.subi %0, %x : i32
      return %1 : i32
    }"""
    assert "arith" not in eqsat.saturate(source, rules=[double_by_adding]).extract().mlir


def test_a_rule_that_cannot_fire_fails():
    @rule
    def impossible(x: Value, p: Ints):
        return rewrite(dsl.transpose(x, p), to=x).when(negative_rank=x.rank < 0)

    report = check_rule(impossible, instances=5)
    assert not report
    assert "never fired" in str(report)
    assert "no instance met the guard negative_rank" in str(report)


def test_one_bad_pair_of_bytes_is_found():
    @rule
    def almost_never_both(x: Value, y: Value):
        def has(value, bits):
            return apply("cmpi_eq", value, dsl.constant_like(value, bits), element="i1")

        never = apply("cmpi_ne", x, x, element="i1")
        lhs = apply("cmpi_ne", apply("xori", x, y), apply("xori", x, y), element="i1")
        return rewrite(lhs, to=apply("ori", never, apply("andi", has(x, 77), has(y, 91)))).when(
            bytes=x.element == "i8", same_shape=x.shape == y.shape
        )

    x, y = check_rule(almost_never_both, instances=10).counter_example.inputs
    assert (77, 91) in zip(x.flat, y.flat, strict=True)


def test_poison_may_become_a_value_only_one_way():
    def sides(x):
        return apply("subi", x, x), dsl.constant_like(x, 0)

    @rule
    def equal(x: Value):
        return rewrite(sides(x)[0], to=sides(x)[1])

    @rule
    def refined(x: Value):
        return refine(sides(x)[0], to=sides(x)[1])

    @rule
    def adds_a_flag(x: Value, y: Value):
        return refine(apply("addi", x, y), to=apply("addi nsw", x, y))

    assert "is poison before" in str(check_rule(equal, instances=20))
    assert check_rule(refined, instances=20)
    assert "and poison after" in str(check_rule(adds_a_flag, instances=20))


def test_new_undefined_behaviour_is_a_fault():
    @rule
    def divides_everything(x: Value, y: Value, starts: Ints, sizes: Ints):
        lhs = apply("divui", dsl.slice_(x, starts, sizes), dsl.slice_(y, starts, sizes))
        return rewrite(lhs, to=dsl.slice_(apply("divui", x, y), starts, sizes)).when(same=x.shape == y.shape)

    assert "only the right side is undefined" in str(check_rule(divides_everything, instances=40))


@pytest.mark.parametrize(
    "seems_apart",
    [
        lambda one, other, here, there: (one.shape == other.shape) & (one.element == other.element),
        lambda one, other, here, there: one.element != other.element,
        lambda one, other, here, there: (one.element == other.element) & apart(here, there),
    ],
    ids=["whole", "across types", "in part"],
)
def test_buffers_may_alias(seems_apart):
    @rule
    def ignores_other_buffers(state: State, x: Value, one: Value, other: Value, here: Window, there: Window):
        lhs = dsl.load(dsl.store(state, x, one, here), other, there)
        return rewrite(lhs, to=dsl.load(state, other, there)).when(
            differ=one != other,
            static=(here.scales + there.scales).all(lambda scale: scale == 0),
            seems_apart=seems_apart(one, other, here, there),
        )

    found = check_rule(ignores_other_buffers, instances=100).counter_example
    assert "memory" in str(found)
    assert any(np.shares_memory(*pair) for pair in itertools.combinations(found.inputs, 2))
    before, after = (eqsat.evaluate(found.mlir, *found.inputs, function=name)[0] for name in ("before", "after"))
    assert before.tobytes() != after.tobytes() or "poison" in found.reason


def test_an_ill_typed_right_side_is_a_fault():
    @rule
    def always_the_first_axis(x: Value, y: Value, axis: Int):
        return rewrite(dsl.concat(x, y, axis), to=dsl.concat(x, y, 0)).when(differ=x.shape.drop(1) != y.shape.drop(1))

    assert "the right side is ill-typed" in str(check_rule(always_the_first_axis, instances=20))


def test_a_rule_holds_under_its_assumption_and_must_need_it():
    def assuming(premise, bits):
        @rule
        def add_zero(x: Value):
            lhs = apply("addf", x, dsl.constant_like(x, bits))
            return refine(lhs, to=x, numerics="fast", assuming=premise).when(is_f32=x.element == "f32")

        return check_rule(add_zero, instances=10)

    nonzero = Premise("x is not zero", lambda numbers, element: numbers != 0)
    assert assuming(nonzero, 0)
    assert assuming(Premise("x is finite", lambda numbers, element: np.isfinite(numbers)), 0).counter_example
    assert "held even without assuming that x is not zero" in str(assuming(nonzero, 2**31))


def test_only_rules_are_checked():
    with pytest.raises(eqsat.EqsatError, match="takes a rule"):
        check_rule(lambda x: x)


def test_a_number_is_matched_in_each_element_type_that_holds_it():
    def twice(number):
        @rule
        def doubles(x: Value):
            return rewrite(apply("mulf", x, dsl.number_like(x, number)), to=apply("addf", x, x))

        return check_rule(doubles, instances=10)

    assert twice(2)
    assert twice(3).counter_example


@pytest.mark.parametrize(
    ("source", "first", "middle", "last"), [("f64", "truncf", "f32", "f16"), ("i64", "sitofp", "f64", "f32")]
)
def test_rounding_twice_is_not_rounding_once(source, first, middle, last):
    @rule
    def rounds_once(x: Value):
        lhs = dsl.cast("truncf", dsl.cast(first, x, middle), last)
        return rewrite(lhs, to=dsl.cast(first, x, last)).when(is_wide=x.element == source)

    assert check_rule(rounds_once, instances=5).counter_example


@pytest.mark.parametrize(
    ("lhs", "message"),
    [
        (lambda x: apply("arith.addf", x, x), "there is no operation 'arith.addf'; the nearest are addf"),
        (lambda x: apply("addf", x), "addf takes 2 operands, not 1"),
        (lambda x: apply("cmpf_olt", x, x), "cmpf_olt changes the element type"),
    ],
)
def test_a_slip_in_naming_an_operation_is_explained(lhs, message):
    @rule
    def slips(x: Value):
        return rewrite(lhs(x), to=x)

    assert message in str(check_rule(slips))


def test_saturating_with_an_unknown_operation_is_an_error():
    @rule
    def misspelled(x: Value):
        return rewrite(apply("addf", x, x), to=apply("mul", x, dsl.number_like(x, 2)))

    with pytest.raises(eqsat.EqsatError, match="rule misspelled: there is no operation 'mul'"):
        eqsat.optimize(eqsat.trace(lambda x: x + x, "vector<4xf32>"), rules=[misspelled])


def test_minus_one_is_all_ones_in_any_type():
    @rule
    def all_ones(x: Value):
        return rewrite(apply("andi", x, dsl.constant_like(x, -1)), to=x)

    source = """func.func @f(%x: i8) -> i8 {
      %0 = arith.constant -1 : i8
      %1 = arith.andi %x, %0 : i8
      return %1 : i8
    }"""
    assert "andi" not in eqsat.optimize(source, rules=[all_ones]).mlir
