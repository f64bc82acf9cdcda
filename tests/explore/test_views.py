"""The displays, the e-graph's picture, and what they do with awkward names."""

import html
import re
import shutil
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest

import eqsat
from eqsat import explore
from eqsat.dsl import Ints, Rewrite, RuleSet, Value, rewrite, transpose

needs_graphviz = pytest.mark.skipif(not shutil.which("neato"), reason="needs Graphviz")


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.words, self.pictures = set(), "", []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            self.pictures.append(ElementTree.fromstring(unquote(dict(attributes)["src"].partition(",")[2])))

    def handle_data(self, data):
        self.words += data

    def drawn(self, at=-1):
        return "".join(self.pictures[at].itertext())


def rules(*families):
    return [rule for rule in eqsat.default_rules() if rule.family in families]


@pytest.fixture(scope="module")
def result():
    program = eqsat.trace(lambda x, mean: np.tanh(x.T - mean).T, "tensor<8x32xf32>", "tensor<1x8xf32>")
    return eqsat.optimize(program, rules=rules("layout", "elementwise", "broadcasting"))


def test_a_result_shows_costs_and_a_diff(result):
    text = repr(result)
    assert re.search(r"elements +1,280 +512", text)
    assert len(re.findall(r"^- .*tosa.transpose", text, re.MULTILINE)) == 2
    assert not re.search(r"^\+ .*tosa.transpose", text, re.MULTILINE)
    assert "tosa.transpose" in Page(result._repr_html_()).words


def test_a_result_shows_its_assumptions():
    fast = eqsat.optimize(eqsat.trace(lambda x: x + 0, "tensor<4xf32>"), numerics="fast")
    assert str(fast.assumptions[0]) in repr(fast)
    assert str(fast.assumptions[0]) in Page(fast._repr_html_()).words


def test_programs_saturations_and_rules_show_themselves(result):
    assert "tosa.tanh" in repr(result.program)
    assert re.search(r"@traced +saturated +5 ", repr(eqsat.Saturation(result._egraphs)))
    assert "view(view(x, inner), outer)" in repr(eqsat.default_rules()["views_compose"])
    assert "A view of a view is a view" in Page(eqsat.default_rules()._repr_html_()).words


def test_long_listings_say_what_they_leave_out():
    def chain(x):
        for _ in range(100):
            x = np.exp(x.T.T)
        return x

    long = eqsat.optimize(eqsat.trace(chain, "tensor<2x3xf32>"), rules=rules("layout"))
    assert "… and 45 more lines" in repr(long.program)
    assert "the rest is left out" in repr(long)
    assert "92 more chains" in explore.derivation(long).html()


def test_the_egraph_marks_the_extracted_program(result):
    extracted = re.findall(r"^  \*.? +(\w+)", explore.egraph(result).text(), re.MULTILINE)
    assert sorted(extracted) == ["given", "given", "return", "shape_cast", "subf", "tanh"]


def test_a_focus_counts_what_it_leaves_out(result):
    text = explore.egraph(result, "%arg1", values=3, nodes=1).text()
    values, nodes = map(int, re.search(r"(\d+) values, (\d+) nodes", text).groups())
    assert "%arg1 : 1x8xf32" in text
    assert len(re.findall(r"^\S+ : ", text, re.MULTILINE)) == 3
    assert f"Left out: {values - 3} values and {nodes - 3} nodes." in text


@needs_graphviz
def test_the_slider_runs_from_the_input_to_the_last_iteration(result):
    markup = explore.egraph(result).html()
    page, last = Page(markup), len(result._histories[0][0].saturated.iterations)
    assert f'max="{last}"' in markup
    assert all(f"After iteration {number}:" in page.words for number in range(1, last + 1))
    assert "tanh(e" not in page.drawn(0)
    assert "tanh(e" in page.drawn(-1)
    assert all(float(each.get("width").removesuffix("pt")) < 900 for each in page.pictures)


def test_without_graphviz_there_is_a_hint_and_the_text(result, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    words = Page(explore.egraph(result).html()).words
    assert "apt install graphviz" in words
    assert "%arg1 : 1x8xf32" in words


@needs_graphviz
def test_names_stay_text():
    name = '</script><i x="\'">&\\N{}'
    spelled = "".join(f"\\{ord(each):02X}" for each in name)
    mine = RuleSet(name)

    def cancel(x: Value, p: Ints) -> Rewrite:
        return rewrite(transpose(transpose(x, p), p), to=x).when(**{name: p.length == 2})

    cancel.__name__ = cancel.__doc__ = name
    rule = mine.rule(cancel)
    result = eqsat.optimize(
        f"""func.func @"{spelled}"(%x: vector<2x3xf32>) -> vector<2x3xf32> {{
          %0 = "odd.{spelled}"(%x) : (vector<2x3xf32>) -> vector<2x3xf32>
          %1 = vector.transpose %0, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
          %2 = vector.transpose %1, [1, 0] : vector<3x2xf32> to vector<2x3xf32>
          return %2 : vector<2x3xf32>
        }}""",
        rules=mine,
    )
    views = [explore.egraph, explore.interactions, explore.derivation, explore.activity, explore.ablation]
    shown = [
        eqsat.Saturation(result._egraphs),
        rule,
        mine,
        explore.why_not(result, rule),
        *(view(result) for view in views),
    ]
    for each in shown:
        page = Page(each._repr_html_())
        assert name in page.words + "".join(page.drawn(at) for at in range(len(page.pictures))), each
        assert not page.tags & {"script", "i"}
    assert f"odd.{name}" in Page(explore.egraph(result).html()).drawn()
    for each in (result, result.program, explore.best(result), explore.chips(result, ["generic"])):
        assert html.escape("</script>") in each._repr_html_()
        assert not Page(each._repr_html_()).tags & {"script", "i"}


@pytest.mark.parametrize(
    ("shape", "element", "expected"),
    [
        ((8, 128), "f32", (1, 1, 1)),
        ((256, 1), "f32", (32, 1, 1 / 128)),
        ((3, 20, 200), "bf16", (12, 2, 20 * 200 / (32 * 256))),
        ((128,), "i8", (1, 4, 1 / 32)),
    ],
)
def test_vregs_count_padding_and_packing(shape, element, expected):
    view = explore.vregs(shape, element)
    assert view[0] == pytest.approx(expected)
    assert "sublane 7" in Page(view.html()).drawn()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: explore.egraph(result, "%99"), "no value named '%99'"),
        (lambda result: explore.egraph(result, function="main"), "the program has: traced"),
        (lambda result: explore.egraph(result, values=0), "at least 1"),
        (lambda result: explore.egraph(eqsat.Saturation(result._egraphs)), "takes a Result"),
        (lambda result: explore.activity(result, by="bytes"), "choose from matches"),
        (lambda result: explore.ablation(result, ["nothing"]), "no rule or family named 'nothing'"),
        (lambda result: explore.why_not(result, "nothing"), "no rule named 'nothing'"),
        (lambda result: explore.best(result, 0), "at least 1"),
        (lambda result: explore.egraph(result, "3"), "for a line, pass the number 3"),
        (lambda result: explore.egraph(result, "arg1"), "did you mean %arg1"),
        (lambda result: explore.egraph(result, 3), "a traced program has no lines"),
        (lambda result: explore.egraph(result, result), "`focus` is a value's name"),
        (lambda result: explore.egraph(result, nodes="3"), "`nodes` must be a whole number"),
        (lambda result: explore.egraph(result.mlir), r"not a str: pass eqsat.optimize\(\) of it"),
        (lambda result: explore.derivation(result, chains=-1), "at least 0"),
        (lambda result: explore.interactions(result, arrows=None), "`arrows` must be"),
        (lambda result: explore.costs(result, "unit"), "choose from line, op"),
        (lambda result: explore.why_not(result, "view_compose"), "did you mean views_compose"),
        (lambda result: explore.why_not(result, eqsat.default_rules()), "one rule or its name, not a RuleSet"),
        (lambda result: explore.why_not(result, rules), "decorate it"),
        (lambda result: explore.ablation(result, 3), "not an int"),
        (lambda result: explore.chips(result, "tpu-v9"), "tpu-v9"),
        (lambda result: explore.costs(result).save("costs.svg"), "has no picture"),
        (lambda result: explore.egraph(result).save("graph.png"), "saved as .html or .svg"),
        (lambda result: explore.costs(result).save("no/such/folder.html"), "No such file"),
        (lambda _: explore.vregs("8x128"), r"like \(8, 128\)"),
        (lambda _: explore.vregs(128), r"like \(8, 128\)"),
        (lambda _: explore.vregs((8, 128), "f64"), "choose from"),
        (lambda _: explore.vregs((0, 128)), "at least 1"),
    ],
)
def test_bad_arguments_get_clear_errors(result, call, message):
    with pytest.raises(eqsat.EqsatError, match=message):
        call(result)


@pytest.mark.parametrize("name", sorted({*explore.__all__} - {"vregs"}))
def test_each_view_refuses_a_program(result, name):
    with pytest.raises(eqsat.EqsatError, match="takes a Result, not a Program"):
        getattr(explore, name)(result.program, *["views_compose"] * (name == "why_not"))


@needs_graphviz
def test_a_picture_is_saved_as_svg(result, tmp_path):
    for view, words in [
        (explore.egraph(result), "tanh(e"),
        (explore.interactions(result), "views_compose"),
        (explore.vregs((8, 128)), "sublane 7"),
    ]:
        view.save(tmp_path / "g.SVG")
        root = ElementTree.parse(tmp_path / "g.SVG").getroot()
        assert root.tag == "{http://www.w3.org/2000/svg}svg"
        assert words in "".join(root.itertext())


def test_shapes_and_attributes_get_no_box():
    program = eqsat.trace(lambda x: np.tile(x.reshape(1, 8), (4, 1)) * np.tile(x, 4).reshape(4, 8), "tensor<8xf32>")
    shape = re.search(r"(%\d+) = tosa.const_shape", str(program))[1]
    traced = eqsat.optimize(program, rules=[])
    read = eqsat.optimize(traced.mlir, rules=[])
    assert "const" not in explore.egraph(read).text()
    assert "const_shape" in explore.egraph(read, shape).text()
    with pytest.raises(eqsat.EqsatError, match="only a part of how the dialect writes"):
        explore.egraph(traced, shape)
