from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest

import eqsat
from eqsat import dsl
from eqsat.checking.programs import Generator
from eqsat.derivation import INCOMPLETE
from eqsat.equivalence import refutation
from eqsat.ir import Block
from eqsat.ir.choices import Choices
from eqsat.tracing import program_id

ROOT = Path(__file__).parents[2]
T, I32, M = "tensor<3x4xf32>", "tensor<3x4xi32>", "memref<4x4xi32>"


def traced(types, *functions):
    return [eqsat.trace(function, *types) for function in functions]


def function(body, arguments="%x: i32, %y: i32", attributes=""):
    return f"func.func @f({arguments}) -> i32 {attributes} {{\n{body}\nreturn %r : i32\n}}"


def loop(step, bound=4, start=0):
    return function(f"""
        %a = arith.constant {start} : i32
        %b = arith.constant {bound} : i32
        %one = arith.constant 1 : i32
        %r = scf.for %i = %a to %b step %one iter_args(%s = %x) -> i32 : i32 {{
          %t = {step} : i32
          scf.yield %t : i32
        }}""")


def effects(*steps):
    return function(
        "\n".join([*(f'"my.op"({x}) {more} : (i32) -> ()' for x, more in steps), "%r = arith.ori %x, %y : i32"])
    )


def weights(values, blob=None):
    resources = f'{{-# dialect_resources: {{builtin: {{w: "0x04000000{blob}"}}}} #-}}' if blob else ""
    return f"""func.func @f() -> tensor<1xi32> {{
        %0 = "tosa.const"() <{{values = {values} : tensor<1xi32>}}> : () -> tensor<1xi32>
        return %0 : tensor<1xi32> }} {resources}"""


def large(last):
    values = np.arange(66_000, dtype=np.int8)
    values[-1] = last
    return weights(f'dense<"0x{values.tobytes().hex()}">').replace("1xi32", "66000xi8")


def generic(step):
    return f"""
    #id = affine_map<(i) -> (i)>
    func.func @f(%x: tensor<4xi32>, %y: i32) -> tensor<4xi32> {{
      %r = linalg.generic {{indexing_maps = [#id, #id], iterator_types = ["parallel"]}}
          ins(%x : tensor<4xi32>) outs(%x : tensor<4xi32>) {{
        ^bb0(%a: i32, %b: i32):
          %0 = {step} : i32
          %1 = arith.muli %0, %b : i32
          linalg.yield %1 : i32
      }} -> tensor<4xi32>
      return %r : tensor<4xi32>
    }}"""


def dynamic_sum(operands, returned):
    return f"""func.func @f(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {{
        %r = tosa.add {operands} : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
        return {returned} : tensor<?xi32> }}"""


def calling(step):
    callee = function(f"%r = {step} : i32").replace("@f", "private @g")
    return callee + function("%r = func.call @g(%x, %y) : (i32, i32) -> i32")


def overwritten(x, y):
    y[0] = x[1]
    y[0] = x[2].T


def one_store(x, y):
    y[0] = x[2]


def transposed_store(x, y):
    y[...] = (x[...].T + 1).T


def plain_store(x, y):
    y[...] = x[...] + 1


OR = "%r = arith.ori %x, %y : i32"
EQUAL = {
    "views": lambda: traced([T], lambda x: (x.T + np.tanh(x.T)).T, lambda x: x + np.tanh(x)),
    "identity": lambda: traced([T], lambda x: x, lambda x: np.flip(np.flip(x).T).T),
    "einsum": lambda: traced([T, T], lambda x, y: np.einsum("ij,kj->ki", x, y), lambda x, y: y @ x.T),
    "stores": lambda: traced([M, M], transposed_store, plain_store),
    "distinct buffers": lambda: [eqsat.parse(x, may_alias=[]) for x in traced([M, M], overwritten, one_store)],
    "loop": lambda: [loop("arith.addi %s, %i"), loop("arith.addi %i, %s")],
    "effects": lambda: [effects(("%x", "<{n = 1}>")), effects(("%x", "<{n = 1}>")).replace("%x, %y :", "%y, %x :")],
    "resources": lambda: [weights("dense_resource<w>", "01000000")] * 2,
    "large constants": lambda: [large(1), large(1)],
    "linalg": lambda: [generic("arith.addi %a, %y"), generic("arith.addi %y, %a")],
    "calls": lambda: [calling("arith.addi %x, %y"), calling("arith.addi %y, %x")],
    "unknown extents": lambda: [dynamic_sum("%x, %y", "%r"), dynamic_sum("%y, %x", "%r")],
}
DIFFERENT = {
    "operands": lambda: traced([T, T], lambda x, y: x - y, lambda x, y: y - x),
    "signed zero": lambda: traced([T], lambda x: x + 0, lambda x: x),
    "rounding": lambda: traced([T, T], lambda x, y: (x + y) + x, lambda x, y: (x + x) + y),
    "shape": lambda: traced([T], lambda x: x, lambda x: x.reshape(12)),
    "aliasing": lambda: traced(
        ["memref<4x4xi32>"] * 2, lambda x, y: (one_store(x, y), x[0])[1], lambda x, y: (x[0], one_store(x, y))[0]
    ),
    "assumption": lambda: [source := ROOT / "examples/requantize.mlir", eqsat.optimize(source).program],
    "poison": lambda: [function(f"%r = arith.addi %x, %y {flag} : i32") for flag in ("overflow<nsw>", "")],
    "dead division": lambda: [function(OR), function(f"%q = arith.divsi %x, %y : i32\n{OR}")],
    "dead sum of unknown extents": lambda: [dynamic_sum("%x, %y", "%x"), dynamic_sum("%x, %x", "%x")],
    "loop body": lambda: [loop("arith.addi %s, %i"), loop("arith.subi %s, %i")],
    "loop bounds": lambda: [loop("arith.maxsi %i, %a", 1), loop("arith.maxsi %i, %a", 8, 4)],
    "large constants": lambda: [large(1), large(2)],
}
# Each pair differs, or may, in something that cannot be run.
UNKNOWN = {
    "an effect more": lambda: [effects(("%x", "")), effects(("%x", ""), ("%x", ""))],
    "order of effects": lambda: [effects(("%x", ""), ("%y", "")), effects(("%y", ""), ("%x", ""))],
    "attributes": lambda: [effects(("%x", "{my.n = 1}")), effects(("%x", "{my.n = 2}"))],
    "properties": lambda: [effects(("%x", "<{n = 1}>")), effects(("%x", "<{n = 2}>"))],
    "resources": lambda: [weights("dense_resource<w>", blob) for blob in ("01000000", "02000000")],
    "elided weights": lambda: [weights("dense_resource<__elided__>") + comment for comment in ("", "// another model")],
    "linalg": lambda: [generic("arith.addi %a, %y"), generic("arith.subi %a, %y")],
    "callee": lambda: [calling("arith.addi %x, %y"), calling("arith.subi %x, %y")],
    "function attributes": lambda: [function(OR, attributes=f"attributes {{my.mode = {n}}}") for n in (1, 2)],
    "a function more": lambda: [function(OR), function(OR) + function(OR).replace("@f", "@g")],
    "guarded division": lambda: [
        function("\n".join([*steps, "%r = arith.ori %q, %q : i32"]))
        for both in [['"my.assert"(%y) : (i32) -> ()', "%q = arith.divsi %x, %y : i32"]]
        for steps in (both, both[::-1])
    ],
    "store before an effect": lambda: [
        function("\n".join([*steps, OR]), "%x: i32, %y: i32, %m: memref<i32>")
        for both in [['"my.op"() : () -> ()', "memref.store %x, %m[] : memref<i32>"]]
        for steps in (both, both[::-1])
    ],
}


@pytest.mark.parametrize("name", EQUAL)
def test_equal_programs_get_a_derivation(name):
    found = eqsat.equivalent(*EQUAL[name]())
    assert (found.verdict, bool(found), found.counter_example) == ("equal", True, None), found.reason
    assert INCOMPLETE not in found.derivation
    assert (found.derivation.strip() == "no rule was needed") == (name in ("resources", "large constants"))


def outcome(program, inputs):
    try:
        results = eqsat.evaluate(program, *inputs)
    except eqsat.EqsatError as error:
        return str(error)
    return [(each.shape, each.tobytes(), np.ma.getmaskarray(each).tobytes()) for each in results]


@pytest.mark.parametrize("name", DIFFERENT)
def test_a_counter_example_can_be_run(name):
    a, b = DIFFERENT[name]()
    found = eqsat.equivalent(a, b)
    again = eqsat.equivalent(a, b) if name == "aliasing" else found  # a run changes its buffers
    assert (found.verdict, bool(found), found.derivation) == ("different", False, None)
    assert outcome(a, found.counter_example) != outcome(b, again.counter_example)


@pytest.mark.parametrize("name", UNKNOWN)
def test_what_cannot_be_run_is_not_shown(name):
    assert eqsat.equivalent(*UNKNOWN[name]()).verdict == "not shown"


@pytest.mark.parametrize("name", DIFFERENT)
def test_the_rules_alone_call_no_different_programs_equal(name, monkeypatch):
    monkeypatch.setattr(refutation, "_MOODS", ())
    assert eqsat.equivalent(*DIFFERENT[name]()).verdict == "not shown"


def test_a_refinement_is_no_equality():
    found = eqsat.equivalent(*traced([I32], lambda x: x * 0, lambda x: np.where(np.zeros((3, 4), bool), x, 0)))
    assert found.verdict == "not shown"
    assert "one way only" in found.reason


def test_a_result_is_proved_again_and_not_taken_on_trust():
    program = eqsat.parse(ROOT / "examples/transposes.mlir")
    result = eqsat.optimize(program).program
    assert eqsat.equivalent(program, result)
    assert eqsat.equivalent(program, result, rules=[]).verdict == "not shown"
    assert "iteration-limit" in eqsat.equivalent(program, result, limits=eqsat.Limits(iterations=0)).reason


def test_a_false_rule_does_not_overrule_a_run():
    mine = dsl.RuleSet("mine")

    @mine.rule
    def exp_does_nothing(x: dsl.Value):
        """False."""
        return dsl.rewrite(dsl.apply("exp", x), to=x)

    assert eqsat.equivalent(*traced([T], np.exp, lambda x: x), rules=mine).verdict == "different"


def test_programs_with_other_arguments_are_refused():
    with pytest.raises(eqsat.EqsatError, match=r"different arguments: @exp\(tensor<3x4xf32>\) and @exp\(tensor<4xf32>"):
        eqsat.equivalent(eqsat.trace(np.exp, T), eqsat.trace(np.exp, "tensor<4xf32>"))


def test_triton_kernels():
    def kernel(step):
        def update(x, y):
            y[program_id(0)] = step(x[program_id(0)])

        return eqsat.trace(update, "!tt.ptr<i32>", "!tt.ptr<i32>")

    assert eqsat.equivalent(kernel(lambda x: x + 1 + 1), kernel(lambda x: 2 + x))
    assert "on the grid (3, 2, 2)" in eqsat.equivalent(kernel(lambda x: x + 1), kernel(lambda x: x + 2)).reason


def mutated(function, random):
    """With one operand replaced by an earlier value of its type, or else without one store."""
    [body] = function.blocks
    at = random.randrange(len(body.ops))
    op, earlier = body.ops[at], [*body.arguments, *(value for op in body.ops[:at] for value in op.results)]
    slot = random.randrange(len(op.operands) or 1)
    operands = [
        random.choice([x for x in earlier if x.type == value.type]) if place == slot else value
        for place, value in enumerate(op.operands)
    ]
    changed = [] if not op.results and op is not body.ops[-1] else [replace(op, operands=tuple(operands))]
    return replace(function, regions=((Block(body.arguments, (*body.ops[:at], *changed, *body.ops[at + 1 :])),),))


@pytest.mark.soak
@pytest.mark.parametrize("flavour", ["tosa", "vector", "tpu"])
def test_no_proof_where_a_run_shows_a_difference(flavour, monkeypatch):
    generator, verdicts = Generator(flavour, eqsat.default_rules()), []
    for seed in range(100):
        random = Random(seed)
        original = generator.function("f", Choices(random))
        a, b = generator.text(original), generator.text(mutated(original, random))
        if a == b or (flavour == "tpu" and "#tpu." not in a):  # without a buffer, another MLIR would read it
            continue
        same = eqsat.optimize(a, numerics="exact").mlir  # few mutants are harmless
        for other in (same, b, eqsat.optimize(b, numerics="fast").mlir):
            found = eqsat.equivalent(a, other)
            verdicts.append(found.verdict)
            if found.verdict == "different":
                with monkeypatch.context() as patch:
                    patch.setattr(refutation, "_MOODS", ())
                    assert not eqsat.equivalent(a, other), f"{a}\n{other}"
            assert bool(found) == bool(found.derivation)
    print(flavour, {verdict: verdicts.count(verdict) for verdict in set(verdicts)})
    assert {"equal", "different"} <= set(verdicts)
