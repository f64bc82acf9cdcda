"""All of JAX's private API that we use. Tested with jax and jaxlib 0.12.1."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from jax._src import tpu_custom_call, tpu_info, xla_metadata_lib
from jax._src.interpreters import mlir
from jax.experimental import mosaic
from jax.experimental.xla_metadata import set_xla_metadata
from jax.extend.core import Primitive
from jaxlib.mlir import ir


class Kernel(NamedTuple):
    """A Mosaic kernel on its way to the compiler."""

    name: str
    text: str
    chip: str | None  # as JAX names it: "v5e"
    inputs: list[Any]  # shapes and dtypes
    options: dict[str, Any]


type Rewriter = Callable[[Kernel], str | None]  # gives the new text, or None to keep the kernel

METADATA_KEY = "eqsat"
_REWRITERS: list[Rewriter] = []  # kept for good: a traced function may be lowered at any later time


def marker(rewriter: Rewriter) -> Callable[[], AbstractContextManager[None]]:
    """Makes a context that sends each kernel traced inside it through `rewriter`, whenever it comes to be lowered.

    JAX records metadata with each equation, carries it through transformations, and keys its caches by it.
    """
    _REWRITERS.append(rewriter)
    return functools.partial(set_xla_metadata, **{METADATA_KEY: _REWRITERS.index(rewriter)})


_lower = mosaic.lower_module_to_custom_call


@functools.wraps(_lower)
def _lower_rewritten(context: Any, *operands: Any, module: Any, **options: Any) -> Any:
    metadata = xla_metadata_lib.current_xla_metadata() or {}
    if METADATA_KEY in metadata:
        chip = tpu_info.chip_version_from_device_kind(tpu_info.get_device_kind())
        inputs = [(aval.shape, aval.dtype) for aval in context.avals_in]
        text = module.operation.get_asm(enable_debug_info=True)
        rewritten = _REWRITERS[metadata[METADATA_KEY]](
            Kernel(options["kernel_name"], text, chip and chip.value, inputs, options)
        )
        module = module if rewritten is None else ir.Module.parse(rewritten, module.context)
    return _lower(context, *operands, module=module, **options)


mosaic.lower_module_to_custom_call = _lower_rewritten


def as_function(kernel: Kernel) -> Callable[..., Any]:
    """A JAX function that is just this kernel, for compiling it by itself."""
    primitive = Primitive("eqsat_kernel")
    primitive.multiple_results = True
    primitive.def_abstract_eval(lambda *_: kernel.options["out_type"])

    def lowering(context: Any, *operands: Any) -> Any:
        tpu_custom_call.tpu.register_dialect(context.module_context.context)
        return _lower(context, *operands, module=ir.Module.parse(kernel.text), **kernel.options)

    mlir.register_lowering(primitive, lowering)
    return lambda *arguments: primitive.bind(*arguments)
