"""The views of a file with several functions, one of them cut in pieces."""

import re

import pytest

import eqsat
from eqsat import explore
from eqsat.pipeline import pieces

RULES = "views_compose", "view_into_elementwise", "view_out_of_one_operand"
WIDE, TALL = "vector<4x8xf32>", "vector<8x4xf32>"
LAYER = f"""  %turned{{n}} = vector.transpose %x{{n}}, [1, 0] : {WIDE} to {TALL}
  %grown{{n}} = math.exp %turned{{n}} : {TALL}
  %back{{n}} = vector.transpose %grown{{n}}, [1, 0] : {TALL} to {WIDE}
  %bias{{n}} = arith.mulf %x0, %two : {WIDE}
  %x{{next}} = arith.addf %back{{n}}, %bias{{n}} : {WIDE}
"""
TEXT = f"""func.func @model(%x0: {WIDE}) -> {WIDE} {{
  %two = arith.constant dense<2.0> : {WIDE}
{"".join(LAYER.format(n=n, next=n + 1) for n in range(3))}  return %x3 : {WIDE}
}}
func.func @other(%x0: {WIDE}) -> {WIDE} {{
  %grown0 = math.exp %x0 : {WIDE}
  return %grown0 : {WIDE}
}}
"""


@pytest.fixture(scope="module")
def result():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "MAX_WHOLE", 5)
        patch.setattr(pieces, "_PIECE", 6)
        return eqsat.optimize(TEXT, rules=[eqsat.default_rules()[name] for name in RULES])


def focused(view):
    [heading] = re.findall(r"^(\S+).*◀ the focus$", view.text(), re.MULTILINE)
    return heading


def test_a_name_or_a_line_leads_to_the_piece_that_makes_the_value(result):
    for piece, name in enumerate(["%x1", "%x2", "%x3"], 1):
        line = TEXT[: TEXT.index(f"{name} =")].count("\n") + 1
        for view in (explore.egraph(result, name, values=1), explore.egraph(result, line, values=1)):
            assert view.text().startswith(f"E-graph of @model, piece {piece} of 3, around {name} ")
            assert focused(view) == name
            assert "could also mean" not in view.text()


def test_a_name_of_two_values_says_so(result):
    assert "could also mean %grown0 in @other at line 21." in explore.egraph(result, "%grown0").text()
    assert "E-graph of @other, around %grown0" in explore.egraph(result, "%grown0", function="@other").text()
    with pytest.raises(eqsat.EqsatError, match="no value named '%x1' in @other"):
        explore.egraph(result, "%x1", function="other")
    with pytest.raises(eqsat.EqsatError, match="line 19 computes no value; the nearest is line 17"):
        explore.egraph(result, 19)


def test_a_made_value_has_one_name_in_the_whole_program(result):
    pictures = [explore.egraph(result, name, values=99).text() for name in ("%x1", "%x2", "%x3")]
    made = [re.findall(r"^(e\d+) : ", text, re.MULTILINE) for text in pictures]
    assert all(made) and len({name for names in made for name in names}) == sum(map(len, made))
    for piece, names in enumerate(made, 1):
        assert f"piece {piece} of 3, around {names[0]} " in explore.egraph(result, names[0]).text()


def test_the_tables_add_up_to_the_costs(result):
    before, after = map(int, re.search(r"elements +(\d+) +(\d+)", repr(result)).groups())
    assert (before, after) == (round(result.cost_before), round(result.cost_after)) == (16 * 32, 8 * 32)
    for by in ("line", "op"):
        rows = explore.costs(result, by)
        assert sum(row.before for row in rows) == pytest.approx(result.cost_before)
        assert sum(row.after for row in rows) == pytest.approx(result.cost_after)


def test_costs_name_lines_and_gather_equal_ops(result):
    [turned] = [row for row in explore.costs(result) if row.value == "%turned1"]
    assert (turned.place, turned.source[:20], round(turned.before), turned.after) == (
        "<input>:8",
        "vector.transpose %x1",
        32,
        0,
    )
    [products] = [row for row in explore.costs(result, "op") if row.place == "mulf"]
    assert (round(products.before), round(products.after)) == (96, 32)


def test_all_views_count_the_same_nodes_and_ops(result):
    rows = [line.split()[-5:] for line in repr(eqsat.Saturation(result._egraphs)).splitlines()[2:]]
    assert f"{sum(int(row[0]) for row in rows)} ops" in repr(eqsat.parse(TEXT)).splitlines()[0]
    for (_, _, values, nodes, _), name in zip(rows, ["%x1", "%x2", "%x3"], strict=False):
        assert f": {values} values, {nodes} nodes" in explore.egraph(result, name).text()
    [total] = re.findall(r"nodes in the e-graph .* (\d+)$", explore.activity(result).text(), re.MULTILINE)
    assert int(total) == sum(int(row[3]) for row in rows)


def test_a_derivation_can_be_about_one_op(result):
    [chain] = explore.derivation(result, "%turned1")
    assert (chain.value, chain.steps[-1].after) == ("%back1 : 4x8xf32", "exp(%x1)")
    assert list(explore.derivation(result, 8)) == [chain]
    assert explore.derivation(result, "%two").text() == "No rule rewrote %two."
