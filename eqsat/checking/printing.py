"""Functions that were made in Python, as MLIR."""

from collections.abc import Sequence

from eqsat import mlir
from eqsat.ir import Block, EqsatError, Op, Program, Value, ops

_DIALECT_SETS = [
    frozenset({"func", *names})
    for names in (
        ("tosa",),
        ("vector", "arith", "math", "memref", "ub"),
        ("tosa", "tensor", "vector", "arith", "math", "memref", "ub"),
        ("tpu", "vector", "arith", "math", "memref", "ub"),
        ("tt", "arith", "math"),
        ("stablehlo", "chlo"),
    )
]


def dialects_for(functions: Sequence[Op]) -> frozenset[str] | None:
    """The plainest dialects that can spell every op."""
    forms = {op.form for function in functions for op in function.blocks[0].walk()}
    return next((each for each in _DIALECT_SETS if all(mlir.spelling(form, each) for form in forms)), None)


def as_mlir(functions: Sequence[Op]) -> str:
    """Where no dialect has some op at its types, all are written as the terms themselves, in MLIR's generic form."""
    if dialects := dialects_for(functions):
        try:
            return mlir.write(Program(Block((), tuple(functions)), dialects))
        except EqsatError:  # MLIR rejects it, or the build that has the dialect is not installed
            pass
    return "".join(map(_as_terms, functions))


def _as_terms(function: Op) -> str:
    assert isinstance(function.kind, ops.Function)
    body = function.blocks[0]
    names = {argument: f"%arg{at}" for at, argument in enumerate(body.arguments)}

    def listed(values: Sequence[Value]) -> str:
        return ", ".join(names.setdefault(value, f"%{len(names) - len(body.arguments)}") for value in values)

    def types(values: Sequence[Value]) -> str:
        return ", ".join(str(value.type) for value in values)

    returned = body.ops[-1].operands
    parameters = ", ".join(f"{names[argument]}: {argument.type}" for argument in body.arguments)
    lines = [f"func.func @{function.kind.symbol}({parameters}) -> ({types(returned)}) {{"]
    for op in body.ops[:-1]:
        attributes = ", ".join(f"{name} = {_attribute(value)}" for name, value in op.kind.attributes.items())
        call = f'"eqsat.{op.kind.name}"({listed(op.operands)}) {{{attributes}}}'
        signature = f"({types(op.operands)}) -> ({types(op.results)})"
        lines.append(f"  {listed(op.results)}{' = ' if op.results else ''}{call} : {signature}")
    lines.append(f"  return {listed(returned)} : {types(returned)}" if returned else "  return")
    return "\n".join([*lines, "}\n"])


def _attribute(value: object) -> str:
    if isinstance(value, str | bytes):
        return f'"{value.hex() if isinstance(value, bytes) else value}"'
    return str(list(value) if isinstance(value, tuple) else value)
