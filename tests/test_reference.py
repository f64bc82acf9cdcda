from pathlib import Path

import eqsat
from eqsat.cli.reference import as_markdown
from eqsat.egraph.expressions import Ints
from eqsat.egraph.rules import Rewrite, RuleSet, refine
from eqsat.egraph.terms import transpose
from eqsat.egraph.values import Value


def test_the_reference_is_current():
    written = (Path(__file__).parents[1] / "docs" / "rules.md").read_text(encoding="utf-8")
    is_current = written == as_markdown(eqsat.default_rules())
    assert is_current, "run: eqsat rules --markdown > docs/rules.md"


def test_an_entry_has_both_sides_the_guard_and_the_level():
    rules = RuleSet("mine")

    @rules.rule
    def symmetric(x: Value, p: Ints) -> Rewrite:
        """It is its own transpose."""
        return refine(transpose(x, p), to=x, numerics="fast", assuming="x is symmetric").when(matrix=x.rank == 2)

    assert as_markdown(rules).endswith(
        "### `symmetric`\n\nIt is its own transpose. Level: `fast`.\n\n```text\ntranspose(x, p) → x\n"
        "    when matrix: len(x.shape) == 2\n    assuming that x is symmetric\n```\n"
    )
