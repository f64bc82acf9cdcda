"""Two programs' MLIR, side by side."""

import difflib
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from eqsat.explore.view import GREEN, GREY, MAX_LINE, MONOSPACE, RED, clipped, counted, escaped, tag, tint

_CONTEXT = 2
_MAX_ROWS = 48
_ANY_NAME = re.compile(r"%(?!arg\d)[\w$.#-]+")
_RESULT = re.compile(r" *%(?!new\d)[\w$.#-]+")


class _Row(NamedTuple):
    old: str | None
    new: str | None
    is_changed: bool = False
    gap: str = ""  # what was left out here


@dataclass(frozen=True)
class Diff:
    before: str
    after: str
    keeps_names: bool  # if not, one new op changes the name of every later value

    def _key(self, line: str) -> str:
        """An op that only takes another operand is the same op."""
        result = _RESULT.match(line) if self.keeps_names else None
        return (result[0] if result else "") + _ANY_NAME.sub("%", line)

    def _all_rows(self) -> Iterator[_Row]:
        old, new = ([clipped(line, MAX_LINE) for line in text.splitlines()] for text in (self.before, self.after))
        matcher = difflib.SequenceMatcher(None, list(map(self._key, old)), list(map(self._key, new)))
        for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            pairs = itertools.zip_longest(old[old_start:old_end], new[new_start:new_end])
            rows = [_Row(*pair, is_changed=change != "equal") for pair in pairs]
            if change == "equal" and len(rows) > 2 * _CONTEXT + 2:
                rows[_CONTEXT:-_CONTEXT] = [_Row(None, None, gap=counted(len(rows) - 2 * _CONTEXT, "unchanged line"))]
            yield from rows

    def _rows(self) -> list[_Row]:
        rows = list(self._all_rows())
        if len(rows) > _MAX_ROWS:
            changed = counted(sum(row.is_changed for row in rows[_MAX_ROWS:]), "more changed line")
            rows[_MAX_ROWS:] = [_Row(None, None, gap=f"the rest is left out, with {changed}; see result.mlir")]
        return rows

    def text(self) -> str:
        lines = []
        for is_changed, group in itertools.groupby(self._rows(), lambda row: row.is_changed):
            rows = list(group)
            if is_changed:
                lines += [f"- {row.old}" for row in rows if row.old] + [f"+ {row.new}" for row in rows if row.new]
            else:
                lines += [f"  … {row.gap}" if row.gap else f"  {row.new}" for row in rows]
        return "\n".join(lines)

    def html(self) -> str:
        def cell(line: str | None, colour: str | None) -> str:
            style = f"padding:0 6px 0 30px;text-indent:-24px;{tint(colour)}" if colour and line else ""
            return tag("div", escaped(line or ""), style or "padding:0 6px 0 30px;text-indent:-24px")

        cells = [tag("b", "input", "padding:0 6px"), tag("b", "result", "padding:0 6px")]
        for old, new, is_changed, gap in self._rows():
            if gap:
                cells.append(tag("div", f"… {gap} …", f"grid-column:1/3;text-align:center;{tint(GREY, 0.12)}"))
            else:
                cells += [cell(old, RED if is_changed else None), cell(new, GREEN if is_changed else None)]
        return tag("div", "".join(cells), f"display:grid;grid-template-columns:1fr 1fr;column-gap:4px;{MONOSPACE}")
