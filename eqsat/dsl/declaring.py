"""Declares an op of the user's own dialect."""

import inspect
import itertools
import re
import typing
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from eqsat.egraph.expressions import Expr
from eqsat.egraph.values import Value, term_of
from eqsat.ir import KINDS, EqsatError, Shape, ops, public
from eqsat.ir.elements import ELEMENTS
from eqsat.mlir.dialects import READERS

_NAME = re.compile(r"[A-Za-z_]\w*(\.\w+)+", re.ASCII)
_CHOICE = re.compile(
    r"([A-Za-z][\w.-]{0,63})|#[\w.]+<(?:\w+ )?([A-Za-z]\w{0,63})>", re.ASCII
)  # a word, or an enum's case
_ELEMENT_OF: dict[object, str] = {
    **{ELEMENTS[name].dtype.type: name for name in ("i8", "i16", "i32", "i64", "bf16", "f16", "f32", "f64")},
    **{int: "i64", float: "f64", bool: "i1", np.bool_: "i1"},
}


def declare(
    name: str, *, result: Callable[..., public.Type | None] | None = None
) -> Callable[[Callable[..., Any]], Callable[..., Value]]:
    """Decorates the meaning of a pure MLIR op in NumPy, and gives its term for rules. See docs/writing-rules.md.

    Positional parameters are operands, and keyword-only ones attributes. `result` takes the operands' types and the
    attributes, and gives the result's type, or None if the op does not take them. By default all types are the same.
    """
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise EqsatError(f'`declare` takes an op\'s name in MLIR, as in @declare("dialect.op"), and not {name!r}')
    if name in READERS:
        raise EqsatError(f"{name} is modelled already, so write its rules with the terms of eqsat.dsl")
    if result is not None and not callable(result):
        raise EqsatError(f"`result` of {name} is a function of the operands' types, not {result!r}")

    def decorate(meaning: Callable[..., Any]) -> Callable[..., Value]:
        signature = inspect.signature(meaning, eval_str=True)
        keywords = [each for each in signature.parameters.values() if each.kind is each.KEYWORD_ONLY]
        operands = [each for each in signature.parameters.values() if each not in keywords]
        if not operands or any(
            each.kind > each.POSITIONAL_OR_KEYWORD or each.default is not each.empty for each in operands
        ):
            raise EqsatError(f"{name}: its function takes one or more operands, then `*` and any attributes")
        settings = {each.name: _setting(name, each) for each in keywords}
        defaults = {
            each.name: _held(name, each.name, settings[each.name], each.default)
            for each in keywords
            if each.default is not each.empty
        }
        make = term_of(_kind(name, len(operands), ops.Declaration(meaning, result, settings, defaults)))

        def term(*arguments: Any, **named: Any) -> Value:
            bound = signature.bind(*arguments, **named)
            bound.apply_defaults()
            if not all(isinstance(each, Value) for each in bound.args):
                raise TypeError(f"the operands of {name} are terms; for a number, write number_like(x, 0)")
            given = bound.kwargs.items()
            return make(
                *bound.args, *(x if isinstance(x, Expr) else _held(name, key, settings[key], x) for key, x in given)
            )

        return term

    return decorate


def _setting(op: str, parameter: inspect.Parameter) -> ops.Setting:
    origin, arguments = typing.get_origin(parameter.annotation), typing.get_args(parameter.annotation)
    if origin is Literal:
        found = (_CHOICE.fullmatch(each) for each in arguments if isinstance(each, str))
        choices = {each[1] or each[2]: each[0] for each in found if each}
        if len(choices) != len(arguments):
            raise EqsatError(
                f"{op}: the choices of `{parameter.name}` are different words, or as in #dialect.enum<word>"
            )
        return ops.Setting("string", choices=tuple(choices.items()))
    if origin is tuple and arguments[1:] == (...,) and _ELEMENT_OF.get(arguments[0]) in ("i8", "i16", "i32", "i64"):
        return ops.Setting(_ELEMENT_OF[arguments[0]], is_array=True)
    if parameter.annotation in _ELEMENT_OF:
        return ops.Setting(_ELEMENT_OF[parameter.annotation])
    raise EqsatError(
        f"{op}: annotate the attribute `{parameter.name}` with int, float, bool, a type such as np.int32,"
        ' tuple[int, ...] or Literal["a", "b"]'
    )


def _held(op: str, name: str, setting: ops.Setting, value: Any) -> Any:
    if setting.is_array and isinstance(value, list | tuple) and any(isinstance(each, Expr) for each in value):
        return value
    try:
        held = setting.held(value)
    except TypeError:
        held = None
    if held is None or not setting.fits(held):
        raise EqsatError(f"{op}: the attribute `{name}` cannot be {value!r}")
    return int(held) if isinstance(held, bool) else held


def _kind(op_name: str, arity: int, declaration: ops.Declaration) -> type[ops.Declared]:
    """To declare an op again, as rerunning a notebook cell does, keeps its kind if the parameters are the same."""
    kind, settings = ops.DECLARED.get(op_name), list(declaration.settings.items())
    if kind is None or (kind.arity, list(kind.declaration.settings.items())) != (arity, settings):
        sorts = [Shape if each.is_array else str if each.element == "string" else int for _, each in settings]
        fields = {f"attribute{at}": sort for at, sort in enumerate(sorts)}
        # The class's name goes into egglog, and nothing but this counter keeps it apart from others.
        made: Any = type(
            f"Declared{len(KINDS)}", (ops.Declared,), {"__annotations__": fields, "arity": arity}, abstract=True
        )
        names = itertools.chain([op_name], (f"{op_name}_{count}" for count in itertools.count(2)))
        made.name, made.op_name = next(each for each in names if each not in KINDS), op_name
        kind = KINDS[made.name] = ops.DECLARED[op_name] = made
    kind.declaration = declaration
    return kind
