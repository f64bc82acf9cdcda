"""The egglog tables: one constructor for each kind of op, derived from its class."""

import functools
import typing
from dataclasses import fields

from eqsat.ir import KINDS, Kind, ops
from eqsat.ir.sites import Site, Want
from eqsat.ir.views import IndexMap


class Result(Kind):
    """One result of an op that has several, or of an effect."""

    index: int

    @classmethod
    def propose(cls, site: Site) -> None:
        site.operand(0, Want() if site.fixed("index") else site.want)
        site.attribute("index", site.choices.between(0, 1))


class Pair(Kind):
    """Two values standing for the results of one op, so that both are replaced together."""

    arity = 2


class Refined(Kind):
    """Sits in the class of its first operand, which may be replaced by its second, but not the other way round.

    It holds the old value because it is hash-consed: otherwise two values that refine to one would be merged.
    """

    rule: str

    arity = 2


class Link(Kind):
    """A list of operands: its first, and the rest."""

    arity = 2


class End(Kind):
    arity = 0


class Argument(Kind):
    """A block's argument, or the state that the block starts from. No table holds it."""

    index: int

    arity = 0


def is_tabled(kind: type[Kind]) -> bool:
    """No rule matches an effect that we do not model and no two are ever equal, so egglog sees only their results."""
    return kind is ops.Opaque or not issubclass(kind, ops.Structure | Argument)


def tabled_kinds() -> list[type[Kind]]:
    return _tabled_kinds(len(KINDS))


@functools.cache
def _tabled_kinds(count: int) -> list[type[Kind]]:
    """Cached by the number of kinds, since importing a module may add some."""
    return list(filter(is_tabled, KINDS.values()))


def attribute_sorts(kind: type[Kind]) -> dict[str, str]:
    """The sort of each attribute. "Interned" is a number that stands for a Python object."""
    return _attribute_sorts(kind.name)


@functools.cache
def _attribute_sorts(name: str) -> dict[str, str]:
    kind = KINDS[name]
    sorts: dict[object, str] = {int: "i64", str: "String", bytes: "Interned", bool: "Interned"}
    sorts[IndexMap] = "Interned"
    hints = typing.get_type_hints(kind)
    return {field.name: sorts.get(hints[field.name], "Ints") for field in fields(kind)}


def value_columns(kind: type[Kind]) -> int:
    """The state if the op touches memory, the fixed operands, and one list of any others."""
    return (kind.memory != "none") + kind.arity + kind.variadic


def column_sorts(kind: type[Kind]) -> list[str]:
    attributes = ["i64" if sort == "Interned" else sort for sort in attribute_sorts(kind).values()]
    return ["Value"] * value_columns(kind) + attributes


def table(kind: type[Kind]) -> str:
    return f"{kind.__name__}Op"


@functools.cache
def kind_of(name: str) -> type[Kind]:
    return next(kind for kind in tabled_kinds() if table(kind) == name)


def declarations() -> str:
    constructors = (f"(constructor {table(kind)} ({' '.join(column_sorts(kind))}) Value)" for kind in tabled_kinds())
    return f"""
        (sort Value)
        (sort Ints (Vec i64))
        (sort IntFunction (UnstableFn (i64) i64))
        {" ".join(constructors)}
        (constructor Numbered (i64) Value)              ; the input's values, by number
        (relation typed (Value String String Ints i64)) ; container, element, shape, and 1 if that is static
        (relation known (Value))                        ; equal to a constant
        (function roles (Value) i64 :merge (| old new)) ; see roles.py
        (relation contiguous (Value))                   ; a buffer without gaps
        (sort Memory)
        (constructor memory-of (Value) Memory)          ; the same for a buffer and its views
        (function memory-number (Memory) i64 :merge old)
        (relation wanted (Value String))                ; a request to fold this kind of node in this class
    """
