"""Integers, integer vectors, text and conditions, as expressions over egglog's own primitives.

Nothing here computes: operators build an expression that a rule evaluates in its query. Division by zero, overflow
or an index out of range makes the match fail, wherever in the rule it stands.
"""

import functools
import inspect
import itertools
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self, cast

from eqsat.egraph import primitives
from eqsat.egraph.primitives import Computation, Definition, Table
from eqsat.ir.types import MAX_RANK

_KEYS: dict[tuple[object, ...], int] = {}
_COUNTER = itertools.count()


class Expr:
    """`role` is "variable", "literal" or "call". Equal expressions have the same `key`; `==` builds a Condition."""

    sort: ClassVar[str]

    def __init__(
        self, head: str, *arguments: "Expr", role: str = "call", source: Definition | Table | Computation | None = None
    ):
        self.head, self.arguments, self.role, self.source = head, arguments, role, source
        identity = (self.sort, role, head, *[argument.key for argument in arguments])
        self.key: int = _KEYS.setdefault(identity, next(_COUNTER))

    @classmethod
    def variable(cls, name: str) -> Self:
        return cls(name, role="variable")

    def __bool__(self) -> bool:
        raise TypeError("an expression has no truth value while a rule is being built: use &, |, ~ and where()")

    def __repr__(self) -> str:
        if self.role != "call":
            return self.head
        shown = list(map(repr, self.arguments))
        if self.head in DISPLAY:
            return DISPLAY[self.head].format(*shown, all=", ".join(shown))
        return f"{self.head}({', '.join(shown)})"


def subexpressions(roots: Iterable[Expr]) -> list[Expr]:
    found = {root.key: root for root in roots}
    waiting = list(found.values())
    while waiting:
        for argument in waiting.pop().arguments:
            if argument.key not in found:
                found[argument.key] = argument
                waiting.append(argument)
    return list(found.values())


DISPLAY = {
    **{symbol: f"({{}} {symbol} {{}})" for symbol in ("+", "-", "*", "%", "<<")},
    **dict.fromkeys(("same", "same_ints", "same_text", "same_value"), "{} == {}"),
    **{f"{name}-of": f"{{}}.{name}" for name in ("shape", "element", "container")},
    "/": "({} // {})",
    "below": "{} < {}",
    "both": "({} and {})",
    "either": "({} or {})",
    "is_false": "not {}",
    "vec-get": "{}[{}]",
    "vec-length": "len({})",
    "vec-of": "[{all}]",
    "vec-empty": "[]",
    "vec-append": "({} + {})",
    "vec-range": "range({})",
    "replace-at": "{}.replace({}, {})",
}


class Int(Expr):
    sort = "i64"

    def __add__(self, other: "IntLike") -> "Int":
        return Int("+", self, integer(other))

    def __radd__(self, other: int) -> "Int":
        return integer(other) + self

    def __sub__(self, other: "IntLike") -> "Int":
        return Int("-", self, integer(other))

    def __rsub__(self, other: int) -> "Int":
        return integer(other) - self

    def __neg__(self) -> "Int":
        return 0 - self

    def __mul__(self, other: "IntLike") -> "Int":
        return Int("*", self, integer(other))

    def __rmul__(self, other: int) -> "Int":
        return integer(other) * self

    def __floordiv__(self, other: "IntLike") -> "Int":
        """Truncates toward zero, unlike Python."""
        return Int("/", self, integer(other))

    def __rfloordiv__(self, other: int) -> "Int":
        return integer(other) // self

    def __mod__(self, other: "IntLike") -> "Int":
        return Int("%", self, integer(other))

    def __rmod__(self, other: int) -> "Int":
        return integer(other) % self

    def __lshift__(self, other: "IntLike") -> "Int":
        return Int("<<", self, integer(other))

    def __eq__(self, other: "IntLike") -> "Condition":  # type: ignore[override]
        return Condition("same", self, integer(other), source=primitives.SAME)

    def __ne__(self, other: "IntLike") -> "Condition":  # type: ignore[override]
        return ~(self == other)

    def __lt__(self, other: "IntLike") -> "Condition":
        return Condition("below", self, integer(other), source=primitives.BELOW)

    def __gt__(self, other: "IntLike") -> "Condition":
        return integer(other) < self

    def __le__(self, other: "IntLike") -> "Condition":
        return ~(self > other)

    def __ge__(self, other: "IntLike") -> "Condition":
        return ~(self < other)


class Condition(Int):
    """1 if it holds, else 0."""

    def __and__(self, other: "Condition") -> "Condition":
        return Condition("both", self, other, source=primitives.BOTH)

    def __or__(self, other: "Condition") -> "Condition":
        return Condition("either", self, other, source=primitives.EITHER)

    def __invert__(self) -> "Condition":
        return Condition("is_false", self, source=primitives.IS_FALSE)


class Text(Expr):
    """An operation, an element type or a container."""

    sort = "String"

    def __eq__(self, other: "TextLike") -> Condition:  # type: ignore[override]
        return Condition("same_text", self, text(other), source=primitives.SAME_TEXT)

    def __ne__(self, other: "TextLike") -> Condition:  # type: ignore[override]
        return ~(self == other)

    def is_one_of(self, *choices: str) -> Condition:
        return Condition("one_of", self, text(f"|{'|'.join(choices)}|"), source=primitives.ONE_OF)


class Ints(Expr):
    """A shape, a permutation, a mask."""

    sort = "Ints"

    @property
    def length(self) -> Int:
        return Int("vec-length", self)

    def __getitem__(self, index: "IntLike") -> Int:
        """Only a negative Python integer counts from the end."""
        return Int("vec-get", self, self._position(index))

    def __iter__(self) -> None:
        raise TypeError("Ints has no length while a rule is being built: use map, all or tabulate")

    def _position(self, index: "IntLike") -> Int:
        return self.length + index if isinstance(index, int) and index < 0 else integer(index)

    def __add__(self, other: "IntsLike") -> "Ints":
        """Concatenation."""
        return Ints("vec-append", self, ints(other))

    def __radd__(self, other: "IntsLike") -> "Ints":
        return ints(other) + self

    def __eq__(self, other: "IntsLike") -> Condition:  # type: ignore[override]
        return _same_ints(self, ints(other))

    def __ne__(self, other: "IntsLike") -> Condition:  # type: ignore[override]
        return ~(self == other)

    def replace(self, index: "IntLike", value: "IntLike") -> "Ints":
        return Ints("replace-at", self, self._position(index), integer(value), source=primitives.REPLACE)

    def take(self, count: "IntLike") -> "Ints":
        return _take(self, self._position(count))

    def drop(self, count: "IntLike") -> "Ints":
        return _drop(self, self._position(count))

    def map(self, function: Callable[[Int], "IntLike"]) -> "Ints":
        return _mapped(self, function, drops_failures=False)

    def filter(self, test: Callable[[Int], Condition]) -> "Ints":
        """Also drops an element on which the test fails to evaluate."""
        return _mapped(self, lambda element: element // test(element), drops_failures=True)

    def all(self, test: Callable[[Int], Condition]) -> Condition:
        return self.filter(test).length == self.length

    def any(self, test: Callable[[Int], Condition]) -> Condition:
        return self.filter(test).length > 0

    def index(self, element: "IntLike") -> Int:
        """Where the element first stands. Fails if it does not."""
        return _index(self, integer(element))

    @property
    def product(self) -> Int:
        """Of at most MAX_RANK elements."""
        return _product(self)


type IntLike = Int | int
type TextLike = Text | str
type IntsLike = Ints | Iterable[IntLike]


def integer(value: IntLike) -> Int:
    return value if isinstance(value, Int) else Int(str(int(value)), role="literal")


def text(value: TextLike) -> Text:
    if isinstance(value, Text):
        return value
    if not value.isascii() or not value.isprintable() or {'"', "\\"} & set(value):
        raise ValueError(f"not the name of an operation or a type: {value!r}")
    return Text(f'"{value}"', role="literal")


def ints(value: IntsLike) -> Ints:
    if isinstance(value, Ints):
        return value
    elements = list(map(integer, value))
    return Ints("vec-of" if elements else "vec-empty", *elements)


def count_up(count: IntLike) -> Ints:
    """0, 1, …, count - 1."""
    return Ints("vec-range", integer(count))


def tabulate(count: IntLike, function: Callable[[Int], IntLike]) -> Ints:
    return count_up(count).map(function)


def minimum(one: IntLike, other: IntLike) -> Int:
    return Int("min", integer(one), integer(other))


def maximum(one: IntLike, other: IntLike) -> Int:
    return Int("max", integer(one), integer(other))


def where(condition: Condition, chosen: IntLike, other: IntLike) -> Int:
    """Both arms are evaluated, so both must be defined."""
    return Int("where", condition, integer(chosen), integer(other), source=primitives.WHERE)


def fact(lookup: Callable[[str], int | None]) -> Callable[[TextLike], Int]:
    """Makes a Python function of an operation or an element type usable in rules. None makes the match fail."""
    table = Table(f"{lookup.__name__}-{next(_COUNTER)}", lookup)
    DISPLAY[table.name] = f"{lookup.__name__}({{}})"
    return lambda name: Int(table.name, text(name), source=table)


def primitive[F: Callable[..., Expr]](function: F) -> F:
    """Makes a function of Int, Ints and Text expressions one egglog primitive, which rules then show by its name."""

    @functools.cache
    def compiled() -> tuple[Definition, Expr]:
        sorts = [parameter.annotation for parameter in inspect.signature(function, eval_str=True).parameters.values()]
        parameters = [sort.variable(f"_{position}") for position, sort in enumerate(sorts)]
        body = function(*parameters)
        name = function.__name__.lstrip("_")
        definition = primitives.define(name, parameters, body, {})
        DISPLAY[definition.name] = f"{name}({{all}})"
        return definition, body

    @functools.wraps(function)
    def call(*arguments: Expr) -> Expr:
        definition, body = compiled()
        return type(body)(definition.name, *arguments, source=definition)

    return cast(F, call)


def _mapped(source: Ints, function: Callable[[Int], IntLike], drops_failures: bool) -> Ints:
    element = Int.variable(f"i{next(_COUNTER)}")
    definition, captured = primitives.mapping(element, integer(function(element)), drops_failures)
    DISPLAY[definition.name] = f"{'filter' if drops_failures else 'map'}(…, {{{len(captured)}}})"
    return Ints(definition.name, *captured, source, source=definition)


@primitive
def _take(source: Ints, count: Int) -> Ints:
    return tabulate(count // (count >= 0), lambda at: source[at])


@primitive
def _drop(source: Ints, count: Int) -> Ints:
    return tabulate((source.length - count) // (count <= source.length), lambda at: source[at + count])


@primitive
def _index(source: Ints, element: Int) -> Int:
    return count_up(source.length).filter(lambda at: source[at] == element)[0]


@primitive
def _product(factors: Ints) -> Int:
    return _padded_product(factors + [1] * MAX_RANK)


@primitive
def _padded_product(padded: Ints) -> Int:
    factors: list[Any] = [padded[at] for at in range(MAX_RANK)]
    return cast(Int, functools.reduce(Int.__mul__, factors)) // (padded.length <= 2 * MAX_RANK)


@primitive
def _equal(one: Ints, other: Ints) -> Condition:
    return (one.length == other.length) & count_up(one.length).all(lambda at: one[at] == other[at])


def _same_ints(one: Ints, other: Ints) -> Condition:
    equal = cast(Definition, _equal(one, other).source)
    source = primitives.written("same_ints", f"(Ints Ints) i64 ({equal.name} _0 _1)", equal)
    return Condition("same_ints", one, other, source=source)
