"""Interactions, misses and alternatives, on rule sets small enough to work out on paper."""

import numpy as np
import pytest

import eqsat
from eqsat import explore
from eqsat.dsl import Ints, Rewrite, RuleSet, Value, apply, count_up, rewrite, shape_cast, tile, transpose
from eqsat.pipeline import pieces

MATRIX = "tensor<4x8xf32>"


def only(*names):
    return [eqsat.default_rules()[name] for name in names]


@pytest.fixture(scope="module")
def biased():
    program = eqsat.trace(lambda x, y: x.T.T + np.tile(y, (4, 1)), MATRIX, "tensor<1x8xf32>")
    names = "views_compose", "broadcast_into_broadcasting_op", "view_is_operand", "neighbouring_views_join"
    return eqsat.optimize(program, rules=only(*names))


def test_a_rule_enables_those_that_match_what_it_made(biased):
    pairs = {(each.enabler, each.rule) for each in explore.interactions(biased)}
    assert {
        ("layout_is_view", "views_compose"),
        ("layout_is_view", "view_is_one_op"),
        ("view_is_one_op", "broadcast_into_broadcasting_op"),
    } == pairs


def test_a_rule_that_only_merges_enables_too():
    program = eqsat.trace(lambda x: -(-x).reshape(4, 8), MATRIX)
    result = eqsat.optimize(program, rules=only("view_is_operand", "unary_twice"))
    assert ("view_is_operand", "unary_twice", 1) in list(explore.interactions(result))


def test_activity_has_each_rule_in_each_iteration():
    program = eqsat.trace(lambda x: np.exp(np.abs(x)).T, MATRIX)
    result = eqsat.optimize(program, rules=[transpose_into_exp, transpose_into_abs])
    work = {(each.rule, each.iteration): each for each in explore.activity(result, by="nodes")}
    assert work["transpose_into_exp", 1][2:4] == (1, 2)
    assert ("transpose_into_abs", 1) not in work
    assert work["transpose_into_abs", 2].nodes == 2


def test_activity_counts_the_rules_that_go_first(biased):
    nodes = {each.rule: each.nodes for each in explore.activity(biased, by="nodes") if each.iteration == 1}
    assert nodes == {"layout_is_view": 3, "views_compose": 0, "view_is_one_op": 1, "broadcast_into_broadcasting_op": 1}


def test_ablation_gives_the_cost_lost(biased):
    lost = {each.rule: round(each.lost) for each in explore.ablation(biased)}
    assert lost == {
        "layout_is_view": 96,
        "views_compose": 64,
        "view_is_one_op": 32,
        "broadcast_into_broadcasting_op": 32,
    }


def test_why_not_names_the_guard_and_the_match(biased):
    [miss] = explore.why_not(biased, "view_is_operand")
    assert miss.failed_guards == ("moves_nothing",)
    assert miss.variables == {"x": "%0 : 8x4xf32", "permutation": "[1, 0]"}


def test_why_not_says_which_op_is_missing(biased):
    [miss] = explore.why_not(biased, tiles_twice)
    assert miss.reason == "The rule needs %arg1 to be a tile, and it is given."
    assert "has no concat" in explore.why_not(biased, "neighbouring_views_join").text()
    assert "the derivation of the result uses it" in explore.why_not(biased, "views_compose").text()


mine = RuleSet()


@mine.rule
def transpose_into_exp(x: Value, p: Ints) -> Rewrite:
    return rewrite(transpose(apply("exp", x), p), to=apply("exp", transpose(x, p)))


@mine.rule
def transpose_into_abs(x: Value, p: Ints) -> Rewrite:
    return rewrite(transpose(apply("absf", x), p), to=apply("absf", transpose(x, p)))


@mine.rule
def tiles_twice(x: Value, multiples: Ints) -> Rewrite:
    return rewrite(tile(tile(x, multiples), multiples), to=tile(x, multiples.map(lambda each: each * each)))


@mine.rule
def two_guards(x: Value, p: Ints) -> Rewrite:
    return rewrite(transpose(x, p), to=transpose(x, p)).when(is_matrix=x.rank == 2, is_square=x.shape[0] == x.shape[1])


@mine.rule
def out_of_range(x: Value, p: Ints) -> Rewrite:
    return rewrite(transpose(x, p), to=shape_cast(x, [p[7]]))


@mine.rule
def doubled(x: Value) -> Rewrite:
    return rewrite(apply("addf", x, x, element="f32"), to=x)


@mine.rule
def one_false_side(x: Value, p: Ints) -> Rewrite:
    return rewrite(transpose(x, p), to=transpose(x, p)).when(is_bytes=(x.rank == 2) & (x.element == "i8"))


@mine.rule
def computed_attribute(x: Value) -> Rewrite:
    return rewrite(transpose(x, count_up(x.rank)), to=x)


@mine.rule
def needs_a_neighbour(x: Value, p: Ints) -> Rewrite:
    return rewrite(transpose(x, p), to=transpose(x, p)).beside(tile(x, p))


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (two_guards, "It fails the guard is_square: x.shape[0] == x.shape[1]. Here x.shape[0] is 4, x.shape[1] is 8."),
        (out_of_range, "the right side's arithmetic fails: p[7] has no value, as p is [1, 0]."),
        (doubled, "uses x twice, and %arg0 is not known to equal %arg1."),
        (one_false_side, "Here x.element is f32."),
        (
            computed_attribute,
            "The transpose has permutation [1, 0], and the rule needs range(len(x.shape)), which is [0, 1]",
        ),
        (needs_a_neighbour, "there is no tile(x, p) beside them"),
        (eqsat.default_rules()["view_into_elementwise"], "The rule needs"),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_why_not_judges_a_rule_that_the_saturation_lacked(rule, reason):
    result = eqsat.optimize(eqsat.trace(lambda x, y: (x.T, x + y), MATRIX, MATRIX), rules=[])
    view = explore.why_not(result, rule)
    assert "not among the rules" in view.text()
    assert reason in view[0].reason


def test_why_not_sees_limits_numerics_and_unknown_extents():
    program = eqsat.trace(lambda x: x.T.T + 0, MATRIX)
    stopped = eqsat.optimize(program, limits=eqsat.Limits(iterations=0))
    assert (
        "would fire here. Saturation stopped at its iteration-limit" in explore.why_not(stopped, "views_compose").text()
    )
    assert "needs numerics='fast'" in explore.why_not(stopped, "add_zero").text()
    dynamic = eqsat.optimize(
        """func.func @f(%x: tensor<?x8xf32>) -> tensor<8x?xf32> {
          %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<?x8xf32>) -> tensor<8x?xf32>
          return %0 : tensor<8x?xf32>
        }""",
        rules=[],
    )
    static = RuleSet()

    @static.rule
    def of_matrix(x: Value, p: Ints) -> Rewrite:
        return rewrite(transpose(x, p), to=transpose(x, p)).when(is_matrix=x.rank == 2)

    assert "unknown extent in %x : ?x8xf32" in explore.why_not(dynamic, of_matrix)[0].reason


def cell(rules, rank):
    """As a notebook runs it, again and again."""

    @rules.rule
    def twice_transposed(x: Value, p: Ints) -> Rewrite:
        cancels = count_up(p.length).all(lambda at: p[p[at]] == at)
        return rewrite(transpose(transpose(x, p), p), to=x).when(cancels=cancels, has_rank=x.rank == rank)

    return twice_transposed


def test_why_not_knows_a_rule_that_was_defined_again():
    rules = RuleSet()
    cell(rules, 2)
    result = eqsat.optimize(eqsat.trace(lambda x: x.T.T, MATRIX), rules=rules)
    assert "the derivation of the result uses it" in explore.why_not(result, cell(rules, 2)).text()
    changed = explore.why_not(result, cell(rules, 3))
    assert "The saturation had another definition of it, which matched" in changed.text()
    assert changed[0].failed_guards == ("has_rank",)
    assert "did fire" in explore.why_not(result, "twice_transposed").text()


def test_why_not_shows_what_a_rule_made_in_vain():
    result = eqsat.optimize(eqsat.trace(lambda x: np.exp(x).T, MATRIX), rules=[transpose_into_exp])
    assert explore.why_not(result, transpose_into_exp).text().splitlines()[2:] == [
        "%1 = transpose(exp(%arg0), [1, 0])",
        "  made e1 = transpose(%arg0, [1, 0])",
        "  made %1 = exp(e1)",
    ]
    assert "e1 : 8x4xf32    ◀ the focus\n     transpose(%arg0, [1, 0])" in explore.egraph(result, "e1").text()


def test_best_lists_every_program_of_a_small_egraph_in_order():
    program = eqsat.trace(
        lambda x, y: (x.swapaxes(0, 1).T, np.exp(np.tile(y, (2, 1)))), "tensor<2x2x8xf32>", "tensor<3x8xf32>"
    )
    result = eqsat.optimize(program, rules=only("views_compose", "view_out_of_elementwise"))
    found = explore.best(result, 10)
    # One or two transposes of 32, times exp before (24 + 48) or after (48 + 48) the tile.
    assert [round(each.cost) for each in found] == [104, 128, 136, 160]
    arrays = np.arange(32, dtype="f4").reshape(2, 2, 8), np.arange(24, dtype="f4").reshape(3, 8)
    for each in found:
        for actual, expected in zip(
            eqsat.evaluate(each.program, *arrays), eqsat.evaluate(program, *arrays), strict=True
        ):
            np.testing.assert_array_equal(actual, expected)


def test_chips_extracts_one_saturation_for_each(biased):
    view = explore.chips(biased, ["generic", "tpu-v5e"])
    assert [each.cost_after for each in view] == [
        biased.cost_after,
        eqsat.Saturation(biased._egraphs).extract("tpu-v5e").cost_after,
    ]
    assert any(line.split()[:3] == ["tosa.transpose", "2", "0"] for line in view.text().splitlines())


def test_views_span_the_pieces_of_a_large_function(monkeypatch):
    monkeypatch.setattr(pieces, "MAX_WHOLE", 4)
    monkeypatch.setattr(pieces, "_PIECE", 4)
    program = eqsat.trace(lambda x: np.exp(np.exp(np.exp(np.exp(x.T.T)))).T.T + x + x, MATRIX)
    result = eqsat.optimize(program, rules=only("views_compose"))
    assert len(result._egraphs.units) > 1
    assert explore.best(result, 2)[0].cost == pytest.approx(result.cost_after)
    assert "around %8" in explore.egraph(result, "%8").text()
    assert explore.derivation(result)[0].steps[-1].after == "%arg0"
