"""What the user should know about an input."""

from eqsat.ir import Program, ops


def unmodelled(program: Program) -> list[str]:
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
