"""What a view is made of. Each part renders as text and as HTML, and escapes whatever it is given."""

import html
import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from eqsat.ir import EqsatError

# Styles are inline and colours translucent, so that a view suits any theme and needs no style sheet.
MONOSPACE = "font-family:monospace;font-size:12px;white-space:pre-wrap;overflow-wrap:anywhere"
_TABLE = "margin:4px 0;text-align:right;table-layout:auto;border-spacing:8px 1px"
_ON_SLIDE = (
    "for (const f of this.parentNode.nextSibling.children) "
    "f.style.display = Math.min(this.value - f.dataset.from, f.dataset.to - this.value) >= 0 ? '' : 'none'"
)
_ON_KEY = (
    "const by = {ArrowLeft: -1, ArrowRight: 1}[event.key], s = this.querySelector('input'); "
    "if (by && !event.altKey && !event.metaKey) "
    "{ s.value = +s.value + by; s.oninput(); event.preventDefault(); event.stopPropagation() }"
)
_PAGE = (
    '<!doctype html><meta charset="utf-8"><title>eqsat</title>'
    '<body style="font:14px sans-serif" onload="document.querySelector(\'input\')?.focus({preventScroll: true})">'
)
MAX_LINE = 400  # characters of code
GREEN, RED, BLUE, GREY = "46,160,67", "248,81,73", "56,139,253", "128,128,128"


def tint(colour: str, strength: float = 0.2) -> str:
    return f"background-color:rgba({colour},{strength:.2f})"


def tag(name: str, markup: str, style: str = "") -> str:
    return f'<{name} style="{style}">{markup}</{name}>' if style else f"<{name}>{markup}</{name}>"


def escaped(text: str) -> str:
    """Also hides dollar signs from the notebook's search for formulas."""
    return html.escape(text).replace("$", "<span>$</span>")


def amount(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith(('ch', 's')) else 's'}"


class Part(Protocol):
    def text(self) -> str: ...

    def html(self) -> str: ...


@runtime_checkable
class Pictured(Protocol):
    def svg(self) -> str: ...


class View:
    """Shows as HTML in a notebook and as text elsewhere."""

    def __init__(self, *parts: Part) -> None:
        self._parts = parts

    def text(self) -> str:
        return "\n".join(filter(None, (part.text() for part in self._parts)))

    def html(self) -> str:
        return tag("div", "".join(part.html() for part in self._parts))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a web page that needs nothing else, or the view's picture if the name ends in .svg."""
        if not isinstance(path, str | os.PathLike):
            raise EqsatError(f"save() takes the name of a file, not {path!r}")
        suffix = Path(path).suffix.lower()
        if suffix in (".png", ".jpg", ".jpeg", ".pdf"):
            raise EqsatError(f"{path}: a view is saved as .html or .svg")
        content = self._picture(path) if suffix == ".svg" else _PAGE + self.html()
        try:
            Path(path).write_text(content, encoding="utf-8")
        except OSError as error:
            raise EqsatError(f"{path}: {error.strerror}") from None

    def _picture(self, path: str | os.PathLike[str]) -> str:
        parts = list(self._parts)
        for part in parts:
            if isinstance(part, Pictured):
                return part.svg()
            parts += [track[-1] for track in part.tracks] if isinstance(part, Slider) else []
        raise EqsatError(f"{path}: this view has no picture; save it as .html")

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.html()


class Rows[Row](View):
    """A view of a list. It can be indexed and iterated for the data behind it."""

    def __init__(self, rows: Sequence[Row], *parts: Part) -> None:
        super().__init__(*parts)
        self._rows = rows

    def __getitem__(self, index: int) -> Row:
        return self._rows[index]

    def __len__(self) -> int:
        return len(self._rows)


@dataclass(frozen=True)
class Line:
    words: str
    style: str = ""

    def text(self) -> str:
        return self.words

    def html(self) -> str:
        return tag("div", escaped(self.words), f"margin:4px 0;{self.style}") if self.words else ""


def title(words: str) -> Line:
    return Line(words, "font-weight:bold")


def note(words: str) -> Line:
    return Line(words, "opacity:0.75;font-size:12px")


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def code(text: str, max_lines: int = 60) -> View:
    lines = [clipped(line, MAX_LINE) for line in text.splitlines()]
    rest = len(lines) - max_lines
    shown = Line("\n".join(lines[:max_lines]), f"{MONOSPACE};{tint(GREY, 0.08)};padding:6px")
    return View(shown, note(f"… and {counted(rest, 'more line')}" if rest > 0 else ""))


@dataclass(frozen=True)
class Folded:
    """A part that opens on a click. As text it is left out."""

    summary: str
    part: Part

    def text(self) -> str:
        return ""

    def html(self) -> str:
        return tag("details", tag("summary", escaped(self.summary), "cursor:pointer") + self.part.html())


class Cell(NamedTuple):
    words: str
    colour: str = ""
    strength: float = 0.2
    bar: float | None = None  # the length, from 0 to 1, of a bar beside the words

    def html(self, is_left: bool) -> str:
        markup, style = escaped(self.words), "text-align:left" if is_left else "white-space:nowrap"
        if self.bar is not None:
            bar = tag("div", "", f"height:10px;width:{self.bar * 120:.0f}px;{tint(self.colour, 0.8)}")
            return tag("td", markup, style) + tag("td", bar, "width:120px;vertical-align:middle")
        return tag("td", markup, f"{style};{tint(self.colour, self.strength)}" if self.colour else style)


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    left: int = 1  # how many columns are words; the rest are numbers

    def _cells(self) -> list[list[Cell]]:
        return [[each if isinstance(each, Cell) else Cell(each) for each in row] for row in self.rows]

    def text(self) -> str:
        rows = [self.header, *([cell.words for cell in row] for row in self._cells())]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = (
            "  ".join(f"{words:{'<' if at < self.left else '>'}{widths[at]}}" for at, words in enumerate(row))
            for row in rows
        )
        return "\n".join(f"  {line}".rstrip() for line in lines) if self.rows else ""

    def html(self) -> str:
        if not (cells := self._cells()):
            return ""
        header = "".join(
            tag("th", escaped(words), "text-align:left" * (at < self.left)) + "<th></th>" * (cell.bar is not None)
            for at, (words, cell) in enumerate(zip(self.header, cells[0], strict=True))
        )
        rows = [header, *("".join(cell.html(at < self.left) for at, cell in enumerate(row)) for row in cells)]
        table = tag("table", "".join(tag("tr", row) for row in rows), _TABLE)
        return tag("div", table, "overflow-x:auto")


@dataclass(frozen=True)
class Slider:
    """Shows one part of each track, at first the last. It works in the saved page, without a kernel."""

    label: str
    tracks: Sequence[Sequence[Part]]

    def text(self) -> str:
        return View(*(track[-1] for track in self.tracks)).text()

    def html(self) -> str:
        last = len(self.tracks[0]) - 1
        frames = []
        for track in self.tracks:
            # A part that stays the same is stored once.
            for part, run in itertools.groupby(range(last + 1), track.__getitem__):
                steps = list(run)
                hidden = ' style="display:none"' * (last not in steps)
                frames.append(f'<div data-from="{steps[0]}" data-to="{steps[-1]}"{hidden}>{part.html()}</div>')
        slider = f'<input type="range" min="0" max="{last}" value="{last}" style="width:320px" oninput="{_ON_SLIDE}">'
        control = tag("label", f"{escaped(self.label)} 0 {slider} {last}", "display:flex;gap:8px;align-items:center")
        # Without the last attribute, JupyterLab takes the arrow keys for its own shortcuts.
        keys = f' tabindex="-1" style="outline:none" onkeydown="{_ON_KEY}" data-lm-suppress-shortcuts="true"'
        return f"<div{keys * (last > 0)}>{control * (last > 0)}{tag('div', ''.join(frames))}</div>"
