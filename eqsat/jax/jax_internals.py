"""All of JAX's private API that this folder uses. Tested with jax and jaxlib 0.12.1."""

import functools
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
from jax._src import core
from jax._src.interpreters import mlir
from jaxlib.mlir import ir

from eqsat.mlir.builds import walk
from eqsat.pallas.jax_internals import METADATA_KEY

ENTRY = "main"


class Lowered(NamedTuple):
    """A function on its way to XLA."""

    text: str  # a module, in which it is ENTRY
    platforms: tuple[str, ...]  # as JAX names them: "cpu"


class Rewriter(NamedTuple):
    rewrite: Callable[[Lowered], str | None]  # gives the new text, or None to keep the function
    failed: Callable[[Exception], None]


_REWRITERS: list[Rewriter] = []  # kept for good: a traced function may be lowered at any later time
_MARK = re.compile(r"eqsat_marked_(\d+)")
_SYMBOL = re.compile(r'@([\w.$]+|"[^"]*")')
_ATTRIBUTES = "mhlo.frontend_attributes"
_LARGE = 2**12  # elements


def marker(rewriter: Rewriter) -> Callable[..., Any]:
    """Makes a caller of functions of arrays. What it calls goes through `rewriter`, whenever that comes to be lowered.

    The mark is the name of a `jit`, which JAX passes on to whatever `grad`, `jvp` and `vmap` make of it.
    """
    name = f"eqsat_marked_{len(_REWRITERS)}"
    _REWRITERS.append(rewriter)

    def call(function: Callable[..., Any], *arrays: Any) -> Any:
        traced, shapes = jax.make_jaxpr(function, return_shape=True)(*arrays)
        # Weights that the function closes over become arguments, or else they would be printed with its text.
        weights = {at: each for at, each in enumerate(traced.consts) if getattr(each, "size", 0) > _LARGE}

        def marked(weights: dict[int, Any], *arrays: Any) -> Any:
            constants = [weights.get(at, each) for at, each in enumerate(traced.consts)]
            return core.eval_jaxpr(traced.jaxpr, constants, *arrays)

        marked.__name__ = name
        return jax.tree.unflatten(jax.tree.structure(shapes), jax.jit(marked)(weights, *arrays))

    return call


_lower = mlir.lower_jaxpr_to_fun


@functools.wraps(_lower)
def _lower_rewritten(context: Any, name: str, *arguments: Any, **options: Any) -> Any:
    mark = _MARK.fullmatch(name)
    # The mark's number must stay out of the module, whose text is the key of JAX's compilation cache.
    function = _lower(context, "eqsat_optimized" if mark else name, *arguments, **options)
    if mark:
        rewriter = _REWRITERS[int(mark[1])]
        try:
            text = rewriter.rewrite(Lowered(_as_module(function.operation, context), tuple(context.platforms)))
            if text is not None:
                _adopt(ir.Module.parse(text), function.operation, context)
        except Exception as error:  # whatever goes wrong with us, the user's function is still good
            rewriter.failed(error)
    return function


mlir.lower_jaxpr_to_fun = _lower_rewritten


def _as_module(function: Any, context: Any) -> str:
    """With all that it refers to."""
    module, reached = ir.Module.create(), [function]
    for symbol in reached:
        for op in walk(ir, symbol, ir.WalkOrder.PRE_ORDER):
            _unmark(op)
            if not op.name.endswith(".constant"):
                names = (name for _, value in op.attributes.items() for name in _SYMBOL.findall(str(value)))
                for name in (each.strip('"') for each in names):
                    if name in context.symbol_table and context.symbol_table[name].operation not in reached:
                        reached.append(context.symbol_table[name].operation)
    entry, *_ = [symbol.clone(ip=ir.InsertionPoint(module.body)) for symbol in reached]
    entry.attributes["sym_name"], entry.attributes["sym_visibility"] = map(ir.StringAttr.get, (ENTRY, "public"))
    return str(module.operation.get_asm(enable_debug_info=True))


def _unmark(op: Any) -> None:
    """The Pallas hook's mark has done its work, and would pass for an attribute of the user's."""
    if _ATTRIBUTES in op.attributes:
        others = {each.name: each.attr for each in op.attributes[_ATTRIBUTES] if each.name != METADATA_KEY}
        if others:
            op.attributes[_ATTRIBUTES] = ir.DictAttr.get(others)
        else:
            del op.attributes[_ATTRIBUTES]


def _adopt(module: Any, function: Any, context: Any) -> None:
    """Gives the function the body of the module's entry. Until the last step, a failure leaves it as it was."""
    for op in list(module.body.operations):
        if op.operation.name != "func.func":  # such as a mesh, which JAX's module still has
            op.operation.erase()
    entry = context.symbol_table[mlir.merge_mlir_modules(context.module, "eqsat_body", module, context.symbol_table)]
    old = function.regions[0].blocks[0]
    for op in reversed(list(old.operations)):
        op.operation.erase()
    new = entry.regions[0].blocks[0]
    for parameter, argument in zip(new.arguments, old.arguments, strict=True):
        parameter.replace_all_uses_with(argument)
    for op in list(new.operations):
        old.append(op)
    context.symbol_table.erase(entry)
