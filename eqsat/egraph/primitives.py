"""Expressions as egglog declarations: the primitives that rules call, and the tables that they look up."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eqsat.egraph.expressions import Expr

MAX_MAPPED = 1024  # elements; a map over more drops the match, so that no match takes long


@dataclass(frozen=True)
class Definition:
    """An egglog declaration, after the ones that it uses."""

    name: str
    text: str
    uses: tuple["Definition", ...] = ()


@dataclass(frozen=True)
class Table:
    """An egglog function from text to an integer, filled in for the operations and elements of a program."""

    name: str
    lookup: Callable[[str], int | None]


@dataclass(frozen=True)
class Computation:
    """A Python function, which the loop calls when a rule asks for it."""

    name: str
    function: Callable[..., Any]


def define(name: str, parameters: list["Expr"], body: "Expr", names: dict[int, str]) -> Definition:
    uses: dict[Definition, None] = {}

    def inline(expr: "Expr") -> str:
        if expr.key in names or expr.role != "call":
            return names.get(expr.key, expr.head)
        if isinstance(expr.source, Table | Computation) or (expr.head.endswith("-of") and expr.head != "vec-of"):
            raise TypeError(f"a primitive cannot look up {expr}: pass it as an argument")
        if expr.source:
            uses[expr.source] = None
        return f"({' '.join([expr.head, *map(inline, expr.arguments)])})"

    signature = f"({' '.join(parameter.sort for parameter in parameters)}) {body.sort} {inline(body)}"
    name = f"{name}-{hashlib.blake2b(signature.encode(), digest_size=6).hexdigest()}"
    return written(name, signature, *uses)


def mapping(element: "Expr", body: "Expr", drops_failures: bool) -> tuple[Definition, list["Expr"]]:
    """The primitive that computes `body` for each element of a vector, and the arguments that it takes before that."""
    captured: dict[int, Expr] = {}  # what does not depend on the element is computed once, outside

    def depends(expr: "Expr") -> bool:
        dependent = [depends(argument) for argument in expr.arguments]
        if any(dependent):
            free = (each for each, does in zip(expr.arguments, dependent, strict=True) if not does)
            captured.update({each.key: each for each in free if each.role != "literal"})
        return any(dependent) or expr.key == element.key

    if not depends(body) and body.role != "literal":
        captured[body.key] = body
    parameters = [*captured.values(), element]
    lambda_ = define("each", parameters, body, {each.key: f"_{at}" for at, each in enumerate(parameters)})
    closure = " ".join(f"_{at}" for at in range(len(captured)))
    mapped = f'(unstable-vec-map (unstable-fn "{lambda_.name}" {closure}) (short _{len(captured)}))'
    if not drops_failures:
        mapped = f"(whole {mapped} _{len(captured)})"
    sorts = " ".join([*(each.sort for each in captured.values()), "Ints"])
    name = f"{'filter' if drops_failures else 'map'}-{lambda_.name}"
    return written(name, f"({sorts}) Ints {mapped}", lambda_, _WHOLE, _SHORT), list(captured.values())


def written(name: str, signature: str, *uses: Definition) -> Definition:
    return Definition(name, f"(primitive {name} {signature})", uses)


# Nothing here can overflow, as subtracting the bits of two floats would.
SAME = written("same", "(i64 i64) i64 (- 1 (& 1 (max -1 (min 1 (^ _0 _1)))))")
BELOW = written("below", "(i64 i64) i64 (& 1 (max -1 (min 1 (^ _0 (max _0 _1)))))")
BOTH = written("both", "(i64 i64) i64 (min _0 _1)")
EITHER = written("either", "(i64 i64) i64 (max _0 _1)")
IS_FALSE = written("is_false", "(i64) i64 (- 1 _0)")
WHERE = written("where", "(i64 i64 i64) i64 (+ (* _0 _1) (* (- 1 _0) _2))")
ONE_OF = written("one_of", '(String String) i64 (min 1 (count-matches _1 (+ "|" _0 "|")))')
SAME_TEXT = written("same_text", '(String String) i64 (one_of _0 (+ "|" _1 "|"))', ONE_OF)
# egglog's map silently drops an element whose function fails; this turns that into a failure of the whole.
_WHOLE = written(
    "whole", "(Ints Ints) Ints (vec-append _0 (vec-range (/ 0 (same (vec-length _0) (vec-length _1)))))", SAME
)
# A map copies what it captured for each element, so its time grows with the square of the length.
_SHORT = written(
    "short", f"(Ints) Ints (vec-append _0 (vec-range (/ 0 (below (vec-length _0) {MAX_MAPPED + 1}))))", BELOW
)
# vec-set panics on a bad index, where vec-get only fails.
REPLACE = written("replace-at", "(Ints i64 i64) Ints (vec-set _0 (+ _1 (* 0 (vec-get _0 _1))) _2)")
