"""The names for which a rewrite is proved lane by lane, where they are more than plain operations and elements."""

import copy
import itertools
from collections.abc import Iterator, Sequence

import z3

from eqsat.egraph.expressions import Expr, subexpressions
from eqsat.ir import ops
from eqsat.proving.logic import Term
from eqsat.proving.numbers import Arithmetic
from eqsat.proving.sides import Names, Sides, is_elementwise
from eqsat.rulesets.selects import CLAMP, ignores_nan, lower_bound, upper_bound

ELEMENTS = ("i1", "i8", "i16", "i32", "i64", "index", "f16", "bf16", "f32", "f64")

type Clamp = tuple[Term, Term, Term]  # the bits of each bound, and 1 if it ignores NaN

_FIELDS = [each("").source for each in (lower_bound, upper_bound, ignores_nan)]
_SHIFTS = [f"mul_shift {shift}" for shift in range(64)]
_CHOICES = {ops.Extended: ops.LOW_HALVES, ops.Pack: ops.WORDS, ops.Unpack: ops.WORDS}


def _fields_in(exprs: Sequence[Expr]) -> list[Expr]:
    """They are defined only for a clamp, so a variable that has one can be nothing else."""
    return [each for each in subexpressions(exprs) if each.source in _FIELDS and each.arguments[0].role == "variable"]


def matched_clamps(sides: Sides) -> dict[int, Expr]:
    return {each.arguments[0].key: each.arguments[0] for each in _fields_in([*sides.guards, sides.rhs])}


def bind_clamps(sides: Sides, compute: Arithmetic) -> dict[int, Clamp]:
    """Gives each clamp symbols for its numbers, by the key of its operation."""
    found = {
        key: (*z3.BitVecs([f"{name.head} low", f"{name.head} high"], 64), z3.ZeroExt(63, z3.BitVec(name.head, 1)))
        for key, name in matched_clamps(sides).items()
    }
    for field in _fields_in([*sides.guards, sides.rhs]):
        compute.bind(field, found[field.arguments[0].key][_FIELDS.index(field.source)])
    return found


def clamp_numbers(operation: Expr, matched: dict[int, Clamp], compute: Arithmetic) -> Sequence[Term] | None:
    if operation.source is CLAMP:
        return [each if z3.is_bv(each) else compute.constant(each) for each in map(compute, operation.arguments)]
    return matched.get(operation.key)


def _open_operations(sides: Sides) -> set[int]:
    names = (term.arguments[-2] for term in sides.terms if is_elementwise(term))
    return {each.key for each in names if each.role == "variable"} - matched_clamps(sides).keys()


def _only_shifts(sides: Sides) -> bool:
    """Whether its one open operation can be no plain one."""
    return (
        len(_open_operations(sides)) == 1
        and not matched_clamps(sides)
        and next(sides.namings(ELEMENTS, {}), None) is None
    )


def leaves_out_numbers(sides: Sides) -> bool:
    chosen = {column.key for term in sides.terms if term.kind in _CHOICES for column in term.arguments}
    return bool(_open_operations(sides) - chosen) and not _only_shifts(sides)


def namings(sides: Sides, elements: Sequence[str]) -> Iterator[Names]:
    choices = {
        column.key: list(_CHOICES[term.kind])
        for term in sides.matched.values()
        if term.kind in _CHOICES
        for column in term.arguments
        if column.sort == "String" and column.role == "variable"
    }
    choices |= {key: ["clamp"] for key in matched_clamps(sides)}
    heard = copy.copy(sides)
    if matched_clamps(sides):  # their numbers are not in their names
        heard.guards, heard.rhs = [each for each in sides.guards if not _fields_in([each])], sides.lhs
    if _only_shifts(sides):
        choices |= dict.fromkeys(_open_operations(sides), _SHIFTS) | choices
    for names in itertools.product(*choices.values()):
        fixed = dict(zip(choices, names, strict=True))
        yield from (each | fixed for each in heard.namings(elements, fixed))
