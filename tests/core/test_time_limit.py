"""`check` and `explain` keep to the time limit, by a clock that ticks each time that it is read."""

import itertools
import time
from pathlib import Path

import pytest

import eqsat
from eqsat.cli import main
from eqsat.derivation import CUT_SHORT
from eqsat.dsl import RuleSet, Value, apply, rewrite

EXAMPLE = Path(__file__).parents[2] / "examples/transposes.mlir"


@pytest.fixture
def ticks(monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    return clock


def test_explaining_stops_wherever_the_limit_falls(ticks):
    result = eqsat.optimize(EXAMPLE)
    start, whole, end = next(ticks), result.explain(), next(ticks)
    for limit in (0, 3, (end - start) // 2, end - start - 5):
        started = next(ticks)
        assert result.explain(time_limit=limit) == CUT_SHORT
        assert next(ticks) - started <= limit + 3
    assert result.explain(time_limit=end - start) == whole


def test_checking_stops_and_a_mismatch_never_passes_for_agreement(ticks):
    false = RuleSet()

    @false.rule
    def negation_does_nothing(x: Value):
        """False."""
        return rewrite(apply("negf", x), to=x)

    function = "func.func @{}(%x: f32) -> f32 {{ %0 = arith.negf %x : f32  return %0 : f32 }}"
    result, seen = eqsat.optimize(function.format("f") + function.format("g"), rules=false), ""
    for limit in (0, 4, 8, 12, 16, 60):
        started = next(ticks)
        report = result.check(time_limit=limit)
        assert next(ticks) - started <= limit + 8
        assert (report.agreed, len(report.mismatches + report.not_run)) == ([], 2)
        seen += str(report)
    for words in ("not checked: the time limit", "before a rule at fault was found", "is negation_does_nothing"):
        assert words in seen


def test_the_command_gives_them_what_is_left(monkeypatch, capsys):
    now = [0]

    def slow(*arguments, optimize=eqsat.optimize, **keywords):
        result = optimize(*arguments, **keywords)
        now[0] += 10
        return result

    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr(eqsat, "optimize", slow)
    for limit, is_late in (("10", True), ("11", False)):
        assert main(["opt", str(EXAMPLE), "--check", "--explain", "--time-limit", limit]) == 0
        reports = capsys.readouterr().err
        assert (CUT_SHORT in reports, "not checked" in reports, "the same results" not in reports) == (is_late,) * 3
