"""Finds where an output takes bf16 out of words by way of f32, which the hardware may not do to the bit."""

from eqsat.ir import Block, Op, Value, ops
from eqsat.ir.operations import name_of

KEEPS_BF16 = "truncating f32 to bf16 keeps subnormals and NaN payloads"


def unpacks_words(unit: Block) -> bool:
    """Mosaic has an op only for a bitcast along the rows. Any other to bf16 is spelled with a truncf."""
    return any(
        isinstance(op.kind, ops.Bitcast) and op.kind.element == "bf16" and op.kind.axis == op.form.result.rank - 3
        for op in unit.walk()
    )


def narrows_words(unit: Block) -> bool:
    """Whether a new truncf takes the bits of words, however other rules have moved them in between."""
    from_words: set[Value] = set()
    for op in unit.walk():
        is_reached = not from_words.isdisjoint(op.operands)
        if is_reached and op.origin is None and _operation(op) == "truncf" and op.form.result.element == "bf16":
            return True
        if _operation(op) == "bitcast" or (is_reached and _operation(op) in ("", "select")):
            from_words.update(result for result in op.results if result.type.element == "f32")
    return False


def _operation(op: Op) -> str:
    return name_of(op.kind.operation) if isinstance(op.kind, ops.Elementwise) else ""
