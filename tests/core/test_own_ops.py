"""Ops that users declare, rules that name ops that we do not model, and `--rules`."""

import multiprocessing
import pickle
import re
from pathlib import Path
from typing import Literal

import numpy as np
import pytest

import eqsat
from eqsat.cli import main
from eqsat.dsl import (
    Int,
    Ints,
    Operation,
    RuleSet,
    Value,
    apply,
    constant_like,
    declare,
    dot,
    elementwise,
    reduce,
    rewrite,
    transpose,
)
from eqsat.ir import ops

EXAMPLES = Path(__file__).parents[2] / "examples"
T = "tensor<2x3xf32>"


@pytest.fixture(autouse=True)
def own_declarations():
    before = dict(ops.DECLARED)
    yield
    ops.DECLARED.clear()
    ops.DECLARED.update(before)


@pytest.fixture
def scale():
    @declare("my.scale", result=lambda x, **_: x if x.element == "f32" else None)
    def scale(x, *, by: np.float32, negate: bool = False):
        return -(x * by) if negate else x * by

    return scale


def function(op, type=T, result=None):
    result = result or type
    return f"func.func @f(%x: {type}) -> {result} {{\n%0 = {op} : ({type}) -> {result}\nreturn %0 : {result}\n}}"


def rule_of(function):
    return RuleSet("mine").rule(function)


@pytest.mark.parametrize(
    "attributes",
    ["{by = 0.1 : f32, negate = true}", "<{by = 0.1 : f32, negate = true}>", "<{by = 0.1 : f32}> {negate = true}"],
)
def test_a_declared_op_is_evaluated_and_matched(scale, attributes):
    text, x = function(f'"my.scale"(%x) {attributes}'), np.float32([[1, 2, 3], [4, 5, 6]])
    np.testing.assert_array_equal(eqsat.evaluate(text, x)[0], x * np.float32(-0.1))

    @rule_of
    def negation_comes_out(x: Value, by: Int):
        return rewrite(scale(x, by=by, negate=True), to=apply("negf", scale(x, by=by)))

    text = text.replace("return %0", f"%1 = tosa.abs %0 : ({T}) -> {T}\nreturn %1")
    target = eqsat.Target("mine", legal=lambda op: not op.attributes.get("negate"))
    result = eqsat.optimize(text, target, rules=[negation_comes_out])
    assert '"my.scale"(%arg0) {by = 1.000000e-01 : f32, negate = false}' in result.mlir and result.check().agreed


def test_rules_on_a_declared_op_are_checked(scale):
    @rule_of
    def is_a_product(x: Value, by: Int):
        return rewrite(apply("mulf", x, constant_like(x, by)), to=scale(x, by=by))

    report = eqsat.check_rule(is_a_product, instances=20)
    assert report and report.instances >= 15


@pytest.mark.soak
def test_a_false_rule_on_a_declared_op_has_a_counter_example(scale):
    @rule_of
    def passes_transpose(x: Value, by: Int, p: Ints):
        return rewrite(scale(transpose(x, p), by=by, negate=True), to=transpose(scale(x, by=by), p))

    example = eqsat.check_rule(passes_transpose, instances=20).counter_example
    before, after = (eqsat.evaluate(example.mlir, *example.inputs, function=name)[0] for name in ("before", "after"))
    assert "my.scale" in example.mlir and before.tobytes() != after.tobytes()


def test_the_checker_finds_the_types_that_an_op_takes():
    def product(a, b):
        (batch, rows, inner), (batches, columns, inners) = a.shape, b.shape
        fits = (a.element, b.element, batch, inner) == ("i8", "i8", batches, inners)
        return eqsat.Type("i32", (batch, rows, columns), a.container) if fits else None

    @declare("my.matmul_t", result=product)
    def matmul_t(a, b):
        return a.astype(np.int32) @ b.astype(np.int32).swapaxes(1, 2)

    @rule_of
    def unfuses(a: Value, b: Value):
        return rewrite(matmul_t(a, b), to=dot(a, transpose(b, [0, 2, 1]), "i32"))

    report = eqsat.check_rule(unfuses, instances=10)
    assert report and report.instances >= 10


def test_an_op_is_not_built_at_types_that_it_does_not_take(scale):
    @rule_of
    def is_scale(x: Value):
        return rewrite(apply("absf", apply("absf", x)), to=scale(x, by=1))

    for element in ("f32", "f16"):
        program = eqsat.trace(lambda x: abs(abs(x)), f"tensor<4x{element}>")
        assert ("my.scale" in eqsat.optimize(program, rules=[is_scale]).mlir) == (element == "f32")


def test_arrays_and_choices_are_read_and_written():
    @declare("my.flip")
    def flip(x, *, axes: tuple[np.int32, ...], name: Literal["on", "#my.mode<off>"]):
        return np.flip(x, axes) if name == "on" else x

    @rule_of
    def twice(x: Value, axes: Ints):
        return rewrite(flip(x, axes=axes, name="#my.mode<off>"), to=flip(x, axes=[], name="on"))

    text = function('"my.flip"(%x) {axes = array<i32: 1>, name = #my.mode<off>}')
    result = eqsat.optimize(text, eqsat.Target("mine", cost=lambda op: len(op.attributes["axes"])), rules=[twice])
    assert '{axes = array<i32>, name = "on"}' in result.mlir and result.check().agreed
    assert eqsat.optimize(pickle.loads(pickle.dumps(result.program)), rules=[]).mlir == result.mlir


@pytest.mark.parametrize("target", ["generic", "tpu-v5e", "xla-cpu"])
def test_every_target_prices_a_declared_op(scale, target):
    assert eqsat.optimize(function('"my.scale"(%x) {by = 2.0 : f32}'), target, rules=[]).cost_before > 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (function('"my.scale"(%x)'), "lacks the attribute `by`"),
        (function('"my.scale"(%x) {by = 2.0 : f64}'), "has `by = 2.000000e+00 : f64`, which is declared as f32"),
        (function('"my.scale"(%x) {by = "x"}'), "which is declared as f32"),
        (function('"my.scale"(%x) {by = 2.0 : f32, negate = 1}'), "which is declared as a bool"),
        (function('"my.scale"(%x) {by = 2.0 : f32}', T, "tensor<6xf32>"), f"gives tensor<6xf32> here, but {T}"),
        (function('"my.scale"()').replace(f": ({T})", ": ()"), "the wrong number of operands"),
    ],
)
def test_an_op_that_contradicts_its_declaration_is_an_error(scale, text, message):
    with pytest.raises(eqsat.EqsatError, match=rf"^m\.mlir:2:6: my\.scale .*{re.escape(message)}"):
        eqsat.parse(text, filename="m.mlir")


@pytest.mark.parametrize(
    "text",
    [
        function('"my.scale"(%x) <{by = 2.0 : f32, saturate = true}>'),
        function('"my.scale"(%x) {by = 2.0 : f32}', "tensor<?xf32>"),
        function('"my.scale"(%x) {by = 2.0 : f32}', "tensor<2xf16>"),
    ],
)
def test_what_the_declaration_does_not_cover_is_left_alone(scale, text):
    @rule_of
    def vanishes(x: Value, by: Int):
        return rewrite(scale(x, by=by), to=x)

    assert "my.scale" in eqsat.optimize(text, rules=[vanishes]).mlir


def test_declaring_again_replaces_the_meaning_and_outdates_rules_with_other_parameters():
    text, x = function('"my.op"(%x)'), np.ones((2, 3), np.float32)
    old = declare("my.op")(lambda x: x + 1)
    rule = rule_of(_vanishing(old))
    declare("my.op")(lambda x: x + 2)
    assert eqsat.evaluate(text, x)[0][0, 0] == 3 and "my.op" not in eqsat.optimize(text, rules=[rule]).mlir
    declare("my.op")(lambda x, y: x)
    with pytest.raises(eqsat.EqsatError, match="has since been declared with other parameters"):
        eqsat.optimize("", rules=[rule])


def _vanishing(term):
    def vanishes(x: Value):
        return rewrite(term(x), to=x)

    return vanishes


@pytest.mark.parametrize(
    ("meaning", "message"),
    [(lambda x: x[0], "gave the shape (3,)"), (lambda x: None, "gave None"), (lambda x: x << 1, "TypeError")],
)
def test_a_fault_in_a_meaning_is_named(meaning, message):
    declare("my.op")(meaning)
    with pytest.raises(eqsat.EqsatError, match=rf"my\.op on {T}.*{re.escape(message)}"):
        eqsat.evaluate(function('"my.op"(%x)'), np.ones((2, 3), np.float32))


@pytest.mark.parametrize(
    ("name", "meaning", "message"),
    [
        ("plain", lambda x: x, "name in MLIR"),
        ('a.b") (panic "', lambda x: x, "name in MLIR"),
        ("tosa.add", lambda x: x, "modelled already"),
        ("my.op", lambda *xs: xs, "one or more operands"),
        ("my.op", lambda x, *, n: x, "annotate the attribute `n`"),
    ],
)
def test_a_bad_declaration_is_refused(name, meaning, message):
    with pytest.raises(eqsat.EqsatError, match=message):
        declare(name)(meaning)


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        (lambda x, op: rewrite(apply("tosa.rescale", x), to=x), "no operation 'tosa.rescale'.*eqsat.dsl.declare"),
        (lambda x, op: rewrite(apply("tosa.exp", x), to=x), "the nearest are exp"),
        (lambda x, op: rewrite(apply("my.scale", x), to=x), "its term is the function that `declare` gave"),
        (lambda x, op: rewrite(reduce(x, "sum", [0]), to=x), "no reduction 'sum'; choose from addf"),
        (lambda x, op: rewrite(elementwise(op, x), to=x).when(g=op.name == "relu"), "no operation 'relu'"),
        (lambda x, op: rewrite(elementwise(op, x), to=x).when(g=op.name.is_one_of("exp", "lg")), "no operation 'lg'"),
    ],
)
def test_a_rule_that_names_an_op_that_is_not_modelled_is_an_error(scale, stated, message):
    @rule_of
    def slips(x: Value, op: Operation):
        return stated(x, op)

    with pytest.raises(eqsat.EqsatError, match=rf"test_own_ops.py:\d+: rule slips: .*{message}"):
        eqsat.optimize("", rules=[slips])


def test_a_rule_that_misuses_an_operation_is_warned_of():
    @rule_of
    def slips(x: Value):
        return rewrite(apply("addf", x), to=x)

    with pytest.warns(UserWarning, match="slips can never fire: addf takes 2 operands"):
        eqsat.optimize("", rules=[slips])


def run(capsys, *arguments):
    status = main(list(map(str, arguments)))
    return status, *capsys.readouterr()


def test_the_example_op_and_its_rules_work_from_the_command_line(capsys):
    status, out, err = run(capsys, "opt", EXAMPLES / "bias_relu.mlir", "--rules", EXAMPLES / "acme.py", "--check")
    assert (status, out.count("acme.add_max"), "tosa." in out) == (0, 2, False) and "the same results" in err
    assert "stand-in" not in err


@pytest.mark.soak
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_have_the_rules_ops_and_targets(capsys, monkeypatch, method):
    monkeypatch.setattr(multiprocessing, "Process", multiprocessing.get_context(method).Process)
    files = [EXAMPLES / "bias_relu.mlir", EXAMPLES / "quantized_block.mlir"]
    rules = ["--rules", EXAMPLES / "acme.py", "--rules", EXAMPLES / "tiny.py"]
    status, out, _ = run(capsys, "opt", *files, *rules, "--target", "tiny", "-j", "2")
    assert status == 0 and out.count("acme.add_max") == 2 and not re.search(r"tosa\.transpose.*xi8>", out)


HEAD = "import eqsat\nfrom eqsat.dsl import *\nrules = RuleSet()\n"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (None, "mine.py: No such file"),
        ("def (", "mine.py:4:5: invalid syntax"),
        ("1 / 0", "mine.py:4: ZeroDivisionError"),
        ("", "mine.py: defines no rule, op or target"),
        ("a, b = eqsat.Target('t'), eqsat.Target('t')", "two targets are named t"),
        ("a = eqsat.Target('other')", "xla-cpu, other"),
        ("t = eqsat.Target('t', cost=lambda op: 1 / 0)", "mine.py:4: `cost` of t failed on tosa."),
        (
            "t = eqsat.Target('t')\n@rules.rule\ndef r(x: Value): return rewrite(apply('tosa.rescale', x), to=x)",
            "mine.py:5: rule r: there is no operation 'tosa.rescale'",
        ),
    ],
)
def test_a_fault_in_the_file_is_one_line(capsys, tmp_path, code, message):
    if code is not None:
        (tmp_path / "mine.py").write_text(HEAD + code)
    status, out, err = run(capsys, "opt", EXAMPLES / "bias_add.mlir", "--rules", tmp_path / "mine.py", "--target", "t")
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err


def test_what_the_file_prints_stays_out_of_the_mlir(capsys, tmp_path):
    code = "print('loading')\nt = eqsat.Target('t', cost=lambda op: print(op) or 1)\ndeclare('my.op')(lambda x: x)"
    (tmp_path / "mine.py").write_text(HEAD + code)
    (tmp_path / "in.mlir").write_text(function('"my.op"(%x) {mode = 1}'))
    status, out, err = run(capsys, "opt", tmp_path / "in.mlir", "--rules", tmp_path / "mine.py", "--target", "t")
    assert status == 0 and out.startswith("module {") and "loading\nmy.op : " in err and "1 of my.op left alone" in err
