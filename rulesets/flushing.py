"""Finds where an output takes bf16 out of words by way of f32, which the hardware may not do to the bit."""

from collections.abc import Callable

from eqsat.ir import Block, Op, Value, ops
from eqsat.ir.operations import name_of

KEEPS_BF16 = "truncating f32 to bf16 keeps subnormals and NaN payloads"


def narrows_words(unit: Block) -> bool:
    return _narrows(unit, lambda op: _operation(op) == "bitcast")


def narrows_halves(unit: Block) -> bool:
    return _narrows(unit, lambda op: isinstance(op.kind, ops.SplitHalves))


def _narrows(unit: Block, unpacks: Callable[[Op], bool]) -> bool:
    """Whether a new truncf takes the bits of words, however other rules have moved them in between."""
    from_words: set[Value] = set()
    for op in unit.walk():
        is_reached = not from_words.isdisjoint(op.operands)
        if is_reached and op.origin is None and _operation(op) == "truncf" and op.form.result.element == "bf16":
            return True
        if unpacks(op) or (is_reached and _operation(op) in ("", "select")):
            from_words.update(result for result in op.results if result.type.element == "f32")
    return False


def _operation(op: Op) -> str:
    return name_of(op.kind.operation) if isinstance(op.kind, ops.Elementwise) else ""
