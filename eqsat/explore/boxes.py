"""Draws classes as boxes of nodes, in rows no wider than a laptop's notebook."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from eqsat.explore.pictures import FONT, Drawing, label
from eqsat.explore.view import clipped, counted
from eqsat.extract.problem import components

LEGEND = (
    "A box is a value, and its lines are equal ways to compute it, each with its own cost (— if it cannot be "
    "emitted). Green (*) is extracted, • is from the input, and yellow (+) is new in this iteration."
)
_MAX_TEXT = 52  # characters of a node
_WIDTH, _GAP, _CHARACTER, _LINE = 720, 28, 6.05, 15  # in points
_CHOSEN, _OTHER = 'color="#1a7f37" penwidth=1.8', 'color="#a0a0a0"'


class Entry(NamedTuple):
    text: str
    cost: str
    operands: tuple[int, ...]
    state: int | None
    is_chosen: bool
    is_written: bool
    is_new: bool


class Box(NamedTuple):
    eclass: int
    heading: str
    entries: list[Entry]
    more: int  # nodes that are left out
    is_focus: bool = False

    @property
    def width(self) -> float:
        texts = max(min(len(entry.text), _MAX_TEXT) for entry in self.entries)
        line = texts + max(len(entry.cost) for entry in self.entries) + 3
        return max(min(len(self.heading), _MAX_TEXT), line, 16 * bool(self.more)) * _CHARACTER + 12 + 4 * self.is_focus

    @property
    def height(self) -> float:
        return (len(self.entries) + 1 + bool(self.more)) * _LINE + 2 + 4 * self.is_focus


def drawing(boxes: Sequence[Box]) -> Drawing:
    """Graphviz's own layouts spread sideways without limit, so it only routes the arrows."""
    rows = _rows(boxes)
    places = _places(rows)
    lines = [f'digraph {{ splines=true esep="+5" node [shape=plain {FONT}] edge [arrowsize=0.6]']
    lines += [f'c{box.eclass} [pos="{places[box.eclass]}" label=<{_table(box)}>]' for box in boxes]
    arrows: dict[tuple[int, int], str] = {}
    for box in boxes:
        for entry in box.entries:
            style = _CHOSEN if entry.is_chosen else _OTHER
            uses = [*((operand, style) for operand in entry.operands), (entry.state, f"{style} style=dashed")]
            for operand, look in uses:
                if operand in places and operand != box.eclass:
                    arrows.setdefault((operand, box.eclass), look)
    for (tail, head), style in arrows.items():
        # Two plain arrows between two boxes are one with two heads, and a plain one gives way to an extracted one.
        back = arrows.get((head, tail))
        if back is None or style != _OTHER or (back == _OTHER and tail < head):
            lines.append(f"c{tail} -> c{head} [{style}{' dir=both' * (style == back == _OTHER)}]")
    return Drawing("\n".join([*lines, "}"]), "\n".join(_words(box) for row in rows for box in row), is_placed=True)


def _places(rows: list[list[Box]]) -> dict[int, str]:
    """Each box's centre, as nearly below its operands as the row's width allows."""
    xs: dict[int, float] = {}
    places, top = {}, 0.0
    for row in rows:
        wishes = {}
        for number, box in enumerate(row):
            above = [xs[operand] for operand in box.entries[0].operands if operand in xs]
            wishes[box.eclass] = statistics.fmean(above) if above else _WIDTH * (number + 0.5) / len(row)
        left, needed = 0.0, sum(box.width + _GAP for box in row) - _GAP
        for box in sorted(row, key=lambda box: wishes[box.eclass]):
            left = max(left, min(wishes[box.eclass] - box.width / 2, _WIDTH - needed))
            xs[box.eclass] = left + box.width / 2
            places[box.eclass] = f"{xs[box.eclass]:.0f},{-top - box.height / 2:.0f}"
            left, needed = left + box.width + _GAP, needed - box.width - _GAP
        top += max(box.height for box in row) + _GAP
    return places


def _rows(boxes: Sequence[Box]) -> list[list[Box]]:
    """Each box goes in the first row with room that is below the operands of its first node."""
    by_class = {box.eclass: box for box in boxes}

    def operands(eclass: int) -> list[int]:
        entries = by_class[eclass].entries
        main = [entry for entry in entries if entry.is_chosen or entry.is_written] or entries[:1]
        return [each for entry in main for each in (*entry.operands, entry.state) if each in by_class]

    rows: list[list[Box]] = []
    depth: dict[int, int] = {}
    for eclass in (each for component in components(by_class, operands) for each in sorted(component)):
        box, number = by_class[eclass], max((depth[each] + 1 for each in operands(eclass) if each in depth), default=0)
        while number < len(rows) and sum(each.width + _GAP for each in rows[number]) + box.width > _WIDTH:
            number += 1
        rows += [[]] * (number == len(rows))
        rows[number].append(box)
        depth[eclass] = number
    return rows


def _table(box: Box) -> str:
    fill, border = ("#a8cdff", '"3" color="#0550ae"') if box.is_focus else ("#e3e8ef", '"1" color="#607080"')
    rows = [f'<td colspan="2" align="left" bgcolor="{fill}"><b>{label(clipped(box.heading, _MAX_TEXT))}</b></td>']
    for entry in box.entries:
        colour = ' bgcolor="#c8f0d0"' if entry.is_chosen else ' bgcolor="#fff3c0"' if entry.is_new else ""
        mark = "•" if entry.is_written else "+" if entry.is_new else "&#160;"
        text = f"{mark} {label(clipped(entry.text, _MAX_TEXT))}"
        rows.append(f'<td align="left"{colour}>{text}</td><td align="right"{colour}>&#160;{entry.cost}</td>')
    if box.more:
        rows.append(f'<td colspan="2" align="left"><i>… {counted(box.more, "more node")}</i></td>')
    cells = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table border={border} cellborder="0" cellspacing="0">{cells}</table>'


def _words(box: Box) -> str:
    lines = [box.heading + "    ◀ the focus" * box.is_focus]
    for entry in box.entries:
        marks = "*" * entry.is_chosen + "•" * entry.is_written + "+" * entry.is_new
        lines.append(f"  {marks:2} {entry.text}  [{entry.cost}]")
    return "\n".join(lines + [f"     … {counted(box.more, 'more node')}"] * bool(box.more))
