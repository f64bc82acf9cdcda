"""Pictures: SVG in an image element, where nothing can run or be fetched."""

import html
import re
import subprocess
from dataclasses import dataclass
from urllib.parse import quote

from eqsat.explore.view import Line, note, tag
from eqsat.ir import EqsatError

NO_GRAPHVIZ = (
    "Drawing this needs Graphviz's `dot` and `neato` on the PATH: `apt install graphviz`, `brew install graphviz` or "
    "`conda install -c conda-forge graphviz`."
)
FONT = 'fontname="monospace" fontsize=10'
_NEEDLESS = re.compile(
    r' (?:font-family="monospace"|font-size="10.00"|text-anchor="start"|stroke="transparent"|id="\w+" class="\w+")'
    r"|(?<=\d\.\d)\d+"
)
_SMALLEST = 0.75  # of its natural size; a picture that is still too wide scrolls


def label(text: str) -> str:
    """Any text, as it must be written in one of Graphviz's HTML-like labels."""
    visible = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    return html.escape(visible).replace("\\", "\\\\")


@dataclass(frozen=True)
class Picture:
    markup: str
    width: float  # in CSS pixels
    words: str  # the same as text

    def text(self) -> str:
        return self.words

    def svg(self) -> str:
        return self.markup

    def html(self) -> str:
        data = quote(self.markup.replace('"', "'"), safe=" '/=,:;()[]")  # a third smaller than base64
        style = f"width:100%;max-width:{self.width:.0f}px;min-width:{self.width * _SMALLEST:.0f}px;margin:0"
        image = f'<img alt="" style="{style}" src="data:image/svg+xml,{data}">'
        return tag("div", image, "overflow-x:auto")


@dataclass(frozen=True)
class Drawing:
    """A graph in DOT, laid out only if it is shown as HTML."""

    dot: str
    words: str
    is_placed: bool = False  # whether the nodes have positions, so that only the edges need routes

    def text(self) -> str:
        return self.words

    def svg(self) -> str:
        command = ["neato", "-n", "-Tsvg"] if self.is_placed else ["dot", "-Tsvg"]
        try:
            drawn = subprocess.run(command, input=self.dot, capture_output=True, encoding="utf-8", check=True)
        except FileNotFoundError:
            raise EqsatError(NO_GRAPHVIZ) from None
        except subprocess.CalledProcessError as error:
            raise EqsatError(f"{NO_GRAPHVIZ} It said: {error.stderr.strip()}") from None
        # Notebooks hold many of these, so what repeats or does not show goes.
        svg = drawn.stdout[drawn.stdout.index("<svg") :]
        svg = re.sub(r"<!--.*?-->|<title>.*?</title>|\n", "", svg)
        svg = re.sub(r"<[^>]*>", lambda found: _NEEDLESS.sub("", found[0]), svg)
        return svg.replace("<svg", '<svg font-family="monospace" font-size="10"', 1)

    def html(self) -> str:
        try:
            svg = self.svg()
        except EqsatError as error:
            hint = f"{error} Until then, here it is as text."
            return note(hint).html() + Line(self.words, "font-family:monospace;white-space:pre-wrap").html()
        points = float(re.findall(r'width="([\d.]+)pt"', svg)[0])
        return Picture(svg, points * 4 / 3, self.words).html()
