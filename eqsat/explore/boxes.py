"""Draws classes as boxes of nodes, in rows no wider than a laptop's notebook."""

from collections.abc import Sequence
from typing import NamedTuple

from eqsat.explore.pictures import FONT, Drawing, clipped, label
from eqsat.explore.view import counted
from eqsat.extract.problem import components

LEGEND = (
    "A box is a value, and its lines are equal ways to compute it, each with its own cost (— if it cannot be "
    "emitted). Green (*) is extracted, • is from the input, and yellow (+) is new in this iteration."
)
_MAX_TEXT = 52  # characters of a node
_ROW_WIDTH = 112  # characters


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

    @property
    def width(self) -> int:
        lines = (min(len(entry.text), _MAX_TEXT) + len(entry.cost) + 4 for entry in self.entries)
        return max(min(len(self.heading), _MAX_TEXT), *lines) + 6


def drawing(boxes: Sequence[Box]) -> Drawing:
    rows = _rows(boxes)
    depth = {box.eclass: number for number, row in enumerate(rows) for box in row}
    lines = [f"digraph {{ ranksep=0.25 nodesep=0.2 node [shape=plain {FONT}] edge [arrowsize=0.6]"]
    for number, row in enumerate(rows):
        lines.append(f"{{ rank=same r{number} [style=invis label=<> width=0] {' '.join(map(_table, row))} }}")
        lines += [f"r{number - 1} -> r{number} [style=invis]"] * (number > 0)
    for box in boxes:
        arrows: dict[int, str] = {}
        for entry in box.entries:
            colour = 'color="#1a7f37" penwidth=1.8 weight=4' if entry.is_chosen else 'color="#a0a0a0"'
            for operand in entry.operands:
                arrows.setdefault(operand, colour)
            if entry.state is not None:
                arrows.setdefault(entry.state, f"{colour} style=dashed")
        for operand, style in arrows.items():
            if operand in depth and operand != box.eclass:
                ends = (
                    (operand, box.eclass, "")
                    if depth[operand] <= depth[box.eclass]
                    else (box.eclass, operand, " dir=back")
                )
                lines.append(f"c{ends[0]} -> c{ends[1]} [{style}{ends[2]}]")
    return Drawing("\n".join([*lines, "}"]), "\n".join(_words(box) for row in rows for box in row))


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
        while number < len(rows) and sum(each.width for each in rows[number]) + box.width > _ROW_WIDTH:
            number += 1
        rows += [[]] * (number == len(rows))
        rows[number].append(box)
        depth[eclass] = number
    return rows


def _table(box: Box) -> str:
    rows = [f'<td colspan="2" align="left" bgcolor="#e3e8ef"><b>{label(clipped(box.heading, _MAX_TEXT))}</b></td>']
    for entry in box.entries:
        colour = ' bgcolor="#c8f0d0"' if entry.is_chosen else ' bgcolor="#fff3c0"' if entry.is_new else ""
        mark = "•" if entry.is_written else "+" if entry.is_new else "&#160;"
        text = f"{mark} {label(clipped(entry.text, _MAX_TEXT))}"
        rows.append(f'<td align="left"{colour}>{text}</td><td align="right"{colour}>&#160;{entry.cost}</td>')
    if box.more:
        rows.append(f'<td colspan="2" align="left"><i>… {counted(box.more, "more node")}</i></td>')
    cells = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'c{box.eclass} [label=<<table border="1" color="#607080" cellborder="0" cellspacing="0">{cells}</table>>]'


def _words(box: Box) -> str:
    lines = [box.heading]
    for entry in box.entries:
        marks = "*" * entry.is_chosen + "•" * entry.is_written + "+" * entry.is_new
        lines.append(f"  {marks:2} {entry.text}  [{entry.cost}]")
    return "\n".join(lines + [f"     … {counted(box.more, 'more node')}"] * bool(box.more))
