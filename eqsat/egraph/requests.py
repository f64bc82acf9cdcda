"""The part of a rule that Python computes, and the tables through which egglog asks for it."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from eqsat.egraph import arithmetic
from eqsat.egraph.codec import Codec, literal
from eqsat.egraph.computed import Interned
from eqsat.egraph.expressions import Expr

type Columns = tuple[tuple[str, Expr], ...]  # variables of the egglog rule, and what they stand for

_I64 = range(-(2**63), 2**63)


@dataclass(frozen=True, eq=False)
class Request:
    carried: tuple[tuple[str, str], ...]  # the variables that go from the first half to the second, with their sorts
    inputs: Columns
    outputs: Columns
    guards: tuple[Expr, ...]
    comparisons: str  # of the left side's attributes with outputs


@functools.lru_cache(maxsize=2**16)
def _answer(request: Request, question: tuple[Any, ...]) -> tuple[Any, ...] | None:
    bound = {expr.key: cell for (_, expr), cell in zip(request.inputs, question, strict=True)}
    memo: dict[int, Any] = {}
    try:
        if not all(arithmetic.evaluate(guard, bound, memo) for guard in request.guards):
            return None
        outputs = tuple([arithmetic.evaluate(expr, bound, memo) for _, expr in request.outputs])
    except arithmetic.FAILURES:
        return None
    return outputs if all(each in _I64 for each in outputs if type(each) is int) else None


class Desk:
    """One declared rule's questions. Matches with the same numbers share one."""

    def __init__(self, number: int, request: Request, actions: str, codec: Codec) -> None:
        self._number, self._request, self._actions, self._codec = number, request, actions, codec
        self._asked = f"(asked-{number} {' '.join(variable for variable, _ in request.carried)})"
        self._question = f"(question-{number} {_variables(request.inputs)})"
        self._seen: set[tuple[Any, ...]] = set()
        self._has_answered = False

    def first_half(self, query: str, ruleset: str) -> str:
        number, (carried, inputs) = self._number, (self._request.carried, self._request.inputs)
        return (
            f"(relation asked-{number} ({' '.join(sort for _, sort in carried)}))"
            f"(relation question-{number} ({_sorts(inputs)}))"
            f'(rule ({query}) ({self._asked} {self._question}) :ruleset {ruleset} :name "ask-{number}")'
        )

    def _second_half(self) -> str:
        number, columns = self._number, self._request.inputs + self._request.outputs
        query = f"{self._asked} (answer-{number} {_variables(columns)}) {self._request.comparisons}"
        return (
            f"(relation answer-{number} ({_sorts(columns)}))"
            f'(rule ({query}) ({self._actions}) :ruleset answers :name "{number}")'
        )

    def answers(self) -> Iterator[str]:
        """The commands that answer each new question."""
        table, codec, request = f"question-{self._number}", self._codec, self._request
        if not codec.sizes[table]:
            return
        if not self._seen:  # rows that stayed would slow every later reading and merge
            sweep = f"(delete {self._asked}) (delete {self._question})"
            yield f'(rule ({self._asked}) ({sweep}) :ruleset answers :name "sweep-{self._number}")'
        sorts = [_codec_sort(expr) for _, expr in request.inputs + request.outputs]
        for cells in codec.plain_rows(table):
            if cells in self._seen:
                continue
            self._seen.add(cells)
            if (answer := _answer(request, tuple(map(codec.restored, sorts, cells)))) is not None:
                if not self._has_answered:
                    self._has_answered = True
                    yield self._second_half()
                row = (*cells, *map(codec.encode, sorts[len(cells) :], answer))
                yield f"(answer-{self._number} {' '.join(map(literal, row))})"


def _codec_sort(expr: Expr) -> str:
    return "Interned" if isinstance(expr, Interned) else expr.sort


def _sorts(columns: Columns) -> str:
    return " ".join(expr.sort for _, expr in columns)


def _variables(columns: Columns) -> str:
    return " ".join(variable for variable, _ in columns)
