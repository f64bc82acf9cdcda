import functools
import itertools
import random
import re

import numpy as np
import pytest

import eqsat
from eqsat.derivation import INCOMPLETE, ONLY_CLEANED, derive, indexing, wording
from eqsat.derivation.chains import Chains
from eqsat.derivation.notation import call
from eqsat.ir.views import maps
from eqsat.mlir.names import names_in


def chains_of(result):
    return [chain for _, chains in derive(result._outcome) for chain in chains]


def rules_of(result):
    return [step.rule for chain in chains_of(result) for step in chain.steps]


def only(*names):
    return [eqsat.default_rules()[name] for name in names]


def test_shows_the_whole_term_at_each_step():
    program = eqsat.trace(lambda x, y: x + np.exp(np.tile(y, (4, 1))), "tensor<4x8xf32>", "tensor<1x8xf32>")
    rules = only("view_out_of_elementwise", "broadcast_into_broadcasting_op")
    assert eqsat.optimize(program, rules=rules).explain().splitlines()[2:] == [
        "      addf(%arg0, exp(tile(%arg1, [4, 1])))",
        "    → addf(%arg0, tile(exp(%arg1), [4, 1]))    by view_out_of_elementwise",
        "    → addf(%arg0, broadcast(exp(%arg1), [4, 8]))    by view_is_one_op",
        "    → addf(%arg0, exp(%arg1))    by broadcast_into_broadcasting_op",
    ]


def test_a_chain_starts_with_all_that_it_looks_into():
    types = "tensor<4x8xf32>", "tensor<4x8xf32>", "tensor<8x1xf32>"
    [chain] = chains_of(eqsat.optimize(eqsat.trace(lambda x, y, z: (np.exp(x.T + y.T) * np.tile(z, (1, 4))).T, *types)))
    assert "exp(addf(transpose(%arg0, [1, 0])" in chain.steps[0].before
    assert "layout_is_view" not in {step.rule for step in chain.shown}


def test_leaves_out_rules_that_fired_to_no_purpose():
    result = eqsat.optimize(eqsat.trace(lambda x, y: (x.T.T, np.exp(y.T)), *["tensor<4x8xf32>"] * 2))
    assert "view_out_of_elementwise" in result._histories[0][0].saturated.iterations[0].work
    assert "view_out_of_elementwise" not in rules_of(result)
    assert chains_of(result)[0].steps[-1].after == "%arg0"


def test_names_the_fold_that_made_a_constant():
    result = eqsat.optimize("""
        func.func @six() -> f32 {
          %two = arith.constant 2.0 : f32
          %three = arith.constant 3.0 : f32
          %product = arith.mulf %two, %three : f32
          return %product : f32
        }""")
    assert result.explain() == "@six:\n  %product : f32\n      mulf(2.0, 3.0)\n    → 6.0    by fold_elementwise"


def test_follows_loads_and_stores():
    result = eqsat.optimize("""
        func.func @forward(%x: vector<8xf32>, %buffer: memref<8xf32>) -> vector<8xf32> {
          %zero = arith.constant 0 : index
          vector.store %x, %buffer[%zero] : memref<8xf32>, vector<8xf32>
          %y = vector.load %buffer[%zero] : memref<8xf32>, vector<8xf32>
          return %y : vector<8xf32>
        }""")
    [[step]] = [chain.steps for chain in chains_of(result)]
    assert step[:3] == ("load_of_stored", "{store(%x, %buffer[0:8]); load(%buffer[0:8])}", "%x")


def test_states_the_assumption_of_a_step():
    result = eqsat.optimize("""
        func.func @again(%d: tensor<32xf8E5M2>, %s: tensor<1xf8E8M0FNU>) -> (tensor<32xf8E5M2>, tensor<1xf8E8M0FNU>) {
          %wide = tosa.cast_from_block_scaled %d, %s {block_size = #tosa.block_size<BLOCK_SIZE_32>}
              : (tensor<32xf8E5M2>, tensor<1xf8E8M0FNU>) -> tensor<32xf32>
          %r:2 = tosa.cast_to_block_scaled %wide {block_size = #tosa.block_size<BLOCK_SIZE_32>}
              : (tensor<32xf32>) -> (tensor<32xf8E5M2>, tensor<1xf8E8M0FNU>)
          return %r#0, %r#1 : tensor<32xf8E5M2>, tensor<1xf8E8M0FNU>
        }""")
    assert f"by block_scaled_round_trip, assuming that {result.assumptions[0].text}" in result.explain()


def test_says_when_no_rule_was_used():
    assert eqsat.optimize(eqsat.trace(np.exp, "tensor<4xf32>")).explain() == "nothing to improve"
    repeated = eqsat.trace(lambda x: (np.exp(x), np.exp(x)), "tensor<4xf32>")
    assert ONLY_CLEANED in eqsat.optimize(repeated).explain()


@pytest.mark.parametrize("seed", range(4))
def test_the_rules_of_a_derivation_reach_the_result_by_themselves(seed):
    choose = random.Random(seed)
    moves = [lambda x: x.T, np.abs, lambda x: x.reshape(-1).reshape(x.shape), lambda x: (x.T * x.T).T, lambda x: x[1:]]

    def wander(x):
        for move in choose.choices(moves, k=5):
            x = move(x)
        return x.T.T

    program = eqsat.trace(wander, "tensor<8x7xf32>")
    result = eqsat.optimize(program)
    assert all(chain.is_complete for chain in chains_of(result))
    assert eqsat.optimize(program, rules=only(*set(rules_of(result)))).cost_after == result.cost_after


def test_a_deep_shared_program_neither_recurses_nor_blows_up():
    def ladder(x):
        for _ in range(400):
            x = x.T.T
            x = x * x
        return x

    rules = only("transposes_compose", "transpose_by_identity")
    chains = chains_of(eqsat.optimize(eqsat.trace(ladder, "tensor<4x8xf32>"), rules=rules))
    assert [len(chain.shown) for chain in chains] == [1] * 400


def sharing(seed):
    """A function whose values are each used any number of times."""
    choose = random.Random(seed)
    moves = [lambda x, _: x.T] * 4 + [
        lambda x, _: np.tanh(x),
        lambda x, _: x.reshape(2, 8).T.reshape(4, 4),
        lambda x, _: np.tile(x[1:2], (4, 1)),
        lambda x, y: x + y,
        lambda x, y: (x * y).T,
        lambda x, y: (x.T - np.exp(y.T)).T,
    ]

    def function(*arguments):
        values = list(arguments)
        for move in choose.choices(moves, k=6):
            values.append(move(values[-choose.randint(1, 2)], choose.choice(values)))
        return values[-1].T, choose.choice(values)

    return function


def results_as_text(program, ends):
    """Each result's whole term, where a value that has a chain is what that chain ends in."""
    [function] = program.functions.values()
    *ops, end = function.blocks[0].ops
    names = names_in(program).values
    terms = {
        names[op.results[0]]: call(op.kind, [names[each] for each in op.operands], op.form.operands) for op in ops
    } | ends

    @functools.cache
    def expanded(name):
        return re.sub(r"%\d+", lambda found: expanded(found[0]), terms[name]) if name in terms else name

    return [expanded(names[value]) for value in end.operands]


def assert_chains_end_at_the_result(function, count, monkeypatch):
    for limit in ("_MAX_OPS", "_MAX_WHOLE", "_MAX_REPEATS"):
        monkeypatch.setattr(wording, limit, 10**5)
    program = eqsat.trace(function, *["tensor<4x4xf32>"] * count)
    result = eqsat.optimize(program)
    chains = chains_of(result)
    assert all(chain.is_complete for chain in chains)
    assert all(one.after == two.before for chain in chains for one, two in itertools.pairwise(chain.steps))
    ends = {name: chain.steps[-1].after for chain in chains for name in re.findall(r"%\d+", chain.value)}
    assert results_as_text(program, ends) == results_as_text(result.program, {})


@pytest.mark.parametrize(
    "seed", [4, 67, 78, 94, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(100, 200))]
)
def test_chains_end_at_the_extracted_terms(seed, monkeypatch):
    assert_chains_end_at_the_result(sharing(seed), 2, monkeypatch)


def test_a_chain_rewrites_each_use_of_a_shared_value(monkeypatch):
    assert_chains_end_at_the_result(lambda x: ((t := x.T) + np.tanh(t)).T, 1, monkeypatch)


@pytest.mark.parametrize("dropped", [0, -1])
def test_a_chain_that_lacks_a_step_is_not_called_complete(dropped, monkeypatch):
    def faulty(chains, *arguments):
        found(chains, *arguments)
        [conversion] = chains.conversions.values()
        del conversion.proof.moves[dropped]

    found = Chains.derive
    monkeypatch.setattr(Chains, "derive", faulty)
    result = eqsat.optimize(eqsat.trace(lambda x: ((t := x.T) + np.tanh(t)).T, "tensor<4x8xf32>"))
    assert INCOMPLETE in result.explain()


def test_a_run_of_layout_ops_is_one_line():
    program = eqsat.trace(lambda x: x.reshape(4, 2, 3).transpose(1, 0, 2)[1:].reshape(4, 3).T.T, "tensor<4x6xf32>")
    [chain] = chains_of(eqsat.optimize(program, rules=only("views_compose")))
    assert chain.shown[-1].after == "slice(%arg0, [0, 3], [4, 3])"
    assert sum(step.times for step in chain.shown) > len(chain.shown)


def test_repeated_constants_are_counted_and_not_listed():
    result = eqsat.optimize("""
        func.func @f() -> vector<4xf32> {
          %one = arith.constant dense<1.0> : vector<1xf32>
          %ones = vector.broadcast %one : vector<1xf32> to vector<4xf32>
          return %ones : vector<4xf32>
        }""")
    [_, line] = result.explain().splitlines()
    assert line.startswith("  only spelled otherwise: ")


@pytest.mark.parametrize("seed", range(40))
def test_index_notation_picks_the_elements_that_the_view_does(seed):
    choose, source = random.Random(seed), (4, 6, 2)
    view = maps.IndexMap.whole(source)
    for _ in range(3):
        shape, size = view.shape, int(np.prod(view.shape))
        rows = choose.choice([each for each in range(1, size + 1) if size % each == 0])
        outer = choose.choice(
            [
                maps.permuted(shape, tuple(choose.sample(range(len(shape)), len(shape)))),
                maps.reversed_along(shape, [choose.randrange(len(shape))]),
                maps.strided(shape, tuple(n // 3 for n in shape), tuple(n - n // 2 for n in shape)),
                maps.tiled(shape, tuple(choose.randint(1, 2) for _ in shape)),
                maps.IndexMap.whole((rows, size // rows)),
            ]
        )
        view = outer.after(view) or view
    element, shape = re.fullmatch(r"view\((.*), (\[.*\])\)", indexing.view("x", source, view)).groups()
    indices = dict(zip("ijk", np.indices(eval(shape)), strict=False))
    taken = eval(element.replace("/", "//"), {"x": np.arange(48).reshape(source), **indices})
    np.testing.assert_array_equal(np.broadcast_to(taken, view.shape).reshape(-1), view.indices())


def test_a_contraction_reads_as_a_sum_of_products():
    result = eqsat.optimize("""
        func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>) -> tensor<6x4xf32> {
          %p = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]
              : (tensor<4x8xf32>, tensor<8x6xf32>) -> tensor<4x6xf32>
          %t = stablehlo.transpose %p, dims = [1, 0] : (tensor<4x6xf32>) -> tensor<6x4xf32>
          return %t : tensor<6x4xf32>
        }""")
    explained = result.explain()
    assert "transpose(dot_general(%a, %b, contract=[1]x[0], f32), [1, 0])" in explained
    assert "→ contraction(%a[j, s] * %b[s, i], [6, 4], s<8)    by view_into_contraction" in explained
