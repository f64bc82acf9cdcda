"""All of JAX's private API that this folder uses. `versions.py` names the releases that have it."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
from jax._src import config, state, tpu_custom_call
from jax._src.interpreters import mlir
from jax._src.pallas import pallas_call
from jax.experimental import mosaic
from jax.experimental import pallas as pl
from jax.experimental.xla_metadata import set_xla_metadata
from jax.extend.backend import get_default_device
from jax.extend.core import Primitive
from jaxlib.mlir import ir

from eqsat.pallas.buffers import may_alias

METADATA_KEY = "eqsat"
_PROBE_KEY = "eqsat_probe"
_DEVICE_KINDS = {"v4": "TPU v4", "v5e": "TPU v5e", "v5p": "TPU v5p", "v6e": "TPU v6e", "v7x": "TPU7x"}
_CHIPS = {kind: chip for chip, kind in _DEVICE_KINDS.items()} | {
    "TPU v5 lite": "v5e",
    "TPU v5": "v5p",
    "TPU v6 lite": "v6e",
}
_WRITES = (state.WriteEffect, state.AccumEffect)
_metadata = config.xla_metadata_context_manager


class Kernel(NamedTuple):
    """A Mosaic kernel on its way to the compiler."""

    name: str
    text: str
    chip: str | None  # "v5e"
    inputs: list[Any]  # shapes and dtypes
    options: dict[str, Any]
    bare_text: str  # without locations, so the same wherever it is called
    may_alias: list[list[int]] | None


type Body = Callable[[Sequence[Any], Sequence[Any]], Sequence[Any]]  # from program ids and blocks to the new blocks


class _Metadata:
    """JAX records metadata with each equation, carries it through transformations, and keys its caches by it.

    In the process, that key is this object. XLA and its persistent cache see only the text, which is always the same.
    """

    def __str__(self) -> str:
        return "1"


@dataclass(eq=False)
class Mark(_Metadata):
    """Sends each kernel traced under it through `rewrite`, whenever it comes to be lowered."""

    rewrite: Callable[[Kernel], str | None]  # gives the new text, or None to keep the kernel
    bypassed: Callable[[str], None]  # takes the name of a kernel that Pallas interprets

    def applied(self) -> AbstractContextManager[None]:
        context: AbstractContextManager[None] = set_xla_metadata(**{METADATA_KEY: self})
        return context


@dataclass(eq=False)
class _Collecting(_Metadata):
    kernels: list[Kernel] = field(default_factory=list)


@dataclass(eq=False)
class _Interpreting(_Metadata):
    chip: str
    body_for: Callable[[Kernel], Body | None] | None


class _Forgetful(dict[Any, Any]):
    """JAX lowers equal equations once, and each copy then has the first one's line as its innermost frame."""

    def __setitem__(self, key: Any, value: Any) -> None:
        pass


def _current(key: str) -> Any:
    return _metadata.value.val.get(key) if _metadata.value else None


def current_chip() -> str | None:
    """That of the abstract mesh in use, or else of the default device."""
    kind: str = (jax.sharding.get_abstract_mesh().abstract_device or get_default_device()).device_kind
    return _CHIPS.get(kind, kind.removeprefix("TPU ") if kind.startswith("TPU") else None)


@contextlib.contextmanager
def as_if_on(chip: str) -> Iterator[None]:
    """Lets JAX trace and lower for a chip that the machine does not have."""
    if current_chip() == chip:
        yield
        return
    settings = {"device_kind": _DEVICE_KINDS[chip], "num_cores": 1, "platform": "tpu"}
    taken = inspect.signature(jax.sharding.AbstractDevice).parameters
    device = jax.sharding.AbstractDevice(**{name: settings[name] for name in taken})
    mesh = jax.sharding.get_abstract_mesh()
    with jax.sharding.use_abstract_mesh(
        jax.sharding.AbstractMesh(mesh.axis_sizes, mesh.axis_names, mesh.axis_types, abstract_device=device)
    ):
        yield


def kernels_of(function: Callable[..., Any], arrays: Sequence[Any], chip: str) -> list[Kernel]:
    """As they would be lowered for this chip, those that ask to be interpreted too."""
    probe = _Collecting()
    with as_if_on(chip), set_xla_metadata(**{_PROBE_KEY: probe}):
        jax.jit(lambda *each: function(*each)).trace(*arrays).lower(lowering_platforms=("tpu",))
    return probe.kernels


def interpreted(
    function: Callable[..., Any], arrays: Sequence[Any], chip: str, body_for: Callable[[Kernel], Body | None] | None
) -> Any:
    """The function's results from Pallas's interpreter, which calls any body that is given in its kernel's place."""
    cpu = jax.devices("cpu")[0]
    with as_if_on(chip), jax.default_device(cpu), set_xla_metadata(**{_PROBE_KEY: _Interpreting(chip, body_for)}):
        return jax.block_until_ready(jax.jit(lambda *each: function(*each))(*jax.device_put(arrays, cpu)))


_lower_call = pallas_call._pallas_call_lowering
_REF_NAMES: ContextVar[Sequence[str]] = ContextVar("ref_names", default=())


def _lower_watched(context: Any, *operands: Any, **params: Any) -> Any:
    probe, mark, source = _current(_PROBE_KEY), _current(METADATA_KEY), params["jaxpr"].debug_info
    if isinstance(probe, _Interpreting):
        params = params | {"interpret": True, "jaxpr": _with_other_body(probe, context.avals_in, params)}
    elif probe:
        params = params | {"interpret": False}
        context.module_context.pallas_lowering_cache = _Forgetful()
    elif isinstance(mark, Mark) and params["interpret"]:
        mark.bypassed(params["name"] or source.func_name)
    token = _REF_NAMES.set(source.arg_names or ())
    try:
        return _lower_call(context, *operands, **params)
    finally:
        _REF_NAMES.reset(token)


def _with_other_body(probe: _Interpreting, operands: Sequence[Any], params: dict[str, Any]) -> Any:
    if probe.body_for is None:
        return params["jaxpr"]
    shapes = [jax.ShapeDtypeStruct(each.shape, each.dtype) for each in operands]
    [kernel] = kernels_of(functools.partial(pallas_call.pallas_call_p.bind, **params), shapes, probe.chip)
    body, grid = probe.body_for(kernel), params["grid_mapping"]
    if body is None:
        return params["jaxpr"]

    variables = params["jaxpr"].invars
    writes = [each for each in params["jaxpr"].effects if isinstance(each, _WRITES)]
    written = [each.input if hasattr(each, "input") else variables[each.input_index] for each in writes]

    def calling_back(*refs: Any) -> None:
        own = (pl.program_id(axis) for axis in range(len(grid.grid)))
        ids = [0 if axis in grid.vmapped_dims else next(own) for axis in range(len(grid.grid))]  # unseen by the body
        blocks = [ref[...] for ref in refs]
        types = [jax.ShapeDtypeStruct(block.shape, block.dtype) for block in blocks]
        for ref, variable, block in zip(refs, variables, jax.pure_callback(body, types, ids, blocks), strict=True):
            if variable in written:  # a write to an aliased input would reach its output
                ref[...] = block

    with grid.trace_env():
        return jax.make_jaxpr(calling_back)(*(each.aval for each in variables)).jaxpr


_lower = mosaic.lower_module_to_custom_call


@functools.wraps(_lower)
def _lower_rewritten(context: Any, *operands: Any, module: Any, **options: Any) -> Any:
    probe, mark = _current(_PROBE_KEY), _current(METADATA_KEY)
    if isinstance(probe, _Collecting):
        probe.kernels.append(_kernel(context, module, options))
    elif isinstance(mark, Mark) and (rewritten := mark.rewrite(_kernel(context, module, options))) is not None:
        module = ir.Module.parse(rewritten, module.context)
    return _lower(context, *operands, module=module, **options)


def _kernel(context: Any, module: Any, options: dict[str, Any]) -> Kernel:
    inputs = [(aval.shape, aval.dtype) for aval in context.avals_in]
    copy = module.operation.clone(ip=False)
    functions = [op.operation for op in copy.regions[0].blocks[0].operations]
    entries = [op for op in functions if "scratch_operands" in op.attributes]
    groups = None
    if len(entries) == 1:
        arguments, attributes = list(entries[0].regions[0].blocks[0].arguments), entries[0].attributes
        buffers = [at for at, each in enumerate(arguments) if str(each.type).startswith("memref<")]
        bounds = attributes["iteration_bounds"] if "iteration_bounds" in attributes else ()  # noqa: SIM401
        groups = may_alias(
            buffers,
            inputs=len(inputs) - sum(bound < 0 for bound in bounds),  # a dynamic bound is an operand, but no buffer
            outputs=len(options["out_type"]),
            scratch=attributes["scratch_operands"].value,
            aliased=[output for _, output in options["input_output_aliases"]],
        )
        for at, name in zip(buffers, _REF_NAMES.get(), strict=False) if len(buffers) == len(_REF_NAMES.get()) else ():
            arguments[at].set_location(ir.Location.name(name or "ref", context=module.context))
    text, bare_text = (copy.get_asm(enable_debug_info=located) for located in (True, False))
    return Kernel(options["kernel_name"], text, current_chip(), inputs, options, bare_text, groups)


mosaic.lower_module_to_custom_call = _lower_rewritten
mlir.register_lowering(pallas_call.pallas_call_p, _lower_watched)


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
