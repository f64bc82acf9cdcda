"""Runs a Python function on placeholders, and makes a program of what it did."""

import inspect
import re
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from eqsat import mlir
from eqsat.ir import Block, EqsatError, Op, Program, Type, Value, ops
from eqsat.ir.elements import ELEMENTS
from eqsat.tracing.memory import Buffer, Pointer
from eqsat.tracing.tape import ACTIVE, Tape, Taped
from eqsat.tracing.values import Traced

_NOT_THE_USERS = re.compile(r"(eqsat\.tracing|numpy|contextlib)(\.|$)")


def _type(text: object) -> Type:
    spaced = re.sub(r"([,:])", r"\1 ", text.replace(" ", "")) if isinstance(text, str) else ""
    type = mlir.read_type(spaced)
    is_known = (ops.pointee(type.element) if type.container == "scalar" else "") or type.element
    if type.container in ("opaque", "unranked") or not type.is_static or 0 in type.shape or is_known not in ELEMENTS:
        raise EqsatError(f'cannot trace over {text}: give a static type such as "tensor<4x8xf32>"')
    return type


def _tape_for(types: list[Type]) -> Tape:
    containers = {type.container for type in types}
    has_pointers = any(ops.pointee(type.element) for type in types)
    if has_pointers and containers == {"scalar"}:
        return Tape(mlir.usable_dialects(["tt"]), "tensor", _placeholder)
    if containers == {"tensor"}:
        return Tape(mlir.usable_dialects(["tosa", "arith", "math"]), "tensor", _placeholder)
    if not types or has_pointers or "tensor" in containers:
        raise EqsatError(
            "trace takes one or more types: tensors; vectors, memrefs and scalars; or pointers and scalars"
        )
    dialects = ["vector", "math", *containers & {"memref"}, *("tpu" for type in types if "#tpu." in type.layout)]
    return Tape(mlir.usable_dialects(dialects), "vector", _placeholder)


def _placeholder(tape: Tape, value: Value) -> Taped:
    made = Buffer if value.type.container == "memref" else Pointer if ops.pointee(value.type.element) else Traced
    return made(tape, value)


def _results(function: Callable[..., Any], tape: Tape, parameters: tuple[Value, ...]) -> tuple[Value, ...]:
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError as error:
        raise EqsatError(f"cannot trace {function!r} over {len(parameters)} types: {error}") from None
    except ValueError:
        pass  # a built-in function need not say what it takes
    outer = ACTIVE.set(tape)
    try:
        returned = function(*(_placeholder(tape, parameter) for parameter in parameters))
    except EqsatError as error:
        frames = traceback.walk_tb(error.__traceback__)
        own = [(frame, line) for frame, line in frames if not _NOT_THE_USERS.match(frame.f_globals.get("__name__", ""))]
        error.args = ("".join(f"{frame.f_code.co_filename}:{line}: " for frame, line in own[-1:]) + str(error),)
        raise
    finally:
        ACTIVE.reset(outer)
    if returned is None and any(op.kind.memory == "write" for op in tape.ops):
        return ()
    return tuple(map(tape.own, returned if isinstance(returned, tuple | list) else [returned]))


def _triton_kernel(function: Callable[..., Any], name: str, tape: Tape, types: list[Type]) -> Program:
    """The writer makes no kernel and no access through a pointer, so it fills an empty one, which is read again."""
    listed = ", ".join(f"%arg{at}: {type}" for at, type in enumerate(types))
    empty = mlir.read(f'tt.func public @"{name}"({listed}) {{ tt.return }}', name)
    [kernel] = empty.body.ops
    [body] = kernel.blocks
    if _results(function, tape, body.arguments):
        raise EqsatError(f"{name} is a Triton kernel, so it stores its results and returns nothing")
    filled = replace(kernel, regions=((Block(body.arguments, (*tape.finished(()), *body.ops)),),))
    return mlir.read(mlir.write(replace(empty, body=Block((), (filled,)))))


def trace(function: Callable[..., Any], *types: str) -> Program:
    """The program that `function` computes on arguments of these MLIR types, such as "tensor<4x8xf32>".

    Tensors give TOSA, vectors and memrefs the vector dialect or Mosaic, and pointers Triton IR. Element types are never
    promoted: cast with `astype`.
    """
    known = list(map(_type, types))
    tape, name = _tape_for(known), getattr(function, "__name__", "")
    name = name if name.isidentifier() else "traced"
    if tape.is_triton:
        return _triton_kernel(function, name, tape, known)
    for type in known:
        if type.layout:  # only MLIR knows what may stand there
            mlir.read(f"func.func private @f({type})", str(type))
    parameters = tuple(map(Value, known))
    results = _results(function, tape, parameters)
    body = Block(parameters, (*tape.finished(results), Op(ops.Return(), results, ())))
    return Program(Block((), (Op(ops.Function(name), (), (), ((body,),)),)), tape.dialects)
