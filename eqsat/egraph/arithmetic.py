"""A rule's arithmetic in Python: to tell where it is worth declaring, and to answer what it asks Python for."""

import functools
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from eqsat.egraph.expressions import Expr, ints, text
from eqsat.egraph.primitives import Computation, Definition, Table
from eqsat.egraph.values import Value
from eqsat.ir.transfer import as_columns

type Function = Callable[..., Any]
type Tree = str | list["Tree"]

_MAX_LENGTH = 4096
BOUNDS = "bounds-of"
TYPE_FIELDS = ("container-of", "element-of", "shape-of")


class TooLong(Exception):
    """A vector that egglog would compute, but that would take too long here."""


UNDEFINED = (ArithmeticError, IndexError)
FAILURES = (*UNDEFINED, TooLong)


class Unbound(Exception):
    def __init__(self, variable: Expr) -> None:
        self.variable = variable


def _in_i64(number: int) -> int:
    """egglog drops a match whose arithmetic overflows."""
    if not -(2**63) <= number < 2**63:
        raise OverflowError(number)
    return number


def _divide(a: int, b: int) -> int:
    return _in_i64(abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1))


def _within(number: int, limit: int) -> int:
    if not 0 <= number < limit:
        raise IndexError(number)
    return number


def _count_up(count: int) -> tuple[int, ...]:
    if count >= _MAX_LENGTH:
        raise TooLong
    return tuple(range(count))


def _map(function: Function, source: tuple[int, ...]) -> tuple[int, ...]:
    kept = []
    for element in source:
        try:
            kept.append(function(element))
        except UNDEFINED:
            continue
    return tuple(kept)


FUNCTIONS: dict[str, Function] = {
    **{"+": lambda a, b: _in_i64(a + b), "-": lambda a, b: _in_i64(a - b), "*": lambda a, b: _in_i64(a * b)},
    **{"/": _divide, "min": min, "max": max},
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor},
    **dict.fromkeys(("same", "same_ints", "same_text"), operator.eq),
    "%": lambda a, b: a - b * _divide(a, b),
    "<<": lambda a, b: ((a << _within(b, 64)) + 2**63) % 2**64 - 2**63,
    ">>": lambda a, b: a >> _within(b, 64),
    "below": operator.lt,
    "one_of": lambda name, choices: f"|{name}|" in choices,
    "count-matches": str.count,
    "vec-of": lambda *elements: elements,
    "vec-empty": tuple,
    "vec-length": len,
    "vec-append": operator.add,
    "vec-range": _count_up,
    "vec-get": lambda source, at: source[_within(at, len(source))],
    "vec-set": lambda source, at, element: (*source[:at], element, *source[at + 1 :]),
    "unstable-fn": lambda name, *captured: functools.partial(FUNCTIONS[name], *captured),
    "unstable-vec-map": _map,
    "same_value": operator.is_,
    BOUNDS: lambda term: as_columns(term.bounds) if term.bounds else (),
    "memory-of": lambda term: term,
    "memory-number": lambda term: term.memory,
    "known": lambda term: term.is_constant,
    "contiguous": lambda term: term.type.container == "memref" and not term.type.layout,
}


def parse(source: str) -> list[Tree]:
    stack: list[list[Tree]] = [[]]
    for token in re.findall(r'"[^"]*"|[()]|[^\s()]+', source):
        if token == "(":
            stack.append([])
        else:
            finished = stack.pop() if token == ")" else token
            stack[-1].append(finished)
    return stack[0]


def literal(token: str) -> int | str:
    return token[1:-1] if token.startswith('"') else int(token)


def _closure(tree: Tree) -> Callable[[tuple[Any, ...]], Any]:
    if isinstance(tree, str):
        if tree.startswith("_"):
            return operator.itemgetter(int(tree[1:]))
        constant = literal(tree)
        return lambda _: constant
    function, parts = FUNCTIONS[str(tree[0])], list(map(_closure, tree[1:]))
    if len(parts) == 2:
        first, second = parts
        return lambda arguments: function(first(arguments), second(arguments))
    return lambda arguments: function(*[part(arguments) for part in parts])


def _define(definition: Definition) -> None:
    if definition.name not in FUNCTIONS and not definition.text.startswith("(sort"):
        for used in definition.uses:
            _define(used)
        body = _closure(parse(definition.text)[-1][-1])
        FUNCTIONS[definition.name] = lambda *arguments: body(arguments)


def evaluate(expr: Expr, bound: Mapping[int, Any], memo: dict[int, Any]) -> Any:
    """Raises Unbound, or one of FAILURES where egglog would drop the match."""
    if expr.key in bound:
        return bound[expr.key]
    if expr.key not in memo:
        memo[expr.key] = _evaluate(expr, bound, memo)
    return memo[expr.key]


def _evaluate(expr: Expr, bound: Mapping[int, Any], memo: dict[int, Any]) -> Any:
    if expr.role == "literal":
        return literal(expr.head)
    if expr.role == "variable" or isinstance(expr, Value):
        raise Unbound(expr)
    if expr.head in TYPE_FIELDS:
        value, field = expr.arguments[0], TYPE_FIELDS.index(expr.head)
        if value.key in bound:
            container, element, shape, *layout = bound[value.key].type
            return ("".join([container, *layout]), element, shape)[field]  # as egglog holds it
        if not isinstance(value, Value) or value.type_of is None:
            raise Unbound(value)
        container, element, shape = value.type_of()
        return evaluate((text(container), text(element), ints(shape))[field], bound, memo)
    arguments = [evaluate(argument, bound, memo) for argument in expr.arguments]
    if isinstance(expr.source, Table):
        found = expr.source.lookup(*arguments)
        if found is None:
            raise IndexError(expr.head)
        return int(found)
    if isinstance(expr.source, Computation):
        result = expr.source.function(*arguments)
        if result is None:
            raise IndexError(expr.head)
        return result
    if expr.source:
        _define(expr.source)
    return FUNCTIONS[expr.head](*arguments)
