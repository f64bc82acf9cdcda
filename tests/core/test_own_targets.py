"""Targets that users describe: what they are shown, what they may forbid, and TPUs of other shapes."""

import pickle
import re
import runpy
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import eqsat
from eqsat.checking.programs import Generator
from eqsat.extract.targets import TARGETS
from eqsat.ir.choices import Choices
from eqsat.mlir.attributes import value_of
from eqsat.mlir.listing import Listing
from eqsat.pipeline import pieces
from eqsat.pipeline.costs import breakdown

EXAMPLES = Path(__file__).parents[2] / "examples"
BLOCK = EXAMPLES / "quantized_block.mlir"
BYTE_TRANSPOSE = re.compile(r"tosa\.transpose.*xi8>")
TRANSPOSE = "tosa.transpose %{} {{perms = array<i32: 1, 0>}} : (tensor<4x4xf32>) -> tensor<4x4xf32>"


@pytest.fixture(scope="module")
def tiny():
    return runpy.run_path(str(EXAMPLES / "tiny.py"))


def without(*names):
    return eqsat.Target("mine", legal=lambda op: op.name not in names)


def function(*lines, result):
    body = "\n".join([*lines, f"return {result} : tensor<4x4xf32>"])
    return f"func.func @f(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {{\n{body}\n}}"


def test_a_quantized_block_comes_out_legal(tiny):
    assert len(BYTE_TRANSPOSE.findall(BLOCK.read_text())) == 4
    result = eqsat.optimize(BLOCK, tiny["tiny"], rules=eqsat.default_rules() | tiny["rules"])
    assert not BYTE_TRANSPOSE.search(result.mlir) and result.mlir.count("tosa.transpose") == 1
    assert result.check().agreed
    assert breakdown(eqsat.parse(result.mlir), tiny["tiny"]).cost == result.cost_after


def test_an_illegal_op_goes_whatever_that_costs(tiny):
    program = eqsat.trace(lambda x: x.T, "tensor<16x32xi8>")
    result = eqsat.optimize(program, tiny["tiny"], rules=tiny["rules"])
    assert not BYTE_TRANSPOSE.search(result.mlir)
    assert (result.cost_before, result.cost_after) == (8 * 32, 32 + 8 * 32 + 32) and "25.0% more" in str(result)
    [loss] = eqsat.explore.ablation(result)
    assert (loss.rule, loss.cost) == ("transpose_bytes_widened", float("inf"))


def test_no_illegal_op_is_added_however_cheap():
    assert "tosa.reshape" in eqsat.optimize(EXAMPLES / "transposes.mlir").mlir
    result = eqsat.optimize(EXAMPLES / "transposes.mlir", without("tosa.reshape"))
    assert "tosa.reshape" not in result.mlir and result.check()


@pytest.mark.parametrize("location", ["", ' loc("model.py":70:1)', " loc(unknown)"])
def test_the_error_names_only_what_cannot_go(location):
    lines = [f"%0 = {TRANSPOSE.format('x')}", f"%1 = {TRANSPOSE.format(0)}"]
    lines += [
        f"%{at + 2} = tosa.{name} %{at + 1} : (tensor<4x4xf32>) -> tensor<4x4xf32>"
        for at, name in enumerate(["erf", "exp", "erf"])
    ]
    program = eqsat.parse(function(*(line + location for line in lines), result="%4"), filename="m.mlir")
    with pytest.raises(eqsat.EqsatError) as error:
        eqsat.optimize(program, without("tosa.transpose", "tosa.erf"))
    assert str(error.value) == (
        "m.mlir:4:6: tosa.erf : (tensor<4x4xf32>) -> tensor<4x4xf32> is illegal on mine, and no rule rewrote it away;"
        " 1 more illegal op is left, at line 6"
    )


def test_the_error_has_the_line_of_an_inlined_op():
    text = """// a comment
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = call @inner(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func private @inner(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.tanh %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}"""
    with pytest.raises(eqsat.EqsatError, match=r"^<input>:7:8: stablehlo\.tanh"):
        eqsat.optimize(text, without("stablehlo.tanh"))


@pytest.mark.parametrize("limits", [eqsat.Limits(ops=0), eqsat.Limits(iterations=0)])
def test_a_limit_lets_no_illegal_op_through(limits):
    with pytest.raises(eqsat.EqsatError, match=r"tosa\.transpose .* before the \w+ limit"):
        eqsat.optimize(EXAMPLES / "transposes.mlir", without("tosa.transpose"), limits=limits)


def test_ops_that_are_not_modelled_are_shown_with_their_attributes():
    text = function(
        '%0 = "acme.scan"(%x) <{axis = 1 : i32}> {mode = "up"} : (tensor<4x4xf32>) -> tensor<4x4xf32>', result="%0"
    )
    seen = []
    result = eqsat.optimize(text, eqsat.Target("mine", cost=lambda op: seen.append(op) or 7))
    [op] = seen
    assert (op.name, op.operands, dict(op.attributes)) == (
        "acme.scan",
        (eqsat.Type("f32", (4, 4)),),
        {"axis": 1, "mode": "up"},
    )
    assert result.cost_after == 7
    with pytest.raises(eqsat.EqsatError, match=r":2:6: acme\.scan"):
        eqsat.optimize(text, without("acme.scan"))


def test_another_dialect_may_spell_an_illegal_op():
    text = function(
        "%e = tensor.empty() : tensor<4x4xf32>",
        "%0 = linalg.transpose ins(%x : tensor<4x4xf32>) outs(%e : tensor<4x4xf32>) permutation = [1, 0]",
        "%1 = tosa.exp %0 : (tensor<4x4xf32>) -> tensor<4x4xf32>",
        result="%1",
    )
    result = eqsat.optimize(text, without("linalg.transpose"))
    assert "linalg" not in result.mlir and result.check().agreed


def test_a_function_in_pieces_comes_out_legal(monkeypatch):
    monkeypatch.setattr(pieces, "MAX_WHOLE", 8)
    monkeypatch.setattr(pieces, "_PIECE", 4)

    def chain(x):
        for _ in range(5):
            x = (x.T + x.T * x.T).T
        return x

    program = eqsat.parse(eqsat.optimize(eqsat.trace(chain, "tensor<4x8xf32>"), rules=[]).mlir)
    result = eqsat.optimize(program, without("tosa.transpose"))
    assert "transpose" not in result.mlir and result.check().agreed and "view" in result.explain()


@pytest.mark.soak
@pytest.mark.parametrize("flavour", ["tosa", "vector", "tpu"])
def test_what_a_target_is_shown_is_what_is_written(flavour):
    def listed(program):
        listing = Listing(program)
        return Counter(str(each) for op in program.body.walk() for each in listing.of_op(op))

    generator, new = Generator(flavour, eqsat.default_rules() - "constants"), 0
    for seed in range(10):
        result = eqsat.optimize(
            generator.text(generator.function("f", Choices(Random(seed)))), limits=eqsat.Limits(iterations=2)
        )
        new += sum(op.origin is None for op in result.program.body.walk())
        assert listed(result.program) == listed(eqsat.parse(result.mlir))
    assert new


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("array<i32: 1, -2>", (1, -2)),
        ("array<i64>", ()),
        ("[0, 1]", (0, 1)),
        ("-3 : i8", -3),
        ("2.500000e-01 : f32", 0.25),
        ("0xFF800000 : f32", -float("inf")),
        ("false", False),
        ('"up"', "up"),
        ("#tosa.rounding_mode<SINGLE_ROUND>", "SINGLE_ROUND"),
        ("#stablehlo<comparison_direction LT>", "LT"),
        ("dense<1> : tensor<2xi8>", "dense<1> : tensor<2xi8>"),
    ],
)
def test_attributes_are_plain_values(text, value):
    assert value_of(text) == value


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"cost": lambda op: -1}, "`cost` of mine gave -1 for tosa"),
        ({"cost": lambda op: float("inf")}, "`legal` forbids"),
        ({"cost": lambda op: None}, "gave None"),
        ({"cost": lambda op: op.nmae}, r"test_own_targets.py:\d+: `cost` of mine failed on tosa.*AttributeError"),
        ({"legal": lambda op: None}, "must give True or False"),
        ({"legal": ["tosa.add"]}, "`legal` is a function of an op"),
    ],
)
def test_a_fault_in_a_target_is_named(keywords, message):
    with pytest.raises(eqsat.EqsatError, match=message):
        eqsat.optimize(EXAMPLES / "transposes.mlir", eqsat.Target("mine", **keywords), rules=[])


def one_each(op):
    return 1


def test_a_result_crosses_between_processes_with_its_target():
    result = eqsat.optimize(EXAMPLES / "transposes.mlir", eqsat.Target("mine", cost=one_each))
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.cost_before, copy.cost_after) == (3, 2) and copy.explain() == result.explain()
    assert str(copy) == str(result)


def copy_kernel(type):
    return f"""
    func.func @f(%a: memref<{type}, #tpu.memory_space<vmem>>, %b: memref<{type}, #tpu.memory_space<vmem>>) {{
      %c = arith.constant 0 : index
      %0 = vector.load %a[%c, %c] : memref<{type}, #tpu.memory_space<vmem>>, vector<{type}>
      vector.store %0, %b[%c, %c] : memref<{type}, #tpu.memory_space<vmem>>, vector<{type}>
      return
    }}"""


@pytest.mark.parametrize(
    ("geometry", "element", "times"),
    [({}, "f32", 1), ({"lanes": 16}, "f32", 8), ({"sublanes": 16}, "f32", 0.5), ({"packing": 1}, "i8", 4)],
)
def test_a_tpu_of_another_shape_moves_as_many_vregs_as_it_has_to(geometry, element, times):
    program = eqsat.parse(copy_kernel(f"256x512x{element}"))
    stores = [
        breakdown(program, each).units["store"] for each in (eqsat.Target.tpu("mine", **geometry), TARGETS["tpu-v5e"])
    ]
    assert stores[0] == pytest.approx(times * stores[1])


def test_a_tpu_neither_adds_nor_keeps_an_illegal_op():
    head = EXAMPLES / "select_a_head.mlir"
    assert "tpu.strided_load" in eqsat.optimize(head, eqsat.Target.tpu("mine")).mlir
    result = eqsat.optimize(head, eqsat.Target.tpu("mine", legal=lambda op: op.name != "tpu.strided_load"))
    assert "tpu.strided_load" not in result.mlir
    scaled = copy_kernel("8x128xf32").replace(
        "vector.store %0",
        "%1 = arith.negf %0 : vector<8x128xf32>\n%2 = arith.negf %1 : vector<8x128xf32>\nvector.store %2",
    )
    result = eqsat.optimize(scaled, eqsat.Target.tpu("mine", legal=lambda op: op.name != "arith.negf"))
    assert "negf" not in result.mlir


@pytest.mark.parametrize("keywords", [{"lanes": 100}, {"sublanes": 0}, {"packing": True}, {"like": "generic"}])
def test_a_tpu_that_cannot_be_is_refused(keywords):
    with pytest.raises(eqsat.EqsatError, match=f"`{next(iter(keywords))}` is"):
        eqsat.Target.tpu("mine", **keywords)


@pytest.mark.soak
@pytest.mark.parametrize("name", ["tiny.py", "acme.py"])
def test_the_rules_of_the_examples_hold(name):
    assert all(eqsat.check_rule(rule, instances=30) for rule in runpy.run_path(str(EXAMPLES / name))["rules"])
