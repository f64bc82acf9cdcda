"""What the user should know about an input."""

from collections import Counter

from eqsat.ir import Program, ops


def unmodelled(program: Program) -> list[str]:
    names = Counter(op.kind.op_name for op in program.body.walk() if isinstance(op.kind, ops.Effect | ops.Opaque))
    return _nothing_modelled(program) + [
        f"{count} of {name} left alone: its declaration does not cover the types or attributes there"
        for name, count in names.items()
        if name in ops.DECLARED
    ]


def _nothing_modelled(program: Program) -> list[str]:
    """A note if the program does work, and all of it in ops that we do not model. Constants alone are no work."""
    dialects = set()
    for op in program.body.walk():
        if isinstance(op.kind, ops.Effect | ops.Opaque):
            dialects.add(op.kind.op_name.partition(".")[0])
        elif op.operands and not isinstance(op.kind, ops.Structure):
            return []
    return [f"nothing was modelled, so no rule applies; its ops are from: {', '.join(sorted(dialects))}"] * bool(
        dialects
    )
