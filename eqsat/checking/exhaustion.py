"""Runs a rule that only computes on every combination of its arguments' values at once, or of the special ones."""

import functools
from collections.abc import Sequence

import numpy as np

from eqsat.checking.comparison import Standard, wrong_lanes
from eqsat.checking.inputs import all_values, near_ties
from eqsat.egraph.premises import Premise
from eqsat.interpret import Lanes
from eqsat.ir import Op, ops
from eqsat.ir.elements import Array, from_bits, numbers_of, special_bits, width
from eqsat.ir.lanes import moved
from eqsat.ir.operations import name_of, properties
from eqsat.ir.scalars import apply, trapping_lanes

_MAX_BITS = 17  # of all the arguments together: two bytes and a condition
_MAX_WIDE = 3  # arguments, if they have more bits than that


def signature(functions: Sequence[Op]) -> tuple[object, ...]:
    """What the two sides compute, whatever the shapes. Empty if they cannot be run on all values."""
    arguments = functions[0].blocks[0].arguments
    elements = [argument.type.element for argument in arguments]
    found = [op for function in functions for op in function.blocks[0].ops[:-1]]
    if len(functions) < 2 or not all(map(width, elements)) or not (_are_narrow(elements) or len(elements) <= _MAX_WIDE):
        return ()
    if not all(isinstance(op.kind, ops.Elementwise | ops.Constant) and op.results[0].type.size for op in found):
        return ()
    kinds = [(op.kind.element, op.kind.bits) if isinstance(op.kind, ops.Constant) else op.kind for op in found]
    return (*elements, *kinds)


def _are_narrow(elements: Sequence[str]) -> bool:
    return max(map(width, elements), default=0) <= 8 and sum(map(width, elements)) <= _MAX_BITS


def differing_values(
    functions: Sequence[Op], standard: Standard, premises: Sequence[Premise], with_poison: bool
) -> list[Lanes] | None:
    """A value for each argument on which the sides differ, if there is one."""
    elements = [argument.type.element for argument in functions[0].blocks[0].arguments]
    values = all_values if _are_narrow(elements) else functools.partial(_special_values, functions)
    domains = [_domain(values(element), element, premises, with_poison) for element in elements]
    picks = [each.reshape(-1) for each in np.meshgrid(*(np.arange(each.data.size) for each in domains))]
    arguments = [Lanes(each.data[pick], each.poison[pick]) for each, pick in zip(domains, picks, strict=True)]
    count = picks[0].size if picks else 1
    (old, old_traps), (new, new_traps) = (_run(function, arguments, count) for function in functions)
    wrong = np.flatnonzero(~old_traps & (new_traps | wrong_lanes(old, new, standard)))
    return [moved(lambda x: x[wrong[0]], each) for each in arguments] if wrong.size else None


def _special_values(functions: Sequence[Op], element: str) -> Array:
    """With the sides' own constants and their neighbours, since a comparison goes wrong just there."""
    kinds = [op.kind for function in functions for op in function.blocks[0].ops]
    own = [kind.bits for kind in kinds if isinstance(kind, ops.Constant) and kind.element == element]
    near = np.array(own, np.int64)[:, None] + np.arange(-1, 2)
    special = from_bits(np.unique(np.append(np.array(special_bits(element), np.int64), near)), element)
    is_unary = len(functions[0].blocks[0].arguments) == 1
    return np.concatenate([special, near_ties(element)]) if is_unary else special


def _domain(values: Array, element: str, premises: Sequence[Premise], with_poison: bool) -> Lanes:
    for premise in premises:
        values = values[np.broadcast_to(premise.allows(numbers_of(values), element), values.shape)]
    values = np.concatenate([values, values[:with_poison]])
    return Lanes(values, with_poison & (np.arange(values.size) == values.size - 1))


def _run(function: Op, arguments: list[Lanes], count: int) -> tuple[Lanes, Array]:
    """The result in each lane, and the lanes in which some division was undefined."""
    body = function.blocks[0]
    values, traps = dict(zip(body.arguments, arguments, strict=True)), np.zeros(count, bool)
    for op in body.ops[:-1]:
        [result], operands = op.results, [values[operand] for operand in op.operands]
        if isinstance(op.kind, ops.Constant):
            values[result] = Lanes.of(from_bits(np.full(count, op.kind.bits), op.kind.element))
        elif isinstance(op.kind, ops.Elementwise):
            source = op.operands[-1].type.element
            if properties(op.kind.operation).may_trap:
                off = trapping_lanes(name_of(op.kind.operation), operands, source)
                harmless = from_bits(np.arange(2), source)  # 0 / 1
                operands = [
                    Lanes(np.where(off, n, x.data), x.poison & ~off) for n, x in zip(harmless, operands, strict=True)
                ]
                traps |= off
            values[result] = apply(op.kind.operation, operands, source, op.kind.element)
    return values[body.ops[-1].operands[0]], traps
