import pytest
from checking.false_rules import false

from eqsat.cli import main
from eqsat.dsl import RuleSet

RULES = """from eqsat.dsl import RuleSet, Value, apply, constant_like, rewrite

mine = RuleSet("mine")

@mine.rule
def not_not(x: Value):
    return rewrite(apply("not", apply("not", x)), to=x)

@mine.rule
def add_zero(x: Value):
    return rewrite(apply("addf", x, constant_like(x, 0)), to=x)
"""


@pytest.fixture
def check(tmp_path, capsys):
    def run(text, *options):
        path = tmp_path / "mine.py"
        if text is not None:
            path.write_text(text)
        status = main(["check-rules", str(path), "--instances", "20", *options])
        return status, "".join(capsys.readouterr())

    return run


def test_prints_a_table_and_the_counter_example(check):
    status, printed = check(RULES, "-j", "2")
    assert status == 1
    assert [line.split()[::3] for line in printed.splitlines()[1:3]] == [["not_not", "holds"], ["add_zero", "FALSE"]]
    assert "arith.addf" in printed or "tosa.add" in printed


def test_succeeds_when_the_chosen_rules_hold(check):
    status, printed = check(RULES, "--only", "not_not")
    assert (status, "1 of 1 rules held" in printed) == (0, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "mine.py: No such file"),
        ("x = (", "mine.py:1:5: '(' was never closed"),
        ("import eqsat", "mine.py: defines no rule"),
        (RULES.replace("constant_like(x, 0)", "zero"), "mine.py:11: NameError: name 'zero' is not defined"),
        (RULES.replace("add_zero(x: Value)", "add_zero(x)"), "annotate `x`"),
        (RULES.replace('return rewrite(apply("not"', 'rewrite(apply("not"'), "rule not_not: return or yield rewrite("),
        (RULES.replace("0)), to=x)", "0)), to=0)"), "mine.py:11: each side of a rule is a term"),
        (RULES.replace("0)), to=x)", "0)), to=x).when(fine=True)"), "mine.py:11: the guard `fine` is True"),
    ],
)
def test_a_bad_file_gets_one_clear_message(check, text, message):
    status, printed = check(text)
    assert status == 1
    assert printed.startswith("eqsat: error: ")
    assert message in printed


def test_a_failed_check_names_the_rule_and_writes_nothing(tmp_path, capsys, monkeypatch):
    source, output = tmp_path / "in.mlir", tmp_path / "out.mlir"
    source.write_text("""func.func @f(%x: f32) -> f32 {
      %0 = arith.constant 0.0 : f32
      %1 = arith.addf %x, %0 : f32
      return %1 : f32
    }""")
    output.write_text("as it was")
    monkeypatch.setattr("eqsat.pipeline.optimizer.default_rules", lambda: RuleSet.of([false["add_positive_zero"]]))
    assert main(["opt", str(source), "--check", "-o", str(output)]) == 1
    assert "the first rule at fault is add_positive_zero" in capsys.readouterr().err
    assert output.read_text() == "as it was"
